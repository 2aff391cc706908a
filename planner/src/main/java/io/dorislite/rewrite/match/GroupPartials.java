package io.dorislite.rewrite.match;

import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.exec.eval.Comparison;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.BoundScalar;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.Fallibility;
import io.dorislite.plan.Op;
import io.dorislite.plan.Rex;
import io.dorislite.plan.transform.PartialAggregates;
import io.dorislite.rewrite.layout.ViewLayout;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Computes the partial aggregates of one row of a grouped view, also those that the view does not store. Keys, and the columns of
 * tables that the view does not replace, are constant within the group of table rows that such a row stands for. So a CASE on them picks
 * one branch for the whole group, and they can be factored out of an exact sum.
 *
 * <p>Each method returns null if the view cannot give the value. Its result has columns numbered by {@link ExpressionTranslator}.
 */
final class GroupPartials {
    /** Larger arguments are not taken apart, since a term may be visited once for each operator above it. */
    private static final int MAX_NODES = 500;

    private static final Set<String> PARTIAL_SUMS =
            Set.of("wide_sum", "sum_of_low_halves", "sum_of_high_halves", "sum_of_ordinary", "sum_of_huge");

    private static final RexNode NO_ROWS = Rex.constant(Value.bigint(0));

    private final ExpressionTranslator translator;
    private final ViewLayout layout;
    private final QueryForm query;
    private final TypeResolver typeResolver;
    private final ExactArithmetic arithmetic;

    /** Whether some total is not NULL for a group of no rows. */
    boolean assumesRows;

    GroupPartials(ExpressionTranslator translator) {
        this.translator = translator;
        layout = translator.layout;
        query = translator.query;
        typeResolver = translator.typeResolver;
        arithmetic = new ExactArithmetic(query, translator.assumptions);
    }

    /** The column that holds one part of an aggregate. */
    @Nullable
    RexNode stored(RexNode measure, BoundAggregate.Part part) {
        RexNode partial = PartialAggregates.partial(measure, part);
        Integer column = layout.partColumns.get(partial);
        return column == null || (query.padded && !ignoresPadding(measure)) ? null : translator.hold(partial, column);
    }

    /** Whether a row that a left join has padded adds nothing to an aggregate, just as the NULL in its partial result does. */
    private boolean ignoresPadding(RexNode measure) {
        List<RexNode> variables =
                Rex.operands(measure).subList(0, AggregateNode.callOf(measure).argumentCount()).stream()
                        .filter(each -> Rex.valueOf(each) == null)
                        .toList();
        return !variables.isEmpty() && variables.stream().allMatch(query::followsPadding);
    }

    /** One part of an aggregate that has no FILTER. */
    @Nullable
    RexNode of(RexNode measure, BoundAggregate.Part part) {
        RexNode stored = stored(measure, part);
        if (stored != null || measure.nodeCount() > MAX_NODES) {
            return stored;
        }
        List<RexNode> arguments = Rex.operands(measure);
        if (arguments.isEmpty()) {
            return part.partial().has(BoundAggregate.Trait.COUNT) ? weight() : null;
        }
        RexNode argument = arguments.get(0);
        if (arguments.stream().skip(1).anyMatch(each -> Rex.valueOf(each) == null)) {
            return null;
        }
        if (part.partial().has(BoundAggregate.Trait.COUNT)) {
            return arguments.size() == 1 ? count(Rex.operand(PartialAggregates.partial(measure, part), 0)) : null;
        }
        if (isExactSum(measure, part)) {
            RexNode total = part.partial().parameterTypes().get(0).layout() == Layout.LONG ? total(argument) : null;
            return total == null ? null : Rex.retype(total, part.partial().resultType());
        }
        return ofBranch(measure, part, argument);
    }

    /** The total of the argument, if the part is one of several into which a sum of 128-bit values is split. */
    @Nullable
    RexNode wideTotal(RexNode measure, BoundAggregate.Part part) {
        if (!isExactSum(measure, part) || measure.nodeCount() > MAX_NODES) {
            return null;
        }
        RexNode argument = Rex.operand(measure, 0);
        RexNode finished = finishedSum(argument);
        return Rex.type(argument).layout() != Layout.WIDE ? null : finished != null ? finished : total(argument);
    }

    private static boolean isExactSum(RexNode measure, BoundAggregate.Part part) {
        return part.subtracts() && isSum(measure) && !part.partial().has(BoundAggregate.Trait.COUNT);
    }

    /** Whether the aggregate is SUM or AVG, or a partial sum that one of those was split into. */
    private static boolean isSum(RexNode measure) {
        BoundAggregate function = AggregateNode.callOf(measure).function();
        return function.has(BoundAggregate.Trait.SUM)
                || function.has(BoundAggregate.Trait.AVERAGE)
                || PARTIAL_SUMS.contains(function.name());
    }

