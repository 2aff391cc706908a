package io.dorislite.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.it.Applications;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.data.jdbc.repository.config.EnableJdbcRepositories;
import org.springframework.data.relational.core.mapping.Table;
import org.springframework.data.relational.core.sql.LockMode;
import org.springframework.data.relational.repository.Lock;
import org.springframework.data.repository.ListCrudRepository;
import org.springframework.jdbc.core.JdbcTemplate;

/** Spring Data JDBC, on the tables that Liquibase makes as the application starts. */
class DataJdbcTest {
    private static final String URL = "jdbc:doris-lite:mem:albums;time_zone=Asia/Kolkata";

    @EnableAutoConfiguration
    @EnableJdbcRepositories(considerNestedRepositories = true)
    static class Store {}

    enum Format {
        CD,
        VINYL
    }

    record Track(String name) {}

    @Table
    record Album(
            @Id Long id,
            @Version Integer version,
            String title,
            Format format,
            BigDecimal price,
            boolean live,
            UUID token,
            LocalDate released,
            LocalDateTime recorded,
            Instant added,
            OffsetDateTime sold,
            String notes,
            List<Track> tracks) {
        static Album of(Long id, Integer version, String title, String... tracks) {
            Instant instant = Instant.parse("2025-03-30T12:00:00.123456Z");
            return new Album(
                    id,
                    version,
                    title,
                    Format.VINYL,
                    new BigDecimal("12.50"),
                    true,
                    UUID.nameUUIDFromBytes(new byte[0]),
                    LocalDate.of(1959, 8, 17),
                    LocalDateTime.parse("1999-03-02T14:30:00.5"),
                    instant,
                    instant.atOffset(ZoneOffset.ofHoursMinutes(5, 30)),
                    null,
                    List.of(tracks).stream().map(Track::new).toList());
        }
    }

    interface Albums extends ListCrudRepository<Album, Long> {
        Page<Album> findByTitleStartingWith(String prefix, Pageable page);

        long countByTokenAndAddedAndLiveIsTrue(UUID token, Instant added);
    }

    @Table
    record Post(@Id Long id, List<String> tags, Integer[] scores) {}

    interface Posts extends ListCrudRepository<Post, Long> {
        @Lock(LockMode.PESSIMISTIC_WRITE)
        Post findLockedById(long id);
    }

    /** Hibernate checks this against the table that Liquibase made. */
    @jakarta.persistence.Entity(name = "Album")
    static class ValidatedAlbum {
        @jakarta.persistence.Id
        Long id;

        String title;
        BigDecimal price;
        Boolean live;
        UUID token;
        LocalDateTime recorded;
        Instant added;
    }

    private static ConfigurableApplicationContext start(String url) {
        return Applications.start(
                Store.class,
                url,
                "spring.liquibase.change-log=changelog.yaml",
                "spring.jpa.hibernate.ddl-auto=validate",
                "spring.data.jpa.repositories.enabled=false");
    }

    @Test
    void keepsArraysAndRefusesLocks() {
        try (ConfigurableApplicationContext application = start(URL)) {
            Applications.sql(
                    URL,
                    "CREATE TABLE post (id BIGINT AUTO_INCREMENT PRIMARY KEY, tags ARRAY<STRING>, scores ARRAY<INT>)");
            Posts posts = application.getBean(Posts.class);
            Post post = posts.save(new Post(null, List.of("a", "b,c"), new Integer[] {1, 2}));
            assertThat(posts.findAll())
                    .singleElement()
                    .usingRecursiveComparison()
                    .isEqualTo(post);
            assertThatThrownBy(() -> posts.findLockedById(post.id))
                    .hasStackTraceContaining("FOR UPDATE is not supported");
        }
    }

    /** H2 shows that the jar leaves another database to the frameworks' own dialects. */
    @ParameterizedTest
    @ValueSource(strings = {URL, "jdbc:h2:mem:albums"})
    void keepsAggregates(String url) {
        try (ConfigurableApplicationContext application = start(url)) {
            Albums albums = application.getBean(Albums.class);
            Album first = albums.save(Album.of(null, null, "Blue", "So What", "All Blues"));
            assertThat(albums.findById(first.id)).contains(first);
            assertThat(albums.countByTokenAndAddedAndLiveIsTrue(first.token, first.added))
                    .isEqualTo(1);

            Album second = albums.save(Album.of(first.id, first.version, "Blue", "Flamenco"));
            assertThat(albums.findAll()).containsExactly(second);
            assertThatThrownBy(() -> albums.save(first)).isInstanceOf(OptimisticLockingFailureException.class);

            List<Album> many = albums.saveAll(IntStream.range(0, 7)
                    .mapToObj(n -> Album.of(null, null, "5%_" + n, "t"))
                    .toList());
            assertThat(many).extracting(Album::id).doesNotHaveDuplicates().doesNotContainNull();
            Page<Album> page = albums.findByTitleStartingWith(
                    "5%_", PageRequest.of(1, 3, Sort.by("title").descending()));
            assertThat(page.getTotalElements()).isEqualTo(7);
            assertThat(page.map(Album::title)).containsExactly("5%_3", "5%_2", "5%_1");

            albums.deleteById(many.get(0).id);
            albums.deleteAll(many.subList(1, 7));
            assertThat(application.getBean(JdbcTemplate.class).queryForList("SELECT name FROM track", String.class))
                    .containsExactly("Flamenco");
        }
    }
}
