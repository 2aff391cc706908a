package io.dorislite.commit;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.FullHeap;
import io.dorislite.io.Disk;
import io.dorislite.log.CommitLog;
import io.dorislite.log.NewSegments;
import io.dorislite.log.Snapshot;
import io.dorislite.memory.MemoryBudget;
import io.dorislite.schedule.Workers;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.table.Mergers;
import io.dorislite.table.WriteResources;
import io.dorislite.table.merge.RowMap;
import io.dorislite.table.merge.RowsetMerge;
import io.dorislite.table.write.PartitionRouter;
import io.dorislite.table.write.Tombstones;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The commit path, through which every change to a database passes: transactions, DDL, view builds and compactions.
 * Concurrency control is optimistic, with snapshot isolation. A writer prepares its rowsets with no lock held. To
 * commit, it takes the tables' write locks, {@linkplain Rebase rebases} its writes on the newest catalog, maintains the
 * views and appends one log record. It waits for the sync only after it has released the locks.
 *
 * <p>Once the record is appended, the commit must not be reported as failed. So all that runs from then on, including
 * every {@code close}, allocates nothing or goes through {@link FullHeap}.
 */
public final class Committer {
    private static final String FOLLOW_UP_FAILED = "Work that follows a commit failed; the commit itself stands";

    private final CommitLog commitLog;
    private final Mergers mergers;
    private final ViewMaintenance maintenance;
    private final Recycler recycler;
    private final InstantSource clock;
    private final Workers workers;
    private final AtomicLong writeNanos = new AtomicLong();
    private final TableLocks locks = new TableLocks();
    private final AutoIncrements autoIncrements = new AutoIncrements();
    private final List<Consumer<List<Catalog.Difference>>> listeners = new CopyOnWriteArrayList<>();

    /** For the snapshot of each running view build or table rewrite, the rowsets that must not be compacted. */
    private final Map<Snapshot, Set<Long>> fences = new ConcurrentHashMap<>();

    /** Recovers the database on the disk, or creates one if the disk has none. */
    public Committer(
            Disk disk,
            MemoryBudget budget,
            Mergers mergers,
            ViewMaintenance maintenance,
            InstantSource clock,
            Recycler.Policy recycling,
            Workers workers) {
        commitLog = new CommitLog(disk, budget);
        recycler = new Recycler(recycling, clock, commitLog::newId);
        this.mergers = mergers;
        this.maintenance = maintenance;
        this.clock = clock;
        this.workers = workers;
        listen(differences -> commitLog.checkpointIfDue());
    }

    /** The time that statements which write, and their commits, have taken since the database was opened. */
    public long writeNanos() {
        return writeNanos.get();
    }

    void countWriteSince(long startNanos) {
        writeNanos.addAndGet(System.nanoTime() - startNanos);
    }

    public CommitLog log() {
        return commitLog;
    }

    public Recycler recycler() {
        return recycler;
    }

    public long newId() {
        return commitLog.newId();
    }

    public Catalog catalog() {
        return commitLog.snapshots().visible().catalog();
    }

    public Snapshot snapshot() {
        commitLog.requireOpen();
        return commitLog.snapshots().pin();
    }

    /** Returns the table's tombstone rules at the present time, or null if the table keeps no tombstones. */
    public @Nullable Tombstones tombstones(TableDefinition table) {
        return Tombstones.of(table, clock.instant());
    }

    public Transaction begin() {
        return new Transaction(this, snapshot());
    }

    /** The listener runs on the committing thread, with no lock held, after each commit that is not a compaction. */
    public void listen(Consumer<List<Catalog.Difference>> listener) {
        listeners.add(listener);
    }

    /** Runs and commits one statement. After a conflict it runs the statement again, with the write locks held. */
    public <T extends @Nullable Object> T autoCommit(Cancellation cancellation, Function<WriteSet, T> statement) {
        Set<Long> contested = new HashSet<>();
        while (true) {
            try (TableLocks.Held held = contested.isEmpty() ? null : lock(contested, cancellation);
                    Transaction transaction = new Transaction(this, held == null ? snapshot() : commitLog.pinHead())) {
                T result = transaction.execute(cancellation, statement);
                try {
                    transaction.commit(held, cancellation);
                    return result;
                } catch (DatabaseException e) {
                    // A key that another commit has just taken is a conflict too: a statement may handle a key that it
                    // sees.
                    boolean conflicts = e.code() == ErrorCode.WRITE_CONFLICT || e.code() == ErrorCode.DUPLICATE_KEY;
                    if (!conflicts || !contested.addAll(transaction.writtenTables())) {
                        throw e;
                    }
                }
            }
        }
    }

