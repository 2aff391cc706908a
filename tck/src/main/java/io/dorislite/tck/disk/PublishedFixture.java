package io.dorislite.tck.disk;

import io.dorislite.tck.engine.Options;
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
import java.util.Map;

/**
 * Writes the format fixture of a publication, with the closed directory that published it. It has every kind of entry and
 * object. {@link FormatFixture} covers what a catalog or a segment can hold.
 */
public final class PublishedFixture {
    static final String DATABASE = "database";
    static final String PUBLICATION = "publication";

    private PublishedFixture() {}

    public static boolean command(List<String> words) throws IOException, SQLException {
        Path file = Path.of(new Options(words).argument(0, "the zip file to write"));
        Files.deleteIfExists(file);
        try (Scratch scratch = Scratch.create();
                FileSystem zip = FileSystems.newFileSystem(file, Map.of("create", "true"))) {
            publish(
                    scratch.path(),
                    "2025-01-01 10:00",
                    "CREATE TABLE notes (id INT, body STRING) UNIQUE KEY(id)"
                            + " PROPERTIES ('compression' = 'NO_COMPRESSION', 'disable_auto_compaction' = 'true')",
                    "CREATE MATERIALIZED VIEW total AS SELECT sum(id) FROM notes",
                    "INSERT INTO notes VALUES (1, 'in a pack'), (2, 'deleted later')",
                    "INSERT INTO notes VALUES (3, rpad('in an object', 1100000, ' '))");
            publish(
                    scratch.path(),
                    "2025-01-01 12:00",
                    "ADMIN PUBLISH",
                    "DELETE FROM notes WHERE id = 2",
                    "INSERT INTO notes VALUES (4, 'in an entry')");
            for (String name : List.of(DATABASE, PUBLICATION)) {
                Scratch.copy(scratch.path().resolve(name), zip.getPath(name));
            }
        }
        return true;
    }

    /** Opens the folder's database with the clock stopped at a time, runs statements, and publishes them. */
    static void publish(Path folder, String time, String... statements) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:doris-lite:" + folder.resolve(DATABASE)
                + ";publish=" + folder.resolve(PUBLICATION) + ";time_zone=UTC;clock=" + time)) {
            for (String sql : statements) {
                Sql.execute(connection, sql);
            }
            Sql.execute(connection, "ADMIN PUBLISH");
        }
    }
}
