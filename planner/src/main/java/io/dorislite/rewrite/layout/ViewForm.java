package io.dorislite.rewrite.layout;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.ExpressionPrinter;
import io.dorislite.plan.JoinNode;
import io.dorislite.plan.Node;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.Rex;
import io.dorislite.plan.ScanNode;
import io.dorislite.plan.SortNode;
import io.dorislite.plan.SourceNode;
import io.dorislite.plan.UnionAllNode;
import io.dorislite.plan.UnnestNode;
import io.dorislite.plan.WindowNode;
import io.dorislite.plan.transform.SpjBlock;
import io.dorislite.table.scan.Scan;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rex.RexNode;

/**
 * A view's query in the select-project-join-group normal form in which the view is matched and maintained.
 *
 * <p>A <em>slot</em> is a position in {@code tables}. Expressions refer to a column by {@link #number}, which combines its table's slot
 * with its column id. That number is the same in every view of one table, so a query is renumbered once for all of them.
 *
 * @param leftJoins for each slot that is left-joined, the conjuncts of its ON
 * @param conjuncts those of the WHERE and of the inner joins
 * @param keys the GROUP BY keys or, if the view is not grouped, the distinct expressions that it selects; sort keys come first
 * @param sortKeys how many of the keys ORDER BY names
 * @param measures the aggregate calls
 * @param outputs the select list, over the keys followed by the measures
 * @param dropsGroups whether the query has a HAVING
 */
