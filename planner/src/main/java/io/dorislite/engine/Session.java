package io.dorislite.engine;

import io.dorislite.access.Rights;
import io.dorislite.access.VisibleCatalog;
import io.dorislite.bind.name.TemporaryTables;
import io.dorislite.catalog.Accounts;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.Privilege;
import io.dorislite.command.AccessPolicy;
import io.dorislite.command.ErrorBoundary;
import io.dorislite.command.FileSender;
import io.dorislite.command.FunctionDescription;
import io.dorislite.command.LoadOutcome;
import io.dorislite.command.QueryLog;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.RunningStatement;
import io.dorislite.command.SessionInfo;
import io.dorislite.command.StatementContext;
import io.dorislite.command.StoredLogin;
import io.dorislite.command.TableDescription;
import io.dorislite.command.Variables;
import io.dorislite.command.account.StatementPrivileges;
import io.dorislite.command.show.Descriptions;
import io.dorislite.command.write.InsertCommand;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.TaskObserver;
import io.dorislite.file.io.FilePolicy;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Environment;
import io.dorislite.io.Disk;
import io.dorislite.lease.LeaseService;
import io.dorislite.segment.SegmentSource;
import io.dorislite.sql.ast.Statement;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The state of one connection: its variables, current database, transaction, warnings and open results. This is the driver's
 * entry to the engine; {@link StatementRunner} runs its statements. Any thread may call it, and it throws only
 * {@code DatabaseException}.
 */
public final class Session implements AutoCloseable {
    private static final int MAX_WARNINGS = 100;

    /** The user's rights, and the version of the accounts from which they were derived. */
    private record KnownRights(Accounts accounts, Rights rights) {}

    private final Engine engine;
    private final Transactions transactions;
    private final SessionInfo info = new SessionInfo(new Visible());
    private final Map<String, Value> userVariables = new HashMap<>();
    private final Set<OpenResult> results = ConcurrentHashMap.newKeySet();

    /** The warnings of the latest statement. Worker threads add to them. */
    private final Set<String> warnings = Collections.synchronizedSet(new LinkedHashSet<>());

    /** The warnings of the statement before the latest, which is what a SHOW WARNINGS lists. */
    private List<String> earlierWarnings = List.of();

    private final boolean openedReadOnly;

    /** Whether this session keeps the database open, as a job's does not. */
    private final boolean holdsEngine;

    private boolean warningsTaken;
    private TemporaryTables temporaryTables = TemporaryTables.ofNewSession();
    private volatile Variables variables;
    private volatile String database = Catalog.MAIN;
    private volatile boolean readOnly;
    private volatile @Nullable AccessPolicy access;
    private volatile @Nullable KnownRights knownRights;
    private volatile @Nullable Cancellation running;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Session(Engine engine, ZoneId zone, Map<String, String> limits, boolean readOnly, boolean holdsEngine) {
        this.engine = engine;
        this.openedReadOnly = readOnly || engine.database().isReadOnly();
        this.holdsEngine = holdsEngine;
        this.variables = Variables.initial(zone).withDefaults(limits).withDefaults(engine.globalLimits());
        this.transactions = new Transactions(engine.database(), this::variables);
        engine.sessions().add(info);
    }

    private Session(Engine engine, UrlOptions options) {
        this(engine, options.zone(), options.limits(), options.readOnly(), true);
        if (!openedReadOnly && !engine.database().openedAsBackup()) {
            try {
                engine.startWriting(this::warn);
            } catch (RuntimeException | Error failure) {
                engine.sessions().remove(info);
                engine.release();
                throw failure;
            }
        }
        if (!engine.runsWith(options)) {
            warn(
                    "The database is already open, and keeps the memory_limit, threads, tiering, auto_views, jmx, cache_limit and catalog_trash_expire_second that it was opened with");
        }
    }

    /** Opens the database in a directory, or joins this JVM's other sessions on it. */
    public static Session open(Path directory, Map<String, String> options) {
        UrlOptions checked = UrlOptions.of(options);
        if (checked.readOnly() && !Files.isDirectory(directory)) {
            throw ErrorCode.CANNOT_OPEN.exception("There is no database at '" + directory + "' to open read-only");
        }
        return ErrorBoundary.coded(() -> new Session(Engine.acquire(directory, checked), checked));
    }

    /** Opens or joins the database on a {@link Disk}. The last session to close also closes the disk. */
    public static Session open(Disk disk, Map<String, String> options) {
        UrlOptions checked = UrlOptions.of(options);
        return ErrorBoundary.coded(() -> new Session(Engine.acquire(disk, checked), checked));
    }

    /** Opens or joins the read-only database over a source of segments, which is empty until {@link #load} is called. */
    public static Session open(SegmentSource source, Map<String, String> options) {
        UrlOptions checked = UrlOptions.of(options);
        return ErrorBoundary.coded(() -> new Session(Engine.acquire(source, checked), checked));
    }

