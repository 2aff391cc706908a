package io.dorislite.command.show;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.Table;
import io.dorislite.command.EngineServices;
import io.dorislite.command.JobTasks;
import io.dorislite.command.QueryLog;
import io.dorislite.command.Report;
import io.dorislite.command.StatementContext;
import io.dorislite.compaction.Compactor;
import io.dorislite.memory.MemoryBudget;
import io.dorislite.rewrite.layout.View;
import io.dorislite.view.Upkeep;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The figures by which a running database is watched. The system tables, the MBean and the HTTP port all give these. */
public final class Metrics {
    /**
     * One figure. As in Prometheus, a name that ends in {@code _total} is a counter, and any other a gauge.
     *
     * @param object the table, view or job that it concerns, or empty
     */
    public record Sample(String name, String object, long value) {}

    private Metrics() {}

    public static List<Sample> of(EngineServices engine) {
        MemoryBudget budget = engine.database().budget();
        QueryLog.Totals totals = engine.queryLog().totals();
        List<Sample> samples = new ArrayList<>(List.of(
                new Sample("connections", "", engine.sessions().size()),
                new Sample(
                        "running_statements",
                        "",
                        engine.sessions().stream()
                                .filter(each -> each.running().isPresent())
                                .count()),
                new Sample("statements_total", "", totals.statements()),
                new Sample("failed_statements_total", "", totals.failures()),
                new Sample("statement_microseconds_total", "", TimeUnit.NANOSECONDS.toMicros(totals.nanos())),
                new Sample("rows_read_total", "", totals.rowsRead()),
                new Sample("spilled_bytes_total", "", totals.spilledBytes()),
                new Sample("memory_limit_bytes", "", budget.limit()),
                new Sample("memory_reserved_bytes", "", budget.reserved()),
                new Sample("memory_cached_bytes", "", Math.max(0, budget.used() - budget.reserved()))));
        engine.database()
                .publicationStatus()
                .ifPresent(status -> samples.add(new Sample(
                        status.isReplica() ? "replica_lag_milliseconds" : "publish_lag_milliseconds",
                        "",
                        status.lag().toMillis())));
        Catalog catalog = engine.database().catalog();
        for (Table table : catalog.tables()) {
            if (!HiddenDatabases.isHidden(table.definition().database())) {
                addTable(samples, table, engine);
            }
        }
        for (Job job : catalog.jobs().all()) {
            samples.add(new Sample(
                    "job_successes_total", job.name(), engine.jobTasks().count(job.id(), JobTasks.Status.SUCCESS)));
            samples.add(new Sample(
                    "job_failures_total", job.name(), engine.jobTasks().count(job.id(), JobTasks.Status.FAILED)));
        }
        return samples;
    }

    private static void addTable(List<Sample> samples, Table table, EngineServices engine) {
        String name = table.definition().qualifiedName();
        samples.add(new Sample(
                "table_bytes",
                name,
                table.definition().indexes().stream()
                        .mapToLong(index -> table.bytes(index.id()))
                        .sum()));
        samples.add(new Sample("compaction_backlog_rowsets", name, Compactor.backlog(table)));
        table.definition().indexes().stream()
                .filter(index -> index.view() != null)
                .forEach(index -> {
                    View view = new View(table, index);
                    String viewName = view.isSingleTable() ? name + "." + view.name() : name;
                    Upkeep upkeep = engine.views().upkeep(view);
                    samples.add(new Sample(
                            "view_hits_total", viewName, engine.planner().uses(index)));
                    samples.add(new Sample("view_upkeep_commits_total", viewName, upkeep.commits()));
                    samples.add(new Sample(
                            "view_upkeep_microseconds_total", viewName, TimeUnit.NANOSECONDS.toMicros(upkeep.nanos())));
                });
    }

    /** Only a user who may read everything sees them, since they name tables and give their sizes. */
    static void addSamples(Report report, StatementContext context) {
        if (context.rights().readsAllOf(Grant.Target.EVERYTHING)) {
            of(context.engine()).forEach(sample -> report.add(sample.name, sample.object, sample.value));
        }
    }

    /** Adds the recent statements, and then the running ones. A user who is not an administrator sees only their own. */
    static void addQueries(Report report, StatementContext context) {
        context.engine()
                .queryLog()
                .entries()
                .forEach(entry -> addQuery(report, entry, entry.failure() == null ? "FINISHED" : "FAILED", context));
        context.engine()
                .sessions()
                .forEach(session -> session.running().ifPresent(entry -> addQuery(report, entry, "RUNNING", context)));
    }

    private static void addQuery(Report report, QueryLog.Entry entry, String state, StatementContext context) {
        // What a scan has read includes the rows that a policy hides.
        boolean showsWork = !context.rights().isUnderPolicy(Grant.Target.EVERYTHING);
        if (context.rights().isAdministrator()
                || entry.user().equals(context.rights().user())) {
            report.add(
                    entry.connection(),
                    entry.user(),
                    state,
                    ViewListings.local(Instant.ofEpochMilli(entry.startedMillis()), 3, context),
                    entry.millis(),
                    showsWork ? entry.rowsRead() : null,
                    showsWork ? entry.peakBytes() : null,
                    showsWork ? entry.spilledBytes() : null,
                    String.join(", ", entry.views()),
                    entry.failure(),
                    entry.sql());
        }
    }
}
