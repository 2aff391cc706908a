package io.dorislite.function.aggregate;

import java.util.Arrays;

/**
 * The sums and counts of one batch, for few groups. Neighbouring rows then often have the same group, and each addition would wait
 * for the one before. So each group has several lanes, which the rows take in turn. A lane is one long, with the sum above the count,
 * and values are small enough that it cannot overflow.
 */
final class LaneSums {
    private static final int MAX_GROUPS = 64;
    private static final int LANE_BITS = 2;
    private static final int LANES = 1 << LANE_BITS;
    private static final int COUNT_BITS = 12;

    /** The bits of a signed value that can be summed. */
    private static final int VALUE_BITS = Long.SIZE - 2 * COUNT_BITS;

    /** Folding the lanes costs about as much as this many rows for each group. */
    private static final int LEAST_ROWS_PER_GROUP = 16;

    static final int BYTES = MAX_GROUPS * LANES * Long.BYTES;

    private final long[] lanes = new long[MAX_GROUPS * LANES];

    static boolean suits(int groups, int rows) {
        return groups <= MAX_GROUPS && rows >= LEAST_ROWS_PER_GROUP * Math.max(groups, LANES) && rows < 1 << COUNT_BITS;
    }

    /** Replaces the sums and counts by those of this batch. Returns false, and leaves them undefined, if a value is too large. */
    boolean sum(int[] groups, long[] values, int rows) {
        long[] cells = lanes;
        Arrays.fill(cells, 0);
        long magnitudes = 0;
        for (int row = 0; row < rows; row++) {
            long value = values[row];
            magnitudes |= value + (1L << (VALUE_BITS - 1));
            cells[(groups[row] << LANE_BITS) + (row & (LANES - 1))] += (value << COUNT_BITS) + 1;
        }
        return magnitudes >>> VALUE_BITS == 0;
    }

    /** Replaces the counts by those of this batch, and the sums by zero. */
    void count(int[] groups, int rows) {
        long[] cells = lanes;
        Arrays.fill(cells, 0);
        for (int row = 0; row < rows; row++) {
            cells[(groups[row] << LANE_BITS) + (row & (LANES - 1))]++;
        }
    }

    long sumOf(int group) {
        return folded(group) >> COUNT_BITS;
    }

    long countOf(int group) {
        return folded(group) & ((1 << COUNT_BITS) - 1);
    }

    private long folded(int group) {
        long total = 0;
        for (int lane = 0; lane < LANES; lane++) {
            total += lanes[(group << LANE_BITS) + lane];
        }
        return total;
    }
}
