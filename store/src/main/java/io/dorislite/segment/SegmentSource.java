package io.dorislite.segment;

import io.dorislite.error.Cancellation;
import io.dorislite.io.ByteRange;

/** Named, immutable objects that hold the bytes of segments, and that another process or a store keeps. Thread-safe. */
public interface SegmentSource {
    /** Reads exactly that range. Every failure is a coded error that names the object. */
    byte[] read(String object, ByteRange range, Cancellation cancellation);

    /** Returns the object's name as an error message should show it. */
    String describe(String object);

    /**
     * How many reads are worth running at once, or 0 if reads are as cheap as a local file's. Above 0, they are
     * prefetched, coalesced and cached on local disk, so an object's name must be short and fit for a file.
     */
    int connections();
}
