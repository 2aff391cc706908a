package io.dorislite.segment.codec;

import static io.dorislite.segment.codec.HuffmanCode.MAX_LENGTH;
import static io.dorislite.segment.codec.HuffmanCode.SYMBOLS;

import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.jit.NoInline;
import io.dorislite.type.LittleEndian;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Stores a known number of bytes as they are, as one repeated byte, or in a Huffman code.
 *
 * <pre>
 * stream:  0 u8[count] | 1 u8 | 2 lengths:bytes  half  half
 * half:    size:i32  u8[size]
 * </pre>
 *
 * {@code lengths} has four bits for each byte value, low bits first, and omits trailing zeros. The first half holds the words
 * of {@code count / 2} bytes, lowest bit first. There are two so that the processor can decode them side by side.
 */
final class ByteStream {
    private static final int RAW = 0;
    private static final int CONSTANT = 1;
    private static final int HUFFMAN = 2;

    private static final int WORDS_PER_LONG = 5;

    /** A code has to save this part of the bytes to be worth the time to decode it. */
    private static final double LEAST_SAVING = 0.06;

    /** If two bytes picked at random are equal less than once in this many times, no code can save enough. */
    private static final int MOST_EVEN_SYMBOLS = 190;

    /** For fewer bytes, building the code and its table would take longer than using them. */
    private static final int LEAST_BYTES_TO_CODE = 1024;

    private ByteStream() {}

    static void write(byte[] bytes, int count, Encoder out) {
        if (count > 1 && Arrays.equals(bytes, 0, count - 1, bytes, 1, count)) {
            out.u8(CONSTANT);
            out.u8(bytes[0]);
        } else if (count < LEAST_BYTES_TO_CODE || !tryHuffman(bytes, count, out)) {
            out.u8(RAW);
            out.raw(bytes, 0, count);
        }
    }

    private static boolean tryHuffman(byte[] bytes, int count, Encoder out) {
        int[] counts = histogram(bytes, count);
        long pairs = 0;
        for (int occurrences : counts) {
            pairs += (long) occurrences * occurrences;
        }
        if (pairs * MOST_EVEN_SYMBOLS < (long) count * count) {
            return false;
        }
        byte[] lengths = HuffmanCode.lengthsFor(counts, count);
        byte[] nibbles = new byte[SYMBOLS / 2];
        int listed = 0;
        long bits = 0;
        for (int symbol = 0; symbol < SYMBOLS; symbol++) {
            nibbles[symbol / 2] |= (byte) (lengths[symbol] << (4 * (symbol % 2)));
            listed = lengths[symbol] > 0 ? symbol / 2 + 1 : listed;
            bits += (long) lengths[symbol] * counts[symbol];
        }
        int size = (int) (bits / Byte.SIZE) + 1;
        if (size + listed + 2 * Integer.BYTES > count * (1 - LEAST_SAVING)) {
            return false;
        }
        out.u8(HUFFMAN);
        out.bytes(Arrays.copyOf(nibbles, listed));
        int[] entries = HuffmanCode.words(lengths);
        for (int symbol = 0; symbol < SYMBOLS; symbol++) {
            entries[symbol] = entries[symbol] << Byte.SIZE | lengths[symbol];
        }
        writeHalf(bytes, 0, count / 2, entries, size, out);
        writeHalf(bytes, count / 2, count, entries, size, out);
        return true;
    }

    /** Counts in four tables, so that equal neighbours do not wait for each other's increments. */
    private static int[] histogram(byte[] bytes, int count) {
        int[] counts = new int[4 * SYMBOLS];
        int at = 0;
        for (; at <= count - Integer.BYTES; at += Integer.BYTES) {
            int four = LittleEndian.getInt(bytes, at);
            counts[four & 0xFF]++;
            counts[SYMBOLS + (four >>> 8 & 0xFF)]++;
            counts[2 * SYMBOLS + (four >>> 16 & 0xFF)]++;
            counts[3 * SYMBOLS + (four >>> 24)]++;
        }
        for (; at < count; at++) {
            counts[bytes[at] & 0xFF]++;
        }
        for (int i = SYMBOLS; i < counts.length; i++) {
            counts[i % SYMBOLS] += counts[i];
        }
        return Arrays.copyOf(counts, SYMBOLS);
    }

