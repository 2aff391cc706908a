package io.dorislite.commit;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.FullHeap;
import io.dorislite.log.NewSegments;
import io.dorislite.table.RowId;
import io.dorislite.table.WriteResources;
import io.dorislite.table.merge.MergePolicy;
import io.dorislite.table.merge.RowsetMerge;
import io.dorislite.table.scan.KeyLookup;
import io.dorislite.table.write.AutoPartitions;
import io.dorislite.table.write.PartitionRouter;
import io.dorislite.table.write.SortingWriter;
import io.dorislite.table.write.Tablets;
import io.dorislite.table.write.Tombstones;
import io.dorislite.table.write.Upserts;
import io.dorislite.vector.Batch;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A private, uncommitted catalog that receives writes. Statements, view maintenance and view builds all write through
 * one. If a call throws, the write set must be discarded. Thread-safe.
 */
public final class WriteSet {
    /** The most rows that a writer merges itself; larger merges are left to background compaction. */
    private static final int MOST_ROWS_TO_MERGE = 1 << 15;

    private final Committer committer;
    private final Catalog initial;
    private final NewSegments created;
    private final WriteResources resources;
    private final Set<Long> writtenTables;
    private final Set<WriteTarget> appendedTo = new HashSet<>();

    /** The tablets appended to since the last call of {@link #mergeRecentRowsets}. */
    private final Set<WriteTarget> recentlyAppendedTo = new HashSet<>();

    private final List<Rowset> mergedInputs = new ArrayList<>();
    private final List<RowWriter> writers = new ArrayList<>();
    private final Runnable closeEachWriter = this::closeEachWriter;

    /** Deleted rows not yet applied to {@link #catalog}, by rowset id. Batching avoids a bitmap copy per delete. */
    private final Map<WriteTarget, Map<Long, RoaringBitmap>> marks = new HashMap<>();

    private Catalog catalog;
    private boolean keepsPartitionIds;
    private Set<Long> pendingTables = Set.of();

    WriteSet(
            Committer committer,
            Catalog catalog,
            Set<Long> writtenTables,
            NewSegments created,
            Cancellation cancellation) {
        this.committer = committer;
        this.catalog = catalog;
        initial = catalog;
        this.writtenTables = new HashSet<>(writtenTables);
        this.created = created;
        resources = committer.resources(created, cancellation);
    }

    /** Returns the catalog with all writes so far. Its rows stay readable until the statement ends. */
    public synchronized Catalog catalog() {
        Map<WriteTarget, Map<Long, RoaringBitmap>> pending = Map.copyOf(marks);
        marks.clear();
        pending.forEach(this::applyMarks);
        return catalog;
    }

    public Cancellation cancellation() {
        return resources.cancellation();
    }

    /** Returns whether the transaction has written to the table, in which case its views are stale until commit. */
    public synchronized boolean hasWritten(long tableId) {
        return writtenTables.contains(tableId);
    }

    /** During a commit, the tables whose writes have yet to be applied to this write set. */
    public synchronized Set<Long> pendingTables() {
        return pendingTables;
    }

    synchronized void setPendingTables(Set<Long> tableIds) {
        pendingTables = tableIds;
    }

    public RowWriter append(WriteTarget target) {
        return append(target, null);
    }

    /** Returns a writer that rejects rows which belong outside {@code onlyPartitions}, unless that is null. */
    public synchronized RowWriter append(WriteTarget target, @Nullable Set<Long> onlyPartitions) {
        Table table = catalog().table(target.tableId());
        Index index = table.definition().index(target.indexId());
        WriteTarget place = narrow(table, target);
        PartitionRouter router = place.partitionId() == WriteTarget.ALL_PARTITIONS ? new PartitionRouter(table) : null;
        SortingWriter.Routing routing = router == null
                ? (rows, ids) -> Arrays.fill(ids, place.partitionId())
                : (rows, ids) -> router.route(rows, onlyPartitions, committer::newId, ids);
        RowWriter writer = new RowWriter(
                new SortingWriter(table.definition(), index, routing, router == null, resources),
                written -> attach(target, router == null ? List.of() : router.created(), written));
        writers.add(writer);
        return writer;
    }

    /** Appends rowsets whose segments belong to {@code owner} until they are committed. See {@link StagedLoad}. */
    synchronized void adopt(
            NewSegments owner, WriteTarget target, List<Partition> newPartitions, List<SortingWriter.Written> rowsets) {
        created.borrowFrom(owner);
        attach(target, newPartitions, rowsets);
    }

