package io.dorislite.database;

import static io.dorislite.database.Fixtures.NEVER;
import static io.dorislite.database.Fixtures.assertFails;
import static io.dorislite.database.Fixtures.insert;
import static io.dorislite.database.Fixtures.read;
import static io.dorislite.database.Fixtures.row;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Table;
import io.dorislite.commit.Recycler;
import io.dorislite.error.ErrorCode;
import io.dorislite.log.Snapshot;
import io.dorislite.publish.LocalFolder;
import io.dorislite.publish.ObjectFolder;
import io.dorislite.schedule.Workers;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Publishing to a store that is slow, or that fails. */
@Timeout(60)
class PublisherTest {
    private static final Duration RETENTION = Duration.ofMinutes(1);
    private static final List<List<Object>> ROWS = List.of(row(1, 1, "a"));

    @TempDir
    Path folder;

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2025-01-01T00:00:00Z"));

    private Database holder() {
        DatabaseOptions options = new DatabaseOptions(16 << 20, true, 0, now::get, Recycler.Policy.OFF, Workers.NONE);
        return Database.open(folder.resolve("db"), options, Fixtures.NO_MERGERS, Fixtures.NO_VIEWS);
    }

    private ObjectFolder store() {
        return new LocalFolder(folder.resolve("published"));
    }

    /** The listener gets the name and the arguments of each call before it is made, and may throw. */
    private ObjectFolder store(BiConsumer<String, Object[]> listener) {
        ObjectFolder real = store();
        return (ObjectFolder) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ObjectFolder.class}, (proxy, method, arguments) -> {
                    listener.accept(method.getName(), arguments);
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private Database replica(ObjectFolder store) {
        return Database.replicaOf(store, Fixtures.OPTIONS, Fixtures.NO_MERGERS, Fixtures.NO_VIEWS);
    }

    private Table publishRows() {
        try (Database holder = holder()) {
            Table table = Fixtures.create(holder, "t", KeyModel.DUPLICATE);
            insert(holder, table, ROWS);
            holder.publishTo(store(), RETENTION);
            return table;
        }
    }

    @Test
    void theTimeThatAnUploadTakesDoesNotShortenTheRetention() {
        Table table = publishRows();
        try (Database replica = replica(store());
                Snapshot query = replica.snapshot()) {
            try (Database holder = holder()) {
                holder.alter(NEVER, catalog -> catalog.withoutTable(table.id()));
                insert(holder, Fixtures.create(holder, "loaded", KeyModel.DUPLICATE), ROWS);
                holder.publishTo(
                        store((call, arguments) -> {
                            if (call.equals("upload") && arguments[0].toString().startsWith("data-")) {
                                now.updateAndGet(time -> time.plus(RETENTION.multipliedBy(2)));
                            }
                        }),
                        RETENTION);
            }
            assertThat(read(query.catalog(), table)).isEqualTo(ROWS);
        }
    }

    @Test
    void aClaimThatArrivesAfterItWasGivenUpDoesNotLockThePublisherOut() {
        Table table = publishRows();
        AtomicReference<Runnable> late = new AtomicReference<>();
        try (Database holder = holder();
                ObjectFolder direct = store()) {
            ObjectFolder timesOut = store((call, arguments) -> {
                if (call.equals("create")) {
                    late.set(() -> direct.create((String) arguments[0], (byte[]) arguments[1], NEVER));
                    throw ErrorCode.IO_FAILURE.exception("no answer");
                }
            });
            assertFails(ErrorCode.IO_FAILURE, "no answer", () -> holder.publishTo(timesOut, RETENTION));
            ObjectFolder overtaken = store((call, arguments) -> {
                if (call.equals("create")) {
                    requireNonNull(late.get()).run();
                }
            });
            assertFails(ErrorCode.IO_FAILURE, "Cannot create", () -> holder.publishTo(overtaken, RETENTION));

            insert(holder, table, ROWS);
            holder.publishTo(store(), RETENTION);
        }
        try (Database replica = replica(store())) {
            assertThat(read(replica, table)).hasSize(2);
        }
    }

    @Test
    void theStateThatTheHeadNamesIsKeptWhileTheHeadCannotBeWritten() throws InterruptedException {
        Table table = publishRows();
        AtomicBoolean claimed = new AtomicBoolean();
        Semaphore sweeps = new Semaphore(0);
        try (Database replica = replica(store());
                Database holder = holder()) {
            holder.alter(NEVER, catalog -> catalog.withoutTable(table.id()));
            holder.publishTo(
                    store((call, arguments) -> {
                        if (call.equals("replace") && claimed.getAndSet(true)) {
                            throw ErrorCode.IO_FAILURE.exception("no answer");
                        }
                        if (call.equals("list") && arguments[0].equals("checkpoint-")) {
                            sweeps.release();
                        }
                    }),
                    Duration.ofMillis(1));
            assertFails(
                    ErrorCode.IO_FAILURE,
                    "no answer",
                    () -> holder.publisher().orElseThrow().publishNow(NEVER));
            now.updateAndGet(time -> time.plus(RETENTION));
            sweeps.drainPermits();
            sweeps.acquire(3); // The second of these began after the clock had moved, and has ended.
            assertThat(read(replica, table)).isEqualTo(ROWS);
        }
    }
}
