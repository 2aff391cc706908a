package io.dorislite.table.scan;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Rowset;
import io.dorislite.segment.KeySeeker;
import io.dorislite.segment.Segment;
import io.dorislite.segment.StoredColumn;
import io.dorislite.segment.index.IndexReader;
import io.dorislite.segment.page.RowRanges;
import io.dorislite.type.value.ValueSet;
import io.dorislite.vector.FlatVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Data skipping for one scan: narrows a rowset to the rows that may pass the filters, using zone maps, a search on the
 * sort key's prefix, Bloom filters and bitmap indexes, in that order. Thread-safe.
 */
final class Pruner {
    private static final int MAX_KEY_RANGES = 256;

    /** With more probe values than this, nearly every page would pass its Bloom filter by chance. */
    private static final int MAX_BLOOM_PROBES = 256;

    /** The rows to read: those that are within the ranges and live in the rowset. */
    record Pruned(Rowset rowset, RowRanges ranges) {
        List<RowsetSlice> slices() {
            return RowsetSlice.of(rowset, ranges);
        }
    }

    private record Filter(StoredColumn column, int position, ValueSet set) {}

    private final Index index;
    private final Map<Integer, ValueSet> filters;

    /**
     * One end of a key range: the position just before, or just {@code after}, all keys with a given prefix. The prefix
     * has {@code length} columns, and its values are in row {@code row} of {@link #ends}.
     */
    private record KeyEnd(int row, int length, boolean after) {}

    private record KeyRange(KeyEnd low, KeyEnd high) {}

    private final List<KeyRange> keyRanges = new ArrayList<>();
    private final List<List<ValueSet.Range>> prefix = new ArrayList<>();
    private final FlatVector[] ends;
    private final int[] prefixIds;
    private final List<Filter> columnFilters = new ArrayList<>();
    private final Map<Segment, RowRanges> keyMatches = new ConcurrentHashMap<>(2);

    Pruner(Index index, Map<Integer, ValueSet> filters) {
        this.index = index;
        this.filters = Map.copyOf(filters);
        for (Map.Entry<Integer, ValueSet> filter : filters.entrySet()) {
            int columnId = filter.getKey();
            ValueSet set = filter.getValue();
            if (columnId != Scan.ROW_ID && !set.isAll()) {
                columnFilters.add(new Filter(index.stored(columnId), index.positionOfId(columnId), set));
            }
        }
        int combinations = 1;
        for (Column key : index.keys()) {
            ValueSet set = filters.getOrDefault(key.id(), ValueSet.ALL);
            if (set.isAll()) {
                break;
            }
            List<ValueSet.Range> ranges = set.ranges();
            if (ranges.size() > 1 && ranges.size() > MAX_KEY_RANGES / combinations) {
                ValueSet.Range first = ranges.get(0);
                ValueSet.Range last = ranges.get(ranges.size() - 1);
                ranges =
                        List.of(new ValueSet.Range(first.low(), first.lowIncluded(), last.high(), last.highIncluded()));
            }
            boolean nextIsFiltered = prefix.size() + 1 < index.keyCount()
                    && filters.containsKey(index.keys().get(prefix.size() + 1).id());
            if (nextIsFiltered) {
                ranges = asPointsIfFew(ranges, MAX_KEY_RANGES / combinations);
            }
            prefix.add(ranges);
            combinations *= Math.max(1, ranges.size() + (set.hasNull() ? 1 : 0));
            if (!arePoints(ranges) || combinations > MAX_KEY_RANGES) {
                break;
            }
        }
        ends = new FlatVector[prefix.size()];
        prefixIds = new int[prefix.size()];
        for (int i = 0; i < ends.length; i++) {
            Column key = index.columns().get(i);
            ends[i] = FlatVector.create(key.type().layout());
            prefixIds[i] = key.id();
        }
        if (!prefix.isEmpty()) {
            listKeyRanges(new Object[prefix.size()], 0);
        }
    }

