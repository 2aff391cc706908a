package io.dorislite.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.engine.SegmentLoader;
import io.dorislite.error.Cancellation;
import io.dorislite.lease.LeaseClient.Replaces;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Loads tables with segments that are written outside the holder, as Spark's executors do. */
class StagedLoadsTest extends LeaseFixture {
    private static final LeaseClient.Commit APPEND = new LeaseClient.Commit(Replaces.NOTHING, "", null, null);

    private LeaseClient.Load begin() {
        return admin.leases.beginLoad("main", "t", TIMEOUT);
    }

    /** Runs one task, which writes the result of a query to the table's columns of the same names. */
    private List<Long> task(LeaseClient.Load load, String query) {
        return task(admin, load, query);
    }

    private List<Long> task(Client writer, LeaseClient.Load load, String query) {
        Result.Rows source = (Result.Rows) admin.execute(query);
        try (BatchStream rows = source.stream();
                SegmentLoader loader = SegmentLoader.open(
                        writer.leases,
                        load,
                        source.columns().stream().map(ResultColumn::name).toList(),
                        new SegmentLoader.Resources(folder, MEMORY, ZoneOffset.UTC, new Cancellation()))) {
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                loader.write(
                        batch, source.columns().stream().map(ResultColumn::type).toList());
            }
            return loader.finish();
        }
    }

    private long load(LeaseClient.Commit how, String... tasks) {
        LeaseClient.Load load = begin();
        return admin.leases.commit(
                load.lease(),
                Stream.of(tasks).flatMap(query -> task(load, query).stream()).toList(),
                how);
    }

    private static String rows(int from, int to, String columns) {
        return "SELECT " + columns + " FROM generate_series(" + from + ", " + to + ") AS g(n)";
    }

    private void assertSound() {
        assertThat(admin.query("ADMIN CHECK TABLE t")).isNotEmpty().allMatch(line -> line.contains("OK"));
    }

    @Test
    void onlyTheListedAttemptsAreCommittedWithTheirViews() throws IOException, SQLException {
        admin.run(
                "CREATE TABLE t (k INT NOT NULL, v INT) DUPLICATE KEY (k) AUTO PARTITION BY LIST (k) ()",
                "CREATE MATERIALIZED VIEW totals AS SELECT k, sum(v) FROM t GROUP BY k");
        LeaseClient.Load load = begin();
        String first = rows(1, 100, "n % 2 AS k, n AS v");
        task(load, first);
        List<Long> retried = task(load, first);
        List<Long> second = task(load, rows(1, 100, "n % 2 + 1 AS k, 1 AS v"));
        assertThatThrownBy(() -> admin.leases.upload(load.lease(), sink -> sink.accept(new byte[50])))
                .hasMessageContaining("footer");
        admin.run("INSERT INTO t VALUES (2, 1000)");
        assertThat(admin.query("SELECT count(*) FROM t")).containsExactly("1");

        List<Long> winners =
                Stream.of(retried, second, second).flatMap(List::stream).toList();
        assertThat(admin.leases.commit(load.lease(), winners, APPEND)).isEqualTo(200);
        assertThatThrownBy(() -> admin.leases.commit(load.lease(), winners, APPEND))
                .hasMessageContaining("lease has ended");
        assertThat(segmentFiles()).isEqualTo(4);
        assertThat(folder.toFile().list()).containsExactly("db");
        stop();
        start();
        assertThat(admin.query("SELECT * FROM t INDEX totals ORDER BY 1"))
                .containsExactly("0|2550", "1|2550", "2|1050");
        assertSound();
    }

    @Test
    void keysMergeAcrossTasksAndWithStoredRows() {
        admin.run(
                "CREATE TABLE t (k INT, seq INT, v INT) UNIQUE KEY (k) PROPERTIES ('function_column.sequence_col' = 'seq')",
                "CREATE MATERIALIZED VIEW counts AS SELECT v, count(*) FROM t GROUP BY v",
                "INSERT INTO t " + rows(1, 10, "n, n, 0"));
        load(APPEND, rows(1, 40, "n % 20 AS k, 5 AS seq, 1 AS v"), rows(15, 24, "n AS k, 4 AS seq, 2 AS v"));
        assertThat(admin.query("SELECT v, count(*) FROM t GROUP BY v ORDER BY v"))
                .containsExactly("0|5", "1|15", "2|5");
        assertSound();

        admin.run("DROP TABLE t", "CREATE TABLE t (k INT, v TINYINT SUM) AGGREGATE KEY (k)");
        String sixty = rows(1, 120, "n % 2 AS k, 1 AS v");
        load(APPEND, sixty, sixty);
        assertThatThrownBy(() -> load(APPEND, sixty)).hasMessageContaining("would overflow");
        assertThat(admin.query("SELECT * FROM t ORDER BY k")).containsExactly("0|120", "1|120");

        admin.run("DROP TABLE t", "CREATE TABLE t (k INT PRIMARY KEY)");
        assertThatThrownBy(() -> load(APPEND, "SELECT 1 AS k", "SELECT 1 AS k"))
                .hasMessageContaining("Duplicate primary key");
    }

    @Test
    void rowsAreCompletedAndCheckedAsByInsert() {
        admin.run(
                "CREATE TABLE t (id BIGINT NOT NULL AUTO_INCREMENT, s VARCHAR(3) NOT NULL, d INT DEFAULT 4,"
                        + " g INT AS (length(s) + d)) UNIQUE KEY (id)",
                "INSERT INTO t (s) VALUES ('a')");
        load(
                APPEND,
                rows(1, 3, "CAST(if(n = 2, 50, NULL) AS BIGINT) AS id, 'bb' AS s"),
                "SELECT CAST(NULL AS BIGINT) AS id, 'ccc' AS s");
        admin.run("INSERT INTO t (s) VALUES ('')");
        assertThat(admin.query("SELECT id, g FROM t ORDER BY id"))
                .containsExactly("1|5", "50|6", "51|6", "52|6", "53|7", "54|4");
        assertThatThrownBy(() -> load(APPEND, "SELECT 9 AS id, 'long' AS s")).hasMessageContaining("column `s`");
    }

    @Test
    void aLoadReplacesRowsInItsOwnCommit() {
        admin.run(
                "CREATE TABLE t (k INT, v INT) DUPLICATE KEY (k) PARTITION BY RANGE (k)"
                        + " (PARTITION a VALUES LESS THAN (10), PARTITION b VALUES LESS THAN (20))",
                "CREATE MATERIALIZED VIEW counts AS SELECT v, count(*) FROM t GROUP BY v",
                "INSERT INTO t " + rows(0, 19, "n, 0"));
        String counts = "SELECT v, count(*) FROM t GROUP BY v ORDER BY v";
        load(new LeaseClient.Commit(Replaces.PARTITIONS, "", null, null), "SELECT 3 AS k, 1 AS v");
        assertThat(admin.query(counts)).containsExactly("0|10", "1|1");
        load(new LeaseClient.Commit(Replaces.MATCHING_ROWS, "k >= 15", null, null), "SELECT 15 AS k, 2 AS v");
        assertThat(admin.query(counts)).containsExactly("0|5", "1|1", "2|1");
        assertSound();
        load(new LeaseClient.Commit(Replaces.ALL_ROWS, "", null, null), "SELECT 1 AS k, 3 AS v");
        LeaseClient.Commit once = new LeaseClient.Commit(Replaces.NOTHING, "", "monday", null);
        assertThat(load(once, "SELECT 2 AS k, 4 AS v")).isOne();
        assertThat(load(once, "SELECT 2 AS k, 4 AS v")).isZero();
        assertThat(admin.query(counts)).containsExactly("3|1", "4|1");
        assertThatThrownBy(() -> load(APPEND, "SELECT 20 AS k")).hasMessageContaining("no partition");
        assertSound();
    }

    @Test
    void aLoadDoesNotReplaceRowsThatWereWrittenAfterItRead() {
        admin.run("CREATE TABLE t (k INT NOT NULL) AUTO PARTITION BY LIST (k) ()", "INSERT INTO t VALUES (1), (2)");
        String read = admin.leases.leaseSnapshot(null, TIMEOUT);
        admin.run("INSERT INTO t VALUES (2), (3)", "ADMIN COMPACT TABLE t");
        for (Replaces replaces : List.of(Replaces.ALL_ROWS, Replaces.PARTITIONS, Replaces.MATCHING_ROWS)) {
            for (int k : List.of(2, 3)) {
                assertThatThrownBy(() ->
                                load(new LeaseClient.Commit(replaces, "k = " + k, null, read), "SELECT " + k + " AS k"))
                        .hasMessageContaining("since the job read the database");
            }
        }
        load(new LeaseClient.Commit(Replaces.PARTITIONS, "", null, read), rows(1, 2, "1 AS k"));
        assertThat(admin.query("SELECT k FROM t ORDER BY k")).containsExactly("1", "1", "2", "2", "3");
    }

    @Test
    void aLoadDoesNotBringBackRowsThatWereDeletedAfterItRead() {
        admin.run("CREATE TABLE t (k INT)", "INSERT INTO t VALUES (1), (2)");
        String read = admin.leases.leaseSnapshot(null, TIMEOUT);
        admin.run("DELETE FROM t WHERE k = 2");
        assertThatThrownBy(() ->
                        load(new LeaseClient.Commit(Replaces.MATCHING_ROWS, "k = 2", null, read), "SELECT 2 AS k"))
                .hasMessageContaining("since the job read the database");
    }

    @Test
    void segmentsThatDoNotFitTheTableAreRefused() throws IOException {
        admin.run(
                "CREATE TABLE t (p INT NOT NULL, k INT, v TINYINT NOT NULL) UNIQUE KEY (p, k) AUTO PARTITION BY LIST (p) ()");
        Client bob = user("bob", "LOAD_PRIV ON main.t");
        LeaseClient.Load load = bob.leases.beginLoad("main", "t", TIMEOUT);
        // Each case has the columns of another table, the rows that are written for it, and the error.
        for (List<String> other : List.of(
                List.of("v TINYINT", "n AS p, 1 AS k, 1 AS v", "several partitions"),
                List.of("v TINYINT", "1 AS p, -n AS k, 1 AS v", "out of key order"),
                List.of("v TINYINT", "1 AS p, 1 AS k, 1 AS v", "out of key order"),
                List.of("v TINYINT", "1 AS p, n AS k, nullif(n, 2) AS v", "NOT NULL column `v`"),
                List.of("v STRING", "1 AS p, n AS k, 'a' AS v", "no TINYINT"),
                List.of("v TINYINT, w INT, x INT, y INT", "1 AS p, n AS k, 1 AS v, n AS y", "table's columns"))) {
            admin.run("CREATE TABLE u (p INT, k INT, " + other.get(0) + ") DUPLICATE KEY (p)");
            byte[] definition = admin.leases.beginLoad("main", "u", TIMEOUT).table();
            assertThatThrownBy(
                            () -> task(bob, new LeaseClient.Load(load.lease(), definition), rows(1, 3, other.get(1))),
                            "%s",
                            other)
                    .hasMessageContaining(other.get(2));
            admin.run("DROP TABLE u");
        }
        List<Long> good = task(bob, load, rows(1, 3000, "n % 2 AS p, n AS k, 1 AS v"));
        assertThat(bob.leases.commit(load.lease(), good, APPEND)).isEqualTo(3000);
        assertThat(segmentFiles()).isEqualTo(2);
        assertSound();
    }

    @Test
    void theCheckOfSegmentsPassesEveryKindOfColumn() {
        admin.run(
                "CREATE TABLE t (d DATE NOT NULL, w LARGEINT NOT NULL, s STRING NOT NULL, v VARIANT NOT NULL, j JSON,"
                        + " a ARRAY<INT> NOT NULL, b BITMAP NOT NULL, f FLOAT NOT NULL DEFAULT 1, e INT) DUPLICATE KEY (d)"
                        + " AUTO PARTITION BY RANGE (date_trunc(d, 'year')) ()",
                "ALTER TABLE t ADD COLUMN z INT NOT NULL DEFAULT 3");
        Client bob = user("bob", "LOAD_PRIV ON main.t");
        LeaseClient.Load load = bob.leases.beginLoad("main", "t", TIMEOUT);
        List<Long> segments = task(
                bob,
                load,
                rows(
                        1,
                        3000,
                        "DATE '2025-01-01' + INTERVAL n % 500 DAY AS d, n AS w, md5(n) AS s,"
                                + " concat('{\"a\":', n, '}') AS v, '[1]' AS j, array(n) AS a, to_bitmap(n) AS b"));
        assertThat(bob.leases.commit(load.lease(), segments, APPEND)).isEqualTo(3000);
    }

    @Test
    void reopeningAfterACrashDeletesStagedSegments() throws IOException, SQLException {
        admin.run("CREATE TABLE t (k INT)");
        LeaseClient.Load load = begin();
        task(load, rows(1, 3, "n AS k"));
        Path crashed = Files.createDirectory(folder.resolve("crashed"));
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file :
                    files.filter(file -> file.toString().endsWith(".seg")).toList()) {
                Files.copy(file, crashed.resolve(file.getFileName()));
            }
        }
        stop();
        try (Stream<Path> files = Files.list(crashed)) {
            for (Path file : files.toList()) {
                Files.move(file, directory.resolve(file.getFileName()));
            }
        }
        assertThat(segmentFiles()).isOne();
        start();
        assertThat(segmentFiles()).isZero();
        assertThat(admin.query("SELECT * FROM t")).isEmpty();
    }

    @Test
    void aLoadFailsWholeIfItsTableHasChanged() throws IOException {
        for (String change : List.of(
                "ALTER TABLE t ADD COLUMN w INT",
                "ALTER TABLE t DROP PARTITION a",
                "ALTER TABLE t ADD PARTITION b VALUES IN (2)")) {
            admin.run("CREATE TABLE t (k INT) PARTITION BY LIST (k) (PARTITION a VALUES IN (1), PARTITION rest)");
            LeaseClient.Load load = begin();
            List<Long> segments = task(load, rows(1, 3, "n AS k"));
            admin.run(change);
            assertThatThrownBy(() -> admin.leases.commit(load.lease(), segments, APPEND))
                    .hasMessageContaining("nothing was loaded");
            assertThat(admin.query("SELECT * FROM t")).isEmpty();
            assertThat(segmentFiles()).isZero();
            admin.run("DROP TABLE t");
        }
    }

    @Test
    void aLoadNeedsThePrivilegeThroughoutAndNoRowPolicy() {
        admin.run("CREATE TABLE t (k INT)");
        Client reader = user("ann", "SELECT_PRIV ON main.t");
        assertThatThrownBy(() -> reader.leases.beginLoad("main", "t", TIMEOUT)).hasMessageContaining("needs LOAD_PRIV");
        Client loader = user("bob", "LOAD_PRIV ON main.t");
        LeaseClient.Load deleting = loader.leases.beginLoad("main", "t", TIMEOUT);
        assertThatThrownBy(() -> loader.leases.commit(
                        deleting.lease(),
                        List.of(),
                        new LeaseClient.Commit(Replaces.MATCHING_ROWS, "k = 1", null, null)))
                .hasMessageContaining("needs SELECT_PRIV");
        LeaseClient.Load load = loader.leases.beginLoad("main", "t", TIMEOUT);
        admin.run("CREATE ROW POLICY few ON t AS RESTRICTIVE TO bob USING (k < 3)");
        assertThatThrownBy(() -> loader.leases.commit(load.lease(), List.of(), APPEND))
                .hasMessageContaining("row policy");
        admin.link.change(null, true, null);
        assertThatThrownBy(this::begin).hasMessageContaining("read-only");
    }
}
