package io.dorislite.function.time;

import static io.dorislite.function.BoundScalar.Trait.CANNOT_FAIL;
import static io.dorislite.function.BoundScalar.Trait.COSTLY_BUT_SAFE;
import static io.dorislite.function.BoundScalar.Trait.READS_ZONE;
import static io.dorislite.function.BoundScalar.Trait.YEAR_NUMBER;
import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.declare.Parameter.CLOCK;
import static io.dorislite.function.declare.Parameter.DATED;
import static io.dorislite.function.declare.Parameter.INTEGER;
import static io.dorislite.function.declare.Parameter.LOCAL_TIME;
import static io.dorislite.function.declare.Parameter.UNIT;
import static io.dorislite.type.Dates.MICROS_PER_HOUR;
import static io.dorislite.type.Dates.MICROS_PER_MINUTE;
import static io.dorislite.type.Dates.MICROS_PER_SECOND;
import static java.util.Objects.requireNonNull;

import io.dorislite.function.BoundScalar;
import io.dorislite.function.Grain;
import io.dorislite.function.Kernel;
import io.dorislite.function.cast.TextConversions;
import io.dorislite.function.cast.TimeConversions;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Definition;
import io.dorislite.function.declare.Library;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.TypeKind;
import io.dorislite.type.WallClock;
import java.time.ZoneId;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The functions that extract a field from a date or time, or truncate it. Each declares the coarsest {@link Grain} that
 * determines its result, so that a materialized view grouped by that grain can answer it.
 */
public final class DateParts {
    private DateParts() {}

    /** A loop that maps days or microseconds to results. The input and output may be the same array. */
    interface Loop {
        void run(long[] in, long[] out, int rows);
    }

    public static void declare(Library library) {
        library.topic("Parts of dates and times");
        ofDay(library.scalar(YEAR_NUMBER, "year"), DataType.SMALLINT, Grain.YEAR, DateParts::years)
                .help("The year.")
                .example("year('2024-03-15')", "2024");
        ofDay(
                        library.scalar("quarter"),
                        DataType.TINYINT,
                        Grain.QUARTER,
                        each(day -> (Dates.month(Dates.civil(day)) + 2) / 3))
                .help("The quarter, from 1 to 4.")
                .example("quarter('2024-03-15')", "1");
        ofDay(library.scalar("month"), DataType.TINYINT, Grain.MONTH, DateParts::months)
                .help("The month, from 1 to 12.")
                .example("month('2024-03-15')", "3");
        ofDay(library.scalar("day", "dayofmonth"), DataType.TINYINT, Grain.DAY, DateParts::daysOfMonth)
                .help("The day of the month.")
                .example("day('2024-03-15')", "15");
        ofDay(library.scalar("dayofyear", "doy"), DataType.SMALLINT, Grain.DAY, each(Dates::dayOfYear))
                .help("The day of the year, from 1 to 366.")
                .example("dayofyear('2024-03-15')", "75");
        ofDay(library.scalar("dayofweek", "dow"), DataType.TINYINT, Grain.DAY, DateParts::daysOfWeek)
                .help("The day of the week, from 1 for Sunday to 7.")
                .example("dayofweek('2024-03-15')", "6");
        ofDay(library.scalar("weekday"), DataType.TINYINT, Grain.DAY, each(Dates::weekday))
                .help("The day of the week, from 0 for Monday to 6.")
                .example("weekday('2024-03-15')", "4");
        ofDay(library.scalar("weekofyear"), DataType.TINYINT, Grain.WEEK, each(day -> Weeks.week(day, Weeks.ISO)))
                .help("The ISO week, from 1 to 53.")
                .example("weekofyear('2021-01-01')", "53");
        ofDay(
                        library.scalar("year_of_week", "yow"),
                        DataType.SMALLINT,
                        Grain.WEEK,
                        each(day -> Weeks.year(day, Weeks.ISO)))
                .help("The year to which the ISO week belongs.")
                .example("year_of_week('2021-01-01')", "2020");
        ofDay(
                        library.scalar("century"),
                        DataType.SMALLINT,
                        Grain.YEAR,
                        each(day -> (Dates.year(Dates.civil(day)) + 99) / 100))
                .help("The century. The 21st began in 2001.")
                .example("century('2000-12-31')", "20");
        library.scalar("week")
                .help(
                        "The week in one of MySQL's modes, 0 to 7. In mode 0, the default, week 1 starts on the year's first Sunday. Mode 3 is ISO.")
                .example("week('2021-01-01')", "0")
                .takes(LOCAL_TIME)
                .optionally(INTEGER)
                .binds(DataType.TINYINT, (call, type) -> week(call, type, false));
        library.scalar("yearweek")
                .help("The year of the week times 100, plus the week. The modes are those of `week`.")
                .example("yearweek('2021-01-01')", "202052")
                .takes(LOCAL_TIME)
                .optionally(INTEGER)
                .binds(DataType.INT, (call, type) -> week(call, type, true));
        ofDay(library.scalar("to_days"), DataType.INT, Grain.DAY, each(day -> day - Dates.MIN_DAY))
                .help("The days since 0000-01-01.")
                .example("to_days('2007-10-07')", "733321");
        declareClockParts(library);
        declareTruncations(library);
    }