    Map<Integer, ValueSet> filters() {
        return filters;
    }

    private static boolean arePoints(List<ValueSet.Range> ranges) {
        for (ValueSet.Range range : ranges) {
            if (!range.isPoint()) {
                return false;
            }
        }
        return true;
    }

    /**
     * Expands short integer ranges to single values, as {@code BETWEEN 1 AND 3} to {@code IN (1, 2, 3)}. A Bloom filter
     * can test only single values, and a key search can go on to the next key column only after one.
     */
    private static List<ValueSet.Range> asPointsIfFew(List<ValueSet.Range> ranges, int most) {
        List<ValueSet.Range> points = new ArrayList<>();
        for (ValueSet.Range range : ranges) {
            if (!(range.low() instanceof Long low && range.high() instanceof Long high)
                    || Long.compareUnsigned(high - low, most - points.size()) >= 0) {
                return ranges;
            }
            LongStream.rangeClosed(low, high)
                    .forEach(value -> points.add(new ValueSet.Range(value, true, value, true)));
        }
        return points;
    }

    /**
     * Recursively lists the sort-key ranges that the filters allow, in ascending order. {@code key} holds the values
     * chosen for the columns before {@code column}. For example, {@code a IN (1, 2) AND b > 5} gives one range of b for
     * each a.
     */
    private void listKeyRanges(@Nullable Object[] key, int column) {
        boolean last = column == prefix.size() - 1;
        if (requireNonNull(filters.get(prefixIds[column])).hasNull()) {
            if (last) {
                keyRanges.add(new KeyRange(end(key, column, null, false), end(key, column, null, true)));
            } else {
                key[column] = null;
                listKeyRanges(key, column + 1);
            }
        }
        for (ValueSet.Range range : prefix.get(column)) {
            if (last) {
                KeyEnd low = end(key, column, range.low(), range.low() == null || !range.lowIncluded());
                KeyEnd high = range.high() == null
                        ? new KeyEnd(low.row, column, true)
                        : end(key, column, range.high(), range.highIncluded());
                keyRanges.add(new KeyRange(low, high));
            } else {
                key[column] = range.low();
                listKeyRanges(key, column + 1);
            }
        }
    }

    private KeyEnd end(@Nullable Object[] key, int column, @Nullable Object value, boolean after) {
        key[column] = value;
        for (int i = 0; i < ends.length; i++) {
            ends[i].appendPayload(key[i]);
        }
        return new KeyEnd(ends[0].size() - 1, column + 1, after);
    }

    /**
     * Returns the rowset's rows that may pass the filters. {@code keysOnly} ignores the filters on value columns, whose
     * values may still change when an aggregate index's rowsets merge.
     */
    Pruned prune(Rowset rowset, boolean keysOnly, PruningStats pruning) {
        Segment segment = rowset.segment();
        RowRanges live = RowsetSlice.fromFirstToLastLive(rowset);
        PruningStats.Count left = PruningStats.Count.of(live);
        pruning.offer(left);
        RowRanges ranges = byZoneMaps(segment, keysOnly).intersect(live);
        left = pruning.narrow(PruningStats.Kind.ZONE_MAP, left, PruningStats.Count.of(ranges));
        ranges = byKeyPrefix(segment, ranges);
        left = pruning.narrow(PruningStats.Kind.KEY_PREFIX, left, PruningStats.Count.of(ranges));
        ranges = byBloomFilters(segment, keysOnly, ranges);
        left = pruning.narrow(PruningStats.Kind.BLOOM_FILTER, left, PruningStats.Count.of(ranges));
        RoaringBitmap matching = byBitmapIndexes(segment, keysOnly, ranges);
        if (matching == null) {
            return new Pruned(rowset, ranges);
        }
        pruning.narrow(PruningStats.Kind.BITMAP_INDEX, left, PruningStats.Count.of(matching));
        matching.andNot(rowset.deleted());
        return new Pruned(rowset.only(matching), matching.isEmpty() ? new RowRanges() : ranges);
    }

