package io.dorislite.tck.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.tck.engine.Jvm;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import io.dorislite.tck.s3.TestStore;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Two replicas follow a process that publishes to a real store, compacts, and is killed again and again. */
@Timeout(300)
@ResourceLock(TestStore.VARIABLE)
@EnabledIfEnvironmentVariable(named = TestStore.VARIABLE, matches = ".+")
class ReplicasTest {
    private static final int KILLS = 4;
    private static final long MILLIS_OF_A_LIFE = 5000;
    private static final long POLL_MILLIS = 50;

    /** Short enough that objects expire during the test, and long enough that no query outlasts it. */
    private static final String RETENTION = ";publish_retention_seconds=10";

    @TempDir
    Path folder;

    /** When each transaction of the present holder was acknowledged. */
    private final Map<Long, Long> acknowledgedNanos = new ConcurrentHashMap<>();

    private volatile boolean finished;

    @Test
    void replicasShowOnlyPrefixesOfTheCommitsAndARestoreGivesTheLast() throws Exception {
        try (TestStore store = new TestStore();
                TestStore second = new TestStore()) {
            String location = store.url("published");
            String holder =
                    "jdbc:doris-lite:" + folder.resolve("db") + ";publish=" + location + RETENTION + store.options();
            try (Connection db = DriverManager.getConnection(holder)) {
                Ledger.create(db);
            }
            // Replicas that reach the store by different proxies share nothing.
            String replica = "jdbc:doris-lite:replica:" + location;
            List<String> replicas = List.of(replica + store.options(), replica + second.options());
            List<FutureTask<Integer>> checkers = onEach(replicas, this::check);
            List<FutureTask<List<Long>>> watchers = onEach(replicas, this::lags);
            try {
                Random random = new Random(1);
                for (int kill = 0; kill < KILLS; kill++) {
                    runAndKill(holder, MILLIS_OF_A_LIFE + random.nextInt(500));
                }
            } finally {
                finished = true;
            }
            for (FutureTask<Integer> checker : checkers) {
                assertThat(checker.get()).isGreaterThanOrEqualTo(KILLS);
            }
            for (FutureTask<List<Long>> watcher : watchers) {
                List<Long> lags = watcher.get();
                assertThat(lags).isNotEmpty();
                System.out.printf(
                        "A replica saw %d commits after a median of %d ms, and at most %d ms%n",
                        lags.size(), lags.get(lags.size() / 2), lags.get(lags.size() - 1));
                // The longest lag also depends on what else the machine is running.
                assertThat(lags.get(lags.size() / 2)).isLessThanOrEqualTo(2000);
            }

            Scratch.delete(folder.resolve("db"));
            try (Connection last = DriverManager.getConnection(replica + store.options())) {
                Sql.execute(
                        last,
                        "RESTORE DATABASE FROM " + Sql.quote(location) + " TO "
                                + Sql.quoteForDoris(folder.resolve("db").toString()) + " PROPERTIES ("
                                + store.connection() + ")");
                try (Connection restored = DriverManager.getConnection("jdbc:doris-lite:" + folder.resolve("db"))) {
                    assertThat(Ledger.committed(last)).isPositive();
                    Ledger.assertStateAfter(Ledger.committed(last), restored);
                    Sql.execute(restored, "ADMIN CHECK TABLE entry");
                }
            }
        }
    }

    private void runAndKill(String url, long millis) throws Exception {
        Process ledger = Jvm.running(Ledger.class, List.of(), List.of(url))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader out = ledger.inputReader()) {
            acknowledgedNanos.put(Long.parseLong(out.readLine()), System.nanoTime());
            for (long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis); System.nanoTime() < end; ) {
                acknowledgedNanos.put(Long.parseLong(out.readLine()), System.nanoTime());
            }
        } finally {
            ledger.destroyForcibly().waitFor();
            acknowledgedNanos.clear(); // What the holder had not published waits for its restart.
        }
    }

    /** Checks the states that a replica shows, and returns how many there were. */
    private int check(String url) throws SQLException, InterruptedException {
        int states = 0;
        try (Connection replica = DriverManager.getConnection(url)) {
            for (long seen = 0; !finished; Thread.sleep(POLL_MILLIS)) {
                Sql.execute(replica, "BEGIN");
                long last = Ledger.committed(replica);
                assertThat(last).isGreaterThanOrEqualTo(seen);
                if (last > seen) {
                    Ledger.assertStateAfter(last, replica);
                    states++;
                }
                Sql.execute(replica, "COMMIT");
                seen = last;
            }
        }
        return states;
    }

    /** Returns the milliseconds that the commits took to appear on a replica, in ascending order. */
    private List<Long> lags(String url) throws SQLException, InterruptedException {
        List<Long> lags = new ArrayList<>();
        try (Connection replica = DriverManager.getConnection(url)) {
            for (long seen = 0; !finished; Thread.sleep(POLL_MILLIS)) {
                for (long last = Ledger.committed(replica); seen < last; seen++) {
                    Long nanos = acknowledgedNanos.get(seen + 1);
                    if (nanos != null) {
                        lags.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos));
                    }
                }
            }
        }
        return lags.stream().sorted().toList();
    }

    private static <T> List<FutureTask<T>> onEach(List<String> urls, Watcher<T> watcher) {
        List<FutureTask<T>> tasks = urls.stream()
                .map(url -> new FutureTask<>(() -> watcher.watch(url)))
                .toList();
        tasks.forEach(task -> new Thread(task).start());
        return tasks;
    }

    private interface Watcher<T> {
        T watch(String url) throws SQLException, InterruptedException;
    }
}
