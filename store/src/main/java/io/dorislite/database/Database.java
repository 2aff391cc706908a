package io.dorislite.database;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.commit.AtomicCreation;
import io.dorislite.commit.Backup;
import io.dorislite.commit.Committer;
import io.dorislite.commit.Recycler;
import io.dorislite.commit.StagedLoad;
import io.dorislite.commit.TableRewrite;
import io.dorislite.commit.Transaction;
import io.dorislite.commit.ViewBuild;
import io.dorislite.commit.ViewMaintenance;
import io.dorislite.commit.WriteSet;
import io.dorislite.compaction.Compactor;
import io.dorislite.error.Cancellation;
import io.dorislite.io.Disk;
import io.dorislite.io.LocalDisk;
import io.dorislite.io.MemoryDisk;
import io.dorislite.io.PrivateFile;
import io.dorislite.io.SpillSpace;
import io.dorislite.log.CatalogSnapshot;
import io.dorislite.log.Snapshot;
import io.dorislite.memory.MemoryBudget;
import io.dorislite.publish.ObjectFolder;
import io.dorislite.publish.Publication;
import io.dorislite.publish.PublicationStatus;
import io.dorislite.publish.Publisher;
import io.dorislite.publish.Replica;
import io.dorislite.schedule.Scheduler;
import io.dorislite.segment.SegmentSource;
import io.dorislite.table.Merger;
import io.dorislite.table.Mergers;
import io.dorislite.tier.SourceCache;
import io.dorislite.tier.Tiering;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The entry point to the store: an open database, in a directory, in memory or read from snapshots. Thread-safe. */
public final class Database implements AutoCloseable {
    private final Disk disk;
    private final MemoryBudget budget;
    private final SpillSpace spillSpace;
    private final Mergers mergers;
    private final Committer committer;
    private final Scheduler scheduler = new Scheduler();
    private final Compactor compactor;
    private final Tiering tiering;
    private final PrivateFile catalogSecrets;
    private final @Nullable SourceCache sourceCache;
    private final InstantSource clock;
    private volatile @Nullable Publisher publisher;
    private volatile @Nullable Replica replica;

    private Database(
            Disk disk,
            DatabaseOptions options,
            MemoryBudget budget,
            Merger.Factory sketchMergers,
            ViewMaintenance maintenance,
            @Nullable SegmentSource source) {
        this.disk = disk;
        this.budget = budget;
        clock = options.clock();
        mergers = new Mergers(sketchMergers);
        committer = new Committer(
                disk, budget, mergers, maintenance, options.clock(), options.recycling(), options.workers());
        spillSpace = disk instanceof MemoryDisk ? SpillSpace.temporary() : SpillSpace.on(disk);
        compactor = new Compactor(committer, scheduler);
        tiering = new Tiering(committer, compactor, scheduler, disk, options.tiering(), options.cacheLimit());
        catalogSecrets = new PrivateFile(disk instanceof LocalDisk files ? files.directory() : null, "catalog-secrets");
        if (source != null) {
            committer.log().makeReadOnly();
            committer.log().segments().attach(source);
        }
        sourceCache = source == null || source.connections() == 0
                ? null
                : new SourceCache(source, committer.log().segments(), options.cacheLimit());
        committer.listen(compactor::consider);
        tiering.claimObjects();
        if (!waitsForWriter()) {
            startMaintenance();
        }
    }

    /** Returns whether the directory held a backup that had never been written to when it was opened. */
    public boolean openedAsBackup() {
        return committer.log().openedAsBackup();
    }

    /**
     * Returns whether background jobs must wait for the first write. They must in a backup and in a database of an
     * older format, since merely reading those must not change their files. In a read-only one they wait for ever.
     */
    public boolean waitsForWriter() {
        return isReadOnly() || openedAsBackup() || catalog().upgradeDue();
    }

    /** Starts compaction and tiering, if they were held back until the first write; see {@link #waitsForWriter}. */
    public void startMaintenance() {
        compactor.consider(committer.catalog().differencesFrom(Catalog.EMPTY));
        tiering.start();
    }

