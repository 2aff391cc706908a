package io.dorislite.tck.dialect;

import static io.dorislite.tck.tree.Kind.DATETIME;
import static io.dorislite.tck.tree.Kind.INTEGER;

import io.dorislite.tck.tree.Kind;

/** The functions that give a table of one column. H2 cannot apply them to the tables on their left, so DuckDB answers. */
public final class TableOperators {
    public static final int MOST_ROWS = 5;

    public static final OperatorTable TABLE_FUNCTIONS = new OperatorTable(table -> {
        table.add("series", INTEGER, "generate_series(CAST({0} % 3 AS BIGINT), CAST({1} % 3 AS BIGINT), {2})")
                .takes(INTEGER, INTEGER)
                .word("1", "2", "-1")
                .sized(1, 0)
                .upTo(18);
        table.add("series", DATETIME, "generate_series({0}, {0} + INTERVAL 2 DAY, INTERVAL {1})")
                .takes(DATETIME)
                .word("1 DAY", "20 HOUR");
        for (Kind kind : Kind.EXACT) {
            table.add("unnest", kind, "unnest(array({0}, {1}))")
                    .takes(kind, kind)
                    .choosing(0)
                    .duckdb("unnest([{0}, {1}])");
        }
    });

    private TableOperators() {}
}
