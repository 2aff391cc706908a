package io.dorislite.tier;

import io.dorislite.catalog.Resource;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.ByteRange;
import io.dorislite.s3.Bucket;
import io.dorislite.s3.Credentials;
import io.dorislite.s3.S3Endpoint;
import io.dorislite.s3.S3Settings;
import io.dorislite.segment.SegmentSource;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A resource with a client for its bucket. Object names are relative to the resource's root folder. */
record ResourceConnection(Resource resource, Bucket bucket, String root, int connections) implements SegmentSource {
    /** If {@code own} is null, the connection uses the credentials in the environment. */
    static ResourceConnection of(Resource resource, @Nullable Credentials own) {
        S3Settings settings = new S3Settings(resource.properties(), System.getenv());
        String root = Bucket.folderKey(resource.properties().getOrDefault(S3Settings.ROOT_PATH, ""))
                .orElseThrow(() -> ErrorCode.INVALID_ARGUMENT.exception(
                        "Property \"" + S3Settings.ROOT_PATH + "\" cannot have . or .. in it"));
        S3Endpoint endpoint = settings.endpoint();
        return new ResourceConnection(
                resource,
                new Bucket(
                        endpoint,
                        resource.properties().getOrDefault(S3Settings.BUCKET, ""),
                        own != null ? own : settings.keys(false)),
                root,
                endpoint.connections());
    }

    static String randomName() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    String key(String object) {
        return root + object;
    }

    /** Returns the names of the objects in a folder and its subfolders. */
    List<String> list(String folder, Cancellation cancellation) {
        String prefix = key(folder + "/");
        return bucket.list(prefix, cancellation).stream()
                .map(Bucket.Entry::key)
                .filter(key -> key.startsWith(prefix))
                .map(key -> key.substring(root.length()))
                .toList();
    }

    @Override
    public String describe(String object) {
        return bucket.describe(key(object));
    }

    @Override
    public byte[] read(String object, ByteRange range, Cancellation cancellation) {
        try {
            return bucket.read(key(object), range, cancellation);
        } catch (DatabaseException e) {
            if (e.code() != ErrorCode.DAMAGED_FILE
                    || bucket.find(key(object), cancellation).isPresent()) {
                throw e;
            }
            throw e.code()
                    .exception(
                            e.getMessage()
                                    + ". If this directory is a copy, its original may have deleted the object; only BACKUP DATABASE makes a copy that holds cold rows itself",
                            e);
        }
    }

    Optional<String> readText(String object, Cancellation cancellation) {
        return bucket.read(key(object), cancellation).map(bytes -> new String(bytes, StandardCharsets.UTF_8));
    }

    void writeText(String object, String text, Cancellation cancellation) {
        bucket.write(key(object), text.getBytes(StandardCharsets.UTF_8), cancellation);
    }

    void delete(String object, Cancellation cancellation) {
        bucket.delete(key(object), cancellation);
    }

    /** Tests the connection: throws unless an object can be written, listed, read and deleted. */
    void probe(Cancellation cancellation) {
        String folder = "probe-" + randomName();
        String object = folder + "/probe";
        writeText(object, folder, cancellation);
        try {
            if (!list(folder, cancellation).contains(object)
                    || !readText(object, cancellation).equals(Optional.of(folder))) {
                throw ErrorCode.OBJECT_STORE_FAILURE.exception(
                        "The store of resource `" + resource.name() + "` does not give back what is written to it");
            }
        } finally {
            delete(object, cancellation);
        }
    }
}
