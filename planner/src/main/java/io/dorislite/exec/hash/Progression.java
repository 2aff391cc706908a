package io.dorislite.exec.hash;

import com.google.common.math.LongMath;
import io.dorislite.vector.LongVector;
import org.jspecify.annotations.Nullable;

/**
 * The longs {@code first}, {@code first + step} and so on, which are numbered from 0 without a division.
 *
 * @param span how many there are: zero or a power of two
 * @param inverse the inverse, modulo 2^64, of the step's odd factor
 */
record Progression(long first, long step, int span, long inverse) {
    static final Progression EMPTY = new Progression(0, 1, 0, 1);

    /** Values beyond this magnitude are not covered, so that no end of a progression overflows. */
    private static final long MAX_MAGNITUDE = 1L << 60;

    private static Progression of(long first, long step, int span) {
        long odd = step >>> Long.numberOfTrailingZeros(step);
        long inverse = odd;
        // Newton's method doubles the number of correct bits in each round, starting from three.
        for (int bits = 3; bits < Long.SIZE; bits *= 2) {
            inverse *= 2 - odd * inverse;
        }
        return new Progression(first, step, span, inverse);
    }

    /** Divides exactly by the step. Different values have different results, so one that is not covered falls outside the span. */
    long placeOf(long value) {
        return step == 1
                ? value - first
                : Long.rotateRight((value - first) * inverse, Long.numberOfTrailingZeros(step));
    }

    /** Whether all values but NULLs are covered. The span is a power of two, so it is enough to test the OR of their places. */
    boolean covers(LongVector key, int rows) {
        long[] values = key.values();
        long bits = 0;
        if (key.mayHaveNulls()) {
            for (int row = 0; row < rows; row++) {
                bits |= key.isNull(row) ? 0 : placeOf(values[row]);
            }
        } else {
            for (int row = 0; row < rows; row++) {
                bits |= placeOf(values[row]);
            }
        }
        return bits >= 0 && bits < span;
    }

    /** Returns a progression that covers this one and the values, or null if it would need {@code limit} places or more. */
    @Nullable
    Progression widened(LongVector key, int rows, long limit) {
        long[] values = key.values();
        long min = span > 0 ? first : Long.MAX_VALUE;
        long max = span > 0 ? first + step * (span - 1) : Long.MIN_VALUE;
        for (int row = 0; row < rows; row++) {
            if (!key.isNull(row)) {
                min = Math.min(min, values[row]);
                max = Math.max(max, values[row]);
            }
        }
        if (min > max) {
            return this;
        }
        if (min < -MAX_MAGNITUDE || max > MAX_MAGNITUDE) {
            return null;
        }
        long common = span == 0 ? 0 : LongMath.gcd(first - min, span > 1 ? step : 0);
        for (int row = 0; row < rows && common != 1; row++) {
            if (!key.isNull(row) && (common == 0 || (values[row] - min) % common != 0)) {
                common = LongMath.gcd(common, values[row] - min);
            }
        }
        long newStep = Math.max(1, common);
        long width = (max - min) / newStep;
        if (width >= limit) {
            return null;
        }
        int newSpan = (int) Math.max(1, Long.highestOneBit(width) << 1);
        boolean growsDown = span > 0 && min < first;
        return of(growsDown ? max - newStep * (newSpan - 1) : min, newStep, newSpan);
    }
}
