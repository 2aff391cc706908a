package io.dorislite.view.delta;

import static java.util.Objects.requireNonNull;

import io.dorislite.function.BoundAggregate;
import io.dorislite.function.sketch.BitmapAggregates;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.FilterNode;
import io.dorislite.plan.JoinNode;
import io.dorislite.plan.Node;
import io.dorislite.plan.Op;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.Rex;
import io.dorislite.rewrite.layout.ViewLayout;
import io.dorislite.rewrite.layout.ViewLayout.StoredPart;
import io.dorislite.table.scan.PrefixSearch;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.vector.Batch;
import io.dorislite.view.change.FixedPoint;
import io.dorislite.view.change.HashBuckets;
import io.dorislite.view.change.Rows;
import io.dorislite.view.change.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Restores parts of a {@link StoredGroups} from which removed rows cannot be subtracted. It reads an arrangement of each group's values,
 * which is built when it is first needed.
 *
 * <ul>
 *   <li>A lost minimum or maximum is the next value in order.
 *   <li>A part that ignores duplicates, such as a sketch of distinct values, is unchanged while a copy of the removed value remains.
 *       After the last copy, a bitmap of integers loses that member.
 *   <li>A floating-point sum is rounded afresh from exact sums, since subtraction would leave the errors of large terms behind.
 *   <li>Any other part is computed again from its group's values. A large group is divided into buckets, each with a partial result of
 *       its own, so that only the buckets that lost a row are read.
 * </ul>
 */
final class Repair {
    /** The partial aggregates that add up their floating-point argument, or a range of its magnitudes. */
    private static final Set<String> FLOATING_SUMS = Set.of("sum", "sum_of_ordinary", "sum_of_huge");

    /** The positions of the parts that are restored together. */
    final List<Integer> parts;

    /** Gives rows of the group table for some keys, in which the other parts are empty. */
    private final BiFunction<Run, Rows, Rows> recomputation;

    private final @Nullable Copies copies;

    /**
     * Tells which removed rows were the last with their values.
     *
     * @param valuesOf gives the arranged columns of source rows
     * @param absent keeps the source rows whose values are not among the arranged rows that it is given
     */
    private record Copies(Arrangement arrangement, Step valuesOf, Step absent, boolean areBitmapMembers) {}

    private Repair(List<Integer> parts, BiFunction<Run, Rows, Rows> recomputation, @Nullable Copies copies) {
        this.parts = parts;
        this.recomputation = recomputation;
        this.copies = copies;
    }

    /**
     * @param counted whether the groups' rows are counted. If not, no part can be subtracted, and one repair restores whole groups, even those
     *     that have only keys
     * @param divides whether large groups may be divided into buckets
     */
    static List<Repair> allOf(
            Rule source, int keyCount, List<StoredPart> parts, boolean counted, boolean divides, Rules rules) {
        Builder builder = new Builder(source, keyCount, parts, divides && source.isStable(), rules);
        if (!counted) {
            return List.of(builder.ofWholeGroups(Rows.range(0, parts.size())));
        }
        Map<List<RexNode>, List<Integer>> floatingSums = new LinkedHashMap<>();
        List<Repair> repairs = new ArrayList<>();
        List<Integer> others = new ArrayList<>();
        for (int part = 0; part < parts.size(); part++) {
            BoundAggregate partial = parts.get(part).part().partial();
            if (parts.get(part).part().subtracts()) {
                continue;
            }
            if (source.isStable() && (partial.has(BoundAggregate.Trait.MIN) || partial.has(BoundAggregate.Trait.MAX))) {
                repairs.add(builder.ofExtreme(part));
            } else if (source.isStable() && partial.ignoresRepeats() && direction(parts.get(part)) == 0) {
                repairs.add(builder.ofSet(part));
            } else if (source.isStable()
                    && FLOATING_SUMS.contains(partial.name())
                    && partial.parameterTypes().get(0).isFloating()) {
                floatingSums
                        .computeIfAbsent(Rex.operands(parts.get(part).partial()), unused -> new ArrayList<>())
                        .add(part);
            } else {
                others.add(part);
            }
        }
        floatingSums.values().forEach(sums -> repairs.add(builder.ofFloatingSum(sums)));
        if (!others.isEmpty()) {
            repairs.add(builder.ofWholeGroups(others));
        }
        return repairs;
    }

    /** Returns 1 for a part that keeps the greatest of its values, -1 for one that keeps the least, and otherwise 0. */
    static int direction(StoredPart part) {
        return part.part().merger().equals("MAX") ? 1 : part.part().merger().equals("MIN") ? -1 : 0;
    }

    /** Whether only the {@link #lastCopies} among the removed rows matter. */
    boolean ignoresCopies() {
        return copies != null;
    }

    /** Whether the part is a bitmap, from which the members of the last copies are taken away in place of a recomputation. */
    boolean removesMembers() {
        return copies != null && copies.areBitmapMembers;
    }

