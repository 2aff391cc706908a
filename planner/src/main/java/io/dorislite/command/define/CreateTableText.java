package io.dorislite.command.define;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.PartitionBound;
import io.dorislite.catalog.PartitionExtent;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.StoragePolicy;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.write.Defaults;
import io.dorislite.command.write.GeneratedColumns;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ReadsClause;
import io.dorislite.sql.ast.Alteration;
import io.dorislite.sql.ast.ColumnDefinition;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableClauses;
import io.dorislite.sql.ast.VariantSchema;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.TextForm;
import io.dorislite.type.value.Value;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renders the CREATE statement of a table or an ordinary view, for SHOW CREATE TABLE, CREATE TABLE LIKE and exports. */
public final class CreateTableText {
    private CreateTableText() {}

    public static String of(LogicalView view) {
        return "CREATE VIEW " + Quoting.name(view.name())
                + (view.columns().isEmpty() ? "" : " (" + Quoting.names(view.columns()) + ")")
                + comment(" ", view.comment()) + (view.reads().isEmpty() ? "" : " " + ReadsClause.text(view.reads()))
                + " AS " + view.sql();
    }

    public static String of(Table table, List<TableClauses.Rollup> rollups) {
        TableDefinition definition = table.definition();
        Index base = definition.base();
        StringBuilder sql = new StringBuilder("CREATE TABLE " + Quoting.name(table.name()) + " ");
        sql.append(block(Stream.concat(
                        base.columns().stream()
                                .filter(column -> !column.hidden())
                                .map(column -> column(column, definition)),
                        SecondaryIndexes.of(base.columns()).stream().map(CreateTableText::index))))
                .append(" ENGINE=OLAP");
        if (base.keyCount() > 0) {
            sql.append('\n')
                    .append(definition.primaryKey() ? "PRIMARY" : base.model().name());
            sql.append(" KEY(")
                    .append(Quoting.names(ColumnResolver.names(base.keys())))
                    .append(')');
        }
        String sorted = definition.clauses().get(TableDefinitionBuilder.SORT_COLUMNS);
        if (sorted != null) {
            sql.append("\nORDER BY (").append(sorted).append(')');
        }
        sql.append(comment("\n", definition.comment()));
        if (definition.partitioning().kind() != Partitioning.Kind.NONE) {
            sql.append('\n').append(partitionBy(definition)).append(' ');
            sql.append(block(table.partitions().stream().map(CreateTableText::partition)));
        }
        String hashed = definition.clauses().get(TableDefinitionBuilder.DISTRIBUTION_COLUMNS);
        if (hashed != null) {
            sql.append("\nDISTRIBUTED BY ").append(hashed.isEmpty() ? "RANDOM" : "HASH(" + hashed + ")");
            sql.append(" BUCKETS ").append(definition.clauses().get(TableDefinitionBuilder.BUCKETS));
        }
        if (!rollups.isEmpty()) {
            sql.append("\nROLLUP ").append(block(rollups.stream().map(CreateTableText::rollup)));
        }
        if (!definition.properties().isEmpty()) {
            sql.append("\nPROPERTIES ")
                    .append(block(definition.properties().entrySet().stream()
                            .map(property ->
                                    Quoting.string(property.getKey()) + " = " + Quoting.string(property.getValue()))));
        }
        return sql.toString();
    }

    public static String qualifiedName(Table table) {
        return Quoting.name(table.definition().database()) + "." + Quoting.name(table.name());
    }

    private static String block(Stream<String> lines) {
        return lines.map(line -> "\n  " + line).collect(Collectors.joining(",", "(", "\n)"));
    }

    private static String comment(String separator, String comment) {
        return comment.isEmpty() ? "" : separator + "COMMENT " + Quoting.string(comment);
    }

    /** Returns a stored column as CREATE TABLE would declare it. */
    static ColumnDefinition declaration(Column column, TableDefinition table) {
        return ((Statement.CreateTable) Parser.stored("CREATE TABLE t (" + column(column, table) + ")"))
                .columns()
                .get(0);
    }

