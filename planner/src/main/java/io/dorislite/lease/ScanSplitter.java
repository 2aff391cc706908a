package io.dorislite.lease;

import io.dorislite.access.Rights;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Resource;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.command.StatementContext;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.Operator;
import io.dorislite.memory.Reservation;
import io.dorislite.optimize.LogicalPlan;
import io.dorislite.optimize.cost.CardinalityEstimator;
import io.dorislite.plan.FilterNode;
import io.dorislite.plan.Node;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.ScanNode;
import io.dorislite.segment.Segment;
import io.dorislite.sql.parse.Parser;
import io.dorislite.table.scan.RowSpan;
import io.dorislite.type.value.ValueSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plans a query on a leased snapshot, with the user's rights and the choice of views, and divides it into splits. A worker
 * computes a split if it may have its segments ({@link SegmentAccess}), and otherwise the holder does. A query that
 * cannot be divided, or whose user may read only part of a table, is one split on the holder.
 */
final class ScanSplitter {
    private static final int LEAST_SPLIT_ROWS = 2 * Segment.PAGE_ROWS;
    private static final int MOST_SPLIT_ROWS = 64 * Segment.PAGE_ROWS;

    /** A tiny {@code splitRows} is raised, so that the reply fits in memory. */
    private static final int MOST_SPLITS = 100_000;

    /** Opening a segment takes about as long as reading this many rows. */
    private static final int ROWS_PER_SPAN = 4096;

    /**
     * The estimate of a filter's result is at least the rows read divided by this. Too low an estimate makes a client
     * broadcast a large table, which costs far more than too high a one.
     */
    private static final int MOST_SELECTIVE = 20;

    private final StatementContext context;
    private final Lease lease;
    private final Catalog catalog;
    private final String sql;
    private final LogicalPlan planned;

    /** Whether the user may read every row and column of the query's tables. */
    private final boolean readsAll;

    ScanSplitter(StatementContext session, Lease lease, String sql) {
        this.context = session.withoutTemporaryTables();
        this.lease = lease;
        this.sql = sql;
        catalog = lease.catalog();
        planned = context.engine()
                .planner()
                .logicalPlan(Parser.query(sql), context.bindContext(catalog), context.viewPolicy());
        Rights rights = context.rights();
        readsAll = planned.bound().tablesRead().stream().allMatch(id -> rights.readsAllOf(catalog.table(id), catalog));
    }

    ScanPlan plan(ScanPlan.Division division) {
        ScanNode scan = division.workers() == 0 ? null : divisibleScan();
        SplitQuery query = scan == null ? null : forWorkers(scan);
        List<ScanPlan.Split> splits = scan == null ? List.of() : splits(scan, division, query != null);
        planned.onRun().run();
        return new ScanPlan(
                new ScanPlan.Common(lease.token, query == null ? new byte[0] : query.encode()),
                splits.isEmpty()
                        ? List.of(ScanPlan.Split.onHolder(LeaseTables.rowsQuery(lease, sql, List.of())))
                        : splits,
                readsAll ? estimatedRows() : -1,
                planned.shape());
    }

    private long estimatedRows() {
        Node plan = planned.plan();
        long rows = Math.round(new CardinalityEstimator().rows(plan));
        return isRowByRow(plan) ? Math.max(rows, CardinalityEstimator.rowsToRead(plan) / MOST_SELECTIVE) : rows;
    }

    private static boolean isRowByRow(Node plan) {
        return !plan.any(
                node -> !(node instanceof ProjectNode || node instanceof FilterNode || node instanceof ScanNode));
    }

    /**
     * Returns the plan's only scan if parts of it can be read apart. A view that the optimizer chose can be, since some
     * of its keys stand for some of the table's rows. One that the query names may have an aggregation or a LIMIT of its
     * own above the scan, which must see all rows.
     */
    private @Nullable ScanNode divisibleScan() {
        ScanNode scan = SplitQuery.onlyScan(planned.plan());
        boolean namesView = planned.bound().readsLogicalView()
                || planned.bound().tablesRead().stream()
                        .anyMatch(id -> catalog.table(id).definition().view() != null);
        return scan != null
                        && readsAll
                        && context.rights().readsAllOf(scan.table(), catalog)
                        && (!namesView || isRowByRow(planned.plan()))
                ? scan
                : null;
    }

    /** Returns the query for workers, or null if they would not arrive at the holder's plan. */
    private @Nullable SplitQuery forWorkers(ScanNode scan) {
        Index index = scan.index();
        if (index.view() != null && !context.rights().isAdministrator()) {
            return null;
        }
        Map<Long, Table> tables = new HashMap<>();
        addSchema(scan.table(), index, tables);
        planned.bound().tablesRead().stream()
                .map(catalog::table)
                .forEach(table -> addSchema(table, table.base(), tables));
        Catalog schema = SplitCatalogs.of(tables.values());
        // With no rows in the catalog, a view would not seem cheaper than its table.
        String forced = index.view() == null ? sql : sql.replaceFirst("(?i)^SELECT ", "SELECT /*+ USE_MV */ ");
        SplitQuery query =
                new SplitQuery(forced, context.environment(), SplitCatalogs.encodeSchema(schema), index.id());
        try {
            return query.plan(schema, context.database().mergers()).shape().equals(planned.shape()) ? query : null;
        } catch (DatabaseException needsMore) {
            return null; // The query uses something that only the holder has, such as an ordinary view.
        }
    }

