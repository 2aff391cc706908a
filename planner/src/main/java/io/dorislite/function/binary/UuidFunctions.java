package io.dorislite.function.binary;

import static io.dorislite.function.BoundScalar.Trait.COSTLY_BUT_SAFE;
import static io.dorislite.function.BoundScalar.Trait.VOLATILE;
import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.VectorArrays.strings;
import static io.dorislite.function.declare.Call.returning;
import static io.dorislite.function.declare.Parameter.INTEGER;
import static io.dorislite.function.declare.Parameter.TEXT;
import static io.dorislite.function.declare.Parameter.WHOLE;

import com.google.common.base.CharMatcher;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.Kernel;
import io.dorislite.function.ResultSize;
import io.dorislite.function.RowKernels;
import io.dorislite.function.declare.Library;
import io.dorislite.type.DataType;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.WideVector;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions that make, test and convert UUIDs, and that draw random bytes. */
public final class UuidFunctions {
    private static final Pattern UUID_TEXT = Pattern.compile(
            "\\p{XDigit}{32}|\\{%1$s}|%1$s".formatted("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"));
    private static final int DIGITS_PER_LONG = 16;

    private UuidFunctions() {}

    public static void declare(Library library) {
        library.topic("UUIDs and random bytes");
        library.scalar("uuid")
                .help("A new random UUID.")
                .example("length(uuid())", "36")
                .takes()
                .binds(DataType.STRING, (call, type) -> call.returnsFrom(type, UuidFunctions::randomTexts, VOLATILE));
        library.scalar("uuid_numeric")
                .help("A new random UUID as an integer.")
                .example("uuid_numeric() <> uuid_numeric()", "1")
                .takes()
                .binds(
                        DataType.LARGEINT,
                        (call, type) -> call.returnsFrom(type, UuidFunctions::randomIntegers, VOLATILE));
        library.scalar("is_uuid")
                .help("Whether the text is a UUID: with hyphens, with hyphens and braces, or with neither.")
                .example("is_uuid('6ccd780c-baba-1026-9564-5b8c656024db')", "1")
                .takes(TEXT)
                .binds(
                        DataType.BOOLEAN,
                        returning(
                                RowKernels.ofLong((arguments, row) -> parse(arguments[0], row) == null ? 0 : 1),
                                COSTLY_BUT_SAFE));
        library.scalar("uuid_to_int")
                .help("The 128 bits of a UUID as an integer, or NULL if the text is not a UUID.")
                .example("uuid_to_int('00000000-0000-0000-0000-00000000002a')", "42")
                .takes(TEXT)
                .binds(DataType.LARGEINT, returning(UuidFunctions::toIntegers, COSTLY_BUT_SAFE));
        library.scalar("int_to_uuid")
                .help("The inverse of `uuid_to_int`.")
                .example("int_to_uuid(42)", "00000000-0000-0000-0000-00000000002a")
                .takes(WHOLE)
                .binds(
                        DataType.STRING,
                        (call, type) -> call.castingAllTo(DataType.LARGEINT)
                                .returns(
                                        type,
                                        RowKernels.ofString(call.name(), UuidFunctions::toText),
                                        COSTLY_BUT_SAFE));
        library.scalar("random_bytes")
                .help("So many bytes from a secure random source, written as `0x` and hexadecimal digits.")
                .example("length(random_bytes(4))", "10")
                .takes(INTEGER)
                .binds(DataType.STRING, (call, type) -> call.returnsFrom(type, UuidFunctions::randomBytes, VOLATILE));
    }

    private static @Nullable UUID parse(FlatVector texts, int row) {
        String text = strings(texts).string(row);
        if (!UUID_TEXT.matcher(text).matches()) {
            return null;
        }
        String digits = CharMatcher.anyOf("{-}").removeFrom(text);
        return new UUID(
                HexFormat.fromHexDigitsToLong(digits, 0, DIGITS_PER_LONG),
                HexFormat.fromHexDigitsToLong(digits, DIGITS_PER_LONG, digits.length()));
    }

    private static void store(FlatVector result, int row, @Nullable UUID uuid) {
        if (uuid == null) {
            result.setNull(row);
        } else {
            ((WideVector) result).highs()[row] = uuid.getMostSignificantBits();
            ((WideVector) result).lows()[row] = uuid.getLeastSignificantBits();
        }
    }

    private static Kernel randomTexts() {
        RandomUuids random = new RandomUuids();
        return RowKernels.ofString("uuid", (arguments, row) -> random.next().toString());
    }

    private static Kernel randomIntegers() {
        RandomUuids random = new RandomUuids();
        return (arguments, result, rows) -> {
            for (int row = 0; row < rows; row++) {
                store(result, row, random.next());
            }
        };
    }

    private static void toIntegers(FlatVector[] arguments, FlatVector result, int rows) {
        for (int row = 0; row < rows; row++) {
            store(result, row, parse(arguments[0], row));
        }
    }

    private static String toText(FlatVector[] arguments, int row) {
        WideVector numbers = (WideVector) arguments[0];
        return new UUID(numbers.highs()[row], numbers.lows()[row]).toString();
    }

    private static Kernel randomBytes() {
        SecureRandom random = new SecureRandom();
        return RowKernels.ofString("random_bytes", (arguments, row) -> {
            long count = longs(arguments[0])[row];
            if (count < 1 || count >= ResultSize.MAX_VALUE_BYTES / 2) {
                throw ErrorCode.INVALID_ARGUMENT.exception("random_bytes makes from 1 to "
                        + (ResultSize.MAX_VALUE_BYTES / 2 - 1) + " bytes, not " + count);
            }
            byte[] bytes = new byte[(int) count];
            random.nextBytes(bytes);
            return "0x" + HexFormat.of().formatHex(bytes);
        });
    }
}
