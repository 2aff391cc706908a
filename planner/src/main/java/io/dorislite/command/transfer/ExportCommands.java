package io.dorislite.command.transfer;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Names;
import io.dorislite.command.LazyResult;
import io.dorislite.command.Report;
import io.dorislite.command.Result;
import io.dorislite.command.StatementContext;
import io.dorislite.database.Database;
import io.dorislite.database.DatabaseOptions;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.QueryContext;
import io.dorislite.exec.aggregate.AggregateMerger;
import io.dorislite.file.OutputFile;
import io.dorislite.file.PartitionedOutput;
import io.dorislite.file.io.Destination;
import io.dorislite.file.io.FileFormat;
import io.dorislite.file.io.FileProperties;
import io.dorislite.file.io.OutputFolder;
import io.dorislite.file.io.S3Path;
import io.dorislite.file.io.StagedOutput;
import io.dorislite.function.cast.Casts;
import io.dorislite.publish.ObjectFolder;
import io.dorislite.publish.Publication;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.OrderItem;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Statement;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import io.dorislite.vector.BatchStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Runs the statements that write files: COPY TO, SELECT INTO OUTFILE, and EXPORT, BACKUP and RESTORE DATABASE. */
public final class ExportCommands {
    private static final String FILE_SCHEME = "file://";

    private ExportCommands() {}

    public static Result.Count run(StatementContext context, Statement.Export export, Catalog catalog) {
        if (export instanceof Statement.CopyTo copy) {
            return copy(context, copy, catalog);
        } else if (export instanceof Statement.ExportDatabase all) {
            return new DatabaseExport(context, catalog)
                    .writeTo(new NamedPath(context, all.directory(), all.properties()).withoutProperties("EXPORT"));
        }
        if (export instanceof Statement.RestoreDatabase restore) {
            restore(context, restore, catalog);
        } else {
            backUp(context, context.database(), (Statement.BackupDatabase) export);
        }
        return Result.DONE;
    }

    /** Opens the published state as a read-only database, and backs that up. */
    private static void restore(StatementContext context, Statement.RestoreDatabase restore, Catalog catalog) {
        Instant time = restore.time() == null ? null : instant(context, context.constant(restore.time(), catalog));
        boolean toS3 = S3Path.isOne(restore.directory());
        NamedPath source = new NamedPath(
                context,
                restore.location(),
                toS3 && !S3Path.isOne(restore.location()) ? Map.of() : restore.properties());
        try (ObjectFolder folder = source.withoutProperties("RESTORE").publication()) {
            Publication publication = new Publication(folder);
            try (Database published = Database.ofSnapshots(
                    publication,
                    new DatabaseOptions(context.database().budget().limit()),
                    AggregateMerger::new,
                    (change, writeSet) -> {})) {
                published.load(publication.stateAt(time, context.cancellation()));
                backUp(
                        context,
                        published,
                        new Statement.BackupDatabase(restore.directory(), toS3 ? restore.properties() : Map.of()));
            }
        }
    }

    private static Instant instant(StatementContext context, Value time) {
        Value micros = Casts.assign(time.type(), DataType.timestamptz(6), context.environment())
                .evaluate(List.of(time));
        if (micros.isNull()) {
            throw ErrorCode.INVALID_DATETIME.exception("AS OF needs a date and time");
        }
        return Instant.EPOCH.plus(micros.asLong(), ChronoUnit.MICROS);
    }

    private static void backUp(StatementContext context, Database database, Statement.BackupDatabase backup) {
        NamedPath target = new NamedPath(context, backup.directory(), backup.properties()).withoutProperties("BACKUP");
        if (!S3Path.isOne(backup.directory())) {
            try (StagedOutput staged = StagedOutput.directory(context.files().toWrite(backup.directory()))) {
                database.backUp(context.files().check(staged.path()), context.cancellation());
                staged.publish();
            }
            return;
        }
        try (OutputFolder folder = target.newFolder()) {
            database.backUp(
                    (name, content) -> folder.file(name).write(false, out -> content.accept(part -> write(part, out))),
                    context.cancellation());
            folder.publish();
        }
    }

