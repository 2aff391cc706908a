package io.dorislite.bind;

import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.bind.coerce.ValueKeys;
import io.dorislite.bind.name.BoundRelation;
import io.dorislite.bind.name.Field;
import io.dorislite.catalog.Names;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundAggregate;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.builtin.Functions;
import io.dorislite.plan.AggregateNode;
import io.dorislite.plan.Conditions;
import io.dorislite.plan.Node;
import io.dorislite.plan.Op;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.Rex;
import io.dorislite.plan.SortNode;
import io.dorislite.plan.WindowNode;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.OrderItem;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Window;
import io.dorislite.type.value.Value;
import io.dorislite.vector.SortKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Binds one SELECT block. All its clauses are first bound over the columns of FROM. Then a plan node is added for each stage
 * in turn (grouping, HAVING, windows, QUALIFY, the select list), and the pending expressions are rewritten over that node's
 * columns.
 */
final class SelectBinder {
    /** Limits the select list, since {@code SELECT *, *} doubles the columns at each level of nesting. */
    private static final int MAX_COLUMNS = 1 << 16;

    /** A select item. {@code field} is set if the item comes from expanding a star, and so needs no name resolution. */
    private record Item(
            String name,
            boolean aliased,
            Expression source,
            @Nullable Field field) {}

    private final Binder binder;
    private final Select select;
    private final Scope scope;
    private final List<Item> items = new ArrayList<>();
    private final List<RexNode> outputs = new ArrayList<>();
    private final GroupKeys groupKeys = new GroupKeys();
    private Node plan;
    private boolean aggregates;

    SelectBinder(Binder binder, Select select, BoundRelation from, OuterScope outerScope) {
        this.binder = binder;
        this.select = select;
        scope = new Scope(from.fields(), from.unmentioned(), outerScope);
        plan = from.plan();
    }

    BoundRelation bind(List<OrderItem> orderBy, long offset, long limit) {
        if (select.where() != null) {
            plan = SubqueryPlanner.filter(
                    plan, new ExpressionBinder(binder, scope, "WHERE").condition(select.where()), binder);
        }
        listItems();
        if (select.groupBy() != null) {
            (select.groupBy().all()
                            ? List.of(ordinalsOfKeys())
                            : select.groupBy().sets())
                    .forEach(this::bindGroupingSet);
        }
        ExpressionBinder itemBinder = itemBinder();
        for (Item item : items) {
            outputs.add(
                    item.field == null
                            ? itemBinder.bind(item.source)
                            : itemBinder.markIfKey(item.source, item.field.value()));
        }
        // In HAVING, a column that is a GROUP BY key takes precedence over an alias of the same name, as in MySQL.
        RexNode having = condition(select.having(), "HAVING", (alias, column) -> !groupKeys.contains(column.value()));
        RexNode qualify =
                condition(select.qualify(), "QUALIFY", (alias, column) -> Rex.contains(alias, Op.Window.class));
        if (Rex.contains(having, Op.Window.class)) {
            throw ErrorCode.INVALID_STATEMENT.exception("A window function is not allowed in HAVING; use QUALIFY");
        }
        List<Field> fields = outputFields();
        List<RexNode> pending = new ArrayList<>(outputs);
        orderBy.forEach(item -> pending.add(TypeResolver.requireKey(sortKey(item.expression()), "sorted")));
        pending.add(qualify);
        pending.add(having);

        if (select.groupBy() != null || aggregates) {
            plan = new AggregationPlanner(binder, scope, groupKeys).apply(plan, pending);
        }
        filterByLast(pending);
        applyWindows(pending);
        filterByLast(pending);
        return new BoundRelation(projectAndSort(pending, orderBy, offset, limit), fields);
    }

