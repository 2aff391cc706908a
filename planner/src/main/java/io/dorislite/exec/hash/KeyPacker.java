package io.dorislite.exec.hash;

import io.dorislite.error.ErrorCode;
import io.dorislite.jit.NoInline;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.type.LittleEndian;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Vector;
import io.dorislite.vector.WideVector;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Packs each row's key columns into one value, so that a key of any width is hashed, compared and copied in one step. A single
 * column of longs or strings is its own packed form. Any other key becomes a byte string:
 *
 * <pre>
 * negativeZero:u8 for each double   a NULL bit for each column, in whole bytes   the columns' values
 * </pre>
 *
 * A number takes 4, 8 or 16 bytes. A string follows its length, which is one byte, or 255 and then four. Keys are equal if their
 * bytes are, not counting those that tell -0.0 from 0.0. An instance serves one thread, and a result is valid until its next call.
 */
public final class KeyPacker {
    private static final Set<DataType> INTS =
            Set.of(DataType.BOOLEAN, DataType.TINYINT, DataType.SMALLINT, DataType.INT);
    private static final int LONG_LENGTH = 255;
    private static final long NEGATIVE_ZERO = Double.doubleToRawLongBits(-0.0);

    /** For each column, the bytes of a number, or of a short string's length. */
    private final int[] widths;

    private final boolean isIdentity;
    private final int signBytes;
    private final int headerBytes;
    private final BytesVector packed = new BytesVector();
    private final BytesVector compared = new BytesVector();
    private final FlatVector[] unpacked;
    private byte[] data = {};

    /** For each row, where its next column is written or read. */
    private int[] cursors = {};

    public KeyPacker(List<DataType> types) {
        widths = new int[types.size()];
        Arrays.setAll(widths, column -> width(types.get(column)));
        isIdentity = isIdentity(types);
        signBytes = signBytes(types);
        headerBytes = signBytes + (types.size() + Byte.SIZE - 1) / Byte.SIZE;
        unpacked = FlatVector.create(isIdentity ? List.of() : types);
    }

    /** A type that has the layout of the packed keys. */
    public static DataType packedType(List<DataType> types) {
        return isIdentity(types) ? types.get(0) : DataType.STRING;
    }

    private static boolean isIdentity(List<DataType> types) {
        return types.size() == 1
                && (types.get(0).layout() == Layout.LONG || types.get(0).layout() == Layout.BYTES);
    }

    /** How many bytes at the start of a packed key are left out of comparisons. */
    static int signBytes(List<DataType> types) {
        int doubles = 0;
        for (DataType type : types) {
            doubles += type.layout() == Layout.DOUBLE ? 1 : 0;
        }
        return doubles;
    }

    /** Returns packed keys without the bytes that are left out of comparisons, which is the form to hash. */
    public FlatVector comparable(FlatVector keys) {
        if (signBytes == 0) {
            return keys;
        }
        BytesVector whole = (BytesVector) keys;
        compared.borrow(whole.data(), whole.size());
        for (int row = 0; row < whole.size(); row++) {
            compared.starts()[row] = whole.starts()[row] + signBytes;
            compared.lengths()[row] = whole.lengths()[row] - signBytes;
        }
        return compared;
    }

    public FlatVector pack(Vector[] keys, int rows) {
        if (isIdentity) {
            return keys[0].flat();
        }
        NoInline.run(() -> layOut(keys, rows));
        NoInline.run(() -> writeColumns(keys, rows));
        return packed;
    }

    private void writeColumns(Vector[] keys, int rows) {
        for (int column = 0, sign = 0; column < keys.length; column++) {
            FlatVector key = keys[column].flat();
            if (key instanceof BytesVector strings) {
                writeStrings(strings, rows);
            } else if (key instanceof DoubleVector doubles) {
                writeDoubles(doubles.values(), sign++, rows);
            } else if (key instanceof WideVector wide) {
                writeLongs(wide.highs(), Long.BYTES, rows);
                writeLongs(wide.lows(), Long.BYTES, rows);
            } else {
                writeLongs(((LongVector) key).values(), widths[column], rows);
            }
            if (key.mayHaveNulls()) {
                writeNullBits(key, column, rows);
            }
        }
    }

    private void writeNullBits(FlatVector key, int column, int rows) {
        for (int row = 0; row < rows; row++) {
            data[packed.starts()[row] + signBytes + column / Byte.SIZE] |=
                    (byte) (key.isNull(row) ? 1 << (column % Byte.SIZE) : 0);
        }
    }

    private static int width(DataType type) {
        return switch (type.layout()) {
            case LONG -> INTS.contains(type) ? Integer.BYTES : Long.BYTES;
            case DOUBLE -> Long.BYTES;
            case WIDE -> 2 * Long.BYTES;
            case BYTES -> 1;
        };
    }

