package io.dorislite.jooq;

import io.dorislite.meta.NamePattern;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import org.jooq.DataType;
import org.jooq.Name;
import org.jooq.impl.SQLDataType;
import org.jooq.meta.AbstractTableDefinition;
import org.jooq.meta.ColumnDefinition;
import org.jooq.meta.DataTypeDefinition;
import org.jooq.meta.DefaultColumnDefinition;
import org.jooq.meta.DefaultDataTypeDefinition;
import org.jooq.meta.TableDefinition;

/** A table or view whose columns have the standard names of their types, which jOOQ knows. */
final class GeneratedTable extends AbstractTableDefinition {
    GeneratedTable(TableDefinition found) {
        super(
                found.getSchema(),
                found.getName(),
                found.getComment(),
                found.getTableOptions().type(),
                null);
    }

    @Override
    protected List<ColumnDefinition> getElements0() throws SQLException {
        List<ColumnDefinition> columns = new ArrayList<>();
        try (ResultSet column = getDatabase()
                .getConnection()
                .getMetaData()
                .getColumns(null, NamePattern.exactly(getSchema().getName()), NamePattern.exactly(getName()), "%")) {
            while (column.next()) {
                columns.add(new DefaultColumnDefinition(
                        this,
                        column.getString("COLUMN_NAME"),
                        column.getInt("ORDINAL_POSITION"),
                        type(column),
                        column.getString("IS_AUTOINCREMENT").equals("YES"),
                        column.getString("REMARKS")));
            }
        }
        return columns;
    }

    private DataTypeDefinition type(ResultSet column) throws SQLException {
        String name = column.getString("TYPE_NAME");
        DataType<?> type = switch (name) {
            case "DATETIME" -> SQLDataType.TIMESTAMP;
            case "TIMESTAMPTZ" -> SQLDataType.TIMESTAMPWITHTIMEZONE;
            case "STRING", "IPV4", "IPV6" -> SQLDataType.VARCHAR;
            case "JSON", "VARIANT" -> SQLDataType.JSON;
            case "LARGEINT" -> SQLDataType.DECIMAL_INTEGER;
            case "INT" -> SQLDataType.INTEGER;
            case "FLOAT" -> SQLDataType.REAL;
            default -> null;
        };
        int size = column.getInt("COLUMN_SIZE");
        int digits = column.getInt("DECIMAL_DIGITS");
        boolean decimal = column.getInt("DATA_TYPE") == Types.DECIMAL;
        return new DefaultDataTypeDefinition(
                getDatabase(),
                getSchema(),
                type == null ? name : type.getTypeName(),
                name.endsWith("CHAR") ? size : 0,
                decimal ? size : digits,
                decimal ? digits : 0,
                column.getString("IS_NULLABLE").equals("YES"),
                column.getString("COLUMN_DEF"),
                (Name) null);
    }
}