    /** Opens and recovers the database in a directory, or creates both. Other processes are locked out. */
    public static Database open(
            Path directory, DatabaseOptions options, Merger.Factory mergers, ViewMaintenance maintenance) {
        return open(new LocalDisk(directory), options, mergers, maintenance);
    }

    /** The database takes ownership of the disk, and closes it. */
    public static Database open(
            Disk disk, DatabaseOptions options, Merger.Factory mergers, ViewMaintenance maintenance) {
        try {
            return new Database(disk, options, new MemoryBudget(options.memoryLimit()), mergers, maintenance, null);
        } catch (RuntimeException | Error e) {
            disk.close();
            throw e;
        }
    }

    /** Creates a database in memory, whose data counts against the memory limit. */
    public static Database inMemory(DatabaseOptions options, Merger.Factory mergers, ViewMaintenance maintenance) {
        MemoryBudget budget = new MemoryBudget(options.memoryLimit());
        return new Database(
                new MemoryDisk(budget.reserve("the data of an in-memory database")::resize),
                options,
                budget,
                mergers,
                maintenance,
                null);
    }

    /**
     * Opens a read-only database, which has no directory, lock or background work. It is empty until it is given a
     * catalog with {@link #load}. The source is not closed with it.
     */
    public static Database ofSnapshots(
            SegmentSource source, DatabaseOptions options, Merger.Factory mergers, ViewMaintenance maintenance) {
        return new Database(
                new MemoryDisk(bytes -> {}),
                options,
                new MemoryBudget(options.memoryLimit()),
                mergers,
                maintenance,
                source);
    }

    /** Opens a read-only database that follows a publication. The database closes the folder. */
    public static Database replicaOf(
            ObjectFolder folder, DatabaseOptions options, Merger.Factory mergers, ViewMaintenance maintenance) {
        Publication publication = new Publication(folder);
        Database database = ofSnapshots(publication, options, mergers, maintenance);
        try {
            database.replica = new Replica(
                    publication, database::load, database::purgeSourceCache, database.scheduler, database.clock);
            return database;
        } catch (RuntimeException | Error e) {
            database.close();
            throw e;
        }
    }

    private void purgeSourceCache() {
        if (sourceCache != null) {
            sourceCache.keepOnly(catalog());
        }
    }

    /** Starts to publish, until the database closes. See {@link Publisher#Publisher}. */
    public void publishTo(ObjectFolder folder, Duration retention) {
        Path directory = disk instanceof LocalDisk files ? files.directory() : null;
        Publisher started = new Publisher(committer, scheduler, directory, folder, retention, clock);
        compactor.beforeBackgroundCommit(started::uploadEarly);
        publisher = started;
    }

    public Optional<Publisher> publisher() {
        return Optional.ofNullable(publisher);
    }

    public Optional<Replica> replica() {
        return Optional.ofNullable(replica);
    }

    /** Returns empty if the database neither publishes nor is a replica. */
    public Optional<PublicationStatus> publicationStatus() {
        return publisher().map(Publisher::status).or(() -> replica().map(Replica::status));
    }

    public boolean isReadOnly() {
        return committer.log().isReadOnly();
    }

    /**
     * Applies {@link io.dorislite.log.CatalogSnapshot}s to a read-only database, in order and as one step. Open
     * snapshots and transactions keep their catalogs.
     */
    public void load(List<byte[]> snapshots) {
        committer.log().load(snapshots);
    }

    public MemoryBudget budget() {
        return budget;
    }

