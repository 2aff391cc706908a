package io.dorislite.view;

import static java.util.Objects.requireNonNull;

import io.dorislite.bind.ViewAttributes;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.Environment;
import io.dorislite.rewrite.layout.AutomaticView;
import io.dorislite.rewrite.layout.Freshness;
import io.dorislite.rewrite.layout.View;
import io.dorislite.rewrite.layout.ViewLayouts;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ReadsClause;
import io.dorislite.sql.ast.TableClauses;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.SqlRenamer;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Carries views across DDL on the tables that they read. A view is stored as SQL and bound by name, so each view is
 * bound before and after the change, and the change is refused unless the {@link ViewDependencies} are equal. If only
 * types differ, the view is instead computed again in the same commit.
 *
 * <p>Every materialized view gets a new index object, which makes the planner derive its layout again.
 */
public final class DependentViews {
    private final ViewLayouts layouts;
    private final Catalog before;
    private final Catalog after;

    DependentViews(ViewLayouts layouts, Catalog before, Catalog after) {
        this.layouts = layouts;
        this.before = before;
        this.after = after;
    }

    /** Handles a change to a table's columns, or the renaming of a rollup or partition. */
    public Catalog followChange(long tableId) {
        return followChange(tableId, List.of());
    }

    /**
     * As {@link #followChange(long)}. A rollup whose query no longer suits the table's key is computed again in the same commit, with its columns in
     * {@code planned} if the statement changes those too.
     */
    public Catalog followChange(long tableId, List<TableClauses.Rollup> planned) {
        List<View> others = new ArrayList<>();
        List<View> rollups = new ArrayList<>();
        for (View view : viewsOf(tableId)) {
            RollupQuery.redeclared(view, planned).ifPresentOrElse(rollups::add, () -> others.add(view));
        }
        Catalog result = follow(others, view -> view.index().withView(view.definition()));
        for (View rollup : rollups) {
            result = OutdatedViews.marked(rollup, result);
        }
        return checkOrdinaryViews(tableId, result);
    }

    public Catalog followColumnRename(long tableId, int columnId) {
        String name = before.table(tableId).base().columnWithId(columnId).name();
        String newName = after.table(tableId).base().columnWithId(columnId).name();
        return checkOrdinaryViews(tableId, follow(viewsOf(tableId), view -> {
            String sql = view.definition().sql();
            ViewDependencies dependencies = dependenciesBefore(view);
            if (dependencies == null || !dependencies.uses(tableId, columnId)) {
                return withSql(view, sql);
            }
            if (!Names.same(name, newName) && SqlRenamer.mentions(sql, namesTable(view, tableId), newName)) {
                throw refusal(view, "already has the name `" + newName + "` in its query");
            }
            Index index = withSql(view, SqlRenamer.ofColumn(sql, namesTable(view, tableId), name, newName));
            return RollupQuery.clauseOf(index).isPresent() ? withColumnRenamed(index, name, newName) : index;
        }));
    }

    /** Materialized views follow the renamed table. An ordinary view keeps the name that it was written with. */
    public Catalog followTableRename(long tableId) {
        return follow(viewsOf(tableId), view -> withTableRenamed(view, tableId));
    }

    /**
     * Handles ALTER TABLE REPLACE. Single-table views stay with their table. A refreshed view reads whichever table now
     * has the name, and becomes stale. A join view would be wrong either way, so it makes the statement fail.
     */
    public Catalog followReplacement(long replacedId, long replacementId) {
        List<View> own = new ArrayList<>();
        Map<Long, View> refreshed = new HashMap<>();
        for (long tableId : List.of(replacedId, replacementId)) {
            before.viewsReading(tableId).forEach(table -> refreshed.put(table.id(), View.ofTable(table)));
            after.findTable(tableId)
                    .ifPresent(table -> table.definition().views().forEach(index -> own.add(new View(table, index))));
        }
        Catalog result =
                follow(own, view -> withTableRenamed(view, view.holder().id()));
        for (View view : refreshed.values()) {
            if (view.isIncremental()) {
                throw refusal(view, "joins a table that would be replaced");
            }
            ViewDependencies old = dependenciesBefore(view);
            if (old != null) {
                ViewDependencies dependencies = dependencies(view, view.definition(), result);
                if (!dependencies.types().equals(old.types())) {
                    throw refusal(view, "would give other columns");
                }
                if (!Names.same(
                        ReadsClause.text(ViewBindings.columnsRead(view.definition(), before)),
                        ReadsClause.text(ViewBindings.columnsRead(view.definition(), result)))) {
                    throw refusal(view, "would read other columns, by their names or through *");
                }
                result = result.with(view.holder()
                        .withIndex(
                                view.index().withView(Freshness.outdated(view.definition(), dependencies.lineage()))));
            }
        }
        return result;
    }

