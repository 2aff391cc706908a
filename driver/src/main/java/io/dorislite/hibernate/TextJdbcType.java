package io.dorislite.hibernate;

import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.function.Function;
import org.hibernate.type.descriptor.ValueBinder;
import org.hibernate.type.descriptor.ValueExtractor;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.java.JavaType;
import org.hibernate.type.descriptor.jdbc.BasicBinder;
import org.hibernate.type.descriptor.jdbc.BasicExtractor;
import org.hibernate.type.descriptor.jdbc.JdbcLiteralFormatter;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.jspecify.annotations.Nullable;

/** Stores as text a value for which doris-lite has no type of column. */
final class TextJdbcType<V> implements JdbcType {
    private static final long serialVersionUID = 1;

    private final int code;
    private final Class<V> valueClass;
    private final Function<V, String> format;
    private final Function<String, V> parse;

    TextJdbcType(int code, Class<V> valueClass, Function<V, String> format, Function<String, V> parse) {
        this.code = code;
        this.valueClass = valueClass;
        this.format = format;
        this.parse = parse;
    }

    /** What the driver is told of a NULL. */
    @Override
    public int getJdbcTypeCode() {
        return Types.VARCHAR;
    }

    @Override
    public int getDefaultSqlTypeCode() {
        return code;
    }

    @Override
    public Class<?> getPreferredJavaTypeClass(WrapperOptions options) {
        return valueClass;
    }

    @Override
    public <X> JdbcLiteralFormatter<X> getJdbcLiteralFormatter(JavaType<X> type) {
        return (sql, value, dialect, options) -> dialect.appendLiteral(sql, text(type, value, options));
    }

    @Override
    public <X> ValueBinder<X> getBinder(JavaType<X> type) {
        return new BasicBinder<>(type, this) {
            @Override
            protected void doBind(PreparedStatement statement, X value, int index, WrapperOptions options)
                    throws SQLException {
                statement.setString(index, text(type, value, options));
            }

            @Override
            protected void doBind(CallableStatement statement, X value, String name, WrapperOptions options)
                    throws SQLException {
                statement.setString(name, text(type, value, options));
            }
        };
    }

    @Override
    public <X> ValueExtractor<X> getExtractor(JavaType<X> type) {
        return new BasicExtractor<>(type, this) {
            @Override
            protected @Nullable X doExtract(ResultSet rows, int index, WrapperOptions options) throws SQLException {
                return value(type, rows.getString(index), options);
            }

            @Override
            protected @Nullable X doExtract(CallableStatement call, int index, WrapperOptions options)
                    throws SQLException {
                return value(type, call.getString(index), options);
            }

            @Override
            protected @Nullable X doExtract(CallableStatement call, String name, WrapperOptions options)
                    throws SQLException {
                return value(type, call.getString(name), options);
            }
        };
    }

    private <X> String text(JavaType<X> type, X value, WrapperOptions options) {
        return format.apply(type.unwrap(value, valueClass, options));
    }

    private <X> @Nullable X value(JavaType<X> type, @Nullable String text, WrapperOptions options) {
        return text == null ? null : type.wrap(parse.apply(text), options);
    }
}
