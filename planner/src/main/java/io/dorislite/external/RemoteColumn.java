package io.dorislite.external;

import io.dorislite.error.ErrorCode;
import io.dorislite.type.DataType;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A column of another database, and the type that holds all its values here. Where no other type does, that is STRING.
 *
 * @param isPlainText whether the other database compares the column with a text parameter, as it does not a UUID or an enum
 */
record RemoteColumn(String name, DataType type, Transfer transfer, boolean isPlainText) {
    private static final DataType UUID = DataType.varchar(36);

    /** How values are taken from the driver. Most come as text, which the engine's own casts then read exactly. */
    enum Transfer {
        BOOLEAN,
        LONG,
        FLOAT,
        DOUBLE,
        TEXT,
        /** A time in UTC whose text has no offset. */
        UTC_TEXT,
        BYTES,
        ARRAY
    }

    static RemoteColumn of(ResultSetMetaData columns, int place, Dialect dialect) throws SQLException {
        String name = columns.getColumnName(place);
        String typeName = columns.getColumnTypeName(place).toLowerCase(Locale.ROOT);
        int code = columns.getColumnType(place);
        int precision = columns.getPrecision(place);
        // Connector/J gives a time's scale as 0. Its precision is the length of its text, of which 20 characters
        // precede the fraction.
        int scale = dialect == Dialect.MYSQL && code == Types.TIMESTAMP
                ? Math.min(DataType.MAX_SECOND_DIGITS, Math.max(columns.getScale(place), precision - 20))
                : columns.getScale(place);
        if (code == Types.ARRAY) {
            return new RemoteColumn(
                    name, DataType.array(elementType(typeName, precision, scale)), Transfer.ARRAY, false);
        }
        if (dialect == Dialect.MYSQL && typeName.equals("timestamp")) {
            return new RemoteColumn(name, DataType.timestamptz(scale), Transfer.UTC_TEXT, false);
        }
        boolean isBinary = (code == Types.BINARY
                        || code == Types.VARBINARY
                        || code == Types.LONGVARBINARY
                        || code == Types.BLOB
                        || (dialect == Dialect.MYSQL && typeName.equals("bit")))
                && !typeName.equals("uuid");
        if (isBinary) {
            return new RemoteColumn(name, DataType.VARBINARY, Transfer.BYTES, false);
        }
        DataType type = switch (typeName) {
            case "uuid" -> UUID;
            case "json", "jsonb" -> DataType.JSON;
            case "timestamptz" -> DataType.timestamptz(scale);
            case "bit", "money", "timetz", "decfloat" -> DataType.STRING;
            default -> typeOf(code, precision, scale, dialect == Dialect.MYSQL && typeName.contains("unsigned"));
        };
        Transfer transfer = switch (type.kind()) {
            case BOOLEAN -> Transfer.BOOLEAN;
            case TINYINT, SMALLINT, INT, BIGINT -> Transfer.LONG;
            case FLOAT -> Transfer.FLOAT;
            case DOUBLE -> Transfer.DOUBLE;
            default -> Transfer.TEXT;
        };
        return new RemoteColumn(
                name, type, transfer, dialect != Dialect.OTHER && typeName.matches("varchar|text|character varying"));
    }

    private static DataType typeOf(int code, int precision, int scale, boolean unsigned) {
        boolean fitsMicroseconds = scale <= DataType.MAX_SECOND_DIGITS;
        return switch (code) {
            case Types.BOOLEAN, Types.BIT -> DataType.BOOLEAN;
            case Types.TINYINT -> unsigned ? DataType.SMALLINT : DataType.TINYINT;
            case Types.SMALLINT -> unsigned ? DataType.INT : DataType.SMALLINT;
            case Types.INTEGER -> unsigned ? DataType.BIGINT : DataType.INT;
            case Types.BIGINT -> unsigned ? DataType.LARGEINT : DataType.BIGINT;
            case Types.REAL -> DataType.FLOAT;
            case Types.FLOAT, Types.DOUBLE -> DataType.DOUBLE;
            case Types.NUMERIC, Types.DECIMAL -> decimal(precision, scale);
            case Types.DATE -> DataType.DATE;
            case Types.TIMESTAMP -> fitsMicroseconds ? DataType.datetime(scale) : DataType.STRING;
            case Types.TIMESTAMP_WITH_TIMEZONE -> fitsMicroseconds ? DataType.timestamptz(scale) : DataType.STRING;
            // The other database counts characters, and VARCHAR here counts bytes.
            case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR ->
                precision > 0 && precision <= DataType.MAX_VARCHAR_BYTES / DataType.MAX_CHARACTER_BYTES
                        ? DataType.varchar(precision * DataType.MAX_CHARACTER_BYTES)
                        : DataType.STRING;
            default -> DataType.STRING;
        };
    }

