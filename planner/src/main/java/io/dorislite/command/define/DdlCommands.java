package io.dorislite.command.define;

import io.dorislite.bind.Binder;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Table;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.StatementContext;
import io.dorislite.command.write.InsertCommand;
import io.dorislite.commit.AtomicCreation;
import io.dorislite.database.Database;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.log.Snapshot;
import io.dorislite.sql.ast.ColumnDefinition;
import io.dorislite.sql.ast.PartitionBy;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.ReferencedNames;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableClauses;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.view.ViewBindings;
import io.dorislite.view.Views;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Dispatches DDL, and runs the CREATE statements. A change is validated against the newest catalog as it commits. */
public final class DdlCommands {
    private final StatementContext context;
    private final Database database;

    public DdlCommands(StatementContext context) {
        this.context = context;
        this.database = context.database();
    }

    public void runSql(String sql) {
        run((Statement.Definition) Parser.parse(sql).statement());
    }

    public Result.Count run(Statement.Definition statement) {
        refuseTemporary(statement);
        ViewBindings.bindRemaining(database, context.unrestricted()::bindContext, context.cancellation());
        if (statement instanceof Statement.CreateTableAs create) {
            return createTableAs(create);
        } else if (statement instanceof Statement.Materialization materialization) {
            MaterializedViewCommands.run(context, materialization);
        } else if (statement instanceof Statement.External external) {
            new CatalogCommands(context).run(external);
        } else if (statement instanceof Statement.Tier tier) {
            return new StoragePolicyCommands(context).run(tier);
        } else if (statement instanceof Statement.TableChange change) {
            new AlterTableCommand(context, null).run(change);
        } else if (statement instanceof Statement.Drop drop) {
            new DropCommands(context).run(drop);
        } else if (statement instanceof Statement.Recover recover) {
            new RecoverCommand(context).run(recover);
        } else if (statement instanceof Statement.CreateView create) {
            Map<String, List<String>> reads = bindQuery(create);
            context.alter(catalog -> createView(catalog, create, reads));
        } else if (statement instanceof Statement.AlterView alter) {
            Statement.CreateView replacement = alter.replacement();
            existingView(database.catalog(), replacement.name());
            Map<String, List<String>> reads = bindQuery(replacement);
            context.alter(catalog -> {
                String comment = existingView(catalog, replacement.name()).comment();
                LogicalView view = viewOf(catalog, replacement).withReads(reads);
                return catalog.with(view.comment().isEmpty() ? view.withComment(comment) : view);
            });
        } else {
            context.alter(catalog -> changed(catalog, statement));
        }
        return Result.DONE;
    }

    /**
     * Runs the statement on a preview of the open transaction's commit, where it fails as {@link #run} would but changes
     * nothing. Returns false, having done nothing, for a statement that does not depend on the rows of tables.
     */
    public boolean dryRun(Statement.Definition statement, AtomicCreation preview) {
        refuseTemporary(statement);
        if (statement instanceof Statement.CreateTableAs create) {
            if (!skips(preview.writeSet().catalog(), create.name(), create.ifNotExists())) {
                createIn(preview, create);
            }
        } else if (statement instanceof Statement.Materialization materialization) {
            return MaterializedViewCommands.dryRun(context, materialization, preview);
        } else if (statement instanceof Statement.Tier tier) {
            return new StoragePolicyCommands(context).dryRun(tier, preview);
        } else if (statement instanceof Statement.TableChange change) {
            new AlterTableCommand(context, preview).run(change);
        } else if (statement instanceof Statement.Drop drop) {
            preview.alter(catalog -> new DropCommands(context).changed(catalog, drop));
        } else if (statement instanceof Statement.Recover recover) {
            preview.alter(catalog -> new RecoverCommand(context).changed(catalog, recover));
        } else if (statement instanceof Statement.CreateView
                || statement instanceof Statement.External
                || statement instanceof Statement.AlterView) {
            return false;
        } else {
            preview.alter(catalog -> changed(catalog, statement));
        }
        return true;
    }

