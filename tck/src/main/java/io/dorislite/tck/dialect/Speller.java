package io.dorislite.tck.dialect;

import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.engine.Sql;
import io.dorislite.tck.tree.Expr;
import io.dorislite.tck.tree.Kind;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import io.dorislite.tck.tree.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes a query tree as the SQL text of one engine. */
public final class Speller {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([0-9sdo])}");

    private final Engine engine;
    /** The WITH clause, in which each query follows those that it uses. */
    private final Map<String, String> common = new LinkedHashMap<>();

    private boolean recursive;

    private Speller(Engine engine) {
        this.engine = engine;
    }

    public static String spell(Query query, Engine engine) {
        Speller speller = new Speller(engine);
        String body = speller.query(query);
        return speller.common.isEmpty()
                ? body
                : (speller.recursive ? "WITH RECURSIVE " : "WITH ") + String.join(", ", speller.common.values()) + " "
                        + body;
    }

    /** Spells an expression that holds no query of WITH. */
    public static String spell(Expr expr, Engine engine) {
        return new Speller(engine).expr(expr);
    }

    private String query(Query query) {
        if (query instanceof Query.SetOperation set) {
            return branch(set.left(), set.types()) + " " + set.operator() + " " + branch(set.right(), set.types());
        }
        if (query instanceof Query.Ordered ordered) {
            return query(ordered.query())
                    + order(ordered.keys())
                    + (ordered.limit() == null ? "" : " LIMIT " + ordered.limit())
                    + (ordered.offset() == 0 ? "" : " OFFSET " + ordered.offset());
        }
        Query.Select select = (Query.Select) query;
        Query equivalent = engine == Engine.H2 ? H2Equivalents.of(select) : select;
        if (!equivalent.equals(select)) {
            return query(equivalent);
        }
        return (select.distinct() ? "SELECT DISTINCT " : "SELECT ")
                + list(select.items(), item -> expr(item.value()) + " AS " + item.name())
                + " FROM " + relation(select.from())
                + conditions(" WHERE ", select.where())
                + (select.grouping() == null ? "" : grouping(select.grouping(), select.items()))
                + conditions(" HAVING ", select.having())
                + conditions(" QUALIFY ", select.qualify());
    }

    /** Casts a union's branch for DuckDB, whose DECIMALs soon reach 38 digits and then lose decimal places in a union. */
    private String branch(Query branch, List<Type> types) {
        if (engine != Engine.DUCKDB || types.stream().noneMatch(type -> type.kind() == Kind.DECIMAL)) {
            return "(" + query(branch) + ")";
        }
        List<String> items = new ArrayList<>();
        for (Type type : types) {
            String name = branch.items().get(items.size()).name();
            items.add(type.kind() == Kind.DECIMAL ? "CAST(" + name + " AS " + typeName(type) + ") AS " + name : name);
        }
        return "(SELECT " + String.join(", ", items) + " FROM (" + query(branch) + "))";
    }

    private String grouping(Query.Grouping grouping, List<Query.Item> items) {
        List<Expr> keys = grouping.keys();
        if (keys.isEmpty()) {
            return " GROUP BY ()";
        }
        List<Expr> selected = items.stream().map(Query.Item::value).toList();
        return " GROUP BY "
                + switch (grouping.form()) {
                    case PLAIN -> list(keys, this::expr);
                    case ALL -> engine == Engine.DORIS_LITE && implies(selected, keys) ? "ALL" : list(keys, this::expr);
                    case ORDINALS ->
                        list(keys, key -> {
                            int position = selected.indexOf(new Expr.Key(key));
                            return position < 0 || engine == Engine.H2 ? expr(key) : Integer.toString(position + 1);
                        });
                    case ROLLUP, CUBE -> grouping.form() + "(" + list(keys, this::expr) + ")";
                    case SETS ->
                        "GROUPING SETS ("
                                + list(grouping.sets(), set -> "(" + list(set, key -> expr(keys.get(key))) + ")") + ")";
                };
    }

    /** Whether a select list holds all the keys, and besides them only aggregates. */
    private static boolean implies(List<Expr> selected, List<Expr> keys) {
        return selected.stream().allMatch(value -> value instanceof Expr.Key || value instanceof Expr.Aggregate)
                && keys.stream().map(Expr.Key::new).allMatch(selected::contains);
    }

    private String order(List<Query.SortKey> keys) {
        return keys.isEmpty()
                ? ""
                : " ORDER BY " + list(keys, key -> (expr(key.value()) + " " + key.direction()).strip());
    }

    private String conditions(String keyword, List<Expr> conditions) {
        return conditions.isEmpty()
                ? ""
                : conditions.stream().map(this::expr).collect(Collectors.joining(" AND ", keyword, ""));
    }

    private String relation(Relation relation) {
        if (relation instanceof Relation.Stored stored) {
            return stored.name() + (stored.partition() == null ? "" : " PARTITION (" + stored.partition() + ")") + " "
                    + stored.alias();
        }
        if (relation instanceof Relation.Numbers numbers) {
            return engine == Engine.DORIS_LITE
                    ? "numbers('number' = '" + numbers.count() + "') " + numbers.alias()
                    : H2Equivalents.numbers(numbers);
        }
        if (relation instanceof Relation.Derived derived) {
            return "(" + query(derived.query()) + ") " + derived.alias();
        }
        if (relation instanceof Relation.View view) {
            return engine == Engine.DORIS_LITE
                    ? view.name() + " " + view.alias()
                    : relation(H2Equivalents.inPlace(view.definition().get(), view.alias()));
        }
        if (relation instanceof Relation.Common named) {
            if (engine == Engine.H2) {
                return relation(H2Equivalents.inPlace(named.query(), named.alias()));
            }
            // Under WITH RECURSIVE, DuckDB takes every union for a recursive one, which it cannot sort.
            String rows =
                    engine == Engine.DUCKDB ? "SELECT * FROM (" + query(named.query()) + ")" : query(named.query());
            common.putIfAbsent(named.name(), named.name() + " AS (" + rows + ")");
            return named.name() + " " + named.alias();
        }
        if (relation instanceof Relation.Recursive named) {
            Query.SetOperation union = named.query();
            String definition = named.name() + " (" + list(union.items(), Query.Item::name) + ") AS ("
                    + query(union.left()) + " " + union.operator() + " " + query(union.right()) + ")";
            recursive = true;
            common.putIfAbsent(named.name(), definition);
            return (engine == Engine.H2 ? H2Equivalents.recursive(named) : named.name()) + " " + named.alias();
        }
        if (relation instanceof Relation.Lateral lateral) {
            return "LATERAL (" + query(lateral.query()) + ") " + lateral.alias();
        }
        if (relation instanceof Relation.TableFunction function) {
            return expr(function.call()) + " " + function.alias() + " (c0)";
        }
        if (relation instanceof Relation.Pivot pivot) {
            return pivot(pivot) + " " + pivot.alias();
        }
        if (relation instanceof Relation.Unpivot unpivot) {
            return unpivot(unpivot) + " " + unpivot.alias();
        }
        return relation instanceof Relation.Asof asof ? asof(asof) : join((Relation.Join) relation);
    }

    private String pivot(Relation.Pivot pivot) {
        String rows = "(" + query(pivot.query()) + ") pivoted";
        return engine == Engine.H2
                ? H2Equivalents.pivot(pivot, rows)
                : rows + " PIVOT (" + pivot.aggregate() + "(c2) FOR c1 IN ("
                        + list(pivot.labels(), label -> label + " AS p" + label) + "))";
    }

    private String unpivot(Relation.Unpivot unpivot) {
        String rows = "(" + query(unpivot.query()) + ") unpivoted";
        return engine == Engine.H2
                ? H2Equivalents.unpivot(unpivot, rows)
                : rows + " UNPIVOT " + (unpivot.keepsNulls() ? "INCLUDE NULLS " : "") + "(cell FOR label IN (c1, c2))";
    }

    private String asof(Relation.Asof asof) {
        String left = relation(asof.left());
        String right = relation(asof.right());
        List<String> conditions = new ArrayList<>();
        for (Expr probe : asof.probes()) {
            conditions.add(expr(probe) + (conditions.isEmpty() ? " " + asof.comparison() + " " : " = ")
                    + asof.right().alias() + ".c" + conditions.size());
        }
        if (engine == Engine.H2) {
            return left + H2Equivalents.asof(asof, right, conditions);
        }
        String join = left + (asof.inner() ? " ASOF INNER JOIN " : " ASOF LEFT JOIN ") + right;
        if (engine == Engine.DUCKDB) {
            return join + " ON " + String.join(" AND ", conditions);
        }
        String match = join + " MATCH_CONDITION (" + conditions.remove(0) + ")";
        return conditions.isEmpty() ? match : match + " ON " + String.join(" AND ", conditions);
    }

    private String join(Relation.Join join) {
        String kind = join.kind().name().replace('_', ' ');
        // DuckDB's semi and anti joins always keep the left side.
        boolean swapped = engine == Engine.DUCKDB && kind.startsWith("RIGHT ");
        Relation left = swapped ? join.right() : join.left();
        Relation right = swapped ? join.left() : join.right();
        return relation(left) + " "
                + (engine == Engine.DUCKDB ? kind.substring(kind.indexOf(' ') + 1) : kind) + " JOIN "
                + (right instanceof Relation.Join || right instanceof Relation.Asof
                        ? "(" + relation(right) + ")"
                        : relation(right))
                + (join.using() == null ? conditions(" ON ", join.on()) : " USING (" + join.using() + ")");
    }

    private String expr(Expr expr) {
        if (expr instanceof Expr.Column column) {
            return column.table() + "." + column.name();
        }
        if (expr instanceof Expr.Literal literal) {
            return literal(literal);
        }
        if (expr instanceof Expr.Word word) {
            return word.text();
        }
        if (expr instanceof Expr.Call call) {
            return call(call, false, "");
        }
        if (expr instanceof Expr.Aggregate aggregate) {
            String filter = aggregate.filter() == null ? "" : " FILTER (WHERE " + expr(aggregate.filter()) + ")";
            return call(aggregate.call(), aggregate.distinct(), filter);
        }
        if (expr instanceof Expr.Window window) {
            String partition =
                    window.partition().isEmpty() ? "" : "PARTITION BY " + list(window.partition(), this::expr);
            String over = partition + order(window.order()) + " " + window.frame();
            return call(window.call(), false, " OVER (" + over.strip() + ")");
        }
        if (expr instanceof Expr.Key key) {
            return expr(engine == Engine.H2 ? H2Equivalents.of(key) : key.value());
        }
        if (expr instanceof Expr.RolledUp rolledUp) {
            return "grouping(" + expr(rolledUp.key()) + ")";
        }
        Expr.Subquery subquery = (Expr.Subquery) expr;
        if (engine != Engine.DORIS_LITE && subquery.operands().size() > 1) {
            return expr(H2Equivalents.byExists(subquery));
        }
        String rows = "(" + query(subquery.query()) + ")";
        if (subquery.test().isEmpty()) {
            return rows;
        }
        String operands = list(subquery.operands(), this::expr);
        return "("
                + ((subquery.operands().size() > 1 ? "(" + operands + ")" : operands) + " " + subquery.test()).strip()
                + " " + rows + ")";
    }

    private String call(Expr.Call call, boolean distinct, String suffix) {
        List<String> arguments = call.arguments().stream().map(this::expr).toList();
        return PLACEHOLDER
                .matcher(call.operator().spelling(engine))
                .replaceAll(match -> Matcher.quoteReplacement(
                        switch (match.group(1)) {
                            case "s" -> Integer.toString(call.type().scale());
                            case "d" -> distinct ? "DISTINCT " : "";
                            case "o" -> suffix;
                            default -> arguments.get(Integer.parseInt(match.group(1)));
                        }));
    }

    private String literal(Expr.Literal literal) {
        String text = literal.text();
        boolean doris = engine == Engine.DORIS_LITE;
        if (text == null) {
            return "CAST(NULL AS " + typeName(literal.type()) + ")";
        }
        if (doris && (literal.quoted() || literal.kind() == Kind.TEXT)) {
            return Sql.quoteForDoris(text);
        }
        return switch (literal.kind()) {
            case TEXT -> Sql.quote(text);
            case DATE -> "DATE '" + text + "'";
            case DATETIME -> "TIMESTAMP '" + text + "'";
            case DOUBLE, APPROXIMATE -> "CAST(" + text + " AS DOUBLE)";
            default -> text;
        };
    }

    private String typeName(Type type) {
        return switch (type.kind()) {
            case INTEGER -> "INT";
            case DECIMAL -> "DECIMAL(" + (type.digits() + type.scale()) + "," + type.scale() + ")";
            case APPROXIMATE -> "DOUBLE";
            case TEXT -> "VARCHAR";
            case DATETIME -> engine == Engine.H2 ? "TIMESTAMP" : "DATETIME";
            default -> type.kind().name();
        };
    }

    private static <T> String list(List<T> elements, Function<T, String> spelling) {
        return elements.stream().map(spelling).collect(Collectors.joining(", "));
    }
}
