package io.dorislite.sql.parse;

import io.dorislite.error.ErrorCode;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.OrderItem;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.QueryBody;
import io.dorislite.sql.ast.QueryBody.SetOperator;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Window;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads queries: WITH, SELECT, VALUES, set operations, ORDER BY and LIMIT. */
final class QueryParser {
    private final TokenStream tokens;

    /** Whether ON DUPLICATE KEY UPDATE is being read, where VALUES is a function. */
    boolean readsNewRow;

    private final ExpressionParser expressions;
    private final RelationParser relations;
    private final List<Select.Hint> allHints = new ArrayList<>();

    QueryParser(TokenStream tokens) {
        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens, this);
        this.relations = new RelationParser(tokens, expressions, this);
    }

    ExpressionParser expressions() {
        return expressions;
    }

    /** The hints of every SELECT block read so far. */
    List<Select.Hint> hints() {
        return List.copyOf(allHints);
    }

    RelationParser relations() {
        return relations;
    }

    /** Whether a query starts here, other than one in parentheses. */
    boolean atQuery() {
        return tokens.at("SELECT")
                || (tokens.at("VALUES", "(") && !readsNewRow)
                || tokens.at("VALUES", "ROW")
                || (tokens.at("WITH")
                        && (tokens.peek(1).is("RECURSIVE")
                                || tokens.peek(2).is("AS")
                                || tokens.peek(2).is("(")));
    }

    Query query() {
        int depth = tokens.depth();
        tokens.descend();
        Query query = query(optionalWith());
        tokens.ascendTo(depth);
        return query;
    }

    /** Reads the rest of a query whose WITH clause has been read. */
    Query query(List<Query.NamedQuery> with) {
        return rest(with, primary());
    }

    /** Reads any set operations, ORDER BY and LIMIT that follow a query in parentheses, which has been read. */
    Query continuing(Query first) {
        return rest(List.of(), unwrapped(first));
    }

    Query parenthesized() {
        tokens.expect("(");
        Query query = query();
        tokens.expect(")");
        return query;
    }

    List<Query.NamedQuery> optionalWith() {
        if (!tokens.accept("WITH")) {
            return List.of();
        }
        boolean recursive = tokens.accept("RECURSIVE");
        return tokens.commaSeparated(() -> {
            Position position = tokens.position();
            String name = tokens.name("a name for the query");
            List<String> columns = tokens.at("(") ? tokens.names("a column name") : List.of();
            tokens.expect("AS");
            return new Query.NamedQuery(name, columns, parenthesized(), recursive, position);
        });
    }

    private Query rest(List<Query.NamedQuery> with, QueryBody first) {
        int depth = tokens.depth();
        QueryBody body = chain(chain(first, true), false);
        tokens.ascendTo(depth);
        List<OrderItem> orderBy = expressions.optionalOrderBy();
        Expression limit = null;
        Expression offset = null;
        boolean inJdbcEscape = tokens.at("{", "LIMIT") && tokens.accept("{");
        if (tokens.accept("LIMIT")) {
            limit = rowCount();
            if (tokens.accept(",")) {
                offset = limit;
                limit = rowCount();
            }
        }
        if (offset == null && tokens.accept("OFFSET")) {
            offset = rowCount();
            tokens.acceptAny("ROWS", "ROW");
        }
        if (inJdbcEscape) {
            tokens.expect("}");
        }
        if (limit == null) {
            limit = tokens.accept("LIMIT") ? rowCount() : tokens.accept("FETCH") ? fetch() : null;
        }

        tokens.refuse("FOR UPDATE", "FOR", "UPDATE");
        tokens.refuse("FOR SHARE", "FOR", "SHARE");
        if (body instanceof Query inner && with.isEmpty() && orderBy.isEmpty() && limit == null && offset == null) {
            return inner;
        }
        return FileParser.previewing(new Query(with, body, orderBy, limit, offset));
    }

    private Expression fetch() {
        tokens.expectAny("FIRST", "NEXT");
        Expression count = tokens.atAny("ROW", "ROWS") ? new Expression.Literal(Value.bigint(1)) : rowCount();
        tokens.expectAny("ROWS", "ROW");
        tokens.refuse("FETCH WITH TIES", "WITH", "TIES");
        tokens.expect("ONLY");
        return count;
    }

    private Expression rowCount() {
        Token token = tokens.peek();
        Expression count = token.is("?") ? new Expression.Parameter(tokens.nextParameter()) : Literals.rowCount(token);
        if (count == null) {
            throw tokens.expected("a number of rows");
        }
        tokens.next();
        return expressions.withSpanNoted(token, count);
    }

    /** Reads a chain of INTERSECT if {@code intersections}, or else of UNION and EXCEPT, which have lower precedence. */
    private QueryBody chain(QueryBody first, boolean intersections) {
        QueryBody left = first;
        for (SetOperator operator = nextOperator();
                operator != null && (operator == SetOperator.INTERSECT) == intersections;
                operator = nextOperator()) {
            tokens.descend();
            Position position = tokens.position();
            boolean all = tokens.peek(1).is("ALL");
            List<QueryBody> inputs = new ArrayList<>(List.of(left));
            while (nextOperator() == operator && tokens.peek(1).is("ALL") == all) {
                tokens.next();
                tokens.acceptAny("ALL", "DISTINCT");
                int depth = tokens.depth();
                inputs.add(intersections ? primary() : chain(primary(), true));
                tokens.ascendTo(depth);
            }
            left = new QueryBody.SetOperation(operator, all, List.copyOf(inputs), position);
        }
        return left;
    }

    private @Nullable SetOperator nextOperator() {
        return switch (tokens.peek().key()) {
            case "UNION" -> SetOperator.UNION;
            case "INTERSECT" -> SetOperator.INTERSECT;
            case "EXCEPT", "MINUS" -> SetOperator.EXCEPT;
            default -> null;
        };
    }

    private QueryBody primary() {
        if (tokens.at("(")) {
            return unwrapped(parenthesized());
        } else if (tokens.atAny("VALUES", "VALUE")) {
            return values();
        } else if (tokens.accept("SELECT")) {
            return select();
        }
        throw tokens.expected("SELECT or VALUES");
    }

    private static QueryBody unwrapped(Query query) {
        boolean bare =
                query.with().isEmpty() && query.orderBy().isEmpty() && query.limit() == null && query.offset() == null;
        return bare ? query.body() : query;
    }

    private QueryBody values() {
        Position position = tokens.next().position();
        List<List<Expression>> rows = new ArrayList<>();
        do {
            Token start = tokens.peek();
            tokens.accept("ROW");
            List<Expression> row = tokens.parenthesized(expressions::expressionOrDefault);
            if (!rows.isEmpty() && row.size() != rows.get(0).size()) {
                throw ErrorCode.INVALID_STATEMENT.exception("Row " + (rows.size() + 1) + " of VALUES"
                        + start.position().at() + " has " + row.size() + " values, but the first row has "
                        + rows.get(0).size());
            }
            rows.add(row);
        } while (tokens.accept(","));
        return new QueryBody.Values(Collections.unmodifiableList(rows), position);
    }

    /** Reads the hints after the first word of a SELECT block or of a write. */
    List<Select.Hint> optionalHints() {
        List<Select.Hint> hints = new ArrayList<>();
        while (tokens.at(Token.Kind.HINT)) {
            hints.addAll(HintParser.hints(tokens.next()));
        }
        allHints.addAll(hints);
        return hints;
    }

    private Select select() {
        List<Select.Hint> hints = optionalHints();
        boolean distinct = tokens.accept("DISTINCT");
        if (!distinct && !tokens.at("ALL", ",") && !tokens.at("ALL", "FROM")) {
            tokens.accept("ALL");
        }
        List<Select.Item> items = tokens.commaSeparated(this::item);
        Relation from = tokens.accept("FROM") && !acceptDual() ? relations.relations() : null;
        Expression where = expressions.optionalAfter("WHERE");
        Select.GroupBy groupBy = null;
        if (tokens.accept("GROUP")) {
            tokens.expect("BY");
            groupBy = new GroupByParser(tokens, expressions).groupBy();
        }
        Expression having = expressions.optionalAfter("HAVING");
        Map<String, Window> windows = new LinkedHashMap<>();
        optionalWindows(windows);
        Expression qualify = expressions.optionalAfter("QUALIFY");
        optionalWindows(windows);
        Map<String, Window> named = Collections.unmodifiableMap(windows);
        return new Select(List.copyOf(hints), distinct, items, from, where, groupBy, having, named, qualify);
    }

    private boolean acceptDual() {
        return tokens.at("DUAL") && !tokens.peek(1).is(".") && tokens.accept("DUAL");
    }

    private void optionalWindows(Map<String, Window> windows) {
        if (!tokens.accept("WINDOW")) {
            return;
        }
        do {
            Position position = tokens.position();
            String name = tokens.name("a name for the window");
            tokens.expect("AS");
            if (windows.put(name.toLowerCase(Locale.ROOT), new CallParser(tokens, expressions).window()) != null) {
                throw ErrorCode.INVALID_STATEMENT.exception("Window `" + name + "` is defined twice" + position.at());
            }
        } while (tokens.accept(","));
    }

    private Select.Item item() {
        Token first = tokens.peek();
        int parts = 0;
        while (parts < 2 && tokens.peek(2 * parts + 1).is(".")) {
            parts++;
        }
        if (!tokens.peek(2 * parts).is("*")) {
            Expression expression = expressions.expression();
            String text = tokens.textFrom(first);
            return new Select.Output(expression, tokens.optionalAlias(), text);
        }
        List<String> qualifier = new ArrayList<>();
        while (!tokens.accept("*")) {
            qualifier.add(tokens.name("a table name"));
            tokens.expect(".");
        }
        List<String> except = List.of();
        if (tokens.at("EXCEPT", "(") && !tokens.peek(2).is("SELECT")) {
            tokens.next();
            except = tokens.names("a column name");
        }
        List<Select.Output> replaced = tokens.accept("REPLACE") ? tokens.parenthesized(this::replacement) : List.of();
        return new Select.Star(List.copyOf(qualifier), except, replaced, first.position());
    }

    private Select.Output replacement() {
        Expression value = expressions.expression();
        tokens.expect("AS");
        String name = tokens.name("a column name");
        return new Select.Output(value, name, name);
    }
}