    /** Deletes rows by the {@code Scan.ROW_ID} values that this statement has read. An id may occur twice. */
    public synchronized void deleteRows(WriteTarget target, Vector rowIds) {
        if (catalog.table(target.tableId()).definition().index(target.indexId()).model() == KeyModel.AGGREGATE) {
            throw new IllegalArgumentException("Rows of an aggregate index are deleted by key");
        }
        long[] ids = ((LongVector) rowIds.flat()).values();
        for (int i = 0; i < rowIds.size(); ) {
            long rowset = RowId.rowset(ids[i]);
            RoaringBitmap rows = marksOf(target, rowset);
            for (; i < rowIds.size() && RowId.rowset(ids[i]) == rowset; i++) {
                rows.add(RowId.row(ids[i]));
            }
        }
    }

    /** Deletes the rows with these keys from a unique or aggregate index. Absent keys are ignored. */
    public synchronized void deleteKeys(WriteTarget target, Batch keys) {
        lookUp(target, keys).forEach(lookup -> lookup.addRowsTo(rowsetId -> marksOf(target, rowsetId)));
    }

    /** Looks up keys in a unique or aggregate index, and returns the given columns of their merged rows. */
    public synchronized KeyLookup.Result lookup(WriteTarget target, Batch keys, int[] columnIds) {
        Index index = catalog().table(target.tableId()).definition().index(target.indexId());
        return KeyLookup.Result.of(lookUp(target, keys), index, columnIds, resources.mergers());
    }

    /** Returns for each key how many bytes {@link #lookup} would read of these columns, whose layout must be BYTES. */
    public synchronized long[] valueBytes(WriteTarget target, Batch keys, List<Column> columns) {
        long[] bytes = new long[keys.rows()];
        for (KeyLookup lookup : lookUp(target, keys)) {
            columns.forEach(column -> lookup.addValueBytes(column, bytes));
        }
        return bytes;
    }

    /** For each key that has an unexpired tombstone, puts its sequence value in the key's row of {@code sequences}. */
    public synchronized void readTombstones(long tableId, Batch keys, FlatVector sequences) {
        Table table = catalog().table(tableId);
        Tombstones tombstones = committer.tombstones(table.definition());
        if (tombstones == null) {
            return;
        }
        int[] ids = tombstones.index().columns().stream()
                .skip(tombstones.index().keyCount())
                .mapToInt(Column::id)
                .toArray();
        KeyLookup.Result found = lookup(WriteTarget.of(table).tombstones(), keys, ids);
        long[] times = ((LongVector) found.rows().column(1).flat()).values();
        int[] unexpired = IntStream.range(0, found.rows().rows())
                .filter(row -> !tombstones.hasExpired(times[row]))
                .toArray();
        FlatVector values = FlatVector.create(sequences.layout());
        values.gather(found.rows().column(0).flat(), unexpired, unexpired.length);
        sequences.scatter(
                values,
                Arrays.stream(unexpired).map(row -> found.keyRows()[row]).toArray());
    }

    /** Empties partitions in all of the table's indexes. */
    public synchronized void truncate(long tableId, Collection<Long> partitionIds) {
        Set<Long> ids = Set.copyOf(partitionIds);
        change(tableId, partition -> ids.contains(partition.id()) ? partition.truncated() : partition);
    }

    /** Empties the target. Emptying the base index also empties the table's other indexes. */
    public synchronized void truncate(WriteTarget target) {
        boolean isBase = catalog.table(target.tableId()).base().id() == target.indexId();
        change(target.tableId(), partition -> {
            if (!includes(target, partition)) {
                return partition;
            }
            return isBase ? partition.truncated() : partition.withRowsets(target.indexId(), List.of());
        });
    }

    /** Undoes this statement's writes to some partitions, given their versions from before the statement. */
    public synchronized void restore(long tableId, Map<Long, Partition> partitionsById) {
        change(tableId, partition -> partitionsById.getOrDefault(partition.id(), partition));
    }

    /**
     * Makes the commit fail with a conflict if another transaction creates the same automatic partition first. A writer
     * that records partition ids needs this, since its rows would otherwise move to a partition with another id.
     */
    public synchronized void keepPartitionIds() {
        keepsPartitionIds = true;
    }

    synchronized boolean keepsPartitionIds() {
        return keepsPartitionIds;
    }

    /** Reserves {@code count} consecutive values and returns the first. They stay used even if the statement fails. */
    public synchronized long takeAutoIncrement(long tableId, int count) {
        return committer.autoIncrements().take(catalog.table(tableId), count);
    }

