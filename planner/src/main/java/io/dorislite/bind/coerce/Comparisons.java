package io.dorislite.bind.coerce;

import static java.util.Objects.requireNonNull;

import io.dorislite.error.ErrorCode;
import io.dorislite.exec.eval.Comparison;
import io.dorislite.function.Argument;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Environment;
import io.dorislite.function.cast.Casts;
import io.dorislite.function.cast.Coercions;
import io.dorislite.function.cast.ComparisonKeys;
import io.dorislite.function.cast.ComparisonPlan;
import io.dorislite.function.cast.NaturalTypes;
import io.dorislite.function.cast.NearestValue;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.Op;
import io.dorislite.plan.Placeholders;
import io.dorislite.plan.Rex;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import io.dorislite.type.value.ValueSet;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Binds comparisons, converting their operands as the {@link ComparisonPlan} for the two types prescribes. */
public final class Comparisons {
    private final TypeResolver typeResolver;
    private final Environment environment;
    private final ZoneId zone;

    Comparisons(TypeResolver typeResolver, Environment environment) {
        this.typeResolver = typeResolver;
        this.environment = environment;
        zone = environment.zone();
    }

    RexNode compare(Comparison comparison, RexNode first, RexNode second) {
        RexNode left = typedIfAtCalendarEnd(first, Rex.type(second));
        RexNode right = typedIfAtCalendarEnd(second, Rex.type(first));
        requireComparable(left, right);
        RexNode local = Rex.valueOf(left) != null && Rex.valueOf(right) == null
                ? withConstantLast(comparison.mirrored(), right, left)
                : withConstantLast(comparison, left, right);
        if (InstantArguments.mayCompareAsInstants(TypeResolver.argument(left), TypeResolver.argument(right), zone)) {
            return InstantArguments.compare(typeResolver, comparison, left, right, local);
        }
        return InstantArguments.mayCompareAsInstants(TypeResolver.argument(right), TypeResolver.argument(left), zone)
                ? InstantArguments.compare(typeResolver, comparison.mirrored(), right, left, local)
                : local;
    }

    /**
     * A string or integer constant may denote a time that the other operand's type cannot hold in this zone, as a TIMESTAMPTZ
     * cannot hold '9999-12-31 23:59:59' in New York. Such a constant is converted to its own natural type, and compared as
     * that.
     */
    private RexNode typedIfAtCalendarEnd(RexNode operand, DataType other) {
        DataType type = Rex.type(operand);
        if (Rex.valueOf(operand) == null || !other.isDated() || !(type.isString() || type.isInteger())) {
            return operand;
        }
        DataType spelled = NaturalTypes.datedType(TypeResolver.argument(operand));
        if (spelled.is(TypeKind.TIMESTAMPTZ) == other.is(TypeKind.TIMESTAMPTZ) || converts(operand, other)) {
            return operand;
        }
        return converts(operand, spelled) ? typeResolver.coerce(operand, spelled) : operand;
    }

    private boolean converts(RexNode constant, DataType type) {
        return !Casts.cast(Rex.type(constant), type, environment)
                .evaluate(List.of(requireNonNull(Rex.valueOf(constant))))
                .isNull();
    }

    private void requireComparable(RexNode left, RexNode right) {
        Argument first = TypeResolver.argument(TypeResolver.requireComparable(left, "compared"));
        Argument second = TypeResolver.argument(TypeResolver.requireComparable(right, "compared"));
        if (!first.type().equals(second.type())) {
            Coercions.comparison(first, second);
            ComparisonKeys.requireReadable(first, second.type(), zone);
            ComparisonKeys.requireReadable(second, first.type(), zone);
        }
    }

    private RexNode withConstantLast(Comparison comparison, RexNode first, RexNode second) {
        boolean isNull = Rex.isNullConstant(second);
        // A JSON null is read as SQL NULL, so `document <=> NULL` needs the document to be converted first.
        boolean readsDocument =
                Rex.type(first).isDocument() && ComparisonPlan.isRead(Rex.type(first), Rex.type(second));
        if (isNull && !(readsDocument && comparison == Comparison.NOT_DISTINCT)) {
            return Conditions.compare(comparison, first, second);
        }
        ComparisonPlan plan = ComparisonPlan.of(
                TypeResolver.argument(first), isNull ? Argument.of(Rex.type(second)) : TypeResolver.argument(second));
        return switch (plan.method()) {
            case CONVERT, READ ->
                Conditions.compare(
                        comparison, operand(first, second, comparison, plan), operand(second, first, comparison, plan));
            case NEAREST_VALUE ->
                withNearest(
                        comparison,
                        typeResolver.coerce(first, plan.type()),
                        NearestValue.of(requireNonNull(Rex.valueOf(second)), plan.type(), environment));
            case KEYS -> byKeys(comparison, first, second);
        };
    }

