package io.dorislite.segment;

import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Decoder;
import io.dorislite.jit.NoInline;
import io.dorislite.segment.index.IndexReader;
import io.dorislite.segment.page.CachedPart;
import io.dorislite.segment.page.ColumnMetadata;
import io.dorislite.segment.page.Page;
import io.dorislite.segment.page.PageCache;
import io.dorislite.segment.page.Part;
import io.dorislite.segment.page.PartReader;
import io.dorislite.segment.page.RowRanges;
import io.dorislite.segment.page.ZoneMap;
import io.dorislite.segment.variant.PathColumn;
import io.dorislite.segment.variant.PathIndex;
import io.dorislite.type.DataType;
import io.dorislite.type.value.ValueSet;
import io.dorislite.vector.FlatVector;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * An immutable columnar file of rows in key order, in the V3 format: {@code pages | column metadata | directory |
 * footer}. Reading is lazy: only the parts of the requested columns are loaded, through the page cache. Thread-safe.
 */
public final class Segment implements PartReader {
    private static final int COPIED_BYTES = 256 << 10;
    private static final int COPIED_COLD_BYTES = 4 << 20;

    public static final int ROW_NUMBER_BITS = 28;
    public static final int MAX_ROWS = 1 << ROW_NUMBER_BITS;

    /** See {@link Page#BLOCK_ROWS}. */
    public static final int BLOCK_ROWS = Page.BLOCK_ROWS;

    /** See {@link Page#ROWS}. */
    public static final int PAGE_ROWS = Page.ROWS;

    /**
     * The {@link #written} time of a segment that was merged from segments in object storage. It looks so old that the
     * segment is due to move there at once.
     */
    public static final long WAS_COLD = 0;

    /** One read of this many bytes fetches the footer and, for up to about 9,000 columns, the directory's root. */
    private static final int TAIL_BYTES = 1024;

    private final SegmentStore store;
    private final long id;
    private final int rows;
    private final long bytes;
    private final long written;
    private volatile SegmentLocation location;

    /** This segment's entries in the page cache, by the offset of their part. */
    private final Map<Long, PageCache.Entry> cached = new ConcurrentHashMap<>(4);

    /** The vectors that {@link #share} has returned. */
    private final Map<Part, WeakReference<FlatVector>> shared = new ConcurrentHashMap<>(4);

    /** The directory entry that was last found, since pruning and then reading ask for the same column several times. */
    private volatile ColumnDirectory.@Nullable Entry lastEntry;