    /** Throws if a lasting definition would refer to a temporary table or partition. */
    private void refuseTemporary(Statement.Definition statement) {
        List<TableName> used = new ArrayList<>();
        if (statement instanceof Statement.CreateView create) {
            addUsed(create.name(), create.query(), used);
        } else if (statement instanceof Statement.AlterView alter) {
            addUsed(alter.replacement().name(), alter.replacement().query(), used);
        } else if (statement instanceof Statement.CreateMaterializedView create) {
            addUsed(create.name(), create.query(), used);
        } else if (statement instanceof Statement.AddRollups add) {
            used.add(add.table());
        } else if (statement instanceof Statement.AddConstraint add) {
            used.add(add.table());
            Stream.ofNullable(add.referenced()).forEach(used::add);
        }
        used.stream()
                .filter(name -> HiddenDatabases.isHidden(context.databaseOf(name)))
                .findFirst()
                .ifPresent(name -> {
                    throw temporaryInDefinition(name);
                });
    }

    private static void addUsed(TableName view, Query query, List<TableName> used) {
        ReferencedNames names = ReferencedNames.of(query);
        used.add(view);
        names.tables().stream().filter(name -> !names.isCte(name)).forEach(used::add);
    }

    private static DatabaseException temporaryInDefinition(TableName name) {
        return ErrorCode.NOT_SUPPORTED.exception(
                "A view, rollup or constraint on a temporary table or partition, such as `" + name
                        + "`, is not supported");
    }

    private static Catalog withTable(Catalog catalog, Table table) {
        return HiddenDatabases.with(table.definition().database(), catalog).with(table);
    }

    public Catalog changed(Catalog catalog, Statement.Definition statement) {
        if (statement instanceof Statement.CreateFunction create) {
            return FunctionCommands.create(create, context, catalog);
        } else if (statement instanceof Statement.DropFunction drop) {
            return FunctionCommands.drop(drop, context, catalog);
        } else if (statement instanceof Statement.CreateDatabase create) {
            return createDatabase(catalog, create);
        } else if (statement instanceof Statement.CreateTable create) {
            return skips(catalog, create.name(), create.ifNotExists())
                    ? catalog
                    : withTable(catalog, newTable(catalog, create.name(), create.columns(), create.clauses()));
        } else if (statement instanceof Statement.CreateTableLike create) {
            return skips(catalog, create.name(), create.ifNotExists())
                    ? catalog
                    : withTable(catalog, newTableLike(catalog, create));
        } else if (statement instanceof Statement.DropView drop) {
            return dropView(catalog, drop);
        } else if (statement instanceof Statement.CommentView change) {
            return catalog.with(existingView(catalog, change.name()).withComment(change.comment()));
        }
        return addPartition(catalog, (Statement.AddPartition) statement);
    }

    private Catalog createDatabase(Catalog catalog, Statement.CreateDatabase create) {
        TableProperties.checkIgnored(create.properties(), context.warnings());
        boolean system = StatementContext.isSystemDatabase(create.name());
        if (create.ifNotExists()
                && (system || catalog.findDatabase(create.name()).isPresent())) {
            return catalog;
        }
        if (system) {
            throw ErrorCode.ALREADY_EXISTS.exception("Database `" + create.name() + "` already exists");
        }
        return catalog.withDatabase(create.name());
    }

    boolean exists(Catalog catalog, TableName name) {
        String schema = context.databaseOf(name);
        return catalog.findTable(schema, name.name()).isPresent()
                || catalog.findView(schema, name.name()).isPresent();
    }

    private boolean skips(Catalog catalog, TableName name, boolean ifNotExists) {
        return ifNotExists && exists(catalog, name);
    }

    /** Creates a table without applying its partition rule, so that every exported row still has its partition. */
    public Catalog withTableAsWritten(Catalog catalog, Statement.CreateTable create) {
        Table table = asWritten(catalog, create.name(), create.columns(), create.clauses());
        PartitionRule.check(table.definition());
        return catalog.with(table);
    }

