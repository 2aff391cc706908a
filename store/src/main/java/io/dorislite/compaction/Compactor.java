package io.dorislite.compaction;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.PartitionList;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.StoragePolicy;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.commit.Committer;
import io.dorislite.commit.WriteTarget;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.HeldLocks;
import io.dorislite.error.Monitors;
import io.dorislite.log.Snapshot;
import io.dorislite.memory.Reservation;
import io.dorislite.schedule.Scheduler;
import io.dorislite.schedule.Scheduler.JobQueue;
import io.dorislite.segment.Segment;
import io.dorislite.table.merge.MergePolicy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the compactions that {@link MergePolicy} chooses, in the background or on request. Two background merges may run
 * at once, so that cumulative compaction of small rowsets goes on during a long base compaction.
 */
public final class Compactor {
    private static final System.Logger LOG = System.getLogger(Compactor.class.getName());
    private static final int THREADS = 2;
    private static final long MILLIS_BETWEEN_CANCEL_CHECKS = 20;

    /** Back-pressure: a writer that leaves a tablet with this many rowsets runs one merge itself. */
    private static final int ROWSETS_THAT_SLOW_WRITERS = 48;

    private final Committer committer;
    private final JobQueue jobs;

    /** The merges that are running, each of which has claimed its inputs. */
    private final List<Job> running = new ArrayList<>();

    /** The inputs of merges that found a damaged file. Background compaction skips them and merges newer rowsets. */
    private final Set<Long> suspect = ConcurrentHashMap.newKeySet();

    private volatile BiConsumer<Segment, Cancellation> beforeCommit = (segment, cancellation) -> {};

    /** Which rowsets to merge. Cold rowsets are kept apart from recent ones, or they would return to local disk. */
    private enum Scope {
        /** The merges that are due among local rowsets, which need no request to an object store. */
        RECENT,
        /** The merges that are due among cold rowsets. */
        COLD,
        /** All the merges that are due, local or cold, once the tablet's running merges have ended. */
        DUE,
        ALL
    }

    private final class Job {
        final Snapshot snapshot;
        final List<Rowset> inputs;
        final Set<Long> inputIds;
        final Runnable release = this::unclaim;

        Job(Snapshot snapshot, List<Rowset> inputs) {
            this.snapshot = snapshot;
            this.inputs = inputs;
            inputIds = inputs.stream().map(Rowset::id).collect(Collectors.toSet());
        }

        private void unclaim() {
            snapshot.close();
            synchronized (Compactor.this) {
                running.remove(this);
                Compactor.this.notifyAll();
            }
        }
    }

    public Compactor(Committer committer, Scheduler scheduler) {
        this.committer = committer;
        jobs = scheduler.newQueue("compaction", THREADS);
    }

    public static boolean isDisabledFor(TableDefinition table) {
        return Boolean.parseBoolean(table.properties().get("disable_auto_compaction"));
    }

    /** Schedules the merges that these changes have made due. */
    public void consider(List<Catalog.Difference> changes) {
        for (Catalog.Difference change : changes) {
            Table table = change.after();
            if (table == null || isDisabledFor(table.definition())) {
                continue;
            }
            boolean byWriter = change.before() != null;
            PartitionList before = change.before() == null
                    ? PartitionList.EMPTY
                    : change.before().partitions();
            for (PartitionList.Change changed : table.partitions().changedSince(before)) {
                Partition partition = changed.after();
                table.definition().indexes().forEach(index -> consider(table, partition, index, byWriter));
                if (!partition.rowsets(Index.TOMBSTONES).isEmpty()) {
                    consider(table, partition, table.definition().index(Index.TOMBSTONES), byWriter);
                }
            }
        }
    }

    private void consider(Table table, Partition partition, Index index, boolean byWriter) {
        List<Rowset> rowsets = partition.rowsets(index.id());
        WriteTarget tablet = new WriteTarget(table.id(), index.id(), partition.id());
        if (byWriter && rowsets.size() >= ROWSETS_THAT_SLOW_WRITERS) {
            mergeOnce(tablet, Scope.RECENT, jobs.cancellation());
        }
        // Tombstones may have expired while the database was closed.
        if (MergePolicy.mayBeDue(index, rowsets) || (!byWriter && index.id() == Index.TOMBSTONES)) {
            jobs.runUnlessQueued(tablet, () -> mergeInBackground(tablet));
        }
    }

    /** The rowsets of the table's tablets in which a merge may be due. */
    public static long backlog(Table table) {
        long rowsets = 0;
        for (Partition partition : table.partitions()) {
            for (Index index : table.definition().indexes()) {
                List<Rowset> tablet = partition.rowsets(index.id());
                rowsets += MergePolicy.mayBeDue(index, tablet) ? tablet.size() : 0;
            }
        }
        return rowsets;
    }

