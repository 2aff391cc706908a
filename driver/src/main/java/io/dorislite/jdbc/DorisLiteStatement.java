package io.dorislite.jdbc;

import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.error.Cancellation;
import io.dorislite.meta.CompiledStatement;
import io.dorislite.meta.Frames;
import io.dorislite.meta.SqlErrors;
import io.dorislite.sql.Quoting;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import io.dorislite.vector.LongVector;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.avatica.AvaticaResultSet;
import org.apache.calcite.avatica.AvaticaStatement;
import org.apache.calcite.avatica.Meta;
import org.jspecify.annotations.Nullable;

/** Runs statements, and holds the outcome of the latest. Other threads may call only {@link #cancel} and {@link #close}. */
class DorisLiteStatement extends AvaticaStatement {
    private static final ResultColumn NO_KEY = new ResultColumn("GENERATED_KEY", DataType.BIGINT, false);

    /** The kinds of result that the calling JDBC method can return. */
    enum Expected {
        ROWS,
        COUNT,
        EITHER
    }

    final DorisLiteConnection owner;
    private final List<String> batch = new ArrayList<>();
    private volatile Cancellation cancellation = new Cancellation();
    private int timeoutSeconds;
    private int rowsPerFetch;
    private boolean poolable;
    private @Nullable SQLWarning warnings;
    private final List<Result.GeneratedKeys> keys = new ArrayList<>();
    private List<String> expectedKeys = List.of();

    DorisLiteStatement(DorisLiteConnection owner, Meta.@Nullable StatementHandle handle) throws SQLException {
        super(
                owner,
                handle,
                ResultSet.TYPE_FORWARD_ONLY,
                ResultSet.CONCUR_READ_ONLY,
                ResultSet.HOLD_CURSORS_OVER_COMMIT);
        this.owner = owner;
        updateCount = -1;
        poolable = this instanceof PreparedStatement;
        super.setFetchDirection(ResultSet.FETCH_FORWARD);
    }

    @Override
    protected final void checkOpen() throws SQLException {
        if (closed) {
            owner.checkOpen();
            throw SqlErrors.misuse("The statement is closed");
        }
    }

    /** Starts an execution: clears the previous result and warnings, and returns the new execution's cancellation flag. */
    final Cancellation begin() throws SQLException {
        cancellation = new Cancellation(Duration.ofSeconds(timeoutSeconds));
        checkOpen();
        discardResult();
        warnings = null;
        keys.clear();
        return cancellation;
    }

    /** Closes the previous result before a new execution, without triggering {@code closeOnCompletion}. */
    private void discardResult() throws SQLException {
        updateCount = -1;
        AvaticaResultSet previous = openResultSet;
        if (previous != null) {
            boolean closesOnCompletion = closeOnCompletion;
            closeOnCompletion = false;
            openResultSet = null;
            try {
                SqlErrors.run(previous::close);
            } finally {
                closeOnCompletion = closesOnCompletion;
            }
        }
    }

    /** Runs a statement of the execution that {@link #begin} started. Returns whether it gave rows. */
    final boolean run(String sql, CompiledStatement statement, List<Value> parameters, Expected expected)
            throws SQLException {
        beforeRun(sql, statement, expected);
        Result result = SqlErrors.call(() -> statement.execute(parameters, cancellation, maxRowCount, rowsPerFetch));
        if (result instanceof Result.Count count) {
            updateCount = count.rows();
            finish(count.keys());
            return false;
        }
        DorisLiteResultSet rows = DorisLiteResultSet.open(this, (Result.Rows) result, maxRowCount);
        synchronized (this) {
            if (closed) {
                rows.close();
            }
            checkOpen();
            openResultSet = rows;
        }
        finish(null);
        return true;
    }

