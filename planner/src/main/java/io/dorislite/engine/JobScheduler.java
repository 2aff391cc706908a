package io.dorislite.engine;

import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.NamedList;
import io.dorislite.command.ErrorBoundary;
import io.dorislite.command.JobTasks;
import io.dorislite.command.Result;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.schedule.Scheduler;
import io.dorislite.schedule.Scheduler.JobQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs of CREATE JOB at their times, each run in a session of its own. It follows the catalog, so no statement calls it.
 *
 * <p>A recurring job skips the runs that fall while it is paused, the database is closed or its last run has not ended. A one-time
 * job runs late instead. It is marked as finished before it runs, so that no crash can make it run twice.
 */
final class JobScheduler implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(JobScheduler.class.getName());
    private static final int MOST_AT_ONCE = 4;

    /** Timers count elapsed time, so the clock is read at least this often, in case it was set or the machine slept. */
    private static final Duration LONGEST_SLEEP = Duration.ofMinutes(1);

    private final Engine engine;
    private final JobTasks tasks = new JobTasks();
    private final JobQueue timer;
    private final JobQueue runs;

    /** The ids of the jobs whose run is queued or under way. */
    private final Set<Long> busy = ConcurrentHashMap.newKeySet();

    /** The next run of each job that has one, by id. */
    private final Map<Long, Instant> due = new HashMap<>();

    /** The jobs as {@link #due} reflects them, or null before {@link #start}. */
    private volatile @Nullable NamedList<Job> known;

    /** When the earliest timer fires, as {@code System.nanoTime}. Null if none is set. */
    private @Nullable Long wakeNanos;

    JobScheduler(Engine engine, Scheduler scheduler) {
        this.engine = engine;
        timer = scheduler.newQueue("job-timer", 1);
        runs = scheduler.newQueue("job", MOST_AT_ONCE);
    }

    JobTasks tasks() {
        return tasks;
    }

    /** Is called before each write, so that a database that is only read runs no job. */
    void start() {
        if (known == null) {
            synchronized (this) {
                if (known == null) {
                    engine.database().onCommit(tables -> followCommit());
                    plan();
                }
            }
        }
    }

    private void followCommit() {
        if (!Identity.same(known, engine.database().catalog().jobs())) {
            plan();
        }
    }

    /** Queues the runs that are due, and sets the timer for the next. */
    private synchronized void plan() {
        NamedList<Job> jobs = engine.database().catalog().jobs();
        Instant now = engine.clock().instant();
        if (!Identity.same(known, jobs)) {
            follow(jobs, now);
        }
        for (Job job : jobs.all()) {
            Instant time = due.get(job.id());
            if (time != null && !time.isAfter(now)) {
                due.compute(job.id(), (id, old) -> job.schedule().runAfter(now).orElse(null));
                queue(job);
            }
        }
        due.values().stream().min(Comparator.naturalOrder()).ifPresent(next -> wakeIn(Duration.between(now, next)));
    }

    private void follow(NamedList<Job> jobs, Instant now) {
        Map<Long, Job.Status> before =
                known == null ? null : known.all().stream().collect(Collectors.toMap(Job::id, Job::status));
        for (Job job : jobs.all()) {
            if (job.status() != Job.Status.RUNNING) {
                due.remove(job.id());
            } else if (before == null || before.get(job.id()) != Job.Status.RUNNING) {
                boolean isNew = before != null && !before.containsKey(job.id());
                Optional<Instant> next = job.schedule().interval() == null
                        ? Optional.of(job.schedule().first())
                        : isNew ? job.firstRun() : job.schedule().runAfter(now);
                next.ifPresent(time -> due.put(job.id(), time));
            }
        }
        Set<Long> ids = jobs.all().stream().map(Job::id).collect(Collectors.toSet());
        due.keySet().retainAll(ids);
        tasks.retain(ids);
        known = jobs;
    }

    private void wakeIn(Duration wanted) {
        Duration delay = wanted.compareTo(LONGEST_SLEEP) < 0 ? wanted : LONGEST_SLEEP;
        long nanos = System.nanoTime() + delay.toNanos();
        if (wakeNanos == null || nanos - wakeNanos < 0) {
            timer.runAfter(delay, () -> wake(nanos));
            wakeNanos = nanos;
        }
    }

    private synchronized void wake(long nanos) {
        if (wakeNanos != null && wakeNanos == nanos) {
            wakeNanos = null;
        }
        plan();
    }

    private void queue(Job job) {
        // A one-time job can be busy only with a run that PAUSE has stopped before it began, so it is tried again.
        if (busy.contains(job.id()) && job.schedule().interval() == null) {
            due.put(job.id(), engine.clock().instant().plusSeconds(1));
        } else if (busy.add(job.id())) {
            try {
                runs.run(() -> run(job));
            } catch (OutOfMemoryError e) {
                busy.remove(job.id());
                throw e;
            }
        }
    }

    private void run(Job job) {
        try {
            if (isWanted(job)) {
                runAsTask(job);
            }
        } finally {
            busy.remove(job.id());
        }
    }

    private boolean isWanted(Job job) {
        return !engine.isClosed() && engine.database().catalog().jobs().all().contains(job);
    }

    private void runAsTask(Job job) {
        Cancellation cancellation = new Cancellation();
        JobTasks.Status status = JobTasks.Status.FAILED;
        String error = "The JVM ran out of memory";
        long rows = 0;
        tasks.begin(job.id(), engine.clock().instant(), cancellation);
        try {
            rows = ErrorBoundary.coded(() -> execute(job, cancellation));
            status = JobTasks.Status.SUCCESS;
            error = "";
        } catch (DatabaseException e) {
            error = String.valueOf(e.getMessage());
            if (e.code() == ErrorCode.CANCELLED || e.code() == ErrorCode.CLOSED) {
                status = JobTasks.Status.CANCELED;
                if (engine.isClosed()) {
                    unmark(job);
                }
            } else if (!lastFailedWith(job, error)) {
                LOG.log(System.Logger.Level.WARNING, "Job " + job.name() + " failed: " + error);
            }
        } finally {
            tasks.end(job.id(), status, engine.clock().instant(), rows, error);
        }
    }

    /** A one-time job that closing has cancelled is known to have stored nothing, so it is left to run at the next opening. */
    private void unmark(Job job) {
        Job marked = job.with(Job.Status.FINISHED);
        if (engine.database().catalog().jobs().all().contains(marked)) {
            engine.database()
                    .alter(
                            new Cancellation(),
                            catalog -> catalog.jobs().all().contains(marked)
                                    ? catalog.withJobs(catalog.jobs().with(job))
                                    : catalog);
        }
    }

    /** A job that keeps failing in one way is logged once. */
    private boolean lastFailedWith(Job job, String error) {
        List<JobTasks.Task> latest = tasks.of(job.id());
        return latest.size() > 1 && latest.get(latest.size() - 2).error().equals(error);
    }

    private long execute(Job job, Cancellation cancellation) {
        // PAUSE, DROP and closing first make their change and then cancel the running task, so they cannot miss this
        // one.
        requireWanted(job);
        if (job.schedule().interval() == null) {
            engine.database().alter(cancellation, catalog -> {
                requireWanted(job);
                return catalog.withJobs(catalog.jobs().with(job.with(Job.Status.FINISHED)));
            });
        }
        try (Session session = Session.ofJob(engine, job)) {
            session.use(job.database());
            return ((Result.Count) session.execute(session.prepare(job.statement()), List.of(), cancellation, 0))
                    .rows();
        }
    }

    private void requireWanted(Job job) {
        if (!isWanted(job)) {
            throw ErrorCode.CANCELLED.exception("The job was stopped");
        }
    }

    /** Cancels the running tasks, and waits for them. The engine must already count as closed. */
    @Override
    public void close() {
        timer.close();
        tasks.cancelAll();
        runs.close();
    }
}
