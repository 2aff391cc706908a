package io.dorislite.meta;

import io.dorislite.command.FunctionDescription;
import io.dorislite.command.TableDescription;
import io.dorislite.error.Cancellation;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection's access to its database, either embedded in this JVM or through a server. Failures are {@code
 * DatabaseException}s. Thread-safe.
 */
public interface Link extends AutoCloseable {
    record State(String user, boolean autoCommit, boolean readOnly, String schema, ZoneId zone) {}

    State state();

    /** Changes the connection's settings. A null argument leaves that setting as it is. */
    void change(@Nullable Boolean autoCommit, @Nullable Boolean readOnly, @Nullable String schema);

    CompiledStatement compile(String sql);

    /** Returns the warnings raised since the last call. */
    List<String> takeWarnings();

    /** Whether a transaction is open. It is false if the server is of a release that cannot be asked. */
    boolean inTransaction();

    void commit();

    void rollback();

    List<String> schemas();

    /** The tables whose schema and name match these LIKE patterns. A null pattern matches everything. */
    List<TableDescription> tables(@Nullable String schema, @Nullable String name);

    List<FunctionDescription> functions();

    /** Passes on a request of a {@link io.dorislite.lease.LeaseClient}, and returns the reply. */
    byte[] leaseRequest(byte[] request, Cancellation cancellation);

    /** False once the database is known to be shut down or out of reach. It makes no request. */
    boolean isAlive();

    /** Whether the database answers a request within the timeout. Zero means no limit. */
    boolean answersWithin(Duration timeout);

    /** Limits every wait for a server. Zero is no limit. */
    void setNetworkTimeout(Duration timeout);

    /** Cancels the running statement, and rolls back the open transaction. */
    @Override
    void close();
}
