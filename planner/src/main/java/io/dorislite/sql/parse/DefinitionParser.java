package io.dorislite.sql.parse;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.sql.Keywords;
import io.dorislite.sql.ReadsClause;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.PartitionBy;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Refresh;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.ast.ViewChange;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Reads DDL statements, handing tables, partitions, tiered storage and the recycle bin to their own parsers. */
final class DefinitionParser {
    private final TokenStream tokens;
    private final QueryParser queries;
    private final TableParser tables;
    private final TierParser tiers;

    DefinitionParser(TokenStream tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
        this.tables = new TableParser(tokens, queries);
        this.tiers = new TierParser(tokens);
    }

    Statement definition() {
        return switch (tokens.next().key()) {
            case "CREATE" -> tiers.atObject() ? tiers.create() : create();
            case "DROP" -> tiers.atObject() ? tiers.drop() : drop();
            case "ALTER" -> tiers.atObject() ? tiers.alter() : alter();
            case "RENAME" -> renameTable();
            case "TRUNCATE" -> truncate();
            case "REFRESH" -> refreshView();
            case "PAUSE" -> pause(true);
            case "RESUME" -> pause(false);
            case "RECOVER" -> new RecycleBinParser(tokens).recover();
            default -> cancel();
        };
    }

    private Statement create() {
        if (tokens.acceptAny("DATABASE", "SCHEMA")) {
            boolean ifNotExists = ifNotExists();
            return new Statement.CreateDatabase(
                    tokens.name("a database name"), ifNotExists, tokens.optionalProperties());
        } else if (tokens.accept("TABLE")) {
            return tables.createTable(TableName.Kind.PERMANENT, ifNotExists());
        } else if (tokens.accept("TEMPORARY", "TABLE")) {
            return tables.createTable(TableName.Kind.TEMPORARY, ifNotExists());
        } else if (tokens.at("ALIAS") || tokens.peek(1).is("ALIAS")) {
            return new FunctionParser(tokens, queries.expressions()).create();
        } else if (tokens.accept("MATERIALIZED", "VIEW")) {
            return createMaterializedView(false);
        } else if (tokens.accept("CATALOG")) {
            boolean ifNotExists = ifNotExists();
            return new Statement.CreateCatalog(
                    catalogName(), ifNotExists, tables.optionalComment(), catalogProperties());
        } else if (tokens.accept("INDEX")) {
            return new AlterParser(tokens, tables).createIndex();
        } else if (tokens.accept("VIEW")) {
            return createView(false);
        } else if (tokens.accept("OR", "REPLACE")) {
            if (tokens.accept("VIEW")) {
                return createView(true);
            }
            if (tokens.accept("MATERIALIZED", "VIEW")) {
                return createMaterializedView(true);
            }
            throw unknownObject("CREATE OR REPLACE");
        }
        throw unknownObject("CREATE");
    }

    private DatabaseException unknownObject(String verb) {
        Set<String> known = Keywords.setOf("""
                TABLE VIEW MATERIALIZED DATABASE INDEX UNIQUE TEMPORARY EXTERNAL FUNCTION STORAGE CATALOG
                ROUTINE JOB SEQUENCE INVERTED WORKLOAD DICTIONARY TRIGGER PROCEDURE REPOSITORY SYSTEM""");
        return known.contains(tokens.peek().key())
                ? tokens.unsupported(verb + " " + tokens.peek().key())
                : tokens.expected("TABLE, VIEW, MATERIALIZED VIEW or DATABASE");
    }

    private boolean ifNotExists() {
        return tokens.accept("IF", "NOT", "EXISTS");
    }

    private boolean ifExists() {
        return tokens.accept("IF", "EXISTS");
    }

    private String catalogName() {
        return tokens.nameOrString("a name");
    }

    private Map<String, String> catalogProperties() {
        tokens.expect("PROPERTIES");
        return tokens.properties();
    }

    private Statement alterView() {
        TableName name = tokens.tableName();
        return tokens.accept("MODIFY", "COMMENT")
                ? new Statement.CommentView(name, tokens.string("a comment"))
                : new Statement.AlterView(view(name, true, false));
    }