public record ViewForm(
        List<Source> tables,
        SortedMap<Integer, List<RexNode>> leftJoins,
        List<RexNode> conjuncts,
        boolean grouped,
        List<RexNode> keys,
        int sortKeys,
        List<RexNode> measures,
        List<RexNode> outputs,
        boolean dropsGroups) {

    /** The number of table positions in the column numbering. The last is reserved for a query's inputs that the view does not replace. */
    public static final int SLOTS = 16;

    private static final int MAX_TABLES = SLOTS - 1;

    /** One table of the view. {@code partitions} names the partitions that the view reads, and is empty if it reads all of them. */
    public record Source(long tableId, Index base, List<String> partitions) {}

    /** Thrown for a query that cannot be put in this form. The message is a reason to follow "because it", such as "has a LIMIT". */
    public static final class NotInForm extends Exception {
        private static final long serialVersionUID = 1L;

        NotInForm(String reason) {
            super(reason, null, false, false);
        }
    }

    public static int number(int slot, int columnId) {
        return columnId * SLOTS + slot;
    }

    public static int slotOf(int number) {
        return number % SLOTS;
    }

    public static int columnIdOf(int number) {
        return number / SLOTS;
    }

    public Column column(int number) {
        return tables.get(slotOf(number)).base.columnWithId(columnIdOf(number));
    }

    public List<Long> tableIds() {
        return tables.stream().map(Source::tableId).toList();
    }

    public ViewForm with(List<RexNode> newKeys, List<RexNode> newMeasures) {
        return new ViewForm(
                tables, leftJoins, conjuncts, grouped, newKeys, sortKeys, newMeasures, outputs, dropsGroups);
    }

    /** The same view with further keys after its own. */
    ViewForm withKeys(List<RexNode> allKeys) {
        int added = allKeys.size() - keys.size();
        List<RexNode> shifted = outputs.stream()
                .map(output -> Rex.renumber(output, column -> column < keys.size() ? column : column + added))
                .toList();
        return new ViewForm(tables, leftJoins, conjuncts, grouped, allKeys, sortKeys, measures, shifted, dropsGroups);
    }

    public ExpressionPrinter expressionPrinter() {
        return new ExpressionPrinter(number -> column(number).name());
    }

    /** Derives the form from a plan whose filters have been pushed down. {@code partitions} are those that the query names. */
    static ViewForm of(Node plan, List<String> partitions) throws NotInForm {
        List<RexNode> outputs = plan.columns();
        List<RexNode> order = List.of();
        Node node = plan;
        while (node instanceof SortNode || (node instanceof ProjectNode && node.input() instanceof SortNode)) {
            if (node instanceof SortNode sort) {
                if (sort.dropsRows()) {
                    throw new NotInForm("has a LIMIT");
                }
                order = sort.keys().stream()
                        .map(key -> sort.column(key.column()))
                        .toList();
            } else {
                outputs = Rex.substitute(outputs, node.expressions());
            }
            node = node.input();
        }
        SpjBlock top = SpjBlock.of(node);
        outputs = Rex.substitute(outputs, top.outputs());
        order = Rex.substitute(order, top.outputs());
        AggregateNode aggregate =
                (top.leaves().size() == 1 && top.leaves().get(0) instanceof AggregateNode a) ? a : null;
        SpjBlock rows = aggregate == null ? top : SpjBlock.of(aggregate.input());
        List<RexNode> numbered = numbered(rows);
        SortedMap<Integer, List<RexNode>> leftJoins = new TreeMap<>();
        rows.leftJoins().forEach((slot, on) -> leftJoins.put(slot, Rex.substitute(on, numbered)));

        List<RexNode> results = aggregate == null
                ? numbered
                : Rex.substitute(aggregate.expressions(), Rex.substitute(rows.outputs(), numbered));
        if (results.stream().anyMatch(Rex::isVolatile)) {
            throw new NotInForm("calls a function whose result changes from call to call");
        }
        List<RexNode> groupKeys = aggregate == null
                ? List.of()
                : results.subList(0, aggregate.keys().size()).stream()
                        .map(Rex::bare)
                        .toList();
        List<RexNode> measures = aggregate == null ? List.of() : results.subList(groupKeys.size(), results.size());
        Predicate<RexNode> isKey = each -> aggregate == null || groupKeys.contains(each);
        List<RexNode> keys = new ArrayList<>();
        Rex.substitute(order, results).stream().map(Rex::bare).takeWhile(isKey).forEach(key -> Rex.placeIn(keys, key));
        int sortKeys = keys.size();
        List<RexNode> selected = Rex.substitute(outputs, results);
        Rex.concat(selected, groupKeys).stream().map(Rex::bare).filter(isKey).forEach(key -> Rex.placeIn(keys, key));
        List<RexNode> stored = Rex.concat(keys, measures);
        Function<RexNode, RexNode> placed = each -> Rex.column(stored.indexOf(Rex.bare(each)), Rex.type(each));
        return new ViewForm(
                sources(rows, partitions),
                leftJoins,
                Rex.substitute(rows.conjuncts(), numbered),
                aggregate != null,
                keys,
                sortKeys,
                measures,
                aggregate == null
                        ? selected.stream().map(placed).toList()
                        : Rex.substitute(outputs, results.stream().map(placed).toList()),
                aggregate != null && !top.conjuncts().isEmpty());
    }

    /** Returns a reference to each column of the block, numbered by its table's position and its column id ({@link #number}). */
    private static List<RexNode> numbered(SpjBlock rows) throws NotInForm {
        if (rows.leaves().size() > MAX_TABLES) {
            throw new NotInForm("joins over " + MAX_TABLES + " tables");
        }
        List<RexNode> numbered = new ArrayList<>();
        for (int slot = 0; slot < rows.leaves().size(); slot++) {
            if (!(rows.leaves().get(slot) instanceof ScanNode scan)) {
                throw new NotInForm(describe(rows.leaves().get(slot)));
            }
            for (Column column : scan.storedColumns()) {
                if (column.id() == Scan.ROW_ID) {
                    throw new NotInForm("reads row ids");
                }
                numbered.add(Rex.column(number(slot, column.id()), column.type()));
            }
        }
        return numbered;
    }

    private static String describe(Node leaf) {
        if (leaf instanceof JoinNode join) {
            return join.kind() == JoinNode.Kind.FULL
                    ? "has a full join"
                    : "has a semi join, an anti join or a subquery";
        }
        if (leaf instanceof WindowNode || leaf instanceof UnionAllNode) {
            return leaf instanceof WindowNode ? "has a window function" : "has a UNION or grouping sets";
        }
        if (leaf instanceof UnnestNode) {
            return "has a LATERAL VIEW";
        }
        if (leaf instanceof SourceNode) {
            return "reads rows that are in no table, or has a condition that no row can meet";
        }
        return leaf.expressions().stream().anyMatch(Rex::isVolatile)
                ? "calls a function whose result changes from call to call"
                : "has a subquery that groups, sorts or computes columns";
    }

    /**
     * Lists the block's tables. {@code partitions} are those of the query's PARTITION clause. They are passed in because a scan of all
     * partitions does not show whether the query named them.
     */
    private static List<Source> sources(SpjBlock rows, List<String> partitions) throws NotInForm {
        if (!partitions.isEmpty() && rows.leaves().size() > 1) {
            throw new NotInForm("names partitions in a join");
        }
        return rows.leaves().stream()
                .map(leaf -> new Source(((ScanNode) leaf).table().id(), ((ScanNode) leaf).index(), partitions))
                .toList();
    }

    /** Makes a scan of one slot's table, with the columns of that table that the expressions read. */
    public ScanNode scan(RelOptCluster cluster, int slot, ScanNode.Source source, List<RexNode> expressions) {
        List<Column> columns = Rex.inputs(expressions).stream()
                .filter(number -> slotOf(number) == slot)
                .mapToObj(this::column)
                .toList();
        return new ScanNode(cluster, source, columns, true);
    }

    /** Joins one scan for each slot as the view does, and filters the result by conditions in the view's numbering. */
    public Node joined(List<ScanNode> scans, List<RexNode> conditions) {
        SortedMap<Integer, List<RexNode>> joins = new TreeMap<>();
        leftJoins.forEach((slot, on) -> joins.put(slot, over(scans, on)));
        return SpjBlock.join(List.copyOf(scans), joins, over(scans, conditions));
    }

    /** The expressions that decide which group a row belongs to, if any: the conditions and the keys. */
    public List<RexNode> rowExpressions() {
        return Rex.concat(conditions(), keys);
    }

    /** The conjuncts of the WHERE and of every ON. */
    public List<RexNode> conditions() {
        return Stream.concat(conjuncts.stream(), leftJoins.values().stream().flatMap(List::stream))
                .toList();
    }

    /** Whether the expression reads an aggregate table's floating-point sum, whose last digits depend on the order of merging. */
    boolean readsFloatingSum(RexNode expression) {
        return Rex.inputs(expression).stream()
                .mapToObj(this::column)
                .anyMatch(
                        column -> "SUM".equals(column.merger()) && column.type().isFloating());
    }

    /** Converts an expression from the view's numbering to the columns of the scans, which are in slot order, side by side. */
    public static RexNode over(List<ScanNode> scans, RexNode expression) {
        return Rex.renumber(expression, number -> {
            List<Column> columns = scans.get(slotOf(number)).storedColumns();
            int place = IntStream.range(0, columns.size())
                    .filter(i -> columns.get(i).id() == columnIdOf(number))
                    .findFirst()
                    .orElseThrow();
            return place
                    + scans.subList(0, slotOf(number)).stream()
                            .mapToInt(Node::width)
                            .sum();
        });
    }

    public static List<RexNode> over(List<ScanNode> scans, List<RexNode> expressions) {
        return expressions.stream().map(each -> over(scans, each)).toList();
    }
}
