package io.dorislite.optimize.cache;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Table;
import io.dorislite.exec.FilterOperator;
import io.dorislite.exec.Operator;
import io.dorislite.exec.SlotOperator;
import io.dorislite.exec.eval.PhysicalExpression;
import io.dorislite.exec.scan.TableScanOperator;
import io.dorislite.optimize.cost.CardinalityEstimator;
import io.dorislite.optimize.lower.Lowering;
import io.dorislite.optimize.lower.RequiredColumns;
import io.dorislite.optimize.rule.AnswerFromStatistics;
import io.dorislite.optimize.rule.PhysicalRules;
import io.dorislite.optimize.rule.ReadPaths;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.FilterNode;
import io.dorislite.plan.Node;
import io.dorislite.plan.PhysicalExpressions;
import io.dorislite.plan.Placeholders;
import io.dorislite.plan.ScanNode;
import io.dorislite.plan.SortNode;
import io.dorislite.table.Mergers;
import io.dorislite.table.scan.IndexRows;
import io.dorislite.type.DataType;
import io.dorislite.vector.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Lowers a plan with placeholders once for all its executions. Each scan, each filter with a placeholder and the {@link LimitOffset}
 * becomes a {@link SlotOperator}, with a factory that makes the real operator for an execution. No factory refers to a snapshot.
 */
final class SlottedLowering extends Lowering {
    record Lowered(Operator root, List<Function<PlanBindings, Operator>> slots) {}

    private final @Nullable SortNode limitNode;
    private final List<Function<PlanBindings, Operator>> slots = new ArrayList<>();

    private SlottedLowering(Mergers mergers, @Nullable SortNode limitNode) {
        super(mergers);

        this.limitNode = limitNode;
    }

    static Lowered lower(Node plan, boolean hasLimit, CardinalityEstimator estimator, Mergers mergers) {
        if (plan.any(SlottedLowering::needsLoweringEachTime)) {
            return new Lowered(
                    new SlotOperator(0, plan.types()), List.of(loweringEachTime(PlanBindings.detached(plan), mergers)));
        }
        Node physical = PhysicalRules.applyForReuse(plan, estimator);
        SlottedLowering lowering = new SlottedLowering(mergers, hasLimit ? LimitOffset.nodeIn(physical) : null);
        Operator root = lowering.compute(physical, physical.columns());
        return new Lowered(root, List.copyOf(lowering.slots));
    }

    /**
     * Whether a node prevents reusing lowered operators, so that the whole plan must be lowered for each execution. That is so if it reads
     * a VARIANT, may be answered from statistics, or has a placeholder outside a filter.
     */
    private static boolean needsLoweringEachTime(Node node) {
        return ReadPaths.readsVariant(node)
                || (node instanceof AggregateNode aggregate && AnswerFromStatistics.mayAnswer(aggregate))
                || (!(node instanceof FilterNode) && node.expressions().stream().anyMatch(Placeholders::occurIn));
    }

    private static Function<PlanBindings, Operator> loweringEachTime(Node plan, Mergers mergers) {
        return bindings -> {
            Node instance = bindings.apply(plan);
            Lowering lowering = new Lowering(
                    mergers,
                    (node, operator) -> operator instanceof TableScanOperator scan ? bindings.note(scan) : operator);
            return lowering.compute(PhysicalRules.apply(instance, new CardinalityEstimator()), instance.columns());
        };
    }

    @Override
    protected Operator filter(FilterNode filter, List<Integer> columns) {
        RexNode condition = filter.condition();
        if (filter.input() instanceof ScanNode || !Placeholders.occurIn(condition)) {
            return super.filter(filter, columns);
        }
        RequiredColumns read = new RequiredColumns();
        List<Integer> outputs = read.places(columns);
        ToIntFunction<RexNode> places = read.placesIn(condition);
        Operator input = lower(filter.input(), read.columns());
        return select(
                slot(
                        input.types(),
                        bindings ->
                                new FilterOperator(input, PhysicalExpressions.of(filled(condition, bindings), places))),
                outputs);
    }

    @Override
    protected Operator scan(ScanNode ofSnapshot, List<RexNode> conjuncts, List<Integer> columns) {
        ScanNode scan = (ScanNode) PlanBindings.detached(ofSnapshot);
        RexNode condition = Conditions.and(conjuncts);
        RequiredColumns read = new RequiredColumns();
        ToIntFunction<RexNode> places = read.placesIn(condition);
        List<Integer> outputs = read.places(columns);
        List<Column> stored =
                read.columns().stream().map(scan.storedColumns()::get).toList();
        int[] ids = stored.stream().mapToInt(Column::id).toArray();
        List<DataType> types = stored.stream().map(Column::type).toList();
        Mergers merging = scan.merges() ? mergers : null;
        return slot(outputs.stream().map(types::get).toList(), bindings -> {
            List<RexNode> filled = filled(condition, bindings);
            List<PhysicalExpression> conditions = PhysicalExpressions.of(filled, places);
            Table table = bindings.current(scan.table());
            return bindings.note(new TableScanOperator(
                    IndexRows.of(table, scan.index()),
                    ids,
                    types,
                    scan.rangesOf(filled),
                    merging,
                    conditions,
                    outputs));
        });
    }

    @Override
    protected Operator sortAndLimit(SortNode sort, Operator input, List<SortKey> keys) {
        if (!Identity.same(sort, limitNode)) {
            return super.sortAndLimit(sort, input, keys);
        }
        return slot(input.types(), bindings -> {
            LimitOffset limitOffset = requireNonNull(bindings.limitOffset);
            return sortAndLimit(input, keys, limitOffset.offset(), limitOffset.limit());
        });
    }

    private static List<RexNode> filled(RexNode condition, PlanBindings bindings) {
        return cheapestFirst(Conditions.conjuncts(bindings.apply(condition)));
    }

    private Operator slot(List<DataType> types, Function<PlanBindings, Operator> factory) {
        slots.add(factory);
        return new SlotOperator(slots.size() - 1, types);
    }
}
