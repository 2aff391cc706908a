package io.dorislite.table.scan;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Index;
import io.dorislite.catalog.Rowset;
import io.dorislite.error.Cancellation;
import io.dorislite.segment.ColumnReader;
import io.dorislite.segment.KeySeeker;
import io.dorislite.segment.Segment;
import io.dorislite.segment.StoredColumn;
import io.dorislite.segment.page.RowRanges;
import io.dorislite.segment.page.ZoneMap;
import io.dorislite.table.Mergers;
import io.dorislite.type.Layout;
import io.dorislite.type.value.ValueSet;
import io.dorislite.vector.Batch;
import io.dorislite.vector.FlatVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A scan of some columns of an index, divided into <em>morsels</em> that threads may read in any order.
 *
 * <p>The filters, given by column id, are used only for pruning. Rows that fail them may still be returned, and in a
 * merged scan those may be incompletely merged, so the caller must apply its predicate.
 */
public final class Scan {
    /** The id of a pseudo-column that holds each row's {@code RowId}. Merged rows have no row id. */
    public static final int ROW_ID = -1;

    public static final int MORSEL_ROWS = 1 << 16;

    /**
     * If one rowset is this many times larger than all the others together, only its rows whose keys also occur in the
     * others are merged. The rest of it is read as stored.
     */
    private static final int DOMINANCE = 16;

    /**
     * A unit of work for one thread. A single input is read as stored, and several inputs are merged by key. If the
     * rows with equal keys have been paired in advance, {@code inputs} is empty and {@code aligned} holds the pairs for
     * an {@link AlignedReader}.
     */
    record Morsel(List<List<RowsetSlice>> inputs, AlignedReader.@Nullable Inputs aligned) {
        Morsel(List<List<RowsetSlice>> inputs) {
            this(inputs, null);
        }
    }

    private final Index index;
    private final int[] columnIds;
    private final @Nullable Mergers mergers;
    private final int morselRows;
    private final Pruner pruner;
    private final PruningStats pruning = new PruningStats();
    private final List<Morsel> morsels = new ArrayList<>();
    private final @Nullable ReadAhead readAhead;
    private List<RowsetSlice> unfilled = new ArrayList<>();
    private int unfilledRows;
    private long rows;

    /** Scans as {@link #merged} does, or without mergers as {@link #raw}. {@code morselRows} must be a power of two. */
    public Scan(
            IndexRows source,
            int[] columnIds,
            Map<Integer, ValueSet> filters,
            @Nullable Mergers mergers,
            int morselRows) {
        this.morselRows = morselRows;
        index = source.index();
        this.columnIds = columnIds.clone();
        this.mergers = mergers;
        pruner = source.pruner(filters);
        for (List<Rowset> tablet : source.tablets(filters)) {
            if (mergers != null && source.needsMerge(tablet)) {
                addMerged(tablet);
            } else {
                for (Rowset rowset : tablet) {
                    addPlain(pruner.prune(rowset, source.needsMerge(tablet), pruning)
                            .slices());
                }
            }
        }
        endMorsel();
        readAhead = ReadAhead.of(morsels, index, this.columnIds);
    }

    /** Scans the rows as they are stored, so a key of an aggregate index may be returned several times. */
    public static Scan raw(IndexRows rows, int[] columnIds, Map<Integer, ValueSet> filters) {
        return new Scan(rows, columnIds, filters, null, MORSEL_ROWS);
    }

    /** Returns each key of an aggregate index once for each partition. Other indexes are scanned as by {@link #raw}. */
    public static Scan merged(IndexRows rows, int[] columnIds, Map<Integer, ValueSet> filters, Mergers mergers) {
        return new Scan(rows, columnIds, filters, mergers, MORSEL_ROWS);
    }

    public PruningStats pruning() {
        return pruning;
    }

    public int morsels() {
        return morsels.size();
    }

    /** Returns an upper bound on the number of rows that the scan produces. */
    public long rows() {
        return rows;
    }

    /** Returns a morsel's zone map for the scan's column at this position, or null if it is unknown. */
    public @Nullable ZoneMap zoneMap(int morsel, int column) {
        List<List<RowsetSlice>> inputs = morsels.get(morsel).inputs();
        StoredColumn stored =
                inputs.size() != 1 || columnIds[column] == ROW_ID ? null : index.stored(columnIds[column]);
        return stored == null || stored.path() != null
                ? null
                : inputs.get(0).stream()
                        .map(slice -> slice.segment().zoneMap(stored, slice.from(), slice.to()))
                        .reduce(ZoneMap::union)
                        .orElseThrow();
    }

    public boolean readsAhead() {
        return readAhead != null;
    }

    /** Waits for a morsel's cold pages, and prefetches for later morsels. Reading works without this, but slowly. */
    public void fetch(int morsel, Cancellation cancellation) {
        if (readAhead != null) {
            readAhead.await(morsel, cancellation);
        }
    }

