package io.dorislite.spark;

import io.dorislite.lease.ScanPlan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A query that the holder has planned on a leased snapshot. Each of its splits is one of Spark's tasks. */
final class SparkScan implements Batch, SupportsReportStatistics {
    /**
     * The columns that Spark expects.
     *
     * @param keys how many of the first columns are those of a GROUP BY
     * @param sumDigits for each column that is a partial sum of DECIMALs, the precision that it must fit
     */
    record Output(StructType schema, int keys, Map<Integer, Integer> sumDigits) implements Serializable {
        static Output of(StructType schema) {
            return new Output(schema, 0, Map.of());
        }
    }

    record Partition(ScanPlan.Split split) implements InputPartition {}

    private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

    private final String sql;
    private final Output output;
    private final ScanPlan plan;
    private final SplitReaders readers;

    /** @param divides whether the query may be divided, as one that {@link SparkScanBuilder} has written may */
    static SparkScan plan(Holder holder, String sql, Output output, boolean divides) {
        ScanPlan.Division division = !divides
                ? ScanPlan.Division.WHOLE
                : new ScanPlan.Division(
                        SparkDriver.parallelism(),
                        holder.count("split_rows"),
                        holder.options().containsKey("directory"),
                        holder.flag("read_objects", false));
        return SparkDriver.call(holder, connection -> {
            LeaseKeeper.Held lease = SparkDriver.leaseForScan(holder, connection.leases());
            ScanPlan plan = connection.leases().plan(lease.token(), sql, division);
            return new SparkScan(
                    sql, output, plan, new SplitReaders(holder, SparkDriver.zone(), plan.common(), output, lease));
        });
    }

    private SparkScan(String sql, Output output, ScanPlan plan, SplitReaders readers) {
        this.sql = sql;
        this.output = output;
        this.plan = plan;
        this.readers = readers;
    }

    @Override
    public StructType readSchema() {
        return output.schema;
    }

    /** What Spark's EXPLAIN shows. */
    @Override
    public String description() {
        long onHolder = plan.splits().stream()
                .filter(split -> split.holderQuery() != null)
                .count();
        List<String> steps = new ArrayList<>();
        plan.explanation().forEach(line -> steps.add(0, line.strip()));
        return "doris-lite splits: " + (plan.splits().size() - onHolder) + " in executors, " + onHolder
                + " on the holder; "
                + String.join("; ", steps);
    }

    @Override
    public Statistics estimateStatistics() {
        long rowBytes = Math.max(1, output.schema.defaultSize());
        return plan.rows() < 0
                ? new Estimate(OptionalLong.empty(), OptionalLong.empty())
                : new Estimate(OptionalLong.of((long) ((double) plan.rows() * rowBytes)), OptionalLong.of(plan.rows()));
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
        return ColumnarSupportMode.SUPPORTED;
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        return plan.splits().stream().map(Partition::new).toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return readers;
    }

    /** Spark reuses the shuffles and broadcasts of equal scans. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SparkScan scan
                && sql.equals(scan.sql)
                && plan.common().lease().equals(scan.plan.common().lease());
    }

    @Override
    public int hashCode() {
        return sql.hashCode();
    }
}
