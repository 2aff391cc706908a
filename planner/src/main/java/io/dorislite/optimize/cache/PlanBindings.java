package io.dorislite.optimize.cache;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Table;
import io.dorislite.exec.scan.TableScanOperator;
import io.dorislite.plan.Node;
import io.dorislite.plan.Op;
import io.dorislite.plan.Placeholders;
import io.dorislite.plan.Rex;
import io.dorislite.plan.ScanNode;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * What one execution supplies to a {@link ReusablePlan}: its constants, its OFFSET and LIMIT, and its snapshot. As a function, it
 * replaces the placeholders in an expression by their values. It also records the scans that are made, to count their rows.
 */
final class PlanBindings implements UnaryOperator<RexNode> {
    private final List<Op.Placeholder> placeholders;
    private final List<Value> values;
    private final Catalog catalog;
    private final List<TableScanOperator> scans = new ArrayList<>();

    final @Nullable LimitOffset limitOffset;

    /** {@code values} has one value for each placeholder, in the type for which that placeholder was planned. */
    PlanBindings(
            List<Op.Placeholder> placeholders, List<Value> values, @Nullable LimitOffset limitOffset, Catalog catalog) {
        this.limitOffset = limitOffset;
        this.placeholders = placeholders;
        this.values = values;
        this.catalog = catalog;
    }

    @Override
    public RexNode apply(RexNode expression) {
        return Placeholders.filled(expression, placeholder -> Rex.constant(valueOf(placeholder)));
    }

    private Value valueOf(Op.Placeholder placeholder) {
        int place = 0;
        while (placeholders.get(place).index() != placeholder.index()
                || !placeholders.get(place).compared().equals(placeholder.compared())) {
            place++;
        }
        return values.get(place);
    }

    Node apply(Node plan) {
        Node filled = rebuilt(plan, this, this::current);
        return limitOffset == null ? filled : limitOffset.putInto(filled);
    }

    Table current(Table table) {
        return catalog.table(table.id());
    }

    /** Returns the plan over empty copies of its tables, so that the cache does not keep a snapshot alive. */
    static Node detached(Node plan) {
        return rebuilt(plan, UnaryOperator.identity(), table -> Table.create(table.definition(), 1));
    }

    private static Node rebuilt(Node node, UnaryOperator<RexNode> fill, UnaryOperator<Table> snapshot) {
        if (node instanceof ScanNode scan) {
            return scan.ofWhole(snapshot.apply(scan.table()));
        }
        List<Node> inputs = new ArrayList<>();
        for (Node input : node.inputs()) {
            inputs.add(rebuilt(input, fill, snapshot));
        }
        List<RexNode> expressions = new ArrayList<>();
        for (RexNode expression : node.expressions()) {
            expressions.add(fill.apply(expression));
        }
        return node.with(inputs, expressions);
    }

    TableScanOperator note(TableScanOperator scan) {
        scans.add(scan);
        return scan;
    }

    long storedRows() {
        long rows = 0;
        for (TableScanOperator scan : scans) {
            rows += scan.rows().count();
        }
        return rows;
    }

    /** Estimates the rows that the scans read after pruning. This searches indexes, so it costs more than {@link #storedRows}. */
    long rowsToRead() {
        long rows = 0;
        for (TableScanOperator scan : scans) {
            rows += scan.rows().estimate(scan.ranges());
        }
        return rows;
    }
}
