package io.dorislite.sql.parse;

import io.dorislite.error.ErrorCode;
import io.dorislite.sql.ast.Alteration;
import io.dorislite.sql.ast.ColumnDefinition;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.PartitionBy;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableClauses;
import io.dorislite.sql.ast.TableClauses.KeyKind;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.ast.VariantSchema;
import io.dorislite.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads CREATE TABLE. Column options and table clauses may come in any order. One instance reads one statement. */
final class TableParser {
    private static final Set<String> AGGREGATIONS = Set.of(
            "SUM",
            "MIN",
            "MAX",
            "REPLACE",
            "REPLACE_IF_NOT_NULL",
            "BITMAP_UNION",
            "HLL_UNION",
            "QUANTILE_UNION",
            "GENERIC");
    private static final Set<String> KEY_KINDS = Set.of("DUPLICATE", "UNIQUE", "AGGREGATE", "PRIMARY");

    private final TokenStream tokens;
    private final QueryParser queries;
    private final List<Alteration.AddIndex> indexes = new ArrayList<>();

    /** The table's key, once it has been read. PRIMARY KEY may be written on a column, among the columns or after them. */
    private TableClauses.@Nullable Key key;

    TableParser(TokenStream tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
    }

    Statement createTable(TableName.Kind kind, boolean ifNotExists) {
        TableName name = tokens.tableName().as(kind);
        if (tokens.accept("LIKE")) {
            TableName source = tokens.tableName();
            boolean withRollups = tokens.accept("WITH", "ROLLUP");
            List<String> rollups = withRollups && tokens.at("(") ? tokens.names("a rollup's name") : List.of();
            return new Statement.CreateTableLike(name, ifNotExists, source, withRollups, rollups);
        }
        boolean atList = tokens.at("(") && !tokens.peek(1).is("SELECT");
        if (atList && !tokens.peek(2).is(",") && !tokens.peek(2).is(")")) {
            return new Statement.CreateTable(name, ifNotExists, columns(), clauses());
        }
        List<String> names = atList ? tokens.names("a column name") : List.of();
        TableClauses clauses = clauses();
        if (!tokens.accept("AS") && !queries.atQuery() && !tokens.at("(")) {
            throw tokens.expected("columns with their types, or AS and a query");
        }
        return new Statement.CreateTableAs(name, ifNotExists, names, clauses, queries.query());
    }

    private List<ColumnDefinition> columns() {
        List<ColumnDefinition> columns = new ArrayList<>();
        tokens.expect("(");
        do {
            if (tokens.at(")") && !columns.isEmpty()) {
                break;
            }
            if (tokens.at("CONSTRAINT")
                    && (tokens.peek(3).is("KEY") || tokens.peek(3).is("("))) {
                tokens.next();
                tokens.next();
            }
            refuseConstraints();
            if (atIndex()) {
                tokens.next();
                indexes.add(index());
            } else if (tokens.accept("PRIMARY", "KEY")) {
                setKey(KeyKind.PRIMARY, tokens.names("a column name"));
            } else {
                columns.add(column());
            }
        } while (tokens.accept(","));
        tokens.closeList();
        return List.copyOf(columns);
    }

    /** Whether an index definition starts here, as opposed to a column named {@code index} with a type such as DECIMAL(9). */
    private boolean atIndex() {
        boolean namesColumns = tokens.peek(2).is("(") && tokens.peek(3).kind() != Token.Kind.NUMBER;
        return tokens.atAny("INDEX", "KEY")
                && (namesColumns || tokens.peek(1).is("IF") || tokens.peek(1).is("("));
    }

    /** Reads what follows INDEX. */
    Alteration.AddIndex index() {
        boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
        return indexBody(tokens.name("an index's name"), ifNotExists);
    }

