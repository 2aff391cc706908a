package io.dorislite.tck.external;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.tck.OutsideClients;
import io.dorislite.tck.engine.Jvm;
import io.dorislite.tck.engine.ServerProcess;
import io.dorislite.tck.engine.Sql;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the Debezium example against PostgreSQL, and kills it while it has changes to apply. */
@OutsideClients
@Timeout(value = 400, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DebeziumTest {
    private static final Path EXAMPLE = Path.of("..", "examples", "debezium", "OrdersMirror.java");
    private static final int KILLS = 2;

    /** Each view, with the query that it holds. */
    private static final Map<String, String> VIEWS = Map.of(
            "by_status", "SELECT status, count(*), sum(total) FROM orders GROUP BY status",
            "by_customer", "SELECT customer, count(*), max(total) FROM orders GROUP BY customer");

    @TempDir
    Path directory;

    private final Random random = new Random(1);
    private long lastId = 5000;

    @Test
    void theViewsEqualPostgresAfterKills() throws Exception {
        try (ServerProcess server = ServerProcess.postgres(directory);
                Connection postgres = server.connect()) {
            Sql.execute(
                    postgres,
                    "CREATE TABLE orders (id bigint PRIMARY KEY, customer int, status varchar(20), total numeric(12, 2))");
            insert(postgres, 1, lastId);
            postgres.setAutoCommit(false);
            try (Mirror mirror = new Mirror(server)) {
                mirror.awaitOrder(lastId);
            }
            for (int kill = 0; kill < KILLS; kill++) {
                change(postgres);
                try (Mirror mirror = new Mirror(server)) {
                    mirror.awaitOrder(0);
                    change(postgres);
                    long halfway = lastId;
                    change(postgres);
                    mirror.awaitOrder(halfway);
                }
                checkWholeTransactions();
            }
            catchUpAndCompare(server, postgres);
            Sql.execute(postgres, "TRUNCATE orders");
            catchUpAndCompare(server, postgres);
        }
    }

    private void catchUpAndCompare(ServerProcess server, Connection postgres) throws Exception {
        change(postgres);
        try (Mirror mirror = new Mirror(server)) {
            mirror.awaitOrder(lastId);
        }
        try (Connection db = DriverManager.getConnection(url())) {
            for (Map.Entry<String, String> view : VIEWS.entrySet()) {
                assertThat(Sql.query(db, "SELECT * FROM orders INDEX " + view.getKey())
                                .lines())
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(
                                Sql.query(postgres, view.getValue()).lines());
            }
            String all = "SELECT * FROM orders ORDER BY id";
            assertThat(Sql.query(db, all).lines())
                    .isEqualTo(Sql.query(postgres, all).lines());
        }
    }

    /** Commits ten transactions. Each ends by adding an order whose id is the highest, and is a multiple of 1,000. */
    private void change(Connection postgres) throws SQLException {
        for (int transaction = 0; transaction < 10; transaction++) {
            insert(postgres, lastId + 1, lastId + 300);
            Sql.execute(postgres, "UPDATE orders SET status = 'paid', total = total + 1.5 WHERE " + someRows());
            Sql.execute(postgres, "UPDATE orders SET id = -id, customer = NULL WHERE id > 0 AND " + someRows());
            Sql.execute(postgres, "DELETE FROM orders WHERE " + someRows());
            lastId += 1000;
            insert(postgres, lastId, lastId);
            postgres.commit();
        }
    }

    private String someRows() {
        return "abs(id) % 47 = " + random.nextInt(47);
    }

    private static void insert(Connection postgres, long first, long last) throws SQLException {
        Sql.execute(
                postgres,
                "INSERT INTO orders SELECT n, n % 97, 'new', n % 1009 / 4.0 FROM generate_series(" + first + ", " + last
                        + ") n");
    }

    private void checkWholeTransactions() throws SQLException {
        try (Connection db = DriverManager.getConnection(url())) {
            assertThat(Sql.query(db, "SELECT max(id) % 1000 FROM orders").lines())
                    .containsExactly("0");
        }
    }

    private String url() {
        return "jdbc:doris-lite:" + directory.resolve("mirror");
    }

    /** The example's process, which closing kills. */
    private final class Mirror implements AutoCloseable {
        private final Path log = directory.resolve("mirror.log");
        private final Process process;
        private final BufferedReader output;

        Mirror(ServerProcess server) throws IOException {
            URI address = URI.create(server.url().substring("jdbc:".length()));
            process = new ProcessBuilder(
                            Jvm.launcher(),
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            System.getProperty("java.class.path")
                                    + File.pathSeparator
                                    + System.getenv("DEBEZIUM_CLASSPATH"),
                            EXAMPLE.toString(),
                            url(),
                            address.getHost(),
                            String.valueOf(address.getPort()),
                            "postgres",
                            ServerProcess.USER)
                    .redirectError(log.toFile())
                    .start();
            output = process.inputReader(StandardCharsets.UTF_8);
        }

        /** Waits for a commit that has at least this order. */
        void awaitOrder(long id) throws IOException {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.contains("up to number") && Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)) >= id) {
                    return;
                }
            }
            throw new AssertionError(Files.readString(log));
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }
    }
}
