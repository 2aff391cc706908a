package io.dorislite.log;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.PartitionList;
import io.dorislite.catalog.RecycleBin;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.io.Encoder;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.type.sketch.Roarings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The serialized difference between two catalogs, which is the content of a log record or a manifest. {@link LogReplay}
 * reads it. Its size is proportional to the difference, not to the catalog.
 *
 * <pre>
 * delta:     nextId  flags:u8  [accounts]  [list(external)]  [list(job)]
 *            databases:optional(list(string))  views:optional(list(view))  optional(storage)
 *            list(table)  leftBin:list(id)  enteredBin:list(entry)
 * table:     id  exists:flag  [optional(definition)  nextAutoIncrement:varint  dropped:list(id)  list(partition)]
 * partition: id  optional(name extent policy:optional(string))  version  truncations  list(tablet)
 * tablet:    indexId  unchangedOldestRowsets  list(rowset)
 * rowset:    id  optional(rows bytes written location)  newlyDeleted:optional(bytes)
 * </pre>
 *
 * <p>A rowset that moves to another table, or into or out of the recycle bin, is written with no location, and with all its deleted rows.
 */
public final class CatalogDelta {
    /** The bits of a delta's flags. */
    static final int UPGRADE_DUE = 1;

    static final int HAS_ACCOUNTS = 2;
    static final int HAS_EXTERNALS = 4;
    static final int HAS_JOBS = 8;
    static final int ALL_FLAGS = UPGRADE_DUE | HAS_ACCOUNTS | HAS_EXTERNALS | HAS_JOBS;

    private final Encoder out = new Encoder();
    private final List<Catalog.Difference> differences;
    private final List<Segment> added = new ArrayList<>();
    private final List<Segment> removed = new ArrayList<>();

    private final Function<Segment, SegmentLocation> locations;

    /** The ids of the segments that left a table or the recycle bin, and so may reappear elsewhere. */
    private final Set<Long> movable = new HashSet<>();

    private final Set<Long> moved = new HashSet<>();
    private boolean defines;

    CatalogDelta(Catalog before, Catalog after, long nextId) {
        this(before, after, nextId, Segment::location);
    }

    /** {@code locations} gives the location to record for each segment, since a backup stores them elsewhere. */
    public CatalogDelta(Catalog before, Catalog after, long nextId, Function<Segment, SegmentLocation> locations) {
        this.locations = locations;
        differences = after.differencesFrom(before);
        out.varuint(nextId);
        boolean hasAccounts = !Identity.same(before.accounts(), after.accounts());
        boolean hasExternals = !before.externals().equals(after.externals());
        boolean hasJobs = !before.jobs().equals(after.jobs());
        out.u8((after.upgradeDue() ? UPGRADE_DUE : 0)
                | (hasAccounts ? HAS_ACCOUNTS : 0)
                | (hasExternals ? HAS_EXTERNALS : 0)
                | (hasJobs ? HAS_JOBS : 0));
        defines = hasAccounts || hasExternals || hasJobs;
        if (hasAccounts) {
            AccountsFormat.write(before.accounts(), after.accounts(), out);
        }
        if (hasExternals) {
            out.list(after.externals().all(), external -> DefinitionFormat.write(external, out));
        }
        if (hasJobs) {
            out.list(after.jobs().all(), job -> JobFormat.write(job, out));
        }
        boolean sameSchema = Identity.same(before.schemaIdentity(), after.schemaIdentity());
        if (definitionPresent(!sameSchema && !before.databases().equals(after.databases()))) {
            out.list(after.databases(), out::string);
        }
        if (definitionPresent(!sameSchema && !before.views().equals(after.views()))) {
            out.list(after.views(), view -> DefinitionFormat.write(view, out));
        }
        if (definitionPresent(!sameSchema && !before.storage().equals(after.storage()))) {
            StorageFormat.write(after.storage(), out);
        }

        List<RecycleBin.Entry> left = before.recycleBin().entriesNotIn(after.recycleBin());
        List<RecycleBin.Entry> entered = after.recycleBin().entriesNotIn(before.recycleBin());
        left.forEach(entry -> entry.segments().forEach(removed::add));
        removed.forEach(segment -> movable.add(segment.id()));
        if (differences.size() > 1) {
            differences.forEach(difference -> droppedPartitions(difference.before(), difference.after()).stream()
                    .flatMap(Partition::segments)
                    .forEach(segment -> movable.add(segment.id())));
        }
        out.list(differences, difference -> writeTable(difference.id(), difference.before(), difference.after()));
        out.list(left, entry -> out.varuint(entry.id()));
        if (!entered.isEmpty()) {
            defines = true;
            removed.forEach(segment -> movable.add(segment.id()));
        }
        RecycleBinFormat.write(
                entered,
                out,
                table -> writeTable(table.id(), null, table),
                partition -> writePartition(null, partition));
        removed.removeIf(segment -> moved.contains(segment.id()));
    }

