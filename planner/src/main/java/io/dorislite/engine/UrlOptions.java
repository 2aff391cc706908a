package io.dorislite.engine;

import io.dorislite.catalog.Names;
import io.dorislite.command.Settings;
import io.dorislite.command.Variables;
import io.dorislite.commit.Recycler;
import io.dorislite.database.DatabaseOptions;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.s3.S3Settings;
import io.dorislite.schedule.Workers;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parsed options of a URL; null means not given. The limits, the zone and read-only are per connection, the rest per database. */
record UrlOptions(
        @Nullable Long memoryLimit,
        @Nullable Integer threads,
        @Nullable Boolean tiering,
        @Nullable Long cacheLimit,
        @Nullable Duration recycleTime,
        @Nullable Instant clock,
        @Nullable Boolean autoViews,
        @Nullable Boolean jmx,
        @Nullable PublicationAddress publish,
        @Nullable Duration retention,
        Map<String, String> s3,
        Map<String, String> limits,
        ZoneId zone,
        boolean readOnly) {

    private static final String RECYCLE_TIME = "catalog_trash_expire_second";

    private static final String RETENTION = "publish_retention_seconds";

    /** An in-memory database's recycle bin may use at most the memory limit divided by this. */
    private static final int RECYCLE_BIN_DIVISOR = 4;

    /** The names that an error lists. The driver handles the last two itself, so they never arrive here. */
    private static final List<String> NAMES = List.of(
            "memory_limit",
            "threads",
            "tiering",
            "cache_limit",
            RECYCLE_TIME,
            "clock",
            "auto_views",
            "jmx",
            "publish",
            RETENTION,
            "query_timeout",
            "insert_timeout",
            "exec_mem_limit",
            "slow_query_millis",
            "time_zone",
            "read_only",
            "share",
            "lock_wait");

    private static final Pattern TIME =
            Pattern.compile("([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ]([0-9:.]+)(Z|[+-][0-9:]+)?)?");

    static UrlOptions of(Map<String, String> given) {
        Long memoryLimit = null;
        Integer threads = null;
        String clock = null;
        ZoneId zone = ZoneId.systemDefault();
        boolean readOnly = false;
        Boolean tiering = null;
        Boolean autoViews = null;
        Boolean jmx = null;
        Map<String, String> limits = new HashMap<>();
        Long cacheLimit = null;
        Duration recycleTime = null;
        String publish = null;
        Duration retention = null;
        Map<String, String> s3 = new HashMap<>();
        for (Map.Entry<String, String> option : given.entrySet()) {
            String value = option.getValue().strip();
            switch (Names.fold(option.getKey())) {
                case "memory_limit" -> memoryLimit = Settings.bytes("memory_limit", value);
                case "tiering" -> tiering = Settings.truth("tiering", value);
                case "cache_limit" -> cacheLimit = Settings.bytes("cache_limit", value);
                case RECYCLE_TIME ->
                    recycleTime = Duration.ofSeconds(Settings.integer(RECYCLE_TIME, value, 0, Integer.MAX_VALUE));
                case "threads" -> threads = Settings.integer("threads", value, 1, Variables.MAX_THREADS);
                case "auto_views" -> autoViews = Settings.truth("auto_views", value);
                case "jmx" -> jmx = Settings.truth("jmx", value);
                case "query_timeout", "insert_timeout", "exec_mem_limit", "slow_query_millis" ->
                    limits.put(Names.fold(option.getKey()), value);
                case "publish" -> publish = value;
                case RETENTION ->
                    retention = Duration.ofSeconds(Settings.integer(RETENTION, value, 1, Integer.MAX_VALUE));
                case "clock" -> clock = value;
                case "time_zone" -> zone = Settings.zone(value);
                case "read_only" -> readOnly = Settings.truth("read_only", value);
                default -> s3.put(s3Option(option.getKey()), value);
            }
        }
        if (retention != null && publish == null) {
            throw ErrorCode.CANNOT_OPEN.exception("The option " + RETENTION + " needs the option publish");
        }
        Variables.initial(zone).withDefaults(limits); // A bad value is refused before the database is opened.
        return new UrlOptions(
                memoryLimit,
                threads,
                tiering,
                cacheLimit,
                recycleTime,
                clock == null ? null : instant(clock, zone),
                autoViews,
                jmx,
                publish == null ? null : PublicationAddress.of(publish, Map.copyOf(s3)),
                retention,
                Map.copyOf(s3),
                Map.copyOf(limits),
                zone,
                readOnly);
    }

    /** Returns the name of an option that says how to reach a publication in S3. Any other name is unknown. */
    private static String s3Option(String name) {
        String folded = Names.fold(name);
        if (!S3Settings.isUrlOption(folded)) {
            throw ErrorCode.CANNOT_OPEN.exception("Unknown option `" + name + "` (the options are "
                    + String.join(", ", NAMES) + ")" + NameSuggestion.didYouMean(name, NAMES));
        }
        return folded;
    }

    /** Throws if S3's options are given though nothing uses them, since statements and resources do not. */
    void requireUsed(@Nullable PublicationAddress address) {
        if (!s3.equals(address == null ? Map.of() : address.connection())) {
            throw ErrorCode.CANNOT_OPEN.exception("The option " + Collections.min(s3.keySet())
                    + " applies only to a URL that publishes to S3, or is a replica of what is there");
        }
    }

    /** Parses a date with an optional time, which is read in {@code zone} unless it ends with an offset. */
    private static Instant instant(String text, ZoneId zone) {
        Matcher parts = TIME.matcher(text);
        try {
            if (parts.matches()) {
                return LocalDateTime.parse(parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00:00"))
                        .atZone(parts.group(3) == null ? zone : ZoneId.of(parts.group(3)))
                        .toInstant();
            }
        } catch (DateTimeException noSuchTime) {
            // The error below covers this case too.
        }
        throw ErrorCode.INVALID_ARGUMENT.exception(
                "clock must be a time such as 2024-06-01, 2024-06-01 12:00:00 or 2024-06-01T12:00:00Z, but is '" + text
                        + "'");
    }

    DatabaseOptions storage(boolean inMemory, Workers workers) {
        DatabaseOptions defaults = DatabaseOptions.defaults();
        long memory = Objects.requireNonNullElse(memoryLimit, defaults.memoryLimit());
        return new DatabaseOptions(
                memory,
                Objects.requireNonNullElse(tiering, defaults.tiering()),
                Objects.requireNonNullElse(cacheLimit, defaults.cacheLimit()),
                clock == null ? defaults.clock() : InstantSource.fixed(clock),
                new Recycler.Policy(
                        Objects.requireNonNullElse(recycleTime, Duration.ofDays(1)),
                        inMemory ? memory / RECYCLE_BIN_DIVISOR : Long.MAX_VALUE),
                workers);
    }
}
