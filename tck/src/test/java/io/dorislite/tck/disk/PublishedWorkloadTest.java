package io.dorislite.tck.disk;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.engine.Session;
import io.dorislite.error.DatabaseException;
import io.dorislite.tck.LongRun;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Publishes the workload of the crash tests, a few steps at a time, from a simulated disk that sometimes fails. */
class PublishedWorkloadTest {
    private static final int MOST_STEPS_PER_ENTRY = 12;

    @TempDir
    Path folder;

    @Test
    void aReplicaAndARestoreEqualWhatSurvivesAPowerCut() throws IOException {
        run(1);
    }

    @Test
    @LongRun
    void soTheyDoForOtherOrdersOfSteps() throws IOException {
        for (int seed = 2; seed < 30; seed++) {
            run(seed);
        }
    }

    private void run(long seed) throws IOException {
        Path export = Files.createDirectories(folder.resolve(seed + "/export"));
        Workload.writeExport(export);
        String location = export.resolveSibling("published").toString();
        Random random = new Random(seed);
        SimulatedDisk disk = new SimulatedDisk(seed);
        List<List<String>> steps = Workload.steps(seed, export);
        try (Client holder = new Client(Session.open(disk, Map.of("publish", location, "memory_limit", "4MB")))) {
            holder.run("ADMIN PUBLISH");
            try (Client replica = new Client(Session.openReplica(location, Map.of()))) {
                for (int done = 0; done < steps.size(); ) {
                    int end = Math.min(steps.size(), done + random.nextInt(1, MOST_STEPS_PER_ENTRY));
                    steps.subList(done, end).forEach(holder::run);
                    done = end;
                    publishPastAFault(holder, disk, random);
                    if (disk.commitsAreUnsure()) {
                        return; // The fault fell on the sync of a background compaction.
                    }
                    replica.run("SYNC");
                    try (Client survivor = new Client(disk.afterPowerCut(random.nextLong()))) {
                        assertThat(replica.contents())
                                .as("seed %d, after %d steps", seed, done)
                                .isEqualTo(survivor.contents());
                    }
                }
            }
            Path target = export.resolveSibling("restored");
            holder.run("RESTORE DATABASE FROM " + Sql.quoteForDoris(location) + " TO "
                    + Sql.quoteForDoris(target.toString()));
            try (Client restored = new Client(Session.open(target, Map.of()))) {
                assertThat(restored.contents()).isEqualTo(holder.contents());
            }
        }
    }

    private static void publishPastAFault(Client holder, SimulatedDisk disk, Random random) {
        disk.plan(Mishap.ERROR, disk.calls().size() + random.nextInt(3));
        try {
            holder.run("ADMIN PUBLISH");
        } catch (DatabaseException e) {
            assertThat(disk.struck()).as(e.getMessage()).isNotNull();
        }
        disk.heal();
        if (!disk.commitsAreUnsure()) {
            holder.run("ADMIN PUBLISH");
        }
    }
}
