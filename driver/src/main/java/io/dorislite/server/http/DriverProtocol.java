package io.dorislite.server.http;

import io.dorislite.command.Result;
import io.dorislite.error.DatabaseException;
import io.dorislite.meta.CompiledStatement;
import io.dorislite.meta.Link;
import io.dorislite.server.ClientErrors;
import io.dorislite.server.HostedConnection;
import io.dorislite.server.HostedConnections;
import io.dorislite.server.Peer;
import io.dorislite.server.RandomTokens;
import io.dorislite.type.value.Value;
import io.dorislite.wire.WireOperation;
import io.dorislite.wire.WireReader;
import io.dorislite.wire.WireWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decodes one request of the driver's own protocol ({@link WireOperation}), runs it and encodes the reply. */
public final class DriverProtocol {
    private final HostedConnections.RequestScope scope;
    private final Peer peer;
    private final int requestLimit;
    private final WireReader in;
    private final WireWriter out = new WireWriter();

    private DriverProtocol(HostedConnections.RequestScope scope, Peer peer, int requestLimit, byte[] request) {
        this.scope = scope;
        this.peer = peer;
        this.requestLimit = requestLimit;
        this.in = new WireReader(request);
    }

    public static Reply answer(HostedConnections.RequestScope scope, Peer peer, int requestLimit, byte[] request) {
        WireWriter reply;
        try {
            reply = new DriverProtocol(scope, peer, requestLimit, request).answer();
        } catch (RuntimeException | OutOfMemoryError failure) {
            reply = new WireWriter();
            reply.bool(false);
            reply.failure(ClientErrors.forClient(failure));
        }
        return new Reply(200, WireOperation.CONTENT_TYPE, reply.array(), reply.size());
    }

    private WireWriter answer() {
        WireOperation operation = in.name(WireOperation.class);
        String id = in.string();
        out.bool(true);
        switch (operation) {
            case OPEN -> open();
            case CLOSE -> scope.closeConnection(id);
            default -> answer(operation, scope.connection(id));
        }
        return out;
    }

    private void open() {
        Map<String, String> options = new HashMap<>();
        in.list(() -> Map.entry(in.string(), in.string()))
                .forEach(option -> options.put(option.getKey(), option.getValue()));
        boolean direct = in.integer() == peer.socket().getPort();
        String id = RandomTokens.create();
        Runnable closer = scope.open(id, options);
        if (direct) {
            // The port that the client reports is that of this socket, so no proxy is in between, and the socket's
            // closing means that the client has gone.
            peer.onClose(closer);
        }
        out.string(id);
        out.integer(requestLimit);
        state(scope.connection(id).link());
        out.integer(WireOperation.REVISION);
    }

    private void answer(WireOperation operation, HostedConnection connection) {
        Link link = connection.link();
        switch (operation) {
            case PING -> out.bool(link.isAlive());
            case CANCEL -> connection.cancel(in.bigint());
            case CHANGE -> {
                link.change(in.optional(in::bool), in.optional(in::bool), in.optional(in::string));
                state(link);
            }
            case COMMIT -> link.commit();
            case ROLLBACK -> link.rollback();
            case IN_TRANSACTION -> out.bool(link.inTransaction());
            case SCHEMAS -> out.list(link.schemas(), out::string);
            case TABLES -> out.tables(link.tables(in.optional(in::string), in.optional(in::string)));
            case FUNCTIONS -> out.list(link.functions(), out::function);
            case COMPILE -> {
                CompiledStatement statement = connection.compile(in.string());
                out.integer(statement.parameterCount());
                out.bool(statement.returnsRows());
            }
            case PARAMETER_TYPES -> out.list(connection.compile(in.string()).parameterTypes(), out::type);
            case COLUMNS -> out.list(connection.compile(in.string()).columns(), out::column);
            case EXECUTE, EXECUTE_BATCH -> execute(connection, operation == WireOperation.EXECUTE_BATCH);
            case FETCH -> rows(connection, in.bigint(), in.integer());
            case LEASE ->
                out.bytes(connection.run(
                        in.bigint(), Duration.ZERO, cancellation -> link.leaseRequest(in.bytes(), cancellation)));
            case CLOSE_RESULT -> connection.closeResult(in.bigint());
            case OPEN, CLOSE -> throw new IllegalArgumentException(operation.name());
        }
    }

    private void execute(HostedConnection connection, boolean batch) {
        long id = in.bigint();
        Duration timeout = Duration.ofMillis(Math.max(0, in.bigint()));
        CompiledStatement statement = connection.compile(in.string());
        List<List<Value>> parameters = in.parameters();
        if (batch) {
            Result.BatchCounts counts =
                    connection.run(id, timeout, cancellation -> statement.executeBatch(parameters, cancellation));
            state(connection.link());
            out.list(counts.rows(), out::bigint);
            out.keys(counts.keys());
            return;
        }
        long maxRows = in.bigint();
        int fetchSize = in.integer();
        Result result = connection.execute(id, timeout, statement, parameters.get(0), maxRows);
        state(connection.link());
        if (result instanceof Result.Count count) {
            out.bigint(count.rows());
            out.keys(count.keys());
        } else {
            out.list(((Result.Rows) result).columns(), out::column);
            rows(connection, id, fetchSize);
        }
    }

    private void state(Link link) {
        out.state(link.state());
        out.list(link.takeWarnings(), out::string);
    }

    /** Writes the next rows of a result. Rows that precede a failure are still delivered, as on an embedded connection. */
    private void rows(HostedConnection connection, long id, int fetchSize) {
        try {
            boolean ended = connection.read(id, fetchSize, (batch, from, rows) -> {
                out.name(WireOperation.Marker.BATCH);
                out.batch(batch, from, rows);
            });
            out.name(ended ? WireOperation.Marker.END : WireOperation.Marker.MORE);
        } catch (DatabaseException failure) {
            out.name(WireOperation.Marker.FAILED);
            out.failure(ClientErrors.forClient(failure));
        }
    }
}
