package io.dorislite.command.account;

import static io.dorislite.catalog.Privilege.ADMIN;
import static io.dorislite.catalog.Privilege.ALTER;
import static io.dorislite.catalog.Privilege.CREATE;
import static io.dorislite.catalog.Privilege.DROP;
import static io.dorislite.catalog.Privilege.LOAD;
import static io.dorislite.catalog.Privilege.SELECT;
import static io.dorislite.catalog.Privilege.SHOW_VIEW;
import static io.dorislite.catalog.Privilege.USAGE;
import static java.util.Objects.requireNonNull;

import io.dorislite.access.Rights;
import io.dorislite.access.VisibleCatalog;
import io.dorislite.bind.Binder;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant.Target;
import io.dorislite.catalog.Privilege;
import io.dorislite.catalog.Table;
import io.dorislite.command.StatementContext;
import io.dorislite.command.define.MaterializedViewCommands;
import io.dorislite.error.DatabaseException;
import io.dorislite.plan.Node;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.ast.ViewChange;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * States the privileges that each kind of statement needs, and checks them before it runs. A kind that is not named here is for
 * administrators only. Three checks happen later: the binder checks what a query reads, {@code PolicyCheck} the rows that a write
 * stores, and {@code FilePolicy} the paths.
 */
public final class StatementPrivileges {
    private final StatementContext context;
    private final Rights rights;
    private final Catalog catalog;

    private StatementPrivileges(StatementContext context, Catalog catalog) {
        this.context = context;
        this.rights = context.rights();
        this.catalog = catalog;
    }

    /** Throws unless the context's user may run the statement. */
    public static void check(Statement statement, StatementContext context) {
        if (!context.rights().isAdministrator()) {
            new StatementPrivileges(context, context.database().catalog()).check(statement);
        }
    }

    private void check(Statement statement) {
        if (needsOnlyLaterChecks(statement)) {
            return;
        }
        if (statement instanceof Statement.Reading reading) {
            reading(reading);
        } else if (statement instanceof Statement.Write write) {
            write(write);
        } else if (statement instanceof Statement.StreamLoad load) {
            write(load.copy());
        } else if (statement instanceof Statement.EndStreamLoad end) {
            requireVisible(end.database(), rights); // The rest is checked once the load is found.
        } else if (statement instanceof Statement.Drop drop) {
            drop(drop);
        } else if (statement instanceof Statement.Recover recover) {
            recover(recover);
        } else if (statement instanceof Statement.TableChange change) {
            tableChange(change);
        } else if (statement instanceof Statement.Materialization materialization) {
            materialization(materialization);
        } else if (statement instanceof Statement.Definition definition) {
            definition(definition);
        } else if (statement instanceof Statement.ExportDatabase export) {
            copyDatabase(export.directory());
        } else if (statement instanceof Statement.BackupDatabase backup) {
            copyDatabase(backup.directory());
        } else if (statement instanceof Statement.RestoreDatabase restore) {
            copyDatabase(restore.directory());
        } else if (statement instanceof Statement.WithoutEffect tuning) {
            if (tuning.table() != null) {
                requireWholeTable(tuning.table());
            }
        } else if (statement instanceof Statement.NamedLock lock) {
            // Migration tools take these locks. Whoever holds one keeps every other migration waiting.
            if (lock.takes() && rights.grants().stream().noneMatch(grant -> grant.privilege() == ALTER)) {
                throw rights.denied("needs " + ALTER.sqlName() + " on some table to take a lock");
            }
        } else {
            administratorsOnly();
        }
    }

    /** These statements read tables only through the binder, or change only their own connection, or check for themselves. */
    private static boolean needsOnlyLaterChecks(Statement statement) {
        return statement instanceof Statement.Retrieve
                || statement instanceof Statement.ExplainAnalyze
                || statement instanceof Statement.Summarize
                || statement instanceof Statement.DescribeQuery
                || statement instanceof Statement.Outfile
                || statement instanceof Statement.CopyTo
                || statement instanceof Statement.Use
                || statement instanceof Statement.SetVariables
                || statement instanceof Statement.Signal
                || statement instanceof Statement.ResetVariables
                || statement instanceof Statement.Savepoint
                || statement instanceof Statement.Kill
                || statement instanceof Statement.Account
                || statement instanceof Statement.ShowAccounts;
    }

    /** A read-only user is told that, since no grant would help. */
    private void copyDatabase(String directory) {
        context.files().requireWritable(directory);
        administratorsOnly();
    }

    private void administratorsOnly() {
        rights.require(ADMIN, Target.EVERYTHING);
    }

