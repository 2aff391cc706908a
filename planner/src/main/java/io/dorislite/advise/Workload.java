package io.dorislite.advise;

import io.dorislite.access.Rights;
import io.dorislite.sql.template.QueryTemplate;
import io.dorislite.type.Bytes;
import io.dorislite.type.value.Value;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An in-memory record of one database's recent queries and their running times. Queries that differ only in constants are of one
 * <em>kind</em>. The kind that ran least recently is evicted first. Thread-safe.
 */
public final class Workload {
    private static final int MAX_KINDS = 500;

    /**
     * How many executions are kept of queries that differ only in constants. Several show which constants change, and on what boundaries
     * time ranges fall.
     */
    private static final int MAX_RUNS_OF_A_KIND = 3;

    /** A query is not recorded if its text and parameters together are longer than this. */
    private static final int MAX_LENGTH = 16_384;

    /** One execution of a query, with everything that is needed to bind the query again, row policies included. */
    public record Run(String sql, List<Value> parameters, String database, ZoneId zone, Rights rights) {
        /** Most runs differ in their text or parameters, which spares them the slow generated {@code equals}. */
        private boolean repeats(Run other) {
            return sql.equals(other.sql) && parameters.equals(other.parameters) && equals(other);
        }

        private long length() {
            long length = sql.length();
            for (Value parameter : parameters) {
                length += Long.BYTES + (parameter.payload() instanceof Bytes bytes ? bytes.array().length : 0);
            }
            return length;
        }
    }

    /** The totals of one kind of query. {@code runs} are its latest distinct executions, oldest first. */
    record Kind(List<Run> runs, long count, long nanos) {
        private Kind plus(Kind later) {
            List<Run> latest = new ArrayList<>(runs);
            later.runs.forEach(run -> latest.removeIf(run::repeats));
            latest.addAll(later.runs);
            if (latest.size() > MAX_RUNS_OF_A_KIND) {
                latest.remove(0);
            }
            return new Kind(latest, count + later.count, nanos + later.nanos);
        }
    }

    /**
     * Identifies queries that differ only in constants. Its {@code equals} and {@code hashCode} are written by hand, because those
     * generated for a record are slow until the JIT compiler has inlined them.
     */
    record Key(List<String> text, String database, ZoneId zone) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key
                    && text.equals(key.text)
                    && database.equals(key.database)
                    && zone.equals(key.zone);
        }

        @Override
        public int hashCode() {
            return text.hashCode();
        }
    }

    private final Map<Key, Kind> kinds = new LinkedHashMap<>(16, 0.75f, true);

    /**
     * Wraps a query's result, and records the query when the result is closed. The time runs from {@code startNanos}, when planning
     * began, and excludes what the reader spends between batches.
     */
    public BatchStream timed(BatchStream rows, Run run, @Nullable QueryTemplate template, long startNanos) {
        if (run.length() > MAX_LENGTH) {
            return rows;
        }
        Key key = new Key(template == null ? List.of(run.sql) : template.text(), run.database, run.zone);
        return new BatchStream() {
            private long nanos = System.nanoTime() - startNanos;

            @Override
            public @Nullable Batch next() {
                long start = System.nanoTime();
                try {
                    return rows.next();
                } finally {
                    nanos += System.nanoTime() - start;
                }
            }

            @Override
            public void close() {
                rows.close();
                add(key, new Kind(List.of(run), 1, nanos));
            }
        };
    }

    private synchronized void add(Key key, Kind ran) {
        kinds.merge(key, ran, Kind::plus);
        if (kinds.size() > MAX_KINDS) {
            kinds.remove(kinds.keySet().iterator().next());
        }
    }

    synchronized Map<Key, Kind> kinds() {
        return new LinkedHashMap<>(kinds);
    }

    synchronized boolean isEmpty() {
        return kinds.isEmpty();
    }

    /** The queries that have run since {@link #kinds} gave {@code earlier}. */
    List<Kind> since(Map<Key, Kind> earlier) {
        List<Kind> later = new ArrayList<>();
        kinds().forEach((key, kind) -> {
            Kind old = earlier.get(key);
            // A kind that was evicted meanwhile has started again from nothing.
            if (old == null || old.count > kind.count || old.nanos > kind.nanos) {
                later.add(kind);
            } else if (old.count < kind.count) {
                later.add(new Kind(kind.runs, kind.count - old.count, kind.nanos - old.nanos));
            }
        });
        return later;
    }
}
