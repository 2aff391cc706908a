package io.dorislite.log;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Identity;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.FullHeap;
import io.dorislite.error.Monitors;
import io.dorislite.io.Disk;
import io.dorislite.memory.MemoryBudget;
import io.dorislite.memory.Reservation;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentStore;
import io.dorislite.table.merge.RowMap;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The write-ahead log of catalog versions, with group commit and recovery. A commit is appended at once,
 * and becomes the <em>head</em> on which the next commit builds. Readers see it only after a sync, and one sync covers
 * every commit that was appended before the sync began.
 *
 * <p>An {@link OutOfMemoryError} before a commit's record is complete fails the commit, and the log is truncated. From
 * then on, each step either allocates nothing or is retried through {@link FullHeap}.
 */
public final class CommitLog {
    private static final System.Logger LOG = System.getLogger(CommitLog.class.getName());
    private static final String CHECKPOINT_FAILED = "A checkpoint failed; the log still holds every commit";
    private static final long MAX_LOG_BYTES = 16 << 20;

    /** The log is limited to the memory budget divided by this, as the segments in it also stay on the heap. */
    private static final int BUDGET_DIVISOR = 16;

    /** A commit that is in the log, but perhaps not yet durable. */
    public record Appended(long sequence, List<Catalog.Difference> differences) {}

    private final Disk disk;
    private final MemoryBudget budget;
    private final SegmentStore segments;
    private final SegmentFiles files;
    private final Checkpointer checkpointer;
    private final Snapshots snapshots;
    private final Reservation logMemory;
    private final AtomicLong nextId;
    private final boolean openedAsBackup;

    // These are created in advance, since they are needed when the heap may be full.
    private final Runnable logSync = this::syncLog;
    private final Runnable linkSync = this::syncLink;
    private final Runnable logRepair = this::repairLog;
    private final DatabaseException heapStayedFull =
            ErrorCode.MEMORY_EXHAUSTED.exception("The JVM ran out of memory while the log was being written");
    private final DatabaseException heapStayedFullInDoubt = inDoubt(heapStayedFull);

    /** A monitor, because a {@code ReentrantLock} allocates in order to wait. It is notified when a sync or repair ends. */
    private final Object lock = new Object();

    private volatile CatalogVersion head;
    private LogFile log;
    private long durable;

    /** The size of the logs that were rotated out, and whose small segments no checkpoint has moved off the heap yet. */
    private long rotatedBytes;

    /** Whether the last checkpoint that was due failed. The next then waits until the log has grown by its limit. */
    private volatile boolean checkpointFailed;

    /** The last commit that must be durable before it is visible. Compactions change no result, and need not wait. */
    private long lastWrite;

    /** False after recovery, as the last process may have died between renaming the manifest and syncing the name. */
    private volatile boolean namesAreDurable;

    private boolean syncing;
    private boolean logNeedsRepair;
    private volatile long checkpointAt;
    private volatile @Nullable DatabaseException failure;
    private volatile boolean closed;
    private volatile boolean readOnly;