    private void reading(Statement.Reading statement) {
        if (statement instanceof Statement.Explain explain) {
            explain(explain.statement());
        } else if (statement instanceof Statement.ExplainAnalyzeWrite) {
            // It tells of the rows of every view that the write changes. The write is checked when it runs.
            rights.requireAllOf(Target.EVERYTHING);
        } else if (statement instanceof Statement.Advise advise && advise.query() != null) {
            tablesReadWhole(advise.query()); // The advice tells of samples of the tables.
        } else if (statement instanceof Statement.Show show) {
            show(show);
        } else if (statement instanceof Statement.ShowCreateFunction show) {
            if (!show.signature().global()) {
                requireVisible(context.databaseOf(show.signature().name()), rights);
            }
        } else if (statement instanceof Statement.ShowCreateTable show) {
            showCreate(show.name());
        } else if (statement instanceof Statement.ShowCreateMaterializedView show) {
            Table holder = holder(show.name(), show.table(), SELECT).orElse(null);
            if (holder != null) {
                requireAllOf(holder);
            }
        } else if (statement instanceof Statement.CheckTable check) {
            rights.requireAllOf(target(check.table()));
            find(check.table()).ifPresent(this::requireAllOf);
        } else {
            administratorsOnly();
        }
    }

    /** EXPLAIN of a write changes nothing, and shows only the query that finds its rows. */
    private void explain(Statement explained) {
        if (explained instanceof Statement.Insert insert) {
            rights.requireVisible(target(insert.table()));
        } else if (explained instanceof Statement.Merge merge) {
            rights.requireSomeColumn(target(merge.target().name()));
        } else if (explained instanceof Statement.Update update) {
            rights.requireSomeColumn(target(update.target().name()));
        } else if (explained instanceof Statement.Delete delete) {
            rights.requireSomeColumn(target(delete.target().name()));
        } else if (explained instanceof Statement.CreateMaterializedView) {
            // A view's query is bound without temporary tables, so one of those must not stand in for what it hides.
            check(explained, context.withoutTemporaryTables());
        } else {
            check(explained);
        }
    }

    private enum Needs {
        /** The listing tells of no table, or reads only the {@link VisibleCatalog}. */
        NOTHING,
        VISIBLE_DATABASE,
        VISIBLE_TABLE,
        WHOLE_TABLE,
        STATISTICS,
        RESOURCES
    }

    private void show(Statement.Show show) {
        // There is no default, so that a new listing does not compile until it is given a place.
        Needs needs = switch (show.listing()) {
            case CATALOGS,
                    DATABASES,
                    RECYCLE_BIN,
                    VARIABLES,
                    GLOBAL_VARIABLES,
                    STATUS,
                    ROUTINES,
                    TRIGGERS,
                    EVENTS,
                    ENGINES,
                    CHARACTER_SETS,
                    COLLATIONS,
                    BACKENDS,
                    FRONTENDS,
                    FUNCTIONS,
                    WARNINGS,
                    PUBLICATION,
                    ANALYZE_JOBS -> Needs.NOTHING;
            case TABLES,
                    FULL_TABLES,
                    VIEWS,
                    MATERIALIZED_VIEWS,
                    BUILD_JOBS,
                    ALTER_JOBS,
                    DYNAMIC_PARTITION_TABLES,
                    TABLE_STATUS,
                    CREATE_DATABASE -> Needs.VISIBLE_DATABASE;
            case INDEXES, CONSTRAINTS, COLUMNS, FULL_COLUMNS -> Needs.VISIBLE_TABLE;
            case TABLETS, PARTITIONS, TABLE_STATISTICS, INDEX_STATISTICS -> Needs.STATISTICS;
            case INDEX_COLUMNS -> Needs.WHOLE_TABLE;
            case RESOURCES, STORAGE_POLICIES, STORAGE_POLICY_USERS, CREATE_CATALOG -> Needs.RESOURCES;
        };
        switch (needs) {
            case NOTHING -> {}
            case VISIBLE_DATABASE ->
                requireVisible(
                        Objects.requireNonNullElse(
                                show.database(), context.environment().database()),
                        rights);
            case VISIBLE_TABLE -> {
                if (!StatementContext.isSystemDatabase(context.databaseOf(requireNonNull(show.table())))) {
                    rights.requireVisible(target(show.table()));
                }
            }
            case WHOLE_TABLE -> requireWholeTable(requireNonNull(show.table()));
            case STATISTICS -> {
                TableName name = requireNonNull(show.table());
                rights.requireVisible(target(name));
                if (find(name)
                        .filter(table -> !rights.seesStatistics(table, catalog))
                        .isPresent()) {
                    throw rights.denied(
                            "may see only part of " + target(name) + ", and the listing tells of all of it");
                }
            }
            case RESOURCES -> rights.require(USAGE, Target.EVERYTHING);
        }
    }

