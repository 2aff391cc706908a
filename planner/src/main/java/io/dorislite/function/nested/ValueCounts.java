package io.dorislite.function.nested;

import com.google.common.collect.Ordering;
import io.dorislite.function.ExactRange;
import io.dorislite.function.nested.ArrayKernels.Element;
import io.dorislite.type.DataType;
import io.dorislite.type.sketch.Summary;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** How often each distinct value occurs in a group, or its total weight. */
final class ValueCounts implements Summary<ValueCounts> {
    /** The objects that {@link #ascending} makes for each value. */
    private static final long ENTRY_BYTES = 64;

    private final ElementTable values = new ElementTable();
    private long[] counts = new long[2];

    /** For each value whose total has wrapped round, how often upwards less how often downwards. Later weights may undo that. */
    private final Map<Integer, Integer> wraps = new HashMap<>();

    void add(Element value, long count) {
        int number = values.add(value);
        counts = number < counts.length ? counts : Arrays.copyOf(counts, 2 * number);
        long total = counts[number] += count;
        if (((total ^ count) & (total ^ (total - count))) < 0) {
            addWraps(number, Long.signum(count));
        }
    }

    boolean isEmpty() {
        return values.size() == 0;
    }

    private void addWraps(int number, int added) {
        wraps.merge(number, added, (earlier, more) -> earlier + more == 0 ? null : earlier + more);
    }

    /** Returns the values in ascending order, so NULL comes first if it was counted. */
    List<Map.Entry<Element, Long>> ascending() {
        return IntStream.range(0, values.size())
                .mapToObj(this::entry)
                .sorted(Map.Entry.comparingByKey())
                .toList();
    }

    /** Returns the most frequent values. Of equally frequent ones, either the greater or the lesser comes first. */
    List<Map.Entry<Element, Long>> commonest(long limit, boolean greaterFirst) {
        if (!wraps.isEmpty()) {
            throw ExactRange.overflow("the sum of a value's weights", DataType.BIGINT);
        }
        Comparator<Integer> order = (left, right) -> counts[left] != counts[right]
                ? Long.compare(counts[left], counts[right])
                : values.get(greaterFirst ? left : right).compareTo(values.get(greaterFirst ? right : left));
        return Ordering.from(order)
                .greatestOf(IntStream.range(0, values.size()).iterator(), (int) Math.min(limit, values.size()))
                .stream()
                .map(this::entry)
                .toList();
    }

    private Map.Entry<Element, Long> entry(int number) {
        return Map.entry(values.get(number), counts[number]);
    }

    @Override
    public void addAll(ValueCounts other) {
        for (int number = 0; number < other.values.size(); number++) {
            add(other.values.get(number), other.counts[number]);
        }
        other.wraps.forEach((number, added) -> addWraps(values.add(other.values.get(number)), added));
    }

    @Override
    public long bytes() {
        return CollectingAggregates.BYTES_PER_ELEMENT
                + values.bytes()
                + ENTRY_BYTES * values.size()
                + (long) Long.BYTES * counts.length;
    }
}
