package io.dorislite.tck.benchmark;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Options;
import java.nio.file.Path;
import java.util.List;

/** Runs the workload named on the command line. */
public final class BenchmarkCommand {
    private static final String WORKLOADS =
            "flights, shop, adhoc, load, files, first, tpch, tpch-views, tpcds, strings, holdout, functions, states, lookup, trickle, commits, upkeep, transfer, catalog, server, planning, startup, segments, wide, cold-flights, cold-wide, replica, events";

    private BenchmarkCommand() {}

    /** Tells whether every query ran and all answers agreed. */
    public static boolean run(List<String> words) throws Exception {
        Options options = new Options(
                words,
                "engines",
                "queries",
                "warmup",
                "rounds",
                "threads",
                "h2-seconds",
                "work",
                "reload",
                "report",
                "views",
                "copies",
                "scale",
                "clients",
                "heap",
                "rows",
                "seconds",
                "writers",
                "files",
                "columns",
                "mariadbd",
                "jar");
        String workload = options.argument(0, "a workload: " + WORKLOADS);
        return switch (workload) {
            case "flights" ->
                Flights.dashboard(
                        flightsFolder(options),
                        options.number("copies", 1),
                        options.list("views", "none,by_route,all"),
                        Settings.of(options, 30, 50));
            case "shop" ->
                Shop.run(
                        options.number("rows", 3_000_000),
                        options.list("views", "declared,tuned"),
                        Settings.of(options, 30, 50));
            case "adhoc" ->
                Flights.adHoc(flightsFolder(options), options.number("copies", 1), Settings.of(options, 4, 7));
            case "load" ->
                Loading.run(flightsFolder(options), options.number("copies", 10), Settings.of(options, 2, 5));
            case "files" ->
                FileFormats.run(flightsFolder(options), options.number("rows", 1_000_000), Settings.of(options, 5, 7));
            case "first" -> FirstRuns.run(flightsFolder(options), Settings.of(options, 0, 5));
            case "tpch" -> tpch(options, words);
            case "tpch-views" ->
                TpchViews.run(
                        Double.parseDouble(options.text("scale", "1")),
                        Settings.of(options, 2, 5).without(Engine.H2));
            case "tpcds" ->
                Tpcds.run(
                        Path.of(options.argument(1, "the folder that holds the queries, one in each .sql file")),
                        Double.parseDouble(options.text("scale", "1")),
                        Settings.of(options, 2, 5));
            case "states" -> LargeStates.run(options.number("rows", 10_000_000), Settings.of(options, 1, 3));
            case "strings" -> Strings.run(options.number("rows", 5_000_000), Settings.of(options, 2, 5));
            case "holdout" ->
                Holdout.run(
                        flightsFolder(options),
                        Double.parseDouble(options.text("scale", "1")),
                        options.number("rows", 5_000_000),
                        Settings.of(options, 2, 5));
            case "functions" -> EveryFunction.run(options.number("rows", 1_000_000), Settings.of(options, 3, 3));
            case "lookup" -> Lookups.run(options.number("rows", 3_000_000), Settings.of(options, 5_000, 5_000));
            case "trickle" ->
                Trickle.run(
                        options.number("rows", 3_000_000), options.number("seconds", 10), Settings.threads(options));
            case "commits" ->
                Commits.run(
                        options.list("writers", "1,8").stream()
                                .map(Integer::valueOf)
                                .toList(),
                        options.number("rows", 2_000),
                        Settings.of(options, 5, 7));
            case "upkeep" ->
                MaintenanceCost.run(
                        options.list("rows", "3000000,30000000").stream()
                                .map(Integer::valueOf)
                                .toList(),
                        Settings.of(options, 30, 100));
            case "segments" ->
                SegmentOpening.run(
                        options.number("files", 10_000), options.number("columns", 7_000), Settings.of(options, 1, 5));
            case "wide" ->
                WideTable.run(
                        options.number("columns", 7_000), options.number("rows", 10_000), Settings.of(options, 2, 9));
            case "cold-flights" -> ColdReads.flights(flightsFolder(options), Settings.threads(options));
            case "cold-wide" ->
                ColdReads.wide(
                        options.number("columns", 7_000), options.number("rows", 10_000), Settings.threads(options));
            case "replica" -> ReplicaDashboard.run(flightsFolder(options), Settings.of(options, 20, 40));
            case "events" -> Events.run(options.number("rows", 3_000_000), Settings.of(options, 100, 101));
            case "transfer" -> Transfer.run(options.number("rows", 1_000_000), Settings.of(options, 1, 3));
            case "catalog" -> CatalogCopy.run(options.number("rows", 5_000_000), Settings.of(options, 0, 3));
            case "server" ->
                DorisPorts.run(
                        options.number("rows", 1_000_000),
                        options.number("copies", 10),
                        options.number("clients", 50),
                        options.number("seconds", 10),
                        options.text("mariadbd", ""),
                        Settings.of(options, 3, 5));
            case "planning" -> Planning.run(Settings.of(options, 500, 500));
            case "startup" ->
                StartUp.run(Path.of(options.text("jar", "driver/target/doris-lite.jar")), Settings.of(options, 1, 7));
            default ->
                throw new IllegalArgumentException("Unknown workload " + workload + "; choose from " + WORKLOADS);
        };
    }

    private static boolean tpch(Options options, List<String> words) throws Exception {
        double scale = Double.parseDouble(options.text("scale", "1"));
        Settings settings = Settings.of(options, 2, 5);
        String heap = options.text("heap", "");
        return heap.isEmpty()
                ? Tpch.run(scale, options.number("clients", 1), settings)
                : Tpch.runWithHeap(heap, scale, settings, words);
    }

    private static Path flightsFolder(Options options) {
        return Path.of(options.argument(1, "the folder that holds flights.csv.gz, flights.parquet and airports.csv"));
    }
}
