package io.dorislite.function.nested;

import static io.dorislite.function.VectorArrays.strings;
import static io.dorislite.function.declare.Parameter.COMPARABLE;
import static io.dorislite.function.declare.Parameter.COMPARABLE_ARRAY;
import static io.dorislite.function.declare.Parameter.INTEGER;
import static io.dorislite.function.declare.Parameter.VALUE;

import io.dorislite.function.Accumulator;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.Elements;
import io.dorislite.function.VectorArrays;
import io.dorislite.function.aggregate.SummaryAccumulator;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Library;
import io.dorislite.function.nested.ArrayKernels.Element;
import io.dorislite.type.DataType;
import io.dorislite.type.TextBuffer;
import io.dorislite.type.json.Json;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.type.sketch.Summary;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.FlatVector;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The aggregates that collect their input into an array. */
public final class CollectingAggregates {
    /** The estimated heap overhead of one element: its objects and its hash table entry. */
    static final int BYTES_PER_ELEMENT = 96;

    private CollectingAggregates() {}

    public static void declare(Library library) {
        library.aggregate("array_agg")
                .help("All the values, NULLs too. Their order is undefined without ORDER BY.")
                .example("array_agg(x ORDER BY id DESC)", "[50, 20, 20, 10]")
                .takes(VALUE)
                .binds("array", call -> collect(call, true, ValueList::new));
        library.aggregate("collect_list", "group_array")
                .help("The values that are not NULL: all, or up to a constant number of them.")
                .example("collect_list(x, 2 ORDER BY id)", "[10, 20]")
                .takes(VALUE)
                .optionally(INTEGER)
                .binds("array", call -> collect(call, false, ValueList::new));
        library.aggregate("collect_set", "group_uniq_array")
                .help("The distinct values that are not NULL: all, or up to a constant number of them.")
                .example("array_sort(collect_set(x))", "[10, 20, 50]")
                .takes(COMPARABLE)
                .optionally(INTEGER)
                .binds("array", call -> collect(call, false, DistinctList::new));
        library.aggregate("group_array_union")
                .help("The distinct elements of any of the arrays, in no defined order.")
                .example("array_sort(group_array_union([id, 2]))", "[1, 2, 3, 4]")
                .takes(COMPARABLE_ARRAY)
                .binds("array", call -> ofArrays(call, false));
        library.aggregate("group_array_intersect")
                .help("The distinct elements that all the arrays have; none if there is no array.")
                .example("group_array_intersect([id, 2])", "[2]")
                .takes(COMPARABLE_ARRAY)
                .binds("array", call -> ofArrays(call, true));
    }

    /** Returns the limit in an argument. A missing, negative or NULL limit means no limit. */
    static long limit(Call call, int position) {
        return call.arity() > position && call.constant(position).payload() instanceof Long most && most >= 0
                ? most
                : Long.MAX_VALUE;
    }

    private static <C extends Collected<C>> BoundAggregate collect(
            Call call, boolean keepsNulls, LongFunction<C> empty) {
        long limit = limit(call, 1);
        SummaryAccumulator.Feed<C> feed = (collections, groups, arguments, rows) -> {
            JsonBuilder scratch = new JsonBuilder();
            for (int row = 0; row < rows; row++) {
                if (keepsNulls || !arguments[0].isNull(row)) {
                    collections.of(groups[row]).add(Element.in(scratch, call.type(0), arguments[0], row));
                }
            }
        };
        Supplier<Accumulator> accumulators = () -> new SummaryAccumulator<C>(
                () -> empty.apply(limit), feed, (collected, out, row) -> write(collected::forEach, out, row));
        return call.aggregates(DataType.array(call.type(0)), accumulators);
    }

    private static BoundAggregate ofArrays(Call call, boolean intersects) {
        SummaryAccumulator.Feed<ElementSet> feed = (sets, groups, arguments, rows) -> {
            BytesVector arrays = strings(arguments[0]);
            for (int row = 0; row < rows; row++) {
                if (!arrays.isNull(row)) {
                    sets.of(groups[row]).combine(elementsOf(VectorArrays.bytes(arrays, row)));
                }
            }
        };
        Supplier<Accumulator> accumulators = () -> new SummaryAccumulator<>(
                () -> new ElementSet(intersects),
                feed,
                (set, out, row) -> write(Objects.requireNonNullElse(set.elements, List.<Element>of()), out, row));
        return new BoundAggregate(call.name(), call.types(), call.type(0), true, accumulators, null);
    }

    private static Set<Element> elementsOf(byte[] array) {
        Set<Element> elements = new LinkedHashSet<>();
        for (int at = 1; array[at] != Json.END; at = Json.end(array, at)) {
            byte[] element = Arrays.copyOfRange(array, at, Json.end(array, at));
            elements.add(new Element(element, 0, element.length));
        }
        return elements;
    }

    static void write(Collection<Element> elements, FlatVector out, int row) {
        write(elements::forEach, out, row);
    }

    /** @param elements passes each element to its argument, so that no list of them all is needed */
    private static void write(Consumer<Consumer<Element>> elements, FlatVector out, int row) {
        JsonBuilder built = new JsonBuilder();
        built.beginArray();
        elements.accept(element -> element.addTo(built));
        built.endArray();
        Elements.store(out, row, built);
    }

    /** The values of a group, up to a limit. */
    private interface Collected<C extends Collected<C>> extends Summary<C> {
        /** Adds a copy of the value. */
        void add(Element value);

        void forEach(Consumer<Element> action);

        @Override
        default void addAll(C other) {
            other.forEach(this::add);
        }
    }

    private static final class ValueList implements Collected<ValueList> {
        private final TextBuffer values = new TextBuffer();
        private long room;

        ValueList(long limit) {
            room = limit;
        }

        @Override
        public void add(Element value) {
            if (room > 0) {
                room--;
                value.appendTo(values);
            }
        }

        @Override
        public void forEach(Consumer<Element> action) {
            for (int at = 0, end; at < values.length(); at = end) {
                end = Json.end(values.bytes(), at);
                action.accept(new Element(values.bytes(), at, end));
            }
        }

        @Override
        public long bytes() {
            return BYTES_PER_ELEMENT + (long) values.bytes().length;
        }
    }

    private static final class DistinctList implements Collected<DistinctList> {
        private final ElementTable values = new ElementTable();
        private final long limit;

        DistinctList(long limit) {
            this.limit = limit;
        }

        @Override
        public void add(Element value) {
            if (values.size() < limit) {
                values.add(value);
            }
        }

        @Override
        public void forEach(Consumer<Element> action) {
            IntStream.range(0, values.size()).mapToObj(values::get).forEach(action);
        }

        @Override
        public long bytes() {
            return values.bytes();
        }
    }

    /** The union or the intersection of arrays. */
    private static final class ElementSet implements Summary<ElementSet> {
        private final boolean intersects;
        private @Nullable Set<Element> elements;
        private long bytes;

        ElementSet(boolean intersects) {
            this.intersects = intersects;
        }

        void combine(Set<Element> others) {
            if (intersects && elements != null) {
                elements.retainAll(others);
                return;
            }
            elements = elements == null ? new LinkedHashSet<>() : elements;
            for (Element other : others) {
                bytes += elements.add(other) ? BYTES_PER_ELEMENT + other.length() : 0;
            }
        }

        @Override
        public void addAll(ElementSet other) {
            if (other.elements != null) {
                combine(other.elements);
            }
        }

        @Override
        public long bytes() {
            return BYTES_PER_ELEMENT + bytes;
        }
    }
}