    private Table newTable(Catalog catalog, TableName name, List<ColumnDefinition> columns, TableClauses clauses) {
        Table written = asWritten(catalog, name, columns, clauses);
        Table table = context.engine().partitions().applied(written);
        if (!table.partitionsById()
                .keySet()
                .containsAll(written.partitionsById().keySet())) {
            context.warn("Some partitions of table `" + table.name() + "` have expired already, and were left out;"
                    + " for data of another time, set the URL option `clock`");
        }
        return table;
    }

    private Table asWritten(Catalog catalog, TableName name, List<ColumnDefinition> columns, TableClauses clauses) {
        MaterializedViewCommands.checkProperties(clauses.rollups(), context);
        String schema = context.writableDatabase(name);
        if (HiddenDatabases.isHidden(schema) && !clauses.rollups().isEmpty()) {
            throw temporaryInDefinition(name);
        }
        Table table = new TableDefinitionBuilder(context, columns, clauses)
                .table(HiddenDatabases.with(schema, catalog).database(schema), name.name());
        return context.views().withRollups(catalog, table, clauses.rollups(), context.environment());
    }

    /** Builds CREATE TABLE LIKE by parsing the source's SHOW CREATE TABLE, so that the two cannot disagree. */
    private Table newTableLike(Catalog catalog, Statement.CreateTableLike create) {
        Table source = context.table(catalog, create.source());
        if (source.definition().view() != null) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "`" + source.name() + "` is a materialized view; use CREATE TABLE ... AS SELECT");
        }
        List<TableClauses.Rollup> rollups =
                create.withRollups() && create.rollups().isEmpty()
                        ? Views.rollupsOf(source)
                        : create.rollups().stream()
                                .map(name -> MaterializedViewCommands.rollup(source, name))
                                .toList();
        Statement.CreateTable original = (Statement.CreateTable) Parser.stored(CreateTableText.of(source, rollups));
        return newTable(catalog, create.name(), original.columns(), original.clauses());
    }

    private Result.Count createTableAs(Statement.CreateTableAs create) {
        try (AtomicCreation creation = database.create(context.cancellation())) {
            if (skips(creation.writeSet().catalog(), create.name(), create.ifNotExists())) {
                return Result.DONE;
            }
            Result.Count count = createIn(creation, create);
            creation.publish();
            return count;
        } catch (DatabaseException e) {
            if (e.code() == ErrorCode.ALREADY_EXISTS
                    && skips(database.catalog(), create.name(), create.ifNotExists())) {
                return Result.DONE; // Another connection created the table meanwhile.
            }
            throw e;
        }
    }

    private Result.Count createIn(AtomicCreation creation, Statement.CreateTableAs create) {
        Catalog before = creation.writeSet().catalog();
        List<ResultColumn> selected = context.describe(create.query(), before);
        Table table = newTable(before, create.name(), columnsFor(selected, create), create.clauses());
        creation.define(catalog -> withTable(catalog, table));
        Statement.Insert insert = new Statement.Insert(
                create.name(), Statement.Overwrite.NOTHING, List.of(), List.of(), create.query(), null);
        return creation.write(table.id(), writeSet -> new InsertCommand(context, insert, writeSet).run());
    }

    private static List<ColumnDefinition> columnsFor(List<ResultColumn> selected, Statement.CreateTableAs create) {
        List<String> names = resultNames(selected, create.columns(), create.name());
        TableClauses.Key key = create.clauses().key();
        List<ColumnDefinition> columns = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            DataType type = selected.get(i).type();
            if (type.is(TypeKind.VARBINARY)) {
                type = DataType.STRING; // No column is a VARBINARY, and a STRING holds any bytes.
            }
            if (type.is(TypeKind.STRING) && key != null && i < key.columns().size()) {
                type = DataType.varchar(DataType.MAX_VARCHAR_BYTES);
            } else {
                type = type.storable();
            }
            columns.add(ColumnDefinition.of(names.get(i), type, selected.get(i).nullable()));
        }
        return columns;
    }

    /** Returns the column names of a new table or view, given or taken from its query, and rejects duplicates. */
    private static List<String> resultNames(List<ResultColumn> selected, List<String> given, TableName owner) {
        if (!given.isEmpty() && given.size() != selected.size()) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "`" + owner + "` names " + given.size() + " columns, but its query gives " + selected.size());
        }
        List<String> names =
                given.isEmpty() ? selected.stream().map(ResultColumn::name).toList() : given;
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(Names.fold(name)) || name.length() > Parser.MAX_NAME_LENGTH) {
                throw ErrorCode.INVALID_STATEMENT.exception("Column `" + name + "` of `" + owner + "` "
                        + (name.length() > Parser.MAX_NAME_LENGTH ? "has too long a name" : "occurs twice")
                        + "; give it an alias");
            }
        }
        return names;
    }

    /** Validates a view by binding it in the catalog to be, which also detects a cycle. Returns the columns that it reads. */
    private Map<String, List<String>> bindQuery(Statement.CreateView create) {
        boolean setsZone = ReferencedNames.of(create.query()).hints().stream()
                .filter(hint -> hint.name().equals(Select.Hint.SET_VAR))
                .flatMap(hint -> hint.arguments().stream())
                .anyMatch(setting -> setting.get(0).equals("time_zone"));
        if (setsZone) {
            throw ErrorCode.NOT_SUPPORTED.exception(
                    "SET_VAR(time_zone) in an ordinary view is not supported: it is read in its reader's zone");
        }
        try (Snapshot snapshot = database.snapshot()) {
            Catalog catalog = snapshot.catalog();
            if (skips(catalog, create.name(), create.ifNotExists())) {
                return create.reads();
            }
            Map<String, List<String>> reads = Binder.columnsRead(
                    create.query(), context.environment().database(), create.reads(), context.bindContext(catalog));
            // A READS clause limits the table columns that the query sees, so with one, the query alone may differ from
            // the view.
            if (create.reads().isEmpty()) {
                resultNames(context.describe(create.query(), catalog), create.columns(), create.name());
            }
            Query all = Query.of(new Relation.Named(create.name(), List.of(), null, null), List.of());
            resultNames(
                    context.unrestricted().describe(all, createView(catalog, create, reads)), List.of(), create.name());
            return reads;
        }
    }

    private Catalog createView(Catalog catalog, Statement.CreateView create, Map<String, List<String>> reads) {
        if (skips(catalog, create.name(), create.ifNotExists())) {
            return catalog;
        }
        LogicalView view = viewOf(catalog, create).withReads(reads);
        return create.orReplace() ? catalog.with(view) : catalog.withNew(view);
    }

    public LogicalView viewOf(Catalog catalog, Statement.CreateView create) {
        return new LogicalView(
                catalog.database(context.writableDatabase(create.name())),
                create.name().name(),
                create.queryText(),
                create.columns(),
                context.environment().database(),
                create.comment(),
                create.reads());
    }

    private LogicalView existingView(Catalog catalog, TableName name) {
        return catalog.findView(context.writableDatabase(name), name.name())
                .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("There is no ordinary view `" + name + "`"));
    }

    private Catalog dropView(Catalog catalog, Statement.DropView drop) {
        String schema = context.writableDatabase(drop.name());
        String name = drop.name().name();
        if (catalog.findView(schema, name).isPresent()) {
            return catalog.withoutView(schema, name);
        }
        if (drop.ifExists() && !exists(catalog, drop.name())) {
            return catalog;
        }
        String kind = catalog.table(schema, name).definition().view() == null ? "TABLE" : "MATERIALIZED VIEW";
        throw ErrorCode.INVALID_STATEMENT.exception("`" + name + "` is not an ordinary view; use DROP " + kind);
    }

    private Catalog addPartition(Catalog catalog, Statement.AddPartition add) {
        if (add.table().kind() == TableName.Kind.TEMPORARY_PARTITIONS) {
            return TemporaryPartitions.add(add, context, catalog);
        }
        Table table = context.writableTable(catalog, add.table());
        DynamicPartitions.refuseManualChange(table);
        if (add.ifNotExists()
                && add.partition() instanceof PartitionBy.Named named
                && table.findPartition(named.name()).isPresent()) {
            return catalog;
        }
        return catalog.with(table.withNewPartitions(PartitionClauses.of(context, table, List.of(add.partition()))));
    }
}
