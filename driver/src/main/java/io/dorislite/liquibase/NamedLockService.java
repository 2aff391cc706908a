package io.dorislite.liquibase;

import io.dorislite.sql.Quoting;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import liquibase.Scope;
import liquibase.changelog.ChangeLogHistoryServiceFactory;
import liquibase.database.Database;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import liquibase.exception.LockException;
import liquibase.lockservice.DatabaseChangeLogLock;
import liquibase.lockservice.StandardLockService;

/**
 * Keeps two instances from migrating at once, by a lock that ends with its connection. Liquibase's lock table relies on an
 * update waiting for another, whereas here the later of the two would fail.
 */
public final class NamedLockService extends StandardLockService {
    @Override
    public int getPriority() {
        return PRIORITY_DATABASE;
    }

    @Override
    public boolean supports(Database candidate) {
        return candidate instanceof DorisLiteDatabase && candidate.getConnection() instanceof JdbcConnection;
    }

    /** There is no lock table to create. */
    @Override
    public void init() {}

    @Override
    public boolean acquireLock() throws LockException {
        if (!hasChangeLogLock) {
            try {
                run("ADMIN LOCK ");
            } catch (SQLTransactionRollbackException held) {
                return false;
            } catch (SQLException | DatabaseException e) {
                throw new LockException(e);
            }
            hasChangeLogLock = true;
            // The lock's last holder may have added to the history since it was read.
            Scope.getCurrentScope()
                    .getSingleton(ChangeLogHistoryServiceFactory.class)
                    .getChangeLogService(database)
                    .reset();
        }
        return true;
    }

    @Override
    public void releaseLock() throws LockException {
        hasChangeLogLock = false;
        try {
            run("ADMIN UNLOCK ");
        } catch (SQLException | DatabaseException e) {
            throw new LockException(e);
        }
    }

    @Override
    public DatabaseChangeLogLock[] listLocks() {
        return new DatabaseChangeLogLock[0];
    }

    /** Runs past Liquibase's executor, which only prints its statements during {@code update-sql}. */
    private void run(String verb) throws SQLException, DatabaseException {
        String history = database.escapeTableName(
                null, database.getLiquibaseSchemaName(), database.getDatabaseChangeLogTableName());
        database.rollback();
        try (Statement statement = ((JdbcConnection) database.getConnection()).createStatement()) {
            statement.execute(verb + Quoting.string("liquibase " + history));
        }
    }
}