    private Statement renameTable() {
        tokens.expect("TABLE");
        TableName table = tokens.tableName();
        tokens.expect("TO");
        String newName = tokens.name("the new name");
        tokens.refuse("RENAME TABLE of several tables", ",");
        tokens.refuse("A database in the new name of RENAME TABLE", ".");
        return new Statement.Rename(table, Statement.Renamed.TABLE, table.name(), newName);
    }

    private Statement createView(boolean orReplace) {
        boolean ifNotExists = ifNotExists();
        return view(tokens.tableName(), orReplace, ifNotExists);
    }

    private Statement.CreateView view(TableName name, boolean orReplace, boolean ifNotExists) {
        List<String> columns = viewColumns();
        String comment = tables.optionalComment();
        Map<String, List<String>> reads = reads();
        tokens.expect("AS");
        Token first = tokens.peek();
        Query query = viewQuery();
        return new Statement.CreateView(
                name, orReplace, ifNotExists, columns, comment, reads, query, tokens.textFrom(first));
    }

    /** Reads a {@link ReadsClause} into a map from each relation to its columns. The map is empty if the clause is absent. */
    private Map<String, List<String>> reads() {
        Map<String, List<String>> reads = new TreeMap<>();
        if (tokens.accept("READS")) {
            tokens.parenthesized(() ->
                            Map.entry(readRelation(), tokens.parenthesizedOrEmpty(() -> tokens.name("a column name"))))
                    .forEach(read -> reads.put(read.getKey(), read.getValue()));
        }
        return reads;
    }

    private String readRelation() {
        String first = tokens.name("a database or a table function");
        if (!tokens.accept(".")) {
            return ReadsClause.ofFunction(first, tokens.properties());
        }
        return ReadsClause.ofTable(
                first, tokens.name("a table name"), tokens.accept("INDEX") ? tokens.name("a view's name") : null);
    }

    private List<String> viewColumns() {
        if (!tokens.at("(")) {
            return List.of();
        }
        return tokens.parenthesized(() -> {
            String column = tokens.name("a column name");
            tables.optionalComment();
            return column;
        });
    }

    private Query viewQuery() {
        int connectionProperties = tokens.connectionProperties();
        Query query = queries.query();
        tokens.requireStorable("A view's query", connectionProperties);
        return query;
    }

    private Statement createMaterializedView(boolean orReplace) {
        boolean ifNotExists = !orReplace && ifNotExists();
        TableName name = tokens.tableName();
        List<String> columns = viewColumns();
        Refresh refresh = tokens.atAny("BUILD", "REFRESH") ? refresh() : null;
        List<String> key =
                tokens.accept("DUPLICATE", "KEY") || tokens.accept("KEY") ? tokens.names("a column name") : List.of();
        String comment = tables.optionalComment();
        Expression partitionBy = null;
        if (tokens.accept("PARTITION", "BY")) {
            tokens.expect("(");
            partitionBy = queries.expressions().expression();
            tokens.expect(")");
        }
        if (tokens.at("DISTRIBUTED")) {
            tables.distribution(); // Accepted and ignored: storage is not bucketed.
        }
        Map<String, String> properties = tokens.optionalProperties();
        tokens.expect("AS");
        Token first = tokens.peek();
        Query query = viewQuery();
        String text = tokens.textFrom(first);
        return new Statement.CreateMaterializedView(
                name, orReplace, ifNotExists, columns, refresh, key, comment, partitionBy, properties, query, text);
    }

    private Refresh refresh() {
        boolean deferred = tokens.accept("BUILD")
                && tokens.expectAny("IMMEDIATE", "DEFERRED").equals("DEFERRED");
        Refresh defaults = new Refresh(deferred, false, Refresh.Trigger.MANUAL, null);
        return tokens.accept("REFRESH") ? refreshClause().applyTo(defaults) : defaults;
    }

    private ViewChange.Reschedule refreshClause() {
        Boolean complete = tokens.atAny("AUTO", "COMPLETE") ? tokens.next().is("COMPLETE") : null;
        Refresh.Trigger trigger =
                tokens.accept("ON") ? Refresh.Trigger.valueOf(tokens.expectAny("MANUAL", "COMMIT", "SCHEDULE")) : null;
        return new ViewChange.Reschedule(complete, trigger, trigger == Refresh.Trigger.SCHEDULE ? schedule() : null);
    }