    /**
     * Gives a read-only database the catalog of a {@link io.dorislite.log.CatalogSnapshot}, for all its sessions. Open
     * results and transactions keep the catalog that they have.
     */
    public void load(byte[] snapshot) {
        runLocked(() -> engine.database().load(List.of(snapshot)));
    }

    /** Opens or joins a replica of the database that is published in a folder, or at an {@code s3://} path. */
    public static Session openReplica(String location, Map<String, String> options) {
        UrlOptions checked = UrlOptions.of(options);
        return ErrorBoundary.coded(() -> new Session(Engine.acquireReplica(location, checked), checked));
    }

    /** Whether the database publishes to, or follows, a folder that is this one, lies inside it or holds it. */
    public boolean publicationOverlaps(Path folder) {
        return engine.publicationOverlaps(folder);
    }

    /** Opens or joins an in-memory database. A named one lives until SHUTDOWN; an unnamed one ends with this session. */
    public static Session openInMemory(String name, Map<String, String> options) {
        UrlOptions checked = UrlOptions.of(options);
        return ErrorBoundary.coded(() -> new Session(Engine.acquireInMemory(name, checked), checked));
    }

    /** Opens the session of one run of a job, with its creator's rights and files. */
    static Session ofJob(Engine engine, Job job) {
        AccessPolicy granted = AccessPolicy.of(job.definer());
        Session session = new Session(engine, job.zone(), engine.urlLimits(), false, false);
        session.access = granted;
        session.info.identify(session.info.id(), "job " + job.name());
        return session;
    }

    /** Ends the named in-memory databases that have no session. */
    public static void shutDownUnused() {
        Engine.shutDownUnused();
    }

    /** Marks this as the session of a server's remote client, and limits it to what the server grants. */
    public void restrict(AccessPolicy granted) {
        access = granted;
        knownRights = null;
    }

    /** Returns empty if the catalog has no such user, or the user has no password. */
    public Optional<StoredLogin> findLogin(String user) {
        return accounts()
                .findUser(user)
                .flatMap(found -> Optional.ofNullable(found.password())
                        .map(password -> new StoredLogin(found.id(), password, found.host())));
    }

    private Accounts accounts() {
        return engine.database().catalog().accounts();
    }

    /** Returns the user's rights as last committed. A transaction's snapshot must not keep a revoked grant alive. */
    Rights rights() {
        AccessPolicy granted = access;
        if (granted == null) {
            return Rights.ADMIN;
        }
        Accounts accounts = accounts();
        KnownRights known = knownRights;
        if (known == null || !Identity.same(known.accounts, accounts)) {
            known = new KnownRights(accounts, granted.rights(accounts));
            knownRights = known;
        }
        return known.rights;
    }

    /** Records what SHOW PROCESSLIST and the variables say of a remote client and its server. No variable may be set yet. */
    public void host(long id, String clientAddress, int requestBytes, Duration idle) {
        info.identify(id, clientAddress);
        variables = variables.hostedWith(requestBytes, idle);
    }

    /** Has LOAD DATA LOCAL and Stream Load get their file from a server's client. */
    public void receiveFilesFrom(FileSender client) {
        info.receiveFilesFrom(client);
    }

    public LoadOutcome latestLoad() {
        return info.latestLoad();
    }

    /** This session as the others see it. */
    private final class Visible implements SessionInfo.Owner {
        @Override
        public String database() {
            return database;
        }

        @Override
        public String user() {
            return Session.this.user();
        }

        @Override
        public boolean seesOthers() {
            return rights().isAdministrator();
        }

        @Override
        public @Nullable AccessPolicy access() {
            return access;
        }

        @Override
        public void log(QueryLog.Entry entry) {
            engine.queryLog().add(entry, (isRemote() ? variables.withinDefaultLimits() : variables).slowMillis());
        }

        @Override
        public void kill(boolean onlyQuery) {
            if (onlyQuery) {
                cancel();
            } else if (!closed.getAndSet(true)) {
                cancel();
                // The killer holds its own session's monitor, so two that killed each other would deadlock here.
                Thread releasing = new Thread(Session.this::release, "doris-lite-kill");
                releasing.setDaemon(true);
                releasing.start();
            }
        }
    }

    private void cancel() {
        Cancellation statement = running;
        if (statement != null) {
            statement.cancel();
        }
        results.forEach(OpenResult::cancel);
    }

    public ParsedStatement prepare(String sql) {
        checkOpen();
        return ErrorBoundary.coded(
                () -> new ParsedStatement(sql, engine.parseCache(), variables, environment(variables)));
    }

