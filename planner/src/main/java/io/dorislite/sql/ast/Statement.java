package io.dorislite.sql.ast;

import io.dorislite.catalog.Privilege;
import io.dorislite.type.DataType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A parsed statement. The nested sealed interfaces group statements into families, by which the engine dispatches them. */
public sealed interface Statement {

    /** A statement that returns rows and changes nothing. */
    sealed interface Reading extends Statement {}

    /** A query. The tree is supplied lazily, because a query that hits the parse cache and the plan cache need never be parsed. */
    record Retrieve(Supplier<Query> tree) implements Reading {
        public Retrieve(Query query) {
            this(() -> query);
        }

        public Query query() {
            return tree.get();
        }
    }

    /** EXPLAIN of a {@link Retrieve}, or of a {@link Write} other than COPY. */
    record Explain(Statement statement) implements Reading {}

    record ExplainAnalyze(Query query) implements Reading {}

    /** EXPLAIN ANALYZE of INSERT, UPDATE or DELETE, which runs the write and reports the work of each view. */
    record ExplainAnalyzeWrite(Write write) implements Reading {}

    /** EXPLAIN ADVISE, or ADVISE VIEWS if the query is null. */
    record Advise(@Nullable Query query) implements Reading {}

    /** A statement that changes rows, inside the connection's transaction. */
    sealed interface Write extends Statement {}

    /**
     * INSERT INTO and INSERT OVERWRITE.
     *
     * @param partitions the partitions in which the rows must fall, and which an overwrite replaces; empty for all
     */
    record Insert(
            TableName table,
            Overwrite overwrite,
            List<String> partitions,
            List<String> columns,
            Query source,
            @Nullable OnDuplicate onDuplicate)
            implements Write {}

    enum DuplicateAction {
        IGNORE,
        REPLACE,
        UPDATE
    }

    /**
     * What an INSERT does with a row whose key is already stored.
     *
     * @param alias another name than {@link #NEW_ROW} by which the assignments may refer to the row that was to be inserted
     */
    record OnDuplicate(DuplicateAction action, @Nullable String alias, List<Assignment> assignments) {
        /** {@code VALUES(c)} is parsed as the column {@code c} of this table. */
        public static final String NEW_ROW = "excluded";
    }

    /** MERGE INTO. Each row of the join takes the first clause that applies to it. */
    record Merge(
            List<Query.NamedQuery> with,
            Relation.Named target,
            Relation source,
            Expression on,
            List<MergeClause> clauses)
            implements Write {}

    /** Which rows a clause of MERGE is for: pairs that match, or rows that only the source or only the target has. */
    enum MergeRows {
        MATCHED,
        SOURCE_ONLY,
        TARGET_ONLY
    }

    record MergeClause(MergeRows rows, @Nullable Expression condition, MergeAction action) {}

    sealed interface MergeAction {}

    record MergeUpdate(List<Assignment> assignments) implements MergeAction {}

    record MergeDelete() implements MergeAction {}

    record MergeInsert(List<String> columns, List<Expression> values) implements MergeAction {}

    enum Overwrite {
        NOTHING,
        /** Replaces the listed partitions, or the whole table if none is listed. */
        NAMED,
        /** Replaces the partitions that receive rows, as {@code PARTITION (*)} asks. */
        TOUCHED
    }

    record Assignment(Expression.ColumnName column, Expression value) {}

    /** {@code from} holds all the tables, the target too, or is null if there is only the target. */
    record Update(
            List<Query.NamedQuery> with,
            Relation.Named target,
            List<Assignment> assignments,
            @Nullable Relation from,
            @Nullable Expression where)
            implements Write {}

    /** {@code using} holds all the tables, the target too, or is null if there is only the target. */
    record Delete(
            List<Query.NamedQuery> with,
            Relation.Named target,
            @Nullable Relation using,
            @Nullable Expression where) implements Write {}

    /** A load's column mapping: the names given to the file's fields, if any, and the columns that are computed from the fields. */
    record FieldList(List<String> fields, List<Assignment> assignments) {}

    /** How a load of a file was asked for. All but COPY take Doris's defaults for the properties that they omit. */
    enum LoadForm {
        COPY,
        LOAD_DATA,
        /** Reads the client's file if the protocol can fetch one, and is otherwise LOAD DATA. */
        LOAD_DATA_LOCAL,
        STREAM_LOAD
    }

