package io.dorislite.spark;

import static java.util.Objects.requireNonNull;

import io.dorislite.command.TableDescription;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.sql.Quoting;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A doris-lite database as a catalog of Spark. Set {@code spark.sql.catalog.NAME} to this class, with {@code .url},
 * {@code .user} and {@code .password}. Its databases are the namespaces, and its views are listed as tables.
 */
public final class DorisLiteCatalog implements TableCatalog, SupportsNamespaces {
    private String name = "";
    private @Nullable Holder holder;

    @Override
    public void initialize(String catalogName, CaseInsensitiveStringMap options) {
        name = catalogName;
        holder = Holder.of(options);
    }

    private Holder holder() {
        return requireNonNull(holder);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String[] defaultNamespace() {
        return new String[] {"main"};
    }

    @Override
    public String[][] listNamespaces() {
        return SparkDriver.call(holder(), connection -> connection.link().schemas()).stream()
                .map(database -> new String[] {database})
                .toArray(String[][]::new);
    }

    @Override
    public String[][] listNamespaces(String[] namespace) throws NoSuchNamespaceException {
        if (namespace.length == 0) {
            return listNamespaces();
        }
        database(namespace);
        return new String[0][];
    }

    @Override
    public boolean namespaceExists(String[] namespace) {
        return namespace.length == 1
                && Arrays.stream(listNamespaces()).anyMatch(known -> known[0].equalsIgnoreCase(namespace[0]));
    }

    private String database(String[] namespace) throws NoSuchNamespaceException {
        if (!namespaceExists(namespace)) {
            throw new NoSuchNamespaceException(namespace);
        }
        return namespace[0];
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(String[] namespace) throws NoSuchNamespaceException {
        database(namespace);
        return Map.of();
    }

    @Override
    public void createNamespace(String[] namespace, Map<String, String> metadata)
            throws NamespaceAlreadyExistsException {
        if (namespace.length != 1) {
            throw ErrorCode.NOT_SUPPORTED.exception("A doris-lite database cannot be inside another");
        }
        if (namespaceExists(namespace)) {
            throw new NamespaceAlreadyExistsException(namespace);
        }
        SparkDriver.execute(holder(), "CREATE DATABASE " + Quoting.name(namespace[0]));
    }

    @Override
    public void alterNamespace(String[] namespace, NamespaceChange... changes) {
        throw needsOwnSql("ALTER DATABASE");
    }

    @Override
    public boolean dropNamespace(String[] namespace, boolean cascade)
            throws NoSuchNamespaceException, NonEmptyNamespaceException {
        if (listTables(namespace).length > 0 && !cascade) {
            throw new NonEmptyNamespaceException(namespace);
        }
        SparkDriver.execute(holder(), "DROP DATABASE " + Quoting.name(namespace[0]));
        return true;
    }

    @Override
    public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
        return describe(database(namespace), null).stream()
                .map(table -> Identifier.of(namespace, table.name()))
                .toArray(Identifier[]::new);
    }

    private List<TableDescription> describe(String database, @Nullable String table) {
        return SparkDriver.call(
                holder(),
                connection -> connection
                        .link()
                        .tables(
                                PushedSql.asLikePattern(database),
                                table == null ? null : PushedSql.asLikePattern(table)));
    }

    private Optional<TableDescription> find(Identifier table) {
        return table.namespace().length != 1
                ? Optional.empty()
                : describe(table.namespace()[0], table.name()).stream().findFirst();
    }

    @Override
    public boolean tableExists(Identifier table) {
        return find(table).isPresent();
    }

    @Override
    public Table loadTable(Identifier table) throws NoSuchTableException {
        return SparkTable.load(holder(), find(table).orElseThrow(() -> new NoSuchTableException(table)));
    }

    @Override
    public Table createTable(Identifier table, TableInfo definition)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        String database = database(table.namespace());
        if (tableExists(table)) {
            throw new TableAlreadyExistsException(table);
        }
        SparkDriver.execute(holder(), CreateTableSql.of(SparkTable.sqlName(database, table.name()), definition));
        return SparkTable.load(holder(), find(table).orElseThrow());
    }

    @Override
    public Table alterTable(Identifier table, TableChange... changes) {
        throw needsOwnSql("ALTER TABLE");
    }

    @Override
    public void renameTable(Identifier table, Identifier renamed) {
        throw needsOwnSql("ALTER TABLE");
    }

    @Override
    public boolean dropTable(Identifier table) {
        Optional<TableDescription> found = find(table);
        found.ifPresent(dropped ->
                SparkDriver.execute(holder(), "DROP TABLE " + SparkTable.sqlName(dropped.schema(), dropped.name())));
        return found.isPresent();
    }

    private static DatabaseException needsOwnSql(String statement) {
        return ErrorCode.NOT_SUPPORTED.exception(
                "Spark cannot run " + statement + " on doris-lite; run it over JDBC or in doris-lite's shell");
    }
}
