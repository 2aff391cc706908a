package io.dorislite.spark;

import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.lease.LeaseClient;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the leases that Spark's driver has on one database. Spark never says when it has done with a plan, and may run
 * it again, so a lease is renewed for as long as its {@link Held} is reachable, and released once that is collected.
 */
final class LeaseKeeper implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(LeaseKeeper.class.getName());
    private static final int RENEWALS_PER_TIMEOUT = 5;

    /** A lease that is kept while something refers to this. One that was taken later has a greater {@code number}. */
    record Held(String token, long number) {}

    private record OfQuery(@Nullable String execution, WeakReference<Held> lease) {}

    private final Holder holder;
    private final Duration timeout;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Daemons.named("leases"));
    private final Map<String, WeakReference<Held>> held = new ConcurrentHashMap<>();
    private final Map<Object, OfQuery> byQuery = new WeakHashMap<>();
    private final Map<Object, OfQuery> oldestByQuery = new WeakHashMap<>();
    private final AtomicLong taken = new AtomicLong();
    private final Map<String, Held> byName = new HashMap<>();
    private WeakReference<@Nullable Held> latest = new WeakReference<>(null);

    /** An embedded database would close with its last connection, and so end the leases. */
    private final HolderConnection keptOpen;

    @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures, and ends with the timer.
    LeaseKeeper(Holder holder) {
        this.holder = holder;
        timeout = holder.leaseTimeout();
        keptOpen = connect();
        if (!holder.url().isServer()) {
            keptOpen.link();
        }
        long millis = Math.max(1, timeout.toMillis() / RENEWALS_PER_TIMEOUT);
        timer.scheduleWithFixedDelay(this::renew, millis, millis, TimeUnit.MILLISECONDS);
    }

    private HolderConnection connect() {
        return new HolderConnection(holder, ZoneOffset.UTC, new Cancellation());
    }

    Duration timeout() {
        return timeout;
    }

    /**
     * Returns the lease for a scan. All the scans of a query share one, unless they name a snapshot.
     *
     * @param snapshot names the lease that was taken on this name's first use, and is kept until the application ends
     * @param query an object that lives as long as the query, and is compared by identity
     * @param execution tells apart the plans that are made of the same query
     */
    synchronized Held ofScan(LeaseClient leases, @Nullable String snapshot, Object query, @Nullable String execution) {
        Held lease = snapshot == null
                ? ofQuery(leases, query, execution)
                : byName.computeIfAbsent(snapshot, absent -> ofNewest(leases));
        Held oldest = oldestOf(query, execution);
        if (oldest == null || lease.number < oldest.number) {
            oldestByQuery.put(query, new OfQuery(execution, new WeakReference<>(lease)));
        }
        return lease;
    }

    private Held ofQuery(LeaseClient leases, Object query, @Nullable String execution) {
        Held lease = leaseIn(byQuery.get(query), execution);
        if (lease == null) {
            lease = ofNewest(leases);
            byQuery.put(query, new OfQuery(execution, new WeakReference<>(lease)));
        }
        return lease;
    }

    /** Returns the oldest lease that {@link #ofScan} has given for a query, if it has been asked. */
    synchronized @Nullable Held oldestOf(Object query, @Nullable String execution) {
        return leaseIn(oldestByQuery.get(query), execution);
    }

    private static @Nullable Held leaseIn(@Nullable OfQuery known, @Nullable String execution) {
        return known != null && Objects.equals(known.execution, execution) ? known.lease.get() : null;
    }

    private Held ofNewest(LeaseClient leases) {
        Held earlier = latest.get();
        String token = leases.leaseSnapshot(earlier == null ? null : earlier.token, timeout);
        Held lease = earlier != null && earlier.token.equals(token) ? earlier : keep(token);
        latest = new WeakReference<>(lease);
        return lease;
    }

    Held keep(String token) {
        Held lease = new Held(token, taken.incrementAndGet());
        held.put(token, new WeakReference<>(lease));
        return lease;
    }

    void release(Held lease) {
        held.remove(lease.token);
        try (HolderConnection connection = connect()) {
            connection.leases().release(lease.token);
        }
    }

    private void renew() {
        update(false);
    }

    private void update(boolean releasesAll) {
        List<String> kept = new ArrayList<>();
        try (HolderConnection connection = connect()) {
            List<String> unused = new ArrayList<>();
            held.forEach((token, lease) -> (releasesAll || lease.get() == null ? unused : kept).add(token));
            if (!kept.isEmpty()) {
                connection.leases().renew(kept).forEach(held::remove);
            }
            unused.forEach(held::remove);
            unused.forEach(connection.leases()::release);
        } catch (DatabaseException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "The leases on " + holder + " could not be updated: " + e.getMessage());
        }
    }

    @Override
    public void close() {
        timer.shutdown();
        try (keptOpen) {
            update(true);
        }
    }
}
