package io.dorislite.tck.spark;

import io.dorislite.tck.engine.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Runs jobs beside writes and compaction. Each commit moves an amount from one table to another, so the total is 0. */
public final class SnapshotCheck {
    private static final int JOBS = 5;
    private static final String TOTALS = "SELECT (SELECT sum(v) FROM debits WITH (split_rows = 8192)) + sum(v), sum(v)"
            + " FROM credits WITH (split_rows = 8192)";

    private SnapshotCheck() {}

    static void run(Cluster cluster) throws SQLException, InterruptedException, ExecutionException {
        cluster.execute(
                "CREATE TABLE debits (k INT, v BIGINT) UNIQUE KEY (k)",
                "CREATE TABLE credits (k INT, v BIGINT SUM) AGGREGATE KEY (k)",
                "INSERT INTO debits SELECT number, 0 FROM numbers('number' = '20000')",
                "INSERT INTO credits SELECT * FROM debits");
        AtomicBoolean stops = new AtomicBoolean();
        FutureTask<Integer> writer = new FutureTask<>(() -> {
            int commits = 0;
            do {
                transferAndCompact(cluster, commits++);
                Thread.sleep(5);
            } while (!stops.get());
            return commits;
        });
        new Thread(writer).start();
        Set<String> seen = new HashSet<>();
        try {
            while (seen.size() < JOBS && !writer.isDone()) {
                String totals = cluster.sql(TOTALS).get(0);
                Expect.that(totals.startsWith("0|"), "A job saw two moments: " + totals);
                seen.add(totals);
            }
        } finally {
            stops.set(true);
        }
        writer.get();
        plansKeepTheirSnapshots(cluster);
        Expect.failure(
                "since the job read the database",
                () -> cluster.sql("INSERT OVERWRITE debits SELECT k, CAST(java_method('" + SnapshotCheck.class.getName()
                        + "', 'writeMeanwhile', '" + cluster.url + "') AS INT) FROM debits WHERE k = 0"));
    }

    /** Spark's {@code java_method} calls this in an executor, while its job runs. */
    public static String writeMeanwhile(String url) throws SQLException {
        try (Connection db = DriverManager.getConnection(url, "admin", SparkCommand.PASSWORD)) {
            Sql.execute(db, "INSERT INTO snapshot.debits VALUES (-1, 0)");
        }
        return "0";
    }

    private static void transferAndCompact(Cluster cluster, int round) throws SQLException {
        cluster.execute(
                "BEGIN",
                "UPDATE debits SET v = v - 1 WHERE k % 100 = " + round % 100,
                "INSERT INTO credits SELECT number * 100 + " + round % 100 + ", 1 FROM numbers('number' = '200')",
                "COMMIT");
        if (round % 3 == 0) {
            cluster.execute("ADMIN COMPACT TABLE debits", "ADMIN COMPACT TABLE credits");
        }
    }

    private static void plansKeepTheirSnapshots(Cluster cluster) throws SQLException {
        String named = "SELECT sum(v) FROM credits WITH (snapshot = 'noon')";
        Dataset<Row> planned = cluster.spark.sql("SELECT v FROM credits WHERE k = 0");
        List<String> rowBefore = Cluster.lines(planned);
        List<String> sumBefore = cluster.sql(named);
        transferAndCompact(cluster, 0);
        Expect.rows(Cluster.lines(planned), rowBefore.get(0));
        Expect.rows(cluster.sql(named), sumBefore.get(0));
        Expect.rows(cluster.sql("SELECT sum(v) - 200 FROM credits"), sumBefore.get(0));
        for (String id : cluster.query("SELECT Id FROM leases()")) {
            try {
                cluster.execute("KILL " + id);
            } catch (SQLException alreadyReleased) {
                Expect.rows(cluster.query("SELECT Id FROM leases() WHERE Id = " + id));
            }
        }
        Expect.failure("lease has ended", () -> Cluster.lines(planned));
        Expect.that(cluster.sql(TOTALS).get(0).startsWith("0|"), "A new job is wrong after the leases were killed");
    }
}
