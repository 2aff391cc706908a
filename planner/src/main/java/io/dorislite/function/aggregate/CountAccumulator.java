package io.dorislite.function.aggregate;

import static io.dorislite.function.VectorArrays.longs;

import io.dorislite.function.Accumulator;
import io.dorislite.function.VectorArrays;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.PagedArray;
import org.jspecify.annotations.Nullable;

/** The accumulator of COUNT. It counts the rows in which no argument is NULL, or adds up partial counts. */
final class CountAccumulator implements Accumulator {
    private final boolean addsCounts;
    private final PagedArray.Longs counts = new PagedArray.Longs();
    private int groupCount;
    private @Nullable LaneSums lanes;

    CountAccumulator(boolean addsCounts) {
        this.addsCounts = addsCounts;
    }

    static int countPresent(FlatVector values, int rows) {
        int present = rows;
        if (values.mayHaveNulls()) {
            boolean[] nulls = values.nulls();
            for (int row = 0; row < rows; row++) {
                present -= nulls[row] ? 1 : 0;
            }
        }
        return present;
    }

    @Override
    public void growTo(int groups) {
        groupCount = Math.max(groupCount, groups);
        counts.growTo(groups);
    }

    @Override
    public void add(int[] groups, FlatVector[] arguments, int rows) {
        if (addsCounts) {
            long[] added = longs(arguments[0]);
            for (int row = 0; row < rows; row++) {
                counts.add(groups[row], added[row]);
            }
        } else if (arguments.length > 1) {
            for (int row = 0; row < rows; row++) {
                counts.add(groups[row], VectorArrays.anyNull(arguments, row) ? 0 : 1);
            }
        } else if (arguments.length == 1 && arguments[0].mayHaveNulls()) {
            boolean[] nulls = arguments[0].nulls();
            for (int row = 0; row < rows; row++) {
                counts.add(groups[row], nulls[row] ? 0 : 1);
            }
        } else if (LaneSums.suits(groupCount, rows)) {
            lanes = lanes == null ? new LaneSums() : lanes;
            lanes.count(groups, rows);
            for (int group = 0; group < groupCount; group++) {
                counts.add(group, lanes.countOf(group));
            }
        } else if (counts.isOnePage()) {
            long[] page = counts.pages()[0];
            for (int row = 0; row < rows; row++) {
                page[groups[row]]++;
            }
        } else {
            for (int row = 0; row < rows; row++) {
                counts.add(groups[row], 1);
            }
        }
    }

    @Override
    public void addToOnlyGroup(int[] zeros, FlatVector[] arguments, int rows) {
        if (addsCounts || arguments.length > 1) {
            add(zeros, arguments, rows);
        } else {
            counts.add(0, arguments.length == 0 ? rows : countPresent(arguments[0], rows));
        }
    }

    @Override
    public void merge(Accumulator other, int[] sources, int[] groups, int count) {
        PagedArray.Longs added = ((CountAccumulator) other).counts;
        for (int i = 0; i < count; i++) {
            counts.add(groups[i], added.get(sources[i]));
        }
    }

    @Override
    public void results(int from, int count, FlatVector out) {
        long[] values = longs(out);
        for (int i = 0; i < count; i++) {
            values[i] = counts.get(from + i);
        }
    }

    @Override
    public long bytes() {
        return counts.bytes() + (lanes == null ? 0 : LaneSums.BYTES);
    }
}
