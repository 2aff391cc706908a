package io.dorislite.view.change;

import static java.util.Objects.requireNonNull;

import io.dorislite.exec.Operator;
import io.dorislite.exec.QueryContext;
import io.dorislite.exec.SlotOperator;
import io.dorislite.exec.StreamRequest;
import io.dorislite.optimize.lower.Lowering;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.ExpressionPrinter;
import io.dorislite.plan.Node;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.SourceNode;
import io.dorislite.table.Mergers;
import io.dorislite.type.DataType;
import io.dorislite.vector.BatchStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.calcite.plan.RelOptCluster;
import org.jspecify.annotations.Nullable;

/** A plan whose leaves are placeholders for {@link Rows}. It is lowered once, and then run in many commits. Immutable. */
public final class Step {
    /** Makes the steps of one view, and a fingerprint of them all. Valid only during {@link Node#planning}. */
    public static final class Factory {
        private final RelOptCluster cluster;
        private final Lowering lowering;
        private final CRC32C fingerprint = new CRC32C();

        public Factory(RelOptCluster cluster, Mergers mergers) {
            this.cluster = cluster;
            lowering = new Lowering(mergers);
        }

        /** Returns the leaf that stands for the step's input at this position. */
        public Node input(int position, List<DataType> types) {
            return new SourceNode(cluster, "INPUT", new SlotOperator(position, types), 1);
        }

        /** The plan's joins run as they stand, each with its right input as the build side, unless the inputs are large. */
        public Step of(Node plan) {
            return new Step(noted(plan), lowering.compute(plan, plan.columns()));
        }

        /** Returns a step that the optimizer plans each time, as it must for joins that are not yet ordered. */
        public Step planned(Node plan) {
            return new Step(noted(plan), null);
        }

        private Node noted(Node plan) {
            ExpressionPrinter printer = new ExpressionPrinter(Integer::toString);
            plan.forEach(node -> note(node.types() + printer.describe(node.expressions())));
            return plan;
        }

        /** Adds to the fingerprint something that decides what the steps are given. */
        public void note(String fact) {
            fingerprint.update(fact.getBytes(StandardCharsets.UTF_8));
        }

        public String fingerprint() {
            return HexFormat.of().toHexDigits((int) fingerprint.getValue());
        }
    }

    private final Node plan;
    private final @Nullable Operator operator;

    /** Whether the plan gives a row even if its inputs have none, as an aggregation without keys does. */
    private final boolean alwaysGivesRows;

    private Step(Node plan, @Nullable Operator operator) {
        this.plan = plan;
        this.operator = operator;
        alwaysGivesRows = plan.any(node ->
                node instanceof AggregateNode aggregate && aggregate.keys().isEmpty());
    }

    public List<DataType> types() {
        return plan.types();
    }

    /** Returns the step's result for these inputs. Nothing runs until it is read. */
    public Rows over(Rows... inputs) {
        long size = alwaysGivesRows ? 1 : 0;
        boolean needsPlanning = operator == null;
        for (Rows input : inputs) {
            size += input.size();
            needsPlanning |= input.needsPlanning();
        }
        return new Result(this, List.of(inputs), size, needsPlanning);
    }

    private record Result(Step step, List<Rows> inputs, long size, boolean needsPlanning) implements Rows {
        @Override
        public List<DataType> types() {
            return step.types();
        }

        @Override
        public Operator operator() {
            List<Operator> slots = new ArrayList<>();
            for (Rows input : inputs) {
                slots.add(input.operator());
            }
            return new Bound(requireNonNull(step.operator), step.types(), slots);
        }

        @Override
        public Node plan(RelOptCluster cluster) {
            return filled(step.plan, cluster);
        }

        private Node filled(Node node, RelOptCluster cluster) {
            if (node instanceof SourceNode source) {
                Node input = inputs.get(((SlotOperator) source.rows()).index()).plan(cluster);
                return ProjectNode.as(input, input.columns(), source.types());
            }
            return node.withInputs(
                    node.inputs().stream().map(input -> filled(input, cluster)).toList());
        }
    }

    /** @param types those of the plan, since the operator's may be too narrow for other rows that are united with these */
    private record Bound(Operator root, List<DataType> types, List<Operator> slots) implements Operator {
        @Override
        public List<BatchStream> open(QueryContext context, StreamRequest request) {
            QueryContext withSlots = context.withSlots(slots);
            context.onClose(withSlots::close);
            return root.open(withSlots, request);
        }
    }
}
