package io.dorislite.function.nested;

import static io.dorislite.function.VectorArrays.doubles;
import static io.dorislite.function.VectorArrays.strings;
import static io.dorislite.function.declare.Parameter.ARRAY;
import static io.dorislite.function.nested.ArrayKernels.filling;
import static io.dorislite.function.nested.ArrayKernels.reducing;
import static java.util.Objects.requireNonNull;

import io.dorislite.error.ErrorCode;
import io.dorislite.function.Argument;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Elements;
import io.dorislite.function.Kernel;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Definition;
import io.dorislite.function.declare.Library;
import io.dorislite.function.declare.Parameter;
import io.dorislite.function.nested.ArrayKernels.Row;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.type.TypeKind;
import io.dorislite.type.json.Json;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.type.json.JsonNumbers;
import io.dorislite.type.value.ArrayValues;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Arithmetic along an array of numbers, and the distances between two such arrays. */
public final class ArrayArithmetic {
    private static final DataType REALS = DataType.array(DataType.DOUBLE);

    /** Doris's cosine distance from a vector of zeros, which has no direction. It is the greatest possible. */
    private static final double NO_DIRECTION = 2;

    private ArrayArithmetic() {}

    /** Measures two vectors, which fill the start of their arrays. */
    private interface Measure {
        double of(double[] left, double[] right, int length);
    }

    public static void declare(Library library, Library operators) {
        library.scalar("array_cum_sum")
                .help("The sum so far at each element. NULLs add nothing, and those at the start stay NULL.")
                .example("array_cum_sum([1, NULL, 3])", "[1, 1, 4]")
                .takes(ARRAY)
                .binds("array", ArrayArithmetic::runningSums);
        library.scalar("array_difference")
                .help("Each element minus the one before it; 0 for the first.")
                .example("array_difference([1, 7, 5])", "[0, 6, -2]")
                .takes(ARRAY)
                .binds("array", call -> differences(call, requireNonNull(operators.findScalar("subtract"))));
        library.scalar("array_product")
                .help("The product of the elements that are not NULL; NULL if there are none.")
                .example("array_product([2, NULL, 3])", "6")
                .takes(ARRAY)
                .binds(DataType.DOUBLE, (call, type) -> reducing(asReals(call), type, ArrayArithmetic::product));
        measure(library.scalar("l1_distance"), ArrayArithmetic::manhattan)
                .help(
                        "The sum of the absolute differences of two vectors: arrays of one length, with no NULL elements.")
                .example("l1_distance([0, 0], [3, 4])", "7");
        measure(library.scalar("l2_distance", "l2_distance_approximate"), ArrayArithmetic::euclidean)
                .help("The Euclidean distance between two vectors.")
                .example("l2_distance([0, 0], [3, 4])", "5");
        measure(library.scalar("inner_product", "inner_product_approximate"), ArrayArithmetic::innerProduct)
                .help("The sum of the products of two vectors' elements.")
                .example("inner_product([1, 2], [3, 4])", "11");
        measure(library.scalar("cosine_distance"), ArrayArithmetic::cosine)
                .help("One minus the cosine of the angle between two vectors; 2 if one of them is all zeros.")
                .example("cosine_distance([1, 0], [0, 1])", "1");
    }

    /** Returns the type as which the elements of an argument are read as numbers, or throws. */
    private static DataType numberType(Call call, int position) {
        DataType type = Parameter.NUMBER.accept(Argument.of(call.type(position).element()));
        if (type == null) {
            throw ErrorCode.TYPE_MISMATCH.exception(
                    call.name() + " takes an array of numbers, but is given " + call.type(position));
        }
        return type;
    }

    private static Call asReals(Call call) {
        for (int position = 0; position < call.arity(); position++) {
            numberType(call, position);
        }
        return call.castingAllTo(REALS);
    }

