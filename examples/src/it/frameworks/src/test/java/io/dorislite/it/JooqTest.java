package io.dorislite.it;

import static io.dorislite.it.Applications.sql;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.JSON;
import org.jooq.SQLDialect;
import org.jooq.Schema;
import org.jooq.Table;
import org.jooq.UpdatableRecord;
import org.jooq.codegen.GenerationTool;
import org.jooq.impl.DSL;
import org.jooq.meta.jaxb.Configuration;
import org.jooq.meta.jaxb.Database;
import org.jooq.meta.jaxb.Generator;
import org.jooq.meta.jaxb.Jdbc;
import org.jooq.meta.jaxb.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JooqTest {
    private static final String URL = "jdbc:doris-lite:mem:jooq;time_zone=Asia/Kolkata";

    @Test
    void generatesClassesThatReadAndWrite(@TempDir Path directory) throws Exception {
        sql(URL, "CREATE TABLE shop (id INT PRIMARY KEY)");
        sql(URL, """
                CREATE TABLE sale (id BIGINT AUTO_INCREMENT PRIMARY KEY, shop INT NOT NULL DEFAULT 1, wall DATETIME(3),
                  moment TIMESTAMPTZ(6), note STRING COMMENT 'Free text', code VARCHAR(8) DEFAULT 'x', total DECIMAL(9, 2),
                  paid BOOLEAN, day DATE, share FLOAT, huge LARGEINT, extras JSON, stamp DATETIME DEFAULT CURRENT_TIMESTAMP)""");
        sql(URL, "ALTER TABLE sale ADD FOREIGN KEY (shop) REFERENCES shop (id)");
        sql(URL, "CREATE VIEW notes AS SELECT note FROM sale");
        generate(directory);

        try (URLClassLoader generated = new URLClassLoader(
                        new URL[] {directory.toUri().toURL()}, getClass().getClassLoader());
                Connection connection = DriverManager.getConnection(URL)) {
            Schema main =
                    (Schema) generated.loadClass("shop.Main").getField("MAIN").get(null);
            Table<?> sale = main.getTable("sale");
            assertThat(main.getTable("notes").field(0).getType()).isEqualTo(String.class);
            assertThat(sale.getReferencesTo(main.getTable("shop"))).hasSize(1);
            assertThat(sale.field("wall").getDataType().precision()).isEqualTo(3);

            Object[] values = {
                1L,
                7,
                LocalDateTime.parse("2025-01-02T03:04:05.678"),
                OffsetDateTime.parse("2025-03-30T17:30:00.123456+05:30"),
                "a\\'語",
                "c",
                new BigDecimal("1.50"),
                true,
                LocalDate.of(2024, 2, 29),
                0.5f,
                BigInteger.TEN.pow(30),
                JSON.json("{\"a\":1}"),
                LocalDateTime.parse("2025-01-02T03:04:05")
            };
            assertThat(sale.fieldsRow().types())
                    .containsExactly(Stream.of(values).map(Object::getClass).toArray(Class[]::new));

            DSLContext database = DSL.using(connection, SQLDialect.MYSQL);
            UpdatableRecord<?> record = (UpdatableRecord<?>) database.newRecord(sale);
            record.fromArray(
                    Arrays.copyOfRange(values, 1, values.length), Arrays.copyOfRange(sale.fields(), 1, values.length));
            record.store();
            assertThat(record.get("id")).isEqualTo(1L);
            assertThat(database.fetchSingle(sale).intoArray()).isEqualTo(values);

            Field<Long> id = sale.field("id", Long.class);
            Field<Integer> shop = sale.field("shop", Integer.class);
            Field<OffsetDateTime> moment = sale.field("moment", OffsetDateTime.class);
            database.insertInto(sale, id, shop)
                    .values(1L, 2)
                    .values(2L, 3)
                    .onDuplicateKeyUpdate()
                    .set(shop, shop.plus(DSL.excluded(shop)))
                    .execute();
            assertThat(database.select(shop)
                            .from(sale)
                            .orderBy(id.desc())
                            .limit(1)
                            .offset(1)
                            .fetch(shop))
                    .containsExactly(9);
            assertThat(database.deleteFrom(sale)
                            .where(moment.eq(OffsetDateTime.parse("2025-03-30T12:00:00.123456Z")))
                            .execute())
                    .isEqualTo(1);
        }
    }

    private static void generate(Path directory) throws Exception {
        GenerationTool.generate(new Configuration()
                .withJdbc(new Jdbc()
                        .withDriver("io.dorislite.jdbc.DorisLiteDriver")
                        .withUrl(URL))
                .withGenerator(new Generator()
                        .withDatabase(new Database()
                                .withName("io.dorislite.jooq.DorisLiteDatabase")
                                .withInputSchema("main"))
                        .withTarget(new Target().withPackageName("shop").withDirectory(directory.toString()))));
        try (Stream<Path> files = Files.walk(directory)) {
            String[] sources = files.map(Path::toString)
                    .filter(name -> name.endsWith(".java"))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, sources))
                    .isZero();
        }
    }
}
