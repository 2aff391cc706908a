package io.dorislite.tck.benchmark;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Jvm;
import io.dorislite.tck.engine.Sql;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** The data and the 22 queries of TPC-H, both from the {@code io.trino.tpch} artifact. */
public final class Tpch {
    public static final int QUERIES = 22;
    /** This query's ORDER BY leaves ties, so the order of its rows cannot be compared. */
    private static final int QUERY_WITH_TIES = 11;

    private Tpch() {}

    /**
     * Runs the same command in a new JVM with this heap size. That JVM exits on any {@link OutOfMemoryError}, even a caught one.
     */
    static boolean runWithHeap(String heap, double scale, Settings settings, List<String> words)
            throws IOException, InterruptedException {
        // The files are written here, since the generator alone needs 300 MB.
        TpchTable.getTables().forEach(table -> generated(table, scale, csv(table, scale, settings.work())));
        List<String> command = new ArrayList<>(List.of(
                Jvm.launcher(),
                "-Xmx" + heap,
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                "io.dorislite.tck.Main",
                "benchmark"));
        command.addAll(words);
        command.subList(command.indexOf("--heap"), command.indexOf("--heap") + 2)
                .clear();
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        child.getInputStream().transferTo(System.out);
        return child.waitFor() == 0;
    }

    /** With more than one client, the queries then also run side by side. */
    static boolean run(double scale, int clients, Settings settings) throws Exception {
        try (Databases databases = open(scale, settings)) {
            List<Race.Entry> entries = entries(databases, settings);
            boolean agreed = Race.run("TPC-H at scale " + scale, databases, entries, settings);
            Path folder = settings.work().resolve(name(scale)).resolve(Engine.DORIS_LITE.toString());
            return (clients == 1 || Crowd.run(databases, folder, entries, clients)) && agreed;
        }
    }

    /** Returns the chosen queries, and creates the ordinary views that they read. */
    static List<Race.Entry> entries(Databases databases, Settings settings) throws SQLException {
        List<Race.Entry> entries = new ArrayList<>();
        for (int number = 1; number <= QUERIES; number++) {
            List<String> script = script(number);
            for (String setup : script.subList(0, script.size() - 1)) {
                for (Connection connection : databases.connections().values()) {
                    Sql.execute(connection, setup);
                }
            }
            String sql = script.get(script.size() - 1);
            entries.add(new Race.Entry("q" + number, round -> sql, number != QUERY_WITH_TIES));
        }
        entries.removeIf(
                entry -> !settings.queries().isEmpty() && !settings.queries().contains(entry.name()));
        return entries;
    }

    /** The statements that prepare a query, followed by the query. */
    public static List<String> script(int number) {
        // Trino's date('...') and decimal '...' become the plain literals of the specification.
        return Scripts.statements("/io/trino/tpch/queries/q" + number + ".sql").stream()
                .map(sql -> sql.replaceAll("date\\(('[^']*')\\)", "DATE $1").replaceAll("decimal '([^']*)'", "$1"))
                .toList();
    }

    /** A table's definition and its rows. */
    public record TableFile(String name, String columns, Path csv) {}

    /** Generates the tables' files in the work folder, unless they are there. */
    public static List<TableFile> files(double scale, Path work) {
        return TpchTable.getTables().stream()
                .map(table -> source(table, scale, csv(table, scale, work)))
                .map(source -> new TableFile(
                        source.table(), source.columns(), source.csv().get()))
                .toList();
    }

    static Databases open(double scale, Settings settings) throws IOException, SQLException {
        return Databases.open(name(scale), sources(scale, settings), settings);
    }

    private static String name(double scale) {
        return "tpch-" + scale;
    }

    static List<Databases.Source> sources(double scale, Settings settings) {
        return TpchTable.getTables().stream()
                .map(table -> source(table, scale, csv(table, scale, settings.work())))
                .toList();
    }

    private static Path csv(TpchTable<?> table, double scale, Path work) {
        return work.resolve(name(scale)).resolve("csv").resolve(table.getTableName() + ".csv");
    }

    private static <E extends TpchEntity> Databases.Source source(TpchTable<E> table, double scale, Path csv) {
        String columns = table.getColumns().stream()
                .map(column -> column.getColumnName() + " " + type(column) + " NOT NULL")
                .collect(Collectors.joining(", "));
        List<String> keys = table.getColumns().stream()
                .map(TpchColumn::getColumnName)
                .filter(column -> column.endsWith("key"))
                .toList();
        return new Databases.Source(table.getTableName(), columns, () -> generated(table, scale, csv), keys);
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INT";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(15,2)";
            case VARCHAR -> "VARCHAR(" + column.getType().getPrecision().orElseThrow() + ")";
        };
    }

    private static <E extends TpchEntity> Path generated(TpchTable<E> table, double scale, Path csv) {
        return Databases.csv(
                csv,
                line(table, TpchColumn::getColumnName),
                () -> StreamSupport.stream(table.createGenerator(scale, 1, 1).spliterator(), false)
                        .map(row -> line(table, column -> cell(column, row))));
    }

    private static <E extends TpchEntity> String line(TpchTable<E> table, Function<TpchColumn<E>, String> cell) {
        return table.getColumns().stream().map(cell).collect(Collectors.joining(","));
    }

    private static <E extends TpchEntity> String cell(TpchColumn<E> column, E row) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> Long.toString(column.getIdentifier(row));
            case INTEGER -> Integer.toString(column.getInteger(row));
            case DATE -> LocalDate.ofEpochDay(column.getDate(row)).toString();
            case DOUBLE ->
                BigDecimal.valueOf(Math.round(column.getDouble(row) * 100), 2).toPlainString();
            case VARCHAR -> '"' + column.getString(row) + '"';
        };
    }
}
