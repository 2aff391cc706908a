package io.dorislite.tck.dialect;

import static io.dorislite.tck.tree.Kind.APPROXIMATE;
import static io.dorislite.tck.tree.Kind.BOOLEAN;
import static io.dorislite.tck.tree.Kind.DATE;
import static io.dorislite.tck.tree.Kind.DATETIME;
import static io.dorislite.tck.tree.Kind.DOUBLE;
import static io.dorislite.tck.tree.Kind.INTEGER;
import static io.dorislite.tck.tree.Kind.TEXT;

import java.util.List;

/**
 * The rarer functions of the library. The generator has no nested types, so an array or document is built from scalars and
 * read again within one operator, and the other engines are given the plain formula. All share one name, and so together are drawn
 * as often as one common operator.
 */
final class LibraryOperators {
    private static final String NAME = "library";

    private LibraryOperators() {}

    static void declare(OperatorTable.Builder table) {
        numbers(table);
        text(table);
        times(table);
        arrays(table);
        documents(table);
    }

    private static void numbers(OperatorTable.Builder table) {
        table.add(NAME, APPROXIMATE, "{1}({0})")
                .takes(DOUBLE)
                .word("sinh", "cosh", "tanh")
                .upTo(2);
        table.add(NAME, APPROXIMATE, "asinh({0})").takes(DOUBLE).upTo(2).h2("ln({0} + sqrt(power({0}, 2) + 1))");
        table.add(NAME, INTEGER, "bit_count(CAST({0} AS BIGINT))")
                .takes(INTEGER)
                .sized(2, 0)
                .upTo(18)
                .h2("bitcount(CAST({0} AS BIGINT))")
                .duckdb("bit_count(CAST({0} AS BIGINT))");
        table.add(NAME, INTEGER, "bit_shift_left(CAST(abs({0}) AS BIGINT), 3)")
                .takes(INTEGER)
                .sized(11, 0)
                .upTo(10)
                .h2("(abs(CAST({0} AS BIGINT)) * 8)");
        table.add(NAME, INTEGER, "width_bucket({0}, 0, 64, 4)")
                .takes(INTEGER)
                .sized(1, 0)
                .upTo(10)
                .duckdb("CASE WHEN {0} < 0 THEN 0 WHEN {0} >= 64 THEN 5 ELSE {0} // 16 + 1 END");
        table.add(NAME, APPROXIMATE, "cot({0})").takes(DOUBLE).upTo(3).h2("cot(nullif({0}, 0))");
        table.add(NAME, APPROXIMATE, "sec({0})").takes(DOUBLE).upTo(3).h2("(1 / cos({0}))");
        table.add(NAME, APPROXIMATE, "acosh(abs({0}) + 1)")
                .takes(DOUBLE)
                .upTo(3)
                .h2("ln(abs({0}) + 1 + sqrt(power(abs({0}) + 1, 2) - 1))");
        table.add(NAME, BOOLEAN, "signbit({0})").takes(INTEGER).upTo(15).h2("({0} < 0)");
        table.add(NAME, INTEGER, "gcd(CAST({0} AS BIGINT), 4)")
                .takes(INTEGER)
                .sized(1, 0)
                .upTo(18)
                .h2("CASE WHEN {0} % 4 = 0 THEN 4 WHEN {0} % 2 = 0 THEN 2 WHEN {0} % 2 <> 0 THEN 1 END")
                .duckdb("gcd(CAST({0} AS BIGINT), 4)");
        table.add(NAME, INTEGER, "lcm(CAST({0} AS BIGINT), 3)")
                .takes(INTEGER)
                .sized(11, 0)
                .upTo(10)
                .h2("(abs(CAST({0} AS BIGINT)) * CASE WHEN {0} % 3 = 0 THEN 1 ELSE 3 END)")
                .duckdb("lcm(CAST({0} AS BIGINT), 3)");
        table.add(NAME, INTEGER, "factorial({0} % 4)")
                .takes(INTEGER)
                .sized(1, 0)
                .upTo(18)
                .h2("CASE {0} % 4 WHEN 0 THEN 1 WHEN 1 THEN 1 WHEN 2 THEN 2 WHEN 3 THEN 6 END");
        table.add(NAME, INTEGER, "bit_test(CAST({0} AS BIGINT), 1)")
                .takes(INTEGER)
                .sized(1, 0)
                .upTo(18)
                .h2("CAST(bitget(CAST({0} AS BIGINT), 1) AS INT)")
                .duckdb("((CAST({0} AS BIGINT) & 2) // 2)");
        table.add(NAME, INTEGER, "bit_shift_right(abs(CAST({0} AS BIGINT)), 2)")
                .takes(INTEGER)
                .sized(10, 0)
                .upTo(10)
                .h2("(abs(CAST({0} AS BIGINT)) / 4)")
                .duckdb("(abs(CAST({0} AS BIGINT)) >> 2)");
        table.add(NAME, INTEGER, "interval({0}, 1, 5)")
                .takes(INTEGER)
                .sized(1, 0)
                .upTo(18)
                .h2("CASE WHEN {0} >= 5 THEN 2 WHEN {0} >= 1 THEN 1 WHEN {0} < 1 THEN 0 ELSE -1 END");
        table.add(NAME, TEXT, "conv(bin({0}), 2, -10)").takes(INTEGER).upTo(18).h2("CAST({0} AS VARCHAR)");
    }