    private List<View> viewsOf(long tableId) {
        return View.allOf(after.table(tableId), after);
    }

    /** An automatic view that cannot follow the change as it is goes, since even computing it again could fail. Any other makes the change fail. */
    private Catalog follow(List<View> views, Function<View, Index> redefine) {
        Catalog result =
                follow(views.stream().filter(view -> !AutomaticView.is(view)).toList(), redefine, after);
        for (View view : views.stream().filter(AutomaticView::is).toList()) {
            try {
                result = follow(List.of(view), redefine, result);
            } catch (DatabaseException refused) {
                result = result.with(result.table(view.holder().id())
                        .withoutIndex(view.index().id()));
            }
        }
        return result;
    }

    /** Redefines all the views before it checks any, because one view may read another. */
    private Catalog follow(List<View> views, Function<View, Index> redefine, Catalog start) {
        Catalog result = start;
        for (View view : views) {
            result = result.with(result.table(view.holder().id()).withIndex(redefine.apply(view)));
        }
        List<View> outdated = new ArrayList<>();
        for (View view : views) {
            Table holder = result.table(view.holder().id());
            View redefined =
                    new View(holder, holder.definition().index(view.index().id()));
            ViewDependencies old = dependenciesBefore(view);
            ViewDependencies dependencies = old == null ? null : dependencies(view, redefined.definition(), result);
            boolean retyped = old != null && dependencies != null && !old.equals(dependencies);
            boolean isReadByViews =
                    !view.isSingleTable() && !result.viewsReading(holder.id()).isEmpty();
            if (old != null
                    && dependencies != null
                    && retyped
                    && (isReadByViews || AutomaticView.is(view) || !old.differsOnlyInTypes(dependencies))) {
                throw refusal(
                        view,
                        old.analyzers().equals(dependencies.analyzers())
                                ? "uses a column that would change, by its name or through *"
                                : "has a MATCH whose parser would change");
            }
            if (view.isSingleTable() && !covered(view, before).equals(covered(view, result))) {
                throw refusal(view, "names a partition that would be renamed, or the name that one would take");
            }
            if (retyped) {
                outdated.add(redefined);
            } else if (view.isIncremental() && !view.storesResult()) {
                checkMaintainable(redefined, result);
            }
        }
        for (View view : outdated) {
            result = OutdatedViews.marked(view, result);
        }
        return result;
    }

    private static List<Long> covered(View view, Catalog catalog) {
        return catalog.table(view.holder().id()).partitions().stream()
                .filter(view.index()::covers)
                .map(Partition::id)
                .toList();
    }

    /** Checks that the view can still be maintained incrementally, which also depends on its table's key. */
    private void checkMaintainable(View view, Catalog catalog) {
        ViewLayouts.Analysis analysis = layouts.of(view, catalog);
        if (analysis.layout() == null) {
            throw refusal(view, analysis.reason());
        }
        if (RollupQuery.clauseOf(view.index())
                .filter(clause -> !RollupQuery.isDeclaredBy(view, clause))
                .isPresent()) {
            throw refusal(view, "is a rollup that would no longer suit the table's key");
        }
    }

