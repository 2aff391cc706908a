package io.dorislite.spark;

import io.dorislite.error.ErrorCode;
import io.dorislite.sql.Quoting;
import io.dorislite.type.DataType;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.expressions.Transform;
import org.jspecify.annotations.Nullable;

/** Writes Spark's definition of a new table as our CREATE TABLE. */
final class CreateTableSql {
    private static final Set<String> CALENDAR_UNITS = Set.of("years", "months", "days", "hours");

    /** The columns of the key and of the partitioning, which cannot be of the type STRING. */
    private final Set<String> keyColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final Map<String, String> properties;

    private CreateTableSql(TableInfo table) {
        properties = new LinkedHashMap<>(table.properties());
    }

    /** @param name the table's name as SQL */
    static String of(String name, TableInfo table) {
        return new CreateTableSql(table).statement(name, table);
    }

    private String statement(String name, TableInfo table) {
        properties.remove(TableCatalog.PROP_OWNER);
        properties.remove(TableCatalog.PROP_PROVIDER);
        String clauses = key("DUPLICATE")
                + key("UNIQUE")
                + comment(properties.remove(TableCatalog.PROP_COMMENT))
                + partitioning(table.partitions());
        List<String> columns = Arrays.stream(table.columns()).map(this::column).toList();
        return "CREATE TABLE " + name + " (" + String.join(", ", columns) + ")" + clauses
                + (properties.isEmpty() ? "" : " PROPERTIES (" + Quoting.properties(properties) + ")");
    }

    private String column(Column column) {
        DataType type = SparkTypes.fromSpark(column.dataType());
        boolean needsLength = type.equals(DataType.STRING) && keyColumns.contains(column.name());
        return Quoting.name(column.name()) + " " + (needsLength ? DataType.varchar(DataType.MAX_VARCHAR_BYTES) : type)
                + (column.nullable() ? "" : " NOT NULL") + comment(column.comment());
    }

    private static String comment(@Nullable String text) {
        return text == null ? "" : " COMMENT " + Quoting.string(text);
    }

    private String key(String model) {
        String listed = properties.remove(model.toLowerCase(Locale.ROOT) + "_key");
        return listed == null
                ? ""
                : " " + model + " KEY ("
                        + names(Arrays.stream(listed.split(",", -1))
                                .map(String::strip)
                                .toList()) + ")";
    }

    private String names(List<String> columns) {
        keyColumns.addAll(columns);
        return Quoting.names(columns);
    }

    private String partitioning(Transform[] transforms) {
        if (transforms.length == 0) {
            return "";
        }
        String columns = names(Arrays.stream(transforms)
                .flatMap(transform -> Arrays.stream(transform.references()))
                .map(reference -> String.join(".", reference.fieldNames()))
                .toList());
        if (Arrays.stream(transforms).allMatch(transform -> transform.name().equals("identity"))) {
            return " AUTO PARTITION BY LIST (" + columns + ") ()";
        }
        String unit = transforms[0].name();
        if (transforms.length > 1 || !CALENDAR_UNITS.contains(unit)) {
            throw ErrorCode.NOT_SUPPORTED.exception(
                    "A doris-lite table is partitioned either by columns, or by one of years, months, days and hours");
        }
        return " AUTO PARTITION BY RANGE (date_trunc(" + columns + ", '" + unit.substring(0, unit.length() - 1)
                + "')) ()";
    }
}