    /** Commits DDL. The change is computed again if any other commit came before its tables' locks were acquired. */
    public void alter(Cancellation cancellation, UnaryOperator<Catalog> ddl) {
        UnaryOperator<Catalog> change = catalog -> reviewed(catalog, ddl.apply(catalog));
        Consumer<CommitLog.Appended> forgetCounters = commit -> commit.differences().stream()
                .filter(table -> table.after() == null)
                .forEach(table -> autoIncrements.forget(table.id()));
        CommitLog.Appended appended = null;
        try (TableLocks.Held schema = lockSchema(cancellation);
                Snapshot snapshot = snapshot();
                NewSegments created = newSegments(snapshot)) {
            Catalog first = head();
            Catalog firstResult = change.apply(first);
            Set<Long> tables = changedTables(first, firstResult);
            while (appended == null) {
                try (TableLocks.Held held = lock(tables, cancellation)) {
                    Catalog before = head();
                    Catalog after = Identity.same(before, first) ? firstResult : change.apply(before);
                    tables = changedTables(before, after);
                    if (held.covers(tables)) {
                        Catalog followed = droppingAbandonedViews(
                                after, start -> followAlteration(before, start, created, cancellation));
                        appended = append(before, followed, created);
                    }
                }
            }
        }
        FullHeap.attempt(forgetCounters, appended, FOLLOW_UP_FAILED);
        acknowledge(appended);
    }

    private Catalog followAlteration(Catalog before, Catalog after, NewSegments created, Cancellation cancellation) {
        WriteSet writeSet = new WriteSet(this, after, Set.of(), created, cancellation);
        try {
            for (Catalog.Difference difference : after.differencesFrom(before)) {
                Table old = difference.before();
                Table table = difference.after();
                if (old != null && table != null) {
                    checkAlteration(old, table, cancellation);
                    maintainViews(old, writeSet);
                }
            }
            return withViewsRebuilt(before, writeSet.catalog(), created, cancellation);
        } finally {
            writeSet.closeWriters();
        }
    }

    /** See {@link ViewMaintenance#review}. */
    Catalog reviewed(Catalog before, Catalog after) {
        return Identity.same(before.schemaIdentity(), after.schemaIdentity())
                ? after
                : maintenance.review(before, after);
    }

    /** See {@link ViewMaintenance#rebuildMarked}. */
    Catalog withViewsRebuilt(Catalog before, Catalog after, NewSegments created, Cancellation cancellation) {
        if (Identity.same(before.schemaIdentity(), after.schemaIdentity())) {
            return after;
        }
        WriteSet writeSet = new WriteSet(this, after, Set.of(), created, cancellation);
        try {
            maintenance.rebuildMarked(writeSet);
            return writeSet.catalog();
        } finally {
            writeSet.closeWriters();
        }
    }

    static void checkAlteration(Table before, Table after, Cancellation cancellation) {
        boolean gainsIndex = after.definition().views().stream()
                .anyMatch(index -> before.definition().findIndex(index.id()).isEmpty());
        if (gainsIndex && after.rows(after.base().id()) > 0) {
            throw new IllegalArgumentException("A view of a table that has rows must be built");
        }
        if (!after.partitions().notIn(before.partitions()).isEmpty()) {
            new PartitionRouter(after).checkDefaultPartition(cancellation);
        }
    }

    /** Omits new tables: nobody else can reach them, and they may get other ids each time the change is computed. */
    static Set<Long> changedTables(Catalog before, Catalog after) {
        return after.differencesFrom(before).stream()
                .filter(difference -> difference.before() != null)
                .map(Catalog.Difference::id)
                .collect(Collectors.toSet());
    }

    public AtomicCreation create(Cancellation cancellation) {
        return new AtomicCreation(this, snapshot(), Set.of(), cancellation);
    }

    /**
     * Commits what {@code work} writes to a view, as in a rebuild. The table stays locked throughout, so its writers
     * wait, and no view maintenance runs.
     */
    public void repair(long tableId, Cancellation cancellation, Consumer<WriteSet> work) {
        CommitLog.Appended appended;
        try (TableLocks.Held held = lock(Set.of(tableId), cancellation);
                Snapshot snapshot = commitLog.pinHead();
                NewSegments created = newSegments(snapshot)) {
            WriteSet writeSet = new WriteSet(this, snapshot.catalog(), Set.of(), created, cancellation);
            try {
                work.accept(writeSet);
                appended = append(snapshot.catalog(), writeSet.catalog(), created);
            } finally {
                writeSet.closeWriters();
            }
        }
        acknowledge(appended);
    }

    /** Returns whether a view build or table rewrite has fenced the rowset, so that it must not be compacted. */
    public boolean isFenced(Rowset rowset) {
        return fences.values().stream().anyMatch(ids -> ids.contains(rowset.id()));
    }

