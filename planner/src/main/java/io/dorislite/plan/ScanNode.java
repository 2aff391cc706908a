package io.dorislite.plan;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.Table;
import io.dorislite.segment.StoredColumn;
import io.dorislite.table.scan.IndexRows;
import io.dorislite.table.scan.Scan;
import io.dorislite.type.DataType;
import io.dorislite.type.value.ValueSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** A scan of some columns of one index of a table (the base index, a rollup or a materialized view), as of one snapshot. */
public final class ScanNode extends Node {
    /** Identifies a row of a duplicate or unique table, for UPDATE and DELETE. */
    public static final Column ROW_ID =
            Column.of(Scan.ROW_ID, "__DORIS_ROW_ID__", DataType.BIGINT, false).asHidden();

    /**
     * The index and partitions to scan, compared by identity. If {@code rows} is given, those rows are read instead of the
     * stored ones: they are a write's delta during view maintenance, or the stored rows extended by VARIANT paths.
     */
    public static final class Source {
        private final Table table;
        private final Index index;
        private final List<Partition> partitions;
        private final @Nullable IndexRows rows;

        public Source(Table table, Index index, List<Partition> partitions, @Nullable IndexRows rows) {
            this.table = table;
            this.index = index;
            this.partitions = partitions;
            this.rows = rows;
        }
    }

    private final Source source;
    private final List<Column> columns;
    private final boolean merged;

    public ScanNode(RelOptCluster cluster, Source source, List<Column> columns, boolean merged) {
        super(cluster, List.of(), columns.stream().map(Column::type).toList());
        this.source = source;
        this.columns = List.copyOf(columns);
        this.merged = merged;
    }

    public static ScanNode of(
            RelOptCluster cluster, Table table, Index index, List<Partition> partitions, List<Column> columns) {
        return new ScanNode(cluster, new Source(table, index, partitions, null), columns, true);
    }

    public Source source() {
        return source;
    }

    public Table table() {
        return source.table;
    }

    public Index index() {
        return source.index;
    }

    public List<Partition> partitions() {
        return source.partitions;
    }

    public List<Column> storedColumns() {
        return columns;
    }

    public boolean readsBase() {
        return source.index.id() == source.table.base().id();
    }

    /** Whether the scan must merge the rows of an aggregate table that have equal keys. */
    public boolean merges() {
        return merged && source.index.model() == KeyModel.AGGREGATE;
    }

    public IndexRows rows() {
        return source.rows != null ? source.rows : IndexRows.of(source.table, source.index, source.partitions);
    }

    /** For each column id, the values that the conjuncts allow. The conjuncts refer to this node's columns. */
    public Map<Integer, ValueSet> rangesOf(List<RexNode> conjuncts) {
        Map<Integer, ValueSet> byId = new HashMap<>();
        Conditions.columnValues(conjuncts)
                .forEach((column, values) -> byId.put(columns.get(column).id(), values));
        byId.remove(Scan.ROW_ID);
        return byId;
    }

    /** Partition pruning: the scanned partitions of a base index whose bounds the conjuncts do not rule out. */
    public List<Partition> partitionsFor(List<RexNode> conjuncts) {
        if (source.table.definition().partitioning().kind() == Partitioning.Kind.NONE) {
            return source.partitions;
        }
        List<Partition> ofTable = source.table.partitionsMatching(rangesOf(conjuncts));
        if (Identity.same(source.partitions, source.table.partitions())) {
            return ofTable;
        }
        Set<Long> matching = ofTable.stream().map(Partition::id).collect(Collectors.toSet());
        return source.partitions.stream()
                .filter(partition -> matching.contains(partition.id()))
                .toList();
    }

    public ScanNode withPartitions(List<Partition> partitions) {
        return new ScanNode(
                getCluster(), new Source(source.table, source.index, partitions, source.rows), columns, merged);
    }

    /** The same scan, reading other rows of its index. */
    public ScanNode withRows(IndexRows rows) {
        return new ScanNode(
                getCluster(), new Source(source.table, source.index, source.partitions, rows), columns, merged);
    }

    /** A scan of the same columns over all partitions of another version of the table. */
    public ScanNode ofWhole(Table table) {
        return new ScanNode(getCluster(), new Source(table, source.index, table.partitions(), null), columns, merged);
    }

    /** Estimates how many stored rows are read after pruning by the conjuncts, which refer to this node's columns. */
    public long rowsToRead(List<RexNode> conjuncts) {
        return rows().estimate(rangesOf(Placeholders.sampled(conjuncts)));
    }

    /** The same scan with more columns, each read from a path of a VARIANT column. */
    public ScanNode withPaths(Map<Column, StoredColumn> paths) {
        Source wider = new Source(source.table, source.index, source.partitions, rows().withPaths(paths));
        return new ScanNode(getCluster(), wider, Rex.concat(columns, List.copyOf(paths.keySet())), merged);
    }

    /** The same scan without merging equal keys. It is valid only if the plan above gives the same result either way. */
    public ScanNode unmerged() {
        return new ScanNode(getCluster(), source, columns, false);
    }

    @Override
    public Node with(List<? extends RelNode> newInputs, List<RexNode> newExpressions) {
        return this;
    }

    /** Two references to a table have different sources, but read the same rows if they are of one version of it. */
    @Override
    public Object signature() {
        record Version(Table table) {
            @Override
            public boolean equals(@Nullable Object other) {
                return other instanceof Version version && Identity.same(table, version.table);
            }

            @Override
            public int hashCode() {
                return System.identityHashCode(table);
            }
        }
        List<Long> partitions = source.partitions.stream().map(Partition::id).toList();
        return source.rows != null
                ? super.signature()
                : List.of(new Version(source.table), source.index.id(), partitions, columns, merged);
    }

    @Override
    Object settings() {
        return List.of(source, columns, merged);
    }
}