    private RexNode operand(RexNode operand, RexNode other, Comparison comparison, ComparisonPlan plan) {
        DataType type = Rex.type(operand);
        // An operand that is compared with a constant keeps the ordinary conversion to TIMESTAMPTZ, because Conditions
        // can turn that comparison into a range of the operand, which prunes.
        if (type.isDated()
                && !type.is(TypeKind.TIMESTAMPTZ)
                && plan.type().is(TypeKind.TIMESTAMPTZ)
                && (Rex.valueOf(operand) != null || Rex.valueOf(other) == null)) {
            return instant(operand, plan.type());
        }
        return plan.method() == ComparisonPlan.Method.READ && ComparisonPlan.isRead(type, Rex.type(other))
                ? typeResolver.apply(
                        ComparisonKeys.reading(type, plan.type(), orders(comparison), zone), List.of(operand))
                : typeResolver.coerce(operand, plan.type());
    }

    /** Converts a DATE or DATETIME to an instant for a comparison. Unlike an implicit conversion, this never fails. */
    RexNode instant(RexNode time, DataType type) {
        RexNode converted = typeResolver.coerce(time, type);
        if (Rex.valueOf(converted) != null) {
            return converted;
        }
        RexNode local = Rex.type(time).is(TypeKind.DATE) ? typeResolver.coerce(time, DataType.datetime(0)) : time;
        return typeResolver.apply(ComparisonKeys.instant(Rex.type(local), type, zone), List.of(local));
    }

    private static RexNode withNearest(Comparison comparison, RexNode operand, NearestValue nearest) {
        RexNode value = Rex.constant(nearest.value());
        if (nearest.order() == 0) {
            return Conditions.compare(comparison, operand, value);
        }
        RexNode below =
                Conditions.compare(nearest.order() > 0 ? Comparison.LESS : Comparison.LESS_OR_EQUAL, operand, value);
        return switch (comparison) {
            case EQUAL -> Conditions.inRanges(operand, ValueSet.NONE);
            case NOT_EQUAL -> Conditions.inRanges(operand, ValueSet.NOT_NULL);
            case NOT_DISTINCT -> Conditions.FALSE;
            case LESS, LESS_OR_EQUAL -> below;
            case GREATER, GREATER_OR_EQUAL -> Conditions.not(below);
        };
    }

    private RexNode byKeys(Comparison comparison, RexNode left, RexNode right) {
        DataType leftType = Rex.type(left);
        DataType rightType = Rex.type(right);
        boolean orders = orders(comparison);
        if (orders && leftType.isNumeric() && rightType.isNumeric()) {
            RexNode order = typeResolver.apply(ComparisonKeys.order(leftType, rightType), List.of(left, right));
            return Conditions.compare(comparison, order, Rex.constant(new Value(DataType.TINYINT, 0L)));
        }
        Value constant = Rex.valueOf(right);
        Double bound = orders && constant != null && rightType.isNumeric() && ComparisonPlan.isRead(leftType, rightType)
                ? ComparisonKeys.asBound(constant)
                : null;
        if (bound != null) {
            RexNode read = typeResolver.apply(ComparisonKeys.readingBeside(leftType, bound), List.of(left));
            return Conditions.compare(comparison, read, Rex.constant(new Value(DataType.DOUBLE, bound)));
        }
        return Conditions.compare(comparison, key(left, rightType, true, orders), key(right, leftType, false, orders));
    }

    private RexNode key(RexNode operand, DataType other, boolean isLeft, boolean orders) {
        DataType type = Rex.type(operand);
        if (isPlacedAmong(other, type)) {
            return typeResolver.coerce(operand, ComparisonKeys.INTEGER_KEY);
        }
        BoundScalar function = isPlacedAmong(type, other)
                ? ComparisonKeys.amongIntegers(type, orders)
                : ComparisonKeys.key(isLeft ? type : other, isLeft ? other : type, isLeft, orders, zone);
        return typeResolver.apply(function, List.of(operand));
    }

