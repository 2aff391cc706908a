package io.dorislite.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Reads leased snapshots split by split, as Spark's executors do. */
class SplitsTest extends LeaseFixture {
    private static String numbers(int count, String columns) {
        return " SELECT " + columns + " FROM numbers('number' = '" + count + "')";
    }

    private void assertSplitsGiveTheRows(Client client, String sql) {
        ScanPlan plan = client.plan(sql, 256);
        assertThat(plan.splits()).as(sql).hasSizeGreaterThan(1);
        assertThat(client.read(plan).stream().sorted())
                .as(sql)
                .isEqualTo(client.query(sql).stream().sorted().toList());
    }

    /** Adds up partial results, which are a group and a sum. */
    private static Map<String, Long> totals(List<String> rows) {
        return rows.stream()
                .map(row -> row.split("\\|", -1))
                .collect(Collectors.toMap(row -> row[0], row -> Long.parseLong(row[1]), Long::sum, TreeMap::new));
    }

    @Test
    void splitsHoldEachRowOnceInEveryKeyModel() {
        for (String model : List.of("DUPLICATE", "UNIQUE", "AGGREGATE")) {
            boolean merges = model.equals("AGGREGATE");
            admin.run(
                    "CREATE TABLE t (k INT, s VARCHAR(9), v BIGINT " + (merges ? "SUM" : "") + ", r INT "
                            + (merges ? "REPLACE" : "") + ") " + model + " KEY (k, s) PARTITION BY RANGE (k)"
                            + " (PARTITION a VALUES LESS THAN (1500), PARTITION b VALUES LESS THAN (MAXVALUE))",
                    "INSERT INTO t" + numbers(2000, "number, concat('s', number % 3), number, 1"),
                    "INSERT INTO t" + numbers(900, "number * 3 - 100, concat('s', number % 3), 5, 2"),
                    "INSERT INTO t VALUES (NULL, NULL, 7, 3), (12, 's0', 1, 3)",
                    "DELETE FROM t WHERE k % 7 = 0 OR k BETWEEN 300 AND 700");
            for (String sql : List.of(
                    "SELECT * FROM t",
                    "SELECT k, v FROM t WHERE r = 2",
                    "SELECT s, r FROM t WHERE k > 900 AND v > 5")) {
                assertSplitsGiveTheRows(admin, sql);
            }
            for (String sql : List.of("SELECT s, sum(v) FROM t GROUP BY s", "SELECT 0, count(*) FROM t")) {
                ScanPlan plan = admin.plan(sql, 256);
                assertThat(inWorkers(plan)).isEqualTo(plan.splits().size());
                assertThat(totals(admin.read(plan))).as(model + sql).isEqualTo(totals(admin.query(sql)));
            }
            assertThat(admin.read(admin.plan("SELECT count(*) FROM t WHERE v > 99999", 256)))
                    .containsOnly("0");
            admin.run("DROP TABLE t");
        }
    }

    @Test
    void workersReadTheViewThatTheHolderChose() {
        admin.run(
                "CREATE TABLE t (id INT, shop INT, kind INT, amount INT) UNIQUE KEY (id)",
                "CREATE MATERIALIZED VIEW by_shop AS SELECT shop, kind, sum(amount) FROM t GROUP BY shop, kind",
                "INSERT INTO t" + numbers(6000, "number, number % 300, number % 2, number"),
                "UPDATE t SET shop = shop + 1 WHERE id % 5 = 0",
                "DELETE FROM t WHERE shop = 8");
        String sql = "SELECT shop, sum(amount) FROM t GROUP BY shop";
        ScanPlan plan = admin.plan(sql, 64);
        assertThat(plan.explanation()).anyMatch(line -> line.contains("(by_shop)"));
        assertThat(inWorkers(plan)).isGreaterThan(1).isEqualTo(plan.splits().size());
        assertThat(totals(admin.read(plan))).isEqualTo(totals(admin.query(sql))).doesNotContainKey("8");

        Client ann = user("ann", "SELECT_PRIV ON main.t");
        plan = ann.plan(sql, 64);
        assertThat(plan.explanation()).anyMatch(line -> line.contains("(by_shop)"));
        assertThat(inWorkers(plan)).isZero();
        assertThat(totals(ann.read(plan))).isEqualTo(totals(admin.query(sql)));
    }