    /** The removed rows whose values no longer occur in their groups, or none unless the repair {@link #ignoresCopies}. */
    Rows lastCopies(Run run, Rows removed) {
        if (copies == null) {
            return Rows.none(removed.types());
        }
        return copies.absent.over(
                removed,
                copies.arrangement.find(
                        run, run.runner.holdIfSmall(copies.valuesOf.over(removed)), Version.NEW, Repair::first));
    }

    private static void first(PrefixSearch search, Batch keys) {
        search.selectFirst(keys, 1, PrefixSearch.Cut.ROWS, 0);
    }

    void recompute(Run run, Rows keys, Consumer<Batch> writer) {
        if (!keys.isEmpty()) {
            run.runner.forEach(recomputation.apply(run, keys), writer);
        }
    }

    private record Builder(Rule source, int keyCount, List<StoredPart> all, boolean divides, Rules rules) {
        Repair ofExtreme(int part) {
            RexNode partial = all.get(part).partial();
            RexNode value = AggregateNode.guardedOperands(partial).get(0);
            List<RexNode> counted = List.of(Rules.filterOf(partial), Conditions.not(Conditions.isNull(value)));
            Rule values = rules.map(source, counted, Rex.concat(keys(), List.of(value)));
            Arrangement ordered = rules.arrangement(values, Rows.range(0, values.width()));
            BiConsumer<PrefixSearch, Batch> end =
                    direction(all.get(part)) > 0 ? PrefixSearch::selectLast : Repair::first;
            RexNode extreme = Rex.aggregate(AggregateNode.callOf(partial).function(), List.of(values.column(keyCount)));
            Step step = regrouping(values.types, List.of(part), List.of(extreme));
            return new Repair(List.of(part), (run, keys) -> step.over(ordered.find(run, keys, Version.NEW, end)), null);
        }

        /** The parts have the same operands. Terms that have no fixed-point form are kept as rows, and are added as they are. */
        Repair ofFloatingSum(List<Integer> parts) {
            RexNode sum = all.get(parts.get(0)).partial();
            RexNode term = AggregateNode.guardedOperands(sum).get(0);
            RexNode fits = FixedPoint.fits(term);
            Rule scaled = rules.map(
                    source,
                    List.of(Rules.filterOf(sum), Conditions.or(List.of(fits, Conditions.isNull(term)))),
                    Rex.concat(keys(), List.of(FixedPoint.scale(term), FixedPoint.integer(term))));
            StoredGroups exact =
                    finerGroups(scaled, List.of(rules.typeResolver.aggregate("sum", scaled.column(keyCount + 1))));
            Node sums = rules.steps.input(0, exact.types);
            RexNode total =
                    Rex.retype(FixedPoint.toDouble(sums.column(keyCount + 1), sums.column(keyCount)), Rex.type(term));
            Step totals = rules.steps.of(ProjectNode.of(sums, Rex.concat(sums.columns(0, keyCount), List.of(total))));

            Rule unfit = rules.map(
                    source, List.of(Rules.filterOf(sum), Conditions.not(fits)), Rex.concat(keys(), List.of(term)));
            Arrangement others = rules.register(new Arrangement(unfit, Rows.range(0, keyCount), null));
            others.witness = exact;
            Step step = regrouping(
                    unfit.types,
                    parts,
                    parts.stream()
                            .map(part -> Rex.aggregate(
                                    AggregateNode.callOf(all.get(part).partial())
                                            .function(),
                                    List.of(unfit.column(keyCount))))
                            .toList());
            return new Repair(
                    parts,
                    (run, keys) -> step.over(
                            others.find(run, keys, Version.NEW).plus(totals.over(exact.find(run, keys, Version.NEW)))),
                    null);
        }

        /** Groups by the keys and the column after them. */
        private StoredGroups finerGroups(Rule rows, List<RexNode> measures) {
            return rules.register(new StoredGroups(
                    rows, keyCount + 1, ViewLayout.partsOf(measures, true, rules.typeResolver), false, rules));
        }

