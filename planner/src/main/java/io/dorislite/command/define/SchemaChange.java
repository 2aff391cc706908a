package io.dorislite.command.define;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.StoragePolicy;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.StatementContext;
import io.dorislite.command.write.Defaults;
import io.dorislite.command.write.GeneratedColumns;
import io.dorislite.command.write.HiddenColumns;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.cast.Casts;
import io.dorislite.function.nested.FlattenedPaths;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Alteration;
import io.dorislite.sql.ast.ColumnDefinition;
import io.dorislite.sql.ast.TableClauses;
import io.dorislite.sql.ast.VariantSchema;
import io.dorislite.sql.parse.Parser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Computes the table definition that one ALTER TABLE produces, and whether the stored rows must be rewritten for it. */
final class SchemaChange {
    private final StatementContext context;
    private final TableDefinition old;
    private final ColumnBuilder builder;
    private final List<Column> columns;
    private final SecondaryIndexes indexes;
    private final Map<String, String> properties;
    private final Map<String, String> clauses;
    private String comment;
    private int keyCount;
    private int nextColumnId;

    SchemaChange(StatementContext context, TableDefinition old) {
        this.context = context;
        this.old = old;
        Index base = old.base();
        builder = new ColumnBuilder(
                context,
                old.primaryKey()
                        ? TableClauses.KeyKind.PRIMARY
                        : TableClauses.KeyKind.valueOf(base.model().name()));
        columns = new ArrayList<>(base.columns());
        indexes = new SecondaryIndexes(old.name(), columns, context.warnings());
        properties = new LinkedHashMap<>(old.properties());
        clauses = new LinkedHashMap<>(old.clauses());
        comment = old.comment();
        keyCount = base.keyCount();
        nextColumnId = base.nextColumnId();
    }

    void apply(Alteration alteration) {
        if (alteration instanceof Alteration.AddColumn add) {
            if (!add.ifNotExists() || !has(add.column().name())) {
                add(add.column(), add.place());
            }
        } else if (alteration instanceof Alteration.DropColumn drop) {
            if (!drop.ifExists() || has(drop.name())) {
                drop(position(drop.name()));
            }
        } else if (alteration instanceof Alteration.AlterColumn alter) {
            modify(alter.change().apply(CreateTableText.declaration(columns.get(position(alter.name())), old)), null);
        } else if (alteration instanceof Alteration.ModifyColumn modify) {
            modify(modify.column(), modify.place());
        } else if (alteration instanceof Alteration.CommentColumn change) {
            int position = position(change.name());
            columns.set(position, columns.get(position).withComment(change.comment()));
        } else if (alteration instanceof Alteration.Reorder reorder) {
            reorder(reorder.columns());
        } else if (alteration instanceof Alteration.AddIndex add) {
            indexes.add(add);
        } else if (alteration instanceof Alteration.DropIndex drop) {
            indexes.drop(drop);
        } else if (alteration instanceof Alteration.BuildIndex build) {
            indexes.build(build);
        } else if (alteration instanceof Alteration.CommentTable change) {
            comment = change.comment();
        } else {
            set(((Alteration.SetProperties) alteration).properties());
        }
    }

    /** Renames a column, and every reference to it in the definition. Returns the column's id. */
    int rename(String name, String newName) {
        int position = position(name);
        ColumnBuilder.checkName(newName);
        Column column = columns.get(position).withName(newName);
        columns.set(position, column);
        columns.replaceAll(each -> GeneratedColumns.afterRename(each, name, newName));
        for (String clause :
                List.of(TableDefinitionBuilder.DISTRIBUTION_COLUMNS, TableDefinitionBuilder.SORT_COLUMNS)) {
            clauses.computeIfPresent(
                    clause,
                    (key, list) -> Quoting.names(Parser.names(list).stream()
                            .map(each -> Names.same(each, name) ? newName : each)
                            .toList()));
        }
        if (column.role() == Column.Role.SEQUENCE) {
            properties.put(HiddenColumns.SEQUENCE_COLUMN, newName);
        }
        return column.id();
    }

    private boolean has(String name) {
        return columns.stream().anyMatch(column -> Names.same(column.name(), name));
    }

    private int position(String name) {
        return ColumnResolver.position(old.name(), columns, name);
    }

