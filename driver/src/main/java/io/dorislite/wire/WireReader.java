package io.dorislite.wire;

import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.VectorArrays.strings;

import io.dorislite.command.FunctionDescription;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.TableDescription;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.meta.Link;
import io.dorislite.type.Bytes;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.Decimals;
import io.dorislite.type.Int128;
import io.dorislite.type.Layout;
import io.dorislite.type.StateTypes;
import io.dorislite.type.TypeKind;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.type.json.JsonText;
import io.dorislite.type.value.CompositeValues;
import io.dorislite.type.value.IpAddresses;
import io.dorislite.type.value.Value;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.WideVector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a message that {@link WireWriter} wrote. The sender is not trusted, so every length is checked against the message, and
 * every parameter against the range of its type.
 */
public final class WireReader {
    private final ByteBuffer buffer;

    public WireReader(byte[] message) {
        buffer = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static DatabaseException malformed(String what) {
        return ErrorCode.BAD_MESSAGE.exception("A message between client and server has " + what);
    }

    private ByteBuffer need(long bytes) {
        if (bytes < 0 || bytes > buffer.remaining()) {
            throw malformed("a wrong length");
        }
        return buffer;
    }

    public boolean hasMore() {
        return buffer.hasRemaining();
    }

    public boolean bool() {
        return need(1).get() != 0;
    }

    public int integer() {
        return need(Integer.BYTES).getInt();
    }

    public long bigint() {
        return need(Long.BYTES).getLong();
    }

    /** Reads the size of a list. Each item takes at least a byte, so a size beyond the rest of the message is refused. */
    private int count() {
        int count = integer();
        need(count);
        return count;
    }

    public byte[] bytes() {
        byte[] bytes = new byte[count()];
        buffer.get(bytes);
        return bytes;
    }

    public String string() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    public <E extends Enum<E>> E name(Class<E> constants) {
        try {
            return Enum.valueOf(constants, string());
        } catch (IllegalArgumentException unknown) {
            throw malformed("an unknown " + constants.getSimpleName() + "; use one version of doris-lite on both");
        }
    }

    public <T> @Nullable T optional(Supplier<T> reader) {
        return bool() ? reader.get() : null;
    }

    public <T> List<T> list(Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            items.add(reader.get());
        }
        return items;
    }

    public DatabaseException failure() {
        return name(ErrorCode.class).exception(string());
    }

    public Link.State state() {
        return new Link.State(string(), bool(), bool(), string(), ZoneId.of(string()));
    }

    public DataType type() {
        return type(0);
    }

    private DataType type(int depth) {
        TypeKind kind = name(TypeKind.class);
        if (depth > DataType.MAX_ARRAY_DEPTH) {
            throw malformed("a type that nests too deeply");
        }
        return switch (kind) {
            case ARRAY -> DataType.array(type(depth + 1));
            case MAP -> DataType.map(type(depth + 1), type(depth + 1));
            case STRUCT -> DataType.struct(list(() -> new DataType.Member(string(), type(depth + 1))));
            case AGG_STATE -> StateTypes.of(string(), list(() -> type(depth + 1)));
            default -> plainType(kind);
        };
    }

    private DataType plainType(TypeKind kind) {
        int precision = integer();
        int scale = integer();
        return switch (kind) {
            case DECIMAL -> DataType.decimal(precision, scale);
            case CHAR -> DataType.fixedChar(precision);
            case VARCHAR -> DataType.varchar(precision);
            case DATETIME -> DataType.datetime(scale);
            case TIMESTAMPTZ -> DataType.timestamptz(scale);
            case TIME -> DataType.time(scale);
            default -> new DataType(kind, 0, 0);
        };
    }

    public ResultColumn column() {
        return new ResultColumn(
                string(),
                type(),
                bool(),
                optional(() -> new ResultColumn.Origin(string(), string(), string(), bool())));
    }

    public Result.@Nullable GeneratedKeys keys() {
        return optional(() -> new Result.GeneratedKeys(column(), list(this::bigint)));
    }

    /** A server of an earlier release sends no indexes or foreign keys. */
    public List<TableDescription> tables() {
        List<TableDescription> tables = new ArrayList<>(list(this::table));
        if (hasMore()) {
            tables.replaceAll(table -> table.with(
                    list(() -> new TableDescription.Index(string(), list(this::string))),
                    list(() -> new TableDescription.ForeignKey(
                            string(), list(this::string), string(), string(), list(this::string), bool()))));
        }
        return tables;
    }

    private TableDescription table() {
        return new TableDescription(
                string(),
                string(),
                name(TableDescription.Kind.class),
                string(),
                list(() -> new TableDescription.Field(
                        string(), type(), bool(), optional(this::string), bool(), bool(), string())),
                list(this::string));
    }

    public FunctionDescription function() {
        return new FunctionDescription(string(), string(), string(), string());
    }

