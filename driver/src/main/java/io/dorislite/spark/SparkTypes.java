package io.dorislite.spark;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** The correspondence of our types and Spark's. */
final class SparkTypes {
    private static final int MOST_BYTES_PER_CHARACTER = 4;

    private static final List<DataType> PLAIN = List.of(
            DataType.BOOLEAN,
            DataType.TINYINT,
            DataType.SMALLINT,
            DataType.INT,
            DataType.BIGINT,
            DataType.FLOAT,
            DataType.DOUBLE,
            DataType.DATE,
            DataType.datetime(DataType.MAX_SECOND_DIGITS),
            DataType.timestamptz(DataType.MAX_SECOND_DIGITS),
            DataType.STRING);

    private SparkTypes() {}

    static org.apache.spark.sql.types.DataType toSpark(DataType type) {
        return switch (type.kind()) {
            case NULL -> DataTypes.NullType;
            case BOOLEAN -> DataTypes.BooleanType;
            case TINYINT -> DataTypes.ByteType;
            case SMALLINT -> DataTypes.ShortType;
            case INT -> DataTypes.IntegerType;
            case BIGINT -> DataTypes.LongType;
            case FLOAT -> DataTypes.FloatType;
            case DOUBLE -> DataTypes.DoubleType;
            case DECIMAL -> DataTypes.createDecimalType(type.precision(), type.scale());
            case DATE -> DataTypes.DateType;
            case DATETIME -> DataTypes.TimestampNTZType;
            case TIMESTAMPTZ -> DataTypes.TimestampType;
            case CHAR, VARCHAR, STRING, LARGEINT, TIME, IPV4, IPV6, JSON, VARIANT -> DataTypes.StringType;
            case VARBINARY, BITMAP, HLL, QUANTILE_STATE, AGG_STATE -> DataTypes.BinaryType;
            case ARRAY -> DataTypes.createArrayType(toSpark(type.element()));
            case MAP -> DataTypes.createMapType(toSpark(type.key()), toSpark(type.value()));
            case STRUCT ->
                DataTypes.createStructType(type.members().stream()
                        .map(member -> DataTypes.createStructField(member.name(), toSpark(member.type()), true))
                        .toList());
        };
    }

    /** Whether Spark has no such type, and sees the values as their text. */
    static boolean isShownAsText(DataType type) {
        return !type.isString() && !type.isComposite() && toSpark(type).equals(DataTypes.StringType);
    }

    /** Whether Spark compares and groups the type's values exactly as we do. */
    static boolean comparesAlike(DataType type) {
        return !isShownAsText(type)
                && (type.isNumeric() || type.isString() || type.isDated() || type.is(TypeKind.BOOLEAN));
    }

    /** Returns the type that holds any value that Spark may write to a column of this type, before it is converted. */
    static DataType asWritten(DataType column) {
        if (column.isComposite()) {
            return column.withMembers(member -> asWritten(column.member(member)));
        }
        return column.isSketch() ? column : fromSpark(toSpark(column));
    }

    /** Returns the type for a new column. */
    static DataType fromSpark(org.apache.spark.sql.types.DataType type) {
        if (type instanceof DecimalType decimal) {
            return DataType.decimal(decimal.precision(), decimal.scale());
        } else if (type instanceof VarcharType text) {
            return ofCharacters(text.length());
        } else if (type instanceof CharType text) {
            return ofCharacters(text.length());
        } else if (type instanceof ArrayType array) {
            return DataType.array(fromSpark(array.elementType()));
        } else if (type instanceof MapType map) {
            return DataType.map(fromSpark(map.keyType()), fromSpark(map.valueType()));
        } else if (type instanceof StructType struct) {
            return DataType.struct(Arrays.stream(struct.fields())
                    .map(field -> new DataType.Member(field.name(), fromSpark(field.dataType())))
                    .toList());
        }
        return PLAIN.stream()
                .filter(plain -> toSpark(plain).equals(type))
                .findFirst()
                .orElseThrow(() -> ErrorCode.NOT_SUPPORTED.exception(
                        "A doris-lite column cannot have Spark's type " + type.sql() + "; cast it to another"));
    }

    /** Spark's lengths count characters, and ours bytes. */
    private static DataType ofCharacters(long characters) {
        long bytes = Math.max(1, characters * MOST_BYTES_PER_CHARACTER);
        return bytes > DataType.MAX_VARCHAR_BYTES ? DataType.STRING : DataType.varchar((int) bytes);
    }

    /** Throws unless a column still has the type that Spark saw when it analysed the query. */
    static void requireUnchanged(DataType actual, StructField expected) {
        if (!toSpark(actual).catalogString().equals(expected.dataType().catalogString())) {
            throw changed(expected);
        }
    }

    static DatabaseException changed(StructField column) {
        return ErrorCode.TYPE_MISMATCH.exception("Column `" + column.name()
                + "` has been altered since Spark analysed the query; make the DataFrame again");
    }
}
