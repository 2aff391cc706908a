package io.dorislite.sql.ast;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One clause of an ALTER TABLE that changes columns, indexes, comments or properties. Several may share a statement. */
public sealed interface Alteration {
    /** A column's new position: AFTER the named column, or FIRST if {@code after} is null. */
    record Place(@Nullable String after) {}

    record AddColumn(
            ColumnDefinition column,
            boolean ifNotExists,
            @Nullable Place place) implements Alteration {}

    record DropColumn(String name, boolean ifExists) implements Alteration {}

    /** ALTER COLUMN, which changes one part of a column's definition. */
    record AlterColumn(String name, UnaryOperator<ColumnDefinition> change) implements Alteration {}

    record ModifyColumn(ColumnDefinition column, @Nullable Place place) implements Alteration {}

    record CommentColumn(String name, String comment) implements Alteration {}

    /** ALTER TABLE ... ORDER BY, which lists all the columns in their new order. */
    record Reorder(List<String> columns) implements Alteration {}

    /**
     * ADD INDEX, or an INDEX clause of CREATE TABLE.
     *
     * @param kind BITMAP, INVERTED, NGRAM_BF, ANN, or BTREE, the only one that may have several columns
     */
    record AddIndex(
            String name,
            boolean ifNotExists,
            List<String> columns,
            String kind,
            Map<String, String> properties,
            String comment)
            implements Alteration {}

    record DropIndex(String name, boolean ifExists) implements Alteration {}

    /** BUILD INDEX of the named index, or of all the table's indexes if the name is null. */
    record BuildIndex(@Nullable String name) implements Alteration {}

    record CommentTable(String comment) implements Alteration {}

    record SetProperties(Map<String, String> properties) implements Alteration {}
}