    /**
     * Checks that the calling method can return the statement's kind of result, and flushes the connection's appenders if need
     * be.
     */
    final void beforeRun(String sql, CompiledStatement statement, Expected expected) throws SQLException {
        if (expected == Expected.ROWS && !statement.returnsRows()) {
            throw SqlErrors.misuse("The statement returns no rows; run it with executeUpdate or execute");
        }
        if (expected == Expected.COUNT && statement.returnsRows()) {
            throw SqlErrors.misuse("The statement returns rows; run it with executeQuery or execute");
        }
        if (!statement.returnsRows()) {
            owner.appenders().beforeStatement(sql);
        }
    }

    final void finish(Result.@Nullable GeneratedKeys generated) throws SQLException {
        if (generated != null) {
            keys.add(generated);
        }
        try {
            for (String warning : SqlErrors.call(owner.database()::takeWarnings)) {
                warnings = SqlErrors.warn(warnings, warning);
            }
        } catch (OutOfMemoryError e) {
            // The statement may have committed, so losing its warnings is better than failing it.
        }
    }

    private boolean run(String sql, Expected expected) throws SQLException {
        checkTakesSql();
        begin();
        expectKeys(null);
        return run(sql, owner.compile(sql), List.of(), expected);
    }

    private void checkTakesSql() throws SQLException {
        checkOpen();
        if (this instanceof PreparedStatement) {
            throw SqlErrors.misuse("A prepared statement runs only the SQL that it was prepared with");
        }
    }

    @Override
    public final boolean execute(String sql) throws SQLException {
        return run(sql, Expected.EITHER);
    }

    @Override
    public final boolean execute(String sql, int generatedKeys) throws SQLException {
        return execute(sql);
    }

    @Override
    public final boolean execute(String sql, int[] keyColumns) throws SQLException {
        return execute(sql);
    }

    @Override
    public final boolean execute(String sql, String[] keyColumns) throws SQLException {
        boolean gaveRows = execute(sql);
        expectKeys(keyColumns);
        return gaveRows;
    }

    @Override
    public final ResultSet executeQuery(String sql) throws SQLException {
        run(sql, Expected.ROWS);
        return getResultSet();
    }

    @Override
    public final long executeLargeUpdate(String sql) throws SQLException {
        run(sql, Expected.COUNT);
        return updateCount;
    }

    @Override
    public final long executeLargeUpdate(String sql, int generatedKeys) throws SQLException {
        return executeLargeUpdate(sql);
    }

    @Override
    public final long executeLargeUpdate(String sql, int[] keyColumns) throws SQLException {
        return executeLargeUpdate(sql);
    }

    @Override
    public final long executeLargeUpdate(String sql, String[] keyColumns) throws SQLException {
        long count = executeLargeUpdate(sql);
        expectKeys(keyColumns);
        return count;
    }

    @Override
    public final int executeUpdate(String sql, int generatedKeys) throws SQLException {
        return executeUpdate(sql);
    }

    @Override
    public final int executeUpdate(String sql, int[] keyColumns) throws SQLException {
        return executeUpdate(sql);
    }

    @Override
    public final int executeUpdate(String sql, String[] keyColumns) throws SQLException {
        executeLargeUpdate(sql, keyColumns);
        return getUpdateCount();
    }

    @Override
    public final void addBatch(String sql) throws SQLException {
        checkTakesSql();
        batch.add(sql);
    }

    @Override
    public void clearBatch() throws SQLException {
        checkOpen();
        batch.clear();
    }

    /** Stops at the first failure; the statements before it have run. */
    @Override
    public long[] executeLargeBatch() throws SQLException {
        begin();
        long[] counts = new long[batch.size()];
        int done = 0;
        try {
            for (; done < counts.length; done++) {
                run(batch.get(done), owner.compile(batch.get(done)), List.of(), Expected.COUNT);
                counts[done] = updateCount;
            }
            return counts;
        } catch (SQLException e) {
            throw batchFailure(e, Arrays.copyOf(counts, done));
        } finally {
            batch.clear();
            updateCount = -1;
        }
    }

    static BatchUpdateException batchFailure(SQLException cause, long[] counts) {
        BatchUpdateException failure =
                new BatchUpdateException(cause.getMessage(), cause.getSQLState(), cause.getErrorCode(), counts, cause);
        failure.setNextException(cause);
        return failure;
    }

