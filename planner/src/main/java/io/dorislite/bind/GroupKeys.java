package io.dorislite.bind;

import io.dorislite.bind.coerce.TypeResolver;
import io.dorislite.plan.Rex;
import io.dorislite.sql.ast.Expression;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.rex.RexNode;

/**
 * The distinct keys of a GROUP BY clause, and the grouping sets that they form.
 *
 * <p>Keys are distinguished by their syntax as well as by their value. In {@code ROLLUP(k, CAST(k AS BIGINT))} the two keys
 * are equal in every input row, but one is NULL in a subtotal where the other is not.
 */
final class GroupKeys {
    private record Key(RexNode bound, Object syntax) {}

    private final List<Key> keys = new ArrayList<>();
    private final Map<Key, Integer> places = new HashMap<>();
    private final List<BitSet> sets = new ArrayList<>();
    /** The keys by the identity of their syntax nodes. A literal or a subquery can match a key only by identity. */
    private final IdentityHashMap<Expression, Integer> bySource = new IdentityHashMap<>();

    void startSet() {
        sets.add(new BitSet());
    }

    void add(Expression source, Supplier<RexNode> binding) {
        int index = bySource.computeIfAbsent(source, unused -> {
            Key key = new Key(Rex.bare(TypeResolver.requireKey(binding.get(), "grouped by")), syntaxOf(source));
            return places.computeIfAbsent(key, absent -> {
                keys.add(key);
                return keys.size() - 1;
            });
        });
        sets.get(sets.size() - 1).set(index);
    }

    List<RexNode> keys() {
        return keys.stream().map(Key::bound).toList();
    }

    /** The grouping sets, as sets of key indexes. Without GROUP BY, there is one empty set. */
    List<BitSet> sets() {
        return sets.isEmpty() ? List.of(new BitSet()) : sets;
    }

    boolean contains(RexNode expression) {
        return keys().contains(Rex.bare(expression));
    }

    int indexOf(Expression source, RexNode bound) {
        Integer known = bySource.get(source);
        if (known != null) {
            return known;
        }
        if (keys.isEmpty() || source instanceof Expression.Literal || source instanceof Expression.Parameter) {
            return -1;
        }
        RexNode plain = Rex.bare(ExpressionBinder.withoutKeyMarks(bound));
        int computingIt = keys().indexOf(plain);
        if (computingIt < 0 || (sets.size() == 1 && Rex.valueOf(plain) == null)) {
            return computingIt;
        }
        return places.getOrDefault(new Key(plain, syntaxOf(source)), -1);
    }

    /** A value that is equal for expressions with the same operators and literals. It ignores positions and column names. */
    static Object syntaxOf(Expression expression) {
        Object detail = "";
        if (expression instanceof Expression.Call call) {
            detail = call.name();
        } else if (expression instanceof Expression.Cast cast) {
            detail = cast.type();
        } else if (expression instanceof Expression.Comparison comparison) {
            detail = comparison.comparator();
        } else if (expression instanceof Expression.Literal literal) {
            detail = literal.value();
        }
        return List.of(
                expression.getClass(),
                detail,
                expression.children().stream().map(GroupKeys::syntaxOf).toList());
    }
}
