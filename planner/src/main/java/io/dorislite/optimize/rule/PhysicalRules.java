package io.dorislite.optimize.rule;

import io.dorislite.optimize.cost.CardinalityEstimator;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.FilterNode;
import io.dorislite.plan.JoinNode;
import io.dorislite.plan.Node;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * The last phase of planning: records in each node how it is to be run, so that lowering only translates. No rule here enables
 * another after {@link ReadPaths}, so one walk from the root applies them all, which is much cheaper than Calcite's rule engine.
 */
public final class PhysicalRules {
    private final CardinalityEstimator estimator;
    private final boolean answersFromStatistics;

    /** The result for each node visited, so that a subplan with several parents stays one object. */
    private final IdentityHashMap<Node, Node> done = new IdentityHashMap<>();

    private PhysicalRules(CardinalityEstimator estimator, boolean answersFromStatistics) {
        this.estimator = estimator;
        this.answersFromStatistics = answersFromStatistics;
    }

    public static Node apply(Node plan, CardinalityEstimator estimator) {
        return new PhysicalRules(estimator, true).visit(ReadPaths.apply(plan));
    }

    /** As {@link #apply}, for a plan that will also run on later snapshots, and so must take no answer from this one's statistics. */
    public static Node applyForReuse(Node plan, CardinalityEstimator estimator) {
        return new PhysicalRules(estimator, false).visit(ReadPaths.apply(plan));
    }

    private Node visit(Node node) {
        Node result = done.get(node);
        if (result == null) {
            Node decided = decide(node);
            List<Node> inputs = decided.inputs().stream().map(this::visit).toList();
            result = inputs.equals(decided.inputs()) ? decided : decided.withInputs(inputs);
            done.put(node, result);
        }
        return result;
    }

    private Node decide(Node node) {
        if (node instanceof JoinNode join) {
            return ChooseJoinMethod.apply(CompareWithExtremes.apply(join, estimator), estimator);
        }
        if (node instanceof FilterNode filter) {
            return LimitRanks.apply(filter);
        }
        return answersFromStatistics && node instanceof AggregateNode aggregate
                ? AnswerFromStatistics.apply(aggregate)
                : node;
    }
}