    private Refresh.Schedule schedule() {
        tokens.expect("EVERY");
        return new Refresh.Schedule(interval(tokens), tokens.accept("STARTS") ? tokens.string("a time") : null);
    }

    /** Reads what follows EVERY in a schedule. */
    static Duration interval(TokenStream tokens) {
        Position position = tokens.position();
        int count = tokens.smallInteger("a whole number");
        if (count == 0) {
            throw ErrorCode.INVALID_STATEMENT.exception("The interval of a schedule cannot be 0" + position.at());
        }
        Duration unit = ChronoUnit.valueOf(tokens.expectAny("SECOND", "MINUTE", "HOUR", "DAY", "WEEK") + "S")
                .getDuration();
        return unit.multipliedBy(count);
    }

    private Statement drop() {
        if (tokens.at("FUNCTION") || tokens.at("GLOBAL", "FUNCTION") || tokens.at("SESSION", "FUNCTION")) {
            return new FunctionParser(tokens, queries.expressions()).drop();
        }
        if (tokens.accept("TEMPORARY", "TABLE")) {
            boolean ifExists = ifExists();
            return new Statement.DropTable(
                    tokens.tableName().as(TableName.Kind.TEMPORARY), ifExists, tokens.accept("FORCE"));
        }
        if (tokens.accept("CATALOG", "RECYCLE", "BIN")) {
            return new RecycleBinParser(tokens).purge();
        }
        if (tokens.accept("CATALOG")) {
            boolean ifExists = ifExists();
            return new Statement.DropCatalog(catalogName(), ifExists);
        }
        if (tokens.accept("INDEX")) {
            return new AlterParser(tokens, tables).dropIndex();
        }
        if (tokens.accept("MATERIALIZED", "VIEW")) {
            boolean ifExists = ifExists();
            return new Statement.DropMaterializedView(
                    tokens.tableName(), ifExists, tokens.accept("ON") ? tokens.tableName() : null);
        }
        if (!tokens.atAny("DATABASE", "SCHEMA", "TABLE", "VIEW")) {
            throw unknownObject("DROP");
        }
        Token kind = tokens.next();
        boolean ifExists = ifExists();
        Statement statement = switch (kind.key()) {
            case "TABLE" -> new Statement.DropTable(tokens.tableName(), ifExists, tokens.accept("FORCE"));
            case "VIEW" -> new Statement.DropView(tokens.tableName(), ifExists);
            default -> new Statement.DropDatabase(tokens.name("a database name"), ifExists, tokens.accept("FORCE"));
        };
        tokens.refuse("DROP with CASCADE", "CASCADE");
        tokens.acceptAny("FORCE", "RESTRICT");
        return statement;
    }

    private Statement truncate() {
        tokens.accept("TABLE");
        return new Statement.Truncate(
                tokens.tableName(), queries.relations().optionalPartitions(), tokens.accept("FORCE"));
    }

