package io.dorislite.tck.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.remote.Server;
import io.dorislite.tck.engine.Sql;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Seeing what a database does, and limiting it. */
@Timeout(120)
class MonitoringTest {
    private static final String ENDLESS = "SELECT sum(number % 7) FROM numbers('number' = '1000000000000000')";

    @TempDir
    Path directory;

    private Connection open(String options) throws SQLException {
        return DriverManager.getConnection("jdbc:doris-lite:" + directory + options);
    }

    private static List<String> lines(Connection connection, String sql) throws SQLException {
        return Sql.query(connection, sql).lines();
    }

    @Test
    void aRunawayQueryIsFoundAndKilled() throws Exception {
        try (Connection runaway = open("");
                Connection watcher = open("")) {
            FutureTask<List<String>> query = new FutureTask<>(() -> lines(runaway, ENDLESS));
            new Thread(query).start();
            String listing =
                    "SELECT %s FROM information_schema.queries WHERE state = '%s' AND statement LIKE 'SELECT sum%%'";
            List<String> ids = List.of();
            while (ids.isEmpty()) {
                ids = lines(watcher, listing.formatted("connection_id", "RUNNING"));
            }
            Sql.execute(watcher, "KILL QUERY " + ids.get(0));

            assertThatThrownBy(query::get).hasMessageContaining("cancel");
            assertThat(lines(watcher, listing.formatted("error", "FAILED"))).containsExactly("CANCELLED");
        }
    }

    @Test
    void recentStatementsHaveTheirViewsAndNoSecrets() throws SQLException {
        try (Connection db = open("")) {
            Sql.execute(db, "CREATE TABLE t AS SELECT number % 3 k FROM numbers('number' = '1000')");
            Sql.execute(db, "CREATE MATERIALIZED VIEW by_k AS SELECT k, count(*) FROM t GROUP BY k");
            lines(db, "SELECT k, count(*) FROM t GROUP BY k");
            Sql.execute(db, "CREATE USER ada IDENTIFIED BY 'hunter2'");

            assertThat(
                            lines(
                                    db,
                                    "SELECT state, rows_read, views FROM information_schema.queries WHERE statement LIKE 'SELECT k%'"))
                    .containsExactly("FINISHED\t3\tby_k");
            assertThat(lines(db, "SELECT statement FROM information_schema.queries"))
                    .anyMatch(sql -> sql.startsWith("CREATE USER"))
                    .noneMatch(sql -> sql.contains("hunter2"));
            assertThat(lines(db, "SELECT object, value FROM information_schema.metrics WHERE name = 'view_hits_total'"))
                    .containsExactly("main.t.by_k\t1");
        }
    }

    @Test
    void aStatementSpillsOrFailsAtItsOwnMemoryLimit() throws SQLException {
        try (Connection db = open(";memory_limit=256MB;exec_mem_limit=8MB")) {
            String numbers = " FROM numbers('number' = '2000000')";
            assertThat(lines(db, "SELECT count(*) FROM (SELECT DISTINCT number * 1000003" + numbers + ") d"))
                    .containsExactly("2000000");
            assertThat(
                            lines(
                                    db,
                                    "SELECT peak_bytes <= 8 * 1024 * 1024 AND spilled_bytes > 0 FROM information_schema.queries WHERE state = 'FINISHED'"))
                    .containsExactly("1");
            assertThatThrownBy(() -> lines(db, "SELECT size(collect_list(number))" + numbers))
                    .hasMessageContaining("raise exec_mem_limit");
        }
    }

    @Test
    void onlyAnAdministratorLoosensALimit() throws SQLException {
        try (Server server = Server.of(directory + ";query_timeout=1").port(0).start();
                Connection admin = DriverManager.getConnection(server.url(), "admin", server.password())) {
            Sql.execute(admin, "CREATE USER ada IDENTIFIED BY 'secret'");
            Sql.execute(admin, "SET GLOBAL exec_mem_limit = '16MB'");
            try (Connection ada = DriverManager.getConnection(server.url(), "ada", "secret")) {
                assertThatThrownBy(() -> Sql.execute(ada, "SET GLOBAL query_timeout = 0"))
                        .hasMessageContaining("Access denied");
                Sql.execute(ada, "SET query_timeout = 0");
                assertThatThrownBy(() -> lines(ada, ENDLESS)).isInstanceOf(SQLTimeoutException.class);
            }
            Sql.execute(admin, "SET GLOBAL query_timeout = 0");
            try (Connection ada = DriverManager.getConnection(server.url(), "ada", "secret")) {
                assertThat(lines(ada, "SELECT @@exec_mem_limit, @@query_timeout"))
                        .containsExactly("16777216\t0");
                assertThat(lines(ada, "SELECT DISTINCT user FROM information_schema.queries"))
                        .containsExactly("ada");
                assertThat(lines(ada, "SELECT * FROM information_schema.metrics"))
                        .isEmpty();
            }
        }
    }

    @Test
    void theMetricsAreAnMBeanAndAPrometheusPage() throws Exception {
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName name = new ObjectName("io.dorislite:type=Database,name="
                + ObjectName.quote(directory.toRealPath().toString()));
        try (Connection db = open(";jmx=true;memory_limit=64MB");
                Server server = Server.of(directory.toString())
                        .port(0)
                        .streamLoadPort(0)
                        .start()) {
            Sql.execute(db, "CREATE TABLE `a\"b` (k INT)");

            assertThat(beans.getAttribute(name, "memory_limit_bytes")).isEqualTo(64L << 20);
            assertThat(new StreamLoadClient(server.streamLoadPort(), "admin", server.password())
                            .send("GET", "/metrics", new byte[0]))
                    .contains(
                            "# TYPE doris_lite_statements_total counter\n",
                            "doris_lite_table_bytes{object=\"main.a\\\"b\"} 0\n");
        }
        assertThat(beans.isRegistered(name)).isFalse();
    }

    @Test
    void aTimeLimitCoversEveryStatementThatRunsAQuery() throws SQLException {
        String endless = "SELECT max(crc32(number)) n FROM numbers('number' = '1000000000000')";
        try (Connection db = open(";insert_timeout=1")) {
            Sql.execute(db, "SET max_execution_time = 20");
            for (String sql : List.of(
                    "CREATE TABLE t AS " + endless,
                    "COPY (" + endless + ") TO " + Sql.quoteForDoris(directory + "/out.csv"),
                    "SET @n = (" + endless + ")")) {
                assertThatThrownBy(() -> Sql.execute(db, sql)).isInstanceOf(SQLTimeoutException.class);
            }
        }
    }

    @Test
    void aSlowStatementIsLogged() throws SQLException {
        List<String> logged = new CopyOnWriteArrayList<>(); // Other tests' slow statements are logged too.
        Logger logger = Logger.getLogger("io.dorislite.slow");
        logger.setLevel(Level.WARNING); // Tests that run meanwhile may switch its parent off.
        logger.setFilter(record -> !logged.add(record.getMessage()));
        try (Connection db = open(";slow_query_millis=1")) {
            lines(db, "SELECT\nsum(number % 7) FROM numbers('number' = '20000000')");
        } finally {
            logger.setFilter(null);
        }
        assertThat(logged)
                .filteredOn(line -> line.contains("sql=SELECT sum(number % 7)"))
                .hasSize(1);
    }
}
