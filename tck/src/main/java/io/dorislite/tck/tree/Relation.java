package io.dorislite.tck.tree;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An item of a FROM clause. */
public sealed interface Relation {
    /** A table or one partition of it; inside a recursive query, that query. */
    record Stored(String name, @Nullable String partition, String alias) implements Relation {}

    /** The column {@code number}, from 0 up to {@code count}. */
    record Numbers(int count, String alias) implements Relation {}

    record Derived(Query query, String alias) implements Relation {}

    /** A query that may read the tables to its left. */
    record Lateral(Query query, String alias) implements Relation {}

    /** A function that may read the tables to its left, and gives the column c0. */
    record TableFunction(Expr call, String alias) implements Relation {}

    /** For each c0 of the query, a column of the aggregate of c2 for each of some values of c1. That for 7 is named p7. */
    record Pivot(Query query, String aggregate, List<Integer> labels, String alias) implements Relation {}

    /** The query's c0, with the name and the value of its c1 or c2 as {@code label} and {@code cell}. */
    record Unpivot(Query query, boolean keepsNulls, String alias) implements Relation {}

    /** @param probes values of the left side: the first is compared with the right side's c0, and each other must equal the next column */
    record Asof(boolean inner, Relation left, Derived right, String comparison, List<Expr> probes)
            implements Relation {}

    /** A query that the statement's WITH clause names. */
    record Common(String name, Query query, String alias) implements Relation {}

    /** A query of WITH RECURSIVE. */
    record Recursive(String name, Query.SetOperation query, String alias) implements Relation {}

    /** A view that doris-lite has been given. Its definition is no part of the tree, so nothing changes it. */
    record View(String name, Supplier<Query> definition, String alias) implements Relation {}

    /** @param using a column that both sides have, in place of {@code on} */
    record Join(
            JoinKind kind,
            Relation left,
            Relation right,
            List<Expr> on,
            @Nullable String using) implements Relation {
        public static Join of(JoinKind kind, Relation left, Relation right, List<Expr> on) {
            return new Join(kind, left, right, on, null);
        }
    }

    /** From FULL on, a join is the outermost of its FROM clause; and the SELECT over a FULL one only projects. */
    enum JoinKind {
        INNER,
        CROSS,
        LEFT,
        RIGHT,
        FULL,
        LEFT_SEMI,
        LEFT_ANTI,
        RIGHT_SEMI,
        RIGHT_ANTI
    }
}