    public Recycler recycler() {
        return committer.recycler();
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** The properties of external catalogs that hold passwords, by the catalog's id. */
    public PrivateFile catalogSecrets() {
        return catalogSecrets;
    }

    public Tiering tiering() {
        return tiering;
    }

    public SpillSpace spillSpace() {
        return spillSpace;
    }

    public Mergers mergers() {
        return mergers;
    }

    /** Returns an unused id for a table, index or partition. */
    public long newId() {
        return committer.newId();
    }

    /** Returns the newest committed catalog, for names and definitions. To read rows, take a {@link #snapshot}. */
    public Catalog catalog() {
        return committer.catalog();
    }

    public Snapshot snapshot() {
        return committer.snapshot();
    }

    public Transaction begin() {
        return committer.begin();
    }

    /** See {@link Committer#autoCommit}. */
    public <T extends @Nullable Object> T autoCommit(Cancellation cancellation, Function<WriteSet, T> statement) {
        return committer.autoCommit(cancellation, statement);
    }

    /** Commits DDL. The function may be called more than once. Join views lose the rows of dropped partitions. */
    public void alter(Cancellation cancellation, UnaryOperator<Catalog> change) {
        committer.alter(cancellation, change);
    }

    /** Starts to create tables and views that will appear in one commit, with their rows. */
    public AtomicCreation create(Cancellation cancellation) {
        return committer.create(cancellation);
    }

    /** Starts a load into this version of a table, whose segments other processes write. */
    public StagedLoad stageLoad(Table table) {
        return new StagedLoad(committer, table);
    }

    /** Decodes a {@link CatalogSnapshot} that has no rows. */
    public Catalog decode(byte[] snapshot) {
        return CatalogSnapshot.decode(committer.log().segments(), Catalog.EMPTY, List.of(snapshot))
                .catalog();
    }

    /** See {@link Committer#writeNanos}. */
    public long writeNanos() {
        return committer.writeNanos();
    }

    /** See {@link Committer#repair}. */
    public void repair(long tableId, Cancellation cancellation, Consumer<WriteSet> work) {
        committer.repair(tableId, cancellation, work);
    }

    /** Starts to build a rollup or single-table view. The index {@code replaced} is dropped in the same commit. */
    public ViewBuild buildIndex(long tableId, Index index, @Nullable Index replaced, Cancellation cancellation) {
        return ViewBuild.ofIndex(committer, tableId, index, replaced, cancellation);
    }

    /** Starts to build a view that is a table of its own. The given table must be empty. See {@link ViewBuild#ofTable}. */
    public ViewBuild buildTable(Table view, UnaryOperator<Catalog> retirement, Cancellation cancellation) {
        return ViewBuild.ofTable(committer, view, retirement, cancellation);
    }

    /** Starts to copy a table's rows to the base index of {@code after}, which must have a new id. */
    public TableRewrite rewrite(
            TableDefinition before,
            TableDefinition after,
            TableRewrite.Conversion conversion,
            Cancellation cancellation) {
        return new TableRewrite(committer, before, after, conversion, cancellation);
    }

    /** Fully compacts a table and its views. Unless an older snapshot is open, no file then holds deleted rows. */
    public void compact(long tableId, Cancellation cancellation) {
        compactor.compact(tableId, cancellation);
        eraseDroppedSegments();
    }

    /** Checkpoints, so that no local file holds a dropped segment, unless an older snapshot still needs it. */
    public void eraseDroppedSegments() {
        committer.log().checkpoint();
    }

    /** Deletes unused files now, rather than eventually. Throws if one cannot be deleted. */
    public void deleteUnusedFiles() {
        committer.log().deleteUnusedFiles();
    }

    /** Copies the committed state to an empty directory, which can then be opened as a database. */
    public void backUp(Path directory, Cancellation cancellation) {
        try (Disk target = new LocalDisk(directory)) {
            backUp(target, cancellation);
        }
    }

    /** Copies the committed state to a disk, which must be empty and is left open. */
    public void backUp(Disk target, Cancellation cancellation) {
        Backup.write(committer, target, cancellation);
    }

    public void backUp(Backup.Sink target, Cancellation cancellation) {
        Backup.write(committer, target, cancellation);
    }

    /** After each commit, the listener gets the changed tables' ids, on the committing thread with no lock held. */
    public void onCommit(Consumer<Set<Long>> listener) {
        committer.listen(changes ->
                listener.accept(changes.stream().map(Catalog.Difference::id).collect(Collectors.toUnmodifiableSet())));
    }

    /** Stops the background jobs, checkpoints and unlocks the directory. Open transactions are rolled back. */
    @Override
    public void close() {
        try (disk;
                spillSpace;
                sourceCache) {
            publisher().ifPresent(Publisher::close); // First, since it may read cold segments.
            replica().ifPresent(Replica::close);
            tiering.close();
            scheduler.close();
            committer.log().close();
        }
    }
}
