package io.dorislite.tck.disk;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The checked-in publications that {@link PublishedFixture} wrote. */
class PublishedFormatTest {
    static List<Path> checkedIn() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/format/published"))) {
            return files.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("checkedIn")
    void itIsFollowedRestoredAndContinued(Path zip, @TempDir Path folder) throws Exception {
        try (FileSystem files = FileSystems.newFileSystem(zip)) {
            for (String name : List.of(PublishedFixture.DATABASE, PublishedFixture.PUBLICATION)) {
                Scratch.copy(files.getPath(name), folder.resolve(name));
            }
        }
        Path publication = folder.resolve(PublishedFixture.PUBLICATION);
        Path earlier = folder.resolve("earlier");
        try (Connection replica =
                DriverManager.getConnection("jdbc:doris-lite:replica:" + publication + ";time_zone=UTC")) {
            assertThat(checkedNotes(replica)).containsExactly("1\tin a pack", "3\tin an object", "4\tin an entry");

            Sql.execute(
                    replica,
                    "RESTORE DATABASE FROM " + Sql.quoteForDoris(publication.toString())
                            + " AS OF '2025-01-01 11:00:00' TO " + Sql.quoteForDoris(earlier.toString()));
            try (Connection restored = DriverManager.getConnection("jdbc:doris-lite:" + earlier)) {
                assertThat(checkedNotes(restored))
                        .containsExactly("1\tin a pack", "2\tdeleted later", "3\tin an object");
            }

            // By then the first state has expired, and what only it needs is deleted.
            PublishedFixture.publish(folder, "2025-01-03", "UPDATE notes SET body = 'newer' WHERE id = 4");
            Sql.execute(replica, "SYNC");
            assertThat(checkedNotes(replica)).containsExactly("1\tin a pack", "3\tin an object", "4\tnewer");
            assertThat(publication.resolve("log-000000000002")).doesNotExist();
        }
    }

    private static List<String> checkedNotes(Connection connection) throws SQLException {
        Sql.execute(connection, "ADMIN CHECK TABLE notes");
        return Sql.query(connection, "SELECT id, rtrim(body) FROM notes ORDER BY id")
                .lines();
    }
}
