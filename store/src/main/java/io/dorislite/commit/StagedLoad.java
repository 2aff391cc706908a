package io.dorislite.commit;

import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.PartitionExtent;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.log.NewSegments;
import io.dorislite.log.Snapshot;
import io.dorislite.memory.Reservation;
import io.dorislite.segment.ColumnReader;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentCopy;
import io.dorislite.table.write.PartitionRouter;
import io.dorislite.table.write.SegmentCheck;
import io.dorislite.table.write.SortingWriter;
import io.dorislite.vector.Batch;
import io.dorislite.vector.Vector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Segments that other processes have written for a table's base index, and that wait for one commit to adopt them. Each
 * must be sorted and merged as the index needs, and lie within one partition. Those that are not adopted are deleted on
 * closing or, after a crash, by recovery. Thread-safe.
 */
public final class StagedLoad implements AutoCloseable {
    private static final int BYTES_PER_SEGMENT = 512;

    private record Staged(Segment segment, Partition partition) {}

    private final Committer committer;
    private final Table table;
    private final NewSegments segments;
    private final Reservation memory;
    private final PartitionRouter router;
    private final Map<Long, SegmentCopy> arriving = new ConcurrentHashMap<>();
    private final Map<Long, Staged> staged = new ConcurrentHashMap<>();

    /** {@code table} is the version for whose columns and partitions the segments are written. */
    public StagedLoad(Committer committer, Table table) {
        this.committer = committer;
        this.table = table;
        memory = committer.log().budget().reserve("the list of a load's segments");
        router = new PartitionRouter(table);
        try (Snapshot snapshot = committer.snapshot()) {
            segments = committer.newSegments(snapshot);
        }
    }

    public Table table() {
        return table;
    }

    /** Starts to receive a segment, and returns its id. */
    public synchronized long start() {
        memory.resize(memory.bytes() + BYTES_PER_SEGMENT);
        SegmentCopy copy = segments.receive();
        arriving.put(copy.id(), copy);
        return copy.id();
    }

    public void append(long segmentId, byte[] chunk) {
        find(arriving, segmentId).append(chunk);
    }

    /**
     * Ends a segment, and throws if it does not fit the table.
     *
     * @param isTrusted whether to take its rows on trust, instead of reading them all
     */
    public void finish(long segmentId, boolean isTrusted, Cancellation cancellation) {
        Segment segment = find(arriving, segmentId).finish();
        arriving.remove(segmentId);
        SegmentCheck.ofColumns(table.base(), segment);
        if (!isTrusted) {
            SegmentCheck.ofRows(table, segment, cancellation);
        }
        staged.put(segmentId, new Staged(segment, partitionOf(segment)));
    }

    /** Routes the segment's first row, so that a sender cannot make up an automatic partition. */
    private synchronized Partition partitionOf(Segment segment) {
        Partitioning partitioning = table.definition().partitioning();
        if (partitioning.kind() == Partitioning.Kind.NONE) {
            return table.partitions().get(0);
        }
        Index base = table.base();
        Vector[] row = new Vector[base.columns().size()];
        for (int columnId : partitioning.columnIds()) {
            row[base.positionOfId(columnId)] = new ColumnReader(base.stored(columnId)).read(segment, 0, null, 1);
        }
        long[] id = new long[1];
        router.route(new Batch(row, 1), null, committer::newId, id);
        return Stream.concat(table.findPartition(id[0]).stream(), router.created().stream())
                .filter(partition -> partition.id() == id[0])
                .findFirst()
                .orElseThrow();
    }

    private static <T> T find(Map<Long, T> byId, long segmentId) {
        T found = byId.get(segmentId);
        if (found == null) {
            throw ErrorCode.UNKNOWN_OBJECT.exception("The load has no segment " + segmentId);
        }
        return found;
    }

    /** Moves the AUTO_INCREMENT counter past a given value, reserves {@code count} more and returns the first. */
    public long takeAutoIncrement(long greatestGiven, int count) {
        Table newest = committer.catalog().table(table.id());
        committer.autoIncrements().raise(newest, greatestGiven);
        return committer.autoIncrements().take(newest, count);
    }

    /** Returns the ids of the partitions, in a version of the table, to which these segments would add rows. */
    public List<Long> partitionsOf(Collection<Long> segmentIds, Table version) {
        Set<PartitionExtent> extents = segmentIds.stream()
                .map(segmentId -> find(staged, segmentId).partition.extent())
                .collect(Collectors.toSet());
        return version.partitions().stream()
                .filter(partition -> extents.contains(partition.extent()))
                .map(Partition::id)
                .toList();
    }

    /**
     * Appends these segments to the table in a write set, and returns their number of rows. The load must stay open
     * until that write set is committed or discarded. This may be repeated with another write set.
     */
    public long addTo(WriteSet writeSet, Collection<Long> segmentIds) {
        Table newest = writeSet.catalog().table(table.id());
        if (!Identity.same(newest.base(), table.base())) {
            throw conflict("its definition has changed");
        }
        boolean hasGrown = !newest.partitions().notIn(table.partitions()).isEmpty();
        Map<PartitionExtent, Partition> byExtent = new HashMap<>();
        newest.partitions().forEach(partition -> byExtent.put(partition.extent(), partition));
        List<Partition> created = new ArrayList<>();
        List<SortingWriter.Written> written = new ArrayList<>();
        long rows = 0;
        for (long segmentId : segmentIds.stream().distinct().toList()) {
            Staged next = find(staged, segmentId);
            Partition meant = next.partition;
            if (hasGrown && meant.extent() instanceof PartitionExtent.Rest) {
                throw conflict("a partition has been added beside the default one");
            }
            if (byExtent.putIfAbsent(meant.extent(), meant) == null) {
                if (table.findPartition(meant.id()).isPresent()) {
                    throw conflict("partition `" + meant.name() + "` has been dropped");
                }
                created.add(meant);
            }
            written.add(new SortingWriter.Sorted(
                    byExtent.getOrDefault(meant.extent(), meant).id(), new Rowset(next.segment)));
            rows += next.segment.rows();
        }
        writeSet.adopt(segments, WriteTarget.of(newest), created, written);
        return rows;
    }

    private DatabaseException conflict(String change) {
        return ErrorCode.WRITE_CONFLICT.exception("Write conflict in table `" + table.name()
                + "`: since the load began, " + change + "; nothing was loaded, and it may be run again");
    }

    @Override
    public void close() {
        try (memory;
                segments) {
            arriving.values().forEach(SegmentCopy::close);
        }
        committer.log().snapshots().pin().close(); // Closing a snapshot deletes the files that are no longer needed.
    }
}
