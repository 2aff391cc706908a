package io.dorislite.liquibase;

import io.dorislite.jdbc.DorisLiteDriver;
import io.dorislite.meta.DatabaseUrl;
import io.dorislite.type.DataType;
import java.math.BigInteger;
import liquibase.CatalogAndSchema;
import liquibase.Scope;
import liquibase.database.AbstractJdbcDatabase;
import liquibase.database.DatabaseConnection;
import liquibase.exception.DatabaseException;
import liquibase.exception.UnexpectedLiquibaseException;
import liquibase.executor.Executor;
import liquibase.executor.ExecutorService;
import liquibase.statement.SqlStatement;
import liquibase.statement.core.RawParameterizedSqlStatement;
import liquibase.structure.DatabaseObject;
import liquibase.structure.core.Index;
import org.jspecify.annotations.Nullable;

/** Claims doris-lite's URLs and connections for Liquibase, and describes the dialect. */
public final class DorisLiteDatabase extends AbstractJdbcDatabase {
    public DorisLiteDatabase() {
        setCurrentDateTimeFunction("CURRENT_TIMESTAMP(6)");
        caseSensitive = false;
    }

    @Override
    public int getPriority() {
        return PRIORITY_DEFAULT;
    }

    /** What a change set's {@code dbms} names. */
    @Override
    public String getShortName() {
        return "dorislite";
    }

    @Override
    protected String getDefaultDatabaseProductName() {
        return DatabaseUrl.PRODUCT;
    }

    @Override
    public boolean isCorrectDatabaseImplementation(DatabaseConnection connection) throws DatabaseException {
        return DatabaseUrl.PRODUCT.equals(connection.getDatabaseProductName());
    }

    @Override
    public @Nullable String getDefaultDriver(String url) {
        return url.startsWith(DatabaseUrl.PREFIX) ? DorisLiteDriver.class.getName() : null;
    }

    @Override
    public @Nullable Integer getDefaultPort() {
        return null;
    }

    @Override
    protected SqlStatement getConnectionSchemaNameCallStatement() {
        return new RawParameterizedSqlStatement("SELECT database()");
    }

    Executor executor() {
        return Scope.getCurrentScope().getSingleton(ExecutorService.class).getExecutor("jdbc", this);
    }

    /** Liquibase's own query minds the case of names, which it has changed by then. */
    @Override
    public @Nullable String getViewDefinition(CatalogAndSchema schema, String view) throws DatabaseException {
        return executor()
                .queryForObject(
                        new RawParameterizedSqlStatement(
                                "SELECT view_definition FROM information_schema.views"
                                        + " WHERE lower(table_schema) = lower(?) AND lower(table_name) = lower(?)",
                                schema.customize(this).getSchemaName(),
                                view),
                        String.class);
    }

    /** There are no catalogs. But if {@code supportsCatalogs} said so, Liquibase would take all schemas for one. */
    @Override
    public boolean supportsCatalogInObjectName(Class<? extends DatabaseObject> type) {
        return false;
    }

    @Override
    public boolean supportsSequences() {
        return false;
    }

    @Override
    public boolean supportsTablespaces() {
        return false;
    }

    @Override
    public boolean supportsInitiallyDeferrableColumns() {
        return false;
    }

    @Override
    public boolean supportsPrimaryKeyNames() {
        return false;
    }

    /** True, although DDL commits, because Liquibase would otherwise turn auto-commit on for changes of data too. */
    @Override
    public boolean supportsDDLInTransaction() {
        return true;
    }

    @Override
    public boolean supportsCreateIfNotExists(Class<? extends DatabaseObject> type) {
        return true;
    }

    @Override
    public int getMaxFractionalDigitsForTimestamp() {
        return DataType.MAX_SECOND_DIGITS;
    }

    @Override
    public String getAutoIncrementClause(
            @Nullable BigInteger start,
            @Nullable BigInteger step,
            @Nullable String generation,
            @Nullable Boolean onNull) {
        if (step != null && !step.equals(BigInteger.ONE)) {
            throw new UnexpectedLiquibaseException("doris-lite's AUTO_INCREMENT counts by 1, not by " + step);
        }
        return start == null ? "AUTO_INCREMENT" : "AUTO_INCREMENT(" + start + ")";
    }

    @Override
    protected String getQuotingStartCharacter() {
        return "`";
    }

    @Override
    protected String getQuotingEndCharacter() {
        return "`";
    }

    @Override
    protected String getQuotingEndReplacement() {
        return "``";
    }

    /** Names ignore case whether quoted or not, so quoting them all loses nothing. */
    @Override
    protected boolean mustQuoteObjectName(String name, Class<? extends DatabaseObject> type) {
        return !name.startsWith("`");
    }

    /** An index belongs to its table, and takes no schema. */
    @Override
    public String escapeIndexName(@Nullable String catalog, @Nullable String schema, String name) {
        return escapeObjectName(name, Index.class);
    }

    @Override
    public @Nullable String escapeStringForDatabase(@Nullable String text) {
        return text == null ? null : text.replace("\\", "\\\\").replace("'", "''");
    }
}
