package io.dorislite.sql.parse;

import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.sql.Keywords;
import io.dorislite.sql.ast.VariantSchema;
import io.dorislite.type.DataType;
import io.dorislite.type.StateTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Reads the name of a type, in Doris's spelling or the standard's. */
final class TypeParser {
    private static final int DEFAULT_DECIMAL_SCALE = 9;
    /** The type names to suggest for a misspelled one. */
    private static final List<String> NAMES = Keywords.listOf("""
            BOOLEAN TINYINT SMALLINT INT INTEGER BIGINT LARGEINT FLOAT DOUBLE DECIMAL DATE DATETIME TIMESTAMP TIMESTAMPTZ
            CHAR VARCHAR STRING TEXT BITMAP HLL JSON VARIANT QUANTILE_STATE IPV4 IPV6 ARRAY MAP STRUCT""");

    private static final Set<String> NOT_BUILT = Set.of("BINARY", "BLOB", "TIMESTAMP_NS");

    private final TokenStream tokens;
    private int depth;

    TypeParser(TokenStream tokens) {
        this.tokens = tokens;
    }

    /** Reads the target type of a cast, where CHAR or VARCHAR without a length means an unbounded string. */
    DataType castTarget() {
        if (tokens.atAny("SIGNED", "UNSIGNED")) {
            DataType type = tokens.next().is("SIGNED") ? DataType.BIGINT : DataType.LARGEINT;
            tokens.acceptAny("INT", "INTEGER");
            return type;
        }
        if ((tokens.at("CHAR", ")") || tokens.at("CHARACTER", ")") || tokens.at("VARCHAR", ")"))) {
            tokens.next();
            return DataType.STRING;
        }
        return type();
    }

    DataType type() {
        if (!tokens.at(Token.Kind.WORD)) {
            throw tokens.expected("a type");
        }
        if (NOT_BUILT.contains(tokens.peek().key())) {
            throw tokens.unsupported("The type " + tokens.peek().key());
        }
        Token name = tokens.next();
        DataType type = switch (name.key()) {
            case "BOOLEAN", "BOOL" -> DataType.BOOLEAN;
            case "TINYINT" -> ignoringWidth(DataType.TINYINT);
            case "SMALLINT" -> ignoringWidth(DataType.SMALLINT);
            case "INT", "INTEGER", "MEDIUMINT" -> ignoringWidth(DataType.INT);
            case "BIGINT" -> ignoringWidth(DataType.BIGINT);
            case "LARGEINT" -> ignoringWidth(DataType.LARGEINT);
            case "FLOAT" -> DataType.FLOAT;
            case "DOUBLE", "REAL" -> {
                tokens.accept("PRECISION");
                yield DataType.DOUBLE;
            }
            case "DECIMAL", "DECIMALV2", "DECIMALV3", "NUMERIC", "DEC" -> decimal();
            case "DATE", "DATEV1", "DATEV2" -> DataType.DATE;
            case "DATETIME", "DATETIMEV1", "DATETIMEV2" -> DataType.datetime(size(0));
            case "TIMESTAMP" -> timestamp();
            case "TIMESTAMPTZ" -> DataType.timestamptz(size(0));
            case "TIME" -> DataType.time(size(0));
            case "CHAR", "CHARACTER" -> tokens.accept("VARYING") ? varchar() : DataType.fixedChar(size(1));
            case "VARCHAR" -> varchar();
            case "STRING", "TEXT", "TINYTEXT", "MEDIUMTEXT", "LONGTEXT", "CLOB", "NCLOB" -> DataType.STRING;
            case "VARBINARY" -> {
                tokens.refuse("VARBINARY with a length", "(");
                yield DataType.VARBINARY;
            }
            case "BITMAP" -> DataType.BITMAP;
            case "HLL" -> DataType.HLL;
            case "JSON", "JSONB" -> DataType.JSON;
            case "VARIANT" -> {
                tokens.refuse("A VARIANT with declared paths, other than as a column's own type,", "<");
                yield DataType.VARIANT;
            }
            case "QUANTILE_STATE" -> DataType.QUANTILE_STATE;
            case "AGG_STATE" -> inAngles(this::state);
            case "IPV4" -> DataType.IPV4;
            case "IPV6" -> DataType.IPV6;
            case "ARRAY" -> inAngles(() -> DataType.array(type()));
            case "MAP" -> inAngles(this::map);
            case "STRUCT" -> inAngles(() -> DataType.struct(tokens.commaSeparated(this::field)));
            default ->
                throw TokenStream.syntaxError(
                        name.position(),
                        "expected a type, but found '" + name.text() + "'"
                                + NameSuggestion.didYouMean(name.text(), NAMES));
        };
        tokens.refuse("An UNSIGNED type", "UNSIGNED");
        return type;
    }

