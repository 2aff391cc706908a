package io.dorislite.command;

import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.exec.SpillMode;
import io.dorislite.function.ProductInfo;
import io.dorislite.function.binary.CipherFunctions;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.text.SqlMode;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import io.dorislite.vector.Batch;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection's system variables. Immutable, so that a SET_VAR hint can change them for one statement alone. */
public final class Variables {
    public static final int MAX_THREADS = 1024;

    private static final int DEFAULT_SLOW_MILLIS = 5000;

    /** MySQL's names for UTF-8, and for comparing text by its bytes. */
    public static final String CHARACTER_SET = "utf8mb4";

    public static final String COLLATION = "utf8mb4_bin";

    private static final String AUTOCOMMIT = "autocommit";
    private static final String BATCH_SIZE = "batch_size";
    private static final String INSERT_TIMEOUT = "insert_timeout";
    private static final String MAX_MILLIS = "max_execution_time";
    private static final String QUERY_TIMEOUT = "query_timeout";
    private static final String MEMORY_LIMIT = "exec_mem_limit";
    private static final String SLOW_MILLIS = "slow_query_millis";
    private static final String FORCE_SPILL = "enable_force_spill";
    private static final String LIST_PATHS = "describe_extend_variant_column";
    private static final String NEW_KEYS = "partial_update_new_key_behavior";
    private static final String PARTIAL = "enable_unique_key_partial_update";
    private static final String REWRITE = "enable_materialized_view_rewrite";
    private static final String READ_ONLY = "transaction_read_only";
    private static final String SELECT_LIMIT = "sql_select_limit";
    private static final String SPILL = "enable_spill";
    private static final String STRICT_CAST = "enable_strict_cast";
    private static final String TASKS = "parallel_pipeline_task_num";
    private static final String TIME_ZONE = "time_zone";
    private static final String VERSION = "version";
    private static final String VERSION_COMMENT = "version_comment";
    private static final String WAIT = "wait_for_alter_job";
    private static final String EXPERIMENTAL = "experimental_";
    private static final int MAX_BATCH_ROWS = 65_535;

    /** The variables that the URL and SET GLOBAL can give a default. For each, 0 means none. */
    public static final List<String> LIMITS = List.of(QUERY_TIMEOUT, INSERT_TIMEOUT, MEMORY_LIMIT, SLOW_MILLIS);

    private static final Map<String, String> ALIASES =
            Map.of("tx_read_only", READ_ONLY, "tx_isolation", "transaction_isolation");

    private final Map<String, Value> defaults;
    private final Map<String, Value> values;
    private final ZoneId zone;
    private final SqlMode sqlMode;

    private Variables(Map<String, Value> defaults, Map<String, Value> values) {
        this.defaults = defaults;
        this.values = Map.copyOf(values);
        this.zone = ZoneId.of(value(TIME_ZONE).asString());
        this.sqlMode =
                SqlMode.of(value("sql_mode").asString(), value(STRICT_CAST).equals(Value.TRUE));
    }

    public static Variables initial(ZoneId zone) {
        Map<String, Value> defaults = new TreeMap<>();
        List.of(AUTOCOMMIT, REWRITE, SPILL, WAIT).forEach(name -> defaults.put(name, Value.TRUE));
        List.of(FORCE_SPILL, LIST_PATHS, PARTIAL, READ_ONLY, STRICT_CAST)
                .forEach(name -> defaults.put(name, Value.FALSE));
        List.of(INSERT_TIMEOUT, MAX_MILLIS, MEMORY_LIMIT, QUERY_TIMEOUT, TASKS)
                .forEach(name -> defaults.put(name, Value.bigint(0)));
        defaults.put(SLOW_MILLIS, Value.bigint(DEFAULT_SLOW_MILLIS));
        defaults.put(BATCH_SIZE, Value.bigint(Batch.ROWS));
        defaults.put(CipherFunctions.MODE_VARIABLE, Value.string(""));
        defaults.put(NEW_KEYS, Value.string("APPEND"));
        defaults.put(TIME_ZONE, Value.string(zone.getId()));
        defaults.put(VERSION, Value.string(ProductInfo.MYSQL_VERSION));
        defaults.put(VERSION_COMMENT, Value.string(ProductInfo.NAME + " " + ProductInfo.VERSION));
        defaults.put(SELECT_LIMIT, Value.bigint(Long.MAX_VALUE));
        return new Variables(defaults, defaults);
    }