    /** The part as it would be if the aggregate's first argument were one branch of a CASE. */
    private @Nullable RexNode ofBranch(RexNode measure, BoundAggregate.Part part, RexNode branch) {
        DataType type = part.partial().resultType();
        if (Rex.isNullConstant(branch)) {
            return Rex.nullOf(type);
        }
        if (isSum(measure) && isFloatingZero(branch)) {
            return Rex.constant(new Value(type, 0.0));
        }
        BoundAggregate partial = part.partial();
        if (part.input() == null && (partial.has(BoundAggregate.Trait.MIN) || partial.has(BoundAggregate.Trait.MAX))) {
            if (isConstantInGroup(branch)) {
                return Rex.retype(translator.translate(branch), type);
            }
            // A CASE may widen its branch, which leaves the stored representation as it is.
            RexNode narrower = typeResolver.aggregate(partial.name(), branch);
            RexNode stored = stored(narrower, onlyPart(narrower));
            if (stored != null) {
                return Rex.retype(stored, type);
            }
            RexNode derived = extremeThrough(branch, partial.name());
            if (derived != null) {
                return Rex.retype(derived, type);
            }
        }
        List<RexNode> arguments = new ArrayList<>(Rex.operands(measure));
        arguments.set(0, branch);
        RexNode stored = stored(Rex.withOperands(measure, arguments), part);
        if (stored == null && isSum(measure) && hasDefault(branch) && isFloatingZero(Rex.operand(branch, 1))) {
            assumesRows = true;
            RexNode ofValues = ofBranch(measure, part, Rex.operand(branch, 0));
            return ofValues == null ? null : Rex.coalesce(List.of(ofValues, Rex.constant(new Value(type, 0.0))), type);
        }
        return stored != null ? stored : byCase(branch, type, each -> ofBranch(measure, part, each));
    }

    private static boolean isFloatingZero(RexNode expression) {
        Value constant = Rex.valueOf(expression);
        return constant != null && constant.payload() instanceof Double value && value == 0;
    }

    /** The group's minimum or maximum of a call that keeps the order of its first operand, as {@code ms / 1000} does. */
    private @Nullable RexNode extremeThrough(RexNode call, String aggregate) {
        if (!keepsOrder(call)) {
            return null;
        }
        List<RexNode> operands = new ArrayList<>(Rex.operands(call));
        RexNode inner = typeResolver.aggregate(aggregate, operands.get(0));
        RexNode extreme = of(inner, onlyPart(inner));
        if (extreme == null) {
            return null;
        }
        operands.set(0, Rex.retype(extreme, Rex.type(operands.get(0))));
        return Rex.withOperands(call, operands);
    }

    /** Whether a call never decreases as its first operand grows, and neither fails nor gives NULL for any value of it. */
    private boolean keepsOrder(RexNode call) {
        List<RexNode> operands = Rex.operands(call);
        ExactArithmetic.Operation operation = arithmetic.operationOf(call);
        if (operands.size() == 1) {
            boolean converts = Rex.calls(call, BoundScalar.Trait.CAST) || Rex.calls(call, BoundScalar.Trait.COERCION);
            return operation == ExactArithmetic.Operation.CONVERT
                    || (converts
                            && Rex.type(call).is(TypeKind.DOUBLE)
                            && Rex.type(operands.get(0)).isInteger());
        }
        Value constant = operands.size() == 2 ? Rex.valueOf(operands.get(1)) : null;
        if (constant == null || !(constant.payload() instanceof Number number)) {
            return false;
        }
        return operation == null
                ? Rex.calls(call, "divide") && number instanceof Double divisor && divisor >= 1 && !divisor.isInfinite()
                : operation != ExactArithmetic.Operation.MULTIPLY || number.doubleValue() > 0;
    }

    /** Applies {@code ofBranch} to each branch of a CASE whose conditions are constant in the group. */
    private @Nullable RexNode byCase(RexNode expression, DataType type, Function<RexNode, @Nullable RexNode> ofBranch) {
        if (!isCaseOnKeys(expression)) {
            return null;
        }
        List<RexNode> operands = new ArrayList<>();
        for (RexNode operand : Rex.operands(expression)) {
            RexNode result =
                    isCondition(expression, operands.size()) ? translator.translate(operand) : ofBranch.apply(operand);
            if (result == null) {
                return null;
            }
            operands.add(result);
        }
        return Rex.caseWhen(operands, type);
    }

    private boolean isCaseOnKeys(RexNode expression) {
        return Rex.op(expression) == Op.Logic.CASE
                && IntStream.range(0, Rex.operands(expression).size())
                        .filter(place -> isCondition(expression, place))
                        .allMatch(place -> isConstantInGroup(Rex.operand(expression, place)));
    }

