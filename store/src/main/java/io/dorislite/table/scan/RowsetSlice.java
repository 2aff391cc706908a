package io.dorislite.table.scan;

import io.dorislite.catalog.Rowset;
import io.dorislite.segment.Segment;
import io.dorislite.segment.page.RowRanges;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Consecutive rows of a rowset, from {@code from} to just before {@code to}.
 *
 * @param marks the live rows if {@code marksAreLive}, which is chosen when most rows are deleted; else the deleted rows
 */
public record RowsetSlice(Segment segment, RoaringBitmap marks, boolean marksAreLive, int from, int to) {
    static List<RowsetSlice> of(Rowset rowset, RowRanges ranges) {
        Segment segment = rowset.segment();
        RowRanges live = fromFirstToLastLive(rowset);
        boolean sparse = rowset.liveRows() < live.rows() / 2 + live.rows() % 2;
        return sparse
                ? ofRows(segment, RoaringBitmap.flip(rowset.deleted(), 0L, segment.rows()), ranges)
                : of(segment, rowset.deleted(), false, ranges.intersect(live));
    }

    /** Returns a rowset's rows without the deleted ones at either end, of which a {@link RowSpan} leaves many. */
    static RowRanges fromFirstToLastLive(Rowset rowset) {
        int rows = rowset.segment().rows();
        RoaringBitmap deleted = rowset.deleted();
        int from = deleted.contains(0) ? (int) deleted.nextAbsentValue(0) : 0;
        return RowRanges.of(from, deleted.contains(rows - 1) ? (int) deleted.previousAbsentValue(rows - 1) + 1 : rows);
    }

    /** Returns slices of only the listed rows. This is efficient when they are a minority of the segment. */
    static List<RowsetSlice> ofRows(Segment segment, RoaringBitmap rows, RowRanges ranges) {
        return of(segment, rows, true, ranges);
    }

    private static List<RowsetSlice> of(Segment segment, RoaringBitmap marks, boolean marksAreLive, RowRanges ranges) {
        List<RowsetSlice> slices = new ArrayList<>();
        for (int range = 0; range < ranges.size(); range++) {
            slices.add(new RowsetSlice(segment, marks, marksAreLive, ranges.from(range), ranges.to(range)));
        }
        return slices;
    }

    public static List<RowsetSlice> ofAll(List<Rowset> rowsets) {
        return rowsets.stream().flatMap(rowset -> of(rowset).stream()).toList();
    }

    public static List<RowsetSlice> of(Rowset rowset) {
        return of(rowset, RowRanges.of(0, rowset.segment().rows()));
    }

    /** Returns an upper bound on the live rows, which is exact if {@code marksAreLive}. */
    int rows() {
        return from >= to ? 0 : marksAreLive ? (int) marks.rangeCardinality(from, to) : to - from;
    }

    /** Returns the intersection with a range of rows, which may be empty. */
    RowsetSlice within(int start, int end) {
        return new RowsetSlice(segment, marks, marksAreLive, Math.max(from, start), Math.min(to, end));
    }
}