        /**
         * Aggregates the rows of {@code values}, which start with the keys, or for large groups combines the results of their buckets.
         *
         * @param arranged an arrangement of the values that is kept anyway, if there is one
         */
        private BiFunction<Run, Rows, Rows> fromValues(
                Rule values, @Nullable Arrangement arranged, List<Integer> parts, List<RexNode> partials) {
            Step direct = regrouping(values.types, parts, partials);
            if (!divides || values.width() == keyCount) {
                Lookup lookup = arranged != null ? arranged : rules.lookup(values, Rows.range(0, keyCount));
                return (run, keys) -> direct.over(lookup.find(run, keys, Version.NEW));
            }
            List<RexNode> columns = new ArrayList<>(values.columns());
            columns.add(keyCount, HashBuckets.of(values.columns(Rows.range(keyCount, values.width()))));
            Rule bucketed = rules.map(values, List.of(), columns);
            List<Integer> withoutBucket =
                    Rex.concat(Rows.range(0, keyCount), Rows.range(keyCount + 1, bucketed.width()));
            // The buckets' own repairs read this same arrangement.
            Lookup lookup = arranged != null
                    ? arranged
                    : rules.arrangement(bucketed, Rows.range(0, keyCount))
                            .then((run, rows, version) -> rows.select(withoutBucket), run -> {});
            List<RexNode> shifted = partials.stream()
                    .map(each -> Rex.renumber(each, withoutBucket::get))
                    .toList();
            StoredGroups buckets = finerGroups(bucketed, shifted);
            List<RexNode> combining = new ArrayList<>();
            for (int i = 0; i < parts.size(); i++) {
                int column = buckets.columnOf(shifted.get(i));
                combining.add(Rex.aggregate(
                        all.get(parts.get(i)).part().combine(),
                        List.of(Rex.column(column, buckets.types.get(column)))));
            }
            Step combined = regrouping(buckets.types, parts, combining);
            return (run, keys) -> {
                Rows rows = lookup.find(run, keys, Version.NEW);
                return run.runner.isLarge(rows.size() / keys.size())
                        ? combined.over(buckets.find(run, keys, Version.NEW))
                        : direct.over(rows);
            };
        }

        Repair ofSet(int part) {
            RexNode partial = all.get(part).partial();
            List<RexNode> arguments = AggregateNode.guardedOperands(partial)
                    .subList(0, AggregateNode.callOf(partial).argumentCount());
            // A function such as to_bitmap makes a sketch of one value. The value takes less room than its sketch.
            boolean isOfValue = arguments.size() == 1
                    && Rex.type(arguments.get(0)).isSketch()
                    && Rex.op(arguments.get(0)) instanceof Op.Scalar
                    && Rex.operands(arguments.get(0)).size() == 1;
            List<RexNode> held = Rex.concat(keys(), isOfValue ? Rex.operands(arguments.get(0)) : arguments);
            List<RexNode> filter = List.of(Rules.filterOf(partial));
            Rule values = rules.map(source, filter, held);
            Arrangement arrangement = rules.arrangement(values, Rows.range(0, values.width()));
            List<RexNode> stored = values.columns(Rows.range(keyCount, values.width()));
            RexNode again = Rex.aggregate(
                    AggregateNode.callOf(partial).function(),
                    isOfValue ? List.of(Rex.withOperands(arguments.get(0), stored)) : stored);

            Node removed = FilterNode.of(rules.steps.input(0, source.types), filter);
            RexNode same = Conditions.allNotDistinct(
                    IntStream.range(0, held.size())
                            .mapToObj(i -> Rex.column(source.width() + i, values.types.get(i)))
                            .toList(),
                    Rex.shift(values.columns(), source.width() + held.size()));
            Node absent = new JoinNode(
                    JoinNode.Kind.ANTI, ProjectNode.appending(removed, held), rules.steps.input(1, values.types), same);
            boolean areBitmapMembers = isOfValue
                    && all.get(part).part().merger().equals(BitmapAggregates.UNION.name())
                    && ((Op.Scalar) requireNonNull(Rex.op(arguments.get(0))))
                            .function()
                            .name()
                            .equals("to_bitmap")
                    && values.types.get(keyCount).layout() == Layout.LONG;
            return new Repair(
                    List.of(part),
                    fromValues(values, arrangement, List.of(part), List.of(again)),
                    new Copies(
                            arrangement,
                            rules.steps.of(ProjectNode.of(removed, held)),
                            rules.steps.of(ProjectNode.of(absent, source.columns())),
                            areBitmapMembers));
        }

        Repair ofWholeGroups(List<Integer> parts) {
            List<RexNode> partials =
                    parts.stream().map(part -> all.get(part).partial()).toList();
            BitSet read = Rex.inputs(partials);
            read.set(0, keyCount);
            List<Integer> columns = read.stream().boxed().toList();
            Rule values = rules.map(source, List.of(), source.columns(columns));
            return new Repair(
                    parts,
                    fromValues(
                            values,
                            null,
                            parts,
                            partials.stream()
                                    .map(each -> Rex.renumber(each, columns::indexOf))
                                    .toList()),
                    null);
        }

        private List<RexNode> keys() {
            return source.columns(Rows.range(0, keyCount));
        }

        private Step regrouping(List<DataType> rows, List<Integer> parts, List<RexNode> partials) {
            Node groups = StoredGroups.grouped(rules.steps.input(0, rows), keyCount, partials);
            List<RexNode> outputs = new ArrayList<>(groups.columns(0, keyCount));
            for (int part = 0; part < all.size(); part++) {
                outputs.add(
                        parts.contains(part)
                                ? groups.column(keyCount + parts.indexOf(part))
                                : Rex.constant(
                                        AggregateNode.overNoRows(all.get(part).partial())));
            }
            return rules.steps.of(ProjectNode.of(groups, outputs));
        }
    }
}
