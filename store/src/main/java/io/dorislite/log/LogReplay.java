package io.dorislite.log;

import io.dorislite.catalog.Accounts;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.ExternalCatalog;
import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.NamedList;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.PartitionList;
import io.dorislite.catalog.RecycleBin;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.StorageCatalog;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentStore;
import io.dorislite.type.sketch.Roarings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rebuilds a catalog by applying {@link CatalogDelta}s: during recovery the manifest's and then the log's, and in a
 * read-only database those of {@link CatalogSnapshot}s.
 */
final class LogReplay {
    private final SegmentStore segments;
    private final Map<Long, Table> tables = new HashMap<>();
    private List<String> databases = List.of();
    private List<LogicalView> views = List.of();
    private StorageCatalog storage = StorageCatalog.NONE;
    private NamedList<ExternalCatalog> externals = ExternalCatalog.NONE;
    private NamedList<Job> jobs = Job.NONE;
    private RecycleBin bin = RecycleBin.EMPTY;
    private long nextId = 1;
    private Accounts accounts = Accounts.NONE;
    private boolean upgradeDue;

    /** The format version of the delta that is being read. */
    private int version;

    /** The earlier versions of the tables that the current delta has changed so far. */
    private final List<Table> changed = new ArrayList<>();

    /** The segments that the current delta may move into or out of the recycle bin, by id. Filled on first use. */
    private final Map<Long, Segment> movable = new HashMap<>();

    private Function<Decoder, SegmentLocation> locations = StorageFormat::readLocation;

    /** The segments from before {@link #clear}, by id. Reusing their handles keeps their pages in the cache. */
    private final Map<Long, Segment> reusable = new HashMap<>();

    LogReplay(SegmentStore segments) {
        this.segments = segments;
    }

    private LogReplay(SegmentStore segments, Catalog start) {
        this(segments);
        reset(start);
    }

    static LogReplay ofSnapshots(SegmentStore segments, Catalog start) {
        LogReplay replay = new LogReplay(segments, start);
        replay.locations = StorageFormat::readSnapshotLocation;
        return replay;
    }

    private void reset(Catalog start) {
        tables.clear();
        start.tables().forEach(table -> tables.put(table.id(), table));
        databases = start.databases();
        views = start.views();
        storage = start.storage();
        externals = start.externals();
        jobs = start.jobs();
        accounts = start.accounts();
        upgradeDue = start.upgradeDue();
        bin = start.recycleBin();
    }

    /** Starts again from the empty catalog. */
    void clear() {
        reusable.clear();
        catalog().segments().forEach(segment -> reusable.put(segment.id(), segment));
        reset(Catalog.EMPTY);
    }

    /**
     * Replays a delta before it is logged, as recovery would. Recovery refuses the whole database if one definition is
     * invalid, so a statement that produces such a definition must fail instead.
     */
    static void dryRun(SegmentStore segments, Catalog before, Encoder delta) {
        LogReplay replay = new LogReplay(segments, before);
        try {
            replay.apply(new Decoder(delta.array(), 0, delta.size(), "that would be written"), FormatVersion.CURRENT);
            replay.catalog();
        } catch (DatabaseException e) {
            throw ErrorCode.INTERNAL.exception(
                    "Nothing was stored, since the database would not open with this change. " + e.getMessage(), e);
        }
    }

    Catalog catalog() {
        return Catalog.of(databases, views, storage, externals, jobs, accounts, upgradeDue, tables.values())
                .with(bin);
    }

    /** Returns the catalog. If only rows have changed since {@code earlier}, it has that one's schema, so cached plans stay valid. */
    Catalog catalogSharing(Catalog earlier) {
        boolean sameSchema = databases.equals(earlier.databases())
                && views.equals(earlier.views())
                && storage.equals(earlier.storage())
                && externals.equals(earlier.externals())
                && jobs.equals(earlier.jobs())
                && Identity.same(accounts, earlier.accounts())
                && upgradeDue == earlier.upgradeDue()
                && tables.size() == earlier.tables().size()
                && earlier.tables().stream()
                        .allMatch(old -> tables.containsKey(old.id())
                                && Identity.same(
                                        old.definition(), tables.get(old.id()).definition()));
        if (!sameSchema) {
            return catalog();
        }
        Catalog result = earlier.with(bin);
        for (Table table : tables.values()) {
            result = Identity.same(table, earlier.table(table.id())) ? result : result.with(table);
        }
        return result;
    }

    long nextId() {
        return nextId;
    }

    void apply(Decoder in, int formatVersion) {
        version = formatVersion;
        try {
            read(in);
        } catch (IllegalArgumentException | DatabaseException refused) {
            // The catalog's constructors reject definitions that no DDL can produce.
            throw refused instanceof DatabaseException coded && coded.code() == ErrorCode.DAMAGED_FILE
                    ? refused
                    : in.damage("it holds an impossible definition. " + refused.getMessage());
        }
    }

