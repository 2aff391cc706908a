package io.dorislite.spark;

import static java.util.Objects.requireNonNull;

import io.dorislite.command.TableDescription;
import io.dorislite.lease.LeaseClient;
import io.dorislite.lease.LeaseClient.Replaces;
import io.dorislite.lease.TableLayout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A write to a table. Each task sends segments to the holder, and reports their ids. Spark keeps the report of one attempt
 * at each task, and the holder commits only the segments in those, so failed and repeated attempts add nothing.
 */
final class SparkWrite implements RequiresDistributionAndOrdering {
    private final Holder holder;
    private final SparkTable table;
    private final StructType schema;
    private final LeaseClient.Commit commit;

    static final class Builder implements SupportsOverwriteV2, SupportsDynamicOverwrite {
        private final Holder holder;
        private final SparkTable table;
        private final StructType schema;
        private Replaces replaces = Replaces.NOTHING;
        private String condition = "";

        Builder(Holder holder, SparkTable table, StructType schema) {
            this.holder = holder;
            this.table = table;
            this.schema = schema;
        }

        @Override
        public boolean canOverwrite(Predicate[] predicates) {
            return table.canDeleteWhere(predicates);
        }

        @Override
        public WriteBuilder overwrite(Predicate[] predicates) {
            condition = table.pushed.conditions(predicates).orElseThrow();
            replaces = condition.equals("TRUE") ? Replaces.ALL_ROWS : Replaces.MATCHING_ROWS;
            return this;
        }

        @Override
        public WriteBuilder overwriteDynamicPartitions() {
            replaces = Replaces.PARTITIONS;
            return this;
        }

        @Override
        public Write build() {
            // Spark builds a query's scans before its write.
            LeaseKeeper.Held read = replaces == Replaces.NOTHING ? null : SparkDriver.leaseOfScans(holder);
            return new SparkWrite(
                    holder,
                    table,
                    schema,
                    new LeaseClient.Commit(
                            replaces, condition, holder.options().get("label"), read == null ? null : read.token()));
        }
    }

    private SparkWrite(Holder holder, SparkTable table, StructType schema, LeaseClient.Commit commit) {
        this.holder = holder;
        this.table = table;
        this.schema = schema;
        this.commit = commit;
    }

    /**
     * Asks for ranges of the partition columns and the key. A partition then gets few segments, and the holder has few
     * keys to compare between them. Columns that the database fills in are left out, as they may be all NULL here.
     */
    @Override
    public Distribution requiredDistribution() {
        TableLayout layout = table.layout;
        List<String> filledIn = table.description.columns().stream()
                .filter(column -> column.generated() || column.autoIncrement())
                .map(TableDescription.Field::name)
                .toList();
        SortOrder[] order = Stream.concat(layout.partitionColumns().stream(), layout.keys().stream())
                .distinct()
                .filter(column -> !filledIn.contains(column))
                .map(column -> Expressions.sort(SparkTable.reference(column), SortDirection.ASCENDING))
                .toArray(SortOrder[]::new);
        boolean gains = layout.mergesKeys() || !layout.partitionColumns().isEmpty();
        return order.length > 0 && holder.flag("shuffle", gains)
                ? Distributions.ordered(order)
                : Distributions.unspecified();
    }

    @Override
    public boolean distributionStrictlyRequired() {
        return false;
    }

    /** Tasks sort their own rows. */
    @Override
    public SortOrder[] requiredOrdering() {
        return new SortOrder[0];
    }

    @Override
    public BatchWrite toBatch() {
        return new Load();
    }

    private final class Load implements BatchWrite {
        private LeaseKeeper.@Nullable Held lease;

        @Override
        public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
            LeaseKeeper keeper = SparkDriver.keeper(holder);
            LeaseClient.Load load = SparkDriver.call(
                    holder,
                    connection -> connection
                            .leases()
                            .beginLoad(table.description.schema(), table.description.name(), keeper.timeout()));
            lease = keeper.keep(load.lease());
            return new SegmentWriters(holder, SparkDriver.zone(), load, schema);
        }

        @Override
        public boolean useCommitCoordinator() {
            return false;
        }

        @Override
        public void commit(WriterCommitMessage[] reports) {
            List<Long> segments = Arrays.stream(reports)
                    .flatMap(report -> ((SegmentWriters.Sent) report).segments().stream())
                    .toList();
            String token = requireNonNull(lease).token();
            SparkDriver.call(holder, connection -> connection.leases().commit(token, segments, commit));
        }

        @Override
        public void abort(WriterCommitMessage[] reports) {
            if (lease != null) {
                SparkDriver.keeper(holder).release(lease);
            }
        }
    }
}
