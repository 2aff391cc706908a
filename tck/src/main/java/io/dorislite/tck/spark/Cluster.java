package io.dorislite.tck.spark;

import io.dorislite.tck.engine.Options;
import io.dorislite.tck.engine.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Spark's session, whose current catalog {@code dl} is a server's database, and a connection to the same server. */
final class Cluster implements AutoCloseable {
    static final Path DIRECTORY = Path.of("db").toAbsolutePath();

    final Options options;
    final SparkSession spark;
    final Connection db;
    final String url;
    private final ProcessHandle holder;

    /** The last CPU time seen of each of Spark's processes, which stays when one has ended. */
    private final Map<Long, Duration> sparkCpu = new ConcurrentHashMap<>();

    Cluster(String url, long holderPid, Options options) throws SQLException {
        this.options = options;
        this.url = url;
        holder = ProcessHandle.of(holderPid).orElseThrow();
        db = DriverManager.getConnection(url + ";time_zone=UTC", "admin", SparkCommand.PASSWORD);
        spark = SparkSession.builder()
                .master(options.text("master", "local-cluster[2,1,2048]"))
                .config("spark.ui.enabled", "false")
                .config("spark.log.level", "ERROR")
                .config("spark.local.dir", Path.of("local").toAbsolutePath().toString())
                .config("spark.default.parallelism", "2")
                .config("spark.sql.shuffle.partitions", "2")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.datetime.java8API.enabled", "true")
                .config("spark.executor.cores", "1")
                .config("spark.executor.memory", "2g")
                .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .config("spark.executor.extraJavaOptions", String.join(" ", SparkCommand.jvmOptions(options)))
                .getOrCreate();
        addCatalog("dl", "admin", Map.of());
        sql("USE dl");
    }

    void addCatalog(String name, String user, Map<String, String> more) {
        String prefix = "spark.sql.catalog." + name;
        spark.conf().set(prefix, "io.dorislite.spark.DorisLiteCatalog");
        Stream.of(Map.of("url", url, "user", user, "password", SparkCommand.PASSWORD), more)
                .forEach(settings ->
                        settings.forEach((key, value) -> spark.conf().set(prefix + "." + key, value)));
    }

    /** Runs a statement in Spark, and returns its rows. */
    List<String> sql(String sql) {
        return lines(spark.sql(sql));
    }

    static List<String> lines(Dataset<Row> rows) {
        return rows.collectAsList().stream().map(row -> row.mkString("|")).toList();
    }

    String explain(String sql) {
        return sql("EXPLAIN FORMATTED " + sql).get(0);
    }

    /** Runs statements on the server. */
    void execute(String... statements) throws SQLException {
        for (String statement : statements) {
            Sql.execute(db, statement);
        }
    }

    List<String> query(String sql) throws SQLException {
        try (Statement statement = db.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            return Sql.texts(rows, "null").stream()
                    .map(row -> String.join("|", row))
                    .toList();
        }
    }

    void checkTable(String table) throws SQLException {
        List<String> verdicts = query("ADMIN CHECK TABLE " + table);
        Expect.that(verdicts.stream().allMatch(line -> line.contains("OK")), "ADMIN CHECK gave " + verdicts);
    }

    Duration holderCpu() {
        return holder.info().totalCpuDuration().orElseThrow();
    }

    /** The CPU time so far of Spark's driver and executors. */
    Duration sparkCpu() {
        Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().descendants())
                .forEach(process ->
                        process.info().totalCpuDuration().ifPresent(time -> sparkCpu.put(process.pid(), time)));
        return sparkCpu.values().stream().reduce(Duration.ZERO, Duration::plus);
    }

    @Override
    public void close() throws SQLException {
        try (db) {
            spark.stop();
        }
    }
}
