package io.dorislite.tck.generate;

import static io.dorislite.tck.dialect.ScalarOperators.SCALARS;

import io.dorislite.tck.dialect.ScalarOperators;
import io.dorislite.tck.dialect.TableOperators;
import io.dorislite.tck.scenario.Table;
import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import io.dorislite.tck.tree.Relation.JoinKind;
import io.dorislite.tck.tree.Trees;
import io.dorislite.tck.tree.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes whole queries: their FROM clauses, subqueries and set operations. */
final class Queries {
    /** How many combinations of rows a query may make H2 look at. */
    static final double BUDGET = 40_000;

    private static final List<JoinKind> NESTABLE_JOINS = List.of(
            JoinKind.INNER,
            JoinKind.INNER,
            JoinKind.INNER,
            JoinKind.LEFT,
            JoinKind.LEFT,
            JoinKind.RIGHT,
            JoinKind.CROSS);
    private static final List<JoinKind> OUTERMOST_JOINS = List.of(
            JoinKind.FULL,
            JoinKind.FULL,
            JoinKind.LEFT_SEMI,
            JoinKind.LEFT_ANTI,
            JoinKind.RIGHT_SEMI,
            JoinKind.RIGHT_ANTI);

    /** A query, and a bound on its rows. */
    private record Sized(Query query, double rows) {}

    private final Dice dice;
    private final Schema schema;
    private final Expressions expressions;
    private final Selects selects;
    private final Reshapes reshapes;
    /** The CTEs of the current statement. */
    private final List<Schema.Named> common = new ArrayList<>();

    Queries(Dice dice, Schema schema) {
        this.dice = dice;
        this.schema = schema;
        this.expressions = new Expressions(dice, this::subquery);
        this.selects = new Selects(dice, expressions);
        this.reshapes = new Reshapes(dice, expressions);
    }

    Expressions expressions() {
        return expressions;
    }

    Selects selects() {
        return selects;
    }

    Query statement() {
        common.clear();
        return query(Scope.closed(1, dice.pick(List.of(1, 2, 2, 3, 3, 4))), List.of())
                .query();
    }

    /** A query for a view to stand for. It has no recursion, which could not be written in the view's place. */
    Schema.Named definition(String name) {
        common.clear();
        Sized sized = query(Scope.closed(BUDGET / 1_000, 2), List.of());
        return Trees.find(sized.query(), Relation.Recursive.class).isEmpty()
                ? new Schema.Named(name, sized.query(), sized.rows())
                : definition(name);
    }

    private Sized query(Scope around, List<Kind> kinds) {
        Sized left = select(around, kinds);
        List<Type> types = left.query().types();
        if (left.query() instanceof Query.Select || dice.chance(0.3)) {
            boolean exact = types.stream().allMatch(type -> type.kind() != Kind.APPROXIMATE);
            if (dice.chance(0.12)) {
                Sized right = query(around, types.stream().map(Type::kind).toList());
                List<Type> others = right.query().types();
                if (IntStream.range(0, types.size()).allMatch(i -> types.get(i).union(others.get(i)) != null)) {
                    String operator = exact ? dice.word("UNION ALL", "UNION", "INTERSECT", "EXCEPT") : "UNION ALL";
                    Query set = new Query.SetOperation(operator, left.query(), right.query());
                    return new Sized(selects.maybeOrdered(set, List.of()), left.rows() + right.rows());
                }
            }
        }
        return left;
    }

    private Sized select(Scope around, List<Kind> kinds) {
        Source source = from(around, true);
        Scope scope = around.enter(source);
        List<Expr> where = where(scope);
        boolean full = source.relation() instanceof Relation.Join join && join.kind() == JoinKind.FULL;
        Query.Select select = full
                ? selects.project(Query.Select.of(List.of(), source.relation(), where), scope, kinds, false)
                : selects.any(source.relation(), where, scope, kinds);
        boolean plain = !full
                && !select.distinct()
                && select.grouping() == null
                && Trees.find(List.of(select.items(), select.qualify()), Expr.Aggregate.class)
                        .isEmpty();
        List<Expr> hiddenKeys = plain ? dice.some(Scope.exact(source.columns()), 0, 1) : List.of();
        int sets = select.grouping() == null
                ? 1
                : Math.max(1, select.grouping().sets().size());
        boolean correlated = !around.inherited().isEmpty();
        return new Sized(
                correlated && dice.chance(0.7) ? select : selects.maybeOrdered(select, hiddenKeys),
                source.rows() * sets);
    }

    private List<Expr> where(Scope scope) {
        List<Expr> where = expressions.conditions(scope, 0, dice.chance(0.2) ? 2 : 1);
        if (!scope.outer().isEmpty() && dice.chance(0.7)) {
            where.add(expressions.link(scope.local(), scope.outer()));
        }
        return where;
    }