    /** Returns a copy with the limits of the server that hosts the connection, which clients read as variables. */
    public Variables hostedWith(int requestBytes, Duration idle) {
        Map<String, Value> limits = Map.of(
                "max_allowed_packet", Value.bigint(requestBytes),
                "wait_timeout", Value.bigint(idle.toSeconds()),
                "interactive_timeout", Value.bigint(idle.toSeconds()),
                "net_write_timeout", Value.bigint(idle.toSeconds()));
        Map<String, Value> hosted = new TreeMap<>(defaults);
        hosted.putAll(limits);
        return new Variables(hosted, hosted);
    }

    /** Returns a copy in which these variables have these values, also as their defaults. */
    public Variables withDefaults(Map<String, String> texts) {
        Variables changed = this;
        for (Map.Entry<String, String> text : texts.entrySet()) {
            Variables set = changed.set(text.getKey(), text.getValue(), warning -> {});
            Map<String, Value> newDefaults = new TreeMap<>(changed.defaults);
            newDefaults.put(text.getKey(), set.value(text.getKey()));
            changed = new Variables(newDefaults, set.values);
        }
        return changed;
    }

    /** Returns a copy in which no limit is looser than its default, for a user who may only tighten them. */
    public Variables withinDefaultLimits() {
        Variables limited = this;
        for (String name : LIMITS) {
            long most = defaultValue(name).asLong();
            if (most > 0 && (value(name).asLong() == 0 || value(name).asLong() > most)) {
                limited = limited.with(name, Value.bigint(most));
            }
        }
        return limited;
    }

    /** The most bytes that one statement's plans may hold. */
    long memoryLimit() {
        long bytes = value(MEMORY_LIMIT).asLong();
        return bytes == 0 ? Long.MAX_VALUE : bytes;
    }

    public long slowMillis() {
        return value(SLOW_MILLIS).asLong();
    }

    /** Returns the variables that have a value, sorted by name. */
    public Map<String, Value> values() {
        Map<String, Value> all = new TreeMap<>(DorisVariables.VALUES);
        all.putAll(values);
        ALIASES.keySet().forEach(alias -> all.put(alias, value(alias)));
        return all;
    }

    Value value(String name) {
        // Every statement reads a dozen variables, under their own names.
        Value own = values.get(name);
        if (own != null) {
            return own;
        }
        return name.startsWith(Expression.Variable.GLOBAL)
                ? defaultValue(name.substring(Expression.Variable.GLOBAL.length()))
                : lookUp(values, name);
    }

    public Value defaultValue(String name) {
        return lookUp(defaults, name);
    }

    /** Most of the Doris variables that doris-lite ignores read as NULL until they are set. */
    private Value lookUp(Map<String, Value> variables, String written) {
        String name = canonical(written);
        Value value = variables.containsKey(name) ? variables.get(name) : DorisVariables.VALUES.get(name);
        if (value == null && !DorisVariables.has(name)) {
            throw ErrorCode.UNKNOWN_OBJECT.exception("Unknown variable `" + name + "`"
                    + NameSuggestion.didYouMean(
                            name,
                            Stream.concat(
                                            defaults.keySet().stream(),
                                            DorisVariables.names().sorted())
                                    .toList()));
        }
        return value == null ? Value.nullOf(DataType.STRING) : value;
    }

