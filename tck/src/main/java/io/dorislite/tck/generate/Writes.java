package io.dorislite.tck.generate;

import static io.dorislite.tck.dialect.ScalarOperators.SCALARS;

import io.dorislite.tck.scenario.Step;
import io.dorislite.tck.scenario.Table;
import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import io.dorislite.tck.tree.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Makes the statements that change rows. They use only plain comparisons and arithmetic: where H2 gets a query wrong
 * DuckDB can overrule it, but a wrong write would spoil every later answer.
 */
final class Writes {
    /** Past this, copying a table into itself stops. */
    private static final int MOST_ROWS_TO_COPY = 25;

    private final Dice dice;
    private final Schema schema;
    private final Values values;
    private final Expressions expressions;

    Writes(Dice dice, Schema schema, Expressions expressions) {
        this.dice = dice;
        this.schema = schema;
        this.values = new Values(dice);
        this.expressions = expressions;
    }

    Step insert(Table table, int count, boolean overwrite) {
        return new Step.Insert(table, rows(table, count), overwrite);
    }

    private List<List<Expr.Literal>> rows(Table table, int count) {
        double spread = count > 100 ? 0.7 : 0.05;
        schema.loaded(table, count);
        return dice.repeat(
                count,
                count,
                () -> table.columns().stream()
                        .map(column -> values.cell(column, spread))
                        .toList());
    }

    /** A write that a transaction may hold. */
    Step change(Table table) {
        List<Expr> columns = table.columns(table.name());
        int form = dice.between(0, 12);
        if (form < 3) {
            // Two conditions, or a single delete would empty most tables.
            return new Step.Delete(
                    table, SCALARS.call("and", condition(columns), expressions.test(dice.pick(columns))));
        }
        if (form < 5) {
            Table.Column column = dice.pick(table.valueColumns());
            return new Step.Update(table, column.name(), newValue(column, table.name()), condition(columns));
        }
        if (form == 5 && schema.rows(table) <= MOST_ROWS_TO_COPY) {
            Source source = schema.source(table);
            String alias = ((Relation.Stored) source.relation()).alias();
            List<Expr> copied = new ArrayList<>(source.columns().subList(0, table.keys()));
            table.valueColumns()
                    .forEach(column -> copied.add(dice.chance(0.5) ? column.of(alias) : newValue(column, alias)));
            schema.loaded(table, schema.rows(table));
            return new Step.InsertSelect(
                    table, Query.Select.of(copied, source.relation(), List.of(condition(source.columns()))));
        }
        if (form == 6 && table.model() != Table.Model.AGGREGATE) {
            Set<Optional<String>> keys = new HashSet<>();
            List<List<Expr.Literal>> rows = new ArrayList<>(rows(table, dice.between(1, 5)));
            rows.removeIf(row -> !keys.add(Optional.ofNullable(row.get(0).text())));
            // A NULL key matches nothing, and so would be inserted, which in a unique table may replace a row.
            if (!keys.contains(Optional.<String>empty()) || table.model() == Table.Model.DUPLICATE) {
                return new Step.Merge(
                        table, rows, expressions.test(dice.pick(columns)), dice.pick(table.valueColumns()));
            }
        }
        Table other = dice.pick(schema.tables());
        if (form == 7 && !other.equals(table) && schema.rows(other) < 100 && dice.chance(0.5)) {
            List<Expr> others = other.columns(other.name());
            Expr sameKey = SCALARS.call("=", columns.get(0), others.get(0));
            return new Step.DeleteJoined(
                    table, other, SCALARS.call("and", sameKey, expressions.test(dice.pick(others))));
        }
        if (form < 10 && table.model() == Table.Model.UNIQUE) {
            return new Step.Upsert(
                    table,
                    rows(table, dice.between(1, 5)),
                    dice.some(table.valueColumns(), 0, table.valueColumns().size()));
        }
        return insert(table, dice.between(1, 5), false);
    }

    /** Steps that empty a table or a partition, and then put some rows in again. */
    List<Step> replace(Table table) {
        if (dice.chance(0.25)) {
            return List.of(insert(table, dice.between(2, 8), true));
        }
        String name = table.name();
        Step emptying =
                new Step.Truncate(table, List.of("TRUNCATE TABLE " + name), Expr.Literal.of(Kind.BOOLEAN, "TRUE"));
        if (!table.partitions().isEmpty()) {
            Table.Partition partition = dice.pick(table.partitions());
            List<String> statements = dice.chance(0.5)
                    ? List.of("TRUNCATE TABLE " + name + " PARTITION (" + partition.name() + ")")
                    : List.of(
                            "ALTER TABLE " + name + " DROP PARTITION " + partition.name(),
                            "ALTER TABLE " + name + " ADD PARTITION " + partition.name() + " " + partition.bounds());
            emptying = new Step.Truncate(table, statements, partition.holds());
        }
        return dice.chance(0.7) ? List.of(emptying, insert(table, dice.between(2, 8), false)) : List.of(emptying);
    }

    private Expr condition(List<Expr> columns) {
        Expr test = expressions.test(dice.pick(columns));
        Source other = schema.source(dice.pick(schema.tables()));
        if (other.rows() < 100 && dice.chance(0.1)) {
            Query keys = Query.Select.of(
                    other.columns().subList(0, 1),
                    other.relation(),
                    List.of(expressions.test(dice.pick(other.columns()))));
            // H2 would see its own changes if the subquery read the table being written.
            if (!((Relation.Stored) other.relation()).name().equals(((Expr.Column) columns.get(0)).table())) {
                return new Expr.Subquery(columns.subList(0, 1), "IN", keys, Type.of(Kind.BOOLEAN));
            }
        }
        return dice.chance(0.2) ? SCALARS.call("or", test, expressions.test(dice.pick(columns))) : test;
    }

    private Expr newValue(Table.Column column, String alias) {
        Expr old = column.of(alias);
        Optional<Expr.Call> halved = SCALARS.tryCall("div", old, Expr.Literal.integer(2));
        return halved.isPresent() && dice.chance(0.5) ? halved.get() : values.cell(column, 0.1);
    }
}
