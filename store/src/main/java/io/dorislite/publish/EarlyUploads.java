package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.segment.Segment;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The large segments that background compactions have uploaded before committing them. Were they uploaded afterwards,
 * every later commit would be published only when they were. Thread-safe.
 */
final class EarlyUploads {
    /** After this long, an upload whose segment has not appeared is taken for that of an abandoned compaction. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    private record Upload(long entry, @Nullable String object, long endNanos) {}

    private final ObjectFolder folder;
    private final Map<Long, Upload> uploads = new HashMap<>();
    private long nextEntry;

    EarlyUploads(ObjectFolder folder, long nextEntry) {
        this.folder = folder;
        this.nextEntry = nextEntry;
    }

    void upload(Segment segment, Cancellation cancellation) {
        long entry;
        synchronized (this) {
            entry = nextEntry;
            uploads.put(segment.id(), new Upload(entry, null, 0));
        }
        Upload done = null;
        try {
            String object = Publication.newDataName(entry, segment.bytes());
            folder.upload(object, out -> segment.copyTo(out::write, cancellation), cancellation);
            done = new Upload(entry, object, System.nanoTime());
        } finally {
            finish(segment, done);
        }
    }

    private synchronized void finish(Segment segment, @Nullable Upload done) {
        uploads.compute(segment.id(), (id, begun) -> done);
    }

    /** Returns the object of a committed segment, or null if it was not uploaded early. */
    synchronized @Nullable String take(Segment segment) {
        Upload upload = uploads.remove(segment.id());
        return upload == null ? null : upload.object;
    }

    /** Returns the {@linkplain Publication.Checkpoint#floor floor} of a checkpoint, which spares what has yet to be taken. */
    synchronized long floorAt(long checkpoint) {
        nextEntry = checkpoint + 1;
        uploads.values()
                .removeIf(upload ->
                        upload.object != null && System.nanoTime() - upload.endNanos > LONGEST_WAIT.toNanos());
        return uploads.values().stream().mapToLong(Upload::entry).min().orElse(nextEntry);
    }
}
