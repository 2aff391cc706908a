package io.dorislite.tck.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.tck.OutsideClients;
import io.dorislite.tck.engine.ServerProcess;
import io.dorislite.tck.engine.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** External catalogs over real servers. Each case is a column's type, a value of it, and that value's text in a copy of the table. */
@OutsideClients
@Timeout(300)
class ServerCatalogsTest {
    private static final String POSTGRES = """
            boolean | true | 1
            smallint | -32768 | -32768
            bigint | 9223372036854775807 | 9223372036854775807
            real | 16777216 | 16777216
            double precision | 0.30000000000000004 | 0.30000000000000004
            numeric(38, 10) | 1234567890123456789012345678.0123456789 | 1234567890123456789012345678.0123456789
            numeric | 0.1234567890123456789012345678901234567891 | 0.1234567890123456789012345678901234567891
            varchar(3) | '😀😀😀' | 😀😀😀
            char(2) | 'éé' | éé
            text | 'a''b\\' | a'b\\
            uuid | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            jsonb | '{"b": [1, null], "a": "é"}' | {"a":"é","b":[1,null]}
            bytea | '\\x00ff' | 00FF
            date | '1582-10-10' | 1582-10-10
            time | '23:59:59.999999' | 23:59:59.999999
            timestamp | '2024-03-31 02:30:00.000001' | 2024-03-31 02:30:00.000001
            timestamptz(3) | '1850-01-01 00:30:00.5+01' | 1849-12-31 23:30:00.500+00:00
            interval | '1 day 2 hours' | 1 day 02:00:00
            inet | '192.0.2.1/24' | 192.0.2.1/24
            bit(3) | B'101' | 101
            integer[] | '{1,NULL}' | [1, null]
            boolean[] | '{t,f}' | [1, 0]
            text[] | '{"a,b",NULL,"NULL"}' | ["a,b", null, "NULL"]
            timestamptz[] | '{"2024-01-01 01:00+01"}' | ["2024-01-01 00:00:00.000000+00:00"]""";

    private static final String MYSQL = """
            tinyint(1) | 7 | 7
            tinyint unsigned | 255 | 255
            int unsigned | 4294967295 | 4294967295
            bigint unsigned | 18446744073709551615 | 18446744073709551615
            float | 16777216 | 16777216
            decimal(65, 2) | 1.5 | 1.50
            year | 2024 | 2024
            varchar(3) | '😀😀😀' | 😀😀😀
            enum('a', 'b') | 'b' | b
            varbinary(2) | x'00ff' | 00FF
            time(6) | '-100:00:00.000005' | -100:00:00.000005
            datetime(6) | '2024-03-31 02:30:00.000001' | 2024-03-31 02:30:00.000001
            timestamp null | from_unixtime(86400) | 1970-01-02 00:00:00+00:00""";

    @TempDir
    Path directory;

    @Test
    void postgres() throws Exception {
        try (ServerProcess server = ServerProcess.postgres(directory);
                Connection remote = server.connect();
                Connection local = withCatalog(server.url())) {
            Sql.execute(remote, "CREATE SCHEMA shop");
            fill(remote, POSTGRES);
            checkCopy(local, POSTGRES);

            Sql.execute(remote, "CREATE TABLE shop.odd AS SELECT DATE 'infinity' d, ARRAY[ARRAY['a']] a");
            assertThatThrownBy(() -> Sql.query(local, "SELECT d FROM c.shop.odd"))
                    .hasMessageContaining("infinity");
            assertThatThrownBy(() -> Sql.query(local, "SELECT a FROM c.shop.odd"))
                    .hasMessageContaining("several dimensions");
            Sql.execute(remote, "CREATE VIEW shop.endless AS SELECT generate_series(1, 1000000000000) n");
            assertThat(Sql.query(local, "SELECT n FROM c.shop.endless LIMIT 2").lines())
                    .containsExactly("1", "2");
        }
    }

    @Test
    void mariadbThroughBothDrivers() throws Exception {
        try (ServerProcess server = ServerProcess.mariadb(directory);
                Connection remote = server.connect()) {
            Sql.execute(remote, "CREATE DATABASE shop");
            fill(remote, MYSQL);
            for (String url : List.of(
                    server.url(), server.url().replace("mariadb", "mysql").replace("disable", "DISABLED"))) {
                try (Connection local = withCatalog(url)) {
                    checkCopy(local, MYSQL);
                }
            }
        }
    }

    private static Connection withCatalog(String url) throws SQLException {
        Connection local = DriverManager.getConnection("jdbc:doris-lite:mem:" + UUID.randomUUID());
        Sql.execute(local, "SET time_zone = 'UTC'");
        Sql.execute(
                local,
                "CREATE CATALOG c PROPERTIES ('type' = 'jdbc', 'jdbc_url' = '" + url + "', 'user' = '"
                        + ServerProcess.USER + "')");
        return local;
    }

    private static List<String> part(String cases, int place) {
        return cases.lines().map(line -> line.split(" \\| ", -1)[place]).toList();
    }

    private static void fill(Connection remote, String cases) throws SQLException {
        StringBuilder columns = new StringBuilder("id int");
        List<String> types = part(cases, 0);
        for (int place = 0; place < types.size(); place++) {
            columns.append(", c").append(place).append(' ').append(types.get(place));
        }
        Sql.execute(remote, "CREATE TABLE shop.every (" + columns + ")");
        Sql.execute(remote, "INSERT INTO shop.every VALUES (1, " + String.join(", ", part(cases, 1)) + ")");
        Sql.execute(remote, "INSERT INTO shop.every (id) VALUES (2)");
    }

    private static void checkCopy(Connection local, String cases) throws SQLException {
        Sql.execute(local, "CREATE TABLE copy AS SELECT * FROM c.shop.every");
        List<String> texts = part(cases, 2);
        SoftAssertions softly = new SoftAssertions();
        for (int place = 0; place < texts.size(); place++) {
            String column = "c" + place;
            String type = part(cases, 0).get(place);
            String text = type.matches("bytea|varbinary.*") ? "hex(" + column + ")" : "CAST(" + column + " AS STRING)";
            softly.assertThat(Sql.query(local, "SELECT " + text + " FROM copy ORDER BY id")
                            .lines())
                    .as(type)
                    .containsExactly(texts.get(place), "NULL");
            if (!type.matches(".*\\[]|jsonb|bytea|varbinary.*")) {
                String filter = " WHERE " + column + " = " + Sql.quoteForDoris(texts.get(place));
                softly.assertThat(Sql.query(local, "SELECT id FROM c.shop.every" + filter)
                                .lines())
                        .as(type)
                        .containsExactly("1");
            }
        }
        softly.assertAll();
    }
}
