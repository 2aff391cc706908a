package io.dorislite.publish;

import io.dorislite.catalog.Catalog;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.log.CatalogDelta;
import io.dorislite.log.CatalogSnapshot;
import io.dorislite.s3.Bucket;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Appends states to a publication that has been claimed. An entry holds the change since the entry before it, or else is
 * a checkpoint, which holds the whole catalog. The first is always a checkpoint. For one thread.
 */
final class PublicationWriter {
    private static final System.Logger LOG = System.getLogger(PublicationWriter.class.getName());

    /** These bound what a new replica must read after the checkpoint. */
    private static final int MOST_ENTRIES = 200;

    private static final int MOST_BYTES = 16 << 20;

    private final Publication publication;
    private final SegmentStore store;
    private final Duration erasureDelay;
    private final InstantSource clock;
    private final EarlyUploads early;
    private @Nullable PublishedSegments segments;
    private Entry last;

    /** The catalog of {@link #last}, or null if the next entry must be a checkpoint. */
    private @Nullable Catalog published;

    private long bytesSinceCheckpoint;

    /** When the first thing was published that a later checkpoint will make garbage, or null if nothing has been. */
    private @Nullable Instant changedSince;

    private boolean inDoubt;

    /** {@code erasureDelay} is the longest that a change may wait for a checkpoint, without which nothing expires. */
    PublicationWriter(
            Publication publication, Entry claim, SegmentStore store, Duration erasureDelay, InstantSource clock) {
        this.publication = publication;
        this.store = store;
        this.erasureDelay = erasureDelay;
        this.clock = clock;
        early = new EarlyUploads(publication.folder(), claim.number() + 1);
        last = claim;
    }

    Entry last() {
        return last;
    }

    EarlyUploads early() {
        return early;
    }

    /** False if an entry may or may not have been stored, or the publication was deleted or taken over. */
    boolean mayContinue(Cancellation cancellation) {
        return !inDoubt
                && publication
                        .head(cancellation)
                        .filter(head -> head.publication() == last.publication() && head.number() <= last.number())
                        .isPresent();
    }

    boolean isCheckpointDue(Instant now) {
        Instant overdue = now.minus(erasureDelay);
        return published == null
                || last.number() - last.checkpoint() >= MOST_ENTRIES
                || bytesSinceCheckpoint >= MOST_BYTES
                || (changedSince != null && !changedSince.isAfter(overdue))
                || (segments != null && segments.holdsDroppedSince(overdue));
    }

    /** Publishes a catalog, which must be pinned and durable. */
    void append(Catalog catalog, long nextId, Instant now, Cancellation cancellation) {
        PublishedSegments placed = segments(cancellation);
        List<Segment> live = catalog.segments().toList();
        placed.keepOnly(live, now);
        Catalog before = published == null || isCheckpointDue(now) || !CatalogDelta.canSpan(published, catalog)
                ? null
                : published;
        if (before == null) {
            published = null; // Segments are about to move, so even if this fails, only a checkpoint can follow.
            placed.vacate(now.minus(erasureDelay));
        }
        placed.upload(live, last.number() + 1, before != null, cancellation);
        Function<Segment, SegmentLocation> locations = segment -> placed.locationOf(segment, cancellation);
        byte[] state = before == null
                ? CatalogSnapshot.encode(catalog, nextId, locations)
                : CatalogSnapshot.encode(new CatalogDelta(before, catalog, nextId, locations));
        Entry next = last.followedBy(state, before == null, notBeforeLast(now));

        byte[] encoded = next.encode();
        if (encoded.length > Bucket.WHOLE_OBJECT_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("The catalog takes over " + (Bucket.WHOLE_OBJECT_BYTES >> 20)
                    + " MB, which is too much to publish; compact the tables, or use fewer partitions");
        }

        inDoubt = true;
        publication.folder().create(Publication.name(Publication.LOG, next.number()), encoded, cancellation);
        last = next.asHead(next.time());
        if (before == null) {
            long floor = early.floorAt(next.number());
            String marker = new Publication.Checkpoint(next.number(), notBeforeLast(clock.instant()), floor).object();
            publication.folder().upload(marker, out -> {}, cancellation);
            bytesSinceCheckpoint = 0;
            changedSince = floor > next.number() ? null : now;
        } else {
            bytesSinceCheckpoint += state.length;
            changedSince = changedSince == null ? now : changedSince;
        }
        published = catalog;
        inDoubt = false;
        confirm(now, cancellation);
    }

    /** Writes the head, to say that the last entry's state still held at that time. */
    void confirm(Instant now, Cancellation cancellation) {
        last = last.asHead(notBeforeLast(now));
        publication.folder().replace(Publication.HEAD, last.encode(), cancellation);
    }

    /** A restore searches by time, so times must not go back, even if the clock does. */
    private Instant notBeforeLast(Instant now) {
        return now.isBefore(last.time()) ? last.time() : now;
    }

    private PublishedSegments segments(Cancellation cancellation) {
        if (segments == null) {
            segments = new PublishedSegments(publication, early, reusable(cancellation));
        }
        return segments;
    }

    /** Returns the segments of the newest state whose objects still exist. Uploading the others again mends the publication. */
    private List<Segment> reusable(Cancellation cancellation) {
        if (last.checkpoint() == 0) {
            return List.of();
        }
        Set<String> stored = Set.copyOf(publication.dataBefore(last.number(), cancellation));
        try {
            List<byte[]> state = publication.snapshots(last.checkpoint(), last.number(), cancellation);
            return CatalogSnapshot.decode(store, Catalog.EMPTY, state)
                    .catalog()
                    .segments()
                    .filter(segment -> segment.location() instanceof SegmentLocation.InSource place
                            && stored.contains(place.object()))
                    .toList();
        } catch (DatabaseException e) {
            if (e.code() != ErrorCode.DAMAGED_FILE) {
                throw e;
            }
            LOG.log(System.Logger.Level.WARNING, "The publication is damaged, so everything is uploaded again", e);
            return List.of();
        }
    }
}
