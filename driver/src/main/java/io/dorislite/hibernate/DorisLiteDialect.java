package io.dorislite.hibernate;

import io.dorislite.sql.Quoting;
import io.dorislite.sql.parse.Parser;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.hibernate.LockOptions;
import org.hibernate.boot.model.TypeContributions;
import org.hibernate.dialect.DatabaseVersion;
import org.hibernate.dialect.Dialect;
import org.hibernate.dialect.MySQLDialect;
import org.hibernate.dialect.TimeZoneSupport;
import org.hibernate.engine.jdbc.env.spi.NameQualifierSupport;
import org.hibernate.id.enhanced.TableGenerator;
import org.hibernate.id.enhanced.TableStructure;
import org.hibernate.mapping.Table;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.query.sqm.mutation.internal.inline.InlineMutationStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.hibernate.service.ServiceRegistry;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.tool.schema.extract.internal.InformationExtractorJdbcDatabaseMetaDataImpl;
import org.hibernate.tool.schema.extract.spi.ExtractionContext;
import org.hibernate.tool.schema.extract.spi.InformationExtractor;
import org.hibernate.tool.schema.spi.Exporter;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * doris-lite's SQL, as its differences from MySQL's. Each version of Hibernate thus brings its own code for rendering
 * queries, whose interfaces change between versions, and one jar serves them all.
 */
public class DorisLiteDialect extends MySQLDialect {
    /** The last MySQL for which Hibernate writes {@code VALUES(column)} in an upsert, and no list of aliases. */
    private static final DatabaseVersion MYSQL = DatabaseVersion.make(8, 0, 18);

    private static final Set<String> ID_GENERATORS =
            Set.of(TableGenerator.class.getName(), TableStructure.class.getName());

    public DorisLiteDialect() {
        super(MYSQL);
    }

    static Dialect create() {
        return new DorisLiteDialect();
    }

    // Types

    @Override
    public void contributeTypes(TypeContributions types, ServiceRegistry services) {
        super.contributeTypes(types, services);
        ColumnTypes.register(types.getTypeConfiguration(), this);
    }

    @Override
    protected String columnType(int code) {
        return ColumnTypes.columnType(code).orElseGet(() -> super.columnType(code));
    }

    @Override
    protected String castType(int code) {
        return SqlTypes.isCharacterOrClobType(code) ? "string" : columnType(code);
    }

    @Override
    public SizeStrategy getSizeStrategy() {
        return new ColumnTypes.Sizes(this);
    }

    @Override
    public boolean equivalentTypes(int mapped, int found) {
        return ColumnTypes.holds(found, mapped) || super.equivalentTypes(mapped, found);
    }

    @Override
    public int getPreferredSqlTypeCodeForBoolean() {
        return SqlTypes.BOOLEAN;
    }

    @Override
    public TimeZoneSupport getTimeZoneSupport() {
        return TimeZoneSupport.NORMALIZE;
    }

    @Override
    public boolean supportsTemporalLiteralOffset() {
        return true;
    }

    @Override
    public void appendUUIDLiteral(SqlAppender sql, UUID value) {
        appendLiteral(sql, value.toString());
    }

    // Schemas

    @Override
    public NameQualifierSupport getNameQualifierSupport() {
        return NameQualifierSupport.SCHEMA;
    }

    @Override
    public boolean canCreateCatalog() {
        return false;
    }

    @Override
    public boolean canCreateSchema() {
        return true;
    }

    @Override
    public String[] getCreateSchemaCommand(String schema) {
        return new String[] {"create database if not exists " + schema};
    }

    @Override
    public String[] getDropSchemaCommand(String schema) {
        return new String[] {"drop database if exists " + schema};
    }

    @Override
    public int getMaxIdentifierLength() {
        return Parser.MAX_NAME_LENGTH;
    }

    @Override
    public InformationExtractor getInformationExtractor(ExtractionContext context) {
        return new InformationExtractorJdbcDatabaseMetaDataImpl(context);
    }

    @Override
    public Exporter<Table> getTableExporter() {
        return new KeyFirstTableExporter(this);
    }

    @Override
    public String getTableTypeString() {
        return "";
    }

    @Override
    public String getTableComment(String comment) {
        return " comment " + Quoting.string(comment);
    }

    @Override
    public String getColumnComment(String comment) {
        return getTableComment(comment);
    }

    @Override
    @SuppressWarnings("deprecation") // Hibernate still calls it.
    public String getNoColumnsInsertString() {
        return "default values";
    }

    // Constraints: UNIQUE and FOREIGN KEY are informational, and go with their tables. There is no CHECK.

    /** The log then shows that a constraint is not enforced. */
    @Override
    public boolean isJdbcLogWarningsEnabledByDefault() {
        return true;
    }

    @Override
    public boolean supportsColumnCheck() {
        return false;
    }

    @Override
    public boolean supportsTableCheck() {
        return false;
    }

    /** Hibernate then deletes an entity's collections itself. */
    @Override
    public boolean supportsCascadeDelete() {
        return false;
    }

    @Override
    public boolean dropConstraints() {
        return false;
    }

    @Override
    public String getDropForeignKeyString() {
        return "drop constraint";
    }

    @Override
    public String getDropUniqueKeyString() {
        return "drop constraint";
    }

    @Override
    public boolean supportsIfExistsBeforeConstraintName() {
        return true;
    }

    @Override
    public @Nullable String getDisableConstraintsStatement() {
        return null;
    }

    @Override
    public @Nullable String getEnableConstraintsStatement() {
        return null;
    }

    // Queries and writes

    @Override
    public boolean supportsNullPrecedence() {
        return true;
    }

    @Override
    public boolean supportsSubqueryOnMutatingTable() {
        return true;
    }

    /** Selects the keys first. MySQL's way needs a temporary table, and creating one would commit the open transaction. */
    @Override
    public SqmMultiTableMutationStrategy getFallbackSqmMutationStrategy(
            EntityMappingType entity, RuntimeModelCreationContext context) {
        return new InlineMutationStrategy(this);
    }

    @Override
    public SqmMultiTableInsertStrategy getFallbackSqmInsertStrategy(
            EntityMappingType entity, RuntimeModelCreationContext context) {
        return RefusedInsertStrategy.of(entity);
    }

    // Locks: doris-lite refuses FOR UPDATE. An application's locks keep the clause, so that none is dropped in silence.

    @Override
    public String getForUpdateString() {
        return calledByIdGenerator() ? "" : super.getForUpdateString();
    }

    @Override
    @SuppressWarnings("removal")
    public String applyLocksToSql(String sql, LockOptions options, Map<String, String[]> keys) {
        return calledByIdGenerator() ? sql : super.applyLocksToSql(sql, options, keys);
    }

    /**
     * A generator that keeps its counter in a table needs no lock, since of two updates to one row only one commits. It asks
     * for the clause once, at start-up, and with the same arguments as an application's lock.
     */
    private static boolean calledByIdGenerator() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> ID_GENERATORS.contains(frame.getClassName())));
    }
}
