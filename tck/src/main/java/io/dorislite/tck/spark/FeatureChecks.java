package io.dorislite.tck.spark;

import io.dorislite.tck.s3.TestStore;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;

/** Goes once through each thing that the Spark guide promises. */
final class FeatureChecks {
    private FeatureChecks() {}

    static void catalog(Cluster cluster) throws SQLException {
        cluster.sql("CREATE NAMESPACE dl.`a b`");
        cluster.sql(
                "CREATE TABLE `a b`.`t_1` (`the day` DATE NOT NULL, shop STRING COMMENT 'it''s', n INT) PARTITIONED BY"
                        + " (months(`the day`)) COMMENT 'Sales' TBLPROPERTIES (unique_key = 'the day, shop', compression = 'zstd')");
        cluster.sql("INSERT INTO `a b`.t_1 VALUES (DATE '2025-01-05', 'x', 1), (DATE '2025-02-05', 'x', 2)");
        cluster.sql("CREATE TABLE `a b`.tx1 PARTITIONED BY (shop) AS SELECT shop, n FROM `a b`.T_1");
        Expect.rows(cluster.sql("SHOW TABLES IN `a b`"), "`a b`|t_1|false", "`a b`|tx1|false");
        Expect.rows(cluster.query("SELECT * FROM `a b`.tx1 ORDER BY n"), "x|1", "x|2");
        Expect.contains(cluster.query("SHOW CREATE TABLE `a b`.t_1").get(0), "UNIQUE KEY");
        Expect.contains(cluster.sql("DESCRIBE `a b`.t_1").toString(), "months(`the day`)");
        Expect.failure("TABLE_OR_VIEW_NOT_FOUND", () -> cluster.sql("SELECT * FROM `a b`.t"));
        Expect.failure("TABLE_OR_VIEW_ALREADY_EXISTS", () -> cluster.sql("CREATE TABLE `a b`.tx1 (k INT)"));
        Expect.failure("cannot have Spark's type BINARY", () -> cluster.sql("CREATE TABLE b (k BINARY)"));
        Expect.failure("SCHEMA_NOT_EMPTY", () -> cluster.sql("DROP NAMESPACE `a b`"));
        cluster.sql("DROP TABLE `a b`.tx1");
        Expect.rows(cluster.query("SHOW TABLES FROM `a b`"), "t_1");
        cluster.sql("DROP NAMESPACE `a b` CASCADE");
        Expect.rows(cluster.sql("SHOW NAMESPACES LIKE 'a*'"));
    }

