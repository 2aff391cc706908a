package io.dorislite.tck.s3;

import static io.dorislite.tck.engine.Scratch.copy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.engine.Sql;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Databases that share a bucket, or descend from one another, leave each other's objects alone. */
class CopiesTest extends S3Fixture {
    private static final String SUM = "SELECT sum(n) FROM t";

    @BeforeEach
    void coolOneRowset() throws SQLException {
        fill(db);
    }

    private void fill(Connection connection) throws SQLException {
        store.createPolicy(connection);
        Sql.execute(connection, "CREATE TABLE t (n INT) PROPERTIES ('storage_policy' = 'cold')");
        add(connection, 1);
    }

    private static void add(Connection connection, int value) throws SQLException {
        Sql.execute(connection, "INSERT INTO t VALUES (" + value + ")");
        Sql.execute(connection, "ADMIN COOLDOWN TABLE t");
    }

    /** Reads the directory's objects afresh. */
    private void assertSum(String directory, int sum) throws SQLException {
        try (Connection connection = open(directory)) {
            Sql.query(connection, "ADMIN CHECK TABLE t");
            assertThat(Sql.query(connection, SUM).lines()).containsExactly(String.valueOf(sum));
        }
    }

    @Test
    void twoDatabasesShareARoot() throws SQLException {
        try (Connection other = open("other")) {
            fill(other);
            run("TRUNCATE TABLE t", "ADMIN COMPACT TABLE t");
        }
        assertThat(store.segments()).hasSize(1);
        assertSum("other", 1);
    }

    @Test
    void aCopyDeletesNothingOfItsOriginal() throws Exception {
        db.close();
        copy(folder.resolve("db"), folder.resolve("copy"));
        try (Connection copy = open("copy")) {
            add(copy, 10);
            assertThat(warnings(copy, "ADMIN COMPACT TABLE t")).contains("was copied or moved");
        }
        assertSum("db", 1);
        db = open("db");
        add(db, 100);
        run("ADMIN COMPACT TABLE t");
        assertSum("db", 101);
        assertSum("copy", 11);
        assertThat(store.segments()).hasSize(2);
    }

    @Test
    void theOriginalKeepsWhatAnOpenedCopyReads() throws Exception {
        db.close();
        copy(folder.resolve("db"), folder.resolve("copy"));
        open("copy").close();
        db = open("db");
        run("TRUNCATE TABLE t");
        assertThat(warnings(db, "ADMIN COMPACT TABLE t")).contains("has a copy that reads them");
        try (Connection copy = open("copy")) {
            assertSum("copy", 1);
            Sql.execute(copy, "TRUNCATE TABLE t");
            Sql.execute(copy, "ADMIN COMPACT TABLE t");
        }
        run("ADMIN COMPACT TABLE t");
        assertThat(store.segments()).isEmpty();
    }

    @Test
    void aCopyThatWasNeverOpenedIsToldWhyItsObjectsAreGone() throws Exception {
        db.close();
        copy(folder.resolve("db"), folder.resolve("copy"));
        String object = store.segments().get(0);
        db = open("db");
        run("TRUNCATE TABLE t", "ADMIN COMPACT TABLE t");

        try (Connection copy = open("copy")) {
            assertThatThrownBy(() -> Sql.query(copy, "ADMIN CHECK TABLE t"))
                    .hasMessageContainingAll(
                            object, "it is missing", "its original may have deleted", "BACKUP DATABASE");
        }
    }

    @Test
    void aClaimOfANewerVersionIsRefusedByNameAndNothingIsDeleted() throws SQLException {
        String object = store.segments().get(0);
        String claim = object.substring(0, object.indexOf('/')) + "/claims/other";
        store.write(claim, "version=2\neverything".getBytes(StandardCharsets.UTF_8));
        run("TRUNCATE TABLE t");

        assertThatThrownBy(() -> run("ADMIN COMPACT TABLE t")).hasMessageContainingAll(claim, "use a newer doris-lite");
        assertThat(store.objects()).contains(object, claim);

        store.write(claim, ("version=1\n" + object).getBytes(StandardCharsets.UTF_8));
        assertThat(warnings(db, "ADMIN COMPACT TABLE t")).contains("has a copy that reads them");
    }

    /** Putting old files back into the same directory gives the same path and inode, as a clone of the disk would have. */
    @Test
    void aCloneThatLooksLikeItsOriginalIsFoundOut() throws Exception {
        db.close();
        copy(folder.resolve("db"), folder.resolve("earlier"));
        db = open("db");
        add(db, 10);
        db.close();
        copy(folder.resolve("db"), folder.resolve("later"));
        try (Stream<Path> now = Files.list(folder.resolve("db"))) {
            now.toList().forEach(Scratch::delete);
        }
        try (Stream<Path> earlier = Files.list(folder.resolve("earlier"))) {
            for (Path file : earlier.toList()) {
                copy(file, folder.resolve("db").resolve(file.getFileName()));
            }
        }

        db = open("db");
        add(db, 100);
        run("ADMIN COMPACT TABLE t");
        assertSum("db", 101);
        assertSum("later", 11);
    }

    @Test
    void aMovedDirectoryTakesOverItsOldObjects() throws Exception {
        db.close();
        Files.move(folder.resolve("db"), folder.resolve("moved"));
        db = open("moved");
        add(db, 10);
        run("ADMIN COMPACT TABLE t");
        assertThat(store.segments()).hasSize(2);
        run("ADMIN TAKE OVER RESOURCE store");
        assertThat(store.segments()).hasSize(1);
        assertThat(warnings(db, "ADMIN COMPACT TABLE t")).isEmpty();
        assertSum("moved", 11);
    }

    @Test
    void aBackupHoldsColdRowsItselfAndLeavesTheStoreAlone() throws SQLException {
        run(
                "BACKUP DATABASE TO "
                        + Sql.quoteForDoris(folder.resolve("backup").toString()),
                "TRUNCATE TABLE t",
                "ADMIN COMPACT TABLE t");
        db.close();
        proxy.reset();
        db = open("backup");
        assertThat(lines(SUM)).containsExactly("1");
        assertThatThrownBy(() -> run("ADMIN COOLDOWN TABLE t")).hasMessageContaining("only recorded");
        assertThatThrownBy(() -> run("ALTER RESOURCE store PROPERTIES ()"))
                .hasMessageContaining("are not in this directory");
        assertThat(proxy.requests()).isEmpty();

        run("ALTER RESOURCE store PROPERTIES (" + store.connection() + ")", "ADMIN COOLDOWN TABLE t");
        assertThat(places("t")).containsExactly("t 0 1");
    }
}
