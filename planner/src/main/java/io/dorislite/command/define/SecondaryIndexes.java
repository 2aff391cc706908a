package io.dorislite.command.define;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Names;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.Settings;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.text.Analyzer;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Alteration;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds and drops the bloom filters and secondary indexes of a table's columns. It changes the given list in place. */
public final class SecondaryIndexes {
    static final String BLOOM_COLUMNS = "bloom_filter_columns";
    static final String BLOOM_FPP = "bloom_filter_fpp";

    private static final double LEAST_FPP = 0.0001;
    private static final double GREATEST_FPP = 0.05;

    private static final Map<String, Set<String>> PROPERTIES_BY_KIND = Map.of(
            "BITMAP", Set.of(),
            "BTREE", Set.of(),
            "INVERTED", Analyzer.PROPERTIES,
            "NGRAM_BF", Set.of("gram_size", "bf_size"),
            "ANN",
                    Set.of(
                            "index_type",
                            "metric_type",
                            "dim",
                            "quantizer",
                            "max_degree",
                            "ef_construction",
                            "nlist",
                            "pq_m",
                            "pq_nbits"));

    private final String table;
    private final Consumer<String> warnings;
    private final List<Column> columns;

    SecondaryIndexes(String table, List<Column> columns, Consumer<String> warnings) {
        this.warnings = warnings;
        this.table = table;
        this.columns = columns;
    }

    /** Gives bloom filters to exactly the columns that the properties list. */
    void setBloomFilters(Map<String, String> properties) {
        double fpp = falsePositives(properties.get(BLOOM_FPP));
        columns.replaceAll(column ->
                column.withIndexing(new Column.Indexing(0, column.indexing().declared())));
        for (String name : names(properties.getOrDefault(BLOOM_COLUMNS, ""))) {
            Column column = index(name, old -> new Column.Indexing(fpp, old.declared()));
            if (column.type().isNested()) {
                warnings.accept(
                        "The bloom filter on `" + column.name() + "` is recorded, but has no effect in doris-lite");
            }
        }
    }

    /** Doris's column list is unquoted. A list that starts with a backtick is parsed as SQL, so that it can hold any name. */
    private static List<String> names(String list) {
        return list.strip().startsWith("`")
                ? Parser.names(list)
                : Arrays.stream(list.split(",", -1))
                        .map(String::strip)
                        .filter(name -> !name.isEmpty())
                        .toList();
    }

    /** Returns the value of {@link #BLOOM_COLUMNS} for the columns as they are now. */
    String bloomColumns() {
        List<String> names = ColumnResolver.names(columns.stream()
                .filter(column -> column.indexing().bloomFpp() > 0)
                .toList());
        String bare = String.join(", ", names);
        return !bare.contains("`") && names(bare).equals(names) ? bare : Quoting.names(names);
    }

    private static double falsePositives(@Nullable String text) {
        double fpp = text == null ? GREATEST_FPP : text.matches("0?\\.[0-9]+") ? Double.parseDouble(text) : 0;
        if (fpp < LEAST_FPP || fpp > GREATEST_FPP) {
            throw Settings.badProperty(BLOOM_FPP, String.valueOf(text), "from 0.0001 to 0.05");
        }
        return fpp;
    }

    void add(Alteration.AddIndex add) {
        if (!owners(add.name()).isEmpty()) {
            if (add.ifNotExists()) {
                return;
            }
            throw ErrorCode.ALREADY_EXISTS.exception(
                    "Index `" + add.name() + "` already exists in table `" + table + "`");
        }
        TableProperties.checkKnown(
                add.properties(), requireNonNull(PROPERTIES_BY_KIND.get(add.kind())), "an index USING " + add.kind());
        add.columns().forEach(name -> add(add, columns.get(ColumnResolver.position(table, columns, name))));
    }

    /** A BTREE index is declared on each of its columns, and shares a column's bitmaps with the other indexes there. */
    private void add(Alteration.AddIndex add, Column column) {
        Column.DeclaredIndex index = declare(add, column);
        for (Column.DeclaredIndex other : column.indexing().declared()) {
            boolean shares = index.kind().equals("BTREE") || other.kind().equals("BTREE");
            boolean repeats = (other.bitmap() && index.bitmap())
                    || (other.kind().equals(index.kind()) && other.properties().equals(index.properties()));
            if (Names.same(other.name(), index.name()) || (repeats && !shares)) {
                throw ErrorCode.ALREADY_EXISTS.exception(
                        "Column `" + column.name() + "` already has the index `" + other.name() + "`");
            }
        }
        index(
                column.name(),
                old -> new Column.Indexing(
                        old.bloomFpp(),
                        Stream.concat(old.declared().stream(), Stream.of(index)).toList()));
    }

