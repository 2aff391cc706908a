package io.dorislite.optimize;

import io.dorislite.bind.BoundQuery;
import io.dorislite.exec.Operator;
import io.dorislite.optimize.cost.CardinalityEstimator;
import io.dorislite.optimize.lower.Lowering;
import io.dorislite.optimize.rule.PhysicalRules;
import io.dorislite.plan.Node;
import io.dorislite.table.Mergers;
import java.util.List;

/**
 * A query after the logical phases of planning, for a caller that changes the plan before it is lowered.
 *
 * @param onRun counts one use of each view that the plan reads
 */
public record LogicalPlan(BoundQuery bound, Node plan, Runnable onRun) {
    /** The lines of EXPLAIN, without figures. */
    public List<String> shape() {
        return ExplainPrinter.withoutFigures(plan);
    }

    /** Runs the remaining phases. */
    public static Operator lower(Node plan, Mergers mergers) {
        return new Lowering(mergers).compute(PhysicalRules.apply(plan, new CardinalityEstimator()), plan.columns());
    }
}
