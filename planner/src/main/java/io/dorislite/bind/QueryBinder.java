package io.dorislite.bind;

import static java.util.Objects.requireNonNull;

import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.bind.coerce.ValueKeys;
import io.dorislite.bind.name.BoundRelation;
import io.dorislite.bind.name.Field;
import io.dorislite.catalog.Names;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.RecursiveCteOperator;
import io.dorislite.function.cast.Coercions;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.CteNode;
import io.dorislite.plan.JoinNode;
import io.dorislite.plan.Node;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.RecursiveCteNode;
import io.dorislite.plan.Rex;
import io.dorislite.plan.SortNode;
import io.dorislite.plan.SourceNode;
import io.dorislite.plan.UnionAllNode;
import io.dorislite.plan.WindowNode;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.QueryBody;
import io.dorislite.sql.ast.ReferencedNames;
import io.dorislite.sql.ast.Select;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;

/** Binds the parts of a query around its SELECT blocks: CTEs, set operations, VALUES, ORDER BY and LIMIT. */
final class QueryBinder {
    /** The assumed cardinality of one iteration of a recursive CTE, for which there are no statistics. */
    private static final double ROWS_PER_ITERATION = 100;

    private final Binder binder;
    private final TypeResolver typeResolver;

    QueryBinder(Binder binder) {
        this.binder = binder;
        typeResolver = binder.typeResolver;
    }

    BoundRelation bind(Query query, OuterScope outer) {
        OuterScope outerScope = outer;
        Set<String> names = new HashSet<>();
        for (Query.NamedQuery cte : query.with()) {
            if (!names.add(Names.fold(cte.name()))) {
                throw ErrorCode.ALREADY_EXISTS.exception("WITH defines `" + cte.name() + "` twice"
                        + cte.position().at());
            }
            outerScope = outerScope.withCte(cte.name(), cte(cte, outerScope));
        }
        long offset = Binder.offset(query.offset(), binder.context);
        long limit = Binder.limit(query.limit(), binder.context);
        if (query.body() instanceof Select select) {
            BoundRelation from = new FromBinder(binder, outerScope).bind(select.from());
            return new SelectBinder(binder, select, from, outerScope).bind(query.orderBy(), offset, limit);
        }
        BoundRelation body = body(query.body(), outerScope);
        if (query.orderBy().isEmpty()) {
            return body.withPlan(SortNode.of(body.plan(), List.of(), offset, limit));
        }
        Select all = Select.of(List.of(new Select.Star(List.of(), List.of(), Position.NONE)), null, null);
        return new SelectBinder(binder, all, body, outerScope).bind(query.orderBy(), offset, limit);
    }

    private BoundRelation body(QueryBody body, OuterScope outerScope) {
        if (body instanceof QueryBody.Values values) {
            return values(values, outerScope);
        }
        if (body instanceof QueryBody.SetOperation operation) {
            List<BoundRelation> inputs = operation.inputs().stream()
                    .map(input -> body(input, outerScope))
                    .toList();
            return TypeResolver.at(operation.position(), () -> combine(operation.operator(), operation.all(), inputs));
        }
        return bind(body instanceof Query query ? query : Query.of(body), outerScope);
    }

    private Supplier<BoundRelation> cte(Query.NamedQuery cte, OuterScope outerScope) {
        int readsBefore = binder.tableReads();
        boolean recurs = cte.recursive() && references(ReferencedNames.of(cte.query()), cte.name()) > 0;
        BoundRelation bound = recurs ? recursiveCte(cte, outerScope) : named(bind(cte.query(), outerScope), cte);
        int reads = binder.tableReads() - readsBefore;
        // A non-recursive CTE in WITH RECURSIVE may be read in every iteration, so it counts as read repeatedly.
        BoundRelation shared =
                ((cte.recursive() && !recurs) || references(requireNonNull(outerScope.referenced()), cte.name()) > 1)
                        ? bound.withPlan(CteNode.ifNeeded(bound.plan()))
                        : bound;
        return () -> {
            binder.countTableReads(reads);
            return shared;
        };
    }

    /** As in Doris and PostgreSQL, a CTE may name only its first columns. */
    private static BoundRelation named(BoundRelation rows, Query.NamedQuery cte) {
        List<String> names = new ArrayList<>(cte.columns());
        rows.fields().stream().skip(names.size()).forEach(field -> names.add(field.name()));
        return rows.renamed(cte.name(), names, cte.position());
    }