    private void listItems() {
        for (Select.Item item : select.items()) {
            if (item instanceof Select.Output output) {
                items.add(new Item(output.label(), output.alias() != null, output.expression(), null));
            } else {
                items.addAll(expand((Select.Star) item));
            }
            if (items.size() > MAX_COLUMNS) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("A select list cannot have over " + MAX_COLUMNS + " columns");
            }
        }
        if (items.isEmpty()) {
            throw ErrorCode.INVALID_STATEMENT.exception("EXCEPT leaves the select list with no column");
        }
    }

    private List<Item> expand(Select.Star star) {
        List<Item> expanded = new ArrayList<>();
        for (Field field : scope.expand(star)) {
            Expression name = new Expression.ColumnName(List.of(), field.name(), Position.NONE);
            expanded.add(new Item(field.name(), false, name, field));
        }
        for (Select.Output replacement : star.replaced()) {
            int[] places = IntStream.range(0, expanded.size())
                    .filter(place -> Names.same(expanded.get(place).name, replacement.label()))
                    .toArray();
            if (places.length != 1 || expanded.get(places[0]).aliased) {
                throw ErrorCode.INVALID_STATEMENT.exception(
                        "* REPLACE" + star.position().at() + " must name each column once, but `" + replacement.label()
                                + "` is " + (places.length == 0 ? "not among those selected" : "there twice"));
            }
            expanded.set(places[0], new Item(expanded.get(places[0]).name, true, replacement.expression(), null));
        }
        return expanded;
    }

    /** The keys of GROUP BY ALL: the positions of the items that read a row and have no aggregate or window function. */
    private List<Expression> ordinalsOfKeys() {
        return IntStream.range(0, items.size())
                .filter(place -> items.get(place).source.readsRows() && !readsOtherRows(items.get(place).source))
                .<Expression>mapToObj(place -> new Expression.Literal(Value.bigint(place + 1)))
                .toList();
    }

    private static boolean readsOtherRows(Expression expression) {
        return (expression instanceof Expression.Call call
                        && (call.over() != null || Functions.isAggregate(call.name())))
                || expression.children().stream().anyMatch(SelectBinder::readsOtherRows);
    }

    private void bindGroupingSet(List<Expression> set) {
        ExpressionBinder keys = new ExpressionBinder(binder, scope, "GROUP BY", null, this::aliasedSource);
        groupKeys.startSet();
        for (Expression key : set) {
            int place = ordinal(key, "GROUP BY");
            if (place < 0
                    && key instanceof Expression.ColumnName name
                    && name.qualifier().isEmpty()
                    && scope.find(name) == null) {
                place = itemNamed(name, true);
            }
            Item item = place < 0 ? new Item("", false, key, null) : items.get(place);
            groupKeys.add(item.source, () -> item.field == null ? keys.bind(item.source) : item.field.value());
        }
    }

    private @Nullable Expression aliasedSource(Expression.ColumnName name) {
        int place = itemNamed(name, true);
        return place < 0 ? null : items.get(place).source;
    }

    /** The index of the select item that an integer literal refers to, as in ORDER BY 2, or -1 for any other expression. */
    private int ordinal(Expression key, String clause) {
        if (!(key instanceof Expression.Literal literal)
                || !literal.value().type().isInteger()) {
            return -1;
        }
        if (!(literal.value().payload() instanceof Long place) || place < 1 || place > items.size()) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    clause + " " + literal.value().payload() + " names no column: the select list has " + items.size());
        }
        return place.intValue() - 1;
    }

    private int itemNamed(Expression.ColumnName name, boolean aliasedOnly) {
        int found = -1;
        for (int place = 0; place < items.size(); place++) {
            if (Names.same(items.get(place).name, name.name()) && (items.get(place).aliased || !aliasedOnly)) {
                if (found >= 0 && !(place < outputs.size() && outputs.get(found).equals(outputs.get(place)))) {
                    throw ErrorCode.AMBIGUOUS_NAME.exception(
                            "`" + name + "`" + name.position().at() + " is ambiguous: the select list has it twice");
                }
                found = place;
            }
        }
        return found;
    }

    /** A binder for a clause after GROUP BY. Where a name is both an alias and a column, {@code aliasWins} picks one. */
    private ExpressionBinder after(String clause, BiPredicate<RexNode, Field> aliasWins) {
        return after(clause, aliasWins, true);
    }

    private ExpressionBinder itemBinder() {
        return after("the select list", (alias, column) -> false, false);
    }

    /** If {@code seesItems} is false, as it is for the select list itself, names never resolve to select items. */
    private ExpressionBinder after(String clause, BiPredicate<RexNode, Field> aliasWins, boolean seesItems) {
        ExpressionBinder.Grouped grouped = new ExpressionBinder.Grouped() {
            @Override
            public int keyOf(Expression source, RexNode bound) {
                return groupKeys.indexOf(source, bound);
            }

            @Override
            public @Nullable RexNode alias(Expression.ColumnName name, @Nullable Field column) {
                int place = seesItems ? itemNamed(name, true) : -1;
                return (place >= 0 && (column == null || aliasWins.test(outputs.get(place), column)))
                        ? outputs.get(place)
                        : null;
            }

            @Override
            public @Nullable RexNode repeatedItem(Expression expression) {
                return seesItems ? itemRepeatedBy(expression) : null;
            }

            @Override
            public Collection<String> aliases() {
                return seesItems
                        ? items.stream().filter(Item::aliased).map(Item::name).toList()
                        : List.of();
            }

            @Override
            public Map<String, Window> windows() {
                return select.windows();
            }

            @Override
            public void sawAggregate() {
                aggregates = true;
            }
        };
        return new ExpressionBinder(binder, scope, clause, grouped, seesItems ? this::aliasedSource : name -> null);
    }

    /** The output of the select item that is written like the expression and names the same columns, if there is one. */
    private @Nullable RexNode itemRepeatedBy(Expression expression) {
        if (expression.children().isEmpty()) {
            return null;
        }
        for (int place = 0; place < items.size(); place++) {
            Expression source = items.get(place).source;
            if (isWrittenAlike(source, expression)
                    && namesAlias(expression)
                    && GroupKeys.syntaxOf(source).equals(GroupKeys.syntaxOf(expression))
                    && outputs.get(place).equals(itemBinder().bind(expression))) {
                return outputs.get(place);
            }
        }
        return null;
    }

    /** A cheap first test of whether two expressions have the same tree structure and column names. */
    private static boolean isWrittenAlike(Expression first, Expression second) {
        if (first instanceof Expression.ColumnName a && second instanceof Expression.ColumnName b) {
            return Names.same(a.name(), b.name());
        }
        if (first.getClass() != second.getClass()) {
            return false;
        }
        List<Expression> left = first.children();
        List<Expression> right = second.children();
        return left.size() == right.size()
                && IntStream.range(0, left.size()).allMatch(i -> isWrittenAlike(left.get(i), right.get(i)));
    }

    private boolean namesAlias(Expression expression) {
        return expression instanceof Expression.ColumnName name
                ? name.qualifier().isEmpty()
                        && items.stream().anyMatch(item -> item.aliased && Names.same(item.name, name.name()))
                : expression.children().stream().anyMatch(this::namesAlias);
    }

    private RexNode condition(@Nullable Expression condition, String clause, BiPredicate<RexNode, Field> aliasWins) {
        return condition == null ? Conditions.TRUE : after(clause, aliasWins).condition(condition);
    }

    private RexNode sortKey(Expression key) {
        int place = ordinal(key, "ORDER BY");
        if (place < 0
                && key instanceof Expression.ColumnName name
                && name.qualifier().isEmpty()) {
            // As in Doris, an alias takes precedence over a selected column of the same name.
            place = itemNamed(name, true);
            place = place < 0 ? itemNamed(name, false) : place;
        }
        if (place >= 0) {
            return outputs.get(place);
        }
        // Beside an aggregate, a GROUP BY column takes precedence over an aggregate's alias of the same name, as in
        // Doris.
        return after(
                        "ORDER BY",
                        (alias, column) -> !(groupKeys.contains(column.value())
                                && Rex.contains(alias, Op.Aggregate.class)
                                && hasAggregate(key)))
                .bind(key);
    }

    private static boolean hasAggregate(Expression expression) {
        return (expression instanceof Expression.Call call && call.over() == null && Functions.isAggregate(call.name()))
                || expression.children().stream().anyMatch(SelectBinder::hasAggregate);
    }

    private List<Field> outputFields() {
        List<Field> fields = new ArrayList<>();
        for (Item item : items) {
            RexNode output = outputs.get(fields.size());
            Field copied = (item.field == null && item.source instanceof Expression.ColumnName name)
                    ? scope.find(name)
                    : item.field;
            RexNode column = Rex.column(fields.size(), Rex.type(output));
            if (copied != null) {
                fields.add(copied.renamed(null, item.name)
                        .withValue(column, copied.nullable() || groupKeys.sets().size() > 1));
            } else {
                boolean counts = Rex.op(output) instanceof Op.Aggregate call
                        && call.function().has(BoundAggregate.Trait.COUNT);
                fields.add(Field.unqualified(
                        item.name, column, !counts && (Rex.valueOf(output) == null || Rex.isNullConstant(output))));
            }
        }
        return fields;
    }

    /**
     * Removes the last pending expression and filters by it. Its volatile calls are first computed as columns, so that a
     * condition on the alias of {@code rand()} tests the same value that is selected.
     */
    private void filterByLast(List<RexNode> pending) {
        RexNode condition = pending.get(pending.size() - 1);
        List<RexNode> volatileCalls =
                Rex.findAll(List.of(condition), part -> Rex.calls(part, BoundScalar.Trait.VOLATILE));
        if (!volatileCalls.isEmpty()) {
            int first = plan.width();
            Node computed = SubqueryPlanner.project(plan, Rex.concat(plan.columns(), volatileCalls), binder);
            pending.replaceAll(each -> Rex.replace(each, volatileCalls, computed.columns(first, computed.width())));
            plan = computed;
        }
        plan = SubqueryPlanner.filter(plan, pending.remove(pending.size() - 1), binder);
    }

    private void applyWindows(List<RexNode> pending) {
        List<RexNode> calls = Rex.findAll(pending, part -> Rex.op(part) instanceof Op.Window);
        if (calls.isEmpty()) {
            return;
        }
        // Expressions without window functions are computed beneath the window node, where a view may supply them.
        List<RexNode> beneath = new ArrayList<>(plan.columns());
        List<RexNode> overColumns = calls.stream()
                .map(call -> Rex.mapOperands(call, operand -> computedIn(beneath, operand)))
                .toList();
        pending.replaceAll(each -> canGoBeneathWindows(each, beneath) ? computedIn(beneath, each) : each);
        Node windows = new WindowNode(SubqueryPlanner.project(plan, beneath, binder), overColumns);
        List<RexNode> results = windows.columns(beneath.size(), windows.width());
        pending.replaceAll(each -> Rex.replace(each, calls, results));
        plan = windows;
    }

    /** With QUALIFY, an expression that might fail stays above the windows, since it must not fail on a row that QUALIFY drops. */
    private boolean canGoBeneathWindows(RexNode expression, List<RexNode> beneath) {
        return !Rex.contains(expression, Op.Window.class)
                && Rex.valueOf(expression) == null
                && (select.qualify() == null
                        || beneath.contains(Rex.bare(expression))
                        || Rex.isCheapAndSafe(expression));
    }

    private static RexNode computedIn(List<RexNode> projection, RexNode expression) {
        RexNode bare = Rex.bare(expression);
        return Rex.retype(Rex.column(Rex.placeIn(projection, bare), Rex.type(bare)), Rex.type(expression));
    }

    /** Adds the select list, DISTINCT, ORDER BY and LIMIT. {@code pending} holds the select list, then the sort keys. */
    private Node projectAndSort(List<RexNode> pending, List<OrderItem> orderBy, long offset, long limit) {
        List<RexNode> shown = List.copyOf(pending.subList(0, items.size()));
        List<RexNode> keys = pending.subList(items.size(), pending.size());
        List<RexNode> projected = new ArrayList<>(shown);
        Node input = plan;
        if (select.distinct()) {
            shown.forEach(output -> TypeResolver.requireKey(output, "made DISTINCT"));
            input = AggregateNode.distinct(SubqueryPlanner.project(plan, ValueKeys.of(shown), binder));
            projected = new ArrayList<>(input.columns());
            keys.replaceAll(key -> overSelectList(key, shown));
        }
        List<SortKey> order = new ArrayList<>();
        for (OrderItem item : orderBy) {
            order.add(new SortKey(
                    Rex.placeIn(projected, ValueKeys.of(keys.get(order.size()))),
                    item.descending(),
                    item.nullsFirst()));
        }
        Node sorted = SortNode.of(SubqueryPlanner.project(input, projected, binder), order, offset, limit);
        return ProjectNode.of(sorted, sorted.columns(0, shown.size()));
    }

    private static RexNode overSelectList(RexNode key, List<RexNode> shown) {
        List<RexNode> bare = shown.stream().map(Rex::bare).toList();
        return Rex.replace(key, part -> {
            int place = Rex.valueOf(part) == null ? bare.indexOf(part) : -1;
            if (place < 0 && part instanceof RexInputRef) {
                throw ErrorCode.INVALID_STATEMENT.exception(
                        "With SELECT DISTINCT, ORDER BY can use only what is selected");
            }
            return place < 0 ? null : Rex.column(place, Rex.type(shown.get(place)));
        });
    }
}
