package io.dorislite.sql.parse;

import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.OrderItem;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Relation.JoinKind;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.TableName;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what follows FROM: tables, derived tables and joins. */
final class RelationParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;
    private final QueryParser queries;

    RelationParser(TokenStream tokens, ExpressionParser expressions, QueryParser queries) {
        this.tokens = tokens;
        this.expressions = expressions;
        this.queries = queries;
    }

    /** Reads a whole FROM list. A comma has lower precedence than JOIN. */
    Relation relations() {
        int depth = tokens.depth();
        Relation left = joins();
        while (tokens.at(",")) {
            Position position = tokens.next().position();
            tokens.descend();
            left = Relation.Join.cross(left, joins(), position);
        }
        tokens.ascendTo(depth);
        return left;
    }

    private Relation joins() {
        tokens.descend();
        Relation left = pivoted();
        while (true) {
            left = withLateralViews(left);
            Position position = tokens.position();
            boolean asof = tokens.accept("ASOF");
            boolean natural = !asof && tokens.accept("NATURAL");
            JoinKind kind = asof ? asofKind() : joinKind();
            if (kind == null) {
                if (natural) {
                    throw tokens.expected("JOIN");
                }
                return left;
            }
            tokens.descend();
            skipDistributionHint();
            Relation right = withLateralViews(pivoted());
            Expression match = asof ? matchCondition() : null;
            Expression on = natural ? null : expressions.optionalAfter("ON");
            List<String> using =
                    !natural && on == null && tokens.accept("USING") ? tokens.names("a column name") : List.of();
            if (kind != JoinKind.INNER && !natural && !asof && on == null && using.isEmpty()) {
                throw tokens.expected("ON or USING");
            }
            left = new Relation.Join(kind, left, right, match, on, using, natural, position);
        }
    }

    private Relation withLateralViews(Relation source) {
        Relation relation = source;
        while (tokens.accept("LATERAL", "VIEW")) {
            tokens.descend();
            boolean outer = tokens.accept("OUTER");
            Position position = tokens.position();
            String function = tokens.name("a function such as explode").toLowerCase(Locale.ROOT);
            tokens.expect("(");
            List<Expression> arguments = tokens.commaSeparated(expressions::expression);
            tokens.closeList();
            String alias = tokens.name("a name for the view");
            tokens.expect("AS");
            // Once all the function's columns are named, a comma starts the next table.
            List<String> columns = new ArrayList<>();
            do {
                columns.add(tokens.name("a column name"));
            } while (columns.size() < columnsOf(function, arguments.size()) && tokens.accept(","));
            relation = new Relation.LateralView(relation, outer, function, arguments, alias, columns, position);
        }
        return relation;
    }

    private static int columnsOf(String explode, int arguments) {
        if (explode.startsWith("explode_map") || explode.startsWith("explode_json_object")) {
            return 2;
        }
        return explode.startsWith("explode_split") || explode.startsWith("explode_numbers")
                ? 1
                : arguments + (explode.startsWith("posexplode") ? 1 : 0);
    }

    /** Reads a join's keywords, up to and including JOIN. Returns null if no join starts here. */
    private @Nullable JoinKind joinKind() {
        JoinKind kind;
        if (tokens.at("JOIN") || tokens.acceptAny("INNER", "CROSS")) {
            kind = JoinKind.INNER;
        } else if (tokens.accept("FULL")) {
            tokens.accept("OUTER");
            kind = JoinKind.FULL;
        } else if (tokens.atAny("SEMI", "ANTI")) {
            kind = JoinKind.valueOf("LEFT_" + tokens.next().key());
        } else if (tokens.atAny("LEFT", "RIGHT")) {
            String side = tokens.next().key();
            boolean filters = !tokens.accept("OUTER") && tokens.atAny("SEMI", "ANTI");
            kind = JoinKind.valueOf(filters ? side + "_" + tokens.next().key() : side);
        } else {
            return null;
        }
        tokens.expect("JOIN");
        return kind;
    }

    /** Reads the keywords after ASOF. As in Doris, the join is a left join unless it says INNER. */
    private JoinKind asofKind() {
        boolean inner = tokens.accept("INNER");
        if (!inner && tokens.accept("LEFT")) {
            tokens.accept("OUTER");
        }
        tokens.expect("JOIN");
        return inner ? JoinKind.INNER : JoinKind.LEFT;
    }

    private Expression matchCondition() {
        tokens.expect("MATCH_CONDITION");
        tokens.expect("(");
        Expression match = expressions.expression();
        tokens.expect(")");
        return match;
    }

    /** Skips {@code [shuffle]} or {@code [broadcast]}. These hints tell a Doris cluster how to move rows between machines. */
    private void skipDistributionHint() {
        if (tokens.accept("[")) {
            tokens.expectAny("SHUFFLE", "BROADCAST");
            if (tokens.accept("[", "SKEW", "(")) {
                skipSkewedValues();
            }
            tokens.expect("]");
        }
    }

    /** Skips the rest of {@code [skew(t.key(1, 2))]}, which names the common values of a join's key. */
    private void skipSkewedValues() {
        do {
            tokens.name("a column name");
        } while (tokens.accept("."));
        tokens.expect("(");
        tokens.commaSeparated(expressions::expression);
        tokens.expect(")", ")", "]");
    }

    private Relation primary() {
        Position position = tokens.position();
        if (tokens.at("LATERAL", "(")) {
            tokens.next();
            return new Relation.Lateral(derived(queries.parenthesized(), position));
        }
        if (atGenerator(0) || (tokens.at("LATERAL") && atGenerator(1))) {
            tokens.accept("LATERAL");
            return generator(position);
        }
        if (tokens.at(Token.Kind.STRING)) {
            Map<String, String> properties = FileParser.fileProperties(tokens);
            String alias = optionalAlias();
            return new Relation.TableFunction(
                    Relation.TableFunction.FILE, properties, alias, columnAliases(alias), position);
        }
        if (tokens.accept("{", "OJ")) { // JDBC's escape for outer joins.
            Relation joined = relations();
            tokens.expect("}");
            return joined;
        }
        if (tokens.accept("(")) {
            return inParentheses(position);
        }
        if (tokens.atName() && tokens.peek(1).is("(")) {
            String name = tokens.next().text().toLowerCase(Locale.ROOT);
            Map<String, String> properties = tokens.properties();
            String alias = optionalAlias();
            return new Relation.TableFunction(name, properties, alias, columnAliases(alias), position);
        }
        List<String> external = tokens.externalName(3);
        return external == null
                ? sampled(named())
                : Relation.TableFunction.external(external, optionalAlias(), position);
    }

    /** Reads any TABLESAMPLE after a table, as a query that draws a random number for each row. */
    private Relation sampled(Relation.Named table) {
        Position position = tokens.position();
        if (!tokens.accept("TABLESAMPLE", "(")) {
            return table;
        }
        Expression size = expressions.expression();
        boolean percent = tokens.expectAny("PERCENT", "ROWS").equals("PERCENT");
        tokens.expect(")");
        tokens.refuse("TABLESAMPLE with REPEATABLE", "REPEATABLE");
        List<Select.Item> all = List.of(new Select.Star(List.of(), List.of(), position));
        Expression draw = Expression.Call.of("rand", position);
        Expression hundredth =
                Expression.Call.of("multiply", position, draw, new Expression.Literal(Value.bigint(100)));
        Query query = percent
                ? Query.of(Select.of(
                        all, table, new Expression.Comparison(Expression.Comparator.LESS, hundredth, size, position)))
                : new Query(
                        List.of(), Select.of(all, table, null), List.of(new OrderItem(draw, false, true)), size, null);
        return new Relation.Derived(
                query, table.alias() == null ? table.name().name() : table.alias(), List.of(), position);
    }

    private Relation inParentheses(Position position) {
        Query query;
        if (queries.atQuery()) {
            query = queries.query();
        } else {
            Relation inner = relations();
            if (!(inner instanceof Relation.Derived derived) || derived.alias() != null) {
                tokens.expect(")");
                return inner;
            }
            query = queries.continuing(derived.query());
        }
        tokens.expect(")");
        return derived(query, position);
    }

    private Relation.Derived derived(Query query, Position position) {
        String alias = optionalAlias();
        return new Relation.Derived(query, alias, columnAliases(alias), position);
    }

    private boolean atGenerator(int ahead) {
        return (tokens.peek(ahead).is("GENERATE_SERIES") || tokens.peek(ahead).is("UNNEST"))
                && tokens.peek(ahead + 1).is("(");
    }

    private Relation generator(Position position) {
        String function = tokens.next().text().toLowerCase(Locale.ROOT);
        tokens.expect("(");
        List<Expression> arguments = new ArrayList<>();
        Interval step;
        do {
            step = Interval.isNext(tokens) ? Interval.parse(tokens, expressions) : null;
            arguments.add(step == null ? expressions.expression() : step.amount());
        } while (step == null && tokens.accept(","));
        tokens.closeList();
        boolean ordinality = tokens.accept("WITH", "ORDINALITY");
        String alias = optionalAlias();
        return new Relation.Generator(
                function,
                List.copyOf(arguments),
                step == null ? null : step.unit(),
                ordinality,
                alias,
                columnAliases(alias),
                position);
    }

    private boolean atPivot() {
        return tokens.at("PIVOT", "(")
                || tokens.at("UNPIVOT", "(")
                || (tokens.at("UNPIVOT") && tokens.peek(2).is("NULLS"));
    }

    /** Reads a table, with any PIVOT or UNPIVOT after it. */
    private Relation pivoted() {
        Relation relation = primary();
        while (atPivot()) {
            tokens.descend();
            Position position = tokens.position();
            relation = derived(new PivotParser(tokens, expressions).query(relation), position);
        }
        return relation;
    }

    private List<String> columnAliases(@Nullable String alias) {
        return alias != null && tokens.at("(") ? tokens.names("a column name") : List.of();
    }

    /** Reads a table reference. PARTITION may come before the alias, as in Doris's queries, or after it, as in its DELETE. */
    Relation.Named named() {
        TableName name = tokens.tableName();
        String index = null;
        if (tokens.at("INDEX") && TokenStream.canBeBareAlias(tokens.peek(1))) {
            tokens.next();
            index = tokens.name("a view's name");
        }
        name = withTemporaryMark(name);
        List<String> partitions = optionalPartitions();
        tokens.refuse("TABLET", "TABLET", "(");
        String alias = optionalAlias();
        return new Relation.Named(name, partitions.isEmpty() ? optionalPartitions() : partitions, index, alias);
    }

    /** Consumes the first word of TEMPORARY PARTITION, if that follows a table's name, and records it in the name. */
    TableName withTemporaryMark(TableName name) {
        boolean temporary =
                (tokens.peek(1).is("PARTITION") || tokens.peek(1).is("PARTITIONS")) && tokens.accept("TEMPORARY");
        return temporary ? name.as(TableName.Kind.TEMPORARY_PARTITIONS) : name;
    }

    List<String> optionalPartitions() {
        tokens.refuse("A TEMPORARY partition", "TEMPORARY", "PARTITION");
        if (!tokens.acceptAny("PARTITION", "PARTITIONS")) {
            return List.of();
        }
        return tokens.at("(") ? tokens.names("a partition name") : List.of(tokens.name("a partition name"));
    }

    /** Reads a table's alias, if any. A word that starts a join is not an alias, or SEMI JOIN would be read as an inner join. */
    private @Nullable String optionalAlias() {
        boolean atJoin = tokens.at("SEMI", "JOIN")
                || tokens.at("ANTI", "JOIN")
                || tokens.at("OUTER", "JOIN")
                || tokens.at("ASOF")
                || tokens.at("MATCH_CONDITION", "(");
        return atJoin || atPivot() ? null : tokens.optionalAlias();
    }
}