    @Test
    void aNamedViewIsDividedOnlyIfItWorksRowByRow() {
        admin.run(
                "CREATE TABLE t (k INT, v INT) DUPLICATE KEY (k)",
                "INSERT INTO t" + numbers(2000, "number, number % 4"),
                "CREATE VIEW counts AS SELECT v, count(*) AS n FROM t GROUP BY v",
                "CREATE VIEW odd AS SELECT k FROM t WHERE v % 2 = 1",
                "CREATE MATERIALIZED VIEW best AS SELECT k, v FROM t ORDER BY k DESC LIMIT 300",
                "CREATE MATERIALIZED VIEW copy REFRESH COMPLETE ON MANUAL AS SELECT k, v + 1 AS w FROM t",
                "REFRESH MATERIALIZED VIEW copy COMPLETE");
        assertThat(admin.read(admin.plan("SELECT n FROM counts", 256))).containsExactly("500", "500", "500", "500");
        assertThat(admin.read(admin.plan("SELECT k FROM best", 64))).hasSize(300);
        assertSplitsGiveTheRows(admin, "SELECT k FROM odd");
        assertSplitsGiveTheRows(admin, "SELECT w FROM copy");
    }

    @Test
    void aLeaseKeepsItsSnapshotUntilItEnds() throws Exception {
        admin.run(
                "CREATE TABLE t (k INT) DUPLICATE KEY (k)",
                "INSERT INTO t" + numbers(1000, "number"),
                "ADMIN COMPACT TABLE t");
        ScanPlan plan = admin.plan("SELECT k FROM t", 256);
        String lease = plan.common().lease();
        assertThat(admin.leases.leaseSnapshot(lease, TIMEOUT)).isEqualTo(lease);
        admin.run(
                "DELETE FROM t WHERE k < 600", "ADMIN COMPACT TABLE t", "DROP TABLE t FORCE", "CREATE TABLE u (k INT)");
        assertThat(admin.read(plan)).hasSize(1000);
        assertThat(segmentFiles()).isOne();

        Client ann = user("ann", "SELECT_PRIV ON *.*");
        assertThat(ann.query("SHOW LEASES")).isEmpty();
        assertThatThrownBy(() -> ann.read(plan)).hasMessageContaining("lease has ended");
        String listed = admin.query("SHOW LEASES").get(0);
        assertThat(listed).contains("|admin|read|").doesNotContain(lease);
        assertThatThrownBy(() -> ann.run("KILL " + listed.split("\\|", -1)[0])).isNotNull();
        admin.run("KILL " + listed.split("\\|", -1)[0]);
        assertThatThrownBy(() -> admin.read(plan)).hasMessageContaining("lease has ended");
        assertThat(admin.leases.renew(List.of(lease))).containsExactly(lease);
        assertThat(segmentFiles()).isZero();
    }

    @Test
    void aLeaseEndsWhenItIsNotRenewedOrTheDatabaseCloses() throws SQLException, InterruptedException {
        String lapsing = admin.leases.leaseSnapshot(null, Duration.ofSeconds(1));
        String kept = admin.leases.leaseSnapshot(null, TIMEOUT);
        while (admin.query("SHOW LEASES").size() > 1) {
            Thread.sleep(100);
        }
        assertThat(admin.leases.renew(List.of(lapsing, kept))).containsExactly(lapsing);
        stop();
        start();
        assertThatThrownBy(() -> admin.leases.check(kept)).hasMessageContaining("must be started again");
    }

    @Test
    void workersReadFilesUnlessTheyAreAnotherDatabases() throws Exception {
        admin.run(
                "CREATE TABLE t (k INT, s STRING) DUPLICATE KEY (k)",
                "INSERT INTO t" + numbers(1000, "number, md5(number)"),
                "ADMIN COMPACT TABLE t");
        ScanPlan plan = admin.leases.plan(
                admin.leases.leaseSnapshot(null, TIMEOUT), "SELECT * FROM t", new ScanPlan.Division(2, 0, true, false));
        List<String> rows = admin.query("SELECT * FROM t");
        admin.replyBytes.set(0);
        assertThat(admin.read(plan, directory.toString())).isEqualTo(rows);
        assertThat(admin.replyBytes).hasValue(0);

        String name = SplitRows.decode(plan.splits().get(0).content())
                .places()
                .values()
                .iterator()
                .next()
                .file()
                .name();
        Path other = Files.createDirectory(folder.resolve("other"));
        Files.write(other.resolve(name), new byte[(int) Files.size(directory.resolve(name))]);
        assertThat(admin.read(plan, other.toString())).isEqualTo(rows);
        assertThat(admin.replyBytes).hasPositiveValue();
    }

