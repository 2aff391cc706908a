package io.dorislite.type.json;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.dorislite.error.ErrorCode;
import io.dorislite.type.Decimals;
import io.dorislite.type.TextBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * The order-preserving binary form of a JSON number, which is an exact decimal: {@code 1.0} and {@code 1} are one
 * value.
 *
 * <pre>
 * zero:      0x20
 * positive:  head:u16 (big-endian, 0x3800 + e)  pair...      the value is 0.d1d2d3... * 10^e, and d1 is not 0
 * negative:  0x4FFF - head                      ~pair...
 * </pre>
 *
 * A pair is one byte: twice the number that two decimal digits spell, plus 1 if more pairs follow. The last pair is not
 * 0.
 */
public final class JsonNumbers {
    public static final int MAX_DIGITS = 1000;
    static final int MAX_EXPONENT = 2000;

    private static final byte ZERO = 0x20;
    private static final int UNIT_HEAD = 0x3800;
    private static final int MIRROR = 0x4FFF;
    private static final int LONG_DIGITS = 19;
    private static final int SURE_DOUBLE_DIGITS = 15;
    private static final int MOST_DOUBLE_DIGITS = 17;
    private static final int SURE_DOUBLE_EXPONENT = 300;
    private static final int LEAST_PLAIN_EXPONENT = -5;
    private static final int GREATEST_PLAIN_EXPONENT = 40;

    private JsonNumbers() {}

    /** Writes {@code unscaled * 10^-scale}. */
    static void write(TextBuffer out, long unscaled, int scale) {
        if (unscaled == 0) {
            out.append(ZERO);
            return;
        }
        if (unscaled > 0 && unscaled < 10_000) {
            writeSmall(out, (int) unscaled, scale);
            return;
        }
        if (unscaled == Long.MIN_VALUE) {
            write(out, BigDecimal.valueOf(unscaled, scale));
            return;
        }
        int flip = unscaled < 0 ? -1 : 0;
        long rest = Math.abs(unscaled);
        int digits = 1;
        while (digits < LONG_DIGITS && rest >= Decimals.powerOfTen(digits)) {
            digits++;
        }
        writeHead(out, digits - scale, flip);
        for (; rest % 10 == 0; rest /= 10) {
            digits--;
        }
        int first = out.extend((digits + 1) / 2);
        byte[] bytes = out.bytes();
        int at = out.length() - 1;
        boolean odd = (digits & 1) != 0;
        bytes[at] = (byte) ((2 * (odd ? rest % 10 * 10 : rest % 100)) ^ flip);
        for (rest = odd ? rest / 10 : rest / 100; --at >= first; rest /= 100) {
            bytes[at] = (byte) ((2 * (rest % 100) + 1) ^ flip);
        }
    }

    /** Writes up to four digits with no loop. Most elements of arrays, and all that a condition gives, are this small. */
    private static void writeSmall(TextBuffer out, int unscaled, int scale) {
        int digits = 1 + ((9 - unscaled) >>> 31) + ((99 - unscaled) >>> 31) + ((999 - unscaled) >>> 31);
        int padded = unscaled * (int) Decimals.powerOfTen(4 - digits);
        int second = padded % 100;
        int head = UNIT_HEAD + digits - scale;
        int at = out.extend(4);
        byte[] bytes = out.bytes();
        bytes[at] = (byte) (head >> 8);
        bytes[at + 1] = (byte) head;
        bytes[at + 2] = (byte) (2 * (padded / 100) + Integer.signum(second));
        bytes[at + 3] = (byte) (2 * second);
        out.truncate(at + 3 + Integer.signum(second));
    }