    private static void declareClockParts(Library library) {
        ofClock(library.scalar("hour"), DataType.SMALLINT, Grain.HOUR, DateParts::hours)
                .help("The hour of the day, or the whole hours of a TIME.")
                .example("hour('2024-03-15 17:45:09')", "17");
        ofClock(library.scalar("minute"), DataType.TINYINT, Grain.MINUTE, each(time -> time / MICROS_PER_MINUTE % 60))
                .help("The minute.")
                .example("minute('2024-03-15 17:45:09')", "45");
        ofClock(library.scalar("second"), DataType.TINYINT, Grain.SECOND, each(time -> time / MICROS_PER_SECOND % 60))
                .help("The whole second.")
                .example("second('17:45:09')", "9");
        ofClock(library.scalar("microsecond"), DataType.INT, null, each(time -> time % MICROS_PER_SECOND))
                .help("The fraction of the second, in microseconds.")
                .example("microsecond('2024-03-15 17:45:09.25')", "250000");
        library.scalar("time_to_sec")
                .help("The whole seconds since midnight, or of a TIME.")
                .example("time_to_sec('01:00:30')", "3630")
                .takes(CLOCK)
                .binds(DataType.INT, DateParts::wholeSeconds);
    }

    private static BoundScalar wholeSeconds(Call call, DataType type) {
        Loop seconds = each(time -> time / MICROS_PER_SECOND);
        if (call.arguments().get(0).type().isString()) {
            return ofText(call, type, false, seconds);
        }
        return call.type(0).is(TypeKind.TIME)
                ? call.returns(type, over(seconds), CANNOT_FAIL)
                : clockPart(call, type, Grain.SECOND, seconds);
    }

    /**
     * Binds a function such as {@code hour} whose argument is text. Each row is parsed as a TIME, or as a DATETIME of which the
     * time of day is taken, and the loops then compute the result from those microseconds.
     */
    private static BoundScalar ofText(Call call, DataType type, boolean needsColon, Loop... loops) {
        Supplier<Kernel> kernels = () -> {
            Kernel reading = TextConversions.spansOrTimes(
                    call.environment().zone(),
                    needsColon,
                    (micros, isSpan) -> isSpan ? micros[0] : Dates.timeOfDay(micros[0]));
            return (arguments, result, rows) -> {
                reading.apply(arguments, result, rows);
                for (Loop loop : loops) {
                    loop.run(longs(result), longs(result), rows);
                }
            };
        };
        return call.casting(0, call.arguments().get(0).type()).returnsFrom(type, kernels, READS_ZONE);
    }

