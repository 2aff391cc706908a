package io.dorislite.tck.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.tck.dialect.H2Equivalents;
import io.dorislite.tck.dialect.Speller;
import io.dorislite.tck.engine.Answer;
import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.generate.Scenarios;
import io.dorislite.tck.scenario.Step;
import io.dorislite.tck.tree.Query;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The referees are given different SQL for one tree. If they agree, the trees are deterministic and rightly spelled. */
class TranslationTest {
    @ParameterizedTest
    @EnumSource(names = {"QUERIES", "VIEWS"})
    void h2AndDuckdbAgreeOnAlmostEveryQuery(Scenarios.Focus focus) throws SQLException {
        int queries = 0;
        List<String> disputed = new ArrayList<>();
        for (long seed = 1; seed <= 3; seed++) {
            try (Referee referee = new Referee()) {
                for (Step step : Scenarios.generate(seed, focus)) {
                    referee.apply(step);
                    if (step instanceof Step.Check check && H2Equivalents.existFor(check.query())) {
                        queries++;
                        Optional<Answer> h2 = referee.askH2(check.query());
                        Optional<Answer> duckdb = referee.askDuckdb(check.query());
                        if (h2.isEmpty()
                                || duckdb.isEmpty()
                                || h2.get()
                                        .differenceFrom(duckdb.get(), check.query() instanceof Query.Ordered)
                                        .isPresent()) {
                            disputed.add(Speller.spell(check.query(), Engine.H2));
                        }
                    }
                }
            }
        }
        assertThat(disputed).hasSizeLessThan(queries / 25);
    }

    @Test
    void aSeedAlwaysGivesTheSameScenario() {
        assertThat(text(7)).isEqualTo(text(7)).isNotEqualTo(text(8));
    }

    private static List<String> text(long seed) {
        return Scenarios.generate(seed, Scenarios.Focus.QUERIES).stream()
                .map(step -> step instanceof Step.Check check
                        ? Speller.spell(check.query(), Engine.DORIS_LITE)
                        : step.sql(Engine.DORIS_LITE).toString())
                .toList();
    }
}
