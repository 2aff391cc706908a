package io.dorislite.tck.spark;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs generated queries with pushdown on and off, on tables of each key model that have views, deleted rows and several
 * rowsets. The values and the constants come from short lists of awkward cases, so they often meet.
 */
final class PushdownCheck {
    /** A column, its values as text, and how Spark spells a constant, in which {@code %s} is the quoted text. */
    private record Column(String name, String type, String constant, boolean sums, List<String> values) {
        static Column of(String name, String type, String sparkType, boolean sums, String... values) {
            return new Column(name, type, "CAST(%s AS " + sparkType + ")", sums, List.of(values));
        }
    }

    private static final List<Column> COLUMNS = List.of(
            Column.of(
                    "day", "DATE", "DATE", false, "0001-01-01", "1582-10-10", "2024-02-29", "2024-03-01", "9999-12-31"),
            Column.of(
                    "s",
                    "VARCHAR(12)",
                    "STRING",
                    false,
                    "",
                    "a",
                    "A",
                    "a ",
                    "a%",
                    "a_b",
                    "axb",
                    "a\\b",
                    "it's",
                    "é",
                    "😀",
                    "～"),
            Column.of("t", "TINYINT", "TINYINT", true, "-128", "0", "1", "127"),
            Column.of("b", "BOOLEAN", "BOOLEAN", false, "true", "false"),
            Column.of("i", "INT", "INT", true, "-2147483648", "-1", "0", "2147483647"),
            Column.of("l", "BIGINT", "BIGINT", true, "-4000000000", "0", "1", "5000000000000"),
            Column.of("m", "DECIMAL(5,2)", "DECIMAL(5,2)", true, "-999.99", "0.00", "0.01", "998.50", "999.99"),
            Column.of("w", "DECIMAL(25,3)", "DECIMAL(25,3)", true, "-1.500", "9999999999999999999999.999"),
            Column.of("f", "FLOAT", "FLOAT", false, "0.1", "-0.0", "0.0", "3.4E38", "NaN"),
            Column.of("d", "DOUBLE", "DOUBLE", true, "-0.0", "0.0", "0.25", "-1024.5", "NaN", "Infinity"),
            Column.of(
                    "dt",
                    "DATETIME(3)",
                    "TIMESTAMP_NTZ",
                    false,
                    "1969-12-31 23:59:59.999",
                    "2024-02-29 00:00:00",
                    "2024-03-31 02:30:00.001"),
            Column.of(
                    "tz",
                    "TIMESTAMPTZ(6)",
                    "TIMESTAMP",
                    false,
                    "2024-02-29 23:30:00+00:00",
                    "2024-10-27 00:30:00.000001+00:00",
                    "2024-10-27 01:30:00+00:00"));

    private static final List<String> PARTS = List.of(
            "year(day)",
            "quarter(day)",
            "month(dt)",
            "day(dt)",
            "hour(dt)",
            "minute(dt)",
            "hour(tz)",
            "day(tz)",
            "i % 2");
    private static final List<String> DATES = List.of(
            "trunc(day, 'MM')", "trunc(day, 'year')", "trunc(dt, 'QUARTER')", "CAST(dt AS DATE)", "CAST(tz AS DATE)");
    private static final List<String> MODELS = List.of("DUPLICATE", "UNIQUE", "AGGREGATE");
    private static final int KEYS = 5;

    /** A zone with changes of the clocks. The rest saves time, most of which would go to compiling each query. */
    private static final Map<String, String> SETTINGS = Map.of(
            "spark.sql.session.timeZone", "Europe/Berlin",
            "spark.sql.codegen.wholeStage", "false",
            "spark.sql.codegen.factoryMode", "NO_CODEGEN",
            "spark.sql.adaptive.enabled", "false",
            "spark.sql.shuffle.partitions", "1");

    /** Queries run together, in a UNION ALL, since each job has a fixed cost. */
    private static final int QUERIES_PER_JOB = 10;

    private final Random random;

    private PushdownCheck(long seed) {
        random = new Random(seed);
    }

    static void run(Cluster cluster) throws SQLException {
        new PushdownCheck(cluster.options.number("seed", 1)).check(cluster);
    }

    private void check(Cluster cluster) throws SQLException {
        for (String model : MODELS) {
            fill(cluster, model);
        }
        cluster.addCatalog("pushing", "admin", Map.of("split_rows", "1024"));
        cluster.addCatalog("plain", "admin", Map.of("pushdown", "false"));
        int count = cluster.options.number("queries", SparkCommand.isFull(cluster.options) ? 2000 : 100);
        List<String> unseen = new ArrayList<>(List.of("FILTER", "AGGREGATE", "(by_day)", "PREAGGREGATION: OFF"));
        Map<String, String> earlier = SETTINGS.keySet().stream()
                .collect(Collectors.toMap(
                        name -> name, name -> cluster.spark.conf().get(name)));
        SETTINGS.forEach(cluster.spark.conf()::set);
        try {
            for (int done = 0; done < count; done += QUERIES_PER_JOB) {
                List<String> queries =
                        Stream.generate(this::query).limit(QUERIES_PER_JOB).toList();
                compare(cluster, queries);
                if (!unseen.isEmpty()) {
                    unseen.removeIf(cluster.explain(union(queries, "pushing"))::contains);
                }
            }
        } finally {
            earlier.forEach(cluster.spark.conf()::set);
        }
        Expect.that(unseen.isEmpty(), "No query pushed down " + unseen);
    }

