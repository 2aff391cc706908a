package io.dorislite.jdbc;

import static java.util.Objects.requireNonNull;

import io.dorislite.command.ResultColumn;
import io.dorislite.error.ErrorCode;
import io.dorislite.meta.SqlErrors;
import io.dorislite.type.Bytes;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.Layout;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.CompositeValues;
import io.dorislite.type.value.IpAddresses;
import io.dorislite.type.value.TextForm;
import io.dorislite.type.value.Value;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.WideVector;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.InetAddress;
import java.net.URL;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Struct;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import javax.sql.rowset.serial.SerialClob;
import org.apache.calcite.avatica.util.Cursor;
import org.joou.UByte;
import org.joou.UInteger;
import org.joou.ULong;
import org.joou.UShort;
import org.jspecify.annotations.Nullable;

/** Reads one column of a cursor's row, by JDBC's table of conversions. A value that does not fit is an error. */
final class ColumnAccessor implements Cursor.Accessor {
    private static final int MAX_SHOWN_CHARS = 60;
    private static final int MAX_INTEGER_DIGITS = 400;
    static final Pattern ENDS_IN_OFFSET = Pattern.compile(":[0-9.]+(?:Z|[+-][0-9:]+) *$");

    private interface Getter {
        @Nullable
        Object get(ColumnAccessor accessor) throws SQLException;
    }

    /** A class of its own, so that its lambdas are linked only if a value is asked for by class. */
    private static final class Getters {
        static final Map<Class<?>, Getter> BY_CLASS = Map.ofEntries(
                getter(Object.class, ColumnAccessor::getObject),
                getter(String.class, ColumnAccessor::getString),
                getter(Boolean.class, ColumnAccessor::getBoolean),
                getter(Byte.class, ColumnAccessor::getByte),
                getter(Short.class, ColumnAccessor::getShort),
                getter(Integer.class, ColumnAccessor::getInt),
                getter(Long.class, ColumnAccessor::getLong),
                getter(Float.class, ColumnAccessor::getFloat),
                getter(Double.class, ColumnAccessor::getDouble),
                getter(BigDecimal.class, ColumnAccessor::getBigDecimal),
                getter(BigInteger.class, ColumnAccessor::integer),
                getter(byte[].class, ColumnAccessor::getBytes),
                getter(Map.class, ColumnAccessor::map),
                getter(InetAddress.class, ColumnAccessor::address),
                getter(UUID.class, ColumnAccessor::uuid),
                getter(Date.class, accessor -> accessor.getDate(null)),
                getter(Time.class, accessor -> accessor.getTime(null)),
                getter(Timestamp.class, accessor -> accessor.getTimestamp(null)),
                getter(java.util.Date.class, accessor -> accessor.getTimestamp(null)),
                getter(LocalDate.class, accessor -> accessor.dateTime().toLocalDate()),
                getter(LocalTime.class, ColumnAccessor::timeOfDay),
                getter(LocalDateTime.class, ColumnAccessor::dateTime),
                getter(Duration.class, ColumnAccessor::duration),
                getter(Instant.class, accessor -> accessor.zoned().toInstant()),
                getter(OffsetDateTime.class, accessor -> accessor.zoned().toOffsetDateTime()),
                getter(ZonedDateTime.class, ColumnAccessor::zoned));
    }

    private final BatchCursor cursor;
    private final int index;
    private final String name;
    private final DataType type;
    private final ZoneId zone;
    private final boolean isSmallInteger;
    private final boolean readable;

    ColumnAccessor(BatchCursor cursor, int index, ResultColumn column, ZoneId zone) {
        this.cursor = cursor;
        this.index = index;
        this.zone = zone;
        name = column.name();
        type = column.type();
        isSmallInteger = type.layout() == Layout.LONG && (type.isInteger() || type.is(TypeKind.BOOLEAN));
        readable = !type.isSketch();
    }

    private static Map.Entry<Class<?>, Getter> getter(Class<?> target, Getter getter) {
        return Map.entry(target, getter);
    }

    private @Nullable FlatVector cell() throws SQLException {
        return cursor.cell(index, readable);
    }

    private boolean isNull() throws SQLException {
        return cell() == null;
    }

    /** The raw value of the current cell, which must have the LONG layout and not be NULL. */
    private long slot() throws SQLException {
        return ((LongVector) requireNonNull(cell())).values()[cursor.row()];
    }

    @Override
    public boolean wasNull() {
        return cursor.wasNull();
    }