    static void types(Cluster cluster) throws SQLException {
        cluster.execute(
                "CREATE TABLE t (k TINYINT, b BOOLEAN, si SMALLINT, i INT, l BIGINT, w LARGEINT, f FLOAT, d DOUBLE,"
                        + " m DECIMAL(9,2), mw DECIMAL(38,10), day DATE, dt DATETIME(3), tz TIMESTAMPTZ(6), c CHAR(4),"
                        + " s STRING, ip IPV4, j JSON, v VARIANT, a ARRAY<ARRAY<LARGEINT>>, mp MAP<STRING,DATETIME>,"
                        + " st STRUCT<x:INT, y:ARRAY<DECIMAL(20,1)>>) DUPLICATE KEY (k)",
                "INSERT INTO t VALUES (1, true, -2, 3, 4, -170141183460469231731687303715884105728, 1.5, 2.25, -3.10,"
                        + " 1234567890123456789012345678.0123456789, '0001-01-01', '2024-02-29 01:02:03.456',"
                        + " '2024-01-01 00:00:00.000001+02:00', 'é', 'a''b', '1.2.3.4', '{\"a\":[1]}', '{\"b\":\"c\"}',"
                        + " [[1, NULL], NULL, []], map('k', '2020-01-01 00:00:00', 'n', NULL), named_struct('x', 1, 'y', [1.5]))",
                "INSERT INTO t (k) VALUES (2)",
                "CREATE TABLE copy LIKE t",
                "CREATE TABLE sketches (k INT, ids BITMAP BITMAP_UNION) AGGREGATE KEY (k)",
                "INSERT INTO sketches VALUES (1, bitmap_from_string('1,2'))");
        Expect.rows(
                cluster.sql("SELECT CAST(struct(*) AS STRING) FROM t WHERE k = 1"),
                "{1, true, -2, 3, 4, -170141183460469231731687303715884105728, 1.5, 2.25, -3.10,"
                        + " 1234567890123456789012345678.0123456789, 0001-01-01, 2024-02-29 01:02:03.456,"
                        + " 2023-12-31 22:00:00.000001, é, a'b, 1.2.3.4, {\"a\":[1]}, {\"b\":\"c\"}, [[1, null], null, []],"
                        + " {k -> 2020-01-01 00:00:00, n -> null}, {1, [1.5]}}");
        Expect.rows(cluster.sql("SELECT st.y[0], st.x FROM t WHERE st.x = 1"), "1.5|1");
        cluster.sql("INSERT INTO copy SELECT * FROM t");
        Expect.rows(
                cluster.query("SELECT * FROM copy ORDER BY k"),
                cluster.query("SELECT * FROM t ORDER BY k").toArray(String[]::new));
        cluster.sql("INSERT INTO sketches SELECT 2, ids FROM sketches");
        Expect.rows(cluster.query("SELECT bitmap_to_string(ids) FROM sketches WHERE k = 2"), "1,2");
        Map.of(
                        "copy (day) VALUES (DATE '+10000-01-01')", "outside the years",
                        "copy (s) VALUES (CAST(X'FF' AS STRING))", "not valid UTF-8",
                        "copy (c) VALUES ('12345')", "column `c`",
                        "sketches VALUES (3, X'FFFF')", "not those of a BITMAP")
                .forEach((insert, message) -> Expect.failure(message, () -> cluster.sql("INSERT INTO " + insert)));
        Expect.rows(cluster.query("SELECT count(*) FROM copy"), "2");
    }

    static void writes(Cluster cluster) throws SQLException, NoSuchTableException {
        cluster.execute(
                "CREATE TABLE filled (id BIGINT NOT NULL AUTO_INCREMENT, n INT, s VARCHAR(9) NOT NULL DEFAULT 'it''s',"
                        + " m DECIMAL(5,2) DEFAULT 1.5, a ARRAY<INT> DEFAULT '[1]', at DATETIME DEFAULT CURRENT_TIMESTAMP,"
                        + " twice INT AS (n * 2)) UNIQUE KEY (id)",
                "CREATE TABLE t (shop VARCHAR(9) NOT NULL, n INT) DUPLICATE KEY (shop) AUTO PARTITION BY LIST (shop) ()",
                "CREATE MATERIALIZED VIEW totals AS SELECT shop, sum(n) FROM t GROUP BY shop");
        cluster.sql("INSERT INTO filled (n) SELECT id FROM range(5000)");
        Expect.rows(
                cluster.query(
                        "SELECT count(DISTINCT id), min(s), min(m), min(a[1]), count(at), sum(twice) FROM filled"),
                "5000|it's|1.50|1|5000|24995000");

        String totals = "SELECT * FROM t INDEX totals ORDER BY 1";
        cluster.sql("INSERT INTO t VALUES ('a', 1), ('b', 2), ('c', 3), ('c', 4)");
        cluster.sql("INSERT OVERWRITE t PARTITION (shop = 'a') VALUES (10)");
        Expect.rows(cluster.query(totals), "a|10", "b|2", "c|7");
        cluster.spark
                .sql("SELECT * FROM VALUES ('b', 20), ('d', 40) AS v(shop, n)")
                .writeTo("t")
                .overwritePartitions();
        cluster.sql("INSERT INTO t REPLACE WHERE shop = 'c' AND n > 3 VALUES ('c', 30)");
        cluster.sql("DELETE FROM t WHERE shop = 'a'");
        Expect.rows(cluster.query(totals), "b|20", "c|33", "d|40");
        cluster.sql("INSERT OVERWRITE t SELECT shop, n + 1 FROM t WHERE shop = 'd'");
        for (int attempt = 0; attempt < 2; attempt++) {
            cluster.spark
                    .sql("SELECT 'e' AS shop, 5 AS n")
                    .writeTo("t")
                    .option("label", "once")
                    .append();
        }
        Expect.rows(cluster.query(totals), "d|41", "e|5");
        cluster.checkTable("t");
        Expect.rows(cluster.query("SELECT Purpose FROM leases() WHERE Purpose <> 'read'"));
    }

