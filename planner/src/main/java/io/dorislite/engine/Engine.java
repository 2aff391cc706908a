package io.dorislite.engine;

import io.dorislite.advise.ViewTuner;
import io.dorislite.advise.Workload;
import io.dorislite.bind.BindContext;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.command.EngineServices;
import io.dorislite.command.JobTasks;
import io.dorislite.command.QueryLog;
import io.dorislite.command.Report;
import io.dorislite.command.SessionInfo;
import io.dorislite.command.StatementContext;
import io.dorislite.command.Variables;
import io.dorislite.command.define.PartitionScheduler;
import io.dorislite.command.show.InformationSchema;
import io.dorislite.command.show.RefreshListings;
import io.dorislite.command.transfer.StreamLoads;
import io.dorislite.command.transfer.TableFunctions;
import io.dorislite.commit.TableChange;
import io.dorislite.commit.ViewMaintenance;
import io.dorislite.commit.WriteSet;
import io.dorislite.database.Database;
import io.dorislite.database.DatabaseOptions;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.QueryContext;
import io.dorislite.exec.SpillMode;
import io.dorislite.exec.WorkerPool;
import io.dorislite.exec.aggregate.AggregateMerger;
import io.dorislite.function.BoundScalar;
import io.dorislite.io.Disk;
import io.dorislite.lease.LeaseTables;
import io.dorislite.lease.Leases;
import io.dorislite.optimize.QueryPlanner;
import io.dorislite.segment.SegmentSource;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.template.ParseCache;
import io.dorislite.vector.Batch;
import io.dorislite.view.Views;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An open database with its planner, views and threads. All of this JVM's sessions on the database share one engine. */
final class Engine implements EngineServices {
    /** The open engines, by canonical path, disk, source of segments, followed publication or in-memory name. This map's monitor also guards {@link #references}. */
    private static final Map<Object, Engine> OPEN = new HashMap<>();

    private static final Duration DEFAULT_RETENTION = Duration.ofDays(1);

    private final Object key;
    private final boolean outlivesSessions;
    private final Database database;
    private final DatabaseOptions storage;

    /** Where the database is published, or what it is a replica of. */
    private final @Nullable PublicationAddress publication;

    private final int threads;
    private final WorkerPool workers;
    private final QueryPlanner planner;
    private final Views views;
    private final Workload workload = new Workload();
    private final ViewTuner tuner;
    private final boolean autoViews;
    private final ParseCache parseCache = new ParseCache();
    private final InstantSource clock;
    private final PartitionScheduler partitions;
    private final Set<SessionInfo> sessions = ConcurrentHashMap.newKeySet();
    private final StreamLoads streamLoads = new StreamLoads();
    private final Map<String, BoundScalar> javaFunctions = new ConcurrentHashMap<>();
    private final QueryLog queryLog = new QueryLog();
    private final JobScheduler jobs;
    private final @Nullable MetricsBean bean;

    /** The limits in the URL that opened the database, which jobs run under. */
    private final Map<String, String> urlLimits;

    /** What SET GLOBAL has set, which connections opened after it start with. */
    private final Map<String, String> globalLimits = new ConcurrentHashMap<>();

    private final Leases leases;
    private final NamedLocks locks = new NamedLocks();
    private int references; // The sessions that have acquired this engine and not yet released it.
    private volatile boolean maintained;

    /** The hidden databases of the temporary tables that a crash or SHUTDOWN has left behind. */
    private volatile Set<String> leftovers;

    private volatile boolean closed;

    private Engine(Object key, UrlOptions options) {
        PlannerWarmUp.start();
        this.key = key;
        this.outlivesSessions = key instanceof String;
        this.threads = Objects.requireNonNullElse(
                options.threads(), Runtime.getRuntime().availableProcessors());
        this.workers = new WorkerPool(threads);
        this.storage = options.storage(!(key instanceof Path || key instanceof Disk), workers);
        this.publication = key instanceof PublicationAddress followed ? followed : options.publish();
        this.database = open(key, storage, new LateMaintenance());
        startPublishing(options);
        this.leases = new Leases(database);
        this.planner = new QueryPlanner(database.mergers());
        this.clock = storage.clock();
        this.partitions =
                new PartitionScheduler(database, clock, options.clock() == null ? PartitionScheduler.INTERVAL : null);
        Function<Cancellation, QueryContext> queryContexts = cancellation ->
                new QueryContext(database, workers, cancellation, threads, Batch.ROWS, SpillMode.WHEN_NEEDED);
        this.views = new Views(database, clock, planner, queryContexts);
        this.tuner = new ViewTuner(database, planner, views, workload, clock, queryContexts);
        this.autoViews = Boolean.TRUE.equals(options.autoViews());
        this.urlLimits = options.limits();
        this.jobs = new JobScheduler(this, database.scheduler());
        leftovers = database.catalog().databases().stream()
                .filter(HiddenDatabases::holdsTemporaryTables)
                .collect(Collectors.toSet());
        bean = Boolean.TRUE.equals(options.jmx()) ? MetricsBean.register(key.toString(), this) : null;
        maintained = !database.waitsForWriter();
        if (maintained) {
            startViews();
        }
    }