    private static boolean isCondition(RexNode caseWhen, int place) {
        return place % 2 == 0 && place < Rex.operands(caseWhen).size() - 1;
    }

    private boolean isConstantInGroup(RexNode expression) {
        return translator.missing(expression) == null;
    }

    /** The table rows in the group. A padded row has none. */
    private @Nullable RexNode tableRows() {
        RexNode all = typeResolver.aggregate("count");
        RexNode partial = PartialAggregates.partial(all, onlyPart(all));
        Integer column = layout.partColumns.get(partial);
        return column == null ? null : translator.hold(partial, column);
    }

    /** How many of the query's rows one row of the view stands for. A padded row stands for itself. */
    private @Nullable RexNode weight() {
        return ifPadded(tableRows(), Rex.constant(Value.bigint(1)));
    }

    private @Nullable RexNode ifPadded(@Nullable RexNode count, RexNode instead) {
        return count == null || !query.padded ? count : Rex.coalesce(List.of(count, instead), DataType.BIGINT);
    }

    private static BoundAggregate.Part onlyPart(RexNode measure) {
        return PartialAggregates.rollupOf(measure).parts().get(0);
    }

    /** The number of the group's rows in which a term is not NULL. */
    private @Nullable RexNode count(RexNode term) {
        RexNode measure = typeResolver.aggregate("count", term);
        RexNode stored = isNeverNull(term) ? tableRows() : null;
        stored = stored == null ? stored(measure, onlyPart(measure)) : stored;
        if (stored != null) {
            return ifPadded(stored, NO_ROWS);
        }
        if (isConstantInGroup(term)) {
            return choose(Conditions.isNull(translator.translate(term)), NO_ROWS, weight());
        }
        List<RexNode> operands = Rex.operands(term);
        if (hasDefault(term)) {
            return choose(Conditions.isNull(translator.translate(operands.get(1))), count(operands.get(0)), weight());
        }
        if (arithmetic.operationOf(term) == null) {
            return byCase(term, DataType.BIGINT, this::count);
        }
        if (operands.size() == 1) {
            return count(operands.get(0));
        }
        int uniform = isUniform(operands.get(0)) ? 0 : 1;
        RexNode allOrNone = isUniform(operands.get(uniform)) ? count(operands.get(uniform)) : null;
        return allOrNone == null ? null : choose(isZero(allOrNone), NO_ROWS, count(operands.get(1 - uniform)));
    }

    private static RexNode isZero(RexNode count) {
        return Conditions.compare(Comparison.EQUAL, count, NO_ROWS);
    }

    private static @Nullable RexNode choose(RexNode condition, @Nullable RexNode then, @Nullable RexNode otherwise) {
        return then == null || otherwise == null
                ? null
                : Rex.caseWhen(List.of(condition, then, otherwise), Rex.type(otherwise));
    }

    /** Whether the term is {@code coalesce(x, default)}, with a default that is constant in the group and safe to compute for all rows. */
    private boolean hasDefault(RexNode term) {
        return Rex.op(term) == Op.Logic.COALESCE
                && Rex.operands(term).size() == 2
                && isConstantInGroup(Rex.operand(term, 1))
                && !Fallibility.canFail(Rex.operand(term, 1));
    }

    /** Whether the term is a column that is NULL in none of the table rows that the query reads. */
    private boolean isNeverNull(RexNode term) {
        int number = Rex.columnOf(term);
        if (number < 0 || QueryForm.isForeign(number)) {
            return false;
        }
        return query.isDeclaredNotNull(term)
                || query.conjuncts.stream().anyMatch(each -> Conditions.rejectsNulls(each, other -> other == number));
    }

    /** Whether the term is NULL in all of a group's rows or in none. */
    private boolean isUniform(RexNode term) {
        if (isNeverNull(term) || isConstantInGroup(term)) {
            return true;
        }
        if (hasDefault(term) && Rex.valueOf(Rex.operand(term, 1)) != null) {
            return true;
        }
        return (hasDefault(term) || isCaseOnKeys(term) || arithmetic.operationOf(term) != null)
                && Rex.operands(term).stream().allMatch(this::isUniform);
    }

