-- Builds the database of a format fixture. It must use everything that a file can hold; FormatTest checks the types and key models.
-- What follows the last ADMIN COMPACT TABLE stays in the log.

CREATE TABLE scalars (
  id INT NOT NULL, flag BOOLEAN, tiny TINYINT, small SMALLINT, big BIGINT, large LARGEINT, single FLOAT, twice DOUBLE,
  price DECIMAL(9, 2), exact DECIMAL(38, 10), day DATE, moment DATETIME(6), instant TIMESTAMPTZ(3),
  code CHAR(2), name VARCHAR(20) DEFAULT 'none' COMMENT 'a comment', note STRING
) DUPLICATE KEY(id) COMMENT 'every scalar type' DISTRIBUTED BY HASH(id) BUCKETS 4 PROPERTIES ("replication_num" = "1");
INSERT INTO scalars VALUES
  (1, true, -128, -32768, -9223372036854775808, -170141183460469231731687303715884105728, -1.5, -2.25e300,
   -9999999.99, -1234567890123456789012345678.0123456789, '0001-01-01', '1969-12-31 23:59:59.999999',
   '2024-03-01 12:00:00.123+02:00', 'ab', 'Zoë 😀', ''),
  (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

CREATE TABLE nested (id INT, doc JSON, event VARIANT, tags ARRAY<STRING>, grid ARRAY<ARRAY<DOUBLE>>) UNIQUE KEY(id);
INSERT INTO nested
SELECT number, concat('{"n": [', number, ', -1.5e-3, null, true, "é"]}'),
       CASE WHEN number = 7 THEN '[1, {}]' WHEN number = 8 THEN '{"rare": {"deep": [1]}, "n": "eight"}'
            ELSE concat('{"n": ', number, ', "x": 0.5, "ok": true, "s": "v', number % 3, '", "list": [', number, ']}') END,
       ['a', NULL], [[1.5], []]
FROM numbers("number" = "40");

CREATE TABLE requests (
  client IPV4, server IPV6, headers MAP<STRING, ARRAY<DOUBLE>> REPLACE,
  reply STRUCT<statusCode:INT, `sent at`:DATETIME(3), hops:MAP<IPV6, STRUCT<via:IPV4>>> REPLACE, ms QUANTILE_STATE QUANTILE_UNION
) AGGREGATE KEY(client, server);
INSERT INTO requests VALUES
  ('255.255.255.255', 'ffff::1', {'z': [1.5, NULL], NULL: [], 'a': NULL},
   {200, '2024-03-01 12:00:00.123', {'::1': {'192.0.2.1'}, '8000::': NULL}}, to_quantile_state(-1.5)),
  ('0.0.0.0', '::', {}, {NULL, NULL, {}}, quantile_state_empty()),
  (NULL, NULL, NULL, NULL, NULL);
-- More distinct numbers than the sketch has buckets.
INSERT INTO requests SELECT '192.0.2.1', '2001:db8::1', NULL, NULL, to_quantile_state(number) FROM numbers("number" = "2100");

-- Two pages a column, a dictionary, key samples, both kinds of index and a file of its own.
CREATE TABLE readings (id BIGINT, sensor VARCHAR(10), serial VARCHAR(10), level DOUBLE, INDEX by_sensor (sensor) USING BITMAP)
DUPLICATE KEY(id) PROPERTIES ("bloom_filter_columns" = "serial", "compression" = "NO_COMPRESSION");
INSERT INTO readings SELECT number * 3, concat('s', number % 7), concat('n', number DIV 100), number % 4 FROM numbers("number" = "9000");

CREATE TABLE totals (
  day DATE NOT NULL, shop INT, amount BIGINT SUM, least INT MIN, most INT MAX, latest STRING REPLACE, known STRING REPLACE_IF_NOT_NULL,
  users BITMAP BITMAP_UNION, devices HLL HLL_UNION
) AGGREGATE KEY(day, shop)
PARTITION BY RANGE (day) (PARTITION old VALUES LESS THAN ('2024-01-01'), PARTITION recent VALUES LESS THAN MAXVALUE)
ROLLUP (by_day (day, amount, users)) PROPERTIES ("compression" = "ZSTD");
INSERT INTO totals
SELECT IF(number < 5, '2023-06-01', '2024-06-01'), number % 2, number, number, number, 'first', 'first',
       to_bitmap(number * 3 - 2), hll_hash(number)
FROM numbers("number" = "2400");

CREATE TABLE shops (shop INT AUTO_INCREMENT, region VARCHAR(10), PRIMARY KEY (shop));
INSERT INTO shops (region) VALUES ('north'), ('south');

CREATE TABLE feed (k INT, version INT, v STRING) UNIQUE KEY(k) PROPERTIES ("function_column.sequence_col" = "version");
INSERT INTO feed VALUES (1, 5, 'five'), (2, 5, 'five'), (3, 5, 'five');

CREATE TABLE sales (region VARCHAR(10) NOT NULL, shop INT, amount INT, weight DOUBLE, dropped INT)
PARTITION BY LIST (region) (PARTITION cold VALUES IN ('north'), PARTITION others);
INSERT INTO sales VALUES ('north', 1, 10, 0.5, 0), ('north', 1, 30, 1.5, 0), ('south', 2, 20, 2, 0), ('west', 2, 70, 4, 0);
ALTER TABLE sales DROP COLUMN dropped;
ALTER TABLE sales ADD COLUMN added INT DEFAULT '42';

ALTER TABLE sales ADD CONSTRAINT sold_in FOREIGN KEY (shop) REFERENCES shops (shop);

CREATE TABLE derived (
  id INT, doubled BIGINT AS (id * 2), changed DATETIME DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP
) UNIQUE KEY(id);
INSERT INTO derived (id) VALUES (1);

CREATE TABLE tickets (
  id INT, queue INT, subject STRING, details VARIANT<'score':INT, 'device.*':STRING, PROPERTIES ("variant_max_subcolumns_count" = "64")>,
  INDEX by_words (subject) USING INVERTED PROPERTIES ("parser" = "english"),
  INDEX by_grams (subject) USING NGRAM_BF PROPERTIES ("gram_size" = "3")
) UNIQUE KEY(id) CLUSTER BY (queue);
INSERT INTO tickets VALUES (1, 2, 'Printer on fire', '{"score": "4", "device": {"model": 7}}');

-- A resource of this type is only recorded, so the fixture needs no object store.
CREATE RESOURCE lake PROPERTIES ("type" = "hdfs");
CREATE STORAGE POLICY aged PROPERTIES ("storage_resource" = "lake", "cooldown_ttl" = "30d");
ALTER TABLE totals MODIFY PARTITION old SET ("storage_policy" = "aged");

CREATE DATABASE other;
CREATE TABLE other.visits (day DATE NOT NULL, pages INT) AUTO PARTITION BY RANGE (date_trunc(day, 'month')) ()
PROPERTIES ("partition.retention_count" = "12");
INSERT INTO other.visits WITH LABEL first_load VALUES ('2024-01-15', 1), ('2024-02-15', 2);

CREATE MATERIALIZED VIEW measures AS
SELECT shop, count(*), sum(amount), avg(weight), min(amount), max_by(region, amount), var_pop(amount), var_pop(weight),
       count(DISTINCT amount), count(DISTINCT region), ndv(region), percentile_approx(weight, 0.5), bitmap_intersect(to_bitmap(amount))
FROM sales GROUP BY shop;
CREATE MATERIALIZED VIEW by_amount AS SELECT amount, shop FROM sales PARTITION (cold) WHERE amount > 5;
CREATE MATERIALIZED VIEW grand_total AS SELECT sum(level) FROM readings;
CREATE MATERIALIZED VIEW by_region AS
SELECT s.region, sum(amount) AS amount FROM sales x LEFT JOIN shops s ON x.shop = s.shop GROUP BY s.region;
CREATE MATERIALIZED VIEW monthly BUILD IMMEDIATE REFRESH AUTO ON MANUAL PARTITION BY (day) AS
SELECT day, sum(pages) AS pages, avg(pages) AS mean FROM other.visits GROUP BY day;
CREATE MATERIALIZED VIEW scheduled REFRESH COMPLETE ON SCHEDULE EVERY 1 WEEK AS SELECT count(*) AS n FROM shops WHERE shop < 3;
CREATE VIEW large_sales (shop, amount) AS SELECT shop, amount FROM sales WHERE amount > 15;

CREATE DATABASE dropped;
CREATE TABLE dropped.changes (k INT NOT NULL, version INT) UNIQUE KEY(k)
PARTITION BY LIST (k) (PARTITION one VALUES IN (1), PARTITION two VALUES IN (2), PARTITION rest VALUES IN (3, 4))
PROPERTIES ("function_column.sequence_col" = "version", "tombstone_retention_seconds" = "2000000000");
CREATE VIEW dropped.everything AS SELECT * FROM dropped.changes;
INSERT INTO dropped.changes WITH LABEL changes VALUES (1, 1), (2, 1), (3, 1), (4, 1);
INSERT INTO dropped.changes (k, version, __DORIS_DELETE_SIGN__) VALUES (4, 9, 1);
TRUNCATE TABLE dropped.changes PARTITION (one);
ALTER TABLE dropped.changes DROP PARTITION two;

DELETE FROM readings WHERE id BETWEEN 300 AND 329;
ADMIN COMPACT TABLE feed;

INSERT INTO scalars VALUES
  (3, false, 127, 32767, 9223372036854775807, 170141183460469231731687303715884105727, 3.25, 1e-300,
   0.01, 0.0000000001, '9999-12-31', '9999-12-31 23:59:59', '1970-01-01 00:00:00+00:00', '', DEFAULT, 'in the log');
INSERT INTO nested VALUES (1, 'null', '{"n": 2.5}', [], NULL);
INSERT INTO requests VALUES ('192.0.2.1', '2001:db8::1', {'k': [0]}, {404, NULL, NULL}, to_quantile_state(1e6));
INSERT INTO totals VALUES ('2024-06-01', 1, -7, -7, -7, 'second', NULL, to_bitmap(5000000000), hll_hash('x'));
INSERT INTO feed (k, version, v, __DORIS_DELETE_SIGN__) VALUES (1, 4, 'too old', 0), (2, 6, 'six', 0), (3, 6, NULL, 1);
BEGIN;
INSERT INTO shops (region) VALUES ('east');
INSERT INTO sales (region, shop, amount, weight) VALUES ('east', 3, 50, 8), ('north', 9, 60, 1);
DELETE FROM sales WHERE amount = 20;
DELETE FROM readings WHERE id = 3;
COMMIT;
INSERT INTO other.visits VALUES ('2024-02-16', 4);
ALTER TABLE dropped.changes ADD COLUMN added INT;
DROP DATABASE dropped;
CREATE TABLE late AS SELECT 1 AS n;
CREATE ROLE clerks COMMENT 'see one region';
GRANT SELECT_PRIV(region, amount), LOAD_PRIV ON sales TO ROLE clerks;
CREATE ROW POLICY east ON sales AS PERMISSIVE TO ROLE clerks USING (region = 'east');
CREATE USER ada@'10.%' IDENTIFIED BY 'secret' DEFAULT ROLE 'clerks';
GRANT CREATE_PRIV ON other.* TO ada;
CREATE USER gone;
DROP USER gone;
CREATE TABLE states (k INT, latest AGG_STATE<max_by(VARCHAR(9), INT)> GENERIC, mean AGG_STATE<avg(DECIMAL(9, 2))> GENERIC,
  names AGG_STATE<group_concat(STRING)> GENERIC, middle AGG_STATE<percentile(DOUBLE, DOUBLE)> GENERIC) AGGREGATE KEY (k);
INSERT INTO states SELECT number % 2, max_by_state(concat('v', number), number), avg_state(number), group_concat_state('a'),
  percentile_state(number, 0.25) FROM numbers('number' = '4');
CREATE CATALOG elsewhere COMMENT 'never reached' PROPERTIES ('type' = 'jdbc', 'jdbc_url' = 'jdbc:none:', 'test_connection' = 'false');
CREATE JOB later ON SCHEDULE EVERY 2 HOUR STARTS '2200-01-01' ENDS '9000-01-01' COMMENT 'never due' DO INSERT INTO states (k) VALUES (5);
PAUSE JOB WHERE jobName = 'later';