    /** Recovers the database on the disk, or creates one if the disk has none. */
    public CommitLog(Disk disk, MemoryBudget budget) {
        this.disk = disk;
        this.budget = budget;
        segments = new SegmentStore(disk, budget);
        files = new SegmentFiles(disk);
        logMemory = budget.reserve("recent small writes");
        checkpointAt = logLimit();

        List<String> found = disk.list();
        LogReplay replay = new LogReplay(segments);
        Optional<Manifest> current = Manifest.read(disk, found, replay::apply);
        Manifest manifest = current.orElseGet(Manifest::first);
        Manifest newest = manifest;
        if (current.isPresent()) {
            log = LogFile.recover(disk, manifest, replay::apply);
            while (log.linkedSalt().isPresent()) {
                rotatedBytes += log.size();
                newest = newest.next(log.linkedSalt().getAsLong());
                log.close();
                log = LogFile.recover(disk, newest, replay::apply);
            }
            Manifest.requireNoLaterCommits(disk, found, newest.generation());
            head = new CatalogVersion(replay.catalog(), 0);
        } else {
            head = new CatalogVersion(Catalog.EMPTY.withDatabase(Catalog.MAIN), 0);
            log = manifest.prepare(disk, new CatalogDelta(Catalog.EMPTY, head.catalog(), replay.nextId()).bytes());
            manifest.install(disk);
        }
        // A new database's first manifest has no tables, so only a backup has tables in generation 1 and an empty log.
        openedAsBackup = newest.generation() == 1
                && log.isEmpty()
                && !head.catalog().tables().isEmpty();
        nextId = new AtomicLong(replay.nextId());
        snapshots = new Snapshots(head.catalog(), files, budget);
        head.catalog().segments().forEach(segment -> files.retain(segment.location()));
        namesAreDurable = current.isEmpty();
        checkpointer = new Checkpointer(this, disk, files, manifest, newest);
        deleteLeftovers(current.isPresent() ? found : List.of(), manifest, newest);
    }

    private void deleteLeftovers(List<String> found, Manifest manifest, Manifest newest) {
        Set<String> inUse = new HashSet<>(Set.of(manifest.name()));
        LongStream.rangeClosed(manifest.generation(), newest.generation())
                .mapToObj(Manifest::logName)
                .forEach(inUse::add);
        List<String> others = found.stream()
                .filter(file -> Manifest.isOwnFile(file) && !inUse.contains(file))
                .toList();
        if (others.stream().anyMatch(file -> !Manifest.holdsSegments(file))) {
            // A checkpoint was interrupted, so the name of the manifest that was just read may not be durable yet.
            disk.syncDirectory();
        }
        for (String file : others) {
            long firstUnused = Manifest.holdsSegments(file) ? nextId.get() : manifest.generation();
            if (Manifest.numberOf(file) < firstUnused) {
                files.markUnused(file);
            } else {
                files.tryDelete(file); // Delete it now or never, because a new file may get the same name.
            }
        }
        files.tryDeleteUnused();
    }