    /** A load of a file. */
    record Copy(
            TableName table,
            List<String> partitions,
            FieldList fields,
            String path,
            Map<String, String> properties,
            LoadForm form)
            implements Write {}

    /**
     * A Stream Load, which is a transaction of its own. It has no form in SQL; the server builds it from a request.
     *
     * @param labelTime how long the label is kept, and a prepared load waits for its commit; zero stores no label
     * @param prepares whether the load ends prepared, as the first of two phases
     */
    record StreamLoad(Copy copy, String label, Duration labelTime, boolean prepares) implements Statement {}

    /** Commits or aborts a prepared Stream Load, which is named by its id or else by its label. */
    record EndStreamLoad(String database, @Nullable Long id, String label, boolean commits, Duration labelTime)
            implements Statement {}

    /** An idempotent write: it is skipped if a write with the same label has already been committed to the table. */
    record Labelled(String label, TableName table, Write write) implements Write {}

    /** A statement that writes files, changes nothing in the database and returns a count. */
    sealed interface Export extends Statement {}

    record CopyTo(Query query, String path, Map<String, String> properties) implements Export {}

    record ExportDatabase(String directory, Map<String, String> properties) implements Export {}

    record BackupDatabase(String directory, Map<String, String> properties) implements Export {}

    /** Writes a backup from a publication: of its newest state, or of that at {@code time}. */
    record RestoreDatabase(String location, @Nullable Expression time, String directory, Map<String, String> properties)
            implements Export {}

    record ImportDatabase(String directory, Map<String, String> properties) implements Statement {}

    record Outfile(Query query, String path, Map<String, String> properties) implements Reading {}

    /** SUMMARIZE, or SHOW COLUMN STATS if {@code statisticsOf} names the table that the query reads. */
    record Summarize(Query query, @Nullable String statisticsOf) implements Reading {
        public Summarize(Query query) {
            this(query, null);
        }
    }

    /** DESC of a file or a table function. */
    record DescribeQuery(Query query) implements Reading {}

    /** A DDL statement, which changes the catalog. It commits the open transaction first. */
    sealed interface Definition extends Statement {}

    record CreateDatabase(String name, boolean ifNotExists, Map<String, String> properties) implements Definition {}

    /** A DDL statement that discards stored rows. With FORCE, the rows do not go to the recycle bin. */
    sealed interface Drop extends Definition {}

    record DropDatabase(String name, boolean ifExists, boolean force) implements Drop {}

    record CreateTable(TableName name, boolean ifNotExists, List<ColumnDefinition> columns, TableClauses clauses)
            implements Definition {}

    record CreateTableAs(TableName name, boolean ifNotExists, List<String> columns, TableClauses clauses, Query query)
            implements Definition {}

    /** CREATE TABLE LIKE. WITH ROLLUP and an empty list of rollups copies all the source's rollups. */
    record CreateTableLike(
            TableName name, boolean ifNotExists, TableName source, boolean withRollups, List<String> rollups)
            implements Definition {}

    record DropTable(TableName name, boolean ifExists, boolean force) implements Drop {}

    record Truncate(TableName table, List<String> partitions, boolean force) implements Drop {}

    record AddPartition(TableName table, boolean ifNotExists, PartitionBy.Item partition) implements Definition {}

    record PartitionToDrop(String name, boolean force) {}

    record DropPartitions(TableName table, boolean ifExists, List<PartitionToDrop> partitions) implements Drop {}

    enum RecycledKind {
        DATABASE,
        TABLE,
        PARTITION
    }

    /** DROP CATALOG RECYCLE BIN. */
    record PurgeRecycleBin(RecycledKind kind, long id) implements Drop {}

    sealed interface Recover extends Definition {}

    /** The options of RECOVER. Without an id, the statement recovers the most recently dropped object of that name. */
    record RecoverOptions(@Nullable Long id, @Nullable String newName) {
        public static final RecoverOptions NONE = new RecoverOptions(null, null);

        public String nameOr(String oldName) {
            return newName == null ? oldName : newName;
        }
    }

    record RecoverDatabase(String name, RecoverOptions options) implements Recover {}

    record RecoverTable(TableName name, RecoverOptions options) implements Recover {}

    record RecoverPartition(String name, RecoverOptions options, TableName table) implements Recover {}

    /** An ALTER TABLE that changes columns, indexes, constraints or properties, or that renames or replaces an object. */
    sealed interface TableChange extends Definition {}

