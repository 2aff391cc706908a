package io.dorislite.it.jpa;

import static io.dorislite.it.Applications.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.it.Applications;
import io.dorislite.it.jpa.Shop.CardPayment;
import io.dorislite.it.jpa.Shop.Customer;
import io.dorislite.it.jpa.Shop.Customers;
import io.dorislite.it.jpa.Shop.Label;
import io.dorislite.it.jpa.Shop.Payment;
import io.dorislite.it.jpa.Shop.Purchases;
import io.dorislite.it.jpa.Shop.Sample;
import io.dorislite.it.jpa.Shop.Shelf;
import io.dorislite.it.jpa.Shop.Status;
import io.dorislite.it.jpa.Shop.Stock;
import io.dorislite.it.jpa.Shop.Ticket;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.LockModeType;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.support.TransactionTemplate;

class JpaTest {
    /** Neither the JVM's zone nor UTC, so that a time taken in the wrong one shows. */
    private static final String URL = "jdbc:doris-lite:mem:jpa;time_zone=Asia/Kolkata";

    private static final Instant NOON = Instant.parse("2025-03-30T12:00:00.123456Z");

    private static ConfigurableApplicationContext application;
    private static Customers customers;
    private static Purchases purchases;

    private static ConfigurableApplicationContext start(String url, String schemaAction) {
        return Applications.start(
                Shop.class,
                url,
                "spring.liquibase.enabled=false",
                "spring.data.jdbc.repositories.enabled=false",
                "spring.jpa.hibernate.ddl-auto=" + schemaAction,
                "spring.jpa.properties.hibernate.hbm2ddl.halt_on_error=true",
                "spring.jpa.properties.hibernate.jdbc.batch_size=20");
    }

    @BeforeAll
    static void startApplication() {
        application = start(URL, "create");
        customers = application.getBean(Customers.class);
        purchases = application.getBean(Purchases.class);
    }

    @AfterAll
    static void stopApplication() {
        application.close();
    }

    @BeforeEach
    void empty() {
        sessions().getSchemaManager().truncateMappedObjects();
    }

    private static SessionFactory sessions() {
        return application.getBean(EntityManagerFactory.class).unwrap(SessionFactory.class);
    }

    private static void transaction(Consumer<EntityManager> work) {
        EntityManager entities =
                SharedEntityManagerCreator.createSharedEntityManager(application.getBean(EntityManagerFactory.class));
        application.getBean(TransactionTemplate.class).executeWithoutResult(status -> work.accept(entities));
    }

    private static Customer saveAda() {
        Customer ada = new Customer("Ada");
        ada.phones.add("555");
        ada.buy("10.50", Status.PAID, NOON).tags.add(new Label());
        ada.buy("2.25", Status.OPEN, NOON.plusSeconds(60));
        return customers.save(ada);
    }

    @Test
    void savesAndRemovesAGraph() {
        Customer ada = saveAda();
        assertThat(purchases.existsByTagsId(ada.purchases.get(0).tags.iterator().next().id))
                .isTrue();
        assertThat(purchases.findByStatusInAndPlacedAfter(List.of(Status.values()), NOON))
                .extracting(purchase -> purchase.total.toString())
                .containsExactly("2.25");
        transaction(entities -> {
            Customer found = entities.find(Customer.class, ada.id);
            assertThat(found.phones).containsExactly("555");
            found.purchases.removeIf(purchase -> purchase.status == Status.PAID);
        });
        assertThat(sql(URL, "SELECT status FROM purchase")).containsExactly("OPEN");
        customers.deleteById(ada.id);
        assertThat(purchases.count()).isZero();
    }

    @Test
    void keepsEveryType() {
        Sample sample = new Sample();
        sample.flag = true;
        sample.tiny = -128;
        sample.small = 300;
        sample.letter = '語';
        sample.single = 0.1f;
        sample.twice = 0.1 + 0.2;
        sample.huge = BigInteger.TEN.pow(30);
        sample.token = UUID.nameUUIDFromBytes(new byte[0]);
        sample.ordinal = Status.PAID;
        sample.day = LocalDate.of(2024, 2, 29);
        sample.opens = LocalTime.of(9, 30);
        sample.wall = LocalDateTime.parse("2025-01-02T03:04:05.678901");
        sample.moment = NOON;
        sample.zoned = NOON.atOffset(ZoneOffset.ofHoursMinutes(5, 30));
        sample.length = Duration.ofMillis(1500);
        sample.digest = new byte[] {0, -1, -128};
        sample.words = List.of("a", "b'c");
        sample.essay = "é\\'".repeat(30_000);
        sample.picture = new byte[] {-2, -3};
        sample.story = "語".repeat(100_000);
        sample.extras = Map.of("k", "v\"");
        Sample nulls = new Sample();
        transaction(entities -> List.of(sample, nulls).forEach(entities::persist));
        transaction(entities -> {
            for (Sample each : List.of(sample, nulls)) {
                assertThat(entities.find(Sample.class, each.id))
                        .usingRecursiveComparison()
                        .isEqualTo(each);
            }
            assertThat(entities.createQuery("""
                            select id from Sample where token = :token and digest = :digest and opens = :opens and wall = :wall
                              and opens = time 09:30:00 and opens > time 09:29:59 and hour(opens) = 9 and flag
                              and moment = offset datetime 2025-03-30 14:00:00.123456+02:00 and moment < instant""", Long.class)
                            .setParameter("token", sample.token)
                            .setParameter("digest", sample.digest)
                            .setParameter("opens", sample.opens)
                            .setParameter("wall", sample.wall)
                            .getResultList())
                    .containsExactly(sample.id);
        });
    }

