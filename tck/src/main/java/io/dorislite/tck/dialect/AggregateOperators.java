package io.dorislite.tck.dialect;

import static io.dorislite.tck.tree.Kind.APPROXIMATE;
import static io.dorislite.tck.tree.Kind.DECIMAL;
import static io.dorislite.tck.tree.Kind.DOUBLE;
import static io.dorislite.tck.tree.Kind.INTEGER;
import static io.dorislite.tck.tree.Kind.TEXT;
import static io.dorislite.tck.tree.Kind.WORD;

import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Type;
import java.util.List;

/** The aggregate and window functions that queries are made of, with the reason for each translation. */
public final class AggregateOperators {
    /** No generated query aggregates a million rows. */
    private static final int ROW_DIGITS = 6;

    public static final OperatorTable AGGREGATES = new OperatorTable(table -> {
        counts(table);
        sums(table);
        statistics(table);
        library(table);
        orderedSets(table);
        combinators(table);
    });

    /** The aggregates of windows: those of {@link #AGGREGATES} that take OVER, and more that only a window tries. */
    public static final OperatorTable OVER_FRAMES = new OperatorTable(table -> {
        counts(table);
        sums(table);
        statistics(table);
        framedPicks(table);
        framedCounts(table);
        framedStatistics(table);
    });

    /** Functions that appear only in the definitions of views, and that only doris-lite is given. */
    public static final OperatorTable SKETCHES = new OperatorTable(table -> {
        table.add("bitmap", WORD, "bitmap_union(to_bitmap({0}))").takes(INTEGER).upTo(19);
        table.add("hll", WORD, "hll_union(hll_hash({0} % 50))").takes(INTEGER).upTo(18);
    });

    /** Window functions that give equal results for rows that tie. */
    public static final OperatorTable RANKS = new OperatorTable(table -> {
        table.add("rank", INTEGER, "{0}(){o}").word("rank", "dense_rank").sized(ROW_DIGITS, 0);
        table.add("share", APPROXIMATE, "{0}(){o}").word("percent_rank", "cume_dist");
    });

    /** Window functions that need a total order and take no frame. */
    public static final OperatorTable POSITIONS = new OperatorTable(table -> {
        table.add("row_number", INTEGER, "row_number(){o}").sized(ROW_DIGITS, 0);
        table.add("ntile", INTEGER, "ntile({0}){o}").word("1", "3", "7").sized(1, 0);
        for (Kind kind : Kind.EXACT) {
            table.add("shift", kind, "{1}({0}){o}")
                    .takes(kind)
                    .word("lag", "lead")
                    .typed(types -> types.get(0));
            table.add("shift", kind, "{1}({0}, {2}) IGNORE NULLS{o}")
                    .takes(kind)
                    .word("lag", "lead")
                    .word("1", "2")
                    .typed(types -> types.get(0))
                    .duckdb("{1}({0}, {2} IGNORE NULLS){o}");
            // H2 converts the default to the type of the value, where Doris finds a type for both.
            table.add("shift", kind, "{0}({2}, {1}, {3}){o}")
                    .word("lag", "lead")
                    .word("0", "1", "2")
                    .takes(kind, kind)
                    .choosing(2)
                    .h2("{0}(CASE WHEN 1 = 1 THEN {2} ELSE {3} END, {1}, {3}){o}");
        }
    });

    /** Window functions that need a total order and take a frame. */
    public static final OperatorTable PICKS = new OperatorTable(table -> {
        for (Kind kind : Kind.EXACT) {
            table.add("end", kind, "{1}({0}){o}")
                    .takes(kind)
                    .word("first_value", "last_value")
                    .typed(types -> types.get(0));
            table.add("end", kind, "{1}({0}) IGNORE NULLS{o}")
                    .takes(kind)
                    .word("first_value", "last_value")
                    .typed(types -> types.get(0))
                    .duckdb("{1}({0} IGNORE NULLS){o}");
            table.add("nth", kind, "nth_value({0}, 2) IGNORE NULLS{o}")
                    .takes(kind)
                    .typed(types -> types.get(0))
                    .duckdb("nth_value({0}, 2 IGNORE NULLS){o}");
            table.add("nth", kind, "nth_value({0}, {1}){o}")
                    .takes(kind)
                    .word("1", "2", "3")
                    .typed(types -> types.get(0));
        }
    });

    private AggregateOperators() {}

