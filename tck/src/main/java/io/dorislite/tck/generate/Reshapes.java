package io.dorislite.tck.generate;

import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import io.dorislite.tck.tree.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes the tables that take fixed roles for a source's columns: pivots, and the right side of an ASOF JOIN. */
final class Reshapes {
    private final Dice dice;
    private final Expressions expressions;

    Reshapes(Dice dice, Expressions expressions) {
        this.dice = dice;
        this.expressions = expressions;
    }

    Source pivot(Source table) {
        List<Expr> exact = Scope.exact(table.columns());
        Expr key = dice.pick(exact);
        Expr spread = dice.pick(Scope.ofKind(exact, Kind.INTEGER));
        Expr value = dice.pick(exact);
        String aggregate = dice.word("min", "max", "count");
        List<Integer> labels = dice.some(List.of(0, 1, 2, 3), 1, 3);
        String alias = dice.name("x");
        Type cell = aggregate.equals("count") ? Expressions.countAll().type() : value.type();
        List<Expr> columns = new ArrayList<>(List.of(new Expr.Column(alias, "c0", key.type())));
        labels.forEach(label -> columns.add(new Expr.Column(alias, "p" + label, cell)));
        return new Source(
                new Relation.Pivot(select(table, List.of(key, spread, value)), aggregate, labels, alias),
                columns,
                table.rows());
    }

    Source unpivot(Source table) {
        List<Expr> exact = Scope.exact(table.columns());
        Expr key = dice.pick(exact);
        Expr first = dice.pick(exact);
        Expr second = dice.pick(exact.stream()
                .filter(column -> column.type().equals(first.type()))
                .toList());
        String alias = dice.name("x");
        return new Source(
                new Relation.Unpivot(select(table, List.of(key, first, second)), dice.chance(0.5), alias),
                List.of(
                        new Expr.Column(alias, "c0", key.type()),
                        new Expr.Column(alias, "label", Type.of(Kind.TEXT)),
                        new Expr.Column(alias, "cell", first.type())),
                2 * table.rows());
    }

    /** Of the right side, only the columns that are matched are selected, so it does not matter which of equally near rows is taken. */
    Source asof(Source left, Source table) {
        List<Expr> probes = new ArrayList<>();
        List<Expr> matched = new ArrayList<>();
        for (Expr probe : dice.some(Scope.exact(left.columns()), 1, 3)) {
            List<Expr> candidates = Scope.ofKind(table.columns(), probe.kind());
            if (!candidates.isEmpty() && probe.kind() != Kind.BOOLEAN && probes.size() < 2) {
                probes.add(probe);
                matched.add(dice.pick(candidates));
            }
        }
        if (probes.isEmpty()) {
            return left;
        }
        Relation.Derived right = new Relation.Derived(select(table, matched), dice.name("x"));
        return new Source(
                new Relation.Asof(dice.chance(0.5), left.relation(), right, dice.word("<", "<=", ">", ">="), probes),
                Stream.concat(left.columns().stream(), right.query().columns(right.alias()).stream())
                        .toList(),
                left.rows() * table.rows());
    }

    private Query select(Source table, List<Expr> values) {
        return Query.Select.of(values, table.relation(), expressions.conditions(Scope.of(table.columns()), 0, 1));
    }
}
