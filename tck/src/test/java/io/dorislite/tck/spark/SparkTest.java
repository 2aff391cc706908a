package io.dorislite.tck.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.tck.OutsideClients;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@OutsideClients
class SparkTest {
    @Test
    @Timeout(1200)
    void allChecksPassAtSmallSizes(@TempDir Path work) throws Exception {
        assertThat(SparkCommand.run(List.of("--work", work.toString())))
                .as("the checks, whose failures are printed above")
                .isTrue();
    }
}
