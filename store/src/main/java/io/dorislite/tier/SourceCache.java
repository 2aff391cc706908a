package io.dorislite.tier;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Catalog;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.Disk;
import io.dorislite.io.LocalDisk;
import io.dorislite.log.CatalogSnapshot;
import io.dorislite.segment.SegmentSource;
import io.dorislite.segment.SegmentStore;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** The range cache of a database that reads a remote {@link SegmentSource}. It lives in a temporary folder. */
public final class SourceCache implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(SourceCache.class.getName());
    private static final String PREFIX = "doris-lite-cache-";

    private final Path directory;
    private final ColdReader reader;

    public SourceCache(SegmentSource source, SegmentStore segments, long limit) {
        try {
            directory = Files.createTempDirectory(PREFIX);
        } catch (IOException e) {
            throw ErrorCode.CANNOT_OPEN.exception("Cannot make a temporary folder for the cache: " + e, e);
        }
        deleteAbandoned();
        reader = new ColdReader(
                place -> source, place -> source.describe(place.object()), new FileCache(directory, limit));
        segments.attach(reader);
    }

    /** Deletes the caches of this user's processes that died. A cache that is in use is locked, or still empty. */
    private void deleteAbandoned() {
        try (DirectoryStream<Path> caches =
                Files.newDirectoryStream(requireNonNull(directory.getParent()), PREFIX + "*")) {
            for (Path cache : caches) {
                if (Files.isDirectory(cache, LinkOption.NOFOLLOW_LINKS)
                        && Files.getOwner(cache).equals(Files.getOwner(directory))
                        && LocalDisk.forReading(cache).list().size() > 1) {
                    delete(cache);
                }
            }
        } catch (IOException | DatabaseException e) {
            LOG.log(System.Logger.Level.DEBUG, "The caches of earlier processes could not be listed", e);
        }
    }

    private static void delete(Path cache) {
        try {
            try (Disk files = new LocalDisk(cache)) {
                files.list().forEach(files::delete);
            }
            Files.delete(cache);
        } catch (IOException | DatabaseException e) {
            LOG.log(System.Logger.Level.DEBUG, "A cache is in use, or cannot be deleted", e);
        }
    }

    /** Drops what the catalog does not refer to, so that erased rows do not outlive their objects here. */
    public void keepOnly(Catalog catalog) {
        reader.forgetAllBut(CatalogSnapshot.objectsOf(catalog));
    }

    @Override
    public void close() {
        reader.close();
        delete(directory);
    }
}
