package io.dorislite.function.time;

import static io.dorislite.function.BoundScalar.Trait.DISTINGUISHES_INSTANTS;
import static io.dorislite.function.BoundScalar.Trait.READS_ZONE;
import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.declare.Parameter.DATED;
import static io.dorislite.function.declare.Parameter.INTEGER;
import static io.dorislite.type.Dates.MICROS_PER_DAY;

import io.dorislite.catalog.Names;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.Argument;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Grain;
import io.dorislite.function.Kernel;
import io.dorislite.function.cast.Casts;
import io.dorislite.function.cast.Coercions;
import io.dorislite.function.cast.NaturalTypes;
import io.dorislite.function.cast.TimeConversions;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Library;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.TypeKind;
import io.dorislite.type.WallClock;
import io.dorislite.type.value.Value;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The functions such as {@code minute_floor} that round a time to a multiple of a period, counted from an origin. */
public final class PeriodFunctions {
    private static final long DEFAULT_ORIGIN = Dates.day(1, 1, 1) * MICROS_PER_DAY;
    private static final long FIRST_TIME = Dates.MIN_DAY * MICROS_PER_DAY;

    /** Periods are clamped to these lengths to prevent overflow. One such period already outlasts the calendar. */
    private static final long LONGEST_MONTHS = 12L * (Dates.MAX_YEAR + 2);

    private static final long LONGEST_MICROS = LONGEST_MONTHS * 31 * MICROS_PER_DAY;

    private PeriodFunctions() {}

    public static void declare(Library library) {
        library.topic("Periods of time");
        declare(library, Grain.SECOND, 15, "2024-03-15 17:47:00", "2024-03-15 17:47:15");
        declare(library, Grain.MINUTE, 15, "2024-03-15 17:45:00", "2024-03-15 18:00:00");
        declare(library, Grain.HOUR, 6, "2024-03-15 12:00:00", "2024-03-15 18:00:00");
        declare(library, Grain.DAY, 1, "2024-03-15 00:00:00", "2024-03-16 00:00:00");
        declare(library, Grain.WEEK, 1, "2024-03-11 00:00:00", "2024-03-18 00:00:00");
        declare(library, Grain.MONTH, 6, "2024-01-01 00:00:00", "2024-07-01 00:00:00");
        declare(library, Grain.QUARTER, 1, "2024-01-01 00:00:00", "2024-04-01 00:00:00");
        declare(library, Grain.YEAR, 10, "2021-01-01 00:00:00", "2031-01-01 00:00:00");
    }

    private static void declare(Library library, Grain unit, int period, String floor, String ceiling) {
        String name = Names.fold(unit.name());
        for (boolean up : new boolean[] {false, true}) {
            String suffix = up ? "_ceil" : "_floor";
            library.scalar(name + suffix)
                    .help("Rounds " + (up ? "up" : "down") + " to a multiple of so many " + name
                            + "s, or of one, from an origin or 0001-01-01: `date" + suffix + "(t, INTERVAL n " + unit
                            + ")`.")
                    .example(name + suffix + "('2024-03-15 17:47:09', " + period + ")", up ? ceiling : floor)
                    .takes(DATED)
                    .optionally(INTEGER, DATED)
                    .binds(
                            "datetime",
                            call -> call.arity() == 2 && call.arguments().get(1).isVaryingText()
                                    ? bindText(call, unit, up)
                                    : bind(call, unit, up, call.arity() > 1, call.arity() > 2))
                    .takes(DATED, DATED)
                    .binds("datetime", call -> bind(call, unit, up, false, true));
        }
    }