    private void addSchema(Table table, Index index, Map<Long, Table> tables) {
        ViewDefinition view = table.definition().view();
        if (tables.putIfAbsent(table.id(), SplitCatalogs.withoutRows(table, index)) == null && view != null) {
            view.tables().stream()
                    .flatMap(id -> catalog.findTable(id).stream())
                    .forEach(source -> addSchema(source, source.base(), tables));
        }
    }

    /** Gathers consecutive spans into a split until that is large enough. */
    private static final class Packer {
        private final List<List<RowSpan>> splits = new ArrayList<>();
        private long rows;

        void add(RowSpan span, long spanRows, int splitRows) {
            long cost = spanRows + Math.min(ROWS_PER_SPAN, splitRows / 16);
            if (splits.isEmpty() || rows + cost / 2 > splitRows) {
                splits.add(new ArrayList<>());
                rows = 0;
            }
            splits.get(splits.size() - 1).add(span);
            rows += cost;
        }
    }

    private List<ScanPlan.Split> splits(ScanNode scan, ScanPlan.Division division, boolean workersCanPlan) {
        long rows = CardinalityEstimator.rowsToRead(planned.plan());
        long wanted = division.splitRows() > 0
                ? division.splitRows()
                : Math.min(MOST_SPLIT_ROWS, Math.max(LEAST_SPLIT_ROWS, rows / division.workers() + 1));
        int splitRows = (int) Math.min(Segment.MAX_ROWS, Math.max(wanted, rows / MOST_SPLITS));
        Index index = scan.index();
        Map<Integer, ValueSet> filters = filtersOf(scan);
        Packer ofWorkers = new Packer();
        Packer ofHolder = new Packer();
        for (Partition partition : scan.partitions()) {
            context.cancellation().check();
            List<Rowset> tablet = partition.rowsets(index.id());
            RowSpan.divide(index, partition, filters, splitRows, (span, spanRows) -> {
                boolean isGiven = workersCanPlan
                        && SegmentAccess.allows(
                                context.rights(), catalog, scan.table(), index, tablet, span.rowsetId());
                (isGiven ? ofWorkers : ofHolder).add(span, spanRows, splitRows);
            });
        }
        Map<Long, Resource> resources = new HashMap<>();
        if (division.readsObjects()) {
            context.visible(catalog).storage().resources().forEach(resource -> resources.put(resource.id(), resource));
        }
        List<ScanPlan.Split> splits = new ArrayList<>();
        ofHolder.splits.forEach(spans -> splits.add(ScanPlan.Split.onHolder(LeaseTables.rowsQuery(lease, sql, spans))));
        try (Reservation memory = context.database().budget().reserve("the splits of a query")) {
            for (List<RowSpan> spans : ofWorkers.splits) {
                context.cancellation().check();
                SplitRows content = SplitRows.of(
                        scan.table(), index, partitionsOf(scan, spans), division.readsFiles(), resources::get);
                byte[] encoded = content.encode();
                memory.resize(memory.bytes() + encoded.length);
                splits.add(new ScanPlan.Split(null, encoded));
            }
        }
        return splits;
    }

    private Map<Integer, ValueSet> filtersOf(ScanNode scan) {
        for (Node node = planned.plan(); !(node instanceof ScanNode); node = node.input()) {
            if (node instanceof FilterNode filter && filter.input() instanceof ScanNode) {
                return scan.rangesOf(filter.conjuncts());
            }
        }
        return Map.of();
    }

    /** Returns the partitions that the spans are in, each with only the spans' rows. */
    private static List<Partition> partitionsOf(ScanNode scan, List<RowSpan> spans) {
        Map<Long, List<RowSpan>> byPartition = new LinkedHashMap<>();
        spans.forEach(span -> byPartition
                .computeIfAbsent(span.partitionId(), id -> new ArrayList<>())
                .add(span));
        long indexId = scan.index().id();
        List<Partition> partitions = new ArrayList<>();
        byPartition.forEach((id, own) -> {
            Partition partition = scan.table().findPartition(id).orElseThrow(ScanSplitter::wrongSpans);
            List<Rowset> rowsets = RowSpan.rowsetsOf(scan.index(), partition.rowsets(indexId), own);
            partitions.add(SplitCatalogs.with(partition, Map.of()).withRowsets(indexId, rowsets));
        });
        return partitions;
    }

    /**
     * Returns the operator for a split that the holder computes, which is the whole query if there are no spans. The
     * spans come from the client, but whichever it names, it gets only rows that a query would show.
     */
    Operator operator(List<RowSpan> spans) {
        if (spans.isEmpty()) {
            return LogicalPlan.lower(planned.plan(), context.database().mergers());
        }
        ScanNode scan = divisibleScan();
        if (scan == null) {
            throw wrongSpans();
        }
        return SplitQuery.over(
                planned.plan(),
                partitionsOf(scan, spans).stream()
                        .map(partition -> partition.rowsets(scan.index().id()))
                        .toList(),
                context.database().mergers());
    }

    private static DatabaseException wrongSpans() {
        return ErrorCode.INVALID_ARGUMENT.exception(
                "The split does not fit the query's plan, as when the user's rights have changed; start the job again");
    }
}
