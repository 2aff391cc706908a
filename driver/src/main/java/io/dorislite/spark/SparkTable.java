package io.dorislite.spark;

import static java.util.Objects.requireNonNull;

import io.dorislite.command.Result;
import io.dorislite.command.TableDescription;
import io.dorislite.lease.TableLayout;
import io.dorislite.sql.Quoting;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.ColumnDefaultValue;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/** A table or a view, as it was defined when Spark looked it up. Its rows are those of the snapshot that a scan leases. */
final class SparkTable implements SupportsRead, SupportsWrite, SupportsDeleteV2 {
    final TableDescription description;
    final TableLayout layout;
    final PushedSql pushed;
    private final Holder holder;
    private final Map<String, ColumnDefaultValue> defaults;

    static SparkTable load(Holder holder, TableDescription table) {
        return SparkDriver.call(
                holder,
                connection -> new SparkTable(
                        holder,
                        table,
                        connection.leases().layout(table.schema(), table.name()),
                        defaults(table, connection)));
    }

    private SparkTable(
            Holder holder, TableDescription description, TableLayout layout, Map<String, ColumnDefaultValue> defaults) {
        this.holder = holder;
        this.description = description;
        this.layout = layout;
        this.defaults = defaults;
        Map<String, io.dorislite.type.DataType> types = new HashMap<>();
        description.columns().forEach(column -> types.put(column.name(), column.type()));
        pushed = new PushedSql(types);
    }

    /**
     * Has the holder evaluate the columns' defaults, since Spark itself fills in the columns that an INSERT leaves out.
     * Spark looks a table up for each statement, so CURRENT_TIMESTAMP is that statement's time.
     */
    private static Map<String, ColumnDefaultValue> defaults(TableDescription table, HolderConnection connection) {
        List<TableDescription.Field> columns = table.columns().stream()
                .filter(column -> column.defaultValue() != null && !column.generated() && !column.autoIncrement())
                .toList();
        Map<String, ColumnDefaultValue> defaults = new HashMap<>();
        if (columns.isEmpty()) {
            return defaults;
        }
        String query = columns.stream()
                .map(column -> "CAST(" + column.defaultValue() + " AS " + column.type() + ")")
                .collect(Collectors.joining(", ", "SELECT ", ""));
        try (BatchStream rows = ((Result.Rows) connection.execute(query)).stream()) {
            Batch row = requireNonNull(rows.next());
            for (int i = 0; i < columns.size(); i++) {
                VectorView view = VectorView.of(columns.get(i).type(), row.column(i));
                DataType type = view.dataType();
                Object value = view.isNullAt(0) ? null : new ColumnarArray(view, 0, 1).get(0, type);
                // The round trip copies the value into the classes that Spark can write as SQL.
                Object copy = CatalystTypeConverters.createToCatalystConverter(type)
                        .apply(CatalystTypeConverters.convertToScala(value, type));
                Literal literal = new Literal(copy, type);
                defaults.put(
                        columns.get(i).name(),
                        new ColumnDefaultValue(literal.sql(), new LiteralValue<>(literal.value(), type)));
            }
        }
        return defaults;
    }

    static String sqlName(String database, String table) {
        return Quoting.name(database) + "." + Quoting.name(table);
    }

    /** Spark's names of columns are SQL too, and are quoted as ours are. */
    static Expression reference(String column) {
        return Expressions.column(Quoting.name(column));
    }

    private String sqlName() {
        return sqlName(description.schema(), description.name());
    }

    @Override
    public String name() {
        return description.schema() + "." + description.name();
    }

    /** A column that the database fills in counts as nullable, so that a write may leave it out. */
    @Override
    public Column[] columns() {
        return description.columns().stream()
                .map(column -> Column.create(
                        column.name(),
                        SparkTypes.toSpark(column.type()),
                        column.nullable() || column.generated() || column.autoIncrement(),
                        column.comment().isEmpty() ? null : column.comment(),
                        defaults.get(column.name()),
                        null))
                .toArray(Column[]::new);
    }

    @Override
    public Transform[] partitioning() {
        List<String> columns = layout.partitionColumns();
        String by = layout.partitionsBy();
        if (columns.isEmpty() || by.equals(TableLayout.IDENTITY)) {
            return columns.stream()
                    .map(Quoting::name)
                    .map(Expressions::identity)
                    .toArray(Transform[]::new);
        }
        String name = by.toLowerCase(Locale.ROOT) + (by.equals("RANGE") || by.equals("LIST") ? "" : "s");
        return new Transform[] {
            Expressions.apply(name, columns.stream().map(SparkTable::reference).toArray(Expression[]::new))
        };
    }

    @Override
    public Map<String, String> properties() {
        return description.comment().isEmpty() ? Map.of() : Map.of(TableCatalog.PROP_COMMENT, description.comment());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return description.kind() != TableDescription.Kind.TABLE
                ? Set.of(TableCapability.BATCH_READ)
                : Set.of(
                        TableCapability.BATCH_READ,
                        TableCapability.BATCH_WRITE,
                        TableCapability.TRUNCATE,
                        TableCapability.OVERWRITE_BY_FILTER,
                        TableCapability.OVERWRITE_DYNAMIC);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        StructType schema = DataTypes.createStructType(Arrays.stream(columns())
                .map(column -> DataTypes.createStructField(column.name(), column.dataType(), column.nullable()))
                .toList());
        return new SparkScanBuilder(holder.with(options), sqlName(), schema, pushed);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo write) {
        return new SparkWrite.Builder(holder.with(write.options()), this, write.schema());
    }

    @Override
    public boolean canDeleteWhere(Predicate[] predicates) {
        return pushed.conditions(predicates).isPresent();
    }

    @Override
    public void deleteWhere(Predicate[] predicates) {
        SparkDriver.execute(
                holder,
                "DELETE FROM " + sqlName() + " WHERE "
                        + pushed.conditions(predicates).orElseThrow());
    }

    @Override
    public boolean truncateTable() {
        SparkDriver.execute(holder, "TRUNCATE TABLE " + sqlName());
        return true;
    }

    /** Spark finds the rows that it has cached of a table by comparing tables. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SparkTable table
                && holder.equals(table.holder)
                && description.equals(table.description);
    }

    @Override
    public int hashCode() {
        return description.name().hashCode();
    }
}