    /**
     * Binds a call whose second argument is text that is not constant. That argument can be the origin or the period, so each row
     * decides: text that parses as a date is the origin, and any other is the period.
     */
    private static BoundScalar bindText(Call call, Grain unit, boolean up) {
        BoundScalar fromOrigin =
                bind(call.casting(1, DataType.datetime(DataType.MAX_SECOND_DIGITS)), unit, up, false, true);
        DataType type = fromOrigin.resultType();
        BoundScalar byPeriod = bind(call.casting(0, type), unit, up, true, false);
        BoundScalar toOrigin = Casts.cast(DataType.STRING, type, call.environment());
        BoundScalar toPeriod = Casts.coerce(DataType.STRING, call.type(1), call.environment());
        BinaryOperator<Value> fromInstant = fromZonedOrigin(call, type, unit, up);
        Kernel kernel = (arguments, result, rows) -> {
            for (int row = 0; row < rows; row++) {
                Value time = new Value(type, arguments[0].get(row));
                List<Value> text = List.of(new Value(DataType.STRING, arguments[1].get(row)));
                if (NaturalTypes.datedType(Argument.of(text.get(0))).is(TypeKind.TIMESTAMPTZ)) {
                    result.set(row, fromInstant.apply(time, text.get(0)).payload());
                    continue;
                }
                Value origin = toOrigin.evaluate(text);
                Value rounded = origin.isNull()
                        ? byPeriod.evaluate(List.of(time, toPeriod.evaluate(text)))
                        : fromOrigin.evaluate(List.of(time, origin));
                result.set(row, rounded.payload());
            }
        };
        Call typed = call.casting(0, type).casting(1, DataType.STRING);
        return typed.returns(type, kernel, READS_ZONE).withIf(!type.is(TypeKind.TIMESTAMPTZ), DISTINGUISHES_INSTANTS);
    }

    /** Returns a function that rounds a time of this type, as an instant, from an origin whose text names a zone. */
    private static BinaryOperator<Value> fromZonedOrigin(Call call, DataType type, Grain unit, boolean up) {
        DataType instant = DataType.timestamptz(DataType.MAX_SECOND_DIGITS);
        BoundScalar round = bind(call.casting(0, instant).casting(1, instant), unit, up, false, true);
        BoundScalar toTime = Casts.coerce(type, instant, call.environment());
        BoundScalar toOrigin = Casts.coerce(DataType.STRING, instant, call.environment());
        BoundScalar toResult = Casts.coerce(instant, type, call.environment());
        return (time, origin) -> toResult.evaluate(
                List.of(round.evaluate(List.of(toTime.evaluate(List.of(time)), toOrigin.evaluate(List.of(origin))))));
    }

    private static BoundScalar bind(Call given, Grain unit, boolean up, boolean hasPeriod, boolean hasOrigin) {
        int originAt = given.arity() - 1;
        DataType common =
                Coercions.common(List.of(withTextAsTime(given, 0).type(0), given.type(hasOrigin ? originAt : 0)));
        DataType type = (common.is(TypeKind.DATE) && unit.nestsIn(Grain.HOUR)) ? DataType.datetime(0) : common;
        Call call = given.casting(0, type).casting(hasOrigin ? originAt : 0, type);
        ZoneId zone = type.is(TypeKind.TIMESTAMPTZ) ? call.environment().zone() : null;
        WallClock clock = new WallClock(zone == null ? ZoneOffset.UTC : zone);
        long perUnit = TimeConversions.microsPerUnit(type);
        Kernel kernel = (arguments, result, rows) -> {
            for (int row = 0; row < rows; row++) {
                long period = hasPeriod ? longs(arguments[1])[row] : 1;
                if (period <= 0) {
                    throw ErrorCode.INVALID_ARGUMENT.exception(
                            "The period of " + call.name() + " must be positive, but is " + period);
                }
                long time = longs(arguments[0])[row] * perUnit;
                long offset = clock.offsetAt(time);
                long origin = hasOrigin ? clock.toLocal(longs(arguments[originAt])[row] * perUnit) : DEFAULT_ORIGIN;
                long local = Math.max(FIRST_TIME, round(time + offset, origin, unit, period, up));
                if (up && zone != null && unit.nestsIn(Grain.HOUR) && clock.offsetAt(local - offset) < offset) {
                    // The clocks go back before the rounded-up time is reached, so an earlier period may start within
                    // the
                    // repeated hour.
                    ZoneOffsetTransition change = zone.getRules().nextTransition(Dates.toInstant(time));
                    time = Dates.toMicros(change.getInstant());
                    offset = clock.offsetAt(time);
                    local = round(time + offset, origin, unit, period, true);
                }
                long rounded = zone == null ? local : instantOf(local, offset, unit, clock, zone);
                if (up && rounded < time) {
                    // The clocks went back, and the time is in the second occurrence of the repeated hour.
                    rounded = local - offset;
                }
                if (up && !Dates.isValidMicros(rounded)) {
                    throw ErrorCode.OUT_OF_RANGE.exception(
                            "The result of " + call.name() + " is out of range: the years run from 0000 to 9999");
                }
                TimeConversions.storeIfValid(result, row, type, rounded / perUnit);
            }
        };
        if ((up || hasOrigin) && zone == null) {
            return call.returns(type, kernel, DISTINGUISHES_INSTANTS);
        }
        BoundScalar bound = call.returns(type, kernel).withIf(zone != null, READS_ZONE);
        Object period =
                !hasPeriod ? (Object) 1L : call.isConstant(1) ? call.constant(1).payload() : null;
        return (up || hasOrigin || !(period instanceof Long units) || units <= 0)
                ? bound.withIf(zone == null, DISTINGUISHES_INSTANTS)
                : bound.with(granularity(unit, units, zone));
    }