    private static boolean isPlacedAmong(DataType type, DataType integer) {
        return integer.isInteger()
                && integer.layout() == Layout.LONG
                && (type.isFloating() || type.isString() || type.isDocument());
    }

    /** The keys by which INTERSECT and EXCEPT match the columns of their two sides. Keys are equal where {@code <=>} holds. */
    public List<RexNode> matchKeys(List<RexNode> columns, List<DataType> others, boolean isLeft) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> {
                    RexNode column = columns.get(i);
                    DataType left = isLeft ? Rex.type(column) : others.get(i);
                    DataType right = isLeft ? others.get(i) : Rex.type(column);
                    return ComparisonPlan.readsEither(left, right)
                            ? key(column, others.get(i), isLeft, false)
                            : ValueKeys.of(typeResolver.coerce(column, Coercions.common(List.of(left, right))));
                })
                .toList();
    }

    private static boolean orders(Comparison comparison) {
        return comparison != Comparison.EQUAL
                && comparison != Comparison.NOT_EQUAL
                && comparison != Comparison.NOT_DISTINCT;
    }

    /** Binds a comparison with a constant of a cached plan, which becomes an {@link Op.Placeholder}. */
    public RexNode compareWithPlaceholder(Comparison comparison, RexNode left, int index, RexNode constant) {
        Argument compared = TypeResolver.argument(TypeResolver.requireComparable(left, "compared"));
        Value given = Rex.valueOf(constant);
        Value sample = given == null || compared.constant() != null ? null : comparedValue(compared.type(), given);
        if (sample == null) {
            throw new Placeholders.ValuesNeeded();
        }
        return Conditions.compare(
                comparison,
                operand(left, constant, comparison, ComparisonPlan.of(compared, TypeResolver.argument(constant))),
                Rex.make(new Op.Placeholder(index, compared.type(), sample), sample.type(), List.of()));
    }

    /** Converts a constant to the type of its comparison, or returns null if comparing this value needs more than a conversion. */
    @Nullable
    Value comparedValue(DataType compared, Value constant) {
        if (constant.isNull()
                || InstantArguments.mayCompareAsInstants(Argument.of(compared), Argument.of(constant), zone)) {
            return null;
        }
        ComparisonPlan plan = ComparisonPlan.of(Argument.of(compared), Argument.of(constant));
        DataType type = plan.type();
        if (plan.method() != ComparisonPlan.Method.CONVERT
                && (plan.method() != ComparisonPlan.Method.READ || !ComparisonPlan.isRead(compared, constant.type()))) {
            return null;
        }
        if (constant.type().equals(type)) {
            return constant;
        }
        if (constant.type().isString() && type.isString()) { // ComparisonPlan has checked that it fits.
            return new Value(type, constant.payload());
        }
        Value value = Rex.valueOf(typeResolver.coerce(Rex.constant(constant), type));
        return value == null || value.isNull() ? null : value;
    }

    /** Compares row values lexicographically: the first field that differs decides. */
    public RexNode compareRows(Comparison comparison, List<RexNode> left, List<RexNode> right) {
        if (left.size() != right.size()) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "Cannot compare " + left.size() + " column(s) with " + right.size() + " column(s)");
        }
        if (left.size() == 1) {
            return compare(comparison, left.get(0), right.get(0));
        }
        RexNode rest = compareRows(comparison, left.subList(1, left.size()), right.subList(1, right.size()));
        Function<Comparison, RexNode> first = operator -> compare(operator, left.get(0), right.get(0));
        return switch (comparison) {
            case EQUAL, NOT_DISTINCT -> Conditions.and(first.apply(comparison), rest);
            case NOT_EQUAL -> Conditions.or(List.of(first.apply(comparison), rest));
            case LESS, LESS_OR_EQUAL ->
                Conditions.or(
                        List.of(first.apply(Comparison.LESS), Conditions.and(first.apply(Comparison.EQUAL), rest)));
            case GREATER, GREATER_OR_EQUAL -> compareMirrored(comparison, left, right);
        };
    }

    private RexNode compareMirrored(Comparison comparison, List<RexNode> first, List<RexNode> second) {
        return compareRows(comparison.mirrored(), second, first);
    }
}
