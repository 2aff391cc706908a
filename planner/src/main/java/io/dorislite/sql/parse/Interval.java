package io.dorislite.sql.parse;

import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Position;
import io.dorislite.type.value.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code INTERVAL amount unit}. There is no interval type, so date arithmetic becomes calls such as {@code days_add}. */
record Interval(Expression amount, String unit) {
    private static final int MOST_LOOKAHEAD = 1000;

    private static final List<String> UNITS = List.of(
            "YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND");

    /** The units with several fields, each with the format in which EXTRACT gives it. */
    static final Map<String, String> COMPOUND_UNITS = Map.ofEntries(
            Map.entry("YEAR_MONTH", "%Y-%m"),
            Map.entry("DAY_HOUR", "%d %H"),
            Map.entry("DAY_MINUTE", "%d %H:%i"),
            Map.entry("DAY_SECOND", "%d %T"),
            Map.entry("DAY_MICROSECOND", "%d %T.%f"),
            Map.entry("HOUR_MINUTE", "%H:%i"),
            Map.entry("HOUR_SECOND", "%T"),
            Map.entry("HOUR_MICROSECOND", "%T.%f"),
            Map.entry("MINUTE_SECOND", "%i:%s"),
            Map.entry("MINUTE_MICROSECOND", "%i:%s.%f"),
            Map.entry("SECOND_MICROSECOND", "%s.%f"));

    private static final Pattern QUOTED =
            Pattern.compile(" *([+-]?[0-9]{1,18}(?:[.][0-9]{1,18})?)(?: +([a-zA-Z]+))? *");
    private static final String JDBC_PREFIX = "SQL_TSI_";

    /** Whether an interval starts at the current token, as opposed to a column that is named {@code interval}. */
    static boolean isNext(TokenStream tokens) {
        if (!tokens.at("INTERVAL")) {
            return false;
        }
        Token following = tokens.peek(1);
        return switch (following.kind()) {
            case NUMBER, STRING, QUOTED_NAME -> true;
            case SYMBOL ->
                following.is("(")
                        ? !isFunctionNext(tokens)
                        : following.is("?") || following.is("-") || following.is("+");
            case WORD -> following.is("CASE") || following.is("NULL") || TokenStream.canBeBareAlias(following);
            default -> false;
        };
    }

    /** Whether the parentheses after INTERVAL hold several arguments, as those of the function {@code interval} do. */
    private static boolean isFunctionNext(TokenStream tokens) {
        int depth = 1;
        for (int distance = 2; depth > 0 && distance < MOST_LOOKAHEAD; distance++) {
            Token token = tokens.peek(distance);
            if (token.is(",") && depth == 1) {
                return true;
            }
            depth += token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
        }
        return false;
    }

    static Interval parse(TokenStream tokens, ExpressionParser expressions) {
        tokens.expect("INTERVAL");
        Matcher quoted = QUOTED.matcher(tokens.peek().text());
        if (!tokens.at(Token.Kind.STRING)
                || !quoted.matches()
                || COMPOUND_UNITS.containsKey(tokens.peek(1).key())) {
            Expression amount = expressions.operand();
            return COMPOUND_UNITS.containsKey(tokens.peek().key())
                    ? compound(amount, tokens.next())
                    : new Interval(amount, unit(tokens));
        }
        BigDecimal number = new BigDecimal(quoted.group(1));
        Expression amount = new Expression.Literal(
                number.scale() == 0 ? Value.integer(number.toBigInteger()) : Value.decimal(number));
        String unit = quoted.group(2) == null ? null : unitNamed(quoted.group(2).toUpperCase(Locale.ROOT));
        if (quoted.group(2) != null && unit == null) {
            throw tokens.expected("an amount and a unit such as '3 day'");
        }
        tokens.next();
        return new Interval(amount, unit == null ? unit(tokens) : unit);
    }

    private static Interval compound(Expression text, Token unit) {
        Expression name = new Expression.Literal(Value.string(unit.key()));
        return new Interval(
                Expression.Call.of("compound_interval", unit.position(), text, name),
                unit.key().substring(unit.key().indexOf('_') + 1).toLowerCase(Locale.ROOT));
    }

    /** Reads a unit, and returns its singular in lower case. */
    static String unit(TokenStream tokens) {
        String unit = unitNamed(tokens.peek().key());
        if (unit == null) {
            throw tokens.expected("a unit (" + String.join(", ", UNITS) + ")");
        }
        tokens.next();
        return unit;
    }

    private static @Nullable String unitNamed(String word) {
        String singular = word.startsWith(JDBC_PREFIX)
                ? word.substring(JDBC_PREFIX.length())
                : word.endsWith("S") ? word.substring(0, word.length() - 1) : word;
        return UNITS.contains(singular) ? singular.toLowerCase(Locale.ROOT) : null;
    }

    Expression shift(Expression date, boolean forward, Position position) {
        return Expression.Call.of(unit + (forward ? "s_add" : "s_sub"), position, date, amount);
    }
}
