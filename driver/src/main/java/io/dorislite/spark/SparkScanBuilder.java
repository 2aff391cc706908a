package io.dorislite.spark;

import io.dorislite.sql.Quoting;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Avg;
import org.apache.spark.sql.connector.expressions.aggregate.Sum;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Turns what Spark pushes down into one query on a table. Aggregates and limits are partial: Spark applies them again. */
final class SparkScanBuilder
        implements SupportsPushDownRequiredColumns,
                SupportsPushDownV2Filters,
                SupportsPushDownAggregates,
                SupportsPushDownLimit {
    private final Holder holder;
    private final String table;
    private final StructType all;
    private final PushedSql sql;
    private final boolean pushes;
    private final List<Predicate> pushed = new ArrayList<>();
    private final List<String> conditions = new ArrayList<>();
    private SparkScan.Output output;
    private List<String> selected;
    private List<String> groups = List.of();
    private boolean isAggregated;
    private boolean averagesBigints;
    private int limit = -1;

    /** @param table the table's name as SQL */
    SparkScanBuilder(Holder holder, String table, StructType all, PushedSql sql) {
        this.holder = holder;
        this.table = table;
        this.all = all;
        this.sql = sql;
        pushes = holder.flag("pushdown", true);
        output = SparkScan.Output.of(all);
        selected = namesOf(all);
    }

    private static List<String> namesOf(StructType columns) {
        return Arrays.stream(columns.fieldNames()).map(Quoting::name).toList();
    }

    /** A STRUCT is read whole, even if Spark asks for only some of its fields. */
    @Override
    public void pruneColumns(StructType required) {
        if (!isAggregated) {
            output = SparkScan.Output.of(DataTypes.createStructType(
                    Arrays.stream(required.fieldNames()).map(all::apply).toList()));
            selected = namesOf(required);
        }
    }

    @Override
    public Predicate[] pushPredicates(Predicate[] predicates) {
        List<Predicate> left = new ArrayList<>();
        for (Predicate predicate : predicates) {
            Optional<String> condition = pushes ? sql.condition(predicate) : Optional.empty();
            condition.ifPresent(conditions::add);
            (condition.isPresent() ? pushed : left).add(predicate);
        }
        return left.toArray(Predicate[]::new);
    }

    @Override
    public Predicate[] pushedPredicates() {
        return pushed.toArray(Predicate[]::new);
    }

    /** Spark next offers each average as a sum and a count. That sum could overflow a BIGINT, which the average cannot. */
    @Override
    public boolean supportCompletePushDown(Aggregation aggregation) {
        averagesBigints |= Arrays.stream(aggregation.aggregateExpressions())
                .anyMatch(function -> function instanceof Avg average
                        && sql.term(average.column())
                                .filter(term -> term.type().is(TypeKind.BIGINT))
                                .isPresent());
        return false;
    }

    @Override
    public boolean pushAggregation(Aggregation aggregation) {
        List<PushedSql.Term> keys =
                PushedSql.all(aggregation.groupByExpressions(), sql::term).orElse(null);
        List<PushedSql.Term> measures = PushedSql.all(aggregation.aggregateExpressions(), sql::aggregate)
                .orElse(null);
        if (!pushes || averagesBigints || keys == null || measures == null || keys.size() + measures.size() == 0) {
            return false;
        }
        Map<Integer, Integer> sumDigits = new HashMap<>();
        for (int i = 0; i < measures.size(); i++) {
            DataType type = measures.get(i).type();
            if (aggregation.aggregateExpressions()[i] instanceof Sum && type.is(TypeKind.DECIMAL)) {
                sumDigits.put(keys.size() + i, type.precision());
            }
        }
        List<PushedSql.Term> terms =
                Stream.concat(keys.stream(), measures.stream()).toList();
        List<StructField> fields = terms.stream()
                .map(term -> DataTypes.createStructField(term.sql(), SparkTypes.toSpark(term.type()), true))
                .toList();
        output = new SparkScan.Output(new StructType(fields.toArray(StructField[]::new)), keys.size(), sumDigits);
        selected = terms.stream().map(PushedSql.Term::sql).toList();
        groups = selected.subList(0, keys.size());
        isAggregated = true;
        return true;
    }

    @Override
    public boolean pushLimit(int rows) {
        if (pushes && !isAggregated) {
            limit = rows;
        }
        return limit >= 0;
    }

    @Override
    public Scan build() {
        String query = "SELECT " + (selected.isEmpty() ? "1" : String.join(", ", selected)) + " FROM " + table
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions))
                + (groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups))
                + (limit < 0 ? "" : " LIMIT " + limit);
        return SparkScan.plan(holder, query, output, true);
    }
}