    private Source from(Scope around, boolean outermost) {
        Source source = primary(around);
        while (dice.chance(around.inherited().isEmpty() ? 0.38 : 0.15)
                && around.evaluations() * source.rows() * 3 < BUDGET) {
            Scope beside = Scope.closed(around.evaluations() * source.rows(), around.nesting());
            if (dice.chance(0.08)) {
                source = dependent(source, beside);
                continue;
            }
            Source right = dice.chance(0.1) ? from(beside, false) : primary(beside);
            if (outermost && dice.chance(0.25)) {
                return join(dice.pick(OUTERMOST_JOINS), source, right, around);
            }
            source = join(dice.pick(NESTABLE_JOINS), source, right, around);
        }
        return source;
    }

    /** Joins a table whose rows depend on the left side's: the nearest row, a lateral query or a table function. */
    private Source dependent(Source left, Scope beside) {
        Table table = dice.pick(schema.tables());
        int form = dice.between(0, 3);
        if (form < 2) {
            boolean affordable = beside.evaluations() * Math.pow(schema.rows(table), 2) <= BUDGET;
            return affordable ? reshapes.asof(left, schema.source(table)) : left;
        }
        String alias = dice.name("x");
        if (form == 2) {
            Scope scope = Scope.of(left.columns());
            return expressions
                    .call(TableOperators.TABLE_FUNCTIONS, expressions.kind(scope), scope, 0)
                    .map(call -> lateralJoin(
                            JoinKind.CROSS,
                            left,
                            new Source(
                                    new Relation.TableFunction(call, alias),
                                    List.of(new Expr.Column(alias, "c0", call.type())),
                                    TableOperators.MOST_ROWS)))
                    .orElse(left);
        }
        Sized inner = select(
                new Scope(List.of(), List.of(), left.columns(), beside.evaluations(), Math.min(2, beside.nesting())),
                List.of());
        // DuckDB loses the one row of a lateral aggregation over no rows if it is sorted.
        Query query = inner.query() instanceof Query.Ordered ordered
                        && ordered.query() instanceof Query.Select select
                        && select.grouping() == null
                        && !Trees.find(select.items(), Expr.Aggregate.class).isEmpty()
                ? select
                : inner.query();
        return lateralJoin(
                dice.chance(0.5) ? JoinKind.CROSS : JoinKind.LEFT,
                left,
                new Source(new Relation.Lateral(query, alias), inner.query().columns(alias), inner.rows()));
    }

    /** DuckDB takes no other condition than TRUE in an outer lateral join. */
    private static Source lateralJoin(JoinKind kind, Source left, Source right) {
        List<Expr> on = kind == JoinKind.CROSS ? List.of() : List.of(Expr.Literal.of(Kind.BOOLEAN, "TRUE"));
        return new Source(
                Relation.Join.of(kind, left.relation(), right.relation(), on),
                Stream.concat(left.columns().stream(), right.columns().stream()).toList(),
                left.rows() * right.rows());
    }

    private Source join(JoinKind kind, Source left, Source right, Scope around) {
        List<Expr> both =
                Stream.concat(left.columns().stream(), right.columns().stream()).toList();
        double rows = left.rows() * right.rows() + (kind == JoinKind.FULL ? left.rows() + right.rows() : 0);
        List<Expr> on = new ArrayList<>();
        String using = null;
        if ((kind == JoinKind.INNER || kind == JoinKind.LEFT)
                && left.relation() instanceof Relation.Stored
                && right.relation() instanceof Relation.Stored
                && dice.chance(0.12)) {
            using = "k0";
        } else if (kind != JoinKind.CROSS) {
            on.addAll(
                    dice.repeat(1, dice.chance(0.2) ? 2 : 1, () -> expressions.link(left.columns(), right.columns())));
            if (dice.chance(0.2)) {
                on.subList(dice.between(0, 1), on.size()).clear();
                on.addAll(expressions.searchedLinks(left.columns(), right.columns()));
            }
            if (dice.chance(0.3)) {
                Scope scope = around.enter(new Source(left.relation(), both, rows));
                on.add(expressions.condition(dice.chance(0.3) ? scope : scope.withoutSubqueries(), 1));
            }
        }
        List<Expr> visible = switch (kind) {
            case LEFT_SEMI, LEFT_ANTI -> left.columns();
            case RIGHT_SEMI, RIGHT_ANTI -> right.columns();
            default -> both;
        };
        return new Source(new Relation.Join(kind, left.relation(), right.relation(), on, using), visible, rows);
    }