    /** The sum of an exact term over the group, as a LARGEINT without the decimal point. It is NULL if the term always is. */
    private @Nullable RexNode total(RexNode term) {
        if (Rex.isNullConstant(term)) {
            return Rex.nullOf(DataType.LARGEINT);
        }
        if (!arithmetic.hasSmallTotals(term)) {
            return null;
        }
        RexNode stored = storedTotal(term);
        if (stored != null) {
            return Rex.retype(stored, DataType.LARGEINT);
        }
        assumesRows |= isConstantInGroup(term) || hasDefault(term);
        if (isConstantInGroup(term)) {
            return isZeroConstant(term) ? unscaled(term) : times(translator.translate(term), weight());
        }
        List<RexNode> operands = Rex.operands(term);
        if (hasDefault(term)) {
            return totalWithDefault(operands.get(0), translator.translate(operands.get(1)));
        }
        ExactArithmetic.Operation operation = arithmetic.operationOf(term);
        if (operation == null) {
            return byCase(term, DataType.LARGEINT, this::total);
        }
        return switch (operation) {
            case CONVERT -> scaled(total(operands.get(0)), term, 0);
            case NEGATE -> call("subtract", unscaled(NO_ROWS), total(operands.get(0)));
            case ADD -> call("add", addend(term, 0), addend(term, 1));
            case SUBTRACT -> call("subtract", addend(term, 0), addend(term, 1));
            case MULTIPLY -> {
                int factor = isConstantInGroup(operands.get(0)) ? 0 : 1;
                yield isConstantInGroup(operands.get(factor))
                        ? times(translator.translate(operands.get(factor)), total(operands.get(1 - factor)))
                        : null;
            }
        };
    }

    private @Nullable RexNode storedTotal(RexNode term) {
        RexNode sum = typeResolver.aggregate("sum", term);
        List<RexNode> parts = new ArrayList<>();
        for (BoundAggregate.Part part : PartialAggregates.rollupOf(sum).parts()) {
            RexNode stored = stored(sum, part);
            if (stored == null) {
                return finishedSum(term);
            }
            parts.add(stored);
        }
        return parts.size() == 1 ? parts.get(0) : PartialAggregates.finish(sum, parts);
    }

    /** The column of a refreshed view that holds the final sum of a 128-bit term, whose parts it does not store. */
    private @Nullable RexNode finishedSum(RexNode term) {
        RexNode sum = typeResolver.aggregate("sum", term);
        Integer column = layout.finishedColumns.get(sum);
        return column == null || Rex.type(term).layout() != Layout.WIDE || !query.followsPadding(term)
                ? null
                : translator.hold(sum, column);
    }

    /** The total of one operand of a sum or difference, over just the rows in which the other is not NULL. */
    private @Nullable RexNode addend(RexNode sum, int side) {
        RexNode own = Rex.operand(sum, side);
        RexNode other = Rex.operand(sum, 1 - side);
        // If the other operand is NULL in all the rows, so is its total, and with it the result.
        RexNode total = isUniform(other)
                ? total(own)
                : isConstantInGroup(own) ? times(translator.translate(own), count(other)) : null;
        return scaled(total, sum, side);
    }

    private @Nullable RexNode totalWithDefault(RexNode term, RexNode fallback) {
        RexNode total = total(term);
        RexNode ofFallback = isZeroConstant(fallback)
                ? unscaled(fallback)
                : times(fallback, call("subtract", weight(), count(term)));
        if (total == null || ofFallback == null) {
            return null;
        }
        // Either total may be NULL, and the result is NULL only if both are.
        List<RexNode> either = isZeroConstant(fallback)
                ? List.of(total, ofFallback)
                : List.of(typeResolver.call("add", total, ofFallback), total, ofFallback);
        return Rex.coalesce(either, DataType.LARGEINT);
    }

    /** Moves the total of one of a call's operands to the call's scale. */
    private @Nullable RexNode scaled(@Nullable RexNode total, RexNode call, int operand) {
        BigInteger factor = ExactArithmetic.scaleFactor(call, operand);
        return factor.equals(BigInteger.ONE) ? total : times(Rex.constant(Value.integer(factor)), total);
    }

    private @Nullable RexNode times(RexNode factor, @Nullable RexNode amount) {
        if (amount == null) {
            return null;
        }
        Value constant = Rex.valueOf(factor);
        return constant != null && Long.valueOf(1).equals(constant.payload())
                ? unscaled(amount)
                : typeResolver.call("multiply", unscaled(factor), unscaled(amount));
    }

    private static boolean isZeroConstant(RexNode expression) {
        Value value = Rex.valueOf(expression);
        return value != null && Long.valueOf(0).equals(value.payload());
    }

    private RexNode unscaled(RexNode value) {
        return Rex.type(value).layout() == Layout.WIDE
                ? Rex.retype(value, DataType.LARGEINT)
                : typeResolver.coerce(Rex.retype(value, DataType.BIGINT), DataType.LARGEINT);
    }

    private @Nullable RexNode call(String operator, @Nullable RexNode left, @Nullable RexNode right) {
        return left == null || right == null ? null : typeResolver.call(operator, left, right);
    }
}
