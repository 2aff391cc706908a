package io.dorislite.type;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Predicate;

/** Powers of ten, and conversions between DECIMAL payloads, {@link BigDecimal} and floating-point numbers. */
public final class Decimals {
    /** The greatest power of ten that a double holds exactly. */
    public static final int MAX_EXACT_DOUBLE_POWER = 22;

    private static final long MAX_EXACT_DOUBLE_INTEGER = 1L << 53;
    private static final long[] POWER_HIGHS = new long[DataType.MAX_DECIMAL_DIGITS + 1];
    private static final long[] POWER_LOWS = new long[DataType.MAX_DECIMAL_DIGITS + 1];
    private static final double[] DOUBLE_POWERS = new double[DataType.MAX_DECIMAL_DIGITS + 1];

    static {
        for (int exponent = 0; exponent < POWER_LOWS.length; exponent++) {
            BigInteger power = BigInteger.TEN.pow(exponent);
            POWER_HIGHS[exponent] = Int128.high(power);
            POWER_LOWS[exponent] = power.longValue();
            DOUBLE_POWERS[exponent] = power.doubleValue();
        }
    }

    private Decimals() {}

    /** Ten to a power of up to 18. For a power from 19 to 38, the low 64 bits of the 128-bit result. */
    public static long powerOfTen(int exponent) {
        return POWER_LOWS[exponent];
    }

    static long powerOfTenHigh(int exponent) {
        return POWER_HIGHS[exponent];
    }

    public static double doublePowerOfTen(int exponent) {
        return DOUBLE_POWERS[exponent];
    }

    /** The value of a BOOLEAN, integer or DECIMAL payload. */
    public static BigDecimal toBigDecimal(DataType type, Object payload) {
        return payload instanceof Long unscaled
                ? BigDecimal.valueOf(unscaled, type.scale())
                : new BigDecimal((BigInteger) payload, type.scale());
    }

    /** The double nearest to a decimal, which is given as a 128-bit unscaled value and a scale. */
    public static double toDouble(long high, long low, int scale) {
        if (Int128.fitsLong(high, low)) {
            if (scale == 0) {
                return (double) low;
            }
            if (scale <= MAX_EXACT_DOUBLE_POWER
                    && low >= -MAX_EXACT_DOUBLE_INTEGER
                    && low <= MAX_EXACT_DOUBLE_INTEGER) {
                return (double) low / DOUBLE_POWERS[scale];
            }
        }
        return new BigDecimal(Int128.toBigInteger(high, low), scale).doubleValue();
    }

    /** The decimal with the fewest digits that reads back as this finite double. */
    public static BigDecimal shortest(double value) {
        int safeDigits = Math.abs(value) < Double.MIN_NORMAL ? 1 : 17;
        return shortest(value, NumberOutput.toString(value, true), safeDigits, digits -> digits.doubleValue() == value);
    }

    /** The decimal with the fewest digits that reads back as this finite float. */
    public static BigDecimal shortestOfFloat(float value) {
        int safeDigits = Math.abs(value) < Float.MIN_NORMAL ? 1 : 9;
        return shortest(
                value,
                NumberOutput.toString(value, true),
                safeDigits,
                digits -> Float.parseFloat(digits.toString()) == value);
    }

    /**
     * Shortens a number's text if it has over {@code safeDigits} digits. Jackson prints the fewest digits, as Java 19 does, except
     * that it gives a subnormal number two where one would do.
     */
    private static BigDecimal shortest(double value, String javaText, int safeDigits, Predicate<BigDecimal> readsBack) {
        BigDecimal printed = new BigDecimal(javaText).stripTrailingZeros();
        if (printed.precision() <= safeDigits) {
            return printed;
        }
        BigDecimal exact = new BigDecimal(value);
        for (int digits = safeDigits; ; digits++) {
            // At a power of two, the next double is farther away above than below. So rounding up may give a decimal
            // that reads back as this value even when rounding to nearest does not.
            for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
                BigDecimal candidate = exact.round(new MathContext(digits, mode));
                if (readsBack.test(candidate)) {
                    return candidate.stripTrailingZeros();
                }
            }
        }
    }
}
