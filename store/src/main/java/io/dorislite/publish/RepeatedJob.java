package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.Monitors;
import io.dorislite.schedule.Scheduler;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a job in the background again and again, one round at a time, and remembers why the last failed. Thread-safe. */
final class RepeatedJob implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(RepeatedJob.class.getName());
    private static final long MILLIS_BETWEEN_CHECKS = 20;

    /** How many times longer the pause is after a failure. */
    private static final int BACK_OFF = 5;

    private final Scheduler.JobQueue queue;
    private final String failureWarning;
    private final Duration pause;
    private final Consumer<Cancellation> job;
    private long begun;
    private long ended;
    private @Nullable DatabaseException failure;

    /** {@code failureWarning} is logged when a round fails after one that did not. */
    RepeatedJob(Scheduler.JobQueue queue, String failureWarning, Duration pause, Consumer<Cancellation> job) {
        this.queue = queue;
        this.failureWarning = failureWarning;
        this.pause = pause;
        this.job = job;
    }

    void start() {
        queue.runAfter(failure() == null ? pause : pause.multipliedBy(BACK_OFF), () -> {
            runRound();
            start();
        });
    }

    private void runRound() {
        synchronized (this) {
            begun++;
        }
        DatabaseException outcome = null;
        try {
            job.accept(queue.cancellation());
        } catch (DatabaseException e) {
            outcome = e;
        } catch (RuntimeException | Error e) {
            outcome = (e instanceof OutOfMemoryError ? ErrorCode.MEMORY_EXHAUSTED : ErrorCode.INTERNAL)
                    .exception(e.toString(), e);
        }
        if (outcome != null && failure() == null && !queue.isClosed()) {
            LOG.log(System.Logger.Level.WARNING, failureWarning, outcome);
        }
        synchronized (this) {
            // A round that closing has cancelled says nothing new.
            failure = outcome != null && queue.isClosed() ? failure : outcome;
            ended = begun;
            notifyAll();
        }
    }

    /** Waits for a round that starts after this call, and throws if it fails. Cancelling ends only the wait. */
    synchronized void runNow(Cancellation cancellation) {
        long awaited = begun + 1;
        queue.runUnlessQueued(this, this::runRound);
        while (ended < awaited && !queue.isClosed()) {
            cancellation.check();
            Monitors.await(this, MILLIS_BETWEEN_CHECKS);
        }
        if (queue.isClosed()) {
            throw ErrorCode.CLOSED.exception("The database is closed");
        }
        if (failure != null) {
            // A code that means a lost connection would make a pool discard the caller's.
            ErrorCode code = failure.code() == ErrorCode.CANNOT_OPEN ? ErrorCode.IO_FAILURE : failure.code();
            throw code.exception(String.valueOf(failure.getMessage()), failure);
        }
    }

    synchronized @Nullable String failure() {
        return failure == null ? null : failure.getMessage();
    }

    /** Cancels the running round, and waits for it to end. */
    @Override
    public void close() {
        queue.close();
    }
}