    private static DataType decimal(int precision, int scale) {
        return precision >= 1 && precision <= DataType.MAX_DECIMAL_DIGITS && scale >= 0 && scale <= precision
                ? DataType.decimal(precision, scale)
                : DataType.STRING;
    }

    /** PostgreSQL calls an array of integers {@code _int4}, and H2 {@code INTEGER ARRAY}. */
    private static DataType elementType(String arrayTypeName, int precision, int scale) {
        return switch (arrayTypeName.replaceFirst("^_| array$", "")) {
            case "bool", "boolean" -> DataType.BOOLEAN;
            case "int2", "smallint", "tinyint" -> DataType.SMALLINT;
            case "int4", "integer" -> DataType.INT;
            case "int8", "bigint" -> DataType.BIGINT;
            case "float4", "real" -> DataType.FLOAT;
            case "float8", "double precision" -> DataType.DOUBLE;
            case "numeric" -> decimal(precision, scale);
            case "date" -> DataType.DATE;
            case "timestamp" -> DataType.datetime(DataType.MAX_SECOND_DIGITS);
            case "timestamptz" -> DataType.timestamptz(DataType.MAX_SECOND_DIGITS);
            default -> DataType.STRING;
        };
    }

    /** The type of the vector that {@link #read} fills. */
    DataType transferType() {
        return switch (transfer) {
            case BOOLEAN, LONG, FLOAT, DOUBLE, BYTES -> type;
            case TEXT, UTC_TEXT -> DataType.STRING;
            case ARRAY -> DataType.array(DataType.STRING);
        };
    }

    /** Copies this column's value of the current row to {@code out}, and returns about how many bytes it has. */
    int read(ResultSet rows, int place, FlatVector out, int row) throws SQLException {
        switch (transfer) {
            case BOOLEAN -> ((LongVector) out).values()[row] = rows.getBoolean(place) ? 1 : 0;
            case LONG -> ((LongVector) out).values()[row] = rows.getLong(place);
            case FLOAT -> ((DoubleVector) out).values()[row] = rows.getFloat(place);
            case DOUBLE -> ((DoubleVector) out).values()[row] = rows.getDouble(place);
            default -> {
                byte[] bytes = bytes(rows, place);
                if (bytes == null) {
                    out.setNull(row);
                    return 0;
                }
                ((BytesVector) out).setBytes(row, bytes);
                return bytes.length;
            }
        }
        if (rows.wasNull()) {
            out.setNull(row);
        }
        return Long.BYTES;
    }

    private byte @Nullable [] bytes(ResultSet rows, int place) throws SQLException {
        if (transfer == Transfer.BYTES) {
            return rows.getBytes(place);
        }
        if (transfer == Transfer.ARRAY) {
            Array array = rows.getArray(place);
            return array == null ? null : texts(array);
        }
        String text = rows.getString(place);
        return text == null
                ? null
                : (transfer == Transfer.UTC_TEXT ? text + "+00:00" : text).getBytes(StandardCharsets.UTF_8);
    }

    private byte[] texts(Array array) throws SQLException {
        JsonBuilder texts = new JsonBuilder();
        texts.beginArray();
        try (ResultSet elements = array.getResultSet()) {
            if (elements.getMetaData().getColumnType(2) == Types.ARRAY) {
                throw ErrorCode.NOT_SUPPORTED.exception(
                        "Column `" + name + "` holds an array of several dimensions, which is not supported");
            }
            while (elements.next()) {
                String text = elements.getString(2);
                if (text == null) {
                    texts.nullValue();
                } else {
                    texts.string(text);
                }
            }
        }
        texts.endArray();
        return texts.toBytes().array();
    }
}
