package io.dorislite.tck.scenario;

import io.dorislite.tck.dialect.Speller;
import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One step of a scenario, such as a write, a schema change or a query to check. */
public sealed interface Step {
    /** The statements that make it happen in an engine. */
    List<String> sql(Engine engine);

    /** @param numbered whether each row is led by its position, from 1 */
    private static String values(List<List<Expr.Literal>> rows, Engine engine, boolean numbered) {
        StringJoiner values = new StringJoiner(", ", "VALUES ", "");
        for (int row = 0; row < rows.size(); row++) {
            values.add(rows.get(row).stream()
                    .map(cell -> cell.text() == null ? "NULL" : Speller.spell(cell, engine))
                    .collect(Collectors.joining(", ", numbered ? "(" + (row + 1) + ", " : "(", ")")));
        }
        return values.toString();
    }

    record Create(Table table) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return table.create(engine);
        }
    }

    record Insert(Table table, List<List<Expr.Literal>> rows, boolean overwrite) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            String values = values(rows, engine, engine != Engine.DORIS_LITE);
            if (engine == Engine.DORIS_LITE) {
                return List.of((overwrite ? "INSERT OVERWRITE TABLE " : "INSERT INTO ") + table.name() + " " + values);
            }
            List<String> statements = new ArrayList<>(overwrite ? List.of("DELETE FROM " + table.name()) : List.of());
            statements.addAll(table.merge(values));
            return statements;
        }
    }

    /** An insert into a unique table that changes only some columns of a key's row: none with IGNORE, and all with REPLACE. */
    record Upsert(Table table, List<List<Expr.Literal>> rows, List<Table.Column> changed) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            List<Table.Column> kept = table.valueColumns().stream()
                    .filter(column -> !changed.contains(column))
                    .toList();
            if (engine != Engine.DORIS_LITE) {
                return table.merge(values(rows, engine, true), kept);
            }
            String into = " INTO " + table.name() + " " + values(rows, engine, false);
            if (changed.isEmpty() || kept.isEmpty()) {
                return List.of((changed.isEmpty() ? "INSERT IGNORE" : "REPLACE") + into);
            }
            return List.of("INSERT" + into + " ON DUPLICATE KEY UPDATE "
                    + Table.each(changed, column -> column.name() + " = VALUES(" + column.name() + ")"));
        }
    }

    /** Matches rows by their first column, in which no two of {@code rows} are alike. */
    record Merge(Table table, List<List<Expr.Literal>> rows, Expr deleted, Table.Column updated) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            String key = table.columns().get(0).name();
            return List.of("MERGE INTO " + table.name() + " USING (" + values(rows, engine, false) + ") s ("
                    + Table.each(table.columns(), Table.Column::name) + ") ON " + table.name() + "." + key + " = s."
                    + key
                    + " WHEN MATCHED AND " + Speller.spell(deleted, engine) + " THEN DELETE"
                    + " WHEN MATCHED THEN UPDATE SET " + updated.name() + " = s." + updated.name()
                    + " WHEN NOT MATCHED THEN INSERT VALUES ("
                    + Table.each(table.columns(), column -> "s." + column.name())
                    + ")");
        }
    }

    /** MySQL's DELETE of the rows that join to another table. */
    record DeleteJoined(Table table, Table other, Expr on) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            String name = table.name();
            String condition = Speller.spell(on, engine);
            return List.of(
                    engine == Engine.DORIS_LITE
                            ? "DELETE " + name + " FROM " + name + " JOIN " + other.name() + " ON " + condition
                            : "DELETE FROM " + name + " WHERE EXISTS (SELECT 1 FROM " + other.name() + " WHERE "
                                    + condition + ")");
        }
    }

    /** A write in a transaction that is rolled back to a savepoint, and that the other engines therefore never see. */
    record Undone(Step write) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return engine == Engine.DORIS_LITE
                    ? Stream.of(List.of("SAVEPOINT s"), write.sql(engine), List.of("ROLLBACK TO s"))
                            .flatMap(List::stream)
                            .toList()
                    : List.of();
        }
    }

    /** Unless the table keeps duplicates, no two rows of the query have the same key. */
    record InsertSelect(Table table, Query query) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            String rows = Speller.spell(query, engine);
            return engine == Engine.DORIS_LITE
                    ? List.of("INSERT INTO " + table.name() + " " + rows)
                    : table.merge("SELECT 1, q.* FROM (" + rows + ") q");
        }
    }

    record Update(Table table, String column, Expr value, Expr where) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return List.of("UPDATE " + table.name() + " SET " + column + " = " + Speller.spell(value, engine)
                    + " WHERE " + Speller.spell(where, engine));
        }
    }

    record Delete(Table table, Expr where) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return List.of("DELETE FROM " + table.name() + " WHERE " + Speller.spell(where, engine));
        }
    }

    /** Statements of doris-lite's that remove the rows where {@code removed} holds. */
    record Truncate(Table table, List<String> statements, Expr removed) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return engine == Engine.DORIS_LITE ? statements : new Delete(table, removed).sql(engine);
        }
    }

    /** A schema change. If doris-lite refuses its first statement for a view's sake, none of it happens in any engine. */
    record Alter(List<String> statements, Function<Engine, List<String>> elsewhere) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return engine == Engine.DORIS_LITE ? statements : elsewhere.apply(engine);
        }
    }

    /** BEGIN, COMMIT or ROLLBACK. */
    record Boundary(String statement) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return List.of(statement);
        }
    }

    /** A statement that changes no table's rows, and that only doris-lite is given. */
    record Command(String statement) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return engine == Engine.DORIS_LITE ? List.of(statement) : List.of();
        }
    }

    /** Closes doris-lite's database and opens it again. */
    record Reopen() implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return List.of();
        }
    }

    /**
     * A query whose answers are compared. It changes nothing, so it has no statements.
     *
     * @param prepared whether it also runs as a prepared statement, with the literals of its comparisons as parameters
     */
    record Check(Query query, @Nullable Target target, boolean prepared) implements Step {
        public Check(Query query, @Nullable Target target) {
            this(query, target, false);
        }

        @Override
        public List<String> sql(Engine engine) {
            return List.of();
        }
    }

    /** Asks for views for a query or, with none, for the queries so far; then tries each and drops it again. */
    record Advise(@Nullable Query query) implements Step {
        @Override
        public List<String> sql(Engine engine) {
            return query == null || engine != Engine.DORIS_LITE ? List.of() : List.of(Speller.spell(query, engine));
        }
    }

    /**
     * The view that a query was derived from.
     *
     * @param hint its name in a USE_MV hint
     * @param mustMatch false for a near miss, which may use the view only if it still gets the right answer
     */
    record Target(String view, String hint, boolean mustMatch) {}
}
