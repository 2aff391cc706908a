package io.dorislite.exec.join;

import io.dorislite.exec.QueryContext;
import io.dorislite.exec.eval.ExpressionProgram;
import io.dorislite.exec.eval.Gatherer;
import io.dorislite.exec.eval.RowFilter;
import io.dorislite.jit.NoInline;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Selection;
import io.dorislite.vector.Vector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thread's probe of a {@link JoinHashTable}. For each probe batch it walks the chains in rounds of about one batch of pairs,
 * so a join that multiplies rows needs no buffer. It then emits the <em>lone</em> probe rows: those that an outer, semi, anti or
 * mark join returns without a partner. The lone build rows come last: see {@link ProbeStreams}.
 */
final class JoinProbe implements BatchStream {
    private static final byte UNMATCHED = 0;
    private static final byte UNKNOWN = 1;
    private static final byte MATCHED = 2;
    /** The strings of a build side this small are emitted as a dictionary, so that later operators process each only once. */
    private static final int MAX_DICTIONARY_ROWS = 1 << 16;

    private static final Batch NO_BATCH = new Batch(new Vector[0], 0);

    /** Carries each probe row's match state from one pass of a {@link BlockHashJoin} to the next. Batches come in order. */
    interface Outcomes {
        void load(byte[] outcomes, int rows);

        /** Whether this is the last pass, so that the outcomes are final. */
        boolean isLast();

        void save(byte[] outcomes, int rows);
    }

    private final HashJoinOperator join;
    private final JoinKind kind;
    private final List<DataType> probeTypes;
    private final JoinHashTable table;
    private final BatchStream input;
    private final ProbeStreams streams;
    private final @Nullable Outcomes carried;
    private final QueryContext context;
    private final JoinIndex.Finder finder;
    private final SearchIndex.@Nullable Cursor search;
    private final RowFilter residual;
    private final @Nullable ExpressionProgram test;
    private final Gatherer gatherer = new Gatherer();
    private final Selection pairs = new Selection();
    private final LongVector marks = new LongVector();

    private Batch batch = NO_BATCH;
    private boolean started;
    private boolean inputEnded;

    /** The page of build rows in which this stream looks for lone rows, as in a right outer join, or -1; and the next to look at. */
    private int lonePage = -1;

    private int loneOffset;

    /**
     * For each row of the probe batch, the next build row to try. The next two arrays say whether the probe row's key is unknown,
     * so that it must try its whole bucket, and whether the row has matched.
     */
    private int[] cursors = {};

    private boolean[] triesAll = {};
    private byte[] outcomes = {};
    /** The probe rows that have build rows left to try. */
    private int[] active = {};

    private int activeCount;
    private @Nullable KeyBuckets buckets;

    /** The row numbers of the candidate pairs now being tested, or of the rows now being emitted without a partner. */
    private int[] probeRows = {};

    private int[] buildRows = {};
    private int[] positions = {};
    private int count;
    private boolean eachProbeRowOnce;

    JoinProbe(
            HashJoinOperator join,
            List<DataType> probeTypes,
            JoinHashTable table,
            BatchStream input,
            ProbeStreams streams,
            @Nullable Outcomes carried,
            QueryContext context) {
        this.carried = carried;
        this.join = join;
        this.probeTypes = probeTypes;
        this.table = table;
        this.input = input;
        this.streams = streams;
        this.context = context;
        kind = join.kind();
        finder = table.index().newFinder();
        search = table.newSearch();
        residual = new RowFilter(join.residual());
        test = join.test() == null ? null : new ExpressionProgram(List.of(join.test()));
    }

    @Override
    public @Nullable Batch next() {
        if (!started) {
            started = true;
            streams.start();
        }
        while (!inputEnded) {
            context.cancellation().check();
            if (activeCount > 0) {
                NoInline.run(this::matchRound);
                if (kind.givesPairs() && count > 0) {
                    return output(true, true);
                }
            } else if (batch.rows() > 0) {
                Batch alone = listLoneProbeRows() ? output(true, false) : null;
                batch = NO_BATCH;
                if (alone != null) {
                    return alone;
                }
            } else {
                Batch next = input.next();
                if (next != null) {
                    NoInline.accept(this::startBatch, next);
                } else if (kind.tracksBuildRows()) {
                    inputEnded = true;
                    lonePage = streams.finish() ? streams.takePage() : -1;
                } else {
                    return null; // In an ordered pipeline, another morsel may follow.
                }
            }
        }
        return listLoneBuildRows() ? output(false, true) : null;
    }

