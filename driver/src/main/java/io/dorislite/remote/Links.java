package io.dorislite.remote;

import static java.util.Objects.requireNonNull;

import io.dorislite.client.RemoteLink;
import io.dorislite.client.ServerAddress;
import io.dorislite.engine.Session;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.meta.DatabaseUrl;
import io.dorislite.meta.Link;
import io.dorislite.meta.SessionLink;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/** Opens what a URL names: a database in this JVM, a server, or a directory that another process shares. */
public final class Links {
    private static final String SHARE = "share";
    private static final String LOCK_WAIT = "lock_wait";
    private static final long RETRY_MILLIS = 50;

    /** How long to retry joining a shared directory. Its holder has the lock for a while before and after it serves others. */
    private static final Duration SHARE_WAIT = Duration.ofSeconds(5);

    private Links() {}

    public static Link open(DatabaseUrl url) {
        if (url.isServer()) {
            return new RemoteLink(ServerAddress.of(url), url.optionsBut(ServerAddress.OPTIONS.toArray(String[]::new)));
        }
        if (!url.isDirectory() || !url.flag(SHARE)) {
            return new SessionLink(openSession(url));
        }
        return awaitLock(
                url.duration(LOCK_WAIT, SHARE_WAIT),
                "and does not share it; that process needs ;share=true as well, unless it is a server, which has a URL of its own",
                () -> {
                    try {
                        return SharedDirectory.host(url.directory(), openDirectory(url));
                    } catch (DatabaseException e) {
                        Link guest = e.code() == ErrorCode.DATABASE_LOCKED ? SharedDirectory.join(url) : null;
                        if (guest == null) {
                            throw e;
                        }
                        return guest;
                    }
                });
    }

    /** Opens an embedded session. An embedded database has no users, so a user and password are ignored. */
    static Session openSession(DatabaseUrl url) {
        if (url.isDirectory()) {
            return awaitLock(
                    url.duration(LOCK_WAIT, Duration.ZERO),
                    "and only one can hold it. Add ;share=true to the URL in both to connect through the holder, or ;lock_wait=30s to wait for it",
                    () -> openDirectory(url));
        }
        if (url.flag(SHARE) || url.options().containsKey(LOCK_WAIT)) {
            throw ErrorCode.CANNOT_OPEN.exception("The options share and lock_wait need a directory");
        }
        Map<String, String> options = url.optionsBut("user", "password", SHARE);
        String location = url.replicaLocation();
        return location != null
                ? Session.openReplica(location, options)
                : Session.openInMemory(requireNonNull(url.memoryName()), options);
    }

    private static Session openDirectory(DatabaseUrl url) {
        Session session = Session.open(url.directory(), url.optionsBut("user", "password", SHARE, LOCK_WAIT));
        try {
            SharedDirectory.removeStaleInvitation(url.directory());
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private static <T> T awaitLock(Duration timeout, String remedy, Supplier<T> attempt) {
        long start = System.nanoTime();
        while (true) {
            try {
                return attempt.get();
            } catch (DatabaseException e) {
                if (e.code() != ErrorCode.DATABASE_LOCKED) {
                    throw e;
                }
                if (System.nanoTime() - start >= timeout.toNanos()) {
                    throw e.code().exception(e.getMessage() + ", " + remedy, e);
                }
            }
            try {
                Thread.sleep(RETRY_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw ErrorCode.CANNOT_OPEN.exception("The wait for the directory's lock was interrupted", e);
            }
        }
    }
}