    /** Returns the columns of the statement's result, with every parameter taken as NULL; none if it returns a count. */
    public List<ResultColumn> describe(ParsedStatement parsed) {
        if (!parsed.returnsRows()) {
            return List.of();
        }
        return locked(
                () -> new StatementRunner(engine, this, parsed, new Cancellation(), new RunningStatement(info, ""))
                        .describe());
    }

    /** A parameter that is a whole cell of INSERT VALUES has its column's type. Any other has the type of NULL. */
    public List<DataType> parameterTypes(ParsedStatement parsed) {
        return locked(() -> parsed.statement() instanceof Statement.Insert insert
                        && rights().has(
                                        Privilege.LOAD,
                                        Grant.Target.of(
                                                insert.table().databaseOr(database),
                                                insert.table().name()))
                ? InsertCommand.parameterTypes(
                        insert,
                        transactions
                                .catalog()
                                .table(
                                        temporaryTables.databaseOf(insert.table(), database),
                                        insert.table().name()),
                        parsed.parameterCount())
                : Collections.nCopies(parsed.parameterCount(), DataType.NULL));
    }

    /** Runs the statement. Its result is cut off after {@code maxRows} rows, unless that is 0. */
    public Result execute(ParsedStatement parsed, List<Value> parameters, Cancellation cancellation, long maxRows) {
        return asCurrentStatement(parsed, cancellation, runner -> runner.execute(parameters, maxRows));
    }

    /** Runs the statement once for each row of parameters. If any row of a write fails, none is stored. */
    public Result.BatchCounts executeBatch(ParsedStatement parsed, List<List<Value>> rows, Cancellation cancellation) {
        if (parsed.returnsRows()) {
            throw ErrorCode.INVALID_STATEMENT.exception("A statement that returns rows cannot be run as a batch");
        }
        return asCurrentStatement(parsed, cancellation, runner -> runner.executeBatch(rows));
    }

    /** Answers a request of a {@link io.dorislite.lease.LeaseClient}. It is no part of the session's transaction. */
    public byte[] answerLeaseRequest(byte[] request, Cancellation cancellation) {
        return locked(() -> {
            running = cancellation;
            try {
                return LeaseService.answer(engine.leases(), context(cancellation), this::startWriting, request);
            } finally {
                running = null;
            }
        });
    }

    /** Prepares the database for a write, or throws if this session may not write. */
    void startWriting() {
        checkWritable();
        engine.startWriting(this::warn);
    }

    void checkWritable() {
        if (readOnly()) {
            throw ErrorCode.READ_ONLY.exception(
                    engine.database().replica().isPresent()
                            ? "A replica is read-only; write to the database that publishes"
                            : "The connection is read-only");
        }
    }

    /** Returns a context for work that is no statement. */
    StatementContext context(Cancellation cancellation) {
        return context(variables, List.of(), cancellation, new RunningStatement(info, ""));
    }

    /** Makes the statement the one that SHOW PROCESSLIST lists, that {@link #close} cancels and whose warnings are kept. */
    private <T> T asCurrentStatement(
            ParsedStatement parsed, Cancellation cancellation, Function<StatementRunner, T> work) {
        return locked(() -> {
            earlierWarnings = List.copyOf(warnings);
            warnings.clear();
            warningsTaken = false;
            running = cancellation;
            RunningStatement statement = info.begin(parsed.shownText());
            T result = null;
            try {
                cancellation.check();
                result = work.apply(new StatementRunner(engine, this, parsed, cancellation, statement));
                return result;
            } catch (RuntimeException | Error e) {
                statement.fail(e);
                throw e;
            } finally {
                running = null;
                if (parsed.statement() instanceof Statement.Definition || !temporaryTables.isEmpty()) {
                    temporaryTables = temporaryTables.in(engine.database().catalog());
                }
                if (!(result instanceof Result.Rows)) {
                    statement.end();
                }
            }
        });
    }

    /** Captures the connection's state for one statement, whose hints may have changed the variables. */
    StatementContext context(
            Variables inForce, List<Value> parameters, Cancellation cancellation, RunningStatement statement) {
        AccessPolicy granted = access;
        Rights rights = rights();
        return new StatementContext(
                engine,
                inForce,
                Map.copyOf(userVariables),
                environment(inForce),
                parameters,
                transactions,
                cancellation,
                this::warn,
                granted == null ? FilePolicy.ANY : granted.files(rights),
                rights,
                temporaryTables,
                statement);
    }

    Transactions transactions() {
        return transactions;
    }

    Variables variables() {
        return variables;
    }

    List<String> earlierWarnings() {
        return earlierWarnings;
    }

    Set<OpenResult> results() {
        return results;
    }

    boolean isRemote() {
        return access != null;
    }

    private Environment environment(Variables inForce) {
        return new Environment(inForce.zone(), engine.clock().instant(), database, user());
    }

