package io.dorislite.command.define;

import io.dorislite.catalog.ExternalCatalog;
import io.dorislite.catalog.NamedList;
import io.dorislite.catalog.Names;
import io.dorislite.command.Settings;
import io.dorislite.command.StatementContext;
import io.dorislite.database.Database;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.Redaction;
import io.dorislite.external.JdbcSource;
import io.dorislite.external.RemoteTable;
import io.dorislite.file.io.FileProperties;
import io.dorislite.sql.ast.Statement;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs CREATE, ALTER and DROP CATALOG. */
public final class CatalogCommands {
    private static final String TYPE = "type";
    private static final String URL = "jdbc_url";
    private static final String USER = "user";
    private static final String PASSWORD = "password";
    private static final String TESTS = "test_connection";

    /** Doris's properties for loading a driver and pooling connections, and for its cache of metadata. */
    private static final List<String> IGNORED = List.of(
            "driver_url",
            "driver_class",
            "checksum",
            "only_specified_database",
            "lower_case_meta_names",
            "use_meta_cache",
            "metadata_refresh_interval_sec",
            "connection_pool_min_size",
            "connection_pool_max_size",
            "connection_pool_max_wait_time",
            "connection_pool_max_life_time",
            "connection_pool_keep_alive");

    private final StatementContext context;
    private final Database database;

    CatalogCommands(StatementContext context) {
        this.context = context;
        database = context.database();
    }

    void run(Statement.External statement) {
        NamedList<ExternalCatalog> externals = database.catalog().externals();
        if (statement instanceof Statement.CreateCatalog create) {
            if (!create.ifNotExists() || externals.find(create.name()).isEmpty()) {
                define(null, create.name(), create.comment(), create.properties());
            }
        } else if (statement instanceof Statement.AlterCatalog alter) {
            ExternalCatalog old = externals.get(alter.name());
            Map<String, String> properties = withSecrets(old, database);
            if (alter.properties().containsKey(URL) && properties.containsKey(PASSWORD)) {
                properties.put(
                        PASSWORD, Redaction.MASK); // A password is never sent to another address than it was given for.
            }
            properties.putAll(alter.properties());
            define(old, old.name(), old.comment(), properties);
        } else if (statement instanceof Statement.DropCatalog drop
                && (!drop.ifExists() || externals.find(drop.name()).isPresent())) {
            ExternalCatalog old = externals.get(drop.name());
            context.alter(catalog -> catalog.withExternals(catalog.externals().without(old)));
            database.catalogSecrets().write(old.id(), Map.of());
        }
    }

    private void define(@Nullable ExternalCatalog old, String name, String comment, Map<String, String> properties) {
        requireUnchanged(database.catalog().externals(), name, old);
        check(name, properties);
        Map<String, String> shown = new LinkedHashMap<>(properties);
        shown.replaceAll(Redaction::shown);
        Map<String, String> secrets = new HashMap<>(properties);
        secrets.entrySet().removeAll(shown.entrySet());
        ExternalCatalog external = new ExternalCatalog(database.newId(), name, comment, shown);
        // The secrets are stored first and removed last, so that a crash never leaves a catalog without its own.
        database.catalogSecrets().write(external.id(), secrets);
        try {
            context.alter(catalog -> {
                requireUnchanged(catalog.externals(), name, old);
                return catalog.withExternals(catalog.externals().with(external));
            });
        } catch (RuntimeException e) {
            database.catalogSecrets().write(external.id(), Map.of());
            throw e;
        }
        if (old != null) {
            database.catalogSecrets().write(old.id(), Map.of());
        }
    }

    private static void requireUnchanged(
            NamedList<ExternalCatalog> externals, String name, @Nullable ExternalCatalog old) {
        if (Names.same(name, "internal") || !externals.find(name).equals(Optional.ofNullable(old))) {
            throw old == null
                    ? ErrorCode.ALREADY_EXISTS.exception("Catalog `" + name + "` already exists")
                    : ErrorCode.WRITE_CONFLICT.exception("Catalog `" + name + "` was changed by another statement");
        }
    }

    private void check(String name, Map<String, String> properties) {
        if (!"jdbc".equalsIgnoreCase(properties.get(TYPE))) {
            throw ErrorCode.NOT_SUPPORTED.exception("A catalog without \"type\" = \"jdbc\" is not supported");
        }
        new FileProperties(properties)
                .only(
                        Stream.concat(Stream.of(TYPE, URL, USER, PASSWORD, TESTS), IGNORED.stream())
                                .toList(),
                        "A catalog");
        if (properties.containsKey("driver_url")) {
            context.warn("\"driver_url\" is ignored; the driver comes from the class path");
        }
        JdbcSource source = source(name, properties);
        if (context.files().isRemote()) {
            JdbcSource.requireHarmless(source.url());
        }
        if (Settings.truth(TESTS, properties.getOrDefault(TESTS, "true"))) {
            RemoteTable.schemas(source, context.cancellation());
        }
    }

    private static Map<String, String> withSecrets(ExternalCatalog external, Database database) {
        Map<String, String> properties = new LinkedHashMap<>(external.properties());
        properties.putAll(database.catalogSecrets().read(external.id()));
        return properties;
    }

    public static JdbcSource source(ExternalCatalog external, Database database) {
        return source(external.name(), withSecrets(external, database));
    }

    private static JdbcSource source(String name, Map<String, String> properties) {
        String url = properties.get(URL);
        if (url == null) {
            throw ErrorCode.INVALID_ARGUMENT.exception("A catalog needs the property \"" + URL + "\"");
        }
        String password = properties.getOrDefault(PASSWORD, "");
        if (password.equals(Redaction.MASK) || url.contains(Redaction.MASK)) {
            throw ErrorCode.INVALID_ARGUMENT.exception("Catalog `" + name
                    + "` needs its password again, as after a restore or with a new URL; give it with ALTER CATALOG");
        }
        return new JdbcSource(name, url, properties.getOrDefault(USER, ""), password);
    }
}
