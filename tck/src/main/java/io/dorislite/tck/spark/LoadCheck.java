package io.dorislite.tck.spark;

import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;

/** Loads a table with no view, to see the holder's share of the work, and one with a view while an executor dies. */
public final class LoadCheck {
    private static final int TASKS = 8;

    private LoadCheck() {}

    /** Kills the JVM of the first task that calls it. Spark's {@code java_method} calls it in an executor. */
    public static String dieOnce(String marker) throws IOException {
        try {
            Files.createFile(Path.of(marker));
            Runtime.getRuntime().halt(1);
        } catch (FileAlreadyExistsException hasDied) {
            // This is the task's next attempt.
        }
        return "0";
    }

    private static long createTable(Cluster cluster) throws SQLException {
        cluster.execute(
                "CREATE TABLE t (day DATE, id BIGINT, shop INT, note VARCHAR(20), amount DECIMAL(9,2)) DUPLICATE KEY (day)");
        return SparkCommand.isFull(cluster.options) ? 30_000_000 : 400_000;
    }

    static void plain(Cluster cluster) throws SQLException {
        double share = load(cluster, createTable(cluster), "0");
        Expect.that(
                share < 0.1 || !SparkCommand.isFull(cluster.options), "The holder used over a tenth of the CPU time");
    }

    static void withDyingExecutor(Cluster cluster) throws SQLException {
        long rows = createTable(cluster);
        cluster.execute(
                "CREATE MATERIALIZED VIEW daily AS SELECT day, shop, sum(amount), count(*) FROM t GROUP BY day, shop");
        Path marker = Path.of("died").toAbsolutePath();
        String dies = "if(id = " + (rows * 9 / 16) + ", CAST(java_method('" + LoadCheck.class.getName()
                + "', 'dieOnce', " + Sql.quoteForDoris(marker.toString()) + ") AS INT), 0)";
        load(cluster, rows, dies);
        Expect.that(Files.exists(marker), "No executor was killed");
        Expect.rows(
                cluster.query("SELECT sum(n) FROM (SELECT count(*) AS n FROM t GROUP BY day, shop) AS g"), "" + rows);
    }

    /** Returns the holder's share of the CPU time. {@code zero} is an expression that is computed for each row. */
    private static double load(Cluster cluster, long rows, String zero) throws SQLException {
        Duration holderBefore = cluster.holderCpu();
        Duration sparkBefore = cluster.sparkCpu();
        long start = System.nanoTime();
        cluster.sql("INSERT INTO t SELECT DATE '2025-01-01' + CAST(pmod(hash(id), 365) AS INT), id,"
                + " id % 200 + " + zero + ", concat('note ', id % 1000), CAST(id % 9973 AS DECIMAL(7,0))"
                + " FROM range(0, " + rows + ", 1, " + TASKS + ")");
        double seconds = (System.nanoTime() - start) / 1e9;
        double holder = cluster.holderCpu().minus(holderBefore).toMillis() / 1e3;
        double spark = cluster.sparkCpu().minus(sparkBefore).toMillis() / 1e3;
        System.out.printf(
                "  %,d rows in %.1f s; CPU of the holder %.1f s, and of Spark's live processes %.1f s%n",
                rows, seconds, holder, spark);
        Expect.rows(
                cluster.query("SELECT count(*), bitmap_union_count(to_bitmap(id)), max(id) + 1 FROM t"),
                rows + "|" + rows + "|" + rows);
        cluster.checkTable("t");
        return holder / (holder + spark);
    }
}
