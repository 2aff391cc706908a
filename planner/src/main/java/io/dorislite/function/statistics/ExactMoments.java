package io.dorislite.function.statistics;

import io.dorislite.function.VectorArrays;
import io.dorislite.function.aggregate.SketchMerger;
import io.dorislite.function.aggregate.SummaryAccumulator;
import io.dorislite.function.aggregate.UnboundedSum;
import io.dorislite.type.DataType;
import io.dorislite.type.LittleEndian;
import io.dorislite.vector.FlatVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The moments of integers and DECIMALs. They are kept as exact sums, so subtracting the means loses no precision. The
 * serialised form is little-endian, except that the sums of x, y, xx, yy and xy are big-endian two's complement:
 *
 * <pre>
 * count:i64  xScale:u8  yScale:u8  (length:u8  sum:u8[length]) * 5
 * </pre>
 */
final class ExactMoments implements Moments<ExactMoments> {
    private static final int X = 0;
    private static final int Y = 1;
    private static final int XX = 2;
    private static final int YY = 3;
    private static final int XY = 4;
    private static final int SUMS = 5;

    /** With so many rows for each group, it pays to sum a batch in longs first. */
    private static final int LEAST_ROWS_PER_GROUP = 4;

    /** The longest stored sum that is accepted. A sum of under 2^63 products of 128-bit numbers needs only 40 bytes. */
    private static final int MOST_SUM_BYTES = 64;

    /** Integers of so many bits are exact as doubles, so one division gives their correctly rounded quotient. */
    private static final int EXACT_BITS = 53;

    private static final double EXACT_LIMIT = (double) (1L << EXACT_BITS);

    /** Stands for each sum until something is added to it, since most statistics need only two of the five. It is never changed. */
    private static final UnboundedSum ZERO = new UnboundedSum();

    private final UnboundedSum[] sums = new UnboundedSum[SUMS];
    private long count;
    private int xScale;
    private int yScale;

    ExactMoments() {
        Arrays.fill(sums, ZERO);
    }

    private UnboundedSum changing(int sum) {
        if (sums[sum].equals(ZERO)) {
            sums[sum] = new UnboundedSum();
        }
        return sums[sum];
    }

    /** Returns the loop that adds rows of one or two arguments of these types. */
    static SummaryAccumulator.Feed<ExactMoments> feed(List<DataType> types) {
        int xScale = types.get(0).scale();
        int yScale = types.get(types.size() - 1).scale();
        boolean isPaired = types.size() == 2;
        return (moments, groups, arguments, rows) -> {
            FlatVector xs = arguments[0];
            FlatVector ys = arguments[isPaired ? 1 : 0];
            boolean areNarrow = VectorArrays.fitLongs(xs, rows) && VectorArrays.fitLongs(ys, rows);
            long[] xLows = VectorArrays.lows(xs);
            long[] yLows = VectorArrays.lows(ys);
            int groupCount = areNarrow ? groupsOfSmallValues(groups, xLows, yLows, rows) : Integer.MAX_VALUE;
            if (groupCount <= rows / LEAST_ROWS_PER_GROUP) {
                long[] totals = totals(groups, groupCount, xs, ys, rows);
                for (int group = 0, at = 0; group < groupCount; group++, at += SUMS + 1) {
                    if (totals[at + SUMS] > 0) {
                        moments.of(group).addCount(totals[at + SUMS], xScale, yScale);
                        moments.of(group).addTotals(totals, at, isPaired);
                    }
                }
                return;
            }
            for (int row = 0; row < rows; row++) {
                if (xs.isNull(row) || ys.isNull(row)) {
                    continue;
                }
                ExactMoments group = moments.of(groups[row]);
                group.addCount(1, xScale, yScale);
                if (areNarrow) {
                    group.add(xLows[row], yLows[row], isPaired);
                } else {
                    group.add(
                            VectorArrays.unscaled(xs, row),
                            isPaired ? VectorArrays.unscaled(ys, row) : BigInteger.ZERO);
                }
            }
        };
    }

    /** Returns the greatest group number plus 1 if a batch's sums of products are sure to fit a long, and otherwise a huge number. */
    private static int groupsOfSmallValues(int[] groups, long[] xs, long[] ys, int rows) {
        int greatest = 0;
        long bits = 0;
        for (int row = 0; row < rows; row++) {
            greatest = Math.max(greatest, groups[row]);
            bits |= Math.abs(xs[row]) | Math.abs(ys[row]);
        }
        int sumBits =
                2 * (Long.SIZE - Long.numberOfLeadingZeros(bits)) + Integer.SIZE - Integer.numberOfLeadingZeros(rows);
        return sumBits < Long.SIZE ? greatest + 1 : Integer.MAX_VALUE;
    }