    /** Only a bitmap index of whole values is built. An index with a parser just tells MATCH how to split text into words. */
    private Column.DeclaredIndex declare(Alteration.AddIndex add, Column column) {
        Analyzer.check(add.properties());
        boolean splits = Analyzer.splits(add.properties());
        boolean bitmap = !splits
                && !column.type().isNested()
                && Set.of("BITMAP", "BTREE", "INVERTED").contains(add.kind());
        if (splits && !Analyzer.isBuilt(add.properties())) {
            warnings.accept("Index `" + add.name() + "` is recorded, but MATCH is refused with its parser, `"
                    + Analyzer.nameOf(add.properties()) + "`");
        } else if (!bitmap) {
            warnings.accept("Index `" + add.name() + "` is recorded, but speeds up no query in doris-lite");
        }
        return new Column.DeclaredIndex(add.name(), add.kind(), add.properties(), add.comment(), bitmap);
    }

    void drop(Alteration.DropIndex drop) {
        List<Column> owners = owners(drop.name());
        if (owners.isEmpty() && !drop.ifExists()) {
            throw unknown(drop.name());
        }
        for (Column owner : owners) {
            index(
                    owner.name(),
                    old -> new Column.Indexing(
                            old.bloomFpp(),
                            old.declared().stream()
                                    .filter(index -> !Names.same(index.name(), drop.name()))
                                    .toList()));
        }
    }

    /** BUILD INDEX only checks the name, because adding an index already builds it for all rows. */
    void build(Alteration.BuildIndex build) {
        if (build.name() != null && owners(build.name()).isEmpty()) {
            throw unknown(build.name());
        }
    }

    private DatabaseException unknown(String index) {
        return ErrorCode.UNKNOWN_OBJECT.exception("Unknown index `" + index + "` in table `" + table + "`");
    }

    /** Returns a table's declared indexes, each with its columns in the table's order. */
    public static List<Alteration.AddIndex> of(List<Column> columns) {
        Map<Column.DeclaredIndex, List<String>> indexed = new LinkedHashMap<>();
        for (Column column : columns) {
            for (Column.DeclaredIndex index : column.indexing().declared()) {
                indexed.computeIfAbsent(index, first -> new ArrayList<>()).add(column.name());
            }
        }
        List<Alteration.AddIndex> indexes = new ArrayList<>();
        indexed.forEach((index, names) -> indexes.add(new Alteration.AddIndex(
                index.name(), false, names, index.kind(), index.properties(), index.comment())));
        return indexes;
    }

    static Column checked(Column column) {
        DataType type = column.type();
        boolean whole = !type.isSketch() && !type.isNested();
        boolean variant = type.is(TypeKind.VARIANT);
        if (column.indexing().bloomFpp() > 0 && !whole && !variant) {
            throw unsuited(column, "");
        }
        for (Column.DeclaredIndex index : column.indexing().declared()) {
            boolean splits = Analyzer.splits(index.properties());
            boolean suits = switch (index.kind()) {
                case "NGRAM_BF" -> type.isString();
                case "ANN" -> type.equals(DataType.array(DataType.FLOAT));
                case "INVERTED" ->
                    splits
                            ? type.isString() || variant
                            : whole || (!index.bitmap() && (variant || type.is(TypeKind.ARRAY)));
                default -> whole;
            };
            if (!suits) {
                throw unsuited(column, " USING " + index.kind() + (splits ? " with a parser" : ""));
            }
        }
        return column;
    }

    private static DatabaseException unsuited(Column column, String how) {
        return ErrorCode.INVALID_STATEMENT.exception(
                "Column `" + column.name() + "` is " + column.type() + ", which cannot be indexed" + how);
    }

    private List<Column> owners(String name) {
        return columns.stream()
                .filter(column ->
                        column.indexing().declared().stream().anyMatch(index -> Names.same(index.name(), name)))
                .toList();
    }

    private Column index(String name, UnaryOperator<Column.Indexing> change) {
        int position = ColumnResolver.position(table, columns, name);
        Column column = columns.get(position);
        columns.set(position, checked(column.withIndexing(change.apply(column.indexing()))));
        return column;
    }
}
