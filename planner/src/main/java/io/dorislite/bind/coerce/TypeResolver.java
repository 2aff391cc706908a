package io.dorislite.bind.coerce;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.eval.Comparison;
import io.dorislite.function.Argument;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Environment;
import io.dorislite.function.builtin.Functions;
import io.dorislite.function.cast.Casts;
import io.dorislite.function.cast.Coercions;
import io.dorislite.function.cast.DocumentNumbers;
import io.dorislite.function.cast.Strictness;
import io.dorislite.plan.Op;
import io.dorislite.plan.Rex;
import io.dorislite.sql.ast.Position;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Resolves function overloads, and inserts the implicit conversions that Doris's coercion rules require. */
public final class TypeResolver {
    private final Environment environment;
    private final Set<BoundScalar.Trait> traits = EnumSet.noneOf(BoundScalar.Trait.class);
    private int localTimeConversions;
    private int ambiguousNows;
    private BitSet instantNows = new BitSet(0);

    public TypeResolver(Environment environment) {
        this.environment = environment;
    }

    public TypeResolver inZone(ZoneId zone) {
        return new TypeResolver(new Environment(zone, environment.now(), environment.database(), environment.user()));
    }

    public ZoneId zone() {
        return environment.zone();
    }

    public Set<BoundScalar.Trait> traits() {
        return traits;
    }

    /** Sets the ordinals of the ambiguous calls of {@code now()} to read as instants, as chosen by {@code InstantReadings}. */
    public void readNowsAsInstants(BitSet ordinals) {
        instantNows = ordinals;
    }

    /**
     * Counts a call of {@code now()} in the hour that repeats when daylight saving ends. Returns its value, as an instant if
     * {@link #readNowsAsInstants} selected this call, and otherwise as a local time.
     */
    RexNode ambiguousNow(Value now) {
        return Rex.constant(instantNows.get(ambiguousNows++) ? now.preferringInstant() : now);
    }

    public int ambiguousNows() {
        return ambiguousNows;
    }

    void countLocalTimeConversion() {
        localTimeConversions++;
    }

    /** How many times a DATETIME has been interpreted as an instant, by a conversion or inside a function. */
    public int localTimeConversions() {
        return localTimeConversions;
    }

    public static Argument argument(RexNode expression) {
        return new Argument(Rex.type(expression), Rex.valueOf(expression));
    }

    public RexNode call(String name, RexNode... arguments) {
        return call(name, List.of(arguments));
    }

    public RexNode call(String name, List<RexNode> arguments) {
        BoundScalar function = Functions.scalar(
                name, arguments.stream().map(TypeResolver::argument).toList(), environment);
        return InstantArguments.call(this, name, function, arguments);
    }

    /** Calls a function that was resolved for these arguments. */
    RexNode callResolved(BoundScalar function, List<RexNode> arguments) {
        List<DataType> types = function.parameterTypes();
        boolean exact = function.has(BoundScalar.Trait.PASSES_VALUES);
        return apply(function, exact ? coerce(arguments, types) : operands(arguments, types));
    }

    public BoundAggregate resolveAggregate(String name, List<RexNode> arguments) {
        return Functions.aggregate(
                name, arguments.stream().map(TypeResolver::argument).toList(), environment);
    }

    public RexNode aggregate(String name, RexNode... arguments) {
        BoundAggregate function = resolveAggregate(name, List.of(arguments));
        return Rex.aggregate(function, operands(List.of(arguments), function.parameterTypes()));
    }

    /** Builds an explicit CAST, which gives NULL for a value that does not convert. */
    public RexNode cast(RexNode given, DataType type) {
        RexNode operand = InstantArguments.settledFor(given, type);
        if (Rex.type(operand).is(TypeKind.NULL)) {
            return Rex.nullOf(type);
        }
        return isFree(Rex.type(operand), type)
                ? Rex.retype(operand, type)
                : apply(Casts.cast(Rex.type(operand), type, environment), List.of(operand));
    }

    /** Builds a cast that raises an error where {@link #cast} gives NULL. */
    public RexNode strictCast(RexNode given, DataType type) {
        RexNode operand = InstantArguments.settledFor(given, type);
        return Casts.alwaysFits(Rex.type(operand), type)
                ? cast(operand, type)
                : apply(Casts.strict(Rex.type(operand), type, environment), List.of(operand));
    }

    /** Builds an implicit conversion, which either preserves the value or raises an error. */
    public RexNode coerce(RexNode operand, DataType type) {
        return coerce(operand, type, Strictness.EXACT);
    }

