package io.dorislite.commit;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.RecycleBin;
import io.dorislite.error.Cancellation;
import io.dorislite.io.Disk;
import io.dorislite.io.MemoryDisk;
import io.dorislite.log.CatalogDelta;
import io.dorislite.log.Manifest;
import io.dorislite.log.Snapshot;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Copies a snapshot to an empty disk, as a freshly checkpointed database. Commits and compaction go on meanwhile. */
public final class Backup {
    /** Segments smaller than this share one file. */
    private static final int OWN_FILE_BYTES = 1 << 20;

    /** A destination for whole files. {@code content} passes a file's bytes, chunk by chunk, to the given consumer. */
    public interface Sink {
        void write(String file, Consumer<Consumer<byte[]>> content);
    }

    private Backup() {}

    /** Returns what a backup holds: no temporary tables and no recycle bin, and resources that are only recorded. */
    public static Catalog contents(Catalog catalog) {
        return HiddenDatabases.without(HiddenDatabases::holdsTemporaryTables, catalog)
                .with(catalog.storage().recordedOnly())
                .with(RecycleBin.EMPTY);
    }

    public static void write(Committer source, Disk target, Cancellation cancellation) {
        Sink files = (file, content) -> {
            try (Disk.Output output = target.write(file, 0)) {
                content.accept(part -> output.write(part, 0, part.length));
                output.sync();
            }
        };
        write(source, files, target, cancellation);
    }

    /** Backs up to a place that cannot rename. The manifest is written last, so an incomplete backup does not open. */
    public static void write(Committer source, Sink files, Cancellation cancellation) {
        try (Disk memory = new MemoryDisk(bytes -> {})) {
            Manifest manifest = write(source, files, memory, cancellation);
            for (String file : List.of(manifest.logName(), manifest.name())) {
                files.write(file, out -> out.accept(memory.read(file, 0, Math.toIntExact(memory.size(file)))));
            }
        }
    }

    /** Writes the segments to {@code files}, and the manifest and its log to {@code target}. */
    private static Manifest write(Committer source, Sink files, Disk target, Cancellation cancellation) {
        try (Snapshot snapshot = source.snapshot()) {
            Catalog copied = contents(snapshot.catalog());
            Map<Boolean, List<Segment>> byLargeness =
                    copied.segments().collect(Collectors.partitioningBy(segment -> segment.bytes() >= OWN_FILE_BYTES));
            Map<Long, SegmentLocation> locations = new HashMap<>();
            for (Segment segment : requireNonNull(byLargeness.get(true))) {
                copy(List.of(segment), SegmentStore.fileName(segment.id()), files, locations, cancellation);
            }
            List<Segment> small = requireNonNull(byLargeness.get(false));
            if (!small.isEmpty()) {
                copy(small, SegmentStore.fileName(source.newId()), files, locations, cancellation);
            }
            CatalogDelta delta = new CatalogDelta(
                    Catalog.EMPTY, copied, source.newId(), segment -> requireNonNull(locations.get(segment.id())));
            Manifest manifest = Manifest.first();
            manifest.prepare(target, delta.bytes()).close();
            manifest.install(target);
            return manifest;
        }
    }

    private static void copy(
            List<Segment> segments,
            String file,
            Sink target,
            Map<Long, SegmentLocation> locations,
            Cancellation cancellation) {
        target.write(file, out -> {
            long offset = 0;
            for (Segment segment : segments) {
                locations.put(segment.id(), new SegmentLocation.InFile(file, offset));
                segment.copyTo(out::accept, cancellation);
                offset += segment.bytes();
            }
        });
    }
}
