package io.dorislite.segment;

import io.dorislite.io.ByteRange;
import io.dorislite.segment.page.ColumnMetadata;
import io.dorislite.segment.page.Part;
import io.dorislite.segment.variant.PathIndex;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Chooses which parts of a cold segment (one in object storage) stay on local disk, and which are prefetched. */
public final class ColdParts {
    /**
     * Two requested ranges are fetched in one request if the gap between them is at most 1/400 of the segment, clamped
     * to {@link #LEAST_GAP_BYTES} and {@link #MOST_GAP_BYTES}. Such a gap holds the pages of other columns.
     */
    private static final int GAP_DIVISOR = 400;

    private static final int LEAST_GAP_BYTES = 16 << 10;
    private static final int MOST_GAP_BYTES = 1 << 20;

    /**
     * How far to read ahead from a page that no scan has prefetched. A larger amount is used once the reads prove
     * sequential.
     */
    private static final int RANDOM_AHEAD_BYTES = 128 << 10;

    private static final int SEQUENTIAL_AHEAD_BYTES = 4 << 20;

    /** How much of its end is fetched at once from a segment whose metadata is not kept locally. */
    private static final int METADATA_BYTES = 256 << 10;

    private ColdParts() {}

    /** The ranges that planning and zone-map pruning read: the footer, the directory and all column metadata. */
    public static List<ByteRange> metadata(Segment segment) {
        List<ByteRange> ranges = new ArrayList<>(segment.directoryRanges());
        for (ColumnDirectory.Entry entry : segment.entries()) {
            ranges.add(range(entry.part()));
            ColumnMetadata column = ColumnMetadata.load(segment, entry.part());
            add(column.extra(ColumnMetadata.Extra.PATH_INDEX), ranges);
            PathIndex.of(segment, column).subColumns().forEach(subColumn -> add(subColumn.metadata(), ranges));
        }
        return ByteRange.coalesce(ranges, 0, Integer.MAX_VALUE);
    }

    /**
     * Adds to {@code parts} the pages that hold a column's rows from {@code from} to just before {@code to}, and the
     * column's dictionary. A VARIANT column is left to {@link #readAhead}, since its parts are known only as it is
     * read.
     *
     * @param only the rows that will be read, or null for all rows of the range
     */
    public static void addPages(
            Segment segment,
            StoredColumn stored,
            int from,
            int to,
            @Nullable RoaringBitmap only,
            Collection<ByteRange> parts) {
        ColumnMetadata column = stored.isVariant() || from >= to ? null : segment.find(stored.id());
        if (column == null) {
            return;
        }
        for (int page = column.pageOf(from); column.firstRow(page) < to; page++) {
            if (only == null || only.intersects((long) column.firstRow(page), column.firstRow(page + 1))) {
                add(column.pages().get(page).part(), parts);
            }
        }
        add(column.extra(ColumnMetadata.Extra.DICTIONARY), parts);
    }

    /** Starts to fetch parts into the file cache, and returns the requests. Returns none if the segment is local. */
    public static List<CompletableFuture<?>> fetch(Segment segment, Collection<ByteRange> parts) {
        SegmentLocation.Remote place = segment.remotePlace();
        if (place == null) {
            return List.of();
        }
        int gap = (int) Math.max(LEAST_GAP_BYTES, Math.min(MOST_GAP_BYTES, segment.bytes() / GAP_DIVISOR));
        return segment.store()
                .cold()
                .fetch(
                        place,
                        parts.stream()
                                .filter(part -> part.offset() >= 0
                                        && part.end() <= segment.bytes()
                                        && !segment.isCached(part.offset()))
                                .filter(part ->
                                        !(place instanceof SegmentLocation.InObject cold) || cold.keptAt(part) < 0)
                                .toList(),
                        gap);
    }

    /** Starts to fetch the end of a segment, which has its footer, its directory and most of its column metadata. */
    static void fetchMetadata(Segment segment) {
        int length = (int) Math.min(segment.bytes(), Math.min(METADATA_BYTES, aheadBytes(segment)));
        fetch(segment, List.of(new ByteRange(segment.bytes() - length, length)));
    }

    public static long aheadBytes(Segment segment) {
        return segment.store().cold().aheadBytes();
    }

    /** If the file cache lacks page {@code first}, fetches that page and the following pages of its column. */
    static void readAhead(Segment segment, SegmentLocation.Remote place, ColumnMetadata column, int first) {
        ColdStore cold = segment.store().cold();
        List<ColumnMetadata.DataPage> pages = column.pages();
        if (cold.has(place, range(pages.get(first).part()))) {
            return;
        }
        boolean inOrder =
                first > 0 && cold.has(place, range(pages.get(first - 1).part()));
        long room = Math.min(cold.aheadBytes(), inOrder ? SEQUENTIAL_AHEAD_BYTES : RANDOM_AHEAD_BYTES);
        List<ByteRange> parts = new ArrayList<>();
        for (int page = first; page < pages.size() && room > 0; page++) {
            add(pages.get(page).part(), parts);
            room -= pages.get(page).part().length();
        }
        add(column.extra(ColumnMetadata.Extra.DICTIONARY), parts);
        fetch(segment, parts);
    }

    private static void add(Part part, Collection<ByteRange> parts) {
        if (part.length() > 0) {
            parts.add(range(part));
        }
    }

    static ByteRange range(Part part) {
        return new ByteRange(part.offset(), part.length());
    }
}
