package io.dorislite.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.bind.Binder;
import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.KeyModel;
import io.dorislite.exec.eval.ExpressionProgram;
import io.dorislite.exec.eval.PhysicalExpression;
import io.dorislite.function.builtin.Functions;
import io.dorislite.function.declare.Declaration;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.Value;
import io.dorislite.vector.DictionaryVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Gives every scalar function, operator and cast the {@link BoundaryValues} of every type that it takes. There must be
 * no internal error, and constants, columns and dictionary columns must all give the same value, or all be refused.
 */
class ScalarBoundariesTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int MIXTURES_PER_CALL = 12;
    private static final int ROWS_PER_MIXTURE = 4;

    /** The syntax that is not a declared function. */
    private static final List<String> UNARY_OPERATORS =
            List.of("NOT %s", "%s IS NULL", "%s IS TRUE", "%s IS NOT FALSE", "%s[1]", "%s['a']");

    private static final List<String> BINARY_OPERATORS = List.of(
            "%s = %s",
            "%s < %s",
            "%s >= %s",
            "%s <=> %s",
            "%s IN (%s, NULL)",
            "%s NOT BETWEEN %2$s AND %2$s",
            "%s AND %s",
            "%s OR %s",
            "%s << %s",
            "%s >> %s",
            "CASE %s WHEN %s THEN 1 END",
            "CASE WHEN %1$s IS NULL THEN %2$s ELSE %1$s END");

    private final Random random = new Random(SEED);
    private final Map<List<BoundaryValues>, Index> tables = new HashMap<>();
    private final Map<BoundaryValues, FlatVector> dictionaries = new HashMap<>();
    private final List<String> disagreements = new ArrayList<>();

    @AfterEach
    void allFormsAgreed() {
        assertThat(disagreements).isEmpty();
    }

    @Test
    void functions() {
        for (Declaration function : Functions.declarations()) {
            // The boundaries of a DOUBLE are too long to sleep.
            if (function.kind() == Declaration.Kind.SCALAR && !function.name().matches("grouping.*|sleep")) {
                List<SampleCall> calls = SampleCall.of(function).stream()
                        .filter(call -> !evaluate(call.sql()).failed())
                        .toList();
                assertThat(calls).as("valid calls of %s", function.name()).isNotEmpty();
                // A new function must not change what the others are given.
                random.setSeed(SEED + function.name().hashCode());
                Set<List<Integer>> tried = new HashSet<>();
                calls.forEach(call -> checkCall(call, tried));
            }
        }
    }

    @Test
    void casts() {
        for (BoundaryValues from : BoundaryValues.ALL) {
            for (BoundaryValues to : BoundaryValues.ALL) {
                checkEachValue(operands -> "CAST(" + operands.get(0) + " AS " + to.type() + ")", from);
            }
        }
    }

    @Test
    void operators() {
        assertThat(UNARY_OPERATORS)
                .noneMatch(operator ->
                        evaluate(operator.formatted("CAST(NULL AS JSON)")).failed());
        assertThat(BINARY_OPERATORS)
                .noneMatch(operator -> evaluate(operator.formatted(1, 1)).failed());
        for (BoundaryValues left : BoundaryValues.ALL) {
            for (String operator : UNARY_OPERATORS) {
                checkEachValue(operands -> operator.formatted("(" + operands.get(0) + ")"), left);
            }
            for (BoundaryValues right : BoundaryValues.ALL) {
                String constant = pick(right.constants());
                checkEachValue(operands -> operands.get(0) + " <= " + constant, left);
                for (int i = 0; i < 3; i++) {
                    String operator = pick(BINARY_OPERATORS);
                    checkMixture(operands -> operator.formatted(operands.toArray()), List.of(left, right));
                }
            }
        }
    }

    /** Varies one argument at a time over everything, and then all of them at once at random. */
    private void checkCall(SampleCall call, Set<List<Integer>> tried) {
        List<Integer> positions = new ArrayList<>();
        List<List<BoundaryValues>> accepted = new ArrayList<>();
        for (int position : call.positions()) {
            Function<List<String>, String> sql =
                    operands -> call.with(position, operands.get(0)).sql();
            List<BoundaryValues> types = new ArrayList<>();
            for (BoundaryValues values : BoundaryValues.ALL) {
                boolean isNew = !tried.contains(List.of(position, BoundaryValues.ALL.indexOf(values)));
                if (!isNew || checkEachValue(sql, values)) {
                    tried.add(List.of(position, BoundaryValues.ALL.indexOf(values)));
                    types.add(values);
                }
            }
            if (types.isEmpty()) {
                // The argument must be a constant, so there is no column to compare with.
                BoundaryValues.ALL.forEach(
                        values -> values.constants().forEach(value -> evaluate(sql.apply(List.of(value)))));
            } else {
                positions.add(position);
                accepted.add(types);
            }
        }
        Function<List<String>, String> sql = operands -> {
            SampleCall changed = call;
            for (int i = 0; i < positions.size(); i++) {
                changed = changed.with(positions.get(i), operands.get(i));
            }
            return changed.sql();
        };
        for (int i = 0; i < MIXTURES_PER_CALL && positions.size() > 1; i++) {
            checkMixture(sql, accepted.stream().map(this::pick).toList());
        }
    }

    private boolean checkEachValue(Function<List<String>, String> sql, BoundaryValues values) {
        return check(
                sql,
                List.of(values),
                IntStream.range(0, values.constants().size()).mapToObj(List::of).toList());
    }

    private void checkMixture(Function<List<String>, String> sql, List<BoundaryValues> types) {
        check(
                sql,
                types,
                Stream.generate(() -> types.stream()
                                .map(values -> random.nextInt(values.constants().size()))
                                .toList())
                        .limit(ROWS_PER_MIXTURE)
                        .toList());
    }

    /**
     * Returns whether the expression takes columns of these types.
     *
     * @param rows for each operand, the place of its value among the constants of its type
     */
    private boolean check(Function<List<String>, String> sql, List<BoundaryValues> types, List<List<Integer>> rows) {
        String overColumns = sql.apply(
                IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList());
        List<PhysicalExpression> bound = new ArrayList<>();
        Outcome.of(overColumns + " of " + types, () -> {
            bound.add(bind(overColumns, types));
            return List.of();
        });
        if (bound.isEmpty()) {
            return false;
        }
        PhysicalExpression expression = bound.get(0);
        ExpressionProgram program = new ExpressionProgram(List.of(expression));
        List<List<Integer>> passing = new ArrayList<>();
        List<Value> results = new ArrayList<>();
        String overConstants = "";
        for (List<Integer> row : rows) {
            overConstants = sql.apply(IntStream.range(0, types.size())
                    .mapToObj(i -> types.get(i).constants().get(row.get(i)))
                    .toList());
            Outcome ofConstants = evaluate(overConstants);
            Outcome ofColumns = Outcome.of(overConstants, () -> run(program, expression, types, List.of(row), false));
            if (expression.isVolatile()) {
                continue;
            }
            if (!mayDiffer(overConstants, ofConstants, ofColumns, expression.type())) {
                compare(overConstants, ofConstants, "columns", ofColumns);
            }
            if (ofColumns.failed()) {
                compare(
                        overConstants,
                        ofColumns,
                        "dictionaries",
                        Outcome.of(overConstants, () -> run(program, expression, types, List.of(row), true)));
            } else {
                passing.add(row);
                results.addAll(ofColumns.values());
            }
        }
        for (boolean isCoded : new boolean[] {false, true}) {
            compare(
                    overConstants,
                    new Outcome(results, null),
                    isCoded ? "a batch of dictionaries" : "a batch of columns",
                    Outcome.of(overConstants, () -> run(program, expression, types, passing, isCoded)));
        }
        return true;
    }

    /** The differences that are intended. In each, one form is refused: the two never give different values. */
    private static boolean mayDiffer(String sql, Outcome ofConstants, Outcome ofColumns, DataType typeForColumns) {
        if (ofConstants.failed() == ofColumns.failed()) {
            return false;
        }
        Value value = (ofConstants.failed() ? ofColumns : ofConstants).values().get(0);
        if (value.isNull() && (sql.contains("CAST(NULL") || sql.contains("CAST('null'"))) {
            // An argument that is NULL decides the result, so the others need not be read.
            return true;
        }
        if (ofColumns.failed()) {
            // A constant's value may choose a type that holds the result, where the one type for all values does not.
            return !value.type().equals(typeForColumns);
        }
        String message = ofConstants.toString();
        // A constant that no value could equal is taken for a mistake. In a column it is merely unequal.
        return message.contains("so it cannot be compared with one")
                // Constant text that names a zone makes the result an instant, whose range has other ends.
                || (message.contains("is not a valid TIMESTAMPTZ") && typeForColumns.is(TypeKind.DATETIME))
                // Constant text is a TIME only if it has a colon, since it might be a date.
                || message.startsWith("timediff cannot take");
    }

    private void compare(String sql, Outcome expected, String form, Outcome actual) {
        if (!expected.agreesWith(actual)) {
            disagreements.add(sql + " gives " + expected + ", but over " + form + " " + actual + "\n");
        }
    }

    private List<Value> run(
            ExpressionProgram program,
            PhysicalExpression expression,
            List<BoundaryValues> types,
            List<List<Integer>> rows,
            boolean isCoded) {
        Vector[] columns = new Vector[types.size()];
        for (int i = 0; i < columns.length; i++) {
            DictionaryVector coded = new DictionaryVector(types.get(i).type().layout());
            int[] codes = coded.reset(dictionary(types.get(i)), rows.size());
            for (int row = 0; row < rows.size(); row++) {
                codes[row] = rows.get(row).get(i);
            }
            columns[i] = isCoded ? coded : coded.flat();
        }
        Vector result = program.run(i -> columns[i], rows.size())[0];
        return IntStream.range(0, rows.size())
                .mapToObj(row -> new Value(expression.type(), result.get(row)))
                .toList();
    }

    private FlatVector dictionary(BoundaryValues values) {
        return dictionaries.computeIfAbsent(values, unused -> {
            FlatVector entries = FlatVector.create(values.type().layout());
            for (String constant : values.constants()) {
                Value value = evaluate(constant).values().get(0);
                assertThat(value.isNull()).as(constant).isEqualTo(constant.startsWith("CAST(NULL"));
                entries.appendPayload(value.payload());
            }
            return entries;
        });
    }

    private Outcome evaluate(String sql) {
        return Outcome.of(sql, () -> List.of(ExpressionProgram.evaluate(bind(sql, List.of()))));
    }

    private PhysicalExpression bind(String sql, List<BoundaryValues> types) {
        Index table = tables.computeIfAbsent(
                types,
                unused -> new Index(
                        1,
                        "t",
                        KeyModel.DUPLICATE,
                        0,
                        IntStream.range(0, types.size())
                                .mapToObj(
                                        i -> Column.of(i, "c" + i, types.get(i).type(), true))
                                .toList()));
        return Binder.bindOverRow(Parser.expression(sql), table, Calls.PARIS, "a test");
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
