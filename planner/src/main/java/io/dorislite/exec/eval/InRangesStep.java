package io.dorislite.exec.eval;

import io.dorislite.function.VectorArrays;
import io.dorislite.type.Bytes;
import io.dorislite.type.Layout;
import io.dorislite.type.value.ValueSet;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tests values against a set of ranges: an IN list, a BETWEEN, or comparisons with constants. */
final class InRangesStep implements Step {
    private final int operand;
    private final ValueSet.Range[] ranges;
    private final @Nullable LongRanges numbers;
    /** The ends of the ranges, for strings and for integers too wide for {@link #numbers}. */
    private final FlatVector lows;

    private final FlatVector highs;

    /**
     * For a list of strings, or all strings but a list, a bit for each listed length modulo 64; otherwise all ones. A string of another
     * length has the flag {@link #unlistedFlag}, whatever its bytes.
     */
    private final long listedLengths;

    private final long unlistedFlag;
    private final LongVector result = new LongVector();
    private final LongVector orders = new LongVector();

    InRangesStep(ValueSet values, Layout layout, int operand) {
        this.operand = operand;
        List<ValueSet.Range> all = values.ranges();
        ranges = all.toArray(ValueSet.Range[]::new);
        numbers = layout == Layout.BYTES ? null : new LongRanges(all);
        lows = FlatVector.create(layout);
        highs = FlatVector.create(layout);
        for (int i = 0; i < ranges.length && (layout == Layout.BYTES || layout == Layout.WIDE); i++) {
            lows.appendPayload(ranges[i].low());
            highs.appendPayload(ranges[i].high());
        }
        unlistedFlag = !all.isEmpty() && all.get(0).low() == null ? 1 : 0;
        listedLengths = layout == Layout.BYTES ? lengthsOf(unlistedFlag == 1 ? values.complement() : values) : -1;
    }

    private static long lengthsOf(ValueSet strings) {
        long lengths = 0;
        for (ValueSet.Range range : strings.ranges()) {
            lengths |= range.isPoint() && range.low() instanceof Bytes string ? 1L << string.array().length : -1;
        }
        return lengths;
    }

    @Override
    public Vector run(Vector[] slots, int rows) {
        FlatVector input = slots[operand].flat();
        result.fill(0L, rows);
        long[] flags = result.values();
        if (numbers != null && VectorArrays.fitLongs(input, rows)) {
            long[] values = input instanceof DoubleVector reals ? ordersOf(reals, rows) : VectorArrays.lows(input);
            numbers.flag(values, flags, rows);
        } else if (input instanceof BytesVector strings) {
            flagStrings(strings, flags, rows);
        } else {
            for (int row = 0; row < rows; row++) {
                flags[row] = contains(input, row) ? 1 : 0;
            }
        }
        ThreeValuedLogic.copyNulls(input, result);
        return result;
    }

    private void flagStrings(BytesVector strings, long[] flags, int rows) {
        int[] lengths = strings.lengths();
        for (int row = 0; row < rows; row++) {
            flags[row] = ((listedLengths >>> lengths[row]) & 1) == 0 ? unlistedFlag : contains(strings, row) ? 1 : 0;
        }
    }

    private long[] ordersOf(DoubleVector reals, int rows) {
        orders.reset(rows);
        double[] in = reals.values();
        long[] out = orders.values();
        for (int row = 0; row < rows; row++) {
            out[row] = LongRanges.orderOf(in[row]);
        }
        return out;
    }

    private boolean contains(FlatVector input, int row) {
        int first = 0;
        int last = ranges.length - 1;
        while (first <= last) {
            int middle = (first + last) >>> 1;
            ValueSet.Range range = ranges[middle];
            int fromLow = range.low() == null ? 1 : input.compare(row, lows, middle);
            if (fromLow == 0 && range.lowIncluded()) {
                return true;
            }
            if (fromLow <= 0) {
                last = middle - 1;
                continue;
            }
            int fromHigh = range.high() == null ? -1 : input.compare(row, highs, middle);
            if (fromHigh < 0 || (fromHigh == 0 && range.highIncluded())) {
                return true;
            }
            first = middle + 1;
        }
        return false;
    }
}
