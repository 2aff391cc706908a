package io.dorislite.publish;

import io.dorislite.catalog.Catalog;
import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.log.CatalogSnapshot;
import io.dorislite.schedule.Scheduler;
import io.dorislite.segment.Segment;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Keeps a read-only database at the newest state of a publication, by polling its head. It writes nothing there. Thread-safe. */
public final class Replica implements AutoCloseable {
    private static final Duration BETWEEN_POLLS = Duration.ofMillis(200);

    private final Publication publication;
    private final Consumer<List<byte[]>> loader;
    private final Runnable afterCheckpoint;
    private final InstantSource clock;
    private final RepeatedJob polls;
    private volatile Entry applied;

    /**
     * Loads the newest state, and starts to follow. The replica closes the publication's folder.
     *
     * @param loader applies snapshots to the database, as one step
     * @param afterCheckpoint drops what is cached of objects that the database no longer names
     */
    public Replica(
            Publication publication,
            Consumer<List<byte[]>> loader,
            Runnable afterCheckpoint,
            Scheduler scheduler,
            InstantSource clock) {
        this.publication = publication;
        this.loader = loader;
        this.afterCheckpoint = afterCheckpoint;
        this.clock = clock;
        Cancellation never = new Cancellation();
        applied = publication.requireNewest(ErrorCode.CANNOT_OPEN, never);
        loader.accept(publication.snapshots(applied.checkpoint(), applied.number(), never));
        polls = new RepeatedJob(
                scheduler.newQueue("replica", 1),
                "The replica of '" + publication.location() + "' cannot catch up, and keeps the state that it has",
                BETWEEN_POLLS,
                this::poll);
        polls.start();
    }

    private void poll(Cancellation cancellation) {
        Entry head = publication
                .head(cancellation)
                .filter(entry -> entry.checkpoint() > 0)
                .orElseThrow(() ->
                        ErrorCode.IO_FAILURE.exception("'" + publication.location() + "' no longer holds a database"));
        boolean isAnother = head.publication() != applied.publication();
        if (!isAnother && head.number() < applied.number()) {
            return;
        }
        boolean restarts = isAnother || head.checkpoint() > applied.number();
        List<byte[]> snapshots = new ArrayList<>();
        if (isAnother) {
            // Another database has the same ids for other segments. Passing through an empty catalog forgets the old.
            snapshots.add(CatalogSnapshot.encode(Catalog.EMPTY, 0, Segment::location));
        }
        snapshots.addAll(publication.snapshots(
                restarts ? head.checkpoint() : applied.number() + 1, head.number(), cancellation));
        if (!snapshots.isEmpty()) {
            loader.accept(snapshots);
        }
        applied = head;
        if (restarts) {
            publication.folder().releaseObjects();
            afterCheckpoint.run();
        }
    }

    /** Returns once the database shows all that had been published when this was called. Throws if it cannot. */
    public void catchUp(Cancellation cancellation) {
        polls.runNow(cancellation);
    }

    public PublicationStatus status() {
        Entry entry = applied;
        return new PublicationStatus(
                true,
                publication.location(),
                entry.number(),
                entry.time(),
                Duration.between(entry.time(), clock.instant()),
                polls.failure());
    }

    @Override
    public void close() {
        polls.close();
        publication.folder().close();
    }
}