    private static void counts(OperatorTable.Builder table) {
        table.add("count all", INTEGER, "count(*){o}").sized(ROW_DIGITS, 0);
        for (Kind kind : Kind.EXACT) {
            table.add("count", INTEGER, "count({d}{0}){o}").takes(kind).sized(ROW_DIGITS, 0);
            table.add("min", kind, "min({d}{0}){o}").takes(kind).choosing(0);
            table.add("max", kind, "max({d}{0}){o}").takes(kind).choosing(0);
        }
        // H2 has no sketches. A bitmap is exact, and so is an HLL of up to 160 values.
        table.add("bitmap count", INTEGER, "bitmap_union_count(to_bitmap({0}))")
                .takes(INTEGER)
                .sized(ROW_DIGITS, 0)
                .upTo(19)
                .h2("count(DISTINCT {0})");
        table.add("ndv", INTEGER, "ndv({0} % 50)")
                .takes(INTEGER)
                .sized(2, 0)
                .upTo(18)
                .h2("count(DISTINCT {0} % 50)");
        // Doris skips a pair that holds a NULL; H2 counts it.
        table.add("count pairs", INTEGER, "count(DISTINCT {0}, {1})")
                .takes(INTEGER, TEXT)
                .sized(ROW_DIGITS, 0)
                .h2("count(DISTINCT CAST({0} AS VARCHAR) || '/' || {1})");
        table.add("concat", TEXT, "group_concat({0}, '|' ORDER BY {0})")
                .takes(TEXT)
                .h2("listagg({0}, '|') WITHIN GROUP (ORDER BY {0})")
                .duckdb("string_agg({0}, '|' ORDER BY {0})");
    }

    /** The rarer aggregates share one name, and so together are drawn as often as one common aggregate. */
    private static void library(OperatorTable.Builder table) {
        table.add("library", Kind.BOOLEAN, "{1}({0})").takes(Kind.BOOLEAN).word("bool_and", "bool_or");
        table.add("library", INTEGER, "count_if({0})")
                .takes(Kind.BOOLEAN)
                .sized(ROW_DIGITS, 0)
                .h2("count(CASE WHEN {0} THEN 1 END)");
        table.add("library", INTEGER, "group_bit_{1}(CAST({0} AS BIGINT))")
                .takes(INTEGER)
                .word("and", "or", "xor")
                .sized(11, 0)
                .upTo(10)
                .h2("bit_{1}_agg(CAST({0} AS BIGINT))")
                .duckdb("bit_{1}(CAST({0} AS BIGINT))");
        table.add("library", INTEGER, "sum0({0})")
                .takes(INTEGER)
                .sized(10 + ROW_DIGITS, 0)
                .upTo(10)
                .h2("CAST(coalesce(sum({0}), 0) AS BIGINT)");
        table.add("library", INTEGER, "multi_distinct_count({0})")
                .takes(TEXT)
                .sized(ROW_DIGITS, 0)
                .h2("count(DISTINCT {0})");
        table.add("library", APPROXIMATE, "{2}({0}, {1})")
                .takes(INTEGER, INTEGER)
                .word("regr_sxx", "regr_syy", "regr_sxy", "regr_avgx", "regr_avgy")
                .upTo(3);
        // DuckDB gives NaN where x never varies.
        table.add("library", APPROXIMATE, "{2}({0}, {1})")
                .takes(INTEGER, INTEGER)
                .word("regr_slope", "regr_intercept")
                .upTo(3)
                .duckdb("nullif({2}({0}, {1}), CAST('NaN' AS DOUBLE))");
        table.add("library", APPROXIMATE, "sem({0})")
                .takes(INTEGER)
                .upTo(6)
                .h2("(stddev_samp({0}) / sqrt(count({0})))");
        table.add("library", APPROXIMATE, "avg_weighted({0}, {1})")
                .takes(INTEGER, INTEGER)
                .upTo(5)
                .h2("(CAST(sum(CAST({0} AS BIGINT) * {1}) AS DOUBLE) / CAST(nullif(sum({1} + 0 * {0}), 0) AS DOUBLE))");
        table.add("library", Kind.BOOLEAN, "bool_xor({0})").takes(Kind.BOOLEAN).h2("(sum(CAST({0} AS INT)) = 1)");
        table.add("library", TEXT, "string_agg({0}, '|' ORDER BY {0} DESC)")
                .takes(TEXT)
                .h2("listagg({0}, '|') WITHIN GROUP (ORDER BY {0} DESC)")
                .duckdb("string_agg({0}, '|' ORDER BY {0} DESC)");
        table.add("library", INTEGER, "size(group_array_union(array(ifnull({0}, 0))))")
                .takes(INTEGER)
                .sized(ROW_DIGITS, 0)
                .h2("count(DISTINCT coalesce({0}, 0))");
    }