    private void startBatch(Batch next) {
        batch = next;
        int rows = next.rows();
        if (cursors.length < rows) {
            int capacity = Math.max(rows, 2 * cursors.length);
            cursors = new int[capacity];
            triesAll = new boolean[capacity];
            outcomes = new byte[capacity];
            active = new int[capacity];
        }
        Vector[] keys = new Vector[join.keys().size()];
        Arrays.setAll(keys, i -> next.column(join.keys().get(i).probeColumn()));
        if (search != null) {
            search.start(next, cursors);
            Arrays.setAll(cursors, row -> row < rows ? idOf(cursors[row]) : JoinHashTable.END);
        } else {
            NoInline.run(() -> finder.find(keys, rows, cursors));
            if (join.mayHaveUnknownKeys()) {
                addUnknownKeys(keys, rows);
            }
        }
        Arrays.fill(outcomes, 0, rows, UNMATCHED);
        if (carried != null) {
            carried.load(outcomes, rows);
        }
        int found = 0;
        for (int row = 0; row < rows; row++) {
            active[found] = row;
            found += ~cursors[row] >>> 31;
        }
        activeCount = found;
    }

    /**
     * Adds the candidates that a lookup by key misses, because a key is unknown: NULL under IN, or an error. A probe row with
     * such a key tries every build row of its bucket. One whose key was not found still tries the bucket's rows with unknown
     * keys.
     */
    private void addUnknownKeys(Vector[] keys, int rows) {
        int failedColumn = join.failedKeys().probeColumn();
        Vector failed = failedColumn < 0 ? null : batch.column(failedColumn).flat();
        boolean anyUnknown = false;
        for (int row = 0; row < rows; row++) {
            triesAll[row] = (test != null && table.hasUnmatchableKey(keys, row))
                    || (failed != null && HashJoinOperator.FailedKeys.marks(failed, row));
            anyUnknown |= triesAll[row];
        }
        if (anyUnknown || table.hasTails()) {
            buckets = table.buckets();
            int[] bucketOf = buckets.bucketsOf(key -> batch.column(key.probeColumn()), rows);
            for (int row = 0; row < rows; row++) {
                if (triesAll[row]) {
                    cursors[row] = buckets.first(bucketOf[row]);
                } else if (cursors[row] == JoinHashTable.END) {
                    cursors[row] = table.tailOf(bucketOf[row]);
                }
            }
        }
    }

    private void matchRound() {
        if (table.skipsMatched() && search == null && buckets == null) {
            for (int i = 0; i < activeCount; i++) {
                cursors[active[i]] = table.firstUnmatched(cursors[active[i]]);
            }
            retireProbeRows();
            if (activeCount == 0) {
                return;
            }
        }
        listPairs();
        if (!join.residual().isEmpty()) {
            NoInline.run(this::applyResidual);
        }
        if (test != null) {
            recordTest(test);
        } else if (kind != JoinKind.INNER) {
            for (int i = 0; i < count; i++) {
                outcomes[probeRows[i]] = MATCHED;
            }
        }
        if (kind.tracksBuildRows()) {
            for (int i = 0; i < count; i++) {
                table.setMatched(buildRows[i]);
            }
        }
        retireProbeRows();
    }

    /** Takes the next few build rows of each active probe row's chain. */
    private void listPairs() {
        if (search == null && buckets == null && !table.index().hasLinks()) {
            listOnlyPairs();
            return;
        }
        boolean firstMatchSettles = stopsAtFirstMatch() && join.residual().isEmpty() && test == null;
        int quota =
                firstMatchSettles ? 1 : Math.max(1, Math.min(table.rows().rows(), context.batchRows() / activeCount));
        makeRoom(quota * activeCount);
        int listed = 0;
        for (int i = 0; i < activeCount; i++) {
            int probeRow = active[i];
            int buildRow = cursors[probeRow];
            int left = quota;
            do {
                probeRows[listed] = probeRow;
                buildRows[listed++] = buildRow;
                buildRow = candidateAfter(buildRow, probeRow);
            } while (--left > 0 && buildRow != JoinHashTable.END);
            cursors[probeRow] = buildRow;
        }
        count = listed;
        eachProbeRowOnce = listed == activeCount && listed == batch.rows();
    }

    /** Lists the pairs where the build keys are unique, which saves reading a link for each. */
    private void listOnlyPairs() {
        count = activeCount;
        makeRoom(count);
        System.arraycopy(active, 0, probeRows, 0, count);
        for (int i = 0; i < count; i++) {
            buildRows[i] = cursors[active[i]];
        }
        eachProbeRowOnce = count == batch.rows();
        activeCount = 0;
    }

    private int candidateAfter(int buildRow, int probeRow) {
        if (search != null) {
            return idOf(search.next(probeRow));
        }
        return buckets != null && triesAll[probeRow]
                ? buckets.next(buildRow)
                : table.index().next(buildRow);
    }

    /** A search gives the positions of build rows. */
    private int idOf(int position) {
        return position == JoinHashTable.END ? position : table.rows().idAt(position);
    }

    private void applyResidual() {
        pairs.selectAll(count);
        residual.narrow(pairs, column -> {
            dropFailedPairs();
            return column(column, true, true);
        });
        dropFailedPairs();
    }

    private void dropFailedPairs() {
        if (!pairs.isAll()) {
            int[] kept = pairs.rows();
            count = pairs.count();
            for (int i = 0; i < count; i++) {
                probeRows[i] = probeRows[kept[i]];
                buildRows[i] = buildRows[kept[i]];
            }
            pairs.selectAll(count);
            eachProbeRowOnce = false;
        }
    }

