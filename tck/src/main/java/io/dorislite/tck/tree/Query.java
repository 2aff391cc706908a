package io.dorislite.tck.tree;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query whose answer, as a bag of rows, does not depend on how it is executed. */
public sealed interface Query {
    List<Item> items();

    /** The columns of this query as a table named {@code alias}. */
    default List<Expr> columns(String alias) {
        return IntStream.range(0, items().size())
                .<Expr>mapToObj(i -> new Expr.Column(alias, items().get(i).name(), types().get(i)))
                .toList();
    }

    default List<Type> types() {
        return items().stream().map(item -> item.value().type()).toList();
    }

    record Item(String name, Expr value) {
        /** Names the values c0, c1 and so on. */
        public static List<Item> numbered(List<Expr> values) {
            return IntStream.range(0, values.size())
                    .mapToObj(i -> new Item("c" + i, values.get(i)))
                    .toList();
        }
    }

    /** @param direction such as {@code DESC NULLS FIRST}, or empty */
    record SortKey(Expr value, String direction) {}

    /** @param sets positions in {@code keys}, which the form must bear out */
    record Grouping(Form form, List<Expr> keys, List<List<Integer>> sets) {
        public enum Form {
            PLAIN,
            /** Like PLAIN, with the keys that are selected given by position. */
            ORDINALS,
            /** Like PLAIN, written as GROUP BY ALL if the select list allows that. */
            ALL,
            ROLLUP,
            CUBE,
            SETS
        }

        public static Grouping by(List<Expr> keys) {
            return new Grouping(Form.PLAIN, keys, List.of());
        }

        public boolean hasSets() {
            return !sets.isEmpty();
        }
    }

    /** The lists of conditions are conjunctions. */
    record Select(
            boolean distinct,
            List<Item> items,
            Relation from,
            List<Expr> where,
            @Nullable Grouping grouping,
            List<Expr> having,
            List<Expr> qualify)
            implements Query {
        public static Select of(List<Expr> values, Relation from, List<Expr> where) {
            return new Select(false, Item.numbered(values), from, where, null, List.of(), List.of());
        }

        public Select withDistinct(boolean changed) {
            return new Select(changed, items, from, where, grouping, having, qualify);
        }

        public Select withItems(List<Item> changed) {
            return new Select(distinct, changed, from, where, grouping, having, qualify);
        }

        public Select withFrom(Relation changed) {
            return new Select(distinct, items, changed, where, grouping, having, qualify);
        }

        public Select withWhere(List<Expr> changed) {
            return new Select(distinct, items, from, changed, grouping, having, qualify);
        }

        public Select andWhere(Expr condition) {
            return withWhere(Stream.concat(where.stream(), Stream.of(condition)).toList());
        }

        public Select withGrouping(@Nullable Grouping changed) {
            return new Select(distinct, items, from, where, changed, having, qualify);
        }

        public Select withHaving(List<Expr> changed) {
            return new Select(distinct, items, from, where, grouping, changed, qualify);
        }

        public Select withQualify(List<Expr> changed) {
            return new Select(distinct, items, from, where, grouping, having, changed);
        }
    }

    record SetOperation(String operator, Query left, Query right) implements Query {
        @Override
        public List<Item> items() {
            return left.items();
        }

        @Override
        public List<Type> types() {
            List<Type> lefts = left.types();
            List<Type> rights = right.types();
            return IntStream.range(0, lefts.size())
                    .mapToObj(i -> requireNonNull(lefts.get(i).union(rights.get(i))))
                    .toList();
        }
    }

    /** ORDER BY, with keys that leave no tie between rows that differ. */
    record Ordered(
            Query query, List<SortKey> keys, @Nullable Integer limit, int offset) implements Query {
        @Override
        public List<Item> items() {
            return query.items();
        }

        @Override
        public List<Type> types() {
            return query.types();
        }
    }
}
