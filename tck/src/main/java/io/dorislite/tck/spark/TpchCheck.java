package io.dorislite.tck.spark;

import io.dorislite.tck.benchmark.Tpch;
import io.dorislite.tck.engine.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Runs TPC-H in Spark over our catalog and over Parquet files that Spark wrote from the same CSV files. */
final class TpchCheck {
    private static final List<String> SOURCES = List.of("mounted.tpch", "spark_catalog.default");

    private TpchCheck() {}

    /** Both read files on this machine. The first round also compiles the engines, in four JVMs at once. */
    static void run(Cluster cluster) throws SQLException {
        boolean isFull = SparkCommand.isFull(cluster.options);
        load(cluster, Double.parseDouble(cluster.options.text("scale", isFull ? "1" : "0.01")));
        cluster.addCatalog("mounted", "admin", Map.of("directory", Cluster.DIRECTORY.toString()));
        List<String> only = cluster.options.list("only", "");
        List<Integer> numbers = IntStream.rangeClosed(1, Tpch.QUERIES)
                .filter(number -> only.isEmpty() || only.contains("q" + number))
                .boxed()
                .toList();
        for (int round = 1; round <= cluster.options.number("rounds", isFull ? 2 : 1); round++) {
            race(cluster, numbers, round, isFull);
        }
    }

    private static void race(Cluster cluster, List<Integer> numbers, int round, boolean printsEach) {
        double[] seconds = new double[2];
        double[] cpu = new double[2];
        for (int number : numbers) {
            List<List<String>> answers = new ArrayList<>();
            double[] own = new double[2];
            for (int turn = 0; turn < 2; turn++) {
                int source = (number + round + turn) % 2; // The second to run finds some generated code compiled.
                Duration cpuBefore = cluster.sparkCpu().plus(cluster.holderCpu());
                long start = System.nanoTime();
                answers.add(query(cluster, SOURCES.get(source), number));
                own[source] = (System.nanoTime() - start) / 1e9;
                seconds[source] += own[source];
                cpu[source] += cluster.sparkCpu()
                                .plus(cluster.holderCpu())
                                .minus(cpuBefore)
                                .toMillis()
                        / 1e3;
            }
            Expect.that(
                    answers.get(0).equals(answers.get(1)), "The answers to query " + number + " differ: " + answers);
            if (printsEach) {
                System.out.printf("  q%-2d doris-lite %5.2f s, Parquet %5.2f s%n", number, own[0], own[1]);
            }
        }
        System.out.printf(
                "  round %d: doris-lite %.1f s (CPU %.1f s), Parquet %.1f s (CPU %.1f s)%n",
                round, seconds[0], cpu[0], seconds[1], cpu[1]);
    }

    private static void load(Cluster cluster, double scale) throws SQLException {
        for (Tpch.TableFile table : Tpch.files(scale, SparkCommand.work(cluster.options))) {
            cluster.execute(
                    "CREATE TABLE " + table.name() + " (" + table.columns() + ")",
                    "COPY " + table.name() + " FROM "
                            + Sql.quoteForDoris(table.csv().toString()));
            Path parquet = table.csv().resolveSibling(table.name() + ".spark-parquet");
            if (!Files.exists(parquet.resolve("_SUCCESS"))) {
                cluster.spark
                        .read()
                        .option("header", true)
                        .schema(table.columns().replaceAll("VARCHAR\\(\\d+\\)", "STRING"))
                        .csv(table.csv().toString())
                        .write()
                        .mode("overwrite")
                        .parquet(parquet.toString());
            }
            cluster.sql("CREATE TABLE " + SOURCES.get(1) + "." + table.name() + " USING parquet LOCATION "
                    + Sql.quoteForDoris(parquet.toString()));
        }
    }

    private static List<String> query(Cluster cluster, String source, int number) {
        cluster.sql("USE " + source);
        List<String> rows = List.of();
        for (String statement : Tpch.script(number)) {
            rows = cluster.sql(
                    statement.replaceFirst("(?i)CREATE (OR REPLACE )?VIEW", "CREATE OR REPLACE TEMPORARY VIEW"));
        }
        return rows.stream().sorted().toList();
    }
}
