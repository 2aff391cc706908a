package io.dorislite.spark;

import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.lease.LeaseClient;
import io.dorislite.meta.DatabaseUrl;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** What the connector needs of Spark's driver: the session's settings, the query that is being planned, and its leases. */
final class SparkDriver {
    private static final Map<DatabaseUrl, LeaseKeeper> KEEPERS = new ConcurrentHashMap<>();

    private SparkDriver() {}

    private static SparkContext context() {
        return SparkSession.active().sparkContext();
    }

    static ZoneId zone() {
        return DateTimeUtils.getZoneId(SparkSession.active().conf().get("spark.sql.session.timeZone"));
    }

    /** Returns the options that Spark's session has for a catalog. */
    static Map<String, String> optionsOf(String catalog) {
        String prefix = "spark.sql.catalog." + catalog + ".";
        Map<String, String> options = new HashMap<>();
        CollectionConverters.asJava(SparkSession.active().conf().getAll()).forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                options.put(name.substring(prefix.length()), value);
            }
        });
        return options;
    }

    static int parallelism() {
        return context().defaultParallelism();
    }

    /** Runs work on a new connection, which is in the time zone of Spark's session. */
    static <T> T call(Holder holder, Function<HolderConnection, T> work) {
        keeper(holder);
        try (HolderConnection connection = new HolderConnection(holder, zone(), new Cancellation())) {
            return work.apply(connection);
        }
    }

    static void execute(Holder holder, String sql) {
        call(holder, connection -> connection.execute(sql));
    }

    /** Returns the application's keeper of leases for a database and a user. */
    static LeaseKeeper keeper(Holder holder) {
        return KEEPERS.computeIfAbsent(holder.url(), url -> {
            SparkContext spark = context();
            if (!url.isServer() && !spark.isLocal()) {
                throw ErrorCode.CANNOT_OPEN.exception("Executors in other processes cannot reach " + holder
                        + "; start a server on the database, and give its URL");
            }
            LeaseKeeper keeper = new LeaseKeeper(holder);
            spark.addSparkListener(new SparkListener() {
                @Override
                public void onApplicationEnd(SparkListenerApplicationEnd end) {
                    KEEPERS.remove(url);
                    keeper.close();
                }
            });
            return keeper;
        });
    }

    /** Returns the lease for a scan that Spark is planning. */
    static LeaseKeeper.Held leaseForScan(Holder holder, LeaseClient leases) {
        return keeper(holder).ofScan(leases, holder.options().get("snapshot"), query(), execution());
    }

    /** Returns the oldest lease of the query that Spark is planning, or null if that has no scan of the database. */
    static LeaseKeeper.@Nullable Held leaseOfScans(Holder holder) {
        return keeper(holder).oldestOf(query(), execution());
    }

    /** Spark's API does not say which scans belong to one query, but its optimizer builds them all under one tracker. */
    private static Object query() {
        Option<QueryPlanningTracker> tracker = QueryPlanningTracker.get();
        return tracker.isDefined() ? tracker.get() : new Object();
    }

    /** The writes of a DataFrame reuse its tracker, each in a new execution. */
    private static @Nullable String execution() {
        return context().getLocalProperty("spark.sql.execution.id");
    }
}
