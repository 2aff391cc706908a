package io.dorislite.command.show;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant.Target;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Privilege;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.FunctionDescription;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.StatementContext;
import io.dorislite.command.TableDescription;
import io.dorislite.command.TableDescription.Field;
import io.dorislite.command.TableDescription.Kind;
import io.dorislite.command.define.Constraints;
import io.dorislite.command.define.SecondaryIndexes;
import io.dorislite.command.write.GeneratedColumns;
import io.dorislite.error.DatabaseException;
import io.dorislite.function.builtin.Functions;
import io.dorislite.function.declare.Declaration;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the objects of a catalog. JDBC's metadata, SHOW and information_schema all use it, so that they agree. */
public final class Descriptions {
    private final StatementContext context;
    private final Catalog catalog;

    public Descriptions(StatementContext context, Catalog catalog) {
        this.context = context;
        this.catalog = catalog;
    }

    public static List<String> schemas(Catalog catalog) {
        return sorted(Stream.concat(
                catalog.databases().stream().filter(name -> !HiddenDatabases.isHidden(name)),
                Stream.of(StatementContext.SYSTEM_DATABASE)));
    }

    /** Returns a database's name in the letter case of its declaration, or throws if there is no such database. */
    public static String schema(Catalog catalog, String name) {
        return StatementContext.isSystemDatabase(name) ? StatementContext.SYSTEM_DATABASE : catalog.database(name);
    }

    public static List<FunctionDescription> functions() {
        List<FunctionDescription> functions = new ArrayList<>();
        for (Declaration function : Functions.declarations()) {
            String signatures = function.signatures().stream()
                    .map(signature -> signature.call() + " -> " + signature.result())
                    .collect(Collectors.joining("; "));
            Stream.concat(Stream.of(function.name()), function.aliases().stream())
                    .forEach(name -> functions.add(new FunctionDescription(
                            name, Names.fold(function.kind().name()), signatures, function.help())));
        }
        functions.sort(Comparator.comparing(FunctionDescription::name));
        return functions;
    }

    /** Returns the names of a database's tables and views, sorted. */
    List<String> names(String schema) {
        return StatementContext.isSystemDatabase(schema)
                ? InformationSchema.tableNames()
                : sorted(Stream.concat(
                        catalog.tables(schema).stream().map(Table::name),
                        catalog.views(schema).stream().map(LogicalView::name)));
    }

    private static List<String> sorted(Stream<String> names) {
        return names.sorted(Comparator.comparing(Names::fold)).toList();
    }

    /** A view whose query no longer binds, or reads what the user may not, is listed with no columns. */
    public List<TableDescription> tables(Predicate<String> schemaTest, Predicate<String> nameTest) {
        List<TableDescription> tables = new ArrayList<>();
        for (String schema : schemas(catalog).stream().filter(schemaTest).toList()) {
            for (String name : names(schema).stream().filter(nameTest).toList()) {
                try {
                    tables.add(table(new TableName(schema, name, TableName.Kind.PERMANENT, Position.NONE)));
                } catch (DatabaseException broken) {
                    tables.add(withoutColumns(schema, name, broken));
                }
            }
        }
        return tables;
    }

    private TableDescription withoutColumns(String schema, String name, DatabaseException broken) {
        LogicalView view = catalog.findView(schema, name).orElse(null);
        if (view != null) {
            return derived(schema, name, Kind.VIEW, view.comment(), List.of());
        }
        Table stored = catalog.findTable(schema, name)
                .filter(table -> table.definition().view() != null)
                .orElseThrow(() -> broken);
        return derived(schema, name, Kind.MATERIALIZED_VIEW, stored.definition().comment(), List.of());
    }

    /** Returns the stored table, or null if it is a view or the user may not know its size. */
    @Nullable
    Table measured(TableDescription described) {
        return catalog.findTable(described.schema(), described.name())
                .filter(table -> context.rights().seesStatistics(table, catalog))
                .orElse(null);
    }

    /** A user who has been granted only some columns sees only those. */
    private boolean isVisible(String schema, String table, String column) {
        Target target = Target.of(schema, table);
        return context.rights().hasAny(target) || context.rights().has(Privilege.SELECT, target.withColumn(column));
    }

    public TableDescription table(TableName name) {
        String schema = schema(catalog, context.databaseOf(name));
        if (StatementContext.isSystemDatabase(schema)) {
            return derived(schema, name.name(), Kind.SYSTEM_TABLE, "", InformationSchema.columns(name.name()));
        }
        LogicalView view = catalog.findView(schema, name.name()).orElse(null);
        if (view != null) {
            return derived(schema, view.name(), Kind.VIEW, view.comment(), selectable(schema, view.name()));
        }
        Table stored = catalog.table(schema, name.name());
        TableDefinition table = stored.definition();
        if (table.view() != null) {
            return derived(
                    schema, table.name(), Kind.MATERIALIZED_VIEW, table.comment(), selectable(schema, table.name()));
        }
        Index base = table.base();
        List<Field> fields = base.columns().stream()
                .filter(column -> !column.hidden() && isVisible(schema, table.name(), column.name()))
                .map(column -> new Field(
                        column.name(),
                        column.type(),
                        column.nullable(),
                        column.defaultText(),
                        column.autoIncrement(),
                        GeneratedColumns.isGenerated(column),
                        column.comment()))
                .toList();
        boolean keyed = base.model() != KeyModel.DUPLICATE && areVisible(stored, ColumnResolver.names(base.keys()));
        return new TableDescription(
                schema,
                table.name(),
                Kind.TABLE,
                table.comment(),
                fields,
                keyed ? ColumnResolver.names(base.keys()) : List.of(),
                SecondaryIndexes.of(base.columns()).stream()
                        .filter(index -> areVisible(stored, index.columns()))
                        .map(index -> new TableDescription.Index(index.name(), index.columns()))
                        .toList(),
                foreignKeys(stored));
    }

    private List<TableDescription.ForeignKey> foreignKeys(Table table) {
        List<TableDescription.ForeignKey> keys = new ArrayList<>();
        for (Constraints.Constraint key : Constraints.of(table, catalog)) {
            Table other = key.referenced();
            if (other != null && areVisible(table, key.columns()) && areVisible(other, key.referencedColumns())) {
                keys.add(new TableDescription.ForeignKey(
                        key.name(),
                        key.columns(),
                        other.definition().database(),
                        other.name(),
                        key.referencedColumns(),
                        other.base().model() != KeyModel.DUPLICATE
                                && Set.copyOf(key.referencedColumns())
                                        .equals(Set.copyOf(ColumnResolver.names(
                                                other.base().keys())))));
            }
        }
        return keys;
    }

    private boolean areVisible(Table table, List<String> columns) {
        return columns.stream().allMatch(column -> isVisible(table.definition().database(), table.name(), column));
    }

    private List<ResultColumn> selectable(String schema, String view) {
        return context
                .unrestricted()
                .withoutTemporaryTables()
                .describe(Parser.query("SELECT * FROM " + Quoting.name(schema) + "." + Quoting.name(view)), catalog)
                .stream()
                .filter(column -> isVisible(schema, view, column.name()))
                .toList();
    }

    private static TableDescription derived(
            String schema, String name, Kind kind, String comment, List<ResultColumn> columns) {
        List<Field> fields = columns.stream()
                .map(column -> new Field(column.name(), column.type(), column.nullable(), null, false, false, ""))
                .toList();
        return new TableDescription(schema, name, kind, comment, fields, List.of());
    }
}