    /**
     * Whether a delta can lead from one catalog to another that is several commits later. It does not record the order of
     * partitions, which dropping one and recovering it changes.
     */
    public static boolean canSpan(Catalog before, Catalog after) {
        return after.differencesFrom(before).stream()
                .allMatch(table -> table.before() == null
                        || table.after() == null
                        || keepsOrder(table.before().partitions(), table.after().partitions()));
    }

    private static boolean keepsOrder(PartitionList before, PartitionList after) {
        PartitionList replayed = before.withChanges(
                before.notIn(after).stream().map(Partition::id).collect(Collectors.toSet()),
                after.changedSince(before).stream()
                        .map(PartitionList.Change::after)
                        .toList());
        return IntStream.range(0, after.size())
                .allMatch(i -> replayed.get(i).id() == after.get(i).id());
    }

    public Encoder bytes() {
        return out;
    }

    List<Catalog.Difference> differences() {
        return differences;
    }

    List<Segment> addedSegments() {
        return added;
    }

    List<Segment> removedSegments() {
        return removed;
    }

    /**
     * Returns whether the delta drops segments or moves them into or out of the recycle bin, and adds no new segment.
     */
    boolean onlyDrops() {
        return added.isEmpty() && !(removed.isEmpty() && moved.isEmpty());
    }

    /** Returns whether the delta contains a definition, rather than only changes to rows. */
    boolean defines() {
        return defines;
    }

    private boolean definitionPresent(boolean flag) {
        defines |= flag;
        return present(flag);
    }

    private boolean present(boolean flag) {
        out.flag(flag);
        return flag;
    }

    private static List<Partition> droppedPartitions(@Nullable Table before, @Nullable Table after) {
        return before == null
                ? List.of()
                : before.partitions().notIn(after == null ? PartitionList.EMPTY : after.partitions());
    }

    private void writeTable(long id, @Nullable Table before, @Nullable Table after) {
        out.varuint(id);
        out.flag(after != null);
        PartitionList old = before == null ? PartitionList.EMPTY : before.partitions();
        List<Partition> dropped = droppedPartitions(before, after);
        dropped.forEach(partition -> partition.segments().forEach(removed::add));
        if (after == null) {
            return;
        }
        if (definitionPresent(before == null || !Identity.same(before.definition(), after.definition()))) {
            DefinitionFormat.write(after.definition(), out);
        }
        out.varint(after.nextAutoIncrement());
        out.list(dropped, partition -> out.varuint(partition.id()));
        out.list(after.partitions().changedSince(old), change -> writePartition(change.before(), change.after()));
    }

    private void writePartition(@Nullable Partition before, Partition after) {
        out.varuint(after.id());
        if (definitionPresent(before == null
                || !before.name().equals(after.name())
                || !Objects.equals(before.storagePolicy(), after.storagePolicy()))) {
            out.string(after.name());
            DefinitionFormat.write(after.extent(), out);
            out.optionalString(after.storagePolicy());
        }
        out.varuint(after.version());
        out.varuint(after.truncations());
        Map<Long, List<Rowset>> old = before == null ? Map.of() : before.tablets();
        Set<Long> indexIds = new TreeSet<>(old.keySet());
        indexIds.addAll(after.tablets().keySet());
        indexIds.removeIf(
                indexId -> Identity.same(old.get(indexId), after.tablets().get(indexId)));
        out.list(indexIds, indexId -> {
            out.varuint(indexId);
            writeTablet(old.getOrDefault(indexId, List.of()), after.rowsets(indexId));
        });
    }

    private void writeTablet(List<Rowset> before, List<Rowset> after) {
        int unchanged = 0;
        while (unchanged < Math.min(before.size(), after.size())
                && Identity.same(before.get(unchanged), after.get(unchanged))) {
            unchanged++;
        }
        out.varuint(unchanged);
        Map<Long, Rowset> unmatched = new HashMap<>();
        before.subList(unchanged, before.size()).forEach(rowset -> unmatched.put(rowset.id(), rowset));
        out.list(after.subList(unchanged, after.size()), rowset -> writeRowset(unmatched.remove(rowset.id()), rowset));
        unmatched.values().forEach(rowset -> removed.add(rowset.segment()));
    }

    private void writeRowset(@Nullable Rowset before, Rowset after) {
        out.varuint(after.id());
        boolean moves = before == null && movable.contains(after.id());
        if (present(before == null && !moves)) {
            writeSegment(after.segment());
        } else if (moves) {
            moved.add(after.id());
        }
        RoaringBitmap deleted = before == null ? after.deleted().clone() : after.deletedSince(before);
        if (present(!deleted.isEmpty())) {
            out.bytes(Roarings.write(deleted));
        }
    }

    private void writeSegment(Segment segment) {
        added.add(segment);
        out.varuint(segment.rows());
        out.varuint(segment.bytes());
        out.varuint(segment.written());
        StorageFormat.write(locations.apply(segment), out);
    }
}
