package io.dorislite.engine;

import io.dorislite.catalog.Catalog;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.StatementContext;
import io.dorislite.command.transfer.CopyFrom;
import io.dorislite.command.write.InsertCommand;
import io.dorislite.command.write.Labels;
import io.dorislite.command.write.MergeCommand;
import io.dorislite.command.write.UpdateDelete;
import io.dorislite.commit.WriteSet;
import io.dorislite.error.ErrorCode;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.ReferencedNames;
import io.dorislite.sql.ast.Statement;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Dispatches the statements that change rows: INSERT, UPDATE, DELETE, MERGE, COPY FROM and their labelled forms. */
final class WriteCommands {
    private WriteCommands() {}

    static Result.Count run(StatementContext caller, Statement.Write write, WriteSet writeSet) {
        StatementContext context = caller.writingTo(writeSet);
        if (write instanceof Statement.Insert insert) {
            return new InsertCommand(context, insert, writeSet).run();
        } else if (write instanceof Statement.Update update) {
            return UpdateDelete.of(context, update, writeSet.catalog()).update(writeSet);
        } else if (write instanceof Statement.Delete delete) {
            return UpdateDelete.of(context, delete, writeSet.catalog()).delete(writeSet);
        } else if (write instanceof Statement.Merge merge) {
            return new MergeCommand(context, merge, writeSet.catalog()).run(writeSet);
        } else if (write instanceof Statement.Labelled labelled) {
            return Labels.run(
                    context.unrestricted(),
                    labelled.label(),
                    labelled.table(),
                    writeSet,
                    () -> run(context, labelled.write(), writeSet));
        }
        return CopyFrom.run(context, (Statement.Copy) write, writeSet);
    }

    /** Runs a JDBC batch. INSERT VALUES becomes one load; anything else runs once for each row and sees the earlier writes. */
    static Result.BatchCounts runBatch(
            StatementContext context, Statement.Write write, List<List<Value>> parameterRows, WriteSet writeSet) {
        if (write instanceof Statement.Insert insert
                && insert.overwrite() == Statement.Overwrite.NOTHING
                && (insert.onDuplicate() == null
                        || insert.onDuplicate().action() == Statement.DuplicateAction.REPLACE)) {
            List<List<Expression>> listed = InsertCommand.listedRows(insert);
            if (listed != null && ReferencedNames.of(insert.source()).tables().isEmpty()) {
                Result.Count total = new InsertCommand(context, insert, writeSet).runBatch(listed, parameterRows);
                return new Result.BatchCounts(
                        Collections.nCopies(parameterRows.size(), (long) listed.size()), total.keys());
            }
        }
        List<Long> counts = new ArrayList<>();
        List<Long> keys = new ArrayList<>();
        ResultColumn keyColumn = null;
        for (List<Value> parameters : parameterRows) {
            Result.Count count = run(context.withParameters(parameters), write, writeSet);
            writeSet.mergeRecentRowsets();
            counts.add(count.rows());
            if (count.keys() != null) {
                keyColumn = count.keys().column();
                keys.addAll(count.keys().values());
            }
        }
        return new Result.BatchCounts(counts, keyColumn == null ? null : new Result.GeneratedKeys(keyColumn, keys));
    }

    /** Returns the query that finds a write's rows, for EXPLAIN. */
    static Query query(StatementContext context, Statement write, Catalog catalog) {
        if (write instanceof Statement.Update update) {
            return UpdateDelete.of(context, update, catalog).query();
        } else if (write instanceof Statement.Delete delete) {
            return UpdateDelete.of(context, delete, catalog).query();
        } else if (write instanceof Statement.Merge merge) {
            return new MergeCommand(context, merge, catalog).query();
        }
        Statement.Insert insert = (Statement.Insert) write;
        context.writableTable(catalog, insert.table());
        List<List<Expression>> listed = InsertCommand.listedRows(insert);
        if (listed != null && listed.get(0).isEmpty()) {
            throw ErrorCode.INVALID_STATEMENT.exception("INSERT with DEFAULT VALUES has no plan to explain");
        }
        return insert.source();
    }
}
