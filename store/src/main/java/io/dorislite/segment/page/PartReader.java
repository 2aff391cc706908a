package io.dorislite.segment.page;

import io.dorislite.error.DatabaseException;
import io.dorislite.io.Decoder;
import io.dorislite.vector.FlatVector;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A segment as the readers of pages, indexes and sub-columns see it: a source of {@link Part}s. Thread-safe. */
public interface PartReader {
    /** The segment's id, for error messages. */
    long id();

    int rows();

    /** Returns a part from the page cache. On a miss, reads and checks the part, and caches what {@code decode} makes. */
    <T extends CachedPart> T load(Part part, Class<T> type, Function<Decoder, T> decode);

    /**
     * Returns the vector that {@code load} takes from a part. Readers keep such a vector while they read, so if the cache has
     * dropped the part, they share the copy that one of them still has.
     */
    FlatVector share(Part part, Supplier<FlatVector> load);

    /** Announces that a data page is about to be loaded, so that a cold segment can prefetch the pages after it. */
    void readAhead(ColumnMetadata column, int page);

    /** Announces that parts are about to be loaded, so that a remote segment can fetch them in few requests. */
    void prefetch(Stream<Part> parts);

    /** Returns the error for a damaged file, naming the file or object that holds the segment. */
    DatabaseException damage(String problem);
}
