package io.dorislite.function.aggregate;

import static io.dorislite.function.VectorArrays.longs;

import io.dorislite.function.Accumulator;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.PagedArray;

/**
 * The accumulator of MIN or MAX for longs and doubles. It always keeps each group's least key. A double's key is its
 * {@link SortableBits}, and for MAX the bits of every key are inverted.
 */
final class NarrowExtremeAccumulator implements Accumulator {
    private final long inversion;

    /** Each group's least key, followed by 1 if the group has one. */
    private final PagedArray.Longs state = new PagedArray.Longs();

    private int groupCount;
    private long[] keys = {};

    NarrowExtremeAccumulator(boolean greatest) {
        inversion = greatest ? -1 : 0;
    }

    @Override
    public void growTo(int groups) {
        state.growTo(2L * groups);
        for (; groupCount < groups; groupCount++) {
            state.set(2 * groupCount, Long.MAX_VALUE);
        }
    }

    @Override
    public void add(int[] groups, FlatVector[] arguments, int rows) {
        long[] values = sortable(arguments[0], rows);
        boolean[] nulls = arguments[0].mayHaveNulls() ? arguments[0].nulls() : null;
        long[][] pages = state.pages();
        for (int row = 0; row < rows; row++) {
            long key = values[row] ^ inversion;
            long[] page = pages[PagedArray.pageOf(2 * groups[row])];
            int offset = PagedArray.offsetOf(2 * groups[row]);
            if (nulls == null || !nulls[row]) {
                page[offset] = Math.min(page[offset], key);
                page[offset + 1] = 1;
            }
        }
    }

    @Override
    public void addToOnlyGroup(int[] zeros, FlatVector[] arguments, int rows) {
        if (rows == 0 || arguments[0].mayHaveNulls()) {
            add(zeros, arguments, rows);
            return;
        }
        long[] values = sortable(arguments[0], rows);
        long flip = inversion;
        long least = state.get(0);
        for (int row = 0; row < rows; row++) {
            least = Math.min(least, values[row] ^ flip);
        }
        state.set(0, least);
        state.set(1, 1);
    }

    private long[] sortable(FlatVector values, int rows) {
        if (!(values instanceof DoubleVector floating)) {
            return longs(values);
        }
        if (keys.length < rows) {
            keys = new long[rows];
        }
        double[] numbers = floating.values();
        for (int row = 0; row < rows; row++) {
            keys[row] = SortableBits.of(numbers[row]);
        }
        return keys;
    }

    @Override
    public void merge(Accumulator other, int[] sources, int[] groups, int count) {
        NarrowExtremeAccumulator source = (NarrowExtremeAccumulator) other;
        for (int i = 0; i < count; i++) {
            int to = 2 * groups[i];
            state.set(to, Math.min(state.get(to), source.state.get(2 * sources[i])));
            state.set(to + 1, state.get(to + 1) | source.state.get(2 * sources[i] + 1));
        }
    }

    @Override
    public void results(int from, int count, FlatVector out) {
        for (int i = 0; i < count; i++) {
            long key = state.get(2 * (from + i)) ^ inversion;
            if (state.get(2 * (from + i) + 1) == 0) {
                out.setNull(i);
            } else if (out instanceof DoubleVector floating) {
                floating.values()[i] = SortableBits.toDouble(key);
            } else {
                longs(out)[i] = key;
            }
        }
    }

    @Override
    public long bytes() {
        return state.bytes() + 8L * keys.length;
    }
}