    private Source primary(Scope around) {
        double affordable = BUDGET / around.evaluations();
        String alias = dice.name("x");
        List<Schema.Named> named = dice.chance(0.5) ? common : schema.views();
        if (!named.isEmpty() && dice.chance(named.equals(common) ? 0.5 : 0.15)) {
            Schema.Named reused = dice.pick(named);
            if (reused.rows() <= affordable) {
                Relation relation = named.equals(common)
                        ? new Relation.Common(reused.name(), reused.query(), alias)
                        : new Relation.View(reused.name(), reused::query, alias);
                return new Source(relation, reused.query().columns(alias), reused.rows());
            }
        }
        if (around.nesting() > 1 && dice.chance(0.25)) {
            // H2 has no lateral reference, nor any other from a derived table to the queries around it.
            Sized inner = query(Scope.closed(around.evaluations(), around.nesting() - 1), List.of());
            Relation relation = new Relation.Derived(inner.query(), alias);
            if (dice.chance(0.35)) {
                Schema.Named shared = new Schema.Named(dice.name("w"), inner.query(), inner.rows());
                common.add(shared);
                relation = new Relation.Common(shared.name(), shared.query(), alias);
            }
            return new Source(relation, inner.query().columns(alias), inner.rows());
        }
        List<Table> tables = schema.tables().stream()
                .filter(table -> schema.rows(table) <= affordable)
                .toList();
        if (tables.isEmpty() || dice.chance(0.02)) {
            return schema.numbers();
        }
        Table table = dice.pick(tables);
        if (dice.chance(0.025)) {
            return dice.chance(0.5) ? reshapes.pivot(schema.source(table)) : reshapes.unpivot(schema.source(table));
        }
        double paths = 3 * Math.pow(schema.rows(table) + 1, 2);
        return paths <= affordable && dice.chance(0.04) ? recursive(table, alias, paths) : schema.source(table);
    }

    /** Follows a table's rows as edges from one integer column to another, for two steps. */
    private Source recursive(Table table, String alias, double paths) {
        String name = dice.name("r");
        Source start = schema.source(table);
        Source edge = schema.source(table);
        List<Integer> integers = IntStream.range(0, table.columns().size())
                .filter(column -> start.columns().get(column).kind() == Kind.INTEGER)
                .boxed()
                .toList();
        int target = dice.pick(integers);
        Expr zero = SCALARS.call("negate", Expr.Literal.integer(0));
        Query.Select anchor = Query.Select.of(
                        List.of(start.columns().get(target), SCALARS.call("abs", zero)),
                        start.relation(),
                        expressions.conditions(Scope.of(start.columns()), 0, 1))
                .withDistinct(true);
        String previous = dice.name("x");
        List<Expr> reached = anchor.columns(previous);
        Query.Select step = Query.Select.of(
                List.of(edge.columns().get(target), SCALARS.call("+", reached.get(1), Expr.Literal.integer(1))),
                Relation.Join.of(
                        JoinKind.INNER,
                        new Relation.Stored(name, null, previous),
                        edge.relation(),
                        List.of(SCALARS.call("=", reached.get(0), edge.columns().get(dice.pick(integers))))),
                List.of(SCALARS.call("<", reached.get(1), Expr.Literal.integer(2))));
        Query.SetOperation union = new Query.SetOperation(dice.word("UNION ALL", "UNION ALL", "UNION"), anchor, step);
        return new Source(new Relation.Recursive(name, union, alias), union.columns(alias), paths);
    }

    private Expr subquery(Kind kind, Scope scope) {
        Scope around = dice.chance(0.25) ? Scope.closed(scope.evaluations(), scope.nesting()) : scope;
        if (kind != Kind.BOOLEAN) {
            return scalar(kind, around);
        }
        Type truth = Type.of(Kind.BOOLEAN);
        Scope operands = scope.withoutSubqueries();
        int form = dice.between(0, 9);
        if (form < 3) {
            return new Expr.Subquery(
                    List.of(),
                    dice.word("EXISTS", "NOT EXISTS"),
                    query(around, List.of()).query(),
                    truth);
        }
        // The referees get the operands of a row inside the subquery, where an aggregate would mean another thing.
        boolean row = form == 3 && scope.local().stream().allMatch(Expr.Column.class::isInstance);
        List<Expr> left = dice.repeat(1, row ? 2 : 1, () -> expressions.any(operands, dice.between(0, 1)));
        String comparison = dice.pick(ScalarOperators.COMPARISONS);
        if (form > 7) {
            return SCALARS.call(comparison, left.get(0), scalar(left.get(0).kind(), around));
        }
        String test = form < 7 ? dice.word("IN", "NOT IN") : comparison + dice.word(" ANY", " ALL");
        return new Expr.Subquery(
                left,
                test,
                query(around, left.stream().map(Expr::kind).toList()).query(),
                truth);
    }

    /** A subquery of at most one row. */
    private Expr scalar(Kind kind, Scope around) {
        Source source = from(around, false);
        Scope scope = around.enter(source);
        List<Expr> where = where(scope);
        Optional<Expr> aggregate = expressions.aggregate(kind, source.columns());
        Query query;
        if (kind == Kind.APPROXIMATE && aggregate.isEmpty()) {
            return Expr.Literal.nullOf(Type.of(kind));
        } else if (aggregate.isPresent() && (kind == Kind.APPROXIMATE || dice.chance(0.75))) {
            query = Query.Select.of(List.of(aggregate.get()), source.relation(), where);
        } else {
            query = selects.ordered(
                    Query.Select.of(List.of(expressions.of(kind, scope, 1)), source.relation(), where), List.of(), 1);
        }
        return new Expr.Subquery(List.of(), "", query, query.types().get(0));
    }
}