    private static void write(byte[] bytes, OutputStream out) {
        try {
            out.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Result.Count copy(StatementContext context, Statement.CopyTo copy, Catalog catalog) {
        NamedPath target = new NamedPath(context, copy.path(), copy.properties());
        if (target.properties().has(PartitionedOutput.PROPERTY)) {
            return new Result.Count(copyToFolders(context, copy.query(), target, catalog), null);
        }
        OutputFile file = new OutputFile(target.destination(), target.properties());
        return new Result.Count(
                write(context, context.plan(copy.query(), catalog), file).rows(), null);
    }

    private static long copyToFolders(StatementContext context, Query query, NamedPath target, Catalog catalog) {
        LazyResult unsorted = context.plan(query, catalog);
        PartitionedOutput output = new PartitionedOutput(
                unsorted.names(),
                unsorted.types(),
                target.properties(),
                context.environment().zone());
        try (OutputFolder folder = target.newFolder();
                QueryContext queryContext = context.queryContext();
                BatchStream sorted = context.plan(sortedFirstBy(output.keys(), query), catalog)
                        .open()) {
            long rows = output.write(sorted, folder, queryContext);
            folder.publish();
            return rows;
        }
    }

    /** Sorts by the partition columns, and then by the query's ORDER BY unless that order selects rows for a LIMIT or OFFSET. */
    private static Query sortedFirstBy(List<Integer> columns, Query query) {
        List<OrderItem> keys = columns.stream()
                .map(column -> new OrderItem(new Expression.Literal(Value.bigint(column + 1L)), false, true))
                .toList();
        return query.limit() == null && query.offset() == null
                ? new Query(
                        query.with(),
                        query.body(),
                        Stream.concat(keys.stream(), query.orderBy().stream()).toList(),
                        null,
                        null)
                : new Query(List.of(), query, keys, null, null);
    }

    static OutputFile.Written write(StatementContext context, LazyResult rows, OutputFile file) {
        try (QueryContext queryContext = context.queryContext()) {
            return file.write(
                    rows.names(),
                    rows.types(),
                    rows::open,
                    context.environment().zone(),
                    queryContext);
        }
    }

    /** Plans SELECT INTO OUTFILE. As in Doris, the path is a prefix of the file's name, unless it has a known extension. */
    public static LazyResult outfile(StatementContext context, Statement.Outfile outfile, Catalog catalog) {
        Report report = new Report("FileNumber BIGINT, TotalRows BIGINT, FileSize BIGINT, URL");
        return new LazyResult(report.columns(), () -> {
            String path = outfile.path().startsWith(FILE_SCHEME)
                    ? outfile.path().substring(FILE_SCHEME.length())
                    : outfile.path();
            FileProperties properties = new FileProperties(outfile.properties());
            String format = Names.fold(properties.given().getOrDefault("format", ""));
            if (!OutputFile.hasKnownExtension(path)) {
                String suffix = format.isEmpty() || format.startsWith("csv") ? "csv" : format;
                path += UUID.randomUUID() + "_0."
                        + properties
                                .given()
                                .getOrDefault(
                                        "file_suffix",
                                        suffix + (format.equals("parquet") ? "" : properties.compressionExtension()));
            }
            if (properties.has("max_file_size")) {
                context.warn("The property \"max_file_size\" has no effect in doris-lite, which writes one file");
            }
            properties = properties.without(List.of("file_suffix", "max_file_size"));
            if (FileFormat.of(path, properties.text("format")) == FileFormat.CSV) {
                properties = properties.withDefaults(Map.of(
                        "column_separator",
                        "\t",
                        "null_format",
                        "\\N",
                        "header",
                        String.valueOf(format.startsWith("csv_with_names"))));
            }
            NamedPath target = new NamedPath(context, path, properties.given());
            Destination destination = target.destination();
            OutputFile file = new OutputFile(destination, target.properties());
            OutputFile.Written written = write(context, context.plan(outfile.query(), catalog), file);
            return report.add(1, written.rows(), written.bytes(), destination.url())
                    .result(context)
                    .open();
        });
    }
}
