package io.dorislite.bind;

import io.dorislite.bind.name.OutputColumn;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Column;
import io.dorislite.function.nested.FlattenedPaths;
import io.dorislite.plan.Rex;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.VariantSchema;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stored column, or a path into a document column, that an expression reads. The binder uses it to find the declared type
 * and the inverted indexes that apply to the expression.
 *
 * @param keys the path's keys; empty for the column itself
 */
record StoredPath(OutputColumn.Origin origin, List<String> keys) {
    /**
     * Returns the column and keys of an expression such as {@code v['a']['b']}, or null unless it is a stored column followed by any number
     * of constant string keys.
     */
    static @Nullable StoredPath of(Expression expression, ExpressionBinder names) {
        if (expression instanceof Expression.ColumnName name) {
            OutputColumn.Origin column = names.storedColumn(name);
            Expression.ColumnName owner = ownerOf(name);
            if (column != null || owner == null) {
                return column == null ? null : new StoredPath(column, List.of());
            }
            return member(of(owner, names), name.name());
        }
        String key = constantKey(expression);
        return key == null ? null : member(of(expression.children().get(0), names), key);
    }

    /** The key of {@code owner['key']}, or null for any other expression. */
    static @Nullable String constantKey(Expression expression) {
        return expression instanceof Expression.Call call
                        && call.name().equals("element_at")
                        && call.arguments().size() == 2
                        && call.arguments().get(1) instanceof Expression.Literal key
                        && key.value().type().isString()
                ? key.value().asString()
                : null;
    }

    /** The name without its last part, such as {@code v.a} for {@code v.a.b}, or null if it has only one part. */
    static Expression.@Nullable ColumnName ownerOf(Expression.ColumnName name) {
        int last = name.qualifier().size() - 1;
        return last < 0
                ? null
                : new Expression.ColumnName(
                        name.qualifier().subList(0, last), name.qualifier().get(last), name.position());
    }

    private static @Nullable StoredPath member(@Nullable StoredPath owner, String key) {
        return owner == null || !owner.column().type().isDocument()
                ? null
                : new StoredPath(owner.origin, Rex.concat(owner.keys, List.of(key)));
    }

    Column column() {
        return origin.column();
    }

    /** Whether a key also applies to each element of an array, which the column's table decides. */
    boolean flattensArrays(Catalog catalog) {
        return catalog.findTable(origin.database(), origin.table())
                .filter(table -> "true".equals(table.definition().properties().get(FlattenedPaths.PROPERTY)))
                .isPresent();
    }

    String dotted() {
        return String.join(".", keys);
    }

    /** The type that the column's {@code VARIANT<...>} gives this path, if any. */
    @Nullable
    DataType declaredType() {
        VariantSchema schema = keys.isEmpty() ? null : Parser.variantSchema(column());
        return schema == null ? null : schema.typeOf(dotted());
    }
}