    private static BoundScalar runningSums(Call call) {
        DataType element = numberType(call, 0);
        if (element.isFloating()) {
            return filling(call.casting(0, REALS), REALS, ArrayArithmetic::addFloatingSums);
        }
        DataType type = element.is(TypeKind.DECIMAL)
                ? DataType.decimal(DataType.MAX_DECIMAL_DIGITS, element.scale())
                : element.is(TypeKind.LARGEINT) ? element : DataType.BIGINT;
        BigInteger greatest = type.is(TypeKind.DECIMAL)
                ? BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE)
                : BigInteger.TWO
                        .pow((type.is(TypeKind.BIGINT) ? Long.SIZE : 2 * Long.SIZE) - 1)
                        .subtract(BigInteger.ONE);
        BigInteger least = type.isInteger() ? greatest.not() : greatest.negate();
        return filling(call.casting(0, DataType.array(element)), DataType.array(type), (row, out) -> {
            byte[] data = row.data(0);
            long sum = 0;
            int at = copyLeadingNulls(row, out);
            for (;
                    data[at] != Json.END && (data[at] == Json.NULL || JsonNumbers.isLong(data, at));
                    at = Json.end(data, at)) {
                long addend = data[at] == Json.NULL ? 0 : JsonNumbers.toLong(data, at);
                if (((sum ^ (sum + addend)) & (addend ^ (sum + addend))) < 0) {
                    break;
                }
                sum += addend;
                out.number(sum);
            }
            // The rest is reached only when a sum has outgrown a long.
            for (BigInteger wide = BigInteger.valueOf(sum); data[at] != Json.END; at = Json.end(data, at)) {
                wide = data[at] == Json.NULL
                        ? wide
                        : wide.add(JsonNumbers.toBigDecimal(data, at).toBigInteger());
                if (wide.compareTo(least) < 0 || wide.compareTo(greatest) > 0) {
                    throw ErrorCode.OUT_OF_RANGE.exception(
                            "Arithmetic overflow: a sum of array_cum_sum is out of range for " + type);
                }
                out.number(new BigDecimal(wide));
            }
        });
    }

    /** Returns the position of the first element that is not NULL, or of the array's end. */
    private static int copyLeadingNulls(Row row, JsonBuilder out) {
        int at = row.first(0);
        for (; row.data(0)[at] == Json.NULL; at++) {
            out.nullValue();
        }
        return at;
    }

    private static void addFloatingSums(Row row, JsonBuilder out) {
        byte[] data = row.data(0);
        double sum = 0;
        for (int at = copyLeadingNulls(row, out); data[at] != Json.END; at = Json.end(data, at)) {
            sum += data[at] == Json.NULL ? 0 : ArrayValues.floating(data, at);
            out.floatingElement(sum);
        }
    }

    /** Subtracts the elements of a whole batch at once, by the kernel of the operator. */
    private static BoundScalar differences(Call call, Definition<BoundScalar> operator) {
        Argument number = Argument.of(numberType(call, 0));
        BoundScalar subtract = operator.bind(List.of(number, number), call.environment());
        DataType type = subtract.parameterTypes().get(0);
        return call.casting(0, DataType.array(type)).returnsFrom(DataType.array(subtract.resultType()), () -> {
            Kernel subtracting = subtract.kernels().get();
            Elements elements = new Elements(type);
            FlatVector before = FlatVector.create(type.layout());
            FlatVector differences = FlatVector.create(subtract.resultType().layout());
            JsonBuilder built = new JsonBuilder();
            return (arguments, result, rows) -> {
                FlatVector values = elements.load(arguments[0], rows);
                int[] previous = elements.owners(rows);
                // An element with no predecessor, or with NULL on either side, is paired with itself, which cannot
                // overflow.
                Arrays.setAll(
                        previous,
                        i -> i == elements.first(previous[i]) || values.isNull(i) || values.isNull(i - 1) ? i : i - 1);
                before.gather(values, previous, previous.length);
                differences.reset(previous.length);
                subtracting.apply(new FlatVector[] {values, before}, differences, previous.length);
                for (int row = 0; row < rows; row++) {
                    for (int i = elements.first(row); i < elements.first(row + 1); i++) {
                        if (values.isNull(i) || (i > elements.first(row) && values.isNull(i - 1))) {
                            differences.setNull(i);
                        } else if (i == elements.first(row) && differences instanceof DoubleVector reals) {
                            reals.values()[i] = 0; // An infinity minus itself would be NaN.
                        }
                    }
                    built.clear();
                    elements.encodeLike(built, row, subtract.resultType(), differences);
                    Elements.store(result, row, built);
                }
            };
        });
    }

    private static @Nullable Object product(Row row) {
        byte[] data = row.data(0);
        double product = 1;
        boolean any = false;
        for (int at = row.first(0); data[at] != Json.END; at = Json.end(data, at)) {
            if (data[at] != Json.NULL) {
                product *= ArrayValues.floating(data, at);
                any = true;
            }
        }
        return any ? (Object) product : null;
    }

    private static Definition<BoundScalar> measure(Definition<BoundScalar> function, Measure measure) {
        return function.takes(ARRAY, ARRAY).binds(DataType.DOUBLE, (given, type) -> {
            Call call = asReals(given);
            for (int position = 0; position < 2; position++) {
                // Integers are converted as they are read, which saves building an array of DOUBLEs.
                DataType element = given.type(position).element();
                call = element.isInteger() && element.layout() == Layout.LONG
                        ? call.casting(position, given.type(position))
                        : call;
            }
            return call.returns(type, measuring(call.name(), measure));
        });
    }

    private static Kernel measuring(String name, Measure measure) {
        return (arguments, result, rows) -> {
            Coordinates left = new Coordinates(name, strings(arguments[0]));
            Coordinates right = new Coordinates(name, strings(arguments[1]));
            for (int row = 0; row < rows; row++) {
                ArrayKernels.requireOneLength(left.read(row), right.read(row));
                doubles(result)[row] = measure.of(left.values, right.values, left.length);
            }
        };
    }

    /** One vector of a batch at a time. A constant is read only once, since all its rows start at the same byte. */
    private static final class Coordinates {
        private final String function;
        private final BytesVector arrays;
        private final long[] integer = new long[1];
        private int start = -1;
        double[] values = new double[16];
        int length;

        Coordinates(String function, BytesVector arrays) {
            this.function = function;
            this.arrays = arrays;
        }

        /** Returns the length of the row's vector. */
        int read(int row) {
            if (arrays.starts()[row] == start) {
                return length;
            }
            start = arrays.starts()[row];
            length = 0;
            byte[] data = arrays.data();
            for (int at = start + 1; data[at] != Json.END; length++) {
                values = length < values.length ? values : Arrays.copyOf(values, 2 * length);
                if (data[at] == Json.DOUBLE) {
                    values[length] = ArrayValues.floating(data, at);
                    at += 1 + Double.BYTES;
                } else if (data[at] == Json.NULL) {
                    throw ErrorCode.INVALID_ARGUMENT.exception(
                            "A vector that is given to " + function + " has a NULL element");
                } else {
                    at = JsonNumbers.readLong(data, at, integer, 0);
                    values[length] = (double) integer[0];
                }
            }
            return length;
        }
    }

    private static double manhattan(double[] left, double[] right, int length) {
        double sum = 0;
        for (int i = 0; i < length; i++) {
            sum += Math.abs(left[i] - right[i]);
        }
        return sum;
    }

    private static double euclidean(double[] left, double[] right, int length) {
        double sum = 0;
        for (int i = 0; i < length; i++) {
            sum += (left[i] - right[i]) * (left[i] - right[i]);
        }
        return Math.sqrt(sum);
    }

    private static double innerProduct(double[] left, double[] right, int length) {
        double sum = 0;
        for (int i = 0; i < length; i++) {
            sum += left[i] * right[i];
        }
        return sum;
    }

    private static double cosine(double[] left, double[] right, int length) {
        double lengths = Math.sqrt(innerProduct(left, left, length)) * Math.sqrt(innerProduct(right, right, length));
        // Rounding can take the cosine just past 1 or -1.
        return lengths == 0 ? NO_DIRECTION : 1 - Math.max(-1, Math.min(1, innerProduct(left, right, length) / lengths));
    }
}