    private static String column(Column column, TableDefinition table) {
        String expression = column.clauses().get(GeneratedColumns.CLAUSE);
        String onUpdate = column.clauses().get(Defaults.ON_UPDATE);
        // Tools that parse this text know STRING only by MySQL's name, as Doris prints it.
        return Quoting.name(column.name()) + " "
                + (column.type().is(TypeKind.STRING) ? "text" : column.type().inLowerCase())
                + column.clauses().getOrDefault(VariantSchema.CLAUSE, "")
                + (column.merger() == null ? "" : " " + column.merger())
                + (expression == null ? "" : " AS (" + expression + ")")
                + (column.nullable() ? " NULL" : " NOT NULL")
                + (column.autoIncrement()
                        ? " AUTO_INCREMENT(" + table.clauses().get(TableDefinitionBuilder.AUTO_INCREMENT_START) + ")"
                        : "")
                + (column.defaultText() == null ? "" : " DEFAULT " + column.defaultText())
                + (onUpdate == null ? "" : " ON UPDATE " + onUpdate) + comment(" ", column.comment());
    }

    private static String index(Alteration.AddIndex index) {
        return "INDEX " + Quoting.name(index.name()) + " (" + Quoting.names(index.columns()) + ") USING " + index.kind()
                + (index.properties().isEmpty() ? "" : " PROPERTIES (" + Quoting.properties(index.properties()) + ")")
                + comment(" ", index.comment());
    }

    private static String rollup(TableClauses.Rollup rollup) {
        return Quoting.name(rollup.name()) + " (" + Quoting.names(rollup.columns()) + ")"
                + (rollup.duplicateKey().isEmpty()
                        ? ""
                        : " DUPLICATE KEY(" + Quoting.names(rollup.duplicateKey()) + ")");
    }

    private static String partitionBy(TableDefinition table) {
        Partitioning partitioning = table.partitioning();
        String columns = Quoting.names(ColumnResolver.names(PartitionClauses.columns(table)));
        if (partitioning.unit() != null) {
            columns = "date_trunc(" + columns + ", '"
                    + Names.fold(partitioning.unit().name()) + "')";
        }
        return (partitioning.auto() ? "AUTO " : "") + "PARTITION BY " + partitioning.kind() + "(" + columns + ")";
    }

    private static String partition(Partition partition) {
        String values = values(partition.extent());
        return "PARTITION " + Quoting.name(partition.name()) + (values.isEmpty() ? "" : " VALUES " + values)
                + (partition.storagePolicy() == null
                        ? ""
                        : " (" + Quoting.string(StoragePolicy.PROPERTY) + " = "
                                + Quoting.string(partition.storagePolicy()) + ")");
    }

    /** Renders what follows VALUES in a partition's definition. It is empty for a default partition, which has no bounds. */
    public static String values(PartitionExtent extent) {
        if (extent instanceof PartitionExtent.Range range) {
            return range.low().equals(PartitionBound.MIN)
                    ? "LESS THAN " + bound(range.high())
                    : "[" + bound(range.low()) + ", " + bound(range.high()) + ")";
        }
        if (extent instanceof PartitionExtent.Listed listed) {
            return "IN "
                    + parenthesized(listed.tuples().stream()
                            .map(tuple -> tuple.size() == 1
                                    ? literal(tuple.get(0))
                                    : parenthesized(tuple.stream().map(CreateTableText::literal))));
        }
        return "";
    }

    private static String bound(PartitionBound bound) {
        return parenthesized(Stream.concat(
                bound.values().stream().map(CreateTableText::literal),
                bound.restIsMax() ? Stream.of("MAXVALUE") : Stream.empty()));
    }

    private static String parenthesized(Stream<String> items) {
        return items.collect(Collectors.joining(", ", "(", ")"));
    }

    private static String literal(Value value) {
        Object payload = value.payload();
        return payload == null ? "NULL" : Quoting.string(TextForm.of(value.type(), payload, ZoneOffset.UTC));
    }
}