    private static void declareTruncations(Library library) {
        library.scalar(COSTLY_BUT_SAFE, "date_trunc")
                .help("The start of the period that holds the time, in the same type. Weeks start on Monday.")
                .example("date_trunc('2024-03-15 17:45:09', 'month')", "2024-03-01 00:00:00")
                .takes(DATED, UNIT)
                .binds("datetime", call -> truncation(call, 0, unit(call, 1)))
                .takes(UNIT, DATED)
                .binds("datetime", call -> truncation(call, 1, unit(call, 0)));
        library.scalar("to_date", "date", "to_datev2", "datev2")
                .help("The date, without the time.")
                .example("to_date('2024-03-15 17:45:09')", "2024-03-15")
                .takes(LOCAL_TIME)
                .binds(DataType.DATE, (call, type) -> toDate(call, Grain.DAY));
        library.scalar("to_monday")
                .help("The Monday on or before the date.")
                .example("to_monday('2024-03-15')", "2024-03-11")
                .takes(LOCAL_TIME)
                .binds(DataType.DATE, (call, type) -> toDate(call, Grain.WEEK));
        ofDay(library.scalar("last_day"), DataType.DATE, Grain.MONTH, each(DateParts::lastDay))
                .help("The last day of the month.")
                .example("last_day('2024-02-10')", "2024-02-29");
    }

    private static Definition<BoundScalar> ofDay(
            Definition<BoundScalar> function, DataType result, Grain grain, Loop loop) {
        return function.takes(LOCAL_TIME)
                .binds(result, (call, type) -> dayPart(call, type, loop).fixedBy(0, grain));
    }

    private static Definition<BoundScalar> ofClock(
            Definition<BoundScalar> function, DataType result, @Nullable Grain grain, Loop loop) {
        return function.takes(CLOCK).binds(result, (call, type) -> clockPart(call, type, grain, loop));
    }

    /**
     * Binds a field of the time of day. The loop is given the microseconds since midnight, or the magnitude of a TIME.
     */
    private static BoundScalar clockPart(Call call, DataType result, @Nullable Grain grain, Loop loop) {
        if (call.arguments().get(0).isVaryingText()) {
            return ofText(call, result, true, each(Math::abs), loop);
        }
        if (call.type(0).is(TypeKind.TIME)) {
            return call.returns(result, over(each(Math::abs), loop), CANNOT_FAIL);
        }
        Loop sinceMidnight = call.type(0).is(TypeKind.DATE) ? each(day -> 0) : DateParts::timesOfDay;
        BoundScalar bound = call.returns(result, over(sinceMidnight, loop), CANNOT_FAIL);
        return grain == null ? bound : bound.fixedBy(0, grain);
    }

    private static BoundScalar toDate(Call call, Grain grain) {
        return dayPart(call, DataType.DATE, dayFloors(grain)).truncating(0, grain);
    }

    private static BoundScalar week(Call call, DataType result, boolean withYear) {
        DataType type = call.type(0);
        int forced = withYear ? Weeks.wholeWeeks(0) : 0;
        Kernel kernel = (arguments, out, rows) -> {
            long[] times = longs(arguments[0]);
            for (int row = 0; row < rows; row++) {
                long day = type.is(TypeKind.DATE) ? times[row] : Dates.dayOf(times[row]);
                int mode = forced | (arguments.length == 1 ? 0 : (int) longs(arguments[1])[row] & 7);
                longs(out)[row] = Weeks.week(day, mode) + (withYear ? 100L * Weeks.year(day, mode) : 0);
            }
        };
        boolean followsGrain = call.arity() == 2
                && call.isConstant(1)
                && !call.constant(1).isNull()
                && Weeks.followsGrain(forced | (int) call.constant(1).asLong());
        return call.returns(result, kernel, CANNOT_FAIL).fixedBy(0, followsGrain ? Grain.WEEK : Grain.DAY);
    }

    private static Grain unit(Call call, int position) {
        return requireNonNull(Grain.named(call.constant(position).asString()));
    }

