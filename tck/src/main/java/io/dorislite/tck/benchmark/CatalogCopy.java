package io.dorislite.tck.benchmark;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.ServerProcess;
import io.dorislite.tck.engine.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.util.Locale;

/** Times CREATE TABLE AS from a PostgreSQL table, against reading every cell of that table over JDBC. */
final class CatalogCopy {
    private static final int FETCH_ROWS = 10_000;
    private static final String TOTALS =
            "SELECT count(*), sum(total), sum(length(note)), count(DISTINCT customer) FROM ";

    private CatalogCopy() {}

    /** Returns whether every copy has the totals of the original. */
    static boolean run(int rows, Settings settings) throws Exception {
        try (Scratch folder = Scratch.create();
                ServerProcess server = ServerProcess.postgres(folder.path());
                Connection postgres = server.connect()) {
            Sql.execute(postgres, """
                    CREATE UNLOGGED TABLE orders AS SELECT n::bigint id, (n::bigint * 7919 %% 100003)::int customer,
                    (ARRAY['new', 'paid', 'shipped'])[n %% 3 + 1]::varchar(20) status, (n %% 99991 / 100.0)::numeric(12, 2) total,
                    TIMESTAMPTZ '2024-01-01 00:00+00' + n * INTERVAL '1.5 second' placed, md5(n::text)::uuid token,
                    'note ' || n %% 5000 note FROM generate_series(1, %d) n""".formatted(rows));
            var totals = Sql.query(postgres, TOTALS + "orders").lines();
            Timings reads = new Timings();
            Timings copies = new Timings();
            boolean agreed = true;
            for (int round = -settings.warmup(); round < settings.rounds(); round++) {
                agreed &= read(server, round < 0 ? new Timings() : reads) == rows;
                try (Scratch scratch = Scratch.create();
                        Connection db = Engine.DORIS_LITE.open(scratch.path(), settings.threads())) {
                    copy(server, db, round < 0 ? new Timings() : copies);
                    agreed &= Sql.query(db, TOTALS + "orders").lines().equals(totals);
                }
            }
            System.out.printf(
                    Locale.ROOT,
                    "%,d rows with a heap of %d MB: reading %,.0f ms, copying %,.0f ms, ratio %.2f%n",
                    rows,
                    Runtime.getRuntime().maxMemory() >> 20,
                    reads.medianMillis(),
                    copies.medianMillis(),
                    copies.medianMillis() / reads.medianMillis());
            return agreed;
        }
    }

    private static void copy(ServerProcess server, Connection db, Timings timings) throws SQLException {
        Sql.execute(
                db,
                "CREATE CATALOG pg PROPERTIES ('type' = 'jdbc', 'jdbc_url' = '" + server.url() + "', 'user' = '"
                        + ServerProcess.USER + "')");
        long start = System.nanoTime();
        Sql.execute(db, "CREATE TABLE orders AS SELECT * FROM pg.public.orders");
        timings.add(System.nanoTime() - start);
    }

    /** Returns the number of rows in which no cell is NULL. */
    private static long read(ServerProcess server, Timings timings) throws SQLException {
        long start = System.nanoTime();
        long whole = 0;
        try (Connection postgres = server.connect();
                Statement query = postgres.createStatement()) {
            postgres.setAutoCommit(false);
            query.setFetchSize(FETCH_ROWS);
            try (ResultSet rows = query.executeQuery("SELECT * FROM orders")) {
                while (rows.next()) {
                    if (rows.getLong(1) > 0
                            && rows.getInt(2) >= 0
                            && rows.getString(3) != null
                            && rows.getBigDecimal(4) != null
                            && rows.getObject(5, OffsetDateTime.class) != null
                            && rows.getString(6) != null
                            && rows.getString(7) != null) {
                        whole++;
                    }
                }
            }
        }
        timings.add(System.nanoTime() - start);
        return whole;
    }
}