    final void expectKeys(String @Nullable [] columns) {
        expectedKeys = columns == null ? List.of() : List.of(columns);
    }

    @Override
    public final ResultSet getGeneratedKeys() throws SQLException {
        checkOpen();
        ResultColumn column = keys.isEmpty() ? NO_KEY : keys.get(0).column();
        for (String expected : expectedKeys) {
            if (!keys.isEmpty() && !expected.equalsIgnoreCase(column.name())) {
                throw SqlErrors.unsupported("Returning `" + expected + "`, which is not the AUTO_INCREMENT column,");
            }
        }
        LongVector values = new LongVector();
        keys.forEach(generated -> generated.values().forEach(values::appendPayload));
        return DorisLiteResultSet.open(this, Frames.toRows(List.of(column), values), 0);
    }

    @Override
    public final boolean getMoreResults(int current) throws SQLException {
        checkOpen();
        if (current == KEEP_CURRENT_RESULT) {
            throw SqlErrors.unsupported("KEEP_CURRENT_RESULT");
        }
        discardResult();
        return false;
    }

    /** Unlike Avatica's method, this takes no lock and does not affect the next execution. */
    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It must not wait for a thread that is closing a result.
    public final void cancel() throws SQLException {
        checkOpen();
        stop();
    }

    final void stop() {
        cancellation.cancel();
    }

    @Override
    public final synchronized void close() throws SQLException {
        stop();
        SqlErrors.run(this::close_);
    }

    @Override
    public final void setCursorName(String name) throws SQLException {
        throw SqlErrors.unsupported("setCursorName");
    }

    @Override
    public final int getFetchSize() throws SQLException {
        checkOpen();
        return rowsPerFetch;
    }

    @Override
    public final void setFetchSize(int rows) throws SQLException {
        checkOpen();
        SqlErrors.checkNotNegative("The fetch size", rows);
        rowsPerFetch = rows;
    }

    @Override
    public final int getQueryTimeout() throws SQLException {
        checkOpen();
        return timeoutSeconds;
    }

    @Override
    public final void setQueryTimeout(int seconds) throws SQLException {
        checkOpen();
        SqlErrors.checkNotNegative("The timeout", seconds);
        timeoutSeconds = seconds;
    }

    @Override
    public final void setLargeMaxRows(long rows) throws SQLException {
        SqlErrors.checkNotNegative("The limit on rows", rows);
        super.setLargeMaxRows(rows);
    }

    @Override
    public final @Nullable SQLWarning getWarnings() throws SQLException {
        checkOpen();
        return warnings;
    }

    @Override
    public final void clearWarnings() throws SQLException {
        checkOpen();
        warnings = null;
    }

    @Override
    public final void setMaxFieldSize(int bytes) throws SQLException {
        checkOpen();
        if (bytes != 0) {
            throw SqlErrors.unsupported("Cutting values short");
        }
    }

    /** The setting is ignored, since the parser always understands JDBC's escapes. */
    @Override
    public final void setEscapeProcessing(boolean enable) throws SQLException {
        checkOpen();
    }

    @Override
    public final boolean isPoolable() throws SQLException {
        checkOpen();
        return poolable;
    }

    @Override
    public final void setPoolable(boolean poolable) throws SQLException {
        checkOpen();
        this.poolable = poolable;
    }

    /** JDBC's default leaves backslashes alone, which would let a value end the literal in Doris's SQL. */
    @Override
    public final String enquoteLiteral(String value) {
        return Quoting.string(value);
    }

    @Override
    public final String enquoteNCharLiteral(String value) {
        return enquoteLiteral(value);
    }

    /** Always quotes, because a plain word may be reserved. JDBC's default uses double quotes, which make a string. */
    @Override
    public final String enquoteIdentifier(String identifier, boolean alwaysQuote) {
        boolean isQuoted = identifier.matches("`[^`]+`");
        return isQuoted ? identifier : Quoting.name(identifier);
    }
}
