package io.dorislite.command.transfer;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Table;
import io.dorislite.command.Result;
import io.dorislite.command.StatementContext;
import io.dorislite.command.Variables;
import io.dorislite.command.define.Constraints;
import io.dorislite.command.define.DdlCommands;
import io.dorislite.command.define.FunctionCommands;
import io.dorislite.command.define.StoragePolicyCommands;
import io.dorislite.command.define.TableProperties;
import io.dorislite.command.job.JobCommands;
import io.dorislite.commit.AtomicCreation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.rewrite.layout.View;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import io.dorislite.sql.text.Script;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs IMPORT DATABASE. The export's scripts may only create and load new objects, which all appear in one commit. */
public final class DatabaseImport {
    private final NamedPath folder;
    private final List<Runnable> afterCommit = new ArrayList<>();
    private StatementContext context;
    private long rows;
    private boolean hasSkippedView;

    public DatabaseImport(StatementContext context, Statement.ImportDatabase from) {
        this.context = context.withoutTemporaryTables()
                .in(Catalog.MAIN, Variables.initial(context.environment().zone()));
        folder = new NamedPath(context, from.directory(), from.properties()).withoutProperties("IMPORT");
    }

    public Result.Count run() {
        List<List<Script.StatementText>> scripts =
                DatabaseExport.SCRIPTS.stream().map(this::read).toList();
        try (AtomicCreation creation = context.database().create(context.cancellation())) {
            for (int script = 0; script < scripts.size(); script++) {
                for (Script.StatementText entry : scripts.get(script)) {
                    run(entry, DatabaseExport.SCRIPTS.get(script), creation);
                }
            }
            creation.define(catalog ->
                    context.engine().partitions().keepingExpired(catalog, creation::isNew, context.warnings()));
            creation.publish();
            context.engine().partitions().pass();
        }
        afterCommit.forEach(Runnable::run);
        return new Result.Count(rows, null);
    }

    private void run(Script.StatementText entry, String script, AtomicCreation creation) {
        Catalog before = creation.writeSet().catalog();
        Statement statement = null;
        try {
            statement = Parser.stored(entry.sql());
            run(statement, creation);
        } catch (DatabaseException e) {
            String failure = "the statement at line " + entry.line() + " of '" + folder.resolve(script, Map.of())
                    + "' failed: " + e.getMessage();
            if (!maySkip(statement, e.code())) {
                throw e.code().exception("Nothing was imported, as " + failure, e);
            }
            creation.revertTo(before);
            hasSkippedView = true;
            context.warn("A materialized view was not built, as " + failure);
        }
    }

    /**
     * A materialized view's query may fail on the exported rows, if the view was stale or an earlier version built it. Such a
     * view is skipped, with the views that read it, so that the tables are still imported.
     */
    private boolean maySkip(@Nullable Statement statement, ErrorCode failure) {
        boolean buildsView = statement instanceof Statement.CreateMaterializedView
                || statement instanceof Statement.RefreshMaterializedView;
        return buildsView && (failure.isDataError() || (hasSkippedView && failure == ErrorCode.UNKNOWN_TABLE));
    }

    private List<Script.StatementText> read(String name) {
        String problem = "'" + folder + "' holds no export, as " + name;
        try {
            byte[] bytes = folder.resolve(name, Map.of())
                    .read()
                    .orElseThrow(() -> ErrorCode.BAD_INPUT_FILE.exception(problem + " is missing"));
            return Script.split(StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString());
        } catch (IOException e) {
            throw ErrorCode.BAD_INPUT_FILE.exception(problem + " cannot be read as UTF-8 text", e);
        }
    }

    private static boolean isNewRefreshedView(Table table, AtomicCreation creation) {
        return creation.isNew(table.id())
                && table.definition().view() != null
                && !View.ofTable(table).isIncremental();
    }

    private void run(Statement statement, AtomicCreation creation) {
        new StoragePolicyCommands(context).checkNamedIn(statement, true);
        Catalog made = creation.writeSet().catalog();
        DdlCommands ddl = new DdlCommands(context);
        if (statement instanceof Statement.Use use) {
            context = context.in(made.database(use.database()), context.variables());
        } else if (statement instanceof Statement.SetVariables set
                && set.settings().size() == 1
                && set.settings().get(0).variable().name().equals("time_zone")
                && set.settings().get(0).value() instanceof Expression.Literal zone
                && zone.value().type().isString()) {
            context = context.in(
                    context.environment().database(),
                    context.variables().set("time_zone", zone.value().asString(), context.warnings()));
        } else if (statement instanceof Statement.CreateDatabase create) {
            creation.define(catalog -> ddl.changed(catalog, create));
        } else if (statement instanceof Statement.CreateFunction create) {
            // The body is not bound, because it may call a function that comes later in the script, or is gone.
            creation.define(catalog -> FunctionCommands.with(create, context, catalog));
        } else if (statement instanceof Statement.CreateTable create
                && !create.ifNotExists()
                && create.name().kind() != TableName.Kind.TEMPORARY) {
            creation.define(catalog -> ddl.withTableAsWritten(catalog, create));
        } else if (statement instanceof Statement.CreateMaterializedView create && !create.ifNotExists()) {
            context.writableDatabase(create.name());
            TableProperties.checkForView(create.properties());
            afterCommit.add(context.views().createIn(creation, create, context.environment()));
        } else if (statement instanceof Statement.AddConstraint add
                && creation.isNew(context.table(made, add.table()).id())) {
            creation.define(catalog -> Constraints.add(context, catalog, add));
        } else if (statement instanceof Statement.CreateView create) {
            // The query is not bound, because an export includes ordinary views whose tables or files are gone.
            creation.define(catalog -> catalog.withNew(ddl.viewOf(catalog, create)));
        } else if (statement instanceof Statement.CreateJob create) {
            creation.define(catalog -> JobCommands.withImported(context, catalog, create));
            context.warn("Job `" + create.name() + "` is imported paused; start it with RESUME JOB");
        } else if (statement instanceof Statement.Copy copy
                && creation.isNew(context.table(made, copy.table()).id())) {
            NamedPath source = folder.resolve(copy.path(), copy.properties());
            long loaded = creation.write(
                            context.table(made, copy.table()).id(),
                            writeSet -> CopyFrom.run(context, copy, source, writeSet))
                    .rows();
            rows += copy.properties().equals(DatabaseExport.DELETES) ? 0 : loaded;
        } else if (statement instanceof Statement.RefreshMaterializedView refresh
                && refresh.table() == null
                && refresh.partitions().isEmpty()
                && isNewRefreshedView(context.table(made, refresh.name()), creation)) {
            context.views().refreshIn(creation, View.ofTable(context.table(made, refresh.name())));
        } else {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "An import may only create new tables and views, and load those tables");
        }
    }
}