    private void add(ColumnDefinition written, Alteration.@Nullable Place place) {
        boolean isKey = written.key() || (old.base().model() == KeyModel.AGGREGATE && written.aggregation() == null);
        Column column = builder.column(written, nextColumnId++, isKey);
        if (column.autoIncrement()) {
            throw ErrorCode.NOT_SUPPORTED.exception("Adding an AUTO_INCREMENT column is not supported");
        }
        if (GeneratedColumns.isGenerated(column)) {
            throw ErrorCode.NOT_SUPPORTED.exception("Adding a generated column is not supported");
        }
        insert(withDefaultAsFill(column), isKey, place);
    }

    private Column withDefaultAsFill(Column column) {
        Object fill = Defaults.value(column, context).payload();
        if (fill == null && !column.nullable()) {
            throw invalid(column, "is NOT NULL, so it needs a default for the rows that are already there");
        }
        return column.withFill(fill);
    }

    private void insert(Column column, boolean isKey, Alteration.@Nullable Place place) {
        int position = place == null
                ? (isKey ? keyCount : visibleCount())
                : place.after() == null ? 0 : position(place.after()) + 1;
        if (isKey ? position > keyCount : position < keyCount) {
            throw invalid(
                    column,
                    isKey
                            ? "is a key, so it must come before the other columns"
                            : "is not a key, so it must come after the keys");
        }
        columns.add(position, column);
        keyCount += isKey ? 1 : 0;
    }

    /** Counts the columns before the hidden ones, which always come last. */
    private int visibleCount() {
        int count = columns.size();
        while (count > 0 && columns.get(count - 1).hidden()) {
            count--;
        }
        return count;
    }

    private void drop(int position) {
        Column column = columns.get(position);
        if (position < keyCount && old.base().model() != KeyModel.DUPLICATE) {
            throw invalid(column, "is part of the key, and without it different rows would become one");
        }
        if (column.role() == Column.Role.SEQUENCE) {
            throw invalid(column, "is the table's sequence column, so it cannot be dropped");
        }
        if (partitions(column) || isListedIn(TableDefinitionBuilder.DISTRIBUTION_COLUMNS, column)) {
            throw invalid(column, "partitions or distributes the table, so it cannot be dropped");
        }
        if (isListedIn(TableDefinitionBuilder.SORT_COLUMNS, column)) {
            throw invalid(column, "is in the table's ORDER BY, so it cannot be dropped");
        }
        remove(position);
    }

    private boolean isListedIn(String clause, Column column) {
        return Parser.names(clauses.getOrDefault(clause, "")).stream()
                .anyMatch(name -> Names.same(name, column.name()));
    }

    private void remove(int position) {
        columns.remove(position);
        keyCount -= position < keyCount ? 1 : 0;
    }

    private boolean partitions(Column column) {
        return old.partitioning().columnIds().contains(column.id());
    }

    private void modify(ColumnDefinition written, Alteration.@Nullable Place place) {
        int position = position(written.name());
        Column was = columns.get(position);
        boolean wasKey = position < keyCount;
        boolean isKey = wasKey || written.key();
        Column column = SecondaryIndexes.checked(builder.column(written, was.id(), isKey)
                .withName(was.name())
                .withRole(was.role())
                .withIndexing(was.indexing()));
        if (!Objects.equals(column.merger(), was.merger()) || column.autoIncrement() != was.autoIncrement()) {
            throw invalid(
                    was,
                    "must keep its aggregation and AUTO_INCREMENT as they are; MODIFY COLUMN restates the whole column");
        }
        Long start = written.autoIncrementStart();
        if (start != null
                && start != 1
                && !start.toString().equals(clauses.get(TableDefinitionBuilder.AUTO_INCREMENT_START))) {
            throw ErrorCode.NOT_SUPPORTED.exception("Changing the start of AUTO_INCREMENT is not supported");
        }
        if (GeneratedColumns.isGenerated(was) || GeneratedColumns.isGenerated(column)) {
            throw ErrorCode.NOT_SUPPORTED.exception("MODIFY COLUMN of a generated column is not supported");
        }
        if (!Objects.equals(
                column.clauses().get(VariantSchema.CLAUSE), was.clauses().get(VariantSchema.CLAUSE))) {
            throw ErrorCode.NOT_SUPPORTED.exception("Changing what a VARIANT column declares is not supported");
        }
        if (partitions(was) && !column.type().equals(was.type())) {
            throw invalid(was, "partitions the table, so its type cannot change");
        }
        if (was.role() == Column.Role.SEQUENCE) {
            HiddenColumns.checkSequence(column);
        }
        if (old.base().hasColumn(was.id())) {
            int stored = old.base().positionOfId(was.id());
            Column source = old.base().columns().get(stored);
            TypeChanges.check(
                    source,
                    column,
                    stored < old.base().keyCount() && old.base().model() != KeyModel.DUPLICATE,
                    context.environment());
            column = column.withFill(source.fill());
        } else {
            column = withDefaultAsFill(column);
        }
        if (place == null && isKey == wasKey) {
            columns.set(position, column);
        } else {
            remove(position);
            insert(column, isKey, place);
        }
    }