    /** As in Doris, text that is rounded is a DATETIME even if it has no time of day. */
    static Call withTextAsTime(Call call, int position) {
        return call.arguments().get(position).type().isString()
                        && call.type(position).is(TypeKind.DATE)
                ? call.casting(position, DataType.datetime(0))
                : call;
    }

    private static long round(long time, long origin, Grain unit, long period, boolean up) {
        if (months(unit) == 0) {
            long length = micros(unit) * Math.min(period, LONGEST_MICROS / micros(unit));
            long start = time - Math.floorMod(time - origin, length);
            return (up && start < time) ? start + length : start;
        }
        long length = months(unit) * Math.min(period, LONGEST_MONTHS);
        long elapsed = DateArithmetic.monthIndex(Dates.civil(Dates.dayOf(time)))
                - DateArithmetic.monthIndex(Dates.civil(Dates.dayOf(origin)));
        long months = Math.floorDiv(elapsed, length) * length;
        months -= DateArithmetic.addMonths(origin, months) > time ? length : 0;
        long start = DateArithmetic.addMonths(origin, months);
        return (up && start < time)
                ? DateArithmetic.addMonths(origin, Math.min(LONGEST_MONTHS, months + length))
                : start;
    }

    /**
     * Returns the coarsest grain that determines the result, for view matching: DAY for periods of 48 hours, say. The default
     * origin is the start of a period of every grain.
     */
    private static BoundScalar.Granularity granularity(Grain unit, long period, @Nullable ZoneId zone) {
        ToLongFunction<Grain> length = months(unit) > 0 ? PeriodFunctions::months : PeriodFunctions::micros;
        long whole = length.applyAsLong(unit) * Math.min(period, LONGEST_MICROS / length.applyAsLong(unit));
        Grain coarsest = unit;
        // A TIMESTAMPTZ that is rounded by hours keeps its UTC offset, so where midnight occurs twice, 24 hours are not
        // a day.
        Grain limit =
                (zone != null && unit.nestsIn(Grain.HOUR)) ? Grain.HOUR : months(unit) > 0 ? Grain.YEAR : Grain.WEEK;
        for (Grain grain : EnumSet.range(unit, limit)) {
            if (whole % length.applyAsLong(grain) == 0) {
                coarsest = grain;
            }
        }
        return new BoundScalar.Granularity(0, coarsest, whole == length.applyAsLong(coarsest), zone);
    }

    private static long months(Grain grain) {
        return switch (grain) {
            case MONTH -> 1;
            case QUARTER -> 3;
            case YEAR -> 12;
            default -> 0;
        };
    }

    private static long micros(Grain grain) {
        return grain == Grain.WEEK ? 7 * MICROS_PER_DAY : grain.step();
    }

    /**
     * Returns the instant of a local time that was rounded from a time with this UTC offset. When the clocks go back,
     * the two occurrences of the repeated hour stay separate. When they go forward, a period that would start in the
     * gap starts at the gap's end.
     */
    static long instantOf(long local, long offset, Grain unit, WallClock clock, ZoneId zone) {
        if (unit.nestsIn(Grain.HOUR) && clock.offsetAt(local - offset) == offset) {
            return local - offset;
        }
        long instant = clock.toInstant(local);
        return clock.toLocal(instant) == local
                ? instant
                : zone.getRules().getTransition(Dates.toLocalDateTime(local)).toEpochSecond() * Dates.MICROS_PER_SECOND;
    }
}
