package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.s3.Bucket;
import io.dorislite.segment.SegmentSource;
import java.util.List;
import java.util.Optional;

/** The flat folder that holds a publication, in a file system or a bucket. A write is durable when it returns. Thread-safe. */
public interface ObjectFolder extends SegmentSource, AutoCloseable {
    /** Reads a whole object, or returns empty if there is none. */
    Optional<byte[]> read(String object, Cancellation cancellation);

    /** Creates or replaces an object atomically. */
    void replace(String object, byte[] content, Cancellation cancellation);

    /** Creates an object atomically, and fails if the name is taken. */
    void create(String object, byte[] content, Cancellation cancellation);

    /** Writes an object of any size under a name that is never used again. */
    void upload(String object, Bucket.Content content, Cancellation cancellation);

    /** Returns the names that start with the prefix and sort before {@code end}, in order. */
    List<String> list(String prefix, String end, Cancellation cancellation);

    /** Does nothing if there is no such object. */
    void delete(String object, Cancellation cancellation);

    /** Readies the folder for its publisher, and frees what uploads that were cut short have left and no listing shows. */
    void prepare(Cancellation cancellation);

    /** Lets go of the objects that were read, so that those which have been deleted take no space. */
    void releaseObjects();

    @Override
    void close();
}
