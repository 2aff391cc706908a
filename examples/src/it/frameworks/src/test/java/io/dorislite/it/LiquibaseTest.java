package io.dorislite.it;

import static io.dorislite.it.Applications.sql;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.DriverManager;
import liquibase.Liquibase;
import liquibase.database.Database;
import liquibase.database.DatabaseFactory;
import liquibase.database.jvm.JdbcConnection;
import liquibase.lockservice.LockService;
import liquibase.lockservice.LockServiceFactory;
import liquibase.resource.ClassLoaderResourceAccessor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("deprecation") // The facade is the one interface that Spring and every version share.
class LiquibaseTest {
    private static final String COUNTRIES = "SELECT code, name, people FROM country ORDER BY 1";
    private static final String TABLES =
            "SELECT lower(table_name) FROM information_schema.tables WHERE table_schema = 'main'";

    private static Database connect(String url) throws Exception {
        return DatabaseFactory.getInstance()
                .findCorrectDatabaseImplementation(new JdbcConnection(DriverManager.getConnection(url)));
    }

    private static Liquibase open(String url) throws Exception {
        return new Liquibase("changelog.yaml", new ClassLoaderResourceAccessor(), connect(url));
    }

    @Test
    void updatesRollsBackRestartsAndDrops(@TempDir Path directory) throws Exception {
        String url = "jdbc:doris-lite:" + directory;
        try (Liquibase liquibase = open(url)) {
            liquibase.update();
            liquibase.rollback(3, "");
            assertThat(sql(url, COUNTRIES)).isEmpty();
            liquibase.rollback(2, "");
            assertThat(sql(url, TABLES)).containsExactly("databasechangelog");
            liquibase.update();
        }
        sql(url, "INSERT INTO album (title) VALUES (repeat('語', 10))");
        assertThat(sql(url, "SELECT id, format, price, live FROM album")).containsExactly("100 C\\D's 9.99 0");
        assertThat(sql(url, "SHOW CREATE TABLE album").get(0))
                .contains("`added` timestamptz(6)", "`recorded` datetime(6)", "As printed", "for sale");

        try (Liquibase liquibase = open(url)) {
            assertThat(liquibase.listUnrunChangeSets(null, null)).isEmpty();
            liquibase.update();
            assertThat(sql(url, COUNTRIES)).containsExactly("CI Côte d'Ivoire 31", "NO Norway 6");
            liquibase.dropAll();
        }
        assertThat(sql(url, TABLES)).isEmpty();
    }

    @Test
    void printsItsSqlWithoutRunningIt() throws Exception {
        String url = "jdbc:doris-lite:mem:printed";
        StringWriter script = new StringWriter();
        try (Liquibase liquibase = open(url)) {
            liquibase.update(1, "", script);
        }
        assertThat(script.toString()).contains("`album` (`id` BIGINT AUTO_INCREMENT(100)");
        assertThat(sql(url, TABLES)).isEmpty();
    }

    @Test
    void theLockExcludesOthersAndEndsWithItsConnection() throws Exception {
        try (Database second = connect("jdbc:doris-lite:mem:locked")) {
            LockService waiting = LockServiceFactory.getInstance().getLockService(second);
            try (Database first = connect("jdbc:doris-lite:mem:locked")) {
                assertThat(LockServiceFactory.getInstance()
                                .getLockService(first)
                                .acquireLock())
                        .isTrue();
                assertThat(waiting.acquireLock()).isFalse();
            }
            assertThat(waiting.acquireLock()).isTrue();
        }
    }
}
