package io.dorislite.command.show;

import static java.util.Objects.requireNonNull;

import io.dorislite.bind.name.AliasFunction;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Column;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Table;
import io.dorislite.command.LazyResult;
import io.dorislite.command.PartitionHolders;
import io.dorislite.command.Report;
import io.dorislite.command.StatementContext;
import io.dorislite.command.TableDescription;
import io.dorislite.command.Variables;
import io.dorislite.command.define.Constraints;
import io.dorislite.command.write.Defaults;
import io.dorislite.command.write.GeneratedColumns;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.QueryBody;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.table.scan.IndexRows;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import io.dorislite.view.Views;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers SHOW and DESC. */
public final class ShowCommands {
    /** MySQL's number for an error or warning of no particular kind. */
    private static final int GENERAL_WARNING = 1105;

    private static final int MAX_LISTED_PATHS = 10_000;

    private final StatementContext context;
    private final Catalog catalog;
    private final List<String> earlierWarnings;
    private final Descriptions descriptions;

    public ShowCommands(StatementContext context, Catalog catalog, List<String> earlierWarnings) {
        this.context = context;
        this.catalog = catalog;
        this.earlierWarnings = earlierWarnings;
        this.descriptions = new Descriptions(context, catalog);
    }

    public LazyResult result(Statement.Show show) {
        Report report = switch (show.listing()) {
            case DATABASES -> single("Database", Descriptions.schemas(catalog));
            case TABLES -> single("Tables_in_" + database(show), descriptions.names(database(show)));
            case VIEWS ->
                single(
                        "View",
                        catalog.views(database(show)).stream()
                                .map(LogicalView::name)
                                .toList());
            case FULL_TABLES -> fullTables(database(show));
            case MATERIALIZED_VIEWS -> ViewListings.views(context, catalog, database(show));
            case BUILD_JOBS -> ViewListings.buildJobs(context, catalog, database(show));
            case ALTER_JOBS -> ViewListings.alterJobs(context, catalog, database(show));
            case DYNAMIC_PARTITION_TABLES ->
                StorageListings.dynamicPartitions(
                        catalog.tables(database(show)), context.engine().partitions());
            case INDEXES -> indexes(descriptions.table(requireNonNull(show.table())));
            case CONSTRAINTS -> Constraints.list(context.table(catalog, requireNonNull(show.table())), catalog);
            case RECYCLE_BIN ->
                StorageListings.recycleBin(
                        catalog.recycleBin(), context.environment().zone());
            case VARIABLES -> variables(false);
            case GLOBAL_VARIABLES -> variables(true);
            case CATALOGS -> ServerListings.catalogs(catalog.externals().all());
            case CREATE_CATALOG ->
                ServerListings.createCatalog(catalog.externals().get(requireNonNull(show.database())));
            case STATUS -> ServerListings.status(context);
            case ENGINES -> ServerListings.engines();
            case CHARACTER_SETS -> ServerListings.characterSets();
            case COLLATIONS -> ServerListings.collations();
            case BACKENDS -> ServerListings.backends();
            case FRONTENDS -> ServerListings.frontends();
            case ROUTINES -> new Report("Db, Name, Type, Definer, Modified, Created, Security_type, Comment");
            case TRIGGERS -> new Report("Trigger, Event, Table, Statement, Timing, Created, sql_mode, Definer");
            case EVENTS ->
                new Report(
                        "Db, Name, Definer, Time zone, Type, Execute at, Interval value, Interval field, Starts, Ends, Status");
            case CREATE_DATABASE ->
                new Report("Database, Create Database")
                        .add(database(show), "CREATE DATABASE " + Quoting.name(database(show)));
            case TABLE_STATUS -> tableStatus(database(show));
            case FULL_COLUMNS -> fullColumns(requireNonNull(show.table()));
            case PUBLICATION -> StorageListings.publication(context);
            case RESOURCES -> StorageListings.resources(context, catalog);
            case STORAGE_POLICIES -> StorageListings.policies(context, catalog);
            case STORAGE_POLICY_USERS -> StorageListings.users(catalog);
            case TABLETS -> StorageListings.tablets(context.table(catalog, requireNonNull(show.table())));
            case ANALYZE_JOBS ->
                new Report(
                        "job_id BIGINT, catalog_name, db_name, tbl_name, col_name, job_type, analysis_type, message, state, progress");
            case TABLE_STATISTICS ->
                StorageListings.tableStatistics(context.table(catalog, requireNonNull(show.table())));
            case INDEX_STATISTICS ->
                StorageListings.indexStatistics(context.table(catalog, requireNonNull(show.table())));
            case FUNCTIONS -> functions();
            case WARNINGS -> warnings();
            case PARTITIONS ->
                StorageListings.partitions(PartitionHolders.orEmpty(requireNonNull(show.table()), context, catalog));
            case COLUMNS -> columns(requireNonNull(show.table()));
            case INDEX_COLUMNS -> indexColumns(context.table(catalog, requireNonNull(show.table())));
        };
        boolean unfiltered =
                show.filter().equals(Statement.ShowFilter.NONE) || report.rows().isEmpty();
        return unfiltered ? report.result(context) : filtered(report, show.filter());
    }

