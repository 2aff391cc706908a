package io.dorislite.function.format;

import static java.util.Objects.requireNonNull;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.ConversionException;
import io.dorislite.function.ResultSize;
import io.dorislite.type.DataType;
import io.dorislite.type.Decimals;
import io.dorislite.type.TextBuffer;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.TextForm;
import io.dorislite.type.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A parsed template of {@code format}, in the syntax of C++'s {fmt} library, which Doris uses. */
final class Template {
    private static final Pattern FIELD = Pattern.compile(
            "\\{(?<index>\\d{1,4})?(?::(?:(?<fill>[^{}])?(?<align>[<>^]))?(?<sign>[-+ ])?(?<prefix>#)?(?<zero>0)?(?<width>\\d{1,4})?(?:\\.(?<precision>\\d{1,3}))?(?<type>[sdxXobfFeEgG])?)?}");
    private static final int DEFAULT_PRECISION = 6;

    /** The general form is scientific for numbers with a lower decimal exponent than this. */
    private static final int LEAST_PLAIN_EXPONENT = -4;

    /**
     * A replacement field.
     *
     * @param before the literal text that precedes it
     * @param precision -1 if it has none
     * @param type the letter that chooses the presentation, or the empty string
     */
    private record Field(
            String before,
            int index,
            String fill,
            String align,
            String sign,
            boolean showsBase,
            boolean padsWithZeros,
            int width,
            int precision,
            String type) {}

    private final List<Field> fields = new ArrayList<>();
    private final String ending;

    Template(String text, int values) {
        Matcher field = FIELD.matcher(text);
        StringBuilder literal = new StringBuilder();
        for (int at = 0; at < text.length(); ) {
            char next = text.charAt(at);
            if ((next != '{' && next != '}') || text.startsWith("{{", at) || text.startsWith("}}", at)) {
                literal.append(next);
                at += next == '{' || next == '}' ? 2 : 1;
            } else if (field.region(at, text.length()).lookingAt() && number(field, "index", fields.size()) < values) {
                fields.add(new Field(
                        literal.toString(),
                        number(field, "index", fields.size()),
                        part(field, "fill", " "),
                        part(field, "align", ""),
                        part(field, "sign", "-"),
                        field.group("prefix") != null,
                        field.group("zero") != null,
                        number(field, "width", 0),
                        number(field, "precision", -1),
                        part(field, "type", "")));
                literal.setLength(0);
                at = field.end();
            } else {
                throw ErrorCode.INVALID_ARGUMENT.exception("The template " + ConversionException.quote(text)
                        + " of format has an invalid field, or one with no value, at character " + (at + 1)
                        + "; write {{ and }} for braces");
            }
        }
        ending = literal.toString();
    }

    private static String part(Matcher field, String name, String absent) {
        return Objects.requireNonNullElse(field.group(name), absent);
    }

    private static int number(Matcher field, String name, int absent) {
        return Integer.parseInt(part(field, name, Integer.toString(absent)));
    }

    /** Returns a finite number's value; for a FLOAT or DOUBLE, its shortest decimal form. */
    static BigDecimal decimal(Value number) {
        Object payload = requireNonNull(number.payload());
        if (payload instanceof Double real) {
            return number.type().is(TypeKind.FLOAT)
                    ? Decimals.shortestOfFloat(real.floatValue())
                    : Decimals.shortest(real);
        }
        return Decimals.toBigDecimal(number.type(), payload);
    }

    /** Writes the template with the values, each a number or a string. It stops once the text is too long for a result. */
    void write(IntFunction<Value> values, TextBuffer out) {
        for (int i = 0; i < fields.size() && out.length() <= ResultSize.MAX_VALUE_BYTES; i++) {
            Field field = fields.get(i);
            Value value = values.apply(field.index);
            out.append(field.before);
            out.append(
                    value.type().isString()
                            ? pad(field, cut(field, value.asString()), "<")
                            : pad(field, signed(field, value), ">"));
        }
        out.append(ending);
    }

    private static String cut(Field field, String text) {
        if (!"s".contains(field.type)) {
            throw mismatch(field, DataType.STRING);
        }
        return field.precision < 0
                ? text
                : text.substring(
                        0,
                        text.offsetByCodePoints(0, Math.min(field.precision, text.codePointCount(0, text.length()))));
    }

    private static String pad(Field field, String text, String defaultAlign) {
        int missing = field.width == 0 ? 0 : field.width - text.codePointCount(0, text.length());
        if (missing <= 0) {
            return text;
        }
        int before = switch (field.align.isEmpty() ? defaultAlign : field.align) {
            case "<" -> 0;
            case ">" -> missing;
            default -> missing / 2;
        };
        return field.fill.repeat(before) + text + field.fill.repeat(missing - before);
    }

    private static String signed(Field field, Value value) {
        if (value.payload() instanceof Double real && !Double.isFinite(real)) {
            return TextForm.ofFloating(value.type(), real);
        }
        BigDecimal number = decimal(value);
        String sign = number.signum() < 0 ? "-" : field.sign.replace("-", "");
        String prefix = sign + (field.showsBase && isOneOf(field, "xXbo") ? "0" + field.type.replace("o", "") : "");
        String digits = digits(field, value.type(), number.abs());
        int zeros = field.padsWithZeros && field.align.isEmpty() ? field.width - prefix.length() - digits.length() : 0;
        return prefix
                + "0".repeat(Math.max(0, zeros))
                + (isOneOf(field, "XEG") ? digits.toUpperCase(Locale.ROOT) : digits);
    }

    private static boolean isOneOf(Field field, String types) {
        return !field.type.isEmpty() && types.contains(field.type);
    }

    private static String digits(Field field, DataType type, BigDecimal number) {
        int precision = field.precision < 0 ? DEFAULT_PRECISION : field.precision;
        if (isOneOf(field, type.isInteger() ? "s" : "sdxXob")) {
            throw mismatch(field, type);
        }
        return switch (field.type) {
            case "x", "X" -> number.toBigInteger().toString(16);
            case "o" -> number.toBigInteger().toString(8);
            case "b" -> number.toBigInteger().toString(2);
            case "f", "F" -> number.setScale(precision, RoundingMode.HALF_UP).toPlainString();
            case "e", "E" -> scientific(number, precision);
            case "g", "G" -> general(number, precision);
            default ->
                field.precision >= 0
                        ? general(number, precision)
                        : type.isFloating()
                                ? TextForm.ofFloating(DataType.DOUBLE, number.doubleValue())
                                : number.toPlainString();
        };
    }

    private static String scientific(BigDecimal number, int decimals) {
        return String.format(Locale.ROOT, "%." + decimals + "e", number.stripTrailingZeros());
    }

    private static String general(BigDecimal number, int precision) {
        int digits = Math.max(1, precision);
        BigDecimal rounded = number.round(new MathContext(digits)).stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        return exponent < LEAST_PLAIN_EXPONENT || exponent >= digits
                ? scientific(rounded, rounded.precision() - 1)
                : rounded.toPlainString();
    }

    private static DatabaseException mismatch(Field field, DataType type) {
        return ErrorCode.INVALID_ARGUMENT.exception(
                "A field of format with the type '" + field.type + "' cannot show a " + type);
    }
}
