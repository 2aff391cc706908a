package io.dorislite.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ConversionTest extends JdbcFixture {
    @Test
    void everyTypeReturnsWhatWasStored() throws SQLException {
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("BOOLEAN", true);
        values.put("TINYINT", -128);
        values.put("SMALLINT", 32767);
        values.put("INT", Integer.MIN_VALUE);
        values.put("BIGINT", Long.MAX_VALUE);
        values.put("LARGEINT", new BigDecimal(BigInteger.TWO.pow(126)));
        values.put("FLOAT", 0.1f);
        values.put("DOUBLE", 1e-300);
        values.put("DECIMAL(9,2)", new BigDecimal("-0.50"));
        values.put("DECIMAL(38,10)", new BigDecimal("1234567890123456789012345678.0123456789"));
        values.put("DATE", Date.valueOf("1500-02-28"));
        values.put("DATETIME(6)", Timestamp.valueOf("1969-12-31 23:59:59.999999"));
        values.put("CHAR(4)", "\uD83D\uDE00");
        values.put("STRING", "it's \\ ?");
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            run("DROP TABLE IF EXISTS t", "CREATE TABLE t (id INT, v " + entry.getKey() + ")");
            prepare("INSERT INTO t VALUES (1, ?), (2, ?)", entry.getValue(), null)
                    .execute();
            ResultSet rows = firstRow("SELECT v FROM t ORDER BY id");
            assertThat(rows.getObject(1)).as(entry.getKey()).isEqualTo(entry.getValue());
            assertThat(rows.getMetaData().getColumnClassName(1))
                    .isEqualTo(entry.getValue().getClass().getName());
            assertThat(rows.next()).isTrue();
            assertThat(rows.getObject(1, entry.getValue().getClass())).isNull();
            assertThat(rows.getLong(1)).isZero();
            assertThat(rows.wasNull()).isTrue();
        }
    }

    @Test
    void numbersConvertOrFailButNeverWrap() throws SQLException {
        ResultSet row = firstRow("SELECT 5000000000 AS big, -2.9 AS dec1, ' 42 ' AS txt, 'x' AS word, 1e300 AS dbl,"
                + " '1e999999999' AS huge, CAST('2024-01-02' AS DATE) AS dy, 'TRUE' AS yes");
        assertThat(List.of(row.getInt("dec1"), row.getInt("txt"), row.getObject("txt", int.class)))
                .containsExactly(-2, 42, 42);
        assertThat(row.getBoolean("yes") && row.getBoolean("dec1")).isTrue();
        assertThat(row.getDouble("big")).isEqualTo(5e9);
        assertThat(assertState("22003", () -> row.getInt("big")).getMessage()).contains("5000000000", "`big`");
        assertState("22003", () -> row.getLong("dbl"));
        assertState("22003", () -> row.getFloat("dbl"));
        assertState("22003", () -> row.getLong("huge"));
        assertState("22018", () -> row.getInt("word"));
        assertState("22018", () -> row.getBoolean("word"));
        assertState("22018", () -> row.getInt("dy"));
        assertState("22018", () -> row.getDate("big"));
        assertState("22018", () -> row.getObject("txt", List.class));
    }

    @Test
    void textIsDorisTextAndSketchesAreNull() throws SQLException {
        ResultSet rows =
                statement.executeQuery("SELECT TRUE AS a, CAST(1.5 AS DECIMAL(5,2)) AS b, CAST(3 AS DOUBLE) AS c,"
                        + " CAST('2024-03-10 02:30:00.5' AS DATETIME(3)) AS d, to_bitmap(1) AS e");
        assertThat(cells(rows, "a", "b", "c", "d", "e")).containsExactly("1 1.50 3 2024-03-10 02:30:00.500 null");
    }

    @Test
    void localTimesIgnoreZonesAndInstantsUseTheConnections() throws SQLException {
        LocalDateTime inGap = LocalDateTime.parse("2024-03-10T02:30:00.000001");
        Instant noon = Instant.parse("2024-06-01T12:00:00Z");
        run("SET time_zone = 'America/New_York'", "CREATE TABLE t (a DATETIME(6), b DATETIME, c DATE)");
        prepare("INSERT INTO t VALUES (?, ?, ?)", inGap, noon, LocalDate.of(1582, 10, 10))
                .execute();
        ResultSet row = firstRow("SELECT * FROM t WHERE b = ?", noon.atOffset(ZoneOffset.ofHours(9)));
        assertThat(row.getObject("a", LocalDateTime.class)).isEqualTo(inGap);
        assertThat(row.getString("b")).isEqualTo("2024-06-01 08:00:00");
        assertThat(row.getObject("b", Instant.class)).isEqualTo(noon);
        assertThat(row.getObject("c", LocalDate.class)).isEqualTo("1582-10-10");
    }

    @Test
    void calendarChoosesTheWallClock() throws SQLException {
        Calendar tokyo = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"), Locale.forLanguageTag("th-TH"));
        Timestamp moment = Timestamp.from(Instant.parse("2024-06-01T20:00:00.123456Z"));
        PreparedStatement query = prepare("SELECT ?");
        query.setTimestamp(1, moment, tokyo);
        ResultSet row = query.executeQuery();
        assertThat(row.next()).isTrue();
        assertThat(row.getString(1)).isEqualTo("2024-06-02 05:00:00.123456");
        assertThat(row.getTimestamp(1, tokyo)).isEqualTo(moment);
    }

    @Test
    void parametersKeepTheirDigitsAndCharacters() throws SQLException {
        UUID id = UUID.randomUUID();
        run("CREATE TABLE t (third DECIMAL(38,30), id VARCHAR(36), txt STRING)");
        PreparedStatement insert = prepare("INSERT INTO t VALUES (?, ?, ?)", new BigDecimal("0." + "3".repeat(50)), id);
        insert.setCharacterStream(3, new StringReader("abcdef"), 3);
        insert.execute();
        ResultSet row = firstRow("SELECT * FROM t");
        assertThat(row.getString("third")).isEqualTo("0." + "3".repeat(30));
        assertThat(row.getObject("id", UUID.class)).isEqualTo(id);
        assertThat(row.getString("txt")).isEqualTo("abc");
        assertThat(row.getClob("txt").getSubString(2, 2)).isEqualTo("bc");
        assertState("22018", () -> insert.setString(3, "\uD83D"));
        assertState("22018", () -> insert.setBytes(3, new byte[] {-1}));
        assertState("22007", () -> insert.setObject(3, LocalDate.MAX));
        assertState("42000", () -> insert.setObject(3, new Object()));
        assertState("07009", () -> insert.setInt(4, 1));
    }

    @Test
    void zonesAndEnumsAreText() throws SQLException {
        ResultSet row = firstRow(
                "SELECT convert_tz('2024-01-01 00:00:00', 'UTC', ?), ?", ZoneId.of("Asia/Kolkata"), DayOfWeek.MONDAY);
        assertThat(row.getString(1)).startsWith("2024-01-01 05:30:00");
        assertThat(row.getString(2)).isEqualTo("MONDAY");
    }

    @Test
    void columnsThatTurnOnAParameterAreUnknownUntilItRuns() throws SQLException {
        PreparedStatement query =
                prepare("SELECT percentile_approx(1, ?), date_trunc(DATE '2024-06-15', ?)", 0.5, "month");
        assertThat(query.getMetaData()).isNull();
        assertThat(query.executeQuery().next()).isTrue();
        assertThat(query.getMetaData().getColumnCount()).isEqualTo(2);
    }

    @Test
    void misuseOfAResultHasAState() throws SQLException {
        ResultSet rows = statement.executeQuery("SELECT 1 AS total");
        assertState("HY010", () -> rows.getInt(1));
        assertThat(rows.next()).isTrue();
        assertState("07009", () -> rows.getInt(2));
        assertState("07009", () -> rows.getMetaData().getColumnName(0));
        assertThat(assertState("42S22", () -> rows.getInt("totl")).getMessage()).contains("`total`");
        assertThat(rows.next()).isFalse();
        assertState("HY010", () -> rows.getInt(1));
    }
}