    @Test
    void generatesAnIdForARowWithNothingElse() {
        List<Ticket> tickets = List.of(new Ticket(), new Ticket());
        transaction(entities -> tickets.forEach(entities::persist));
        assertThat(tickets.get(1).id).isGreaterThan(tickets.get(0).id);
    }

    @Test
    void pagesSortsAndSearches() {
        customers.saveAll(
                IntStream.range(10, 35).mapToObj(n -> new Customer("Name " + n)).toList());
        customers.saveAll(List.of(new Customer("5%_\\'"), new Customer("😀".repeat(12))));
        Page<Customer> page = customers.findByNameStartingWithIgnoreCase(
                "nAME", PageRequest.of(2, 10, Sort.by(Sort.Order.desc("name"))));
        assertThat(page.getTotalElements()).isEqualTo(25);
        assertThat(page.map(customer -> customer.name.substring(5))).containsExactly("14", "13", "12", "11", "10");
        assertThat(customers.findByNameContaining("%_\\")).hasSize(1);
        assertThat(customers.findByNameContaining("😀")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ==> ", quoteCharacter = '§', textBlock = """
            select sum(p.total) from Customer c join c.purchases p group by c.name having count(*) > 1 ==> 12.75
            select size(c.purchases) from Customer c where '555' member of c.phones ==> 2
            select c.name || '\\' || cast(c.version as String) from Customer c ==> Ada\\0
            select count(*) from Customer c where 'a\\b' like 'a\\b' and c.name ilike 'a_A' ==> 1
            select count(*) from Customer c where c.points is distinct from 1 and c.purchases is not empty ==> 1
            select cast(7 as Integer) / 2 ==> 3
            select cast('1.5' as Double) + cast('2' as Long) + cast('0.5' as Float) ==> 4.0
            select cast('true' as Boolean) ==> true
            select length('Zürich') + locate('r', 'Zürich') + mod(7, 4) ==> 12
            select trim(leading 'x' from 'xxa') || upper(substring('abc', 2, 1)) || left('yz', 1) ==> aBy
            select extract(year from placed) + extract(day of week from placed) from Purchase where status = PAID ==> 2026
            select format(placed as 'yyyy-MM-dd') from Purchase where status = PAID ==> 2025-03-30
            select placed + 1 day from Purchase where status = PAID ==> 2025-03-31T12:00:00.123456Z
            select (max(placed) - min(placed)) by second from Purchase ==> 60
            select date 2024-02-28 + 2 day ==> 2024-03-01
            select trunc(datetime 2024-02-28 10:11:12, month) ==> 2024-02-01T00:00
            select count(*) from Purchase where placed < current_timestamp and local date > date 2020-01-01 ==> 2
            select listagg(str(status), '+') within group (order by total) from Purchase ==> OPEN+PAID
            select count(*) filter (where total > 5) from Purchase ==> 1
            select rank() over (order by total desc) from Purchase order by total nulls last limit 1 ==> 2
            select total from Purchase order by total offset 1 ==> 10.50
            select total from Purchase p where total >= all (select total from Purchase) ==> 10.50
            select x.t from (select total t from Purchase union select total from Purchase) x order by 1 limit 1 ==> 2.25
            with big as (select total t from Purchase where total > 5) select b.t from big b ==> 10.50
            select l.t from Customer c join lateral (select max(p.total) t from c.purchases p) l ==> 10.50
            """)
    void answersHql(String hql, String answer) {
        saveAda();
        transaction(
                entities -> assertThat(entities.createQuery(hql, Object.class).getSingleResult())
                        .hasToString(answer));
    }

    @Test
    void refusesAStaleOrAConcurrentUpdate() {
        Customer stale = customers.save(new Customer("Ada"));
        transaction(entities -> entities.find(Customer.class, stale.id).points = 1L);
        assertThatThrownBy(() -> customers.save(stale)).isInstanceOf(OptimisticLockingFailureException.class);
        assertThatThrownBy(() -> transaction(entities -> {
                    entities.find(Customer.class, stale.id).points = 2L;
                    sql(URL, "UPDATE customer SET points = 3, version = version + 1");
                }))
                .isInstanceOf(ConcurrencyFailureException.class);
        assertThat(sql(URL, "SELECT points FROM customer")).containsExactly("3");
    }

    @Test
    void refusesPessimisticLocks() {
        Customer ada = saveAda();
        for (Consumer<EntityManager> lock : List.<Consumer<EntityManager>>of(
                entities -> customers.findLockedByName("Ada"),
                entities -> customers.findSharedByName("Ada"),
                entities -> entities.find(Customer.class, ada.id, LockModeType.PESSIMISTIC_WRITE),
                entities -> entities.lock(entities.find(Customer.class, ada.id), LockModeType.PESSIMISTIC_WRITE))) {
            assertThatThrownBy(() -> transaction(lock))
                    .rootCause()
                    .hasMessageMatching("FOR (UPDATE|SHARE) is not supported.*");
        }
    }

    @Test
    void upserts() {
        Shelf shelf = new Shelf("Oslo", 1);
        sessions().inStatelessTransaction(session -> {
            session.upsert(new Stock(shelf, 1));
            session.upsert(new Stock(shelf, 2));
            session.upsert(new Stock(shelf, 2));
        });
        transaction(entities -> {
            String insert =
                    "insert into Stock s (shelf.site, shelf.number, units) values ('Oslo', 1, 40), ('Rome', 1, 7)";
            entities.createQuery(insert + " on conflict (shelf) do update set units = s.units + excluded.units")
                    .executeUpdate();
            entities.createQuery(insert + " on conflict (shelf) do nothing").executeUpdate();
        });
        assertThat(sql(URL, "SELECT site, units FROM stock ORDER BY 1")).containsExactly("Oslo 42", "Rome 7");
        assertThatThrownBy(() -> transaction(entities -> entities.persist(new Stock(shelf, 0))))
                .isInstanceOf(DataIntegrityViolationException.class);
    }

    @Test
    void updatesAndDeletesInBulk() {
        saveAda();
        Customer bob = new Customer("Bob");
        bob.buy("1", Status.OPEN, NOON);
        customers.save(bob);
        transaction(entities -> {
            assertThat(purchases.doubleOf("Bob")).isEqualTo(1);
            assertThat(purchases.deleteOf("Ada")).isEqualTo(2);
        });
        assertThat(sql(URL, "SELECT total FROM purchase")).containsExactly("2.00");
        assertThat(sql(URL, "SELECT * FROM purchase_tags")).isEmpty();
        purchases.deleteAllInBatch();
        customers.deleteAllByIdInBatch(List.of(bob.id));
        assertThat(sql(URL, "SELECT name FROM customer")).containsExactly("Ada");
    }

    @Test
    void aBulkChangeOfSeveralTablesStaysInItsTransaction() {
        String stored = "SELECT cents, card FROM payment JOIN card_payment USING (id)";
        transaction(entities -> List.of(new CardPayment(), new Payment()).forEach(entities::persist));
        transaction(entities -> entities.createQuery("update CardPayment set cents = 5, card = 'visa'")
                .executeUpdate());
        assertThatThrownBy(() -> transaction(entities -> {
                    assertThat(entities.createQuery("delete from Payment where cents = 5")
                                    .executeUpdate())
                            .isEqualTo(1);
                    entities.createQuery("insert into CardPayment (cents, card) values (1, 'x')")
                            .executeUpdate();
                }))
                .hasMessageContaining("persist the entities instead");
        assertThat(sql(URL, stored)).containsExactly("5 visa");
    }

    @Test
    void validatesAndUpdatesItsSchema() {
        String definitions = "SELECT table_name, column_name, column_type FROM information_schema.columns"
                + " WHERE table_schema = 'main' ORDER BY 1, 2";
        List<String> created = sql(URL, definitions);
        List<String> constraints = sql(URL, "SHOW CONSTRAINTS FROM purchase");
        sessions().getSchemaManager().validateMappedObjects();
        saveAda();
        sql(URL, "ALTER TABLE customer DROP COLUMN points");
        sql(URL, "ALTER TABLE customer MODIFY COLUMN name VARCHAR(10) NOT NULL");
        sql(URL, "DROP TABLE ticket");
        assertThatThrownBy(() -> sessions().getSchemaManager().validateMappedObjects())
                .hasMessageContaining("missing");

        start(URL, "update").close();
        assertThat(sql(URL, definitions)).isEqualTo(created);
        assertThat(sql(URL, "SHOW CONSTRAINTS FROM purchase")).hasSize(1).isEqualTo(constraints);
        assertThat(purchases.count()).isEqualTo(2);
    }
}