    /** Returns, for each group, the five sums of a batch and then its count. */
    private static long[] totals(int[] groups, int groupCount, FlatVector xs, FlatVector ys, int rows) {
        long[] totals = new long[groupCount * (SUMS + 1)];
        long[] xLows = VectorArrays.lows(xs);
        long[] yLows = VectorArrays.lows(ys);
        for (int row = 0; row < rows; row++) {
            if (!xs.isNull(row) && !ys.isNull(row)) {
                int at = groups[row] * (SUMS + 1);
                totals[at + X] += xLows[row];
                totals[at + Y] += yLows[row];
                totals[at + XX] += xLows[row] * xLows[row];
                totals[at + YY] += yLows[row] * yLows[row];
                totals[at + XY] += xLows[row] * yLows[row];
                totals[at + SUMS]++;
            }
        }
        return totals;
    }

    private void addTotals(long[] totals, int first, boolean isPaired) {
        for (int sum = 0; sum < SUMS; sum++) {
            if (isPaired || sum == X || sum == XX) {
                changing(sum).add(totals[first + sum] >> 63, totals[first + sum]);
            }
        }
    }

    private void addCount(long added, int addedXScale, int addedYScale) {
        if (added > 0) {
            count += added;
            xScale = addedXScale;
            yScale = addedYScale;
        }
    }

    private void add(long x, long y, boolean isPaired) {
        changing(X).add(x >> 63, x);
        changing(XX).add(Math.multiplyHigh(x, x), x * x);
        if (isPaired) {
            changing(Y).add(y >> 63, y);
            changing(YY).add(Math.multiplyHigh(y, y), y * y);
            changing(XY).add(Math.multiplyHigh(x, y), x * y);
        }
    }

    private void add(BigInteger x, BigInteger y) {
        changing(X).add(x);
        changing(Y).add(y);
        changing(XX).add(x.multiply(x));
        changing(YY).add(y.multiply(y));
        changing(XY).add(x.multiply(y));
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public double mean(boolean ofX) {
        return new BigDecimal(sums[ofX ? X : Y].total(), ofX ? xScale : yScale)
                .divide(BigDecimal.valueOf(count), MathContext.DECIMAL128)
                .doubleValue();
    }

    @Override
    public double centred(Product product, long divisor) {
        return switch (product) {
            case XX -> centred(XX, X, X, 2 * xScale, divisor);
            case YY -> centred(YY, Y, Y, 2 * yScale, divisor);
            case XY -> centred(XY, X, Y, xScale + yScale, divisor);
        };
    }

    private double centred(int products, int first, int second, int scale, long divisor) {
        double squares = count * sums[products].approximate();
        double means = sums[first].approximate() * sums[second].approximate();
        double divided = (double) count * divisor * Math.pow(10, scale);
        if (Math.abs(squares) + Math.abs(means) < EXACT_LIMIT && divided < EXACT_LIMIT) {
            return (squares - means) / divided;
        }
        BigInteger rows = BigInteger.valueOf(count);
        BigInteger numerator = rows.multiply(sums[products].total())
                .subtract(sums[first].total().multiply(sums[second].total()));
        BigInteger denominator = rows.multiply(BigInteger.valueOf(divisor));
        BigInteger scaled = denominator.multiply(BigInteger.TEN.pow(scale));
        if (numerator.bitLength() <= EXACT_BITS && scaled.bitLength() <= EXACT_BITS) {
            return (double) numerator.longValue() / (double) scaled.longValue();
        }
        return new BigDecimal(numerator, scale)
                .divide(new BigDecimal(denominator), MathContext.DECIMAL128)
                .doubleValue();
    }

    @Override
    public void addAll(ExactMoments other) {
        addCount(other.count, other.xScale, other.yScale);
        for (int i = 0; i < SUMS; i++) {
            if (!other.sums[i].equals(ZERO)) {
                changing(i).add(other.sums[i]);
            }
        }
    }

    @Override
    public void addSerialized(byte[] data, int start, int length) {
        if (length == 0) {
            return;
        }
        ByteBuffer in = LittleEndian.wrap(data, start, length);
        SketchMerger.require(length > Long.BYTES + 2, "a variance");
        long added = in.getLong();
        SketchMerger.require(added > 0 && count + added > 0, "a variance");
        addCount(added, in.get(), in.get());
        for (int sum = 0; sum < SUMS; sum++) {
            int bytes = in.hasRemaining() ? in.get() : 0;
            SketchMerger.require(bytes > 0 && bytes <= Math.min(MOST_SUM_BYTES, in.remaining()), "a variance");
            changing(sum).add(new BigInteger(data, in.position(), bytes));
            in.position(in.position() + bytes);
        }
    }

    @Override
    public byte[] serialize() {
        if (count == 0) {
            return new byte[0];
        }
        List<byte[]> totals =
                Stream.of(sums).map(sum -> sum.total().toByteArray()).toList();
        int sumBytes = totals.stream().mapToInt(total -> 1 + total.length).sum();
        ByteBuffer out = ByteBuffer.allocate(Long.BYTES + 2 + sumBytes).order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(count).put((byte) xScale).put((byte) yScale);
        totals.forEach(total -> out.put((byte) total.length).put(total));
        return out.array();
    }

    @Override
    public long bytes() {
        return (SUMS + 1L) * UnboundedSum.BYTES;
    }
}
