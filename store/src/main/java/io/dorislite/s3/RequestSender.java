package io.dorislite.s3;

import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.security.cert.CertificateException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Signs and sends one bucket's requests, retrying transient failures with exponential back-off. Thread-safe. */
final class RequestSender {
    private static final long FIRST_PAUSE_MILLIS = 25;
    private static final long LONGEST_PAUSE_MILLIS = 2000;
    private static final long MILLIS_BETWEEN_CHECKS = 20;
    private static final int MOST_QUOTED_CHARS = 300;
    private static final Set<Integer> TRANSIENT_STATUSES = Set.of(408, 429, 500, 502, 503, 504);

    /** Transient errors that have status 400 or 409. The last three mean that the body was damaged in transit. */
    private static final Set<String> TRANSIENT_CODES = Set.of(
            "RequestTimeout",
            "OperationAborted",
            "ConditionalRequestConflict",
            "IncompleteBody",
            "BadDigest",
            "XAmzContentSHA256Mismatch");

    private final HttpClient client = HttpAttempt.client();
    private final S3Endpoint endpoint;
    private final String bucket;
    private final String bucketUrl;
    private final CredentialsProvider provider;
    final AtomicLong requests = new AtomicLong();
    final AtomicLong bytesReceived = new AtomicLong();

    RequestSender(S3Endpoint endpoint, String bucket, CredentialsProvider provider) {
        this.endpoint = endpoint;
        this.bucket = bucket;
        this.bucketUrl = endpoint.urlOf(bucket);
        this.provider = provider;
    }

    /** Returns a successful response, or one whose status is among those that the caller handles. */
    Response send(Request request, Cancellation cancellation, Integer... understood) {
        refuseMetadataService(request);
        long deadline = System.nanoTime() + endpoint.retryTimeout().toNanos();
        long pause = FIRST_PAUSE_MILLIS;
        for (int attempts = 1; ; attempts++) {
            cancellation.check();
            String problem;
            Credentials keys = provider.current();
            request.signedWith = keys;
            try {
                requests.incrementAndGet();
                Response response = HttpAttempt.run(
                        client, signed(request, keys), request.mostBytes, endpoint.silenceTimeout(), cancellation);
                bytesReceived.addAndGet(response.body().length);
                if (response.isSuccess()
                        ? request.isWhole.test(response)
                        : List.of(understood).contains(response.status())) {
                    return response;
                }
                problem = describe(response, keys != null);
                if (!response.isSuccess()
                        && !TRANSIENT_STATUSES.contains(response.status())
                        && !TRANSIENT_CODES.contains(response.errorField("Code"))) {
                    throw failure(request, problem);
                }
            } catch (IOException e) {
                problem = e instanceof ConnectException
                        ? "it cannot be reached"
                        : Objects.requireNonNullElse(e.getMessage(), "the connection was lost");
                if (e instanceof SSLHandshakeException
                        && Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                                .anyMatch(CertificateException.class::isInstance)) {
                    throw failure(request, "its certificate is not trusted: " + problem);
                }
            }
            long left = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
            // A request is retried at least once, since a single slow attempt may use up the whole retry timeout.
            if (left <= 0 && attempts > 1) {
                throw new StoreDownException(message(request, problem) + " (gave up after " + attempts + " attempts)");
            }
            sleep(Math.min(left, ThreadLocalRandom.current().nextLong(pause / 2, pause + 1)), cancellation);
            pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
        }
    }

    /**
     * Guards against server-side request forgery: a remote client may name an endpoint, and must not reach the cloud's
     * metadata service, which holds the machine's credentials. Those services have no TLS, so only HTTP is checked.
     */
    private void refuseMetadataService(Request request) {
        URI url = URI.create(bucketUrl);
        try {
            if (url.getScheme().equals("http")
                    && Stream.of(InetAddress.getAllByName(url.getHost())).anyMatch(S3Endpoint::isMetadataService)) {
                throw failure(request, "that is the address of a cloud's metadata service, and of no store");
            }
        } catch (UnknownHostException e) {
            // Sending the request will report the unknown host, unless an HTTP proxy can resolve it.
        }
    }

    private static void sleep(long millis, Cancellation cancellation) {
        boolean interrupted = false;
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        try {
            for (long left = end - System.nanoTime(); left > 0; left = end - System.nanoTime()) {
                cancellation.check();
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(Math.min(left, TimeUnit.MILLISECONDS.toNanos(MILLIS_BETWEEN_CHECKS)));
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private HttpRequest signed(Request request, @Nullable Credentials keys) {
        URI url = URI.create(request.url(bucketUrl));
        HttpRequest.Builder builder = HttpRequest.newBuilder(url)
                .method(request.method.name(), HttpRequest.BodyPublishers.ofByteArray(request.body));
        Map<String, String> headers = keys == null
                ? request.headers
                : new RequestSigner(keys, endpoint.region()).sign(request, url, Instant.now());
        headers.forEach(builder::header);
        return builder.build();
    }

    private String describe(Response response, boolean wasSigned) {
        String code = response.errorField("Code");
        if (response.isSuccess() && code.isEmpty()) {
            return "its reply is not what was asked for";
        }
        String region = response.header("x-amz-bucket-region");
        return ("status " + response.status() + " " + code + " " + response.errorField("Message")).strip()
                + (region.isEmpty() || region.equals(endpoint.region()) ? "" : "; the bucket is in region " + region)
                + (response.status() == 403
                        ? (wasSigned ? "; check the keys and what they may do" : "; no keys were given")
                        : "");
    }

    String describe(String key) {
        return "s3://" + bucket + "/" + key;
    }

    /** The exception has no cause, because a cause's message could quote the request and its credentials. */
    DatabaseException failure(Request request, String problem) {
        return ErrorCode.OBJECT_STORE_FAILURE.exception(message(request, problem));
    }

    private String message(Request request, String problem) {
        String verb = switch (request.method) {
            case GET, HEAD -> request.key.isEmpty() ? "list" : "read";
            case DELETE -> "delete";
            default -> "write";
        };
        String scrubbed = request.signedWith == null ? problem : request.signedWith.scrub(problem);
        return "Cannot " + verb + " " + describe(request.query.getOrDefault("prefix", request.key)) + " at "
                + endpoint.address() + ": " + scrubbed.substring(0, Math.min(scrubbed.length(), MOST_QUOTED_CHARS));
    }
}