    private Statement alter() {
        if (tokens.accept("MATERIALIZED", "VIEW")) {
            return alterMaterializedView(tokens.tableName());
        }
        if (tokens.accept("VIEW")) {
            return alterView();
        }
        if (tokens.accept("CATALOG")) {
            String name = catalogName();
            tokens.expect("SET");
            return new Statement.AlterCatalog(name, catalogProperties());
        }
        if (!tokens.accept("TABLE")) {
            throw unknownObject("ALTER");
        }
        TableName table = tokens.tableName();
        Statement tuning = new TuningParser(tokens, queries.relations()).optionalClause(table, tables);
        if (tuning != null) {
            return tuning;
        }
        boolean temporary = tokens.peek(1).is("TEMPORARY");
        TableName partitioned = temporary ? table.as(TableName.Kind.TEMPORARY_PARTITIONS) : table;
        if (tokens.accept("REPLACE", "PARTITION") || tokens.accept("REPLACE", "PARTITIONS")) {
            List<String> replaced = tokens.names("a partition name");
            tokens.expect("WITH", "TEMPORARY");
            tokens.expectAny("PARTITION", "PARTITIONS");
            return new Statement.ReplacePartitions(
                    table,
                    replaced,
                    tokens.names("a partition name"),
                    tokens.accept("FORCE"),
                    tokens.optionalProperties());
        } else if (tokens.accept("ADD", "ROLLUP")) {
            return new Statement.AddRollups(table, tokens.commaSeparated(() -> {
                tokens.accept("ADD", "ROLLUP");
                return tables.rollup();
            }));
        } else if (tokens.accept("DROP", "ROLLUP")) {
            return new Statement.DropRollups(table, tokens.commaSeparated(() -> {
                tokens.accept("DROP", "ROLLUP");
                return tokens.name("a rollup's name");
            }));
        } else if (tokens.accept("MODIFY", "PARTITION")) {
            return tiers.modifyPartitions(table);
        } else if (tokens.accept("ADD", "PARTITIONS") || tokens.accept("ADD", "TEMPORARY", "PARTITIONS")) {
            return new Statement.AddPartition(partitioned, false, new PartitionParser(tokens).series());
        } else if (tokens.accept("ADD", "PARTITION") || tokens.accept("ADD", "TEMPORARY", "PARTITION")) {
            boolean ifNotExists = ifNotExists();
            PartitionBy.Item partition = new PartitionParser(tokens).named();
            if (tokens.at("DISTRIBUTED")) {
                tables.distribution(); // Accepted and ignored: storage is not bucketed.
                partition = new PartitionParser(tokens).withProperties(partition);
            }
            return new Statement.AddPartition(partitioned, ifNotExists, partition);
        } else if (tokens.accept("DROP", "PARTITION") || tokens.accept("DROP", "TEMPORARY", "PARTITION")) {
            boolean ifExists = ifExists();
            return new Statement.DropPartitions(partitioned, ifExists, tokens.commaSeparated(() -> {
                tokens.accept(
                        temporary
                                ? new String[] {"DROP", "TEMPORARY", "PARTITION"}
                                : new String[] {"DROP", "PARTITION"});
                return new Statement.PartitionToDrop(tokens.name("a partition name"), tokens.accept("FORCE"));
            }));
        }
        return new AlterParser(tokens, tables).alter(table);
    }

    private Statement alterMaterializedView(TableName view) {
        return switch (tokens.expectAny("SET", "RENAME", "REFRESH", "REPLACE")) {
            case "SET" -> new Statement.AlterViewProperties(view, tokens.properties());
            case "RENAME" -> {
                tokens.accept("TO");
                yield new Statement.AlterMaterializedView(view, new ViewChange.Rename(tokens.name("a new name")));
            }
            case "REFRESH" -> new Statement.AlterMaterializedView(view, refreshClause());
            default -> {
                tokens.expect("WITH", "MATERIALIZED", "VIEW");
                yield new Statement.AlterMaterializedView(
                        view, new ViewChange.Replace(tokens.tableName(), tokens.optionalProperties()));
            }
        };
    }

    private Statement pause(boolean paused) {
        tokens.expect("MATERIALIZED", "VIEW", "JOB", "ON");
        return new Statement.AlterMaterializedView(tokens.tableName(), new ViewChange.Pause(paused));
    }

    private Statement refreshView() {
        tokens.expect("MATERIALIZED", "VIEW");
        TableName name = tokens.tableName();
        TableName table = tokens.accept("ON") ? tokens.tableName() : null;
        boolean complete = !tokens.accept("AUTO") && tokens.accept("COMPLETE");
        return new Statement.RefreshMaterializedView(
                name, table, complete, queries.relations().optionalPartitions());
    }

    private Statement cancel() {
        tokens.expect("ALTER", "TABLE");
        String kind = tokens.expectAny("MATERIALIZED", "ROLLUP", "COLUMN");
        if (kind.equals("MATERIALIZED")) {
            tokens.expect("VIEW");
        }
        tokens.expect("FROM");
        TableName table = tokens.tableName();
        return new Statement.CancelBuild(
                table,
                !kind.equals("COLUMN"),
                tokens.at("(") ? tokens.parenthesized(() -> tokens.integer("a job's id")) : List.of());
    }
}
