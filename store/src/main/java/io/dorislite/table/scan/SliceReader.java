package io.dorislite.table.scan;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Index;
import io.dorislite.jit.NoInline;
import io.dorislite.segment.ColumnReader;
import io.dorislite.segment.Segment;
import io.dorislite.table.RowId;
import io.dorislite.type.Layout;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Selection;
import io.dorislite.vector.Vector;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;

/** Reads slices of rowsets in stored order, with no merging, and skips deleted rows. */
public final class SliceReader implements BlockReader {
    /**
     * If at most one row in this many is live, a block gathers its rows from several pages. Otherwise a block stays
     * within one page, so that its strings remain dictionary-encoded.
     */
    private static final int SCATTERED_SPACING = 32;

    private static final int[] NO_CUTS = {};

    private final Index index;
    private final int[] columnIds;
    private final int blockRows;
    private final @Nullable ColumnReader[] readers;
    private final LongVector rowIds = new LongVector();

    private Iterator<RowsetSlice> slices = Collections.emptyIterator();
    private @Nullable RowsetSlice slice;
    private @Nullable PeekableIntIterator marks;
    private int[] cuts = NO_CUTS;
    private int start;
    private int end;
    private boolean scattered;
    private int[] liveRows = {};
    private int[] selectedRows = {};

    SliceReader(Index index, int[] columnIds, int blockRows) {
        this.index = index;
        this.columnIds = columnIds;
        this.blockRows = Math.min(blockRows, Segment.BLOCK_ROWS);
        readers = new ColumnReader[columnIds.length];
    }

    /** Passes the live rows of the slices to {@code action}, a block at a time. The vectors are then reused. */
    public static void forEachBlock(
            Index index, int[] columnIds, List<RowsetSlice> slices, ObjIntConsumer<FlatVector[]> action) {
        SliceReader reader = new SliceReader(index, columnIds, Segment.BLOCK_ROWS);
        Selection selection = new Selection();
        reader.open(slices);
        while (reader.next(selection)) {
            FlatVector[] columns = new FlatVector[columnIds.length];
            Arrays.setAll(columns, column -> reader.read(column, selection).flat());
            action.accept(columns, selection.count());
        }
    }

    void open(List<RowsetSlice> newSlices) {
        slices = newSlices.iterator();
        slice = null;
    }

    @Override
    public boolean next(Selection selection) {
        do {
            if (slice == null || end == slice.to()) {
                if (!slices.hasNext()) {
                    return false;
                }
                slice = slices.next();
                end = slice.from();
                NoInline.accept(this::findCuts, slice.segment());
                scattered = slice.marksAreLive() && slice.rows() < (slice.to() - slice.from()) / SCATTERED_SPACING;
                marks = slice.marks().getIntIterator();
                marks.advanceIfNeeded(end);
            }
            if (slice.marksAreLive()) {
                listLive(slice, requireNonNull(marks), selection);
            } else {
                skipDeleted(slice, requireNonNull(marks), selection);
            }
        } while (selection.count() == 0);
        return true;
    }

    /**
     * Finds the rows at which a block must end early. A whole block of long values might not fit in memory, so it
     * ends where a page of those values ends.
     */
    private void findCuts(Segment segment) {
        int[] all = NO_CUTS;
        for (int columnId : columnIds) {
            if (columnId != Scan.ROW_ID && index.columnWithId(columnId).type().layout() == Layout.BYTES) {
                int[] own = segment.pageStartsWithinBlocks(index.stored(columnId));
                if (own.length > 0) {
                    all = IntStream.concat(Arrays.stream(all), Arrays.stream(own))
                            .sorted()
                            .distinct()
                            .toArray();
                }
            }
        }
        cuts = all;
    }

    /** Returns the row before which the block that begins at {@link #start} must end. */
    private int limitIn(RowsetSlice current) {
        int found = Arrays.binarySearch(cuts, start + 1);
        int next = found >= 0 ? found : ~found;
        return next < cuts.length ? Math.min(current.to(), cuts[next]) : current.to();
    }

    /** Forms a block of the next live rows, which need not be consecutive. */
    private void listLive(RowsetSlice current, PeekableIntIterator live, Selection selection) {
        if (liveRows.length < blockRows) {
            liveRows = new int[blockRows];
            selectedRows = new int[blockRows];
        }
        start = nextMark(live, current.to());
        int limit = scattered ? limitIn(current) : Math.min(limitIn(current), (start | (Segment.PAGE_ROWS - 1)) + 1);
        int count = 0;
        while (count < blockRows && nextMark(live, limit) < limit) {
            liveRows[count++] = live.next() - start;
        }
        end = nextMark(live, current.to());
        selection.selectAll(count);
    }

    /** Forms a block of the next consecutive rows, and selects those that are not deleted. */
    private void skipDeleted(RowsetSlice current, PeekableIntIterator deleted, Selection selection) {
        start = end;
        end = Math.min(limitIn(current), Math.min(start + blockRows, (start | (Segment.BLOCK_ROWS - 1)) + 1));
        selection.selectAll(end - start);
        if (nextMark(deleted, end) < end) {
            selection.keep(0);
            for (int row = start; row < end; ) {
                int gap = nextMark(deleted, end) < end ? deleted.next() : end;
                selection.addRun(row - start, gap - row);
                row = gap + 1;
            }
        }
    }

    private static int nextMark(PeekableIntIterator rows, int limit) {
        return rows.hasNext() ? Math.min(rows.peekNext(), limit) : limit;
    }

    /** Returns the selected rows as offsets from {@link #start}. */
    private int[] offsets(Selection selection) {
        if (!requireNonNull(slice).marksAreLive()) {
            return selection.rows();
        }
        if (selection.isAll()) {
            return liveRows;
        }
        int[] places = selection.rows();
        for (int i = 0; i < selection.count(); i++) {
            selectedRows[i] = liveRows[places[i]];
        }
        return selectedRows;
    }

    @Override
    public Vector read(int column, Selection selection) {
        Segment segment = requireNonNull(slice).segment();
        int columnId = columnIds[column];
        if (columnId == Scan.ROW_ID) {
            return readRowIds(segment, selection);
        }
        ColumnReader reader = readers[column];
        if (reader == null) {
            reader = new ColumnReader(index.stored(columnId));
            readers[column] = reader;
        }
        boolean consecutive = selection.isAll() && !slice.marksAreLive();
        return reader.read(segment, start, consecutive ? null : offsets(selection), selection.count());
    }

    private Vector readRowIds(Segment segment, Selection selection) {
        rowIds.reset(selection.count());
        long[] ids = rowIds.values();
        int[] rows = offsets(selection);
        for (int i = 0; i < selection.count(); i++) {
            ids[i] = RowId.of(segment.id(), start + rows[i]);
        }
        return rowIds;
    }
}
