package io.dorislite.function;

import static io.dorislite.function.VectorArrays.strings;

import io.dorislite.type.DataType;
import io.dorislite.type.Int128;
import io.dorislite.type.TextBuffer;
import io.dorislite.type.json.Json;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.type.json.JsonNumbers;
import io.dorislite.type.value.ArrayValues;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.WideVector;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** Flattens a vector of arrays into one vector of all their elements. An instance is reused, and serves one thread. */
public final class Elements {
    private final DataType type;
    private final FlatVector values;
    private final TextBuffer text = new TextBuffer();
    private int[] firsts = new int[1];

    /** Creates an instance for arrays whose elements have the given type. */
    public Elements(DataType type) {
        this.type = type;
        values = FlatVector.create(type.layout());
    }

    /** Flattens a batch and returns its elements. A NULL, or a document that is not an array, contributes none. */
    public FlatVector load(FlatVector arrays, int rows) {
        return load(arrays, rows, row -> true);
    }

    public FlatVector load(FlatVector arrays, int rows, IntPredicate includesRow) {
        BytesVector source = strings(arrays);
        byte[] data = source.data();
        firsts = firsts.length > rows ? firsts : new int[rows + 1];
        values.clear();
        for (int row = 0; row < rows; row++) {
            if (isArray(source, row) && includesRow.test(row)) {
                for (int at = source.starts()[row] + 1; data[at] != Json.END; ) {
                    at = decode(data, at, values, values.extend(1));
                }
            }
            firsts[row + 1] = values.size();
        }
        return values;
    }

    public static boolean isArray(BytesVector vector, int row) {
        return vector.lengths()[row] > 0 && vector.data()[vector.starts()[row]] == Json.ARRAY;
    }

    /** Returns the index of a row's first element. For the row after the last, that is the number of all elements. */
    public int first(int row) {
        return firsts[row];
    }

    /** Returns, for each element, the row that it came from. */
    public int[] owners(int rows) {
        int[] owners = new int[firsts[rows]];
        for (int row = 0; row < rows; row++) {
            Arrays.fill(owners, firsts[row], firsts[row + 1], row);
        }
        return owners;
    }

    public int count(int row) {
        return firsts[row + 1] - firsts[row];
    }

    /** Decodes the element at offset {@code at} into a row of {@code out}, and returns the offset after the element. */
    public int decode(byte[] data, int at, FlatVector out, int row) {
        // Numbers have this short method to themselves, so that it is inlined into the loops over elements.
        if (data[at] == Json.NULL) {
            out.setNull(row);
            return at + 1;
        } else if (out instanceof LongVector longs) {
            return JsonNumbers.readLong(data, at, longs.values(), row);
        } else if (out instanceof DoubleVector doubles) {
            doubles.values()[row] = ArrayValues.floating(data, at);
            return at + 1 + Double.BYTES;
        }
        return decodeOther(data, at, out, row);
    }

    private int decodeOther(byte[] data, int at, FlatVector out, int row) {
        int end = Json.end(data, at);
        if (type.isNested()) {
            strings(out).setBytes(row, data, at, end - at);
        } else if (out instanceof WideVector wides && JsonNumbers.isLong(data, at)) {
            wides.lows()[row] = JsonNumbers.toLong(data, at);
            wides.highs()[row] = wides.lows()[row] >> 63;
        } else if (out instanceof BytesVector) {
            text.clear();
            Json.unescape(data, at, text);
            VectorArrays.store(out, row, text);
        } else {
            out.set(row, ArrayValues.payload(type, data, at));
        }
        return end;
    }

    /** Appends one row of a vector to an array that is being built. */
    public static void encode(JsonBuilder out, DataType type, FlatVector values, int row) {
        if (values.isNull(row)) {
            out.nullValue();
        } else if (values instanceof LongVector longs) {
            out.number(longs.values()[row]);
        } else if (values instanceof DoubleVector doubles) {
            out.floatingElement(doubles.values()[row]);
        } else if (values instanceof WideVector wides && Int128.fitsLong(wides.highs()[row], wides.lows()[row])) {
            out.number(wides.lows()[row]);
        } else if (values instanceof BytesVector bytes && type.isNested()) {
            out.value(bytes.data(), bytes.starts()[row], bytes.lengths()[row]);
        } else if (values instanceof BytesVector bytes) {
            out.string(bytes.data(), bytes.starts()[row], bytes.lengths()[row]);
        } else {
            ArrayValues.add(out, type, values.get(row));
        }
    }

    /** Converts one row of a vector to JSON, and appends it. */
    public static void encodeAsJson(JsonBuilder out, DataType type, FlatVector values, int row, ZoneId zone) {
        if (type.isString() || type.isInteger()) {
            encode(out, type, values, row);
        } else {
            ArrayValues.addAsJson(out, type, values.get(row), zone);
        }
    }

    /** Builds a row's array with each element replaced by the value at the same index in {@code others}. */
    public void encodeLike(JsonBuilder out, int row, DataType otherType, FlatVector others) {
        out.beginArray();
        for (int i = firsts[row]; i < firsts[row + 1]; i++) {
            encode(out, otherType, others, i);
        }
        out.endArray();
    }

    /** Copies the built value to a row of the result, and clears the builder. */
    public static void store(FlatVector result, int row, JsonBuilder built) {
        strings(result).setBytes(row, built.bytes(), 0, built.length());
        built.clear();
    }
}
