package io.dorislite.tck.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.remote.Server;
import io.dorislite.tck.engine.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The runs of scheduled jobs. Most tests stop the clock, and move it by opening the database again. */
@Timeout(120)
class JobsTest {
    private static final String TASKS = "tasks('type' = 'insert')";
    private static final String JOBS = "jobs('type' = 'insert')";
    private static final String RUNNING_JOBS = "SELECT Host FROM processlist() WHERE Info LIKE 'INSERT%'";
    private static final String ENDLESS =
            "INSERT INTO t SELECT max(crc32(number)) FROM numbers('number' = '1000000000000')";

    @TempDir
    Path directory;

    @Test
    void aRecurringJobPollsAnotherDatabase() throws Exception {
        try (Connection remote = DriverManager.getConnection("jdbc:h2:mem:polled");
                Connection db = open("db", "")) {
            Sql.execute(remote, "CREATE TABLE orders AS SELECT 1 id");
            run(
                    db,
                    "CREATE CATALOG c PROPERTIES ('type' = 'jdbc', 'jdbc_url' = 'jdbc:h2:mem:polled')",
                    "CREATE TABLE t (id INT)",
                    """
                    CREATE JOB poll ON SCHEDULE EVERY 1 SECOND STARTS CURRENT_TIMESTAMP DO INSERT INTO t
                    SELECT id FROM c.public.orders WHERE id > (SELECT coalesce(max(id), 0) FROM t)""");
            await(db, "SELECT id FROM t", "1");
            Sql.execute(remote, "INSERT INTO orders VALUES (2)");
            await(db, "SELECT id FROM t ORDER BY id", "1", "2");
        }
    }

    @Test
    void missedRunsAreSkippedButAOneTimeJobRunsLateAndOnce() throws Exception {
        try (Connection db = openAt("2030-01-01")) {
            run(
                    db,
                    "CREATE DATABASE shop",
                    "USE shop",
                    "SET time_zone = '+05:00'",
                    "CREATE TABLE t (job STRING, at DATETIME)",
                    "CREATE JOB hourly ON SCHEDULE EVERY 1 HOUR DO INSERT INTO t VALUES ('hourly', now())",
                    "CREATE JOB once ON SCHEDULE AT '2030-01-02 00:00:00' DO INSERT INTO t VALUES ('once', now())");
        }
        try (Connection db = open("db", ";read_only=true;clock=2030-01-03T00:00:00Z")) {
            assertThat(lines(db, "SELECT Status FROM " + JOBS)).containsExactly("RUNNING", "RUNNING");
        }
        try (Connection db = openAt("2030-01-04")) {
            await(db, "SELECT JobName, Status, LoadedRows FROM " + TASKS, "once\tSUCCESS\t1");
        }
        try (Connection db = openAt("2030-01-05")) {
            assertThat(lines(db, "SELECT Status FROM " + JOBS)).containsExactly("RUNNING", "FINISHED");
            assertThat(lines(db, "SELECT * FROM shop.t")).containsExactly("once\t2030-01-04 05:00:00");
        }
    }

    @Test
    void aRunningTaskIsStoppedByCancelPauseDropAndClosing() throws Exception {
        try (Connection db = openAt("2030-01-01")) {
            Sql.execute(db, "CREATE TABLE t (n BIGINT)");
            for (String stop : List.of("CANCEL TASK", "PAUSE JOB")) {
                String task = startEndless(db);
                Sql.execute(db, stop + " WHERE jobName = 'j'" + (stop.endsWith("TASK") ? " AND taskId = " + task : ""));
                assertThat(lines(db, "SELECT Status FROM " + TASKS)).containsExactly("CANCELED");
                Sql.execute(db, "DROP JOB WHERE jobName = 'j'");
            }
            startEndless(db);
            Sql.execute(db, "DROP JOB WHERE jobName = 'j'");
            assertThat(lines(db, "SELECT count(*) FROM processlist()")).containsExactly("1");
            startEndless(db);
        }
        // Another clock is refused while the database is open.
        try (Connection db = openAt("2030-01-02")) {
            assertThat(lines(db, "SELECT count(*) FROM t")).containsExactly("0");
        }
    }

    @Test
    void aOneTimeJobThatClosingCancelsRunsAtTheNextOpening() throws Exception {
        try (Connection db = openAt("2030-01-01")) {
            run(db, "CREATE TABLE t (n BIGINT)", "CREATE JOB j ON SCHEDULE AT CURRENT_TIMESTAMP DO " + ENDLESS);
            await(db, RUNNING_JOBS, "job j");
        }
        try (Connection db = openAt("2030-01-02")) {
            await(db, RUNNING_JOBS, "job j");
        }
    }

    private static String startEndless(Connection db) throws Exception {
        Sql.execute(db, "CREATE JOB j ON SCHEDULE EVERY 1 DAY STARTS CURRENT_TIMESTAMP DO " + ENDLESS);
        await(db, RUNNING_JOBS, "job j");
        return lines(db, "SELECT TaskId FROM " + TASKS).get(0);
    }

