package io.dorislite.tck.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.remote.Server;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Publishing to a folder, replicas of it, and restores from it. Where times matter, the clock is stopped. */
@Timeout(120)
class PublishingTest {
    private static final String CREATE = "CREATE TABLE t (k INT, s STRING) UNIQUE KEY(k)"
            + " PROPERTIES ('compression' = 'NO_COMPRESSION', 'disable_auto_compaction' = 'true')";
    private static final String KEYS = "SELECT k FROM t ORDER BY k";

    @TempDir
    Path folder;

    private Path published;

    @BeforeEach
    void chooseLocation() {
        published = folder.resolve("published");
    }

    /** The name may have options after it. */
    private Connection open(String name) throws SQLException {
        return DriverManager.getConnection("jdbc:doris-lite:" + folder + "/" + name + ";time_zone=UTC");
    }

    private Connection publisher(String name) throws SQLException {
        return open(name + ";publish=" + published);
    }

    private Connection replica(String options) throws SQLException {
        return DriverManager.getConnection("jdbc:doris-lite:replica:" + published + options);
    }

    private static void run(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            Sql.execute(connection, sql);
        }
    }

    private static List<String> lines(Connection connection, String sql) throws SQLException {
        return Sql.query(connection, sql).lines();
    }

    /** Opens the database at a time, runs statements, and publishes. */
    private void at(String time, String... statements) throws SQLException {
        try (Connection db = publisher("db;clock=" + time)) {
            run(db, statements);
            run(db, "ADMIN PUBLISH");
        }
    }

    private List<String> restoredKeys(String asOf) throws SQLException {
        try (Connection any = DriverManager.getConnection("jdbc:doris-lite:mem:;time_zone=UTC")) {
            run(
                    any,
                    "RESTORE DATABASE FROM " + Sql.quoteForDoris(published.toString()) + asOf + " TO "
                            + Sql.quoteForDoris(folder.resolve("restored").toString()));
        }
        try (Connection restored = open("restored")) {
            run(restored, "ADMIN CHECK TABLE t");
            return lines(restored, KEYS);
        } finally {
            Scratch.delete(folder.resolve("restored"));
        }
    }

    private static List<Path> files(Path directory, String prefix) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .sorted()
                    .toList();
        }
    }

    private List<Path> holding(String text) throws IOException {
        List<Path> found = new ArrayList<>();
        for (Path file : files(published, "")) {
            if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
                found.add(file.getFileName());
            }
        }
        return found;
    }

    private void copy(String from, String to) throws IOException {
        Path target = Files.createDirectory(folder.resolve(to));
        for (Path file : files(folder.resolve(from), "")) {
            if (!file.endsWith("lock")) { // Opening it would release this process's lock.
                Files.copy(file, target.resolve(file.getFileName()));
            }
        }
    }

    @Test
    void aReplicaFollowsByItselfWithViewsAndKeepsATransactionsSnapshot() throws Exception {
        String total = "SELECT s, count(*) FROM t GROUP BY s";
        try (Connection db = publisher("db")) {
            run(db, CREATE, "CREATE MATERIALIZED VIEW by_s AS " + total, "INSERT INTO t VALUES (1, 'a')");
            run(db, "CREATE TEMPORARY TABLE scratch (n INT)", "ADMIN PUBLISH");
            try (Connection replica = replica("");
                    Connection earlier = replica("")) {
                run(earlier, "BEGIN");
                assertThat(Sql.scans(replica, total)).containsExactly(new Sql.Scan("t", "by_s"));
                assertThat(lines(replica, "SHOW TABLES")).isEqualTo(lines(earlier, "SHOW TABLES"));

                run(db, "INSERT INTO t VALUES (1, 'b'), (2, 'b')", "ADMIN COMPACT TABLE t");
                while (!lines(replica, total).equals(List.of("b\t2"))) {
                    Thread.sleep(20);
                }
                assertThat(lines(earlier, total)).containsExactly("a\t1");
                assertThat(replica.isReadOnly()).isTrue();
                for (String write : List.of("INSERT INTO t VALUES (3, 'c')", "DROP TABLE t", "ADMIN PUBLISH")) {
                    assertThatThrownBy(() -> run(replica, write)).hasMessageContaining("A replica is read-only");
                }
            }
        }
    }

    @Test
    void aPartitionThatIsDroppedAndRecoveredBetweenTwoEntriesTakesItsNewPlace() throws Exception {
        try (Connection db = publisher("db")) {
            run(
                    db,
                    "CREATE TABLE t (k INT) PARTITION BY LIST (k) (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2))");
            run(db, "INSERT INTO t VALUES (1), (2)", "ADMIN PUBLISH");
            run(db, "ALTER TABLE t DROP PARTITION a", "RECOVER PARTITION a FROM t", "ADMIN PUBLISH");
            try (Connection replica = replica("")) {
                assertThat(lines(replica, "SHOW CREATE TABLE t")).isEqualTo(lines(db, "SHOW CREATE TABLE t"));
                assertThat(lines(replica, KEYS)).containsExactly("1", "2");
            }
        }
    }

    @Test
    void aReplicaFollowsCatalogsAndJobs() throws Exception {
        List<String> listings = List.of("SHOW CATALOGS", "SELECT Name, Status FROM jobs('type' = 'insert')");
        try (Connection db = publisher("db")) {
            run(db, CREATE, "ADMIN PUBLISH");
            try (Connection replica = replica("")) {
                for (String change : List.of(
                        "CREATE CATALOG c PROPERTIES ('type' = 'jdbc', 'jdbc_url' = 'jdbc:none:', 'test_connection' = 'false')",
                        "CREATE JOB j ON SCHEDULE AT '2200-01-01' DO INSERT INTO t VALUES (1, 'a')",
                        "CREATE TABLE other (n INT)",
                        "DROP CATALOG c",
                        "DROP JOB WHERE jobName = 'j'")) {
                    run(db, change, "ADMIN PUBLISH");
                    run(replica, "SYNC");
                    for (String listing : listings) {
                        assertThat(lines(replica, listing)).as(change).isEqualTo(lines(db, listing));
                    }
                }
            }
        }
    }

    @Test
    void aFileThatIsNamedLikeTheHeadIsNotReplaced() throws Exception {
        Path other = Files.writeString(Files.createDirectory(published).resolve("head"), "someone's notes");
        assertThatThrownBy(() -> publisher("db")).hasMessageContaining("not that of a publication");
        assertThat(other).hasContent("someone's notes");
    }

    @Test
    void aServedReplicaEnforcesTheGrantsAndShowsItsLag() throws Exception {
        try (Connection db = publisher("db;clock=2025-01-01T00:00:00Z")) {
            run(db, CREATE, "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "CREATE USER ada IDENTIFIED BY 'secret'");
            run(
                    db,
                    "GRANT SELECT ON main.t TO ada",
                    "CREATE ROW POLICY p ON main.t AS RESTRICTIVE TO ada USING (k = 2)");
            run(db, "ADMIN PUBLISH");
            assertThat(lines(db, "SHOW PUBLICATION").get(0)).matches("PUBLISHER\t.*published\t\\d+\t2025.*\t0\tNULL");
            String target = "replica:" + published + ";clock=2025-01-01T00:00:07Z";
            assertThatThrownBy(() -> Server.of(target).port(0).files(folder).start())
                    .hasMessageContaining("what is published");
            try (Server server = Server.of(target).port(0).start();
                    Connection ada = DriverManager.getConnection(server.url(), "ada", "secret");
                    Connection admin = DriverManager.getConnection(server.url(), "admin", server.password())) {
                assertThat(lines(ada, KEYS)).containsExactly("2");
                assertThat(lines(ada, "SHOW PUBLICATION").get(0)).matches("REPLICA\tNULL\t\\d+\t.*\t7000\tNULL");
                assertThat(lines(admin, "SELECT * FROM information_schema.metrics"))
                        .anyMatch(line -> line.matches("replica_lag_milliseconds\t.*7000"));

                run(db, "REVOKE SELECT ON main.t FROM ada", "ADMIN PUBLISH");
                run(ada, "SYNC");
                assertThatThrownBy(() -> lines(ada, KEYS)).hasMessageContaining("Access denied");
            }
        }
    }

    @Test
    void aRestoreGivesTheNewestStateOrAnEarlierOneThatIsKept() throws Exception {
        at("2025-01-01 10:00", CREATE, "INSERT INTO t VALUES (1, 'a')");
        at("2025-01-01 12:00", "INSERT INTO t VALUES (2, 'b')");
        at("2025-01-02 11:00", "DELETE FROM t WHERE k = 1");
        assertThat(restoredKeys(" AS OF '2025-01-01 11:59:59'")).containsExactly("1");
        assertThat(restoredKeys(" AS OF TIMESTAMP '2025-01-01 11:00:00' + INTERVAL 1 HOUR"))
                .containsExactly("1", "2");

        at("2025-01-02 12:30");
        Scratch.delete(folder.resolve("db"));
        assertThat(restoredKeys("")).containsExactly("2");
        assertThat(restoredKeys(" AS OF '2025-01-01 12:30:00'")).containsExactly("1", "2");
        assertThatThrownBy(() -> restoredKeys(" AS OF '2025-01-01 11:59:59'"))
                .hasMessageContaining("the oldest that it keeps is of 2025-01-01T12:00:00Z");
        assertThatThrownBy(() -> restoredKeys(" AS OF NULL")).hasMessageContaining("AS OF needs a date and time");
    }

    @Test
    void erasedRowsLeaveOnceTheRetentionHasPassed() throws Exception {
        at(
                "2025-01-01",
                CREATE,
                "CREATE TABLE other PROPERTIES ('compression' = 'NO_COMPRESSION') AS SELECT repeat('x', 300000) AS s",
                "INSERT INTO t VALUES (1, 'forget-me, in a pack'), (2, 'kept')",
                "INSERT INTO t VALUES (3, concat('forget-me, in an object', repeat('y', 1100000)))");
        at("2025-01-02", "INSERT INTO t VALUES (4, 'forget-me, in an entry')", "ADMIN PUBLISH");
        at("2025-01-03", "DELETE FROM t WHERE k <> 2", "ADMIN COMPACT TABLE t");
        at("2025-01-03 01:00");
        assertThat(holding("forget-me")).isNotEmpty();

        at("2025-01-04 01:00");
        assertThat(holding("forget-me")).isEmpty();
        assertThat(holding("kept")).hasSize(1);
        assertThat(restoredKeys("")).containsExactly("2");
    }

    @Test
    void reopeningUploadsOnlyWhatIsMissing() throws Exception {
        at("2025-01-01", CREATE, "INSERT INTO t VALUES (1, repeat('y', 1100000))");
        try (Connection replica = replica("")) {
            try (Connection unpublished = open("db")) {
                run(unpublished, "INSERT INTO t VALUES (2, 'b')");
                assertThatThrownBy(() -> run(unpublished, "ADMIN PUBLISH")).hasMessageContaining("does not publish");
                assertThatThrownBy(() -> publisher("db")).hasMessageContaining("already open");
            }
            try (Connection db = publisher("db")) {
                run(db, "INSERT INTO t VALUES (3, 'closing publishes this')");
            }
            run(replica, "SYNC");
            assertThat(lines(replica, KEYS)).containsExactly("1", "2", "3");
        }
        assertThat(holding("yyyyyyyy")).hasSize(1);

        Files.delete(published.resolve(holding("yyyyyyyy").get(0)));
        assertThatThrownBy(() -> restoredKeys("")).hasMessageContaining("it is missing");
        at("2025-01-01");
        assertThat(restoredKeys("")).containsExactly("1", "2", "3");
    }

    @Test
    void onlyOneDirectoryMayPublish() throws Exception {
        String refusal = "another database publishes there";
        try (Connection db = publisher("db")) {
            run(db, CREATE, "INSERT INTO t VALUES (1, 'a')", "ADMIN PUBLISH");
            copy("db", "early");
            assertThatThrownBy(() -> publisher("other")).hasMessageContaining(refusal);
            assertThatThrownBy(() -> publisher("early")).hasMessageContaining(refusal);
            run(db, "INSERT INTO t VALUES (2, 'b')");
        }
        assertThatThrownBy(() -> publisher("other")).hasMessageContaining(refusal);
        assertThatThrownBy(() -> publisher("early")).hasMessageContaining(refusal);

        copy("db", "moved");
        try (Connection moved = publisher("moved")) {
            run(moved, "INSERT INTO t VALUES (3, 'c')");
        }
        assertThatThrownBy(() -> publisher("db")).hasMessageContaining(refusal);
        assertThat(restoredKeys("")).containsExactly("1", "2", "3");
    }

    @Test
    void commitsGoOnWhileTheFolderIsUnusableAndAreThenPublished() throws Exception {
        try (Connection db = publisher("db")) {
            run(db, CREATE, "ADMIN PUBLISH");
            Path obstacle = published.resolve("head.new");
            // The publisher's own file has this name for a moment in each second.
            while (!obstacle.resolve("full").toFile().mkdirs()) {
                Thread.sleep(1);
            }
            run(db, "INSERT INTO t VALUES (1, 'a')");
            assertThatThrownBy(() -> run(db, "ADMIN PUBLISH")).hasMessageContaining("Cannot write");
            assertThat(lines(db, "SHOW PUBLICATION").get(0)).contains("Cannot write");
            run(db, "INSERT INTO t VALUES (2, 'b')");

            Scratch.delete(obstacle);
            run(db, "ADMIN PUBLISH");
            assertThat(restoredKeys("")).containsExactly("1", "2");
        }
    }

    @Test
    void aLostOrDamagedEntryIsAnErrorAndALostHeadIsNot() throws Exception {
        at("2025-01-01", CREATE, "ADMIN PUBLISH", "INSERT INTO t VALUES (1, 'in-an-entry')");
        Files.write(published.resolve("head"), new byte[2]);
        assertThat(restoredKeys("")).containsExactly("1");
        Files.delete(published.resolve("head"));
        assertThat(restoredKeys("")).containsExactly("1");

        Path entry = published.resolve(holding("in-an-entry").get(0));
        byte[] bytes = Files.readAllBytes(entry);
        bytes[bytes.length / 2] ^= 1;
        Files.write(entry, bytes);
        assertThatThrownBy(() -> restoredKeys("")).hasMessageContaining(entry.toString());
        Files.delete(entry);
        assertThatThrownBy(() -> restoredKeys("")).hasMessageContaining(entry.toString());
        assertThatThrownBy(() -> replica("")).hasMessageContaining(entry.toString());

        at("2025-01-02");
        assertThat(restoredKeys("")).containsExactly("1");
    }

    @Test
    void aReplicaKeepsItsStateUntilAnotherDatabaseTakesTheLocation() throws Exception {
        at("2025-01-01", CREATE, "INSERT INTO t VALUES (1, 'a')");
        try (Connection replica = replica("")) {
            assertThat(lines(replica, KEYS)).containsExactly("1");
            Scratch.delete(published);
            Scratch.delete(folder.resolve("db"));
            assertThatThrownBy(() -> run(replica, "SYNC")).hasMessageContaining("no longer holds a database");
            assertThat(lines(replica, KEYS)).containsExactly("1");

            at("2025-01-01", CREATE, "INSERT INTO t VALUES (2, 'b')");
            run(replica, "SYNC");
            assertThat(lines(replica, KEYS)).containsExactly("2");
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void filesAreTheOwnersUntilTheFolderIsOpenedToOthers() throws Exception {
        at("2025-01-01", CREATE);
        assertThat(Files.getPosixFilePermissions(published)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        for (Path file : files(published, "")) {
            assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        }
        at("2025-01-01", "INSERT INTO t VALUES (1, 'a')");
        for (Path file : files(published, "")) {
            assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
        }
    }

    @Test
    void wrongOptionsAreRefused() {
        assertThatThrownBy(() -> replica("")).hasMessageContaining("No database has been published");
        assertThatThrownBy(() -> replica(";publish=" + folder)).hasMessageContaining("A replica cannot publish");
        assertThatThrownBy(() -> replica(";share=true")).hasMessageContaining("need a directory");
        for (String location : List.of("", "s3://", "s3:///folder")) {
            assertThatThrownBy(() -> open("db;publish=" + location)).hasMessageContaining("need a folder");
        }
        assertThatThrownBy(() -> open("db;publish=" + folder + "/db/inside")).hasMessageContaining("inside");
        assertThatThrownBy(() -> open("db;publish_retention_seconds=5")).hasMessageContaining("needs the option");
        assertThatThrownBy(() -> publisher("db;publish_retention_seconds=0")).hasMessageContaining("from 1 to");
        assertThatThrownBy(() -> publisher("db;s3.region=eu-west-1")).hasMessageContaining("applies only");
        assertThat(published).doesNotExist();
    }
}
