package io.dorislite.engine;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.RecycleBin;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.command.LazyResult;
import io.dorislite.command.Report;
import io.dorislite.command.Result;
import io.dorislite.command.StatementContext;
import io.dorislite.command.define.CreateTableText;
import io.dorislite.command.write.LoadTransactions;
import io.dorislite.database.Database;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.QueryContext;
import io.dorislite.log.Snapshot;
import io.dorislite.rewrite.layout.View;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.TableName;
import io.dorislite.table.write.Tablets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Runs ADMIN CHECK TABLE, ADMIN COMPACT TABLE and ADMIN PUBLISH. */
final class AdminCommands {
    private AdminCommands() {}

    static Result.Count publish(StatementContext context) {
        context.database()
                .publisher()
                .orElseThrow(() -> ErrorCode.INVALID_STATEMENT.exception(
                        "The database does not publish; open it with the option publish=LOCATION"))
                .publishNow(context.cancellation());
        return Result.DONE;
    }

    static Result.Count compact(StatementContext context, TableName name) {
        Database database = context.database();
        long tableId = context.table(database.catalog(), name).id();
        for (String view : context.views().catchUp(tableId, context.cancellation())) {
            context.warn("Materialized view `" + view + "` is outdated, and may hold rows that were deleted from `"
                    + name + "`; to erase them, refresh it and compact again");
        }
        LoadTransactions.erase(context);
        List<Long> waiting = LoadTransactions.waitingFor(context, tableId);
        if (!waiting.isEmpty()) {
            context.warn("The prepared Stream Loads " + waiting + " hold rows for `" + name
                    + "`; to erase those, commit or abort the loads and compact again");
        }
        database.publisher()
                .ifPresent(publisher -> context.warn("What has been published keeps the earlier rows of `" + name
                        + "` for at least " + publisher.retention().toSeconds() + " more seconds"));
        Set<Long> ids = new HashSet<>();
        Catalog catalog = database.catalog();
        addWithViews(catalog.table(tableId), catalog, ids);
        TableDefinition table = catalog.table(tableId).definition();
        Predicate<RecycleBin.Entry> isPurged = mayHoldRowsOf(table, ids, catalog.recycleBin());
        List<RecycleBin.Entry> purged =
                catalog.recycleBin().entries().stream().filter(isPurged).toList();
        database.tiering()
                .compact(
                        tablet -> ids.contains(tablet.tableId()),
                        purged.stream().flatMap(RecycleBin.Entry::segments).toList(),
                        () -> {
                            if (!purged.isEmpty()) {
                                context.alter(newest ->
                                        newest.with(newest.recycleBin().without(isPurged)));
                                context.warn("The earlier rows of `" + name + "` were erased from the recycle bin");
                            }
                            database.compact(tableId, context.cancellation());
                            context.views().awaitRefreshes(context.cancellation());
                            database.deleteUnusedFiles();
                        },
                        context.cancellation(),
                        context.warnings());
        return Result.DONE;
    }

    /**
     * Selects the recycle bin's entries that may hold rows of the table: its dropped partitions, earlier tables of the same
     * name (as REPLACE WITH TABLE leaves), and dropped views over any of those.
     *
     * @param withViews the ids of the table and of its live views
     */
    private static Predicate<RecycleBin.Entry> mayHoldRowsOf(
            TableDefinition table, Set<Long> withViews, RecycleBin bin) {
        Predicate<RecycleBin.Entry> isOwn = entry -> entry.belongsTo(table.id()) || wasNamedLike(entry.item(), table);
        Set<Long> holders = new HashSet<>(withViews);
        // A view has a greater id than the tables that it reads, so one pass in id order also finds views over views.
        for (RecycleBin.Entry entry : bin.entries().stream()
                .sorted(Comparator.comparingLong(RecycleBin.Entry::id))
                .toList()) {
            ViewDefinition view = entry.item() instanceof RecycleBin.DroppedTable dropped
                    ? dropped.table().definition().view()
                    : null;
            if (isOwn.test(entry) || (view != null && !Collections.disjoint(view.tables(), holders))) {
                holders.add(entry.id());
            }
        }
        return isOwn.or(entry -> holders.contains(entry.id()));
    }

