package io.dorislite.sql;

import io.dorislite.catalog.Names;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes the READS clause of CREATE VIEW, which lists the columns that a view is bound to: {@code READS (db.t (a,
 * b), db.u ())}. A relation's text in this clause is also its key in the stored view, so that text must not change between
 * releases.
 */
public final class ReadsClause {
    private ReadsClause() {}

    public static String ofTable(String database, String name, @Nullable String index) {
        return Quoting.name(Names.fold(database)) + "." + Quoting.name(Names.fold(name))
                + (index == null ? "" : " INDEX " + Quoting.name(Names.fold(index)));
    }

    public static String withDatabaseRenamed(String relation, String database, String newName) {
        String prefix = Quoting.name(Names.fold(database)) + ".";
        return relation.startsWith(prefix)
                ? Quoting.name(Names.fold(newName)) + "." + relation.substring(prefix.length())
                : relation;
    }

    public static String ofFunction(String name, Map<String, String> properties) {
        return Quoting.name(Names.fold(name)) + "(" + Quoting.properties(new TreeMap<>(properties)) + ")";
    }

    public static String text(Map<String, List<String>> reads) {
        return reads.entrySet().stream()
                .map(read -> read.getKey() + " (" + Quoting.names(read.getValue()) + ")")
                .collect(Collectors.joining(", ", "READS (", ")"));
    }
}
