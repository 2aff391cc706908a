package io.dorislite.spark;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.type.Bytes;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.CompositeValues;
import io.dorislite.type.value.Payloads;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Gathers Spark's rows into batches, and refuses the values that Spark's types allow and ours do not. */
final class RowBatcher {
    /** A batch of long strings ends early, at this size. */
    private static final int MOST_BYTES = 4 << 20;

    private final List<String> names;
    private final DataType[] types;
    private final FlatVector[] vectors;
    private final int batchRows;
    private final Consumer<Batch> batches;
    private int rows;

    /** @param types those that {@link SparkTypes#asWritten} gives */
    RowBatcher(List<String> names, List<DataType> types, Consumer<Batch> batches) {
        this.names = names;
        this.types = types.toArray(DataType[]::new);
        this.batches = batches;
        vectors = FlatVector.create(types);
        batchRows = Batch.rowsFor(vectors.length);
    }

    void add(InternalRow row) {
        long bytes = 0;
        for (int column = 0; column < vectors.length; column++) {
            FlatVector vector = vectors[column];
            try {
                set(vector, vector.extend(1), types[column], row, column);
            } catch (DatabaseException e) {
                throw e.code().exception("Column `" + names.get(column) + "`: " + e.getMessage(), e);
            }
            bytes += vector instanceof BytesVector strings ? strings.allocated() : 0;
        }
        if (++rows == batchRows || bytes > MOST_BYTES) {
            flush();
        }
    }

    void flush() {
        if (rows > 0) {
            batches.accept(new Batch(vectors, rows));
            Arrays.stream(vectors).forEach(FlatVector::clear);
            rows = 0;
        }
    }

    private static void set(FlatVector vector, int at, DataType type, InternalRow row, int column) {
        if (row.isNullAt(column)) {
            vector.setNull(at);
        } else if (vector instanceof LongVector longs) {
            longs.values()[at] = asLong(type, row, column);
        } else if (vector instanceof DoubleVector doubles) {
            doubles.values()[at] = asDouble(type, row, column);
        } else if (vector instanceof BytesVector strings && type.isString()) {
            UTF8String text = text(row, column);
            int start = strings.allocate(at, text.numBytes());
            text.writeToMemory(strings.data(), (long) Platform.BYTE_ARRAY_OFFSET + start);
        } else {
            vector.set(at, payload(type, row, column));
        }
    }

    private static long asLong(DataType type, SpecializedGetters values, int at) {
        return switch (type.kind()) {
            case BOOLEAN -> values.getBoolean(at) ? 1 : 0;
            case TINYINT -> values.getByte(at);
            case SMALLINT -> values.getShort(at);
            case INT -> values.getInt(at);
            case DECIMAL ->
                values.getDecimal(at, type.precision(), type.scale()).toUnscaledLong();
            case DATE -> withinOurYears(values.getInt(at), 1);
            case DATETIME, TIMESTAMPTZ -> withinOurYears(values.getLong(at), Dates.MICROS_PER_DAY);
            default -> values.getLong(at);
        };
    }

    private static long withinOurYears(long time, long perDay) {
        if (time < Dates.MIN_DAY * perDay || time >= (Dates.MAX_DAY + 1) * perDay) {
            throw ErrorCode.INVALID_DATETIME.exception("a value is outside the years 0 to " + Dates.MAX_YEAR);
        }
        return time;
    }

    private static double asDouble(DataType type, SpecializedGetters values, int at) {
        return type.is(TypeKind.FLOAT) ? values.getFloat(at) : values.getDouble(at);
    }

    private static UTF8String text(SpecializedGetters values, int at) {
        UTF8String text = values.getUTF8String(at);
        if (!text.isValid()) {
            throw ErrorCode.INVALID_VALUE.exception("a string is not valid UTF-8");
        }
        return text;
    }

    private static @Nullable Object payload(DataType type, SpecializedGetters values, int at) {
        if (values.isNullAt(at)) {
            return null;
        } else if (type.isComposite()) {
            return composite(type, values, at);
        } else if (type.isSketch()) {
            return sketch(type, values.getBinary(at));
        }
        return switch (type.layout()) {
            case LONG -> asLong(type, values, at);
            case DOUBLE -> asDouble(type, values, at);
            case WIDE ->
                values.getDecimal(at, type.precision(), type.scale())
                        .toJavaBigDecimal()
                        .setScale(type.scale())
                        .unscaledValue();
            case BYTES -> new Bytes(text(values, at).getBytes());
        };
    }

    private static Bytes composite(DataType type, SpecializedGetters values, int at) {
        if (type.is(TypeKind.MAP)) {
            MapData map = values.getMap(at);
            return members(
                    type,
                    map.numElements(),
                    entry -> members(
                            type.element(),
                            2,
                            side -> payload(
                                    type.element().member(side),
                                    side == 0 ? map.keyArray() : map.valueArray(),
                                    entry)));
        }
        ArrayData array = type.is(TypeKind.ARRAY) ? values.getArray(at) : null;
        int count = array != null ? array.numElements() : type.members().size();
        SpecializedGetters members = array != null ? array : values.getStruct(at, count);
        return members(type, count, member -> payload(type.member(member), members, member));
    }

    private static Bytes members(DataType type, int count, IntFunction<@Nullable Object> member) {
        List<@Nullable Object> payloads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            payloads.add(member.apply(i));
        }
        return CompositeValues.of(type, payloads);
    }

    /** The engine trusts a stored sketch, so one whose bytes cannot be checked here is refused unless it is empty. */
    private static Bytes sketch(DataType type, byte[] bytes) {
        if (bytes.length > 0 && !type.is(TypeKind.BITMAP) && !type.is(TypeKind.HLL)) {
            throw ErrorCode.NOT_SUPPORTED.exception("Spark cannot write a value of the type " + type.kind());
        }
        if (!Payloads.isValid(type, bytes, 0, bytes.length)) {
            throw ErrorCode.INVALID_VALUE.exception("the bytes are not those of a " + type + " of doris-lite");
        }
        return new Bytes(bytes);
    }
}