    /** Creates a cursor for one thread, whose blocks have at most {@code blockRows} rows. */
    public ScanCursor cursor(int blockRows) {
        return new ScanCursor(
                morsels,
                new SliceReader(index, columnIds, blockRows),
                () -> new MergingReader(index, columnIds, requireNonNull(mergers), blockRows, null),
                () -> new AlignedReader(index, columnIds, requireNonNull(mergers), blockRows));
    }

    /**
     * Cuts the last {@code count} morsels into pages, so that as many threads finish at about the same time. Call it before
     * reading. Morsels that merge rowsets stay whole, as do those of a cold scan, which are the unit of its requests.
     */
    public void splitLastMorsels(int count) {
        if (readAhead != null || morselRows <= Segment.PAGE_ROWS) {
            return;
        }
        List<Morsel> last = morsels.subList(Math.max(0, morsels.size() - count), morsels.size());
        List<Morsel> whole = List.copyOf(last);
        last.clear();
        for (Morsel morsel : whole) {
            if (morsel.inputs().size() == 1) {
                fillMorsels(morsel.inputs().get(0), Segment.PAGE_ROWS);
                endMorsel();
            } else {
                morsels.add(morsel);
            }
        }
    }

    private void addPlain(List<RowsetSlice> slices) {
        rows += fillMorsels(slices, morselRows);
    }

    /** Adds the slices to morsels of at most {@code mostRows} rows, a power of two, and returns how many rows they have. */
    private long fillMorsels(List<RowsetSlice> slices, int mostRows) {
        long added = 0;
        for (RowsetSlice slice : slices) {
            for (int from = slice.from(); from < slice.to(); ) {
                RowsetSlice part = slice.within(from, (from | (mostRows - 1)) + 1);
                int partRows = part.rows();
                if (unfilledRows + partRows > mostRows) {
                    endMorsel();
                }
                if (partRows > 0) {
                    unfilled.add(part);
                }
                unfilledRows += partRows;
                added += partRows;
                from = part.to();
            }
        }
        return added;
    }

    private void endMorsel() {
        if (!unfilled.isEmpty()) {
            morsels.add(new Morsel(List.of(unfilled)));
            unfilled = new ArrayList<>();
            unfilledRows = 0;
        }
    }

    private void addMerged(List<Rowset> tablet) {
        List<Rowset> rowsets = new ArrayList<>();
        List<RowRanges> ranges = new ArrayList<>();
        int largest = 0;
        long total = 0;
        for (Rowset rowset : tablet) {
            Pruner.Pruned pruned = pruner.prune(rowset, true, pruning);
            RowRanges matching = pruned.ranges();
            if (matching.size() > 0) {
                rowsets.add(pruned.rowset());
                ranges.add(matching);
                total += matching.rows();
                largest = matching.rows() > ranges.get(largest).rows() ? ranges.size() - 1 : largest;
            }
        }
        List<List<RowsetSlice>> inputs = new ArrayList<>();
        for (int i = 0; i < rowsets.size(); i++) {
            inputs.add(RowsetSlice.of(rowsets.get(i), ranges.get(i)));
        }
        if (inputs.size() <= 1) {
            inputs.forEach(this::addPlain);
            return;
        }
        Rowset big = rowsets.get(largest);
        int bigRows = ranges.get(largest).rows();
        boolean dominates = bigRows > Segment.BLOCK_ROWS && bigRows / DOMINANCE >= total - bigRows;
        if (dominates && canAlign(rowsets, big)) {
            addAligned(rowsets, ranges, largest);
        } else if (dominates) {
            inputs.set(largest, List.of());
            RoaringBitmap shared = new RoaringBitmap();
            for (int other = 0; other < rowsets.size(); other++) {
                shared.or(sharedRows(big, rowsets.get(other).segment(), inputs.get(other)));
            }
            shared.andNot(big.deleted());
            inputs.set(largest, RowsetSlice.ofRows(big.segment(), shared, ranges.get(largest)));
            // The merge is the slowest morsel, so it goes first and no thread is left waiting for it at the end.
            addMergeMorsel(inputs);
            addPlain(RowsetSlice.of(big.without(shared), ranges.get(largest)));
        } else {
            addKeyRanges(rowsets, inputs, big.segment(), (int)
                    Math.max(Segment.BLOCK_ROWS, (long) morselRows * bigRows / total));
        }
    }

    private static boolean isSmallBeside(Segment segment, Rowset big) {
        return segment.rows() <= big.segment().rows() / DOMINANCE;
    }