    private static boolean wasNamedLike(RecycleBin.Item item, TableDefinition table) {
        String name = item instanceof RecycleBin.DroppedPartition dropped
                ? dropped.table().name()
                : item.name();
        return !(item instanceof RecycleBin.DroppedDatabase)
                && Names.same(item.database(), table.database())
                && Names.same(name, table.name());
    }

    /** Runs ADMIN CHECK TABLE. Damage raises an error, so the result is always one row with the status OK. */
    static LazyResult check(StatementContext context, Table table) {
        LazyResult ok = new Report("Table, Status")
                .add(table.definition().qualifiedName(), "OK")
                .result(context);
        return new LazyResult(ok.columns(), () -> {
            try (Snapshot snapshot = context.database().snapshot()) {
                check(context, snapshot.catalog().table(table.id()), snapshot.catalog());
                if (!LoadTransactions.waitingFor(context, table.id()).isEmpty()) {
                    LoadTransactions.tables(snapshot.catalog())
                            .forEach(staged -> check(context, staged, snapshot.catalog()));
                }
            }
            return ok.open();
        });
    }

    /** Checks the table's files before its views, because a view can be rebuilt only from an undamaged table. */
    private static void check(StatementContext context, Table table, Catalog catalog) {
        List<View> views = new ArrayList<>();
        if (table.definition().view() != null) {
            views.add(View.ofTable(table));
        } else {
            table.partitions()
                    .forEach(partition -> checkFiles(context, table.base(), partition, remedy(table, partition)));
            Index tombstones = table.base().tombstones();
            if (tombstones != null) {
                String remedy = "It holds tombstones of table `" + table.name() + "`; ADMIN COMPACT TABLE removes them";
                table.partitions().forEach(partition -> checkFiles(context, tombstones, partition, remedy));
            }
        }
        views.addAll(View.allOf(table, catalog));

        for (View view : views) {
            for (Index index : view.indexes()) {
                view.holder().partitions().forEach(partition -> checkFiles(context, index, partition, remedy(view)));
            }
            try (QueryContext queryContext = context.queryContext()) {
                if (!context.views().agreesWithTables(view, catalog, queryContext)) {
                    throw ErrorCode.DAMAGED_FILE.exception(
                            "A view's rows are not those that its query gives. " + remedy(view));
                }
            }
        }
    }

    private static void checkFiles(StatementContext context, Index index, Partition partition, String remedy) {
        try {
            Tablets.check(index, partition.rowsets(index.id()), context.cancellation());
        } catch (DatabaseException e) {
            throw e.code() == ErrorCode.DAMAGED_FILE ? e.code().exception(e.getMessage() + ". " + remedy, e) : e;
        }
    }

    private static String remedy(Table table, Partition partition) {
        boolean isPartitioned = table.definition().partitioning().kind() != Partitioning.Kind.NONE;
        return "It holds rows of " + (isPartitioned ? "partition `" + partition.name() + "` of " : "") + "table `"
                + table.name() + "`; restore a backup, or truncate the " + (isPartitioned ? "partition" : "table")
                + " and load it again";
    }

    private static String remedy(View view) {
        String holder = CreateTableText.qualifiedName(view.holder());
        return "To rebuild view `" + view.name() + "`, run REFRESH MATERIALIZED VIEW "
                + (view.isSingleTable() ? Quoting.name(view.name()) + " ON " + holder : holder) + " COMPLETE";
    }

    /** Collects the ids of the table and of all views that read it, directly or not. Their cold rowsets are compacted too. */
    private static void addWithViews(Table table, Catalog catalog, Set<Long> ids) {
        if (ids.add(table.id())) {
            catalog.viewsReading(table.id()).forEach(view -> addWithViews(view, catalog, ids));
        }
    }
}
