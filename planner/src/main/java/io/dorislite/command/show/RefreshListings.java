package io.dorislite.command.show;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Table;
import io.dorislite.command.Report;
import io.dorislite.command.StatementContext;
import io.dorislite.command.job.JobListings;
import io.dorislite.error.ErrorCode;
import io.dorislite.rewrite.layout.Freshness;
import io.dorislite.rewrite.layout.View;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Refresh;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.view.RefreshHistory;
import io.dorislite.view.Views;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Doris's table functions about refreshed views: {@code mv_infos}, {@code jobs}, {@code tasks} and {@code partitions}.
 * {@link JobListings} has the jobs and tasks of CREATE JOB. */
public final class RefreshListings {
    private final StatementContext context;
    private final Relation.TableFunction function;
    private final Catalog catalog;

    private RefreshListings(StatementContext context, Relation.TableFunction function) {
        this.context = context;
        this.function = function;
        catalog = context.visible(context.database().catalog());
    }

    /** Returns null if the function is none of these. */
    public static @Nullable Report find(StatementContext context, Relation.TableFunction function) {
        RefreshListings listings = new RefreshListings(context, function);
        return switch (function.name()) {
            case "mv_infos" -> listings.views();
            case "jobs" -> listings.isAboutViews() ? listings.jobs() : JobListings.jobs(context, listings.catalog);
            case "tasks" -> listings.isAboutViews() ? listings.tasks() : JobListings.tasks(context, listings.catalog);
            case "partitions" -> listings.partitions();
            default -> null;
        };
    }

    private Report views() {
        allowOnly("database");
        Report report = new Report(
                "Id BIGINT, Name, JobName, State, SchemaChangeDetail, RefreshState, RefreshInfo, QuerySql, MvProperties, MvPartitionInfo, SyncWithBaseTables");
        for (View view : refreshedViews(catalog.tables(property("database")))) {
            Statement.CreateMaterializedView clauses = Views.clausesOf(view);
            boolean wasRefreshed = Freshness.wasRefreshed(view.definition());
            boolean replaced = Freshness.readsReplacedTables(view.definition(), catalog);
            boolean failed =
                    !context.views().history().failureOf(view.holder().id()).isEmpty();
            report.add(
                    view.holder().id(),
                    view.name(),
                    jobName(view),
                    replaced ? "SCHEMA_CHANGE" : wasRefreshed ? "NORMAL" : "INIT",
                    replaced ? "A table or view that it reads has been dropped or replaced" : null,
                    failed ? "FAIL" : wasRefreshed ? "SUCCESS" : "INIT",
                    requireNonNull(clauses.refresh()).text(),
                    view.definition().sql(),
                    clauses.properties(),
                    clauses.partitionBy() == null ? "SELF_MANAGE" : "FOLLOW_BASE_TABLE",
                    Freshness.of(view.definition(), catalog).isFresh());
        }
        return report;
    }

    private Report jobs() {
        Report report = new Report("Id, Name, MvId, MvName, MvDatabaseName, ExecuteType, RecurringStrategy, Status");
        for (View view : refreshedViews(catalog.tables())) {
            Refresh.Schedule schedule =
                    requireNonNull(Views.clausesOf(view).refresh()).schedule();
            report.add(
                    view.holder().id(),
                    jobName(view),
                    view.holder().id(),
                    view.name(),
                    view.holder().definition().database(),
                    schedule == null ? "MANUAL" : "RECURRING",
                    schedule == null
                            ? "MANUAL TRIGGER"
                            : schedule.interval() + (schedule.starts() == null ? "" : " STARTS " + schedule.starts()),
                    Views.isPaused(view) ? "PAUSED" : "RUNNING");
        }
        return report;
    }

    private Report tasks() {
        Report report = new Report(
                "TaskId, JobId, JobName, MvId, MvName, MvDatabaseName, Status, ErrorMsg, CreateTime, StartTime, FinishTime, DurationMs, TaskContext, RefreshMode, NeedRefreshPartitions, CompletedPartitions, Progress");
        for (View view : refreshedViews(catalog.tables())) {
            for (RefreshHistory.Task task :
                    context.views().history().of(view.holder().id())) {
                RefreshHistory.Request request = task.request();
                String partitions = request.partitions().stream()
                        .map(RefreshListings::json)
                        .collect(Collectors.joining(",", "[", "]"));
                Object trigger = request.trigger() == Refresh.Trigger.SCHEDULE ? "SYSTEM" : request.trigger();
                report.add(
                        task.id(),
                        view.holder().id(),
                        jobName(view),
                        view.holder().id(),
                        view.name(),
                        view.holder().definition().database(),
                        task.finished() == null ? "RUNNING" : task.failure() == null ? "SUCCESS" : "FAILED",
                        task.failure() == null ? "" : task.failure(),
                        ViewListings.local(task.started(), 6, context),
                        ViewListings.local(task.started(), context),
                        ViewListings.local(task.finished(), context),
                        task.finished() == null
                                ? null
                                : Duration.between(task.started(), task.finished())
                                        .toMillis(),
                        "{\"triggerMode\":\"" + trigger + "\",\"partitions\":" + partitions + ",\"isComplete\":"
                                + request.complete() + "}",
                        task.mode(),
                        partitions,
                        task.mode() == null ? "[]" : partitions,
                        task.mode() == null ? null : "100%");
            }
        }
        return report;
    }

    private Report partitions() {
        allowOnly("catalog", "database", "table");
        if (!function.properties().getOrDefault("catalog", "internal").equals("internal")) {
            throw ErrorCode.UNKNOWN_OBJECT.exception("partitions() knows only the catalog `internal`");
        }
        HiddenDatabases.refuse(property("database"));
        return StorageListings.partitions(
                context.table(catalog, new TableName(property("database"), property("table"), Position.NONE)));
    }

    /** Whether {@code jobs} or {@code tasks} is asked about refreshes, and not about CREATE JOB. */
    private boolean isAboutViews() {
        allowOnly("type");
        String type = property("type");
        if (!type.equalsIgnoreCase("mv") && !type.equalsIgnoreCase("insert")) {
            throw ErrorCode.NOT_SUPPORTED.exception(
                    function.name() + "() supports only \"type\" = \"mv\" or \"insert\"");
        }
        return type.equalsIgnoreCase("mv");
    }

    private List<View> refreshedViews(List<Table> tables) {
        return tables.stream()
                .filter(table ->
                        table.definition().view() != null && context.rights().readsAllOf(table, catalog))
                .map(View::ofTable)
                .filter(view -> !view.isIncremental())
                .toList();
    }

    private static String jobName(View view) {
        return view.holder().definition().qualifiedName();
    }

    private static String json(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    private void allowOnly(String... names) {
        for (String name : function.properties().keySet()) {
            if (!List.of(names).contains(name)) {
                throw ErrorCode.UNKNOWN_OBJECT.exception(function.name() + "() has no property \"" + name + "\"");
            }
        }
    }

    private String property(String name) {
        String value = function.properties().get(name);
        if (value == null) {
            throw ErrorCode.INVALID_ARGUMENT.exception(function.name() + "() needs the property \"" + name + "\"");
        }
        return value;
    }
}