    /** The listener gets the output of each background merge before it is committed. No write waits for it. */
    public void beforeBackgroundCommit(BiConsumer<Segment, Cancellation> listener) {
        beforeCommit = listener;
    }

    private void mergeInBackground(WriteTarget tablet) {
        try {
            boolean merged = true;
            while (merged) {
                merged = Reservation.withoutWaiting(() -> mergeOnce(
                        tablet,
                        Scope.RECENT,
                        segment -> beforeCommit.accept(segment, jobs.cancellation()),
                        jobs.cancellation()));
            }
        } catch (DatabaseException e) {
            if (e.code() != ErrorCode.CANCELLED) {
                LOG.log(System.Logger.Level.WARNING, "A background compaction failed; no data was changed", e);
            }
        }
    }

    /**
     * Fully compacts a table and the views that read it: each tablet ends with as few rowsets as possible and no
     * deleted rows. The tombstones are dropped too, since they hold deleted keys.
     */
    public void compact(long tableId, Cancellation cancellation) {
        Table table = committer.catalog().table(tableId);
        if (table.partitions().stream()
                .anyMatch(partition -> !partition.rowsets(Index.TOMBSTONES).isEmpty())) {
            committer.repair(
                    tableId,
                    cancellation,
                    writeSet -> writeSet.truncate(WriteTarget.of(table).tombstones()));
        }
        Catalog catalog = committer.catalog();
        compact(catalog, catalog.table(tableId), cancellation);
        awaitRunningMerges(cancellation);
    }

    /** A running merge of any table pins a snapshot, which keeps the files that were just replaced on disk. */
    private synchronized void awaitRunningMerges(Cancellation cancellation) {
        Set<Job> awaited = new HashSet<>(running);
        while (!awaited.isEmpty()) {
            cancellation.check();
            Monitors.await(this, MILLIS_BETWEEN_CANCEL_CHECKS);
            awaited.retainAll(running);
        }
    }

    private void compact(Catalog catalog, Table table, Cancellation cancellation) {
        for (Partition partition : table.partitions()) {
            for (Index index : table.definition().indexes()) {
                WriteTarget tablet = new WriteTarget(table.id(), index.id(), partition.id());
                // Each merge removes a rowset or purges one, so this many suffice. The bound ignores concurrent writes.
                int steps = partition.rowsets(index.id()).size();
                while (steps > 0 && mergeOnce(tablet, Scope.ALL, cancellation)) {
                    steps--;
                }
            }
        }
        catalog.viewsReading(table.id()).forEach(view -> compact(catalog, view, cancellation));
    }

    /** Runs the merges that are due in a tablet, so that none is left to the background until the next write. */
    public void finishDueMerges(WriteTarget tablet, Cancellation cancellation) {
        // Each merge removes a rowset or purges one. The bound keeps concurrent writes from prolonging this.
        int steps = 2 * rowsets(committer.catalog(), tablet).size();
        while (steps > 0 && mergeOnce(tablet, Scope.DUE, cancellation)) {
            steps--;
        }
    }

    /** Runs one due merge of a tablet's cold rowsets, if there is one. The output is local until it cools again. */
    public boolean mergeCold(WriteTarget tablet, Cancellation cancellation) {
        return mergeOnce(tablet, Scope.COLD, cancellation);
    }

    private boolean mergeOnce(WriteTarget tablet, Scope scope, Cancellation cancellation) {
        return mergeOnce(tablet, scope, segment -> {}, cancellation);
    }

    private boolean mergeOnce(WriteTarget tablet, Scope scope, Consumer<Segment> output, Cancellation cancellation) {
        Job job = claim(tablet, scope, cancellation);
        if (job == null) {
            return false;
        }
        try {
            mergeWhatFits(job.snapshot, tablet, job.inputs, output, cancellation);
            return true;
        } catch (DatabaseException e) {
            if (e.code() == ErrorCode.DAMAGED_FILE) {
                suspect.addAll(job.inputIds);
            }
            throw e;
        } finally {
            HeldLocks.release(job.release);
        }
    }

    private void mergeWhatFits(
            Snapshot snapshot,
            WriteTarget tablet,
            List<Rowset> inputs,
            Consumer<Segment> output,
            Cancellation cancellation) {
        try {
            committer.compact(snapshot, tablet, inputs, output, cancellation);
        } catch (DatabaseException e) {
            TableDefinition table = snapshot.catalog().table(tablet.tableId()).definition();
            List<Rowset> fewer = e.code() != ErrorCode.MEMORY_EXHAUSTED
                    ? List.of()
                    : MergePolicy.fewer(
                            table, table.index(tablet.indexId()), rowsets(snapshot.catalog(), tablet), inputs);
            if (fewer.isEmpty()) {
                throw e;
            }
            mergeWhatFits(snapshot, tablet, fewer, output, cancellation);
        }
    }