    private String database(Statement.Show show) {
        return Descriptions.schema(
                catalog, show.database() == null ? context.environment().database() : show.database());
    }

    /** Applies LIKE, WHERE, ORDER BY and LIMIT as a query. LIKE ignores case, and tests Name or else the first text column. */
    private LazyResult filtered(Report report, Statement.ShowFilter filter) {
        List<List<Expression>> rows = report.rows().stream()
                .map(row ->
                        row.stream().<Expression>map(Expression.Literal::new).toList())
                .toList();

        Relation listed = new Relation.Derived(
                Query.of(new QueryBody.Values(rows, Position.NONE)), "listed", report.names(), Position.NONE);
        Expression where = filter.where();
        if (filter.like() != null) {
            String named = report.columns().stream()
                    .filter(column -> column.type().isString())
                    .min(Comparator.comparing(column -> !column.name().equals("Name")))
                    .orElseThrow()
                    .name();
            Expression name = Expression.Call.of(
                    "lower", Position.NONE, new Expression.ColumnName(List.of(), named, Position.NONE));
            Expression like = Expression.Call.of(
                    "like", Position.NONE, name, new Expression.Literal(Value.string(Names.fold(filter.like()))));
            where = where == null ? like : new Expression.And(List.of(like, where));
        }
        Select select = Select.of(List.of(new Select.Star(List.of(), List.of(), Position.NONE)), listed, where);
        Expression limit = filter.limit() == null ? null : new Expression.Literal(Value.bigint(filter.limit()));
        return context.plan(
                new Query(
                        List.of(),
                        select,
                        filter.orderBy(),
                        limit,
                        new Expression.Literal(Value.bigint(filter.offset()))),
                catalog);
    }

    private static Report single(String heading, List<String> cells) {
        Report report = new Report(List.of(Report.text(heading)));
        cells.forEach(report::add);
        return report;
    }

    private Report fullTables(String database) {
        Report report = new Report(List.of(Report.text("Tables_in_" + database), Report.text("Table_type")));
        descriptions
                .tables(database::equals, name -> true)
                .forEach(table -> report.add(table.name(), InformationSchema.typeOf(table)));
        return report;
    }

    private Report warnings() {
        Report report = new Report("Level, Code BIGINT, Message");
        earlierWarnings.forEach(warning -> report.add("Warning", GENERAL_WARNING, warning));
        return report;
    }

    private Report tableStatus(String database) {
        Report report = new Report(
                "Name, Engine, Version BIGINT, Row_format, Rows BIGINT, Avg_row_length BIGINT, Data_length BIGINT, Max_data_length BIGINT, Index_length BIGINT,"
                        + " Data_free BIGINT, Auto_increment BIGINT, Create_time, Update_time, Check_time, Collation, Checksum BIGINT, Create_options, Comment");
        for (TableDescription table : descriptions.tables(database::equals, name -> true)) {
            Table stored = descriptions.measured(table);
            report.add(
                    table.name(),
                    catalog.findTable(database, table.name()).isEmpty() ? null : ServerListings.ENGINE,
                    null,
                    null,
                    stored == null ? null : stored.rows(stored.base().id()),
                    null,
                    stored == null ? null : stored.bytes(stored.base().id()),
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    Variables.COLLATION,
                    null,
                    "",
                    table.comment());
        }
        return report;
    }

    private Report fullColumns(TableName name) {
        Report report = new Report("Field, Type, Collation, Null, Key, Default, Extra, Privileges, Comment");
        TableDescription table = descriptions.table(name);
        for (TableDescription.Field field : table.columns()) {
            report.add(
                    field.name(),
                    MysqlTypeNames.columnType(field.type()),
                    field.type().isString() ? Variables.COLLATION : null,
                    field.nullable() ? "YES" : "NO",
                    InformationSchema.keyKind(catalog, table, field),
                    Defaults.shown(field.defaultValue()),
                    InformationSchema.extra(field),
                    "",
                    field.comment());
        }
        return report;
    }

    /** A global value is the one with which a connection starts. */
    private Report variables(boolean global) {
        Report report = new Report("Variable_name, Value, Default_Value, Changed");
        context.variables().values().forEach((name, current) -> {
            Value initial = context.variables().defaultValue(name);
            Value value = global ? initial : current;
            report.add(name, shown(value), shown(initial), value.equals(initial) ? 0 : 1);
        });
        return report;
    }

    private static @Nullable String shown(Value variable) {
        return variable.isNull()
                ? null
                : variable.type().is(TypeKind.BOOLEAN)
                        ? String.valueOf(variable.equals(Value.TRUE))
                        : String.valueOf(variable.payload());
    }

