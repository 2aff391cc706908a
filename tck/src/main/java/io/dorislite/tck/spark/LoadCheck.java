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

    static void run(Cluster cluster) throws SQLException {
        boolean isFull = SparkCommand.isFull(cluster.options);
        long rows = isFull ? 30_000_000 : 400_000;
        String columns = " (day DATE, id BIGINT, shop INT, note VARCHAR(20), amount DECIMAL(9,2)) DUPLICATE KEY (day)";
        cluster.execute(
                "CREATE TABLE plain" + columns,
                "CREATE TABLE viewed" + columns,
                "CREATE MATERIALIZED VIEW daily AS SELECT day, shop, sum(amount), count(*) FROM viewed GROUP BY day, shop");
        load(cluster, "plain", rows, "0", isFull);

        Path marker = Path.of("died").toAbsolutePath();
        String dies = "if(id = " + (rows * 9 / 16) + ", CAST(java_method('" + LoadCheck.class.getName()
                + "', 'dieOnce', " + Sql.quoteForDoris(marker.toString()) + ") AS INT), 0)";
        load(cluster, "viewed", rows, dies, false);
        Expect.that(Files.exists(marker), "No executor was killed");
        Expect.rows(
                cluster.query("SELECT sum(n) FROM (SELECT count(*) AS n FROM viewed GROUP BY day, shop) AS t"),
                "" + rows);
    }

    private static void load(Cluster cluster, String table, long rows, String zero, boolean checksShare)
            throws SQLException {
        Duration holderBefore = cluster.holderCpu();
        Duration sparkBefore = cluster.sparkCpu();
        long start = System.nanoTime();
        cluster.sql("INSERT INTO " + table + " SELECT DATE '2025-01-01' + CAST(pmod(hash(id), 365) AS INT), id,"
                + " id % 200 + " + zero + ", concat('note ', id % 1000), CAST(id % 9973 AS DECIMAL(7,0))"
                + " FROM range(0, " + rows + ", 1, " + TASKS + ")");
        double seconds = (System.nanoTime() - start) / 1e9;
        double holder = cluster.holderCpu().minus(holderBefore).toMillis() / 1e3;
        double spark = cluster.sparkCpu().minus(sparkBefore).toMillis() / 1e3;
        System.out.printf(
                "  %,d rows into %s in %.1f s; CPU of the holder %.1f s, and of Spark's live processes %.1f s%n",
                rows, table, seconds, holder, spark);
        Expect.that(!checksShare || holder < (holder + spark) / 10, "The holder used over a tenth of the CPU time");
        Expect.rows(
                cluster.query("SELECT count(*), bitmap_union_count(to_bitmap(id)), max(id) + 1 FROM " + table),
                rows + "|" + rows + "|" + rows);
        cluster.checkTable(table);
    }
}
