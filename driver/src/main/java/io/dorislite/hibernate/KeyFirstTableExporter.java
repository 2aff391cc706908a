package io.dorislite.hibernate;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.dialect.Dialect;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Table;
import org.hibernate.tool.schema.internal.StandardTableExporter;

/** Writes CREATE TABLE with the key's columns first, as doris-lite requires. Hibernate orders columns by their size. */
final class KeyFirstTableExporter extends StandardTableExporter {
    KeyFirstTableExporter(Dialect dialect) {
        super(dialect);
    }

    @Override
    public String[] getSqlCreateStrings(Table table, Metadata metadata, SqlStringGenerationContext context) {
        if (table.hasPrimaryKey()) {
            Set<Column> columns = new LinkedHashSet<>();
            table.getPrimaryKey().getColumns().forEach(key -> columns.add(table.getColumn(key)));
            columns.addAll(table.getColumns());
            table.reorderColumns(List.copyOf(columns));
        }
        return super.getSqlCreateStrings(table, metadata, context);
    }
}
