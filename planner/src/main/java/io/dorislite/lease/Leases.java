package io.dorislite.lease;

import io.dorislite.access.Rights;
import io.dorislite.catalog.Table;
import io.dorislite.command.Report;
import io.dorislite.database.Database;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.schedule.Scheduler;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The leases of one database. They are only in memory, so closing the database ends them all. Thread-safe. */
public final class Leases implements AutoCloseable {
    /** A lease keeps deleted rows from being erased, so no renewal takes it beyond this age. */
    static final Duration LONGEST_LIFE = Duration.ofHours(24);

    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration LONGEST_TIMEOUT = Duration.ofHours(1);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);
    private static final int MOST_PER_USER = 10_000;

    private final Database database;
    private final Scheduler.JobQueue timer;
    private final Map<String, Lease> byToken = new LinkedHashMap<>();
    private boolean isTimerSet;

    public Leases(Database database) {
        this.database = database;
        timer = database.scheduler().newQueue("leases", 1);
    }

    /** Leases the newest snapshot. Like {@link #use}, it returns a reference that the caller must close. */
    Lease ofSnapshot(String user, Duration timeout) {
        return add(user, timeout, () -> new Lease(user, timeout, database.snapshot(), null));
    }

    Lease ofLoad(String user, Duration timeout, Table table) {
        return add(user, timeout, () -> new Lease(user, timeout, null, database.stageLoad(table)));
    }

    private synchronized Lease add(String user, Duration timeout, Supplier<Lease> create) {
        if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw ErrorCode.INVALID_ARGUMENT.exception("A lease's timeout must be from one second to one hour");
        }
        if (byToken.values().stream().filter(lease -> lease.user.equals(user)).count() >= MOST_PER_USER) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "User '" + user + "' has " + MOST_PER_USER + " leases, which is the limit; see SHOW LEASES");
        }
        Lease lease = create.get();
        byToken.put(lease.token, lease);
        setTimer();
        return lease.retain();
    }

    private synchronized void setTimer() {
        if (!isTimerSet && !byToken.isEmpty()) {
            timer.runAfter(BETWEEN_CHECKS, this::endLapsed);
            isTimerSet = true;
        }
    }

    private void endLapsed() {
        synchronized (this) {
            isTimerSet = false;
            setTimer();
        }
        endAll(lease -> lease.timeLeft().isNegative());
    }

    /** Renews a lease and returns a reference to it, or returns null if the user has no such lease. */
    synchronized @Nullable Lease tryUse(String token, String user) {
        Lease lease = byToken.get(token);
        if (lease == null || !lease.user.equals(user)) {
            return null;
        }
        lease.renewedNanos = System.nanoTime();
        return lease.retain();
    }

    Lease use(String token, String user) {
        Lease lease = tryUse(token, user);
        if (lease == null) {
            throw ended();
        }
        return lease;
    }

    static DatabaseException ended() {
        return ErrorCode.UNKNOWN_OBJECT.exception("The job's lease has ended: it was not renewed in time, was killed,"
                + " reached the age of " + LONGEST_LIFE.toHours() + " hours or is from before the database was opened."
                + " The job cannot go on with the same snapshot or load, and must be started again");
    }

    /** As {@link #use}, but also ends the lease, so that no later request gets it. */
    synchronized Lease take(String token, String user) {
        Lease lease = use(token, user);
        byToken.remove(token);
        lease.close();
        return lease;
    }

    void release(String token, String user) {
        endAll(lease -> lease.token.equals(token) && lease.user.equals(user));
    }

    /** Ends the lease with this id, and returns false if there is none that the user may end. */
    public boolean kill(long id, Rights rights) {
        return endAll(lease -> lease.id == id && isShown(lease, rights));
    }

    /** Freeing a lease deletes files, so that is done outside the lock. */
    private boolean endAll(Predicate<Lease> test) {
        List<Lease> ended;
        synchronized (this) {
            ended = byToken.values().stream().filter(test).toList();
            ended.forEach(lease -> byToken.remove(lease.token));
        }
        ended.forEach(Lease::close);
        return !ended.isEmpty();
    }

    private static boolean isShown(Lease lease, Rights rights) {
        return rights.isAdministrator() || lease.user.equals(rights.user());
    }

    /** The rows of SHOW LEASES. */
    synchronized Report listing(Rights rights) {
        Report report = new Report("Id BIGINT, User, Purpose, Seconds BIGINT, SecondsLeft BIGINT");
        for (Lease lease : byToken.values()) {
            if (isShown(lease, rights)) {
                report.add(
                        lease.id,
                        lease.user,
                        lease.purpose(),
                        lease.age().toSeconds(),
                        Math.max(0, lease.timeLeft().toSeconds()));
            }
        }
        return report;
    }

    @Override
    public void close() {
        timer.close();
        endAll(lease -> true);
    }
}
