package io.dorislite.command.define;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Table;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.Report;
import io.dorislite.command.StatementContext;
import io.dorislite.command.write.TableLoad;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Informational PRIMARY KEY, UNIQUE and FOREIGN KEY constraints. Nothing enforces them, so the planner never relies on them.
 * Each is a table clause of the form {@code kind columnIds [tableId columnIds]}. It therefore survives renames, and it is no
 * longer listed once one of its columns or its referenced table is dropped.
 */
public final class Constraints {
    private static final String PREFIX = "constraint.";

    /**
     * @param kind PRIMARY, UNIQUE or FOREIGN
     * @param referenced the table of a foreign key
     */
    public record Constraint(
            String name,
            String kind,
            List<String> columns,
            @Nullable Table referenced,
            List<String> referencedColumns) {
        /** The SQL that follows the constraint's name. */
        String definition() {
            return words(kind) + " (" + Quoting.names(columns) + ")"
                    + (referenced == null
                            ? ""
                            : " REFERENCES " + CreateTableText.qualifiedName(referenced) + " ("
                                    + Quoting.names(referencedColumns) + ")");
        }
    }

    private Constraints() {}

    public static Catalog add(StatementContext context, Catalog catalog, Statement.AddConstraint add) {
        Table table = context.writableTable(catalog, add.table());
        for (Constraint other : of(table, catalog)) {
            if (Names.same(other.name, add.name())
                    || (other.kind.equals("PRIMARY") && add.kind().equals("PRIMARY"))) {
                throw ErrorCode.ALREADY_EXISTS.exception("Table `" + table.name() + "` already has the constraint `"
                        + other.name + "`, " + other.definition());
            }
        }
        String stored = add.kind() + " " + ids(table, add.columns());
        if (add.referenced() != null) {
            Table referenced = context.writableTable(catalog, add.referenced());
            if (add.columns().size() != add.referencedColumns().size()) {
                throw ErrorCode.INVALID_STATEMENT.exception(
                        "Foreign key `" + add.name() + "` has " + add.columns().size() + " columns, but references "
                                + add.referencedColumns().size());
            }
            stored += " " + referenced.id() + " " + ids(referenced, add.referencedColumns());
        }
        context.warn("Constraint `" + add.name() + "` is recorded but, as in Doris, not enforced");
        Map<String, String> clauses = without(table, add.name());
        clauses.put(PREFIX + add.name(), stored);
        return catalog.with(table.withDefinition(table.definition().withClauses(clauses)));
    }

    static Catalog drop(StatementContext context, Catalog catalog, Statement.DropConstraint drop) {
        Table table = context.writableTable(catalog, drop.table());
        List<String> known = of(table, catalog).stream().map(Constraint::name).toList();
        if (!drop.ifExists() && known.stream().noneMatch(name -> Names.same(name, drop.name()))) {
            throw ErrorCode.UNKNOWN_OBJECT.exception("Unknown constraint `" + drop.name() + "` in table `"
                    + table.name() + "`" + NameSuggestion.didYouMean(drop.name(), known));
        }
        return catalog.with(table.withDefinition(table.definition().withClauses(without(table, drop.name()))));
    }

    public static Report list(Table table, Catalog catalog) {
        Report report = new Report("Name, Type, Definition");
        of(table, catalog).forEach(each -> report.add(each.name, words(each.kind), each.definition()));
        return report;
    }

    /** Returns the ALTER TABLE statements that would add the table's constraints again. */
    public static List<String> statements(Table table, Catalog catalog) {
        return of(table, catalog).stream()
                .map(each -> "ALTER TABLE " + CreateTableText.qualifiedName(table) + " ADD CONSTRAINT "
                        + Quoting.name(each.name) + " " + each.definition())
                .toList();
    }

    private static Map<String, String> without(Table table, String name) {
        Map<String, String> clauses = new LinkedHashMap<>(table.definition().clauses());
        clauses.keySet().removeIf(key -> Names.same(key, PREFIX + name));
        return clauses;
    }

    public static List<Constraint> of(Table table, Catalog catalog) {
        List<Constraint> constraints = new ArrayList<>();
        table.definition().clauses().forEach((key, stored) -> {
            if (key.startsWith(PREFIX)) {
                read(key.substring(PREFIX.length()), stored.split(" ", -1), table, catalog)
                        .ifPresent(constraints::add);
            }
        });
        return constraints;
    }

    private static Optional<Constraint> read(String name, String[] parts, Table table, Catalog catalog) {
        return names(table, parts[1])
                .flatMap(columns -> parts.length == 2
                        ? Optional.of(new Constraint(name, parts[0], columns, null, List.of()))
                        : catalog.findTable(Long.parseLong(parts[2]))
                                .flatMap(other -> names(other, parts[3])
                                        .map(referenced ->
                                                new Constraint(name, parts[0], columns, other, referenced))));
    }

    private static String words(String kind) {
        return kind.equals("UNIQUE") ? kind : kind + " KEY";
    }

    private static String ids(Table table, List<String> names) {
        return Arrays.stream(TableLoad.positions(table, names))
                .mapToObj(position ->
                        String.valueOf(table.base().columns().get(position).id()))
                .collect(Collectors.joining(","));
    }

    /** Returns the names of stored column ids, or empty if one of the columns has been dropped. */
    private static Optional<List<String>> names(Table table, String ids) {
        Index base = table.base();
        List<Integer> listed =
                Arrays.stream(ids.split(",", -1)).map(Integer::valueOf).toList();
        return listed.stream().allMatch(base::hasColumn)
                ? Optional.of(ColumnResolver.names(
                        listed.stream().map(base::columnWithId).toList()))
                : Optional.empty();
    }
}
