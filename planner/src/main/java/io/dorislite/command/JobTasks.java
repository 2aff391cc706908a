package io.dorislite.command;

import io.dorislite.error.Cancellation;
import io.dorislite.error.Monitors;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The runs of a database's jobs since it was opened, which Doris calls tasks. A job has one at a time. Thread-safe. */
public final class JobTasks {
    private static final int KEPT_FOR_EACH_JOB = 100;
    private static final long MILLIS_BETWEEN_CANCEL_CHECKS = 20;

    public enum Status {
        RUNNING,
        SUCCESS,
        FAILED,
        CANCELED
    }

    public record Task(
            long id,
            Status status,
            Instant started,
            @Nullable Instant finished,
            long rows,
            String error) {}

    private static final class History {
        final List<Task> latest = new ArrayList<>();
        final long[] ended = new long[Status.values().length];

        @Nullable
        Cancellation running;

        Task last() {
            return latest.get(latest.size() - 1);
        }
    }

    private final Map<Long, History> byJob = new HashMap<>();
    private long lastId;

    public synchronized void begin(long jobId, Instant now, Cancellation cancellation) {
        History history = byJob.computeIfAbsent(jobId, id -> new History());
        if (history.latest.size() == KEPT_FOR_EACH_JOB) {
            history.latest.remove(0);
        }
        history.latest.add(new Task(++lastId, Status.RUNNING, now, null, 0, ""));
        history.running = cancellation;
    }

    public synchronized void end(long jobId, Status status, Instant now, long rows, String error) {
        History history = byJob.get(jobId);
        if (history != null && history.running != null) {
            history.running = null;
            notifyAll();
            history.ended[status.ordinal()]++;
            Task task = history.last();
            history.latest.set(history.latest.size() - 1, new Task(task.id, status, task.started, now, rows, error));
        }
    }

    /** Returns a job's latest tasks, oldest first. */
    public synchronized List<Task> of(long jobId) {
        History history = byJob.get(jobId);
        return history == null ? List.of() : List.copyOf(history.latest);
    }

    /** Returns how many of a job's tasks have ended with a status. */
    public synchronized long count(long jobId, Status status) {
        History history = byJob.get(jobId);
        return history == null ? 0 : history.ended[status.ordinal()];
    }

    public synchronized boolean isRunning(long jobId) {
        History history = byJob.get(jobId);
        return history != null && history.running != null;
    }

    /**
     * Cancels a job's running task and waits for its end, so that it stores nothing after this returns.
     *
     * @param taskId the task that is meant, or null for any
     * @return false if no such task is running
     */
    @SuppressWarnings("ReferenceEquality")
    public synchronized boolean stop(long jobId, @Nullable Long taskId, Cancellation waiting) {
        History history = byJob.get(jobId);
        Cancellation task = history == null ? null : history.running;
        if (history == null || task == null || (taskId != null && taskId != history.last().id)) {
            return false;
        }
        task.cancel();
        while (history.running == task) {
            waiting.check();
            Monitors.await(this, MILLIS_BETWEEN_CANCEL_CHECKS);
        }
        return true;
    }

    public synchronized void cancelAll() {
        for (History history : byJob.values()) {
            if (history.running != null) {
                history.running.cancel();
            }
        }
    }

    /** Forgets the tasks of all other jobs, except of those that are still running one. */
    public synchronized void retain(Set<Long> jobIds) {
        byJob.entrySet().removeIf(job -> !jobIds.contains(job.getKey()) && job.getValue().running == null);
    }
}
