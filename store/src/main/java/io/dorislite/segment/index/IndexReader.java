package io.dorislite.segment.index;

import io.dorislite.segment.page.ColumnMetadata;
import io.dorislite.segment.page.DistinctSketch;
import io.dorislite.segment.page.Part;
import io.dorislite.segment.page.PartReader;
import io.dorislite.segment.page.RowRanges;
import io.dorislite.type.value.ValueSet;
import io.dorislite.vector.FlatVector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Searches the Bloom filters and the bitmap index of one column in one segment. The column may have neither. */
public final class IndexReader {
    /** Merging one bitmap takes about as long as testing this many rows directly. */
    private static final int ROWS_PER_BITMAP = 32;

    private final PartReader segment;
    private final ColumnMetadata column;

    public IndexReader(PartReader segment, ColumnMetadata column) {
        this.segment = segment;
        this.column = column;
    }

    /** Narrows the ranges to the pages that may hold one of the payloads or, with {@code includesNull}, a NULL. */
    public RowRanges passingBloomFilters(RowRanges ranges, List<Object> payloads, boolean includesNull) {
        List<ColumnMetadata.DataPage> filters = parts(ColumnMetadata.Extra.BLOOM_FILTERS);
        if (filters.isEmpty()) {
            return ranges;
        }
        if (filters.size() != column.pages().size()) {
            throw segment.damage("a column of segment " + segment.id() + " lacks bloom filters for some pages");
        }
        FlatVector values = FlatVector.create(column.layout());
        payloads.forEach(values::appendPayload);
        long[] hashes = IntStream.range(0, values.size())
                .mapToLong(row -> DistinctSketch.hash(values, row))
                .toArray();
        if (ranges.size() > 0) {
            segment.prefetch(
                    filters
                            .subList(column.pageOf(ranges.from(0)), column.pageOf(ranges.to(ranges.size() - 1) - 1) + 1)
                            .stream()
                            .map(ColumnMetadata.DataPage::part));
        }
        RowRanges passing = new RowRanges();
        int page = 0;
        for (int range = 0; range < ranges.size(); range++) {
            for (page = Math.max(page, column.pageOf(ranges.from(range)));
                    column.firstRow(page) < ranges.to(range);
                    page++) {
                ColumnMetadata.DataPage listed = filters.get(page);
                if ((includesNull && listed.zoneMap().nulls() > 0)
                        || Arrays.stream(hashes).anyMatch(filter(listed)::mayHold)) {
                    passing.add(column.firstRow(page), column.firstRow(page + 1));
                }
            }
        }
        return ranges.intersect(passing);
    }

    /**
     * Returns exactly the rows whose value is in the set. Returns null if the column has no bitmap index, or if testing
     * {@code candidates} rows directly is cheaper.
     */
    public @Nullable RoaringBitmap rowsWith(ValueSet set, int candidates) {
        List<ColumnMetadata.DataPage> blocks = parts(ColumnMetadata.Extra.BITMAP_INDEX);
        long sureBitmaps = blocks.stream()
                .filter(block -> block.zoneMap().isWithin(set))
                .mapToLong(block -> block.zoneMap().rows())
                .sum();
        if (blocks.isEmpty() || sureBitmaps > candidates / ROWS_PER_BITMAP) {
            return null;
        }
        segment.prefetch(
                blocks.stream().filter(block -> block.zoneMap().overlaps(set)).map(ColumnMetadata.DataPage::part));
        RoaringBitmap found = new RoaringBitmap();
        for (ColumnMetadata.DataPage listed : blocks) {
            if (listed.zoneMap().overlaps(set)) {
                block(listed).addRowsWith(set, segment, found);
            }
        }
        return found;
    }

    public void verify() {
        parts(ColumnMetadata.Extra.BLOOM_FILTERS).forEach(this::filter);
        parts(ColumnMetadata.Extra.BITMAP_INDEX).forEach(this::block);
    }

    /** The stored size of an index: its directory and all the parts that the directory lists. */
    public long bytes(ColumnMetadata.Extra index) {
        return column.extra(index).length()
                + parts(index).stream()
                        .mapToLong(listed -> listed.part().length())
                        .sum();
    }

    private List<ColumnMetadata.DataPage> parts(ColumnMetadata.Extra index) {
        Part list = column.extras().get(index);
        return list == null
                ? List.of()
                : segment.load(list, IndexParts.class, in -> IndexParts.read(in, column.layout()))
                        .parts();
    }

    private BloomFilter filter(ColumnMetadata.DataPage listed) {
        return segment.load(listed.part(), BloomFilter.class, BloomFilter::read);
    }

    private BitmapBlock block(ColumnMetadata.DataPage listed) {
        return segment.load(listed.part(), BitmapBlock.class, in -> new BitmapBlock(in, column.layout()));
    }
}
