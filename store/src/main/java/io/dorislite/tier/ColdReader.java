package io.dorislite.tier;

import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.Monitors;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Decoder;
import io.dorislite.s3.StoreDownException;
import io.dorislite.segment.ColdStore;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads remote segments from their sources through the {@link FileCache}, and prefetches for scans. Each resource
 * has its own thread pool, so a store that is down does not delay reads from another.
 */
final class ColdReader implements ColdStore, AutoCloseable {
    private static final int IDLE_SECONDS = 10;
    private static final int AHEAD_DIVISOR = 4;
    private static final long MOST_AHEAD_BYTES = 128 << 20;

    private final Function<SegmentLocation.Remote, SegmentSource> sources;
    private final Function<SegmentLocation.Remote, String> descriptions;
    private final FileCache cache;
    private final Cancellation closing = new Cancellation();
    private final Map<Long, ThreadPoolExecutor> pools = new HashMap<>();
    private final ObjectRanges pendingRanges = new ObjectRanges();
    private final Map<ObjectRanges.Range, Fetch> pending = new HashMap<>();
    private boolean closed;

    /** One ranged GET, run by whichever thread gets to it first: a pool thread, or a reader that needs it now. */
    private final class Fetch implements Runnable {
        final SegmentSource connection;
        final ObjectRanges.Range range;
        final AtomicBoolean taken = new AtomicBoolean();
        final CompletableFuture<byte[]> content = new CompletableFuture<>();

        /** A future without the bytes, so that a scan which only waits for the prefetch does not retain them. */
        final CompletableFuture<?> done = content.thenRun(() -> {});

        Fetch(SegmentSource connection, ObjectRanges.Range range) {
            this.connection = connection;
            this.range = range;
        }

        @Override
        public void run() {
            if (!taken.compareAndSet(false, true)) {
                return;
            }
            try {
                byte[] bytes = connection.read(range.object(), range.bytes(), closing);
                cache.put(range, bytes);
                remove(this);
                content.complete(bytes);
            } catch (RuntimeException | Error e) {
                fail(this, e);
            }
        }
    }

    ColdReader(
            Function<SegmentLocation.Remote, SegmentSource> sources,
            Function<SegmentLocation.Remote, String> descriptions,
            FileCache cache) {
        this.sources = sources;
        this.descriptions = descriptions;
        this.cache = cache;
    }

    @Override
    public byte[] readPart(SegmentLocation.Remote place, ByteRange inSegment) {
        ByteRange part = place.inObject(inSegment);
        // Check pending fetches before the cache, because a fetch fills the cache before it stops being pending.
        Fetch fetch = pendingFor(place, part);
        byte[] cached = cache.read(place.object(), part);
        if (cached != null) {
            return cached;
        }
        byte[] bytes = await(fetch != null ? fetch : add(place, part), part);
        if (!Decoder.hasChecksum(bytes, 0, bytes.length)) {
            // The bytes may have been damaged in transit, so fetch once more. The segment reports a second mismatch.
            cache.drop(place.object()::equals);
            bytes = await(add(place, part), part);
        }
        return bytes;
    }

    private static byte[] await(Fetch fetch, ByteRange part) {
        fetch.run();
        try {
            int start = (int) (part.offset() - fetch.range.bytes().offset());
            return Arrays.copyOfRange(fetch.content.join(), start, start + part.length());
        } catch (CompletionException e) {
            if (e.getCause() instanceof DatabaseException failure) {
                throw failure.code().exception(String.valueOf(failure.getMessage()), failure);
            }
            throw e;
        }
    }

    @Override
    public byte[] readThrough(SegmentLocation.Remote place, ByteRange range, Cancellation cancellation) {
        return sources.apply(place).read(place.object(), place.inObject(range), cancellation);
    }

    @Override
    public boolean has(SegmentLocation.Remote place, ByteRange inSegment) {
        ByteRange part = place.inObject(inSegment);
        return pendingFor(place, part) != null || cache.has(place.object(), part);
    }

    @Override
    public synchronized List<CompletableFuture<?>> fetch(SegmentLocation.Remote place, List<ByteRange> parts, int gap) {
        Set<CompletableFuture<?>> awaited = new HashSet<>();
        List<ByteRange> missing = new ArrayList<>();
        for (ByteRange inSegment : parts) {
            ByteRange part = place.inObject(inSegment);
            Fetch fetch = pendingFor(place, part);
            if (fetch != null) {
                awaited.add(fetch.done);
            } else if (!cache.has(place.object(), part)) {
                missing.add(part);
            }
        }
        for (ByteRange range :
                ByteRange.coalesce(missing, gap, (int) Math.min(ObjectRanges.MOST_JOINED_BYTES, aheadBytes()))) {
            Fetch fetch = add(place, range);
            awaited.add(fetch.done);
            pools.computeIfAbsent(
                            place instanceof SegmentLocation.InObject cold ? cold.resourceId() : 0L,
                            id -> newPool(fetch.connection.connections()))
                    .execute(fetch);
        }
        return List.copyOf(awaited);
    }

    private static ThreadPoolExecutor newPool(int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(task, "doris-lite-cold-read");
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private synchronized @Nullable Fetch pendingFor(SegmentLocation.Remote place, ByteRange part) {
        ObjectRanges.Range range = pendingRanges.enclosing(place.object(), part);
        return range == null ? null : pending.get(range);
    }

    private synchronized Fetch add(SegmentLocation.Remote place, ByteRange bytes) {
        if (closed) {
            throw ErrorCode.CLOSED.exception("The database is closed");
        }
        SegmentSource connection = sources.apply(place);
        ObjectRanges.Range range = new ObjectRanges.Range(place.object(), bytes);
        pendingRanges.add(range);
        return pending.computeIfAbsent(range, key -> new Fetch(connection, range));
    }

    private synchronized void remove(Fetch fetch) {
        pending.remove(fetch.range);
        pendingRanges.remove(fetch.range);
        notifyAll();
    }

    /** If the store is down, its queued fetches fail too, so that each does not wait out its own retries. */
    private synchronized void fail(Fetch failed, Throwable failure) {
        for (Fetch fetch : List.copyOf(pending.values())) {
            boolean isDoomed = failure instanceof StoreDownException && fetch.connection.equals(failed.connection);
            if (fetch.range.equals(failed.range) || (isDoomed && fetch.taken.compareAndSet(false, true))) {
                remove(fetch);
                fetch.content.completeExceptionally(failure);
            }
        }
    }

    @Override
    public long aheadBytes() {
        return Math.min(MOST_AHEAD_BYTES, cache.limit() / AHEAD_DIVISOR);
    }

    @Override
    public void forget(SegmentLocation.Remote place) {
        cache.drop(place.object()::equals);
    }

    /** Evicts all other objects from the cache, after waiting for their pending fetches. */
    void keepOnly(Set<String> objects, Cancellation cancellation) {
        synchronized (this) {
            while (!pending.keySet().stream().map(ObjectRanges.Range::object).allMatch(objects::contains)) {
                cancellation.check();
                Monitors.await(this, 20);
            }
        }
        forgetAllBut(objects);
    }

    void forgetAllBut(Set<String> objects) {
        cache.drop(object -> !objects.contains(object));
    }

    @Override
    public String describe(SegmentLocation.Remote place) {
        return descriptions.apply(place);
    }

    @Override
    public synchronized void close() {
        closed = true;
        closing.cancel();
        for (ThreadPoolExecutor pool : pools.values()) {
            pool.shutdown();
            while (!pool.isTerminated()) {
                Monitors.await(this, 1);
            }
        }
        cache.close();
    }
}
