package io.dorislite.bind;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.dorislite.access.Rights;
import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.bind.name.BoundRelation;
import io.dorislite.bind.name.ColumnBindings;
import io.dorislite.bind.name.Field;
import io.dorislite.bind.name.OutputColumn;
import io.dorislite.bind.name.TemporaryTables;
import io.dorislite.catalog.Column;
import io.dorislite.catalog.Grant.Target;
import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.LogicalView;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.RowPolicy;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.exec.NumbersOperator;
import io.dorislite.plan.Node;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.Rex;
import io.dorislite.plan.ScanNode;
import io.dorislite.plan.SourceNode;
import io.dorislite.sql.ReadsClause;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.ReferencedNames;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Binds the tables, views and derived tables of a FROM clause. */
final class FromBinder {
    private static final int MAX_VIEW_DEPTH = 64;

    private final Binder binder;
    private final OuterScope outerScope;

    FromBinder(Binder binder, OuterScope outerScope) {
        this.binder = binder;
        this.outerScope = outerScope;
    }

    BoundRelation bind(@Nullable Relation relation) {
        return relation == null
                ? new BoundRelation(SourceNode.oneEmptyRow(binder.cluster()), List.of())
                : bind(relation, outerScope);
    }

    /** {@code lateralScope} adds to the outer scope the items to the left, which only a lateral item may read. */
    private BoundRelation bind(Relation relation, OuterScope lateralScope) {
        if (relation instanceof Relation.Join join) {
            BoundRelation left = bind(join.left(), lateralScope);
            Correlation correlation = hasLateralItem(join.right())
                    ? new Correlation(
                            binder.newSubqueryId(),
                            new ExpressionBinder(
                                    binder, new Scope(left.fields(), left.unmentioned(), lateralScope), "FROM"))
                    : null;
            BoundRelation right =
                    bind(join.right(), correlation == null ? lateralScope : lateralScope.inside(correlation));
            return new JoinBinder(binder, outerScope, join).bind(left, right, correlation);
        }
        if (relation instanceof Relation.LateralView view) {
            return LateralViewBinder.bind(binder, outerScope, view, bind(view.left(), lateralScope));
        }
        if (relation instanceof Relation.Derived derived) {
            return derived(derived, outerScope);
        }
        if (relation instanceof Relation.Lateral lateral) {
            return derived(lateral.derived(), lateralScope);
        }
        if (relation instanceof Relation.Generator generator) {
            return new GeneratorBinder(binder, lateralScope, generator).bind();
        }
        binder.countTableReads(1);
        if (relation instanceof Relation.TableFunction function) {
            String alias = function.alias() == null ? function.name() : function.alias();
            return (function.name().equals("numbers")
                            ? numbers(function)
                            : withViewBindings(function, sessionTableFunction(function)))
                    .renamed(alias, function.columns(), function.position());
        }
        return named((Relation.Named) relation);
    }

    private static boolean hasLateralItem(Relation relation) {
        if (relation instanceof Relation.Join join) {
            return hasLateralItem(join.left()) || hasLateralItem(join.right());
        }
        return relation instanceof Relation.LateralView view
                ? hasLateralItem(view.left())
                : relation instanceof Relation.Lateral || relation instanceof Relation.Generator;
    }

    private BoundRelation derived(Relation.Derived derived, OuterScope scope) {
        return new QueryBinder(binder)
                .bind(derived.query(), scope)
                .renamed(derived.alias(), derived.columns(), derived.position());
    }

