package io.dorislite.command.job;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Job;
import io.dorislite.command.JobTasks;
import io.dorislite.command.Result;
import io.dorislite.command.StatementContext;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.Environment;
import io.dorislite.sql.ast.Statement;
import io.dorislite.view.ViewClauses;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Runs CREATE, PAUSE, RESUME and DROP JOB, and CANCEL TASK. The engine's scheduler follows the catalog that they change. */
public final class JobCommands {
    private JobCommands() {}

    public static Result.Count run(StatementContext context, Statement.JobChange statement) {
        JobTasks tasks = context.engine().jobTasks();
        if (statement instanceof Statement.CreateJob create) {
            Job job = declared(context, create);
            requireFutureRun(job);
            context.alter(catalog -> withNew(catalog, job));
        } else if (statement instanceof Statement.PauseJob pause) {
            long id = context.database().catalog().jobs().get(pause.name()).id();
            context.alter(catalog -> changed(context, catalog, pause));
            if (pause.paused()) {
                tasks.stop(id, null, context.cancellation());
            }
        } else if (statement instanceof Statement.DropJob drop) {
            Catalog before = context.database().catalog();
            if (!drop.ifExists() || before.jobs().find(drop.name()).isPresent()) {
                long id = before.jobs().get(drop.name()).id();
                context.alter(catalog -> catalog.withJobs(catalog.jobs()
                        .holding(catalog.jobs().all().stream()
                                .filter(job -> job.id() != id)
                                .toList())));
                tasks.stop(id, null, context.cancellation());
            }
        } else if (statement instanceof Statement.CancelTask cancel) {
            Job job = context.database().catalog().jobs().get(cancel.job());
            if (!tasks.stop(job.id(), cancel.task(), context.cancellation())) {
                throw ErrorCode.UNKNOWN_OBJECT.exception(
                        "Job `" + job.name() + "` has no running task " + cancel.task());
            }
        }
        return Result.DONE;
    }

    /** Adds a job of an export. It is paused, since an import may not change the tables that were there before it. */
    public static Catalog withImported(StatementContext context, Catalog catalog, Statement.CreateJob create) {
        return withNew(catalog, declared(context, create).with(Job.Status.PAUSED));
    }

    private static Catalog withNew(Catalog catalog, Job job) {
        return catalog.withJobs(catalog.jobs().withNew(job));
    }

    private static Job declared(StatementContext context, Statement.CreateJob create) {
        Environment environment = context.environment();
        Instant now = environment.now().truncatedTo(ChronoUnit.SECONDS);
        Duration every = create.every();
        Instant first = create.starts() != null
                ? ViewClauses.instant(every == null ? "AT" : "STARTS", create.starts(), environment)
                : create.startsNow() || every == null ? now : now.plus(every);
        Instant end = create.ends() == null ? null : ViewClauses.instant("ENDS", create.ends(), environment);
        if (first.isAfter(JobText.LAST_TIME)) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "Job `" + create.name() + "` would first run after the year 9998");
        }
        return new Job(
                context.database().newId(),
                create.name(),
                create.comment(),
                environment.database(),
                environment.zone(),
                create.text(),
                new Job.Schedule(first, every, end),
                context.running().session().asDefiner(),
                now,
                Job.Status.RUNNING);
    }

    private static void requireFutureRun(Job job) {
        if (job.firstRun().isEmpty()) {
            throw ErrorCode.INVALID_ARGUMENT.exception("Job `" + job.name() + "` would never run: "
                    + (job.schedule().interval() == null ? "its time has passed" : "it ends before its first run"));
        }
    }

    private static Catalog changed(StatementContext context, Catalog catalog, Statement.PauseJob pause) {
        Job job = catalog.jobs().get(pause.name());
        if (job.statusAt(context.environment().now()) == Job.Status.FINISHED) {
            throw ErrorCode.INVALID_STATEMENT.exception("Job `" + job.name()
                    + "` has no further runs to pause or resume; CANCEL TASK or DROP JOB stops one that has begun");
        }
        return catalog.withJobs(catalog.jobs().with(job.with(pause.paused() ? Job.Status.PAUSED : Job.Status.RUNNING)));
    }
}
