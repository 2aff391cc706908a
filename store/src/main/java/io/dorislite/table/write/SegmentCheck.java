package io.dorislite.table.write;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.error.Cancellation;
import io.dorislite.segment.Segment;
import io.dorislite.table.scan.RowsetSlice;
import io.dorislite.table.scan.SliceReader;
import io.dorislite.vector.Batch;
import io.dorislite.vector.Vector;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.stream.LongStream;

/** Checks that a segment which another process has written is fit for a table's base index. */
public final class SegmentCheck {
    private SegmentCheck() {}

    /** Reads only the segment's directory. The values of an unknown column would appear in one that is added later. */
    public static void ofColumns(Index base, Segment segment) {
        if (!base.keys().stream().allMatch(key -> segment.has(key.id()))
                || !segment.columnIds().allMatch(base::hasColumn)) {
            throw segment.damage("segment " + segment.id() + " does not have the table's columns");
        }
    }

    /** Reads every value, and checks the checksums, the key order, the encodings, NOT NULL and the partitioning. */
    public static void ofRows(Table table, Segment segment, Cancellation cancellation) {
        Rowset rowset = new Rowset(segment);
        Tablets.check(table.base(), List.of(rowset), cancellation);
        List<RowsetSlice> all = RowsetSlice.of(rowset);
        for (Column column : table.base().columns()) {
            SliceReader.forEachBlock(table.base(), new int[] {column.id()}, all, (values, rows) -> {
                cancellation.check();
                for (int row = 0; !column.nullable() && values[0].mayHaveNulls() && row < rows; row++) {
                    if (values[0].isNull(row)) {
                        throw segment.damage("it has a NULL in the NOT NULL column `" + column.name() + "`");
                    }
                }
            });
        }
        requireOnePartition(table, segment, all, cancellation);
    }

    private static void requireOnePartition(
            Table table, Segment segment, List<RowsetSlice> all, Cancellation cancellation) {
        int[] columnIds = table.definition().partitioning().columnIds().stream()
                .mapToInt(Integer::intValue)
                .toArray();
        if (columnIds.length == 0) {
            return;
        }
        PartitionRouter router = new PartitionRouter(table);
        // Automatic partitions are only told apart here, so they get ids that no stored partition has.
        PrimitiveIterator.OfLong newIds =
                LongStream.iterate(Long.MAX_VALUE, id -> id - 1).iterator();
        Vector[] full = new Vector[table.base().columns().size()];
        Set<Long> found = new HashSet<>();
        SliceReader.forEachBlock(table.base(), columnIds, all, (values, rows) -> {
            cancellation.check();
            for (int i = 0; i < columnIds.length; i++) {
                full[table.base().positionOfId(columnIds[i])] = values[i];
            }
            long[] ids = new long[rows];
            router.route(new Batch(full, rows), null, newIds::nextLong, ids);
            found.add(ids[0]);
            if (found.size() > 1 || Arrays.stream(ids).anyMatch(id -> id != ids[0])) {
                throw segment.damage("it has rows of several partitions");
            }
        });
    }
}
