package io.dorislite.commit;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Table;
import io.dorislite.error.Cancellation;
import io.dorislite.log.CommitLog;
import io.dorislite.log.NewSegments;
import io.dorislite.log.Snapshot;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Creates and fills databases, tables, views and jobs that all appear in one commit, as CREATE TABLE AS and IMPORT DATABASE
 * need. Until that commit they are private, nothing durable refers to them and no lock is held. If a call throws, the
 * creation must be closed or {@linkplain #revertTo reverted}. For one thread at a time.
 */
public final class AtomicCreation implements AutoCloseable {
    private final Committer committer;
    private final Snapshot snapshot;
    private final NewSegments created;
    private final WriteSet writeSet;

    /**
     * Takes ownership of the snapshot. {@code writtenTables} are the tables that have uncommitted writes in the
     * snapshot, which their views do not yet reflect.
     */
    AtomicCreation(Committer committer, Snapshot snapshot, Set<Long> writtenTables, Cancellation cancellation) {
        this.committer = committer;
        this.snapshot = snapshot;
        created = committer.newSegments(snapshot);
        writeSet = new WriteSet(committer, snapshot.catalog(), writtenTables, created, cancellation);
    }

    /** Returns the snapshot plus what has been created so far. Writing to it directly does not maintain views. */
    public WriteSet writeSet() {
        return writeSet;
    }

    public boolean isNew(long tableId) {
        return snapshot.catalog().findTable(tableId).isEmpty();
    }

    /** Applies DDL, which may only add objects to the catalog, or add to the tables that were created here. */
    public void define(UnaryOperator<Catalog> change) {
        writeSet.replaceCatalog(change.apply(writeSet.catalog()));
    }

    /**
     * Applies any DDL that {@link Committer#alter} accepts, for a trial run. Once an object that existed before this
     * creation has been changed, {@link #publish} must not be called.
     */
    public void alter(UnaryOperator<Catalog> change) {
        Catalog before = writeSet.catalog();
        Catalog after = committer.reviewed(before, change.apply(before));
        for (Catalog.Difference difference : after.differencesFrom(before)) {
            if (difference.before() != null && difference.after() != null) {
                Committer.checkAlteration(difference.before(), difference.after(), writeSet.cancellation());
            }
        }
        writeSet.replaceCatalog(after);
    }

    /** Runs a statement that writes to one new table, and then maintains that table's views. */
    public <T> T write(long tableId, Function<WriteSet, T> statement) {
        Table before = writeSet.catalog().table(tableId);
        T result = statement.apply(writeSet);
        committer.maintainViews(before, writeSet);
        return result;
    }

    /** Undoes a step that failed, given the write set's catalog from before that step. */
    public void revertTo(Catalog earlier) {
        writeSet.closeWriters();
        define(failed -> earlier);
    }

    /** Commits the new objects. Throws if another session has taken one of their names meanwhile. */
    public void publish() {
        CommitLog.Appended appended;
        try (TableLocks.Held schema = committer.lockSchema(writeSet.cancellation())) {
            Catalog head = committer.head();
            Catalog result = addedTo(head);
            writeSet.cancellation().check();
            appended = committer.append(head, result, created);
        }
        committer.acknowledge(appended);
    }

    private Catalog addedTo(Catalog head) {
        Catalog old = snapshot.catalog();
        Catalog made = writeSet.catalog();
        Catalog result = head;
        for (String database : made.databases()) {
            if (old.findDatabase(database).isEmpty()
                    && head.findDatabase(database).isEmpty()) {
                result = result.withDatabase(database);
            }
        }
        for (Catalog.Difference difference : made.differencesFrom(old)) {
            Table table = difference.after();
            if (table == null || difference.before() != null) {
                throw new IllegalStateException(
                        "A creation changed table " + difference.id() + ", which it did not make");
            }
            result = result.with(new Table(
                    table.definition(),
                    table.partitions(),
                    committer.autoIncrements().next(table)));
        }
        for (LogicalView view : made.views()) {
            if (old.findView(view.database(), view.name()).isEmpty()) {
                result = result.withNew(view);
            }
        }
        for (Job job : made.jobs().all()) {
            if (old.jobs().find(job.name()).isEmpty()) {
                result = result.withJobs(result.jobs().withNew(job));
            }
        }
        return result;
    }

    /** Discards the new objects, unless they have been published. */
    @Override
    public void close() {
        writeSet.closeWriters();
        created.close();
        snapshot.close();
    }
}