    Alteration.AddIndex indexBody(String name, boolean ifNotExists) {
        List<String> columns = tokens.parenthesized(this::indexColumn);
        String kind = tokens.accept("USING")
                ? tokens.expectAny("BITMAP", "INVERTED", "NGRAM_BF", "ANN", "BTREE")
                : columns.size() > 1 ? "BTREE" : "INVERTED";
        if (columns.size() > 1 && !kind.equals("BTREE")) {
            throw tokens.unsupported("An index of several columns USING " + kind);
        }
        return new Alteration.AddIndex(
                name, ifNotExists, columns, kind, tokens.optionalProperties(), optionalComment());
    }

    /** The direction is discarded, since an index only filters rows and never orders them. */
    private String indexColumn() {
        String name = tokens.name("a column name");
        tokens.acceptAny("ASC", "DESC");
        return name;
    }

    /** Throws if a column that has been read said PRIMARY KEY, since ALTER TABLE cannot change a table's key. */
    void refuseKey() {
        if (key != null) {
            throw tokens.unsupported("PRIMARY KEY in ALTER TABLE");
        }
    }

    private void refuseConstraints() {
        tokens.refuse("An enforced FOREIGN KEY (ALTER TABLE ... ADD CONSTRAINT records one)", "FOREIGN", "KEY");
        tokens.refuse("A CHECK constraint", "CHECK", "(");
        tokens.refuse("A UNIQUE constraint (UNIQUE KEY goes after the list of columns)", "UNIQUE", "(");
        tokens.refuse("A UNIQUE constraint (UNIQUE KEY goes after the list of columns)", "UNIQUE", "KEY");
    }

    ColumnDefinition column() {
        String name = tokens.name("a column name");
        TypeParser types = new TypeParser(tokens);
        VariantSchema variant = tokens.at("VARIANT", "<") && tokens.accept("VARIANT") ? types.variantSchema() : null;
        DataType type = variant == null ? types.type() : DataType.VARIANT;
        String generated = null;
        Expression onUpdate = null;
        boolean markedKey = false;
        String aggregation = null;
        Boolean nullable = null;
        Long autoIncrementStart = null;
        Expression defaultValue = null;
        String comment = "";
        while (true) {
            if (tokens.accept("KEY")) {
                markedKey = true;
            } else if (tokens.accept("PRIMARY", "KEY")) {
                setKey(KeyKind.PRIMARY, List.of(name));
            } else if (aggregation == null
                    && AGGREGATIONS.contains(tokens.peek().key())) {
                aggregation = tokens.next().key();
            } else if (nullable == null && tokens.atAny("NULL", "NOT")) {
                nullable = !tokens.accept("NOT");
                tokens.expect("NULL");
            } else if (tokens.accept("AUTO_INCREMENT")) {
                autoIncrementStart = autoIncrementStart();
            } else if (defaultValue == null && tokens.accept("DEFAULT")) {
                defaultValue = defaultValue();
            } else if (generated == null && (tokens.accept("GENERATED", "ALWAYS", "AS") || tokens.accept("AS"))) {
                generated = generatedExpression();
            } else if (onUpdate == null && tokens.accept("ON", "UPDATE")) {
                onUpdate = defaultValue();
            } else if (tokens.at("COMMENT")) {
                comment = optionalComment();
            } else {
                refuseColumnOptions();
                return new ColumnDefinition(
                        name,
                        type,
                        markedKey,
                        aggregation,
                        nullable,
                        autoIncrementStart,
                        defaultValue,
                        comment,
                        generated,
                        onUpdate,
                        variant);
            }
        }
    }

    /** Reads a generated column's expression, and returns its text. STORED is optional, since all generated columns are stored. */
    private String generatedExpression() {
        tokens.expect("(");
        Token first = tokens.peek();
        queries.expressions().expression();
        String text = tokens.textFrom(first);
        tokens.expect(")");
        tokens.accept("STORED");
        return text;
    }

    private void refuseColumnOptions() {
        for (String option : List.of("UNIQUE", "REFERENCES", "CHECK", "COLLATE", "VIRTUAL")) {
            tokens.refuse("The column option " + option, option);
        }
    }

    private long autoIncrementStart() {
        if (!tokens.accept("(")) {
            return 1;
        }
        long start = tokens.integer("the first value");
        tokens.expect(")");
        return start;
    }

