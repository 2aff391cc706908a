package io.dorislite.function.nested;

import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.VectorArrays.strings;
import static io.dorislite.function.declare.Parameter.COMPARABLE;
import static io.dorislite.function.declare.Parameter.CONDITION;
import static io.dorislite.function.declare.Parameter.INTEGER;
import static io.dorislite.function.declare.Parameter.REAL;
import static io.dorislite.function.declare.Parameter.TEXT;

import com.google.common.collect.Lists;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.Elements;
import io.dorislite.function.aggregate.SummaryAccumulator;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Library;
import io.dorislite.function.nested.ArrayKernels.Element;
import io.dorislite.type.Bytes;
import io.dorislite.type.DataType;
import io.dorislite.type.TextBuffer;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.type.json.JsonText;
import io.dorislite.vector.FlatVector;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The aggregates that count each distinct value, and give the commonest or a histogram. */
public final class FrequencyAggregates {
    private static final int MAX_ENUM_COLUMNS = 1024;

    private FrequencyAggregates() {}

    public static void declare(Library library) {
        library.aggregate("topn")
                .help(
                        "So many of the commonest values with their counts, as JSON text. It is exact, so the third argument, Doris's space factor, has no effect.")
                .example("topn(s, 1)", "{\"a\":2}")
                .takes(TEXT, INTEGER)
                .optionally(INTEGER)
                .binds(DataType.STRING, FrequencyAggregates::commonestWithCounts);
        library.aggregate("topn_array")
                .help(
                        "So many of the commonest values, the commonest first. Of equally common values, the greater comes first.")
                .example("topn_array(x, 2)", "[20, 50]")
                .takes(COMPARABLE, INTEGER)
                .optionally(INTEGER)
                .binds("array", call -> commonest(call, false));
        library.aggregate("topn_weighted")
                .help("Like `topn_array`, with each row counting as often as the second argument says.")
                .example("topn_weighted(s, x, 2)", "[\"c\", \"a\"]")
                .takes(COMPARABLE, INTEGER, INTEGER)
                .optionally(INTEGER)
                .binds("array", call -> commonest(call, true));
        library.aggregate("count_by_enum")
                .help("For each argument, how often each value occurs and how many rows are NULL, as JSON text.")
                .example("count_by_enum(s)", "[{\"cbe\":{\"a\":2,\"b\":1,\"c\":1},\"notnull\":4,\"null\":0,\"all\":4}]")
                .takes(TEXT)
                .repeating()
                .binds(DataType.STRING, FrequencyAggregates::countByEnum);
        library.aggregate("mode")
                .help(
                        "The commonest value. Of several it gives the least or, if the second argument is true, the greatest.")
                .example("mode(s)", "a")
                .takes(COMPARABLE)
                .optionally(CONDITION)
                .binds("same", FrequencyAggregates::mode);
        library.aggregate("percentile_disc")
                .help(
                        "The first value, in ascending order, up to which lies at least a constant fraction of the rows. If the third argument is true, the order is descending.")
                .example("percentile_disc(x, 0.75)", "20")
                .takes(COMPARABLE, REAL)
                .optionally(CONDITION)
                .binds("same", FrequencyAggregates::discretePercentile);
        Histograms.declare(library);
    }

    private static BoundAggregate mode(Call call) {
        boolean greatest = isSet(call, 1);
        return choosing(call, counts -> counts.commonest(1, greatest).get(0).getKey());
    }

    private static BoundAggregate discretePercentile(Call call) {
        if (!(call.constant(1).payload() instanceof Double given) || !(given >= 0 && given <= 1)) {
            throw ErrorCode.INVALID_ARGUMENT.exception("The fraction of percentile_disc must lie from 0 to 1");
        }
        // The product is taken in decimal, since 0.07 * 100 is above 7 in binary.
        BigDecimal fraction = BigDecimal.valueOf(given);
        boolean descending = isSet(call, 2);
        return choosing(call, all -> {
            List<Map.Entry<Element, Long>> counts = descending ? Lists.reverse(all.ascending()) : all.ascending();
            long rows = counts.stream().mapToLong(Map.Entry::getValue).sum();
            long wanted = fraction.multiply(BigDecimal.valueOf(rows))
                    .setScale(0, RoundingMode.CEILING)
                    .longValue();
            int place = 0;
            for (long seen = counts.get(0).getValue();
                    seen < wanted;
                    seen += counts.get(place).getValue()) {
                place++;
            }
            return counts.get(place).getKey();
        });
    }

    private static boolean isSet(Call call, int flag) {
        return call.arity() > flag && Objects.equals(call.constant(flag).payload(), 1L);
    }

