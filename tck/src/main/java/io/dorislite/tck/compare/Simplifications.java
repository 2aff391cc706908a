package io.dorislite.tck.compare;

import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import io.dorislite.tck.tree.Trees;
import io.dorislite.tck.tree.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the queries that are one step simpler than a given one. Many are invalid, which the referee finds out. */
final class Simplifications {
    private Simplifications() {}

    /** Returns the simpler queries, those that remove the most first. */
    static Stream<Query> of(Query query) {
        Stream<Query> parts = Trees.find(query, Query.class).stream().skip(1);
        // A recursive query stays as it is, since a simpler one might never end.
        List<Record> fixed = Trees.find(Trees.find(query, Relation.Recursive.class), Record.class);
        Stream<Query> changed = Trees.find(query, Record.class).stream()
                .distinct()
                .filter(node -> !fixed.contains(node))
                .flatMap(node ->
                        simpler(node, query).stream().map(simpler -> Trees.replace(query, Map.of(node, simpler))));
        return Stream.concat(parts, changed).filter(Simplifications::hasMatchingBranches);
    }

    /** A set operation whose branches differ in their columns has no types, and so cannot even be spelled. */
    private static boolean hasMatchingBranches(Query query) {
        return Trees.find(query, Query.SetOperation.class).stream()
                .allMatch(
                        set -> set.left().items().size() == set.right().items().size());
    }

    private static List<?> simpler(Object node, Query whole) {
        if (node instanceof Query.Select select) {
            return simpler(select, whole);
        } else if (node instanceof Query.SetOperation set) {
            return List.of(set.left(), set.right());
        } else if (node instanceof Query.Ordered ordered) {
            return List.of(ordered.query());
        } else if (node instanceof Relation.Join join) {
            List<Relation> simpler = new ArrayList<>(List.of(join.left(), join.right()));
            if (join.on().size() > 1) {
                withoutOne(join.on())
                        .forEach(on -> simpler.add(Relation.Join.of(join.kind(), join.left(), join.right(), on)));
            }
            return simpler;
        } else if (node instanceof Relation.Asof asof) {
            return List.of(asof.left(), asof.right());
        } else if (node instanceof Relation.Common common) {
            return List.of(new Relation.Derived(common.query(), common.alias()));
        } else if (node instanceof Relation.View view) {
            return List.of(new Relation.Derived(view.definition().get(), view.alias()));
        }
        return node instanceof Expr expr ? simpler(expr, whole) : List.of();
    }

    private static List<Query> simpler(Query.Select select, Query whole) {
        List<Query> simpler = new ArrayList<>();
        withoutOne(select.where()).forEach(where -> simpler.add(select.withWhere(where)));
        withoutOne(select.having()).forEach(having -> simpler.add(select.withHaving(having)));
        withoutOne(select.qualify()).forEach(qualify -> simpler.add(select.withQualify(qualify)));
        if (select.items().size() > 1) {
            withoutOne(select.items()).forEach(items -> simpler.add(select.withItems(items)));
        }
        if (select.distinct()) {
            simpler.add(select.withDistinct(false));
        }
        Query.Grouping grouping = select.grouping();
        // Fewer keys would break the promise that sorting by the selected ones leaves no ties.
        if (grouping != null && Trees.find(whole, Query.Ordered.class).isEmpty()) {
            if (grouping.form() != Query.Grouping.Form.PLAIN) {
                simpler.add(select.withGrouping(Query.Grouping.by(grouping.keys())));
            } else {
                List<Expr.Key> used = Trees.find(select, Expr.Key.class);
                withoutOne(grouping.keys()).stream()
                        .filter(keys -> grouping.keys().stream()
                                .allMatch(key -> keys.contains(key) || !used.contains(new Expr.Key(key))))
                        .forEach(keys ->
                                simpler.add(select.withGrouping(keys.isEmpty() ? null : Query.Grouping.by(keys))));
            }
        }
        return simpler;
    }

    private static List<Expr> simpler(Expr expr, Query whole) {
        boolean function = Trees.find(whole, Expr.Aggregate.class).stream()
                        .anyMatch(aggregate -> aggregate.call().equals(expr))
                || Trees.find(whole, Expr.Window.class).stream()
                        .anyMatch(window -> window.call().equals(expr));
        if (function
                || expr instanceof Expr.Column
                || expr instanceof Expr.Literal
                || expr instanceof Expr.Word
                || expr instanceof Expr.Key) {
            return List.of();
        }
        List<Expr> simpler = new ArrayList<>();
        boolean key = Trees.find(whole, Query.Grouping.class).stream()
                .anyMatch(grouping -> grouping.keys().contains(expr));
        if (expr instanceof Expr.Call call) {
            call.arguments().stream()
                    .flatMap(argument -> argument instanceof Expr.Call inner
                            ? Stream.concat(Stream.of(argument), inner.arguments().stream())
                            : Stream.of(argument))
                    .filter(part -> part.type().within(expr.type()) && !(key && part instanceof Expr.Literal))
                    .forEach(simpler::add);
        }
        if (!key) {
            simpler.add(constant(expr.type()));
        }
        if (expr instanceof Expr.Aggregate aggregate && (aggregate.distinct() || aggregate.filter() != null)) {
            simpler.add(new Expr.Aggregate(aggregate.call(), false, null));
        }
        if (expr instanceof Expr.Window window && !window.partition().isEmpty()) {
            simpler.add(new Expr.Window(window.call(), List.of(), window.order(), window.frame()));
        }
        return simpler;
    }

    private static Expr constant(Type type) {
        return Expr.Literal.of(
                type.kind(),
                switch (type.kind()) {
                    case BOOLEAN -> "TRUE";
                    case DECIMAL -> "1.0";
                    case DATE -> "2024-01-01";
                    case DATETIME -> "2024-01-01 00:00:00";
                    default -> "1";
                });
    }

    private static <T> List<List<T>> withoutOne(List<T> elements) {
        return IntStream.range(0, elements.size())
                .mapToObj(gone -> IntStream.range(0, elements.size())
                        .filter(position -> position != gone)
                        .mapToObj(elements::get)
                        .toList())
                .toList();
    }
}
