package io.dorislite.spark;

import io.dorislite.error.ErrorCode;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Spark's format {@code io.dorislite.spark}, which gives the result of the option {@code query}. That is in our own SQL,
 * and runs whole on the holder. The option {@code catalog} names a {@link DorisLiteCatalog} whose options to use.
 */
public final class DefaultSource implements TableProvider {
    private static Holder holder(Map<String, String> given) {
        CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(given);
        if (!options.containsKey("query")) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "The format io.dorislite.spark needs the option query. Tables are read and written through a catalog");
        }
        String catalog = options.get("catalog");
        return Holder.of(catalog == null ? given : SparkDriver.optionsOf(catalog))
                .with(given);
    }

    private static String query(Holder holder) {
        return holder.options().getOrDefault("query", "");
    }

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        Holder holder = holder(options);
        return new StructType(
                SparkDriver.call(
                                holder,
                                connection ->
                                        connection.link().compile(query(holder)).columns())
                        .stream()
                        .map(column ->
                                DataTypes.createStructField(column.name(), SparkTypes.toSpark(column.type()), true))
                        .toArray(StructField[]::new));
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
        return new QueryResult(holder(options), schema);
    }

    private record QueryResult(Holder holder, StructType columnTypes) implements SupportsRead {
        @Override
        public String name() {
            return "doris-lite query";
        }

        @Override
        @SuppressWarnings("deprecation") // Spark derives the columns from it.
        public StructType schema() {
            return columnTypes;
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.BATCH_READ);
        }

        @Override
        public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
            return () -> SparkScan.plan(holder, query(holder), SparkScan.Output.of(columnTypes), false);
        }
    }
}
