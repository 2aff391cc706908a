package io.dorislite.hibernate;

import io.dorislite.meta.DatabaseUrl;
import org.hibernate.HibernateException;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.jdbc.dialect.spi.DialectResolutionInfo;
import org.hibernate.engine.jdbc.dialect.spi.DialectResolver;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the dialect for doris-lite's connections.
 *
 * <p>Every version of Hibernate loads this class at start-up, whatever its database. So it reaches the dialect only through
 * a factory method: a constructor call would make the bytecode verifier load that too.
 */
public final class DorisLiteDialectResolver implements DialectResolver {
    private static final long serialVersionUID = 1;

    @Override
    public @Nullable Dialect resolveDialect(DialectResolutionInfo database) {
        if (!DatabaseUrl.PRODUCT.equals(database.getDatabaseName())) {
            return null;
        }
        try {
            return DorisLiteDialect.create();
        } catch (LinkageError e) {
            throw new HibernateException("doris-lite's dialect needs Hibernate 6.6 or 7", e);
        }
    }
}
