package io.dorislite.s3;

import com.github.davidmoten.aws.lw.client.HttpMethod;
import com.github.davidmoten.aws.lw.client.xml.XmlElement;
import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Decoder;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A client for one S3 bucket. Every failure is a coded error that names the object. Thread-safe. */
public final class Bucket {
    private static final int NOT_FOUND = 404;
    private static final int PRECONDITION_FAILED = 412;
    private static final int PARTIAL_CONTENT = 206;
    private static final int RANGE_NOT_SATISFIABLE = 416;

    /** The largest object that can be read in one piece. */
    public static final int WHOLE_OBJECT_BYTES = 256 << 20;

    /** {@code tag} is the ETag without quotes, which changes with the content. It is empty if the store sent none. */
    public record Entry(String key, long size, String tag) {}

    /** The result of an upload. {@code checksum} is the CRC32C of the object's bytes. */
    public record Stored(long size, int checksum) {}

    /** Produces an object's bytes. It is called again, from the start, if the upload has to be restarted. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private final RequestSender sender;
    private final int connections;

    /** If {@code keys} is null, requests are not signed. */
    public Bucket(S3Endpoint endpoint, String name, @Nullable CredentialsProvider keys) {
        sender = new RequestSender(endpoint, name, keys == null ? () -> null : keys);
        connections = endpoint.connections();
    }

    /** Returns the prefix of the keys in a folder: empty, or ending with its only trailing slash. A path with . or .. has none. */
    public static Optional<String> folderKey(String path) {
        List<String> folders = Arrays.stream(path.split("/", -1))
                .filter(folder -> !folder.isEmpty())
                .toList();
        return folders.contains(".") || folders.contains("..")
                ? Optional.empty()
                : Optional.of(folders.stream().map(folder -> folder + "/").collect(Collectors.joining()));
    }

    /** How many requests may run at once. */
    public int connections() {
        return connections;
    }

    public String describe(String key) {
        return sender.describe(key);
    }

    /** Returns the number of HTTP requests sent, including retries. */
    public long requests() {
        return sender.requests.get();
    }

    public long bytesReceived() {
        return sender.bytesReceived.get();
    }

    public Optional<Entry> find(String key, Cancellation cancellation) {
        Response response = sender.send(
                new Request(HttpMethod.HEAD, key).expecting(head -> isCount(head.header("Content-Length"))),
                cancellation,
                NOT_FOUND);
        return response.isSuccess()
                ? Optional.of(
                        new Entry(key, Long.parseLong(response.header("Content-Length")), tag(response.header("ETag"))))
                : Optional.empty();
    }

    private static boolean isCount(String text) {
        return text.matches("[0-9]{1,18}");
    }

    /** Sanitizes an ETag. It is sent back in a header and in XML, so only characters safe in both are kept. */
    static String tag(String quoted) {
        return quoted.replaceAll("[^\\w.:=+/-]", "");
    }

    /** Reads a range of an object that the database wrote. A missing or short object is reported as damage. */
    public byte[] read(String key, ByteRange range, Cancellation cancellation) {
        Request request = ranged(key, range);
        request.expecting(request.isWhole.or(response -> endsBefore(response, range)));
        Response response = sender.send(request, cancellation, NOT_FOUND, RANGE_NOT_SATISFIABLE);
        if (response.status() == NOT_FOUND && !response.errorField("Code").equals("NoSuchKey")) {
            throw sender.failure(request, ("status " + NOT_FOUND + " " + response.errorField("Code")).strip());
        }
        if (!response.isSuccess() || endsBefore(response, range)) {
            throw Decoder.damage(describe(key), response.status() == NOT_FOUND ? "it is missing" : "it is cut short");
        }
        return response.body();
    }

    private static boolean endsBefore(Response response, ByteRange range) {
        String span = response.header("Content-Range");
        String size = span.substring(span.indexOf('/') + 1);
        return isCount(size) && Long.parseLong(size) < range.end();
    }

    private static Request ranged(String key, ByteRange range) {
        String span = range.offset() + "-" + (range.end() - 1);
        Request request = new Request(HttpMethod.GET, key)
                .header("Range", "bytes=" + span)
                .expecting(response -> response.body().length == range.length()
                        && (response.status() == PARTIAL_CONTENT
                                ? response.header("Content-Range").startsWith("bytes " + span + "/")
                                : range.offset() == 0));
        request.mostBytes = Math.max(range.length(), Request.DOCUMENT_BYTES);
        return request;
    }

    /** Reads a range of a user's object. Throws if the object has changed since it was listed or found. */
    public byte[] read(Entry object, ByteRange range, Cancellation cancellation) {
        Request request = ranged(object.key(), range);
        if (!object.tag().isEmpty()) {
            request.header("If-Match", '"' + object.tag() + '"');
        }
        Response response = sender.send(request, cancellation, PRECONDITION_FAILED);
        if (!response.isSuccess()) {
            throw ErrorCode.BAD_INPUT_FILE.exception(
                    "File '" + describe(object.key()) + "' changed while it was being read");
        }
        return response.body();
    }

