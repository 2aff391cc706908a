package io.dorislite.file;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Names;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.exec.QueryContext;
import io.dorislite.file.csv.CsvFile;
import io.dorislite.file.csv.CsvSniffer;
import io.dorislite.file.io.FieldNames;
import io.dorislite.file.io.FileFormat;
import io.dorislite.file.io.FormatSniffer;
import io.dorislite.file.io.InputFile;
import io.dorislite.file.io.ReadOptions;
import io.dorislite.file.json.JsonFile;
import io.dorislite.file.parquet.ParquetFooter;
import io.dorislite.file.parquet.ParquetInput;
import io.dorislite.file.parquet.RowGroupReader;
import io.dorislite.file.record.EmptyFileException;
import io.dorislite.file.record.LoadWarnings;
import io.dorislite.file.record.ParallelFileReader;
import io.dorislite.file.record.RecordBatch;
import io.dorislite.file.record.RecordFile;
import io.dorislite.file.record.RejectedRows;
import io.dorislite.function.Environment;
import io.dorislite.function.cast.Casts;
import io.dorislite.function.cast.EntryOrder;
import io.dorislite.function.cast.KeyOrder;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that one path names, read as one table: in order, with their fields matched by name. */
public final class FileSet {
    /** About what a column chunk's description takes in a parsed Parquet footer. */
    private static final int BYTES_PER_CHUNK = 600;

    public final ReadOptions options;
    public final Environment environment;
    public final FileFormat format;
    public final Consumer<String> warnings;
    private final List<InputFile> files = new ArrayList<>();
    private final List<String> expected;
    private final boolean wholeRecords;
    private final DataType documents;

    /** The names of the header fields and of the partition columns, each keyed by {@link FieldNames#key}. */
    private final Map<String, String> names = new LinkedHashMap<>();

    private final Map<String, String> folderNames = new LinkedHashMap<>();

    /** The keys of the fields that inference has found in JSON records, which have no header. */
    private final Set<String> openFields = new HashSet<>();

    private final Map<String, DataType> declaredTypes = new HashMap<>();
    private final Map<InputFile, String> separators = new HashMap<>();

    /** The Parquet footers that were read for the schema, as many as fit a small share of memory, kept for the scan. */
    private final Map<InputFile, ParquetFooter> footers = new HashMap<>();

    private final Map<InputFile, Integer> rowGroups = new HashMap<>();
    private long roomForFooters;
    private long rowsInFooters;

    /** The errors of unreadable files in partition folders. They fail only a scan that does not prune those files. */
    private final Map<InputFile, DatabaseException> faults = new LinkedHashMap<>();

    /**
     * Whether the inference pass has already added the next read's bytes to the statement's expected progress, so that the read must not.
     */
    private volatile boolean announced;

    /** Records in the order of the files. */
    public interface Reader extends AutoCloseable {
        @Nullable
        RecordBatch next();

        @Override
        void close();
    }

    /**
     * Reads the files' headers.
     *
     * @param columns the columns that a header may name or, with no header, that the fields fill in order; empty if the columns
     *     are to be inferred
     */
    public FileSet(
            List<InputFile> found,
            ReadOptions options,
            List<FileColumn> columns,
            Environment environment,
            QueryContext queryContext,
            Consumer<String> warnings) {
        this.warnings = warnings;

        this.options = options;
        this.environment = environment;
        List<InputFile> candidates = (found.stream().allMatch(InputFile::holdsNoData)
                        ? found
                        : found.stream().filter(file -> !file.holdsNoData()).toList())
                .stream()
                        .map(file -> file.in(file.folders().stream()
                                .filter(folder -> options.takesFolder(folder.key()))
                                .toList()))
                        .toList();
        InputFile first = candidates.get(0);
        format = FormatSniffer.formatOf(first, options);
        if (format == FileFormat.JSON) {
            options.properties.lineDelimiter(); // JSON is split by its structure, so any other delimiter is refused.
        }
        expected = columns.stream().map(FileColumn::name).toList();
        // If the only column is a JSON or VARIANT, it takes each whole record. The exception is records whose only key
        // is that column's name, which is how an export of such a table looks.
        wholeRecords = format == FileFormat.JSON
                && options.jsonPaths.isEmpty()
                && columns.size() == 1
                && columns.get(0).type().isDocument()
                && !firstKeys(first).equals(List.of(FieldNames.key(expected.get(0))));
        // A JSON and a MAP keep their keys in the file's order.
        boolean keepsOrder = columns.stream()
                .map(FileColumn::type)
                .anyMatch(type -> KeyOrder.varies(type) || EntryOrder.varies(type));
        documents = keepsOrder ? DataType.JSON : DataType.VARIANT;
        roomForFooters = queryContext.budget().smallShare();
        EmptyFileException empty = null;
        for (InputFile file : candidates) {
            queryContext.cancellation().check();
            if (!file.equals(first) && FormatSniffer.formatOf(file, options) != format) {
                throw ErrorCode.BAD_INPUT_FILE.exception(
                        "Files '" + first.name() + "' and '" + file.name() + "' are in different formats");
            }
            try (RecordFile open = format == FileFormat.PARQUET
                    ? openFirst(file, queryContext)
                    : open(file, name -> true, queryContext, bytes -> {})) {
                readHeader(file, open);
            } catch (EmptyFileException e) {
                empty = e;
                continue;
            } catch (DatabaseException fault) {
                defer(file, fault);
            }
            files.add(file);
            file.folders().forEach(folder -> folderNames.putIfAbsent(FieldNames.key(folder.key()), folder.key()));
        }
        if (files.isEmpty()) {
            throw requireNonNull(empty);
        }
        requireSomeReadable();
        warnOfUnusedFolders();
    }

