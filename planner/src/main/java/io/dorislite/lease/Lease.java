package io.dorislite.lease;

import io.dorislite.catalog.Catalog;
import io.dorislite.command.SessionInfo;
import io.dorislite.commit.StagedLoad;
import io.dorislite.error.ErrorCode;
import io.dorislite.log.Snapshot;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot or a staged load that the holder keeps for one user. It is counted by reference: {@link Leases} has one
 * until the lease ends, and each request has one while it runs, which {@link #close} gives back.
 */
final class Lease implements AutoCloseable {
    /** The unguessable name by which its user asks for it. */
    final String token = UUID.randomUUID().toString();

    /** What SHOW LEASES and KILL call it. No connection has the same number. */
    final long id = SessionInfo.newId();

    final String user;
    final Duration timeout;
    final long startNanos = System.nanoTime();
    volatile long renewedNanos = startNanos;
    private final @Nullable Snapshot snapshot;
    private final @Nullable StagedLoad load;
    private int references = 1;

    Lease(String user, Duration timeout, @Nullable Snapshot snapshot, @Nullable StagedLoad load) {
        this.user = user;
        this.timeout = timeout;
        this.snapshot = snapshot;
        this.load = load;
    }

    Catalog catalog() {
        if (snapshot == null) {
            throw ErrorCode.INVALID_ARGUMENT.exception("The lease is for a load, and has no snapshot");
        }
        return snapshot.catalog();
    }

    StagedLoad load() {
        if (load == null) {
            throw ErrorCode.INVALID_ARGUMENT.exception("The lease is for a snapshot, and has no load");
        }
        return load;
    }

    String purpose() {
        return load == null ? "read" : "load " + load.table().definition().qualifiedName();
    }

    Duration age() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    /** The time until the lease ends unless it is renewed, which is negative once that has passed. */
    Duration timeLeft() {
        Duration untilLapse = timeout.minusNanos(System.nanoTime() - renewedNanos);
        Duration untilLimit = Leases.LONGEST_LIFE.minus(age());
        return untilLapse.compareTo(untilLimit) < 0 ? untilLapse : untilLimit;
    }

    synchronized Lease retain() {
        references++;
        return this;
    }

    @Override
    public synchronized void close() {
        if (--references > 0) {
            return;
        }
        if (snapshot != null) {
            snapshot.close();
        }
        if (load != null) {
            load.close();
        }
    }
}