    private void read(Decoder in) {
        // A manifest is written while commits go on, so it may know of later ids than the first records of its log.
        nextId = Math.max(nextId, in.varuint());
        int flags = version == FormatVersion.FIRST ? CatalogDelta.UPGRADE_DUE : in.u8();
        if (flags > CatalogDelta.ALL_FLAGS) {
            throw in.damage("it has unknown flags");
        }
        upgradeDue = (flags & CatalogDelta.UPGRADE_DUE) != 0;
        if ((flags & CatalogDelta.HAS_ACCOUNTS) != 0) {
            accounts = AccountsFormat.read(accounts, in);
        }
        if ((flags & CatalogDelta.HAS_EXTERNALS) != 0) {
            externals = externals.holding(in.list(() -> DefinitionFormat.readExternal(in)));
        }
        if ((flags & CatalogDelta.HAS_JOBS) != 0) {
            jobs = jobs.holding(in.list(() -> JobFormat.read(in)));
        }
        if (in.flag()) {
            databases = in.list(in::string);
        }
        if (in.flag()) {
            views = in.list(() -> DefinitionFormat.readView(in, version));
        }
        if (in.flag()) {
            storage = StorageFormat.readStorage(in);
        }

        changed.clear();
        movable.clear();
        for (int left = in.count(); left > 0; left--) {
            long id = in.varuint();
            Table before = tables.remove(id);
            if (before != null) {
                changed.add(before);
            }
            if (in.flag()) {
                tables.put(id, readTable(id, before, in));
            }
        }
        if (version > FormatVersion.FIRST) {
            readRecycleBin(in);
        }
    }

    private void readRecycleBin(Decoder in) {
        Set<Long> left = new HashSet<>(in.list(in::varuint));
        List<RecycleBin.Entry> entered = RecycleBinFormat.read(
                in, version, () -> readRecycledTable(in), () -> readPartition(in.varuint(), null, in));
        bin = (left.isEmpty() ? bin : bin.without(entry -> left.contains(entry.id()))).with(entered);
    }

    private Table readRecycledTable(Decoder in) {
        long id = in.varuint();
        if (!in.flag()) {
            throw in.damage("a table in the recycle bin does not exist");
        }
        return readTable(id, null, in);
    }

    /** Finds a segment that the current delta moves out of a table or out of the recycle bin. */
    private Rowset movedRowset(long id, Decoder in) {
        if (!movable.containsKey(id)) {
            changed.forEach(table -> table.partitions().stream()
                    .flatMap(Partition::segments)
                    .forEach(segment -> movable.put(segment.id(), segment)));
        }
        if (!movable.containsKey(id)) {
            bin.segments().forEach(segment -> movable.put(segment.id(), segment));
        }
        if (!movable.containsKey(id)) {
            // The segment may come from a table that the delta changes later.
            tables.values().stream()
                    .flatMap(table -> table.partitions().stream())
                    .flatMap(Partition::segments)
                    .forEach(segment -> movable.put(segment.id(), segment));
        }
        return new Rowset(known(movable.get(id), in));
    }

    private Table readTable(long id, @Nullable Table before, Decoder in) {
        TableDefinition definition = in.flag()
                ? DefinitionFormat.readTable(id, in)
                : known(before, in).definition();
        CatalogCheck check = new CatalogCheck(definition, in);
        if (before == null || !Identity.same(before.definition(), definition)) {
            check.checkDefinition();
        }
        long nextAutoIncrement = in.varint();
        PartitionList old = before == null ? PartitionList.EMPTY : before.partitions();
        Set<Long> dropped = new HashSet<>(in.list(in::varuint));
        Map<Long, Partition> written = new LinkedHashMap<>();
        for (int left = in.count(); left > 0; left--) {
            long partitionId = in.varuint();
            Partition partition =
                    readPartition(partitionId, dropped.contains(partitionId) ? null : old.find(partitionId), in);
            check.checkExtent(partition);
            written.put(partitionId, partition);
        }
        PartitionList partitions = old.withChanges(dropped, written.values());
        check.checkPartitionCount(partitions.size());
        return new Table(definition, partitions, nextAutoIncrement);
    }

    private Partition readPartition(long id, @Nullable Partition before, Decoder in) {
        Partition named = in.flag()
                ? Partition.empty(id, in.string(), DefinitionFormat.readExtent(in))
                        .withStoragePolicy(in.optionalString())
                : known(before, in);
        Partition partition = new Partition(
                id,
                named.name(),
                named.extent(),
                named.storagePolicy(),
                in.varuint(),
                in.varuint(),
                before == null ? Map.of() : before.tablets());
        for (int left = in.count(); left > 0; left--) {
            long indexId = in.varuint();
            List<Rowset> old = partition.rowsets(indexId);
            List<Rowset> rowsets = new ArrayList<>(old.subList(0, in.count(old.size())));
            rowsets.addAll(in.list(() -> readRowset(old, in)));
            partition = partition.withRowsets(indexId, rowsets);
        }
        return partition;
    }

    private Rowset readRowset(List<Rowset> old, Decoder in) {
        long id = in.varuint();
        Rowset rowset = in.flag()
                ? new Rowset(readSegment(id, in))
                : old.stream()
                        .filter(candidate -> candidate.id() == id)
                        .findFirst()
                        .orElseGet(() -> movedRowset(id, in));
        if (!in.flag()) {
            return rowset;
        }
        byte[] marks = in.bytes();
        RoaringBitmap deleted =
                Roarings.readRows(marks, 0, marks.length, rowset.segment().rows());
        if (deleted == null) {
            throw in.damage("a delete bitmap is unreadable");
        }
        return rowset.without(deleted);
    }

    private Segment readSegment(long id, Decoder in) {
        Segment segment =
                segments.open(id, in.count(Segment.MAX_ROWS), in.varuint(), in.varuint(), locations.apply(in));
        if (segment.location() instanceof SegmentLocation.InMemory inline && inline.bytes().length != segment.bytes()) {
            throw in.damage("segment " + id + " is not of the size that it gives");
        }
        Segment earlier = reusable.get(id);
        if (earlier == null || !earlier.isCopyOf(segment)) {
            return segment;
        }
        earlier.moveTo(segment.location());
        return earlier;
    }

    private static <T> T known(@Nullable T object, Decoder in) {
        if (object == null) {
            throw in.damage("a commit changes something that does not exist");
        }
        return object;
    }
}
