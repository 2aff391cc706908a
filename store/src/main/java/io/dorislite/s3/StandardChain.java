package io.dorislite.s3;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The AWS SDK's default chain of credentials: system properties, web identity, profiles, and container and instance
 * roles. The SDK caches them, and renews them before they expire. It is called by reflection, as the application may not
 * have it. One chain serves the JVM. Thread-safe.
 */
final class StandardChain implements CredentialsProvider {
    private static final System.Logger LOG = System.getLogger(StandardChain.class.getName());
    private static final String SDK = "software.amazon.awssdk.auth.credentials.";

    /** How long a failure is remembered. Finding that a machine has no metadata service takes seconds. */
    private static final Duration BETWEEN_SEARCHES = Duration.ofSeconds(30);

    private static final class Holder {
        static final Optional<StandardChain> CHAIN = load();
    }

    private record Failure(long nanos) {}

    private final Object provider;
    private volatile boolean hasWorked;
    private volatile @Nullable Failure failure;

    private StandardChain(Object provider) {
        this.provider = provider;
    }

    /** Returns empty if the SDK is not on the class path. */
    static Optional<StandardChain> find() {
        return Holder.CHAIN;
    }

    private static Optional<StandardChain> load() {
        try {
            Object builder = Class.forName(SDK + "DefaultCredentialsProvider")
                    .getMethod("builder")
                    .invoke(null);
            return Optional.of(new StandardChain(call(builder, "DefaultCredentialsProvider$Builder", "build")));
        } catch (ClassNotFoundException e) {
            return Optional.empty();
        } catch (ReflectiveOperationException | LinkageError e) {
            LOG.log(System.Logger.Level.WARNING, "The AWS SDK is on the class path, but cannot be used", e);
            return Optional.empty();
        }
    }

    private static Object call(Object target, String type, String method) throws ReflectiveOperationException {
        return Class.forName(SDK + type).getMethod(method).invoke(target);
    }

    @Override
    public Credentials current() {
        try {
            Object keys = call(provider, "AwsCredentialsProvider", "resolveCredentials");
            hasWorked = true;
            return new Credentials(
                    (String) call(keys, "AwsCredentials", "accessKeyId"),
                    (String) call(keys, "AwsCredentials", "secretAccessKey"),
                    Class.forName(SDK + "AwsSessionCredentials").isInstance(keys)
                            ? (String) call(keys, "AwsSessionCredentials", "sessionToken")
                            : null);
        } catch (ReflectiveOperationException e) {
            // The SDK's message tells of the machine's files and roles, which are no business of a remote client.
            LOG.log(
                    System.Logger.Level.INFO,
                    "The AWS SDK found no credentials",
                    e instanceof InvocationTargetException ? Objects.requireNonNullElse(e.getCause(), e) : e);
            throw ErrorCode.OBJECT_STORE_FAILURE.exception("S3 needs keys, and the AWS SDK found none in a profile,"
                    + " a web identity, or a container's or instance's role; the log has its reasons");
        }
    }

    /** Returns a provider that signs nothing on a machine where the chain has never had credentials, as for a public bucket. */
    CredentialsProvider orUnsigned() {
        return () -> {
            Failure last = failure;
            if (!hasWorked && last != null && System.nanoTime() - last.nanos < BETWEEN_SEARCHES.toNanos()) {
                return null;
            }
            try {
                return current();
            } catch (DatabaseException e) {
                if (hasWorked) {
                    throw e;
                }
                failure = new Failure(System.nanoTime());
                return null;
            }
        };
    }
}