    /** Refuses all commits from now on. The catalog then changes only through {@link #load}. */
    public void makeReadOnly() {
        readOnly = true;
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    /** Applies {@link CatalogSnapshot}s to a read-only database, and shows readers the result. A failure changes nothing. */
    public void load(List<byte[]> encoded) {
        synchronized (lock) {
            requireOpen();
            if (!readOnly) {
                throw new IllegalStateException("A database that commits cannot load a snapshot");
            }
            CatalogSnapshot loaded = CatalogSnapshot.decode(segments, head.catalog(), encoded);
            Set<Segment> kept = loaded.catalog().segments().collect(Collectors.toSet());
            logMemory.resize(kept.stream()
                    .filter(segment -> segment.location() instanceof SegmentLocation.InMemory)
                    .mapToLong(Segment::bytes)
                    .sum());
            CatalogVersion version = new CatalogVersion(loaded.catalog(), head.sequence() + 1);
            head.catalog()
                    .segments()
                    .filter(segment -> !kept.contains(segment))
                    .forEach(segment -> snapshots.retire(segment, version.sequence()));
            nextId.accumulateAndGet(loaded.nextId(), Math::max);
            head = version;
            durable = version.sequence();
            publish(version);
        }
        snapshots.trySweep();
    }

    public boolean openedAsBackup() {
        return openedAsBackup;
    }

    public MemoryBudget budget() {
        return budget;
    }

    public SegmentStore segments() {
        return segments;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    public long newId() {
        return nextId.getAndIncrement();
    }

    public long firstUnusedId() {
        return nextId.get();
    }

    long logLimit() {
        return Math.min(MAX_LOG_BYTES, budget.limit() / BUDGET_DIVISOR);
    }

    public CatalogVersion head() {
        return head;
    }

    /** Waits until the head is visible, and pins it. */
    public Snapshot pinHead() {
        awaitVisible(head.sequence());
        return snapshots.pin();
    }

    public void requireOpen() {
        if (closed) {
            throw ErrorCode.CLOSED.exception("The database is closed");
        }
    }

    /**
     * Applies the difference between two catalogs to the head, and logs it. The caller must hold the locks of the
     * tables that differ.
     *
     * @param compaction where the rows moved if the change is a compaction, and otherwise null
     */
    public Appended append(Catalog before, Catalog after, NewSegments created, @Nullable RowMap compaction) {
        if (checkpointer.hasOlderFormat()) {
            checkpointer.checkpoint(false); // Start a new log, because a record must have its log's format version.
        }
        if (created.needsDirectorySync() || !namesAreDurable) {
            syncDirectory();
        }
        synchronized (lock) {
            while (logNeedsRepair) {
                Monitors.await(lock, 0);
            }
            requireWritable();
            Catalog next = head.catalog().withChanges(before, after);
            CatalogDelta delta = new CatalogDelta(head.catalog(), next, nextId.get());
            if (delta.defines()) {
                LogReplay.dryRun(segments, head.catalog(), delta.bytes());
            }
            CatalogVersion version = new CatalogVersion(next, head.sequence() + 1);
            Appended appended = new Appended(version.sequence(), delta.differences());
            Deque<Segment> removed = new ArrayDeque<>(delta.removedSegments());
            Runnable advance = () -> advanceHead(version, delta.addedSegments(), removed, created, compaction);
            write(() -> log.append(delta.bytes(), delta.onlyDrops()));
            completeOrDoubt(advance);
            return appended;
        }
    }

    void syncDirectory() {
        requireWritable();
        stopWritesOnFailure(disk::syncDirectory);
        namesAreDurable = true;
    }

    /** Makes a logged commit the head. This may be repeated, as it takes each segment out of {@code removed}. */
    private void advanceHead(
            CatalogVersion version,
            List<Segment> added,
            Deque<Segment> removed,
            NewSegments created,
            @Nullable RowMap compaction) {
        added.forEach(created::committed);
        for (; !removed.isEmpty(); removed.removeFirst()) {
            snapshots.retire(removed.getFirst(), version.sequence());
        }
        if (compaction == null) {
            head = version;
            lastWrite = version.sequence();
        } else {
            snapshots.compacted(version.sequence(), compaction);
            head = version;
            publish(snapshots.visible());
        }
    }

    /** If the append fails, as on a full disk, the log is truncated to its old length and later commits may succeed. */
    private void write(Runnable append) {
        try {
            FullHeap.isolate(append);
        } catch (RuntimeException | Error e) {
            logNeedsRepair = true;
            try {
                while (syncing) {
                    Monitors.await(lock, 0);
                }
                completeOrDoubt(logRepair);
            } finally {
                logNeedsRepair = false;
                lock.notifyAll();
            }
            throw e;
        }
    }

    private void repairLog() {
        log = log.repaired();
    }

    /** Runs a step that decides the fate of a record in the log. */
    private void completeOrDoubt(Runnable step) {
        try {
            completeOrStopWrites(step);
        } catch (DatabaseException e) {
            throw Identity.same(e, heapStayedFull) ? heapStayedFullInDoubt : inDoubt(e);
        }
    }

    /** Returns the error for a commit whose record may be in the log, but could not be made durable. */
    private static DatabaseException inDoubt(DatabaseException cause) {
        return cause.code()
                .exception(
                        "The commit may or may not be stored; reopen the database to see which. " + cause.getMessage(),
                        cause);
    }

    private void publish(CatalogVersion synced) {
        snapshots.publish(lastWrite <= durable ? head : synced, durable);
    }

    /** Waits until a commit that was just appended is visible. Any failure says that its outcome is unknown. */
    public void awaitCommit(Appended commit) {
        try {
            awaitVisible(commit.sequence());
        } catch (DatabaseException e) {
            throw inDoubt(e);
        } catch (OutOfMemoryError e) {
            throw heapStayedFullInDoubt;
        }
    }

    /** Waits until readers see the commit. For any commit but a compaction, that implies that it is durable. */
    public void awaitVisible(long sequence) {
        syncUntil(sequence, 0);
    }

    /** Waits until a crash can no longer undo a snapshot. One that is visible may end with compactions that are not durable. */
    public void awaitDurable(Snapshot snapshot) {
        awaitDurable(snapshot.sequence());
    }

    public void awaitDurable(long sequence) {
        syncUntil(0, sequence);
    }

    private void syncUntil(long visibleSequence, long durableSequence) {
        while (claimSync(visibleSequence, durableSequence)) {
            try {
                FullHeap.retry(logSync);
            } finally {
                synchronized (lock) {
                    syncing = false;
                    lock.notifyAll();
                }
            }
        }
    }

    /** Returns false once both commits have got that far, or true if it is the caller's turn to sync. */
    private boolean claimSync(long visibleSequence, long durableSequence) {
        synchronized (lock) {
            while (snapshots.visible().sequence() < visibleSequence || durable < durableSequence) {
                if (!syncing && !logNeedsRepair) {
                    requireWritable();
                    syncing = true;
                    return true;
                }
                Monitors.await(lock, 0);
            }
            return false;
        }
    }

    /** Syncs the log with the lock released, so that the next group of commits can be appended meanwhile. */
    private void syncLog() {
        CatalogVersion version;
        LogFile file;
        long size;
        synchronized (lock) {
            version = head;
            file = log;
            size = file.size();
        }
        stopWritesOnFailure(file::sync);
        synchronized (lock) {
            file.syncedUpTo(size);
            durable = version.sequence();
            publish(version);
        }
    }

    private void awaitIdleLog() {
        while (syncing || logNeedsRepair) {
            Monitors.await(lock, 0);
        }
    }

    /** After a failed sync the disk's contents are unknown, so all writes stop until the database is reopened. */
    private void stopWritesOnFailure(Runnable action) {
        try {
            action.run();
        } catch (DatabaseException e) {
            throw stopWrites(e);
        }
    }

    /** Runs an idempotent step that, left half done, would make the state in memory disagree with the files. */
    void completeOrStopWrites(Runnable step) {
        try {
            FullHeap.retry(step);
        } catch (DatabaseException e) {
            throw stopWrites(e);
        } catch (OutOfMemoryError e) {
            throw stopWrites(heapStayedFull);
        } catch (RuntimeException | Error e) {
            throw stopWrites(ErrorCode.INTERNAL.exception("A fault in doris-lite: " + e, e));
        }
    }

    private DatabaseException stopWrites(DatabaseException cause) {
        files.freeze();
        failure = cause;
        return cause;
    }

    void requireWritable() {
        requireOpen();
        if (readOnly) {
            throw ErrorCode.READ_ONLY.exception("The database is read-only");
        }
        DatabaseException cause = failure;
        if (cause != null) {
            throw ErrorCode.IO_FAILURE.exception(
                    "Writes are stopped until the database is reopened. " + cause.getMessage(), cause);
        }
    }

    /** Deletes unused files, and checkpoints if the log is large. A failure loses no commit, so it is only logged. */
    public void checkpointIfDue() {
        snapshots.sweep();
        if (claimCheckpoint()) {
            try {
                checkpointer.checkpoint(false);
            } catch (DatabaseException e) {
                checkpointFailed = true;
                if (e.code() != ErrorCode.CLOSED) {
                    LOG.log(System.Logger.Level.WARNING, CHECKPOINT_FAILED, e);
                }
            }
        }
    }

    /**
     * Returns true to one of the writers that find the log full. If the new log fills before a checkpoint is complete,
     * the next such writer waits for it.
     */
    private boolean claimCheckpoint() {
        synchronized (lock) {
            if (closed || failure != null) {
                return false;
            }
            boolean lacksMemory = !logMemory.tryResize(rotatedBytes + log.size());
            if (log.size() <= checkpointAt && (!lacksMemory || checkpointFailed)) {
                return false;
            }
            checkpointAt = log.size() + logLimit();
            return true;
        }
    }

    /** Starts a new log and rewrites the packs that hold dropped segments, so that their bytes can be erased. */
    public void checkpoint() {
        checkpointer.checkpoint(true);
        deleteUnusedFiles();
    }

    public void deleteUnusedFiles() {
        snapshots.sweep();
        files.deleteUnused();
    }

    /**
     * Switches segments to copies of their bytes in a checkpoint, and only then frees their old locations. The copies'
     * files must already be synced. A copy of a segment that has been dropped meanwhile is deleted.
     *
     * @return how many segments moved
     */
    public int relocate(Map<Segment, SegmentLocation> copies) {
        return checkpointer.relocate(copies);
    }

    /** Returns the objects that may still be read, apart from uploads not yet given to {@link #relocate}. */
    public Set<SegmentLocation.InObject> objectsInUse() {
        return files.objects();
    }

    /** Pins the head, which may not be durable or visible yet. */
    Snapshot pinAppended() {
        synchronized (lock) {
            return snapshots.pin(head);
        }
    }

    /** Pins the head if the log that receives commits has none yet, and otherwise returns null. */
    @Nullable
    Snapshot pinIfLogIsEmpty() {
        synchronized (lock) {
            return log.isEmpty() ? snapshots.pin(head) : null;
        }
    }

    /**
     * Ends the log with a link to the next, which then receives all commits. They wait only for one sync of the old log,
     * which makes the link durable before anything is written behind it.
     *
     * @param onRotation runs as soon as the next log is in use, and must not allocate
     * @param afterwards gets the catalog at the start of the next log. It runs with that pinned, and with no lock held
     */
    void rotate(LogFile next, Runnable onRotation, Consumer<Catalog> afterwards) {
        Snapshot start = null;
        try {
            LogFile old;
            synchronized (lock) {
                awaitIdleLog();
                requireWritable();
                start = snapshots.pin(head);
                write(() -> log.linkTo(next));
                completeOrStopWrites(linkSync);
                old = replaceLog(next);
                onRotation.run();
            }
            old.close();
            afterwards.accept(start.catalog());
        } finally {
            if (start != null) {
                start.close();
            }
        }
    }

    private void syncLink() {
        log.sync();
        log.syncedUpTo(log.size());
    }

    /** Switches to an empty log, once every commit is durable without it. Returns the old log, and allocates nothing. */
    LogFile replaceLog(LogFile next) {
        synchronized (lock) {
            LogFile old = log;
            log = next;
            rotatedBytes += old.size();
            checkpointAt = logLimit();
            durable = head.sequence();
            publish(head);
            return old;
        }
    }

    /** Frees the memory of the logs before the present one, which a manifest has replaced. */
    void releaseRotatedLogs() {
        synchronized (lock) {
            logMemory.resize(Math.max(0, logMemory.bytes() - rotatedBytes));
            rotatedBytes = 0;
            checkpointFailed = false;
        }
    }

    /** Checkpoints, unless writes have been stopped. A database in an older format that was only read is left as is. */
    public void close() {
        synchronized (checkpointer) {
            try {
                if (!closed && !readOnly && failure == null && !checkpointer.hasOlderFormat()) {
                    checkpointer.checkpoint(false);
                }
            } catch (DatabaseException | OutOfMemoryError e) {
                FullHeap.warn(CHECKPOINT_FAILED, e);
            } finally {
                refuseCommits();
            }
        }
        snapshots.unpinAll();
    }

    /** A commit that came during the last checkpoint may still be waiting for its sync, and gets it here. */
    private void refuseCommits() {
        synchronized (lock) {
            try {
                awaitIdleLog();
                if (!closed && failure == null && durable < head.sequence()) {
                    completeOrStopWrites(logSync);
                }
            } catch (DatabaseException e) {
                FullHeap.warn("The last commits could not be synced", e);
            } finally {
                closed = true;
            }
        }
    }
}
