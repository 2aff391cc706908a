package io.dorislite.function;

import static io.dorislite.function.BoundScalar.Trait.CANNOT_FAIL;
import static io.dorislite.function.BoundScalar.Trait.SEES_NULLS;
import static io.dorislite.function.BoundScalar.Trait.VOLATILE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.builtin.Functions;
import io.dorislite.function.cast.TimeConversions;
import io.dorislite.function.declare.Declaration;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.value.Value;
import io.dorislite.vector.FlatVector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Calls every scalar function with arbitrary types and extreme values, and holds it to what its binding promises. */
class ScalarContractTest {
    private static final int BINDINGS = 25;
    private static final int ROWS = 12;

    private final RandomValues values = new RandomValues(7);

    @Test
    void everyFunctionKeepsItsPromises() {
        for (Declaration function : Functions.declarations()) {
            if (function.kind() != Declaration.Kind.SCALAR
                    || function.name().matches("if|ifnull|coalesce|nullif|array_map|sleep|grouping.*")) {
                continue;
            }
            int bound = 0;
            for (int attempt = 0; attempt < 20_000 && bound < BINDINGS; attempt++) {
                bound += tryCall(function.name()) ? 1 : 0;
            }
            assertThat(bound).as(function.name()).isPositive();
        }
    }

    private boolean tryCall(String name) {
        List<Argument> arguments = Stream.generate(values::type)
                .limit(values.random.nextInt(5))
                .map(type -> values.random.nextInt(3) == 0 ? Argument.of(values.valueOrNull(type)) : Argument.of(type))
                .toList();
        if (name.equals("sha2")) {
            arguments = List.of(Argument.of(values.type()), Argument.of(Value.bigint(256)));
        }
        if (name.equals("auto_partition_name")) {
            arguments = List.of(Argument.of(Value.string("list")), Argument.of(values.type()));
        }
        if (name.equals("struct_element")) {
            arguments = List.of(Argument.of(values.type()), Argument.of(Value.bigint(values.random.nextInt(3))));
        }
        BoundScalar function;
        try {
            function = Functions.scalar(name, arguments, Calls.PARIS);
        } catch (DatabaseException refused) {
            return false;
        }
        List<List<Value>> rows = new ArrayList<>();
        List<Value> results = new ArrayList<>();
        for (int i = 0; i < ROWS; i++) {
            List<Value> given = arguments.stream()
                    .map(argument ->
                            argument.constant() != null ? argument.constant() : values.valueOrNull(argument.type()))
                    .toList();
            List<Value> row = null;
            try {
                row = Calls.coerce(given, function.parameterTypes());
                Value result = function.evaluate(row);
                checkType(name + row, result);
                checkGranularity(function, row, result);
                if (function.has(SEES_NULLS) || row.stream().noneMatch(Value::isNull)) {
                    rows.add(row);
                    results.add(result);
                }
            } catch (DatabaseException e) {
                assertThat(e.code()).as("%s%s: %s", name, given, e).isNotEqualTo(ErrorCode.TYPE_MISMATCH);
                assertThat(row != null && function.has(CANNOT_FAIL))
                        .as("%s%s: %s", name, given, e)
                        .isFalse();
            }
        }
        checkBatch(function, rows, results);
        return true;
    }

    private static void checkType(String call, Value result) {
        DataType type = result.type();
        if (result.isNull()) {
            return;
        }
        boolean fits = switch (type.kind()) {
            case BOOLEAN -> result.asLong() == 0 || result.asLong() == 1;
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL -> Calls.holds(type, Calls.decimal(result));
            case DATE -> Dates.isValidDay(result.asLong());
            case DATETIME, TIMESTAMPTZ ->
                Dates.isValidMicros(result.asLong()) && result.asLong() % Dates.tick(type.scale()) == 0;
            default -> true;
        };
        assertThat(fits).as("%s gave %s", call, result).isTrue();
    }

    private static void checkGranularity(BoundScalar function, List<Value> row, Value result) {
        BoundScalar.Granularity granularity = function.granularity();
        if (granularity == null || granularity.zone() != null || result.isNull()) {
            return;
        }
        Value time = row.get(granularity.argument());
        long unit = TimeConversions.microsPerUnit(time.type());
        for (Grain grain : Grain.values()) {
            if (grain.nestsIn(granularity.grain())) {
                List<Value> floored = new ArrayList<>(row);
                floored.set(granularity.argument(), new Value(time.type(), grain.floor(time.asLong() * unit) / unit));
                assertThat(function.evaluate(floored))
                        .as("%s%s by %s", function.name(), row, grain)
                        .isEqualTo(result);
            }
        }
        if (granularity.truncates()) {
            assertThat(result.asLong() * TimeConversions.microsPerUnit(result.type()))
                    .isEqualTo(granularity.grain().floor(time.asLong() * unit));
        }
    }

    /** One kernel gives for a batch, and again when it is reused, what fresh ones gave row by row. */
    private static void checkBatch(BoundScalar function, List<List<Value>> rows, List<Value> expected) {
        Kernel kernel = function.kernels().get();
        FlatVector result = FlatVector.create(function.resultType().layout());
        for (int pass = 0; pass < 2 && !function.has(VOLATILE); pass++) {
            result.reset(rows.size());
            kernel.apply(Calls.vectors(function.parameterTypes(), rows), result, rows.size());
            for (int row = 0; row < rows.size(); row++) {
                assertThat(result.get(row))
                        .as("%s%s", function.name(), rows.get(row))
                        .isEqualTo(expected.get(row).payload());
            }
            Collections.reverse(rows);
            Collections.reverse(expected);
        }
    }
}