    private static void orderedSets(OperatorTable.Builder table) {
        table.add("library", APPROXIMATE, "percentile_cont({1}) WITHIN GROUP (ORDER BY CAST({0} AS DOUBLE) {2})")
                .takes(INTEGER)
                .word("0", "0.25", "1")
                .word("ASC", "DESC")
                .upTo(12);
        for (Kind kind : List.of(INTEGER, TEXT, Kind.DATE)) {
            table.add("library", kind, "percentile_disc({1}) WITHIN GROUP (ORDER BY {0})")
                    .takes(kind)
                    .word("0", "0.25", "0.5", "1")
                    .typed(types -> types.get(0));
            // Of equally common values, DuckDB takes the first that it meets.
            table.add("library", kind, "mode() WITHIN GROUP (ORDER BY {0})")
                    .takes(kind)
                    .choosing(0)
                    .duckdb("list_mode(list_sort(list({0})))");
        }
    }

    /** The other engines are given the aggregate that a combinator wraps. */
    private static void combinators(OperatorTable.Builder table) {
        for (Kind kind : List.of(INTEGER, TEXT, Kind.DATETIME)) {
            for (String spelling : List.of("{1}_merge({1}_state({0}))", "{1}_foreach(array({0}, {0}))[2]")) {
                table.add("library", kind, spelling)
                        .takes(kind)
                        .word("min", "max")
                        .typed(types -> types.get(0))
                        .h2("{1}({0})");
            }
        }
        table.add("library", APPROXIMATE, "{1}_merge({1}_state({0}))")
                .takes(DOUBLE)
                .word("avg", "var_samp", "median")
                .upTo(6)
                .h2("CAST({1}({0}) AS DOUBLE)");
    }

    private static void framedPicks(OperatorTable.Builder table) {
        // The value is a function of the key, so it does not matter which of two rows that tie is chosen.
        table.add("extreme by", INTEGER, "{1}_by({0} % 7, {0}){o}")
                .takes(INTEGER)
                .word("min", "max")
                .sized(1, 0)
                .upTo(18)
                .h2("({1}({0}){o} % 7)");
        for (Kind kind : Kind.EXACT) {
            table.add("extreme by", kind, "{1}_by({0}, {0}){o}")
                    .takes(kind)
                    .word("min", "max")
                    .typed(types -> types.get(0))
                    .h2("{1}({0}){o}");
        }
        table.add("any", INTEGER, "any_value({0} - {0}){o}")
                .takes(INTEGER)
                .sized(1, 0)
                .upTo(17)
                .h2("min({0} - {0}){o}");
    }

    /** A collection has no defined order and H2 has no sketches, so their sizes are compared. */
    private static void framedCounts(OperatorTable.Builder table) {
        for (Kind kind : Kind.EXACT) {
            table.add("distinct count", INTEGER, "count(DISTINCT {0}){o}")
                    .takes(kind)
                    .sized(ROW_DIGITS, 0);
        }
        for (Kind kind : List.of(INTEGER, TEXT)) {
            table.add("list", INTEGER, "coalesce(size(collect_list({0}){o}), 0)")
                    .takes(kind)
                    .sized(ROW_DIGITS, 0)
                    .h2("count({0}){o}");
            table.add("list", INTEGER, "coalesce(size(array_agg({0}){o}), 0)")
                    .takes(kind)
                    .sized(ROW_DIGITS, 0)
                    .h2("count(coalesce({0} IS NULL, TRUE)){o}");
            table.add("set", INTEGER, "coalesce(size(collect_set({0}){o}), 0)")
                    .takes(kind)
                    .sized(ROW_DIGITS, 0)
                    .h2("count(DISTINCT {0}){o}");
            table.add("top", INTEGER, "coalesce(size(topn_array({0}, 3){o}), 0)")
                    .takes(kind)
                    .sized(1, 0)
                    .h2("least(count(DISTINCT {0}){o}, 3)");
        }
        for (String sketch : List.of(
                "ndv(%s){o}",
                "ndv(CAST(%s AS STRING)){o}",
                "hll_union_agg(hll_hash(%s)){o}",
                "hll_cardinality(hll_union(hll_hash(%s)){o})",
                "bitmap_union_count(to_bitmap(%s)){o}",
                "bitmap_count(bitmap_union(to_bitmap(%s)){o})",
                "bitmap_count(bitmap_agg(%s){o})",
                "bitmap_union_int(%s){o}")) {
            table.add("sketch", INTEGER, "coalesce(" + sketch.formatted("abs({0} % 50)") + ", 0)")
                    .takes(INTEGER)
                    .sized(2, 0)
                    .upTo(18)
                    .h2("count(DISTINCT abs({0} % 50)){o}");
        }
        table.add("concat length", INTEGER, "char_length(group_concat(CAST({0} AS STRING), ''){o})")
                .takes(INTEGER)
                .sized(ROW_DIGITS + 2, 0)
                .h2("CAST(sum(char_length(CAST({0} AS VARCHAR))){o} AS BIGINT)");
    }

