package io.dorislite.sql.ast;

import io.dorislite.catalog.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The column names, table names and hints that occur anywhere in a query, subqueries included. No name is resolved. */
public final class ReferencedNames {
    private final Set<String> columns = new HashSet<>();
    private final List<TableName> tables = new ArrayList<>();
    private final List<Select.Hint> hints = new ArrayList<>();
    private final List<Relation> relations = new ArrayList<>();
    private final Set<String> cteNames = new HashSet<>();
    private final Set<String> functions = new HashSet<>();
    private boolean star;

    private ReferencedNames() {}

    public static ReferencedNames of(Query query) {
        ReferencedNames referenced = new ReferencedNames();
        referenced.body(query);
        return referenced;
    }

    public static ReferencedNames of(Expression expression) {
        ReferencedNames referenced = new ReferencedNames();
        referenced.expression(expression);
        return referenced;
    }

    /** The names that may refer to columns, in lower case. */
    public Set<String> columns() {
        return columns;
    }

    /**
     * Whether the query may read columns that it does not name, through {@code *}, NATURAL JOIN or a table function's column
     * list.
     */
    public boolean hasStar() {
        return star;
    }

    /** The table names in FROM clauses, including those that refer to CTEs. */
    public List<TableName> tables() {
        return tables;
    }

    public Set<String> functions() {
        return functions;
    }

    public List<Select.Hint> hints() {
        return hints;
    }

    /** Every item of every FROM clause, including the joins themselves. */
    public List<Relation> relations() {
        return relations;
    }

    /** Whether any WITH clause in the query defines a CTE of this name. */
    public boolean isCte(TableName name) {
        return name.database() == null && cteNames.contains(Names.fold(name.name()));
    }

    private void body(QueryBody body) {
        if (body instanceof Query query) {
            for (Query.NamedQuery cte : query.with()) {
                cteNames.add(Names.fold(cte.name()));
                body(cte.query());
            }
            body(query.body());
            query.orderBy().forEach(item -> expression(item.expression()));
        } else if (body instanceof Select select) {
            select(select);
        } else if (body instanceof QueryBody.Values values) {
            values.rows().forEach(row -> row.forEach(this::expression));
        } else if (body instanceof QueryBody.SetOperation operation) {
            operation.inputs().forEach(this::body);
        }
    }

    private void select(Select select) {
        hints.addAll(select.hints());
        for (Select.Item item : select.items()) {
            if (item instanceof Select.Output output) {
                expression(output.expression());
            } else {
                star = true;
                ((Select.Star) item).replaced().forEach(output -> expression(output.expression()));
            }
        }
        relation(select.from());
        expression(select.where());
        if (select.groupBy() != null) {
            select.groupBy().sets().forEach(set -> set.forEach(this::expression));
        }
        expression(select.having());
        select.windows().values().forEach(window -> window.expressions().forEach(this::expression));
        expression(select.qualify());
    }

    private void relation(@Nullable Relation relation) {
        if (relation != null) {
            relations.add(relation);
        }
        if (relation instanceof Relation.Named named) {
            tables.add(named.name());
        } else if (relation instanceof Relation.Derived derived) {
            body(derived.query());
        } else if (relation instanceof Relation.Lateral lateral) {
            relation(lateral.derived());
        } else if (relation instanceof Relation.Generator generator) {
            generator.arguments().forEach(this::expression);
        } else if (relation instanceof Relation.TableFunction function) {
            star |= !function.columns().isEmpty();
        } else if (relation instanceof Relation.LateralView view) {
            relation(view.left());
            view.arguments().forEach(this::expression);
        } else if (relation instanceof Relation.Join join) {
            relation(join.left());
            relation(join.right());
            expression(join.match());
            expression(join.on());
            join.using().forEach(this::column);
            star |= join.natural();
        }
    }

    private void expression(@Nullable Expression expression) {
        if (expression == null) {
            return;
        }
        if (expression instanceof Expression.ColumnName column) {
            column(column.name());
            column.qualifier().forEach(this::column); // In v.a, v may be a column and a its member.

        } else if (expression instanceof Expression.Call call) {
            functions.add(call.name());
        } else if (expression instanceof Expression.Subquery subquery) {
            body(subquery.query());
        }
        for (Expression child : expression.children()) {
            expression(child);
        }
    }

    private void column(String name) {
        columns.add(Names.fold(name));
    }
}
