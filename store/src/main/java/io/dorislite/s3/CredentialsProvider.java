package io.dorislite.s3;

import org.jspecify.annotations.Nullable;

/** Gives the credentials that sign a request. It is asked for each attempt, so they may change. Thread-safe. */
public interface CredentialsProvider {
    /** Returns null to send the request unsigned, and throws a coded error if credentials are needed and there are none. */
    @Nullable
    Credentials current();
}
