package io.dorislite.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import javax.persistence.Entity;
import javax.persistence.Id;
import liquibase.Liquibase;
import liquibase.database.jvm.JdbcConnection;
import liquibase.resource.ClassLoaderResourceAccessor;
import org.hibernate.HibernateException;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;
import org.springframework.data.jdbc.repository.config.DialectResolver;
import org.springframework.data.relational.core.dialect.H2Dialect;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class OldFrameworksTest {
    @Entity(name = "Note")
    static class Note {
        @Id
        int id;
    }

    private static SessionFactory hibernate(String url) {
        return new Configuration()
                .addAnnotatedClass(Note.class)
                .setProperty("hibernate.connection.url", url)
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .buildSessionFactory();
    }

    @Test
    void hibernate5WorksForAnotherDatabase() {
        try (SessionFactory sessions = hibernate("jdbc:h2:mem:hibernate");
                Session session = sessions.openSession()) {
            session.beginTransaction();
            session.persist(new Note());
            assertThat(session.createQuery("from Note").list()).hasSize(1);
        }
    }

    @Test
    void hibernate5FindsNoDialectForDorisLite() {
        assertThatThrownBy(() -> hibernate("jdbc:doris-lite:mem:old"))
                .isInstanceOf(HibernateException.class)
                .hasStackTraceContaining("hibernate.dialect");
    }

    @Test
    void liquibase3WorksForAnotherDatabase() throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:liquibase")) {
            new Liquibase("changelog.sql", new ClassLoaderResourceAccessor(), new JdbcConnection(connection))
                    .update("");
            assertThat(connection.createStatement().executeUpdate("INSERT INTO notes VALUES (1)"))
                    .isEqualTo(1);
        }
    }

    @Test
    void springDataJdbc2WorksForAnotherDatabase() {
        assertThat(DialectResolver.getDialect(new JdbcTemplate(new DriverManagerDataSource("jdbc:h2:mem:spring"))))
                .isInstanceOf(H2Dialect.class);
    }
}
