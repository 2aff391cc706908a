package io.dorislite.publish;

import io.dorislite.catalog.Catalog;
import io.dorislite.error.Cancellation;
import io.dorislite.log.CatalogSnapshot;
import io.dorislite.segment.SegmentStore;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Deletes the entries and segments of a publication that no state within the retention time needs. For one thread. */
final class Retention {
    private final Publication publication;
    private final SegmentStore segments;

    /** The checkpoint before which everything has been deleted. */
    private Publication.Checkpoint swept = new Publication.Checkpoint(0, Instant.EPOCH, 0);

    Retention(Publication publication, SegmentStore segments) {
        this.publication = publication;
        this.segments = segments;
    }

    /** Keeps the state that was the newest at that time, and all later ones. Readers start from the head, so its state stays too. */
    void keepFrom(Instant time, Cancellation cancellation) {
        long ofHead = publication.head(cancellation).map(Entry::checkpoint).orElse(0L);
        List<Publication.Checkpoint> expired = publication.checkpoints(cancellation).stream()
                .takeWhile(checkpoint -> !checkpoint.time().isAfter(time) && checkpoint.number() <= ofHead)
                .toList();
        if (expired.isEmpty() || expired.get(expired.size() - 1).equals(swept)) {
            return;
        }
        Publication.Checkpoint oldest = expired.get(expired.size() - 1);
        List<byte[]> whole = publication.snapshots(oldest.number(), oldest.number(), cancellation);
        Set<String> needed = CatalogSnapshot.objectsOf(
                CatalogSnapshot.decode(segments, Catalog.EMPTY, whole).catalog());

        // The checkpoints go first, so that a restore is refused rather than begun on half a state.
        ObjectFolder folder = publication.folder();
        expired.subList(0, expired.size() - 1).forEach(checkpoint -> folder.delete(checkpoint.object(), cancellation));
        folder.list(Publication.LOG, Publication.name(Publication.LOG, oldest.number()), cancellation).stream()
                .filter(Publication.LOG_NAME.asMatchPredicate())
                .forEach(object -> folder.delete(object, cancellation));
        publication.dataBefore(oldest.floor(), cancellation).stream()
                .filter(object -> !needed.contains(object))
                .forEach(object -> folder.delete(object, cancellation));
        swept = oldest;
    }
}