    Expression defaultValue() {
        if (tokens.atAny("PI", "E", "BITMAP_EMPTY", "HLL_EMPTY")) {
            Token function = tokens.next();
            tokens.accept("(", ")");
            return Expression.Call.of(function.key().toLowerCase(Locale.ROOT), function.position());
        }
        return queries.expressions().operand();
    }

    private void setKey(KeyKind kind, List<String> columns) {
        if (key != null) {
            throw ErrorCode.INVALID_STATEMENT.exception("A table has one key, but a second one ends"
                    + tokens.position().at());
        }
        key = new TableClauses.Key(kind, columns);
    }

    private TableClauses clauses() {
        String comment = "";
        List<String> sortColumns = List.of();
        PartitionBy partitionBy = null;
        TableClauses.Distribution distribution = null;
        List<TableClauses.Rollup> rollups = List.of();
        Map<String, String> properties = Map.of();
        while (true) {
            if (tokens.accept("ENGINE")) {
                tokens.accept("=");
                if (!tokens.accept("OLAP")) {
                    throw tokens.unsupported("ENGINE " + tokens.peek().text() + ", like any other than OLAP,");
                }
            } else if (KEY_KINDS.contains(tokens.peek().key())) {
                KeyKind kind = KeyKind.valueOf(tokens.next().key());
                tokens.expect("KEY");
                setKey(kind, tokens.names("a column name"));
                if (tokens.accept("ORDER", "BY") || tokens.accept("CLUSTER", "BY")) {
                    sortColumns = tokens.parenthesized(this::sortColumn);
                }
            } else if (tokens.at("COMMENT")) {
                comment = optionalComment();
            } else if (partitionBy == null && tokens.atAny("AUTO", "PARTITION")) {
                partitionBy = new PartitionParser(tokens).partitionBy();
            } else if (distribution == null && tokens.at("DISTRIBUTED")) {
                distribution = distribution();
            } else if (rollups.isEmpty() && tokens.accept("ROLLUP")) {
                rollups = tokens.parenthesized(this::rollup);
            } else if (properties.isEmpty() && tokens.accept("PROPERTIES")) {
                properties = tokens.properties();
            } else {
                List<Alteration.AddIndex> declared = List.copyOf(indexes);
                return new TableClauses(
                        key, sortColumns, comment, partitionBy, distribution, rollups, declared, properties);
            }
        }
    }

    private String sortColumn() {
        String name = tokens.name("a column name");
        tokens.accept("ASC");
        tokens.accept("NULLS", "FIRST");
        return name;
    }

    String optionalComment() {
        if (!tokens.accept("COMMENT")) {
            return "";
        }
        tokens.accept("=");
        return tokens.string("a comment");
    }

    TableClauses.Distribution distribution() {
        tokens.expect("DISTRIBUTED", "BY");
        List<String> columns =
                tokens.expectAny("HASH", "RANDOM").equals("HASH") ? tokens.names("a column name") : List.of();
        if (!tokens.accept("BUCKETS") || tokens.accept("AUTO")) {
            return new TableClauses.Distribution(columns, null);
        }
        Position position = tokens.position();
        int buckets = tokens.smallInteger("a number of buckets or AUTO");
        if (buckets == 0) {
            throw ErrorCode.INVALID_STATEMENT.exception("The number of buckets cannot be 0" + position.at());
        }
        return new TableClauses.Distribution(columns, buckets);
    }

    TableClauses.Rollup rollup() {
        String name = tokens.name("a rollup's name");
        List<String> columns = tokens.names("a column name");
        List<String> duplicateKey = tokens.accept("DUPLICATE", "KEY") ? tokens.names("a column name") : List.of();
        if (tokens.accept("FROM")) {
            tokens.name("a rollup's name"); // The source is ignored: every rollup is built from the base table.
        }
        return new TableClauses.Rollup(name, columns, duplicateKey, tokens.optionalProperties());
    }
}
