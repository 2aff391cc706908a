package io.dorislite.command.job;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Job;
import io.dorislite.command.JobTasks;
import io.dorislite.command.Report;
import io.dorislite.command.StatementContext;
import java.time.ZoneId;

/** The table functions {@code jobs} and {@code tasks} with {@code "type" = "insert"}. */
public final class JobListings {
    private JobListings() {}

    public static Report jobs(StatementContext context, Catalog catalog) {
        Report report = new Report("Id, Name, Definer, ExecuteType, RecurringStrategy, Status, ExecuteSql, CreateTime,"
                + " SucceedTaskCount BIGINT, FailedTaskCount BIGINT, CanceledTaskCount BIGINT, Comment");
        JobTasks tasks = context.engine().jobTasks();
        ZoneId zone = context.environment().zone();
        for (Job job : catalog.jobs().all()) {
            Job.Status status = job.statusAt(context.environment().now());
            report.add(
                    job.id(),
                    job.name(),
                    job.definer().user(),
                    job.schedule().interval() == null ? "ONE_TIME" : "RECURRING",
                    JobText.schedule(job.schedule(), zone),
                    status == Job.Status.FINISHED && tasks.isRunning(job.id()) ? Job.Status.RUNNING : status,
                    job.statement(),
                    JobText.time(job.created(), zone),
                    tasks.count(job.id(), JobTasks.Status.SUCCESS),
                    tasks.count(job.id(), JobTasks.Status.FAILED),
                    tasks.count(job.id(), JobTasks.Status.CANCELED),
                    job.comment());
        }
        return report;
    }

    public static Report tasks(StatementContext context, Catalog catalog) {
        Report report = new Report(
                "TaskId, JobId, JobName, Status, ErrorMsg, CreateTime, StartTime, FinishTime, LoadedRows BIGINT, User");
        ZoneId zone = context.environment().zone();
        for (Job job : catalog.jobs().all()) {
            for (JobTasks.Task task : context.engine().jobTasks().of(job.id())) {
                String started = JobText.time(task.started(), zone);
                report.add(
                        task.id(),
                        job.id(),
                        job.name(),
                        task.status(),
                        task.error(),
                        started,
                        started,
                        task.finished() == null ? null : JobText.time(task.finished(), zone),
                        task.rows(),
                        job.definer().user());
            }
        }
        return report;
    }
}
