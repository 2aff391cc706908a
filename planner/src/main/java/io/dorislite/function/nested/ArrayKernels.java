package io.dorislite.function.nested;

import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Elements;
import io.dorislite.function.Kernel;
import io.dorislite.function.ResultSize;
import io.dorislite.function.Utf8;
import io.dorislite.function.VectorArrays;
import io.dorislite.function.cast.KeyWriter;
import io.dorislite.function.declare.Call;
import io.dorislite.type.Bytes;
import io.dorislite.type.DataType;
import io.dorislite.type.TextBuffer;
import io.dorislite.type.json.Json;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.type.value.ArrayValues;
import io.dorislite.vector.FlatVector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Kernels that only compare and move array elements. Encoded elements sort as their values do, so one kernel serves all types.
 */
final class ArrayKernels {
    private static final int MAX_GROUP_BYTES = 1 << 30;

    private ArrayKernels() {}

    /** An array element in the binary form of {@link Json}. NULL sorts first and equals itself. */
    static final class Element implements Comparable<Element> {
        private final byte[] data;
        private final int start;
        private final int end;

        Element(byte[] data, int start, int end) {
            this.data = data;
            this.start = start;
            this.end = end;
        }

        static Element of(DataType type, FlatVector values, int row, JsonBuilder scratch) {
            int length = in(scratch, type, values, row).length();
            return new Element(scratch.toBytes().array(), 0, length);
        }

        /** As {@link #of}, but with no copy: the result is valid only until the builder is used again. */
        static Element in(JsonBuilder scratch, DataType type, FlatVector values, int row) {
            scratch.clear();
            Elements.encode(scratch, type, values, row);
            return new Element(scratch.bytes(), 0, scratch.length());
        }

        /** Returns the elements of the array at a position. */
        static List<Element> allOf(byte[] data, int array) {
            List<Element> elements = new ArrayList<>();
            for (int at = array + 1, end; data[at] != Json.END; at = end) {
                end = Json.end(data, at);
                elements.add(new Element(data, at, end));
            }
            return elements;
        }

        Element key(KeyWriter writer, JsonBuilder scratch) {
            scratch.clear();
            writer.write(data, start, scratch);
            return new Element(scratch.toBytes().array(), 0, scratch.length());
        }

        boolean isNull() {
            return data[start] == Json.NULL;
        }

        /** Returns a field, counted from 0, of an element that is a STRUCT or a MAP's entry. */
        Element field(int position) {
            int at = Json.element(data, start, position);
            return new Element(data, at, Json.end(data, at));
        }

        int length() {
            return end - start;
        }

        void addTo(JsonBuilder out) {
            out.value(data, start, end - start);
        }

        /** Adds this to the values that an aggregate keeps for one group. */
        void appendTo(TextBuffer out) {
            if (length() > MAX_GROUP_BYTES - out.length()) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("An aggregate cannot keep over 1 GiB of values for one group");
            }
            out.append(data, start, end - start);
        }

        @Nullable
        Object payload(DataType type) {
            return ArrayValues.payload(type, data, start);
        }

        @Override
        public int compareTo(Element other) {
            return Json.compare(data, start, end, other.data, other.start, other.end);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Element element && length() == element.length() && compareTo(element) == 0;
        }

