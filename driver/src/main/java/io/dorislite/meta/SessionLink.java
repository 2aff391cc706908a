package io.dorislite.meta;

import io.dorislite.command.FunctionDescription;
import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.command.TableDescription;
import io.dorislite.engine.JavaFunction;
import io.dorislite.engine.ParsedStatement;
import io.dorislite.engine.Session;
import io.dorislite.error.Cancellation;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A link to a database in this JVM. */
public final class SessionLink implements Link {
    private final Session session;
    private final Runnable onClose;

    /** {@code onClose} runs once the session is closed. */
    public SessionLink(Session session, Runnable onClose) {
        this.session = session;
        this.onClose = onClose;
    }

    public SessionLink(Session session) {
        this(session, () -> {});
    }

    @Override
    public Link.State state() {
        return new Link.State(
                session.user(), session.autoCommit(), session.readOnly(), session.database(), session.zone());
    }

    @Override
    public void change(@Nullable Boolean autoCommit, @Nullable Boolean readOnly, @Nullable String schema) {
        if (autoCommit != null) {
            session.setAutoCommit(autoCommit);
        }
        if (readOnly != null) {
            session.setReadOnly(readOnly);
        }
        if (schema != null) {
            session.use(schema);
        }
    }

    @Override
    public CompiledStatement compile(String sql) {
        return new Compiled(session, session.prepare(sql));
    }

    public void register(JavaFunction function) {
        session.register(function);
    }

    private record Compiled(Session session, ParsedStatement parsed) implements CompiledStatement {
        @Override
        public int parameterCount() {
            return parsed.parameterCount();
        }

        @Override
        public boolean returnsRows() {
            return parsed.returnsRows();
        }

        @Override
        public List<DataType> parameterTypes() {
            return session.parameterTypes(parsed);
        }

        @Override
        public List<ResultColumn> columns() {
            return session.describe(parsed);
        }

        @Override
        public Result execute(List<Value> parameters, Cancellation cancellation, long maxRows, int fetchSize) {
            return session.execute(parsed, parameters, cancellation, maxRows);
        }

        @Override
        public Result.BatchCounts executeBatch(List<List<Value>> rows, Cancellation cancellation) {
            return session.executeBatch(parsed, rows, cancellation);
        }
    }

    @Override
    public List<String> takeWarnings() {
        return session.takeWarnings();
    }

    @Override
    public boolean inTransaction() {
        return session.inTransaction();
    }

    @Override
    public void commit() {
        session.commit();
    }

    @Override
    public void rollback() {
        session.rollback();
    }

    @Override
    public List<String> schemas() {
        return session.schemas();
    }

    @Override
    public List<TableDescription> tables(@Nullable String schema, @Nullable String name) {
        return session.tables(NamePattern.like(schema), NamePattern.like(name));
    }

    @Override
    public List<FunctionDescription> functions() {
        return session.functions();
    }

    @Override
    public byte[] leaseRequest(byte[] request, Cancellation cancellation) {
        return session.answerLeaseRequest(request, cancellation);
    }

    @Override
    public boolean isAlive() {
        return !session.isClosed();
    }

    @Override
    public boolean answersWithin(Duration timeout) {
        return isAlive();
    }

    @Override
    public void setNetworkTimeout(Duration timeout) {}

    @Override
    public void close() {
        try {
            session.close();
        } finally {
            onClose.run();
        }
    }
}