    private Report functions() {
        Report report = new Report("Name, Kind, Signature, Help");
        Descriptions.functions()
                .forEach(function ->
                        report.add(function.name(), function.kind(), function.signature(), function.help()));
        AliasFunction.allIn(catalog).stream()
                .filter(function -> function.database().equals(HiddenDatabases.GLOBAL)
                        || Names.same(function.database(), context.environment().database()))
                .forEach(function -> report.add(function.name(), "alias", function.signature(), function.body()));
        return report;
    }

    private Report columns(TableName name) {
        Report report = new Report("Field, Type, Null, Key, Default, Extra");
        Index base = catalog.findTable(context.databaseOf(name), name.name())
                .map(Table::base)
                .filter(index -> index.view() == null)
                .orElse(null);
        for (TableDescription.Field field : descriptions.table(name).columns()) {
            int position = base == null ? -1 : base.position(field.name());
            report.add(
                    field.name(),
                    field.type().inLowerCase(),
                    yesNo(field.nullable()),
                    base != null && position < base.keyCount(),
                    Defaults.shown(field.defaultValue()),
                    base == null ? "" : extra(base.columns().get(position), position < base.keyCount()));
        }
        if (base != null
                && context.variables().describesPaths()
                && context.rights().readsAllOf(context.target(name))) {
            addPaths(catalog.table(context.databaseOf(name), name.name()), report);
        }
        return report;
    }

    /** Lists the paths in VARIANT columns. A path with several types shows as DOUBLE if all are numbers, or else as JSON. */
    private static void addPaths(Table table, Report report) {
        for (Column column : table.base().columns()) {
            if (column.type().is(TypeKind.VARIANT)) {
                IndexRows.of(table, table.base())
                        .paths(column.id(), MAX_LISTED_PATHS)
                        .forEach((path, types) -> {
                            types.remove(DataType.NULL);
                            DataType type = types.size() == 1
                                    ? types.iterator().next()
                                    : types.equals(Set.of(DataType.BIGINT, DataType.DOUBLE))
                                            ? DataType.DOUBLE
                                            : DataType.JSON;
                            report.add(
                                    column.name() + "." + path, type.inLowerCase(), yesNo(true), false, null, "NONE");
                        });
            }
        }
    }

    private static Report indexColumns(Table table) {
        Report report = new Report("IndexName, IndexKeysType, Field, Type, Null, Key, Default, Extra, Visible");
        for (Index index : table.definition().visibleIndexes()) {
            String keysType = switch (index.model()) {
                case DUPLICATE -> "DUP_KEYS";
                case UNIQUE -> "UNIQUE_KEYS";
                case AGGREGATE -> "AGG_KEYS";
            };
            if (!report.rows().isEmpty()) {
                report.add(Collections.nCopies(report.columns().size(), "").toArray());
            }
            List<Column> columns = declaredColumns(table, index);
            for (int position = 0; position < columns.size(); position++) {
                Column column = columns.get(position);
                int stored = index.position(column.name());
                boolean key = stored >= 0 && stored < index.keyCount();
                report.add(
                        position == 0 ? index.name() : "",
                        position == 0 ? keysType : "",
                        column.name(),
                        column.type().inLowerCase(),
                        yesNo(column.nullable()),
                        key,
                        Defaults.shown(column.defaultText()),
                        extra(column, key),
                        !column.hidden());
            }
        }
        return report;
    }

    /** For a rollup, returns the table columns that it lists. The rollup may store them under other names and in wider types. */
    private static List<Column> declaredColumns(Table table, Index index) {
        Index base = table.base();
        return Views.rollupsOf(table).stream()
                .filter(rollup -> Names.same(rollup.name(), index.name()))
                .findFirst()
                .map(rollup -> rollup.columns().stream()
                        .map(name -> base.columns().get(base.position(name)))
                        .toList())
                .orElse(index.columns());
    }

    private static String extra(Column column, boolean key) {
        if (column.autoIncrement()) {
            return "AUTO_INCREMENT";
        }
        if (GeneratedColumns.isGenerated(column)) {
            return column.merger() == null ? "STORED GENERATED" : column.merger() + ",STORED GENERATED";
        }
        return key ? "" : Objects.requireNonNullElse(column.merger(), "NONE");
    }

    private static String yesNo(boolean truth) {
        return truth ? "Yes" : "No";
    }

    private Report indexes(TableDescription table) {
        Report report = new Report(
                "Table, Non_unique BIGINT, Key_name, Seq_in_index BIGINT, Column_name, Collation, Cardinality BIGINT, Sub_part BIGINT, Packed, Null, Index_type, Comment, Properties");
        for (IndexedColumn column : IndexedColumn.of(table, catalog)) {
            report.add(
                    table.name(),
                    column.isKey() ? 0 : 1,
                    column.index(),
                    column.position(),
                    column.field().name(),
                    column.isKey() ? "A" : null,
                    null,
                    null,
                    null,
                    column.field().nullable() ? "YES" : "",
                    column.kind(),
                    column.comment(),
                    column.properties());
        }
        return report;
    }
}