    /** Binds an aggregate that picks one of a group's values, or gives NULL if it has none. */
    private static BoundAggregate choosing(Call call, Function<ValueCounts, Element> choice) {
        DataType type = call.type(0);
        return counting(
                call,
                type,
                false,
                (counts, out, row) -> out.set(
                        row, counts.isEmpty() ? null : choice.apply(counts).payload(type)));
    }

    /** Binds an aggregate over the counts of the first argument's values that are not NULL. */
    static BoundAggregate counting(
            Call call, DataType type, boolean isWeighted, SummaryAccumulator.Result<ValueCounts> result) {
        SummaryAccumulator.Feed<ValueCounts> feed = (counts, groups, arguments, rows) -> {
            JsonBuilder scratch = new JsonBuilder();
            for (int row = 0; row < rows; row++) {
                if (!arguments[0].isNull(row) && !(isWeighted && arguments[1].isNull(row))) {
                    counts.of(groups[row])
                            .add(
                                    Element.in(scratch, call.type(0), arguments[0], row),
                                    isWeighted ? longs(arguments[1])[row] : 1);
                }
            }
        };
        return call.aggregates(type, () -> new SummaryAccumulator<>(ValueCounts::new, feed, result));
    }

    private static BoundAggregate commonest(Call call, boolean isWeighted) {
        long limit = CollectingAggregates.limit(call, isWeighted ? 2 : 1);
        return counting(call, DataType.array(call.type(0)), isWeighted, (counts, out, row) -> {
            List<Element> values = counts.commonest(limit, true).stream()
                    .map(Map.Entry::getKey)
                    .toList();
            if (isWeighted && values.isEmpty()) {
                out.setNull(row);
            } else {
                CollectingAggregates.write(values, out, row);
            }
        });
    }

    private static BoundAggregate commonestWithCounts(Call call, DataType type) {
        long limit = CollectingAggregates.limit(call, 1);
        return counting(call, type, false, (counts, out, row) -> {
            List<Map.Entry<Element, Long>> commonest = counts.commonest(limit, true);
            out.set(row, commonest.isEmpty() ? null : Bytes.utf8(asObject(commonest)));
        });
    }

    private static String asObject(List<Map.Entry<Element, Long>> counts) {
        return counts.stream()
                .map(count -> quoted(count.getKey()) + ":" + count.getValue())
                .collect(Collectors.joining(",", "{", "}"));
    }

    static String quoted(Element text) {
        JsonBuilder built = new JsonBuilder();
        text.addTo(built);
        TextBuffer printed = new TextBuffer();
        JsonText.print(built.bytes(), 0, printed);
        return printed.toString();
    }

    /** One state serves all the arguments: its values are pairs of an argument's position and its text. */
    private static BoundAggregate countByEnum(Call call, DataType type) {
        if (call.arity() > MAX_ENUM_COLUMNS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("count_by_enum takes at most " + MAX_ENUM_COLUMNS + " arguments");
        }
        SummaryAccumulator.Feed<ValueCounts> feed = (counts, groups, arguments, rows) -> {
            JsonBuilder pair = new JsonBuilder();
            for (int position = 0; position < arguments.length; position++) {
                for (int row = 0; row < rows; row++) {
                    pair.clear();
                    pair.beginArray();
                    pair.number((long) position);
                    Elements.encode(pair, DataType.STRING, arguments[position], row);
                    pair.endArray();
                    counts.of(groups[row]).add(new Element(pair.bytes(), 0, pair.length()), 1);
                }
            }
        };
        return call.aggregates(
                type, () -> new SummaryAccumulator<>(ValueCounts::new, feed, FrequencyAggregates::writeEnums));
    }

    private static void writeEnums(ValueCounts counts, FlatVector out, int row) {
        Map<Element, List<Map.Entry<Element, Long>>> byArgument = new LinkedHashMap<>();
        for (Map.Entry<Element, Long> pair : counts.ascending()) {
            byArgument
                    .computeIfAbsent(pair.getKey().field(0), position -> new ArrayList<>())
                    .add(Map.entry(pair.getKey().field(1), pair.getValue()));
        }
        StringJoiner text = new StringJoiner(",", "[", "]");
        for (List<Map.Entry<Element, Long>> values : byArgument.values()) {
            long all = values.stream().mapToLong(Map.Entry::getValue).sum();
            long nulls = values.get(0).getKey().isNull() ? values.remove(0).getValue() : 0;
            text.add("{\"cbe\":" + asObject(values) + ",\"notnull\":" + (all - nulls) + ",\"null\":" + nulls
                    + ",\"all\":" + all + "}");
        }
        strings(out).setString(row, text.toString());
    }
}
