package io.dorislite.sql.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.sql.ast.QueryBody;
import io.dorislite.sql.ast.ReferencedNames;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.text.Script;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParserTest {
    private static final List<String> STATEMENTS = List.of(
            "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9) SELECT * FROM r LIMIT ? OFFSET ?",
            "SELECT /*+ USE_MV(t.v) SET_VAR(a = 1) */ DISTINCT t.* EXCEPT (a), sum(b) FILTER (WHERE c) OVER w 'x y' FROM t INDEX v PARTITION (p) u"
                    + " LEFT ANTI JOIN [shuffle] s USING (k) GROUP BY a, CUBE (b, c) HAVING 1 WINDOW w AS (ORDER BY a ROWS 2 PRECEDING) QUALIFY 1",
            "SELECT * FROM ((SELECT 1) UNION (SELECT 2) ORDER BY 1 DESC NULLS FIRST) t (a), numbers(\"number\" = \"3\") FETCH FIRST ROW ONLY",
            "CREATE TABLE IF NOT EXISTS d.t (k DATE NOT NULL COMMENT 'c', v DECIMALV3(9, 2) SUM DEFAULT \"0\",) ENGINE = OLAP AGGREGATE KEY (k)"
                    + " PARTITION BY RANGE (k) (PARTITION a VALUES [('1'), ('2')), FROM ('3') TO ('4') INTERVAL 1 DAY, PARTITION z VALUES LESS THAN MAXVALUE)"
                    + " DISTRIBUTED BY HASH (k) BUCKETS AUTO ROLLUP (r (k, v)) PROPERTIES ('a' = 'b')",
            "CREATE MATERIALIZED VIEW v BUILD DEFERRED REFRESH AUTO ON SCHEDULE EVERY 2 HOUR PARTITION BY (date_trunc(d, 'day')) AS SELECT d FROM t",
            "INSERT OVERWRITE TABLE t PARTITION (p) (a, b) VALUES (1, DEFAULT), (CAST(? AS SIGNED), {d '2024-01-01'})",
            "UPDATE t x SET x.a = CASE WHEN b THEN 1 END FROM s WHERE EXISTS (SELECT 1)",
            "DELETE FROM t x PARTITION p USING s WHERE a IN (1, 2)",
            "SET time_zone = '+08:00', @@session.batch_size = DEFAULT, @a := 1, b = ON",
            "SHOW PARTITIONS FROM t WHERE a = 1 ORDER BY b LIMIT 3");

    @ParameterizedTest
    @CsvSource(delimiterString = " ==> ", quoteCharacter = '§', textBlock = """
            SELECT a FROM ==> line 1, column 14: expected a table name, but found the end of the statement
            SELECT a,\\n  FROM t ==> line 2, column 3: expected an expression, but found 'FROM'
            SELECT f(a b) ==> line 1, column 12: expected ',' or ')', but found 'b'
            SELECT 'a\\nb', 'c ==> line 2, column 5: this string has no closing '
            SELECT 1 /* x ==> line 1, column 10: this comment has no closing */
            SELEC 1 ==> line 1, column 1: expected a statement such as SELECT
            SELECT 1; SELECT 2 ==> line 1, column 11: expected only one statement
            SELECT * FROM a LEFT JOIN b ==> expected ON or USING
            SELECT * FROM a OUTER JOIN b ON 1 ==> but found 'OUTER'
            CREATE TABLE t (a VARCAHR(3)) ==> did you mean `VARCHAR`?
            SELECT d + INTERVAL 1 FORTNIGHT ==> expected a unit
            """)
    void saysWhereAndWhatWasExpected(String sql, String message) {
        assertRefused(sql.replace("\\n", "\n"), ErrorCode.SYNTAX, message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ==> ", quoteCharacter = '§', textBlock = """
            CREATE TABLE t (a BLOB) ==> The type BLOB
            CREATE TABLE t (a INT, INDEX i (a, b) USING INVERTED) ==> An index of several columns USING INVERTED
            CREATE EXTERNAL TABLE t (a INT) ==> CREATE EXTERNAL
            ALTER TABLE t MODIFY ENGINE TO odbc ==> ALTER TABLE MODIFY ENGINE
            EXPORT TABLE t TO 'a' ==> EXPORT TABLE (use COPY)
            EXPLAIN ADVISE DELETE FROM t ==> EXPLAIN ADVISE of a write
            CREATE USER u IDENTIFIED BY 'x' PASSWORD_EXPIRE NEVER ==> The option PASSWORD_EXPIRE
            """)
    void refusesByName(String sql, String feature) {
        assertRefused(sql, ErrorCode.NOT_SUPPORTED, feature + " is not supported");
    }

    @Test
    void pointsFromPipesToConcat() {
        assertRefused("SELECT 'a' || 'b'", ErrorCode.INVALID_STATEMENT, "concat");
        assertRefused("SELECT * FROM t WHERE name = first || last", ErrorCode.INVALID_STATEMENT, "concat");
    }

    @Test
    void bindsIntersectTighterThanUnion() {
        QueryBody.SetOperation except = (QueryBody.SetOperation)
                Parser.query("SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 UNION SELECT 4 MINUS SELECT 5")
                        .body();
        QueryBody.SetOperation union = (QueryBody.SetOperation) except.inputs().get(0);
        assertThat(except.operator()).isEqualTo(QueryBody.SetOperator.EXCEPT);
        assertThat(union.inputs()).hasSize(3);
        assertThat(((QueryBody.SetOperation) union.inputs().get(1)).operator())
                .isEqualTo(QueryBody.SetOperator.INTERSECT);
    }

    @Test
    void expandsGroupingSets() {
        Select select = (Select)
                Parser.query("SELECT 1 FROM t GROUP BY a, ROLLUP (b, (c, d))").body();
        assertThat(select.groupBy().sets()).hasToString("[[a, b, c, d], [a, b], [a]]");
    }

    @Test
    void keepsSourceTextForLabelsAndViews() {
        Statement.CreateView view =
                (Statement.CreateView) Parser.parse("CREATE VIEW v AS SELECT Sum( a ), t.B, c d FROM t -- why\n;")
                        .statement();
        assertThat(view.queryText()).isEqualTo("SELECT Sum( a ), t.B, c d FROM t");
        assertThat(((Select) view.query().body()).items().stream().map(item -> ((Select.Output) item).label()))
                .containsExactly("Sum( a )", "B", "d");
    }

    @Test
    void findsMentionsAtAnyDepth() {
        ReferencedNames referenced = ReferencedNames.of(
                Parser.query(
                        "SELECT count(*), rank() OVER (ORDER BY A) FROM t JOIN s USING (b) WHERE c IN (SELECT d FROM u) ORDER BY e"));
        assertThat(referenced.columns()).containsExactlyInAnyOrder("a", "b", "c", "d", "e");
        assertThat(referenced.tables()).hasToString("[t, s, u]");
        assertThat(referenced.hasStar()).isFalse();
    }

    @Test
    void keepsLongListsFlat() {
        assertThat(Parser.expression("a = 0" + " OR a = 1".repeat(5000)).children())
                .hasSize(5001);
        assertThat(Parser.expression("a IN (0" + ", 1".repeat(100_000) + ")").children())
                .hasSize(100_002);
        assertThat(((QueryBody.SetOperation) Parser.query("SELECT 0" + " UNION ALL SELECT 1".repeat(5000))
                                .body())
                        .inputs())
                .hasSize(5001);
        assertThat(Parser.parse("INSERT INTO t VALUES (?, 'a')" + ", (?, 'b')".repeat(50_000))
                        .parameterCount())
                .isEqualTo(50_001);
    }

    @Test
    void refusesWhatIsPastALimit() {
        for (String level : List.of("(", "NOT ", "- ", "f(", "1 + ", "(SELECT ", "CASE WHEN ", "* FROM (SELECT ")) {
            assertRefused("SELECT " + level.repeat(100_000) + "1", ErrorCode.LIMIT_EXCEEDED, "levels deep");
        }
        assertRefused("(".repeat(100_000), ErrorCode.LIMIT_EXCEEDED, "levels deep");
        assertRefused("SELECT 1 FROM " + "(".repeat(100_000), ErrorCode.LIMIT_EXCEEDED, "levels deep");
        assertRefused("SELECT 1 FROM t" + " JOIN t".repeat(100_000), ErrorCode.LIMIT_EXCEEDED, "levels deep");
        assertRefused("SELECT 1 GROUP BY CUBE (a" + ", a".repeat(40) + ")", ErrorCode.LIMIT_EXCEEDED, "grouping sets");
        assertRefused("SELECT " + "a".repeat(257), ErrorCode.LIMIT_EXCEEDED, "256 characters");
    }

    @Test
    void failsOnlyWithCodedErrorsOnDamagedStatements() {
        STATEMENTS.forEach(Parser::parse);
        List<String> words = List.of(String.join(" ", STATEMENTS).split(" |(?=[(),])|(?<=[(),])"));
        Random random = new Random(2);
        int refused = 0;
        for (int round = 0; round < 20_000; round++) {
            String sql = STATEMENTS.get(random.nextInt(STATEMENTS.size()));
            int from = random.nextInt(sql.length());
            int to = Math.min(sql.length(), from + random.nextInt(20));
            try {
                Parser.parse(sql.substring(0, from) + " " + words.get(random.nextInt(words.size())) + " "
                        + sql.substring(to));
            } catch (DatabaseException expected) {
                refused++;
            }
        }
        assertThat(refused).isBetween(10_000, 19_999);
    }

    @Test
    void splitsAScriptOutsideQuotesAndComments() {
        assertThat(Script.split("SELECT ';' -- a;b\n;; /* ; */\nSELECT `;`; # c;\nSELECT 'open;"))
                .containsExactly(
                        new Script.StatementText("SELECT ';' -- a;b\n", 1, true),
                        new Script.StatementText("SELECT `;`", 3, true),
                        new Script.StatementText("SELECT 'open;", 4, false));
    }

    private static void assertRefused(String sql, ErrorCode code, String message) {
        assertThatThrownBy(() -> Parser.parse(sql))
                .isInstanceOfSatisfying(
                        DatabaseException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code))
                .hasMessageContaining(message);
    }
}
