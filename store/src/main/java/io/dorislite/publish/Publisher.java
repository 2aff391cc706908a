package io.dorislite.publish;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Identity;
import io.dorislite.commit.Backup;
import io.dorislite.commit.Committer;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.FullHeap;
import io.dorislite.log.Snapshot;
import io.dorislite.s3.StoreDownException;
import io.dorislite.schedule.Scheduler;
import io.dorislite.segment.Segment;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a database in the background. Each round takes the newest durable catalog, however many commits have led to
 * it, so commits never wait and no backlog builds up while the folder cannot be reached. Thread-safe.
 */
public final class Publisher implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Publisher.class.getName());
    private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(400);

    /** How often an idle database confirms that its state is current, which lets replicas tell it from a dead one. */
    private static final Duration BETWEEN_HEARTBEATS = Duration.ofSeconds(1);

    private static final Duration BETWEEN_SWEEPS = Duration.ofMinutes(1);
    private static final Duration LONGEST_ERASURE_DELAY = Duration.ofHours(1);
    private static final Duration LONGEST_WAIT_TO_CLAIM = Duration.ofSeconds(5);
    private static final Duration LONGEST_WAIT_TO_CLOSE = Duration.ofMinutes(1);
    private static final int EARLY_UPLOAD_BYTES = 8 << 20;

    /** The last catalog that was published, and the head that names it. */
    private record Progress(Catalog catalog, Entry head, long nanos) {}

    private final Committer committer;
    private final Publication publication;
    private final PublisherToken token;
    private final Duration retention;
    private final Retention expiry;
    private final InstantSource clock;
    private final Instant opened;
    private final RepeatedJob rounds;
    private final RepeatedJob sweeps;
    private volatile @Nullable PublicationWriter writer;
    private volatile @Nullable Progress progress;

    /**
     * Claims the folder, and starts. If the store does not answer, the claim is left to the background; any other failure
     * is thrown. The publisher closes the folder.
     *
     * @param directory the database's directory, or null if it has none
     * @param retention how long a state is kept after the next has replaced it
     */
    public Publisher(
            Committer committer,
            Scheduler scheduler,
            @Nullable Path directory,
            ObjectFolder folder,
            Duration retention,
            InstantSource clock) {
        this.committer = committer;
        this.retention = retention;
        this.clock = clock;
        publication = new Publication(folder);
        token = new PublisherToken(publication, directory);
        opened = now();
        try {
            claim(new Cancellation(LONGEST_WAIT_TO_CLAIM));
        } catch (DatabaseException e) {
            if (!(e instanceof StoreDownException) && e.code() != ErrorCode.TIMED_OUT) {
                throw e;
            }
            LOG.log(System.Logger.Level.WARNING, "'" + publication.location() + "' does not answer; publishing waits");
        }
        expiry = new Retention(publication, committer.log().segments());
        rounds = new RepeatedJob(
                scheduler.newQueue("publish", 1),
                "Publishing to '" + publication.location() + "' failed, and will be tried again",
                BETWEEN_ROUNDS,
                this::publish);
        sweeps = new RepeatedJob(
                scheduler.newQueue("publish-expiry", 1),
                "What has expired in '" + publication.location() + "' could not be deleted yet",
                shorter(retention, BETWEEN_SWEEPS),
                this::sweep);
        rounds.start();
        sweeps.start();
    }

    private static Duration shorter(Duration one, Duration other) {
        return Collections.min(List.of(one, other));
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    public Duration retention() {
        return retention;
    }

    private PublicationWriter claim(Cancellation cancellation) {
        writer = null;
        progress = null;
        PublicationWriter claimed = new PublicationWriter(
                publication,
                token.claim(cancellation),
                committer.log().segments(),
                shorter(retention, LONGEST_ERASURE_DELAY),
                clock);
        writer = claimed;
        return claimed;
    }

    private void publish(Cancellation cancellation) {
        PublicationWriter current = writer;
        Progress before = progress;
        if (current != null
                && before != null
                && Identity.same(before.catalog, committer.catalog())
                && !current.isCheckpointDue(now())
                && System.nanoTime() - before.nanos
                        < BETWEEN_HEARTBEATS.minus(BETWEEN_ROUNDS).toNanos()) {
            return;
        }
        if (current == null || !current.mayContinue(cancellation)) {
            current = claim(cancellation);
        }
        // An entry must hold no commit from after its time, and a head must vouch for no time after its state.
        Instant beforePin = now();
        try (Snapshot snapshot = committer.snapshot()) {
            Instant afterPin = now();
            if (before == null
                    || !Identity.same(before.catalog, snapshot.catalog())
                    || current.isCheckpointDue(afterPin)) {
                committer.log().awaitDurable(snapshot);
                current.append(
                        Backup.contents(snapshot.catalog()), committer.log().firstUnusedId(), afterPin, cancellation);
            } else {
                current.confirm(beforePin, cancellation);
            }
            progress = new Progress(snapshot.catalog(), current.last(), System.nanoTime());
        }
    }

    private void sweep(Cancellation cancellation) {
        if (writer != null) {
            expiry.keepFrom(now().minus(retention), cancellation);
        }
    }

    /** Returns once every commit so far is published. Throws if an attempt fails. */
    public void publishNow(Cancellation cancellation) {
        rounds.runNow(cancellation);
    }

    /** Uploads a large segment that a background compaction is about to commit. If that fails, a round uploads it later. */
    public void uploadEarly(Segment segment, Cancellation cancellation) {
        PublicationWriter current = writer;
        if (segment.bytes() >= EARLY_UPLOAD_BYTES && current != null && rounds.failure() == null) {
            try {
                current.early().upload(segment, cancellation);
            } catch (DatabaseException e) {
                LOG.log(System.Logger.Level.DEBUG, "A compaction's output could not be uploaded before its commit", e);
            }
        }
    }

    public PublicationStatus status() {
        Progress last = progress;
        String failure = rounds.failure();
        return new PublicationStatus(
                false,
                publication.location(),
                last == null ? 0 : last.head.number(),
                last == null ? null : last.head.time(),
                last != null && Identity.same(last.catalog, committer.catalog())
                        ? Duration.ZERO
                        : Duration.between(last == null ? opened : last.head.time(), now()),
                failure == null ? sweeps.failure() : failure);
    }

    /** Publishes the last commits, if that takes no more than a minute. The next opening goes on from where this stops. */
    @Override
    public void close() {
        String warning = "The last commits may not have been published; the next opening publishes them";
        try (ObjectFolder folder = publication.folder()) {
            sweeps.close();
            rounds.close();
            Cancellation limit = new Cancellation(
                    writer != null && rounds.failure() == null ? LONGEST_WAIT_TO_CLOSE : LONGEST_WAIT_TO_CLAIM);
            publish(limit);
            PublicationWriter current = requireNonNull(writer);
            token.change(current.last(), true, limit);
            warning = "What has expired in a publication could not be deleted yet";
            sweep(limit); // A database that is only ever open for moments would otherwise delete nothing.
        } catch (DatabaseException | OutOfMemoryError e) {
            FullHeap.warn(warning, e);
        }
    }
}
