package io.dorislite.error;

import io.dorislite.jit.NoInline;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs steps that must cope with an {@link OutOfMemoryError}. The heap is shared with the application, so any
 * allocation may fail, however small, and usually succeeds a moment later. A lambda that captures is an allocation too:
 * callers create their steps before the point from which they may not fail.
 *
 * <p>When an allocation fails in compiled code, HotSpot deoptimizes the frame. If it has no room for the objects that
 * escape analysis had removed, it drops that frame, with all methods inlined into it, and runs none of their {@code
 * catch} or {@code finally} blocks. Steps are therefore called in a way that cannot be inlined.
 */
public final class FullHeap {
    private static final System.Logger LOG = System.getLogger(FullHeap.class.getName());
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long PAUSE_MILLIS = 10;
    private static final long BYTES_TO_LOG = 8 << 20;
    private static final Consumer<Runnable> RUN = Runnable::run;

    static {
        // Links the call, and loads the classes that a wait needs, while there is room.
        isolate(() -> pause(1));
    }

    private FullHeap() {}

    /** Runs a step in a stack frame of its own, so that the caller's handlers are sure to see what it throws. */
    public static void isolate(Runnable step) {
        isolate(RUN, step);
    }

    private static <T> void isolate(Consumer<T> step, T argument) {
        int held = HeldLocks.count();
        try {
            NoInline.accept(step, argument);
        } catch (RuntimeException | Error e) {
            HeldLocks.releaseSince(held);
            throw e;
        }
    }

    /** Repeats a small, idempotent step until the heap has room for it. After half a minute the error is thrown. */
    public static void retry(Runnable step) {
        long start = System.nanoTime();
        while (true) {
            try {
                isolate(step);
                return;
            } catch (OutOfMemoryError e) {
                if (System.nanoTime() - start > RETRY_NANOS) {
                    throw e;
                }
                pause(PAUSE_MILLIS);
            }
        }
    }

    private static synchronized void pause(long millis) {
        Monitors.await(FullHeap.class, millis);
    }

    /** Retries a step that frees something, and in the end gives up silently, since it may follow a stored commit. */
    public static void cleanUp(Runnable step) {
        try {
            retry(step);
        } catch (OutOfMemoryError e) {
            // What the step would have freed stays until the database is reopened.
        }
    }

    /** Runs a step whose failure must not reach the caller, and logs the failure with the warning instead. */
    public static <T> void attempt(Consumer<T> step, T argument, String warning) {
        try {
            isolate(step, argument);
        } catch (RuntimeException | Error e) {
            warn(warning, e);
        }
    }

    /**
     * Logs a warning, and never throws. One about a heap that is still full is dropped, because logging initializes
     * classes of the JDK, and a class whose initializer fails is lost to the application too.
     */
    public static void warn(String warning, Throwable failure) {
        try {
            Runtime jvm = Runtime.getRuntime();
            long free = jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory();
            if (free > BYTES_TO_LOG || !(failure instanceof OutOfMemoryError)) {
                LOG.log(System.Logger.Level.WARNING, warning, failure);
            }
        } catch (RuntimeException | Error unlogged) {
            // There is nowhere else to report it.
        }
    }
}
