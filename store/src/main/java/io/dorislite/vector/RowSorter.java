package io.dorislite.vector;

import io.dorislite.error.Cancellation;
import io.dorislite.jit.NoInline;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * A stable radix sort of row numbers. It sorts on one of the keys' {@link KeyDigits}, from the highest bits that vary, and goes on
 * to the next digit or key only within runs of rows that tie. An instance serves one thread, and reuses its arrays.
 */
public final class RowSorter {
    /** The working memory that a sort needs for each row. */
    public static final int BYTES_PER_ROW = 24;

    /** A run of up to this many rows is sorted by comparing whole keys. */
    private static final int MOST_COMPARED = 4;

    /** Digits are distributed until no more than this many share a bucket, and an insertion sort does the rest. */
    private static final int MOST_INSERTED = 24;

    /** A run that fits the processor's cache gets about a bucket for each row. A longer one gets few enough to write to quickly. */
    private static final int CACHED_BITS = 15;

    private static final int UNCACHED_BITS = 10;
    private static final int ROWS_PER_CHECK = 1 << 10;

    /** A range {@code order[from..to)} of rows that are equal so far, and must next be sorted on this digit of this key. */
    private record Run(int from, int to, int key, int digit) {}

    private final Cancellation cancellation;
    private final Deque<Run> pending = new ArrayDeque<>();
    private FlatVector[] columns = {};
    private List<SortKey> keys = List.of();
    private int[] order = {};
    private int[] spareOrder = {};
    private long[] digits = {};
    private long[] spareDigits = {};
    private int[] counts = {};

    /** A stack of the starts and ends of the buckets that are still too large for the insertion sort. */
    private int[] crowded = new int[2];

    private int crowdedSize;

    public RowSorter(Cancellation cancellation) {
        this.cancellation = cancellation;
    }

    /** Returns the row numbers in sorted order. Rows that tie keep their order. */
    public static int[] sort(FlatVector[] columns, List<SortKey> keys, int rows, Cancellation cancellation) {
        return new RowSorter(cancellation).order(columns, keys, rows);
    }

    /** As {@link #sort}, but the array may be longer than {@code rows}, and is valid only until the next call. */
    public int[] order(FlatVector[] unsorted, List<SortKey> sortKeys, int rows) {
        columns = unsorted;
        keys = sortKeys;
        if (order.length < rows) {
            order = new int[rows];
            spareOrder = new int[rows];
            digits = new long[rows];
            spareDigits = new long[rows];
        }
        for (int row = 0; row < rows; row++) {
            order[row] = row;
        }
        schedule(0, rows, 0, KeyDigits.NULL_FLAG);
        for (int unchecked = 0; !pending.isEmpty(); ) {
            Run run = pending.pop();
            unchecked += run.to - run.from;
            if (unchecked >= ROWS_PER_CHECK) {
                cancellation.check();
                unchecked = 0;
            }
            sortRun(run);
        }
        return order;
    }

    private void schedule(int from, int to, int key, int digit) {
        if (to - from < 2 || key == keys.size()) {
            return;
        }
        if (to - from <= MOST_COMPARED) {
            sortByComparing(from, to, key);
        } else {
            boolean skipsFlag =
                    digit == KeyDigits.NULL_FLAG && !columns[keys.get(key).column()].mayHaveNulls();
            pending.push(new Run(from, to, key, skipsFlag ? 0 : digit));
        }
    }

    private void sortRun(Run run) {
        SortKey key = keys.get(run.key);
        FlatVector column = columns[key.column()];
        NoInline.run(() -> KeyDigits.fill(key, column, run.digit, order, run.from, run.to, digits));
        NoInline.run(() -> sortDigits(run.from, run.to));
        boolean isNumber = column instanceof LongVector || column instanceof DoubleVector;
        if (isNumber && run.digit == 0 && run.key + 1 == keys.size()) {
            return;
        }
        long[] sorted = digits;
        int start = run.from;
        for (int end = start + 1; end <= run.to; end++) {
            if (end == run.to || sorted[end] != sorted[start]) {
                if (end - start > 1) {
                    boolean hasMore = KeyDigits.hasMore(column, order[start], run.digit);
                    schedule(
                            start, end, hasMore ? run.key : run.key + 1, hasMore ? run.digit + 1 : KeyDigits.NULL_FLAG);
                }
                start = end;
            }
        }
    }