    private Catalog checkOrdinaryViews(long tableId, Catalog result) {
        for (LogicalView view : before.views()) {
            String sql = "SELECT * FROM " + Quoting.name(view.database()) + "." + Quoting.name(view.name());
            Environment environment = new Environment(ZoneOffset.UTC, Instant.now(), view.database());
            ViewDependencies old = dependenciesOrNull(sql, false, environment, before);
            if (losesColumn(view, before.table(tableId), result.table(tableId))
                    || (old != null
                            && old.lineage().tables().contains(tableId)
                            && dependenciesOrNull(sql, false, environment, result) == null)) {
                throw ErrorCode.OBJECT_IN_USE.exception("Cannot alter the table: view `" + view.name()
                        + "` could no longer be read; replace or drop the view first");
            }
        }
        return result;
    }

    /** Returns whether a column that the view uses is dropped or renamed, even if another column takes its name. */
    private static boolean losesColumn(LogicalView view, Table old, Table changed) {
        String relation = ReadsClause.ofTable(old.definition().database(), old.name(), null);
        return view.reads().getOrDefault(relation, List.of()).stream().anyMatch(name -> {
            int was = old.base().position(name);
            int is = changed.base().position(name);
            return was >= 0
                    && (is < 0
                            || old.base().columns().get(was).id()
                                    != changed.base().columns().get(is).id());
        });
    }

    private Index withTableRenamed(View view, long tableId) {
        return withSql(
                view,
                SqlRenamer.ofTable(
                        view.definition().sql(),
                        namesTable(view, tableId),
                        before.table(tableId).name(),
                        after.table(tableId).name()));
    }

    /** Returns a test for the names in a view's query that referred to the table before the change. */
    private Predicate<TableName> namesTable(View view, long tableId) {
        TableDefinition old = before.table(tableId).definition();
        String database = ViewAttributes.of(view.definition()).database();
        return name -> Names.same(name.name(), old.name()) && Names.same(name.databaseOr(database), old.database());
    }

    private static Index withSql(View view, String sql) {
        return view.index().withView(ViewClauses.withSql(view, sql));
    }

    /** A rollup's columns are renamed with the table's. Those of other views keep their original names. */
    private static Index withColumnRenamed(Index rollup, String name, String newName) {
        ViewDefinition view = requireNonNull(rollup.view());
        ViewAttributes old = ViewAttributes.of(view);
        List<String> names = old.columnNames().stream()
                .map(each -> Names.same(each, name) ? newName : each)
                .toList();
        ViewAttributes renamed = new ViewAttributes(old.database(), old.zone(), names, old.others());
        return rollup.withView(new ViewDefinition(view.sql(), renamed.toMap(), view.tables(), true))
                .withColumns(rollup.columns().stream()
                        .map(column -> Names.same(column.name(), name) ? column.withName(newName) : column)
                        .toList());
    }

    /** Returns the tables and columns that the view used before the DDL, or null if it did not bind even then, as after a DROP TABLE. */
    private @Nullable ViewDependencies dependenciesBefore(View view) {
        ViewDefinition definition = view.definition();
        return dependenciesOrNull(
                definition.sql(),
                view.isIncremental(),
                ViewAttributes.of(definition).environment(),
                before);
    }

    private static @Nullable ViewDependencies dependenciesOrNull(
            String sql, boolean incremental, Environment environment, Catalog catalog) {
        try {
            return ViewDependencies.of(sql, incremental, environment, catalog);
        } catch (DatabaseException unbound) {
            return null;
        }
    }

    private static ViewDependencies dependencies(View view, ViewDefinition definition, Catalog catalog) {
        try {
            return ViewDependencies.of(
                    definition.sql(),
                    view.isIncremental(),
                    ViewAttributes.of(definition).environment(),
                    catalog);
        } catch (DatabaseException unbound) {
            throw refusal(view, "could no longer be computed (" + unbound.getMessage() + ")");
        }
    }

    private static DatabaseException refusal(View view, String reason) {
        return ErrorCode.OBJECT_IN_USE.exception("Cannot alter the table: materialized view `" + view.name() + "` "
                + reason + "; drop the view first, and create it again afterwards");
    }
}