    /** Reads all of a small object, or returns empty if it does not exist. */
    public Optional<byte[]> read(String key, Cancellation cancellation) {
        Request request = new Request(HttpMethod.GET, key).expecting(Bucket::isDelimited);
        request.mostBytes = WHOLE_OBJECT_BYTES;
        return Optional.of(sender.send(request, cancellation, NOT_FOUND))
                .filter(Response::isSuccess)
                .map(Response::body);
    }

    /** A body with neither a length nor chunking ends with the connection, so truncation could not be detected. */
    private static boolean isDelimited(Response response) {
        return !response.header("Content-Length").isEmpty()
                || !response.header("Transfer-Encoding").isEmpty();
    }

    /** Creates or replaces a small object. */
    public void write(String key, byte[] content, Cancellation cancellation) {
        sender.send(new Request(HttpMethod.PUT, key).body(content), cancellation);
    }

    /** Writes an object of any size atomically. Unless {@code replaces}, it fails if the key exists on completion. */
    public Stored upload(String key, boolean replaces, Content content, Cancellation cancellation) {
        return Upload.run(this, sender, key, replaces, content, cancellation);
    }

    /** Does nothing if there is no such object. */
    public void delete(String key, Cancellation cancellation) {
        sender.send(new Request(HttpMethod.DELETE, key), cancellation, NOT_FOUND);
    }

    /** Visits the objects whose keys have the prefix, fetching a page at a time, until the visitor returns false. */
    public void visit(String prefix, Cancellation cancellation, Predicate<Entry> visitor) {
        Request request = new Request(HttpMethod.GET, "")
                .query("list-type", "2")
                .query("prefix", prefix)
                .query("encoding-type", "url") // XML cannot represent every character of a key.
                .expectingXml("ListBucketResult");
        XmlElement page;
        do {
            page = sender.send(request, cancellation).xml().orElseThrow();
            for (XmlElement object : page.childrenWithName("Contents")) {
                if (!visitor.test(
                        entry(object, Response.text(page, "EncodingType").equals("url"), request))) {
                    return;
                }
            }
        } while (turnPage(page, request, Map.of("NextContinuationToken", "continuation-token")));
    }

    public List<Entry> list(String prefix, Cancellation cancellation) {
        List<Entry> entries = new ArrayList<>();
        visit(prefix, cancellation, entries::add);
        return entries;
    }

    private Entry entry(XmlElement object, boolean encoded, Request request) {
        String key = Response.text(object, "Key");
        try {
            return new Entry(
                    encoded ? URLDecoder.decode(key, StandardCharsets.UTF_8) : key,
                    Long.parseLong(Response.text(object, "Size")),
                    tag(Response.text(object, "ETag")));
        } catch (IllegalArgumentException e) {
            throw sender.failure(request, "its listing cannot be understood");
        }
    }

    /**
     * Points the request at the next page of a listing, or returns false after the last page. Only IsTruncated tells
     * which page is the last, since a short or even empty page may be followed by another.
     */
    private boolean turnPage(XmlElement page, Request request, Map<String, String> markers) {
        if (!Response.text(page, "IsTruncated").equals("true")) {
            return false;
        }
        Map<String, String> before = Map.copyOf(request.query);
        markers.forEach((field, parameter) -> {
            if (!Response.text(page, field).isEmpty()) {
                request.query(parameter, Response.text(page, field));
            }
        });
        if (request.query.equals(before)) {
            throw sender.failure(request, "its listing does not say where the next page starts");
        }
        return true;
    }

    /** Aborts unfinished multipart uploads, whose parts take space but appear in no listing of objects. */
    public void abortUploads(String prefix, Cancellation cancellation) {
        Request request = new Request(HttpMethod.GET, "")
                .query("uploads", "")
                .query("prefix", prefix)
                .expectingXml("ListMultipartUploadsResult");
        XmlElement page;
        do {
            // If the credentials or the store do not allow listing uploads, cleanup is left to a lifecycle rule.
            Response response = sender.send(request, cancellation, 403, 405, 501);
            if (!response.isSuccess()) {
                return;
            }
            page = response.xml().orElseThrow();
            for (XmlElement upload : page.childrenWithName("Upload")) {
                if (Response.text(upload, "Key").startsWith(prefix)) {
                    abort(Response.text(upload, "Key"), Response.text(upload, "UploadId"), cancellation);
                }
            }
        } while (turnPage(
                page, request, Map.of("NextKeyMarker", "key-marker", "NextUploadIdMarker", "upload-id-marker")));
    }

    void abort(String key, String uploadId, Cancellation cancellation) {
        sender.send(new Request(HttpMethod.DELETE, key).query("uploadId", uploadId), cancellation, NOT_FOUND);
    }
}
