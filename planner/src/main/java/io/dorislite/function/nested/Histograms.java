package io.dorislite.function.nested;

import static io.dorislite.function.VectorArrays.doubles;
import static io.dorislite.function.VectorArrays.strings;
import static io.dorislite.function.declare.Parameter.COMPARABLE;
import static io.dorislite.function.declare.Parameter.INTEGER;
import static io.dorislite.function.declare.Parameter.REAL;
import static java.util.Objects.requireNonNull;

import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.aggregate.SummaryAccumulator;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Library;
import io.dorislite.function.nested.ArrayKernels.Element;
import io.dorislite.type.DataType;
import io.dorislite.type.Decimals;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.type.value.TextForm;
import io.dorislite.vector.FlatVector;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Histograms of equal height and of equal width, as the JSON text that Doris gives. */
final class Histograms {
    private static final int DEFAULT_BUCKETS = 128;
    private static final int MAX_BUCKETS = 1_000_000;

    /** The greatest bucket's size is searched for so many steps, as in Doris, whose bounds would otherwise differ. */
    private static final int SEARCH_STEPS = 10;

    private Histograms() {}

    static void declare(Library library) {
        library.aggregate("histogram", "hist")
                .help(
                        "A histogram whose buckets hold about equally many rows, as JSON text. It has up to a constant number of buckets, "
                                + DEFAULT_BUCKETS + " by default.")
                .example(
                        "histogram(x, 1)",
                        "{\"num_buckets\":1,\"buckets\":[{\"lower\":\"10\",\"upper\":\"50\",\"ndv\":3,\"count\":4,\"pre_sum\":0}]}")
                .takes(COMPARABLE)
                .optionally(INTEGER)
                .binds(DataType.STRING, Histograms::equalHeight);
        library.aggregate("linear_histogram")
                .help(
                        "A histogram whose buckets have a constant width, and start at its multiples plus a constant offset, as JSON text.")
                .example(
                        "linear_histogram(x, 100)",
                        "{\"num_buckets\":1,\"buckets\":[{\"lower\":0.0,\"upper\":100.0,\"count\":4,\"acc_count\":4}]}")
                .takes(REAL, REAL)
                .optionally(REAL)
                .binds(DataType.STRING, Histograms::equalWidth);
    }

    private static void write(List<String> buckets, FlatVector out, int row) {
        strings(out)
                .setString(
                        row,
                        "{\"num_buckets\":" + buckets.size() + ",\"buckets\":[" + String.join(",", buckets) + "]}");
    }

    private static BoundAggregate equalHeight(Call call, DataType type) {
        if (call.type(0).isNested()) {
            throw ErrorCode.TYPE_MISMATCH.exception(call.name() + " cannot take " + call.type(0));
        }
        long buckets = call.arity() == 1
                ? DEFAULT_BUCKETS
                : call.constant(1).isNull() ? 0 : call.constant(1).asLong();
        if (buckets < 1 || buckets > MAX_BUCKETS) {
            throw ErrorCode.INVALID_ARGUMENT.exception("A histogram has from 1 to " + MAX_BUCKETS + " buckets");
        }
        return FrequencyAggregates.counting(
                call,
                type,
                false,
                (counts, out, row) -> write(divide(counts.ascending(), (int) buckets, call.type(0)), out, row));
    }

    /** Fills buckets in order. One ends when the next value would overfill it, or when each later value can have its own. */
    private static List<String> divide(List<Map.Entry<Element, Long>> values, int most, DataType type) {
        long[] counts = values.stream().mapToLong(Map.Entry::getValue).toArray();
        long capacity = capacity(counts, most);
        List<String> buckets = new ArrayList<>();
        long before = 0;
        for (int first = 0; first < counts.length; ) {
            int next = first + 1;
            long rows = counts[first];
            while (next < counts.length
                    && counts.length - next >= most - buckets.size()
                    && rows + counts[next] <= capacity) {
                rows += counts[next++];
            }
            buckets.add("{\"lower\":" + bound(values.get(first).getKey(), type) + ",\"upper\":"
                    + bound(values.get(next - 1).getKey(), type) + ",\"ndv\":" + (next - first) + ",\"count\":" + rows
                    + ",\"pre_sum\":" + before + "}");
            before += rows;
            first = next;
        }
        return buckets;
    }

