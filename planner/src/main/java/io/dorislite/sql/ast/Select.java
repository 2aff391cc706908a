package io.dorislite.sql.ast;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One SELECT block. {@code windows} holds the definitions of the WINDOW clause, by lower-case name. */
public record Select(
        List<Hint> hints,
        boolean distinct,
        List<Item> items,
        @Nullable Relation from,
        @Nullable Expression where,
        @Nullable GroupBy groupBy,
        @Nullable Expression having,
        Map<String, Window> windows,
        @Nullable Expression qualify)
        implements QueryBody {

    public static Select of(List<Item> items, @Nullable Relation from, @Nullable Expression where) {
        return new Select(List.of(), false, items, from, where, null, null, Map.of(), null);
    }

    public sealed interface Item {}

    /** {@code *} or {@code [database.]table.*}, without the columns named in EXCEPT, and with the values of REPLACE in place of the columns that their aliases name. */
    public record Star(List<String> qualifier, List<String> except, List<Output> replaced, Position position)
            implements Item {
        public Star(List<String> qualifier, List<String> except, Position position) {
            this(qualifier, except, List.of(), position);
        }
    }

    /** A selected expression. Its source text names the result column if there is no alias and the expression is not a column. */
    public record Output(Expression expression, @Nullable String alias, String text) implements Item {
        /** The result column's name. */
        public String label() {
            if (alias != null) {
                return alias;
            }
            return expression instanceof Expression.ColumnName column ? column.name() : text;
        }
    }

    /**
     * The grouping sets. The parser has expanded ROLLUP, CUBE and GROUPING SETS, and added any plain keys beside them to
     * every set. A plain GROUP BY is a single set.
     *
     * @param all whether this is GROUP BY ALL, whose one set is empty until the binder takes its keys from the select list
     */
    public record GroupBy(List<List<Expression>> sets, boolean all) {
        public static final GroupBy ALL = new GroupBy(List.of(List.of()), true);
    }

    /**
     * An optimizer hint, with its name in upper case. Each argument of USE_MV and NO_USE_MV is a dotted name split into its
     * parts, of which the last may be {@code *}. Each argument of SET_VAR is a name and a value. The arguments of other hints
     * are dropped.
     */
    public record Hint(String name, List<List<String>> arguments) {
        public static final String SET_VAR = "SET_VAR";
        public static final String USE_MV = "USE_MV";
        public static final String NO_USE_MV = "NO_USE_MV";
    }
}
