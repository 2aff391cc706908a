package io.dorislite.s3;

import io.dorislite.error.ErrorCode;
import io.dorislite.error.Redaction;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An S3 access key, secret key and optional session token. No message from this package contains them. */
public record Credentials(
        String access, String secret, @Nullable String token) implements CredentialsProvider {
    /** Other characters are not valid in a header, and the JDK's error message would quote the value. */
    private static final Pattern PRINTABLE = Pattern.compile("[!-~]+");

    public Credentials {
        if (!Stream.of(access, secret, token).filter(Objects::nonNull).allMatch(PRINTABLE.asMatchPredicate())) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "An S3 key or token is empty, or has a space or a character outside ASCII");
        }
    }

    @Override
    public Credentials current() {
        return this;
    }

    /** Masks the credentials in a server's message, which may quote the request. */
    String scrub(String text) {
        String scrubbed = token == null ? text : text.replace(token, Redaction.MASK);
        return scrubbed.replace(secret, Redaction.MASK).replace(access, Redaction.MASK);
    }

    @Override
    public String toString() {
        return Redaction.MASK;
    }
}