    private static Database open(Object key, DatabaseOptions options, ViewMaintenance maintenance) {
        if (key instanceof Path directory) {
            return Database.open(directory, options, AggregateMerger::new, maintenance);
        } else if (key instanceof Disk disk) {
            return Database.open(disk, options, AggregateMerger::new, maintenance);
        } else if (key instanceof SegmentSource source) {
            return Database.ofSnapshots(source, options, AggregateMerger::new, maintenance);
        } else if (key instanceof PublicationAddress followed) {
            return Database.replicaOf(followed.open(), options, AggregateMerger::new, maintenance);
        }
        return Database.inMemory(options, AggregateMerger::new, maintenance);
    }

    private void startPublishing(UrlOptions options) {
        PublicationAddress address = options.publish();
        if (address != null) {
            try {
                database.publishTo(address.open(), Objects.requireNonNullElse(options.retention(), DEFAULT_RETENTION));
            } catch (RuntimeException | Error e) {
                workers.close();
                database.close();
                throw e;
            }
        }
    }

    private void startViews() {
        views.start();
        if (autoViews) {
            tuner.start();
        }
    }

    /**
     * Prepares the database for a write: upgrades it if that is due, starts the background work that was waiting for a writer,
     * and applies the tables' partition rules. Concurrent callers all wait until that is done.
     */
    void startWriting(Consumer<String> warnings) {
        if (!maintained) {
            startMaintenance(warnings);
        }
        partitions.start();
        dropLeftovers(warnings);
        jobs.start();
    }

    /** A failure is only a warning, since no session can see the tables, and the user may need the connection to make room. */
    private void dropLeftovers(Consumer<String> warnings) {
        Set<String> dropped = leftovers;
        if (!dropped.isEmpty()) {
            leftovers = Set.of();
            try {
                database.alter(new Cancellation(), catalog -> HiddenDatabases.without(dropped::contains, catalog));
            } catch (DatabaseException e) {
                warnings.accept("The temporary tables of earlier connections could not be dropped. " + e.getMessage());
            }
        }
    }

    private synchronized void startMaintenance(Consumer<String> warnings) {
        if (!maintained) {
            if (database.openedAsBackup()) {
                // The first commit turns a backup into an ordinary database, and exempts its expired partitions from
                // being
                // dropped. There is no other writer yet, so the change is not retried, and gives its warnings once.
                database.alter(new Cancellation(), catalog -> partitions.keepingExpired(catalog, id -> true, warnings));
            }
            Upgrade.runIfDue(this);
            database.startMaintenance();
            startViews();
            maintained = true;
        }
    }

    static Engine acquire(Path directory, UrlOptions options) {
        try {
            return acquireByKey(directory.toFile().getCanonicalFile().toPath(), options);
        } catch (IOException e) {
            throw ErrorCode.CANNOT_OPEN.exception("Cannot open '" + directory + "': " + e.getMessage(), e);
        }
    }

    static Engine acquire(Disk disk, UrlOptions options) {
        return acquireByKey(disk, options);
    }

    static Engine acquire(SegmentSource source, UrlOptions options) {
        return acquireByKey(source, options);
    }

    static Engine acquireReplica(String location, UrlOptions options) {
        if (options.publish() != null) {
            throw ErrorCode.CANNOT_OPEN.exception("A replica cannot publish");
        }
        return acquireByKey(PublicationAddress.of(location, options.s3()), options);
    }

    static Engine acquireInMemory(String name, UrlOptions options) {
        return acquireByKey(name.isEmpty() ? new Object() : name, options);
    }

    private static Engine acquireByKey(Object key, UrlOptions options) {
        PublicationAddress publish = options.publish();
        options.requireUsed(key instanceof PublicationAddress followed ? followed : publish);
        if (publish != null && key instanceof Path directory && publish.overlaps(directory)) {
            throw ErrorCode.CANNOT_OPEN.exception(
                    "The folder to publish to must neither hold the database nor lie inside it");
        }
        synchronized (OPEN) {
            Engine engine = OPEN.computeIfAbsent(key, absent -> new Engine(key, options));
            if (publish != null && !engine.publishesAs(options)) {
                throw ErrorCode.CANNOT_OPEN.exception(
                        "The database is already open, and does not publish with these options; close its connections, or run SHUTDOWN");
            }
            if (Boolean.FALSE.equals(options.tiering())
                    && engine.database.tiering().acts()) {
                throw ErrorCode.CANNOT_OPEN.exception(
                        "The database is already open with tiering on; close its connections, or run SHUTDOWN");
            }
            if (options.clock() != null && !engine.clock.equals(InstantSource.fixed(options.clock()))) {
                throw ErrorCode.CANNOT_OPEN.exception(
                        "The database is already open with another clock; close its connections, or run SHUTDOWN");
            }
            engine.references++;
            return engine;
        }
    }

