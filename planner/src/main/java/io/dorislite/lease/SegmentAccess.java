package io.dorislite.lease;

import io.dorislite.access.Rights;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.segment.Segment;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides who may have the bytes of a segment, and names segments for workers.
 *
 * <p>A segment can hold more than any query shows: deleted rows, dropped columns, the values of an aggregate table before
 * they were merged, and a view's partial states. An administrator can get all that from a backup. Any other user gets
 * only a segment that has none of it, and only if they may read every row and column of its table.
 */
final class SegmentAccess {
    private static final Pattern NAME = Pattern.compile("(\\d{1,18})-(\\d{1,18})-(\\d{1,18})-(\\d{1,18})");

    private SegmentAccess() {}

    /** Whether the user may have the segment of one rowset of a tablet. */
    static boolean allows(
            Rights rights, Catalog catalog, Table table, Index index, List<Rowset> tablet, long rowsetId) {
        if (rights.isAdministrator()) {
            return true;
        }
        return rights.readsAllOf(table, catalog)
                && !HiddenDatabases.isHidden(table.definition().database())
                && index.id() == table.base().id()
                && index.view() == null
                && (index.model() != KeyModel.AGGREGATE || tablet.size() == 1)
                && tablet.stream()
                        .anyMatch(rowset -> rowset.id() == rowsetId
                                && rowset.deleted().isEmpty()
                                && rowset.segment().columnIds().allMatch(index::hasColumn));
    }

    static String name(Table table, Partition partition, Index index, Segment segment) {
        return table.id() + "-" + partition.id() + "-" + index.id() + "-" + segment.id();
    }

    /** Returns the segment of this name. The error is the same whether it is missing or forbidden. */
    static Segment find(String name, Catalog catalog, Rights rights) {
        Matcher ids = NAME.matcher(name);
        Table table = ids.matches() ? catalog.findTable(id(ids, 1)).orElse(null) : null;
        Index index =
                table == null ? null : table.definition().findIndex(id(ids, 3)).orElse(null);
        if (table != null && index != null) {
            List<Rowset> tablet = table.findPartition(id(ids, 2))
                    .map(partition -> partition.rowsets(index.id()))
                    .orElse(List.of());
            for (Rowset rowset : tablet) {
                if (rowset.id() == id(ids, 4) && allows(rights, catalog, table, index, tablet, rowset.id())) {
                    return rowset.segment();
                }
            }
        }
        throw rights.denied("may not read segment " + name + ", or the snapshot has none of that name");
    }

    private static long id(Matcher ids, int group) {
        return Long.parseLong(ids.group(group));
    }
}
