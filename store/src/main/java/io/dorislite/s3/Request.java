package io.dorislite.s3;

import com.github.davidmoten.aws.lw.client.HttpMethod;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One operation on a bucket, which may be attempted many times. */
final class Request {
    /** The size limit for a response that holds one page of a listing, or an error. */
    static final int DOCUMENT_BYTES = 8 << 20;

    final HttpMethod method;
    /** The object's key, or empty for an operation on the bucket itself. */
    final String key;

    final Map<String, String> query = new TreeMap<>();
    final Map<String, String> headers = new HashMap<>();
    byte[] body = new byte[0];
    int mostBytes = DOCUMENT_BYTES;
    Predicate<Response> isWhole = response -> true;

    /** The credentials of the latest attempt, which a message about its reply must mask. */
    @Nullable
    Credentials signedWith;

    Request(HttpMethod method, String key) {
        this.method = method;
        this.key = key;
    }

    Request query(String name, String value) {
        query.put(name, value);
        return this;
    }

    Request header(String name, String value) {
        headers.put(name, value);
        return this;
    }

    /** Sets the body and its Content-MD5, against which the store checks the bytes. */
    Request body(byte[] bytes) {
        body = bytes;
        return header("Content-MD5", Base64.getEncoder().encodeToString(md5(bytes)));
    }

    /** A successful response that fails the test counts as truncated or garbled, and the request is retried. */
    Request expecting(Predicate<Response> test) {
        isWhole = test;
        return this;
    }

    Request expectingXml(String root) {
        return expecting(response ->
                response.xml().filter(xml -> xml.name().equals(root)).isPresent());
    }

    String url(String bucketUrl) {
        return bucketUrl + "/" + encode(key).replace("%2F", "/")
                + query.entrySet().stream()
                        .map(each -> encode(each.getKey()) + "=" + encode(each.getValue()))
                        .collect(Collectors.joining("&", query.isEmpty() ? "" : "?", ""));
    }

    /** Percent-encodes text as the canonical request of AWS Signature Version 4 requires. */
    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replace("%7E", "~");
    }

    static byte[] md5(byte[] bytes) {
        try {
            return MessageDigest.getInstance("MD5").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has MD5", e);
        }
    }
}