        @Override
        public int hashCode() {
            long hash = 0;
            for (int at = start; at < end; at += Long.BYTES) {
                hash = (Long.rotateLeft(hash, 23) ^ Utf8.word(data, at, end)) * 0x9E37_79B9_7F4A_7C15L;
            }
            // A product's bits depend only on the lower ones of its factors, so the high half is mixed in once more.
            return (int) (((hash ^ (hash >>> Integer.SIZE)) * 0x9E37_79B9_7F4A_7C15L) >>> Integer.SIZE);
        }
    }

    /** A cursor over a batch, which gives the arguments of the current row. */
    static final class Row {
        private final List<DataType> types;
        private final FlatVector[] arguments;
        private final JsonBuilder scratch = new JsonBuilder();
        private final Map<Supplier<ElementKeys>, ElementKeys> keys = new HashMap<>();
        private final @Nullable Element[] encoded;
        private final int[] encodedRows;
        private int row;

        private Row(List<DataType> types, FlatVector[] arguments) {
            this.types = types;
            this.arguments = arguments;
            encoded = new Element[arguments.length];
            encodedRows = new int[arguments.length];
        }

        int arity() {
            return arguments.length;
        }

        boolean isNull(int argument) {
            return arguments[argument].isNull(row);
        }

        /** Returns the elements of an array argument, in a list that the caller may modify. */
        List<Element> elements(int argument) {
            return Element.allOf(data(argument), first(argument) - 1);
        }

        /** The number of elements of an array argument. */
        int size(int argument) {
            return Json.size(data(argument), first(argument) - 1);
        }

        /** Throws unless the arguments, which are all arrays, have one length. */
        void requireOneLength() {
            for (int argument = 1; argument < arguments.length; argument++) {
                ArrayKernels.requireOneLength(size(0), size(argument));
            }
        }

        /** The array that holds an argument of a nested type. */
        byte[] data(int argument) {
            return VectorArrays.strings(arguments[argument]).data();
        }

        /** The position in {@link #data} of an array argument's first element, or of its end if it is empty. */
        int first(int argument) {
            return VectorArrays.strings(arguments[argument]).starts()[row] + 1;
        }

        /** Adds an argument to an array that is being built. */
        void addValue(int argument, JsonBuilder out) {
            Elements.encode(out, types.get(argument), arguments[argument], row);
        }

        /** Adds the elements of an array argument to an array that is being built. */
        void addElements(int argument, JsonBuilder out) {
            byte[] data = data(argument);
            for (int at = first(argument); data[at] != Json.END; ) {
                at = out.value(data, at);
            }
        }

        Bytes text(int argument) {
            return new Bytes(VectorArrays.bytes(arguments[argument], row));
        }

        /** An argument is usually a constant, so it is encoded again only when it changes. */
        Element value(int argument) {
            FlatVector vector = arguments[argument];
            Element value = encoded[argument];
            if (value == null || vector.compare(row, vector, encodedRows[argument]) != 0) {
                value = encoded[argument] = Element.of(types.get(argument), vector, row, scratch);
                encodedRows[argument] = row;
            }
            return value;
        }

        /** Returns the supplier's {@link ElementKeys}, which is created once for each batch. */
        ElementKeys keys(Supplier<ElementKeys> supplier) {
            return keys.computeIfAbsent(supplier, Supplier::get);
        }

        long integer(int argument) {
            return VectorArrays.longs(arguments[argument])[row];
        }
    }

    /** Binds a function that returns an array of the first argument's type. */
    static BoundScalar listing(Call call, Function<Row, @Nullable Iterable<Element>> function) {
        return listing(call, call.type(0), function);
    }

    static BoundScalar listing(Call call, DataType type, Function<Row, @Nullable Iterable<Element>> function) {
        return building(call, type, (row, out) -> {
            Iterable<Element> elements = function.apply(row);
            if (elements != null) {
                build(elements, out);
            }
        });
    }

    /** Binds a function that writes its result to a builder, or leaves the builder empty for NULL. */
    static BoundScalar building(Call call, DataType type, BiConsumer<Row, JsonBuilder> function) {
        return call.returns(type, builder(call.name(), call.types(), function));
    }

    static Kernel builder(String name, List<DataType> types, BiConsumer<Row, JsonBuilder> function) {
        return (arguments, result, rows) -> {
            Row each = new Row(types, arguments);
            ResultSize size = new ResultSize(name, arguments);
            JsonBuilder built = new JsonBuilder();
            for (; each.row < rows; each.row++) {
                function.accept(each, built);
                if (built.length() == 0) {
                    result.setNull(each.row);
                } else {
                    size.admit(built.length());
                    Elements.store(result, each.row, built);
                }
            }
        };
    }

    /** Binds a function that returns an array, of the elements that it adds to the builder. */
    static BoundScalar filling(Call call, DataType type, BiConsumer<Row, JsonBuilder> function) {
        return building(call, type, (row, out) -> {
            out.beginArray();
            function.accept(row, out);
            out.endArray();
        });
    }

    /** Binds a function that returns an element of its first argument, given by its position, or -1 for NULL. */
    static BoundScalar picking(Call call, ToIntFunction<Row> position) {
        DataType type = call.type(0).element();
        return call.returnsFrom(type, () -> {
            Elements elements = new Elements(type);
            return (arguments, result, rows) -> {
                for (Row each = new Row(call.types(), arguments); each.row < rows; each.row++) {
                    int at = position.applyAsInt(each);
                    if (at < 0) {
                        result.setNull(each.row);
                    } else {
                        elements.decode(each.data(0), at, result, each.row);
                    }
                }
            };
        });
    }

    static void build(Iterable<Element> elements, JsonBuilder out) {
        out.beginArray();
        elements.forEach(element -> element.addTo(out));
        out.endArray();
    }

    /** Binds a function that returns the payload of its result, or null for NULL. */
    static BoundScalar reducing(Call call, DataType type, Function<Row, @Nullable Object> function) {
        Kernel kernel = (arguments, result, rows) -> {
            for (Row each = new Row(call.types(), arguments); each.row < rows; each.row++) {
                result.set(each.row, function.apply(each));
            }
        };
        return call.returns(type, kernel);
    }

    static void requireOneLength(int first, int second) {
        if (first != second) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "Arrays that are read side by side must have one length, but have " + first + " and " + second);
        }
    }
}
