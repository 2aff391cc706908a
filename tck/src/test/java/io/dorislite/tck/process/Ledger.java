package io.dorislite.tck.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A process for tests to kill. It commits numbered transactions for ever, and prints each number once its commit has
 * returned. The state after transaction n is a function of n alone.
 */
final class Ledger {
    static final int ACCOUNTS = 5;
    /** How many of the newest transactions keep their entries. */
    static final int KEPT = 20;

    private Ledger() {}

    /** Every seventh transaction is too large to travel inside its log record. */
    static int entries(long transaction) {
        return transaction % 7 == 0 ? 40_000 : 3;
    }

    static void create(Connection connection) throws SQLException {
        Sql.execute(connection, "CREATE TABLE entry (txn BIGINT, line BIGINT) DUPLICATE KEY(txn)");
        Sql.execute(connection, "CREATE TABLE latest (account INT, txn BIGINT) UNIQUE KEY(account)");
        Sql.execute(connection, "CREATE TABLE total (account INT, commits BIGINT SUM) AGGREGATE KEY(account)");
        Sql.execute(
                connection,
                "CREATE MATERIALIZED VIEW by_txn AS SELECT txn, count(*), sum(line) FROM entry GROUP BY txn");
    }

    static long committed(Connection connection) throws SQLException {
        return Long.parseLong(Sql.query(connection, "SELECT coalesce(max(txn), 0) FROM latest")
                .lines()
                .get(0));
    }

    static void assertStateAfter(long last, Connection connection) throws SQLException {
        List<String> rows = LongStream.rangeClosed(Math.max(1, last - KEPT + 1), last)
                .mapToObj(txn -> txn + "\t" + entries(txn) + "\t"
                        + LongStream.range(0, entries(txn)).sum())
                .toList();
        String byTransaction = "SELECT txn, count(*), sum(line) FROM entry GROUP BY txn ORDER BY txn";
        assertThat(Sql.scans(connection, byTransaction)).containsExactly(new Sql.Scan("entry", "by_txn"));
        assertThat(Sql.query(connection, byTransaction).lines()).isEqualTo(rows);
        Sql.useViews(connection, false);
        assertThat(Sql.query(connection, byTransaction).lines()).isEqualTo(rows);
        Sql.useViews(connection, true);
        assertThat(Sql.query(connection, "SELECT sum(commits) FROM total").lines())
                .containsExactly(Long.toString(last));
        assertThat(Sql.query(connection, "SELECT txn FROM latest ORDER BY txn").lines())
                .isEqualTo(LongStream.rangeClosed(Math.max(1, last - ACCOUNTS + 1), last)
                        .mapToObj(Long::toString)
                        .toList());
    }

    /** The argument is the database's folder, or its URL. */
    public static void main(String[] args) throws SQLException {
        try (Connection connection = args[0].startsWith("jdbc:")
                ? DriverManager.getConnection(args[0])
                : Engine.DORIS_LITE.open(Path.of(args[0]))) {
            // Printing fails once the test is gone, which ends an orphan.
            for (long next = committed(connection) + 1; !System.out.checkError(); next++) {
                Sql.execute(connection, "BEGIN");
                Sql.execute(
                        connection,
                        "INSERT INTO entry SELECT %d, number FROM numbers('number' = '%d')"
                                .formatted(next, entries(next)));
                Sql.execute(connection, "DELETE FROM entry WHERE txn = " + (next - KEPT));
                Sql.execute(connection, "INSERT INTO latest VALUES (%d, %d)".formatted(next % ACCOUNTS, next));
                Sql.execute(connection, "INSERT INTO total VALUES (%d, 1)".formatted(next % ACCOUNTS));
                Sql.execute(connection, "COMMIT");
                System.out.println(next);
                if (next % 10 == 0) {
                    Sql.execute(connection, "ADMIN COMPACT TABLE entry");
                }
            }
        }
    }
}