    /** Sets the deadline of a query or a write from the timeout variables. Other statements have no deadline. */
    public void limit(Statement statement, Cancellation cancellation) {
        if (statement instanceof Statement.Reading
                || statement instanceof Statement.CopyTo
                || computesValue(statement)) {
            cancellation.limitTo(Duration.ofSeconds(value(QUERY_TIMEOUT).asLong()));
            cancellation.limitTo(Duration.ofMillis(value(MAX_MILLIS).asLong()));
        } else if (statement instanceof Statement.Write || statement instanceof Statement.CreateTableAs) {
            cancellation.limitTo(Duration.ofSeconds(value(INSERT_TIMEOUT).asLong()));
        }
    }

    /** A SET may hold a subquery. One of plain values has no deadline, so that even the shortest limit can be lifted. */
    private static boolean computesValue(Statement statement) {
        return statement instanceof Statement.SetVariables set
                && !set.settings().stream()
                        .map(Statement.Setting::value)
                        .allMatch(value -> value instanceof Expression.Literal || value instanceof Expression.Default);
    }

    public boolean autoCommit() {
        return value(AUTOCOMMIT).equals(Value.TRUE);
    }

    public Variables withAutoCommit(boolean autoCommit) {
        return with(AUTOCOMMIT, Value.bool(autoCommit));
    }

    /** Whether transactions are read-only unless they say otherwise. */
    public boolean readOnly() {
        return value(READ_ONLY).equals(Value.TRUE);
    }

    /** Returns the most rows of a query that has no LIMIT of its own, or {@code Long.MAX_VALUE}. */
    public long selectLimit() {
        return value(SELECT_LIMIT).asLong();
    }

    public int batchRows() {
        return (int) value(BATCH_SIZE).asLong();
    }

    public boolean rewritesWithViews() {
        return value(REWRITE).equals(Value.TRUE);
    }

    public SpillMode spillMode() {
        if (value(SPILL).equals(Value.FALSE)) {
            return SpillMode.NEVER;
        }
        return value(FORCE_SPILL).equals(Value.TRUE) ? SpillMode.FORCED : SpillMode.WHEN_NEEDED;
    }

    /** Returns the number of threads for a query, where 0 means the database's default. */
    public int threads() {
        return (int) value(TASKS).asLong();
    }

    public ZoneId zone() {
        return zone;
    }

    public SqlMode sqlMode() {
        return sqlMode;
    }

    public Variables withPartialUpdates(boolean partial) {
        return with(PARTIAL, Value.bool(partial));
    }

    public boolean updatesPartially() {
        return value(PARTIAL).equals(Value.TRUE);
    }

    /** Whether a partial update fails on a key that the table does not hold. */
    public boolean refusesNewKeys() {
        return value(NEW_KEYS).asString().equals("ERROR");
    }

    public boolean describesPaths() {
        return value(LIST_PATHS).equals(Value.TRUE);
    }

    public boolean waitsForJobs() {
        return value(WAIT).equals(Value.TRUE);
    }

    /** Runs SET GLOBAL of a variable that is not one of the {@link #LIMITS}. It is accepted only if doris-lite ignores the variable. */
    public Variables setGlobal(String name, @Nullable String text, Consumer<String> warnings) {
        if (!DorisVariables.has(canonical(name)) && defaults.containsKey(canonical(name))) {
            throw ErrorCode.NOT_SUPPORTED.exception(
                    "SET GLOBAL is not supported for `" + name + "`; set it on each connection");
        }
        return set(name, text, warnings);
    }

    /** Returns a copy with the settings of a statement's SET_VAR hints. */
    public Variables with(List<Select.Hint> hints, Consumer<String> warnings) {
        Variables hinted = this;
        for (Select.Hint hint : hints) {
            if (hint.name().equals(Select.Hint.SET_VAR)) {
                for (List<String> setting : hint.arguments()) {
                    hinted = hinted.hint(setting.get(0), setting.get(1), warnings);
                }
            }
        }
        return hinted;
    }

