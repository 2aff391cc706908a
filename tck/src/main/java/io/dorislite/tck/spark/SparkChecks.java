package io.dorislite.tck.spark;

import com.google.common.base.Throwables;
import io.dorislite.tck.engine.Options;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the named checks, or all, on one cluster. {@link SparkCommand} starts it, with the server's URL and process id. */
public final class SparkChecks {
    private interface Check {
        void run(Cluster cluster) throws Exception;
    }

    private SparkChecks() {}

    private static Map<String, Check> all() {
        Map<String, Check> checks = new LinkedHashMap<>();
        checks.put("catalog", FeatureChecks::catalog);
        checks.put("types", FeatureChecks::types);
        checks.put("writes", FeatureChecks::writes);
        checks.put("views", FeatureChecks::views);
        checks.put("grants", FeatureChecks::grants);
        checks.put("cold", FeatureChecks::cold);
        checks.put("pushdown", PushdownCheck::run);
        checks.put("snapshot", SnapshotCheck::run);
        checks.put("tpch", TpchCheck::run);
        checks.put("load", LoadCheck::plain);
        checks.put("kill", LoadCheck::withDyingExecutor);
        return checks;
    }

    public static void main(String[] args) throws SQLException {
        Options options = SparkCommand.options(List.of(args).subList(2, args.length));
        Map<String, Check> checks = all();
        if (!options.arguments().isEmpty()) {
            Expect.that(checks.keySet().containsAll(options.arguments()), "The checks are " + checks.keySet());
            checks.keySet().retainAll(options.arguments());
        }
        boolean passed = true;
        try (Cluster cluster = new Cluster(args[0], Long.parseLong(args[1]), options)) {
            for (Map.Entry<String, Check> check : checks.entrySet()) {
                passed &= passes(check.getKey(), check.getValue(), cluster);
            }
        }
        System.exit(passed ? 0 : 1);
    }

    private static boolean passes(String name, Check check, Cluster cluster) {
        long start = System.nanoTime();
        try {
            cluster.execute("CREATE DATABASE `" + name + "`", "USE `" + name + "`");
            cluster.sql("USE dl.`" + name + "`");
            check.run(cluster);
            System.out.printf("%-10s passed in %.0f s%n", name, (System.nanoTime() - start) / 1e9);
            return true;
        } catch (Exception | AssertionError e) {
            System.out.printf("%-10s FAILED%n", name);
            Throwables.getStackTraceAsString(e)
                    .lines()
                    .filter(line -> !line.matches("\\s+at (?!io.dorislite).*"))
                    .forEach(System.out::println);
            return false;
        }
    }
}
