package io.dorislite.table.scan;

import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Rowset;
import io.dorislite.error.ErrorCode;
import io.dorislite.segment.ColumnReader;
import io.dorislite.segment.KeySeeker;
import io.dorislite.segment.Segment;
import io.dorislite.segment.StoredColumn;
import io.dorislite.segment.page.RowRanges;
import io.dorislite.type.value.ValueSet;
import io.dorislite.vector.FlatVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * A part of a tablet that can be scanned without the rest: one rowset's rows from {@code from} to just before {@code
 * to}. In an aggregate index those rows only mark a range of keys, and the span has that range of every rowset, so that
 * the rows of a key are never parted. The range has no lower or upper bound where it reaches that end of its rowset.
 */
public record RowSpan(long partitionId, long rowsetId, int from, int to) {
    /**
     * Divides the rows of a tablet that may pass the filters into spans of about {@code spanRows} rows, and passes on
     * each with an estimate of its rows.
     */
    public static void divide(
            Index index,
            Partition partition,
            Map<Integer, ValueSet> filters,
            int spanRows,
            ObjLongConsumer<RowSpan> spans) {
        Pruner pruner = new Pruner(index, filters);
        List<Rowset> tablet = partition.rowsets(index.id());
        boolean merges = merges(index, tablet);
        List<RowRanges> matching = tablet.stream()
                .map(rowset -> rowset.liveRows() == 0 ? new RowRanges() : pruner.ranges(rowset.segment(), merges))
                .toList();
        if (!merges) {
            for (int i = 0; i < tablet.size(); i++) {
                for (Piece piece : cut(matching.get(i), spanRows)) {
                    spans.accept(new RowSpan(partition.id(), tablet.get(i).id(), piece.from, piece.to), piece.rows);
                }
            }
            return;
        }
        int largest = 0;
        long total = 0;
        for (int i = 0; i < tablet.size(); i++) {
            total += matching.get(i).rows();
            largest = matching.get(i).rows() > matching.get(largest).rows() ? i : largest;
        }
        if (total > 0) {
            Segment guide = tablet.get(largest).segment();
            long guideRows = matching.get(largest).rows();
            List<Piece> pieces = cut(matching.get(largest), (int) Math.max(1, spanRows * guideRows / total));
            for (int i = 0; i < pieces.size(); i++) {
                int from = i == 0 ? 0 : pieces.get(i).from;
                int to = i == pieces.size() - 1 ? guide.rows() : pieces.get(i + 1).from;
                spans.accept(new RowSpan(partition.id(), guide.id(), from, to), pieces.get(i).rows * total / guideRows);
            }
        }
    }

    private static boolean merges(Index index, List<Rowset> tablet) {
        return index.model() == KeyModel.AGGREGATE && tablet.size() > 1;
    }

    /** Consecutive rows of a segment, and how many of them the scan reads. */
    private record Piece(int from, int to, int rows) {}

    /** Large pieces end where a page does, so that no page is decoded twice. */
    private static List<Piece> cut(RowRanges ranges, int pieceRows) {
        int alignment = Math.min(Segment.PAGE_ROWS, Integer.highestOneBit(pieceRows));
        List<Piece> pieces = new ArrayList<>();
        int start = 0;
        int rows = 0;
        for (int range = 0; range < ranges.size(); range++) {
            for (int at = ranges.from(range); at < ranges.to(range); ) {
                start = rows == 0 ? at : start;
                int end = (int) Math.min(ranges.to(range), (((long) at + pieceRows - rows - 1) | (alignment - 1)) + 1);
                rows += end - at;
                at = end;
                if (rows >= pieceRows || at == ranges.to(ranges.size() - 1)) {
                    pieces.add(new Piece(start, end, rows));
                    rows = 0;
                }
            }
        }
        return pieces;
    }

    /** Returns the rowsets that have rows in these spans of one tablet, oldest first, with all other rows deleted. */
    public static List<Rowset> rowsetsOf(Index index, List<Rowset> tablet, List<RowSpan> spans) {
        Map<Long, RoaringBitmap> kept = new HashMap<>();
        for (RowSpan span : spans) {
            Segment guide = tablet.stream()
                    .map(Rowset::segment)
                    .filter(segment -> segment.id() == span.rowsetId
                            && 0 <= span.from
                            && span.from < span.to
                            && span.to <= segment.rows())
                    .findFirst()
                    .orElseThrow(() -> ErrorCode.INVALID_ARGUMENT.exception("`" + index.name() + "` has no " + span));
            for (Segment segment :
                    merges(index, tablet) ? tablet.stream().map(Rowset::segment).toList() : List.of(guide)) {
                kept.computeIfAbsent(segment.id(), id -> new RoaringBitmap())
                        .add(rowOfKey(index, segment, guide, span.from), rowOfKey(index, segment, guide, span.to));
            }
        }
        List<Rowset> rowsets = new ArrayList<>();
        for (Rowset rowset : tablet) {
            RoaringBitmap rows =
                    RoaringBitmap.andNot(kept.getOrDefault(rowset.id(), new RoaringBitmap()), rowset.deleted());
            if (!rows.isEmpty()) {
                Rowset part = rowset.only(rows);
                part.deleted().runOptimize();
                rowsets.add(part);
            }
        }
        return rowsets;
    }

    /** Returns the first row of a segment whose key is not below that of the guide's row. */
    private static long rowOfKey(Index index, Segment segment, Segment guide, int row) {
        if (segment.id() == guide.id() || row == 0) {
            return row;
        }
        if (row == guide.rows()) {
            return segment.rows();
        }
        List<StoredColumn> keys = index.storedKeys();
        FlatVector[] key = new FlatVector[keys.size()];
        Arrays.setAll(
                key,
                i -> new ColumnReader(keys.get(i)).read(guide, row, null, 1).flat());
        return new KeySeeker(segment, keys).seek(key, 0, key.length, false);
    }
}
