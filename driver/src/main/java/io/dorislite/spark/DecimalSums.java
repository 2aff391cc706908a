package io.dorislite.spark;

import io.dorislite.type.DataType;
import io.dorislite.type.Int128;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.WideVector;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spreads partial sums of DECIMALs over as many rows as they need to fit their column's type. Spark casts a partial sum
 * to that type before it adds it up, and would fail or get NULL on a larger one. A group's further rows repeat its keys,
 * and have NULL for the other aggregates. There are never more of them than the group had rows.
 */
final class DecimalSums implements BatchStream {
    private final BatchStream input;
    private final int keys;

    /** The greatest unscaled value that each sum may have, by its column. */
    private final Map<Integer, BigInteger> greatest = new HashMap<>();

    /** What is left of the sums of the row that is being spread. */
    private final Map<Integer, BigInteger> rest = new HashMap<>();

    private final FlatVector[] output;
    private @Nullable Batch batch;
    private int row;

    /** @param digits the precision that each sum must fit, by its column */
    DecimalSums(BatchStream input, List<DataType> types, int keys, Map<Integer, Integer> digits) {
        this.input = input;
        this.keys = keys;
        output = FlatVector.create(types);
        digits.forEach((column, count) ->
                greatest.put(column, BigInteger.TEN.pow(count).subtract(BigInteger.ONE)));
    }

    @Override
    public @Nullable Batch next() {
        if (batch == null || row == batch.rows()) {
            batch = input.next();
            if (batch == null || fits(batch)) {
                row = batch == null ? 0 : batch.rows();
                return batch;
            }
            row = 0;
        }
        for (FlatVector vector : output) {
            vector.clear();
        }
        while (row < batch.rows() && output[0].size() < Batch.ROWS) {
            appendPart(batch);
        }
        return new Batch(output, output[0].size());
    }

    private boolean fits(Batch rows) {
        for (Map.Entry<Integer, BigInteger> limit : greatest.entrySet()) {
            WideVector sums = (WideVector) rows.column(limit.getKey()).flat();
            long most = limit.getValue().min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
            for (int i = 0; i < rows.rows(); i++) {
                long low = sums.lows()[i];
                if (!Int128.fitsLong(sums.highs()[i], low) || low > most || low < -most) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Adds the current row's next part, and moves to the next row if that was its last. */
    private void appendPart(Batch rows) {
        boolean isFirst = rest.isEmpty();
        for (int column = 0; column < output.length; column++) {
            FlatVector source = rows.column(column).flat();
            BigInteger most = greatest.get(column);
            if (most != null && (isFirst ? source.get(row) : rest.remove(column)) instanceof BigInteger sum) {
                BigInteger part = sum.min(most).max(most.negate());
                output[column].appendPayload(part);
                if (!part.equals(sum)) {
                    rest.put(column, sum.subtract(part));
                }
            } else if (isFirst || column < keys) {
                output[column].append(source, row);
            } else {
                output[column].appendPayload(null);
            }
        }
        row += rest.isEmpty() ? 1 : 0;
    }

    @Override
    public void close() {
        input.close();
    }
}
