package io.dorislite.bind;

import static java.util.Objects.requireNonNull;

import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.bind.name.Field;
import io.dorislite.bind.name.OutputColumn;
import io.dorislite.bind.name.QuotedNames;
import io.dorislite.catalog.Names;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.eval.Comparison;
import io.dorislite.function.nested.FlattenedPaths;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.Node;
import io.dorislite.plan.Op;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.Rex;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Window;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Binds the expressions of one clause. Aggregates, window functions and subqueries remain in the result as calls, which
 * {@link SelectBinder} later moves into plan nodes.
 */
final class ExpressionBinder {
    /** What the select list, HAVING, QUALIFY and ORDER BY, which are evaluated after GROUP BY, can see of their SELECT block. */
    interface Grouped {
        /** The index of the GROUP BY key that the expression matches, or -1 if there is none. */
        int keyOf(Expression source, RexNode bound);

        /** The select item whose alias is this unqualified name, or null if there is none or {@code column} takes precedence. */
        @Nullable
        RexNode alias(Expression.ColumnName name, @Nullable Field column);

        /**
         * The select item that is written the same as the expression, as in {@code SELECT a + 1 AS a ... ORDER BY a + 1}, or null. The
         * names in such an expression mean columns, as they do in the item, rather than aliases.
         */
        @Nullable
        RexNode repeatedItem(Expression expression);

        Collection<String> aliases();

        Map<String, Window> windows();

        /** Records an aggregate call, which makes the block an aggregation even if constant folding later removes the call. */
        void sawAggregate();
    }

    final Binder binder;
    final TypeResolver typeResolver;
    final Scope scope;
    final String clause;
    final @Nullable Grouped grouped;
    /** In GROUP BY keys and aggregates' arguments, resolves a name that is not a column to the select item with that alias. */
    private final Function<Expression.ColumnName, @Nullable Expression> fallback;

    /** The parameters of the enclosing lambdas, by lower-case name. */
    private final Map<String, RexNode> locals = new HashMap<>();

    /** Creates a binder for a clause that allows no aggregates. Errors say "not allowed in" followed by {@code clause}. */
    ExpressionBinder(Binder binder, Scope scope, String clause) {
        this(binder, scope, clause, null, name -> null);
    }

    ExpressionBinder(
            Binder binder,
            Scope scope,
            String clause,
            @Nullable Grouped grouped,
            Function<Expression.ColumnName, @Nullable Expression> fallback) {
        this.binder = binder;
        this.scope = scope;
        this.clause = clause;
        this.grouped = grouped;
        this.fallback = fallback;
        typeResolver = binder.typeResolver;
    }

    /** Returns a binder for expressions that are evaluated on the rows before grouping, such as an aggregate's arguments. */
    ExpressionBinder ungrouped(String newClause) {
        ExpressionBinder rows = new ExpressionBinder(binder, scope, newClause, null, fallback);
        rows.locals.putAll(locals);
        return rows;
    }

    /** Returns a binder for the body of a lambda with these parameters. */
    ExpressionBinder with(Map<String, RexNode> parameters) {
        ExpressionBinder body = new ExpressionBinder(binder, scope, clause, grouped, fallback);
        body.locals.putAll(locals);
        body.locals.putAll(parameters);
        return body;
    }

    boolean isLambdaParameter(RexNode expression) {
        return locals.containsValue(expression);
    }

    RexNode bind(Expression expression) {
        binder.context.cancellation().check();
        QuotedNames.check(expression, this::isColumnOrAlias);
        RexNode item = grouped == null || !locals.isEmpty() ? null : grouped.repeatedItem(expression);
        if (item != null) {
            return item;
        }
        RexNode bound = bindPlain(expression);
        StoredPath path = Rex.type(bound).is(TypeKind.VARIANT) ? StoredPath.of(expression, this) : null;
        DataType declared = path == null ? null : path.declaredType();
        return markIfKey(expression, declared == null ? bound : typeResolver.cast(bound, declared));
    }

    private boolean isColumnOrAlias(String word) {
        return scope.reachesColumn(word)
                || (grouped != null && grouped.aliases().stream().anyMatch(alias -> Names.same(alias, word)));
    }

