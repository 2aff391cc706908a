package io.dorislite.exec.aggregate;

import static java.util.Objects.requireNonNull;

import io.dorislite.exec.OperatorMemory;
import io.dorislite.exec.QueryContext;
import io.dorislite.exec.RowRangeSource;
import io.dorislite.exec.StreamRequest;
import io.dorislite.exec.hash.KeyCoder;
import io.dorislite.exec.hash.KeyPacker;
import io.dorislite.exec.hash.KeyTable;
import io.dorislite.exec.spill.Partitioner;
import io.dorislite.jit.NoInline;
import io.dorislite.memory.Reservation;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.PagedArray;
import io.dorislite.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Groups in memory, with the states of their measures: those that one thread has met, or those of one partition. */
final class GroupTable {
    /** A batch of results is made from about this many bytes of state, since one group's GROUP_CONCAT, say, can be large. */
    private static final long RESULT_BATCH_BYTES = 256 << 10;

    private final Grouping grouping;
    private final OperatorMemory memory;
    private final QueryContext context;
    private final Reservation reservation;
    private final MeasureState[] states;

    /** Null if there are no keys, and so one group. */
    private final @Nullable KeyTable keys;

    private @Nullable KeyCoder coder;
    private boolean isFull;
    private int[] numbers = {};

    /** The groups in the order of their partitions, and where each partition starts. Null if the table has not been partitioned. */
    private PagedArray.@Nullable Ints byPartition;

    private int[] partitionStarts = {};

    GroupTable(Grouping grouping, OperatorMemory memory, QueryContext context) {
        this.grouping = grouping;
        this.memory = memory;
        this.context = context;
        reservation = memory.reserve();
        keys = grouping.hasKeys() ? context.newKeyTable(grouping.keyTypes()) : null;
        states = new MeasureState[grouping.resultTypes().size()];
        for (Feed feed : grouping.feeds()) {
            feed.measures().forEach((number, measure) -> states[number] = new MeasureState(measure));
        }
        growStates();
    }

    int count() {
        return keys == null ? 1 : keys.size();
    }

    void expect(long groups) {
        if (keys != null) {
            keys.expect(groups);
        }
    }

    /** Whether the table has been refused memory. It then adds no groups, and numbers new keys as {@link KeyTable#ABSENT}. */
    boolean isFull() {
        return isFull;
    }

    /** Whether a group's state may grow with its rows. */
    boolean statesGrow() {
        for (MeasureState state : states) {
            if (state.accumulator.grows()) {
                return true;
            }
        }
        return false;
    }

    /** Returns each row's group. The key columns are either the original ones, or one column of packed keys. */
    int[] number(Vector[] keyColumns, boolean arePacked, int rows) {
        if (keys != null && !arePacked) {
            if (coder == null) {
                coder = isFull ? KeyCoder.finding(keys) : KeyCoder.inserting(keys);
            }
            return coder.numbers(keyColumns, rows);
        }
        if (numbers.length < rows) {
            numbers = new int[Math.max(rows, 2 * numbers.length)];
        }
        if (keys != null && isFull) {
            keys.find(keyColumns[0].flat(), rows, numbers);
        } else if (keys != null) {
            keys.insert(keyColumns[0].flat(), rows, numbers);
        }
        return numbers;
    }

    void add(Feed feed, Vector[] columns, int rows, int[] groups) {
        growStates();
        for (int measure : feed.measures().keySet()) {
            NoInline.run(() -> states[measure].add(columns, rows, groups, count()));
        }
    }

    private void growStates() {
        for (MeasureState state : states) {
            state.accumulator.growTo(count());
        }
    }

    /**
     * Reserves memory for the table and for what the next batch may add. If that is refused or is over {@code mostBytes}, the
     * table becomes full, unless it has just one group, which partitioning could not split.
     */
    void reserveForNextBatch(long mostBytes) {
        if (keys != null && count() > 1 && !isFull) {
            long required = bytes() + keys.bytesToGrow(context.batchRows()) + (long) Long.BYTES * count();
            for (MeasureState state : states) {
                required += state.accumulator.grows() ? state.accumulator.bytes() : 0; // Each list may double.
            }
            if (keys.canGrow() && memory.grants(reservation, required, mostBytes)) {
                return;
            }
            isFull = true;
            coder = null;
        }
        settle();
    }