    private void sortDigits(int from, int to) {
        if (to - from > MOST_INSERTED) {
            distribute(from, to);
            while (crowdedSize > 0) {
                crowdedSize -= 2;
                distribute(crowded[crowdedSize], crowded[crowdedSize + 1]);
            }
        }
        insertDigits(from, to);
    }

    /** Orders a range by the highest bits in which its digits differ, and notes the buckets that need more of that. */
    private void distribute(int from, int to) {
        long[] values = digits;
        long least = values[from];
        long greatest = least;
        for (int i = from + 1; i < to; i++) {
            least = Math.min(least, values[i]);
            greatest = Math.max(greatest, values[i]);
        }
        int unsorted = from + 1;
        while (unsorted < to && values[unsorted - 1] <= values[unsorted]) {
            unsorted++;
        }
        if (unsorted == to) {
            return;
        }
        int rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(to - from - 1);
        int bits = rowBits > CACHED_BITS + 1 ? UNCACHED_BITS : Math.min(CACHED_BITS, rowBits + 1);
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(greatest - least) - bits);
        int buckets = (int) ((greatest - least) >>> shift) + 1;
        if (counts.length < buckets) {
            counts = new int[1 << bits];
        }
        Arrays.fill(counts, 0, buckets, 0);
        count(from, to, least, shift);
        placeBuckets(from, buckets, shift > 0);
        move(from, to, least, shift);
    }

    private void count(int from, int to, long least, int shift) {
        long[] values = digits;
        int[] sizes = counts;
        for (int i = from; i < to; i++) {
            sizes[(int) ((values[i] - least) >>> shift)]++;
        }
    }

    /** Replaces each bucket's count by its start. */
    private void placeBuckets(int from, int buckets, boolean mayDiffer) {
        int[] sizes = counts;
        int start = from;
        for (int bucket = 0; bucket < buckets; bucket++) {
            int size = sizes[bucket];
            sizes[bucket] = start;
            if (size > MOST_INSERTED && mayDiffer) {
                if (crowdedSize == crowded.length) {
                    crowded = Arrays.copyOf(crowded, 2 * crowdedSize);
                }
                crowded[crowdedSize++] = start;
                crowded[crowdedSize++] = start + size;
            }
            start += size;
        }
    }

    private void move(int from, int to, long least, int shift) {
        long[] values = digits;
        int[] rows = order;
        int[] places = counts;
        long[] movedValues = spareDigits;
        int[] movedRows = spareOrder;
        for (int i = from; i < to; i++) {
            int target = places[(int) ((values[i] - least) >>> shift)]++;
            movedValues[target] = values[i];
            movedRows[target] = rows[i];
        }
        System.arraycopy(movedValues, from, values, from, to - from);
        System.arraycopy(movedRows, from, rows, from, to - from);
    }

    private void insertDigits(int from, int to) {
        long[] values = digits;
        int[] rows = order;
        for (int i = from + 1; i < to; i++) {
            long value = values[i];
            if (values[i - 1] > value) {
                int row = rows[i];
                int place = i;
                for (; place > from && values[place - 1] > value; place--) {
                    values[place] = values[place - 1];
                    rows[place] = rows[place - 1];
                }
                values[place] = value;
                rows[place] = row;
            }
        }
    }

    private void sortByComparing(int from, int to, int firstKey) {
        for (int i = from + 1; i < to; i++) {
            int row = order[i];
            int place = i;
            for (;
                    place > from && SortKey.compare(keys, firstKey, columns, order[place - 1], columns, row) > 0;
                    place--) {
                order[place] = order[place - 1];
            }
            order[place] = row;
        }
    }
}