    static void write(TextBuffer out, BigDecimal value) {
        if (value.signum() == 0) {
            out.append(ZERO);
            return;
        }
        long exponent = (long) value.precision() - value.scale();
        if (Math.abs(exponent) > MAX_EXPONENT) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "The exponent of the JSON number " + value + " is past the limit of " + MAX_EXPONENT);
        }
        if (value.precision() < LONG_DIGITS) {
            write(out, value.unscaledValue().longValue(), value.scale());
            return;
        }
        int flip = value.signum() < 0 ? -1 : 0;
        writeHead(out, (int) exponent, flip);
        String digits = value.stripTrailingZeros().unscaledValue().abs() + "0";
        for (int at = 0; at + 1 < digits.length(); at += 2) {
            int pair = 10 * (digits.charAt(at) - '0') + digits.charAt(at + 1) - '0';
            out.append((2 * pair + (at + 3 < digits.length() ? 1 : 0)) ^ flip);
        }
    }

    /** Writes the decimal with the fewest digits that reads back as this finite double. */
    static void write(TextBuffer out, double value) {
        double limit = Decimals.doublePowerOfTen(SURE_DOUBLE_DIGITS);
        for (int scale = 0; scale <= Decimals.MAX_EXACT_DOUBLE_POWER; scale++) {
            double unscaled = Math.rint(value * Decimals.doublePowerOfTen(scale));
            if (Math.abs(unscaled) >= limit) {
                break;
            }
            if (unscaled / Decimals.doublePowerOfTen(scale) == value) {
                write(out, (long) unscaled, scale);
                return;
            }
        }
        write(out, shortest(value));
    }

    private static void writeHead(TextBuffer out, int exponent, int flip) {
        int head = flip == 0 ? UNIT_HEAD + exponent : MIRROR - UNIT_HEAD - exponent;
        out.append(head >> 8);
        out.append(head);
    }

    static int end(byte[] data, int number) {
        if (data[number] == ZERO) {
            return number + 1;
        }
        int flip = flip(data, number);
        int at = number + 2;
        while (((data[at] ^ flip) & 1) != 0) {
            at++;
        }
        return at + 1;
    }

    /** Returns the position after a number in untrusted bytes, or -1 unless a valid one ends by {@code limit}. */
    public static int checkedEnd(byte[] data, int number, int limit) {
        if (data[number] == ZERO) {
            return number + 1;
        }
        if (number + 2 >= limit || !Json.isNumber(data[number]) || Math.abs(exponent(data, number)) > MAX_EXPONENT) {
            return -1;
        }
        int flip = flip(data, number);
        for (int at = number + 2; at < limit; at++) {
            int pair = pair(data, at, flip);
            if (pair > 99 || (at == number + 2 && pair < 10)) {
                return -1;
            }
            if (((data[at] ^ flip) & 1) == 0) {
                return pair == 0 ? -1 : at + 1;
            }
        }
        return -1;
    }

    public static boolean isZero(byte[] data, int number) {
        return data[number] == ZERO;
    }

    private static int flip(byte[] data, int number) {
        return data[number] < ZERO ? -1 : 0;
    }

    private static int exponent(byte[] data, int number) {
        int head = (data[number] << 8) | (data[number + 1] & 0xFF);
        return (data[number] < ZERO ? MIRROR - head : head) - UNIT_HEAD;
    }

    private static int pair(byte[] data, int at, int flip) {
        return ((data[at] ^ flip) & 0xFF) >> 1;
    }

    /** Counts the significant digits of a number other than zero. */
    private static int digits(byte[] data, int number) {
        int last = end(data, number) - 1;
        return 2 * (last - number - 1) - (pair(data, last, flip(data, number)) % 10 == 0 ? 1 : 0);
    }

    /** Returns the significant digits of a number other than zero as a signed integer, modulo 2^64. */
    private static long significand(byte[] data, int number) {
        int flip = flip(data, number);
        long value = 0;
        int at = number + 2;
        for (; ((data[at] ^ flip) & 1) != 0; at++) {
            value = 100 * value + pair(data, at, flip);
        }
        int last = pair(data, at, flip);
        value = last % 10 == 0 ? 10 * value + last / 10 : 100 * value + last;
        return flip == 0 ? value : -value;
    }

    /** Whether the number is an integer that fits a long. */
    public static boolean isLong(byte[] data, int number) {
        if (isZero(data, number)) {
            return true;
        }
        int exponent = exponent(data, number);
        return exponent <= LONG_DIGITS
                && digits(data, number) <= exponent
                && (exponent < LONG_DIGITS
                        || toBigDecimal(data, number).toBigInteger().bitLength() < Long.SIZE);
    }

    /** The value of a number that {@link #isLong}. */
    public static long toLong(byte[] data, int number) {
        long[] value = new long[1];
        readLong(data, number, value, 0);
        return value[0];
    }

    /** Stores the value of a number that {@link #isLong}, and returns the position after it. */
    public static int readLong(byte[] data, int number, long[] out, int index) {
        if (isZero(data, number)) {
            out[index] = 0;
            return number + 1;
        }
        // Every element of an array of integers passes through here, so the pairs are read in one pass.
        int flip = flip(data, number);
        int digitsLeft = exponent(data, number);
        long value = 0;
        int at = number + 2;
        for (; ((data[at] ^ flip) & 1) != 0; at++, digitsLeft -= 2) {
            value = 100 * value + pair(data, at, flip);
        }
        int last = pair(data, at, flip);
        value = digitsLeft == 1 ? 10 * value + last / 10 : (100 * value + last) * Decimals.powerOfTen(digitsLeft - 2);
        out[index] = flip == 0 ? value : -value;
        return at + 1;
    }

    /** Whether the number is known to survive a round trip through {@link #toDouble}. */
    public static boolean isDouble(byte[] data, int number) {
        if (isZero(data, number)) {
            return true;
        }
        int digits = digits(data, number);
        return Math.abs(exponent(data, number)) < SURE_DOUBLE_EXPONENT
                && (digits <= SURE_DOUBLE_DIGITS
                        || (digits <= MOST_DOUBLE_DIGITS
                                && shortest(toDouble(data, number)).compareTo(toBigDecimal(data, number)) == 0));
    }

    /** The shortest decimal for a double. Jackson's printer gives the digits of Java 19 and later, on any JVM. */
    private static BigDecimal shortest(double value) {
        return new BigDecimal(NumberOutput.toString(value, true));
    }

    /** The nearest double, which is infinite for a number too large. */
    public static double toDouble(byte[] data, int number) {
        if (isZero(data, number)) {
            return 0;
        }
        int digits = digits(data, number);
        int power = exponent(data, number) - digits;
        if (digits > SURE_DOUBLE_DIGITS || Math.abs(power) > Decimals.MAX_EXACT_DOUBLE_POWER) {
            TextBuffer text = new TextBuffer();
            print(data, number, text);
            return NumberInput.parseDouble(text.toString(), true);
        }
        double significand = (double) significand(data, number);
        return power < 0
                ? significand / Decimals.doublePowerOfTen(-power)
                : significand * Decimals.doublePowerOfTen(power);
    }

    public static BigDecimal toBigDecimal(byte[] data, int number) {
        if (isZero(data, number)) {
            return BigDecimal.ZERO;
        }
        int digits = digits(data, number);
        int scale = digits - exponent(data, number);
        if (digits < LONG_DIGITS) {
            return BigDecimal.valueOf(significand(data, number), scale);
        }
        TextBuffer text = new TextBuffer();
        appendDigits(data, number, 0, digits, text);
        BigDecimal size = new BigDecimal(new BigInteger(text.toString()), scale);
        return flip(data, number) == 0 ? size : size.negate();
    }

    static void print(byte[] data, int number, TextBuffer out) {
        if (isZero(data, number)) {
            out.append('0');
            return;
        }
        int digits = digits(data, number);
        int exponent = exponent(data, number);
        boolean plain = exponent >= LEAST_PLAIN_EXPONENT && exponent <= Math.max(digits, GREATEST_PLAIN_EXPONENT);
        int point = plain ? exponent : 1;
        if (flip(data, number) != 0) {
            out.append('-');
        }
        appendDigits(data, number, 0, Math.min(point, digits), out);
        appendZeros(point <= 0 ? 1 : point - digits, out);
        if (point < digits) {
            out.append('.');
            appendZeros(-point, out);
            appendDigits(data, number, Math.max(point, 0), digits, out);
        }
        if (!plain) {
            out.append(exponent > 0 ? "e+" : "e");
            out.appendNumber(exponent - 1, 1);
        }
    }

    private static void appendDigits(byte[] data, int number, int from, int to, TextBuffer out) {
        int flip = flip(data, number);
        for (int digit = from; digit < to; digit++) {
            int pair = pair(data, number + 2 + digit / 2, flip);
            out.append('0' + (digit % 2 == 0 ? pair / 10 : pair % 10));
        }
    }

    private static void appendZeros(int count, TextBuffer out) {
        for (int i = 0; i < count; i++) {
            out.append('0');
        }
    }
}
