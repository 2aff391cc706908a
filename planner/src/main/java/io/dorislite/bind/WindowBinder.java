package io.dorislite.bind;

import static java.util.Objects.requireNonNull;

import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.bind.coerce.ValueKeys;
import io.dorislite.catalog.Names;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.exec.eval.Comparison;
import io.dorislite.exec.window.Frame;
import io.dorislite.exec.window.WindowCall;
import io.dorislite.function.builtin.Functions;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.Op;
import io.dorislite.plan.Rex;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.OrderItem;
import io.dorislite.sql.ast.Window;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.Decimals;
import io.dorislite.type.Layout;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import io.dorislite.vector.SortKey;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Binds one call with an OVER clause to an {@link Op.Window}. */
final class WindowBinder {
    private static final Map<String, WindowCall.Kind> KINDS = Arrays.stream(WindowCall.Kind.values())
            .filter(kind -> kind != WindowCall.Kind.AGGREGATE)
            .collect(Collectors.toMap(kind -> Names.fold(kind.name()), kind -> kind));

    private static final Set<WindowCall.Kind> TAKE_IGNORE_NULLS = Set.of(
            WindowCall.Kind.LAG,
            WindowCall.Kind.LEAD,
            WindowCall.Kind.FIRST_VALUE,
            WindowCall.Kind.LAST_VALUE,
            WindowCall.Kind.NTH_VALUE);

    private static final Map<String, Integer> MONTHS_PER_UNIT = Map.of("month", 1, "quarter", 3, "year", 12);

    /** More months than lie between any two dates. */
    private static final BigDecimal MOST_MONTHS = BigDecimal.valueOf(12 * 10_000);

    private final ExpressionBinder expressions;
    private final TypeResolver typeResolver;
    private final Expression.Call call;
    private final List<RexNode> operands = new ArrayList<>();
    private final List<SortKey> order = new ArrayList<>();

    WindowBinder(ExpressionBinder expressions, Expression.Call call) {
        this.expressions = expressions;
        this.call = call;
        typeResolver = expressions.typeResolver;
    }

    static boolean needsWindow(String name) {
        return KINDS.containsKey(name);
    }

    RexNode bind(Window written) {
        if (expressions.grouped == null) {
            throw CallBinder.invalid(call, "is a window function, which is not allowed in " + expressions.clause);
        }
        Window window = expand(written, expressions.grouped.windows(), 0);
        List<Integer> partition =
                window.partitionBy().stream().map(key -> add(comparable(key))).toList();
        for (OrderItem item : window.orderBy()) {
            order.add(new SortKey(add(comparable(item.expression())), item.descending(), item.nullsFirst()));
        }
        Frame frame = window.frame() == null ? Frame.UP_TO_PEERS : frame(window.frame());
        WindowCall function = needsWindow(call.name()) ? positional(frame, written.ignoresNulls()) : aggregate(frame);
        if (written.ignoresNulls() && !TAKE_IGNORE_NULLS.contains(function.kind())) {
            throw CallBinder.invalid(
                    call, "takes no IGNORE NULLS, which is for lag, lead, first_value, last_value and nth_value");
        }
        if (operands.stream().anyMatch(operand -> Rex.contains(operand, Op.Window.class))) {
            throw CallBinder.invalid(call, "cannot take another window function");
        }
        return Rex.make(new Op.Window(function, partition, List.copyOf(order)), function.type(), operands);
    }

    private Window expand(Window window, Map<String, Window> named, int depth) {
        if (window.base() == null) {
            return window;
        }
        Window base = named.get(Names.fold(window.base()));
        if (base == null || depth > named.size()) {
            throw ErrorCode.UNKNOWN_OBJECT.exception(
                    "Window `" + window.base() + "`" + call.position().at()
                            + (base == null
                                    ? " is not defined" + NameSuggestion.didYouMean(window.base(), named.keySet())
                                    : " extends itself"));
        }
        base = expand(base, named, depth + 1);
        if (!window.partitionBy().isEmpty()
                || (!window.orderBy().isEmpty() && !base.orderBy().isEmpty())) {
            throw CallBinder.invalid(
                    call, "cannot change the PARTITION BY or ORDER BY of window `" + window.base() + "`");
        }
        return new Window(
                null,
                base.partitionBy(),
                window.orderBy().isEmpty() ? base.orderBy() : window.orderBy(),
                window.frame() == null ? base.frame() : window.frame());
    }

    private RexNode comparable(Expression key) {
        return ValueKeys.of(TypeResolver.requireKey(expressions.bind(key), "sorted"));
    }

    private int add(RexNode operand) {
        operands.add(operand);
        return operands.size() - 1;
    }

