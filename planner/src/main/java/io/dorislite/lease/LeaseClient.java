package io.dorislite.lease;

import io.dorislite.function.ProductInfo;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes requests about leases to a database's holder. Each request that names a lease also renews it. */
public final class LeaseClient {
    /** A load that has begun. Only the worker that writes segments reads {@code table}. */
    public record Load(String lease, byte[] table) implements Serializable {}

    /** The rows that a load replaces. */
    public enum Replaces {
        NOTHING,
        ALL_ROWS,
        /** The rows of the partitions to which it adds rows. */
        PARTITIONS,
        /** The rows that meet a condition. */
        MATCHING_ROWS
    }

    /**
     * How a load is committed.
     *
     * @param condition SQL for {@link Replaces#MATCHING_ROWS}, and otherwise ignored
     * @param label makes the commit do nothing if a load with this label has been committed to the table
     * @param readLease the snapshot from which the rows were computed, if any. The commit fails rather than replace rows
     *     in a partition that has been written to since
     */
    public record Commit(
            Replaces replaces,
            String condition,
            @Nullable String label,
            @Nullable String readLease) {}

    private final UnaryOperator<byte[]> holder;

    /** {@code holder} passes a request to a session on the database, and returns the reply. */
    public LeaseClient(UnaryOperator<byte[]> holder) {
        this.holder = holder;
    }

    private Decoder call(LeaseOperation operation, Consumer<Encoder> arguments) {
        Encoder request = new Encoder();
        request.string(ProductInfo.VERSION);
        request.string(operation.name());
        arguments.accept(request);
        byte[] reply = holder.apply(request.toArray());
        return new Decoder(reply, 0, reply.length, "of the holder's reply");
    }

    private Decoder call(LeaseOperation operation, String lease, Consumer<Encoder> arguments) {
        return call(operation, out -> {
            out.string(lease);
            arguments.accept(out);
        });
    }

    /**
     * Leases the newest snapshot. It returns the {@code earlier} lease if that is still of the newest snapshot.
     *
     * @param timeout how long the lease lasts with no request
     */
    public String leaseSnapshot(@Nullable String earlier, Duration timeout) {
        return call(LeaseOperation.LEASE_SNAPSHOT, out -> {
                    out.optionalString(earlier);
                    out.varuint(timeout.toMillis());
                })
                .string();
    }

    /** Renews the leases, and returns those of them that have ended. */
    public List<String> renew(Collection<String> leases) {
        Decoder in = call(LeaseOperation.RENEW, out -> out.list(leases, out::string));
        return in.list(in::string);
    }

    /** Throws if the lease has ended. */
    public void check(String lease) {
        if (!renew(List.of(lease)).isEmpty()) {
            throw Leases.ended();
        }
    }

    /** Ends a lease. The segments of a load are deleted. */
    public void release(String lease) {
        call(LeaseOperation.RELEASE, lease, out -> {});
    }

    /**
     * Plans a query on a leased snapshot. Unless it is to run whole, it must read one table, with at most a filter, a
     * GROUP BY and a LIMIT.
     */
    public ScanPlan plan(String lease, String sql, ScanPlan.Division division) {
        return ScanPlan.read(call(LeaseOperation.PLAN, lease, out -> {
            out.string(sql);
            out.varuint(division.workers());
            out.varuint(division.splitRows());
            out.flag(division.readsFiles());
            out.flag(division.readsObjects());
        }));
    }

    /** Reads bytes of a segment that a split names. */
    public byte[] read(String lease, String segment, long offset, int length) {
        return call(LeaseOperation.READ, lease, out -> {
                    out.string(segment);
                    out.varuint(offset);
                    out.varuint(length);
                })
                .bytes();
    }

    public TableLayout layout(String database, String table) {
        return TableLayout.read(call(LeaseOperation.LAYOUT, out -> {
            out.string(database);
            out.string(table);
        }));
    }

    public Load beginLoad(String database, String table, Duration timeout) {
        Decoder in = call(LeaseOperation.BEGIN_LOAD, out -> {
            out.string(database);
            out.string(table);
            out.varuint(timeout.toMillis());
        });
        return new Load(in.string(), in.bytes());
    }

    /** Moves the table's counter past a value that a row has, reserves {@code count} more and returns the first. */
    public long takeAutoIncrement(String lease, long greatestGiven, int count) {
        return call(LeaseOperation.TAKE_AUTO_INCREMENT, lease, out -> {
                    out.varint(greatestGiven);
                    out.varuint(count);
                })
                .varint();
    }

    /** Sends a segment, whose bytes {@code content} passes on chunk by chunk, and returns its id on the holder. */
    public long upload(String lease, Consumer<Consumer<byte[]>> content) {
        long id = call(LeaseOperation.START_SEGMENT, lease, out -> {}).varuint();
        content.accept(chunk -> call(LeaseOperation.APPEND, lease, out -> {
            out.varuint(id);
            out.bytes(chunk);
        }));
        call(LeaseOperation.FINISH_SEGMENT, lease, out -> out.varuint(id));
        return id;
    }

    /**
     * Adds the listed segments to the table and updates its views, in one commit, and returns the number of rows. The
     * lease ends even if this fails, and the load's other segments are deleted.
     */
    public long commit(String lease, List<Long> segments, Commit how) {
        return call(LeaseOperation.COMMIT, lease, out -> {
                    out.list(segments, out::varuint);
                    out.string(how.replaces.name());
                    out.string(how.condition);
                    out.optionalString(how.label);
                    out.optionalString(how.readLease);
                })
                .varuint();
    }
}
