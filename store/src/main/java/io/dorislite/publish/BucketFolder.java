package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.ByteRange;
import io.dorislite.s3.Bucket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A folder in a bucket. */
public final class BucketFolder implements ObjectFolder {
    private final Bucket bucket;
    private final String root;

    /** {@code path} is the folder's key, which may be empty. */
    public BucketFolder(Bucket bucket, String path) {
        this.bucket = bucket;
        root = Bucket.folderKey(path)
                .orElseThrow(() -> ErrorCode.INVALID_ARGUMENT.exception(
                        "'" + bucket.describe(path) + "' cannot have . or .. in it"));
    }

    @Override
    public byte[] read(String object, ByteRange range, Cancellation cancellation) {
        return bucket.read(root + object, range, cancellation);
    }

    @Override
    public Optional<byte[]> read(String object, Cancellation cancellation) {
        return bucket.read(root + object, cancellation);
    }

    @Override
    public void replace(String object, byte[] content, Cancellation cancellation) {
        bucket.write(root + object, content, cancellation);
    }

    @Override
    public void create(String object, byte[] content, Cancellation cancellation) {
        bucket.upload(root + object, false, out -> out.write(content), cancellation);
    }

    @Override
    public void upload(String object, Bucket.Content content, Cancellation cancellation) {
        bucket.upload(root + object, true, content, cancellation);
    }

    @Override
    public List<String> list(String prefix, String end, Cancellation cancellation) {
        List<String> names = new ArrayList<>();
        bucket.visit(
                root + prefix,
                cancellation,
                object -> object.key().compareTo(root + end) < 0
                        && names.add(object.key().substring(root.length())));
        return names;
    }

    @Override
    public void delete(String object, Cancellation cancellation) {
        bucket.delete(root + object, cancellation);
    }

    @Override
    public void prepare(Cancellation cancellation) {
        bucket.abortUploads(root + Publication.DATA, cancellation);
        bucket.abortUploads(root + Publication.LOG, cancellation);
    }

    @Override
    public void releaseObjects() {}

    @Override
    public String describe(String object) {
        return bucket.describe(root + object);
    }

    @Override
    public int connections() {
        return bucket.connections();
    }

    @Override
    public void close() {}
}