    /** ALTER TABLE with a list of clauses. CREATE INDEX, BUILD INDEX and DROP INDEX are parsed to this form too. */
    record AlterTable(TableName table, List<Alteration> alterations) implements TableChange {}

    /** A clause ADD COLUMN ... TO, DROP COLUMN ... FROM or ORDER BY ... FROM a rollup. */
    record RollupChange(String rollup, Alteration change) {}

    /** ALTER TABLE with clauses that change rollups. {@code alter} has the clauses for the table, which gets the added columns too. */
    record AlterRollups(AlterTable alter, List<RollupChange> changes) implements TableChange {}

    /**
     * ALTER TABLE ... ADD CONSTRAINT.
     *
     * @param kind PRIMARY, UNIQUE or FOREIGN
     * @param referenced the table of a FOREIGN KEY
     */
    record AddConstraint(
            TableName table,
            String name,
            String kind,
            List<String> columns,
            @Nullable TableName referenced,
            List<String> referencedColumns)
            implements TableChange {}

    /** ALTER TABLE ... REPLACE PARTITION ... WITH TEMPORARY PARTITION. */
    record ReplacePartitions(
            TableName table,
            List<String> replaced,
            List<String> temporary,
            boolean force,
            Map<String, String> properties)
            implements TableChange {}

    record DropConstraint(TableName table, String name, boolean ifExists) implements TableChange {}

    enum Renamed {
        TABLE,
        COLUMN,
        ROLLUP,
        PARTITION
    }

    record Rename(TableName table, Renamed what, String name, String newName) implements TableChange {}

    record ReplaceTable(TableName table, TableName replacement, Map<String, String> properties)
            implements TableChange {}

    record CreateView(
            TableName name,
            boolean orReplace,
            boolean ifNotExists,
            List<String> columns,
            String comment,
            Map<String, List<String>> reads,
            Query query,
            String queryText)
            implements Definition {}

    /** ALTER VIEW ... AS, which replaces a view that exists. */
    record AlterView(CreateView replacement) implements Definition {}

    record CommentView(TableName name, String comment) implements Definition {}

    /** The name and parameter types of an alias function. A global one belongs to no database. */
    record FunctionSignature(TableName name, boolean global, List<DataType> types) {}

    /** CREATE ALIAS FUNCTION. {@code body} is the text of an expression over the parameters. */
    record CreateFunction(FunctionSignature signature, boolean ifNotExists, List<String> parameters, String body)
            implements Definition {}

    record DropFunction(FunctionSignature signature, boolean ifExists) implements Definition {}

    record ShowCreateFunction(FunctionSignature signature) implements Reading {}

    record DropView(TableName name, boolean ifExists) implements Definition {}

    /** A DDL statement about a rollup or a materialized view. */
    sealed interface Materialization extends Definition {}

    record AlterMaterializedView(TableName name, ViewChange change) implements Materialization {}

    record AddRollups(TableName table, List<TableClauses.Rollup> rollups) implements Materialization {}

    record DropRollups(TableName table, List<String> names) implements Materialization {}

    /**
     * CREATE MATERIALIZED VIEW.
     *
     * @param refresh null unless there is a BUILD or REFRESH clause
     * @param partitionBy a column, or a call of date_trunc on one
     */
    record CreateMaterializedView(
            TableName name,
            boolean orReplace,
            boolean ifNotExists,
            List<String> columns,
            @Nullable Refresh refresh,
            List<String> key,
            String comment,
            @Nullable Expression partitionBy,
            Map<String, String> properties,
            Query query,
            String queryText)
            implements Materialization {
        public CreateMaterializedView withName(TableName other) {
            return new CreateMaterializedView(
                    other,
                    orReplace,
                    ifNotExists,
                    columns,
                    refresh,
                    key,
                    comment,
                    partitionBy,
                    properties,
                    query,
                    queryText);
        }
    }

    /** DROP MATERIALIZED VIEW. {@code table} is the table named after ON, if any. */
    record DropMaterializedView(
            TableName name, boolean ifExists, @Nullable TableName table) implements Materialization {}

    /** REFRESH MATERIALIZED VIEW. If partitions are listed, only those are recomputed. */
    record RefreshMaterializedView(TableName name, @Nullable TableName table, boolean complete, List<String> partitions)
            implements Materialization {}

