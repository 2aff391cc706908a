package io.dorislite.it.jpa;

import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.Lob;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** An application on Spring Data JPA. */
@EnableAutoConfiguration
@EnableJpaRepositories(considerNestedRepositories = true)
class Shop {
    enum Status {
        OPEN,
        PAID
    }

    @Entity(name = "Customer")
    static class Customer {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Integer id;

        @Column(length = 12, nullable = false, unique = true)
        String name;

        Long points;

        @Version
        long version;

        @ElementCollection
        Set<String> phones = new HashSet<>();

        @OneToMany(mappedBy = "customer", cascade = CascadeType.ALL, orphanRemoval = true)
        List<Purchase> purchases = new ArrayList<>();

        Customer() {}

        Customer(String name) {
            this.name = name;
        }

        Purchase buy(String total, Status status, Instant placed) {
            Purchase purchase = new Purchase();
            purchase.customer = this;
            purchase.total = new BigDecimal(total);
            purchase.status = status;
            purchase.placed = placed;
            purchases.add(purchase);
            return purchase;
        }
    }

    @Entity(name = "Purchase")
    @Table(indexes = @Index(name = "by_status", columnList = "status, placed desc"))
    static class Purchase {
        @Id
        @GeneratedValue
        Long id;

        @ManyToOne(optional = false)
        Customer customer;

        @ManyToMany(cascade = CascadeType.PERSIST)
        Set<Label> tags = new HashSet<>();

        @Enumerated(EnumType.STRING)
        Status status;

        BigDecimal total;
        Instant placed;
    }

    @Entity(name = "Label")
    static class Label {
        @Id
        @GeneratedValue
        UUID id;
    }

    /** Has a field of each common type. */
    @Entity(name = "Sample")
    static class Sample {
        @Id
        @GeneratedValue(strategy = GenerationType.TABLE)
        Long id;

        boolean flag;
        byte tiny;
        short small;
        Character letter;
        Float single;
        Double twice;
        BigInteger huge;
        UUID token;
        Status ordinal;
        LocalDate day;
        LocalTime opens;
        LocalDateTime wall;
        Instant moment;
        OffsetDateTime zoned;
        Duration length;
        byte[] digest;
        List<String> words;

        @Lob
        String essay;

        @Lob
        byte[] picture;

        @Column(length = 100_000)
        String story;

        @JdbcTypeCode(SqlTypes.JSON)
        Map<String, String> extras;
    }

    @Embeddable
    record Shelf(String site, int number) implements Serializable {}

    @Entity(name = "Stock")
    static class Stock {
        @EmbeddedId
        Shelf shelf;

        long units;

        Stock() {}

        Stock(Shelf shelf, long units) {
            this.shelf = shelf;
            this.units = units;
        }
    }

    @Entity(name = "Payment")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Payment {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        int cents;
    }

    @Entity(name = "CardPayment")
    static class CardPayment extends Payment {
        String card;
    }

    @Entity(name = "Ticket")
    static class Ticket {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;
    }

    interface Customers extends JpaRepository<Customer, Integer> {
        Page<Customer> findByNameStartingWithIgnoreCase(String prefix, Pageable page);

        List<Customer> findByNameContaining(String part);

        @Lock(LockModeType.PESSIMISTIC_WRITE)
        Optional<Customer> findLockedByName(String name);

        @Lock(LockModeType.PESSIMISTIC_READ)
        Optional<Customer> findSharedByName(String name);
    }

    interface Purchases extends JpaRepository<Purchase, Long> {
        List<Purchase> findByStatusInAndPlacedAfter(Collection<Status> statuses, Instant placed);

        boolean existsByTagsId(UUID tag);

        @Modifying
        @Query("delete from Purchase where customer.id in (select id from Customer where name = :name)")
        int deleteOf(String name);

        @Modifying
        @Query("update Purchase p set p.total = p.total * 2 where p.customer.name = :name")
        int doubleOf(String name);
    }
}