    Segment(SegmentStore store, long id, int rows, long bytes, long written, SegmentLocation location) {
        this.written = written;
        this.store = store;
        this.id = id;
        this.rows = rows;
        this.bytes = bytes;
        this.location = location;
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public int rows() {
        return rows;
    }

    public long bytes() {
        return bytes;
    }

    /** When the segment's newest row was written, in seconds since 1970, or {@link #WAS_COLD}. */
    public long written() {
        return written;
    }

    /** Whether two handles stand for the same bytes. The id alone does not tell, as a restored database uses ids again. */
    public boolean isCopyOf(Segment other) {
        return id == other.id && rows == other.rows && bytes == other.bytes && written == other.written;
    }

    public boolean isCold() {
        return location instanceof SegmentLocation.InObject;
    }

    /** Whether reading the segment takes requests, so that its parts should be prefetched. */
    public boolean isRemote() {
        return remotePlace() != null;
    }

    SegmentLocation.@Nullable Remote remotePlace() {
        return location instanceof SegmentLocation.Remote place
                        && (place instanceof SegmentLocation.InObject
                                || store.source().connections() > 0)
                ? place
                : null;
    }

    public SegmentLocation location() {
        return location;
    }

    /** Switches to another copy of the same bytes. The old copy may be deleted at once, since a failed read retries. */
    public void moveTo(SegmentLocation copy) {
        location = copy;
    }

    /** Returns all of the segment's bytes in one array. Use {@link #copyTo} for a large segment. */
    public byte[] content() {
        if (bytes > COPIED_BYTES) {
            read(bytes - 1, 1); // If the file is too short, this fails before a large array is allocated.
        }
        return read(0, Math.toIntExact(bytes));
    }

    /** Receives a segment's bytes in consecutive chunks. */
    public interface ByteSink<E extends Exception> {
        void write(byte[] part) throws E;
    }

    /** Passes all bytes to the sink. A cold segment bypasses the file cache, and is checksummed at the end. */
    public <E extends Exception> void copyTo(ByteSink<E> sink, Cancellation cancellation) throws E {
        SegmentLocation source = location;
        int step = isRemote() ? COPIED_COLD_BYTES : COPIED_BYTES;
        CRC32C checksum = new CRC32C();
        for (long offset = 0; offset < bytes; offset += step) {
            cancellation.check();
            byte[] part = read(offset, (int) Math.min(step, bytes - offset), cancellation);
            checksum.update(part);
            sink.write(part);
        }
        if (source instanceof SegmentLocation.InObject place && place.checksum() != (int) checksum.getValue()) {
            throw damage("segment " + id + " fails its checksum");
        }
    }

    /** Returns any range of a local segment, or one of the ranges that a cold segment keeps on local disk. */
    public byte[] content(ByteRange range) {
        return read(range.offset(), range.length());
    }

    /** Returns any range of any segment. That of a remote one is fetched anew, and is not cached. */
    public byte[] copyOf(ByteRange range, Cancellation cancellation) {
        return read(range.offset(), range.length(), cancellation);
    }

    /** Drops the segment's parts from the page cache. The segment can still be read. */
    public void evict() {
        store.cache().forget(cached);
        shared.clear();
        lastEntry = null;
    }

    public boolean has(int columnId) {
        return entry(columnId) != null;
    }

    /** The ids of the columns that the segment stores. */
    public IntStream columnIds() {
        return entries().stream().mapToInt(ColumnDirectory.Entry::id);
    }

    public ZoneMap zoneMap(StoredColumn stored) {
        ColumnMetadata column = find(stored);
        return column == null ? stored.zoneMapIfAbsent(rows) : column.zoneMap();
    }

    /**
     * Merges the zone maps of the pages that hold any of the rows {@code [from, to)}. The column must not be a VARIANT
     * path.
     */
    public ZoneMap zoneMap(StoredColumn stored, int from, int to) {
        ColumnMetadata column = find(stored);
        if (column == null) {
            return stored.zoneMapIfAbsent(rows);
        }
        ZoneMap zoneMap = ZoneMap.EMPTY;
        for (int page = column.pageOf(from); page < column.pages().size() && column.firstRow(page) < to; page++) {
            zoneMap = zoneMap.union(column.pages().get(page).zoneMap());
        }
        return zoneMap;
    }

    /** Returns a reader of the column's indexes, or null if the segment lacks the column. */
    public @Nullable IndexReader indexes(StoredColumn stored) {
        ColumnMetadata column = find(stored);
        return column == null ? null : new IndexReader(this, column);
    }

    /** Reports each path of a VARIANT column that has a leaf, with each type that is stored for the path. */
    public void forEachPath(int columnId, BiConsumer<String, DataType> action) {
        ColumnMetadata column = find(columnId);
        if (column != null) {
            PathIndex.of(this, column).forEachPath(this, action);
        }
    }

    /** Describes each column that the segment stores, in order of id. */
    public List<ColumnFootprint> footprints() {
        return entries().stream()
                .map(entry -> ColumnFootprint.of(this, entry, ColumnMetadata.load(this, entry.part())))
                .toList();
    }

    /**
     * Returns the first rows of the column's pages that do not start at a multiple of {@link #BLOCK_ROWS}. That happens
     * when long values or a lack of memory ended the page before.
     */
    public int[] pageStartsWithinBlocks(StoredColumn stored) {
        ColumnMetadata column = stored.path() == null ? find(stored.id()) : null;
        return column == null ? new int[0] : column.startsWithinBlocks();
    }

    /** Zone-map pruning: returns the rows of the pages that may hold a value in the set. */
    public RowRanges rowsThatMayMatch(StoredColumn stored, ValueSet set) {
        ColumnMetadata column = find(stored);
        if (column == null) {
            return RowRanges.of(0, stored.zoneMapIfAbsent(rows).overlaps(set) ? rows : 0);
        }
        if (stored.path() != null) {
            PathColumn own = PathColumn.find(this, column, stored.path());
            return own == null ? RowRanges.of(0, rows) : own.rowsThatMayMatch(stored.type(), set);
        }
        if (column.zoneMap().isWithin(set)) {
            return RowRanges.of(0, rows);
        }
        RowRanges ranges = new RowRanges();
        if (column.zoneMap().overlaps(set)) {
            for (int page = 0; page < column.pages().size(); page++) {
                if (column.pages().get(page).zoneMap().overlaps(set)) {
                    ranges.add(column.firstRow(page), column.firstRow(page + 1));
                }
            }
        }
        return ranges;
    }

    /** Reads and decodes every part, ignoring cached copies, and throws if one is damaged. */
    public void verify(Cancellation cancellation) {
        evict();
        requireFile();
        SegmentLocation.Remote remote = remotePlace();
        if (remote != null) {
            store.cold().forget(remote);
        }
        if (location instanceof SegmentLocation.InObject place) {
            verifyKeptRanges(place, cancellation);
        }
        for (ColumnDirectory.Entry entry : entries()) {
            ColumnMetadata column = ColumnMetadata.load(this, entry.part());
            column.verify(this, cancellation);
            new IndexReader(this, column).verify();
            PathIndex.of(this, column).verify(this, cancellation);
        }
    }

    /**
     * Checks that the metadata which a cold segment keeps on local disk equals the same ranges of its object. Ordinary
     * reads never fetch those ranges from the object, and so would not notice damage there.
     */
    private void verifyKeptRanges(SegmentLocation.InObject place, Cancellation cancellation) {
        for (ByteRange range : place.kept()) {
            if (!Arrays.equals(read(range.offset(), range.length(), cancellation), content(range))) {
                throw damage("the two differ");
            }
        }
    }

    /** Checks that the file still exists, since an open file can be read even after someone has deleted it. */
    private void requireFile() {
        if (location instanceof SegmentLocation.InFile place) {
            try {
                store.disk().size(place.file());
            } catch (DatabaseException e) {
                if (location.equals(place)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public DatabaseException damage(String problem) {
        return Decoder.damage(describe(), problem);
    }

    /** Returns the metadata of a column that every segment must store, such as a key column. */
    ColumnMetadata column(int columnId) {
        ColumnMetadata column = find(columnId);
        if (column == null) {
            throw damage("segment " + id + " has no column with id " + columnId);
        }
        return column;
    }

    @Nullable
    ColumnMetadata find(StoredColumn stored) {
        ColumnMetadata column = find(stored.id());
        return column == null ? null : column.requireHolds(this, stored.isVariant() ? DataType.VARIANT : stored.type());
    }

    @Nullable
    ColumnMetadata find(int columnId) {
        ColumnDirectory.Entry entry = entry(columnId);
        return entry == null ? null : ColumnMetadata.load(this, entry.part());
    }

    private ColumnDirectory.@Nullable Entry entry(int columnId) {
        ColumnDirectory.Entry last = lastEntry;
        if (last != null && last.id() == columnId) {
            return last;
        }
        ColumnDirectory.Entry block = topDirectory().floor(columnId, fileName());
        ColumnDirectory.Entry entry = block == null ? null : block(block).floor(columnId, fileName());
        lastEntry = entry;
        return entry != null && entry.id() == columnId ? entry : null;
    }

    SegmentStore store() {
        return store;
    }

    /** The ranges of the footer and of both levels of the column directory. */
    List<ByteRange> directoryRanges() {
        List<ByteRange> ranges = new ArrayList<>();
        topDirectory().entries(fileName()).forEach(block -> ranges.add(ColdParts.range(block.part())));
        ranges.add(ColdParts.range(Footer.read(read(bytes - Footer.BYTES, Footer.BYTES), describe())
                .directory()));
        ranges.add(new ByteRange(bytes - tailBytes(), tailBytes()));
        return ranges;
    }

    private int tailBytes() {
        return (int) Math.max(Footer.BYTES, Math.min(bytes, TAIL_BYTES));
    }

    List<ColumnDirectory.Entry> entries() {
        return topDirectory().entries(fileName()).stream()
                .flatMap(block -> block(block).entries(fileName()).stream())
                .toList();
    }

    @Override
    public void readAhead(ColumnMetadata column, int page) {
        SegmentLocation.Remote place = remotePlace();
        if (place != null && !cached.containsKey(column.pages().get(page).part().offset())) {
            ColdParts.readAhead(this, place, column, page);
        }
    }

    @Override
    public void prefetch(Stream<Part> parts) {
        if (isRemote()) {
            ColdParts.fetch(this, parts.map(ColdParts::range).toList());
        }
    }

    /** Whether the page cache holds the part that starts at this offset. */
    boolean isCached(long offset) {
        return cached.containsKey(offset);
    }

    private ColumnDirectory block(ColumnDirectory.Entry listed) {
        return load(listed.part(), ColumnDirectory.class, ColumnDirectory::new);
    }

    private ColumnDirectory topDirectory() {
        long footerOffset = bytes - Footer.BYTES;
        PageCache.Entry entry = cached.get(footerOffset);
        if (entry != null) {
            return as(ColumnDirectory.class, entry.use());
        }
        int tailBytes = tailBytes();
        if (location instanceof SegmentLocation.InSource && isRemote()) {
            ColdParts.fetchMetadata(this);
            tailBytes = Footer.BYTES; // The range cache serves only what ends with its own checksum.
        }
        byte[] tail = read(bytes - tailBytes, tailBytes);
        int footerStart = tailBytes - Footer.BYTES;
        Footer footer = Footer.read(Arrays.copyOfRange(tail, footerStart, tailBytes), describe());
        if (footer.segmentId() != id || footer.rows() != rows) {
            throw damage("it holds segment " + footer.segmentId() + " where segment " + id + " should be");
        }
        Part index = footer.directory();
        BytesRead.count(Footer.BYTES + index.length(), false);
        boolean inTail =
                index.length() > 0 && index.length() <= footerStart && index.offset() + index.length() == footerOffset;
        Decoder in =
                inTail ? body(index, Arrays.copyOfRange(tail, footerStart - index.length(), footerStart)) : body(index);
        return (ColumnDirectory) store.cache().offer(cached, footerOffset, new ColumnDirectory(in));
    }

    @Override
    public <T extends CachedPart> T load(Part part, Class<T> type, Function<Decoder, T> reader) {
        PageCache.Entry entry = cached.get(part.offset());
        BytesRead.count(part.length(), entry != null);
        return as(
                type,
                entry != null
                        ? entry.use()
                        : NoInline.get(() -> store.cache().offer(cached, part.offset(), reader.apply(body(part)))));
    }

    @Override
    public FlatVector share(Part part, Supplier<FlatVector> load) {
        WeakReference<FlatVector> known = shared.get(part);
        FlatVector held = known == null ? null : known.get();
        if (held == null) {
            held = load.get();
            shared.put(part, new WeakReference<>(held));
        } else if (cached.containsKey(part.offset())) {
            return load.get(); // This tells the cache that the part is in use.
        } else {
            BytesRead.count(part.length(), true);
        }
        return held;
    }

    private <T extends CachedPart> T as(Class<T> type, CachedPart part) {
        if (!type.isInstance(part)) {
            throw damage("segment " + id + " points to one place for two kinds of part");
        }
        return type.cast(part);
    }

    private Decoder body(Part part) {
        return body(part, read(part.offset(), part.length()));
    }

    private Decoder body(Part part, byte[] framed) {
        return Part.unframe(framed, describe(), "the part at byte " + part.offset() + " of segment " + id);
    }

    private byte[] read(long offset, int length) {
        return read(offset, length, null);
    }

    /**
     * Reads from the current location, and retries if the segment was {@linkplain #moveTo moved} during a failed read.
     *
     * @param copying the cancellation of a bulk copy, which bypasses the file cache; null to read one framed part
     */
    private byte[] read(long offset, int length, @Nullable Cancellation copying) {
        if (offset < 0 || length < 0 || offset > bytes - length) {
            throw damage("segment " + id + " points outside itself");
        }
        while (true) {
            SegmentLocation place = location;
            if (place instanceof SegmentLocation.InMemory memory) {

                return Arrays.copyOfRange(memory.bytes(), (int) offset, (int) offset + length);
            }
            try {
                return place instanceof SegmentLocation.InFile file
                        ? store.disk().read(file.file(), file.offset() + offset, length)
                        : place instanceof SegmentLocation.InSource named
                                ? readSource(named, new ByteRange(offset, length), copying)
                                : readCold((SegmentLocation.InObject) place, new ByteRange(offset, length), copying);
            } catch (DatabaseException e) {
                if (location.equals(place)) {
                    throw e;
                }
            }
        }
    }

    private byte[] readSource(SegmentLocation.InSource place, ByteRange range, @Nullable Cancellation copying) {
        if (range.length() == 0) {
            return new byte[0];
        }
        return copying == null && isRemote()
                ? store.cold().readPart(place, range)
                : store.source()
                        .read(place.object(), place.inObject(range), copying == null ? new Cancellation() : copying);
    }

    private byte[] readCold(SegmentLocation.InObject place, ByteRange range, @Nullable Cancellation copying) {
        if (range.length() == 0) {
            return new byte[0];
        }
        if (copying != null) {
            return store.cold().readThrough(place, range, copying);
        }
        long kept = place.keptAt(range);
        if (kept < 0) {
            return store.cold().readPart(place, range);
        }
        try {
            return store.disk().read(place.file(), kept, range.length());
        } catch (DatabaseException e) {
            if (e.code() != ErrorCode.DAMAGED_FILE) {
                throw e;
            }
            // The local file is damaged, but the object holds the same bytes.
            return store.cold().readThrough(place, range, new Cancellation());
        }
    }

    private String describe() {
        if (location instanceof SegmentLocation.InSource place) {
            return store.source().describe(place.object());
        }
        return location instanceof SegmentLocation.InObject place
                ? store.cold().describe(place) + ", or its metadata in "
                        + store.disk().describe(place.file()) + ","
                : store.disk().describe(fileName());
    }

    private String fileName() {
        if (location instanceof SegmentLocation.InSource place) {
            return place.object();
        }
        return location instanceof SegmentLocation.InFile file
                ? file.file()
                : location instanceof SegmentLocation.InObject place ? place.file() : "log";
    }
}
