package io.dorislite.optimize.lower;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Column;
import io.dorislite.exec.CteOperator;
import io.dorislite.exec.FilterOperator;
import io.dorislite.exec.LimitOperator;
import io.dorislite.exec.Operator;
import io.dorislite.exec.ProjectOperator;
import io.dorislite.exec.PrunableSource;
import io.dorislite.exec.RecursiveCteOperator;
import io.dorislite.exec.UnionAllOperator;
import io.dorislite.exec.UnnestOperator;
import io.dorislite.exec.ValuesOperator;
import io.dorislite.exec.aggregate.AggregateOperator;
import io.dorislite.exec.aggregate.Measure;
import io.dorislite.exec.eval.PhysicalExpression;
import io.dorislite.exec.scan.TableScanOperator;
import io.dorislite.exec.sort.SortOperator;
import io.dorislite.exec.window.PartitionTopNOperator;
import io.dorislite.exec.window.WindowCall;
import io.dorislite.exec.window.WindowOperator;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.CteNode;
import io.dorislite.plan.Fallibility;
import io.dorislite.plan.FilterNode;
import io.dorislite.plan.JoinNode;
import io.dorislite.plan.Node;
import io.dorislite.plan.Op;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.RecursiveCteNode;
import io.dorislite.plan.Rex;
import io.dorislite.plan.ScanNode;
import io.dorislite.plan.SortNode;
import io.dorislite.plan.SourceNode;
import io.dorislite.plan.UnionAllNode;
import io.dorislite.plan.UnnestNode;
import io.dorislite.plan.WindowNode;
import io.dorislite.table.Mergers;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import io.dorislite.vector.SortKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;

/** Translates a plan into operators. Columns are pruned on the way down: each node is asked only for those that are used above it. */
public class Lowering {

    protected final Mergers mergers;
    private final BiFunction<Node, Operator, Operator> decorator;

    public Lowering(Mergers mergers) {
        this(mergers, (node, operator) -> operator);
    }

    /** The decorator is given each node and its operator, and may wrap the operator, as EXPLAIN ANALYZE does to profile it. */
    public Lowering(Mergers mergers, BiFunction<Node, Operator, Operator> decorator) {
        this.decorator = decorator;

        this.mergers = mergers;
    }

    /** Returns an operator whose columns are the values of the expressions over the node's rows. */
    public Operator compute(Node node, List<RexNode> expressions) {
        if (node instanceof ProjectNode project && project.canInline(expressions)) {
            return compute(project.input(), Rex.substitute(expressions, project.expressions()));
        }
        if (expressions.stream().allMatch(each -> Rex.columnOf(each) >= 0)) {
            return lower(node, expressions.stream().map(Rex::columnOf).toList());
        }
        RequiredColumns read = new RequiredColumns();
        List<PhysicalExpression> outputs = read.compile(expressions);
        return new ProjectOperator(lower(node, read.columns()), outputs);
    }

    /** Returns an operator that gives the listed columns of the node, in that order. */
    protected final Operator lower(Node node, List<Integer> columns) {
        Operator operator = operatorOf(node, columns);
        // The decorator skips scans, which scan() wraps together with their filter, and projections, which often have
        // no operator of their own.
        boolean own = !(node instanceof ScanNode
                || node instanceof ProjectNode
                || (node instanceof FilterNode && node.input() instanceof ScanNode));
        return own ? decorator.apply(node, operator) : operator;
    }

    private Operator operatorOf(Node node, List<Integer> columns) {
        if (node instanceof ScanNode scan) {
            return scan(scan, List.of(), columns);
        }
        if (node instanceof FilterNode filter) {
            return filter(filter, columns);
        }
        if (node instanceof ProjectNode) {
            return compute(
                    node.input(), columns.stream().map(node.expressions()::get).toList());
        }
        if (node instanceof JoinNode join) {
            return new JoinLowering(this, join).lower(columns);
        }
        if (node instanceof AggregateNode aggregate) {
            return aggregate(aggregate, columns);
        }
        if (node instanceof WindowNode window) {
            return windows(window, columns);
        }
        if (node instanceof UnnestNode unnest) {
            return unnest(unnest, columns);
        }
        if (node instanceof SortNode sort) {
            return sort(sort, columns);
        }
        if (node instanceof UnionAllNode) {
            List<DataType> types = columns.stream().map(node.types()::get).toList();
            return new UnionAllOperator(node.inputs().stream()
                    .map(input -> declared(lower(input, columns), types))
                    .toList());
        }
        if (node instanceof SourceNode source && source.rows() instanceof PrunableSource prunable) {
            return prunable.pruned(
                    columns,
                    List.of(),
                    IntStream.range(0, columns.size()).boxed().toList());
        }
        return select(withAllColumns(node), columns);
    }

