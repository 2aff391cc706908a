package io.dorislite.access;

import io.dorislite.catalog.Accounts;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.ExternalCatalog;
import io.dorislite.catalog.Grant.Target;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.Privilege;
import io.dorislite.catalog.RecycleBin;
import io.dorislite.catalog.StorageCatalog;
import io.dorislite.catalog.Table;
import java.util.List;

/** Cuts a catalog down to what one user may know of. Every listing reads such a catalog, and so cannot show more. */
public final class VisibleCatalog {
    private VisibleCatalog() {}

    /** A table whose statistics the user may not see is left with no partitions, rollups or single-table views. */
    public static Catalog of(Catalog catalog, Rights rights) {
        if (rights.isAdministrator()) {
            return catalog;
        }
        return Catalog.of(
                        catalog.databases().stream()
                                .filter(database -> seesDatabase(database, rights))
                                .toList(),
                        catalog.views().stream()
                                .filter(view -> rights.sees(Target.of(view.database(), view.name())))
                                .toList(),
                        rights.has(Privilege.USAGE, Target.EVERYTHING) ? catalog.storage() : StorageCatalog.NONE,
                        rights.has(Privilege.SELECT, Target.EVERYTHING)
                                        || rights.has(Privilege.USAGE, Target.EVERYTHING)
                                ? catalog.externals()
                                : ExternalCatalog.NONE,
                        Job.NONE,
                        Accounts.NONE,
                        catalog.upgradeDue(),
                        catalog.tables().stream()
                                .filter(table -> rights.sees(Target.of(table)))
                                .map(table -> rights.seesStatistics(table, catalog)
                                        ? table
                                        : new Table(
                                                table.definition().withIndexes(List.of(table.base())), List.of(), 1))
                                .toList())
                .with(catalog.recycleBin().without(entry -> !seesDropped(entry.item(), rights)));
    }

    /** Every connection starts in the main database, so every user sees its name. */
    public static boolean seesDatabase(String database, Rights rights) {
        return Target.of(database).equals(Target.of(Catalog.MAIN)) || rights.sees(Target.of(database));
    }

    private static boolean seesDropped(RecycleBin.Item item, Rights rights) {
        if (item instanceof RecycleBin.DroppedTable dropped
                && dropped.table().definition().view() != null) {
            return rights.readsAllOf(Target.EVERYTHING);
        }
        Target target = item instanceof RecycleBin.DroppedDatabase
                ? Target.of(item.database())
                : Target.of(
                        item.database(),
                        item instanceof RecycleBin.DroppedPartition dropped
                                ? dropped.table().name()
                                : item.name());
        return rights.hasAny(target) && !rights.isUnderPolicy(target);
    }
}
