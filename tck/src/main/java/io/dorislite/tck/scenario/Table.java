package io.dorislite.tck.scenario;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.tree.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A generated table. The other engines hold its merged rows in a plain table, and merge a load by SQL of their own.
 *
 * @param keys how many of the first columns are its key
 * @param partitioning Doris's PARTITION BY clause, or nothing
 */
public record Table(
        String name, Model model, List<Column> columns, int keys, String partitioning, List<Partition> partitions) {
    public enum Model {
        DUPLICATE,
        UNIQUE,
        AGGREGATE
    }

    /** How the values of rows with equal keys combine. */
    public enum Merge {
        NONE,
        SUM,
        MIN,
        MAX,
        REPLACE,
        REPLACE_IF_NOT_NULL
    }

    /** @param nullShare the fraction of its values that are NULL; if 0, the column is declared NOT NULL */
    public record Column(String name, ColumnType type, double nullShare, Merge merge) {
        public Expr.Column of(String alias) {
            return new Expr.Column(alias, name, type.type());
        }
    }

    /**
     * @param bounds what follows the name in ADD PARTITION
     * @param holds true of exactly its rows, with the table's name as their alias
     */
    public record Partition(String name, String bounds, Expr holds) {}

    public List<Expr> columns(String alias) {
        return columns.stream().<Expr>map(column -> column.of(alias)).toList();
    }

    public List<Column> keyColumns() {
        return columns.subList(0, keys);
    }

    public List<Column> valueColumns() {
        return columns.subList(keys, columns.size());
    }

    public Table with(Column added) {
        return new Table(
                name,
                model,
                Stream.concat(columns.stream(), Stream.of(added)).toList(),
                keys,
                partitioning,
                partitions);
    }

    /** In doris-lite's SQL. */
    public String declaration(Column column) {
        return column.name() + " " + column.type().declaration(Engine.DORIS_LITE)
                + (model == Model.AGGREGATE && column.merge() != Merge.NONE ? " " + column.merge() : "")
                + (column.nullShare() == 0 ? " NOT NULL" : "");
    }

    /** For another engine, the statements that add a column of NULLs. */
    public List<String> addColumn(Column column, Engine engine) {
        String clause = " ADD COLUMN " + column.name() + " " + column.type().declaration(engine);
        return List.of("ALTER TABLE " + name + clause, "ALTER TABLE " + name + "_load" + clause);
    }

    List<String> create(Engine engine) {
        if (engine != Engine.DORIS_LITE) {
            String declared =
                    each(columns, column -> column.name() + " " + column.type().declaration(engine));
            return List.of(
                    "CREATE TABLE " + name + " (" + declared + ")",
                    "CREATE TABLE " + name + "_load (arrival INT, " + declared + ")");
        }
        String declared = each(columns, this::declaration);
        String key = keys == 0 ? "" : " " + model + " KEY(" + each(keyColumns(), Column::name) + ")";
        return List.of(("CREATE TABLE " + name + " (" + declared + ")" + key + " " + partitioning).strip());
    }

    /** For another engine, the statements that add {@code rows}: VALUES or a query, led by an order of arrival from 1. */
    List<String> merge(String rows) {
        return merge(rows, List.of());
    }

    /** @param kept the value columns in which the earliest row with a key wins, whatever they declare */
    List<String> merge(String rows, List<Column> kept) {
        String load = name + "_load";
        List<String> statements = new ArrayList<>(List.of("INSERT INTO " + load + " " + rows));
        if (model == Model.DUPLICATE) {
            statements.add("INSERT INTO " + name + " SELECT " + each(columns, Column::name) + " FROM " + load);
        } else {
            statements.add("INSERT INTO " + load + " SELECT 0, t.* FROM " + name + " t");
            statements.add("DELETE FROM " + name);
            statements.add("INSERT INTO " + name + " SELECT DISTINCT "
                    + each(columns, column -> merged(column, kept.contains(column))) + " FROM " + load);
        }
        statements.add("DELETE FROM " + load);
        return statements;
    }

    private String merged(Column column, boolean kept) {
        String value = column.name();
        String over = "(" + value + ") OVER (PARTITION BY " + each(keyColumns(), Column::name);
        if (kept) {
            return "first_value" + over + " ORDER BY arrival)";
        }
        return switch (column.merge()) {
            case NONE -> value;
            case SUM, MIN, MAX -> column.merge() + over + ")";
            case REPLACE -> "first_value" + over + " ORDER BY arrival DESC)";
            case REPLACE_IF_NOT_NULL -> "first_value" + over + " ORDER BY " + value + " IS NULL, arrival DESC)";
        };
    }

    static String each(List<Column> columns, Function<Column, String> spelling) {
        return columns.stream().map(spelling).collect(Collectors.joining(", "));
    }
}
