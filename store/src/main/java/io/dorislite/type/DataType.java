package io.dorislite.type;

import io.dorislite.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A SQL type. Nullability belongs to columns, not to types.
 *
 * @param precision the digits of a DECIMAL, the most UTF-8 bytes of a CHAR or VARCHAR, otherwise 0
 * @param scale the digits after the point of a DECIMAL, or of the seconds of a time; otherwise 0
 * @param members the fields of a STRUCT; the one element of an ARRAY, or of a MAP, where it is a STRUCT of key and value
 */
public record DataType(TypeKind kind, int precision, int scale, List<Member> members) {
    public static final int MAX_ARRAY_DEPTH = 9;
    static final int MAX_MEMBERS = 10_000;
    public static final int MAX_DECIMAL_DIGITS = 38;
    public static final int MAX_LONG_DECIMAL_DIGITS = 18;
    public static final int MAX_SECOND_DIGITS = 6;
    public static final int MAX_CHAR_BYTES = 255;
    public static final int MAX_VARCHAR_BYTES = 65533;

    /** The most bytes that one character takes in UTF-8. */
    public static final int MAX_CHARACTER_BYTES = 4;

    public static final DataType NULL = plain(TypeKind.NULL);
    public static final DataType BOOLEAN = plain(TypeKind.BOOLEAN);
    public static final DataType TINYINT = plain(TypeKind.TINYINT);
    public static final DataType SMALLINT = plain(TypeKind.SMALLINT);
    public static final DataType INT = plain(TypeKind.INT);
    public static final DataType BIGINT = plain(TypeKind.BIGINT);
    public static final DataType LARGEINT = plain(TypeKind.LARGEINT);
    public static final DataType FLOAT = plain(TypeKind.FLOAT);
    public static final DataType DOUBLE = plain(TypeKind.DOUBLE);
    public static final DataType DATE = plain(TypeKind.DATE);
    public static final DataType STRING = plain(TypeKind.STRING);
    public static final DataType VARBINARY = plain(TypeKind.VARBINARY);
    public static final DataType BITMAP = plain(TypeKind.BITMAP);
    public static final DataType HLL = plain(TypeKind.HLL);
    public static final DataType QUANTILE_STATE = plain(TypeKind.QUANTILE_STATE);
    public static final DataType IPV4 = plain(TypeKind.IPV4);
    public static final DataType IPV6 = plain(TypeKind.IPV6);

    public static final DataType JSON = plain(TypeKind.JSON);
    public static final DataType VARIANT = plain(TypeKind.VARIANT);

    public record Member(String name, DataType type) {}

    public DataType(TypeKind kind, int precision, int scale) {
        this(kind, precision, scale, List.of());
    }