    /** Gives each row its place and an empty header. Eight spare bytes follow each row, since values are written as whole words. */
    private void layOut(Vector[] keys, int rows) {
        int[] sizes = cursors(rows);
        int fixed = headerBytes;
        for (int column = 0; column < keys.length; column++) {
            fixed += widths[column];
        }
        Arrays.fill(sizes, 0, rows, fixed);
        long total = (long) rows * (fixed + Long.BYTES);
        for (Vector key : keys) {
            if (key.flat() instanceof BytesVector strings) {
                int[] lengths = strings.lengths();
                for (int row = 0; row < rows; row++) {
                    int bytes = lengths[row] + (lengths[row] < LONG_LENGTH ? 0 : Integer.BYTES);
                    sizes[row] += bytes;
                    total += bytes;
                }
            }
        }
        if (total > Integer.MAX_VALUE / 2) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("The keys of one batch of rows cannot take over 1 GB");
        }
        if (data.length < total) {
            data = new byte[(int) (total + total / 4)];
        }
        packed.borrow(data, rows);
        int[] starts = packed.starts();
        int[] lengths = packed.lengths();
        for (int row = 0, at = 0; row < rows; row++) {
            starts[row] = at;
            lengths[row] = sizes[row];
            LittleEndian.putLong(data, at, 0);
            if (headerBytes > Long.BYTES) {
                Arrays.fill(data, at, at + headerBytes, (byte) 0);
            }
            cursors[row] = at + headerBytes;
            at += lengths[row] + Long.BYTES;
        }
    }

    private void writeLongs(long[] values, int width, int rows) {
        byte[] bytes = data;
        int[] places = cursors;
        for (int row = 0; row < rows; row++) {
            LittleEndian.putLong(bytes, places[row], values[row]);
            places[row] += width;
        }
    }

    private void writeDoubles(double[] values, int sign, int rows) {
        int[] starts = packed.starts();
        for (int row = 0; row < rows; row++) {
            data[starts[row] + sign] = (byte) (Double.doubleToRawLongBits(values[row]) == NEGATIVE_ZERO ? 1 : 0);
            LittleEndian.putLong(data, cursors[row], Double.doubleToLongBits(values[row] + 0.0));
            cursors[row] += Long.BYTES;
        }
    }

    private void writeStrings(BytesVector strings, int rows) {
        byte[] bytes = data;
        byte[] source = strings.data();
        int[] starts = strings.starts();
        int[] lengths = strings.lengths();
        int[] places = cursors;
        for (int row = 0; row < rows; row++) {
            int length = lengths[row];
            int at = places[row];
            bytes[at++] = (byte) Math.min(length, LONG_LENGTH);
            if (length >= LONG_LENGTH) {
                LittleEndian.putLong(bytes, at, length);
                at += Integer.BYTES;
            }
            ShortBytes.copy(source, starts[row], bytes, at, length);
            places[row] = at + length;
        }
    }

    /** Returns the key columns, whose strings are borrowed from the packed keys. */
    public FlatVector[] unpack(FlatVector keys) {
        return isIdentity ? new FlatVector[] {keys} : NoInline.get(() -> readColumns(keys));
    }

    private FlatVector[] readColumns(FlatVector keys) {
        int rows = keys.size();
        byte[] bytes = ((BytesVector) keys).data();
        int[] starts = ((BytesVector) keys).starts();
        int[] places = cursors(rows);
        for (int row = 0; row < rows; row++) {
            places[row] = starts[row] + headerBytes;
        }
        int nullBits = 0;
        for (int column = 0, sign = 0; column < unpacked.length; column++) {
            FlatVector key = unpacked[column];
            key.reset(rows);
            if (key instanceof BytesVector strings) {
                readStrings(bytes, strings, rows);
            } else if (key instanceof DoubleVector doubles) {
                readDoubles(bytes, starts, sign++, doubles.values(), rows);
            } else if (key instanceof WideVector wide) {
                readLongs(bytes, Long.BYTES, wide.highs(), rows);
                readLongs(bytes, Long.BYTES, wide.lows(), rows);
            } else {
                readLongs(bytes, widths[column], ((LongVector) key).values(), rows);
            }
            int nullByte = signBytes + column / Byte.SIZE;
            int bit = 1 << (column % Byte.SIZE);
            for (int row = 0; bit == 1 && row < rows; row++) {
                nullBits |= bytes[starts[row] + nullByte];
            }
            for (int row = 0; (nullBits & bit) != 0 && row < rows; row++) {
                if ((bytes[starts[row] + nullByte] & bit) != 0) {
                    key.setNull(row);
                }
            }
        }
        return unpacked;
    }

    private void readLongs(byte[] bytes, int width, long[] values, int rows) {
        int[] places = cursors;
        for (int row = 0; row < rows; row++) {
            values[row] = width == Long.BYTES
                    ? LittleEndian.getLong(bytes, places[row])
                    : LittleEndian.getInt(bytes, places[row]);
            places[row] += width;
        }
    }

    private void readDoubles(byte[] bytes, int[] starts, int sign, double[] values, int rows) {
        for (int row = 0; row < rows; row++) {
            double value = Double.longBitsToDouble(LittleEndian.getLong(bytes, cursors[row]));
            values[row] = bytes[starts[row] + sign] == 0 ? value : -0.0;
            cursors[row] += Long.BYTES;
        }
    }

    private void readStrings(byte[] bytes, BytesVector strings, int rows) {
        strings.borrow(bytes, rows);
        int[] starts = strings.starts();
        int[] lengths = strings.lengths();
        int[] places = cursors;
        for (int row = 0; row < rows; row++) {
            int at = places[row];
            int length = bytes[at++] & 0xFF;
            if (length == LONG_LENGTH) {
                length = LittleEndian.getInt(bytes, at);
                at += Integer.BYTES;
            }
            starts[row] = at;
            lengths[row] = length;
            places[row] = at + length;
        }
    }

    private int[] cursors(int rows) {
        if (cursors.length < rows) {
            cursors = new int[Math.max(rows, 2 * cursors.length)];
        }
        return cursors;
    }
}
