package io.dorislite.tck.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.remote.Server;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An external catalog over H2, which needs no server. */
class H2CatalogTest {
    private static final String PASSWORD = "correct-horse";

    private final String remoteUrl = "jdbc:h2:mem:" + UUID.randomUUID();

    @TempDir
    Path directory;

    private Connection remote;
    private Connection local;

    @BeforeEach
    void createCatalog() throws SQLException {
        remote = DriverManager.getConnection(remoteUrl, "owner", PASSWORD);
        Sql.execute(remote, "CREATE SCHEMA shop");
        Sql.execute(
                remote,
                "CREATE TABLE shop.orders (id BIGINT PRIMARY KEY, placed DATE, price NUMERIC(9, 2), city VARCHAR_IGNORECASE(9), note VARCHAR(9))");
        Sql.execute(
                remote,
                "INSERT INTO shop.orders SELECT x, DATE '2024-01-01' + CAST(x / 100 AS INT), x / 4.0,"
                        + " CASE MOD(x, 3) WHEN 0 THEN 'Oslo' WHEN 1 THEN 'OSLO' END, CASE WHEN x = 7 THEN 'it''s' END FROM system_range(1, 5000)");
        local = open("db");
        Sql.execute(
                local,
                "CREATE CATALOG h2 PROPERTIES ('type' = 'jdbc', 'jdbc_url' = '" + remoteUrl
                        + "', 'user' = 'owner', 'password' = '" + PASSWORD + "')");
    }

    @AfterEach
    void close() throws SQLException {
        local.close();
        remote.close();
    }

    private Connection open(String name) throws SQLException {
        return DriverManager.getConnection("jdbc:doris-lite:" + directory.resolve(name));
    }

    private List<String> lines(String sql) throws SQLException {
        return Sql.query(local, sql).lines();
    }

    @Test
    void aFilterGivesTheRowsThatItGivesOnACopy() throws SQLException {
        Sql.execute(local, "CREATE TABLE copy AS SELECT * FROM h2.shop.orders");
        for (String filter : List.of(
                "id > 4990",
                "id NOT IN (1, 3) AND id < 6",
                "price BETWEEN 1.255 AND 2",
                "placed = '2024-01-02' OR id = 1",
                "placed < '0000-06-01'",
                "city = 'Oslo'",
                "city <> 'Oslo'",
                "city > 'P' OR city < 'Os'",
                "city IS NULL",
                "note = 'it''s'",
                "note IS NOT NULL OR id = 9",
                "NOT (id > 5 AND note IS NULL)",
                "id % 1000 = 0 OR id = 2",
                "note <=> NULL AND id < 9",
                "id > 1e30")) {
            String query = "SELECT count(*), sum(id) FROM %s WHERE " + filter.replace("%", "%%");
            assertThat(lines(query.formatted("h2.shop.orders"))).as(filter).isEqualTo(lines(query.formatted("copy")));
        }
    }

    @Test
    void columnsFiltersAndJoinKeysArePushedDown() throws SQLException {
        Sql.execute(
                local, "CREATE TABLE wanted AS SELECT CAST(number + 100 AS BIGINT) id FROM numbers('number' = '3')");
        Sql.execute(remote, "SET QUERY_STATISTICS TRUE");

        assertThat(lines("SELECT sum(price) FROM h2.shop.orders WHERE id <= 4 AND note IS NULL"))
                .containsExactly("2.5");
        assertThat(lines("SELECT sum(o.price) FROM h2.shop.orders o JOIN wanted USING (id)"))
                .containsExactly("75.75");

        String sent =
                "SELECT sql_statement, max_row_count FROM information_schema.query_statistics WHERE sql_statement LIKE 'SELECT \"%'";
        assertThat(Sql.query(remote, sent).lines())
                .hasSize(2)
                .allMatch(line -> !line.contains("CITY") && line.matches(".*\t[34]"));
    }

    @Test
    void typesArriveWhole() throws SQLException {
        Sql.execute(remote, """
                CREATE TABLE shop."odd ""name" AS SELECT TRUE b, CAST(0.1 AS REAL) f, CAST('ééé' AS VARCHAR(3)) v, CAST(1 AS NUMERIC(50, 2)) wide,
                TIMESTAMP '2024-02-29 01:02:03.123456789' nanos, CAST(TIMESTAMP WITH TIME ZONE '2024-01-01 00:30:00+01' AS TIMESTAMP(0) WITH TIME ZONE) tz,
                CAST('00000000-0000-0000-0000-0000000000ab' AS UUID) u, JSON '{"a": [1]}' j, ARRAY[1, NULL] a, TIME '01:02:03' t""");
        Sql.execute(local, "SET time_zone = 'UTC'");
        Sql.execute(local, "CREATE TABLE copy AS SELECT * FROM h2.shop.`odd \"name`");

        assertThat(
                        lines(
                                "SELECT concat_ws('|', b, f, v, wide, nanos, tz, u, CAST(j AS STRING), CAST(a AS STRING), t) FROM copy"))
                .containsExactly(
                        "1|0.1|ééé|1.00|2024-02-29 01:02:03.123456789|2023-12-31 23:30:00+00:00|00000000-0000-0000-0000-0000000000ab|{\"a\":[1]}|[1, null]|01:02:03");
    }

