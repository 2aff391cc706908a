package io.dorislite.command.show;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.command.TableDescription;
import io.dorislite.command.define.SecondaryIndexes;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Alteration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * One column of a table's unique key or of a secondary index, as MySQL's listings show it. The key of a unique or
 * aggregate table is listed as its primary key, since that is how tools identify a row.
 *
 * @param position the column's place in the index, from 1
 */
record IndexedColumn(
        String index,
        boolean isKey,
        int position,
        TableDescription.Field field,
        String kind,
        String comment,
        String properties) {
    static final String PRIMARY = "PRIMARY";

    static List<IndexedColumn> of(TableDescription table, Catalog catalog) {
        List<IndexedColumn> columns = new ArrayList<>();
        for (TableDescription.Field field : table.columns()) {
            int position = table.uniqueKey().indexOf(field.name());
            if (position >= 0) {
                columns.add(new IndexedColumn(PRIMARY, true, position + 1, field, "SORTED", "", ""));
            }
        }
        columns.sort(Comparator.comparingInt(IndexedColumn::position));
        if (table.kind() == TableDescription.Kind.TABLE) {
            Index base = catalog.table(table.schema(), table.name()).base();
            for (Alteration.AddIndex index : SecondaryIndexes.of(base.columns())) {
                for (TableDescription.Field field : table.columns()) {
                    int position = index.columns().indexOf(field.name());
                    if (position >= 0) {
                        columns.add(new IndexedColumn(
                                index.name(),
                                false,
                                position + 1,
                                field,
                                index.kind(),
                                index.comment(),
                                Quoting.properties(index.properties())));
                    }
                }
            }
        }
        return columns;
    }
}