    @Test
    void aFailureIsListedAndCounted() throws Exception {
        try (Connection db = openAt("2030-01-01")) {
            run(
                    db,
                    "CREATE TABLE t (n TINYINT)",
                    "CREATE TABLE s AS SELECT 1000 n",
                    "CREATE JOB j ON SCHEDULE AT CURRENT_TIMESTAMP DO INSERT INTO t SELECT n FROM s");
            await(db, "SELECT Status, ErrorMsg LIKE '%1000%' FROM " + TASKS, "FAILED\t1");
            assertThat(lines(db, "SELECT Status, FailedTaskCount FROM " + JOBS)).containsExactly("FINISHED\t1");
            assertThat(lines(db, "SELECT value FROM information_schema.metrics WHERE name = 'job_failures_total'"))
                    .containsExactly("1");
        }
    }

    @Test
    void aBackupKeepsJobsAndAnImportPausesThem() throws Exception {
        String listing = "SELECT Name, RecurringStrategy, ExecuteSql, Comment FROM " + JOBS;
        List<String> jobs;
        try (Connection db = openAt("2030-01-01")) {
            run(
                    db,
                    "CREATE TABLE t (s STRING)",
                    "CREATE JOB `a;b` ON SCHEDULE EVERY 90 MINUTE ENDS '2130-01-01' COMMENT 'it''s' DO INSERT INTO t VALUES (';')",
                    "CREATE JOB once ON SCHEDULE AT '2030-06-01' DO INSERT INTO t VALUES ('once')",
                    "BACKUP DATABASE TO " + Sql.quoteForDoris(directory + "/backup"),
                    "EXPORT DATABASE TO " + Sql.quoteForDoris(directory + "/export"));
            jobs = lines(db, listing);
        }
        try (Connection backup = open("backup", "");
                Connection db = open("imported", ";clock=2031-01-01T00:00:00Z")) {
            assertThat(lines(backup, listing)).hasSize(2).isEqualTo(jobs);
            Sql.execute(db, "IMPORT DATABASE FROM " + Sql.quoteForDoris(directory + "/export"));
            assertThat(lines(db, listing)).isEqualTo(jobs);
            assertThat(lines(db, "SELECT Status FROM " + JOBS)).containsExactly("PAUSED", "PAUSED");
            Sql.execute(db, "RESUME JOB WHERE jobName = 'once'");
            await(db, "SELECT * FROM t", "once");
        }
    }

    @Test
    void aJobHasOnlyItsCreatorsRightsAndFiles() throws Exception {
        Path file = Files.writeString(directory.resolve("private.csv"), "n\n1\n");
        try (Server server = Server.of(directory + "/db;clock=2030-01-01T00:00:00Z")
                        .port(0)
                        .start();
                Connection admin = DriverManager.getConnection(server.url(), "admin", server.password())) {
            run(
                    admin,
                    "CREATE TABLE t (n INT)",
                    "CREATE VIEW v AS SELECT 0 n",
                    "CREATE USER ann IDENTIFIED BY 'a long password'",
                    "GRANT ADMIN_PRIV ON *.*.* TO ann",
                    "CREATE JOB reads_file ON SCHEDULE AT '2030-01-02' DO INSERT INTO t SELECT n FROM v");
            try (Connection ann = DriverManager.getConnection(server.url(), "ann", "a long password")) {
                Sql.execute(ann, "CREATE JOB anns ON SCHEDULE AT '2030-01-02' DO INSERT INTO t VALUES (2)");
                Sql.execute(admin, "REVOKE ADMIN_PRIV ON *.*.* FROM ann");
                assertThat(lines(ann, "SELECT * FROM " + JOBS)).isEmpty();
                assertThatThrownBy(() -> Sql.execute(ann, "DROP JOB WHERE jobName = 'anns'"))
                        .hasMessageContaining("ADMIN_PRIV");
            }
        }
        try (Connection db = openAt("2030-01-01")) {
            Sql.execute(db, "ALTER VIEW v AS SELECT n FROM " + Sql.quoteForDoris(file.toString()));
        }
        try (Connection db = openAt("2030-01-03")) {
            await(db, "SELECT User, Status FROM " + TASKS, "admin\tFAILED", "ann\tFAILED");
            assertThat(lines(db, "SELECT ErrorMsg FROM " + TASKS))
                    .satisfiesExactly(
                            error -> assertThat(error).contains("remote connection"),
                            error -> assertThat(error).contains("LOAD_PRIV"));
        }
    }

    private Connection openAt(String day) throws SQLException {
        return open("db", ";clock=" + day + "T00:00:00Z");
    }

    private Connection open(String name, String options) throws SQLException {
        return DriverManager.getConnection("jdbc:doris-lite:" + directory.resolve(name) + options);
    }

    private static void run(Connection db, String... statements) throws SQLException {
        for (String sql : statements) {
            Sql.execute(db, sql);
        }
    }

    private static List<String> lines(Connection db, String sql) throws SQLException {
        return Sql.query(db, sql).lines();
    }

    private static void await(Connection db, String sql, String... expected) throws Exception {
        for (int attempt = 0; attempt < 1500 && !lines(db, sql).equals(List.of(expected)); attempt++) {
            Thread.sleep(20);
        }
        assertThat(lines(db, sql)).containsExactly(expected);
    }
}
