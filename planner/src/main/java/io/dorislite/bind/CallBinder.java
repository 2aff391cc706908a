package io.dorislite.bind;

import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.bind.coerce.ValueKeys;
import io.dorislite.bind.name.AliasFunction;
import io.dorislite.bind.name.Field;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.eval.Comparison;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.binary.CipherFunctions;
import io.dorislite.function.builtin.Functions;
import io.dorislite.function.builtin.Sleep;
import io.dorislite.function.cast.ComparisonKeys;
import io.dorislite.function.text.MatchFunctions;
import io.dorislite.plan.Op;
import io.dorislite.plan.Rex;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.OrderItem;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import io.dorislite.vector.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexNode;

/** Binds a function call: a scalar function, an aggregate, or a lazily evaluated conditional such as {@code if}. */
final class CallBinder {
    /** The aggregates that pass their arguments on without comparing them, and so keep the order of a JSON's keys. */
    private static final Set<String> CARRYING_VALUES = Set.of(
            "any",
            "any_value",
            "array_agg",
            "collect_list",
            "count",
            "group_array",
            "group_concat",
            "map_agg",
            "max_by",
            "min_by",
            "string_agg");

    private static final Set<String> JOINING = Set.of("group_concat", "string_agg");

    /** An alias function is expanded at each call, so without limits a short text could expand for ever. */
    private static final int MAX_ALIAS_CALLS = 10_000;

    private static final int MAX_ALIAS_DEPTH = 16;

    private final ExpressionBinder expressions;
    private final TypeResolver typeResolver;

    CallBinder(ExpressionBinder expressions) {
        this.expressions = expressions;
        typeResolver = expressions.typeResolver;
    }

    RexNode bind(Expression.Call call) {
        if (call.over() != null) {
            return new WindowBinder(expressions, call).bind(call.over());
        }
        if (WindowBinder.needsWindow(call.name())) {
            throw invalid(call, "needs an OVER clause");
        }
        if (Functions.isAggregate(call.name())) {
            return aggregate(call);
        }
        if (call.name().equals("grouping") || call.name().equals("grouping_id")) {
            return grouping(call);
        }
        RexNode bound = scalar(call);
        if (call.hasAggregateSyntax()) {
            throw invalid(call, "is no aggregate, so it takes no *, DISTINCT, FILTER or ORDER BY");
        }
        return bound;
    }

    private RexNode scalar(Expression.Call call) {
        if (!call.arguments().isEmpty() && call.arguments().get(0) instanceof Expression.Lambda lambda) {
            return new LambdaBinder(expressions, call, lambda).bind();
        }
        if (MatchFunctions.NAMES.contains(call.name())) {
            return new MatchBinder(expressions, call).bind();
        }
        if (call.name().equals("if")) {
            return bindIf(call, counted(call, call.arguments(), 3, 3));
        }
        AliasFunction alias = AliasFunction.called(
                        expressions.binder.context.catalog(),
                        expressions.scope.outerScope.database(),
                        call.name(),
                        call.arguments().size())
                .orElse(null);
        if (alias != null) {
            return expand(call, alias);
        }
        BoundScalar registered = expressions.binder.context.javaFunctions().get(call.name());
        if (registered != null) {
            expressions.binder.readsSession = true; // The function can be replaced, so no plan that holds it is cached.
            List<DataType> types = registered.parameterTypes();
            List<RexNode> given = counted(call, expressions.bind(call.arguments()), types.size(), types.size());
            return TypeResolver.at(call.position(), () -> Rex.call(registered, typeResolver.coerce(given, types)));
        }
        List<Expression> written = call.arguments();
        if (StoredPath.constantKey(call) != null) {
            RexNode owner = expressions.bindOwner(written.get(0));
            RexNode key = expressions.bind(written.get(1));
            return TypeResolver.at(call.position(), () -> expressions.member(written.get(0), owner, key));
        }
        List<RexNode> arguments = expressions.bind(written);
        return TypeResolver.at(call.position(), () -> scalar(call.name(), arguments));
    }

