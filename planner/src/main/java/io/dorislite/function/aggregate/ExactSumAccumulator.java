package io.dorislite.function.aggregate;

import io.dorislite.function.Accumulator;
import io.dorislite.function.VectorArrays;
import io.dorislite.type.Int128;
import io.dorislite.type.MutableInt128;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.PagedArray;
import io.dorislite.vector.WideVector;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The accumulator of SUM and AVG for integers and DECIMALs. A group's sum is kept in a long, and whatever would
 * overflow it is carried into an {@link UnboundedSum}. Only the final total has to fit the result type, so errors do
 * not depend on the order of the rows.
 */
final class ExactSumAccumulator implements Accumulator {
    /** Which bits of each value are summed. Views sum the halves of 128-bit values apart, so that no sum overflows. */
    enum Bits {
        ALL,
        HIGH_HALF,
        LOW_HALF
    }

    private final Bits bits;
    private final Totals totals;

    /** Each group's running sum followed by its count, interleaved so that both are in one cache line. */
    private final PagedArray.Longs state = new PagedArray.Longs();

    private final PagedArray.References<UnboundedSum> carries = new PagedArray.References<>();
    private int carryCount;
    private int groupCount;
    private @Nullable LaneSums lanes;
    private boolean hasLargeValues;

    ExactSumAccumulator(Bits bits, Totals totals) {
        this.bits = bits;
        this.totals = totals;
    }

    @Override
    public void growTo(int groups) {
        groupCount = Math.max(groupCount, groups);
        state.growTo(2L * groups);
    }

    @Override
    public void add(int[] groups, FlatVector[] arguments, int rows) {
        FlatVector values = arguments[0];
        long[] narrow = asLongs(values, rows);
        if (narrow == null) {
            addWide(groups, (WideVector) values, rows);
        } else if (!addByLanes(groups, narrow, rows)) {
            addLongs(groups, narrow, rows);
        }
        if (values.mayHaveNulls()) {
            boolean[] nulls = values.nulls();
            for (int row = 0; row < rows; row++) {
                state.add(2 * groups[row] + 1, nulls[row] ? -1 : 0);
            }
        }
    }

    @Override
    public void addToOnlyGroup(int[] zeros, FlatVector[] arguments, int rows) {
        long[] narrow = asLongs(arguments[0], rows);
        if (narrow == null) {
            add(zeros, arguments, rows);
            return;
        }
        // The 32-bit halves are summed separately, since their sums cannot overflow within a batch.
        long uppers = 0;
        long lowers = 0;
        for (int row = 0; row < rows; row++) {
            uppers += narrow[row] >> 32;
            lowers += narrow[row] & 0xFFFF_FFFFL;
        }
        addToGroup(0, uppers >> 32, uppers << 32);
        addToGroup(0, 0, lowers);
        state.add(1, CountAccumulator.countPresent(arguments[0], rows));
    }

    /** Returns the numbers to be summed as signed longs, or null if they may not all fit. */
    private long @Nullable [] asLongs(FlatVector values, int rows) {
        return switch (bits) {
            case ALL -> VectorArrays.fitLongs(values, rows) ? VectorArrays.lows(values) : null;
            case HIGH_HALF -> ((WideVector) values).highs();
            case LOW_HALF -> null;
        };
    }

    private boolean addByLanes(int[] groups, long[] values, int rows) {
        if (hasLargeValues || !LaneSums.suits(groupCount, rows)) {
            return false;
        }
        lanes = lanes == null ? new LaneSums() : lanes;
        hasLargeValues = !lanes.sum(groups, values, rows);
        for (int group = 0; group < groupCount && !hasLargeValues; group++) {
            long sum = lanes.sumOf(group);
            addToGroup(group, sum >> 63, sum);
            state.add(2 * group + 1, lanes.countOf(group));
        }
        return !hasLargeValues;
    }

    private void addLongs(int[] groups, long[] values, int rows) {
        long[][] pages = state.pages();
        if (state.isOnePage()) {
            long[] page = pages[0];
            for (int row = 0; row < rows; row++) {
                addLong(page, 2 * groups[row], groups[row], values[row]);
            }
        } else {
            for (int row = 0; row < rows; row++) {
                int slot = 2 * groups[row];
                addLong(pages[PagedArray.pageOf(slot)], PagedArray.offsetOf(slot), groups[row], values[row]);
            }
        }
    }

    private void addLong(long[] page, int offset, int group, long value) {
        long before = page[offset];
        long sum = before + value;
        if (((before ^ sum) & (value ^ sum)) < 0) {
            carry(group).add(before >> 63, before);
            sum = value;
        }
        page[offset] = sum;
        page[offset + 1]++;
    }

    private void addWide(int[] groups, WideVector values, int rows) {
        long[] highs = values.highs();
        long[] lows = values.lows();
        long highMask = bits == Bits.LOW_HALF ? 0 : -1;
        for (int row = 0; row < rows; row++) {
            addToGroup(groups[row], highs[row] & highMask, lows[row]);
            state.add(2 * groups[row] + 1, 1);
        }
    }

    private void addToGroup(int group, long high, long low) {
        long before = state.get(2 * group);
        long sum = before + low;
        if (Int128.fitsLong(high, low) && ((before ^ sum) & (low ^ sum)) >= 0) {
            state.set(2 * group, sum);
        } else {
            carry(group).add(high, low);
        }
    }

    private UnboundedSum carry(int group) {
        carries.growTo(group + 1L);
        UnboundedSum carry = carries.get(group);
        if (carry == null) {
            carry = new UnboundedSum();
            carries.set(group, carry);
            carryCount++;
        }
        return carry;
    }

    private @Nullable UnboundedSum carryIfAny(int group) {
        return group < carries.capacity() ? carries.get(group) : null;
    }

    @Override
    public void merge(Accumulator other, int[] sources, int[] groups, int count) {
        ExactSumAccumulator source = (ExactSumAccumulator) other;
        for (int i = 0; i < count; i++) {
            long sum = source.state.get(2 * sources[i]);
            addToGroup(groups[i], sum >> 63, sum);
            state.add(2 * groups[i] + 1, source.state.get(2 * sources[i] + 1));
            UnboundedSum carry = source.carryIfAny(sources[i]);
            if (carry != null) {
                carry(groups[i]).add(carry.total());
            }
        }
    }

    @Override
    public void results(int from, int count, FlatVector out) {
        MutableInt128 scratch = new MutableInt128();
        for (int i = 0; i < count; i++) {
            long sum = state.get(2 * (from + i));
            long rows = state.get(2 * (from + i) + 1);
            UnboundedSum carry = carryIfAny(from + i);
            if (carry == null) {
                totals.write(sum, rows, scratch, out, i);
            } else {
                totals.write(carry.total().add(BigInteger.valueOf(sum)), rows, scratch, out, i);
            }
        }
    }

    @Override
    public long bytes() {
        return state.bytes()
                + carries.bytes()
                + (long) UnboundedSum.BYTES * carryCount
                + (lanes == null ? 0 : LaneSums.BYTES);
    }
}