    private static void text(OperatorTable.Builder table) {
        table.add(NAME, TEXT, "translate({0}, 'aé', 'éb')").takes(TEXT);
        table.add(NAME, TEXT, "{1}_in({0}, 'ab')")
                .takes(TEXT)
                .word("ltrim", "rtrim")
                .h2("{1}({0}, 'ab')");
        table.add(NAME, TEXT, "elt({0}, 'x', 'y')")
                .takes(INTEGER)
                .upTo(9)
                .h2("CASE {0} WHEN 1 THEN 'x' WHEN 2 THEN 'y' END");
        table.add(NAME, INTEGER, "bit_length({0})")
                .takes(TEXT)
                .sized(8, 0)
                .h2("(8 * octet_length({0}))")
                .duckdb("bit_length({0})");
        for (String count : List.of(
                "count_substrings({0}, 'a')",
                "regexp_count({0}, 'a')", "(size(split_by_regexp(concat({0}, '.'), 'a')) - 1)")) {
            table.add(NAME, INTEGER, count)
                    .takes(TEXT)
                    .sized(7, 0)
                    .h2("(char_length({0}) - char_length(replace({0}, 'a', '')))");
        }
        table.add(NAME, BOOLEAN, "({0} ILIKE {1})").takes(TEXT).word("'A%'", "'%B_'");
        table.add(NAME, TEXT, "from_binary(CAST({0} AS VARBINARY))")
                .takes(TEXT)
                .h2("upper(rawtohex(stringtoutf8({0})))")
                .duckdb("hex({0})");
        table.add(NAME, TEXT, "trim_in({0}, 'ab')")
                .takes(TEXT)
                .h2("btrim({0}, 'ab')")
                .duckdb("trim({0}, 'ab')");
        table.add(NAME, TEXT, "overlay(concat('xy', {0}), 2, 1, {1})")
                .takes(TEXT, TEXT)
                .h2("('x' || {1} || {0})");
        table.add(NAME, TEXT, "sub_replace(concat('xy', {0}), {1}, 1, 1)")
                .takes(TEXT, TEXT)
                .h2("('x' || {1} || {0})");
        table.add(NAME, TEXT, "append_trailing_char_if_absent({0}, 'b')")
                .takes(TEXT)
                .h2("CASE WHEN {0} LIKE '%b' THEN {0} ELSE {0} || 'b' END");
        table.add(NAME, INTEGER, "field({0}, 'a', 'b')")
                .takes(TEXT)
                .sized(1, 0)
                .h2("CASE WHEN {0} = 'a' THEN 1 WHEN {0} = 'b' THEN 2 WHEN {0} IS NOT NULL THEN 0 END");
        table.add(NAME, BOOLEAN, "null_or_empty({0})").takes(TEXT).h2("(coalesce({0}, '') = '')");
        for (String roundTrip : List.of(
                "url_decode(url_encode({0}))",
                "CAST(uncompress(compress({0})) AS STRING)",
                "aes_decrypt(aes_encrypt({0}, 'key'), 'key')",
                "unicode_normalize(unicode_normalize({0}, 'NFD'), 'NFC')")) {
            table.add(NAME, TEXT, roundTrip).takes(TEXT).h2("({0})");
        }
    }

