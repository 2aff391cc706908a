package io.dorislite.sql.parse;

import io.dorislite.catalog.Column;
import io.dorislite.sql.Keywords;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.VariantSchema;
import io.dorislite.type.DataType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The entry point for parsing a statement, or a stored fragment of SQL. Errors give the line, the column and what was expected. */
public final class Parser {
    public static final int MAX_NAME_LENGTH = 256;

    /** Once a statement has more constants than this, the parser stops recording their spans. */
    public static final int MAX_CONSTANT_SPANS = 200;

    /** The words that need backticks to be names. */
    public static final Set<String> RESERVED_WORDS = Keywords.RESERVED;
    /** The first words of valid Doris or standard statements that are reported as unsupported, not as syntax errors. */
    private static final Set<String> NOT_BUILT = Keywords.setOf("""
            CALL CLEAN LOCK UNLOCK""");

    private static final Set<String> EXPLAIN_LEVELS = Keywords.setOf("""
            VERBOSE TREE GRAPH PLAN PARSED ANALYZED REWRITTEN LOGICAL OPTIMIZED PHYSICAL SHAPE MEMO DISTRIBUTED ALL""");

    /**
     * A statement's syntax tree, and what the parser noted while reading it.
     *
     * @param parameterCount the number of {@code ?} markers
     * @param hints the hints of all its SELECT blocks
     * @param datedLiterals the casts that were written as {@code DATE '...'} and the like, whose text is not yet validated
     * @param constantSpans where each literal, parameter and call that is compared stands in the text, keyed by identity
     * @param shownText the statement's text, with the values of secret properties replaced by asterisks
     */
    public record Parsed(
            Statement statement,
            int parameterCount,
            List<Select.Hint> hints,
            List<Expression.Cast> datedLiterals,
            Map<Expression, Span> constantSpans,
            String shownText) {}

    private final TokenStream tokens;
    private final QueryParser queries;

    private Parser(String sql) {
        this.tokens = new TokenStream(sql);
        this.queries = new QueryParser(tokens);
    }

    /** The half-open range of character offsets that a constant occupies in a statement's text. */
    public record Span(int start, int end) {}

    /** Parses a user's statement, which may end with a semicolon. */
    public static Parsed parse(String sql) {
        Parser parser = new Parser(sql);
        return new Parsed(
                parser.whole(Parser::statement),
                parser.tokens.parameterCount(),
                parser.queries.hints(),
                parser.queries.expressions().datedLiterals(),
                parser.queries.expressions().constantSpans(),
                parser.tokens.shownText());
    }

    /** Parses a statement that was generated from stored definitions, such as one in an exported script. */
    public static Statement stored(String sql) {
        Parser parser = new Parser(sql);
        parser.tokens.allowDoubleQuotedNames();
        return parser.whole(Parser::statement);
    }

    /** Parses the stored text of a view. */
    public static Query query(String sql) {
        return query(sql, name -> {});
    }

    static Query query(String sql, Consumer<Token> names) {
        return new Parser(sql).whole(parser -> {
            parser.tokens.markStored();
            parser.tokens.onName(names);
            return parser.queries.query();
        });
    }

    /** Parses a stored expression, such as a column's default. */
    public static Expression expression(String sql) {
        return new Parser(sql).whole(parser -> {
            parser.tokens.markStored();
            return parser.queries.expressions().expression();
        });
    }

    /** Parses an operand of a comparison in a user's statement, and adds its typed date literals to {@code datedLiterals}. */
    public static Expression operand(String sql, List<Expression.Cast> datedLiterals) {
        Parser parser = new Parser(sql);
        Expression operand = parser.whole(each -> each.queries.expressions().operand());
        datedLiterals.addAll(parser.queries.expressions().datedLiterals());
        return operand;
    }

    public static DataType type(String sql) {
        return new Parser(sql).whole(parser -> new TypeParser(parser.tokens).type());
    }

    /** Parses the {@code VARIANT<...>} clause that is stored with a column. Returns null if the column has no such clause. */
    public static @Nullable VariantSchema variantSchema(Column column) {
        String text = column.clauses().get(VariantSchema.CLAUSE);
        return text == null ? null : new TypeParser(new TokenStream(text)).variantSchema();
    }

    /** Parses what {@code Quoting.properties} writes. */
    public static Map<String, String> properties(String text) {
        return new Parser("(" + text + "\n)").whole(parser -> parser.tokens.properties());
    }

    /** Parses what {@code Quoting.names} writes. */
    public static List<String> names(String text) {
        Parser list = new Parser("(" + text + "\n)");
        return list.whole(parser -> parser.tokens.parenthesizedOrEmpty(() -> parser.tokens.anyName("a column name")));
    }

    /** Parses the {@code columns} property of a load. */
    public static Statement.FieldList fieldList(String text) {
        return new Parser(text).whole(parser -> new FileParser(parser.tokens, parser.queries).fieldList());
    }

    /** Applies a grammar rule, and requires that nothing but semicolons follows. */
    private <T> T whole(Function<Parser, T> rule) {
        T result = rule.apply(this);
        boolean terminated = false;
        while (tokens.accept(";")) {
            terminated = true;
        }
        if (!tokens.at(Token.Kind.END)) {
            throw tokens.expected(terminated ? "only one statement" : "the end of the statement");
        }
        return result;
    }

