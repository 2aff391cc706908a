package io.dorislite.segment;

import io.dorislite.error.Cancellation;
import io.dorislite.io.ByteRange;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads cold segments and those of a remote {@link SegmentSource}, through a file cache on local disk. Thread-safe. */
public interface ColdStore {
    /**
     * Returns the stored bytes of one part of a segment, such as a page, from the cache if possible. A cached copy with
     * a wrong checksum is fetched again.
     */
    byte[] readPart(SegmentLocation.Remote place, ByteRange part);

    /** Reads any range from the object itself, bypassing the cache. */
    byte[] readThrough(SegmentLocation.Remote place, ByteRange range, Cancellation cancellation);

    /** Whether a part is in the cache, or is being fetched into it. */
    boolean has(SegmentLocation.Remote place, ByteRange part);

    /**
     * Starts to fetch parts into the cache, coalescing neighbours into few requests.
     *
     * @param gap how many unneeded bytes are worth reading to save a request
     */
    List<CompletableFuture<?>> fetch(SegmentLocation.Remote place, List<ByteRange> parts, int gap);

    /** How many bytes may be prefetched for one reader without being evicted before the reader reaches them. */
    long aheadBytes();

    /** Drops all cached parts of an object. */
    void forget(SegmentLocation.Remote place);

    String describe(SegmentLocation.Remote place);
}