    /** Prunes with only the indexes that are cheap enough to consult during planning. */
    RowRanges ranges(Segment segment, boolean keysOnly) {
        return byKeyPrefix(segment, byZoneMaps(segment, keysOnly));
    }

    private boolean applies(Filter filter, boolean keysOnly) {
        return !keysOnly || filter.position < index.keyCount();
    }

    private RowRanges byZoneMaps(Segment segment, boolean keysOnly) {
        RowRanges ranges = RowRanges.of(0, segment.rows());
        for (Filter filter : columnFilters) {
            if (ranges.size() == 0 || !applies(filter, keysOnly)) {
                continue;
            }
            if (filter.position == 0 && seeksKeys(segment)) {
                // For the first key column, the later key search is more precise than page zone maps. Only the
                // segment's is tested.
                ranges = segment.zoneMap(filter.column).overlaps(filter.set) ? ranges : new RowRanges();
            } else {
                ranges = ranges.intersect(segment.rowsThatMayMatch(filter.column, filter.set));
            }
        }
        return ranges;
    }

    /**
     * Whether to prune the segment by a binary search on its sort key. A segment in object storage is pruned only by
     * its local zone maps, because each step of the search would be a request.
     */
    private boolean seeksKeys(Segment segment) {
        return prefixIds.length > 0 && !segment.isCold();
    }

    private RowRanges byKeyPrefix(Segment segment, RowRanges ranges) {
        if (!seeksKeys(segment) || ranges.size() == 0) {
            return ranges;
        }
        return ranges.intersect(keyMatches.computeIfAbsent(segment, this::searchKeys));
    }

    private RowRanges searchKeys(Segment segment) {
        KeySeeker seeker = new KeySeeker(segment, index.storedKeys().subList(0, prefixIds.length));
        RowRanges matching = new RowRanges();
        for (KeyRange range : keyRanges) {
            matching.add(seek(seeker, range.low), seek(seeker, range.high));
        }
        return matching;
    }

    private RowRanges byBloomFilters(Segment segment, boolean keysOnly, RowRanges candidates) {
        if (segment.isCold()) {
            return candidates; // Fetching each page's filter would cost more than reading the column.
        }
        RowRanges ranges = candidates;
        for (Filter filter : columnFilters) {
            if (filter.column.bloomFpp() == 0 || ranges.size() == 0 || !applies(filter, keysOnly)) {
                continue;
            }
            List<ValueSet.Range> sought = asPointsIfFew(filter.set.ranges(), MAX_BLOOM_PROBES);
            IndexReader indexes = segment.indexes(filter.column);
            if (indexes != null && sought.size() <= MAX_BLOOM_PROBES && arePoints(sought)) {
                ranges = indexes.passingBloomFilters(
                        ranges,
                        sought.stream()
                                .map(point -> requireNonNull(point.low()))
                                .toList(),
                        filter.set.hasNull());
            }
        }
        return ranges;
    }

    /** Returns the matching rows within the ranges, or null if no bitmap index applies. */
    private @Nullable RoaringBitmap byBitmapIndexes(Segment segment, boolean keysOnly, RowRanges ranges) {
        RoaringBitmap matching = null;
        for (Filter filter : columnFilters) {
            if (!filter.column.bitmapIndexed() || ranges.size() == 0 || !applies(filter, keysOnly)) {
                continue;
            }
            IndexReader indexes = segment.indexes(filter.column);
            RoaringBitmap rows = indexes == null ? null : indexes.rowsWith(filter.set, ranges.rows());
            if (rows != null) {
                matching = RoaringBitmap.and(rows, matching == null ? ranges.toBitmap() : matching);
            }
        }
        return matching;
    }

    private int seek(KeySeeker seeker, KeyEnd end) {
        return seeker.seek(ends, end.row, end.length, end.after);
    }
}