    private boolean publishesAs(UrlOptions options) {
        return Objects.equals(publication, options.publish())
                && database.publisher()
                        .filter(publisher -> options.retention() == null
                                || publisher.retention().equals(options.retention()))
                        .isPresent();
    }

    /** Whether the database publishes to, or follows, a local folder that overlaps this one. */
    boolean publicationOverlaps(Path folder) {
        return publication != null && publication.overlaps(folder);
    }

    void release() {
        synchronized (OPEN) {
            if (--references == 0 && !outlivesSessions) {
                shutDown();
            }
        }
    }

    void shutDown() {
        synchronized (OPEN) {
            if (closed) {
                return;
            }
            closed = true;
            OPEN.remove(key);
            if (bean != null) {
                bean.unregister();
            }
            jobs.close();
            partitions.close();
            tuner.close();
            leases.close();
            views.close();
            workers.close();
            database.close();
        }
    }

    /** Shuts down the named in-memory databases that no session has open. Their threads would keep this class loaded. */
    static void shutDownUnused() {
        synchronized (OPEN) {
            OPEN.values().stream()
                    .filter(engine -> engine.references == 0)
                    .toList()
                    .forEach(Engine::shutDown);
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** Returns false if the options ask for other limits, threads, tiering or recycle time than the engine was opened with. */
    boolean runsWith(UrlOptions options) {
        return (options.threads() == null || options.threads() == threads)
                && (options.tiering() == null || options.tiering() == storage.tiering())
                && (options.jmx() == null || options.jmx() == (bean != null))
                && (options.autoViews() == null || options.autoViews() == autoViews)
                && (options.cacheLimit() == null || options.cacheLimit() == storage.cacheLimit())
                && (options.recycleTime() == null
                        || options.recycleTime().equals(storage.recycling().retention()))
                && (options.memoryLimit() == null
                        || options.memoryLimit() == database.budget().limit());
    }

    @Override
    public Database database() {
        return database;
    }

    @Override
    public Set<SessionInfo> sessions() {
        return sessions;
    }

    @Override
    public Views views() {
        return views;
    }

    @Override
    public QueryLog queryLog() {
        return queryLog;
    }

    @Override
    public Map<String, BoundScalar> javaFunctions() {
        return javaFunctions;
    }

    @Override
    public JobTasks jobTasks() {
        return jobs.tasks();
    }

    Map<String, String> urlLimits() {
        return urlLimits;
    }

    Map<String, String> globalLimits() {
        return globalLimits;
    }

    ViewTuner tuner() {
        return tuner;
    }

    ParseCache parseCache() {
        return parseCache;
    }

    @Override
    public Workload workload() {

        return workload;
    }

    /** The source of {@code now()}, which the URL option {@code clock} can fix. */
    InstantSource clock() {
        return clock;
    }

    StreamLoads streamLoads() {
        return streamLoads;
    }

    Leases leases() {
        return leases;
    }

    NamedLocks locks() {
        return locks;
    }

    @Override
    public PartitionScheduler partitions() {
        return partitions;
    }

    @Override
    public QueryPlanner planner() {
        return planner;
    }

    @Override
    public QueryContext queryContext(Variables variables, Cancellation cancellation) {
        int parallelism = variables.threads() == 0 ? threads : variables.threads();
        return new QueryContext(
                database, workers, cancellation, parallelism, variables.batchRows(), variables.spillMode());
    }

    @Override
    public BindContext.SystemTable systemTable(String name, StatementContext context, Catalog catalog) {
        return InformationSchema.table(name, context, catalog);
    }

    @Override
    public Optional<BindContext.TableSource> tableFunction(Relation.TableFunction function, StatementContext context) {
        return TableFunctions.find(context, function)
                .or(() -> LeaseTables.find(leases, context, function))
                .or(() -> Optional.ofNullable(RefreshListings.find(context, function))
                        .map(Report::asSource));
    }

    WorkerPool workers() {
        return workers;
    }

    /** The database and its views need each other, so this looks the views up late. No rows are written before they exist. */
    private final class LateMaintenance implements ViewMaintenance {
        @Override
        public void apply(TableChange change, WriteSet writeSet) {
            views().maintenance().apply(change, writeSet);
        }

        @Override
        public Catalog review(Catalog before, Catalog after) {
            return views == null ? after : views.maintenance().review(before, after);
        }

        @Override
        public void rebuildMarked(WriteSet writeSet) {
            if (views != null) {
                views.maintenance().rebuildMarked(writeSet);
            }
        }
    }
}