    private static BoundScalar truncation(Call given, int position, Grain grain) {
        Call call = PeriodFunctions.withTextAsTime(given, position);
        DataType type = call.type(position);
        Loop loop = type.is(TypeKind.DATE) ? dayFloors(grain) : floors(grain);
        if (type.is(TypeKind.TIMESTAMPTZ)) {
            ZoneId zone = call.environment().zone();
            WallClock clock = new WallClock(zone);
            Kernel kernel = (arguments, result, rows) -> {
                for (int row = 0; row < rows; row++) {
                    TimeConversions.storeIfValid(
                            result, row, type, floor(longs(arguments[position])[row], grain, clock, zone));
                }
            };
            return call.returns(type, kernel, READS_ZONE)
                    .with(new BoundScalar.Granularity(position, grain, true, zone));
        }
        Kernel kernel = (arguments, result, rows) -> loop.run(longs(arguments[position]), longs(result), rows);
        return call.returns(type, kernel, CANNOT_FAIL).truncating(position, grain);
    }

    private static long floor(long instant, Grain grain, WallClock clock, ZoneId zone) {
        long offset = clock.offsetAt(instant);
        return PeriodFunctions.instantOf(grain.floor(instant + offset), offset, grain, clock, zone);
    }

    private static BoundScalar dayPart(Call call, DataType result, Loop loop) {
        Loop tabled = new DayTable(loop);
        Kernel kernel = call.type(0).is(TypeKind.DATE) ? over(tabled) : over(DateParts::days, tabled);
        return call.returns(result, kernel, CANNOT_FAIL);
    }

    /** Returns a kernel that runs the loops in turn, the later ones in place on the result. */
    private static Kernel over(Loop... loops) {
        return (arguments, result, rows) -> {
            for (int i = 0; i < loops.length; i++) {
                loops[i].run(longs(i == 0 ? arguments[0] : result), longs(result), rows);
            }
        };
    }

    /** A generic loop for rarely used fields. Common ones have their own loops, which the JIT compiler can inline. */
    private static Loop each(LongUnaryOperator part) {
        return (in, out, rows) -> {
            for (int row = 0; row < rows; row++) {
                out[row] = part.applyAsLong(in[row]);
            }
        };
    }

    private static Loop floors(Grain grain) {
        return (in, out, rows) -> {
            for (int row = 0; row < rows; row++) {
                out[row] = grain.floor(in[row]);
            }
        };
    }

    private static Loop dayFloors(Grain grain) {
        return (in, out, rows) -> {
            for (int row = 0; row < rows; row++) {
                out[row] = grain.floorDay(in[row]);
            }
        };
    }

    private static void days(long[] in, long[] out, int rows) {
        for (int row = 0; row < rows; row++) {
            out[row] = Dates.dayOf(in[row]);
        }
    }

    private static void timesOfDay(long[] in, long[] out, int rows) {
        for (int row = 0; row < rows; row++) {
            out[row] = Dates.timeOfDay(in[row]);
        }
    }

    private static void years(long[] in, long[] out, int rows) {
        for (int row = 0; row < rows; row++) {
            out[row] = Dates.year(Dates.civil(in[row]));
        }
    }

    private static void months(long[] in, long[] out, int rows) {
        for (int row = 0; row < rows; row++) {
            out[row] = Dates.month(Dates.civil(in[row]));
        }
    }

    private static void daysOfMonth(long[] in, long[] out, int rows) {
        for (int row = 0; row < rows; row++) {
            out[row] = Dates.dayOfMonth(Dates.civil(in[row]));
        }
    }

    private static void daysOfWeek(long[] in, long[] out, int rows) {
        for (int row = 0; row < rows; row++) {
            out[row] = Dates.weekday(in[row] + 1) + 1L;
        }
    }

    private static void hours(long[] in, long[] out, int rows) {
        for (int row = 0; row < rows; row++) {
            out[row] = in[row] / MICROS_PER_HOUR;
        }
    }

    private static long lastDay(long day) {
        int civil = Dates.civil(day);
        return day - Dates.dayOfMonth(civil) + Dates.monthLength(Dates.year(civil), Dates.month(civil));
    }
}
