-- Runs on a new fixture, which keeps each statement with its answer. No answer may depend on the clock, a plan or a message's wording.

SELECT * FROM scalars ORDER BY id;
SELECT * FROM nested ORDER BY id;
SELECT sum(CAST(event['n'] AS DOUBLE)), count(event['rare']['deep']), count(event['ok']) FROM nested;
SELECT client, server, headers, reply, quantile_percent(ms, 0.3), quantile_percent(ms, 1) FROM requests ORDER BY server;
SELECT headers['z'][1], reply.hops['::1'].via FROM requests WHERE client = '255.255.255.255' AND server > '8000::';
SELECT count(*), sum(id), count(DISTINCT sensor), max(serial), sum(level) FROM readings;
SELECT * FROM readings WHERE id = 26001;
SELECT count(*), min(id) FROM readings WHERE sensor = 's3';
SELECT count(*), min(id) FROM readings WHERE serial = 'n85';
SELECT /*+ USE_MV(readings.grand_total) */ sum(level) FROM readings;
SELECT day, shop, amount, least, most, latest, known, bitmap_count(users), bitmap_max(users), hll_cardinality(devices) FROM totals ORDER BY 1, 2;
SELECT /*+ USE_MV(totals.by_day) */ day, sum(amount), bitmap_union_count(users) FROM totals GROUP BY day ORDER BY 1;
SELECT * FROM feed ORDER BY k;
SELECT * FROM sales ORDER BY amount;
SELECT * FROM sales INDEX by_amount ORDER BY amount;
SELECT * FROM large_sales ORDER BY amount;
SELECT * FROM monthly ORDER BY day;
SELECT * FROM scheduled;
SELECT * FROM late;

-- Stored states must merge with new ones, and stored rules must still hold.
INSERT INTO shops (region) VALUES ('new');
INSERT INTO sales (region, shop, amount, weight) VALUES ('north', 1, 30, 2.5), ('new', 4, 5, 1);
INSERT INTO totals VALUES ('2024-06-01', 1, 1, 1, 1, 'third', NULL, to_bitmap(19), hll_hash(7));
INSERT INTO requests VALUES ('255.255.255.255', 'ffff::1', NULL, NULL, to_quantile_state(2.5));
INSERT INTO feed VALUES (2, 5, 'too old');
INSERT INTO other.visits WITH LABEL first_load VALUES ('2024-01-15', 1000);
INSERT INTO other.visits VALUES ('2024-03-01', 8);
REFRESH MATERIALIZED VIEW monthly AUTO;
INSERT INTO derived (id) VALUES (2);
SELECT id, doubled, changed IS NULL FROM derived ORDER BY id;
INSERT INTO tickets VALUES (2, 1, 'No fire, no printer', '{"score": "5", "device": {"model": 8}}');
SELECT id, details, subject MATCH_PHRASE 'printer on' FROM tickets WHERE subject MATCH_ALL 'FIRE printer' ORDER BY id;
SHOW CONSTRAINTS FROM sales;
SELECT * FROM shops ORDER BY shop;
SELECT /*+ USE_MV(sales.measures) */ shop, count(*), sum(amount), avg(weight), min(amount), max_by(region, amount),
       round(var_pop(amount), 6), round(var_pop(weight), 6), count(DISTINCT amount), count(DISTINCT region), ndv(region), percentile_approx(weight, 0.5),
       bitmap_to_string(bitmap_intersect(to_bitmap(amount)))
FROM sales GROUP BY shop ORDER BY shop;
SELECT server, quantile_percent(ms, 0.5) FROM requests ORDER BY server;
SELECT * FROM by_region ORDER BY region;
SELECT day, shop, amount, latest, known, bitmap_count(users), hll_cardinality(devices) FROM totals ORDER BY 1, 2;
SELECT * FROM feed ORDER BY k;
SELECT * FROM monthly ORDER BY day;

RECOVER DATABASE dropped;
RECOVER PARTITION one FROM dropped.changes;
RECOVER PARTITION two FROM dropped.changes;
INSERT INTO dropped.changes WITH LABEL changes (k, version) VALUES (1, 2);
INSERT INTO dropped.changes (k, version) VALUES (4, 8);
SELECT * FROM dropped.everything ORDER BY k;

SHOW ALL GRANTS;
SHOW ROLES;
SHOW ROW POLICY;

INSERT INTO states (k, mean) VALUES (1, avg_state(8));
SELECT k, max_by_merge(latest), avg_merge(mean), group_concat_merge(names), percentile_merge(middle) FROM states GROUP BY k ORDER BY k;
SHOW CREATE CATALOG elsewhere;
SELECT Name, Definer, RecurringStrategy, Status, ExecuteSql, Comment FROM jobs('type' = 'insert');