    /** Replaces the system variables, and sets some user variables. A change of auto-commit commits the open transaction. */
    void assign(Variables system, Map<String, Value> user) {
        if (system.autoCommit() != variables.autoCommit()) {
            transactions.commit(new Cancellation());
        }
        variables = system;
        userVariables.putAll(user);
    }

    void warn(String warning) {
        if (warnings.size() < MAX_WARNINGS) {
            warnings.add(warning);
        }
    }

    /** Returns the warnings of the latest statement, or of opening the session. A second call returns none. */
    public synchronized List<String> takeWarnings() {
        List<String> taken = warningsTaken ? List.of() : List.copyOf(warnings);
        warningsTaken = true;
        return taken;
    }

    /** Sets or removes an observer of the database's worker threads, for a benchmark. */
    public void observeWorkers(@Nullable TaskObserver observer) {
        engine.workers().observe(observer);
    }

    public boolean autoCommit() {
        return variables.autoCommit();
    }

    /** Changing the mode commits the open transaction. */
    public void setAutoCommit(boolean autoCommit) {
        runLocked(() -> assign(variables.withAutoCommit(autoCommit), Map.of()));
    }

    public boolean inTransaction() {
        return locked(transactions::isOpen);
    }

    /** Does nothing if no transaction is open. */
    public void commit() {
        runLocked(() -> transactions.commit(new Cancellation()));
    }

    /** Does nothing if no transaction is open. */
    public void rollback() {
        runLocked(transactions::rollback);
    }

    public boolean readOnly() {
        AccessPolicy granted = access;
        return readOnly || openedReadOnly || transactions.isReadOnly() || (granted != null && !granted.mayWrite());
    }

    public void setReadOnly(boolean readOnly) {
        this.readOnly = readOnly;
    }

    public String user() {
        AccessPolicy granted = access;
        return granted == null ? Environment.ADMIN : granted.user();
    }

    public String database() {
        return database;
    }

    public void use(String name) {
        HiddenDatabases.refuse(name);
        runLocked(() -> {
            Rights rights = rights();
            StatementPrivileges.requireVisible(name, rights);
            database = Descriptions.schema(VisibleCatalog.of(engine.database().catalog(), rights), name);
        });
    }

    /** Registers a function for all the database's sessions, or replaces the one of its name. */
    public void register(JavaFunction function) {
        checkOpen();
        BoundScalar bound = function.bound();
        engine.javaFunctions().put(bound.name(), bound);
    }

    /** The defaults of the variables that limit a statement, as URL options. */
    public Map<String, String> limits() {
        return Variables.LIMITS.stream()
                .collect(Collectors.toMap(
                        name -> name,
                        name -> Long.toString(variables.defaultValue(name).asLong())));
    }

    public ZoneId zone() {
        return variables.zone();
    }

    /** Returns the names of all databases, sorted. */
    public List<String> schemas() {
        return locked(() -> Descriptions.schemas(VisibleCatalog.of(transactions.catalog(), rights())));
    }

    /** Returns the tables and views whose database and name pass the predicates, sorted by database and then by name. */
    public List<TableDescription> tables(Predicate<String> schema, Predicate<String> name) {
        return locked(() -> {
            StatementContext context = context(new Cancellation());
            return new Descriptions(context, context.visible(transactions.catalog())).tables(schema, name);
        });
    }

    public List<FunctionDescription> functions() {
        return Descriptions.functions();
    }

    /** A session also counts as closed once any session has run SHUTDOWN on its database. */
    public boolean isClosed() {
        return closed.get() || engine.isClosed();
    }

    /** Cancels the running statement, rolls back the open transaction and closes the open results. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            cancel();
            release();
        }
    }

    private synchronized void release() {
        try {
            List.copyOf(results).forEach(OpenResult::abort);
            ErrorBoundary.run(transactions::rollback);
            dropTemporaryTables();
        } finally {
            engine.sessions().remove(info);
            engine.locks().unlockAll(info);
            if (holdsEngine) {
                ErrorBoundary.run(engine::release);
            }
        }
    }

    private void dropTemporaryTables() {
        if (!temporaryTables.isEmpty() && !engine.isClosed()) {
            try {
                engine.database()
                        .alter(new Cancellation(), catalog -> HiddenDatabases.without(temporaryTables::owns, catalog));
            } catch (DatabaseException cannotWrite) {
                // No other session can see the tables, and they are dropped when the database is next opened.
            }
        }
    }

    private synchronized <T> T locked(Supplier<T> work) {
        checkOpen();
        return ErrorBoundary.coded(work);
    }

    private synchronized void runLocked(Runnable work) {
        checkOpen();
        ErrorBoundary.run(work);
    }

    private void checkOpen() {
        if (isClosed()) {
            throw ErrorCode.CLOSED.exception(
                    closed.get() ? "The connection is closed" : "The database has been shut down");
        }
    }
}
