package io.dorislite.meta;

import io.dorislite.command.FunctionDescription;
import io.dorislite.command.TableDescription;
import io.dorislite.error.ErrorCode;
import io.dorislite.sql.parse.JdbcFunctions;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.calcite.avatica.AvaticaConnection;
import org.apache.calcite.avatica.ConnectionPropertiesImpl;
import org.apache.calcite.avatica.MetaImpl;
import org.jspecify.annotations.Nullable;

/**
 * Answers Avatica's calls on a connection's state and metadata from its {@link Link}, both in the driver and in the
 * server. A Doris database is a JDBC schema, and there are no catalogs.
 */
public abstract class LinkMeta extends MetaImpl {
    /** Snapshot isolation, under the nearest level that JDBC has. */
    private static final int ISOLATION = Connection.TRANSACTION_REPEATABLE_READ;

    /** The keywords for {@code getSQLKeywords}, which leaves out those of SQL:2003. */
    private static final String KEYWORDS = "DIV,LIMIT,MINUS,OFFSET,PARTITIONS,QUALIFY,REGEXP,RLIKE,XOR";

    protected LinkMeta(@Nullable AvaticaConnection connection) {
        super(connection);
    }

    protected abstract Link link(ConnectionHandle handle);

    protected abstract MetaResultSet result(ConnectionHandle handle, Listing listing);

    @Override
    public void commit(ConnectionHandle handle) {
        link(handle).commit();
    }

    @Override
    public void rollback(ConnectionHandle handle) {
        link(handle).rollback();
    }

    /** Applies the changed properties at once, and returns the connection's properties afterwards. */
    @Override
    public ConnectionProperties connectionSync(ConnectionHandle handle, ConnectionProperties changes) {
        Link link = link(handle);
        Integer isolation = changes.getTransactionIsolation();
        if (isolation != null && !providesIsolation(isolation)) {
            throw ErrorCode.NOT_SUPPORTED.exception("The isolation level " + isolation
                    + " is not supported; transactions have snapshot isolation, which is TRANSACTION_REPEATABLE_READ");
        }
        link.change(changes.isAutoCommit(), changes.isReadOnly(), changes.getSchema());
        Link.State state = link.state();
        return new ConnectionPropertiesImpl(state.autoCommit(), state.readOnly(), ISOLATION, null, state.schema());
    }

    /** JDBC lets a driver give a stricter level than the one asked for. */
    public static boolean providesIsolation(int level) {
        return level == ISOLATION
                || level == Connection.TRANSACTION_READ_COMMITTED
                || level == Connection.TRANSACTION_READ_UNCOMMITTED;
    }

    @Override
    public Map<DatabaseProperty, Object> getDatabaseProperties(ConnectionHandle handle) {
        return Map.of(
                DatabaseProperty.GET_DEFAULT_TRANSACTION_ISOLATION,
                ISOLATION,
                DatabaseProperty.GET_S_Q_L_KEYWORDS,
                KEYWORDS,
                DatabaseProperty.GET_NUMERIC_FUNCTIONS,
                JdbcFunctions.NUMERIC,
                DatabaseProperty.GET_STRING_FUNCTIONS,
                JdbcFunctions.STRING,
                DatabaseProperty.GET_TIME_DATE_FUNCTIONS,
                JdbcFunctions.TIME_AND_DATE,
                DatabaseProperty.GET_SYSTEM_FUNCTIONS,
                JdbcFunctions.SYSTEM);
    }

    @Override
    public MetaResultSet getCatalogs(ConnectionHandle handle) {
        return result(handle, new Listing("TABLE_CAT"));
    }

    @Override
    public MetaResultSet getSchemas(ConnectionHandle handle, @Nullable String catalog, Pat schema) {
        return result(
                handle,
                MetadataListings.schemas(link(handle).schemas().stream()
                        .filter(name -> inCatalog(catalog))
                        .filter(NamePattern.like(schema.s))
                        .toList()));
    }

    @Override
    public MetaResultSet getTableTypes(ConnectionHandle handle) {
        return result(handle, MetadataListings.tableTypes());
    }

