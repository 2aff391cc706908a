package io.dorislite.tck.s3;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Options;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Writes the format fixture of a database with cold rowsets: its directory, with a full cache, and the objects of its resource. */
public final class ColdFixture {
    static final String DATABASE = "database";
    static final String OBJECTS = "objects";

    private static final List<String> SCRIPT = List.of(
            "CREATE TABLE events (id INT, name STRING, doc VARIANT) UNIQUE KEY(id) PROPERTIES ('storage_policy' = 'cold')",
            "INSERT INTO events SELECT number, concat('n', number % 3), concat('{\"n\": ', number, '}') FROM numbers('number' = '9000')",
            "ADMIN COOLDOWN TABLE events",
            "INSERT INTO events VALUES (1, 'local', '{\"rare\": true}')",
            "ADMIN CHECK TABLE events");

    private ColdFixture() {}

    public static boolean command(List<String> words) throws IOException, SQLException {
        Path file = Path.of(new Options(words).argument(0, "the zip file to write"));
        Files.deleteIfExists(file);
        try (TestStore store = new TestStore();
                Scratch scratch = Scratch.create();
                FileSystem zip = FileSystems.newFileSystem(file, Map.of("create", "true"))) {
            try (Connection connection = Engine.DORIS_LITE.open(scratch.path())) {
                store.createPolicy(connection);
                for (String sql : SCRIPT) {
                    Sql.execute(connection, sql);
                }
            }
            Scratch.copy(scratch.path(), zip.getPath(DATABASE));
            for (String object : store.objects()) {
                Path entry = zip.getPath(OBJECTS, object);
                Files.createDirectories(entry.resolveSibling("."));
                Files.write(entry, store.read(object));
            }
        }
        return true;
    }
}
