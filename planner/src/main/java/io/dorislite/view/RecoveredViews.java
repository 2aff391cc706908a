package io.dorislite.view;

import static java.util.Objects.requireNonNull;

import io.dorislite.bind.ViewAttributes;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.function.Environment;
import io.dorislite.rewrite.layout.Freshness;
import io.dorislite.rewrite.layout.Lineage;
import io.dorislite.rewrite.layout.View;
import io.dorislite.sql.ReadsClause;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import io.dorislite.sql.parse.SqlRenamer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Keeps views correct when tables are recovered from the recycle bin. A view keeps its rows if it was dropped together
 * with every table that it reads. Any other view may have missed changes: a join view is rebuilt, and a refreshed view
 * becomes stale.
 */
public final class RecoveredViews {
    private final Views views;
    private final Environment environment;
    private final Cancellation cancellation;
    private final Consumer<Runnable> afterCommit;
    private final Consumer<String> warnings;

    /** {@code afterCommit} collects the work that must run once the recovery has been committed. */
    public RecoveredViews(
            Views views,
            Environment environment,
            Cancellation cancellation,
            Consumer<Runnable> afterCommit,
            Consumer<String> warnings) {
        this.views = views;
        this.environment = environment;
        this.cancellation = cancellation;
        this.afterCommit = afterCommit;
        this.warnings = warnings;
    }

    /** Adds to the catalog tables that were dropped in one commit. */
    public Catalog withTables(Catalog catalog, List<Table> tables) {
        Catalog result = catalog;
        Set<Long> recovered = new HashSet<>();
        // A view has a greater id than the tables that it reads, so this order recovers those first.
        for (Table table :
                tables.stream().sorted(Comparator.comparingLong(Table::id)).toList()) {
            ViewDefinition view = table.definition().view();
            if (view != null && view.incremental() && !recovered.containsAll(view.tables())) {
                afterCommit.accept(() -> buildAgain(View.ofTable(table)));
                continue;
            }
            result = result.with(table);
            recovered.add(table.id());
            if (view != null) {
                afterCommit.accept(() -> views.adopt(View.ofTable(table), !Freshness.wasRefreshed(view)));
            }
        }
        for (Table table : result.tables()) {
            ViewDefinition view = table.definition().view();
            boolean readsBothKinds = view != null
                    && !recovered.containsAll(view.tables())
                    && (recovered.contains(table.id()) || view.tables().stream().anyMatch(recovered::contains));
            if (readsBothKinds) {
                // The view reads tables that were not dropped with the recovered ones. Their columns may have changed
                // unchecked in the meantime, so its rows are marked as stale.
                ViewDefinition old = requireNonNull(view);
                result = result.with(
                        table.withIndex(table.base().withView(Freshness.outdated(old, Lineage.recordedIn(old)))));
            }
        }
        return result;
    }

    private void buildAgain(View view) {
        String sql = ViewClauses.createStatement(view);
        Statement.CreateMaterializedView create = (Statement.CreateMaterializedView) Parser.stored(sql);
        TableName name = new TableName(
                view.holder().definition().database(),
                view.name(),
                create.name().position());
        try {
            views.create(
                    create.withName(name),
                    null,
                    new Views.Request(
                            ViewAttributes.of(view.definition()).environmentAt(environment.now()),
                            cancellation,
                            true,
                            null));
        } catch (DatabaseException e) {
            warnings.accept("Materialized view `" + view.name() + "` could not be built again (" + e.getMessage()
                    + "). It was: " + sql);
        }
    }

    /** Renames a table, also in the queries of its single-table views. */
    public static Table renamed(Table table, String name) {
        if (table.name().equals(name)) {
            return table;
        }
        Table result = table.withName(name);
        for (Index index : table.definition().views()) {
            View view = new View(table, index);
            String sql = SqlRenamer.ofTable(
                    view.definition().sql(), named -> Names.same(named.name(), table.name()), table.name(), name);
            result = result.withIndex(index.withView(ViewClauses.withSql(view, sql)));
        }
        return result;
    }

    /** Returns the table as it must be in a database that is recovered under another name. */
    public static Table movedTo(String database, Table table) {
        String old = table.definition().database();
        if (old.equals(database)) {
            return table;
        }
        List<Index> indexes = new ArrayList<>(table.definition().indexes());
        indexes.replaceAll(
                index -> index.view() == null ? index : index.withView(moved(new View(table, index), old, database)));
        return table.withDefinition(
                table.definition().withIdentity(table.id(), database).withIndexes(indexes));
    }

    private static ViewDefinition moved(View view, String old, String database) {
        ViewDefinition moved = ViewClauses.withSql(
                view, SqlRenamer.ofDatabase(view.definition().sql(), old, database));
        ViewAttributes was = ViewAttributes.of(moved);
        Map<String, String> others = new LinkedHashMap<>(was.others());
        // This attribute contains the old database name. ViewBindings records it afresh when it finds it missing.
        others.remove(ViewBindings.VIEW_COLUMNS);
        ViewAttributes attributes = new ViewAttributes(
                Names.same(was.database(), old) ? database : was.database(), was.zone(), was.columnNames(), others);
        return new ViewDefinition(moved.sql(), attributes.toMap(), moved.tables(), moved.incremental());
    }

    /** Returns the ordinary view as it must be in a database that is recovered under another name. */
    public static LogicalView movedTo(String database, LogicalView view) {
        if (view.database().equals(database)) {
            return view;
        }
        Map<String, List<String>> reads = new HashMap<>();
        view.reads()
                .forEach((relation, columns) ->
                        reads.put(ReadsClause.withDatabaseRenamed(relation, view.database(), database), columns));
        return new LogicalView(
                database,
                view.name(),
                SqlRenamer.ofDatabase(view.sql(), view.database(), database),
                view.columns(),
                Names.same(view.currentDatabase(), view.database()) ? database : view.currentDatabase(),
                view.comment(),
                reads);
    }
}