    /** Asks, under the client's own lease, for each segment of the table that an administrator is given. */
    private void assertGetsNoBytes(Client client, String table) {
        String lease = client.leases.leaseSnapshot(null, TIMEOUT);
        List<String> names = admin.plan("SELECT * FROM " + table, 0).splits().stream()
                .flatMap(split -> SplitRows.decode(split.content()).places().keySet().stream())
                .toList();
        assertThat(names)
                .isNotEmpty()
                .allSatisfy(name -> assertThatThrownBy(() -> client.leases.read(lease, name, 0, 8))
                        .hasMessageContaining("Access denied"));
    }

    @Test
    void aUserWhoMayReadPartOfATableGetsRowsAndNoBytes() {
        admin.run("CREATE TABLE t (k INT, secret INT) DUPLICATE KEY (k)", "INSERT INTO t" + numbers(1000, "number, 7"));
        Client byColumn = user("ann", "SELECT_PRIV(k) ON main.t");
        Client byRow = user("bob", "SELECT_PRIV ON main.t");
        Client stranger = user("cy");
        admin.run("CREATE ROW POLICY few ON t AS RESTRICTIVE TO bob USING (k < 3)");

        assertThat(byColumn.read(byColumn.plan("SELECT k FROM t", 256))).hasSize(1000);
        assertThatThrownBy(() -> byColumn.plan("SELECT secret FROM t", 256)).hasMessageContaining("Access denied");
        assertThatThrownBy(() -> stranger.plan("SELECT k FROM t", 256)).hasMessageContaining("Access denied");
        ScanPlan plan = byRow.plan("SELECT k FROM t", 256);
        assertThat(plan.splits()).hasSize(1);
        assertThat(plan.rows()).isNegative();
        assertThat(plan.common().content()).isEmpty();
        assertThat(byRow.read(plan)).containsExactly("0", "1", "2");
        assertThat(byRow.leases.layout("main", "t")).isEqualTo(TableLayout.UNKNOWN);
        List.of(byColumn, byRow, stranger).forEach(client -> assertGetsNoBytes(client, "t"));
    }

    @Test
    void aReaderGetsOnlyTheSegmentsThatHoldNoMoreThanAQueryShows() {
        admin.run(
                "CREATE TABLE t (k INT, v INT, w INT) UNIQUE KEY (k)",
                "INSERT INTO t" + numbers(1000, "number, 7, 8"),
                "CREATE TABLE sums (k INT, v INT SUM) AGGREGATE KEY (k)",
                "INSERT INTO sums" + numbers(900, "number, 7"),
                "INSERT INTO sums VALUES (5, 1)");
        Client ann = user("ann", "SELECT_PRIV ON main.*");
        assertThat(inWorkers(ann.plan("SELECT * FROM t", 256))).isEqualTo(4);
        assertGetsNoBytes(ann, "sums");
        assertSplitsGiveTheRows(ann, "SELECT * FROM sums");
        for (String change : List.of("DELETE FROM t WHERE k = 5", "ALTER TABLE t DROP COLUMN w")) {
            admin.run(change);
            assertGetsNoBytes(ann, "t");
            assertSplitsGiveTheRows(ann, "SELECT * FROM t");
            admin.run("ADMIN COMPACT TABLE t");
            assertThat(inWorkers(ann.plan("SELECT * FROM t", 256))).isEqualTo(4);
        }
        ScanPlan planned = ann.plan("SELECT * FROM t", 256);
        admin.run("REVOKE SELECT_PRIV ON main.* FROM ann");
        assertThatThrownBy(() -> ann.read(planned)).hasMessageContaining("Access denied");
    }
}
