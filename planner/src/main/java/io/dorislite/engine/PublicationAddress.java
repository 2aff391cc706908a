package io.dorislite.engine;

import io.dorislite.error.ErrorCode;
import io.dorislite.file.io.FilePolicy;
import io.dorislite.file.io.S3Path;
import io.dorislite.publish.BucketFolder;
import io.dorislite.publish.LocalFolder;
import io.dorislite.publish.ObjectFolder;
import io.dorislite.s3.Bucket;
import io.dorislite.s3.S3Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * The place that a URL publishes to, or that a replica follows.
 *
 * @param location a canonical path, or an {@code s3://} path with no trailing slash
 * @param connection the options that say how to reach S3
 */
record PublicationAddress(String location, Map<String, String> connection) {
    static PublicationAddress of(String text, Map<String, String> connection) {
        if (text.isBlank() || text.matches("(?i)" + S3Path.SCHEME + "(/.*)?")) {
            throw ErrorCode.CANNOT_OPEN.exception(
                    "Publishing and replicas need a folder, or " + S3Path.SCHEME + "BUCKET/FOLDER");
        }
        if (S3Path.isOne(text)) {
            return new PublicationAddress(text.replaceFirst("(?<!/)/++$", ""), connection);
        }
        try {
            return new PublicationAddress(FilePolicy.ANY.toRead(text).toFile().getCanonicalPath(), Map.of());
        } catch (IOException e) {
            throw ErrorCode.CANNOT_OPEN.exception("Cannot open '" + text + "': " + e.getMessage(), e);
        }
    }

    /** Whether this is a local folder that is the given one, lies inside it or holds it. */
    boolean overlaps(Path folder) {
        return !S3Path.isOne(location) && (Path.of(location).startsWith(folder) || folder.startsWith(location));
    }

    ObjectFolder open() {
        if (!S3Path.isOne(location)) {
            return new LocalFolder(Path.of(location));
        }
        String[] bucketAndKey = location.substring(S3Path.SCHEME.length()).split("/", 2);
        S3Settings settings = new S3Settings(connection, System.getenv());
        return new BucketFolder(
                new Bucket(settings.endpoint(), bucketAndKey[0], settings.keys(false)),
                bucketAndKey.length == 2 ? bucketAndKey[1] : "");
    }

    /** Leaves out the connection's options, which may hold keys. */
    @Override
    public String toString() {
        return location;
    }
}