    /** Returns a copy in which every variable has its default. */
    public Variables reset() {
        return new Variables(defaults, defaults);
    }

    private Variables hint(String name, String text, Consumer<String> warnings) {
        if (canonical(name).equals(AUTOCOMMIT)) {
            throw ErrorCode.NOT_SUPPORTED.exception("SET_VAR is not supported for `" + name + "`");
        }
        return set(name, text, warnings);
    }

    /** Doris prefixes the names of new variables with "experimental_", and accepts them with or without the prefix. MySQL has two names for some. */
    private static String canonical(String name) {
        return name.startsWith(EXPERIMENTAL) ? name.substring(EXPERIMENTAL.length()) : ALIASES.getOrDefault(name, name);
    }

    /** Returns a copy with one variable parsed from the text, or reset to its default if the text is null. */
    public Variables set(String written, @Nullable String text, Consumer<String> warnings) {
        String name = canonical(written);
        Value initial = defaultValue(name);
        if (DorisVariables.has(name)) {
            DorisVariables.check(name, text, warnings);
            return DorisVariables.keepsItsValue(name) ? this : with(name, text == null ? initial : Value.string(text));
        }
        if (text == null) {
            return with(name, initial);
        }
        return with(
                name,
                switch (name) {
                    case BATCH_SIZE -> Value.bigint(Settings.integer(name, text, 1, MAX_BATCH_ROWS));
                    case CipherFunctions.MODE_VARIABLE -> Value.string(cipherMode(text));
                    case MEMORY_LIMIT ->
                        Value.bigint(text.equals("0") || text.equals("-1") ? 0 : Settings.bytes(name, text));
                    case INSERT_TIMEOUT, MAX_MILLIS, QUERY_TIMEOUT, SLOW_MILLIS ->
                        Value.bigint(Settings.integer(name, text, 0, Integer.MAX_VALUE));
                    case NEW_KEYS -> Value.string(newKeyBehavior(text));
                    case SELECT_LIMIT -> Value.bigint(selectLimit(text));
                    case TASKS -> Value.bigint(Settings.integer(name, text, 0, MAX_THREADS));
                    case TIME_ZONE -> Value.string(Settings.zone(text).getId());
                    case VERSION, VERSION_COMMENT ->
                        throw ErrorCode.INVALID_STATEMENT.exception("The variable `" + name + "` is read-only");
                    default -> Value.bool(Settings.truth(name, text));
                });
    }

    private Variables with(String name, Value value) {
        Map<String, Value> changed = new TreeMap<>(values);
        changed.put(name, value);
        return new Variables(defaults, changed);
    }

    /** Doris writes "no limit" as -1, and MySQL as 2^64 - 1. */
    private static long selectLimit(String text) {
        return text.matches("-1|[0-9]{19,20}")
                ? Long.MAX_VALUE
                : Settings.integer(SELECT_LIMIT, text, 1, Integer.MAX_VALUE);
    }

    private static String cipherMode(String text) {
        String mode = text.toUpperCase(Locale.ROOT);
        if (!mode.isEmpty() && !CipherFunctions.MODE.matcher(mode).matches()) {
            throw ErrorCode.NOT_SUPPORTED.exception("Setting `" + CipherFunctions.MODE_VARIABLE + "` to '" + text
                    + "' is not supported; give a mode of AES, such as 'AES_256_GCM'");
        }
        return mode;
    }

    private static String newKeyBehavior(String text) {
        if (!text.equalsIgnoreCase("APPEND") && !text.equalsIgnoreCase("ERROR")) {
            throw ErrorCode.INVALID_ARGUMENT.exception(NEW_KEYS + " must be APPEND or ERROR, but is '" + text + "'");
        }
        return text.toUpperCase(Locale.ROOT);
    }
}