    /** CANCEL ALTER TABLE MATERIALIZED VIEW if {@code ofViews}, or else COLUMN. An empty list means all such jobs of the table. */
    record CancelBuild(TableName table, boolean ofViews, List<Long> jobs) implements Materialization {}

    /** A DDL statement about tiered storage: resources and storage policies. */
    sealed interface Tier extends Definition {}

    record CreateResource(String name, boolean ifNotExists, Map<String, String> properties) implements Tier {}

    record AlterResource(String name, Map<String, String> properties) implements Tier {}

    record DropResource(String name, boolean ifExists) implements Tier {}

    record CreatePolicy(String name, boolean ifNotExists, Map<String, String> properties) implements Tier {}

    record AlterPolicy(String name, Map<String, String> properties) implements Tier {}

    record DropPolicy(String name, boolean ifExists) implements Tier {}

    /** An empty list of partitions means all the table's partitions. */
    record ModifyPartitions(TableName table, List<String> partitions, Map<String, String> properties) implements Tier {}

    record AlterViewProperties(TableName view, Map<String, String> properties) implements Tier {}

    /** An empty list of partitions means all the table's partitions. */
    record CoolDown(TableName table, List<String> partitions) implements Tier {}

    record TakeOverResource(String name) implements Tier {}

    record CompactTable(TableName table) implements Statement {}

    record TuneViews() implements Statement {}

    record Publish() implements Statement {}

    record CheckTable(TableName table) implements Reading {}

    /** What a SHOW statement lists. */
    enum Listing {
        CATALOGS,
        DATABASES,
        TABLES,
        FULL_TABLES,
        VIEWS,
        MATERIALIZED_VIEWS,
        BUILD_JOBS,
        ALTER_JOBS,
        DYNAMIC_PARTITION_TABLES,
        RECYCLE_BIN,
        VARIABLES,
        GLOBAL_VARIABLES,
        STATUS,
        TABLE_STATUS,
        ROUTINES,
        TRIGGERS,
        EVENTS,
        ENGINES,
        CHARACTER_SETS,
        COLLATIONS,
        BACKENDS,
        FRONTENDS,
        CREATE_DATABASE,
        /** The catalog's name stands in the place of the database's. */
        CREATE_CATALOG,
        FUNCTIONS,
        WARNINGS,
        PUBLICATION,
        RESOURCES,
        STORAGE_POLICIES,
        STORAGE_POLICY_USERS,
        ANALYZE_JOBS,
        TABLETS,
        TABLE_STATISTICS,
        INDEX_STATISTICS,
        INDEXES,
        CONSTRAINTS,
        PARTITIONS,
        COLUMNS,
        FULL_COLUMNS,
        /** {@code DESC t ALL}. */
        INDEX_COLUMNS
    }

    /** SHOW and DESC. The listings from {@code TABLETS} on require a table; the others may name a database. */
    record Show(
            Listing listing,
            @Nullable String database,
            @Nullable TableName table,
            ShowFilter filter) implements Reading {}

    /** The clauses that filter, sort and limit the rows of SHOW. LIKE is matched against the names of the listed objects. */
    record ShowFilter(
            @Nullable String like,
            @Nullable Expression where,
            List<OrderItem> orderBy,
            @Nullable Long limit,
            long offset) {
        public static final ShowFilter NONE = new ShowFilter(null, null, List.of(), null, 0);
    }

    /** SHOW CREATE TABLE and SHOW CREATE VIEW. */
    record ShowCreateTable(TableName name) implements Reading {}

    /** The statements about external catalogs. */
    sealed interface External extends Definition {}

    record CreateCatalog(String name, boolean ifNotExists, String comment, Map<String, String> properties)
            implements External {}

    record AlterCatalog(String name, Map<String, String> properties) implements External {}

    record DropCatalog(String name, boolean ifExists) implements External {}

    /** A statement about a scheduled job. */
    sealed interface JobChange extends Statement {}

    /**
     * @param every null for a job that runs once
     * @param startsNow whether AT or STARTS is followed by CURRENT_TIMESTAMP
     * @param starts the time that follows AT or STARTS
     * @param text the text of the write
     */
    record CreateJob(
            String name,
            @Nullable Duration every,
            boolean startsNow,
            @Nullable String starts,
            @Nullable String ends,
            String comment,
            Write write,
            String text)
            implements JobChange {}