    private static long references(ReferencedNames referenced, String name) {
        return referenced.tables().stream()
                .filter(table -> table.database() == null && Names.same(table.name(), name))
                .count();
    }

    private BoundRelation recursiveCte(Query.NamedQuery cte, OuterScope outerScope) {
        Query query = cte.query();
        List<QueryBody> inputs =
                query.body() instanceof QueryBody.SetOperation union && union.operator() == QueryBody.SetOperator.UNION
                        ? union.inputs()
                        : List.of();
        Map<Boolean, List<QueryBody>> byRecursion = inputs.stream()
                .collect(Collectors.partitioningBy(
                        input -> references(ReferencedNames.of(Query.of(input)), cte.name()) > 0));
        List<QueryBody> seeds = requireNonNull(byRecursion.get(false));
        if (seeds.isEmpty() || !query.orderBy().isEmpty() || !query.with().isEmpty()) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "Recursive `" + cte.name() + "`" + cte.position().at()
                            + " must be a UNION, with no WITH or ORDER BY of its own, of which some part does not read it");
        }
        boolean all = ((QueryBody.SetOperation) query.body()).all();
        BoundRelation seed = unionAll(
                        seeds.stream().map(input -> body(input, outerScope)).toList())
                .renamed(cte.name(), cte.columns(), cte.position());
        Object name = new Object();
        List<DataType> types = seed.plan().types();
        BitSet rescaled = new BitSet();
        // The step may need wider types than the seed, as n + 1 does, so it is bound again until the types are stable.
        while (true) {
            Node lastRound = new SourceNode(
                    binder.cluster(), cte.name(), new RecursiveCteOperator.LastRound(name, types), ROWS_PER_ITERATION);
            BoundRelation self = withColumnsOf(lastRound, seed, true);
            OuterScope inside = outerScope.withCte(cte.name(), () -> self);
            BoundRelation step = unionAll(requireNonNull(byRecursion.get(true)).stream()
                    .map(input -> body(input, inside))
                    .toList());
            List<DataType> wider = widened(types, commonTypes(List.of(self, step)), rescaled);
            if (!wider.equals(types)) {
                types = wider;
                continue;
            }
            UnaryOperator<Node> typed = all ? UnaryOperator.identity() : ValueKeys::of;
            Node plan = new RecursiveCteNode(
                    name, typed.apply(cast(seed.plan(), types)), typed.apply(cast(step.plan(), types)), !all);
            long limit = Binder.limit(query.limit(), binder.context);
            return withColumnsOf(
                    SortNode.of(plan, List.of(), Binder.offset(query.offset(), binder.context), limit), seed, true);
        }
    }

    /**
     * Widens the column types of a recursive CTE. A DECIMAL whose scale grows a second time, as in {@code n * 1.5}, would
     * grow in every iteration, so it becomes a DOUBLE.
     */
    private static List<DataType> widened(List<DataType> types, List<DataType> needed, BitSet rescaled) {
        List<DataType> wider = new ArrayList<>();
        for (int column = 0; column < types.size(); column++) {
            DataType old = types.get(column);
            DataType type = widest(needed.get(column));
            boolean rescales = old.is(TypeKind.DECIMAL) && type.is(TypeKind.DECIMAL) && type.scale() != old.scale();
            wider.add((rescales && rescaled.get(column)) ? DataType.DOUBLE : type);
            rescaled.set(column, rescales || rescaled.get(column));
        }
        return wider;
    }

    /** Widens a type to BIGINT, the widest DECIMAL or STRING, so that values can grow from one iteration to the next. */
    private static DataType widest(DataType type) {
        if (type.isInteger() && type.layout() == Layout.LONG) {
            return DataType.BIGINT;
        }
        if (type.is(TypeKind.DECIMAL)) {
            return DataType.decimal(DataType.MAX_DECIMAL_DIGITS, type.scale());
        }
        return type.isString() ? DataType.STRING : type;
    }

    private BoundRelation values(QueryBody.Values values, OuterScope outerScope) {
        ExpressionBinder cells = new ExpressionBinder(binder, new Scope(List.of(), outerScope), "VALUES");
        List<List<RexNode>> rows = values.rows().stream().map(cells::bind).toList();
        List<DataType> types = TypeResolver.at(
                values.position(),
                () -> IntStream.range(0, rows.get(0).size())
                        .mapToObj(column -> Coercions.common(rows.stream()
                                .map(row -> Rex.type(row.get(column)))
                                .distinct()
                                .toList()))
                        .toList());
        List<Node> parts = new ArrayList<>();
        List<List<Value>> constants = new ArrayList<>();
        for (List<RexNode> written : rows) {
            List<RexNode> row = typeResolver.coerce(written, types);
            if (row.stream().allMatch(cell -> Rex.valueOf(cell) != null)) {
                constants.add(row.stream()
                        .map(cell -> requireNonNull(Rex.valueOf(cell)))
                        .toList());
            } else {
                flush(constants, types, parts);
                parts.add(SubqueryPlanner.project(SourceNode.oneEmptyRow(binder.cluster()), row, binder));
            }
        }
        flush(constants, types, parts);
        List<String> names =
                IntStream.range(0, types.size()).mapToObj(i -> "column_" + i).toList();
        return BoundRelation.named(UnionAllNode.of(parts), names);
    }

    private void flush(List<List<Value>> rows, List<DataType> types, List<Node> parts) {
        if (!rows.isEmpty()) {
            parts.add(SourceNode.values(binder.cluster(), types, rows));
            rows.clear();
        }
    }

    private BoundRelation combine(QueryBody.SetOperator operator, boolean all, List<BoundRelation> inputs) {
        BoundRelation union = unionAll(inputs);
        if (operator == QueryBody.SetOperator.UNION && all) {
            return union;
        }
        union.plan().columns().forEach(column -> TypeResolver.requireComparable(column, "compared"));
        if (operator == QueryBody.SetOperator.UNION) {
            return union.withPlan(AggregateNode.distinct(ValueKeys.of(union.plan())));
        }
        JoinNode.Kind kind = operator == QueryBody.SetOperator.INTERSECT ? JoinNode.Kind.SEMI : JoinNode.Kind.ANTI;
        int width = union.plan().width();
        Node result = all
                ? inputs.get(0).plan()
                : AggregateNode.distinct(ValueKeys.of(inputs.get(0).plan()));
        for (BoundRelation input : inputs.subList(1, inputs.size())) {
            Node left = result;
            Node right = input.plan();
            List<RexNode> leftKeys = typeResolver.comparisons().matchKeys(left.columns(), right.types(), true);
            List<RexNode> rightKeys = typeResolver.comparisons().matchKeys(right.columns(), left.types(), false);
            if (all) {
                // INTERSECT ALL and EXCEPT ALL match the n-th duplicate of a row on one side with the n-th on the
                // other.
                left = WindowNode.numbering(left, leftKeys, List.of());
                right = WindowNode.numbering(right, rightKeys, List.of());
                leftKeys = Rex.concat(leftKeys, List.of(left.column(width)));
                rightKeys = Rex.concat(rightKeys, List.of(right.column(width)));
            }
            Node join = new JoinNode(
                    kind, left, right, Conditions.allNotDistinct(leftKeys, Rex.shift(rightKeys, left.width())));
            result = ProjectNode.of(join, join.columns(0, width));
        }
        return union.withPlan(cast(result, union.plan().types()));
    }

    private BoundRelation unionAll(List<BoundRelation> inputs) {
        List<DataType> types = commonTypes(inputs);
        Node plan = UnionAllNode.of(
                inputs.stream().map(input -> cast(input.plan(), types)).toList());
        return withColumnsOf(plan, inputs.get(0), inputs.size() > 1);
    }

    private static List<DataType> commonTypes(List<BoundRelation> inputs) {
        int width = inputs.get(0).plan().width();
        for (BoundRelation input : inputs) {
            if (input.plan().width() != width) {
                throw ErrorCode.INVALID_STATEMENT.exception(
                        "The parts of a set operation must have as many columns, but one has " + width + " and another "
                                + input.plan().width());
            }
        }
        return IntStream.range(0, width)
                .mapToObj(column -> Coercions.common(inputs.stream()
                        .map(input -> input.plan().types().get(column))
                        .toList()))
                .toList();
    }

    private Node cast(Node plan, List<DataType> types) {
        return ProjectNode.of(plan, typeResolver.coerce(plan.columns(), types));
    }

    private static BoundRelation withColumnsOf(Node plan, BoundRelation names, boolean nullable) {
        List<Field> fields = new ArrayList<>();
        for (Field field : names.fields()) {
            fields.add(Field.unqualified(field.name(), plan.column(fields.size()), nullable || field.nullable()));
        }
        return new BoundRelation(plan, fields);
    }
}
