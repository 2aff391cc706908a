package io.dorislite.optimize.cache;

import io.dorislite.access.Rights;
import io.dorislite.type.value.Value;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An LRU cache of the plans of short queries, keyed by query template. Results are never cached. A long query is always planned with
 * its own constants, which gives the best plan. Thread-safe.
 */
public final class PlanCache {
    /** A query that reads up to this many rows counts as short. Reading them takes about as long as planning does in a cold JVM. */
    private static final long SHORT_ROWS = 200_000;
    /** A plan's choices of views and join order are made again once its input has grown by this factor. */
    private static final int MAX_GROWTH = 4;

    private static final long ALWAYS_SMALL_ROWS = 10_000;
    private static final int MAX_TEMPLATES = 512;
    private static final int MAX_PLANS_PER_TEMPLATE = 4;
    private static final int MAX_FAILURES = 3;

    /**
     * Everything on which a plan depends, except the template's constants and the tables' rows.
     *
     * @param parameters the statement's parameters, with null for each that is one of the template's constants
     * @param schema an object that is replaced whenever the schema changes
     * @param rights the user's newest rights, which the schema of an older snapshot does not reflect
     */
    public record Key(
            List<String> text,
            List<@Nullable Value> parameters,
            Object schema,
            String database,
            ZoneId zone,
            boolean rewrite,
            Rights rights) {
        // The generated equals and hashCode of a record are slow until the JIT compiler has inlined them.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key
                    && text.equals(key.text)
                    && parameters.equals(key.parameters)
                    && schema.equals(key.schema)
                    && database.equals(key.database)
                    && zone.equals(key.zone)
                    && rewrite == key.rewrite
                    && rights.equals(key.rights);
        }

        @Override
        public int hashCode() {
            return (text.hashCode() * 31 + parameters.hashCode()) * 31 + schema.hashCode() + rights.hashCode();
        }
    }

    /** The reusable plans of one template, and a count of the failed attempts to make one. */
    public static final class Plans {
        private volatile List<ReusablePlan> newestFirst = List.of();
        private final AtomicInteger failures = new AtomicInteger();

        public List<ReusablePlan> all() {
            return newestFirst;
        }

        public synchronized void add(ReusablePlan plan) {
            newestFirst = Stream.concat(Stream.of(plan), newestFirst.stream())
                    .limit(MAX_PLANS_PER_TEMPLATE)
                    .toList();
        }

        public boolean isWorthTrying() {
            return failures.get() < MAX_FAILURES;
        }

        public void countFailure() {
            failures.incrementAndGet();
        }
    }

    private final Map<Key, Plans> templates = new LinkedHashMap<>(16, 0.75f, true);

    public static boolean isShort(long rowsToRead) {
        return rowsToRead <= SHORT_ROWS;
    }

    static boolean staysShort(long rowsToRead, long plannedRows) {
        return isShort(rowsToRead) && rowsToRead <= ALWAYS_SMALL_ROWS + MAX_GROWTH * plannedRows;
    }

    public synchronized @Nullable Plans find(Key key) {
        return templates.get(key);
    }

    /** Records that a template was seen in a short query, so that its next execution makes a reusable plan. */
    public synchronized void admit(Key key) {
        templates.putIfAbsent(key, new Plans());
        if (templates.size() > MAX_TEMPLATES) {
            templates.remove(templates.keySet().iterator().next());
        }
    }
}
