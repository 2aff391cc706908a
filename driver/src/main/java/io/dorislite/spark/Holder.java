package io.dorislite.spark;

import io.dorislite.error.ErrorCode;
import io.dorislite.meta.DatabaseUrl;
import java.io.Serializable;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/**
 * The process that has the database open, and the options with which Spark uses it. Tasks carry it to the executors.
 *
 * @param options by their names in lower case
 */
record Holder(Map<String, String> options) implements Serializable {
    private static final Duration LEASE_TIMEOUT = Duration.ofMinutes(5);

    /** Returns a holder with these options, beside or instead of its own. Another URL would be sent this one's password. */
    Holder with(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(options);
        more.forEach((name, value) -> all.put(name.toLowerCase(Locale.ROOT), value));
        if (options.containsKey("url") && !options.get("url").equals(all.get("url"))) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "A read or write cannot change its catalog's url; define another catalog");
        }
        return new Holder(all);
    }

    static Holder of(Map<String, String> options) {
        Holder holder = new Holder(Map.of()).with(options);
        if (!holder.options.getOrDefault("url", "").startsWith(DatabaseUrl.PREFIX)) {
            throw ErrorCode.CANNOT_OPEN.exception(
                    "The option url is needed, such as " + DatabaseUrl.PREFIX + "http://HOST:PORT");
        }
        return holder;
    }

    /** The URL with the user and password, which is all that tells two holders apart. */
    DatabaseUrl url() {
        Properties login = new Properties();
        options.forEach((name, value) -> {
            if (name.equals("user") || name.equals("password")) {
                login.setProperty(name, value);
            }
        });
        return DatabaseUrl.parse(options.getOrDefault("url", ""), login);
    }

    boolean flag(String name, boolean otherwise) {
        return options.containsKey(name) ? new DatabaseUrl("", options).flag(name) : otherwise;
    }

    /** Returns 0 if the option is not given. */
    int count(String name) {
        String value = options.getOrDefault(name, "0");
        if (!value.matches("[0-9]{1,9}")) {
            throw ErrorCode.INVALID_ARGUMENT.exception(name + " must be a whole number, but is '" + value + "'");
        }
        return Integer.parseInt(value);
    }

    Duration leaseTimeout() {
        return new DatabaseUrl("", options).duration("lease_timeout", LEASE_TIMEOUT);
    }

    /** Leaves out the options, which may hold a password. */
    @Override
    public String toString() {
        return url().target();
    }
}
