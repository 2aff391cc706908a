package io.dorislite.client;

import io.dorislite.command.FunctionDescription;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.TableDescription;
import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.meta.CompiledStatement;
import io.dorislite.meta.Link;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import io.dorislite.vector.FlatVector;
import io.dorislite.wire.WireOperation;
import io.dorislite.wire.WireReader;
import io.dorislite.wire.WireWriter;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A link to a database that a server holds. It mirrors the session's state, which comes with each reply that may change it. */
public final class RemoteLink implements Link {

    private final ServerChannel channel;
    private final int serverRevision;
    private final AtomicLong executionIds = new AtomicLong();
    private final AtomicReference<List<String>> warnings = new AtomicReference<>(List.of());
    private volatile Link.State state;

    public RemoteLink(ServerAddress server, Map<String, String> options) {
        Map<String, String> zoned = new HashMap<>(options);
        if (zoned.getOrDefault("time_zone", "SYSTEM").equalsIgnoreCase("SYSTEM")) {
            zoned.put("time_zone", ZoneId.systemDefault().getId());
        }
        channel = new ServerChannel(server, zoned);
        WireReader openReply = channel.openReply();
        state = readState(openReply);
        serverRevision = openReply.hasMore() ? openReply.integer() : 0;
    }

    private Link.State readState(WireReader reply) {
        Link.State latest = reply.state();
        warnings.set(reply.list(reply::string));
        return latest;
    }

    @Override
    public Link.State state() {
        return state;
    }

    @Override
    public void change(@Nullable Boolean autoCommit, @Nullable Boolean readOnly, @Nullable String schema) {
        if (autoCommit != null || readOnly != null || schema != null) {
            state = readState(channel.call(WireOperation.CHANGE, request -> {
                request.optional(autoCommit, request::bool);
                request.optional(readOnly, request::bool);
                request.optional(schema, request::string);
            }));
        }
    }

    @Override
    public CompiledStatement compile(String sql) {
        WireReader reply = channel.call(WireOperation.COMPILE, request -> request.string(sql));
        return new RemoteStatement(sql, reply.integer(), reply.bool());
    }

    @Override
    public List<String> takeWarnings() {
        return warnings.getAndSet(List.of());
    }

    @Override
    public boolean inTransaction() {
        return serverRevision >= 1
                && channel.call(WireOperation.IN_TRANSACTION, request -> {}).bool();
    }

    @Override
    public void commit() {
        channel.call(WireOperation.COMMIT, request -> {});
    }

    @Override
    public void rollback() {
        channel.call(WireOperation.ROLLBACK, request -> {});
    }

    private <T> List<T> list(WireOperation operation, Consumer<WireWriter> arguments, Function<WireReader, T> item) {
        WireReader reply = channel.call(operation, arguments);
        return reply.list(() -> item.apply(reply));
    }

    @Override
    public List<String> schemas() {
        return list(WireOperation.SCHEMAS, request -> {}, WireReader::string);
    }

    @Override
    public List<TableDescription> tables(@Nullable String schema, @Nullable String name) {
        return channel.call(WireOperation.TABLES, request -> {
                    request.optional(schema, request::string);
                    request.optional(name, request::string);
                })
                .tables();
    }

    @Override
    public List<FunctionDescription> functions() {
        return list(WireOperation.FUNCTIONS, request -> {}, WireReader::function);
    }

    @Override
    public byte[] leaseRequest(byte[] request, Cancellation cancellation) {
        if (serverRevision < 1) {
            throw ErrorCode.NOT_SUPPORTED.exception("The server is of an older release, which has no leases");
        }
        return call(WireOperation.LEASE, executionIds.getAndIncrement(), cancellation, out -> out.bytes(request))
                .bytes();
    }

    @Override
    public boolean isAlive() {
        return !channel.isLost();
    }

    @Override
    public boolean answersWithin(Duration timeout) {
        WireReader reply = channel.callAtOnce(WireOperation.PING, request -> {}, timeout);
        return reply != null && reply.bool();
    }

    @Override
    public void setNetworkTimeout(Duration timeout) {
        channel.setTimeout(timeout);
    }

    /** If the request to close fails, the server's idle timeout closes the connection later. */
    @Override
    public void close() {
        channel.callAtOnce(WireOperation.CLOSE, request -> {}, channel.connectTimeout());
        channel.close();
    }

