package io.dorislite.spring;

import org.springframework.data.jdbc.core.dialect.JdbcArrayColumns;
import org.springframework.data.jdbc.core.dialect.JdbcDialect;
import org.springframework.data.relational.core.dialect.LockClause;
import org.springframework.data.relational.core.dialect.MySqlDialect;
import org.springframework.data.relational.core.dialect.OrderByNullPrecedence;
import org.springframework.data.relational.core.sql.LockOptions;

/** doris-lite's SQL for Spring Data JDBC, as its differences from MySQL's. */
public class DorisLiteJdbcDialect extends MySqlDialect implements JdbcDialect {
    private static final String AGGREGATE_SQL = "org.springframework.data.jdbc.core.convert.SqlGenerator";

    /**
     * doris-lite refuses FOR UPDATE. An application's {@code @Lock} keeps the clause, so that it is not dropped in silence. The
     * lock that Spring takes before it deletes an aggregate is not needed: of two transactions that write the root, only one
     * commits. The two differ only in their caller.
     */
    private static final LockClause LOCK = new LockClause() {
        @Override
        public String getLock(LockOptions options) {
            boolean beforeDelete = StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getClassName().equals(AGGREGATE_SQL)));
            return beforeDelete ? "" : "FOR UPDATE";
        }

        @Override
        public Position getClausePosition() {
            return Position.AFTER_ORDER_BY;
        }
    };

    @Override
    public LockClause lock() {
        return LOCK;
    }

    @Override
    public JdbcArrayColumns getArraySupport() {
        return JdbcArrayColumns.DefaultSupport.INSTANCE;
    }

    @Override
    public OrderByNullPrecedence orderByNullHandling() {
        return OrderByNullPrecedence.SQL_STANDARD;
    }
}