    static void views(Cluster cluster) throws SQLException {
        cluster.execute(
                "CREATE TABLE t (day DATE, shop INT, amount DECIMAL(4,2)) DUPLICATE KEY (day)",
                "CREATE MATERIALIZED VIEW daily AS SELECT day, shop, sum(amount), count(amount) FROM t GROUP BY day, shop",
                "INSERT INTO t SELECT DATE '2025-01-01' + INTERVAL number % 40 DAY, number % 2, 99.5"
                        + " FROM numbers('number' = '10000')",
                "CREATE VIEW busy AS SELECT shop, count(*) AS n FROM t GROUP BY shop");
        String query = "SELECT month(day), sum(amount), avg(amount) FROM t WHERE shop = 1 GROUP BY 1 ORDER BY 1";
        Expect.contains(cluster.explain(query), "t(daily)");
        Expect.contains(cluster.explain(query), "0 on the holder");
        Expect.rows(cluster.sql(query), "1|373125.00|99.500000", "2|124375.00|99.500000");
        cluster.sql("CACHE TABLE t");
        Expect.contains(cluster.explain("SELECT * FROM t"), "InMemoryRelation");
        cluster.sql("UNCACHE TABLE t");
        Expect.rows(cluster.sql("SELECT max(n), count(*) FROM busy"), "5000|2");
        Expect.rows(
                Cluster.lines(cluster.spark
                        .read()
                        .format("io.dorislite.spark")
                        .option("catalog", "dl")
                        .option(
                                "query",
                                "SELECT shop, bitmap_union_count(to_bitmap(dayofyear(day))) AS days FROM views.t GROUP BY 1 ORDER BY 1 DESC")
                        .load()),
                "1|20",
                "0|20");
    }

    static void grants(Cluster cluster) throws SQLException {
        cluster.execute(
                "CREATE TABLE t (k INT, secret INT) DUPLICATE KEY (k)",
                "CREATE TABLE hidden (k INT)",
                "INSERT INTO t VALUES (1, 7), (2, 8), (3, 9)",
                "CREATE USER ann IDENTIFIED BY '" + SparkCommand.PASSWORD + "'",
                "GRANT SELECT_PRIV(k) ON grants.t TO ann",
                "CREATE ROW POLICY few ON t AS RESTRICTIVE TO ann USING (secret > 7)");
        cluster.addCatalog("ann", "ann", Map.of());
        Expect.rows(cluster.sql("SHOW TABLES IN ann.grants"), "grants|t|false");
        Expect.rows(cluster.sql("SELECT count(*), sum(k) FROM ann.grants.t"), "2|5");
        Expect.failure("UNRESOLVED_COLUMN", () -> cluster.sql("SELECT secret FROM ann.grants.t"));
        Expect.failure("Access denied", () -> cluster.sql("INSERT INTO ann.grants.t VALUES (4)"));
    }

    static void cold(Cluster cluster) throws SQLException, IOException {
        if (System.getenv(TestStore.VARIABLE) == null) {
            System.out.println("cold       needs an S3 server, and checks nothing; run it under .ci/with-s3");
            return;
        }
        try (TestStore store = new TestStore()) {
            store.createPolicy(cluster.db);
            cluster.execute(
                    "CREATE TABLE t (k INT, s STRING) DUPLICATE KEY (k) PROPERTIES ('storage_policy' = 'cold')",
                    "INSERT INTO t SELECT number, md5(number) FROM numbers('number' = '100000')",
                    "ADMIN COOLDOWN TABLE t",
                    "INSERT INTO t VALUES (-1, 'local')");
            String query = "SELECT count(*), sum(k), sum(length(s)) FROM t";
            Expect.rows(cluster.sql(query), "100001|4999949999|3200005");
            cluster.execute("ALTER RESOURCE store PROPERTIES ('s3.access_key' = 'wrong', 's3.secret_key' = 'wrong',"
                    + " 's3_validity_check' = 'false')");
            Expect.rows(cluster.sql(query + " WITH (read_objects = true)"), "100001|4999949999|3200005");
            Expect.failure("403", () -> cluster.sql(query));
        }
    }
}