    private Operator withAllColumns(Node node) {
        List<Operator> inputs = node.inputs().stream()
                .map(input -> compute(input, input.columns()))
                .toList();
        if (node instanceof CteNode cte) {
            return new CteOperator(cte.name(), inputs.get(0));
        }
        return node instanceof RecursiveCteNode recursion
                ? new RecursiveCteOperator(
                        recursion.name(), declared(inputs.get(0), node.types()), inputs.get(1), recursion.distinct())
                : ((SourceNode) node).rows();
    }

    /**
     * A RETYPE lowers to nothing, so an operator's types may be narrower than its node's. That is true of its own values, but not
     * once the rows of another input join them.
     */
    private static Operator declared(Operator input, List<DataType> types) {
        return input.types().equals(types)
                ? input
                : new ProjectOperator(
                        input,
                        IntStream.range(0, types.size())
                                .<PhysicalExpression>mapToObj(
                                        column -> new PhysicalExpression.Input(column, types.get(column)))
                                .toList());
    }

    protected static Operator select(Operator input, List<Integer> columns) {
        return columns.equals(IntStream.range(0, input.types().size()).boxed().toList())
                ? input
                : ProjectOperator.ofColumns(input, columns);
    }

    protected Operator filter(FilterNode filter, List<Integer> columns) {
        List<RexNode> conjuncts = cheapestFirst(filter.conjuncts());
        if (filter.input() instanceof ScanNode scan) {
            return scan(scan, conjuncts, columns);
        }
        RequiredColumns read = new RequiredColumns();
        List<Integer> outputs = read.places(columns);
        List<PhysicalExpression> conditions = read.compile(conjuncts);
        if (filter.input() instanceof SourceNode source && source.rows() instanceof PrunableSource prunable) {
            return decorator.apply(source, prunable.pruned(read.columns(), conditions, outputs));
        }
        return select(new FilterOperator(lower(filter.input(), read.columns()), conditions), outputs);
    }

    /**
     * Orders conjuncts for evaluation: range tests of a column, then other cheap tests, then in their written order those that are
     * costly or can fail, and last the volatile ones.
     */
    protected static List<RexNode> cheapestFirst(List<RexNode> conjuncts) {
        if (conjuncts.size() < 2) {
            return conjuncts;
        }
        ToIntFunction<RexNode> cost = conjunct -> {
            boolean plain = Rex.op(conjunct) instanceof Op.InRanges && Rex.columnOf(Rex.operand(conjunct, 0)) >= 0;
            return plain ? 0 : Rex.isCheapAndSafe(conjunct) ? 1 : 2;
        };
        List<RexNode> stable = conjuncts.stream()
                .filter(each -> !Rex.isVolatile(each))
                .sorted(Comparator.comparingInt(cost))
                .toList();
        // The volatile conjuncts stay one expression, so that both halves of rand() BETWEEN a AND b see one value.
        return stable.size() == conjuncts.size()
                ? stable
                : Rex.concat(
                        stable,
                        List.of(Conditions.and(
                                conjuncts.stream().filter(Rex::isVolatile).toList())));
    }

    protected Operator scan(ScanNode scan, List<RexNode> conjuncts, List<Integer> columns) {
        RequiredColumns read = new RequiredColumns();
        List<PhysicalExpression> conditions = read.compile(conjuncts);
        List<Integer> outputs = read.places(columns);
        List<Column> stored =
                read.columns().stream().map(scan.storedColumns()::get).toList();
        return decorator.apply(
                scan,
                new TableScanOperator(
                        scan.rows(),
                        stored.stream().mapToInt(Column::id).toArray(),
                        stored.stream().map(Column::type).toList(),
                        scan.rangesOf(conjuncts),
                        scan.merges() ? mergers : null,
                        conditions,
                        outputs));
    }

    private Operator aggregate(AggregateNode aggregate, List<Integer> columns) {
        List<Value> known = aggregate.knownResult();
        if (known != null) {
            return select(ValuesOperator.of(aggregate.types(), List.of(known)), columns);
        }
        RequiredColumns computed = new RequiredColumns();
        List<Integer> keys = computed.placesOf(aggregate.keys());
        RequiredColumns results = new RequiredColumns();
        results.places(IntStream.range(0, keys.size()).boxed().toList());
        List<Integer> outputs = results.places(columns);
        List<Measure> measures = new ArrayList<>();
        for (int column :
                results.columns().subList(keys.size(), results.columns().size())) {
            RexNode measure = aggregate.measures().get(column - keys.size());
            Op.Aggregate call = AggregateNode.callOf(measure);
            List<Integer> operands = computed.placesOf(AggregateNode.guardedOperands(measure));
            measures.add(new Measure(
                    call.function(),
                    operands.subList(0, call.argumentCount()),
                    call.distinct(),
                    call.filtered() ? operands.get(call.argumentCount()) : -1,
                    renumbered(call.order(), operands::get)));
        }
        return select(
                new AggregateOperator(compute(aggregate.input(), computed.expressions()), keys, measures), outputs);
    }

