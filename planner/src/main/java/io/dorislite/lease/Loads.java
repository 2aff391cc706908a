package io.dorislite.lease;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Privilege;
import io.dorislite.catalog.Table;
import io.dorislite.command.Result;
import io.dorislite.command.StatementContext;
import io.dorislite.command.define.DdlCommands;
import io.dorislite.command.write.Labels;
import io.dorislite.command.write.UpdateDelete;
import io.dorislite.commit.StagedLoad;
import io.dorislite.commit.WriteSet;
import io.dorislite.commit.WriteTarget;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import java.util.List;

/** The holder's part in a load whose segments workers write: the privileges that it needs, and its commit. */
final class Loads {
    private final StatementContext context;
    private final Runnable startWriting;

    Loads(StatementContext context, Runnable startWriting) {
        this.context = context.withoutTemporaryTables();
        this.startWriting = startWriting;
    }

    /** A view has no layout to show, and nor has a table whose partitions the user may not know. */
    TableLayout layout(String database, String name) {
        HiddenDatabases.refuse(database);
        Catalog catalog = context.database().catalog();
        return catalog.findTable(database, name)
                .filter(table ->
                        table.definition().view() == null && context.rights().seesStatistics(table, catalog))
                .map(TableLayout::of)
                .orElse(TableLayout.UNKNOWN);
    }

    /** Returns the table that a new load is for. */
    Table target(String database, String name) {
        HiddenDatabases.refuse(database);
        authorize(Grant.Target.of(database, name));
        return context.writableTable(context.database().catalog(), new TableName(database, name, Position.NONE));
    }

    /** The holder does not look at the rows, so it could not check them against a row policy. */
    private void authorize(Grant.Target table) {
        startWriting.run();
        context.rights().require(Privilege.LOAD, table);
        if (context.rights().isUnderPolicy(table)) {
            throw context.rights()
                    .denied("is under a row policy on " + table
                            + ", and so cannot add whole segments to it; use INSERT or Stream Load");
        }
    }

    /** Returns a lease's load, if the user may still write to its table. */
    StagedLoad allowed(Lease lease) {
        authorize(Grant.Target.of(lease.load().table()));
        return lease.load();
    }

    /** Encodes what a worker needs to write the table's segments: its base index and its partitions. */
    static byte[] describe(Table table) {
        return SplitCatalogs.encodeSchema(SplitCatalogs.of(List.of(SplitCatalogs.withoutRows(table, table.base()))));
    }

    long commit(StagedLoad load, List<Long> segments, LeaseClient.Commit how) {
        TableName name =
                new TableName(load.table().definition().database(), load.table().name(), Position.NONE);
        String label = how.label();
        if (label != null) {
            Labels.prepare(context.unrestricted(), new DdlCommands(context.unrestricted())::runSql);
        }
        return context.database()
                .autoCommit(
                        context.cancellation(),
                        writeSet -> label == null
                                ? write(load, segments, how, writeSet)
                                : Labels.run(
                                        context.writingTo(writeSet).unrestricted(),
                                        label,
                                        name,
                                        writeSet,
                                        () -> write(load, segments, how, writeSet)))
                .rows();
    }

    private Result.Count write(StagedLoad load, List<Long> segments, LeaseClient.Commit how, WriteSet writeSet) {
        Table table = writeSet.catalog().table(load.table().id());
        if (how.replaces() == LeaseClient.Replaces.ALL_ROWS) {
            writeSet.truncate(WriteTarget.of(table));
        } else if (how.replaces() == LeaseClient.Replaces.MATCHING_ROWS) {
            Statement.Delete all = (Statement.Delete) Parser.parse("DELETE FROM "
                            + Quoting.name(table.definition().database()) + "." + Quoting.name(table.name())
                            + " WHERE TRUE")
                    .statement();
            Statement.Delete matching =
                    new Statement.Delete(all.with(), all.target(), null, Parser.expression(how.condition()));
            UpdateDelete.of(context.writingTo(writeSet), matching, writeSet.catalog())
                    .delete(writeSet);
        }
        return new Result.Count(
                load.addTo(writeSet, segments, how.replaces() == LeaseClient.Replaces.PARTITIONS), null);
    }
}