    /** Opens a Parquet file for its schema. It counts the file's rows, and keeps its footer if there is room. */
    private RecordFile openFirst(InputFile file, QueryContext queryContext) {
        ParquetFooter footer = ParquetFooter.read(file);
        rowsInFooters += footer.rows();
        rowGroups.put(file, footer.groups());
        roomForFooters -= BYTES_PER_CHUNK * footer.chunkCount();
        if (roomForFooters >= 0) {
            footers.put(file, footer);
        }
        return new ParquetInput(footer, name -> true, queryContext.reserve(RowGroupReader.MEMORY_PURPOSE), bytes -> {});
    }

    int rowGroups(InputFile file) {
        return requireNonNull(rowGroups.get(file));
    }

    ParquetFooter footer(InputFile file) {
        file.requireUnchanged();
        ParquetFooter kept = footers.get(file);
        return kept != null ? kept : ParquetFooter.read(file);
    }

    /** The keys of the first records of a JSON file. */
    private List<String> firstKeys(InputFile file) {
        try (JsonFile open = new JsonFile(
                file.name(),
                file.openText(options, bytes -> {}),
                options,
                List.of(),
                false,
                DataType.VARIANT,
                RecordFile.CHUNK_BYTES)) {
            RecordFile.Chunk chunk = open.next();
            List<RecordBatch> first = chunk == null ? List.of() : chunk.parse(new RejectedRows(1, environment.zone()));
            return first.isEmpty()
                    ? List.of()
                    : first.get(0).names().stream().map(FieldNames::key).toList();
        }
    }

    /** Throws the error now, unless the file is in a partition folder that a scan may yet prune. */
    public void defer(InputFile file, DatabaseException fault) {
        if (file.folders().isEmpty() || fault.code() != ErrorCode.BAD_INPUT_FILE) {
            throw fault;
        }
        faults.putIfAbsent(file, fault);
    }

    public void requireSomeReadable() {
        if (faults.size() == files.size()) {
            throw faults.values().iterator().next();
        }
    }

    /** Warns of a partition key that differs between the files but is not loaded, since that information is then lost. */
    private void warnOfUnusedFolders() {
        for (String name : expected.isEmpty() ? List.<String>of() : folderNames.values()) {
            if (!options.ignoresUnknownColumns
                    && expected.stream().noneMatch(column -> Names.same(column, name))
                    && files.stream().map(file -> file.folder(name)).distinct().count() > 1) {
                warnings.accept("The folders give `" + name + "`, which is not a column being loaded, and is left out");
            }
        }
    }