    /** PAUSE JOB, or RESUME JOB. */
    record PauseJob(String name, boolean paused) implements JobChange {}

    record DropJob(String name, boolean ifExists) implements JobChange {}

    record CancelTask(String job, long task) implements JobChange {}

    record ShowCreateMaterializedView(
            TableName name, @Nullable TableName table) implements Reading {}

    /** A user or a role. {@code host} is what follows a user's {@code @}, if anything does. */
    record AccountName(
            boolean isRole, String name, @Nullable String host) {}

    /** A statement that changes users, roles, grants or row policies. Like DDL, it commits the open transaction. */
    sealed interface Account extends Statement {}

    /** @param password a string or a parameter */
    record CreateUser(
            boolean ifNotExists, AccountName user, @Nullable Expression password, List<String> roles, String comment)
            implements Account {}

    /** ALTER USER and SET PASSWORD. A null user is the connection's own, and any other null leaves a value as it is. */
    record AlterUser(
            boolean ifExists,
            @Nullable AccountName user,
            @Nullable Expression password,
            @Nullable String comment) implements Account {}

    record DropUser(boolean ifExists, AccountName user) implements Account {}

    record CreateRole(boolean ifNotExists, String name, String comment) implements Account {}

    record AlterRole(String name, String comment) implements Account {}

    record DropRole(boolean ifExists, String name) implements Account {}

    /** A privilege on the listed columns or, if there are none, on the whole object. */
    record PrivilegeItem(Privilege privilege, List<String> columns) {}

    /** What follows a GRANT's ON. A null database is the current one, and a null table stands for all. */
    record GrantLevel(
            boolean isEverything,
            @Nullable String database,
            @Nullable String table) {
        public static final GrantLevel EVERYTHING = new GrantLevel(true, null, null);
    }

    record GrantPrivileges(boolean revokes, List<PrivilegeItem> privileges, GrantLevel level, AccountName grantee)
            implements Account {}

    record GrantRoles(boolean revokes, List<String> roles, AccountName user) implements Account {}

    record CreateRowPolicy(
            boolean ifNotExists,
            String name,
            TableName table,
            boolean restrictive,
            AccountName grantee,
            String condition)
            implements Account {}

    /** With no grantee, drops the table's policies of that name for all users and roles. */
    record DropRowPolicy(
            boolean ifExists,
            String name,
            TableName table,
            @Nullable AccountName grantee) implements Account {}

    enum AccountListing {
        GRANTS,
        ALL_GRANTS,
        ROLES,
        PRIVILEGES,
        ROW_POLICIES
    }

    /** @param subject the user or role after FOR, if any */
    record ShowAccounts(AccountListing listing, @Nullable AccountName subject) implements Reading {}

    /** A statement that changes only the connection's state, or ends it. */
    sealed interface Control extends Statement {}

    record Use(String database) implements Control {}

    /** ADMIN LOCK if {@code takes}, or else ADMIN UNLOCK. */
    record NamedLock(boolean takes, String name) implements Control {}

    /** One assignment of SET. The value may be DEFAULT. For a system variable, a bare word such as ON is parsed as a string. */
    record Setting(Expression.Variable variable, Expression value, boolean global) {}

    record SetVariables(List<Setting> settings) implements Control {}

    /** UNSET VARIABLE ALL. */
    record ResetVariables() implements Control {}

    /** A statement that tunes or tidies what doris-lite does not have. It gives the warning, once the table and its columns are found. */
    record WithoutEffect(String warning, @Nullable TableName table, List<String> columns) implements Control {}

    enum SavepointAction {
        SET,
        ROLLBACK,
        RELEASE
    }

    record Savepoint(SavepointAction action, String name) implements Control {}

    /** KILL, or KILL QUERY if {@code onlyQuery}. */
    record Kill(Expression connection, boolean onlyQuery) implements Control {}

    enum Signal implements Control {
        BEGIN,
        BEGIN_READ_ONLY,
        BEGIN_READ_WRITE,
        /** SET TRANSACTION READ ONLY, which applies to the next transaction alone. */
        NEXT_READ_ONLY,
        NEXT_READ_WRITE,
        COMMIT,
        ROLLBACK,
        /** A statement that is accepted, and has nothing to do. */
        NOTHING,
        /** Waits until a replica shows all that has been published. Elsewhere earlier commits are always visible. */
        SYNC,
        SHUTDOWN
    }
}
