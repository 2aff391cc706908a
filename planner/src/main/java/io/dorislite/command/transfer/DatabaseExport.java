package io.dorislite.command.transfer;

import com.google.common.collect.ImmutableMap;
import io.dorislite.bind.ViewAttributes;
import io.dorislite.bind.name.AliasFunction;
import io.dorislite.catalog.Accounts;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Column;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Table;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.LazyResult;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.StatementContext;
import io.dorislite.command.define.Constraints;
import io.dorislite.command.define.CreateTableText;
import io.dorislite.command.define.RetentionCount;
import io.dorislite.command.job.JobText;
import io.dorislite.command.write.GeneratedColumns;
import io.dorislite.command.write.Labels;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.scan.TableScanOperator;
import io.dorislite.file.OutputFile;
import io.dorislite.file.io.Destination;
import io.dorislite.file.io.FileProperties;
import io.dorislite.file.io.OutputFolder;
import io.dorislite.file.parquet.NullKeyException;
import io.dorislite.function.Environment;
import io.dorislite.rewrite.layout.AutomaticView;
import io.dorislite.rewrite.layout.Freshness;
import io.dorislite.rewrite.layout.View;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.ReferencedNames;
import io.dorislite.sql.ast.Refresh;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import io.dorislite.table.scan.IndexRows;
import io.dorislite.table.write.Tombstones;
import io.dorislite.type.TypeKind;
import io.dorislite.view.Views;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs EXPORT DATABASE: writes SQL scripts for all databases, and a Parquet file for each table, from one snapshot. */
final class DatabaseExport {
    /** The scripts, in the order in which an import runs them. Views come last, so that each is built once, from full tables. */
    static final List<String> SCRIPTS = List.of("schema.sql", "load.sql", "views.sql");

    /** The COPY properties that load a table's tombstones as deletes. */
    static final Map<String, String> DELETES = ImmutableMap.of("merge_type", "DELETE", CopyFrom.KEEP_GENERATED, "true");

    private static final int MAX_STEM_CHARS = 100;

    private final StatementContext context;
    private final Catalog catalog;
    private final StringBuilder schema = new StringBuilder();
    private final StringBuilder load = new StringBuilder();
    private final StringBuilder views = new StringBuilder();
    private final Set<String> stems = new HashSet<>();

    /**
     * An ordinary or materialized view to be written to the script.
     *
     * @param home the database that holds the view
     * @param holder the name by which a FROM clause reads the view, which for a single-table view is its table's name
     * @param database the current database when the view was created
     * @param needsRefresh whether the view has been filled, although its statement says BUILD DEFERRED
     */
    private record ExportedView(
            String home,
            String name,
            String holder,
            String database,
            @Nullable ZoneId zone,
            String query,
            String statement,
            boolean needsRefresh) {}

    DatabaseExport(StatementContext context, Catalog catalog) {
        this.context = context.withoutTemporaryTables();
        this.catalog = HiddenDatabases.without(HiddenDatabases::holdsTemporaryTables, catalog);
    }

    Result.Count writeTo(NamedPath directory) {
        for (Table table : catalog.tables()) {
            if (HiddenDatabases.holdsTemporaryPartitions(table.definition().database())) {
                throw ErrorCode.INVALID_STATEMENT.exception("Nothing was exported, as table `" + table.name()
                        + "` has temporary partitions; replace or drop them, or use BACKUP DATABASE");
            }
        }
        List<String> databases = catalog.databases().stream()
                .filter(name -> !name.equals(Labels.DATABASE))
                .filter(name -> !HiddenDatabases.isHidden(name))
                .toList();
        Accounts accounts = catalog.accounts();
        if (!accounts.users().isEmpty() || !accounts.roles().isEmpty()) {
            context.warn("An export holds no users, roles, grants or row policies; BACKUP DATABASE keeps them");
        }
        List<ExportedView> pending =
                new ArrayList<>(databases.stream().flatMap(this::exportedViews).toList());
        while (!pending.isEmpty()) {
            write(pending.get(0), pending);
        }
        if (!catalog.externals().all().isEmpty()) {
            context.warn("An export holds no external catalogs; BACKUP DATABASE keeps them, without their passwords");
        }
        catalog.jobs().all().forEach(this::write);
        try (OutputFolder folder = directory.newFolder()) {
            long rows = 0;
            for (String database : databases) {
                schema.append("CREATE DATABASE IF NOT EXISTS " + Quoting.name(database) + ";\nUSE "
                        + Quoting.name(database) + ";\n\n");
                for (Table table : catalog.tables(database)) {
                    rows += table.definition().view() == null ? write(table, folder) : 0;
                }
            }
            catalog.tables()
                    .forEach(table -> Constraints.statements(table, catalog)
                            .forEach(sql -> schema.append(sql).append(";\n")));
            AliasFunction.allIn(catalog)
                    .forEach(function ->
                            schema.append(function.createStatement()).append("\n;\n"));
            List<StringBuilder> texts = List.of(schema, load, views);
            for (int script = 0; script < texts.size(); script++) {
                byte[] text = texts.get(script).toString().getBytes(StandardCharsets.UTF_8);
                folder.file(SCRIPTS.get(script)).write(false, out -> out.write(text));
            }
            folder.publish();
            return new Result.Count(rows, null);
        }
    }

