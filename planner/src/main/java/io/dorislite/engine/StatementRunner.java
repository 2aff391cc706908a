package io.dorislite.engine;

import io.dorislite.advise.Workload;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Privilege;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.LazyResult;
import io.dorislite.command.ParameterRows;
import io.dorislite.command.Report;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.RunningStatement;
import io.dorislite.command.StatementContext;
import io.dorislite.command.Variables;
import io.dorislite.command.account.AccountCommands;
import io.dorislite.command.account.StatementPrivileges;
import io.dorislite.command.define.DdlCommands;
import io.dorislite.command.define.StoragePolicyCommands;
import io.dorislite.command.job.JobCommands;
import io.dorislite.command.transfer.DatabaseImport;
import io.dorislite.command.transfer.ExportCommands;
import io.dorislite.command.transfer.Uploads;
import io.dorislite.command.write.Labels;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.cast.Casts;
import io.dorislite.log.Snapshot;
import io.dorislite.rewrite.ViewChoices;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.template.QueryTemplate;
import io.dorislite.type.DataType;
import io.dorislite.type.value.TextForm;
import io.dorislite.type.value.Value;
import io.dorislite.vector.BatchStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs one statement of a session: applies its hints, gives it a snapshot or a transaction, and dispatches it to its
 * command. The caller holds the session's lock.
 */
final class StatementRunner {
    private final Engine engine;
    private final Session session;
    private final Transactions transactions;
    private final ParsedStatement parsed;
    private final Cancellation cancellation;
    private final RunningStatement running;

    StatementRunner(
            Engine engine,
            Session session,
            ParsedStatement parsed,
            Cancellation cancellation,
            RunningStatement running) {
        this.engine = engine;
        this.session = session;
        this.transactions = session.transactions();
        this.parsed = parsed;
        this.cancellation = cancellation;
        this.running = running;
    }

    /** Finds the columns of a statement that returns rows, without running it. */
    List<ResultColumn> describe() {
        StatementContext context = context(Collections.nCopies(parsed.parameterCount(), Value.NULL));
        try (Snapshot snapshot = transactions.peek()) {
            return parsed.statement() instanceof Statement.Retrieve retrieve
                    ? context.describe(retrieve.query(), snapshot.catalog())
                    : new QueryCommands(context, snapshot.catalog(), List.of())
                            .result((Statement.Reading) parsed.statement())
                            .columns();
        }
    }

    Result execute(List<Value> parameters, long maxRows) {
        StatementContext context = context(parameters);
        if (parsed.statement() instanceof Statement.ExplainAnalyzeWrite analyze) {
            return analyze(analyze.write(), parameters);
        }
        if (parsed.statement() instanceof Statement.Reading reading) {
            Result rows =
                    read(reading, context, rowLimit(maxRows, context.variables().selectLimit()));
            transactions.endStatement();
            return rows;
        }
        Result.Count count = run(context);
        running.session().keepGenerated(count.keys());
        if (!(parsed.statement() instanceof Statement.Control)) {
            transactions.endStatement();
        }
        return count;
    }

    /** Runs the write as the statement that it is. In a transaction, the views' work is that of all the transaction's writes so far. */
    private Result analyze(Statement.Write write, List<Value> parameters) {
        StatementRunner writer = new StatementRunner(engine, session, parsed.with(write), cancellation, running);
        StatementContext context = writer.context(parameters);
        Report report = new Report("Explain String");
        engine.views()
                .watch(cancellation, () -> {
                    report.add("RESULT: rows=" + writer.run(context).rows());
                    transactions.appliedToViews(transactions.catalog(), cancellation);
                })
                .forEach(report::add);
        transactions.endStatement();
        LazyResult lines = report.result(context);
        OpenResult result =
                new OpenResult(engine, lines.open(), 0, transactions.peek(), context, session.results()::remove);
        session.results().add(result);
        return new Result.Rows(lines.columns(), result);
    }

    /** As in MySQL, sql_select_limit applies to a query that has no LIMIT. Zero means no limit. */
    private long rowLimit(long maxRows, long selectLimit) {
        boolean applies = selectLimit < Long.MAX_VALUE
                && parsed.statement() instanceof Statement.Retrieve retrieve
                && retrieve.query().limit() == null;
        return applies && (maxRows == 0 || selectLimit < maxRows) ? selectLimit : maxRows;
    }

    Result.BatchCounts executeBatch(List<List<Value>> rows) {
        if (!(rows instanceof ParameterRows columnar && columnar.width() == parsed.parameterCount())) {
            rows.forEach(this::checkParameters);
        }
        if (rows.isEmpty() || !(parsed.statement() instanceof Statement.Write write)) {
            List<Long> counts = new ArrayList<>();
            rows.forEach(parameters -> counts.add(run(context(parameters)).rows()));
            return new Result.BatchCounts(counts, null);
        }
        session.startWriting();
        StatementContext context = context(rows.get(0));
        return transactions.write(cancellation, writeSet -> WriteCommands.runBatch(context, write, rows, writeSet));
    }