    /**
     * Merges adjacent rowsets of a snapshot, and commits the result unless they were dropped or fenced meanwhile.
     *
     * @param beforeCommit gets the new segment, with no lock held
     */
    public void compact(
            Snapshot snapshot,
            WriteTarget tablet,
            List<Rowset> inputs,
            Consumer<Segment> beforeCommit,
            Cancellation cancellation) {
        TableDefinition definition = snapshot.catalog().table(tablet.tableId()).definition();
        try (NewSegments created = new NewSegments(commitLog, snapshot, false)) {
            List<Rowset> kept = tablet.indexId() == Index.TOMBSTONES
                    ? requireNonNull(tombstones(definition)).withoutExpired(inputs)
                    : inputs;
            RowsetMerge merge = RowsetMerge.run(
                    definition, definition.index(tablet.indexId()), kept, resources(created, cancellation));
            merge.output().forEach(rowset -> beforeCommit.accept(rowset.segment()));
            long sequence;
            try (TableLocks.Held held = locks.acquire(Set.of(tablet.tableId()), cancellation)) {
                Catalog head = head();
                Optional<Partition> partition =
                        head.findTable(tablet.tableId()).flatMap(table -> table.findPartition(tablet.partitionId()));
                Optional<List<Rowset>> merged =
                        partition.flatMap(found -> merge.applyTo(found.rowsets(tablet.indexId())));
                if (merged.isEmpty() || inputs.stream().anyMatch(this::isFenced)) {
                    sequence = commitLog.head().sequence();
                } else {
                    Table table = head.table(tablet.tableId())
                            .with(partition.orElseThrow().withRowsets(tablet.indexId(), merged.get()));
                    RowMap rowMap = tablet.indexId() == table.base().id() ? merge.rowMap() : RowMap.NONE;
                    sequence = commitLog
                            .append(head, head.with(table), created, rowMap)
                            .sequence();
                }
            }
            if (inputs.stream()
                    .anyMatch(rowset -> !(rowset.segment().location() instanceof SegmentLocation.InMemory))) {
                commitLog.awaitDurable(sequence); // The inputs' files can be deleted only after that.
            }
            commitLog.awaitVisible(sequence);
        }
        commitLog.checkpointIfDue();
    }

    /** Rebases a transaction's writes on the newest catalog, one table at a time, maintains views and logs it all. */
    CommitLog.Appended appendWrites(Snapshot snapshot, WriteSet written, TableLocks.Held held, NewSegments created) {
        Catalog head = head();
        if (!held.covers(written.writtenTables())) {
            throw ErrorCode.WRITE_CONFLICT.exception("The statement wrote to other tables when it was run again");
        }
        Catalog after = droppingAbandonedViews(head, start -> withWrites(start, snapshot, written, created));
        written.cancellation().check();
        return append(head, after, created);
    }

    /** Runs a change that maintains views, and starts it again without each view that is abandoned. */
    private static Catalog droppingAbandonedViews(Catalog catalog, UnaryOperator<Catalog> change) {
        Catalog start = catalog;
        while (true) {
            try {
                return change.apply(start);
            } catch (ViewMaintenance.Abandoned view) {
                start = view.dropFrom(start);
            }
        }
    }

    /** Applies a transaction's writes to a catalog that is no older than its snapshot, and maintains the views. */
    Catalog withWrites(Catalog start, Snapshot snapshot, WriteSet written, NewSegments created) {
        WriteSet writeSet = new WriteSet(this, start, Set.of(), created, written.cancellation());
        try {
            TreeSet<Long> tableIds = new TreeSet<>(written.writtenTables());
            for (long tableId : tableIds) {
                writeSet.setPendingTables(tableIds.tailSet(tableId, false));
                Table table = rebase(snapshot, written, tableId).onto(writeSet.catalog());
                Table before = writeSet.catalog().table(tableId);
                writeSet.put(new Table(table.definition(), table.partitions(), autoIncrements.next(table)));
                writeSet.replaceCatalog(recycler.withOverwrittenRows(writeSet.catalog(), before));
                maintainViews(before, writeSet);
            }
            if (!Identity.same(start.schemaIdentity(), writeSet.catalog().schemaIdentity())) {
                maintenance.rebuildMarked(writeSet);
            }
            writeSet.mergeSmallRowsets(writeSet.appendedTo(), true);
            return writeSet.catalog();
        } finally {
            writeSet.closeWriters();
        }
    }

    /** Returns the newest catalog with a transaction's writes in its base indexes. Throws if they conflict. */
    Snapshot preview(Snapshot snapshot, WriteSet written) {
        try (TableLocks.Held held = lock(written.writtenTables(), written.cancellation());
                Snapshot head = commitLog.pinHead()) {
            Catalog catalog = head.catalog();
            for (long tableId : written.writtenTables()) {
                catalog = catalog.with(rebase(snapshot, written, tableId).onto(catalog));
            }
            return head.pinAgain(catalog);
        }
    }

