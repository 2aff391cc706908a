package io.dorislite.command;

import io.dorislite.advise.Workload;
import io.dorislite.bind.BindContext;
import io.dorislite.catalog.Catalog;
import io.dorislite.database.Database;
import io.dorislite.error.Cancellation;
import io.dorislite.exec.QueryContext;
import io.dorislite.function.BoundScalar;
import io.dorislite.optimize.QueryPlanner;
import io.dorislite.sql.ast.Relation;
import io.dorislite.view.Views;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/**
 * The parts of an open database that a statement may use. Opening, closing and the dispatch of statements are left out.
 * The last two methods let the binder reach tables that packages above this one implement.
 */
public interface EngineServices {
    Database database();

    QueryPlanner planner();

    Views views();

    PartitionMaintenance partitions();

    /** The record of recent queries, from which ADVISE VIEWS works. */
    Workload workload();

    /** The open sessions, for SHOW PROCESSLIST. */
    Collection<SessionInfo> sessions();

    QueryLog queryLog();

    JobTasks jobTasks();

    /** The functions that the application has registered, by lower-case name. */
    Map<String, BoundScalar> javaFunctions();

    QueryContext queryContext(Variables variables, Cancellation cancellation);

    /** Computes the rows of the named table of information_schema. */
    BindContext.SystemTable systemTable(String name, StatementContext context, Catalog catalog);

    /** Resolves a table function that reads files or a session's state. Returns empty for any other function. */
    Optional<BindContext.TableSource> tableFunction(Relation.TableFunction function, StatementContext context);
}