    private static void framedStatistics(OperatorTable.Builder table) {
        for (Kind kind : List.of(INTEGER, DOUBLE)) {
            table.add("covariance", APPROXIMATE, "{2}({0}, {1}){o}")
                    .takes(kind, kind)
                    .word("covar_pop", "covar_samp")
                    .upTo(6);
            // DuckDB gives NaN where a variance is zero, and H2 gives NULL as Doris does.
            table.add("correlation", APPROXIMATE, "corr({0}, {1}){o}")
                    .takes(kind, kind)
                    .upTo(6)
                    .duckdb("nullif(corr({0}, {1}){o}, CAST('NaN' AS DOUBLE))");
            table.add("framed median", APPROXIMATE, "median({0}){o}")
                    .takes(kind)
                    .upTo(12)
                    .h2("median(CAST({0} AS DOUBLE)){o}");
            // The approximation is exact for more distinct numbers than a generated window has rows.
            table.add("percentile", APPROXIMATE, "{1}({0}, {2}){o}")
                    .takes(kind)
                    .word("percentile", "percentile_approx")
                    .word("0.25", "0.5", "0.9")
                    .upTo(12)
                    .h2("percentile_cont({2}) WITHIN GROUP (ORDER BY CAST({0} AS DOUBLE)){o}")
                    .duckdb("quantile_cont(CAST({0} AS DOUBLE), {2}){o}");
        }
    }

    private static void sums(OperatorTable.Builder table) {
        // H2 sums BIGINTs as DECIMALs, and DOUBLEs as DECFLOATs.
        table.add("sum", INTEGER, "sum({d}{0}){o}")
                .takes(INTEGER)
                .typed(types -> Type.computed(INTEGER, types.get(0).digits() + ROW_DIGITS, 0))
                .h2("CAST(sum({d}{0}){o} AS BIGINT)");
        table.add("sum", DOUBLE, "sum({d}{0}){o}")
                .takes(DOUBLE)
                .typed(types -> Type.computed(
                        DOUBLE, types.get(0).digits() + ROW_DIGITS, types.get(0).scale()))
                .h2("CAST(sum({d}{0}){o} AS DOUBLE)");
        table.add("sum", INTEGER, "sum({d}CAST({0} AS LARGEINT)){o}")
                .takes(INTEGER)
                .sized(39, 0)
                .upTo(19)
                .h2("sum({d}{0}){o}");
        table.add("sum", DECIMAL, "sum({d}{0}){o}")
                .takes(DECIMAL)
                .typed(types -> new Type(
                        DECIMAL, 38 - types.get(0).scale(), types.get(0).scale()))
                .when(types -> types.get(0).digits() + types.get(0).scale() + ROW_DIGITS <= 38);
        // A sum has all 38 digits, which leaves no room for arithmetic on it.
        table.add("narrow sum", DECIMAL, "CAST(sum({d}{0}){o} AS DECIMAL(24,4))")
                .takes(DECIMAL)
                .sized(20, 4)
                .when(types -> types.get(0).digits() + ROW_DIGITS <= 20);
    }

    private static void statistics(OperatorTable.Builder table) {
        // Doris averages integers as DOUBLEs; H2 averages BIGINTs as DECIMALs.
        for (Kind kind : List.of(INTEGER, DOUBLE)) {
            table.add("avg", APPROXIMATE, "avg({d}{0}){o}")
                    .takes(kind)
                    .upTo(12)
                    .h2("CAST(avg({d}CAST({0} AS DOUBLE)){o} AS DOUBLE)");
            // Unqualified, Doris means the population forms and H2 the sample ones.
            table.add("spread", APPROXIMATE, "variance({0}){o}")
                    .takes(kind)
                    .upTo(6)
                    .h2("var_pop({0}){o}");
            table.add("spread", APPROXIMATE, "{1}({0}){o}")
                    .takes(kind)
                    .word("var_samp", "stddev_pop", "stddev_samp")
                    .upTo(6);
            table.add("median", APPROXIMATE, "median({0})").takes(kind).upTo(12).h2("median(CAST({0} AS DOUBLE))");
        }
        // Doris gives an average of DECIMALs four places, and H2 ten more than they have.
        table.add("avg", DECIMAL, "avg({d}{0}){o}")
                .takes(DECIMAL)
                .sized(34, 4)
                .when(types -> types.get(0).digits() <= 27 && types.get(0).scale() <= 4)
                .h2("round(avg({d}{0}){o}, 4)")
                .duckdb("round(CAST(CAST(sum({d}{0} * CAST(100000 AS DECIMAL(19,0))){o} AS HUGEINT) // count({d}{0}){o}"
                        + " AS DECIMAL(37,0)) * 0.00001, 4)");
    }
}
