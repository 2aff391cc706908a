package io.dorislite.optimize.cache;

import io.dorislite.bind.name.OutputColumn;
import io.dorislite.catalog.Catalog;
import io.dorislite.exec.Operator;
import io.dorislite.type.value.Value;
import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The plans of long queries, each made for its own constants and for one version of the catalog. They serve until the next commit.
 * Planning runs on one thread, so on many cores it would otherwise be a large part of a repeated query's time. Thread-safe.
 */
public final class SnapshotPlans {
    private static final int MAX_PLANS = 128;

    public record Key(
            PlanCache.Key template,
            List<Value> constants,
            @Nullable LimitOffset limitOffset) {}

    /** @param views the index ids of the views that the plan reads */
    public record Plan(List<OutputColumn> columns, Operator root, List<Long> views) {}

    private record Version(Catalog catalog, Map<Key, Plan> plans) {}

    /** The reference is soft because an old catalog may hold rows in memory that nothing else needs. */
    private SoftReference<@Nullable Version> current = new SoftReference<>(null);

    public synchronized @Nullable Plan find(Key key, Catalog catalog) {
        Version version = versionOf(catalog);
        return version == null ? null : version.plans.get(key);
    }

    public synchronized void add(Key key, Catalog catalog, Plan plan) {
        Version version = versionOf(catalog);
        if (version == null) {
            version = new Version(catalog, new LinkedHashMap<>(16, 0.75f, true));
            current = new SoftReference<>(version);
        }
        version.plans.put(key, plan);
        if (version.plans.size() > MAX_PLANS) {
            version.plans.remove(version.plans.keySet().iterator().next());
        }
    }

    /** Drops the plans if they were made for another catalog. */
    @SuppressWarnings("ReferenceEquality") // Each commit makes a new catalog.
    private @Nullable Version versionOf(Catalog catalog) {
        Version version = current.get();
        if (version != null && version.catalog != catalog) {
            current.clear();
            return null;
        }
        return version;
    }
}
