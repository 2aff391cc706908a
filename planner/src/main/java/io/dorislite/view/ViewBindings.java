package io.dorislite.view;

import io.dorislite.bind.BindContext;
import io.dorislite.bind.Binder;
import io.dorislite.bind.ViewAttributes;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Identity;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.database.Database;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.rewrite.layout.Lineage;
import io.dorislite.sql.ReadsClause;
import io.dorislite.sql.parse.Parser;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Records the columns that stored queries are bound to, so that later DDL cannot silently change their meaning. */
public final class ViewBindings {
    /** The attribute that lists the columns that a refreshed view uses of ordinary views, which can be replaced. */
    static final String VIEW_COLUMNS = "reads.view_columns";

    private ViewBindings() {}

    /**
     * Records bindings for the views that have none, which come from storage format 1 or its exports. This must run
     * before each schema change. A view that does not bind now is left for a later call.
     */
    public static void bindRemaining(
            Database database, Function<Catalog, BindContext> contexts, Cancellation cancellation) {
        Catalog current = database.catalog();
        if (!Identity.same(withAllBound(current, contexts), current)) {
            database.alter(cancellation, catalog -> withAllBound(catalog, contexts));
        }
    }

    private static Catalog withAllBound(Catalog catalog, Function<Catalog, BindContext> contexts) {
        Catalog result = catalog;
        for (LogicalView view : catalog.views()) {
            Map<String, List<String>> reads =
                    view.reads().isEmpty() ? asNewView(view, contexts.apply(catalog)) : Map.of();
            if (!reads.isEmpty()) {
                result = result.with(view.withReads(reads));
            }
        }
        for (Table table : catalog.tables()) {
            ViewDefinition view = table.definition().view();
            if (view != null
                    && !view.incremental()
                    && Lineage.recordedIn(view).readsOrdinaryView()
                    && !view.attributes().containsKey(VIEW_COLUMNS)) {
                try {
                    result = result.with(table.withIndex(table.base().withView(recorded(view, catalog))));
                } catch (DatabaseException unreadable) {
                    // The view's next refresh reports the error.
                }
            }
        }
        return result;
    }

    /** Returns the columns that the view's query would bind to if it were created now, or none if that would fail. */
    public static Map<String, List<String>> asNewView(LogicalView view, BindContext context) {
        try {
            return Binder.columnsRead(Parser.query(view.sql()), view.currentDatabase(), Map.of(), context);
        } catch (DatabaseException unreadable) {
            context.cancellation().check();
            return Map.of();
        }
    }

    /** Returns a refreshed view's definition with {@link #VIEW_COLUMNS} set, if the view reads an ordinary view. */
    static ViewDefinition recorded(ViewDefinition view, Catalog catalog) {
        if (!Lineage.recordedIn(view).readsOrdinaryView()) {
            return view;
        }
        Map<String, String> attributes = new LinkedHashMap<>(view.attributes());
        attributes.put(VIEW_COLUMNS, viewColumns(view, catalog));
        return new ViewDefinition(view.sql(), attributes, view.tables(), false);
    }

    /** Returns whether a refreshed view still binds to the columns of ordinary views that it recorded. */
    static boolean areUnchanged(ViewDefinition view, Catalog catalog) {
        String recorded = view.attributes().get(VIEW_COLUMNS);
        return recorded == null || recorded.equals(viewColumns(view, catalog));
    }

    private static String viewColumns(ViewDefinition view, Catalog catalog) {
        Map<String, List<String>> reads = new TreeMap<>(columnsRead(view, catalog));
        reads.keySet()
                .retainAll(catalog.views().stream()
                        .map(each -> ReadsClause.ofTable(each.database(), each.name(), null))
                        .collect(Collectors.toSet()));
        return Names.fold(ReadsClause.text(reads));
    }

    /** Returns the columns that a materialized view's query uses of each relation. */
    static Map<String, List<String>> columnsRead(ViewDefinition view, Catalog catalog) {
        ViewAttributes attributes = ViewAttributes.of(view);
        return Binder.columnsRead(
                Parser.query(view.sql()),
                attributes.database(),
                Map.of(),
                BindContext.ofDefinition(catalog, attributes.environment()));
    }
}
