package io.dorislite.tck.benchmark;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Queries over US flights: a dashboard with no views, with one and with three, and an ad-hoc set with none. */
final class Flights {
    static final String COLUMNS =
            "departed DATETIME, delay INT, distance INT, origin VARCHAR(4), destination VARCHAR(4)";
    static final String AIRPORT_COLUMNS = "iata VARCHAR(4), name VARCHAR(64), city VARCHAR(64), "
            + "state VARCHAR(4), country VARCHAR(64), latitude DOUBLE, longitude DOUBLE";
    static final String BUSIEST_ORIGINS =
            "SELECT origin FROM flights GROUP BY origin ORDER BY count(*) DESC, origin LIMIT 101";

    private Flights() {}

    /** The statement that creates each view, by name. */
    static Map<String, String> views() {
        Map<String, String> views = new LinkedHashMap<>();
        for (String statement : Scripts.statements("/flights/views.sql")) {
            views.put(statement.split("\\s+", -1)[3], statement);
        }
        return views;
    }

    /** Loads the flights {@code copies} times over, unless an earlier run has. */
    static Databases open(Path data, int copies, Settings settings) throws IOException, SQLException {
        List<Databases.Source> sources = List.of(
                new Databases.Source("flights", COLUMNS, () -> data.resolve("flights.csv.gz"), List.of(), "", copies),
                new Databases.Source("airports", AIRPORT_COLUMNS, () -> data.resolve("airports.csv"), List.of("iata")));
        // Two data folders must not share their loaded databases.
        return Databases.open(
                "flights-" + Files.size(data.resolve("flights.csv.gz")) + "x" + copies, sources, settings);
    }

    /** Loads and compacts the flights in one of our databases, declares all views, and returns the dashboard. */
    static List<Race.Entry> loadWithViews(Connection db, Path data, String tableClauses) throws SQLException {
        Sql.execute(db, "CREATE TABLE flights (" + COLUMNS + ")" + tableClauses);
        Sql.execute(db, "CREATE TABLE airports (" + AIRPORT_COLUMNS + ") UNIQUE KEY(iata)");
        Sql.execute(
                db,
                "COPY flights FROM "
                        + Sql.quoteForDoris(data.resolve("flights.csv.gz").toString()));
        Sql.execute(
                db,
                "COPY airports FROM "
                        + Sql.quoteForDoris(data.resolve("airports.csv").toString()));
        for (String view : views().values()) {
            Sql.execute(db, view);
        }
        Sql.execute(db, "ADMIN COMPACT TABLE flights");
        return entries("dashboard", "q", Sql.query(db, BUSIEST_ORIGINS).lines());
    }

    /** @param stages each is {@code none}, {@code all}, {@code advised}, {@code tuned} or the name of one view */
    static boolean dashboard(Path data, int copies, List<String> stages, Settings settings)
            throws IOException, SQLException {
        try (Databases databases = open(data, copies, settings)) {
            List<String> origins = origins(databases);
            String rest = (copies == 1 ? "" : " x" + copies) + ", views: ";
            boolean agree = true;
            for (String stage : stages) {
                declareViews(databases, stage.equals("advised") || stage.equals("tuned") ? "none" : stage);
                Connection ours = databases.connections().get(Engine.DORIS_LITE);
                if (stage.equals("tuned") && ours != null) {
                    DashboardViews.tune(ours, entries("dashboard", "q", origins));
                }
                if (stage.equals("advised")) {
                    agree &= takeAdvice(databases, entries("dashboard", "q", origins));
                }
                agree &= Race.run("dashboard" + rest + stage, databases, entries("dashboard", "q", origins), settings);
                if (stage.equals("all")) {
                    agree &= Race.run(
                            "other queries" + rest + stage, databases, entries("other", "o", origins), settings);
                }
            }
            return agree;
        }
    }

    static boolean adHoc(Path data, int copies, Settings settings) throws IOException, SQLException {
        try (Databases databases = open(data, copies, settings)) {
            declareViews(databases, "none");
            return Race.run("ad-hoc queries", databases, entries("adhoc", "a", origins(databases)), settings);
        }
    }

    private static List<String> origins(Databases databases) throws SQLException {
        return Sql.query(databases.connections().values().iterator().next(), BUSIEST_ORIGINS)
                .lines();
    }

    static void declareViews(Databases databases, String stage) throws SQLException {
        Connection connection = databases.connections().get(Engine.DORIS_LITE);
        if (connection == null) {
            return;
        }
        Map<String, String> views = views();
        if (!stage.equals("none") && !stage.equals("all") && !views.containsKey(stage)) {
            throw new IllegalArgumentException(
                    "--views takes none, all, advised, tuned or one of " + views.keySet() + ", not " + stage);
        }
        DashboardViews.dropAll(connection);
        for (var view : views.entrySet()) {
            if (stage.equals("all") || stage.equals(view.getKey())) {
                long start = System.nanoTime();
                Sql.execute(connection, view.getValue());
                System.out.printf("%s built in %.0f ms%n", view.getKey(), (System.nanoTime() - start) / 1e6);
            }
        }
    }

    /** Runs the queries, and creates the views that ADVISE VIEWS proposes. Returns whether each query then reads a view. */
    private static boolean takeAdvice(Databases databases, List<Race.Entry> entries) throws SQLException {
        Connection connection = databases.connections().get(Engine.DORIS_LITE);
        if (connection == null) {
            return true;
        }
        DashboardViews.show(connection, entries);
        long start = System.nanoTime();
        List<String> statements = Sql.advice(connection, "ADVISE VIEWS");
        System.out.printf(
                "ADVISE VIEWS proposed %d views in %.0f ms%n", statements.size(), (System.nanoTime() - start) / 1e6);
        for (String statement : statements) {
            System.out.println(statement);
            Sql.execute(connection, statement);
        }
        int served = 0;
        for (Race.Entry entry : entries) {
            served += Sql.explain(connection, entry.sql().apply(0)).contains(": chosen") ? 1 : 0;
        }
        System.out.printf("%d of %d queries now read a view%n", served, entries.size());
        return served == entries.size();
    }

    static List<Race.Entry> entries(String script, String prefix, List<String> origins) {
        List<Race.Entry> entries = new ArrayList<>();
        for (String template : Scripts.statements("/flights/" + script + ".sql")) {
            IntFunction<String> sql =
                    round -> template.replace("'$ORIGIN'", Sql.quote(origins.get(round % origins.size())))
                            .replace("$DAY", "2001-%02d-%02d".formatted(1 + round % 5, 1 + round * 11 % 28))
                            .replace("$N", Integer.toString(1 + (round * 11 + 14) % 28));
            entries.add(new Race.Entry(prefix + (entries.size() + 1), sql, true));
        }
        return entries;
    }
}
