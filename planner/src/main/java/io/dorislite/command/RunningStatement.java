package io.dorislite.command;

import io.dorislite.bind.BindContext;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.FullHeap;
import io.dorislite.exec.Progress;
import io.dorislite.file.io.Upload;
import io.dorislite.memory.MemoryAccount;
import io.dorislite.memory.MemoryBudget;
import io.dorislite.sql.ast.Relation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A statement's text, progress and resolved table functions, from its start until its result is closed. Thread-safe. */
public final class RunningStatement {
    private static final int MAX_SHOWN_CHARS = 1000;
    private static final Consumer<RunningStatement> LOG = RunningStatement::log;

    private final SessionInfo session;
    private final String sql;
    private final Progress progress = new Progress();

    /** Resolved table functions. A statement may be bound several times, but must infer a file's schema only once. */
    private final Map<Relation.TableFunction, BindContext.TableSource> sources = new ConcurrentHashMap<>();

    private final LoadOutcome loadOutcome = new LoadOutcome();
    private volatile @Nullable Upload upload;
    private volatile long sinceNanos = System.nanoTime();
    private volatile boolean running = true;
    private final long startedMillis = System.currentTimeMillis();
    private @Nullable MemoryAccount account;
    private volatile @Nullable String failure;

    public RunningStatement(SessionInfo session, String sql) {
        this.session = session;
        this.sql = sql.length() > MAX_SHOWN_CHARS ? sql.substring(0, MAX_SHOWN_CHARS) + "..." : sql;
    }

    public SessionInfo session() {
        return session;
    }

    String sql() {
        return sql;
    }

    Progress progress() {
        return progress;
    }

    /** Returns the account that all the statement's plans share, so that the limit holds for them together. */
    synchronized MemoryAccount account(MemoryBudget budget, long limit) {
        if (account == null) {
            account = budget.limitedTo(limit).newAccount();
        }
        return account;
    }

    public void fail(Throwable cause) {
        failure = cause instanceof DatabaseException known ? known.code().name() : ErrorCode.INTERNAL.name();
    }

    /** The statement's figures so far. */
    synchronized QueryLog.Entry entry() {
        return new QueryLog.Entry(
                session.id(),
                session.user(),
                startedMillis,
                System.nanoTime() - sinceNanos,
                progress.rows(),
                account == null ? 0 : account.peakBytes(),
                account == null ? 0 : account.spilledBytes(),
                progress.views(),
                failure,
                sql);
    }

    public Map<Relation.TableFunction, BindContext.TableSource> sources() {
        return sources;
    }

    public LoadOutcome loadOutcome() {
        return loadOutcome;
    }

    /** The file that the client has sent with the statement, if any. */
    public @Nullable Upload upload() {
        return upload;
    }

    /** Takes ownership of the upload, until the statement ends. */
    public void keep(Upload received) {
        upload = received;
    }

    boolean isRunning() {
        return running;
    }

    /** Returns the seconds since the statement began or, once it has ended, since it ended. */
    long seconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - sinceNanos);
    }

    private void log() {
        session.log(entry());
    }

    /** This follows a write's commit, so a heap too full for the log's entry must not make the statement fail. */
    public void end() {
        if (running) {
            FullHeap.attempt(LOG, this, "A statement could not be logged");
        }
        sinceNanos = System.nanoTime();
        running = false;
        sources.clear();
        Upload received = upload;
        upload = null;
        if (received != null) {
            received.close();
        }
    }
}
