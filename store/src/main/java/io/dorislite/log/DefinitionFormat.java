package io.dorislite.log;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.ExternalCatalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.PartitionBound;
import io.dorislite.catalog.PartitionExtent;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.segment.page.Compression;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.type.StateTypes;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Serializes definitions, with the fields that {@code storage-format.md} lists. Most enums are stored by name. */
final class DefinitionFormat {
    private static final int REST = 0;
    private static final int RANGE = 1;
    private static final int LISTED = 2;

    private DefinitionFormat() {}

    static void write(TableDefinition table, Encoder out) {
        out.string(table.database());
        out.string(table.name());
        out.list(table.indexes(), index -> write(index, out));
        Partitioning partitioning = table.partitioning();
        out.string(partitioning.kind().name());
        out.list(partitioning.columnIds(), columnId -> out.varuint(columnId));
        out.flag(partitioning.auto());
        out.flag(partitioning.unit() != null);
        if (partitioning.unit() != null) {
            out.string(partitioning.unit().name());
        }
        out.flag(table.primaryKey());
        out.string(table.compression().name());
        out.string(table.comment());
        write(table.clauses(), out);
        write(table.properties(), out);
    }

    static TableDefinition readTable(long id, Decoder in) {
        return new TableDefinition(
                id,
                in.string(),
                in.string(),
                in.list(() -> readIndex(in)),
                new Partitioning(
                        in.constant(Partitioning.Kind.class),
                        in.list(in::count),
                        in.flag(),
                        in.flag() ? in.constant(Partitioning.Unit.class) : null),
                in.flag(),
                in.constant(Compression.class),
                in.string(),
                readMap(in),
                readMap(in));
    }

    private static void write(Index index, Encoder out) {
        out.varuint(index.id());
        out.string(index.name());
        out.string(index.model().name());
        out.varuint(index.keyCount());
        out.list(index.columns(), column -> write(column, out));
        ViewDefinition view = index.view();
        out.flag(view != null);
        if (view != null) {
            out.string(view.sql());
            write(view.attributes(), out);
            out.list(view.tables(), out::varuint);
            out.flag(view.incremental());
        }
        out.list(index.partitions(), out::string);
        out.varuint(index.nextColumnId());
    }

    private static Index readIndex(Decoder in) {
        return new Index(
                in.varuint(),
                in.string(),
                in.constant(KeyModel.class),
                in.count(),
                in.list(() -> readColumn(in)),
                in.flag() ? new ViewDefinition(in.string(), readMap(in), in.list(in::varuint), in.flag()) : null,
                in.list(in::string),
                in.count());
    }

    private static void write(Column column, Encoder out) {
        out.varuint(column.id());
        out.string(column.name());
        write(column.type(), out);
        out.flag(column.nullable());
        out.optionalString(column.merger());
        out.optionalString(column.defaultText());
        out.string(column.comment());
        out.flag(column.hidden());
        out.flag(column.autoIncrement());
        out.u8(column.role().ordinal());
        out.flag(column.fill() != null);
        if (column.fill() != null) {
            out.payload(column.type().layout(), column.fill());
        }
        Column.Indexing indexing = column.indexing();
        out.flag(indexing.bloomFpp() > 0);
        if (indexing.bloomFpp() > 0) {
            out.payload(Layout.DOUBLE, indexing.bloomFpp());
        }
        out.list(indexing.declared(), index -> {
            out.string(index.name());
            out.string(index.kind());
            write(index.properties(), out);
            out.string(index.comment());
            out.flag(index.bitmap());
        });
        write(column.clauses(), out);
    }

    private static Column readColumn(Decoder in) {
        int id = in.count();
        String name = in.string();
        DataType type = readType(in);
        return new Column(
                id,
                name,
                type,
                in.flag(),
                in.optionalString(),
                in.optionalString(),
                in.string(),
                in.flag(),
                in.flag(),
                Column.Role.values()[in.count(Column.Role.values().length - 1)],
                in.flag() ? in.payload(type.layout()) : null,
                new Column.Indexing(
                        in.flag() ? (Double) in.payload(Layout.DOUBLE) : 0,
                        in.list(() -> new Column.DeclaredIndex(
                                in.string(), in.string(), readMap(in), in.string(), in.flag()))),
                readMap(in));
    }

