package io.dorislite.spring;

import io.dorislite.meta.DatabaseUrl;
import java.sql.Connection;
import java.util.Optional;
import org.springframework.data.jdbc.core.dialect.DialectResolver;
import org.springframework.data.relational.core.dialect.Dialect;
import org.springframework.jdbc.core.JdbcOperations;

/**
 * Chooses Spring Data JDBC's dialect for doris-lite's connections. It is listed under an interface that came with version 3.5,
 * so earlier versions never load it.
 */
public final class DorisLiteDialectProvider implements DialectResolver.JdbcDialectProvider {
    @Override
    public Optional<Dialect> getDialect(JdbcOperations database) {
        String product = database.execute(
                (Connection connection) -> connection.getMetaData().getDatabaseProductName());
        return DatabaseUrl.PRODUCT.equals(product) ? Optional.of(new DorisLiteJdbcDialect()) : Optional.empty();
    }
}
