package io.dorislite.flyway;

import io.dorislite.jdbc.DorisLiteDriver;
import io.dorislite.meta.DatabaseUrl;
import java.sql.Connection;
import java.sql.Types;
import java.util.regex.Pattern;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.internal.database.base.BaseDatabaseType;
import org.flywaydb.core.internal.database.base.Database;
import org.flywaydb.core.internal.jdbc.JdbcConnectionFactory;
import org.flywaydb.core.internal.jdbc.StatementInterceptor;
import org.flywaydb.core.internal.parser.Parser;
import org.flywaydb.core.internal.parser.ParsingContext;

/**
 * Claims doris-lite's URLs and connections for Flyway.
 *
 * <p>Every version of Flyway loads this class at start-up, whatever database it migrates. The package's other classes
 * need Flyway 10 or later, so this one reaches them only through factory methods: a constructor call would make the
 * bytecode verifier load them too.
 */
public final class DorisLiteDatabaseType extends BaseDatabaseType {
    private static final Pattern PASSWORDS = Pattern.compile("(?i);\\s*\\w*password\\s*=([^;]*)");

    @Override
    public String getName() {
        return DatabaseUrl.PRODUCT;
    }

    @Override
    public int getNullType() {
        return Types.VARCHAR;
    }

    @Override
    public boolean handlesJDBCUrl(String url) {
        return url.startsWith(DatabaseUrl.PREFIX);
    }

    @Override
    public boolean handlesDatabaseProductNameAndVersion(String name, String version, Connection connection) {
        return name.startsWith(DatabaseUrl.PRODUCT); // Flyway puts the version after it.
    }

    @Override
    public String getDriverClass(String url, ClassLoader classLoader) {
        return DorisLiteDriver.class.getName();
    }

    /** What Flyway hides when it logs a URL. */
    @Override
    public Pattern getJDBCCredentialsPattern() {
        return PASSWORDS;
    }

    @Override
    public Database<?> createDatabase(
            Configuration configuration, JdbcConnectionFactory connections, StatementInterceptor interceptor) {
        try {
            return MigratedDatabase.create(configuration, connections, interceptor);
        } catch (IncompatibleClassChangeError e) {
            throw new FlywayException("Migrating doris-lite needs Flyway 10, 11, 12 or 13", e);
        }
    }

    @Override
    public Parser createParser(Configuration configuration, ResourceProvider resources, ParsingContext context) {
        return MigrationParser.create(configuration, context);
    }
}