    /** Advances the AUTO_INCREMENT counter past a value that the user supplied. */
    public synchronized void raiseAutoIncrement(long tableId, long given) {
        committer.autoIncrements().raise(catalog.table(tableId), given);
    }

    /** Replaces the SQL or attributes of a view that is a table of its own. It must read the same tables as before. */
    public synchronized void redefineView(long tableId, ViewDefinition view) {
        Table table = catalog().table(tableId);
        put(table.withIndex(table.base().withView(view)));
    }

    /** Empties a view's index, and replaces its layout with that of {@code index}, which has the same id. */
    public synchronized void replaceView(long tableId, Index index) {
        truncate(new WriteTarget(tableId, index.id(), WriteTarget.ALL_PARTITIONS));
        put(catalog().table(tableId).withIndex(index));
    }

    /** Adds an empty index for a view's hidden state. {@code definition} is given the index's id. */
    public synchronized void addState(long tableId, LongFunction<Index> definition) {
        put(catalog().table(tableId).withIndex(definition.apply(committer.newId())));
    }

    public synchronized void dropState(long tableId, long indexId) {
        put(catalog().table(tableId).withoutIndex(indexId));
        appendedTo.removeIf(tablet -> tablet.indexId() == indexId);
        recentlyAppendedTo.removeIf(tablet -> tablet.indexId() == indexId);
    }

    synchronized Set<Long> writtenTables() {
        return Set.copyOf(writtenTables);
    }

    synchronized void put(Table table) {
        catalog = catalog().with(table);
        writtenTables.add(table.id());
    }

    /** The new catalog must be derived from {@link #catalog}. */
    synchronized void replaceCatalog(Catalog changed) {
        catalog = changed;
    }

    /** Returns the rowsets of earlier statements that {@link #mergeSmallRowsets} replaced. They are needed while the statement can be undone. */
    synchronized List<Rowset> mergedInputs() {
        return List.copyOf(mergedInputs);
    }

    /** Closes all writers, discarding the rows of those that were not finished. Never fails for lack of memory. */
    void closeWriters() {
        FullHeap.cleanUp(closeEachWriter);
    }

    private void closeEachWriter() {
        for (RowWriter writer = takeWriter(); writer != null; writer = takeWriter()) {
            writer.close();
        }
    }

    private synchronized @Nullable RowWriter takeWriter() {
        return writers.isEmpty() ? null : writers.remove(writers.size() - 1);
    }

    synchronized Set<WriteTarget> appendedTo() {
        return Set.copyOf(appendedTo);
    }

    /**
     * Merges small rowsets where that has become due, so that a statement need not read one for each statement before
     * it. This changes row ids, so it may be called only between statements.
     */
    public synchronized void mergeRecentRowsets() {
        mergeSmallRowsets(recentlyAppendedTo, false);
        recentlyAppendedTo.clear();
    }

    /**
     * Merges the small uncommitted rowsets at the end of each tablet, so that many small writes commit as one rowset.
     * This changes row ids. Before a commit it merges all that it can; earlier, it follows the {@link MergePolicy}.
     */
    synchronized void mergeSmallRowsets(Set<WriteTarget> tablets, boolean beforeCommit) {
        for (WriteTarget tablet : tablets) {
            Table table = catalog().table(tablet.tableId());
            Index index = table.definition().index(tablet.indexId());
            List<Rowset> rowsets = rowsets(table, tablet);
            int first = firstToMerge(rowsets);
            List<Rowset> inputs = beforeCommit
                    ? MergePolicy.all(table.definition(), index, rowsets, first)
                    : MergePolicy.due(table.definition(), index, rowsets, first);
            if (inputs.isEmpty()) {
                continue;
            }
            try {
                List<Rowset> merged = RowsetMerge.run(table.definition(), index, inputs, resources)
                        .applyTo(rowsets)
                        .orElseThrow();
                catalog = catalog.with(table.with(partition(table, tablet).withRowsets(index.id(), merged)));
                if (!beforeCommit) {
                    inputs.forEach(input -> release(tablet, input));
                }
            } catch (DatabaseException e) {
                // Even a few rows can be too long to merge in memory. Their rowsets then stay separate.
                if (e.code() != ErrorCode.MEMORY_EXHAUSTED) {
                    throw e;
                }
            }
        }
    }