    private long write(Table table, OutputFolder folder) {
        String database = table.definition().database();
        String safe = Names.fold(database + "." + table.name()).replaceAll("[^a-z0-9_.]|^\\.", "_");
        String stem = safe.substring(0, Math.min(safe.length(), MAX_STEM_CHARS));
        String uniqueStem = stems.add(stem) ? stem : stem + "-" + table.id();
        String file = uniqueStem + ".parquet";
        List<Column> stored = table.base().columns().stream()
                .filter(column -> !column.hidden() || column.role() == Column.Role.SEQUENCE)
                .toList();
        List<String> columns = stored.stream().map(Column::name).toList();
        String retentionZone = table.definition().clauses().get(RetentionCount.ZONE_CLAUSE);
        schema.append(retentionZone == null ? "" : setZone(retentionZone));
        schema.append(CreateTableText.of(table, Views.rollupsOf(table))).append(";\n\n");
        Map<String, String> properties = new TreeMap<>();
        if (table.base().columns().stream().anyMatch(GeneratedColumns::isGenerated)) {
            properties.put(CopyFrom.KEEP_GENERATED, "true");
        }
        if (table.base().columns().stream().anyMatch(Column::autoIncrement)) {
            properties.put(CopyFrom.LAST_AUTO_INCREMENT, String.valueOf(table.nextAutoIncrement() - 1));
        }
        addCopy(table, columns, file, properties);
        writeTombstones(table, folder, uniqueStem + "-tombstones.parquet");
        Query all = Query.of(
                new Relation.Named(new TableName(database, table.name(), Position.NONE), List.of(), null, null),
                columns);
        try {
            return write(context.plan(all, catalog), folder.file(file));
        } catch (NullKeyException nullKey) {
            return write(context.plan(withMapsAsText(table, stored), catalog), folder.file(file));
        }
    }

    private void addCopy(Table table, List<String> columns, String file, Map<String, String> properties) {
        load.append("COPY " + CreateTableText.qualifiedName(table) + " ("
                + Quoting.names(columns) + ") FROM " + Quoting.string(file)
                + (properties.isEmpty() ? "" : " PROPERTIES (" + Quoting.properties(properties) + ")") + ";\n");
    }

    /** Writes the keys and sequence values of the table's tombstones, if any, and a COPY that loads them as deletes. */
    private void writeTombstones(Table table, OutputFolder folder, String file) {
        Tombstones tombstones =
                Tombstones.of(table.definition(), context.environment().now());
        if (tombstones == null) {
            return;
        }
        Index index = tombstones.index();
        IndexRows rows = IndexRows.ofRowsets(
                index,
                table.partitions().stream()
                        .map(partition -> tombstones.withoutExpired(partition.rowsets(index.id())))
                        .toList());
        if (rows.isEmpty()) {
            return;
        }
        List<Column> columns = index.columns().subList(0, index.keyCount() + 1);
        LazyResult result = new LazyResult(
                columns.stream()
                        .map(column -> new ResultColumn(column.name(), column.type(), true))
                        .toList(),
                () -> context.queryContext().stream(TableScanOperator.ofAll(
                        rows, columns, context.database().mergers())));
        write(result, folder.file(file));
        addCopy(table, ColumnResolver.names(columns), file, DELETES);
    }

    private long write(LazyResult rows, Destination file) {
        return ExportCommands.write(context, rows, new OutputFile(file, new FileProperties(Map.of())))
                .rows();
    }

