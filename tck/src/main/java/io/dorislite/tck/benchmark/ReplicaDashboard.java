package io.dorislite.tck.benchmark;

import io.dorislite.tck.engine.Answer;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import io.dorislite.tck.s3.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Times the flights dashboard on a replica and on its holder, and the replica's lag. It needs {@code .ci/with-s3}. */
final class ReplicaDashboard {
    private static final double MOST_SLOWDOWN = 1.2;
    private static final long MOST_LAG_MILLIS = 2000;
    private static final int WRITING_SECONDS = 10;

    /** The dashboard's constants repeat after so many rounds, so a warm-up reads all that the timed rounds do. */
    private static final int VARIANTS = 10;

    private ReplicaDashboard() {}

    /** Tells whether the warm replica gave the same answers, about as fast and with no request, and kept up with writes. */
    static boolean run(Path data, Settings settings) throws IOException, SQLException {
        try (TestStore store = new TestStore();
                TestStore replicaPath = new TestStore();
                Scratch folder = Scratch.create()) {
            String options = store.url("published") + ";threads=" + settings.threads();
            try (Connection holder = DriverManager.getConnection(
                    "jdbc:doris-lite:" + folder.path() + ";publish=" + options + store.options())) {
                List<Race.Entry> dashboard = Flights.loadWithViews(holder, data, "");
                Sql.execute(holder, "ADMIN PUBLISH");
                try (Connection replica =
                        DriverManager.getConnection("jdbc:doris-lite:replica:" + options + replicaPath.options())) {
                    boolean right = compare(holder, replica, dashboard, true, replicaPath, settings);
                    right &= compare(holder, replica, dashboard, false, replicaPath, settings);
                    return right && keepsUp(holder, replica);
                }
            }
        }
    }

    private static boolean compare(
            Connection holder,
            Connection replica,
            List<Race.Entry> dashboard,
            boolean useViews,
            TestStore path,
            Settings settings)
            throws SQLException {
        List<Connection> both = List.of(holder, replica);
        for (Connection connection : both) {
            Sql.useViews(connection, useViews);
        }
        Timings[] times = {new Timings(), new Timings()};
        Answer[] answers = new Answer[2];
        boolean same = true;
        long coldRequests = 0;
        for (int round = -Math.max(VARIANTS, settings.warmup()); round < settings.rounds(); round++) {
            if (round == 0) {
                coldRequests = takeSegmentReads(path);
            }
            long[] nanos = new long[2];
            for (Race.Entry query : dashboard) {
                String sql = query.sql().apply(Math.floorMod(round, VARIANTS));
                for (int turn = 0; turn < 2; turn++) {
                    int side = Math.floorMod(round + turn, 2); // Each goes first in every other round.
                    long start = System.nanoTime();
                    answers[side] = Sql.query(both.get(side), sql);
                    nanos[side] += System.nanoTime() - start;
                }
                same &= answers[1].differenceFrom(answers[0], true).isEmpty();
            }
            if (round >= 0) {
                times[0].add(nanos[0]);
                times[1].add(nanos[1]);
            }
        }
        long warmRequests = takeSegmentReads(path);
        double ratio = times[1].medianMillis() / times[0].medianMillis();
        System.out.printf(
                "views %s: holder %.2f ms, replica %.2f ms, ratio %.2f; %d requests for segments to warm up, then %d; %s answers%n",
                useViews ? "on" : "off",
                times[0].medianMillis(),
                times[1].medianMillis(),
                ratio,
                coldRequests,
                warmRequests,
                same ? "the same" : "DIFFERENT");
        return same && warmRequests == 0 && ratio <= MOST_SLOWDOWN;
    }

    /** Returns the requests since the last call, apart from the polls, which no query waits for. */
    private static long takeSegmentReads(TestStore path) {
        long reads = path.proxy().requests().stream()
                .filter(request -> request.line().contains("/data-"))
                .count();
        path.proxy().reset();
        return reads;
    }

    /** Commits flights under the views, with compaction running, and times how long each commit takes to reach the replica. */
    private static boolean keepsUp(Connection holder, Connection replica) throws SQLException {
        long before = count(holder);
        List<Long> committedNanos = new ArrayList<>();
        Timings lags = new Timings();
        long longest = 0;
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(WRITING_SECONDS);
        for (int seen = 0; System.nanoTime() < end || seen < committedNanos.size(); ) {
            if (System.nanoTime() < end) {
                Sql.execute(holder, "INSERT INTO flights SELECT * FROM flights LIMIT 1");
                committedNanos.add(System.nanoTime());
            }
            for (long shown = count(replica) - before; seen < shown; seen++) {
                long lag = System.nanoTime() - committedNanos.get(seen);
                lags.add(lag);
                longest = Math.max(longest, TimeUnit.NANOSECONDS.toMillis(lag));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
        System.out.printf(
                "%d commits in %d s reached the replica after a median of %.0f ms, and at most %d ms%n",
                committedNanos.size(), WRITING_SECONDS, lags.medianMillis(), longest);
        return longest <= MOST_LAG_MILLIS;
    }

    private static long count(Connection connection) throws SQLException {
        return Long.parseLong(
                Sql.query(connection, "SELECT count(*) FROM flights").lines().get(0));
    }
}