    private void fill(Cluster cluster, String model) throws SQLException {
        List<String> columns = new ArrayList<>();
        for (Column column : COLUMNS) {
            boolean merges = model.equals("AGGREGATE") && columns.size() >= KEYS;
            columns.add(
                    column.name + " " + column.type + (!merges ? "" : column.name.equals("l") ? " SUM" : " REPLACE"));
        }
        String table = "t_" + model;
        cluster.execute(
                "CREATE TABLE " + table + " (" + String.join(", ", columns) + ") " + model + " KEY (day, s, t, b, i)");
        if (!model.equals("AGGREGATE")) {
            cluster.execute(
                    "CREATE MATERIALIZED VIEW by_day AS SELECT day, s, t, b, count(*), sum(l), sum(m), count(m),"
                            + " sum(i), max(i) FROM " + table + " GROUP BY day, s, t, b");
        }
        for (int rows : List.of(2500, 400, 30)) {
            cluster.execute("INSERT INTO " + table + " VALUES " + several(rows, ", ", this::row));
        }
        cluster.execute("DELETE FROM " + table + " WHERE t = 1 AND s = 'A'");
    }

    private String row() {
        return COLUMNS.stream()
                .map(column -> random.nextInt(8) == 0 ? "NULL" : quoted(pick(column.values)))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    /** Both dialects read this form. */
    private static String quoted(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    private static void compare(Cluster cluster, List<String> queries) {
        List<String> on = new ArrayList<>(cluster.sql(union(queries, "pushing")));
        List<String> off = new ArrayList<>(cluster.sql(union(queries, "plain")));
        on.sort(null);
        off.sort(null);
        for (int i = 0; i < Math.max(on.size(), off.size()); i++) {
            String pushed = i < on.size() ? on.get(i) : "";
            String plain = i < off.size() ? off.get(i) : "";
            Expect.that(
                    pushed.equals(plain),
                    "With pushdown " + pushed + ", and without " + plain + ", in\n"
                            + (pushed.equals(plain) ? "" : union(queries, "pushing")));
        }
    }

    private static String union(List<String> queries, String catalog) {
        return IntStream.range(0, queries.size())
                .mapToObj(i -> "SELECT " + i + ", replace(CAST(struct(*) AS STRING), '-0.0', '0.0') FROM ("
                        + queries.get(i).replace("FROM t_", "FROM " + catalog + ".pushdown.t_") + ")")
                .collect(Collectors.joining("\nUNION ALL "));
    }

    private String query() {
        // Some queries keep to the columns of the view, so that it can answer them.
        List<Column> keys = random.nextInt(3) == 0 ? COLUMNS.subList(0, KEYS - 1) : COLUMNS;
        String from = " FROM t_" + pick(MODELS) + (random.nextInt(5) == 0 ? "" : " WHERE " + condition(keys, 2));
        if (random.nextInt(4) == 0) {
            return "SELECT " + several(1 + random.nextInt(3), ", ", () -> pick(COLUMNS).name) + from;
        }
        Supplier<String> measure = keys.size() < KEYS
                ? () -> pick(List.of("count(*)", "sum(l)", "sum(m)", "avg(m)", "sum(i)", "max(i)", "min(s)"))
                : this::aggregate;
        String measures = several(1 + random.nextInt(3), ", ", measure);
        String groups = several(
                random.nextInt(3),
                ", ",
                () -> random.nextInt(3) > 0 ? pick(keys).name : pick(random.nextBoolean() ? PARTS : DATES));
        return "SELECT "
                + (groups.isEmpty() ? measures + from : groups + ", " + measures + from + " GROUP BY " + groups);
    }

    private String aggregate() {
        Column column = pick(COLUMNS);
        List<String> forms = column.sums
                ? List.of("sum(%s)", "sum(%s)", "avg(%s)", "min(%s)", "max(%s)", "count(%s)", "sum(DISTINCT %s)")
                : List.of("min(%s)", "max(%s)", "count(%s)", "count(*)", "count(DISTINCT %s)");
        return pick(forms).replace("%s", column.name);
    }

    private String condition(List<Column> columns, int depth) {
        if (depth > 0 && random.nextBoolean()) {
            String joined = several(2, pick(List.of(" AND ", " OR ")), () -> condition(columns, depth - 1));
            return (random.nextInt(4) == 0 ? "NOT (" : "(") + joined + ")";
        }
        Column column = pick(columns);
        Supplier<String> constant =
                () -> column.constant.replace("%s", random.nextInt(15) == 0 ? "NULL" : quoted(pick(column.values)));
        String operator = pick(List.of(" = ", " <> ", " < ", " <= ", " > ", " >= ", " <=> "));
        return switch (random.nextInt(10)) {
            case 0 -> column.name + pick(List.of(" IS NULL", " IS NOT NULL"));
            case 1 ->
                column.name + pick(List.of(" IN (", " NOT IN (")) + several(pick(List.of(2, 12)), ", ", constant) + ")";
            case 2 ->
                pick(List.of("startswith", "endswith", "contains")) + "(s, " + quoted(pick(COLUMNS.get(1).values))
                        + ")";
            case 3 -> pick(PARTS) + operator + pick(List.of("1", "2", "29", "2024", "100000"));
            case 4 -> pick(DATES) + operator + pick(List.of("day", "DATE '2024-03-01'", "DATE '+10000-01-01'"));
            case 5 ->
                pick(List.of("t", "i", "m", "f", "d"))
                        + operator
                        + pick(List.of("0.1", "0.005", "1000", "1e10", "l", "i"));
            case 6 ->
                "dt" + operator + "TIMESTAMP_NTZ '2024-02-29 00:00:00.000" + pick(List.of("000'", "001'", "900'"));
            default -> column.name + operator + constant.get();
        };
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String several(int count, String separator, Supplier<String> item) {
        return Stream.generate(item).limit(count).collect(Collectors.joining(separator));
    }
}
