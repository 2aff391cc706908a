package io.dorislite.function.builtin;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.function.Argument;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Environment;
import io.dorislite.function.aggregate.BitAggregates;
import io.dorislite.function.aggregate.SketchMerger;
import io.dorislite.function.combinator.ForEach;
import io.dorislite.function.combinator.StateCombinators;
import io.dorislite.function.declare.Declaration;
import io.dorislite.function.declare.Definition;
import io.dorislite.function.declare.Library;
import io.dorislite.function.sketch.BitmapAggregates;
import io.dorislite.function.sketch.DistinctValues;
import io.dorislite.function.sketch.HllFunctions;
import io.dorislite.function.sketch.QuantileFunctions;
import io.dorislite.function.statistics.Shape;
import io.dorislite.function.statistics.StatisticalAggregates;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.type.StateTypes;
import io.dorislite.type.TypeKind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The registry of all built-in functions. It binds calls by name, ignoring case, and lists the declarations. */
public final class Functions {
    public static final StateCombinators STATES = new StateCombinators(Functions::aggregate);

    private static final Set<String> NOT_BUILT =
            Set.of("search", "score", "multi_match", "match_phrase_edge", "last_query_id");

    private Functions() {}

    /** Binds a scalar function or an operator. */
    public static BoundScalar scalar(String name, List<Argument> arguments, Environment environment) {
        Definition<BoundScalar> function = FunctionGroup.libraryOf(name).findScalar(name);
        String stateOf = function == null ? combined(name, "_state") : null;
        if (stateOf != null) {
            return STATES.state(stateOf, arguments);
        }
        if (function == null) {
            throw isAggregate(name)
                    ? ErrorCode.INVALID_STATEMENT.exception("The aggregate function " + name + " is not allowed here")
                    : unknown(name);
        }
        if (name.equalsIgnoreCase("add") || name.equalsIgnoreCase("subtract")) {
            refuseDateAsNumber(arguments);
        }
        return function.bind(arguments, environment);
    }

    /** Binds an aggregate function. {@code count} with no arguments is {@code count(*)}. */
    public static BoundAggregate aggregate(String name, List<Argument> arguments, Environment environment) {
        Definition<BoundAggregate> function = FunctionGroup.libraryOf(name).findAggregate(name);
        if (function != null) {
            return function.bind(arguments, environment);
        }
        if (!isAggregate(name)) {
            throw FunctionGroup.libraryOf(name).findScalar(name) != null
                    ? ErrorCode.INVALID_STATEMENT.exception(name + " is not an aggregate function")
                    : unknown(name);
        }
        String lower = name.toLowerCase(Locale.ROOT);
        String base = lower.substring(0, lower.lastIndexOf('_'));
        return lower.endsWith("_foreach")
                ? ForEach.bind(base, arguments, environment, Functions::aggregate)
                : STATES.merging(base, arguments, lower.endsWith("_merge"));
    }

    public static void requireUnused(String name) {
        if (isAggregate(name)
                || declarations().stream()
                        .anyMatch(function -> function.name().equals(name)
                                || function.aliases().contains(name))) {
            throw ErrorCode.ALREADY_EXISTS.exception("There is a built-in function `" + name + "`");
        }
    }

    public static boolean isAggregate(String name) {
        Library library = FunctionGroup.libraryOf(name);
        return library.findAggregate(name) != null
                || (library.findScalar(name) == null
                        && Stream.of("_merge", "_union", "_foreach")
                                .anyMatch(suffix -> combined(name, suffix) != null));
    }

    /** If the name is that of a declared aggregate with a combinator's suffix, returns it without the suffix. */
    private static @Nullable String combined(String name, String suffix) {
        String lower = name.toLowerCase(Locale.ROOT);
        if (!lower.endsWith(suffix)) {
            return null;
        }
        String base = lower.substring(0, lower.length() - suffix.length());
        String declared = StateCombinators.aggregateNamed(base);
        return FunctionGroup.libraryOf(declared).findAggregate(declared) == null ? null : base;
    }

    /**
     * Returns an aggregate that computes this one's DISTINCT form from the same arguments, if there is one that a
     * materialized view can store. Distinct integers and dates are counted in a bitmap and other values in a set, and
     * the distinct count of sketches is the cardinality of their union.
     */
    public static Optional<BoundAggregate> distinctForm(BoundAggregate aggregate) {
        if (aggregate.ignoresRepeats()) {
            return Optional.of(aggregate);
        }
        if (!aggregate.has(BoundAggregate.Trait.COUNT)
                || aggregate.parameterTypes().size() != 1) {
            return Optional.empty();
        }
        DataType type = aggregate.parameterTypes().get(0);
        if (type.is(TypeKind.BITMAP) || type.is(TypeKind.HLL)) {
            return Optional.of(type.is(TypeKind.BITMAP) ? BitmapAggregates.unionCount() : HllFunctions.unionCount());
        }
        if (type.layout() == Layout.LONG) {
            return Optional.of(BitmapAggregates.distinctCount(type));
        }
        return DistinctValues.canHold(type) ? Optional.of(DistinctValues.count(type)) : Optional.empty();
    }

    /** Returns the aggregate that merges stored states, for a {@code Part.merger} that the store does not implement. */
    public static BoundAggregate merger(String name, DataType type) {
        if (name.equals(StateCombinators.MERGER) && type.is(TypeKind.AGG_STATE)) {
            return STATES.merging(StateTypes.function(type), List.of(Argument.of(type)), false);
        }
        return Stream.of(
                        BitmapAggregates.UNION,
                        BitmapAggregates.INTERSECTION,
                        DistinctValues.UNION,
                        HllFunctions.UNION,
                        QuantileFunctions.UNION,
                        StatisticalAggregates.EXACT_MOMENTS,
                        StatisticalAggregates.FLOATING_MOMENTS,
                        Shape.MERGER)
                .filter(merger ->
                        merger.name().equalsIgnoreCase(name) && merger.type().equals(type))
                .findFirst()
                .map(SketchMerger::combine)
                .or(() -> BitAggregates.merger(name, type))
                .orElseThrow(() -> ErrorCode.TYPE_MISMATCH.exception(name + " cannot merge values of type " + type));
    }

    /** Every function that users can call, by topic. */
    public static List<Declaration> declarations() {
        return Stream.of(FunctionGroup.values())
                .flatMap(group -> group.library().declarations().stream())
                .toList();
    }

    private static void refuseDateAsNumber(List<Argument> arguments) {
        if (arguments.stream().anyMatch(argument -> argument.type().isDated())) {
            throw ErrorCode.TYPE_MISMATCH.exception("A date is not a number: move it with INTERVAL, as in"
                    + " d + INTERVAL 1 DAY, or subtract dates with datediff or timestampdiff");
        }
    }

    private static DatabaseException unknown(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        if (NOT_BUILT.contains(lower) || lower.startsWith("explode") || lower.startsWith("posexplode")) {
            return ErrorCode.NOT_SUPPORTED.exception("The function `" + name + "` is not supported"
                    + (NOT_BUILT.contains(lower) ? "" : " outside LATERAL VIEW"));
        }
        List<String> known = declarations().stream()
                .flatMap(function -> Stream.concat(Stream.of(function.name()), function.aliases().stream()))
                .toList();
        return ErrorCode.UNKNOWN_FUNCTION.exception(
                "Unknown function `" + name + "`" + NameSuggestion.didYouMean(name, known));
    }
}
