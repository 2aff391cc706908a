package io.dorislite.tck.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dorislite.catalog.Resource;
import io.dorislite.commit.Recycler;
import io.dorislite.database.Database;
import io.dorislite.database.DatabaseOptions;
import io.dorislite.error.Cancellation;
import io.dorislite.exec.aggregate.AggregateMerger;
import io.dorislite.s3.Credentials;
import io.dorislite.schedule.Workers;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The checked-in databases that {@link ColdFixture} wrote. */
class ColdFormatTest {
    @TempDir
    Path folder;

    static List<Path> checkedIn() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/format/cold"))) {
            return files.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("checkedIn")
    void itsRowsAreReadFromTheCacheWithNoStore(Path zip) throws Exception {
        try (ServerSocket store = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            unpack(zip, at(store));

            try (Connection connection = open(";tiering=false")) {
                requireWhole(connection);
                requireRowsets(connection, 1, 1);
            }

            store.setSoTimeout(1);
            assertThatThrownBy(store::accept).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @ParameterizedTest
    @MethodSource("checkedIn")
    void itsObjectsAreReadMergedAndSwept(Path zip) throws Exception {
        assumeTrue(System.getenv(TestStore.VARIABLE) != null, "there is no S3 server");
        try (TestStore store = new TestStore()) {
            unpack(zip, store.resource());
            Scratch.delete(database().resolve("cold-cache"));
            Path objects = folder.resolve(ColdFixture.OBJECTS);
            try (Stream<Path> files = Files.walk(objects)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    store.write(objects.relativize(file).toString(), Files.readAllBytes(file));
                }
            }
            List<String> old = store.segments();

            try (Connection connection = open("")) {
                requireWhole(connection);
                Sql.execute(connection, "ADMIN TAKE OVER RESOURCE store");
                // The fixture's local rowset has aged past its policy, so the background would move it at any moment.
                Sql.execute(connection, "ADMIN COOLDOWN TABLE events");
                Sql.execute(connection, "ADMIN COMPACT TABLE events");
                requireWhole(connection);
                requireRowsets(connection, 0, 1);
            }

            assertThat(store.segments()).hasSize(1).doesNotContainAnyElementsOf(old);
        }
    }

    @ParameterizedTest
    @MethodSource("checkedIn")
    void aLocalFileOfANewerVersionIsRefusedByNameAndLeftUntouched(Path zip) throws Exception {
        try (ServerSocket store = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            unpack(zip, at(store));
            // Each stays changed. The keys are needed first, so they are changed last.
            for (String name : List.of("resource-owners", "resource-keys")) {
                Path file = database().resolve(name);
                String newer = Files.readString(file).replace("version=1", "version=99");
                Files.writeString(file, newer);

                try (Connection connection = open("")) {
                    assertThatThrownBy(() -> Sql.execute(connection, "ADMIN COOLDOWN TABLE events"))
                            .hasMessageContainingAll(name, "version 99", "use a newer doris-lite");
                }
                assertThat(file).hasContent(newer);
            }
        }
    }

    private static void requireWhole(Connection connection) throws SQLException {
        assertThat(Sql.query(
                                connection,
                                "SELECT name, count(*), sum(id), sum(CAST(doc['n'] AS INT)) FROM events GROUP BY name ORDER BY name")
                        .lines())
                .containsExactly(
                        "local\t1\t1\tNULL",
                        "n0\t3000\t13495500\t13495500",
                        "n1\t2999\t13498499\t13498499",
                        "n2\t3000\t13501500\t13501500");
    }

    private static void requireRowsets(Connection connection, int local, int cold) throws SQLException {
        assertThat(Sql.query(connection, "SHOW TABLETS FROM events").lines())
                .singleElement()
                .asString()
                .startsWith("events\tevents\tcold\t9000\t" + local + "\t" + cold + "\t");
    }

    private static Map<String, String> at(ServerSocket store) {
        return Map.of("type", "s3", "s3.bucket", "bucket", "s3.endpoint", "http://127.0.0.1:" + store.getLocalPort());
    }

    /** The resource names the server that wrote the fixture, and no statement can change that. */
    private void unpack(Path zip, Map<String, String> resource) throws IOException {
        try (FileSystem files = FileSystems.newFileSystem(zip)) {
            for (String name : List.of(ColdFixture.DATABASE, ColdFixture.OBJECTS)) {
                Scratch.copy(files.getPath(name), folder.resolve(name));
            }
        }
        try (Database database = Database.open(
                database(),
                new DatabaseOptions(
                        64 << 20, false, 1 << 30, InstantSource.system(), Recycler.Policy.OFF, Workers.NONE),
                AggregateMerger::new,
                (change, writeSet) -> {})) {
            Resource old = database.catalog().storage().resource("store");
            assertThat(database.tiering().keysOf(old))
                    .isEqualTo(new Credentials(TestStore.ACCESS_KEY, TestStore.SECRET_KEY, null));
            Resource moved = new Resource(old.id(), old.name(), resource, old.hasKeys(), old.active());
            database.alter(
                    new Cancellation(),
                    catalog -> catalog.with(catalog.storage().with(moved)));
        }
    }

    private Path database() {
        return folder.resolve(ColdFixture.DATABASE);
    }

    private Connection open(String options) throws SQLException {
        return DriverManager.getConnection("jdbc:doris-lite:" + database() + options);
    }
}
