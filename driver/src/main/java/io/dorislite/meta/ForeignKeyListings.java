package io.dorislite.meta;

import io.dorislite.command.TableDescription;
import io.dorislite.command.TableDescription.ForeignKey;
import java.sql.DatabaseMetaData;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The results of {@link DatabaseMetaData} about foreign keys. The columns of one key stay together, in their order. */
final class ForeignKeyListings {
    private record Reference(TableDescription child, ForeignKey key) {}

    private ForeignKeyListings() {}

    /** The foreign keys of these tables, ordered by the table that they reference. */
    static Listing imported(List<TableDescription> children) {
        return listing(references(children)
                .sorted(Comparator.comparing((Reference each) -> each.key.schema())
                        .thenComparing(each -> each.key.table())));
    }

    /** The foreign keys from any of the children to any of the parents, in the children's order. */
    static Listing between(List<TableDescription> parents, List<TableDescription> children) {
        Set<List<String>> referenced = parents.stream()
                .map(parent -> List.of(parent.schema(), parent.name()))
                .collect(Collectors.toSet());
        return listing(
                references(children).filter(each -> referenced.contains(List.of(each.key.schema(), each.key.table()))));
    }

    private static Stream<Reference> references(List<TableDescription> children) {
        return children.stream().flatMap(child -> child.foreignKeys().stream().map(key -> new Reference(child, key)));
    }

    private static Listing listing(Stream<Reference> references) {
        Listing listing = new Listing("PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM"
                + " FKTABLE_NAME FKCOLUMN_NAME KEY_SEQ:short UPDATE_RULE:short DELETE_RULE:short FK_NAME PK_NAME"
                + " DEFERRABILITY:short");
        references.forEach(each -> {
            ForeignKey key = each.key;
            for (int position = 0; position < key.columns().size(); position++) {
                listing.add(
                        null,
                        key.schema(),
                        key.table(),
                        key.referenced().get(position),
                        null,
                        each.child.schema(),
                        each.child.name(),
                        key.columns().get(position),
                        position + 1,
                        DatabaseMetaData.importedKeyNoAction,
                        DatabaseMetaData.importedKeyNoAction,
                        key.name(),
                        key.toKey() ? MetadataListings.KEY_NAME : null,
                        DatabaseMetaData.importedKeyNotDeferrable);
            }
        });
        return listing;
    }
}