    private DataType inAngles(Supplier<DataType> inside) {
        if (++depth > DataType.MAX_ARRAY_DEPTH) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("The type"
                    + tokens.position().at() + " is nested past the limit of " + DataType.MAX_ARRAY_DEPTH + " levels");
        }
        tokens.expect("<");
        DataType type = inside.get();
        tokens.closeAngle();
        depth--;
        return type;
    }

    /** Reads the {@code <...>} that follows VARIANT in a column's definition. */
    VariantSchema variantSchema() {
        List<VariantSchema.Path> paths = new ArrayList<>();
        Map<String, String> properties = Map.of();
        tokens.expect("<");
        do {
            if (tokens.accept("PROPERTIES")) {
                properties = tokens.properties();
                break;
            }
            boolean exact = !tokens.accept("MATCH_NAME_GLOB") && tokens.accept("MATCH_NAME");
            String pattern = tokens.string("a path");
            tokens.expect(":");
            paths.add(new VariantSchema.Path(
                    pattern, exact, type(), tokens.accept("COMMENT") ? tokens.string("a comment") : ""));
        } while (tokens.accept(","));
        tokens.closeAngle();
        return new VariantSchema(List.copyOf(paths), properties);
    }

    /** Any argument of a state may be NULL, so NOT NULL is accepted and discarded. */
    private DataType state() {
        String function = tokens.anyName("an aggregate function").toLowerCase(Locale.ROOT);
        tokens.expect("(");
        List<DataType> arguments = tokens.commaSeparated(() -> {
            DataType argument = type();
            tokens.accept("NOT");
            tokens.accept("NULL");
            return argument;
        });
        tokens.expect(")");
        return StateTypes.of(function, arguments);
    }

    private DataType map() {
        DataType key = type();
        tokens.expect(",");
        return DataType.map(key, type());
    }

    /** Reads one field of a STRUCT. Its comment is accepted and discarded. */
    private DataType.Member field() {
        String name = tokens.anyName("a field's name");
        tokens.accept(":");
        DataType type = type();
        if (tokens.accept("COMMENT")) {
            tokens.string("a comment");
        }
        return new DataType.Member(name, type);
    }

    private DataType ignoringWidth(DataType type) {
        size(0);
        return type;
    }

    private DataType varchar() {
        return DataType.varchar(
                tokens.accept("(", "*", ")") ? DataType.MAX_VARCHAR_BYTES : size(DataType.MAX_VARCHAR_BYTES));
    }

    private DataType timestamp() {
        int digits = size(DataType.MAX_SECOND_DIGITS);
        if (tokens.accept("WITH", "TIME", "ZONE")) {
            return DataType.timestamptz(digits);
        }
        tokens.accept("WITHOUT", "TIME", "ZONE");
        return DataType.datetime(digits);
    }

    private DataType decimal() {
        if (!tokens.accept("(")) {
            return DataType.decimal(DataType.MAX_DECIMAL_DIGITS, DEFAULT_DECIMAL_SCALE);
        }
        int precision = tokens.smallInteger("a precision");
        int scale = tokens.accept(",") ? tokens.smallInteger("a scale") : 0;
        tokens.expect(")");
        return DataType.decimal(precision, scale);
    }

    private int size(int otherwise) {
        if (!tokens.accept("(")) {
            return otherwise;
        }
        int size = tokens.smallInteger("a whole number");
        tokens.expect(")");
        return size;
    }
}