    /** Sends a request that {@link Cancellation#cancel} can stop. The local timeout is paused, since the server enforces it. */
    private WireReader call(
            WireOperation operation, long execution, Cancellation cancellation, Consumer<WireWriter> arguments) {
        cancellation.pause();
        cancellation.onCancel(() -> channel.callAtOnce(
                WireOperation.CANCEL, request -> request.bigint(execution), channel.connectTimeout()));
        try {
            cancellation.check();
            return channel.call(operation, request -> {
                request.bigint(execution);
                arguments.accept(request);
            });
        } finally {
            cancellation.onCancel(null);
        }
    }

    private final class RemoteStatement implements CompiledStatement {
        private final String sql;
        private final int parameterCount;
        private final boolean returnsRows;

        RemoteStatement(String sql, int parameterCount, boolean returnsRows) {
            this.sql = sql;
            this.parameterCount = parameterCount;
            this.returnsRows = returnsRows;
        }

        @Override
        public int parameterCount() {
            return parameterCount;
        }

        @Override
        public boolean returnsRows() {
            return returnsRows;
        }

        @Override
        public List<DataType> parameterTypes() {
            return list(WireOperation.PARAMETER_TYPES, request -> request.string(sql), WireReader::type);
        }

        @Override
        public List<ResultColumn> columns() {
            return list(WireOperation.COLUMNS, request -> request.string(sql), WireReader::column);
        }

        private void write(WireWriter request, Cancellation cancellation, List<List<Value>> rows) {
            request.bigint(cancellation.timeout().toMillis());
            request.string(sql);
            request.parameters(rows, serverRevision >= 1);
        }

        @Override
        public Result execute(List<Value> parameters, Cancellation cancellation, long maxRows, int fetchSize) {
            long execution = executionIds.getAndIncrement();
            WireReader reply = call(WireOperation.EXECUTE, execution, cancellation, request -> {
                write(request, cancellation, List.of(parameters));
                request.bigint(maxRows);
                request.integer(fetchSize);
            });
            state = readState(reply);
            if (!returnsRows) {
                return new Result.Count(reply.bigint(), reply.keys());
            }
            List<ResultColumn> columns = reply.list(reply::column);
            return new Result.Rows(columns, new RemoteRows(execution, cancellation, fetchSize, columns, reply));
        }

        @Override
        public Result.BatchCounts executeBatch(List<List<Value>> rows, Cancellation cancellation) {
            WireReader reply = call(
                    WireOperation.EXECUTE_BATCH,
                    executionIds.getAndIncrement(),
                    cancellation,
                    request -> write(request, cancellation, rows));
            state = readState(reply);
            return new Result.BatchCounts(reply.list(reply::bigint), reply.keys());
        }
    }

    private final class RemoteRows implements BatchStream {
        private final long execution;
        private final Cancellation cancellation;
        private final int fetchSize;
        private final FlatVector[] vectors;
        private WireReader reply;
        private WireOperation.Marker next;

        RemoteRows(
                long execution,
                Cancellation cancellation,
                int fetchSize,
                List<ResultColumn> columns,
                WireReader reply) {
            this.execution = execution;
            this.cancellation = cancellation;
            this.fetchSize = fetchSize;
            this.vectors =
                    FlatVector.create(columns.stream().map(ResultColumn::type).toList());
            this.reply = reply;
            this.next = reply.name(WireOperation.Marker.class);
        }

        @Override
        public @Nullable Batch next() {
            if (next == WireOperation.Marker.MORE) {
                reply = call(WireOperation.FETCH, execution, cancellation, request -> request.integer(fetchSize));
                next = reply.name(WireOperation.Marker.class);
            }
            if (next == WireOperation.Marker.FAILED) {
                throw reply.failure();
            }
            if (next == WireOperation.Marker.END) {
                return null;
            }
            cancellation.check();
            Batch batch = reply.batch(vectors);
            next = reply.name(WireOperation.Marker.class);
            return batch;
        }

        @Override
        public void close() {
            if (next == WireOperation.Marker.BATCH || next == WireOperation.Marker.MORE) {
                channel.callAtOnce(
                        WireOperation.CLOSE_RESULT, request -> request.bigint(execution), channel.connectTimeout());
            }
        }
    }
}
