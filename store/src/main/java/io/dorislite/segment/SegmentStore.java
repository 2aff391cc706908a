package io.dorislite.segment;

import static java.util.Objects.requireNonNull;

import io.dorislite.io.Disk;
import io.dorislite.memory.MemoryBudget;
import io.dorislite.segment.page.Compression;
import io.dorislite.segment.page.PageCache;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens and creates the segments of one database, which share its disk, page cache and cold storage. */
public final class SegmentStore {
    public static final String FILE_SUFFIX = ".seg";

    private final Disk disk;
    private final MemoryBudget budget;
    private final PageCache cache;
    private volatile @Nullable ColdStore cold;
    private volatile @Nullable SegmentSource source;

    public SegmentStore(Disk disk, MemoryBudget budget) {
        this.disk = disk;
        this.budget = budget;
        cache = new PageCache(budget);
        budget.register(cache);
    }

    public static String fileName(long id) {
        return id + FILE_SUFFIX;
    }

    /** Returns a handle on a segment that was written just now. No bytes are read until they are needed. */
    public Segment open(long id, int rows, long bytes, SegmentLocation location) {
        return open(id, rows, bytes, Instant.now().getEpochSecond(), location);
    }

    public Segment open(long id, int rows, long bytes, long written, SegmentLocation location) {
        return new Segment(this, id, rows, bytes, written, location);
    }

    /**
     * Starts to write a segment, which stays in memory unless it grows beyond {@code memoryBytes}, and then gets a
     * file. The finished segment is passed to {@code owner}.
     */
    public SegmentWriter create(long id, Compression compression, int memoryBytes, Consumer<Segment> owner) {
        return new SegmentWriter(this, id, compression, memoryBytes, owner);
    }

    /** Supplies the reader of cold segments. It must be called before any cold segment is read. */
    public void attach(ColdStore store) {
        cold = store;
    }

    /** Supplies the objects that {@link SegmentLocation.InSource} names. A remote source also needs a {@link ColdStore}. */
    public void attach(SegmentSource objects) {
        source = objects;
    }

    SegmentSource source() {
        return requireNonNull(source);
    }

    ColdStore cold() {
        return requireNonNull(cold);
    }

    Disk disk() {
        return disk;
    }

    MemoryBudget budget() {
        return budget;
    }

    PageCache cache() {
        return cache;
    }
}