    private void readHeader(InputFile file, RecordFile open) {
        open.warnings().forEach(warnings);
        separators.put(file, open.separator());
        if (format == FileFormat.JSON && !expected.isEmpty() && !file.folders().isEmpty()) {
            openFields.addAll(firstKeys(file));
        }
        Set<String> keys = open.names().stream().map(FieldNames::key).collect(Collectors.toSet());
        if (!names.isEmpty() && !keys.equals(names.keySet())) {
            warnings.accept(
                    "File '" + file.name() + "' has other columns than the files before it; they are matched by name");
        }
        for (int field = 0; field < open.names().size(); field++) {
            String name = open.names().get(field);
            names.putIfAbsent(FieldNames.key(name), name);
            if (!open.declaredTypes().isEmpty()) {
                declaredTypes.merge(
                        FieldNames.key(name),
                        open.declaredTypes().get(field),
                        (one, other) -> expected.isEmpty() ? wider(one, other, file, name) : one);
            }
        }
        if (format == FileFormat.PARQUET && !expected.isEmpty() && !options.ignoresUnknownColumns) {
            Set<String> known = expected.stream().map(FieldNames::key).collect(Collectors.toSet());
            open.names().stream()
                    .filter(name -> !known.contains(FieldNames.key(name)))
                    .findFirst()
                    .ifPresent(name -> {
                        throw ErrorCode.BAD_INPUT_FILE.exception("File '" + file.name() + "' has `" + name
                                + "`, which is not a column being loaded (to leave it out, set the property"
                                + " \"ignore_unknown_columns\"=\"true\"; to rename it, use INSERT ... SELECT)"
                                + NameSuggestion.didYouMean(name, expected));
                    });
        }
    }

    private static DataType wider(DataType one, DataType other, InputFile file, String name) {
        if (one.is(TypeKind.NULL) || other.is(TypeKind.NULL)) {
            return one.is(TypeKind.NULL) ? other : one;
        }
        if (Casts.keepsFieldNames(one, other) && (Casts.keepsPayload(one, other) || Casts.keepsPayload(other, one))) {
            return Casts.keepsPayload(one, other) ? other : one;
        }
        if (Stream.of(one, other)
                .allMatch(type -> type.holds(inner -> inner.isDocument() || inner.is(TypeKind.STRUCT)))) {
            return DataType.VARIANT;
        }
        throw ErrorCode.TYPE_MISMATCH.exception("Column `" + name + "` is " + other + " in file '" + file.name()
                + "', but " + one + " in a file before it; load them into a table with COPY");
    }

    /** @param requested tells which fields are needed; the file may return others too */
    private RecordFile open(
            InputFile file, Predicate<String> requested, QueryContext queryContext, LongConsumer progress) {
        // Cancellation is checked per read, since a small compressed file can hold endless blank lines that yield no
        // batch.
        LongConsumer bytesRead = bytes -> {
            queryContext.cancellation().check();
            progress.accept(bytes);
        };
        return switch (format) {
            case CSV -> {
                RecordBatch.Origin origin = new RecordBatch.Origin(file.name(), "line");
                List<String> inFolders = expected.stream()
                        .filter(name -> file.folder(name) != null)
                        .toList();
                yield new CsvFile(
                        origin,
                        CsvSniffer.sniff(origin, file.openText(options, bytesRead), options, expected, inFolders),
                        RecordFile.CHUNK_BYTES);
            }
            case JSON ->
                new JsonFile(
                        file.name(),
                        file.openText(options, bytesRead),
                        options,
                        expected,
                        wholeRecords,
                        documents,
                        RecordFile.CHUNK_BYTES);
            case PARQUET ->
                new ParquetInput(
                        footer(file), requested, queryContext.reserve(RowGroupReader.MEMORY_PURPOSE), bytesRead);
        };
    }

    /** Whether the files have no header, because each record names its own fields, as in JSON. */
    public boolean hasOpenFields() {
        return names.isEmpty();
    }

    public boolean mayHave(String name) {
        return hasOpenFields()
                || names.containsKey(FieldNames.key(name))
                || folderNames.containsKey(FieldNames.key(name));
    }

    /** The type that the files declare for a field, as Parquet does, or else STRING. */
    public DataType typeOf(String name) {
        DataType declared = declaredTypes.getOrDefault(FieldNames.key(name), DataType.NULL);
        return declared.is(TypeKind.NULL) ? DataType.STRING : declared;
    }

    /** Whether decimal marks must be inferred before any row is read. In a file with semicolons or decimal commas, 1.234 may mean 1234. */
    public boolean needsNotations() {
        return separators.containsValue(";") || Boolean.TRUE.equals(options.decimalComma);
    }

    public String separatorOf(InputFile file) {
        return separators.getOrDefault(file, "");
    }

    public List<InputFile> files() {
        return files;
    }

    public Collection<String> fieldNames() {
        return names.values();
    }

    public Collection<String> folderNames() {
        return folderNames.values();
    }

