package io.dorislite.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.error.Cancellation;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests the parts of Spark's driver that run without Spark. */
class LeaseKeeperTest {
    private final Holder holder = Holder.of(Map.of("url", "jdbc:doris-lite:mem:LeaseKeeperTest"));

    @Test
    void anOverwriteIsCheckedAgainstTheOldestSnapshotThatItsQueryReads() {
        try (LeaseKeeper keeper = new LeaseKeeper(holder);
                HolderConnection connection = new HolderConnection(holder, ZoneOffset.UTC, new Cancellation())) {
            LeaseKeeper.Held named = keeper.ofScan(connection.leases(), "night", new Object(), null);
            connection.execute("CREATE TABLE t (k INT)");
            Object query = new Object();
            LeaseKeeper.Held newest = keeper.ofScan(connection.leases(), null, query, "1");
            assertThat(keeper.oldestOf(query, "1")).isEqualTo(newest).isNotEqualTo(named);
            assertThat(keeper.ofScan(connection.leases(), "night", query, "1")).isEqualTo(named);
            assertThat(keeper.ofScan(connection.leases(), null, query, "1")).isEqualTo(newest);
            assertThat(keeper.oldestOf(query, "1")).isEqualTo(named);
            assertThat(keeper.oldestOf(query, "2")).isNull();
        }
    }

    @Test
    void aReadCannotTakeTheCatalogsLoginToAnotherUrl() {
        assertThatThrownBy(() -> holder.with(Map.of("URL", "jdbc:doris-lite:mem:other")))
                .hasMessageContaining("cannot change its catalog's url");
        assertThat(holder.with(holder.options())).isEqualTo(holder);
    }
}
