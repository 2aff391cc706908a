package io.dorislite.tck.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.jdbc.JavaFunctions;
import io.dorislite.jdbc.JavaType;
import io.dorislite.remote.Server;
import io.dorislite.tck.OutsideClients;
import io.dorislite.tck.engine.Jvm;
import io.dorislite.tck.engine.Sql;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Deploys an application that holds doris-lite again and again, as a servlet container does, and looks for leaked class loaders. */
@OutsideClients
@Timeout(400)
class RedeployTest {
    @TempDir
    Path directory;

    @Test
    void tenDeploymentsLeaveNoClassLoader() throws Exception {
        Path testClasses = Path.of(Container.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Process container = new ProcessBuilder(
                        Jvm.launcher(),
                        "-XX:TieredStopAtLevel=1",
                        // A soft reference is no leak, so every collection clears them.
                        "-XX:SoftRefLRUPolicyMSPerMB=0",
                        "-cp",
                        testClasses.toString(),
                        Container.class.getName(),
                        System.getProperty("java.class.path"),
                        directory.toString(),
                        "10")
                .redirectErrorStream(true)
                .start();
        String output = new String(container.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(output).contains("[0 of 10 class loaders are reachable");
        assertThat(container.waitFor()).isZero();
    }

    /** Sees only the JDK. Its one thread serves every deployment, and so keeps any thread-local that they leave. */
    static final class Container {
        private Container() {}

        public static void main(String[] arguments) throws Exception {
            List<URL> classPath = new ArrayList<>();
            for (String entry : arguments[0].split(File.pathSeparator, -1)) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
            // As Tomcat does, so that DriverManager does not load an application's other drivers.
            DriverManager.getDrivers();
            List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
            int deployments = Integer.parseInt(arguments[2]);
            for (int round = 0; round < deployments; round++) {
                loaders.add(deploy(classPath, Path.of(arguments[1]), round));
            }
            for (int attempt = 0; attempt < 100 && !loaders.isEmpty(); attempt++) {
                System.gc();
                Thread.sleep(200);
                loaders.removeIf(loader -> loader.refersTo(null));
            }
            System.out.println("Threads: " + Thread.getAllStackTraces().keySet());
            System.out.println("[" + loaders.size() + " of " + deployments + " class loaders are reachable]");
        }

        private static WeakReference<ClassLoader> deploy(List<URL> classPath, Path directory, int round)
                throws Exception {
            // The loader is not closed, since background threads that are ending may still load classes.
            ClassLoader loader =
                    new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
            Thread.currentThread().setContextClassLoader(loader);
            loader.loadClass(Container.class.getName().replace("$Container", "$Application"))
                    .getMethod("run", Path.class, int.class)
                    .invoke(null, directory, round);
            Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
            return new WeakReference<>(loader);
        }
    }

    /** Uses each part that starts a thread, loads native code or registers itself with the JVM. */
    public static final class Application {
        private Application() {}

        public static void run(Path directory, int round) throws Exception {
            Class.forName("io.dorislite.jdbc.DorisLiteDriver");
            String database = directory.resolve("db") + ";jmx=true;auto_views=true;threads=2";
            try (Connection memory = DriverManager.getConnection("jdbc:doris-lite:mem:kept;jmx=true")) {
                Sql.execute(memory, "CREATE TABLE t (n INT)");
                Sql.execute(memory, "CREATE JOB j ON SCHEDULE EVERY 1 SECOND DO INSERT INTO t VALUES (1)");
            }
            try (Connection db = DriverManager.getConnection("jdbc:doris-lite:" + database)) {
                db.unwrap(JavaFunctions.class).register("shout", JavaType.STRING, JavaType.STRING, text -> text + "!");
                use(db, directory, round);
                try (Server server = Server.of(database).port(0).start();
                        Connection remote = DriverManager.getConnection(server.url(), "admin", server.password())) {
                    Sql.query(remote, "SELECT count(*) FROM t");
                }
            }
            for (Driver driver : DriverManager.drivers().toList()) {
                DriverManager.deregisterDriver(driver);
            }
        }

        private static void use(Connection db, Path directory, int round) throws SQLException {
            String script = """
                    CREATE DATABASE d#; USE d#;
                    CREATE TABLE IF NOT EXISTS main.t (n INT);
                    CREATE TABLE t (k INT, s STRING, j JSON) UNIQUE KEY (k) PROPERTIES ('compression' = 'zstd');
                    CREATE MATERIALIZED VIEW v AS SELECT s, count(*) FROM t GROUP BY s;
                    CREATE MATERIALIZED VIEW r REFRESH AUTO ON SCHEDULE EVERY 1 HOUR AS SELECT count(*) n FROM t;
                    INSERT INTO t SELECT number, number % 7, '{"a": 1}' FROM numbers('number' = '20000');
                    COPY t TO '@/#.parquet'; COPY t FROM '@/#.parquet';
                    COPY t TO '@/#.json'; COPY t FROM '@/#.json';
                    COPY t TO '@/#.csv.gz'; COPY t FROM '@/#.csv.gz';
                    SELECT shout(a.s), max(regexp_replace(b.s, '[0-3]', md5(a.s))) FROM t a JOIN t b USING (k) GROUP BY 1;
                    CREATE CATALOG c# PROPERTIES ('type' = 'jdbc', 'jdbc_url' = 'jdbc:doris-lite:mem:kept');
                    SELECT count(*) FROM c#.main.t;
                    CREATE JOB j# ON SCHEDULE EVERY 1 HOUR STARTS CURRENT_TIMESTAMP DO INSERT INTO t VALUES (0, '', NULL)""";
            for (String sql : script.split(";", -1)) {
                Sql.execute(db, sql.replace("#", String.valueOf(round)).replace("@", directory.toString()));
            }
        }
    }
}