    /** Records a field that inference has found in JSON records. */
    public void addOpenField(String name) {
        openFields.add(FieldNames.key(name));
    }

    /** Whether the column comes from the partition folders alone, and so has one value in each file. */
    public boolean isFolderColumn(String name) {
        String key = FieldNames.key(name);
        return folderNames.containsKey(key) && !names.containsKey(key) && !openFields.contains(key);
    }

    /** The count of rows in Parquet files, and for others a rough one that assumes eight bytes a field. */
    public double estimatedRows() {
        return format == FileFormat.PARQUET ? (double) rowsInFooters : bytes(files) / (8.0 * Math.max(1, names.size()));
    }

    /** Starts the inference pass over the readable files. Progress counts their bytes twice, since reading the rows follows. */
    public <T> ParallelFileReader<T> inferencePass(
            Predicate<String> requested, QueryContext queryContext, BiFunction<InputFile, RecordFile.Chunk, T> work) {
        queryContext.progress().expect(2 * bytes(files));
        announced = true;
        return reader(files.stream().filter(file -> !faults.containsKey(file)).toList(), requested, queryContext, work);
    }

    private <T> ParallelFileReader<T> reader(
            List<InputFile> chosen,
            Predicate<String> requested,
            QueryContext queryContext,
            BiFunction<InputFile, RecordFile.Chunk, T> work) {
        return new ParallelFileReader<>(
                queryContext,
                chosen,
                file -> open(file, requested, queryContext, queryContext.progress()::advance),
                work);
    }

    private static long bytes(List<InputFile> chosen) {
        return chosen.stream().mapToLong(InputFile::size).sum();
    }

    /**
     * Returns a check that warns of text with spaces around it, and must be given a load's rows in order. For Parquet it does nothing, as
     * such files are not written by hand.
     */
    public Consumer<RecordBatch> watchForSpaces() {
        return format == FileFormat.PARQUET ? records -> {} : LoadWarnings.watchForSpaces(warnings);
    }

    /**
     * Reads all the files. The reader throws {@code Notation.Needed} if it meets a value that needs a notation not yet
     * inferred.
     */
    public Reader read(List<FileColumn> columns, RejectedRows rejected, QueryContext queryContext) {
        return read(files, columns, rejected, queryContext);
    }

    /** Fails if one of the files is known to be unreadable, and otherwise adds their bytes to the statement's expected work. */
    void startReading(List<InputFile> chosen, QueryContext queryContext) {
        chosen.stream().map(faults::get).filter(Objects::nonNull).findFirst().ifPresent(fault -> {
            throw fault;
        });
        queryContext.progress().expect(announced ? 0 : bytes(chosen));
        announced = false;
    }

    /** Reads only some of the files. */
    Reader read(List<InputFile> chosen, List<FileColumn> columns, RejectedRows rejected, QueryContext queryContext) {
        startReading(chosen, queryContext);
        Set<String> keys =
                columns.stream().map(column -> FieldNames.key(column.name())).collect(Collectors.toSet());
        ParallelFileReader<List<RecordBatch>> reader =
                reader(chosen, name -> keys.contains(FieldNames.key(name)), queryContext, (file, chunk) -> {
                    FieldConverter converter = new FieldConverter(columns, file, this);
                    List<RecordBatch> converted = new ArrayList<>();
                    chunk.parse(rejected)
                            .forEach(records -> rejected.sift(records, good -> converted.add(converter.apply(good))));
                    return converted;
                });
        return new Reader() {
            private Iterator<RecordBatch> ready = Collections.emptyIterator();
            private @Nullable RecordBatch latest;

            @Override
            public @Nullable RecordBatch next() {
                while (!ready.hasNext()) {
                    List<RecordBatch> more = reader.next();
                    if (more == null) {
                        chosen.forEach(InputFile::requireUnchanged);
                        turnTo(null);
                        return null;
                    }
                    ready = more.iterator();
                }
                RecordBatch records = ready.next();
                queryContext.progress().countRows(records.rows());
                turnTo(records);
                return records;
            }

            private void turnTo(@Nullable RecordBatch next) {
                if (latest != null
                        && format == FileFormat.CSV
                        && (next == null || !next.origin().equals(latest.origin()))) {
                    LoadWarnings.ofTotals(latest).ifPresent(warnings);
                }
                latest = next;
            }

            @Override
            public void close() {
                reader.close();
            }
        };
    }
}
