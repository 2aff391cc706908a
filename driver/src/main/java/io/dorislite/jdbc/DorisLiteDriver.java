package io.dorislite.jdbc;

import io.dorislite.engine.PlannerWarmUp;
import io.dorislite.meta.ColumnarMeta;
import io.dorislite.meta.DatabaseUrl;
import io.dorislite.meta.SqlErrors;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.calcite.avatica.AvaticaConnection;
import org.apache.calcite.avatica.AvaticaFactory;
import org.apache.calcite.avatica.DriverVersion;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.UnregisteredDriver;
import org.jspecify.annotations.Nullable;

/**
 * The driver for {@code jdbc:doris-lite:DIRECTORY}, {@code jdbc:doris-lite:mem:NAME} and {@code jdbc:doris-lite:http[s]://HOST:PORT}. {@link DriverManager} finds it
 * on the class path by itself.
 */
public final class DorisLiteDriver extends UnregisteredDriver {
    static {
        try {
            DriverManager.registerDriver(new DorisLiteDriver(), new Unloading());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties) throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        Properties given = properties == null ? new Properties() : properties;
        if (!SqlErrors.call(() -> DatabaseUrl.parse(url, given).isServer())) {
            PlannerWarmUp.start();
        }
        return factory.newConnection(this, factory, url, given);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties properties) throws SQLException {
        Properties given = properties == null ? new Properties() : properties;
        DatabaseUrl parsed = SqlErrors.call(() -> DatabaseUrl.parse(acceptsURL(url) ? url : DatabaseUrl.PREFIX, given));
        Map<String, String> options = parsed.options();
        List<DriverPropertyInfo> known = new ArrayList<>();
        if (parsed.isServer()) {
            known.add(option(options, "user", "admin, which is the default, or reader"));
            DriverPropertyInfo password = option(options, "password", "The user's password");
            password.required = true;
            known.add(password);
            known.add(option(options, "connect_timeout", "How long to wait for the server; by default 30s"));
            known.add(option(options, "truststore", "A keystore of the certificates to trust; by default the JVM's"));
            known.add(option(options, "truststore_password", "The password of the truststore"));
        } else {
            known.add(option(
                    options,
                    "memory_limit",
                    "The memory for queries, loads and the page cache; by default half the heap"));
            known.add(option(
                    options,
                    "threads",
                    "The most threads that work on queries and loads; by default one for each processor"));
            known.add(
                    option(options, "tiering", "false records resources and storage policies without acting on them"));
            known.add(option(options, "cache_limit", "The local disk for copies of cold data; by default 1GB"));
            known.add(option(
                    options,
                    "catalog_trash_expire_second",
                    "How long dropped data can be recovered; by default 86400"));
            known.add(option(options, "auto_views", "true creates and drops materialized views in the background"));
            known.add(option(
                    options,
                    "publish",
                    "A folder or s3:// path to which commits are copied, for replicas and restores"));
            known.add(option(
                    options, "publish_retention_seconds", "How long earlier states stay published; by default 86400"));
            known.add(option(options, "jmx", "true registers an MBean with the database's metrics"));
            known.add(option(options, "query_timeout", "The seconds after which a query fails"));
            known.add(option(options, "insert_timeout", "The seconds after which a write fails"));
            known.add(option(options, "exec_mem_limit", "The most memory of one statement, such as 256MB"));
            known.add(option(options, "slow_query_millis", "Statements that take this long are logged"));
            known.add(option(options, "clock", "Stops the database's clock at this time, such as 2024-06-01"));
            known.add(option(
                    options, "share", "true lets other processes of this user connect while one holds the directory"));
            known.add(option(
                    options, "lock_wait", "How long to wait for another process to close the directory, such as 30s"));
        }
        known.add(option(options, "read_only", "true makes the connection refuse every write"));
        known.add(option(options, "time_zone", "The connection's time zone; by default the JVM's"));
        return known.toArray(DriverPropertyInfo[]::new);
    }

    private static DriverPropertyInfo option(Map<String, String> options, String name, String description) {
        DriverPropertyInfo option = new DriverPropertyInfo(name, options.get(name));
        option.description = description;
        return option;
    }

    @Override
    public Meta createMeta(AvaticaConnection connection) {
        return new ColumnarMeta(connection);
    }

    @Override
    protected String getConnectStringPrefix() {
        return DatabaseUrl.PREFIX;
    }

    @Override
    protected AvaticaFactory createFactory() {
        return new DorisLiteFactory();
    }

    /** Reads the version from the jar's manifest. It is 0.0.0 when running from class folders. */
    @Override
    protected DriverVersion createDriverVersion() {
        String version =
                Objects.requireNonNullElse(DorisLiteDriver.class.getPackage().getImplementationVersion(), "0.0.0");
        String[] parts = version.split("\\D", -1);
        int major = Integer.parseInt(parts[0]);
        int minor = Integer.parseInt(parts[1]);
        return new DriverVersion(
                "doris-lite JDBC driver", version, DatabaseUrl.PRODUCT, version, false, major, minor, major, minor);
    }
}