    /** Binds an alias function's body, in which each parameter stands for its argument, converted to the parameter's type. */
    private RexNode expand(Expression.Call call, AliasFunction function) {
        Binder binder = expressions.binder;
        if (binder.definesStoredRows) {
            throw ErrorCode.NOT_SUPPORTED.exception("The alias function `" + function.name()
                    + "` is not supported in a materialized view; write out its body");
        }
        if (++binder.aliasCalls > MAX_ALIAS_CALLS || binder.aliasDepth >= MAX_ALIAS_DEPTH) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "Alias functions may be called " + MAX_ALIAS_CALLS + " times in a query and nest " + MAX_ALIAS_DEPTH
                            + " deep, and `" + function.name() + "` exceeds that, or calls itself");
        }
        List<Field> parameters = new ArrayList<>();
        for (RexNode argument : expressions.bind(call.arguments())) {
            int position = parameters.size();
            DataType type = function.types().get(position);
            parameters.add(Field.unqualified(
                    function.parameters().get(position),
                    TypeResolver.at(
                            call.position(),
                            () -> typeResolver.coerce(argument, type.isString() ? DataType.STRING : type)),
                    true));
        }
        Expression body = Parser.expression(function.body());
        if (body.hasSubquery()) {
            throw invalid(call, "is an alias function, which cannot hold a subquery");
        }
        binder.aliasDepth++;
        try {
            return new ExpressionBinder(
                            binder,
                            new Scope(parameters, OuterScope.withoutQuery(function.database())),
                            "an alias function")
                    .bind(body);
        } finally {
            binder.aliasDepth--;
        }
    }

    private RexNode bindIf(Expression.Call call, List<Expression> arguments) {
        Branches branches = expressions.binder.branches;
        RexNode test = expressions.bind(arguments.get(0));
        List<RexNode> conditions = List.of(TypeResolver.at(call.position(), () -> typeResolver.condition(test)));
        List<RexNode> results = List.of(
                branches.result(conditions, () -> expressions.bind(arguments.get(1))),
                branches.after(conditions, () -> expressions.bind(arguments.get(2))));
        return TypeResolver.at(call.position(), () -> expressions.caseWhen(conditions, results));
    }

    private RexNode scalar(String name, List<RexNode> arguments) {
        return switch (name) {
            case "coalesce", "ifnull", "nvl" -> {
                boolean any = name.equals("coalesce");
                requireCount(name, arguments, any ? 1 : 2, any ? Integer.MAX_VALUE : 2);
                List<RexNode> unified = typeResolver.unify(arguments);
                yield Rex.coalesce(unified, Rex.type(unified.get(0)));
            }
            case "nullif" -> {
                requireCount(name, arguments, 2, 2);
                RexNode first = arguments.get(0);
                if (ComparisonKeys.isMissingValueMark(TypeResolver.argument(arguments.get(1)), Rex.type(first))) {
                    yield first;
                }
                RexNode equal = typeResolver.compare(Comparison.EQUAL, first, arguments.get(1));
                yield Rex.caseWhen(List.of(equal, Rex.nullOf(Rex.type(first)), first), Rex.type(first));
            }
            case "to_quantile_state" -> {
                // The second argument, Doris's compression, has no effect. It is validated and then dropped, so that
                // calls that differ only in it are equal.
                typeResolver.call(name, arguments);
                yield typeResolver.call(name, arguments.get(0));
            }
            case "aes_encrypt", "aes_decrypt" -> typeResolver.call(name, withCipherMode(arguments));
            case "sleep" -> {
                if (expressions.binder.context.isOfDefinition()) {
                    throw ErrorCode.INVALID_STATEMENT.exception(
                            "A stored definition cannot call sleep, as nothing could end the wait");
                }
                expressions.binder.readsSession = true; // The plan holds this statement's cancellation.
                BoundScalar sleep = Sleep.until(expressions.binder.context.cancellation());
                yield Rex.call(sleep, typeResolver.coerce(requireCount(name, arguments, 1, 1), sleep.parameterTypes()));
            }
            default -> typeResolver.call(name, arguments);
        };
    }

    /** Adds the connection's mode to the arguments of a cipher, unless they name one. */
    private List<RexNode> withCipherMode(List<RexNode> arguments) {
        if ((arguments.size() != 2 && arguments.size() != 3) || expressions.binder.context.isOfDefinition()) {
            return arguments;
        }
        Value mode = expressions
                .binder
                .context
                .variables()
                .apply(new Expression.Variable(CipherFunctions.MODE_VARIABLE, true, Position.NONE));
        expressions.binder.readsSession = true;
        if (mode.asString().isEmpty()) {
            return arguments;
        }
        List<RexNode> all = new ArrayList<>(arguments);
        if (all.size() == 2) {
            all.add(Rex.constant(Value.string("")));
        }
        all.add(Rex.constant(mode));
        return all;
    }

    /** Returns the arguments, or throws with the call's position if their number is out of range. */
    static <T> List<T> counted(Expression.Call call, List<T> arguments, int least, int most) {
        return TypeResolver.at(call.position(), () -> requireCount(call.name(), arguments, least, most));
    }

    static <T> List<T> requireCount(String name, List<T> arguments, int least, int most) {
        if (arguments.size() < least || arguments.size() > most) {
            String expected =
                    least == most ? "" + least : most == Integer.MAX_VALUE ? least + " or more" : least + " to " + most;
            throw ErrorCode.TYPE_MISMATCH.exception(
                    "Function `" + name + "` takes " + expected + " argument(s), but is given " + arguments.size());
        }
        return arguments;
    }

    private RexNode aggregate(Expression.Call call) {
        Correlation correlation = expressions.scope.outerScope.correlation();
        int known = correlation == null ? 0 : correlation.arguments.size();
        RexNode bound = aggregateOver(expressions.ungrouped("the argument of an aggregate"), call);
        if (correlation != null && Rex.inputs(bound).isEmpty() && Rex.contains(bound, Op.Parameter.class)) {
            // In standard SQL, an aggregate of only the enclosing query's columns belongs to that query.
            correlation.arguments.subList(known, correlation.arguments.size()).clear();
            return correlation.parameterFor(correlation.enclosing.bind(call));
        }
        if (expressions.grouped == null) {
            throw invalid(call, "is an aggregate, which is not allowed in " + expressions.clause);
        }
        expressions.grouped.sawAggregate();
        return bound;
    }

    /** Binds the call to an {@link Op.Aggregate}, using {@code rows} for its arguments, FILTER and ORDER BY. */
    static RexNode aggregateOver(ExpressionBinder rows, Expression.Call call) {
        if (call.star() != call.arguments().isEmpty()
                || (call.star() && !call.name().equals("count"))) {
            throw invalid(call, call.star() ? "does not take *" : "needs an argument");
        }
        List<RexNode> given = rows.bind(call.arguments());
        // No aggregate compares maps by itself, so theirs keep their order unless they are made DISTINCT.
        List<RexNode> arguments = given.stream()
                .map(value -> call.distinct()
                                || (!CARRYING_VALUES.contains(call.name())
                                        && Rex.type(value).isComparable())
                        ? ValueKeys.of(value)
                        : value)
                .toList();
        String name = call.distinct() ? distinctName(call.name(), arguments) : call.name();
        BoundAggregate function =
                TypeResolver.at(call.position(), () -> rows.typeResolver.resolveAggregate(name, arguments));
        List<RexNode> operands = new ArrayList<>(rows.typeResolver.operands(arguments, function.parameterTypes()));
        boolean distinct = call.distinct() && !function.ignoresRepeats();
        if (distinct) {
            operands.forEach(operand -> TypeResolver.requireKey(operand, "made DISTINCT"));
        }
        if (call.filter() != null) {
            operands.add(rows.condition(call.filter()));
        }
        List<SortKey> order = new ArrayList<>();
        for (OrderItem item : call.orderBy()) {
            RexNode key = ValueKeys.of(TypeResolver.requireKey(rows.bind(item.expression()), "sorted"));
            if (distinct
                    && !Rex.inputs(key).stream().allMatch(column -> isPlainArgument(column, arguments))
                    && !arguments.contains(key)) {
                if (call.over() == null
                        && JOINING.contains(call.name())
                        && (arguments.size() == 1 || Rex.valueOf(arguments.get(1)) != null)) {
                    return joinedOnce(rows, call, operands);
                }
                throw invalid(call, "has DISTINCT, so it can be ordered by its arguments only");
            }
            order.add(new SortKey(operands.size(), item.descending(), item.nullsFirst()));
            operands.add(key);
        }
        return Rex.make(
                new Op.Aggregate(function, distinct, call.filter() != null, order), function.resultType(), operands);
    }

    /** Binds {@code group_concat(DISTINCT x ORDER BY y)}, in which each text stands where it first occurs in that order. */
    private static RexNode joinedOnce(ExpressionBinder rows, Expression.Call call, List<RexNode> operands) {
        Expression text = new Expression.Cast(call.arguments().get(0), DataType.STRING, call.position());
        RexNode texts = aggregateOver(
                rows,
                new Expression.Call(
                        "collect_set",
                        List.of(text),
                        false,
                        false,
                        call.orderBy(),
                        call.filter(),
                        null,
                        call.position()));
        RexNode separator = call.arguments().size() == 1 ? Rex.constant(Value.string(",")) : operands.get(1);
        RexNode any = rows.typeResolver.compare(
                Comparison.GREATER, rows.typeResolver.call("size", texts), Rex.constant(Value.bigint(0)));
        return rows.caseWhen(
                List.of(any),
                List.of(rows.typeResolver.call("array_join", texts, separator), Rex.constant(Value.NULL)));
    }

    private static boolean isPlainArgument(int column, List<RexNode> arguments) {
        return arguments.stream().anyMatch(argument -> Rex.columnOf(argument) == column);
    }

    /** As in Doris, {@code count(DISTINCT x)} of a BITMAP or HLL counts the values in the union of the sketches. */
    private static String distinctName(String name, List<RexNode> arguments) {
        if (!name.equals("count")
                || arguments.size() != 1
                || !Rex.type(arguments.get(0)).isSketch()) {
            return name;
        }
        return switch (Rex.type(arguments.get(0)).kind()) {
            case BITMAP -> "bitmap_union_count";
            case HLL -> "hll_union_agg";
            default -> name;
        };
    }

    private RexNode grouping(Expression.Call call) {
        List<Integer> keys = new ArrayList<>();
        for (RexNode argument : expressions.bind(call.arguments())) {
            if (!(Rex.op(Rex.bare(argument)) instanceof Op.GroupKey key)) {
                throw invalid(call, "takes only keys of GROUP BY, and only after it");
            }
            keys.add(key.index());
        }
        if (keys.isEmpty() || keys.size() >= Long.SIZE) {
            throw invalid(call, "takes from 1 to 63 keys of GROUP BY");
        }
        return Rex.make(new Op.Grouping(keys), DataType.BIGINT, List.of());
    }

    static DatabaseException invalid(Expression.Call call, String why) {
        return ErrorCode.INVALID_STATEMENT.exception(
                "Function `" + call.name() + "`" + call.position().at() + " " + why);
    }
}
