package io.dorislite.lease;

import io.dorislite.catalog.Rowset;
import io.dorislite.command.ErrorBoundary;
import io.dorislite.database.Database;
import io.dorislite.database.DatabaseOptions;
import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.Operator;
import io.dorislite.exec.QueryContext;
import io.dorislite.exec.SpillMode;
import io.dorislite.exec.WorkerPool;
import io.dorislite.exec.aggregate.AggregateMerger;
import io.dorislite.plan.Node;
import io.dorislite.plan.ScanNode;
import io.dorislite.segment.SegmentSource;
import io.dorislite.type.DataType;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Computes one split in a worker, on the caller's thread, in a read-only database of its own. */
public final class SplitReader implements BatchStream {
    private final Database database;
    private final List<DataType> types;
    private final BatchStream rows;

    /** @param directory where this process sees the database's directory, or null if it does not */
    public static SplitReader open(
            LeaseClient holder,
            ScanPlan.Common common,
            ScanPlan.Split split,
            @Nullable String directory,
            long memoryLimit,
            Cancellation cancellation) {
        return ErrorBoundary.coded(() -> {
            SplitRows content = SplitRows.decode(split.content());
            Database database =
                    emptyDatabase(new SplitSource(holder, common.lease(), content.places(), directory), memoryLimit);
            try {
                return new SplitReader(database, SplitQuery.decode(common.content()), content, cancellation);
            } catch (RuntimeException | Error e) {
                database.close();
                throw e;
            }
        });
    }

    private static Database emptyDatabase(SegmentSource source, long memoryLimit) {
        return Database.ofSnapshots(
                source, new DatabaseOptions(memoryLimit), AggregateMerger::new, (change, writeSet) -> {});
    }

    private SplitReader(Database database, SplitQuery query, SplitRows content, Cancellation cancellation) {
        this.database = database;
        Node plan =
                query.plan(database.decode(query.schema()), database.mergers()).plan();
        ScanNode scan = SplitQuery.onlyScan(plan);
        if (scan == null || scan.index().id() != query.indexId()) {
            throw ErrorCode.INTERNAL.exception("The worker's plan does not read the index that its split has");
        }
        database.load(List.of(content.catalog()));
        List<List<Rowset>> tablets = database.catalog().table(scan.table().id()).partitions().stream()
                .map(partition -> partition.rowsets(query.indexId()))
                .toList();
        Operator root = SplitQuery.over(plan, tablets, database.mergers());
        types = root.types();
        // With one thread, the pool is given no work and starts none.
        rows = new QueryContext(database, new WorkerPool(1), cancellation, 1, Batch.ROWS, SpillMode.WHEN_NEEDED)
                .stream(root);
    }

    public List<DataType> types() {
        return types;
    }

    @Override
    public @Nullable Batch next() {
        return ErrorBoundary.coded(() -> Optional.ofNullable(rows.next())).orElse(null);
    }

    @Override
    public void close() {
        try (database) {
            rows.close();
        }
    }
}
