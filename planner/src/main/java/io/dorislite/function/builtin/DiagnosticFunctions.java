package io.dorislite.function.builtin;

import static io.dorislite.function.BoundScalar.Trait.CANNOT_FAIL;
import static io.dorislite.function.BoundScalar.Trait.SEES_NULLS;
import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.declare.Parameter.ANY;
import static io.dorislite.function.declare.Parameter.LOCAL_TIME;
import static io.dorislite.function.declare.Parameter.TEXT;

import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Grain;
import io.dorislite.function.Kernel;
import io.dorislite.function.RowKernels;
import io.dorislite.function.VectorArrays;
import io.dorislite.function.cast.TimeConversions;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Library;
import io.dorislite.table.write.AutoPartitions;
import io.dorislite.type.DataType;
import io.dorislite.type.Dates;
import io.dorislite.type.value.Value;
import io.dorislite.vector.FlatVector;
import java.util.Objects;
import java.util.stream.Stream;

/** Doris's functions for testing and for inspecting tables, which its scripts use. */
final class DiagnosticFunctions {
    private DiagnosticFunctions() {}

    static void declare(Library library) {
        library.topic("Diagnostics");
        library.scalar("nullable")
                .help("The value, unchanged.")
                .example("nullable(1)", "1")
                .takes(ANY)
                .binds("any", call -> call.returns(call.type(0), VectorArrays::copy, CANNOT_FAIL));
        library.scalar("non_nullable")
                .help("The value. NULL is an error.")
                .example("non_nullable(1)", "1")
                .takes(ANY)
                .binds("any", call -> call.returns(call.type(0), DiagnosticFunctions::requireValues, SEES_NULLS));
        library.scalar("is_null_pred")
                .help("`value IS NULL`.")
                .example("is_null_pred(NULL)", "1")
                .takes(ANY)
                .binds(DataType.BOOLEAN, (call, type) -> testNull(call, true));
        library.scalar("is_not_null_pred")
                .help("`value IS NOT NULL`.")
                .example("is_not_null_pred(NULL)", "0")
                .takes(ANY)
                .binds(DataType.BOOLEAN, (call, type) -> testNull(call, false));
        library.scalar("ignore")
                .help("False, whatever the arguments are.")
                .example("ignore(1, NULL)", "0")
                .takes()
                .optionally(ANY)
                .repeating()
                .binds(DataType.BOOLEAN, (call, type) -> call.returnsConstant(type, 0L, SEES_NULLS, CANNOT_FAIL));
        library.scalar("sleep")
                .builtIn("double", "BOOLEAN")
                .help("Waits so many seconds for each row, and gives false. Cancelling the statement ends the wait.")
                .example("sleep(0)", "0");
        library.scalar("auto_partition_name")
                .help(
                        "The name that AUTO PARTITION gives to a partition: after `'range'`, for a unit and a time; after `'list'`, for the values. If that name is taken, the partition has a number after it.")
                .example("auto_partition_name('range', 'month', '2022-12-12')", "p20221201000000")
                .takes(TEXT, TEXT)
                .repeating()
                .binds(DataType.STRING, DiagnosticFunctions::partitionName);
    }

    private static BoundScalar testNull(Call call, boolean isNull) {
        return call.returns(
                DataType.BOOLEAN,
                RowKernels.ofLong((arguments, row) -> arguments[0].isNull(row) == isNull ? 1 : 0),
                SEES_NULLS,
                CANNOT_FAIL);
    }

    private static void requireValues(FlatVector[] arguments, FlatVector result, int rows) {
        for (int row = 0; row < rows; row++) {
            if (arguments[0].isNull(row)) {
                throw ErrorCode.NULL_NOT_ALLOWED.exception("The argument of non_nullable is NULL");
            }
        }
        VectorArrays.copy(arguments, result, rows);
    }

    private static BoundScalar partitionName(Call call, DataType type) {
        String kind = call.arguments().get(0).constantText();
        if ("list".equalsIgnoreCase(kind)) {
            Kernel kernel = RowKernels.ofString(
                    call.name(),
                    (arguments, row) -> AutoPartitions.listName(Stream.of(arguments)
                            .skip(1)
                            .map(values -> new Value(type, values.get(row)))
                            .toList()));
            return call.returns(type, kernel, SEES_NULLS);
        }
        Grain grain =
                Grain.named(Objects.requireNonNullElse(call.arguments().get(1).constantText(), ""));
        DataType time = call.arity() == 3 ? LOCAL_TIME.accept(call.arguments().get(2)) : null;
        if (!"range".equalsIgnoreCase(kind) || grain == null || time == null) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "auto_partition_name takes the constant 'list' and values, or the constant 'range', a constant unit and a time");
        }
        long perUnit = TimeConversions.microsPerUnit(time);
        return call.casting(2, time)
                .returns(
                        type,
                        RowKernels.ofString(
                                call.name(),
                                (arguments, row) -> AutoPartitions.rangeName(
                                        Dates.toLocalDateTime(grain.floor(longs(arguments[2])[row] * perUnit)))));
    }
}