    /** Frees a merged rowset now if this write set made it. An earlier one is kept, in case these writes are undone. */
    private void release(WriteTarget tablet, Rowset merged) {
        boolean isEarlier =
                initial.findTable(tablet.tableId()).flatMap(table -> table.findPartition(tablet.partitionId())).stream()
                        .flatMap(partition -> partition.rowsets(tablet.indexId()).stream())
                        .anyMatch(rowset -> rowset.id() == merged.id());
        if (isEarlier) {
            mergedInputs.add(merged);
        } else {
            created.abandon(merged.segment());
        }
    }

    private int firstToMerge(List<Rowset> rowsets) {
        int first = rowsets.size();
        for (int rows = 0; first > 0 && created.contains(rowsets.get(first - 1)); first--) {
            rows += rowsets.get(first - 1).segment().rows();
            if (rows > MOST_ROWS_TO_MERGE) {
                break;
            }
        }
        return first;
    }

    private synchronized void attach(
            WriteTarget target, List<Partition> newPartitions, List<SortingWriter.Written> written) {
        if (!newPartitions.isEmpty()) {
            put(AutoPartitions.add(catalog().table(target.tableId()), newPartitions));
        }
        for (SortingWriter.Written rows : written) {
            WriteTarget tablet = target.in(rows.partitionId());
            if (rows instanceof SortingWriter.Sorted sorted) {
                attach(tablet, sorted.rowset());
            } else {
                replaceWithTotals(tablet, (SortingWriter.Overflow) rows);
            }
        }
        // Delete signs are applied last, so that a delete also beats lower sequence values that come later in the load.
        Index index = catalog.table(target.tableId()).definition().index(target.indexId());
        for (SortingWriter.Written rows : written) {
            if (rows instanceof SortingWriter.Sorted sorted) {
                RoaringBitmap requests = Upserts.deleteRequests(index, sorted.rowset());
                if (!requests.isEmpty()) {
                    leaveTombstones(
                            target.in(rows.partitionId()), sorted.rowset().id(), requests);
                    marksOf(target, sorted.rowset().id()).or(requests);
                }
            }
        }
    }

    /** Writes tombstones for deletes. One that lost to a greater sequence value is already marked, and gets none. */
    private void leaveTombstones(WriteTarget tablet, long rowsetId, RoaringBitmap deleteRequests) {
        Table table = catalog.table(tablet.tableId());
        Tombstones tombstones = committer.tombstones(table.definition());
        if (tombstones == null) {
            return;
        }
        Rowset stored = rowsets(table, tablet).stream()
                .filter(rowset -> rowset.id() == rowsetId)
                .findFirst()
                .orElseThrow();
        try (RowWriter writer = append(tablet.tombstones())) {
            tombstones.forDeletes(stored.only(RoaringBitmap.andNot(deleteRequests, stored.deleted())), writer::write);
            writer.finish();
        }
    }

    private void attach(WriteTarget tablet, Rowset rowset) {
        Table table = catalog().table(tablet.tableId());
        Index index = table.definition().index(tablet.indexId());
        Partition partition = partition(table, tablet);
        List<Rowset> deletedKeys = partition.rowsets(Index.TOMBSTONES);
        Rowset added = rowset;
        if (index.id() == table.base().id() && !deletedKeys.isEmpty()) {
            Tombstones tombstones = requireNonNull(committer.tombstones(table.definition()));
            added = rowset.without(tombstones.lateRows(deletedKeys, rowset, cancellation()));
            partition = partition.withRowsets(
                    Index.TOMBSTONES, tombstones.withoutKeysOf(deletedKeys, List.of(added), cancellation()));
        }
        List<Rowset> rowsets =
                Tablets.append(table.definition(), index, rowsets(table, tablet), List.of(added), cancellation());
        put(table.with(written(table, partition, index.id(), rowsets)));
        appendedTo.add(tablet);
        recentlyAppendedTo.add(tablet);
    }

    /** Handles a load whose partial sums overflow on their own, by replacing the stored rows with the new totals. */
    private void replaceWithTotals(WriteTarget tablet, SortingWriter.Overflow overflow) {
        TableDefinition table = catalog().table(tablet.tableId()).definition();
        int[] columnIds = table.base().columns().stream().mapToInt(Column::id).toArray();
        Batch stored = lookup(tablet, overflow.keys(), columnIds).rows();
        deleteKeys(tablet, overflow.keys());
        try (SortingWriter writer = new SortingWriter(
                table, table.base(), (rows, ids) -> Arrays.fill(ids, tablet.partitionId()), true, resources)) {
            writer.write(stored);
            writer.write(overflow.rows());
            for (SortingWriter.Written totals : writer.finish()) {
                if (totals instanceof SortingWriter.Overflow refused) {
                    throw refused.refusal();
                }
                attach(tablet, ((SortingWriter.Sorted) totals).rowset());
            }
        }
    }