    private BoundRelation named(Relation.Named named) {
        TableName name = named.name();
        String alias = named.alias() == null ? name.name() : named.alias();
        // In the query of a view, a name always means the permanent table.
        TemporaryTables temporary = outerScope.enclosingViews().isEmpty() && outerScope.bindings() == null
                ? binder.context.temporaryTables()
                : TemporaryTables.NONE;
        String database = temporary.databaseOf(name, outerScope.database());
        Supplier<BoundRelation> cte =
                name.database() == null ? outerScope.ctes().get(Names.fold(name.name())) : null;
        Target target = Target.of(database, name.name());
        Rights rights = binder.context.rights();
        BoundRelation computed = cte != null ? cte.get() : systemTable(database, name);
        if (computed == null) {
            rights.requireSomeColumn(target);
            computed = logicalView(database, name, target);
        }
        if (computed == null) {
            Table table = TypeResolver.at(
                    name.position(), () -> binder.context.catalog().table(database, name.name()));
            Index index = named.index() == null ? table.base() : index(table, named.index());
            ViewDefinition view = index.view();
            // A refreshed view holds rows from all of its tables' rows, so a user who sees fewer gets its query
            // instead.
            if ((view == null || !view.incremental()) && rights.readsAllBehind(table, binder.context.catalog())) {
                return withViewBindings(named, ReadAccess.restrict(binder, target, scan(table, named, alias)));
            }
            computed = materializedView(table, index, requireNonNull(view));
            // The query of a rollup or single-table view names the table again, and is restricted there.
            if (index.equals(table.base())) {
                computed = ReadAccess.restrict(binder, target, computed);
            }
        }
        if (!named.partitions().isEmpty() || (named.index() != null && cte != null)) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "`" + name + "`" + name.position().at() + " is no stored table, so it takes no PARTITION or INDEX");
        }
        BoundRelation renamed = computed.renamed(alias, List.of(), name.position());
        if (cte != null) {
            return renamed;
        }
        return withViewBindings(named, named.alias() != null ? renamed : inDatabase(renamed, database));
    }

    /** Inside a view's query, restricts a relation to the columns that the view was bound to when it was created. */
    private BoundRelation withViewBindings(Relation.Named named, BoundRelation current) {
        ColumnBindings bindings = outerScope.bindings();
        TableName name = named.name();
        return bindings == null
                ? current
                : bindings.apply(
                        ReadsClause.ofTable(name.databaseOr(outerScope.database()), name.name(), named.index()),
                        current);
    }

    private BoundRelation withViewBindings(Relation.TableFunction function, BoundRelation current) {
        ColumnBindings bindings = outerScope.bindings();
        if (bindings == null) {
            return current;
        }
        BoundRelation bound = bindings.apply(ReadsClause.ofFunction(function.name(), function.properties()), current);
        if (!function.columns().isEmpty()) {
            bound.fields().forEach(Field::markUsed);
        }
        return bound;
    }

    private static BoundRelation inDatabase(BoundRelation bound, String database) {
        return new BoundRelation(
                bound.plan(),
                bound.fields().stream().map(field -> field.inDatabase(database)).toList());
    }

    private @Nullable BoundRelation systemTable(String database, TableName name) {
        Optional<BindContext.SystemTable> system = binder.context.systemTables().find(database, name.name());
        if (system.isPresent()) {
            binder.readsSession = true;
            Node plan = SourceNode.values(
                    binder.cluster(), system.get().types(), system.get().rows());
            return BoundRelation.named(plan, system.get().names());
        }
        return null;
    }

    private @Nullable BoundRelation logicalView(String database, TableName name, Target target) {
        LogicalView view =
                binder.context.catalog().findView(database, name.name()).orElse(null);
        if (view == null) {
            return null;
        }
        binder.readsLogicalView = true;
        String viewName = view.database() + "." + view.name();
        BoundRelation bound = expand(viewName, view.sql(), view.currentDatabase(), new ColumnBindings(view.reads()));
        return ReadAccess.restrict(binder, target, bound.renamed(view.name(), view.columns(), name.position()));
    }

    /**
     * Expands a materialized view to its query. An incremental view is never stale, so for one of those
     * {@code namedViews} tells the optimizer to answer that query from the view.
     */
    private BoundRelation materializedView(Table table, Index index, ViewDefinition view) {
        if (view.incremental()) {
            binder.namedViews.add(index.id());
        }
        ViewAttributes attributes = ViewAttributes.of(view);
        TypeResolver own = binder.typeResolver;
        binder.typeResolver = own.inZone(attributes.zone());
        binder.inIncrementalView = true;
        try {
            String viewName = table.definition().qualifiedName() + "." + index.name();
            return expand(viewName, view.sql(), attributes.database(), null)
                    .renamed(index.name(), attributes.columnNames(), Position.NONE);
        } finally {
            binder.typeResolver = own;
            binder.inIncrementalView = false;
        }
    }

    private BoundRelation expand(String viewName, String sql, String database, @Nullable ColumnBindings bindings) {
        List<String> enclosing = new ArrayList<>(outerScope.enclosingViews());
        if (enclosing.contains(viewName) || enclosing.size() >= MAX_VIEW_DEPTH) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "View `" + viewName + "` reads itself, or lies over " + MAX_VIEW_DEPTH + " views deep");
        }
        enclosing.add(viewName);
        try {
            return binder.bindText(Parser.query(sql), database, enclosing, bindings);
        } catch (DatabaseException e) {
            throw e.code().exception("In view `" + viewName + "`: " + e.getMessage(), e);
        }
    }

    private static Index index(Table table, String name) {
        List<String> known =
                table.definition().visibleIndexes().stream().map(Index::name).toList();
        return table.definition()
                .findIndex(name)
                .filter(table.definition().visibleIndexes()::contains)
                .orElseThrow(() -> ErrorCode.UNKNOWN_OBJECT.exception("Table `" + table.name()
                        + "` has no rollup or view `" + name + "`" + NameSuggestion.didYouMean(name, known)));
    }

    /** Scans only the columns whose names occur in the text, so that planning time does not grow with the table's width. */
    private BoundRelation scan(Table table, Relation.Named named, String alias) {
        binder.tablesRead.add(table.id());
        binder.namedPartitions.addAll(named.partitions());
        Index base = table.base();
        ReferencedNames referenced = requireNonNull(outerScope.referenced());
        List<RowPolicy> policies = binder.context.rights().policiesOn(Target.of(table));
        if (!named.partitions().isEmpty() && outerScope.enclosingViews().isEmpty()) {
            // Partitions can be named after the values of hidden rows.
            binder.context.rights().requireNoPolicy(Target.of(table));
        }
        List<Column> columns = new ArrayList<>(
                referenced.hasStar()
                        ? base.columns()
                        : Sets.union(referenced.columns(), ReadAccess.columnsOf(policies)).stream()
                                .map(base::position)
                                .filter(position -> position >= 0)
                                .sorted()
                                .map(base.columns()::get)
                                .toList());
        if (base.model() != KeyModel.AGGREGATE && referenced.columns().contains(Names.fold(ScanNode.ROW_ID.name()))) {
            columns.add(ScanNode.ROW_ID);
        }
        Set<Long> chosen = named.partitions().stream()
                .filter(name ->
                        !binder.inIncrementalView || table.findPartition(name).isPresent())
                .map(name -> table.partition(name).id())
                .collect(Collectors.toSet());
        List<Partition> partitions = named.partitions().isEmpty()
                ? table.partitions()
                : table.partitions().stream()
                        .filter(partition -> chosen.contains(partition.id()))
                        .toList();
        Node plan = ScanNode.of(binder.cluster(), table, base, partitions, columns);
        String database = HiddenDatabases.owner(table.definition().database());
        List<Field> fields = new ArrayList<>();
        for (Column column : columns) {
            OutputColumn.Origin origin = new OutputColumn.Origin(database, table.name(), column);
            fields.add(Field.stored(alias, origin, plan.column(fields.size())));
        }
        return new BoundRelation(plan, fields, List.of(base));
    }

    private BoundRelation sessionTableFunction(Relation.TableFunction function) {
        BindContext.TableSource source = binder.context
                .tableSources()
                .apply(function)
                .orElseThrow(() -> ErrorCode.NOT_SUPPORTED.exception("Table function `" + function.name() + "`"
                        + function.position().at() + " is not supported"
                        + NameSuggestion.didYouMean(function.name(), List.of("numbers", "local"))));
        binder.readsSession = true;
        ReferencedNames referenced = requireNonNull(outerScope.referenced());
        // If the query uses a name that the source lacks, request all columns, so that the error can suggest the right
        // one.
        BindContext.SourceRows all = source.rows(name -> true);
        Set<String> known = all.names().stream().map(Names::fold).collect(Collectors.toSet());
        boolean needsAll =
                referenced.hasStar() || !function.columns().isEmpty() || !known.containsAll(referenced.columns());
        BindContext.SourceRows rows =
                needsAll ? all : source.rows(name -> referenced.columns().contains(Names.fold(name)));
        return BoundRelation.named(
                new SourceNode(binder.cluster(), rows.label(), rows.rows(), rows.estimatedCount()), rows.names());
    }

    private BoundRelation numbers(Relation.TableFunction function) {
        for (String key : function.properties().keySet()) {
            if (!key.equals("number") && !key.equals("const_value")) {
                throw ErrorCode.UNKNOWN_OBJECT.exception(
                        "numbers()" + function.position().at() + " has no property `" + key + "`");
            }
        }
        Node plan = numbers(binder, wholeNumber(function, "number"));
        if (function.properties().containsKey("const_value")) {
            plan = ProjectNode.of(plan, List.of(Rex.constant(Value.bigint(wholeNumber(function, "const_value")))));
        }
        return BoundRelation.named(plan, List.of("number"));
    }

    /** The integers from 0 to just before {@code end}. */
    static Node numbers(Binder binder, long end) {
        long count = Math.max(0, end);
        return new SourceNode(binder.cluster(), "NUMBERS", new NumbersOperator(count), (double) count);
    }

    private static long wholeNumber(Relation.TableFunction function, String key) {
        String text = function.properties().getOrDefault(key, "");
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException e) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "numbers()" + function.position().at() + " needs a whole number for \"" + key + "\", but has '"
                            + text + "'",
                    e);
        }
    }
}
