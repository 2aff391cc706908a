package io.dorislite.lease;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.PartitionList;
import io.dorislite.catalog.Partitioning;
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
import io.dorislite.error.ErrorCode;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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

    /** The holder does not check a segment's rows, or those that they replace, against row policies. */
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

    /** Only an administrator is trusted, since a bad segment would fail other users' queries and the upkeep of views. */
    void finishSegment(Lease lease, long segmentId) {
        allowed(lease).finish(segmentId, context.rights().isAdministrator(), context.cancellation());
    }

    /** Encodes what a worker needs to write the table's segments: its base index and its partitions. */
    static byte[] describe(Table table) {
        return SplitCatalogs.encodeSchema(SplitCatalogs.of(List.of(SplitCatalogs.withoutRows(table, table.base()))));
    }

    /** @param read the snapshot of {@code how.readLease()} */
    long commit(StagedLoad load, List<Long> segments, LeaseClient.Commit how, @Nullable Catalog read) {
        TableName name =
                new TableName(load.table().definition().database(), load.table().name(), Position.NONE);
        String label = how.label();
        if (label != null) {
            Labels.prepare(context.unrestricted(), new DdlCommands(context.unrestricted())::runSql);
        }
        Function<WriteSet, Result.Count> statement = writeSet -> {
            Supplier<Result.Count> write = () -> new Result.Count(write(load, segments, how, read, writeSet), null);
            return label == null
                    ? write.get()
                    : Labels.run(context.writingTo(writeSet).unrestricted(), label, name, writeSet, write);
        };
        return context.database().autoCommit(context.cancellation(), statement).rows();
    }

    private long write(
            StagedLoad load, List<Long> segments, LeaseClient.Commit how, @Nullable Catalog read, WriteSet writeSet) {
        Table before = writeSet.catalog().table(load.table().id());
        boolean byPartition = how.replaces() == LeaseClient.Replaces.PARTITIONS;
        // An unpartitioned table is emptied even if no rows come.
        if (how.replaces() == LeaseClient.Replaces.ALL_ROWS
                || (byPartition && before.definition().partitioning().kind() == Partitioning.Kind.NONE)) {
            writeSet.truncate(WriteTarget.of(before));
        } else if (byPartition) {
            writeSet.truncate(before.id(), load.partitionsOf(segments, before));
        } else if (how.replaces() == LeaseClient.Replaces.MATCHING_ROWS) {
            delete(before, how.condition(), writeSet);
        }
        long rows = load.addTo(writeSet, segments);
        if (read != null && how.replaces() != LeaseClient.Replaces.NOTHING) {
            read.findTable(before.id())
                    .ifPresent(seen ->
                            requireUnchanged(seen, before, writeSet.catalog().table(before.id())));
        }
        return rows;
    }

    private void delete(Table table, String condition, WriteSet writeSet) {
        Statement.Delete all = (Statement.Delete)
                Parser.parse("DELETE FROM " + Quoting.name(table.definition().database()) + "."
                                + Quoting.name(table.name()) + " WHERE TRUE")
                        .statement();
        Statement.Delete matching = new Statement.Delete(all.with(), all.target(), null, Parser.expression(condition));
        UpdateDelete.of(context.writingTo(writeSet), matching, writeSet.catalog())
                .delete(writeSet);
    }

    /**
     * Throws if the load changes a partition that is not as the job saw it, since another's write would be undone. Adding
     * rows counts too, as they may be those that the other has deleted.
     */
    private static void requireUnchanged(Table seen, Table before, Table after) {
        for (PartitionList.Change change : after.partitions().changedSince(before.partitions())) {
            Partition current = change.before();
            long seenVersion = seen.findPartition(change.after().id())
                    .map(Partition::version)
                    .orElse(1L);
            if (current != null && current.version() != seenVersion) {
                throw ErrorCode.WRITE_CONFLICT.exception("Write conflict in table `" + before.name()
                        + "`: since the job read the database, another transaction has written to partition `"
                        + current.name() + "`, in which it replaces rows; nothing was loaded, and it may be run again");
            }
        }
    }
}