    private Frame frame(Window.Frame frame) {
        if (frame.rows()) {
            return new Frame(false, rowBound(frame.start()), rowBound(frame.end()));
        }
        List<Window.Bound> bounds = List.of(frame.start(), frame.end());
        if (bounds.stream().allMatch(bound -> bound.offset() == null)) {
            return new Frame(true, rowBound(frame.start()), rowBound(frame.end()));
        }
        if (order.size() != 1) {
            throw CallBinder.invalid(call, "has a RANGE with a distance, which needs exactly one ORDER BY key");
        }
        DataType key = Rex.type(operands.get(order.get(0).column()));
        return new Frame(true, valueBound(frame.start(), key), valueBound(frame.end(), key));
    }

    private Frame.Bound rowBound(Window.Bound bound) {
        if (bound.unit() != null) {
            throw CallBinder.invalid(call, "has an INTERVAL in a ROWS frame; write RANGE");
        }
        long rows = bound.offset() == null ? 0 : wholeNumber(expressions.bind(bound.offset()), 0, "a frame's distance");
        return new Frame.Bound(side(bound), BigDecimal.valueOf(rows), null);
    }

    /** Binds one bound of a RANGE frame. For a date or time key, an offset without a unit is in days. */
    private Frame.Bound valueBound(Window.Bound bound, DataType key) {
        if (bound.offset() == null) {
            return rowBound(bound);
        }
        BigDecimal distance = finiteNumber(Rex.valueOf(expressions.bind(bound.offset())));
        if (!(key.isDated() || key.isNumeric()) || distance == null || distance.signum() < 0) {
            throw CallBinder.invalid(
                    call, "needs a number or a date to order by, and a constant distance of 0 or more");
        }
        if (bound.unit() != null) {
            return intervalBound(side(bound), distance, bound.unit(), key);
        }
        BigDecimal units = switch (key.kind()) {
            case DATETIME, TIMESTAMPTZ -> distance.multiply(BigDecimal.valueOf(Dates.MICROS_PER_DAY));
            case DECIMAL -> distance.movePointRight(key.scale());
            default -> distance;
        };
        return new Frame.Bound(side(bound), units, key.is(TypeKind.TIMESTAMPTZ) ? typeResolver.zone() : null);
    }

    private Frame.Bound intervalBound(Frame.Side side, BigDecimal amount, String unit, DataType key) {
        if (!key.isDated()) {
            throw CallBinder.invalid(call, "needs a date or time to order by, since its frame has an INTERVAL");
        }
        Integer months = MONTHS_PER_UNIT.get(unit);
        if (months != null) {
            if (amount.stripTrailingZeros().scale() > 0) {
                throw CallBinder.invalid(call, "needs a whole number of " + unit + "s as its frame's distance");
            }
            ZoneId calendar =
                    key.is(TypeKind.DATE) ? null : key.is(TypeKind.DATETIME) ? ZoneOffset.UTC : typeResolver.zone();
            return new Frame.Bound(
                    side, amount.multiply(BigDecimal.valueOf(months)).min(MOST_MONTHS), calendar, true);
        }
        Duration length = switch (unit) {
            case "week" -> Duration.ofDays(7);
            case "day" -> Duration.ofDays(1);
            case "hour" -> Duration.ofHours(1);
            case "minute" -> Duration.ofMinutes(1);
            case "second" -> Duration.ofSeconds(1);
            case "millisecond" -> Duration.ofMillis(1);
            default -> Duration.ofNanos(1000);
        };
        BigDecimal micros = amount.multiply(BigDecimal.valueOf(TimeUnit.MICROSECONDS.convert(length)));
        if (key.is(TypeKind.DATE)) {
            return new Frame.Bound(
                    side, micros.divide(BigDecimal.valueOf(Dates.MICROS_PER_DAY), MathContext.DECIMAL128), null);
        }
        return new Frame.Bound(
                side, micros, key.is(TypeKind.TIMESTAMPTZ) && length.toDays() > 0 ? typeResolver.zone() : null);
    }

    private static @Nullable BigDecimal finiteNumber(@Nullable Value constant) {
        if (constant == null || constant.payload() == null || !constant.type().isNumeric()) {
            return null;
        }
        if (constant.payload() instanceof Double number) {
            return Double.isFinite(number) ? Decimals.shortest(number) : null;
        }
        return Decimals.toBigDecimal(constant.type(), constant.payload());
    }

    private static Frame.Side side(Window.Bound bound) {
        return switch (bound.kind()) {
            case UNBOUNDED_PRECEDING, UNBOUNDED_FOLLOWING -> Frame.Side.UNBOUNDED;
            case PRECEDING -> Frame.Side.PRECEDING;
            case CURRENT_ROW -> Frame.Side.CURRENT;
            case FOLLOWING -> Frame.Side.FOLLOWING;
        };
    }

