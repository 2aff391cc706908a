package io.dorislite.spark;

import static java.util.Objects.requireNonNull;

import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.lease.ScanPlan;
import io.dorislite.lease.SplitReader;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads the splits of a scan in Spark's executors, as columnar batches. */
final class SplitReaders implements PartitionReaderFactory {
    private static final long serialVersionUID = 1L;

    private final Holder holder;
    private final ZoneId zone;
    private final ScanPlan.Common common;
    private final SparkScan.Output output;

    @SuppressWarnings({"unused", "FieldCanBeLocal"
    }) // It keeps the lease for as long as the driver has a plan or an RDD of the scan.
    private final transient LeaseKeeper.Held lease;

    SplitReaders(Holder holder, ZoneId zone, ScanPlan.Common common, SparkScan.Output output, LeaseKeeper.Held lease) {
        this.holder = holder;
        this.zone = zone;
        this.common = common;
        this.output = output;
        this.lease = lease;
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
        return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
        throw new UnsupportedOperationException("Splits are read only as columnar batches");
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
        return new Reader(((SparkScan.Partition) partition).split());
    }

    /** It opens its split on the first call of {@link #next}, after which Spark is sure to close it. */
    private final class Reader implements PartitionReader<ColumnarBatch> {
        private final ScanPlan.Split split;
        private final SparkTask task = new SparkTask(holder, zone);
        private final StructField[] fields = output.schema().fields();
        private List<DataType> types = List.of();
        private @Nullable BatchStream rows;
        private @Nullable ColumnarBatch current;

        Reader(ScanPlan.Split split) {
            this.split = split;
        }

        @Override
        public boolean next() {
            try {
                Batch batch = (rows == null ? open() : rows).next();
                current = batch == null ? null : forSpark(batch);
                return batch != null;
            } catch (DatabaseException e) {
                if (e.code() == ErrorCode.DAMAGED_FILE || e.code() == ErrorCode.OBJECT_STORE_FAILURE) {
                    task.connection.leases().check(common.lease()); // An object may be gone because the lease is.
                }
                throw e;
            }
        }

        private BatchStream open() {
            String holderQuery = split.holderQuery();
            if (holderQuery == null) {
                SplitReader reader = SplitReader.open(
                        task.connection.leases(),
                        common,
                        split,
                        holder.options().get("directory"),
                        task.memoryLimit,
                        task.cancellation);
                rows = reader;
                types = reader.types();
            } else {
                Result.Rows result = (Result.Rows) task.connection.execute(holderQuery);
                rows = result.stream();
                types = result.columns().stream().map(ResultColumn::type).toList();
            }
            for (int column = 0; column < fields.length; column++) {
                checkType(column);
            }
            if (!output.sumDigits().isEmpty()) {
                rows = new DecimalSums(rows, types, output.keys(), output.sumDigits());
            }
            return rows;
        }

        /** Our parts of dates are narrower than Spark's, and our sums of DECIMALs wider. */
        private void checkType(int column) {
            if (column >= types.size()) {
                throw SparkTypes.changed(fields[column]);
            }
            DataType type = types.get(column);
            Integer digits = output.sumDigits().get(column);
            boolean isNarrower = fields[column].dataType().equals(DataTypes.IntegerType)
                    && (type.is(TypeKind.TINYINT) || type.is(TypeKind.SMALLINT));
            if (!isNarrower) {
                SparkTypes.requireUnchanged(
                        digits != null && type.is(TypeKind.DECIMAL) ? DataType.decimal(digits, type.scale()) : type,
                        fields[column]);
            }
        }

        private ColumnarBatch forSpark(Batch batch) {
            ColumnVector[] columns = new ColumnVector[fields.length];
            for (int column = 0; column < columns.length; column++) {
                columns[column] = VectorView.of(types.get(column), batch.column(column));
                if (!fields[column].nullable() && columns[column].hasNull()) {
                    throw SparkTypes.changed(fields[column]);
                }
            }
            return new ColumnarBatch(columns, batch.rows());
        }

        @Override
        public ColumnarBatch get() {
            return requireNonNull(current);
        }

        @Override
        public void close() {
            try (task) {
                if (rows != null) {
                    rows.close();
                    rows = null;
                }
            }
        }
    }
}
