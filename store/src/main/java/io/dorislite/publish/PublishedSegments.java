package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Uploads a catalog's segments, and knows where each is. A large segment gets an object of its own. A small one travels
 * inside its entry, until the next checkpoint moves it to a <em>pack</em>, which several share. For one thread.
 */
final class PublishedSegments {
    private static final int OWN_OBJECT_BYTES = 1 << 20;
    private static final int PACK_BYTES = 8 << 20;
    private static final int SMALL_PACK_BYTES = 256 << 10;

    /** The limit on inline segments between two checkpoints. A replica holds them on its heap. */
    private static final int MOST_INLINE_BYTES = 4 << 20;

    private record Placed(Segment segment, SegmentLocation.InSource location) {}

    private final Publication publication;
    private final EarlyUploads early;
    private final Map<Long, Placed> placed = new HashMap<>();
    private final Set<Long> inline = new HashSet<>();
    private long inlineBytes;

    /** For each pack that holds dropped segments, when the first was dropped. */
    private final Map<String, Instant> holdsDropped = new HashMap<>();

    /** {@code published} has segments that were read from the publication, whose objects are used again. */
    PublishedSegments(Publication publication, EarlyUploads early, List<Segment> published) {
        this.publication = publication;
        this.early = early;
        published.forEach(segment ->
                placed.put(segment.id(), new Placed(segment, (SegmentLocation.InSource) segment.location())));
        noteDropped(Instant.MIN);
    }

    /** Whether a pack has held a dropped segment since that time. */
    boolean holdsDroppedSince(Instant time) {
        return holdsDropped.values().stream().anyMatch(since -> !since.isAfter(time));
    }

    /** Forgets the segments that the catalog lacks. Their objects are never named again, so they may be deleted. */
    void keepOnly(List<Segment> live, Instant now) {
        Map<Long, Segment> byId = live.stream().collect(Collectors.toMap(Segment::id, segment -> segment));
        if (placed.values()
                .removeIf(old ->
                        !byId.containsKey(old.segment.id()) || !old.segment.isCopyOf(byId.get(old.segment.id())))) {
            noteDropped(now);
        }
    }

    private Map<String, Long> usedBytes() {
        return placed.values().stream()
                .collect(Collectors.groupingBy(
                        each -> each.location.object(), Collectors.summingLong(each -> each.segment.bytes())));
    }

    private void noteDropped(Instant now) {
        Map<String, Long> used = usedBytes();
        holdsDropped.keySet().retainAll(used.keySet());
        used.forEach((object, bytes) -> {
            if (bytes < publication.sizeOf(object)) {
                holdsDropped.putIfAbsent(object, now);
            }
        });
    }

    /**
     * Readies a checkpoint: leaves no place to the inline segments, nor to those of packs that are mostly unused, or very
     * small, or have held a dropped segment since {@code overdue}.
     */
    void vacate(Instant overdue) {
        boolean packsAnyway = !inline.isEmpty();
        Set<String> vacated = new HashSet<>();
        usedBytes().forEach((object, used) -> {
            long size = publication.sizeOf(object);
            Instant since = holdsDropped.get(object);
            if (used < size / 2
                    || (packsAnyway && size < SMALL_PACK_BYTES)
                    || (since != null && !since.isAfter(overdue))) {
                vacated.add(object);
            }
        });
        placed.values().removeIf(each -> vacated.contains(each.location.object()));
        holdsDropped.keySet().removeAll(vacated);
        inline.clear();
        inlineBytes = 0;
    }

    /** Gives each segment that has no place one, for the entry with that number. */
    void upload(List<Segment> live, long entry, boolean mayInline, Cancellation cancellation) {
        List<Segment> pack = new ArrayList<>();
        long packBytes = 0;
        for (Segment segment : live) {
            if (placed.containsKey(segment.id()) || inline.contains(segment.id())) {
                continue;
            }
            String uploaded = early.take(segment);
            if (uploaded != null) {
                place(List.of(segment), uploaded);
            } else if (segment.bytes() >= OWN_OBJECT_BYTES) {
                upload(List.of(segment), entry, cancellation);
            } else if (mayInline && inlineBytes + segment.bytes() <= MOST_INLINE_BYTES) {
                inline.add(segment.id());
                inlineBytes += segment.bytes();
            } else {
                pack.add(segment);
                packBytes += segment.bytes();
                if (packBytes > PACK_BYTES - OWN_OBJECT_BYTES) {
                    upload(pack, entry, cancellation);
                    pack.clear();
                    packBytes = 0;
                }
            }
        }
        if (!pack.isEmpty()) {
            upload(pack, entry, cancellation);
        }
    }

    private void upload(List<Segment> segments, long entry, Cancellation cancellation) {
        String object = Publication.newDataName(
                entry, segments.stream().mapToLong(Segment::bytes).sum());
        publication
                .folder()
                .upload(
                        object,
                        out -> {
                            for (Segment segment : segments) {
                                segment.copyTo(out::write, cancellation);
                            }
                        },
                        cancellation);
        place(segments, object);
    }

    private void place(List<Segment> segments, String object) {
        long offset = 0;
        for (Segment segment : segments) {
            placed.put(segment.id(), new Placed(segment, new SegmentLocation.InSource(object, offset)));
            offset += segment.bytes();
        }
    }

    /** Returns the location to record for a segment that {@link #upload} has seen. */
    SegmentLocation locationOf(Segment segment, Cancellation cancellation) {
        Placed place = placed.get(segment.id());
        if (place != null) {
            return place.location;
        }
        ByteArrayOutputStream content = new ByteArrayOutputStream((int) segment.bytes());
        segment.copyTo(content::writeBytes, cancellation);
        return new SegmentLocation.InMemory(content.toByteArray());
    }
}
