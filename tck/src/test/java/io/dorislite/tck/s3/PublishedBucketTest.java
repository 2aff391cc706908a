package io.dorislite.tck.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dorislite.remote.Server;
import io.dorislite.tck.engine.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Publishing to a real store, and replicas that read it through the range cache. */
class PublishedBucketTest extends S3Fixture {
    private static final String CREATE =
            "CREATE TABLE t (k BIGINT, g INT, s STRING) DUPLICATE KEY(k) PROPERTIES ('bloom_filter_columns' = 's')";
    private static final String SUMS = "SELECT g, count(*), sum(k) FROM t GROUP BY g ORDER BY g";

    private String publishing;

    @BeforeEach
    void publish() throws SQLException {
        publishing = ";publish=" + store.url("published") + store.options();
        db.close();
        db = open("db" + publishing);
        run(CREATE, "CREATE MATERIALIZED VIEW by_g AS SELECT g, count(*), sum(k) FROM t GROUP BY g");
    }

    private void load(int rows) throws SQLException {
        run("INSERT INTO t SELECT number, number % 7, md5(concat(number, '-', " + rows + ")) FROM " + numbers(rows));
    }

    /** Names a replica that reaches the store through the proxy of {@code path}. */
    private String replica(TestStore path) {
        return "jdbc:doris-lite:replica:" + store.url("published") + path.options();
    }

    private static long segmentReads(TestStore path) {
        return path.proxy().requests().stream()
                .filter(request -> request.line().contains("/data-"))
                .count();
    }

    @Test
    void aWarmReplicaMakesNoRequestForSegmentsAndNeverWrites() throws Exception {
        load(300_000);
        run("ADMIN PUBLISH");
        String lookup = "SELECT k FROM t WHERE s = md5('77777-300000')";
        List<String> dashboard = List.of(SUMS, lookup, "SELECT max(s) FROM t WHERE k > 5");
        try (TestStore path = new TestStore();
                Connection replica = DriverManager.getConnection(replica(path) + ";memory_limit=8MB")) {
            assertThat(replica.getMetaData().getURL()).doesNotContain("-key");
            assertThat(Sql.query(replica, SUMS).lines()).isEqualTo(lines(SUMS));
            assertThat(segmentReads(path)).isLessThanOrEqualTo(1);
            assertThat(Sql.query(replica, lookup).lines()).containsExactly("77777");
            for (int round = 0; round < 2; round++) {
                path.proxy().reset();
                for (String query : dashboard) {
                    assertThat(Sql.query(replica, query).lines()).isEqualTo(lines(query));
                }
                assertThat(path.proxy().requests()).allMatch(request -> request.is("GET", "/published/"));
            }
            assertThat(segmentReads(path)).isZero();

            path.proxy().plan(request -> Proxy.Fault.STALL);
            assertThat(Sql.query(replica, lookup).lines()).containsExactly("77777");
            path.proxy().heal();
            Sql.execute(replica, "ADMIN CHECK TABLE t");
        }
    }

    @Test
    void aServedReplicaSeesRowsThatAreColdAtTheHolder() throws Exception {
        store.createPolicy(db);
        db.close();
        db = open("db");
        load(50_000);
        run("ALTER TABLE t SET ('storage_policy' = 'cold')", "ADMIN COOLDOWN TABLE t");
        db.close();
        db = open("db" + publishing);
        run("ADMIN PUBLISH");
        String query = "SELECT count(DISTINCT s) FROM t";
        try (Server server = Server.of(replica(store)).port(0).start();
                Connection client = DriverManager.getConnection(server.url(), "admin", server.password())) {
            assertThat(Sql.query(client, query).lines()).containsExactly("50000");
        }
    }

    @Test
    void aStoreThatStallsOrLosesRepliesHoldsUpNoCommitAndLosesNone() throws Exception {
        proxy.plan(request -> Proxy.Fault.STALL);
        for (int rows = 1; rows <= 60; rows++) {
            load(rows);
        }
        run("ADMIN COMPACT TABLE t");
        AtomicInteger writes = new AtomicInteger();
        proxy.plan(request ->
                request.is("PUT", "") && writes.incrementAndGet() % 2 == 0 ? Proxy.Fault.DROP_REPLY : Proxy.Fault.NONE);
        run("ADMIN PUBLISH");
        load(5);
        run("ADMIN PUBLISH");
        proxy.heal();

        assertThatThrownBy(() -> open("second" + publishing)).hasMessageContaining("another database publishes");
        run("RESTORE DATABASE FROM " + Sql.quote(store.url("published")) + " TO "
                + Sql.quoteForDoris(folder.resolve("restored").toString()) + " PROPERTIES (" + store.connection()
                + ")");
        try (Connection restored = open("restored")) {
            assertThat(Sql.query(restored, SUMS).lines()).isEqualTo(lines(SUMS));
        }
    }

    @Test
    void commitsArePublishedWhileALargeCompactionIsStillUploading() throws Exception {
        db.close();
        db = open("db" + publishing + ";publish_retention_seconds=1;s3.connection.request.timeout=600000");
        run("ALTER TABLE t SET ('disable_auto_compaction' = 'true')");
        for (int load = 0; load < 12; load++) {
            load(50_000 + load);
        }
        run("ADMIN PUBLISH");
        List<String> inputs = store.segments();
        Gate upload = new Gate();
        proxy.plan(request -> request.is("PUT", "partNumber=1") ? upload.pass() : Proxy.Fault.NONE);
        run("ALTER TABLE t SET ('disable_auto_compaction' = 'false')");
        load(1);
        upload.reached.await();

        load(2);
        run("ALTER TABLE t SET ('disable_auto_compaction' = 'true')", "ADMIN PUBLISH");
        try (Connection replica = DriverManager.getConnection(replica(store))) {
            assertThat(Sql.query(replica, SUMS).lines()).isEqualTo(lines(SUMS));
            Thread.sleep(3000); // Checkpoints and sweeps pass the upload by.
            upload.opened.countDown();
            await(() -> Collections.disjoint(store.segments(), inputs));
            assertThat(proxy.requests())
                    .filteredOn(request -> request.is("PUT", "partNumber=1"))
                    .hasSize(1);
            Sql.execute(replica, "SYNC");
            Sql.execute(replica, "ADMIN CHECK TABLE t");
            assertThat(Sql.query(replica, SUMS).lines()).isEqualTo(lines(SUMS));
        }
    }

    /** Holds requests back until it is opened. */
    private static final class Gate {
        final CountDownLatch reached = new CountDownLatch(1);
        final CountDownLatch opened = new CountDownLatch(1);

        Proxy.Fault pass() {
            reached.countDown();
            Uninterruptibles.awaitUninterruptibly(opened);
            return Proxy.Fault.NONE;
        }
    }
}