    private RexNode coerce(RexNode given, DataType type, Strictness strictness) {
        RexNode operand = InstantArguments.readFor(given, type);
        DataType from = Rex.type(operand);
        if (from.equals(type)) {
            return operand;
        }
        if (from.is(TypeKind.DATE) && type.is(TypeKind.TIMESTAMPTZ)) {
            // Converts by way of DATETIME, because Conditions can remove each of these two conversions from a
            // comparison with constants, which lets the comparison prune.
            return coerce(coerce(operand, DataType.datetime(0)), type);
        }
        if (from.is(TypeKind.NULL)) {
            return Rex.nullOf(type);
        }
        if (isFree(from, type)) {
            return Rex.retype(operand, type);
        }
        if (from.isDocument() && type.is(TypeKind.DOUBLE) && strictness == Strictness.NEAREST_DOUBLE) {
            RexNode read = apply(DocumentNumbers.reading(from), List.of(operand));
            return apply(DocumentNumbers.requiring(memberKey(operand)), List.of(read));
        }
        return apply(Casts.coerce(from, type, strictness, environment), List.of(operand));
    }

    /** The constant key of {@code document[key]}, or null for any other expression. */
    private static @Nullable String memberKey(RexNode expression) {
        return Rex.calls(expression, BoundScalar.Trait.SUBSCRIPT)
                ? argument(Rex.operand(expression, 1)).constantText()
                : null;
    }

    /** Converts a function's arguments to its parameter types. Unlike {@link #coerce}, this may round to the nearest DOUBLE. */
    public List<RexNode> operands(List<RexNode> arguments, List<DataType> types) {
        return IntStream.range(0, arguments.size())
                .mapToObj(i -> coerce(arguments.get(i), types.get(i), Strictness.NEAREST_DOUBLE))
                .toList();
    }

    public List<RexNode> coerce(List<RexNode> operands, List<DataType> types) {
        return IntStream.range(0, operands.size())
                .mapToObj(i -> coerce(operands.get(i), types.get(i)))
                .toList();
    }

    private static boolean isFree(DataType from, DataType type) {
        return from.equals(type) || (from.layout() == type.layout() && Casts.keepsPayload(from, type));
    }

    RexNode apply(BoundScalar function, List<RexNode> arguments) {
        traits.addAll(function.traits());
        if (function.resultType().is(TypeKind.TIMESTAMPTZ) && function.shift() != null) {
            localTimeConversions++;
        }
        return Rex.call(function.has(BoundScalar.Trait.READS_ZONE) ? withZoneInName(function) : function, arguments);
    }

    /** Appends the zone to the function's name. Calls are compared by name, and a view must not match a query in another zone. */
    private BoundScalar withZoneInName(BoundScalar function) {
        return new BoundScalar(
                function.name() + "[" + environment.zone().normalized() + "]",
                function.parameterTypes(),
                function.resultType(),
                function.traits(),
                function.kernels(),
                function.granularity(),
                function.shift());
    }

    /** Converts the expressions to their common type. */
    public List<RexNode> unify(List<RexNode> expressions) {
        DataType common = Coercions.common(Rex.types(expressions));
        return expressions.stream().map(each -> coerce(each, common)).toList();
    }

    /** As {@link #unify}, but text is converted to the numeric or date type of the other expressions. */
    public List<RexNode> unifyByValue(List<RexNode> expressions) {
        DataType common = Coercions.commonByValue(
                expressions.stream().map(TypeResolver::argument).toList());
        return expressions.stream().map(each -> coerce(each, common)).toList();
    }

    public RexNode condition(RexNode expression) {
        return coerce(expression, DataType.BOOLEAN);
    }

    public Comparisons comparisons() {
        return new Comparisons(this, environment);
    }

    public RexNode compare(Comparison comparison, RexNode left, RexNode right) {
        return comparisons().compare(comparison, left, right);
    }

    /** The value to fill into a placeholder for a new constant, or null if that constant would need a different plan. */
    public @Nullable Value valueFor(Op.Placeholder placeholder, Value constant) {
        Value value = comparisons().comparedValue(placeholder.compared(), constant);
        return value != null && value.type().equals(placeholder.sample().type()) ? value : null;
    }

    /** As {@link #requireComparable}, for a value that is sorted or grouped through {@link ValueKeys}, as a MAP can be too. */
    public static RexNode requireKey(RexNode expression, String use) {
        return Rex.type(expression).isSketch() ? requireComparable(expression, use) : expression;
    }

    /** Returns the expression, or throws if its type cannot be compared. The error says "cannot be" followed by {@code use}. */
    public static RexNode requireComparable(RexNode expression, String use) {
        if (!Rex.type(expression).isComparable()) {
            throw ErrorCode.TYPE_MISMATCH.exception("A value of type " + Rex.type(expression) + " cannot be " + use
                    + "; apply a function such as "
                    + (Rex.type(expression).isSketch()
                            ? "bitmap_count, hll_cardinality or quantile_percent"
                            : "element_at or map_entries")
                    + " first");
        }
        return expression;
    }

    /**
     * Runs a step of binding, and adds the position in the SQL text to any error. If the message has the form "problem; remedy", the
     * position goes before the semicolon.
     */
    public static <T> T at(Position position, Supplier<T> step) {
        try {
            return step.get();
        } catch (DatabaseException e) {
            String message = String.valueOf(e.getMessage());
            int remedy = message.contains("; ") ? message.indexOf("; ") : message.length();
            throw e.code().exception(message.substring(0, remedy) + position.at() + message.substring(remedy), e);
        }
    }
}