    /** Throws unless the user may USE the database, and list what they see of it. */
    public static void requireVisible(String database, Rights rights) {
        if (!StatementContext.isSystemDatabase(database) && !VisibleCatalog.seesDatabase(database, rights)) {
            rights.requireVisible(Target.of(database));
        }
    }

    private void showCreate(TableName name) {
        if (catalog.findView(context.databaseOf(name), name.name()).isPresent()) {
            rights.require(SHOW_VIEW, target(name));
        } else {
            requireWholeTable(name);
        }
        find(name).filter(table -> table.definition().view() != null).ifPresent(this::requireAllOf);
    }

    /** Any privilege on the table will do, but not one on some of its columns. */
    private void requireWholeTable(TableName name) {
        if (!rights.hasAny(target(name))) {
            rights.require(SELECT, target(name));
        }
    }

    private void write(Statement.Write statement) {
        if (statement instanceof Statement.Insert insert) {
            rights.require(LOAD, target(insert.table()));
            if (insert.overwrite() != Statement.Overwrite.NOTHING) {
                rights.requireNoPolicy(target(insert.table()));
            }
            if (insert.onDuplicate() != null && insert.onDuplicate().action() == Statement.DuplicateAction.UPDATE) {
                rights.require(SELECT, target(insert.table()));
            }
        } else if (statement instanceof Statement.Merge merge) {
            rights.require(LOAD, target(merge.target().name()));
        } else if (statement instanceof Statement.Update update) {
            rights.require(LOAD, target(update.target().name()));
        } else if (statement instanceof Statement.Delete delete) {
            rights.require(LOAD, target(delete.target().name()));
        } else if (statement instanceof Statement.Copy copy) {
            rights.require(LOAD, target(copy.table()));
        } else if (statement instanceof Statement.Labelled labelled) {
            write(labelled.write());
        } else {
            administratorsOnly();
        }
    }

    private void definition(Statement.Definition statement) {
        if (statement instanceof Statement.CreateDatabase create) {
            rights.require(CREATE, Target.of(create.name()));
        } else if (statement instanceof Statement.CreateTable create) {
            rights.require(CREATE, target(create.name()));
        } else if (statement instanceof Statement.CreateTableAs create) {
            rights.require(CREATE, target(create.name()));
        } else if (statement instanceof Statement.CreateTableLike create) {
            rights.require(CREATE, target(create.name()));
            rights.requireAllOf(target(create.source()));
        } else if (statement instanceof Statement.CreateView create) {
            rights.require(CREATE, target(create.name()));
            if (create.orReplace()
                    && catalog.findView(
                                    context.databaseOf(create.name()),
                                    create.name().name())
                            .isPresent()) {
                rights.require(ALTER, target(create.name()));
            }
        } else if (statement instanceof Statement.AlterView alter) {
            rights.require(ALTER, target(alter.replacement().name()));
        } else if (statement instanceof Statement.CommentView comment) {
            rights.require(ALTER, target(comment.name()));
        } else if (statement instanceof Statement.DropView drop) {
            rights.require(DROP, target(drop.name()));
        } else if (statement instanceof Statement.AddPartition add) {
            alter(add.table());
        } else {
            administratorsOnly();
        }
    }

    private void drop(Statement.Drop statement) {
        if (statement instanceof Statement.DropDatabase drop) {
            onAllRows(DROP, Target.of(drop.name()));
        } else if (statement instanceof Statement.DropTable drop) {
            onAllRows(DROP, target(drop.name()));
        } else if (statement instanceof Statement.Truncate truncate) {
            onAllRows(LOAD, target(truncate.table()));
        } else if (statement instanceof Statement.DropPartitions drop) {
            alter(drop.table());
        } else {
            administratorsOnly();
        }
    }

    private void recover(Statement.Recover statement) {
        if (statement instanceof Statement.RecoverDatabase recover) {
            recover(Target.of(recover.name()), Target.of(recover.options().nameOr(recover.name())));
        } else if (statement instanceof Statement.RecoverTable recover) {
            TableName name = recover.name();
            recover(
                    target(name),
                    Target.of(context.databaseOf(name), recover.options().nameOr(name.name())));
        } else if (statement instanceof Statement.RecoverPartition recover) {
            alter(recover.table());
        } else {
            administratorsOnly();
        }
    }

    private void recover(Target dropped, Target restored) {
        onAllRows(CREATE, dropped);
        if (!restored.equals(dropped)) {
            move(dropped, restored);
        }
    }

    /** Grants go by name, so rows that get another name could become readable by their mover. */
    private void move(Target from, Target to) {
        rights.requireAllOf(from);
        rights.require(CREATE, to);
    }