    /** Lists the groups by partition, for {@link #merge}. The table takes no more rows. */
    void partition(int partitions, Partitioner.Routing routing) {
        coder = null;
        reservation.resize(bytes() + (long) Long.BYTES * count());
        PagedArray.Ints partitionOf = new PagedArray.Ints();
        partitionOf.growTo(count());
        partitionStarts = new int[partitions + 1];
        FlatVector[] packed = {grouping.newPackedKeys()};
        int[] groups = new int[Math.min(count(), Batch.ROWS)];
        int[] targets = new int[groups.length];
        for (int from = 0; from < count(); from += groups.length) {
            context.cancellation().check();
            int rows = Math.min(groups.length, count() - from);
            requireNonNull(keys).gather(ascending(groups, from, rows), rows, packed[0]);
            routing.route(packed, rows, targets);
            for (int row = 0; row < rows; row++) {
                partitionOf.set(from + row, targets[row]);
                partitionStarts[targets[row] + 1]++;
            }
        }
        for (int partition = 0; partition < partitions; partition++) {
            partitionStarts[partition + 1] += partitionStarts[partition];
        }
        int[] places = partitionStarts.clone();
        byPartition = new PagedArray.Ints();
        byPartition.growTo(count());
        for (int group = 0; group < count(); group++) {
            byPartition.set(places[partitionOf.get(group)]++, group);
        }
        settle();
    }

    /** The number of groups in a range of partitions, or of all groups if the table has not been partitioned. */
    int countIn(int firstPartition, int endPartition) {
        return byPartition == null ? count() : partitionStarts[endPartition] - partitionStarts[firstPartition];
    }

    /** Takes over the groups that {@link #countIn} counts in another table. Threads may take different partitions at once. */
    void merge(GroupTable other, int firstPartition, int endPartition) {
        PagedArray.Ints listed = other.byPartition;
        int first = listed == null ? 0 : other.partitionStarts[firstPartition];
        int count = other.countIn(firstPartition, endPartition);
        int[] sources = new int[Math.min(count, Batch.ROWS)];
        FlatVector[] packed = {grouping.newPackedKeys()};
        for (int from = 0; from < count; from += sources.length) {
            context.cancellation().check();
            int rows = Math.min(sources.length, count - from);
            ascending(sources, first + from, rows);
            for (int row = 0; listed != null && row < rows; row++) {
                sources[row] = listed.get(sources[row]);
            }
            if (other.keys != null) {
                other.keys.gather(sources, rows, packed[0]);
            }
            int[] groups = number(packed, true, rows);
            growStates();
            for (int i = 0; i < states.length; i++) {
                states[i].accumulator.merge(other.states[i].accumulator, sources, groups, rows);
            }
            other.releaseMerged();
            settle();
        }
    }

    /** Returns streams of the keys and the measures' results. */
    List<BatchStream> open(StreamRequest request) {
        coder = null;
        settle();
        long fitting = statesGrow() ? RESULT_BATCH_BYTES * count() / Math.max(1, bytes()) : Long.MAX_VALUE;
        int batchRows = (int) Math.max(1, Math.min(context.batchRows(), fitting));
        return RowRangeSource.streams(count(), batchRows, context, request, Results::new);
    }

    private final class Results implements RowRangeSource.Maker {
        private final KeyPacker packer = new KeyPacker(grouping.keyTypes());
        private final FlatVector packed = grouping.newPackedKeys();
        private final FlatVector[] values = FlatVector.create(grouping.resultTypes());
        private int[] groups = {};

        @Override
        public Batch make(long from, int count) {
            int width = grouping.keyTypes().size();
            Vector[] columns = new Vector[width + values.length];
            if (keys != null) {
                groups = groups.length < count ? new int[count] : groups;
                keys.gather(ascending(groups, (int) from, count), count, packed);
                System.arraycopy(packer.unpack(packed), 0, columns, 0, width);
            }
            for (int i = 0; i < values.length; i++) {
                values[i].reset(count);
                states[i].accumulator.results((int) from, count, values[i]);
                columns[width + i] = values[i];
            }
            return new Batch(columns, count);
        }
    }

    private static int[] ascending(int[] numbers, int first, int count) {
        for (int i = 0; i < count; i++) {
            numbers[i] = first + i;
        }
        return numbers;
    }

    long bytes() {
        long bytes = (keys == null ? 0 : keys.bytes())
                + (coder == null ? 0 : coder.bytes())
                + (byPartition == null ? 0 : byPartition.bytes());
        for (MeasureState state : states) {
            bytes += state.accumulator.bytes();
        }
        return bytes;
    }

    private void settle() {
        reservation.resize(bytes());
    }

    /** Releases the memory of states that another table has taken over. */
    private synchronized void releaseMerged() {
        reservation.resize(Math.min(reservation.bytes(), bytes()));
    }

    /** Releases the table's memory. The caller must drop its references to the table. */
    void release() {
        reservation.close();
    }
}
