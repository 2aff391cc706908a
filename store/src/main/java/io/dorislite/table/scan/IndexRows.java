package io.dorislite.table.scan;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.PartitionExtent;
import io.dorislite.catalog.PartitionList;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.segment.ColumnStatistics;
import io.dorislite.segment.StoredColumn;
import io.dorislite.type.DataType;
import io.dorislite.type.value.ValueSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The input of a scan: an index's rows in some partitions, or the rows that a change added or removed. */
public final class IndexRows {
    private final Index index;
    private final List<Integer> partitionColumns;

    /** Equal keys merge within a partition, never across partitions. A table's own list is kept, since it prunes fast. */
    private final List<Partition> partitions;

    private volatile @Nullable Pruner lastPruner;

    private IndexRows(Index index, List<Integer> partitionColumns, List<Partition> partitions) {
        this.index = index;
        this.partitionColumns = partitionColumns;
        this.partitions = partitions;
    }

    public static IndexRows of(Table table, Index index) {
        return of(table, index, table.partitions());
    }

    public static IndexRows of(Table table, Index index, Collection<Partition> partitions) {
        boolean isBase = index.id() == table.base().id();
        return new IndexRows(
                index,
                isBase ? table.definition().partitioning().columnIds() : List.of(),
                partitions instanceof PartitionList all ? all : List.copyOf(partitions));
    }

    /** Wraps a list of rowsets, oldest first, for each partition. Partition pruning does not apply to them. */
    public static IndexRows ofRowsets(Index index, List<List<Rowset>> partitions) {
        return new IndexRows(
                index,
                List.of(),
                partitions.stream()
                        .map(rowsets ->
                                Partition.empty(0, "", PartitionExtent.REST).withRowsets(index.id(), rowsets))
                        .toList());
    }

    /** Returns the same rows with extra columns for VARIANT paths; see {@link Index#withPaths}. */
    public IndexRows withPaths(Map<Column, StoredColumn> paths) {
        return new IndexRows(index.withPaths(paths), partitionColumns, partitions);
    }

    /** Returns the types found at each path of a VARIANT column, even in deleted rows. A null has the type NULL. */
    public SortedMap<String, Set<DataType>> paths(int columnId, int mostPaths) {
        SortedMap<String, Set<DataType>> paths = new TreeMap<>();
        rowsets()
                .forEach(rowset -> rowset.segment().forEachPath(columnId, (name, type) -> {
                    if (paths.size() < mostPaths || paths.containsKey(name)) {
                        paths.computeIfAbsent(name, unused -> new HashSet<>()).add(type);
                    }
                }));
        return paths;
    }

    public Index index() {
        return index;
    }

    /** Counts the live rows. Rows of an aggregate index are counted before merging. */
    public long count() {
        if (partitions instanceof PartitionList all) {
            return all.rows(index.id());
        }
        long rows = 0;
        for (Partition partition : partitions) {
            rows += partition.rows(index.id());
        }
        return rows;
    }

    /** Returns the mean size of a stored row, as encoded. */
    public long bytesPerRow() {
        long bytes = 0;
        long rows = 0;
        for (List<Rowset> tablet : tablets(Map.of())) {
            for (Rowset rowset : tablet) {
                bytes += rowset.segment().bytes();
                rows += rowset.segment().rows();
            }
        }
        return bytes / Math.max(1, rows);
    }

    public boolean isEmpty() {
        return rowsets().allMatch(rowset -> rowset.liveRows() == 0);
    }

    /** Estimates how many rows a scan with these filters would read after pruning. */
    public long estimate(Map<Integer, ValueSet> filters) {
        Pruner pruner = pruner(filters);
        long rows = 0;
        for (List<Rowset> rowsets : tablets(filters)) {
            for (Rowset rowset : rowsets) {
                rows += Math.min(
                        rowset.liveRows(),
                        pruner.ranges(rowset.segment(), needsMerge(rowsets)).rows());
            }
        }
        return rows;
    }

    public ColumnStatistics statistics(int columnId) {
        return ColumnStatistics.of(rowsets().map(Rowset::segment).toList(), index.stored(columnId));
    }

    /** A scan often follows an estimate with the same filters, and then reuses that estimate's key searches. */
    Pruner pruner(Map<Integer, ValueSet> filters) {
        Pruner pruner = lastPruner;
        if (pruner == null || !pruner.filters().equals(filters)) {
            pruner = new Pruner(index, filters);
            lastPruner = pruner;
        }
        return pruner;
    }

    boolean needsMerge(List<Rowset> tablet) {
        return index.model() == KeyModel.AGGREGATE && tablet.size() > 1;
    }

    /** Prunes partitions by the filters, and returns for each remaining one its rowsets that have live rows. */
    List<List<Rowset>> tablets(Map<Integer, ValueSet> filters) {
        List<ValueSet> sets = new ArrayList<>();
        boolean unfiltered = true;
        for (int columnId : partitionColumns) {
            ValueSet set = filters.getOrDefault(columnId, ValueSet.ALL);
            sets.add(set);
            unfiltered &= set.isAll();
        }
        List<List<Rowset>> left = new ArrayList<>();
        for (Partition partition :
                !unfiltered && partitions instanceof PartitionList all ? all.matching(sets) : partitions) {
            List<Rowset> rowsets = partition.rowsets(index.id());
            if (!rowsets.isEmpty() && (unfiltered || partition.extent().mayHold(sets))) {
                List<Rowset> live = new ArrayList<>();
                for (Rowset rowset : rowsets) {
                    if (rowset.liveRows() > 0) {
                        live.add(rowset);
                    }
                }
                left.add(live);
            }
        }
        return left;
    }

    private Stream<Rowset> rowsets() {
        return partitions.stream().flatMap(partition -> partition.rowsets(index.id()).stream());
    }
}