    /** Binds the {@code v} of {@code v['key']}. It must remain a document, so it is not cast to a type that the column declares for it. */
    RexNode bindOwner(Expression expression) {
        return markIfKey(expression, bindPlain(expression));
    }

    /** The stored column that a name resolves to, or null if the name means anything else. */
    OutputColumn.@Nullable Origin storedColumn(Expression.ColumnName name) {
        Field field = scope.find(name);
        boolean bare = name.qualifier().isEmpty();
        if (bare
                && (locals.containsKey(Names.fold(name.name()))
                        || (grouped != null && grouped.alias(name, field) != null))) {
            return null;
        }
        if (field != null) {
            return field.origin();
        }
        Correlation correlation = scope.outerScope.correlation();
        return correlation == null || (bare && fallback.apply(name) != null)
                ? null
                : correlation.enclosing.storedColumn(name);
    }

    List<RexNode> bind(List<Expression> expressions) {
        return expressions.stream().map(this::bind).toList();
    }

    RexNode condition(Expression expression) {
        return typeResolver.condition(bind(expression));
    }

    /** Wraps a GROUP BY key in {@link Op.GroupKey}, so that simplification cannot merge it into the expression around it. */
    RexNode markIfKey(Expression source, RexNode bound) {
        // An expression that uses a lambda's parameter is never a key, even if it is spelled like one.
        int key = grouped == null || Rex.any(bound, locals::containsValue) ? -1 : grouped.keyOf(source, bound);
        return key < 0 ? bound : Rex.make(new Op.GroupKey(key), Rex.type(bound), List.of(withoutKeyMarks(bound)));
    }

    static RexNode withoutKeyMarks(RexNode expression) {
        return Rex.replace(expression, part -> Rex.op(part) instanceof Op.GroupKey ? Rex.operand(part, 0) : null);
    }