    private StatementContext context(List<Value> parameters) {
        checkParameters(parameters);
        Variables hinted = session.variables().with(parsed.hints(), session::warn);
        if (!session.rights().isAdministrator()) {
            hinted = hinted.withinDefaultLimits();
        }
        for (Select.Hint hint : parsed.hints()) {
            if (hint.name().equals(Select.Hint.USE_MV) || hint.name().equals(Select.Hint.NO_USE_MV)) {
                // The warnings suggest the names of views in every database.
                if (session.rights().readsAllOf(Grant.Target.EVERYTHING)) {
                    ViewChoices.unknownNames(hint, engine.database().catalog()).forEach(session::warn);
                }
            } else if (!hint.name().equals(Select.Hint.SET_VAR)) {
                session.warn("The hint " + hint.name() + " has no effect in doris-lite");
            }
        }
        hinted.limit(parsed.statement(), cancellation);
        cancellation.limitThreads(hinted.threads());
        StatementContext context = session.context(hinted, parameters, cancellation, running);
        authorize(context);
        return context;
    }

    /** Every way to run or describe a statement passes here. A read-only connection is refused as such, whatever its grants. */
    private void authorize(StatementContext context) {
        Statement statement = parsed.statement();
        try {
            StatementPrivileges.check(statement, context);
        } catch (DatabaseException denied) {
            if (!(statement instanceof Statement.Reading || statement instanceof Statement.Export)) {
                session.checkWritable();
            }
            throw denied;
        }
    }

    private void checkParameters(List<Value> parameters) {
        if (parameters.size() != parsed.parameterCount()) {
            throw ErrorCode.MISSING_PARAMETER.exception("The statement has " + parsed.parameterCount()
                    + " parameters, but " + parameters.size() + " values were given");
        }
    }

    private Result read(Statement.Reading reading, StatementContext context, long maxRows) {
        long start = System.nanoTime();
        // Cached plans and the workload are shared, and in them a name means the permanent table.
        boolean isShared = context.temporaryTables().isEmpty();
        QueryTemplate template = isShared ? parsed.template() : null;
        Snapshot snapshot = transactions.pin();
        try {
            LazyResult planned = template != null
                    ? context.plan(template, snapshot.catalog())
                    : new QueryCommands(context, snapshot.catalog(), session.earlierWarnings()).result(reading);
            BatchStream rows = planned.open();
            if (isShared && reading instanceof Statement.Retrieve) {
                Workload.Run run = new Workload.Run(
                        parsed.shownText(),
                        List.copyOf(context.parameters()),
                        session.database(),
                        context.environment().zone(),
                        context.rights());
                rows = engine.workload().timed(rows, run, template, start);
            }
            OpenResult result = new OpenResult(engine, rows, maxRows, snapshot, context, session.results()::remove);
            session.results().add(result);
            return new Result.Rows(planned.columns(), result);
        } catch (RuntimeException | Error failure) {
            snapshot.close();
            throw failure;
        }
    }

    private Result.Count run(StatementContext context) {
        Statement statement = parsed.statement();
        if (statement instanceof Statement.Control control) {
            control(control, context);
            return Result.DONE;
        }
        if (statement instanceof Statement.Export export) {
            try (Snapshot snapshot = transactions.peek()) {
                return ExportCommands.run(context, export, snapshot.catalog());
            }
        }
        session.startWriting();
        if (statement instanceof Statement.StreamLoad load) {
            return engine.streamLoads().run(context, load);
        }
        if (statement instanceof Statement.EndStreamLoad end) {
            return engine.streamLoads().end(context, end);
        }
        if (statement instanceof Statement.Labelled) {
            Labels.prepare(context.unrestricted(), new DdlCommands(context.unrestricted())::runSql);
        }
        if (statement instanceof Statement.Write write) {
            Uploads.receiveIfLocal(context, write, transactions.catalog());
            return transactions.write(cancellation, writeSet -> WriteCommands.run(context, write, writeSet));
        }
        if (statement instanceof Statement.CompactTable compact) {
            return AdminCommands.compact(context, compact.table());
        }
        if (statement instanceof Statement.Publish) {
            return AdminCommands.publish(context);
        }
        if (statement instanceof Statement.TuneViews) {
            transactions.commit(cancellation);
            return new Result.Count(engine.tuner().tune(context.environment(), cancellation), null);
        }
        if (statement instanceof Statement.Account account) {
            return transactions.define(cancellation, preview -> false, () -> AccountCommands.run(context, account));
        }
        if (statement instanceof Statement.JobChange change) {
            if (change instanceof Statement.CreateJob create) {
                plan(create.write(), context.withoutTemporaryTables());
            }
            return transactions.define(cancellation, preview -> false, () -> JobCommands.run(context, change));
        }
        new StoragePolicyCommands(context).checkNamedIn(statement, false);
        if (statement instanceof Statement.ImportDatabase from) {
            return transactions.define(cancellation, preview -> false, new DatabaseImport(context, from)::run);
        }
        Statement.Definition definition = (Statement.Definition) statement;
        DdlCommands ddl = new DdlCommands(context);
        return transactions.define(cancellation, preview -> ddl.dryRun(definition, preview), () -> ddl.run(definition));
    }

