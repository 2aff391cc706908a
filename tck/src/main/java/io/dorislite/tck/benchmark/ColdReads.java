package io.dorislite.tck.benchmark;

import io.dorislite.tck.engine.Answer;
import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import io.dorislite.tck.s3.Proxy;
import io.dorislite.tck.s3.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Counts the requests and bytes that queries over cold data take. It needs the server of {@code .ci/with-s3}. */
public final class ColdReads {
    private static final int MOST_REQUESTS = 5;
    private static final int ROUNDS = 10;

    private ColdReads() {}

    /** Tells whether the dashboard ran from its views with no request, and gave the same answers from the store. */
    static boolean flights(Path data, int threads) throws IOException, SQLException {
        try (TestStore store = new TestStore();
                Scratch folder = Scratch.create()) {
            List<Race.Entry> dashboard;
            try (Connection db = Engine.DORIS_LITE.open(folder.path(), threads)) {
                store.createPolicy(db);
                dashboard = Flights.loadWithViews(db, data, " PROPERTIES ('storage_policy' = 'cold')");
                long before = Scratch.bytes(folder.path());
                Sql.execute(db, "ADMIN COOLDOWN TABLE flights");
                System.out.printf("The directory went from %,d bytes to %,d%n", before, Scratch.bytes(folder.path()));
            }
            store.proxy().reset();
            try (Connection db = Engine.DORIS_LITE.open(folder.path(), threads)) {
                List<Answer> fromViews = answers(db, dashboard);
                boolean right = report("views on", store.proxy()) == 0;
                Sql.useViews(db, false);
                List<Answer> fromStore = answers(db, dashboard);
                right &= report("views off", store.proxy()) > 0;
                long same = IntStream.range(0, fromViews.size())
                        .filter(i -> fromStore
                                .get(i)
                                .differenceFrom(fromViews.get(i), true)
                                .isEmpty())
                        .count();
                System.out.printf("%d of %d answers are the same%n", same, fromViews.size());
                return right && same == fromViews.size();
            }
        }
    }

    private static List<Answer> answers(Connection db, List<Race.Entry> queries) throws SQLException {
        List<Answer> answers = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            for (Race.Entry query : queries) {
                answers.add(Sql.query(db, query.sql().apply(round)));
            }
        }
        return answers;
    }

    /** Returns the requests since the last report. */
    private static int report(String what, Proxy proxy) {
        int requests = proxy.requests().size();
        System.out.printf("%-28s %3d requests, %,d bytes%n", what + ":", requests, proxy.replyBytes());
        proxy.reset();
        return requests;
    }

    /** Tells whether two columns of one segment took at most five requests and under 1% of its bytes, and then no request. */
    public static boolean wide(int columns, int rows, int threads) throws IOException, SQLException {
        try (TestStore store = new TestStore();
                Scratch folder = Scratch.create()) {
            String query = "SELECT sum(c" + columns / 3 + "), sum(c" + (columns - 1) + ") FROM wide";
            List<String> sums;
            long bytes;
            try (Connection db = Engine.DORIS_LITE.open(folder.path(), threads)) {
                store.createPolicy(db);
                Sql.execute(
                        db,
                        "CREATE TABLE wide (" + each(columns, "c%d INT") + ") PROPERTIES ('storage_policy' = 'cold')");
                Sql.execute(
                        db,
                        "INSERT INTO wide SELECT " + each(columns, "number + %d") + " FROM numbers('number' = '" + rows
                                + "')");
                Sql.execute(db, "ADMIN COMPACT TABLE wide");
                sums = Sql.query(db, query).lines();
                Sql.execute(db, "ADMIN COOLDOWN TABLE wide");
                String tablet = Sql.query(db, "SHOW TABLETS FROM wide").lines().get(0);
                bytes = Long.parseLong(tablet.substring(tablet.lastIndexOf('\t') + 1));
                System.out.printf(
                        "%d cold segment of %,d bytes; the directory has %,d%n",
                        store.segments().size(), bytes, Scratch.bytes(folder.path()));
            }
            store.proxy().reset();
            boolean right = store.segments().size() == 1;
            for (boolean first : List.of(true, false)) {
                try (Connection db = Engine.DORIS_LITE.open(folder.path(), threads)) {
                    right &= Sql.query(db, query).lines().equals(sums)
                            && store.proxy().replyBytes() < bytes / 100;
                    int requests = report(first ? "with an empty cache" : "again, after reopening", store.proxy());
                    right &= first ? requests > 0 && requests <= MOST_REQUESTS : requests == 0;
                }
            }
            return right;
        }
    }

    private static String each(int columns, String format) {
        return IntStream.range(0, columns).mapToObj(format::formatted).collect(Collectors.joining(", "));
    }
}
