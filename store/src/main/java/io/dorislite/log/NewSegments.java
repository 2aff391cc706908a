package io.dorislite.log;

import io.dorislite.catalog.Rowset;
import io.dorislite.error.FullHeap;
import io.dorislite.memory.Reservation;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentCopy;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentWriter;
import io.dorislite.segment.page.Compression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The uncommitted segments of one transaction or compaction. Closing discards them. Thread-safe. */
public final class NewSegments implements AutoCloseable {
    /** A segment up to this size is stored inside its log record, and gets no file. */
    private static final int SMALL_BYTES = 64 << 10;

    /**
     * A writer's segment is also stored in the log if it is no larger than the log's limit divided by this. Its commit
     * then waits for one sync instead of three, and compaction has no file to delete. A compaction's output is not,
     * since nobody waits for its syncs and it would only fill the log.
     */
    private static final int LOG_DIVISOR = 16;

    private final CommitLog commitLog;
    private final long born;
    private final int smallBytes;
    private final Reservation memory;
    private final Map<Long, Segment> segments = new HashMap<>();
    private final Runnable abandonAll = this::abandonAll;
    private long memoryBytes;
    private boolean hasUnsyncedNames;
    private @Nullable NewSegments lender;

    /** The snapshot must stay pinned for as long as anyone reads these segments. */
    public NewSegments(CommitLog commitLog, Snapshot snapshot, boolean byWriter) {
        smallBytes = byWriter ? (int) Math.max(SMALL_BYTES, commitLog.logLimit() / LOG_DIVISOR) : SMALL_BYTES;
        this.commitLog = commitLog;
        born = snapshot.sequence();
        memory = commitLog.budget().reserve("a transaction's small writes");
    }

    public synchronized SegmentWriter start(Compression compression) {
        boolean hasRoom = memoryBytes < commitLog.logLimit() / 2 && memory.tryResize(memoryBytes + smallBytes);
        return commitLog.segments().create(commitLog.newId(), compression, hasRoom ? smallBytes : 0, this::add);
    }

    /** Starts to receive a segment that another database has written. */
    public SegmentCopy receive() {
        return new SegmentCopy(commitLog.segments(), commitLog.newId(), this::add);
    }

    /** Lets a commit of these segments also include some of the lender's, which keeps them if the commit fails. */
    public synchronized void borrowFrom(NewSegments other) {
        lender = other;
    }

    private synchronized void add(Segment segment) {
        segments.put(segment.id(), segment);
        commitLog.snapshots().born(segment, born);
        if (segment.location() instanceof SegmentLocation.InMemory) {
            memoryBytes += segment.bytes();
        } else {
            hasUnsyncedNames = true;
        }
    }

    public synchronized boolean contains(Rowset rowset) {
        return segments.containsKey(rowset.id());
    }

    public synchronized void abandon(Segment segment) {
        if (segments.remove(segment.id()) != null) {
            memoryBytes -= segment.location() instanceof SegmentLocation.InMemory ? segment.bytes() : 0;
            commitLog.snapshots().abandon(segment);
        }
    }

    /** Discards the segments whose ids are at least {@code firstId}. */
    public synchronized void abandonFrom(long firstId) {
        segments.values().stream()
                .filter(segment -> segment.id() >= firstId)
                .toList()
                .forEach(this::abandon);
    }

    private void abandonAll() {
        List.copyOf(segments.values()).forEach(this::abandon);
    }

    /** Returns whether the directory must be synced before a log record refers to these segments. */
    synchronized boolean needsDirectorySync() {
        return hasUnsyncedNames || (lender != null && lender.needsDirectorySync());
    }

    synchronized void committed(Segment segment) {
        segments.remove(segment.id());
        if (lender != null) {
            lender.committed(segment);
        }
    }

    /** Never fails for lack of memory. */
    @Override
    public synchronized void close() {
        if (!segments.isEmpty()) {
            FullHeap.cleanUp(abandonAll);
        }
        memory.close();
    }
}