    private void recordTest(ExpressionProgram program) {
        if (count > 0) {
            LongVector results = (LongVector) program.run(column -> column(column, true, true), count)[0].flat();
            for (int i = 0; i < count; i++) {
                byte outcome = results.isNull(i) ? UNKNOWN : results.values()[i] == 1 ? MATCHED : UNMATCHED;
                outcomes[probeRows[i]] = (byte) Math.max(outcomes[probeRows[i]], outcome);
            }
        }
    }

    private void retireProbeRows() {
        boolean stops = stopsAtFirstMatch();
        int left = 0;
        for (int i = 0; i < activeCount; i++) {
            int row = active[i];
            if (cursors[row] != JoinHashTable.END && !(stops && isSettled(row))) {
                active[left++] = row;
            }
        }
        activeCount = left;
    }

    /**
     * Whether a probe row need try no more build rows: it has matched, or its IN test is already UNKNOWN and only pairs with a
     * NULL key remain, which are never TRUE.
     */
    private boolean isSettled(int row) {
        return outcomes[row] == MATCHED
                || (outcomes[row] == UNKNOWN && (triesAll[row] || table.isInNullTail(cursors[row])));
    }

    private boolean stopsAtFirstMatch() {
        return kind == JoinKind.PROBE_SEMI || kind == JoinKind.PROBE_ANTI || kind == JoinKind.MARK;
    }

    private boolean listLoneProbeRows() {
        if (!kind.givesLoneProbeRows()) {
            return false;
        }
        if (carried != null && !carried.isLast()) {
            carried.save(outcomes, batch.rows());
            return false;
        }
        byte required = kind == JoinKind.PROBE_SEMI ? MATCHED : UNMATCHED;
        makeRoom(batch.rows());
        count = 0;
        for (int row = 0; row < batch.rows(); row++) {
            probeRows[count] = row;
            count += (kind == JoinKind.MARK || outcomes[row] == required) ? 1 : 0;
        }
        eachProbeRowOnce = count == batch.rows();
        return count > 0;
    }

    private boolean listLoneBuildRows() {
        count = 0;
        while (lonePage >= 0 && count == 0) {
            context.cancellation().check();
            boolean[] matched = table.matchedIn(lonePage);
            makeRoom(Math.min(matched.length, context.batchRows()));
            for (; loneOffset < matched.length && count < context.batchRows(); loneOffset++) {
                if (matched[loneOffset] == (kind == JoinKind.BUILD_SEMI)) {
                    buildRows[count++] = BuildRows.id(lonePage, loneOffset);
                }
            }
            if (loneOffset == matched.length) {
                lonePage = streams.takePage();
                loneOffset = 0;
            }
        }
        return count > 0;
    }

    private void makeRoom(int rows) {
        if (probeRows.length < rows) {
            probeRows = new int[Math.max(rows, 2 * probeRows.length)];
            buildRows = new int[probeRows.length];
            positions = new int[probeRows.length];
        }
    }

    private Batch output(boolean hasProbeRows, boolean hasBuildRows) {
        Vector[] columns = new Vector[join.outputs().size()];
        Arrays.setAll(columns, i -> column(join.outputs().get(i), hasProbeRows, hasBuildRows));
        return new Batch(columns, count);
    }

    private Vector column(int column, boolean hasProbeRows, boolean hasBuildRows) {
        int buildColumn = column - probeTypes.size();
        if (buildColumn < 0) {
            if (!hasProbeRows) {
                return gatherer.repeat(column, probeTypes.get(column).layout(), null, count);
            }
            return eachProbeRowOnce
                    ? batch.column(column)
                    : gatherer.gather(column, batch.column(column), probeRows, count);
        }
        BuildRows rows = table.rows();
        if (buildColumn == rows.types().size()) {
            return marks();
        }
        Layout layout = rows.types().get(buildColumn).layout();
        if (!hasBuildRows) {
            return gatherer.repeat(column, layout, null, count);
        }
        FlatVector whole = table.concatenated(buildColumn);
        if (whole == null) {
            return gatherer.gather(column, rows.column(buildColumn), buildRows, count);
        }
        NoInline.accept(this::findPositions, rows);
        return (layout == Layout.BYTES && rows.rows() <= MAX_DICTIONARY_ROWS)
                ? gatherer.refer(column, whole, positions, count)
                : gatherer.gather(column, whole, positions, count);
    }

    private void findPositions(BuildRows rows) {
        for (int i = 0; i < count; i++) {
            positions[i] = rows.positionOf(buildRows[i]);
        }
    }

    private Vector marks() {
        marks.reset(count);
        for (int row = 0; row < count; row++) {
            marks.values()[row] = outcomes[row] == MATCHED ? 1 : 0;
            if (outcomes[row] == UNKNOWN) {
                marks.setNull(row);
            }
        }
        return marks;
    }
}