    /**
     * @param entries for each byte, its word above the eight bits of its length
     * @param mostBytes a bound on the size of the half
     */
    private static void writeHalf(byte[] bytes, int from, int to, int[] entries, int mostBytes, Encoder target) {
        ByteBuffer buffer = target.room(Integer.BYTES + mostBytes + Long.BYTES);
        byte[] out = target.array();
        int start = buffer.position() + Integer.BYTES;
        int written = start;
        long pending = 0;
        int pendingBits = 0;
        for (int at = from; at < to; ) {
            if (at + 4 <= to) {
                int first = entries[bytes[at] & 0xFF];
                int second = entries[bytes[at + 1] & 0xFF];
                int third = entries[bytes[at + 2] & 0xFF];
                int fourth = entries[bytes[at + 3] & 0xFF];
                // A shift takes only the low bits of its distance, where an entry has the length.
                long low = first >>> Byte.SIZE | (long) (second >>> Byte.SIZE) << first;
                long high = third >>> Byte.SIZE | (long) (fourth >>> Byte.SIZE) << third;
                pending |= (low | high << (first + second)) << pendingBits;
                pendingBits += (first + second + third + fourth) & 0xFF;
                at += 4;
            } else {
                int entry = entries[bytes[at++] & 0xFF];
                pending |= (long) (entry >>> Byte.SIZE) << pendingBits;
                pendingBits += entry & 0xFF;
            }
            LittleEndian.putLong(out, written, pending);
            written += pendingBits >>> 3;
            pending >>>= pendingBits & ~7;
            pendingBits &= 7;
        }
        int size = written - start + (pendingBits > 0 ? 1 : 0);
        buffer.putInt(size).position(start + size);
    }

    /**
     * Reads a stream into a new array. The decoder's array must have eight more bytes
     * after the stream, as a part's trailer provides.
     */
    static byte[] read(Decoder in, int count) {
        return NoInline.get(() -> decode(in, count));
    }

    private static byte[] decode(Decoder in, int count) {
        byte[] bytes = new byte[count];
        switch (in.u8()) {
            case RAW -> System.arraycopy(in.array(), in.skip(count), bytes, 0, count);
            case CONSTANT -> Arrays.fill(bytes, 0, count, (byte) in.u8());
            case HUFFMAN -> readHalves(in, readTable(in), bytes, count);
            default -> throw in.damage("a compressed part has an unknown kind of stream");
        }
        return bytes;
    }

    /** Returns, for each value of the next bits, the byte whose word they start with, above the eight bits of its length. */
    private static char[] readTable(Decoder in) {
        byte[] lengths = new byte[SYMBOLS];
        for (int i = 0, listed = in.count(SYMBOLS / 2); i < listed; i++) {
            int pair = in.u8();
            lengths[2 * i] = (byte) (pair & 0xF);
            lengths[2 * i + 1] = (byte) (pair >>> 4);
        }
        if (!HuffmanCode.isComplete(lengths)) {
            throw in.damage("a compressed part has an invalid Huffman code");
        }
        int[] words = HuffmanCode.words(lengths);
        char[] table = new char[1 << MAX_LENGTH];
        for (int symbol = 0; symbol < SYMBOLS; symbol++) {
            int length = lengths[symbol];
            for (int bits = words[symbol]; length > 0 && bits < table.length; bits += 1 << length) {
                table[bits] = (char) (symbol << Byte.SIZE | length);
            }
        }
        return table;
    }

    private static void readHalves(Decoder in, char[] table, byte[] out, int count) {
        byte[] data = in.array();
        int firstSize = in.i32();
        long first = (long) Byte.SIZE * in.skip(firstSize);
        long firstEnd = first + (long) Byte.SIZE * firstSize;
        int secondSize = in.i32();
        long second = (long) Byte.SIZE * in.skip(secondSize);
        long secondEnd = second + (long) Byte.SIZE * secondSize;
        int half = count / 2;
        int mask = table.length - 1;
        int done = 0;
        for (; done + WORDS_PER_LONG <= half && first < firstEnd && second < secondEnd; done += WORDS_PER_LONG) {
            long firstBits = bitsAt(data, first);
            long secondBits = bitsAt(data, second);
            int firstUsed = 0;
            int secondUsed = 0;
            for (int i = 0; i < WORDS_PER_LONG; i++) {
                int firstEntry = table[(int) firstBits & mask];
                int secondEntry = table[(int) secondBits & mask];
                out[done + i] = (byte) (firstEntry >>> Byte.SIZE);
                out[half + done + i] = (byte) (secondEntry >>> Byte.SIZE);
                firstBits >>>= firstEntry;
                secondBits >>>= secondEntry;
                firstUsed += firstEntry;
                secondUsed += secondEntry;
            }
            first += firstUsed & 0xFF;
            second += secondUsed & 0xFF;
        }
        readRest(in, first, firstEnd, table, out, done, half);
        readRest(in, second, secondEnd, table, out, half + done, count);
    }

    /** Decodes the last bytes of a half, and checks that their words end in its last byte. */
    private static void readRest(Decoder in, long firstBit, long endBit, char[] table, byte[] out, int from, int to) {
        long bit = firstBit;
        int at = from;
        for (; at < to && bit < endBit; at++) {
            int entry = table[(int) bitsAt(in.array(), bit) & (table.length - 1)];
            out[at] = (byte) (entry >>> Byte.SIZE);
            bit += entry & 0xFF;
        }
        if (at < to || bit > endBit || bit <= endBit - Byte.SIZE) {
            throw in.damage("a compressed part has a stream of the wrong length");
        }
    }

    private static long bitsAt(byte[] data, long bit) {
        return LittleEndian.getLong(data, (int) (bit >>> 3)) >>> (bit & 7);
    }
}
