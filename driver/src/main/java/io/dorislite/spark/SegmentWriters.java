package io.dorislite.spark;

import io.dorislite.engine.SegmentLoader;
import io.dorislite.lease.LeaseClient;
import io.dorislite.type.DataType;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.SparkFiles;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Writes the rows of each of Spark's tasks as segments, in its executor. */
record SegmentWriters(Holder holder, ZoneId zone, LeaseClient.Load load, StructType schema)
        implements DataWriterFactory {
    /** The ids of the segments that one attempt at a task has sent to the holder. */
    record Sent(List<Long> segments) implements WriterCommitMessage {}

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
        return new Writer();
    }

    /** It starts its loader on the first row, since many tasks may get none. */
    private final class Writer implements DataWriter<InternalRow> {
        private final SparkTask task = new SparkTask(holder, zone);
        private @Nullable SegmentLoader loader;
        private @Nullable RowBatcher batcher;

        @Override
        public void write(InternalRow row) {
            (batcher == null ? start() : batcher).add(row);
        }

        private RowBatcher start() {
            // Spark deletes this folder when the application ends, even if the executor was killed.
            Path scratch = Path.of(SparkFiles.getRootDirectory());
            SegmentLoader opened = SegmentLoader.open(
                    task.connection.leases(),
                    load,
                    List.of(schema.fieldNames()),
                    new SegmentLoader.Resources(scratch, task.memoryLimit, zone, task.cancellation));
            loader = opened;
            List<DataType> columns = opened.columnTypes();
            for (int column = 0; column < columns.size(); column++) {
                SparkTypes.requireUnchanged(columns.get(column), schema.apply(column));
            }
            List<DataType> types = columns.stream().map(SparkTypes::asWritten).toList();
            batcher = new RowBatcher(List.of(schema.fieldNames()), types, batch -> opened.write(batch, types));
            return batcher;
        }

        @Override
        public WriterCommitMessage commit() {
            if (batcher == null || loader == null) {
                return new Sent(List.of());
            }
            batcher.flush();
            return new Sent(loader.finish());
        }

        /** The holder deletes whatever this attempt has sent, when the load ends. */
        @Override
        public void abort() {}

        @Override
        public void close() {
            try (task) {
                if (loader != null) {
                    loader.close();
                    loader = null;
                }
            }
        }
    }
}
