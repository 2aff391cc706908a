package io.dorislite.function.builtin;

import io.dorislite.function.aggregate.BasicAggregates;
import io.dorislite.function.aggregate.BitAggregates;
import io.dorislite.function.aggregate.DerivedAggregates;
import io.dorislite.function.aggregate.EventAggregates;
import io.dorislite.function.aggregate.ValueAggregates;
import io.dorislite.function.aggregate.WindowFunctions;
import io.dorislite.function.binary.CipherFunctions;
import io.dorislite.function.binary.EncodingFunctions;
import io.dorislite.function.binary.HashFunctions;
import io.dorislite.function.binary.UuidFunctions;
import io.dorislite.function.declare.Library;
import io.dorislite.function.format.FormatFunctions;
import io.dorislite.function.geo.PointFunctions;
import io.dorislite.function.nested.ArrayArithmetic;
import io.dorislite.function.nested.ArrayConversions;
import io.dorislite.function.nested.ArrayFunctions;
import io.dorislite.function.nested.ArrayReshaping;
import io.dorislite.function.nested.CollectingAggregates;
import io.dorislite.function.nested.FlattenedPaths;
import io.dorislite.function.nested.FrequencyAggregates;
import io.dorislite.function.nested.JsonEditing;
import io.dorislite.function.nested.JsonFunctions;
import io.dorislite.function.nested.Lambdas;
import io.dorislite.function.nested.MapFunctions;
import io.dorislite.function.nested.StructFunctions;
import io.dorislite.function.number.ArithmeticOperators;
import io.dorislite.function.number.BucketFunctions;
import io.dorislite.function.number.IntegerFunctions;
import io.dorislite.function.number.MathFunctions;
import io.dorislite.function.number.RandomFunctions;
import io.dorislite.function.number.RoundingFunctions;
import io.dorislite.function.sketch.BitmapAggregates;
import io.dorislite.function.sketch.BitmapFunctions;
import io.dorislite.function.sketch.HllFunctions;
import io.dorislite.function.sketch.QuantileFunctions;
import io.dorislite.function.sketch.SketchEncodings;
import io.dorislite.function.statistics.StatisticalAggregates;
import io.dorislite.function.text.ChoiceFunctions;
import io.dorislite.function.text.EditFunctions;
import io.dorislite.function.text.IpFunctions;
import io.dorislite.function.text.MatchFunctions;
import io.dorislite.function.text.OccurrenceFunctions;
import io.dorislite.function.text.PatternFunctions;
import io.dorislite.function.text.SearchFunctions;
import io.dorislite.function.text.StringFunctions;
import io.dorislite.function.text.SubstringFunctions;
import io.dorislite.function.time.CalendarFunctions;
import io.dorislite.function.time.ClockFunctions;
import io.dorislite.function.time.CompoundIntervals;
import io.dorislite.function.time.DateArithmetic;
import io.dorislite.function.time.DateParts;
import io.dorislite.function.time.DateTextFunctions;
import io.dorislite.function.time.EpochFunctions;
import io.dorislite.function.time.PeriodFunctions;
import io.dorislite.function.time.SpanFunctions;
import io.dorislite.function.web.UrlFunctions;
import io.dorislite.function.web.XmlFunctions;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The built-in functions in groups, in the order of the reference. A group is declared when it is first searched, because linking the
 * lambdas of all functions would delay a JVM's first query.
 */
enum FunctionGroup {
    OPERATORS,
    NUMBERS,
    STRINGS,
    SPECIAL_STRINGS,
    TIMES,
    AGGREGATES,
    NESTED,
    SPECIAL_TYPES,
    WINDOWS;

    /** The groups that queries use most come first. */
    private static final List<FunctionGroup> SEARCH_ORDER =
            List.of(OPERATORS, AGGREGATES, TIMES, STRINGS, NUMBERS, WINDOWS, NESTED, SPECIAL_STRINGS, SPECIAL_TYPES);

    private static final AtomicReferenceArray<@Nullable Library> DECLARED = new AtomicReferenceArray<>(values().length);

    /** The library that has a function of this name or, if there is no such function, any library. */
    static Library libraryOf(String name) {
        for (FunctionGroup group : SEARCH_ORDER) {
            Library library = group.library();
            if (library.findScalar(name) != null || library.findAggregate(name) != null) {
                return library;
            }
        }
        return OPERATORS.library();
    }

    @SuppressWarnings("EnumOrdinal")
    Library library() {
        Library library = DECLARED.get(ordinal());
        if (library != null) {
            return library;
        }
        // One thread at a time, since the functions' classes initialise each other.
        synchronized (DECLARED) {
            library = DECLARED.get(ordinal());
            if (library == null) {
                library = new Library();
                declare(library);
                DECLARED.set(ordinal(), library);
            }
            return library;
        }
    }

    private void declare(Library library) {
        switch (this) {
            case OPERATORS -> {
                ArithmeticOperators.declare(library);
                ConditionalFunctions.declare(library);
            }
            case NUMBERS -> {
                MathFunctions.declare(library);
                RoundingFunctions.declare(library);
                RandomFunctions.declare(library);
                BucketFunctions.declare(library);
                IntegerFunctions.declare(library);
            }
            case STRINGS -> {
                StringFunctions.declare(library);
                SubstringFunctions.declare(library);
                SearchFunctions.declare(library);
                OccurrenceFunctions.declare(library);
                PatternFunctions.declare(library);
                ArrayFunctions.declareReverse(library);
            }
            case SPECIAL_STRINGS -> {
                MatchFunctions.declare(library);
                EditFunctions.declare(library);
                ChoiceFunctions.declare(library);
                FormatFunctions.declare(library);
                UrlFunctions.declare(library);
                XmlFunctions.declare(library);
                EncodingFunctions.declare(library);
                HashFunctions.declare(library);
                CipherFunctions.declare(library);
                UuidFunctions.declare(library);
            }
            case TIMES -> {
                DateParts.declare(library);
                PeriodFunctions.declare(library);
                DateArithmetic.declare(library);
                CompoundIntervals.declare(library);
                CalendarFunctions.declare(library);
                SpanFunctions.declare(library);
                EpochFunctions.declare(library);
                DateTextFunctions.declare(library);
                ClockFunctions.declare(library);
            }
            case AGGREGATES -> {
                BasicAggregates.declare(library);
                ValueAggregates.declare(library);
                DerivedAggregates.declare(library);
                BitAggregates.declare(library);
                StatisticalAggregates.declare(library);
                QuantileFunctions.declarePercentiles(library);
            }
            case NESTED -> {
                JsonFunctions.declare(library);
                JsonEditing.declare(library);
                FlattenedPaths.declare(library);
                ArrayFunctions.declare(library);
                ArrayConversions.declare(library, AGGREGATES.library());
                ArrayReshaping.declare(library);
                ArrayArithmetic.declare(library, OPERATORS.library());
                Lambdas.declare(library);
                CollectingAggregates.declare(library);
                FrequencyAggregates.declare(library);
                MapFunctions.declare(library);
                StructFunctions.declare(library);
            }
            case SPECIAL_TYPES -> {
                IpFunctions.declare(library);
                PointFunctions.declare(library);
                EventAggregates.declare(library);
                BitmapFunctions.declare(library);
                BitmapAggregates.declare(library);
                HllFunctions.declare(library);
                QuantileFunctions.declare(library);
                SketchEncodings.declare(library);
            }
            case WINDOWS -> {
                WindowFunctions.declare(library);
                DiagnosticFunctions.declare(library);
            }
        }
    }
}
