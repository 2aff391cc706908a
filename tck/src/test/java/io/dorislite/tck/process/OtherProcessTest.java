package io.dorislite.tck.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What one process sees of a database that another holds, or held when it was killed. */
@Timeout(300)
class OtherProcessTest {
    @TempDir
    Path folder;

    @BeforeEach
    void createTables() throws SQLException {
        try (Connection connection = Engine.DORIS_LITE.open(folder)) {
            Ledger.create(connection);
        }
    }

    @Test
    void aKillLosesNoAcknowledgedCommitAndLeavesNoHalfOfOne() throws Exception {
        Random random = new Random(1);
        // The next thing to happen after these many commits is a large load, a compaction, or a small load.
        for (int commits : List.of(6, 10, 27, 30, 32)) {
            Process ledger = startLedger();
            long acknowledged = 0;
            try (BufferedReader out = ledger.inputReader()) {
                do {
                    acknowledged = Long.parseLong(out.readLine());
                } while (acknowledged < commits);
                Thread.sleep(random.nextInt(15));
                ledger.toHandle().destroyForcibly();
                ledger.waitFor();
                acknowledged += out.lines().count();
            } finally {
                ledger.destroyForcibly().waitFor();
            }
            try (Connection connection = Engine.DORIS_LITE.open(folder)) {
                long committed = Ledger.committed(connection);
                assertThat(committed).isBetween(acknowledged, acknowledged + 1);
                Ledger.assertStateAfter(committed, connection);
            }
        }
    }

    @Test
    void aSecondProcessIsRefusedUntilTheFirstIsGone() throws Exception {
        Process ledger = startLedger();
        try (BufferedReader out = ledger.inputReader()) {
            assertThat(out.readLine()).isEqualTo("1");
            assertThatThrownBy(() -> Engine.DORIS_LITE.open(folder))
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("08004"))
                    .hasMessageContaining(folder.getFileName().toString());
        } finally {
            ledger.destroyForcibly().waitFor();
        }
        try (Connection connection = Engine.DORIS_LITE.open(folder)) {
            Ledger.assertStateAfter(Ledger.committed(connection), connection);
        }
    }

    @Test
    void closingOneOfTwoConnectionsKeepsTheLock() throws Exception {
        try (Connection kept = Engine.DORIS_LITE.open(folder)) {
            Engine.DORIS_LITE.open(folder).close();
            Process ledger = ledger().redirectErrorStream(true).start();
            try (BufferedReader out = ledger.inputReader()) {
                assertThat(out.lines().limit(10))
                        .anyMatch(line -> line.contains(folder.getFileName().toString()));
            } finally {
                ledger.destroyForcibly().waitFor();
            }
            assertThat(Ledger.committed(kept)).isZero();
        }
    }

    private ProcessBuilder ledger() {
        return Jvm.running(Ledger.class, List.of(), List.of(folder.toString()));
    }

    private Process startLedger() throws IOException {
        return ledger().redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }
}