    /** Finds, by bisection, nearly the least capacity with which the values fit so many buckets. */
    private static long capacity(long[] counts, int buckets) {
        long total = Arrays.stream(counts).sum();
        if (buckets == 1) {
            return total;
        }
        long tooSmall = 0;
        long enough = 2 * total / (buckets - 1) + 1;
        for (int step = 0; step < SEARCH_STEPS && enough > tooSmall + 1; step++) {
            long middle = (tooSmall + enough) / 2;
            if (bucketsNeeded(counts, middle) <= buckets) {
                enough = middle;
            } else {
                tooSmall = middle;
            }
        }
        return enough;
    }

    private static int bucketsNeeded(long[] counts, long capacity) {
        int buckets = 1;
        long rows = 0;
        for (long count : counts) {
            boolean overflows = rows + count > capacity;
            buckets += overflows ? 1 : 0;
            rows = overflows ? count : rows + count;
        }
        return buckets;
    }

    /** An instant is shown in UTC, so that the result does not depend on the connection. */
    private static String bound(Element value, DataType type) {
        JsonBuilder text = new JsonBuilder();
        text.string(TextForm.of(type, requireNonNull(value.payload(type)), ZoneOffset.UTC));
        return FrequencyAggregates.quoted(new Element(text.bytes(), 0, text.length()));
    }

    private static BoundAggregate equalWidth(Call call, DataType type) {
        double width = call.constant(1).payload() instanceof Double given ? given : 0;
        double offset = call.arity() == 2 ? 0 : call.constant(2).payload() instanceof Double given ? given : -1;
        if (!(width > 0 && Double.isFinite(width) && offset >= 0 && offset < width)) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "linear_histogram needs a width above 0, and an offset from 0 to below the width");
        }
        SummaryAccumulator.Feed<ValueCounts> feed = (counts, groups, arguments, rows) -> {
            JsonBuilder key = new JsonBuilder();
            for (int row = 0; row < rows; row++) {
                if (!arguments[0].isNull(row)) {
                    key.clear();
                    key.number(bucketOf(doubles(arguments[0])[row], width, offset));
                    counts.of(groups[row]).add(new Element(key.bytes(), 0, key.length()), 1);
                }
            }
        };
        return call.aggregates(
                type,
                () -> new SummaryAccumulator<>(
                        ValueCounts::new,
                        feed,
                        (counts, out, row) -> write(spread(counts.ascending(), width, offset), out, row)));
    }

    /** Near a boundary the numbers' decimal forms decide, so that 0.3 starts a bucket of width 0.1. */
    private static long bucketOf(double value, double width, double offset) {
        double position = (value - offset) / width;
        if (!(Math.abs(position) <= Integer.MAX_VALUE)) {
            throw ErrorCode.OUT_OF_RANGE.exception("The value " + TextForm.ofFloating(DataType.DOUBLE, value)
                    + " is too many buckets from 0 for linear_histogram");
        }
        if (Math.abs(position - Math.rint(position)) > 1e-5) {
            return (long) Math.floor(position);
        }
        return Decimals.shortest(value)
                .subtract(Decimals.shortest(offset))
                .divide(Decimals.shortest(width), 0, RoundingMode.FLOOR)
                .longValue();
    }

    /** Lists every bucket from the first that has a row to the last. */
    private static List<String> spread(List<Map.Entry<Element, Long>> counts, double width, double offset) {
        List<String> buckets = new ArrayList<>();
        long first = counts.isEmpty() ? 0 : index(counts.get(0));
        long total = 0;
        for (Map.Entry<Element, Long> count : counts) {
            if (index(count) - first >= MAX_BUCKETS) {
                throw ErrorCode.LIMIT_EXCEEDED.exception(
                        "linear_histogram would have over " + MAX_BUCKETS + " buckets; make them wider");
            }
            for (long index = first + buckets.size(); index <= index(count); index++) {
                long rows = index == index(count) ? count.getValue() : 0;
                total += rows;
                buckets.add("{\"lower\":" + edge(index, width, offset) + ",\"upper\":" + edge(index + 1, width, offset)
                        + ",\"count\":" + rows + ",\"acc_count\":" + total + "}");
            }
        }
        return buckets;
    }

    private static long index(Map.Entry<Element, Long> count) {
        return (Long) requireNonNull(count.getKey().payload(DataType.BIGINT));
    }

    private static String edge(long index, double width, double offset) {
        BigDecimal edge = Decimals.shortest(width)
                .multiply(BigDecimal.valueOf(index))
                .add(Decimals.shortest(offset))
                .stripTrailingZeros();
        return edge.setScale(Math.max(1, edge.scale())).toPlainString();
    }
}