    @Override
    public @Nullable Object getObject() throws SQLException {
        if (isNull()) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN -> getBoolean();
            case TINYINT, SMALLINT, INT -> getInt();
            case BIGINT -> getLong();
            case FLOAT -> getFloat();
            case DOUBLE -> getDouble();
            case LARGEINT, DECIMAL -> getBigDecimal();
            case DATE -> getDate(null);
            case DATETIME -> getTimestamp(null);
            case TIMESTAMPTZ -> zoned().toOffsetDateTime();
            case TIME -> getTime(null);
            case CHAR, VARCHAR, STRING, JSON, VARIANT, IPV4, IPV6 -> getString();
            case VARBINARY -> getBytes();
            case ARRAY -> getArray();
            case MAP -> map();
            case STRUCT -> getStruct();
            case NULL, BITMAP, HLL, QUANTILE_STATE, AGG_STATE -> null;
        };
    }

    @Override
    public @Nullable Object getObject(Map<String, Class<?>> userTypes) throws SQLException {
        return getObject();
    }

    @Override
    public <T> @Nullable T getObject(Class<T> target) throws SQLException {
        @SuppressWarnings(
                "unchecked") // For a primitive class such as int.class, T is the wrapper type, so the cast is safe.
        Class<T> boxed = target.isPrimitive()
                ? (Class<T>) MethodType.methodType(target).wrap().returnType()
                : target;
        if (isNull()) {
            return null;
        }
        Getter getter = Getters.BY_CLASS.get(boxed);
        if (getter == null && type.is(TypeKind.ARRAY) && Object[].class.isAssignableFrom(boxed)) {
            return boxed.cast(((SqlArray) requireNonNull(getArray())).elements(boxed.getComponentType()));
        }
        Object value = getter == null ? getObject() : getter.get(this);
        if (!boxed.isInstance(value)) {
            throw cannotRead("a " + target.getName());
        }
        return boxed.cast(value);
    }

    @Override
    public @Nullable String getString() throws SQLException {
        FlatVector vector = cell();
        if (vector instanceof BytesVector strings && type.isString()) {
            return strings.string(cursor.row());
        }
        return vector == null ? null : TextForm.of(type, requireNonNull(vector.get(cursor.row())), zone);
    }

    private String text() throws SQLException {
        return requireNonNull(getString());
    }

    @Override
    public boolean getBoolean() throws SQLException {
        if (isNull()) {
            return false;
        }
        if (isSmallInteger) {
            return slot() != 0;
        }
        if (type.isString() || type.isDocument()) {
            String word = text().strip();
            if (word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) {
                return word.equalsIgnoreCase("true");
            }
        }
        return decimal("a boolean").signum() != 0;
    }

    @Override
    public byte getByte() throws SQLException {
        return (byte) within(Byte.MIN_VALUE, Byte.MAX_VALUE, "a byte");
    }

    @Override
    public short getShort() throws SQLException {
        return (short) within(Short.MIN_VALUE, Short.MAX_VALUE, "a short");
    }

    @Override
    public int getInt() throws SQLException {
        return (int) within(Integer.MIN_VALUE, Integer.MAX_VALUE, "an int");
    }

    @Override
    public long getLong() throws SQLException {
        return within(Long.MIN_VALUE, Long.MAX_VALUE, "a long");
    }

    private long within(long least, long most, String target) throws SQLException {
        FlatVector vector = cell();
        if (vector == null) {
            return 0;
        }
        long value;
        if (isSmallInteger) {
            value = ((LongVector) vector).values()[cursor.row()];
        } else {
            BigInteger integer = integer();
            if (integer.bitLength() >= Long.SIZE) {
                throw outOfRange(target);
            }
            value = integer.longValue();
        }
        if (value < least || value > most) {
            throw outOfRange(target);
        }
        return value;
    }

    /** Drops any fraction. The digits are counted first, since text such as 1e999999999 would take minutes to expand. */
    private BigInteger integer() throws SQLException {
        BigDecimal number = decimal("an integer");
        long digits = (long) number.precision() - number.scale();
        if (digits <= 0 || number.signum() == 0) {
            return BigInteger.ZERO;
        }
        if (digits > MAX_INTEGER_DIGITS) {
            throw outOfRange("an integer");
        }
        return number.toBigInteger();
    }

    @Override
    public float getFloat() throws SQLException {
        double value = getDouble();
        if (Float.isInfinite((float) value) && Double.isFinite(value)) {
            throw outOfRange("a float");
        }
        return (float) value;
    }

    @Override
    public double getDouble() throws SQLException {
        FlatVector vector = cell();
        if (vector instanceof DoubleVector doubles) {
            return doubles.values()[cursor.row()];
        }
        if (vector == null) {
            return 0;
        }
        double value = isSmallInteger ? (double) slot() : decimal("a double").doubleValue();
        if (Double.isInfinite(value)) {
            throw outOfRange("a double");
        }
        return value;
    }

    @Override
    public @Nullable BigDecimal getBigDecimal() throws SQLException {
        return isNull() ? null : decimal("a BigDecimal");
    }

    @Override
    public @Nullable BigDecimal getBigDecimal(int scale) throws SQLException {
        return isNull() ? null : decimal("a BigDecimal").setScale(scale, RoundingMode.HALF_UP);
    }

    private BigDecimal decimal(String target) throws SQLException {
        FlatVector vector = cell();
        if (vector instanceof WideVector wide && type.isNumeric()) {
            return new BigDecimal(wide.bigInteger(cursor.row()), type.scale());
        }
        if (isSmallInteger || type.is(TypeKind.DECIMAL)) {
            return BigDecimal.valueOf(slot(), type.scale());
        }
        try {
            return new BigDecimal(text().strip());
        } catch (NumberFormatException e) {
            throw type.isFloating() ? outOfRange(target) : cannotRead(target);
        }
    }

    @Override
    public @Nullable Date getDate(@Nullable Calendar calendar) throws SQLException {
        return isNull() ? null : SqlTimes.toDate(dateTime().toLocalDate(), calendar);
    }

    @Override
    public @Nullable Time getTime(@Nullable Calendar calendar) throws SQLException {
        return isNull() ? null : SqlTimes.toTime(timeOfDay(), calendar);
    }

    @Override
    public @Nullable Timestamp getTimestamp(@Nullable Calendar calendar) throws SQLException {
        if (isNull()) {
            return null;
        }
        Instant instant = instant();
        return instant != null ? Timestamp.from(instant) : SqlTimes.toTimestamp(dateTime(), calendar);
    }

    /** The cell's instant if it is a TIMESTAMPTZ or text that ends in an offset, and otherwise null. */
    private @Nullable Instant instant() throws SQLException {
        if (type.isDated()) {
            return type.is(TypeKind.TIMESTAMPTZ) ? Dates.toInstant(slot()) : null;
        }
        return ENDS_IN_OFFSET.matcher(text()).find()
                ? parse(text -> OffsetDateTime.parse(text.replace(' ', 'T')).toInstant(), "a date")
                : null;
    }

    private LocalDateTime dateTime() throws SQLException {
        Instant instant = instant();
        if (instant != null) {
            return LocalDateTime.ofInstant(instant, zone);
        }
        return switch (type.kind()) {
            case DATE -> LocalDate.ofEpochDay(slot()).atStartOfDay();
            case DATETIME -> Dates.toLocalDateTime(slot());
            default ->
                parse(
                        text -> text.contains(":")
                                ? LocalDateTime.parse(text.replace(' ', 'T'))
                                : LocalDate.parse(text).atStartOfDay(),
                        "a date");
        };
    }

    private LocalTime timeOfDay() throws SQLException {
        return type.isDated() ? dateTime().toLocalTime() : parse(LocalTime::parse, "a time of day");
    }

    private ZonedDateTime zoned() throws SQLException {
        Instant instant = instant();
        return instant != null ? instant.atZone(zone) : dateTime().atZone(zone);
    }

    private Duration duration() throws SQLException {
        if (!type.is(TypeKind.TIME)) {
            throw cannotRead("a Duration");
        }
        return Duration.of(slot(), ChronoUnit.MICROS);
    }

    /** The entries of a MAP or the fields of a STRUCT, in their order. */
    private Map<?, ?> map() throws SQLException {
        if (type.is(TypeKind.STRUCT)) {
            return ((SqlStruct) requireNonNull(getStruct())).toMap();
        }
        if (!type.is(TypeKind.MAP)) {
            throw cannotRead("a Map");
        }
        List<@Nullable Object> keys = new ArrayList<>();
        List<@Nullable Object> values = new ArrayList<>();
        for (Object entry : CompositeValues.members(type, (Bytes) payload())) {
            List<@Nullable Object> pair = CompositeValues.members(type.element(), (Bytes) requireNonNull(entry));
            keys.add(pair.get(0));
            values.add(pair.get(1));
        }
        Object[] keyObjects = SqlArray.objects(cursor.connection, type.key(), keys);
        Object[] valueObjects = SqlArray.objects(cursor.connection, type.value(), values);
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int entry = 0; entry < keyObjects.length; entry++) {
            map.put(keyObjects[entry], valueObjects[entry]);
        }
        return map;
    }

    /** Builds the address from its bytes, so that no DNS lookup is made. */
    private InetAddress address() throws SQLException {
        if (!type.isAddress()) {
            throw cannotRead("an InetAddress");
        }
        try {
            return InetAddress.getByAddress(IpAddresses.toBytes(payload()));
        } catch (UnknownHostException wrongLength) {
            throw new IllegalStateException(wrongLength);
        }
    }

    /** The boxed value of the current cell, which must not be NULL. */
    private Object payload() throws SQLException {
        return requireNonNull(requireNonNull(cell()).get(cursor.row()));
    }

    private UUID uuid() throws SQLException {
        return parse(UUID::fromString, "a UUID");
    }

    private <T> T parse(java.util.function.Function<String, T> parser, String target) throws SQLException {
        try {
            return parser.apply(text().strip());
        } catch (DateTimeException | IllegalArgumentException e) {
            throw cannotRead(target);
        }
    }

    /** The bytes of a VARBINARY or a string, or else the UTF-8 of the value's text. */
    @Override
    public byte @Nullable [] getBytes() throws SQLException {
        FlatVector vector = cell();
        if (vector instanceof BytesVector strings && !type.isNested()) {
            int start = strings.starts()[cursor.row()];
            return Arrays.copyOfRange(strings.data(), start, start + strings.lengths()[cursor.row()]);
        }
        return vector == null ? null : text().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public @Nullable InputStream getBinaryStream() throws SQLException {
        byte[] bytes = getBytes();
        return bytes == null ? null : new ByteArrayInputStream(bytes);
    }

    @Override
    public @Nullable InputStream getAsciiStream() throws SQLException {
        return getBinaryStream();
    }

    @Override
    public @Nullable Reader getCharacterStream() throws SQLException {
        return isNull() ? null : new StringReader(text());
    }

    @Override
    public @Nullable Reader getNCharacterStream() throws SQLException {
        return getCharacterStream();
    }

    @Override
    public @Nullable String getNString() throws SQLException {
        return getString();
    }

    private SQLException cannotRead(String target) throws SQLException {
        return SqlErrors.of(ErrorCode.INVALID_VALUE, describeCell() + " cannot be read as " + target);
    }

    private SQLException outOfRange(String target) throws SQLException {
        return SqlErrors.of(ErrorCode.OUT_OF_RANGE, describeCell() + " does not fit " + target);
    }

    private String describeCell() throws SQLException {
        String text = text();
        String shown = text.length() > MAX_SHOWN_CHARS ? text.substring(0, MAX_SHOWN_CHARS) + "..." : text;
        return "The " + type + " value '" + shown + "' of column `" + name + "`";
    }

    @Override
    public InputStream getUnicodeStream() throws SQLException {
        throw SqlErrors.unsupported("getUnicodeStream");
    }

    @Override
    public UByte getUByte() throws SQLException {
        throw SqlErrors.unsupported("getUByte");
    }

    @Override
    public UShort getUShort() throws SQLException {
        throw SqlErrors.unsupported("getUShort");
    }

    @Override
    public UInteger getUInt() throws SQLException {
        throw SqlErrors.unsupported("getUInt");
    }

    @Override
    public ULong getULong() throws SQLException {
        throw SqlErrors.unsupported("getULong");
    }

    @Override
    public Ref getRef() throws SQLException {
        throw SqlErrors.unsupported("getRef");
    }

    @Override
    public Blob getBlob() throws SQLException {
        throw SqlErrors.unsupported("getBlob");
    }

    @Override
    public @Nullable Clob getClob() throws SQLException {
        return isNull() ? null : new SerialClob(text().toCharArray());
    }

    @Override
    public NClob getNClob() throws SQLException {
        throw SqlErrors.unsupported("getNClob");
    }

    @Override
    public @Nullable Array getArray() throws SQLException {
        FlatVector vector = cell();
        if (vector != null && !type.is(TypeKind.ARRAY)) {
            throw cannotRead("an array");
        }
        return vector == null ? null : new SqlArray(cursor.connection, new Value(type, vector.get(cursor.row())));
    }

    @Override
    public @Nullable Struct getStruct() throws SQLException {
        if (!isNull() && !type.is(TypeKind.STRUCT)) {
            throw cannotRead("a Struct");
        }
        return isNull() ? null : new SqlStruct(cursor.connection, new Value(type, payload()));
    }

    @Override
    public URL getURL() throws SQLException {
        throw SqlErrors.unsupported("getURL");
    }

    @Override
    public SQLXML getSQLXML() throws SQLException {
        throw SqlErrors.unsupported("getSQLXML");
    }
}
