package io.dorislite.publish;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a publisher or a replica has got.
 *
 * @param entry the number of the newest entry that was written, or applied
 * @param time the latest time at which the holder is known to have been in that entry's state; null before the first
 * @param lag how long ago that was. It is zero for a publisher with nothing left to publish
 * @param failure why the latest attempt failed, or null if it did not
 */
public record PublicationStatus(
        boolean isReplica,
        String location,
        long entry,
        @Nullable Instant time,
        Duration lag,
        @Nullable String failure) {

    public PublicationStatus {
        lag = lag.isNegative() ? Duration.ZERO : lag; // The clocks of two machines differ.
    }
}
