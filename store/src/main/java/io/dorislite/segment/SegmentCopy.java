package io.dorislite.segment;

import io.dorislite.io.Decoder;
import io.dorislite.io.Disk;
import io.dorislite.io.Encoder;
import java.util.function.Consumer;

/**
 * Receives a segment that another database has written, in consecutive chunks, and gives it an id of this one. No file
 * stays open between calls, since the sender may die. Closing it before {@link #finish} deletes the file.
 */
public final class SegmentCopy implements AutoCloseable {
    private final SegmentStore store;
    private final long id;
    private final String file;
    private final Consumer<Segment> owner;
    private long size;
    private boolean finished;

    /** The finished segment is passed to {@code owner}. */
    public SegmentCopy(SegmentStore store, long id, Consumer<Segment> owner) {
        this.store = store;
        this.id = id;
        this.owner = owner;
        file = SegmentStore.fileName(id);
    }

    public long id() {
        return id;
    }

    public synchronized void append(byte[] chunk) {
        requireUnfinished();
        try (Disk.Output output = store.disk().write(file, size)) {
            output.write(chunk, 0, chunk.length);
        }
        size += chunk.length;
    }

    /** Writes the new id into the footer, the only place that has it, and syncs the file but not its folder. */
    public synchronized Segment finish() {
        requireUnfinished();
        Disk disk = store.disk();
        if (size < Footer.BYTES) {
            throw Decoder.damage(disk.describe(file), "it is too short to be a segment");
        }
        Footer sent = Footer.read(disk.read(file, size - Footer.BYTES, Footer.BYTES), disk.describe(file));
        if (sent.rows() <= 0 || sent.rows() > Segment.MAX_ROWS) {
            throw Decoder.damage(disk.describe(file), "it claims to have " + sent.rows() + " rows");
        }
        Encoder footer = new Encoder();
        new Footer(id, sent.rows(), sent.directory()).write(footer);
        try (Disk.Output output = disk.write(file, size)) {
            output.overwrite(size - Footer.BYTES, footer.toArray());
            output.sync();
        }
        Segment segment = store.open(id, sent.rows(), size, new SegmentLocation.InFile(file, 0));
        owner.accept(segment);
        finished = true;
        return segment;
    }

    private void requireUnfinished() {
        if (finished) {
            throw new IllegalStateException("The copy of segment " + id + " has ended");
        }
    }

    @Override
    public synchronized void close() {
        if (!finished) {
            finished = true;
            store.disk().delete(file);
        }
    }
}
