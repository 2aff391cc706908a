package io.dorislite.lease;

import io.dorislite.catalog.Identity;
import io.dorislite.catalog.Table;
import io.dorislite.command.StatementContext;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.ProductInfo;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.memory.Reservation;
import io.dorislite.segment.Segment;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers one request of a {@link LeaseClient}, with the rights that the session's user has at that moment. */
public final class LeaseService {
    /** An older lease is not used for a new query, which would have that much less time to run. */
    private static final Duration OLDEST_REUSED = Duration.ofMinutes(10);

    private final Leases leases;
    private final StatementContext context;
    private final Loads loads;
    private final String user;
    private final Decoder in;
    private final Encoder out = new Encoder();

    private LeaseService(Leases leases, StatementContext context, Runnable startWriting, byte[] request) {
        this.leases = leases;
        this.context = context;
        loads = new Loads(context, startWriting);
        user = context.rights().user();
        in = new Decoder(request, 0, request.length, "of a request about a lease");
    }

    /** @param startWriting prepares the database for a write, or throws if the session may not write */
    public static byte[] answer(Leases leases, StatementContext context, Runnable startWriting, byte[] request) {
        return new LeaseService(leases, context, startWriting, request).answer();
    }

    private byte[] answer() {
        String version = in.string();
        if (!version.equals(ProductInfo.VERSION)) {
            throw ErrorCode.NOT_SUPPORTED.exception("The database runs doris-lite " + ProductInfo.VERSION
                    + " and the client " + version + "; segments pass only between equal versions");
        }
        switch (in.constant(LeaseOperation.class)) {
            case LEASE_SNAPSHOT -> out.string(leaseSnapshot(in.optionalString(), timeout()));
            case RENEW ->
                out.list(
                        in.list(in::string).stream()
                                .filter(token -> !renew(token))
                                .toList(),
                        out::string);
            case RELEASE -> leases.release(in.string(), user);
            case PLAN ->
                withLease(lease -> new ScanSplitter(context, lease, in.string())
                        .plan(new ScanPlan.Division(number(), number(), in.flag(), in.flag()))
                        .write(out));
            case READ -> withLease(lease -> read(lease, in.string(), new ByteRange(in.varuint(), number())));
            case LAYOUT -> loads.layout(in.string(), in.string()).write(out);
            case BEGIN_LOAD -> {
                Table table = loads.target(in.string(), in.string());
                try (Lease lease = leases.ofLoad(user, timeout(), table)) {
                    out.string(lease.token);
                    out.bytes(Loads.describe(table));
                }
            }
            case TAKE_AUTO_INCREMENT ->
                withLease(lease -> out.varint(loads.allowed(lease).takeAutoIncrement(in.varint(), number())));
            case START_SEGMENT ->
                withLease(lease -> out.varuint(loads.allowed(lease).start()));
            case APPEND -> withLease(lease -> loads.allowed(lease).append(in.varuint(), in.bytes()));
            case FINISH_SEGMENT -> withLease(lease -> loads.finishSegment(lease, in.varuint()));
            case COMMIT -> commit();
        }
        return out.toArray();
    }

    private void commit() {
        try (Lease lease = leases.take(in.string(), user)) {
            List<Long> segments = in.list(in::varuint);
            LeaseClient.Commit how = new LeaseClient.Commit(
                    in.constant(LeaseClient.Replaces.class), in.string(), in.optionalString(), in.optionalString());
            try (Lease read = how.readLease() == null ? null : leases.use(how.readLease(), user)) {
                out.varuint(loads.commit(loads.allowed(lease), segments, how, read == null ? null : read.catalog()));
            }
        }
    }

    private int number() {
        return in.count(Integer.MAX_VALUE);
    }

    private Duration timeout() {
        return Duration.ofMillis(in.varuint());
    }

    private void withLease(Consumer<Lease> work) {
        try (Lease lease = leases.use(in.string(), user)) {
            work.accept(lease);
        }
    }

    private boolean renew(String token) {
        try (Lease lease = leases.tryUse(token, user)) {
            return lease != null;
        }
    }

    private String leaseSnapshot(@Nullable String earlier, Duration timeout) {
        try (Lease lease = earlier == null ? null : leases.tryUse(earlier, user)) {
            if (lease != null
                    && Identity.same(lease.catalog(), context.database().catalog())
                    && lease.age().compareTo(OLDEST_REUSED) < 0) {
                return lease.token;
            }
        }
        try (Lease lease = leases.ofSnapshot(user, timeout)) {
            return lease.token;
        }
    }

    private void read(Lease lease, String name, ByteRange range) {
        Segment segment = SegmentAccess.find(name, lease.catalog(), context.rights());
        if (range.offset() < 0 || range.offset() > segment.bytes() - range.length()) {
            throw ErrorCode.INVALID_ARGUMENT.exception("Segment " + segment.id() + " has no such range of bytes");
        }
        try (Reservation memory = context.database().budget().reserve("the bytes that a worker has asked for")) {
            memory.resize(range.length());
            out.bytes(segment.copyOf(range, context.cancellation()));
        }
    }
}