    /**
     * Whether {@link AlignedReader} can merge these rowsets. All but {@code big} must be small. None may be in object
     * storage, since that reader does not prefetch, and no column may hold strings, since a whole morsel of them might
     * not fit in memory.
     */
    private boolean canAlign(List<Rowset> rowsets, Rowset big) {
        return rowsets.stream()
                        .allMatch(rowset -> !rowset.segment().isCold()
                                && (rowset.id() == big.id() || isSmallBeside(rowset.segment(), big)))
                && Arrays.stream(columnIds)
                        .allMatch(id ->
                                id != ROW_ID && index.columnWithId(id).type().layout() != Layout.BYTES);
    }

    /**
     * Adds the morsels for a tablet in which one rowset is far larger than the rest. Rows that share a key with the
     * large rowset go to an {@link AlignedReader}. The small rowsets' other rows are merged by key, and the large one's
     * are read as stored.
     */
    private void addAligned(List<Rowset> rowsets, List<RowRanges> ranges, int largest) {
        Rowset big = rowsets.get(largest);
        RoaringBitmap candidates = ranges.get(largest).toBitmap();
        SharedKeys[] keys = new SharedKeys[rowsets.size()];
        RoaringBitmap shared = new RoaringBitmap();
        List<List<RowsetSlice>> remaining = new ArrayList<>();
        for (int i = 0; i < keys.length; i++) {
            if (i != largest) {
                Rowset small = rowsets.get(i);
                keys[i] = SharedKeys.of(index, big.segment(), small.segment()).liveIn(big, candidates, small);
                shared.or(keys[i].inLarge());
                Rowset rest = small.without(keys[i].inSmall());
                remaining.add(rest.liveRows() == 0 ? List.of() : RowsetSlice.of(rest, ranges.get(i)));
            }
        }
        addMergeMorsel(remaining);
        endMorsel();
        int[] sharedRows = shared.toArray();
        int morselRows = Batch.rowsFor(columnIds.length * rowsets.size());
        for (int first = 0; first < sharedRows.length; first += morselRows) {
            int[] own = Arrays.copyOfRange(sharedRows, first, Math.min(sharedRows.length, first + morselRows));
            List<AlignedReader.Input> inputs = new ArrayList<>();
            for (int i = 0; i < keys.length; i++) {
                Segment segment = rowsets.get(i).segment();
                inputs.add(
                        i == largest
                                ? new AlignedReader.Input(segment, own, own)
                                : keys[i].between(segment, own[0], own[own.length - 1]));
            }
            morsels.add(new Morsel(List.of(), new AlignedReader.Inputs(own, inputs)));
        }
        rows += sharedRows.length;
        addPlain(RowsetSlice.of(big.without(shared), ranges.get(largest)));
    }

    /** Returns a superset of the rows of {@code big} whose keys occur in the given slices of another segment. */
    private RoaringBitmap sharedRows(Rowset big, Segment other, List<RowsetSlice> slices) {
        return (!slices.isEmpty() && isSmallBeside(other, big))
                ? SharedKeys.of(index, big.segment(), other).inLarge()
                : KeyLookup.rowsWithKeysOfSlices(index, List.of(big), slices, new Cancellation())[0];
    }

    /** Splits a merge into morsels by key range, with boundaries at evenly spaced rows of one segment. */
    private void addKeyRanges(List<Rowset> rowsets, List<List<RowsetSlice>> inputs, Segment guide, int spacing) {
        List<StoredColumn> keys = index.storedKeys();
        int[] starts = new int[inputs.size()];
        for (int cut = spacing; cut < guide.rows() + spacing; cut += spacing) {
            FlatVector[] key = new FlatVector[keys.size()];
            for (int i = 0; cut < guide.rows() && i < key.length; i++) {
                key[i] = new ColumnReader(keys.get(i)).read(guide, cut, null, 1).flat();
            }
            List<List<RowsetSlice>> morsel = new ArrayList<>();
            for (int input = 0; input < starts.length; input++) {
                Segment segment = rowsets.get(input).segment();
                int start = starts[input];
                int end = cut < guide.rows()
                        ? new KeySeeker(segment, keys).seek(key, 0, key.length, false)
                        : segment.rows();
                morsel.add(inputs.get(input).stream()
                        .map(slice -> slice.within(start, end))
                        .filter(slice -> slice.rows() > 0)
                        .toList());
                starts[input] = end;
            }
            addMergeMorsel(morsel);
        }
    }

    private void addMergeMorsel(List<List<RowsetSlice>> inputs) {
        List<List<RowsetSlice>> present =
                inputs.stream().filter(slices -> !slices.isEmpty()).toList();
        if (present.size() <= 1) {
            present.forEach(this::addPlain);
        } else {
            endMorsel();
            morsels.add(new Morsel(present));
            rows += present.stream()
                    .flatMap(List::stream)
                    .mapToLong(RowsetSlice::rows)
                    .sum();
        }
    }
}