    private void reorder(List<String> names) {
        int[] order = names.stream().mapToInt(this::position).toArray();
        if (order.length != visibleCount() || Arrays.stream(order).distinct().count() < order.length) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "ORDER BY must name each column of table `" + old.name() + "` once");
        }
        List<Column> unordered = List.copyOf(columns);
        for (int position = 0; position < order.length; position++) {
            if (position < keyCount && order[position] >= keyCount) {
                throw invalid(unordered.get(order[position]), "is not a key, so it must come after the keys");
            }
            columns.set(position, unordered.get(order[position]));
        }
    }

    private void set(Map<String, String> changed) {
        for (String name :
                List.of(HiddenColumns.SEQUENCE_COLUMN, HiddenColumns.SEQUENCE_TYPE, FlattenedPaths.PROPERTY)) {
            if (changed.containsKey(name)) {
                throw ErrorCode.NOT_SUPPORTED.exception(
                        "Changing the property \"" + name + "\" of a table is not supported");
            }
        }
        recordBloomColumns();
        properties.putAll(TableProperties.checked(changed, old.base().model(), context.warnings()));
        properties.remove(StoragePolicy.PROPERTY, "");
        PartitionRule.recordZone(properties, clauses, context.environment().zone());
        indexes.setBloomFilters(properties);
    }

    private void recordBloomColumns() {
        String listed = indexes.bloomColumns();
        properties.computeIfPresent(SecondaryIndexes.BLOOM_COLUMNS, (key, was) -> listed.isEmpty() ? null : listed);
    }

    /**
     * Returns the new definition. Its base index keeps the old id, and existing rows read an added column as {@link Column#fill}.
     */
    TableDefinition definition() {
        TableDefinitionBuilder.checkColumnCount(visibleCount());
        recordBloomColumns();
        Index base = new Index(
                old.base().id(), old.name(), old.base().model(), keyCount, columns, null, List.of(), nextColumnId);
        GeneratedColumns.checkChange(old.base(), base, context.environment());
        return new TableDefinition(
                old.id(),
                old.database(),
                old.name(),
                old.withBase(base).indexes(),
                old.partitioning(),
                old.primaryKey(),
                TableProperties.compression(properties),
                comment,
                clauses,
                properties);
    }

    /** Whether the stored segments would be in the wrong order, lack an index, or hold values that no longer fit a column. */
    boolean needsRewrite() {
        List<Integer> oldKeys = old.base().keys().stream().map(Column::id).toList();
        return !columns.subList(0, keyCount).stream().map(Column::id).toList().equals(oldKeys)
                || columns.stream().anyMatch(this::needsRewrite);
    }

    private boolean needsRewrite(Column column) {
        if (!old.base().hasColumn(column.id())) {
            // An added SUM column with a nonzero default must be written out. Otherwise every rowset's row for a key
            // would read
            // the default, and merging those rows would add it several times.
            return "SUM".equals(column.merger()) && column.fill() instanceof Number fill && fill.doubleValue() != 0;
        }
        Column was = old.base().columnWithId(column.id());
        Column.Indexing indexing = column.indexing();
        return !Casts.keepsPayload(was.type(), column.type())
                || (was.nullable() && !column.nullable())
                || (indexing.bloomFpp() > 0
                        && indexing.bloomFpp() != was.indexing().bloomFpp())
                || (indexing.hasBitmap() && !was.indexing().hasBitmap());
    }

    private static DatabaseException invalid(Column column, String problem) {
        return ErrorCode.INVALID_STATEMENT.exception("Column `" + column.name() + "` " + problem);
    }
}