    @Test
    void bytesArriveAndAreCopiedUnchanged() throws SQLException {
        Sql.execute(remote, "CREATE TABLE shop.files AS SELECT X'00ff80' b");
        Sql.execute(local, "CREATE TABLE copy AS SELECT * FROM h2.shop.files");

        for (String table : List.of("h2.shop.files", "copy")) {
            try (Statement query = local.createStatement();
                    ResultSet rows = query.executeQuery("SELECT b FROM " + table + " WHERE b = X'00ff80'")) {
                assertThat(rows.next()).isTrue();
                assertThat(rows.getBytes(1)).containsExactly(0x00, 0xff, 0x80);
            }
        }
    }

    @Test
    void schemasAndTablesAreListedAndMistakesNamed() throws SQLException {
        assertThat(lines("SHOW DATABASES FROM h2")).contains("SHOP");
        assertThat(lines("SHOW TABLES FROM h2.shop")).containsExactly("ORDERS");
        assertThat(lines("DESC h2.shop.orders")).hasSize(5);
        assertThatThrownBy(() -> lines("SELECT * FROM h2.shop.order")).hasMessageContaining("did you mean `ORDERS`");
        assertThatThrownBy(() -> lines("SELECT * FROM h3.shop.orders")).hasMessageContaining("Unknown catalog `h3`");
        assertThatThrownBy(() -> Sql.execute(local, "DELETE FROM h2.shop.orders"))
                .hasMessageContaining("can only be read");
        assertThatThrownBy(
                        () -> Sql.execute(local, "CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM h2.shop.orders"))
                .hasMessageContaining("would never know");
        assertThatThrownBy(() -> Sql.execute(local, "ALTER CATALOG h2 SET PROPERTIES ('password' = 'wrong')"))
                .hasMessageContaining("Wrong user name or password");
        assertThatThrownBy(
                        () -> Sql.execute(local, "ALTER CATALOG h2 SET PROPERTIES ('jdbc_url' = 'jdbc:h2:mem:other')"))
                .hasMessageContaining("needs its password again");
        assertThat(lines("SELECT count(*) FROM h2.shop.orders")).containsExactly("5000");
    }

    @Test
    void aQueryThatWaitsForTheOtherDatabaseTimesOut() throws SQLException {
        Sql.execute(
                remote, "CREATE VIEW shop.endless AS SELECT x FROM system_range(1, 1000000000000) WHERE MOD(x, 2) = 5");

        assertThatThrownBy(() -> Sql.query(local, "SELECT * FROM h2.shop.endless", 1))
                .isInstanceOf(SQLTimeoutException.class);
    }

    @Test
    void thePasswordIsOnlyInItsPrivateFile() throws SQLException, IOException {
        Sql.execute(local, "CREATE VIEW recent AS SELECT id FROM h2.shop.orders WHERE id > 4998");
        Sql.execute(
                local,
                "BACKUP DATABASE TO "
                        + Sql.quoteForDoris(directory.resolve("backup").toString()));
        Sql.execute(
                local,
                "EXPORT DATABASE TO "
                        + Sql.quoteForDoris(directory.resolve("export").toString()));
        local.close();
        local = open("db");

        assertThat(lines("SELECT sum(id) FROM recent")).containsExactly("9999");
        assertThat(lines("SHOW CREATE CATALOG h2").get(0)).contains(remoteUrl).doesNotContain(PASSWORD);
        assertThat(filesWithPassword()).containsExactly(directory.resolve("db/catalog-secrets"));
        try (Connection restored = open("backup")) {
            assertThatThrownBy(() -> Sql.query(restored, "SELECT * FROM recent"))
                    .hasMessageContaining("needs its password again");
            Sql.execute(restored, "ALTER CATALOG h2 SET PROPERTIES ('password' = '" + PASSWORD + "')");
            assertThat(Sql.query(restored, "SELECT sum(id) FROM recent").lines())
                    .containsExactly("9999");
            Sql.execute(restored, "DROP CATALOG h2");
        }
        Sql.execute(local, "DROP CATALOG h2");
        assertThat(filesWithPassword()).isEmpty();
    }

    private List<Path> filesWithPassword() throws IOException {
        List<Path> holding = new ArrayList<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(each -> Files.isRegularFile(each) && !each.endsWith("lock"))
                    .toList()) {
                if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(PASSWORD)) {
                    holding.add(file);
                }
            }
        }
        return holding;
    }

    @Test
    void aServersClientCannotUseAUrlThatCouldRunCode() throws Exception {
        try (Server server = Server.of(directory.resolve("served").toString())
                        .port(0)
                        .start();
                Connection admin = DriverManager.getConnection(server.url(), "admin", server.password())) {
            for (String url : List.of(
                    remoteUrl,
                    "jdbc:doris-lite:mem:other",
                    "jdbc:postgresql://127.0.0.1/db?socketFactory=a.B",
                    "jdbc:mysql://(host=127.0.0.1,autoDeserialize=true)/db")) {
                assertThatThrownBy(() -> Sql.execute(
                                admin,
                                "CREATE CATALOG c PROPERTIES ('type' = 'jdbc', 'test_connection' = 'false', 'jdbc_url' = '"
                                        + url + "')"))
                        .hasMessageContaining("Over a server");
            }
        }
    }
}