    /** Makes a window operator for each sort that the calls need. */
    private Operator windows(WindowNode node, List<Integer> columns) {
        int width = node.input().width();
        RequiredColumns computed = new RequiredColumns();
        Map<Integer, Integer> places = new HashMap<>();
        WindowSorts sorts = new WindowSorts();
        for (int column : columns) {
            if (column < width) {
                places.put(column, computed.place(node.column(column)));
                continue;
            }
            RexNode call = node.expressions().get(column - width);
            Op.Window window = WindowNode.windowOf(call);
            IntUnaryOperator place = operand -> computed.place(Rex.operand(call, operand));
            sorts.add(
                    column,
                    window.partition().stream().map(place::applyAsInt).toList(),
                    renumbered(window.order(), place),
                    window.call().renumbered(place));
        }
        Operator result = compute(node.input(), computed.expressions());
        int next = computed.expressions().size();
        for (WindowSorts.Sort sort : sorts.merged()) {
            List<WindowCall> calls = List.copyOf(sort.calls().values());
            if (node.rankLimit() != WindowNode.ALL_RANKS) {
                boolean dense = calls.get(0).kind() == WindowCall.Kind.DENSE_RANK;
                result = new PartitionTopNOperator(
                        result, sort.partition(), sort.order().get(0), node.rankLimit(), dense);
            }
            result = new WindowOperator(result, sort.partition(), sort.order(), calls);
            for (int column : sort.calls().keySet()) {
                places.put(column, next++);
            }
        }
        return select(
                result,
                columns.stream()
                        .map(column -> requireNonNull(places.get(column)))
                        .toList());
    }

    private Operator unnest(UnnestNode unnest, List<Integer> columns) {
        int element = unnest.input().width();
        List<Integer> kept =
                columns.stream().filter(column -> column != element).distinct().toList();
        List<RexNode> read = Rex.concat(kept.stream().map(unnest::column).toList(), unnest.expressions());
        return select(
                new UnnestOperator(compute(unnest.input(), read), unnest.types().get(element)),
                columns.stream()
                        .map(column -> column == element ? kept.size() : kept.indexOf(column))
                        .toList());
    }

    private Operator sort(SortNode sort, List<Integer> columns) {
        if (sort.dropsRows()
                && sort.input() instanceof ProjectNode project
                && project.expressions().stream().anyMatch(Fallibility::canFail)
                && project.canInline(project.columns())) {
            return sortThenProject(sort, project, columns);
        }
        RequiredColumns read = new RequiredColumns();
        List<Integer> outputs = read.places(columns);
        List<SortKey> keys = renumbered(sort.keys(), column -> read.place(sort.column(column)));
        return select(sortAndLimit(sort, lower(sort.input(), read.columns()), keys), outputs);
    }

    /** Computes the outputs that can fail after the sort and limit, so that a row which the limit drops cannot fail the query. */
    private Operator sortThenProject(SortNode sort, ProjectNode project, List<Integer> columns) {
        RequiredColumns read = new RequiredColumns();
        List<SortKey> keys = renumbered(
                sort.keys(), column -> read.place(project.expressions().get(column)));
        List<PhysicalExpression> outputs = new ArrayList<>();
        for (int column : columns) {
            RexNode output = project.expressions().get(column);
            outputs.add(
                    Fallibility.canFail(output) && !read.expressions().contains(Rex.bare(output))
                            ? read.compile(List.of(output)).get(0)
                            : new PhysicalExpression.Input(read.place(output), Rex.type(output)));
        }
        return new ProjectOperator(sortAndLimit(sort, compute(project.input(), read.expressions()), keys), outputs);
    }

    /** Sorts the input by keys that number its own columns, and applies the node's OFFSET and LIMIT. */
    protected Operator sortAndLimit(SortNode sort, Operator input, List<SortKey> keys) {
        return sortAndLimit(input, keys, sort.offset(), sort.limit());
    }

    protected static Operator sortAndLimit(Operator input, List<SortKey> keys, long offset, long limit) {
        Operator sorted = keys.isEmpty() ? input : new SortOperator(input, keys, SortNode.rowsNeeded(offset, limit));
        return offset == 0 && limit == SortNode.NO_LIMIT ? sorted : new LimitOperator(sorted, offset, limit);
    }

    private static List<SortKey> renumbered(List<SortKey> keys, IntUnaryOperator place) {
        return keys.stream()
                .map(key -> new SortKey(place.applyAsInt(key.column()), key.descending(), key.nullsFirst()))
                .toList();
    }
}