    // Planning compares types very often, and a record's generated methods are slow until the JIT has inlined them.
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof DataType type
                        && kind == type.kind
                        && precision == type.precision
                        && scale == type.scale
                        && members.equals(type.members));
    }

    @Override
    public int hashCode() {
        return ((kind.ordinal() * 31 + precision) * 31 + scale) * 31 + (members.isEmpty() ? 0 : members.hashCode());
    }

    public static DataType array(DataType element) {
        return CompositeTypes.checked(TypeKind.ARRAY, List.of(new Member("element", element)));
    }

    public static DataType map(DataType key, DataType value) {
        DataType entry =
                new DataType(TypeKind.STRUCT, 0, 0, List.of(new Member("key", key), new Member("value", value)));
        return CompositeTypes.checked(TypeKind.MAP, List.of(new Member("entry", entry)));
    }

    public static DataType struct(List<Member> fields) {
        return CompositeTypes.checked(TypeKind.STRUCT, List.copyOf(fields));
    }

    /** A STRUCT whose fields are named {@code col1}, {@code col2} and so on. */
    public static DataType tuple(List<DataType> fields) {
        return struct(IntStream.range(0, fields.size())
                .mapToObj(field -> new Member("col" + (field + 1), fields.get(field)))
                .toList());
    }

    private static DataType plain(TypeKind kind) {
        return new DataType(kind, 0, 0);
    }

    public static DataType decimal(int precision, int scale) {
        require("The precision of DECIMAL", precision, 1, MAX_DECIMAL_DIGITS);
        require("The scale of DECIMAL(" + precision + ")", scale, 0, precision);
        return new DataType(TypeKind.DECIMAL, precision, scale);
    }

    public static DataType datetime(int secondDigits) {
        return clock(TypeKind.DATETIME, secondDigits);
    }

    public static DataType timestamptz(int secondDigits) {
        return clock(TypeKind.TIMESTAMPTZ, secondDigits);
    }

    public static DataType time(int secondDigits) {
        return clock(TypeKind.TIME, secondDigits);
    }

    public static DataType fixedChar(int bytes) {
        require("The length of CHAR", bytes, 1, MAX_CHAR_BYTES);
        return new DataType(TypeKind.CHAR, bytes, 0);
    }

    public static DataType varchar(int bytes) {
        require("The length of VARCHAR", bytes, 1, MAX_VARCHAR_BYTES);
        return new DataType(TypeKind.VARCHAR, bytes, 0);
    }

    private static DataType clock(TypeKind kind, int secondDigits) {
        require("The precision of " + kind, secondDigits, 0, MAX_SECOND_DIGITS);
        return new DataType(kind, 0, secondDigits);
    }

    private static void require(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    what + " must be from " + least + " to " + most + ", but is " + value);
        }
    }

    public Layout layout() {
        return switch (kind) {
            case NULL, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DATE, DATETIME, TIMESTAMPTZ, TIME, IPV4 -> Layout.LONG;
            case FLOAT, DOUBLE -> Layout.DOUBLE;
            case DECIMAL -> precision <= MAX_LONG_DECIMAL_DIGITS ? Layout.LONG : Layout.WIDE;
            case LARGEINT, IPV6 -> Layout.WIDE;
            case CHAR,
                    VARCHAR,
                    STRING,
                    VARBINARY,
                    BITMAP,
                    HLL,
                    QUANTILE_STATE,
                    AGG_STATE,
                    JSON,
                    VARIANT,
                    ARRAY,
                    MAP,
                    STRUCT -> Layout.BYTES;
        };
    }

    public boolean is(TypeKind other) {
        return kind == other;
    }

    /** TINYINT to LARGEINT. */
    public boolean isInteger() {
        return switch (kind) {
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT -> true;
            default -> false;
        };
    }

    public boolean isFloating() {
        return kind == TypeKind.FLOAT || kind == TypeKind.DOUBLE;
    }

    public boolean isNumeric() {
        return isInteger() || isFloating() || kind == TypeKind.DECIMAL;
    }

    public boolean isString() {
        return kind == TypeKind.CHAR || kind == TypeKind.VARCHAR || kind == TypeKind.STRING;
    }

    /** DATE, DATETIME or TIMESTAMPTZ. */
    public boolean isDated() {
        return kind == TypeKind.DATE || kind == TypeKind.DATETIME || kind == TypeKind.TIMESTAMPTZ;
    }

    /** BITMAP, HLL, QUANTILE_STATE or AGG_STATE. A sketch cannot be compared, grouped or sorted. */
    public boolean isSketch() {
        return kind == TypeKind.BITMAP
                || kind == TypeKind.HLL
                || kind == TypeKind.QUANTILE_STATE
                || kind == TypeKind.AGG_STATE;
    }

    /** IPV4 or IPV6. */
    public boolean isAddress() {
        return kind == TypeKind.IPV4 || kind == TypeKind.IPV6;
    }

    /** JSON or VARIANT. */
    public boolean isDocument() {
        return kind == TypeKind.JSON || kind == TypeKind.VARIANT;
    }

    /** ARRAY, MAP or STRUCT. */
    public boolean isComposite() {
        return kind == TypeKind.ARRAY || kind == TypeKind.MAP || kind == TypeKind.STRUCT;
    }

    /** A document or a composite, whose bytes are in the form of {@code Json}. */
    public boolean isNested() {
        return isDocument() || isComposite();
    }

    /** Whether this type, or one at any depth within it, passes a test. */
    public boolean holds(Predicate<DataType> test) {
        return test.test(this) || (!members.isEmpty() && members.stream().anyMatch(member -> member.type.holds(test)));
    }

    /** Whether this type is TIMESTAMPTZ, or contains one at any depth. */
    public boolean holdsInstants() {
        return holds(type -> type.is(TypeKind.TIMESTAMPTZ));
    }

    /** Whether values can be compared, grouped and sorted. A MAP cannot be, since its entries have no fixed order. */
    public boolean isComparable() {
        return !isSketch() && !holds(type -> type.is(TypeKind.MAP));
    }

    /** The type to give a column that is created for values of this type. A bare NULL becomes a TINYINT. */
    public DataType storable() {
        return isComposite() ? withMembers(index -> member(index).storable()) : is(TypeKind.NULL) ? TINYINT : this;
    }

    /** The type of an ARRAY's elements, or of a MAP's entries. */
    public DataType element() {
        return members.get(0).type;
    }

    /** The type of a MAP's keys. */
    public DataType key() {
        return element().member(0);
    }

    /** The type of a MAP's values. */
    public DataType value() {
        return element().member(1);
    }

    /** The ARRAY of a MAP's entries, which has the same payloads as the MAP. */
    public DataType entries() {
        return new DataType(TypeKind.ARRAY, 0, 0, List.of(new Member("element", element())));
    }

    /** The type of a composite value's field, element or entry at a position, counted from 0. */
    public DataType member(int position) {
        return members.get(kind == TypeKind.STRUCT ? position : 0).type;
    }

    /** The position of the field with a name, ignoring case, or -1 if there is no such field. */
    public int indexOf(String field) {
        for (int position = 0; position < members.size(); position++) {
            if (members.get(position).name.equalsIgnoreCase(field)) {
                return position;
            }
        }
        return -1;
    }

    /** Whether both types are composites of the same kind, with the same number of members. */
    public boolean isShapedLike(DataType other) {
        return isComposite() && kind == other.kind && members.size() == other.members.size();
    }

    /** Returns this composite type with each member's type replaced, and its names unchanged. */
    public DataType withMembers(IntFunction<DataType> types) {
        return CompositeTypes.checked(
                kind,
                IntStream.range(0, members.size())
                        .mapToObj(index -> new Member(members.get(index).name, types.apply(index)))
                        .toList());
    }

    /** The type as it is written in SQL. */
    @Override
    public String toString() {
        return spelled(false);
    }

    /** The type in lower case, as Doris lists it. The names of fields keep their case. */
    public String inLowerCase() {
        return spelled(true);
    }

    private String spelled(boolean lower) {
        String name = lower ? kind.name().toLowerCase(Locale.ROOT) : kind.name();
        return switch (kind) {
            case DECIMAL -> name + "(" + precision + "," + scale + ")";
            case CHAR, VARCHAR -> name + "(" + precision + ")";
            case DATETIME, TIMESTAMPTZ, TIME -> scale == 0 ? name : name + "(" + scale + ")";
            case ARRAY -> name + "<" + element().spelled(lower) + ">";
            case MAP -> name + "<" + key().spelled(lower) + "," + value().spelled(lower) + ">";
            case AGG_STATE ->
                members.stream()
                        .map(argument -> argument.type.spelled(lower))
                        .collect(Collectors.joining(",", name + "<" + StateTypes.function(this) + "(", ")>"));
            case STRUCT ->
                members.stream()
                        .map(field -> CompositeTypes.quoted(field.name) + ":" + field.type.spelled(lower))
                        .collect(Collectors.joining(",", name + "<", ">"));
            default -> name;
        };
    }
}