    private static void write(DataType type, Encoder out) {
        out.string(type.kind().name());
        out.varuint(type.precision());
        out.varuint(type.scale());
        if (type.is(TypeKind.ARRAY)) {
            write(type.element(), out);
        } else if (type.is(TypeKind.MAP)) {
            write(type.key(), out);
            write(type.value(), out);
        } else if (type.is(TypeKind.STRUCT)) {
            out.list(type.members(), field -> {
                out.string(field.name());
                write(field.type(), out);
            });
        } else if (type.is(TypeKind.AGG_STATE)) {
            out.string(StateTypes.function(type));
            out.list(StateTypes.arguments(type), argument -> write(argument, out));
        }
    }

    private static DataType readType(Decoder in) {
        TypeKind kind = in.constant(TypeKind.class);
        DataType plain = new DataType(kind, in.count(), in.count());
        return switch (kind) {
            case ARRAY -> DataType.array(readType(in));
            case MAP -> DataType.map(readType(in), readType(in));
            case STRUCT -> DataType.struct(in.list(() -> new DataType.Member(in.string(), readType(in))));
            case AGG_STATE -> StateTypes.of(in.string(), in.list(() -> readType(in)));
            default -> plain;
        };
    }

    static void write(LogicalView view, Encoder out) {
        out.string(view.database());
        out.string(view.name());
        out.string(view.sql());
        out.list(view.columns(), out::string);
        out.string(view.currentDatabase());
        out.string(view.comment());
        out.list(view.reads().entrySet(), read -> {
            out.string(read.getKey());
            out.list(read.getValue(), out::string);
        });
    }

    static void write(ExternalCatalog external, Encoder out) {
        out.varuint(external.id());
        out.string(external.name());
        out.string(external.comment());
        write(external.properties(), out);
    }

    static ExternalCatalog readExternal(Decoder in) {
        return new ExternalCatalog(in.varuint(), in.string(), in.string(), readMap(in));
    }

    static LogicalView readView(Decoder in, int version) {
        LogicalView view = new LogicalView(
                in.string(), in.string(), in.string(), in.list(in::string), in.string(), in.string(), Map.of());
        if (version == FormatVersion.FIRST) {
            return view;
        }
        Map<String, List<String>> reads = new LinkedHashMap<>();
        in.list(() -> Map.entry(in.string(), in.list(in::string)))
                .forEach(read -> reads.put(read.getKey(), read.getValue()));
        return view.withReads(reads);
    }

    static void write(PartitionExtent extent, Encoder out) {
        if (extent instanceof PartitionExtent.Range range) {
            out.u8(RANGE);
            for (PartitionBound bound : List.of(range.low(), range.high())) {
                writeTuple(bound.values(), out);
                out.flag(bound.restIsMax());
            }
        } else if (extent instanceof PartitionExtent.Listed listed) {
            out.u8(LISTED);
            out.list(listed.tuples(), tuple -> writeTuple(tuple, out));
        } else {
            out.u8(REST);
        }
    }

    static PartitionExtent readExtent(Decoder in) {
        return switch (in.count(LISTED)) {
            case RANGE ->
                new PartitionExtent.Range(
                        new PartitionBound(readTuple(in), in.flag()), new PartitionBound(readTuple(in), in.flag()));
            case LISTED -> new PartitionExtent.Listed(in.list(() -> readTuple(in)));
            default -> PartitionExtent.REST;
        };
    }

    private static void writeTuple(List<Value> tuple, Encoder out) {
        out.list(tuple, value -> {
            write(value.type(), out);
            out.flag(!value.isNull());
            if (value.payload() != null) {
                out.payload(value.type().layout(), value.payload());
            }
        });
    }

    private static List<Value> readTuple(Decoder in) {
        return in.list(() -> {
            DataType type = readType(in);
            return new Value(type, in.flag() ? in.payload(type.layout()) : null);
        });
    }

    static void write(Map<String, String> map, Encoder out) {
        out.list(map.entrySet(), entry -> {
            out.string(entry.getKey());
            out.string(entry.getValue());
        });
    }

    static Map<String, String> readMap(Decoder in) {
        Map<String, String> map = new LinkedHashMap<>();
        in.list(() -> Map.entry(in.string(), in.string())).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
        return map;
    }
}