    @Override
    public MetaResultSet getTables(
            ConnectionHandle handle, @Nullable String catalog, Pat schema, Pat table, @Nullable List<String> types) {
        return result(handle, MetadataListings.tables(tablesLike(handle, catalog, schema, table), types));
    }

    @Override
    public MetaResultSet getColumns(
            ConnectionHandle handle, @Nullable String catalog, Pat schema, Pat table, Pat column) {
        return result(
                handle,
                MetadataListings.columns(tablesLike(handle, catalog, schema, table), NamePattern.like(column.s)));
    }

    @Override
    public MetaResultSet getPrimaryKeys(
            ConnectionHandle handle, @Nullable String catalog, @Nullable String schema, @Nullable String table) {
        return result(handle, MetadataListings.primaryKeys(tablesNamed(handle, catalog, schema, table)));
    }

    @Override
    public MetaResultSet getIndexInfo(
            ConnectionHandle handle,
            @Nullable String catalog,
            @Nullable String schema,
            @Nullable String table,
            boolean unique,
            boolean approximate) {
        return result(handle, MetadataListings.indexes(tablesNamed(handle, catalog, schema, table), unique));
    }

    @Override
    public MetaResultSet getImportedKeys(
            ConnectionHandle handle, @Nullable String catalog, @Nullable String schema, @Nullable String table) {
        return result(handle, ForeignKeyListings.imported(tablesNamed(handle, catalog, schema, table)));
    }

    @Override
    public MetaResultSet getExportedKeys(
            ConnectionHandle handle, @Nullable String catalog, @Nullable String schema, @Nullable String table) {
        return getCrossReference(handle, catalog, schema, table, null, null, null);
    }

    @Override
    public MetaResultSet getCrossReference(
            ConnectionHandle handle,
            @Nullable String parentCatalog,
            @Nullable String parentSchema,
            @Nullable String parentTable,
            @Nullable String catalog,
            @Nullable String schema,
            @Nullable String table) {
        return result(
                handle,
                ForeignKeyListings.between(
                        tablesNamed(handle, parentCatalog, parentSchema, parentTable),
                        tablesNamed(handle, catalog, schema, table)));
    }

    @Override
    public MetaResultSet getBestRowIdentifier(
            ConnectionHandle handle,
            @Nullable String catalog,
            @Nullable String schema,
            @Nullable String table,
            int scope,
            boolean nullable) {
        return result(handle, MetadataListings.rowIdentifiers(tablesNamed(handle, catalog, schema, table), nullable));
    }

    @Override
    public MetaResultSet getTypeInfo(ConnectionHandle handle) {
        return result(handle, MetadataListings.types());
    }

    @Override
    public MetaResultSet getFunctions(ConnectionHandle handle, @Nullable String catalog, Pat schema, Pat name) {
        return result(handle, FunctionListings.functions(functionsLike(handle, catalog, schema, name)));
    }

    @Override
    public MetaResultSet getFunctionColumns(
            ConnectionHandle handle, @Nullable String catalog, Pat schema, Pat name, Pat column) {
        return result(
                handle,
                FunctionListings.columns(functionsLike(handle, catalog, schema, name), NamePattern.like(column.s)));
    }

    private List<FunctionDescription> functionsLike(
            ConnectionHandle handle, @Nullable String catalog, Pat schema, Pat name) {
        Predicate<String> requested = NamePattern.like(name.s);
        boolean withoutSchema = inCatalog(catalog) && NamePattern.like(schema.s).test("");
        return link(handle).functions().stream()
                .filter(function -> withoutSchema && requested.test(function.name()))
                .toList();
    }

    private List<TableDescription> tablesLike(
            ConnectionHandle handle, @Nullable String catalog, Pat schema, Pat table) {
        return inCatalog(catalog) ? link(handle).tables(schema.s, table.s) : List.of();
    }

    private List<TableDescription> tablesNamed(
            ConnectionHandle handle, @Nullable String catalog, @Nullable String schema, @Nullable String table) {
        return inCatalog(catalog)
                ? link(handle).tables(NamePattern.exactly(schema), NamePattern.exactly(table))
                : List.of();
    }

    private static boolean inCatalog(@Nullable String catalog) {
        return NamePattern.like(catalog).test("");
    }
}