    public List<List<Value>> parameters() {
        int width = count();
        DataType[] types = new DataType[width];
        Arrays.fill(types, DataType.NULL);
        return list(() -> {
            boolean withInstants = need(1).get() == WireOperation.ROW_WITH_INSTANTS;
            Value[] row = new Value[width];
            for (int index = 0; index < width; index++) {
                if (bool()) {
                    types[index] = bool() ? type() : types[index];
                    row[index] = new Value(
                            types[index], payload(types[index]), withInstants && bool() ? instant(types[index]) : null);
                } else {
                    row[index] = Value.NULL;
                }
            }
            return Arrays.asList(row);
        });
    }

    private Value instant(DataType local) {
        DataType type = type();
        if (!isInstantOf(type, local)) {
            throw malformed("an instant of type " + type + " for a parameter of type " + local);
        }
        return new Value(type, payload(type));
    }

    private static boolean isInstantOf(DataType instant, DataType local) {
        if (instant.isShapedLike(local)) {
            return IntStream.range(0, local.members().size())
                    .allMatch(member -> isInstantOf(instant.member(member), local.member(member)));
        }
        return instant.equals(local) || (instant.is(TypeKind.TIMESTAMPTZ) && local.is(TypeKind.DATETIME));
    }

    private Object payload(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> within(0, 1);
            case TINYINT -> within(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case SMALLINT -> within(Short.MIN_VALUE, Short.MAX_VALUE);
            case INT -> within(Integer.MIN_VALUE, Integer.MAX_VALUE);
            case BIGINT -> bigint();
            case DATE -> within(Dates.MIN_DAY, Dates.MAX_DAY);
            case DATETIME, TIMESTAMPTZ ->
                within(Dates.MIN_DAY * Dates.MICROS_PER_DAY, (Dates.MAX_DAY + 1) * Dates.MICROS_PER_DAY - 1);
            case TIME -> within(0, Dates.MICROS_PER_DAY - 1);
            case FLOAT -> (double) (float) need(Double.BYTES).getDouble();
            case DOUBLE -> need(Double.BYTES).getDouble();
            case LARGEINT, IPV6 -> Int128.toBigInteger(bigint(), bigint());
            case DECIMAL -> decimal(type);
            case STRING -> Bytes.utf8(string());
            case CHAR, VARCHAR -> boundedText(type);
            case JSON, VARIANT -> document(type);
            case IPV4 -> within(0, IpAddresses.MAX_IPV4);
            case ARRAY, MAP, STRUCT -> composite(type);
            default -> throw malformed("a parameter of type " + type);
        };
    }

    private Bytes boundedText(DataType type) {
        Bytes text = Bytes.utf8(string());
        if (text.array().length > type.precision()) {
            throw malformed("a parameter outside its type's range");
        }
        return text;
    }

    private Bytes document(DataType type) {
        byte[] text = bytes();
        JsonBuilder document = JsonBuilder.of(type, false);
        JsonText.parse(text, 0, text.length, document);
        return document.toBytes();
    }

    private Bytes composite(DataType type) {
        int count = count();
        if (type.is(TypeKind.STRUCT) && count != type.members().size()) {
            throw malformed("a STRUCT with a wrong number of fields");
        }
        List<@Nullable Object> members = new ArrayList<>();
        for (int position = 0; position < count; position++) {
            members.add(bool() ? payload(type.member(position)) : null);
        }
        if (type.is(TypeKind.MAP) && members.contains(null)) {
            throw malformed("a MAP with a NULL entry");
        }
        return CompositeValues.of(type, members);
    }

    private long within(long least, long most) {
        long value = bigint();
        if (value < least || value > most) {
            throw malformed("a parameter outside its type's range");
        }
        return value;
    }

    private Object decimal(DataType type) {
        Object unscaled = type.layout() == Layout.LONG ? (Object) bigint() : Int128.toBigInteger(bigint(), bigint());
        if (Decimals.toBigDecimal(type, unscaled).precision() > type.precision()) {
            throw malformed("a parameter outside its type's range");
        }
        return unscaled;
    }

    /** Reads a batch into the given vectors. Their strings point into the message's bytes, and are not copied. */
    public Batch batch(FlatVector[] vectors) {
        int rows = count();
        for (FlatVector vector : vectors) {
            vector.reset(rows);
            if (vector instanceof LongVector longs) {
                longs(longs.values(), rows);
            } else if (vector instanceof WideVector wide) {
                longs(wide.highs(), rows);
                longs(wide.lows(), rows);
            } else if (vector instanceof DoubleVector doubles) {
                need(8L * rows).asDoubleBuffer().get(doubles.values(), 0, rows);
                skip(8 * rows);
            } else {
                strings((BytesVector) vector, rows);
            }
            boolean masked = bool();
            for (int row = 0; masked && row < rows; row++) {
                if (bool()) {
                    vector.setNull(row);
                }
            }
        }
        return new Batch(vectors, rows);
    }

    private void longs(long[] values, int rows) {
        need(8L * rows).asLongBuffer().get(values, 0, rows);
        skip(8 * rows);
    }

    private void strings(BytesVector strings, int rows) {
        strings.borrow(buffer.array(), rows);
        for (int row = 0; row < rows; row++) {
            strings.lengths()[row] = count();
            strings.starts()[row] = buffer.position();
            skip(strings.lengths()[row]);
        }
    }

    private void skip(int bytes) {
        buffer.position(buffer.position() + bytes);
    }
}