    private static void times(OperatorTable.Builder table) {
        table.add(NAME, INTEGER, "year_of_week({0})")
                .takes(DATE)
                .sized(4, 0)
                .h2("iso_year({0})")
                .duckdb("isoyear({0})");
        table.add(NAME, DATE, "next_day({0}, 'MON')")
                .takes(DATE)
                .h2("dateadd(DAY, 8 - extract(ISODOW FROM {0}), {0})")
                .duckdb("({0} + CAST(8 - isodow({0}) AS INT))");
        table.add(NAME, INTEGER, "century({0})").takes(DATE).sized(3, 0).h2("extract(CENTURY FROM {0})");
        table.add(NAME, DATE, "makedate(year({0}), dayofyear({0}))").takes(DATE).h2("({0})");
        table.add(NAME, DATE, "from_days(to_days({0}))").takes(DATE).h2("({0})");
        table.add(NAME, DATE, "from_iso8601_date(to_iso8601({0}))").takes(DATE).h2("({0})");
        table.add(NAME, INTEGER, "period_diff(year({0}) * 100 + month({0}), 202401)")
                .takes(DATE)
                .sized(6, 0)
                .h2("((year({0}) - 2024) * 12 + month({0}) - 1)");
        table.add(NAME, DATETIME, "add_time({0}, '25:30:00')").takes(DATETIME).h2("({0} + INTERVAL '1530' MINUTE)");
        table.add(NAME, DATETIME, "({0} - INTERVAL '1 2:30' DAY_MINUTE)")
                .takes(DATETIME)
                .h2("({0} - INTERVAL '1590' MINUTE)");
    }

    private static void arrays(OperatorTable.Builder table) {
        table.add(NAME, INTEGER, "array_cum_sum(array({0}, {1}))[2]")
                .takes(INTEGER, INTEGER)
                .sized(11, 0)
                .upTo(10)
                .h2("coalesce(CAST({0} AS BIGINT) + {1}, {0}, {1})");
        table.add(NAME, INTEGER, "array_difference(array({0}, {1}))[2]")
                .takes(INTEGER, INTEGER)
                .sized(11, 0)
                .upTo(10)
                .h2("(CAST({1} AS BIGINT) - {0})");
        table.add(NAME, INTEGER, "size(array_compact(array({0}, {1})))")
                .takes(TEXT, TEXT)
                .sized(1, 0)
                .h2("CASE WHEN {0} IS NOT DISTINCT FROM {1} THEN 1 ELSE 2 END");
        table.add(NAME, INTEGER, "countequal(array_repeat({0}, 3), {1})")
                .takes(TEXT, TEXT)
                .sized(1, 0)
                .h2("CASE WHEN {0} IS NOT DISTINCT FROM {1} THEN 3 ELSE 0 END");
        table.add(NAME, TEXT, "array_popfront(array_flatten(array(array({0}), array({1}))))[1]")
                .takes(TEXT, TEXT)
                .h2("({1})");
        table.add(NAME, APPROXIMATE, "l2_distance(array(ifnull({0}, 0), 3), array(0, ifnull({1}, 0)))")
                .takes(INTEGER, INTEGER)
                .upTo(10)
                .h2(
                        "sqrt(power(CAST(coalesce({0}, 0) AS DOUBLE), 2) + power(CAST(coalesce({1}, 0) AS DOUBLE) - 3, 2))");
        table.add(NAME, APPROXIMATE, "inner_product(array(ifnull({0}, 0), 3), array(2, ifnull({1}, 0)))")
                .takes(INTEGER, INTEGER)
                .upTo(10)
                .h2("(CAST(coalesce({0}, 0) AS DOUBLE) * 2 + CAST(coalesce({1}, 0) AS DOUBLE) * 3)");
        table.add(NAME, APPROXIMATE, "array_product(array({0}, 2))")
                .takes(INTEGER)
                .upTo(10)
                .h2("(CAST(coalesce({0}, 1) AS DOUBLE) * 2)");
        table.add(NAME, INTEGER, "array_enumerate_uniq(array({0}, {1}))[2]")
                .takes(TEXT, TEXT)
                .sized(1, 0)
                .h2("CASE WHEN {0} IS NOT DISTINCT FROM {1} THEN 2 ELSE 1 END");
        table.add(NAME, INTEGER, "size(array_apply(array({0}, {1}), '>', 2))")
                .takes(INTEGER, INTEGER)
                .sized(1, 0)
                .h2("(CASE WHEN {0} > 2 THEN 1 ELSE 0 END + CASE WHEN {1} > 2 THEN 1 ELSE 0 END)");
        table.add(NAME, TEXT, "struct_element(array_zip(array({0}), array({1}))[1], 2)")
                .takes(TEXT, TEXT)
                .h2("({1})");
    }

    private static void documents(OperatorTable.Builder table) {
        table.add(NAME, TEXT, "json_extract_string(json_set(json_object('b', {0}), '$.a', {1}), '$.a')")
                .takes(TEXT, TEXT)
                .h2("({1})");
        table.add(NAME, TEXT, "json_extract_string(json_insert(json_object('b', {0}), '$.b', {1}), '$.b')")
                .takes(TEXT, TEXT)
                .h2("({0})");
        table.add(NAME, TEXT, "json_extract_string(json_remove(json_array({0}, {1}), '$[0]'), '$[0]')")
                .takes(TEXT, TEXT)
                .h2("({1})");
    }
}
