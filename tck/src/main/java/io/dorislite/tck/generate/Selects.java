package io.dorislite.tck.generate;

import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import io.dorislite.tck.tree.Trees;
import io.dorislite.tck.tree.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the part of a query that follows FROM and WHERE. Where {@code kinds} is empty, the columns are left to chance. */
final class Selects {
    /** H2 computes a window in time that is quadratic in its rows. */
    private static final double MOST_WINDOW_ROWS = 1_500;

    private final Dice dice;
    private final Expressions expressions;
    private final Windows windows;

    Selects(Dice dice, Expressions expressions) {
        this.dice = dice;
        this.expressions = expressions;
        this.windows = new Windows(dice, expressions);
    }

    /** Selects from the scope's values, with or without grouping them. */
    Query.Select any(Relation from, List<Expr> where, Scope scope, List<Kind> kinds) {
        List<Expr> columns = scope.local();
        if (dice.chance(0.6) || Scope.exact(columns).isEmpty()) {
            return project(Query.Select.of(List.of(), from, where), scope, kinds, dice.chance(0.22));
        }
        List<Expr> keys = dice.repeat(0, 3, () -> expressions.key(columns));
        List<Expr> aggregates = dice.repeat(keys.isEmpty() ? 1 : 0, 3, () -> expressions.aggregate(columns));
        return grouped(from, where, scope, keys, aggregates, kinds);
    }

    Query.Select grouped(
            Relation from, List<Expr> where, Scope scope, List<Expr> anyKeys, List<Expr> aggregates, List<Kind> kinds) {
        List<Expr> keys = anyKeys.stream().distinct().toList();
        Query.Grouping grouping = keys.isEmpty() ? null : grouping(keys);
        boolean sets = grouping != null && grouping.hasSets();
        List<Expr> values = new ArrayList<>(keys.stream().map(Expr.Key::new).toList());
        values.addAll(aggregates);
        if (sets && dice.chance(0.6)) {
            values.add(new Expr.RolledUp(new Expr.Key(dice.pick(keys))));
        }
        List<Expr> shared = sets
                ? List.of()
                : keys.stream().filter(Expr.Column.class::isInstance).toList();
        Scope above = scope.grouped(values, shared);
        Query.Select select = Query.Select.of(List.of(), from, where).withGrouping(grouping);
        if (grouping != null && dice.chance(0.25)) {
            select = select.withHaving(expressions.conditions(above, 1, 1));
        }
        return kinds.isEmpty() && dice.chance(0.6)
                ? select.withItems(Query.Item.numbered(values))
                : project(select, above, kinds, !sets && dice.chance(0.15));
    }

    /** Fills in the select list. */
    Query.Select project(Query.Select select, Scope scope, List<Kind> kinds, boolean withWindows) {
        List<Expr> windowed =
                withWindows && scope.evaluations() < MOST_WINDOW_ROWS ? windows.over(scope.local()) : List.of();
        Scope visible = scope.withLocal(
                Stream.concat(scope.local().stream(), windowed.stream()).toList());
        List<Expr> values = new ArrayList<>();
        kinds.forEach(kind -> values.add(expressions.of(kind, visible, dice.between(0, 2))));
        if (kinds.isEmpty()) {
            // The last value above GROUP BY is an aggregate if there is any, without which there might be no grouping.
            values.add(scope.local().get(scope.local().size() - 1));
            values.addAll(dice.some(scope.local(), 0, 2));
            values.addAll(windowed);
            values.addAll(dice.repeat(
                    0,
                    2,
                    () -> expressions.of(
                            dice.chance(0.08) ? Kind.APPROXIMATE : expressions.kind(visible),
                            visible,
                            dice.between(1, 3))));
        }
        List<Expr> testable = Scope.exact(windowed);
        return select.withItems(Query.Item.numbered(values))
                .withQualify(
                        !testable.isEmpty() && dice.chance(0.3)
                                ? List.of(expressions.test(dice.pick(testable)))
                                : List.of())
                .withDistinct(Scope.exact(values).size() == values.size() && dice.chance(0.12));
    }

    private Query.Grouping grouping(List<Expr> keys) {
        List<Integer> all = IntStream.range(0, keys.size()).boxed().toList();
        // Under grouping sets, what a key inside another key stands for is not the same in every engine.
        boolean nested = keys.stream()
                .anyMatch(key -> keys.stream()
                                .filter(Trees.find(key, Expr.class)::contains)
                                .count()
                        > 1);
        return switch (nested ? 9 : dice.between(0, 15)) {
            case 0 ->
                new Query.Grouping(
                        Query.Grouping.Form.ROLLUP,
                        keys,
                        IntStream.rangeClosed(0, keys.size())
                                .mapToObj(size -> all.subList(0, size))
                                .toList());
            case 1 ->
                new Query.Grouping(
                        Query.Grouping.Form.CUBE,
                        keys,
                        IntStream.range(0, 1 << keys.size())
                                .mapToObj(mask -> all.stream()
                                        .filter(key -> ((mask >> key) & 1) == 1)
                                        .toList())
                                .toList());
            case 2 -> {
                List<List<Integer>> sets = dice.repeat(1, 2, () -> dice.some(all, 0, keys.size()));
                List<Integer> unused = all.stream()
                        .filter(key -> sets.stream().noneMatch(set -> set.contains(key)))
                        .toList();
                sets.add(unused);
                yield new Query.Grouping(Query.Grouping.Form.SETS, keys, sets);
            }
            case 3, 4, 5 -> new Query.Grouping(Query.Grouping.Form.ORDINALS, keys, List.of());
            case 6 -> new Query.Grouping(Query.Grouping.Form.ALL, keys, List.of());
            default -> Query.Grouping.by(keys);
        };
    }

    /** Sorts a query if its exact columns tell its rows apart, and may keep only some. */
    Query ordered(Query query, List<Expr> hiddenKeys, @Nullable Integer limit) {
        List<Query.SortKey> keys =
                new ArrayList<>(hiddenKeys.stream().map(windows::sortKey).toList());
        List<Type> types = query.types();
        for (int position :
                dice.shuffled(IntStream.range(0, types.size()).boxed().toList())) {
            if (types.get(position).kind() != Kind.APPROXIMATE) {
                String name = dice.chance(0.5) ? query.items().get(position).name() : Integer.toString(position + 1);
                keys.add(windows.sortKey(new Expr.Word(name)));
            } else if (!selectsItsKeys(query)) {
                return query;
            }
        }
        return new Query.Ordered(query, keys, limit, limit != null && dice.chance(0.25) ? dice.between(1, 3) : 0);
    }

    Query maybeOrdered(Query query, List<Expr> hiddenKeys) {
        return dice.chance(0.25) ? ordered(query, hiddenKeys, dice.chance(0.6) ? dice.between(1, 8) : null) : query;
    }

    private static boolean selectsItsKeys(Query query) {
        return query instanceof Query.Select select
                && select.grouping() != null
                && !select.grouping().hasSets()
                && select.grouping().keys().stream()
                        .allMatch(key -> select.items().stream()
                                .anyMatch(item -> item.value().equals(new Expr.Key(key))));
    }
}
