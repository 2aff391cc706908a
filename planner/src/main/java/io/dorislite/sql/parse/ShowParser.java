package io.dorislite.sql.parse;

import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.OrderItem;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.Statement.Listing;
import io.dorislite.sql.ast.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Reads SHOW and DESC. */
final class ShowParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;

    ShowParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    /** Reads what follows DESC. */
    Statement describe() {
        if (tokens.at(Token.Kind.STRING)
                || (tokens.at("FUNCTION") && tokens.peek(2).is("("))) {
            Position position = tokens.position();
            boolean isCall = tokens.accept("FUNCTION");
            String name = isCall ? tokens.next().text().toLowerCase(Locale.ROOT) : Relation.TableFunction.FILE;
            Map<String, String> properties = isCall ? tokens.properties() : FileParser.fileProperties(tokens);
            Relation function = new Relation.TableFunction(name, properties, null, List.of(), position);
            return new Statement.DescribeQuery(Query.of(function, List.of()));
        }
        List<String> external = tokens.externalName(3);
        if (external != null) {
            return new Statement.DescribeQuery(allOfExternal(external));
        }
        TableName table = tokens.tableName();
        Listing listing = tokens.accept("ALL") ? Listing.INDEX_COLUMNS : Listing.COLUMNS;
        return new Statement.Show(listing, null, table, Statement.ShowFilter.NONE);
    }

    Statement show() {
        tokens.expect("SHOW");
        if (tokens.accept("PROCESSLIST") || tokens.accept("FULL", "PROCESSLIST")) {
            return allOf("processlist");
        }
        if (tokens.accept("LEASES")) {
            return allOf("leases");
        }
        if (tokens.accept("LOAD", "WARNINGS")) {
            return allOf("rejected_rows");
        }
        if (tokens.accept("TRANSACTION")) {
            return transactions();
        }
        if (tokens.accept("CREATE", "MATERIALIZED", "VIEW")) {
            return new Statement.ShowCreateMaterializedView(
                    tokens.tableName(), tokens.accept("ON") ? tokens.tableName() : null);
        }
        if (tokens.accept("CREATE", "TABLE")
                || tokens.accept("CREATE", "VIEW")
                || tokens.accept("BRIEF", "CREATE", "TABLE")) {
            return new Statement.ShowCreateTable(tokens.tableName());
        }
        if (tokens.accept("CREATE", "CATALOG")) {
            return new Statement.Show(
                    Listing.CREATE_CATALOG, tokens.name("a catalog name"), null, Statement.ShowFilter.NONE);
        }
        if (tokens.accept("CREATE", "DATABASE") || tokens.accept("CREATE", "SCHEMA")) {
            tokens.accept("IF", "NOT", "EXISTS");
            return new Statement.Show(Listing.CREATE_DATABASE, tokens.databaseName(), null, Statement.ShowFilter.NONE);
        }
        if (tokens.peek(1).is("STATS") || tokens.at("COLUMN", "CACHED")) {
            return statistics();
        }
        if (tokens.accept("CREATE", "FUNCTION") || tokens.at("CREATE", "GLOBAL", "FUNCTION")) {
            return new Statement.ShowCreateFunction(
                    new FunctionParser(tokens, expressions).signature(tokens.accept("CREATE", "GLOBAL", "FUNCTION")));
        }
        boolean temporary = tokens.peek(1).is("PARTITIONS") && tokens.accept("TEMPORARY");
        Listing listing = listing();
        if (listing == Listing.DATABASES && tokens.acceptAny("FROM", "IN")) {
            List<String> external = tokens.externalName(1);
            if (external != null) {
                return new Statement.Retrieve(allOfExternal(external));
            }
            tokens.internalCatalog();
        }
        TableName table = null;
        if (listing.compareTo(Listing.TABLETS) >= 0) {
            tokens.expectAny("FROM", "IN");
            table = tokens.tableName();
        }
        boolean namesDatabase = tokens.acceptAny("FROM", "IN");
        List<String> external = namesDatabase && listing == Listing.TABLES ? tokens.externalName(2) : null;
        if (external != null) {
            return new Statement.Retrieve(allOfExternal(external));
        }
        String database = namesDatabase ? tokens.databaseName() : null;
        if (table != null && database != null) {
            table = new TableName(database, table.name(), table.position());
        }
        if (table != null && temporary) {
            table = table.as(TableName.Kind.TEMPORARY_PARTITIONS);
        }
        String like = tokens.accept("LIKE") ? tokens.string("a pattern") : null;
        Expression where = listing == Listing.STORAGE_POLICY_USERS && tokens.accept("FOR")
                ? isNamed("PolicyName", "a policy's name")
                : expressions.optionalAfter("WHERE");
        List<OrderItem> orderBy = expressions.optionalOrderBy();
        Long limit = tokens.accept("LIMIT") ? tokens.integer("a number of rows") : null;
        long offset = limit != null && tokens.accept("OFFSET") ? tokens.integer("a number of rows") : 0;
        if (limit != null && tokens.accept(",")) {
            offset = limit;
            limit = tokens.integer("a number of rows");
        }
        return new Statement.Show(
                listing, database, table, new Statement.ShowFilter(like, where, orderBy, limit, offset));
    }

    private Query allOfExternal(List<String> name) {
        return Query.of(Relation.TableFunction.external(name, null, tokens.position()), List.of());
    }

    private Statement statistics() {
        String kind = tokens.peek().key();
        if (!tokens.acceptAny("TABLE", "INDEX", "COLUMN")) {
            throw tokens.unsupported("SHOW " + kind + " STATS");
        }
        tokens.accept("CACHED");
        tokens.expect("STATS");
        TableName table = tokens.tableName();
        if (kind.equals("COLUMN")) {
            List<String> columns = tokens.at("(") ? tokens.names("a column name") : List.of();
            return new Statement.Summarize(
                    Query.of(new Relation.Named(table, List.of(), null, null), columns), table.name());
        }
        if (kind.equals("TABLE")) {
            return new Statement.Show(Listing.TABLE_STATISTICS, null, table, Statement.ShowFilter.NONE);
        }
        return new Statement.Show(
                Listing.INDEX_STATISTICS,
                null,
                table,
                new Statement.ShowFilter(null, isNamed("index_name", "a rollup's name"), List.of(), null, 0));
    }

    /** Reads a name, and returns the condition that a column of the listing holds it. */
    private Expression isNamed(String column, String what) {
        return Parser.expression("lower(" + column + ") = lower(" + Quoting.string(tokens.nameOrString(what)) + ")");
    }

    /** Doris's WHERE calls two of the columns ID and STATUS, so the function has each under both names. */
    private Statement transactions() {
        Map<String, String> properties =
                tokens.acceptAny("FROM", "IN") ? Map.of("database", tokens.databaseName()) : Map.of();
        Relation loads = new Relation.TableFunction("stream_loads", properties, null, List.of(), Position.NONE);
        List<Select.Item> columns = Stream.of("TransactionId", "Label", "TransactionStatus", "TableName", "ExpireTime")
                .<Select.Item>map(name ->
                        new Select.Output(new Expression.ColumnName(List.of(), name, Position.NONE), name, name))
                .toList();
        return new Statement.Retrieve(Query.of(Select.of(columns, loads, expressions.optionalAfter("WHERE"))));
    }

    private static Statement allOf(String function) {
        return new Statement.Retrieve(
                Query.of(new Relation.TableFunction(function, Map.of(), null, List.of(), Position.NONE), List.of()));
    }

    private Listing listing() {
        if (tokens.accept("FULL", "TABLES")) {
            return Listing.FULL_TABLES;
        } else if (tokens.accept("MATERIALIZED", "VIEWS")) {
            return Listing.MATERIALIZED_VIEWS;
        } else if (tokens.accept("ALTER", "TABLE", "MATERIALIZED", "VIEW")
                || tokens.accept("ALTER", "TABLE", "ROLLUP")) {
            return Listing.BUILD_JOBS;
        } else if (tokens.accept("ALTER", "TABLE", "COLUMN")) {
            return Listing.ALTER_JOBS;
        } else if (tokens.accept("STORAGE", "POLICY")) {
            return tokens.accept("USING") ? Listing.STORAGE_POLICY_USERS : Listing.STORAGE_POLICIES;
        } else if (tokens.accept("DYNAMIC", "PARTITION", "TABLES")) {
            return Listing.DYNAMIC_PARTITION_TABLES;
        } else if (tokens.accept("CATALOG", "RECYCLE", "BIN")) {
            return Listing.RECYCLE_BIN;
        } else if (tokens.accept("FULL", "COLUMNS") || tokens.accept("FULL", "FIELDS")) {
            return Listing.FULL_COLUMNS;
        } else if (tokens.accept("GLOBAL", "VARIABLES")) {
            return Listing.GLOBAL_VARIABLES;
        } else if (tokens.accept("ANALYZE") || tokens.accept("AUTO", "ANALYZE")) {
            if (tokens.atName() && !tokens.atAny("ORDER", "LIMIT")) {
                tokens.tableName(); // No table has any such job.
            }
            return Listing.ANALYZE_JOBS;
        } else if (tokens.accept("TABLE", "STATUS")) {
            return Listing.TABLE_STATUS;
        } else if (tokens.accept("FUNCTION", "STATUS") || tokens.accept("PROCEDURE", "STATUS")) {
            return Listing.ROUTINES;
        } else if (tokens.accept("CHARACTER", "SET")) {
            return Listing.CHARACTER_SETS;
        }
        tokens.acceptAny("FULL", "SESSION", "GLOBAL", "STORAGE");
        tokens.accept("BUILTIN");
        Listing listing = switch (tokens.peek().key()) {
            case "DATABASES", "SCHEMAS" -> Listing.DATABASES;
            case "CATALOGS" -> Listing.CATALOGS;
            case "STATUS" -> Listing.STATUS;
            case "TRIGGERS" -> Listing.TRIGGERS;
            case "EVENTS" -> Listing.EVENTS;
            case "ENGINES" -> Listing.ENGINES;
            case "CHARSET" -> Listing.CHARACTER_SETS;
            case "COLLATION" -> Listing.COLLATIONS;
            case "BACKENDS" -> Listing.BACKENDS;
            case "FRONTENDS" -> Listing.FRONTENDS;
            case "TABLES" -> Listing.TABLES;
            case "VIEWS" -> Listing.VIEWS;
            case "VARIABLES" -> Listing.VARIABLES;
            case "FUNCTIONS" -> Listing.FUNCTIONS;
            case "WARNINGS" -> Listing.WARNINGS;
            case "PUBLICATION" -> Listing.PUBLICATION;
            case "RESOURCES" -> Listing.RESOURCES;
            case "TABLETS" -> Listing.TABLETS;
            case "INDEX", "INDEXES", "KEYS" -> Listing.INDEXES;
            case "CONSTRAINTS" -> Listing.CONSTRAINTS;
            case "PARTITIONS" -> Listing.PARTITIONS;
            case "COLUMNS", "FIELDS" -> Listing.COLUMNS;
            default ->
                throw tokens.at(Token.Kind.WORD)
                        ? tokens.unsupported("SHOW " + tokens.peek().key()
                                + (tokens.atAny("CREATE", "ALTER")
                                        ? " " + tokens.peek(1).key()
                                        : ""))
                        : tokens.expected("what to show, such as TABLES");
        };
        tokens.next();
        return listing;
    }
}
