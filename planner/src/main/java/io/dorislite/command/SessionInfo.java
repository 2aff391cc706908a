package io.dorislite.command;

import io.dorislite.access.Rights;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.Job;
import io.dorislite.error.ErrorCode;
import io.dorislite.file.record.RejectedRows;
import io.dorislite.function.Environment;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What SHOW PROCESSLIST shows of a session, and what its latest writes left for later statements to read. Thread-safe. */
public final class SessionInfo {
    private static final AtomicLong IDS = new AtomicLong();

    /** What other sessions may ask of the session. No method waits for its running statement. */
    public interface Owner {
        String database();

        String user();

        /** Whether the session may see and kill the sessions of other users. */
        boolean seesOthers();

        /** Cancels the running statement and the open results and, unless {@code onlyQuery}, closes the session. */
        void kill(boolean onlyQuery);

        /** Null for an embedded connection. */
        default @Nullable AccessPolicy access() {
            return null;
        }

        /** Is told of each statement that ends. */
        default void log(QueryLog.Entry entry) {}
    }

    private final Owner owner;
    private volatile long id = newId();
    private volatile String host = "";
    private volatile long lastInsertId;
    private volatile @Nullable RunningStatement latest;
    private volatile @Nullable FileSender sender;
    private volatile List<RejectedRows.Row> rejected = List.of();

    public SessionInfo(Owner owner) {
        this.owner = owner;
    }

    /** Returns the session of work that the database does by itself, which no connection lists or kills. */
    public static SessionInfo internal() {
        return new SessionInfo(new Owner() {
            @Override
            public String database() {
                return Catalog.MAIN;
            }

            @Override
            public String user() {
                return Environment.ADMIN;
            }

            @Override
            public boolean seesOthers() {
                return false;
            }

            @Override
            public void kill(boolean onlyQuery) {}
        });
    }

    /** Returns an id that no session in this JVM has. MySQL's protocol announces it before there is a session. */
    public static long newId() {
        return IDS.incrementAndGet();
    }

    public void identify(long newId, String clientAddress) {
        id = newId;
        host = clientAddress;
    }

    public long id() {
        return id;
    }

    String user() {
        return owner.user();
    }

    /** This session's user and file policy, as a job records them. */
    public Job.Definer asDefiner() {
        AccessPolicy access = owner.access();
        return access == null
                ? new Job.Definer(user(), AccessPolicy.SERVER_USER, false, null, true)
                : access.asDefiner();
    }

    void log(QueryLog.Entry entry) {
        owner.log(entry);
    }

    /** The figures so far of the statement that is running, if any. */
    public Optional<QueryLog.Entry> running() {
        return Optional.ofNullable(latest).filter(RunningStatement::isRunning).map(RunningStatement::entry);
    }

    long lastInsertId() {
        return lastInsertId;
    }

    public void keepGenerated(Result.@Nullable GeneratedKeys keys) {
        if (keys != null && !keys.values().isEmpty()) {
            lastInsertId = keys.values().get(0);
        }
    }

    /** Runs KILL. A user may kill their own sessions, and those that they may see. */
    public void kill(Collection<SessionInfo> clients, long victimId, boolean onlyQuery) {
        SessionInfo victim = clients.stream()
                .filter(session -> session.id == victimId)
                .findFirst()
                .orElseThrow(() -> ErrorCode.UNKNOWN_OBJECT.exception("There is no connection " + victimId));
        if (!seesOthers() && !victim.owner.user().equals(owner.user())) {
            throw ErrorCode.ACCESS_DENIED.exception(
                    "Connection " + victimId + " is another user's, so only an administrator may kill it");
        }
        victim.owner.kill(onlyQuery);
    }

    public RunningStatement begin(String sql) {
        RunningStatement statement = new RunningStatement(this, sql);
        latest = statement;
        return statement;
    }

    /** How to get a file from the client; null if the session is embedded, or its protocol sends no files. */
    public @Nullable FileSender sender() {
        return sender;
    }

    public void receiveFilesFrom(FileSender client) {
        sender = client;
    }

    public LoadOutcome latestLoad() {
        RunningStatement statement = latest;
        return statement == null ? new LoadOutcome() : statement.loadOutcome();
    }

    public void keepRejected(RejectedRows rejectedRows) {
        rejected = rejectedRows.rows();
    }

    public Report rejectedRows() {
        Report report = new Report("File, Line BIGINT, Reason, Record");
        rejected.forEach(row -> report.add(row.file(), row.line(), row.reason(), row.text()));
        return report;
    }

    /** Lists the sessions that this one may see. An idle session shows the row count and views of its latest statement. */
    public Report processList(Collection<SessionInfo> clients, Rights rights) {
        Report report =
                new Report("CurrentConnected, Id BIGINT, Db, Command, Time BIGINT, Progress BIGINT, Rows BIGINT, Views,"
                        + " Info, User, Host");
        // The rows that a scan has read include those that a policy hides.
        boolean showsRows = !rights.isUnderPolicy(Grant.Target.EVERYTHING);
        for (SessionInfo session : clients.stream()
                .sorted(Comparator.comparingLong(each -> each.id))
                .toList()) {
            RunningStatement statement =
                    Objects.requireNonNullElseGet(session.latest, () -> new RunningStatement(session, ""));
            boolean running = session.latest != null && statement.isRunning();
            OptionalDouble done = statement.progress().fractionDone();
            if (session.id == id || seesOthers()) {
                report.add(
                        session.id == id ? "Yes" : "No",
                        session.id,
                        session.owner.database(),
                        running ? "Query" : "Sleep",
                        statement.seconds(),
                        running && showsRows && done.isPresent() ? (Long) (long) (100 * done.getAsDouble()) : null,
                        showsRows ? statement.progress().rows() : null,
                        String.join(", ", statement.progress().views()),
                        running ? statement.sql() : null,
                        session.owner.user(),
                        session.host);
            }
        }
        return report;
    }

    private boolean seesOthers() {
        return owner.seesOthers();
    }
}
