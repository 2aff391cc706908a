package io.dorislite.spark;

import io.dorislite.sql.Quoting;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.TextForm;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.connector.expressions.Cast;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Extract;
import org.apache.spark.sql.connector.expressions.GeneralScalarExpression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.aggregate.Sum;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Writes the expressions that Spark offers as our SQL. Only those that give exactly Spark's result, and cannot fail, are
 * on the list. Arithmetic, most casts and functions of strings are not, since the two differ in errors and in rounding.
 * Each method returns empty for anything else.
 */
final class PushedSql {
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=", "<=>");
    private static final Set<String> DATE_PARTS = Set.of("YEAR", "QUARTER", "MONTH", "DAY");
    private static final Set<String> TIME_PARTS = Set.of("HOUR", "MINUTE");
    private static final Map<String, String> TRUNCATIONS = Map.of(
            "YEAR", "year", "YYYY", "year", "YY", "year", "QUARTER", "quarter", "MONTH", "month", "MON", "month", "MM",
            "month");

    /** Spark's sum of a DECIMAL has ten more digits, up to 38. With fewer to spare, ours could overflow where its does not. */
    private static final int MOST_SUMMED_DIGITS = DataType.MAX_DECIMAL_DIGITS - 10;

    /** SQL for a value, and the type in which Spark is to get it. */
    record Term(String sql, DataType type) {}

    private final Map<String, DataType> columns;

    PushedSql(Map<String, DataType> columns) {
        this.columns = columns;
    }

    /** Returns the conjunction of all the predicates. */
    Optional<String> conditions(Predicate[] predicates) {
        return all(predicates, this::condition).map(each -> each.isEmpty() ? "TRUE" : String.join(" AND ", each));
    }

    static <T, R> Optional<List<R>> all(T[] items, Function<T, Optional<R>> translate) {
        List<R> translated = Arrays.stream(items)
                .flatMap(item -> translate.apply(item).stream())
                .toList();
        return translated.size() == items.length ? Optional.of(translated) : Optional.empty();
    }

    Optional<String> condition(Expression expression) {
        if (!(expression instanceof Predicate predicate)) {
            return Optional.empty();
        }
        String name = predicate.name();
        Expression[] operands = predicate.children();
        return switch (name) {
            case "ALWAYS_TRUE" -> Optional.of("TRUE");
            case "ALWAYS_FALSE" -> Optional.of("FALSE");
            case "AND", "OR" ->
                all(operands, this::condition).map(each -> "(" + String.join(" " + name + " ", each) + ")");
            case "NOT" -> condition(operands[0]).map(operand -> "(NOT (" + operand + "))");
            case "IS_NULL", "IS_NOT_NULL" -> term(operands[0]).map(term -> term.sql + " " + name.replace('_', ' '));
            case "IN" ->
                operands.length < 2
                        ? Optional.empty()
                        : ofOneType(operands)
                                .map(each ->
                                        each.get(0) + " IN (" + String.join(", ", each.subList(1, each.size())) + ")");
            case "STARTS_WITH" -> like(operands, "", "%");
            case "ENDS_WITH" -> like(operands, "%", "");
            case "CONTAINS" -> like(operands, "%", "%");
            default ->
                COMPARISONS.contains(name)
                        ? ofOneType(operands).map(each -> String.join(" " + name + " ", each))
                        : Optional.empty();
        };
    }

    /** Translates operands that must all have one of Spark's types, and not all be constants. */
    private Optional<List<String>> ofOneType(Expression[] operands) {
        return Arrays.stream(operands)
                .flatMap(operand -> term(operand).stream())
                .findFirst()
                .flatMap(first -> all(
                        operands,
                        operand -> operand instanceof Literal<?> literal
                                ? constant(literal, first.type)
                                : term(operand)
                                        .filter(term ->
                                                SparkTypes.toSpark(term.type).equals(SparkTypes.toSpark(first.type)))
                                        .map(Term::sql)));
    }

    private Optional<String> like(Expression[] operands, String before, String after) {
        return term(operands[0])
                .filter(term -> term.type.isString())
                .flatMap(term -> text(operands[1])
                        .map(part -> term.sql + " LIKE " + Quoting.string(before + asLikePattern(part) + after)));
    }

    /** Returns the pattern that only this text matches. */
    static String asLikePattern(String text) {
        return text.replaceAll("[\\\\%_]", "\\\\$0");
    }