    private Statement statement() {
        Statement tuning = new TuningParser(tokens, queries.relations()).optionalStatement();
        if (tuning != null) {
            return tuning;
        }
        String first = tokens.peek().key();
        if (NOT_BUILT.contains(first)) {
            throw tokens.unsupported("The statement " + first);
        }
        Statement aboutAccounts = AccountParser.tryParse(tokens, queries.expressions());
        if (aboutAccounts != null) {
            return aboutAccounts;
        }
        Statement aboutJobs = new JobParser(tokens, this::explainable).optionalStatement();
        if (aboutJobs != null) {
            return aboutJobs;
        }
        return switch (first) {
            case "SELECT", "WITH", "VALUES", "(", "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE" -> explainable();
            case "COPY" -> new FileParser(tokens, queries).copy();
            case "LOAD" -> new FileParser(tokens, queries).loadData();
            case "EXPORT", "IMPORT", "BACKUP" -> new FileParser(tokens, queries).wholeDatabase();
            case "RESTORE" -> new FileParser(tokens, queries).restore();
            case "SUMMARIZE" -> new FileParser(tokens, queries).summarize();
            case "CREATE", "DROP", "ALTER", "TRUNCATE", "REFRESH", "PAUSE", "RESUME", "CANCEL", "RECOVER", "RENAME" ->
                new DefinitionParser(tokens, queries).definition();
            case "SHOW" -> new ShowParser(tokens, queries.expressions()).show();
            case "EXPLAIN", "DESC", "DESCRIBE" -> explainOrDescribe();
            case "BUILD" -> new AlterParser(tokens, new TableParser(tokens, queries)).buildIndex();
            case "ADVISE" -> {
                tokens.expect("ADVISE", "VIEWS");
                yield new Statement.Advise(null);
            }
            case "ADMIN" -> admin();
            default -> new ControlParser(tokens, queries.expressions()).statement();
        };
    }

    private Statement explainable() {
        List<Query.NamedQuery> with = queries.optionalWith();
        WriteParser writes = new WriteParser(tokens, queries);
        return switch (tokens.peek().key()) {
            case "INSERT", "REPLACE" -> writes.insert(with);
            case "MERGE" -> writes.merge(with);
            case "UPDATE" -> writes.update(with);
            case "DELETE" -> writes.delete(with);
            default -> new FileParser(tokens, queries).retrieve(queries.query(with));
        };
    }

    private Statement explainOrDescribe() {
        boolean explain = tokens.next().is("EXPLAIN");
        if (!explain && !queries.atQuery()) {
            return new ShowParser(tokens, queries.expressions()).describe();
        }
        if (tokens.atAny("ANALYZE", "ADVISE")) {
            String verb = tokens.next().key();
            Statement statement = explainable();
            if (verb.equals("ANALYZE") && statement instanceof Statement.Write write) {
                return new Statement.ExplainAnalyzeWrite(write);
            }
            if (!(statement instanceof Statement.Retrieve retrieve)) {
                throw tokens.unsupported("EXPLAIN " + verb + " of a write");
            }
            Query query = retrieve.query();
            return verb.equals("ANALYZE") ? new Statement.ExplainAnalyze(query) : new Statement.Advise(query);
        }
        while (EXPLAIN_LEVELS.contains(tokens.peek().key())) {
            tokens.next(); // Doris's levels of EXPLAIN are ignored: there is only one form of plan.
        }
        if (tokens.at("CREATE")) {
            if (!(new DefinitionParser(tokens, queries).definition()
                    instanceof Statement.CreateMaterializedView create)) {
                throw tokens.unsupported("EXPLAIN of a CREATE other than CREATE MATERIALIZED VIEW");
            }
            return new Statement.Explain(create);
        }
        Statement explained = explainable();
        return new Statement.Explain(
                explained instanceof Statement.Outfile outfile
                        ? new Statement.Retrieve(outfile.query())
                        : explained instanceof Statement.Labelled labelled ? labelled.write() : explained);
    }

    private Statement admin() {
        tokens.expect("ADMIN");
        if (tokens.accept("COMPACT", "TABLE")) {
            return new Statement.CompactTable(tokens.tableName());
        } else if (tokens.accept("TUNE", "VIEWS")) {
            return new Statement.TuneViews();
        } else if (tokens.accept("PUBLISH")) {
            return new Statement.Publish();
        } else if (tokens.accept("COOLDOWN", "TABLE")) {
            return new Statement.CoolDown(
                    tokens.tableName(), queries.relations().optionalPartitions());
        } else if (tokens.accept("TAKE", "OVER", "RESOURCE")) {
            return new Statement.TakeOverResource(tokens.nameOrString("a name"));
        } else if (tokens.accept("CHECK", "TABLE")) {
            return new Statement.CheckTable(tokens.tableName());
        } else if (tokens.atAny("LOCK", "UNLOCK")) {
            return new Statement.NamedLock(tokens.next().is("LOCK"), tokens.string("the lock's name"));
        }
        tokens.refuse("ADMIN SET", "SET");
        tokens.refuse("ADMIN SHOW", "SHOW");
        throw tokens.expected(
                "COMPACT TABLE, CHECK TABLE, COOLDOWN TABLE, PUBLISH, LOCK, UNLOCK or TAKE OVER RESOURCE");
    }
}