    /** Selects maps as text, because a Parquet map cannot hold a NULL key. The text loads back as the same map. */
    private static Query withMapsAsText(Table table, List<Column> columns) {
        String items = columns.stream()
                .map(column -> {
                    String name = Quoting.name(column.name());
                    boolean holdsMap = column.type().holds(type -> type.is(TypeKind.MAP));
                    return holdsMap ? "CAST(" + name + " AS STRING) AS " + name : name;
                })
                .collect(Collectors.joining(", "));
        return Parser.query("SELECT " + items + " FROM " + CreateTableText.qualifiedName(table));
    }

    private Stream<ExportedView> exportedViews(String database) {
        Stream<ExportedView> materialized = Views.in(catalog, database).stream()
                .filter(view -> !AutomaticView.is(view)) // Its statement would make it a user's view.
                .filter(view -> !view.isSingleTable()
                        || Views.rollupsOf(view.holder()).stream()
                                .noneMatch(rollup -> Names.same(rollup.name(), view.name())))
                .map(view -> {
                    ViewAttributes attributes = ViewAttributes.of(view.definition());
                    checkCanBeRecreated(view, attributes);
                    return new ExportedView(
                            database,
                            view.name(),
                            view.holder().name(),
                            attributes.database(),
                            attributes.zone(),
                            view.definition().sql(),
                            Views.createStatement(view),
                            isDeferred(view) && Freshness.wasRefreshed(view.definition()));
                });
        return Stream.concat(
                materialized,
                catalog.views(database).stream()
                        .map(view -> new ExportedView(
                                database,
                                view.name(),
                                view.name(),
                                view.currentDatabase(),
                                null,
                                view.sql(),
                                CreateTableText.of(view),
                                false)));
    }

    private static Statement.CreateMaterializedView statementOf(View view) {
        return (Statement.CreateMaterializedView) Parser.stored(Views.createStatement(view));
    }

    private static boolean isDeferred(View view) {
        Refresh refresh = statementOf(view).refresh();
        return refresh != null && refresh.deferred();
    }

    /** Throws if the view names a table or partition that is gone, since its CREATE would then fail the whole import. */
    private void checkCanBeRecreated(View view, ViewAttributes attributes) {
        String database = catalog.findDatabase(attributes.database())
                .orElse(view.holder().definition().database());
        try {
            context.views()
                    .imagine(
                            statementOf(view),
                            catalog,
                            new Environment(
                                    attributes.zone(), context.environment().now(), database));
        } catch (DatabaseException e) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "Nothing was exported, as an import could not make materialized view `" + view.name() + "` again ("
                            + e.getMessage() + "); drop the view, or use BACKUP DATABASE",
                    e);
        }
    }

    /** Jobs follow the views in their script. One that has finished, or whose database is gone, is left out. */
    private void write(Job job) {
        if (job.statusAt(context.environment().now()) != Job.Status.FINISHED) {
            catalog.findDatabase(job.database())
                    .ifPresentOrElse(
                            database -> views.append("USE " + Quoting.name(database) + ";\n"
                                    + setZone(job.zone().getId()) + JobText.createStatement(job) + "\n;\n\n"),
                            () -> context.warn("Job `" + job.name() + "` is not exported, as its database is gone"));
        }
    }

    /** Views, jobs and retention counts record the creating connection's time zone. No clause states it, so the script sets it. */
    private static String setZone(String zone) {
        return "SET time_zone = " + Quoting.string(zone) + ";\n";
    }

    /** Writes a view's statement after those of the views that it reads (a depth-first topological sort). */
    private void write(ExportedView view, List<ExportedView> pending) {
        if (!pending.remove(view)) {
            return;
        }
        for (TableName read : ReferencedNames.of(Parser.query(view.query)).tables()) {
            pending.stream()
                    .filter(other -> Names.same(other.holder, read.name())
                            && Names.same(other.home, read.databaseOr(view.database)))
                    .toList()
                    .forEach(other -> write(other, pending));
        }
        views.append("USE " + Quoting.name(catalog.findDatabase(view.database).orElse(view.home)) + ";\n");
        if (view.zone != null) {
            views.append(setZone(view.zone.getId()));
        }
        String qualifier = Names.same(view.home, view.database) ? "" : Quoting.name(view.home) + ".";
        // The semicolon gets its own line, because the query may end in a line comment.
        views.append(view.statement.replaceFirst(
                        "VIEW (?=" + Pattern.quote(Quoting.name(view.name)) + ")",
                        Matcher.quoteReplacement("VIEW " + qualifier)))
                .append("\n;\n\n");
        if (view.needsRefresh) {
            views.append("REFRESH MATERIALIZED VIEW " + qualifier + Quoting.name(view.name) + " COMPLETE;\n\n");
        }
    }
}