    private static Optional<String> text(Expression expression) {
        return expression instanceof Literal<?> literal
                        && literal.dataType().equals(DataTypes.StringType)
                        && literal.value() instanceof UTF8String text
                        && text.isValid()
                ? Optional.of(text.toString())
                : Optional.empty();
    }

    private static Optional<String> constant(Literal<?> literal, DataType type) {
        Object value = literal.value();
        if (!literal.dataType().equals(SparkTypes.toSpark(type))) {
            return Optional.empty();
        } else if (value == null) {
            return Optional.of("NULL");
        } else if (type.isString()) {
            return text(literal).map(Quoting::string);
        } else if (type.isFloating()) {
            double number = ((Number) value).doubleValue();
            return Double.isFinite(number) ? Optional.of(cast(Double.toString(number), type)) : Optional.empty();
        } else if (type.isDated()) {
            return dated(((Number) value).longValue(), type);
        }
        return Optional.of(
                value instanceof Decimal decimal ? decimal.toJavaBigDecimal().toPlainString() : value.toString());
    }

    /** Spark has years that we lack. The first and the last day are left out too, as a time zone could move them. */
    private static Optional<String> dated(long payload, DataType type) {
        long day = type.is(TypeKind.DATE) ? payload : Math.floorDiv(payload, Dates.MICROS_PER_DAY);
        DataType exact = SparkTypes.asWritten(type);
        return day <= Dates.MIN_DAY || day >= Dates.MAX_DAY
                ? Optional.empty()
                : Optional.of(cast(TextForm.of(exact, payload, ZoneOffset.UTC), exact));
    }

    private static String cast(String text, DataType type) {
        return "CAST(" + Quoting.string(text) + " AS " + type + ")";
    }

    /** Translates a column, or a part of a date or time that has no zone. */
    Optional<Term> term(Expression expression) {
        if (expression instanceof NamedReference reference && reference.fieldNames().length == 1) {
            String name = reference.fieldNames()[0];
            return Optional.ofNullable(columns.get(name))
                    .filter(SparkTypes::comparesAlike)
                    .map(type -> new Term(Quoting.name(name), type));
        }
        if (expression instanceof Cast cast && cast.dataType().equals(DataTypes.DateType)) {
            return termOf(cast.expression(), TypeKind.DATETIME)
                    .map(time -> new Term("CAST(" + time + " AS DATE)", DataType.DATE));
        }
        if (expression instanceof Extract part
                && (DATE_PARTS.contains(part.field()) || TIME_PARTS.contains(part.field()))) {
            return termOf(part.source(), DATE_PARTS.contains(part.field()) ? TypeKind.DATE : TypeKind.DATETIME)
                    .map(source -> new Term(part.field().toLowerCase(Locale.ROOT) + "(" + source + ")", DataType.INT));
        }
        if (expression instanceof GeneralScalarExpression call && call.name().equals("TRUNC")) {
            return text(call.children()[1])
                    .map(unit -> TRUNCATIONS.get(unit.toUpperCase(Locale.ROOT)))
                    .flatMap(unit -> termOf(call.children()[0], TypeKind.DATE)
                            .map(date -> new Term("date_trunc(" + date + ", '" + unit + "')", DataType.DATE)));
        }
        return Optional.empty();
    }

    private Optional<String> termOf(Expression expression, TypeKind kind) {
        return term(expression).filter(term -> term.type.is(kind)).map(Term::sql);
    }

    /** A sum of DECIMALs has the type of its column, in which Spark takes it; see {@link DecimalSums}. */
    Optional<Term> aggregate(AggregateFunc function) {
        if (function instanceof CountStar) {
            return Optional.of(new Term("count(*)", DataType.BIGINT));
        } else if (function instanceof Count count && !count.isDistinct()) {
            return term(count.column()).map(term -> new Term("count(" + term.sql + ")", DataType.BIGINT));
        } else if (function instanceof Min min) {
            return term(min.column()).map(term -> new Term("min(" + term.sql + ")", term.type));
        } else if (function instanceof Max max) {
            return term(max.column()).map(term -> new Term("max(" + term.sql + ")", term.type));
        } else if (function instanceof Sum sum && !sum.isDistinct()) {
            return term(sum.column())
                    .filter(term -> term.type.isNumeric() && term.type.precision() <= MOST_SUMMED_DIGITS)
                    .map(term -> new Term(
                            "sum(" + term.sql + ")",
                            term.type.isInteger()
                                    ? DataType.BIGINT
                                    : term.type.isFloating() ? DataType.DOUBLE : term.type));
        }
        return Optional.empty();
    }
}
