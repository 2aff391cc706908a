package io.dorislite.wire;

import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.VectorArrays.strings;
import static java.util.Objects.requireNonNull;

import io.dorislite.command.FunctionDescription;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.TableDescription;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.meta.Link;
import io.dorislite.type.Bytes;
import io.dorislite.type.DataType;
import io.dorislite.type.Int128;
import io.dorislite.type.StateTypes;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.CompositeValues;
import io.dorislite.type.value.TextForm;
import io.dorislite.type.value.Value;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Vector;
import io.dorislite.vector.WideVector;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds a message. Numbers are little-endian; a string is its length and its UTF-8; an enum is its name; a list is its
 * size and its items; an optional item follows a boolean. {@link WireReader} has the inverse of each method.
 */
public final class WireWriter {
    private static final int MAX_BYTES = Integer.MAX_VALUE - 16;

    private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

    public byte[] array() {
        return buffer.array();
    }

    public int size() {
        return buffer.position();
    }

    private ByteBuffer room(long bytes) {
        if (bytes > buffer.remaining()) {
            long needed = size() + bytes;
            if (needed > MAX_BYTES) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("A message between client and server cannot be over 2 GB");
            }
            buffer = ByteBuffer.wrap(Arrays.copyOf(array(), (int) Math.min(MAX_BYTES, Math.max(needed, 2L * size()))))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .position(size());
        }
        return buffer;
    }

    public void bool(boolean value) {
        room(1).put((byte) (value ? 1 : 0));
    }

    public void integer(int value) {
        room(Integer.BYTES).putInt(value);
    }

    public void bigint(long value) {
        room(Long.BYTES).putLong(value);
    }

    public void bytes(byte[] value) {
        integer(value.length);
        room(value.length).put(value);
    }

    public void string(String value) {
        bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    public void name(Enum<?> constant) {
        string(constant.name());
    }

    public <T> void optional(@Nullable T value, Consumer<T> writer) {
        bool(value != null);
        if (value != null) {
            writer.accept(value);
        }
    }

    public <T> void list(Collection<T> items, Consumer<T> writer) {
        integer(items.size());
        items.forEach(writer);
    }

    public void failure(DatabaseException failure) {
        name(failure.code());
        string(String.valueOf(failure.getMessage()));
    }

    public void state(Link.State state) {
        string(state.user());
        bool(state.autoCommit());
        bool(state.readOnly());
        string(state.schema());
        string(state.zone().getId());
    }

    public void type(DataType type) {
        name(type.kind());
        if (type.is(TypeKind.ARRAY)) {
            type(type.element());
        } else if (type.is(TypeKind.MAP)) {
            type(type.key());
            type(type.value());
        } else if (type.is(TypeKind.STRUCT)) {
            list(type.members(), field -> {
                string(field.name());
                type(field.type());
            });
        } else if (type.is(TypeKind.AGG_STATE)) {
            string(StateTypes.function(type));
            list(StateTypes.arguments(type), this::type);
        } else {
            integer(type.precision());
            integer(type.scale());
        }
    }

    public void column(ResultColumn column) {
        string(column.name());
        type(column.type());
        bool(column.nullable());
        optional(column.origin(), origin -> {
            string(origin.schema());
            string(origin.table());
            string(origin.column());
            bool(origin.autoIncrement());
        });
    }

    public void keys(Result.@Nullable GeneratedKeys generated) {
        optional(generated, keys -> {
            column(keys.column());
            list(keys.values(), this::bigint);
        });
    }

    /** The indexes and foreign keys follow all the tables, where a client of an earlier release stops reading. */
    public void tables(List<TableDescription> tables) {
        list(tables, this::table);
        for (TableDescription table : tables) {
            list(table.indexes(), index -> {
                string(index.name());
                list(index.columns(), this::string);
            });
            list(table.foreignKeys(), key -> {
                string(key.name());
                list(key.columns(), this::string);
                string(key.schema());
                string(key.table());
                list(key.referenced(), this::string);
                bool(key.toKey());
            });
        }
    }

    private void table(TableDescription table) {
        string(table.schema());
        string(table.name());
        name(table.kind());
        string(table.comment());
        list(table.columns(), field -> {
            string(field.name());
            type(field.type());
            bool(field.nullable());
            optional(field.defaultValue(), this::string);
            bool(field.autoIncrement());
            bool(field.generated());
            string(field.comment());
        });
        list(table.uniqueKey(), this::string);
    }

    public void function(FunctionDescription function) {
        string(function.name());
        string(function.kind());
        string(function.signature());
        string(function.help());
    }

    /**
     * Writes rows of parameters. Each row starts with a byte, so that even an empty row passes the reader's check of list
     * sizes. A value carries its type only if that differs from the last type written for the same parameter.
     */
    public void parameters(List<List<Value>> rows, boolean withInstants) {
        DataType[] types = new DataType[rows.isEmpty() ? 0 : rows.get(0).size()];
        integer(types.length);
        list(rows, row -> {
            room(1).put(withInstants ? WireOperation.ROW_WITH_INSTANTS : WireOperation.PLAIN_ROW);
            for (int index = 0; index < types.length; index++) {
                Value value = row.get(index);
                Object payload = value.payload();
                bool(payload != null);
                if (payload != null) {
                    optional(value.type().equals(types[index]) ? null : value.type(), this::type);
                    types[index] = value.type();
                    payload(value.type(), payload);
                    if (withInstants) {
                        instant(value.instant());
                    }
                }
            }
        });
    }

    private void instant(@Nullable Value instant) {
        bool(instant != null);
        if (instant != null) {
            type(instant.type());
            payload(instant.type(), requireNonNull(instant.payload()));
        }
    }

    private void payload(DataType type, Object payload) {
        if (type.isComposite()) {
            List<@Nullable Object> members = CompositeValues.members(type, (Bytes) payload);
            integer(members.size());
            for (int position = 0; position < members.size(); position++) {
                DataType member = type.member(position);
                optional(members.get(position), present -> payload(member, present));
            }
            return;
        }
        if (type.isDocument()) {
            string(TextForm.of(DataType.JSON, payload, ZoneOffset.UTC));
            return;
        }
        switch (type.layout()) {
            case LONG -> bigint((Long) payload);
            case DOUBLE -> room(Double.BYTES).putDouble((Double) payload);
            case WIDE -> {
                bigint(Int128.high((BigInteger) payload));
                bigint(((BigInteger) payload).longValue());
            }
            case BYTES -> bytes(((Bytes) payload).array());
        }
    }

    /** Writes the number of rows, and then for each column its values and an optional null mask of one byte a row. */
    public void batch(Batch batch, int from, int rows) {
        integer(rows);
        for (Vector column : batch.columns()) {
            FlatVector vector = column.flat();
            if (vector instanceof LongVector longs) {
                longs(longs.values(), from, rows);
            } else if (vector instanceof WideVector wide) {
                longs(wide.highs(), from, rows);
                longs(wide.lows(), from, rows);
            } else if (vector instanceof DoubleVector doubles) {
                room(8L * rows).asDoubleBuffer().put(doubles.values(), from, rows);
                buffer.position(size() + 8 * rows);
            } else {
                strings((BytesVector) vector, from, rows);
            }
            bool(vector.mayHaveNulls());
            for (int row = from; vector.mayHaveNulls() && row < from + rows; row++) {
                bool(vector.isNull(row));
            }
        }
    }

    private void longs(long[] values, int from, int rows) {
        room(8L * rows).asLongBuffer().put(values, from, rows);
        buffer.position(size() + 8 * rows);
    }

    private void strings(BytesVector strings, int from, int rows) {
        for (int row = from; row < from + rows; row++) {
            int length = strings.lengths()[row];
            room(4L + length).putInt(length).put(strings.data(), strings.starts()[row], length);
        }
    }
}
