package io.dorislite.hibernate;

import static org.hibernate.type.SqlTypes.BINARY;
import static org.hibernate.type.SqlTypes.BLOB;
import static org.hibernate.type.SqlTypes.BOOLEAN;
import static org.hibernate.type.SqlTypes.CHAR;
import static org.hibernate.type.SqlTypes.CLOB;
import static org.hibernate.type.SqlTypes.DOUBLE;
import static org.hibernate.type.SqlTypes.ENUM;
import static org.hibernate.type.SqlTypes.FLOAT;
import static org.hibernate.type.SqlTypes.LONG32NVARCHAR;
import static org.hibernate.type.SqlTypes.LONG32VARBINARY;
import static org.hibernate.type.SqlTypes.LONG32VARCHAR;
import static org.hibernate.type.SqlTypes.LONGVARBINARY;
import static org.hibernate.type.SqlTypes.MATERIALIZED_BLOB;
import static org.hibernate.type.SqlTypes.NCHAR;
import static org.hibernate.type.SqlTypes.NCLOB;
import static org.hibernate.type.SqlTypes.NVARCHAR;
import static org.hibernate.type.SqlTypes.ORDINAL_ENUM;
import static org.hibernate.type.SqlTypes.REAL;
import static org.hibernate.type.SqlTypes.SMALLINT;
import static org.hibernate.type.SqlTypes.TIME;
import static org.hibernate.type.SqlTypes.TIMESTAMP;
import static org.hibernate.type.SqlTypes.TIMESTAMP_UTC;
import static org.hibernate.type.SqlTypes.TIMESTAMP_WITH_TIMEZONE;
import static org.hibernate.type.SqlTypes.TIME_UTC;
import static org.hibernate.type.SqlTypes.TIME_WITH_TIMEZONE;
import static org.hibernate.type.SqlTypes.UUID;
import static org.hibernate.type.SqlTypes.VARBINARY;
import static org.hibernate.type.SqlTypes.VARCHAR;
import static org.hibernate.type.SqlTypes.isBinaryType;
import static org.hibernate.type.SqlTypes.isCharacterOrClobType;

import io.dorislite.type.DataType;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.jdbc.Size;
import org.hibernate.type.descriptor.java.JavaType;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.hibernate.type.descriptor.jdbc.TimestampUtcAsOffsetDateTimeJdbcType;
import org.hibernate.type.descriptor.jdbc.UUIDJdbcType;
import org.hibernate.type.descriptor.jdbc.spi.JdbcTypeRegistry;
import org.hibernate.type.descriptor.sql.internal.CapacityDependentDdlType;
import org.hibernate.type.descriptor.sql.internal.DdlTypeImpl;
import org.hibernate.type.descriptor.sql.spi.DdlTypeRegistry;
import org.hibernate.type.spi.TypeConfiguration;
import org.jspecify.annotations.Nullable;

/** The column that holds each of Hibernate's types, where it is not MySQL's. */
final class ColumnTypes {
    private static final int UUID_LENGTH = 36;
    private static final List<Integer> TEXTS = List.of(CHAR, NCHAR, VARCHAR, NVARCHAR);
    private static final List<Integer> LONG_TEXTS = List.of(CLOB, NCLOB, LONG32VARCHAR, LONG32NVARCHAR);
    private static final List<Integer> BINARIES = List.of(BINARY, VARBINARY, LONG32VARBINARY, BLOB);
    private static final List<Integer> TIMES = List.of(TIME, TIME_UTC, TIME_WITH_TIMEZONE);

    /** Of fixed width, so that the text sorts and compares as the time does. */
    private static final DateTimeFormatter TIME_TEXT = DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS", Locale.ROOT);

    private ColumnTypes() {}

    static Optional<String> columnType(int code) {
        if (LONG_TEXTS.contains(code) || BINARIES.contains(code) || TIMES.contains(code)) {
            return Optional.of("string");
        }
        return Optional.ofNullable(
                switch (code) {
                    case BOOLEAN -> "boolean";
                    case FLOAT, DOUBLE -> "double";
                    case REAL -> "float";
                    case CHAR, NCHAR, NVARCHAR -> "varchar($l)";
                    case TIMESTAMP_WITH_TIMEZONE, TIMESTAMP_UTC -> "timestamptz($p)";
                    default -> null;
                });
    }

    /** Replaces the types that MySQL's dialect has registered. */
    static void register(TypeConfiguration types, Dialect dialect) {
        DdlTypeRegistry columns = types.getDdlTypeRegistry();
        for (int code : TEXTS) {
            columns.addDescriptor(CapacityDependentDdlType.builder(code, "string", "string", dialect)
                    .withTypeCapacity(DataType.MAX_VARCHAR_BYTES, "varchar($l)")
                    .build());
        }
        for (List<Integer> codes : List.of(LONG_TEXTS, BINARIES)) {
            codes.forEach(code -> columns.addDescriptor(new DdlTypeImpl(code, "string", dialect)));
        }
        columns.addDescriptor(CapacityDependentDdlType.builder(FLOAT, "double", "double", dialect)
                .withTypeCapacity(dialect.getFloatPrecision(), "float")
                .build());
        columns.addDescriptor(new DdlTypeImpl(UUID, "char(" + UUID_LENGTH + ")", "string", dialect));

        JdbcTypeRegistry values = types.getJdbcTypeRegistry();
        values.addDescriptor(UUIDJdbcType.INSTANCE);
        values.addDescriptor(TimestampUtcAsOffsetDateTimeJdbcType.INSTANCE);
        values.addDescriptor(ENUM, values.getDescriptor(VARCHAR));
        values.addDescriptor(ORDINAL_ENUM, values.getDescriptor(SMALLINT));
        values.addDescriptor(new TextJdbcType<>(TIME, LocalTime.class, TIME_TEXT::format, LocalTime::parse));
        TextJdbcType<byte[]> bytes = new TextJdbcType<>(
                VARBINARY, byte[].class, Base64.getEncoder()::encodeToString, Base64.getDecoder()::decode);
        BINARIES.forEach(code -> values.addDescriptor(code, bytes));
        List.of(LONGVARBINARY, MATERIALIZED_BLOB).forEach(code -> values.addDescriptor(code, bytes));
    }

    /** Whether a column that a migration made suits a mapping, although Hibernate would have chosen another type. */
    static boolean holds(int column, int mapping) {
        boolean text = column == CHAR || column == VARCHAR;
        return mapping == TIMESTAMP_UTC
                ? column == TIMESTAMP
                : text
                        && (mapping == UUID
                                || TIMES.contains(mapping)
                                || isBinaryType(mapping)
                                || isCharacterOrClobType(mapping));
    }

    /** A mapping's length counts characters, and a column's counts bytes. */
    static final class Sizes extends Dialect.SizeStrategyImpl {
        Sizes(Dialect dialect) {
            dialect.super();
        }

        @Override
        public Size resolveSize(
                JdbcType jdbcType,
                JavaType<?> javaType,
                @Nullable Integer precision,
                @Nullable Integer scale,
                @Nullable Long length) {
            if (jdbcType.getDdlTypeCode() == UUID) {
                return Size.length(UUID_LENGTH);
            }
            Size size = super.resolveSize(jdbcType, javaType, precision, scale, length);
            if (TEXTS.contains(jdbcType.getDdlTypeCode()) && size.getLength() != null) {
                size.setLength(size.getLength() * DataType.MAX_CHARACTER_BYTES);
            }
            return size;
        }
    }
}