    private void tableChange(Statement.TableChange statement) {
        if (statement instanceof Statement.AlterTable alter) {
            alter(alter.table());
        } else if (statement instanceof Statement.AlterRollups rollups) {
            alter(rollups.alter().table());
        } else if (statement instanceof Statement.AddConstraint add) {
            alter(add.table());
            if (add.referenced() != null) {
                alter(add.referenced());
            }
        } else if (statement instanceof Statement.ReplacePartitions replace) {
            alter(replace.table());
        } else if (statement instanceof Statement.DropConstraint drop) {
            alter(drop.table());
        } else if (statement instanceof Statement.Rename rename) {
            alter(rename.table());
            if (rename.what() == Statement.Renamed.TABLE) {
                move(target(rename.table()), Target.of(context.databaseOf(rename.table()), rename.newName()));
            }
        } else if (statement instanceof Statement.ReplaceTable replace) {
            TableName other = replace.replacement();
            for (Target table : List.of(
                    target(replace.table()),
                    Target.of(other.databaseOr(context.databaseOf(replace.table())), other.name()))) {
                rights.require(ALTER, table);
                rights.requireAllOf(table);
            }
        } else {
            administratorsOnly();
        }
    }

    /**
     * An ALTER can show any value of its table: in the error of a conversion, or by giving a column the name of one that has been
     * granted. So it needs SELECT too.
     */
    private void alter(TableName table) {
        rights.require(ALTER, target(table));
        rights.requireAllOf(target(table));
    }

    private void materialization(Statement.Materialization statement) {
        if (statement instanceof Statement.AddRollups add) {
            alter(add.table());
        } else if (statement instanceof Statement.DropRollups drop) {
            alter(drop.table());
            drop.names().forEach(name -> dropView(new TableName(null, name, Position.NONE), drop.table()));
        } else if (statement instanceof Statement.CancelBuild cancel) {
            alter(cancel.table());
        } else if (statement instanceof Statement.CreateMaterializedView create) {
            rights.require(CREATE, target(create.name()));
            // The view is computed without policies. It also slows the commits of its tables, or can make them fail.
            tablesReadWhole(create.query()).forEach(table -> rights.require(ALTER, Target.of(table)));
            if (create.orReplace()) {
                dropView(create.name(), null);
            }
        } else if (statement instanceof Statement.DropMaterializedView drop) {
            dropView(drop.name(), drop.table());
        } else if (statement instanceof Statement.RefreshMaterializedView refresh) {

            alterView(refresh.name(), refresh.table());
        } else if (statement instanceof Statement.AlterMaterializedView alter) {
            alterView(alter.name(), null);
            String database = context.databaseOf(alter.name());
            if (alter.change() instanceof ViewChange.Rename rename) {
                rights.require(CREATE, Target.of(database, rename.newName()));
            } else if (alter.change() instanceof ViewChange.Replace replace) {
                TableName other = replace.replacement();
                alterView(new TableName(other.databaseOr(database), other.name(), other.position()), null);
            }
        } else {
            administratorsOnly();
        }
    }

    private void alterView(TableName name, @Nullable TableName table) {
        holder(name, table, ALTER).ifPresent(holder -> {
            rights.require(ALTER, Target.of(holder));
            requireAllOf(holder);
        });
    }

    private void dropView(TableName name, @Nullable TableName table) {
        holder(name, table, table == null ? DROP : ALTER)
                .ifPresent(holder -> onAllRows(holder.definition().view() == null ? ALTER : DROP, Target.of(holder)));
    }

    /**
     * Finds the table that stores a materialized view. If there is no such view, the statement's own error would list other
     * names, and so the user needs the given privilege on the name, or on the table after ON.
     */
    private Optional<Table> holder(TableName name, @Nullable TableName table, Privilege toBeTold) {
        try {
            return Optional.of(MaterializedViewCommands.require(context, catalog, name, table)
                    .holder());
        } catch (DatabaseException unknown) {
            rights.require(toBeTold, target(table == null ? name : table));
            return Optional.empty();
        }
    }

    /** Binds a query, and returns its tables. Throws unless the user may read all their rows and columns. */
    private List<Table> tablesReadWhole(Query query) {
        List<Table> tables = Node.planning(
                        context.cancellation(),
                        cluster -> Binder.bind(query, context.bindContext(catalog), cluster)
                                .tablesRead())
                .stream()
                .map(catalog::table)
                .toList();
        tables.forEach(this::requireAllOf);
        return tables;
    }

    private void requireAllOf(Table table) {
        rights.requireAllOf(Target.of(table));
        if (!rights.readsAllBehind(table, catalog)) {
            throw rights.denied("may not read all of the tables behind " + Target.of(table));
        }
    }

    private void onAllRows(Privilege privilege, Target target) {
        rights.require(privilege, target);
        rights.requireNoPolicy(target);
    }

    private Optional<Table> find(TableName name) {
        return catalog.findTable(context.databaseOf(name), name.name());
    }

    private Target target(TableName name) {
        return context.target(name);
    }
}
