package io.dorislite.tck.generate;

import io.dorislite.tck.dialect.AggregateOperators;
import io.dorislite.tck.dialect.OperatorTable;
import io.dorislite.tck.dialect.ScalarOperators;
import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Makes calls of window functions. */
final class Windows {
    private final Dice dice;
    private final Expressions expressions;

    Windows(Dice dice, Expressions expressions) {
        this.dice = dice;
        this.expressions = expressions;
    }

    /**
     * Windows for one SELECT. At most one depends on the order of rows, and it sorts by every value: rows that tie are
     * then alike, so it does not matter which of them gets which result.
     */
    List<Expr> over(List<Expr> values) {
        List<Expr> exact = Scope.exact(values);
        List<Expr> windows = new ArrayList<>();
        if (exact.size() == values.size() && dice.chance(0.6)) {
            positional(exact).ifPresent(windows::add);
        }
        for (int more = dice.between(windows.isEmpty() ? 1 : 0, 2); more > 0 && !exact.isEmpty(); more--) {
            byPeers(exact).ifPresent(windows::add);
        }
        return windows;
    }

    private Optional<Expr> positional(List<Expr> values) {
        OperatorTable table = dice.pick(
                List.of(AggregateOperators.POSITIONS, AggregateOperators.PICKS, AggregateOperators.OVER_FRAMES));
        String frame =
                table == AggregateOperators.POSITIONS || dice.chance(0.1) ? "" : frame("ROWS", Integer::toString);
        return window(table, values, dice.shuffled(values), frame);
    }

    private Optional<Expr> byPeers(List<Expr> values) {
        if (dice.chance(0.35)) {
            return window(AggregateOperators.RANKS, values, dice.some(values, 1, 2), "");
        }
        // H2 computes the end of a range in the key's own type, so the key is widened for it.
        Optional<Expr.Call> number = Scope.ofKind(dice.shuffled(values), Kind.INTEGER).stream()
                .flatMap(value -> ScalarOperators.SCALARS.tryCall("+", value, Expr.Literal.integer(0)).stream())
                .findFirst();
        if (number.isPresent() && dice.chance(0.25)) {
            return window(
                    AggregateOperators.OVER_FRAMES, values, List.of(number.get()), frame("RANGE", Integer::toString));
        }
        List<Expr> times = Scope.ofKind(values, dice.chance(0.5) ? Kind.DATE : Kind.DATETIME);
        if (!times.isEmpty() && dice.chance(0.25)) {
            String unit = times.get(0).kind() == Kind.DATE ? "DAY" : dice.word("DAY", "HOUR", "SECOND");
            String frame = frame("RANGE", distance -> "INTERVAL '" + distance + "' " + unit);
            return window(AggregateOperators.OVER_FRAMES, values, List.of(dice.pick(times)), frame);
        }
        List<Expr> order = dice.some(values, 0, 2);
        String frame = order.isEmpty() || dice.chance(0.5)
                ? ""
                : between("RANGE", List.of("UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"));
        return window(AggregateOperators.OVER_FRAMES, values, order, frame);
    }

    private Optional<Expr> window(OperatorTable table, List<Expr> values, List<Expr> order, String frame) {
        Scope scope = Scope.of(values);
        Kind kind = dice.chance(0.5) ? Kind.INTEGER : dice.chance(0.25) ? Kind.APPROXIMATE : expressions.kind(scope);
        return expressions
                .call(table, kind, scope, 0)
                .filter(call -> call.operator().takesFilterOrOver())
                .map(call -> new Expr.Window(
                        call,
                        dice.chance(0.3) ? List.of() : dice.some(values, 0, 2),
                        order.stream().map(this::sortKey).toList(),
                        frame));
    }

    Query.SortKey sortKey(Expr value) {
        return new Query.SortKey(value, dice.word("", "", "ASC", "DESC", "DESC", "NULLS LAST", "DESC NULLS FIRST"));
    }

    /** The wider offsets exceed the few rows up to which a sliding frame is simply aggregated anew for each row. */
    private String frame(String unit, IntFunction<String> offset) {
        return between(
                unit,
                List.of(
                        "UNBOUNDED PRECEDING",
                        offset.apply(dice.between(16, 40)) + " PRECEDING",
                        offset.apply(3) + " PRECEDING",
                        offset.apply(1) + " PRECEDING",
                        "CURRENT ROW",
                        offset.apply(1) + " FOLLOWING",
                        offset.apply(2) + " FOLLOWING",
                        offset.apply(dice.between(16, 40)) + " FOLLOWING",
                        "UNBOUNDED FOLLOWING"));
    }

    private String between(String unit, List<String> bounds) {
        int start = dice.between(0, bounds.size() - 2);
        int end = dice.between(Math.max(1, start), bounds.size() - 1);
        return unit + " BETWEEN " + bounds.get(start) + " AND " + bounds.get(end);
    }
}