    /** Looks up keys in each partition. Rows whose deletion is still pending in {@link #marks} are found too. */
    private List<KeyLookup> lookUp(WriteTarget target, Batch keys) {
        Table table = catalog.table(target.tableId());
        Index index = table.definition().index(target.indexId());
        if (index.model() == KeyModel.DUPLICATE) {
            throw new IllegalArgumentException("The keys of a duplicate index do not identify rows");
        }
        WriteTarget place = narrow(table, target);
        Map<Long, int[]> keyRows = place.partitionId() == WriteTarget.ALL_PARTITIONS
                ? new PartitionRouter(table).divide(keys)
                : Map.of(place.partitionId(), IntStream.range(0, keys.rows()).toArray());
        List<KeyLookup> lookups = new ArrayList<>();
        keyRows.forEach((partitionId, rows) ->
                lookups.add(KeyLookup.of(index, rowsets(table, target.in(partitionId)), keys, rows, cancellation())));
        return lookups;
    }

    private RoaringBitmap marksOf(WriteTarget target, long rowsetId) {
        writtenTables.add(target.tableId());
        return marks.computeIfAbsent(target, key -> new HashMap<>())
                .computeIfAbsent(rowsetId, key -> new RoaringBitmap());
    }

    private void applyMarks(WriteTarget target, Map<Long, RoaringBitmap> byRowset) {
        Table table = catalog.table(target.tableId());
        List<Partition> candidates = target.partitionId() == WriteTarget.ALL_PARTITIONS
                ? table.partitions()
                : table.findPartition(target.partitionId()).stream().toList();
        // A row id names no partition. The search starts with the newest, which are written most.
        for (int i = candidates.size() - 1; i >= 0 && !byRowset.isEmpty(); i--) {
            Partition partition = candidates.get(i);
            List<Rowset> rowsets = partition.rowsets(target.indexId());
            if (isAnyMarked(rowsets, byRowset)) {
                table = table.with(written(table, partition, target.indexId(), Tablets.without(rowsets, byRowset)));
            }
        }
        put(table);
        if (!byRowset.isEmpty()) {
            throw new IllegalArgumentException("Row ids name rowsets that " + target + " lacks: " + byRowset.keySet());
        }
    }

    private static boolean isAnyMarked(List<Rowset> rowsets, Map<Long, RoaringBitmap> byRowset) {
        for (Rowset rowset : rowsets) {
            if (byRowset.containsKey(rowset.id())) {
                return true;
            }
        }
        return false;
    }

    private void change(long tableId, UnaryOperator<Partition> change) {
        Table table = catalog().table(tableId);
        for (Partition partition : table.partitions()) {
            table = table.with(change.apply(partition));
        }
        put(table);
    }

    private static Partition written(Table table, Partition partition, long indexId, List<Rowset> rowsets) {
        Partition changed = partition.withRowsets(indexId, rowsets);
        return indexId == table.base().id() ? changed.withVersion(partition.version() + 1) : changed;
    }

    /**
     * Narrows the target to the only partition of an unpartitioned table. In a partitioned table, a view's target must
     * already name a partition, because the view may lack the partition columns by which rows are routed.
     */
    private static WriteTarget narrow(Table table, WriteTarget target) {
        if (table.definition().partitioning().kind() == Partitioning.Kind.NONE) {
            return target.in(table.partitions().get(0).id());
        }
        if (target.partitionId() == WriteTarget.ALL_PARTITIONS
                && target.indexId() != table.base().id()
                && target.indexId() != Index.TOMBSTONES) {
            throw new IllegalArgumentException("Rows of a view's index cannot be routed to partitions");
        }
        return target;
    }

    private static boolean includes(WriteTarget target, Partition partition) {
        return target.partitionId() == WriteTarget.ALL_PARTITIONS || target.partitionId() == partition.id();
    }

    private static Partition partition(Table table, WriteTarget tablet) {
        return table.findPartition(tablet.partitionId())
                .orElseThrow(() -> ErrorCode.UNKNOWN_OBJECT.exception(
                        "A partition of table `" + table.name() + "` has been dropped"));
    }

    private static List<Rowset> rowsets(Table table, WriteTarget tablet) {
        return partition(table, tablet).rowsets(tablet.indexId());
    }
}