    /** Plans a write without running it, so that a mistake in it is reported now. */
    private void plan(Statement.Write write, StatementContext context) {
        try (Snapshot snapshot = transactions.peek()) {
            new QueryCommands(context, snapshot.catalog(), List.of()).result(new Statement.Explain(write));
        }
    }

    private void control(Statement.Control control, StatementContext context) {
        if (control instanceof Statement.Use use) {
            session.use(use.database());
        } else if (control instanceof Statement.NamedLock lock && lock.takes()) {
            session.checkWritable();
            engine.locks().lock(lock.name(), running.session());
        } else if (control instanceof Statement.NamedLock lock) {
            engine.locks().unlock(lock.name(), running.session());
        } else if (control instanceof Statement.SetVariables set) {
            set(set.settings(), context);
        } else if (control instanceof Statement.ResetVariables) {
            session.assign(session.variables().reset(), Map.of());
        } else if (control instanceof Statement.WithoutEffect tuning) {
            if (tuning.table() != null) {
                Index base =
                        context.table(transactions.catalog(), tuning.table()).base();
                tuning.columns().forEach(column -> ColumnResolver.position(base, column));
            }
            session.warn(tuning.warning());
        } else if (control instanceof Statement.Savepoint savepoint) {
            transactions.run(savepoint);
        } else if (control instanceof Statement.Kill kill) {
            Value id = context.constant(kill.connection(), transactions.catalog());
            if (id.isNull()) {
                throw ErrorCode.INVALID_ARGUMENT.exception("KILL needs a connection's id");
            }
            long victim = Casts.assign(id.type(), DataType.BIGINT, context.environment())
                    .evaluate(List.of(id))
                    .asLong();
            if (!engine.leases().kill(victim, context.rights())) {
                running.session().kill(engine.sessions(), victim, kill.onlyQuery());
            }
        } else if (control instanceof Statement.Signal signal) {
            switch (signal) {
                case BEGIN_READ_ONLY, BEGIN_READ_WRITE -> {
                    transactions.setNextReadOnly(signal == Statement.Signal.BEGIN_READ_ONLY);
                    transactions.begin();
                }
                case NEXT_READ_ONLY, NEXT_READ_WRITE ->
                    transactions.setNextReadOnly(signal == Statement.Signal.NEXT_READ_ONLY);
                case BEGIN -> {
                    if (transactions.isOpen()) {
                        session.warn("A transaction is already open, and goes on");
                    }
                    transactions.begin();
                }
                case COMMIT -> transactions.commit(cancellation);
                case ROLLBACK -> transactions.rollback();
                case NOTHING -> {}
                case SYNC -> engine.database().replica().ifPresent(replica -> replica.catchUp(cancellation));
                case SHUTDOWN -> {
                    session.checkWritable();
                    if (session.isRemote()) {
                        throw ErrorCode.ACCESS_DENIED.exception("A remote connection may not run SHUTDOWN");
                    }
                    session.close();
                    engine.shutDown();
                }
            }
        }
    }

    /** Runs SET. If one of its settings fails, none takes effect. */
    private void set(List<Statement.Setting> settings, StatementContext context) {
        Variables system = session.variables();
        Map<String, Value> user = new HashMap<>();
        Map<String, String> globals = new HashMap<>();
        try (Snapshot snapshot = transactions.peek()) {
            for (Statement.Setting setting : settings) {
                String name = setting.variable().name();
                Value value = setting.value() instanceof Expression.Default
                        ? Value.NULL
                        : context.constant(setting.value(), snapshot.catalog());
                Object payload = value.payload();
                if (setting.variable().system()) {
                    String text = payload == null ? null : TextForm.of(value.type(), payload, session.zone());
                    if (setting.global() && Variables.LIMITS.contains(name)) {
                        context.rights().require(Privilege.ADMIN, Grant.Target.EVERYTHING);
                        globals.put(name, text == null ? "0" : text);
                        system = system.withDefaults(globals);
                    } else {
                        system = setting.global()
                                ? system.setGlobal(name, text, session::warn)
                                : system.set(name, text, session::warn);
                    }
                } else {
                    user.put(name, value);
                }
            }
        }
        session.assign(system, user);
        engine.globalLimits().putAll(globals);
    }
}
