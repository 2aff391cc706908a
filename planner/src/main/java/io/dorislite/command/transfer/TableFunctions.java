package io.dorislite.command.transfer;

import io.dorislite.bind.BindContext;
import io.dorislite.catalog.ExternalCatalog;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.Privilege;
import io.dorislite.command.Report;
import io.dorislite.command.SessionInfo;
import io.dorislite.command.StatementContext;
import io.dorislite.command.define.CatalogCommands;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.QueryContext;
import io.dorislite.external.JdbcSource;
import io.dorislite.external.RemoteScanOperator;
import io.dorislite.external.RemoteTable;
import io.dorislite.file.FileColumn;
import io.dorislite.file.FileScanOperator;
import io.dorislite.file.FileSet;
import io.dorislite.file.infer.SchemaInference;
import io.dorislite.file.io.FileFormat;
import io.dorislite.file.io.FileProperties;
import io.dorislite.file.io.ReadOptions;
import io.dorislite.file.record.RejectedRows;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.parse.Parser;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The table functions that need a session: those that read files or other databases, {@code rejected_rows()}, {@code stream_loads()} and {@code processlist()}. */
public final class TableFunctions {
    /** These properties say which machine of a Doris cluster has the file, and are ignored. */
    private static final List<String> CLUSTER_PROPERTIES = List.of("backend_id", "shared_storage");

    private TableFunctions() {}

    public static Optional<BindContext.TableSource> find(StatementContext context, Relation.TableFunction function) {
        Map<Relation.TableFunction, BindContext.TableSource> known =
                context.running().sources();
        SessionInfo session = context.running().session();
        Optional<BindContext.TableSource> source = Optional.ofNullable(known.get(function))
                .or(() -> Optional.ofNullable(
                        switch (function.name()) {
                            case Relation.TableFunction.FILE -> files(context, pathOf(context, function.properties()));
                            case "local" -> asInDoris(context, pathOf(context, function.properties()));
                            case "s3" -> asInDoris(context, NamedPath.ofUri(context, function.properties()));
                            case Relation.TableFunction.EXTERNAL -> external(context, function.properties());
                            case "rejected_rows" -> of(session.rejectedRows(), function);
                            case "stream_loads" -> StreamLoads.listing(context, function);
                            case "processlist" ->
                                of(session.processList(context.engine().sessions(), context.rights()), function);
                            default -> null;
                        }));
        source.ifPresent(found -> known.put(function, found));
        return source;
    }

    private static BindContext.TableSource of(Report report, Relation.TableFunction function) {
        if (!function.properties().isEmpty()) {
            throw ErrorCode.UNKNOWN_OBJECT.exception(function.name() + "() takes no properties");
        }
        return report.asSource();
    }

    private static BindContext.TableSource external(StatementContext context, Map<String, String> name) {
        context.rights().require(Privilege.SELECT, Grant.Target.EVERYTHING);
        ExternalCatalog catalog = context.database().catalog().externals().get(name.getOrDefault("catalog", ""));
        JdbcSource source = CatalogCommands.source(catalog, context.database());
        String schema = name.get("schema");
        String tableName = name.get("table");
        if (schema == null || tableName == null) {
            Report names = new Report(List.of(Report.text(schema == null ? "Database" : "Tables_in_" + schema)));
            (schema == null
                            ? RemoteTable.schemas(source, context.cancellation())
                            : RemoteTable.tables(source, schema, context.cancellation()))
                    .forEach(names::add);
            return names.asSource();
        }
        RemoteTable table = RemoteTable.find(source, schema, tableName, context.cancellation());
        return required -> new BindContext.SourceRows(
                "JDBC " + table,
                table.columnNames(),
                new RemoteScanOperator(table, context.environment()),
                table.estimatedRows());
    }

    private static NamedPath pathOf(StatementContext context, Map<String, String> given) {
        Map<String, String> properties = new HashMap<>(given);
        String path = properties.remove(Relation.TableFunction.FILE_PATH);
        if (path == null) {
            throw ErrorCode.INVALID_ARGUMENT.exception("A function that reads files needs the property \"file_path\"");
        }
        return new NamedPath(context, path, properties);
    }

    private static BindContext.TableSource asInDoris(StatementContext context, NamedPath path) {
        FileProperties given = path.properties().without(CLUSTER_PROPERTIES);
        boolean isCsv = new ReadOptions(given).format(path.toString()) == FileFormat.CSV;
        return files(
                context,
                path,
                ReadOptions.asInDoris(given)
                        .withDefaults(Map.of("infer_types", String.valueOf(!isCsv), "path_partition_keys", "")));
    }

    private static BindContext.TableSource files(StatementContext context, NamedPath path) {
        return files(context, path, path.properties());
    }

    private static BindContext.TableSource files(StatementContext context, NamedPath path, FileProperties given) {
        FileProperties properties = given.only(
                Stream.concat(ReadOptions.NAMES.stream(), ReadOptions.INFERENCE_NAMES.stream())
                        .toList(),
                "A file in FROM");
        List<FileColumn> declared = declaredColumns(properties);
        ReadOptions options = new ReadOptions(declared.isEmpty() ? properties : ReadOptions.byPosition(properties));
        try (QueryContext queryContext = context.queryContext()) {
            FileSet files = new FileSet(
                    path.inputs(), options, declared, context.environment(), queryContext, context.warnings());
            SchemaInference inference = new SchemaInference(files, queryContext);
            SchemaInference.Schema all = declared.isEmpty() ? inference.schema() : inference.schema(declared);
            return required -> {
                List<FileColumn> named = all.columns().stream()
                        .filter(column -> required.test(column.name()))
                        .toList();
                List<FileColumn> columns = named.isEmpty() ? all.columns().subList(0, 1) : named;
                FileScanOperator scan = new FileScanOperator(
                        files,
                        columns,
                        () -> new RejectedRows(
                                options.maxFilterRatio(), context.environment().zone()),
                        (rejected, rows) -> checkRejected(context, rejected, rows),
                        null);
                return new BindContext.SourceRows(
                        "FILE " + Quoting.string(path.toString()),
                        columns.stream().map(FileColumn::name).toList(),
                        scan,
                        all.rows());
            };
        }
    }

    /** Ends a scan of files: saves its rejected rows for SHOW LOAD WARNINGS, and throws if there were too many. */
    static void checkRejected(StatementContext context, RejectedRows rejected, long goodRows) {
        context.running().session().keepRejected(rejected);
        rejected.check(goodRows, "; SHOW LOAD WARNINGS lists them");
        if (rejected.count() > 0) {
            context.warn(rejected.count() + " of " + (rejected.count() + goodRows)
                    + " rows were rejected; SHOW LOAD WARNINGS lists them");
        }
    }

    /** Parses Doris's {@code "csv_schema" = "a:int;b:decimal(9,2)"}. */
    private static List<FileColumn> declaredColumns(FileProperties properties) {
        String schema = properties.text("csv_schema");
        return schema == null
                ? List.of()
                : Arrays.stream(schema.split(";", -1))
                        .filter(item -> !item.isBlank())
                        .map(item -> {
                            int colon = item.indexOf(':');
                            if (colon < 1) {
                                throw properties.invalid("csv_schema", "names and types, such as 'a:int;b:string'");
                            }
                            return new FileColumn(
                                    item.substring(0, colon).strip(),
                                    Parser.type(item.substring(colon + 1)),
                                    null,
                                    null);
                        })
                        .toList();
    }
}
