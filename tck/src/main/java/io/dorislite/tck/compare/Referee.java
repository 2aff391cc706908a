package io.dorislite.tck.compare;

import io.dorislite.tck.dialect.H2Equivalents;
import io.dorislite.tck.dialect.Speller;
import io.dorislite.tck.engine.Answer;
import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Sql;
import io.dorislite.tck.scenario.Step;
import io.dorislite.tck.tree.Query;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The test oracle. H2 gives the expected answer, and DuckDB decides when H2 fails or disagrees with doris-lite. */
final class Referee implements AutoCloseable {
    private static final int SECONDS = 5;

    private final Connection h2 = Engine.H2.openInMemory();
    private final List<Step> history = new ArrayList<>();
    /** Opened at the first disagreement, since most scenarios have none. */
    private @Nullable Connection duckdb;

    private int stepsInDuckdb;

    Referee() throws SQLException {}

    void apply(Step step) throws SQLException {
        for (String sql : step.sql(Engine.H2)) {
            Sql.execute(h2, sql);
        }
        history.add(step);
    }

    /** H2's answer, unless it cannot be asked, fails or runs out of time. */
    Optional<Answer> askH2(Query query) {
        if (!H2Equivalents.existFor(query)) {
            return Optional.empty();
        }
        try {
            return Optional.of(Sql.query(h2, Speller.spell(query, Engine.H2), SECONDS));
        } catch (SQLException e) {
            return Optional.empty();
        }
    }

    Optional<Answer> askDuckdb(Query query) throws SQLException {
        if (duckdb == null) {
            duckdb = Engine.DUCKDB.openInMemory();
            Sql.execute(duckdb, "SET threads = 1; SET order_by_non_integer_literal = true");
            stepsInDuckdb = 0;
        }
        for (; stepsInDuckdb < history.size(); stepsInDuckdb++) {
            for (String sql : history.get(stepsInDuckdb).sql(Engine.DUCKDB)) {
                Sql.execute(duckdb, sql);
            }
        }
        try {
            return Optional.of(Sql.query(duckdb, Speller.spell(query, Engine.DUCKDB), SECONDS));
        } catch (SQLException e) {
            // An error ends DuckDB's transaction, and an internal one its database.
            duckdb.close();
            duckdb = null;
            return Optional.empty();
        }
    }

    @Override
    public void close() throws SQLException {
        try (h2) {
            if (duckdb != null) {
                duckdb.close();
            }
        }
    }
}
