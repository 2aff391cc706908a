package io.dorislite.lease;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.log.CatalogSnapshot;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Cuts out the small catalogs that workers get. They have no users, resources or ordinary views. */
final class SplitCatalogs {
    private SplitCatalogs() {}

    static Catalog of(Collection<Table> tables) {
        Catalog catalog = Catalog.EMPTY;
        for (Table table : tables) {
            String database = table.definition().database();
            catalog = catalog.findDatabase(database).isPresent() ? catalog : catalog.withDatabase(database);
        }
        return catalog.withTables(tables);
    }

    /** Returns the table with all its partitions, but with no rows, and no index beside its base and the given one. */
    static Table withoutRows(Table table, Index index) {
        return with(
                table,
                index,
                table.partitions().stream()
                        .map(partition -> with(partition, Map.of()))
                        .toList());
    }

    static Table with(Table table, Index index, List<Partition> partitions) {
        List<Index> indexes = index.id() == table.base().id() ? List.of(index) : List.of(table.base(), index);
        return new Table(table.definition().withIndexes(indexes), partitions, table.nextAutoIncrement());
    }

    static Partition with(Partition partition, Map<Long, List<Rowset>> tablets) {
        return new Partition(
                partition.id(),
                partition.name(),
                partition.extent(),
                null,
                partition.version(),
                partition.truncations(),
                tablets);
    }

    static byte[] encodeSchema(Catalog withoutRows) {
        return CatalogSnapshot.encode(withoutRows, 0, segment -> {
            throw new IllegalArgumentException("The catalog has rows");
        });
    }
}