    private WindowCall aggregate(Frame frame) {
        if (!Functions.isAggregate(call.name())) {
            throw ErrorCode.UNKNOWN_FUNCTION.exception(
                    "`" + call.name() + "`" + call.position().at() + " is no aggregate or window function"
                            + NameSuggestion.didYouMean(call.name(), KINDS.keySet()));
        }
        if (!call.orderBy().isEmpty()) {
            throw CallBinder.invalid(call, "takes its order from the OVER clause, and no ORDER BY of its own");
        }
        RexNode bound = CallBinder.aggregateOver(expressions, call);
        Op.Aggregate aggregate = AggregateNode.callOf(bound);
        List<Integer> places =
                AggregateNode.guardedOperands(bound).stream().map(this::add).toList();
        return new WindowCall(
                WindowCall.Kind.AGGREGATE,
                aggregate.function(),
                places.subList(0, aggregate.argumentCount()),
                aggregate.distinct(),
                aggregate.filtered() ? places.get(aggregate.argumentCount()) : -1,
                frame,
                Rex.type(bound),
                1,
                false);
    }

    private WindowCall positional(Frame frame, boolean ignoresNulls) {
        if (call.hasAggregateSyntax()) {
            throw CallBinder.invalid(call, "takes no *, DISTINCT, FILTER or ORDER BY");
        }
        WindowCall.Kind kind = requireNonNull(KINDS.get(call.name()));
        List<RexNode> written = expressions.bind(call.arguments());
        List<RexNode> arguments = switch (kind) {
            case NTILE -> List.of(number(counted(written, 1, 1).get(0), 1, "the number of buckets"));
            case NTH_VALUE -> List.of(counted(written, 2, 2).get(0), number(written.get(1), 1, "the place"));
            case FIRST_VALUE, LAST_VALUE ->
                List.of(
                        counted(written, 1, 2).get(0),
                        number(written.size() > 1 ? written.get(1) : Conditions.FALSE, 0, "whether to skip NULLs"));
            case LAG, LEAD -> shiftArguments(counted(written, 1, 3));
            default -> counted(written, 0, 0);
        };
        DataType type = switch (kind) {
            case PERCENT_RANK, CUME_DIST -> DataType.DOUBLE;
            case ROW_NUMBER, RANK, DENSE_RANK, NTILE -> DataType.BIGINT;
            default -> Rex.type(arguments.get(0));
        };
        // Constants stay among the operands, for EXPLAIN, but the call reads only the other ones as columns.
        List<Integer> places = arguments.stream().map(this::add).toList();
        List<Integer> columns = switch (kind) {
            case FIRST_VALUE, LAST_VALUE, NTH_VALUE -> places.subList(0, 1);
            case LAG, LEAD ->
                isNull(Rex.valueOf(arguments.get(2))) ? places.subList(0, 1) : List.of(places.get(0), places.get(2));
            default -> List.of();
        };
        long last = arguments.isEmpty() ? 1 : constant(arguments.get(kind == WindowCall.Kind.NTILE ? 0 : 1));
        boolean takesFlag = kind == WindowCall.Kind.FIRST_VALUE || kind == WindowCall.Kind.LAST_VALUE;
        return new WindowCall(
                kind,
                null,
                columns,
                false,
                -1,
                frame,
                type,
                takesFlag ? 1 : last,
                ignoresNulls || (takesFlag && last != 0));
    }

    private static boolean isNull(@Nullable Value constant) {
        return constant != null && constant.payload() == null;
    }

    private static long constant(RexNode number) {
        return requireNonNull(Rex.valueOf(number)).asLong();
    }

    private List<RexNode> shiftArguments(List<RexNode> written) {
        RexNode value = written.get(0);
        RexNode otherwise = written.size() > 2 ? written.get(2) : Rex.constant(Value.NULL);
        // If the default of LAG or LEAD is a string constant, convert it to the value's type: dates and numbers are
        // often quoted.
        boolean quoted = Rex.valueOf(otherwise) != null
                && Rex.type(otherwise).isString()
                && !Rex.type(value).isString();
        List<RexNode> values = List.of(value, otherwise);
        List<RexNode> unified = quoted ? typeResolver.unifyByValue(values) : typeResolver.unify(values);
        RexNode distance = written.size() > 1 ? written.get(1) : Rex.constant(Value.bigint(1));
        return List.of(unified.get(0), number(distance, 0, "the distance"), unified.get(1));
    }

    private List<RexNode> counted(List<RexNode> arguments, int least, int most) {
        return CallBinder.counted(call, arguments, least, most);
    }

    private RexNode number(RexNode argument, long least, String what) {
        return Rex.constant(Value.bigint(wholeNumber(argument, least, what)));
    }

    private long wholeNumber(RexNode argument, long least, String what) {
        DataType type = Rex.type(argument);
        if (!(type.isInteger() || type.is(TypeKind.BOOLEAN))
                || type.layout() != Layout.LONG
                || !isAtLeast(argument, least)) {
            throw CallBinder.invalid(call, "needs " + what + " to be a constant whole number of " + least + " or more");
        }
        return constant(argument);
    }

    private boolean isAtLeast(RexNode argument, long least) {
        return typeResolver
                .compare(Comparison.GREATER_OR_EQUAL, argument, Rex.constant(Value.bigint(least)))
                .equals(Conditions.TRUE);
    }
}