    private Rebase rebase(Snapshot snapshot, WriteSet written, long tableId) {
        return new Rebase(
                snapshot.catalog().table(tableId),
                written.catalog().table(tableId),
                written.keepsPartitionIds(),
                tombstones(snapshot.catalog().table(tableId).definition()),
                () -> commitLog.snapshots().compactionsSince(snapshot),
                written.cancellation());
    }

    /** Maintains the views of a table that the write set has changed, and then the views of those views. */
    void maintainViews(Table before, WriteSet writeSet) {
        Catalog changed = writeSet.catalog();
        Table after = changed.table(before.id());
        List<Table> viewTables = changed.incrementalViewsReading(after.id());
        if (after.definition().views().isEmpty() && viewTables.isEmpty()) {
            return;
        }
        TableChange change = TableChange.between(before, after);
        if (!change.partitions().isEmpty()) {
            maintenance.apply(change, writeSet);
            viewTables.forEach(view -> maintainViews(view, writeSet));
        }
    }

    CommitLog.Appended append(Catalog before, Catalog after, NewSegments created) {
        return commitLog.append(before, after, created, null);
    }

    /** Waits until a commit is durable and visible, and then notifies the listeners. */
    void acknowledge(CommitLog.Appended commit) {
        commitLog.awaitCommit(commit);
        for (int i = 0; i < listeners.size(); i++) { // An iterator would be an allocation.
            FullHeap.attempt(listeners.get(i), commit.differences(), FOLLOW_UP_FAILED);
        }
    }

    /** Locks the tables, and every table that is connected to them through incremental join views. */
    TableLocks.Held lock(Set<Long> tableIds, Cancellation cancellation) {
        while (true) {
            TableLocks.Held held = locks.acquire(withJoinedTables(tableIds), cancellation);
            boolean suffices = false;
            try {
                // If a join view was created during the wait, more tables must be locked.
                suffices = held.covers(withJoinedTables(tableIds));
            } finally {
                if (!suffices) {
                    held.close();
                }
            }
            if (suffices) {
                return held;
            }
        }
    }

    /** Takes the lock that serializes DDL. To avoid deadlock, it must be taken before any table's lock. */
    TableLocks.Held lockSchema(Cancellation cancellation) {
        return locks.acquire(Set.of(TableLocks.SCHEMA), cancellation);
    }

    private Set<Long> withJoinedTables(Set<Long> tableIds) {
        Catalog catalog = head();
        Set<Long> reached = new HashSet<>();
        Deque<Long> pending = new ArrayDeque<>(tableIds);
        while (!pending.isEmpty()) {
            long id = pending.pop();
            if (reached.add(id)) {
                catalog.incrementalViewsReading(id).forEach(view -> pending.add(view.id()));
                catalog.findTable(id)
                        .map(table -> table.definition().view())
                        .filter(ViewDefinition::incremental)
                        .ifPresent(view -> pending.addAll(view.tables()));
            }
        }
        return reached;
    }

    Snapshot pinAndFence(Set<Long> tableIds, Cancellation cancellation) {
        try (TableLocks.Held held = locks.acquire(tableIds, cancellation)) {
            commitLog.requireOpen();
            Snapshot snapshot = commitLog.pinHead();
            try {
                fences.put(snapshot, baseRowsetIds(snapshot.catalog(), tableIds));
                return snapshot;
            } catch (RuntimeException | Error e) {
                unpinAndUnfence(snapshot);
                throw e;
            }
        }
    }

    private static Set<Long> baseRowsetIds(Catalog catalog, Set<Long> tableIds) {
        return tableIds.stream()
                .flatMap(id -> catalog.findTable(id).stream())
                .flatMap(table -> table.partitions().stream()
                        .flatMap(partition -> partition.rowsets(table.base().id()).stream()))
                .map(Rowset::id)
                .collect(Collectors.toSet());
    }

    void unpinAndUnfence(Snapshot snapshot) {
        fences.remove(snapshot);
        snapshot.close();
    }

    /** Returns the newest catalog, with commits that are not yet durable. Read the rows of locked tables only. */
    Catalog head() {
        return commitLog.head().catalog();
    }

    AutoIncrements autoIncrements() {
        return autoIncrements;
    }

    NewSegments newSegments(Snapshot snapshot) {
        return new NewSegments(commitLog, snapshot, true);
    }

    WriteResources resources(NewSegments created, Cancellation cancellation) {
        return new WriteResources(
                created::start,
                mergers,
                commitLog.budget(),
                workers.limitedTo(cancellation.maxThreads()),
                cancellation);
    }
}
