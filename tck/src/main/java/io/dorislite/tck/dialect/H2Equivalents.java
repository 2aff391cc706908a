package io.dorislite.tck.dialect;

import static io.dorislite.tck.dialect.ScalarOperators.SCALARS;

import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import io.dorislite.tck.tree.Trees;
import io.dorislite.tck.tree.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rewrites the constructs that H2 has no syntax for. DuckDB supports them all, and so checks these rewrites. */
public final class H2Equivalents {
    private H2Equivalents() {}

    /** Whether H2 can be asked. Nothing in its SQL stands for a table that reads the tables to its left. */
    public static boolean existFor(Query query) {
        return Trees.find(query, Relation.class).stream()
                .allMatch(relation -> relation instanceof Relation.View view
                        ? existFor(view.definition().get())
                        : !(relation instanceof Relation.Lateral || relation instanceof Relation.TableFunction));
    }

    /** An equivalent of a SELECT, or that SELECT if H2 can read it. The result may need translating again. */
    static Query of(Query.Select select) {
        if (select.grouping() != null && select.grouping().hasSets()) {
            return unionOfSets(select, select.grouping());
        }
        if (!(select.from() instanceof Relation.Join join)) {
            return select;
        }
        return switch (join.kind()) {
            case INNER, CROSS, LEFT, RIGHT -> select;
            // A semi or anti join is a test for a matching row.
            case LEFT_SEMI -> select.withFrom(join.left()).andWhere(exists("EXISTS", join.right(), join.on()));
            case LEFT_ANTI -> select.withFrom(join.left()).andWhere(exists("NOT EXISTS", join.right(), join.on()));
            case RIGHT_SEMI -> select.withFrom(join.right()).andWhere(exists("EXISTS", join.left(), join.on()));
            case RIGHT_ANTI -> select.withFrom(join.right()).andWhere(exists("NOT EXISTS", join.left(), join.on()));
            // A full join is the left join, and the rows of the right join that found no match.
            case FULL ->
                new Query.SetOperation(
                        select.distinct() ? "UNION" : "UNION ALL",
                        select.withFrom(Relation.Join.of(Relation.JoinKind.LEFT, join.left(), join.right(), join.on())),
                        select.withFrom(Relation.Join.of(Relation.JoinKind.LEFT, join.right(), join.left(), join.on()))
                                .andWhere(exists("NOT EXISTS", join.left(), join.on())));
        };
    }

    /** H2 recognises a key that is an expression only as a whole select item, but any aggregate may stand for it. */
    static Expr of(Expr.Key key) {
        return key.value() instanceof Expr.Column
                ? key.value()
                : new Expr.Aggregate(AggregateOperators.AGGREGATES.call("min", key.value()), false, null);
    }

    /** Inlines a CTE or a view. H2 gives wrong answers for a CTE that is used twice, and is not given the views. */
    static Relation inPlace(Query query, String alias) {
        return new Relation.Derived(query, alias);
    }

    /** H2's counterpart of {@code numbers()}. */
    static String numbers(Relation.Numbers numbers) {
        return IntStream.range(0, numbers.count())
                .mapToObj(Integer::toString)
                .collect(Collectors.joining("), (", "(VALUES (", ")) " + numbers.alias() + " (number)"));
    }

    static String pivot(Relation.Pivot pivot, String rows) {
        return pivot.labels().stream()
                .map(label -> pivot.aggregate() + "(CASE WHEN c1 = " + label + " THEN c2 END) AS p" + label)
                .collect(Collectors.joining(", ", "(SELECT c0, ", " FROM " + rows + " GROUP BY c0)"));
    }

    static String unpivot(Relation.Unpivot unpivot, String rows) {
        return Stream.of("c1", "c2")
                .map(column -> "SELECT c0, '" + column + "' AS label, " + column + " AS cell FROM " + rows
                        + (unpivot.keepsNulls() ? "" : " WHERE " + column + " IS NOT NULL"))
                .collect(Collectors.joining(" UNION ALL ", "(", ")"));
    }

    /** What follows the left side: a join to the distinct right row whose c0 is the nearest that meets the conditions. */
    static String asof(Relation.Asof asof, String right, List<String> conditions) {
        String alias = asof.right().alias();
        String met = String.join(" AND ", conditions);
        return (asof.inner() ? " INNER" : " LEFT") + " JOIN (SELECT DISTINCT * FROM " + right + ") " + alias + " ON "
                + met + " AND " + alias + ".c0 = (SELECT " + (asof.comparison().startsWith(">") ? "max(" : "min(")
                + alias + ".c0) FROM " + right + " WHERE " + met + ")";
    }

    /** H2's recursion keeps duplicates even under UNION. With the depth bounded, they can be removed afterwards. */
    static String recursive(Relation.Recursive named) {
        return named.query().operator().equals("UNION")
                ? "(SELECT DISTINCT * FROM " + named.name() + ")"
                : named.name();
    }

    /**
     * H2 is wrong about IN over several columns with NULLs, and DuckDB cannot correlate it. Both are asked for its
     * definition instead: TRUE if some row is equal, else NULL if some comparison is unknown.
     */
    static Expr byExists(Expr.Subquery in) {
        List<Expr> columns = in.query().columns("candidates");
        Expr same = IntStream.range(0, columns.size())
                .<Expr>mapToObj(i -> SCALARS.call("=", in.operands().get(i), columns.get(i)))
                .reduce((left, right) -> SCALARS.call("and", left, right))
                .orElseThrow();
        Relation candidates = new Relation.Derived(in.query(), "candidates");
        Expr unknown = exists("EXISTS", candidates, List.of(SCALARS.call("is null", same)));
        Expr found = SCALARS.call(
                "or",
                exists("EXISTS", candidates, List.of(same)),
                SCALARS.call("and", unknown, Expr.Literal.nullOf(in.type())));
        return in.test().equals("IN") ? found : SCALARS.call("not", found);
    }

    private static Expr exists(String test, Relation other, List<Expr> conditions) {
        Query rows = Query.Select.of(List.of(Expr.Literal.integer(1)), other, conditions);
        return new Expr.Subquery(List.of(), test, rows, Type.of(Kind.BOOLEAN));
    }

    /** Grouping sets are one GROUP BY each, in which the other keys are NULL. */
    private static Query unionOfSets(Query.Select select, Query.Grouping grouping) {
        List<Query> branches = new ArrayList<>();
        for (List<Integer> set : grouping.sets()) {
            Map<Expr, Expr> constants = new HashMap<>();
            for (int position = 0; position < grouping.keys().size(); position++) {
                Expr.Key key = new Expr.Key(grouping.keys().get(position));
                constants.put(new Expr.RolledUp(key), Expr.Literal.integer(set.contains(position) ? 0 : 1));
                if (!set.contains(position)) {
                    constants.put(key, Expr.Literal.nullOf(key.type()));
                }
            }
            branches.add(select.withItems(Trees.replace(select.items(), constants))
                    .withHaving(Trees.replace(select.having(), constants))
                    .withGrouping(Query.Grouping.by(
                            set.stream().map(grouping.keys()::get).toList())));
        }
        return branches.stream()
                .reduce((left, right) -> new Query.SetOperation(select.distinct() ? "UNION" : "UNION ALL", left, right))
                .orElseThrow();
    }
}