    private RexNode bindPlain(Expression expression) {
        if (expression instanceof Expression.Literal literal) {
            return Rex.constant(literal.value());
        }
        if (expression instanceof Expression.ColumnName name) {
            RexNode value = resolve(name);
            value = value == null ? member(name) : value;
            if (value == null) {
                throw scope.unknown(name, grouped == null ? List.of() : grouped.aliases());
            }
            return value;
        }
        if (expression instanceof Expression.Call call) {
            return new CallBinder(this).bind(call);
        }
        if (expression instanceof Expression.Subquery subquery) {
            return subquery(subquery);
        }
        if (expression instanceof Expression.Case node) {
            return bindCase(node);
        }
        if (expression instanceof Expression.Cast cast) {
            RexNode operand = bind(cast.operand());
            return TypeResolver.at(
                    cast.position(),
                    () -> cast.strict()
                            ? typeResolver.strictCast(operand, cast.type())
                            : typeResolver.cast(operand, cast.type()));
        }
        if (expression instanceof Expression.Parameter parameter) {
            return Rex.constant(binder.context.parameter(parameter.index()));
        }
        if (expression instanceof Expression.Variable variable) {
            binder.readsSession = true;
            return Rex.constant(binder.context.variables().apply(variable));
        }
        if (expression instanceof Expression.Row row) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "A row of values" + row.position().at() + " can only be compared with another");
        }
        if (expression instanceof Expression.Default misplaced) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "DEFAULT" + misplaced.position().at() + " can only be a whole value in INSERT or UPDATE");
        }
        if (expression instanceof Expression.Lambda) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "A lambda can only be the first argument of a function on arrays, such as array_map");
        }
        return predicate(expression);
    }

    private RexNode predicate(Expression expression) {
        if (expression instanceof Expression.And and) {
            return Conditions.and(terms(and.terms(), Conditions.FALSE));
        }
        if (expression instanceof Expression.Or or) {
            return Conditions.or(terms(or.terms(), Conditions.TRUE));
        }
        if (expression instanceof Expression.Not not) {
            return Conditions.not(condition(not.operand()));
        }
        if (expression instanceof Expression.Is is) {
            return switch (is.test()) {
                case NULL -> Conditions.isNull(bind(is.operand()));
                case TRUE -> Conditions.isTrue(condition(is.operand()));
                case FALSE -> Conditions.isTrue(Conditions.not(condition(is.operand())));
            };
        }
        if (expression instanceof Expression.Between between) {
            List<RexNode> operand = row(between.operand());
            return Conditions.and(
                    compare(Comparison.GREATER_OR_EQUAL, operand, between.low(), between.position()),
                    compare(Comparison.LESS_OR_EQUAL, operand, between.high(), between.position()));
        }
        if (expression instanceof Expression.InList in) {
            List<RexNode> operand = row(in.operand());
            return Conditions.or(in.items().stream()
                    .map(item -> compare(Comparison.EQUAL, operand, item, in.position()))
                    .toList());
        }
        Expression.Comparison test = (Expression.Comparison) expression;
        return compare(comparisonOf(test.comparator()), row(test.left()), test.right(), test.position());
    }

    private List<RexNode> terms(List<Expression> terms, RexNode deciding) {
        return binder.branches.terms(terms.stream().map(term -> () -> condition(term)), deciding);
    }

    private RexNode compare(Comparison comparison, List<RexNode> left, Expression right, Position position) {
        Integer placeholder = binder.placeholders.get(right);
        if (placeholder == null || left.size() != 1) {
            return compareRows(comparison, left, row(right), position);
        }
        // A call is bound apart, as it will be for each execution, so that reading the clock does not tie the plan to
        // this one.
        Value computed = right instanceof Expression.Call || right instanceof Expression.Cast
                ? Binder.folded(right, binder.context)
                : null;
        RexNode constant = computed == null ? bind(right) : Rex.constant(computed);
        return typeResolver.comparisons().compareWithPlaceholder(comparison, left.get(0), placeholder, constant);
    }

    private RexNode compareRows(Comparison comparison, List<RexNode> left, List<RexNode> right, Position position) {
        return binder.branches.comparison(
                () -> TypeResolver.at(position, () -> typeResolver.comparisons().compareRows(comparison, left, right)));
    }

    private List<RexNode> row(Expression expression) {
        return expression instanceof Expression.Row row ? bind(row.fields()) : List.of(bind(expression));
    }

    private static Comparison comparisonOf(Expression.Comparator comparator) {
        return comparator == Expression.Comparator.NULL_SAFE_EQUAL
                ? Comparison.NOT_DISTINCT
                : Comparison.valueOf(comparator.name());
    }

    /** Binds a name such as {@code v.a} as a document's member, a STRUCT's field or a MAP's value. Returns null if it is none of them. */
    private @Nullable RexNode member(Expression.ColumnName name) {
        Expression.ColumnName owner = StoredPath.ownerOf(name);
        if (owner == null) {
            return null;
        }
        RexNode document = resolve(owner);
        document = document == null ? member(owner) : document;
        return document != null
                        && (Rex.type(document).isDocument()
                                || Rex.type(document).is(TypeKind.STRUCT)
                                || Rex.type(document).is(TypeKind.MAP))
                ? member(owner, markIfKey(owner, document), Rex.constant(Value.string(name.name())))
                : null;
    }

    /** Binds {@code owner[key]} for a constant key. As in Doris, only an array inside a document keeps a place for each element. */
    RexNode member(Expression source, RexNode owner, RexNode key) {
        StoredPath path = Rex.type(owner).is(TypeKind.VARIANT) ? StoredPath.of(source, this) : null;
        return path != null && path.flattensArrays(binder.context.catalog())
                ? typeResolver.call(
                        FlattenedPaths.FUNCTION,
                        owner,
                        key,
                        Rex.constant(Value.bool(!path.keys().isEmpty())))
                : typeResolver.call("element_at", owner, key);
    }

    /** Resolves a name in this query, and then in each enclosing query. Returns null if none has it. */
    private @Nullable RexNode resolve(Expression.ColumnName name) {
        RexNode local = locals.isEmpty() || !name.qualifier().isEmpty() ? null : locals.get(Names.fold(name.name()));
        if (local != null) {
            return local;
        }
        Field column = scope.find(name);
        RexNode item = (grouped != null && name.qualifier().isEmpty()) ? grouped.alias(name, column) : null;
        if (item != null || column != null) {
            return item != null ? item : binder.read(requireNonNull(column));
        }
        Expression aliased = name.qualifier().isEmpty() ? fallback.apply(name) : null;
        if (aliased != null) {
            return new ExpressionBinder(binder, scope, clause).bind(aliased);
        }
        Correlation correlation = scope.outerScope.correlation();
        RexNode outer = correlation == null ? null : correlation.enclosing.resolve(name);
        return (correlation == null || outer == null)
                ? null
                : correlation.parameterFor(correlation.enclosing.markIfKey(name, outer));
    }

    private RexNode bindCase(Expression.Case node) {
        List<RexNode> operand = node.operand() == null ? null : row(node.operand());
        List<RexNode> conditions = new ArrayList<>();
        List<RexNode> results = new ArrayList<>();
        for (Expression.When branch : node.branches()) {
            conditions.add(binder.branches.after(
                    conditions,
                    () -> operand == null
                            ? condition(branch.condition())
                            : compare(Comparison.EQUAL, operand, branch.condition(), node.position())));
            results.add(binder.branches.result(conditions, () -> bind(branch.result())));
        }
        Expression otherwise = node.otherwise();
        results.add(
                otherwise == null
                        ? Rex.constant(Value.NULL)
                        : binder.branches.after(conditions, () -> bind(otherwise)));
        return TypeResolver.at(node.position(), () -> caseWhen(conditions, results));
    }

    /** Builds a CASE over the results' common type. The last result, which has no condition, is the ELSE. */
    RexNode caseWhen(List<RexNode> conditions, List<RexNode> results) {
        List<RexNode> unified = typeResolver.unify(results);
        List<RexNode> operands = new ArrayList<>();
        for (int i = 0; i < conditions.size(); i++) {
            operands.add(conditions.get(i));
            operands.add(unified.get(i));
        }
        operands.add(unified.get(conditions.size()));
        return Rex.caseWhen(operands, Rex.type(unified.get(0)));
    }

    private RexNode subquery(Expression.Subquery subquery) {
        Correlation correlation = new Correlation(binder.newSubqueryId(), this);
        Node plan = new QueryBinder(binder)
                .bind(subquery.query(), scope.outerScope.inside(correlation))
                .plan();
        if (subquery instanceof Expression.InSubquery in) {
            return any(Comparison.EQUAL, false, in.operand(), plan, correlation, in.position());
        }
        if (subquery instanceof Expression.Quantified quantified) {
            Comparison comparison = comparisonOf(quantified.comparator());
            RexNode any =
                    any(comparison, quantified.all(), quantified.operand(), plan, correlation, quantified.position());
            return quantified.all() ? Conditions.not(any) : any;
        }
        if (subquery instanceof Expression.ScalarSubquery scalar) {
            if (plan.width() != 1) {
                throw ErrorCode.INVALID_STATEMENT.exception(
                        "The subquery" + scalar.position().at() + " must give one column, but gives " + plan.width());
            }
            return call(Op.Subquery.Kind.SCALAR, plan, correlation, plan.types().get(0));
        }
        return call(Op.Subquery.Kind.EXISTS, plan, correlation, DataType.BOOLEAN);
    }

    /** Binds IN or ANY by making the comparison the subquery's only column. ALL is bound as NOT ANY of the opposite comparison. */
    private RexNode any(
            Comparison comparison,
            boolean opposite,
            Expression operand,
            Node plan,
            Correlation correlation,
            Position position) {
        List<RexNode> left =
                row(operand).stream().map(correlation::parameterFor).toList();
        RexNode test = compareRows(comparison, left, plan.columns(), position);
        Node tested = ProjectNode.of(plan, List.of(opposite ? Conditions.not(test) : test));
        return call(Op.Subquery.Kind.ANY, tested, correlation, DataType.BOOLEAN);
    }

    private static RexNode call(Op.Subquery.Kind kind, Node plan, Correlation correlation, DataType type) {
        return Rex.make(new Op.Subquery(correlation.id, kind, plan), type, correlation.arguments);
    }
}
