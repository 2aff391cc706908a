package io.dorislite.meta;

import io.dorislite.error.ErrorCode;
import io.dorislite.error.Redaction;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a JDBC URL names: a directory, {@code mem:NAME}, {@code replica:LOCATION} or a server, then {@code ;key=value}s. */
public record DatabaseUrl(String target, Map<String, String> options) {
    /** The name that a connection's metadata gives for the database, by which frameworks know it. */
    public static final String PRODUCT = "doris-lite";

    public static final String PREFIX = "jdbc:" + PRODUCT + ":";

    private static final String MEMORY = "mem:";
    private static final String REPLICA = "replica:";

    /**
     * Prefixes from other drivers' URLs, such as {@code file:} or {@code tcp:}. A single letter is a Windows drive, and is
     * allowed.
     */
    private static final Pattern FOREIGN_START = Pattern.compile("(?i)[a-z][a-z0-9]+:|:memory:|//");

    private static final Pattern QUERY = Pattern.compile("\\?\\w+=");
    private static final Pattern DURATION = Pattern.compile("([0-9]{1,6}) *(ms|s|m|h|)");

    /** Options in the URL take precedence over properties of the same name. */
    public static DatabaseUrl parse(String url, Properties properties) {
        Map<String, String> options = new HashMap<>();
        properties
                .stringPropertyNames()
                .forEach(name -> options.put(name.toLowerCase(Locale.ROOT), properties.getProperty(name)));
        // stringPropertyNames includes the defaults, but leaves out values that are not strings.
        properties.forEach((name, value) -> options.put(name.toString().toLowerCase(Locale.ROOT), value.toString()));
        List<String> parts = List.of(url.substring(PREFIX.length()).split(";", -1));
        if (QUERY.matcher(parts.get(0)).find()) {
            throw ErrorCode.CANNOT_OPEN.exception("A URL's options are written ;key=value, not ?key=value");
        }
        for (String option : parts.subList(1, parts.size())) {
            int equals = option.indexOf('=');
            if (equals > 0) {
                options.put(
                        option.substring(0, equals).strip().toLowerCase(Locale.ROOT),
                        option.substring(equals + 1).strip());
            } else if (!option.isBlank()) {
                throw ErrorCode.CANNOT_OPEN.exception(
                        Redaction.mayHoldSecret(url)
                                ? "An option of the URL is not written key=value; a password with a semicolon must be a connection property"
                                : "The URL's option '" + option + "' is not written key=value");
            }
        }

        return new DatabaseUrl(parts.get(0), Map.copyOf(options));
    }

    public boolean isServer() {
        return target.matches("(?is)https?:.*");
    }

    /** The name after {@code mem:}, or null if the database is not in memory. */
    public @Nullable String memoryName() {
        return target.startsWith(MEMORY) ? target.substring(MEMORY.length()) : null;
    }

    /** The location after {@code replica:}, or null if the database is no replica. */
    public @Nullable String replicaLocation() {
        return target.startsWith(REPLICA) ? target.substring(REPLICA.length()) : null;
    }

    public boolean isDirectory() {
        return !isServer() && memoryName() == null && replicaLocation() == null;
    }

    public Map<String, String> optionsBut(String... names) {
        Map<String, String> rest = new HashMap<>(options);
        rest.keySet().removeAll(Set.of(names));
        return rest;
    }

    public boolean flag(String name) {
        String value = options.getOrDefault(name, "false");
        if (!value.matches("(?i)true|false")) {
            throw ErrorCode.INVALID_ARGUMENT.exception(name + " must be true or false, but is '" + value + "'");
        }
        return Boolean.parseBoolean(value);
    }

    public Duration duration(String name, Duration otherwise) {
        String value = options.get(name);
        return value == null ? otherwise : parseDuration(name, value);
    }

    /** A number with no unit is in seconds. */
    public static Duration parseDuration(String name, String text) {
        Matcher parts = DURATION.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    name + " must be a time such as 500ms, 30s, 5m or 1h, but is '" + text + "'");
        }
        long count = Long.parseLong(parts.group(1));
        return switch (parts.group(2)) {
            case "ms" -> Duration.ofMillis(count);
            case "m" -> Duration.ofMinutes(count);
            case "h" -> Duration.ofHours(count);
            default -> Duration.ofSeconds(count);
        };
    }

    /** The URL with its passwords and keys removed, for metadata and messages. */
    public static String withoutPasswords(String url) {
        return url.replaceAll("(?i);\\s*(\\w*password|s3\\.\\w+_(key|token))\\s*=[^;]*", "");
    }

    public Path directory() {
        if (target.isBlank() || FOREIGN_START.matcher(target).lookingAt()) {
            throw ErrorCode.CANNOT_OPEN.exception("The URL must be " + PREFIX + "DIRECTORY, " + PREFIX + MEMORY
                    + "NAME, " + PREFIX + REPLICA + "LOCATION or " + PREFIX + "http://HOST:PORT");
        }
        try {
            return target.startsWith("~/")
                    ? Path.of(System.getProperty("user.home"), target.substring(2))
                    : Path.of(target);
        } catch (InvalidPathException e) {
            throw ErrorCode.CANNOT_OPEN.exception("'" + target + "' cannot name a directory: " + e.getReason(), e);
        }
    }
}
