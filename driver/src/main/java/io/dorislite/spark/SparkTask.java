package io.dorislite.spark;

import io.dorislite.error.Cancellation;
import java.time.ZoneId;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/** What one of Spark's tasks works with: its connection, its share of the executor's heap, and its cancellation. */
final class SparkTask implements AutoCloseable {
    private static final long MILLIS_BETWEEN_KILL_CHECKS = 200;

    /** Spark takes 60% of the heap for itself, so the tasks of an executor together take at most the heap divided by this. */
    private static final int HEAP_DIVISOR = 4;

    private static final ScheduledExecutorService KILL_CHECKS =
            Executors.newSingleThreadScheduledExecutor(Daemons.named("spark-kills"));

    final Cancellation cancellation = new Cancellation();
    final HolderConnection connection;
    final long memoryLimit;
    private final Future<?> killCheck;

    /** The engine ignores interrupts, so a task that Spark kills is cancelled from another thread. */
    SparkTask(Holder holder, ZoneId zone) {
        connection = new HolderConnection(holder, zone, cancellation);
        int megabytes = holder.count("task_memory_mb");
        int cores = SparkEnv.get()
                .conf()
                .getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
        memoryLimit =
                megabytes > 0 ? (long) megabytes << 20 : Runtime.getRuntime().maxMemory() / HEAP_DIVISOR / cores;
        TaskContext task = TaskContext.get();
        killCheck = KILL_CHECKS.scheduleWithFixedDelay(
                () -> {
                    if (task.isInterrupted()) {
                        cancellation.cancel();
                    }
                },
                MILLIS_BETWEEN_KILL_CHECKS,
                MILLIS_BETWEEN_KILL_CHECKS,
                TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        killCheck.cancel(false);
        connection.close();
    }
}