    /** Reserves a merge's inputs. A statement waits for the tablet's running merges; the background takes newer rowsets. */
    private synchronized @Nullable Job claim(WriteTarget tablet, Scope scope, Cancellation cancellation) {
        boolean fully = scope == Scope.ALL;
        while ((fully || scope == Scope.DUE)
                && rowsets(committer.catalog(), tablet).stream().anyMatch(this::isClaimed)) {
            cancellation.check();
            Monitors.await(this, MILLIS_BETWEEN_CANCEL_CHECKS);
        }
        if (jobs.isClosed() && !fully) {
            return null;
        }
        Snapshot snapshot = committer.snapshot();
        boolean claimed = false;
        try {
            List<Rowset> inputs = choose(snapshot.catalog(), tablet, scope);
            if (inputs.isEmpty()) {
                return null;
            }
            Job job = new Job(snapshot, inputs);
            HeldLocks.add(job.release);
            claimed = running.add(job);
            return job;
        } finally {
            if (!claimed) {
                snapshot.close();
            }
        }
    }

    private List<Rowset> choose(Catalog catalog, WriteTarget tablet, Scope scope) {
        List<Rowset> rowsets = rowsets(catalog, tablet);
        if (rowsets.isEmpty()) {
            return List.of();
        }
        Table table = catalog.table(tablet.tableId());
        Index index = table.definition().index(tablet.indexId());
        boolean staysCold = catalog.storage()
                .findPolicy(StoragePolicy.nameFor(
                        table.definition(),
                        index,
                        table.findPartition(tablet.partitionId()).orElseThrow()))
                .isPresent();
        boolean fully = scope == Scope.ALL;
        int cold = fully && !staysCold ? 0 : coldCount(rowsets, staysCold);
        List<Rowset> chosen = scope == Scope.COLD ? List.of() : choose(table.definition(), index, rowsets, cold, fully);
        if (!chosen.isEmpty() || scope == Scope.RECENT || !staysCold) {
            return chosen;
        }
        chosen = choose(table.definition(), index, rowsets.subList(0, cold), 0, fully);
        if (MergePolicy.sumsFit(table.definition(), index, rowsets, chosen)) {
            return chosen;
        }
        return fully ? choose(table.definition(), index, rowsets, 0, true) : List.of();
    }

    /** Counts the rowsets up to the last one that is cold, or that was merged from cold ones and will cool again. */
    private static int coldCount(List<Rowset> rowsets, boolean staysCold) {
        for (int count = rowsets.size(); count > 0; count--) {
            Segment segment = rowsets.get(count - 1).segment();
            if (segment.isCold() || (staysCold && segment.written() == Segment.WAS_COLD)) {
                return count;
            }
        }
        return 0;
    }

    /** Chooses inputs from the run of available rowsets that ends the list, ignoring those before {@code least}. */
    private List<Rowset> choose(TableDefinition table, Index index, List<Rowset> rowsets, int least, boolean fully) {
        int first = rowsets.size();
        while (first > least && isFree(rowsets.get(first - 1), fully)) {
            first--;
        }
        if (first == rowsets.size()) {
            return List.of();
        }
        if (index.id() == Index.TOMBSTONES
                && requireNonNull(committer.tombstones(table)).haveAllExpired(rowsets.get(first))) {
            return List.of(rowsets.get(first));
        }
        if (!fully) {
            return MergePolicy.due(table, index, rowsets, first);
        }
        List<Rowset> inputs = MergePolicy.all(table, index, rowsets, first);
        return inputs.isEmpty() ? MergePolicy.withDroppedColumn(index, rowsets, first) : inputs;
    }

    private boolean isFree(Rowset rowset, boolean fully) {
        return !isClaimed(rowset) && !committer.isFenced(rowset) && (fully || !suspect.contains(rowset.id()));
    }

    private boolean isClaimed(Rowset rowset) {
        return running.stream().anyMatch(job -> job.inputIds.contains(rowset.id()));
    }

    private static List<Rowset> rowsets(Catalog catalog, WriteTarget tablet) {
        return catalog.findTable(tablet.tableId())
                .flatMap(table -> table.findPartition(tablet.partitionId()))
                .map(partition -> partition.rowsets(tablet.indexId()))
                .orElse(List.of());
    }
}
