package io.dorislite.command;

import io.dorislite.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table or view, as JDBC's metadata and information_schema show it.
 *
 * @param uniqueKey the columns whose values identify a row; none for a duplicate table or a view
 */
public record TableDescription(
        String schema,
        String name,
        Kind kind,
        String comment,
        List<Field> columns,
        List<String> uniqueKey,
        List<Index> indexes,
        List<ForeignKey> foreignKeys) {

    /** Describes a table that has no secondary indexes and no foreign keys. */
    public TableDescription(
            String schema, String name, Kind kind, String comment, List<Field> columns, List<String> uniqueKey) {
        this(schema, name, kind, comment, columns, uniqueKey, List.of(), List.of());
    }

    public TableDescription with(List<Index> indexes, List<ForeignKey> foreignKeys) {
        return new TableDescription(schema, name, kind, comment, columns, uniqueKey, indexes, foreignKeys);
    }

    /** A secondary index. */
    public record Index(String name, List<String> columns) {}

    /**
     * An informational foreign key, with the schema, table and columns that it references.
     *
     * @param toKey whether those columns are that table's unique key
     */
    public record ForeignKey(
            String name, List<String> columns, String schema, String table, List<String> referenced, boolean toKey) {}

    public enum Kind {
        TABLE,
        VIEW,
        MATERIALIZED_VIEW,
        SYSTEM_TABLE
    }

    /** One column. Its default value is SQL text. */
    public record Field(
            String name,
            DataType type,
            boolean nullable,
            @Nullable String defaultValue,
            boolean autoIncrement,
            boolean generated,
            String comment) {}
}
