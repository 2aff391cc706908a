package io.dorislite.command;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Names;
import io.dorislite.error.ErrorCode;
import io.dorislite.type.value.Value;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Doris variables that doris-lite lacks. Scripts often set them, so a setting that changes no result is only a warning. */
final class DorisVariables {
    private static final String OFF = "false|off|0";
    private static final String MODE =
            "(ansi_quotes|pipes_as_concat|only_full_group_by|strict_trans_tables|strict_all_tables|no_engine_substitution|no_zero_date|no_zero_in_date)";

    /** The isolation levels whose guarantees snapshot isolation meets. */
    private static final String ISOLATION = "repeatable[- _]read|read[- _](un)?committed";

    private static final String UTF8 = "utf-?8(mb[34])?";

    /** Only binary collations are accepted, because doris-lite compares text by its bytes. */
    private static final String COLLATION = "binary|utf8(mb[34])?(_0900)?_bin";

    /** Variables that change results or promise a safeguard. Each pattern matches the values that describe our behaviour. */
    private static final Map<String, String> FIXED = Map.ofEntries(
            Map.entry("auto_increment_increment", "1"),
            Map.entry("character_set_client", UTF8),
            Map.entry("character_set_connection", UTF8),
            Map.entry("character_set_database", UTF8),
            Map.entry("character_set_results", UTF8),
            Map.entry("character_set_server", UTF8),
            Map.entry("collation_connection", COLLATION),
            Map.entry("collation_database", COLLATION),
            Map.entry("collation_server", COLLATION),
            Map.entry("decimal_overflow_scale", "6"),
            Map.entry("default_order_by_limit", "-1"),
            Map.entry("default_password_lifetime", "0"),
            Map.entry("div_precision_increment", "4"),
            Map.entry("dry_run_query", OFF),
            Map.entry("enable_audit_plugin", OFF),
            Map.entry("enable_decimal256", OFF),
            Map.entry("enable_explain_none", OFF),
            Map.entry("enable_variant_schema_auto_cast", "true|on|1"),
            Map.entry("group_by_and_having_use_alias_first", OFF),
            Map.entry("init_connect", ""),
            Map.entry("keep_carriage_return", OFF),
            Map.entry("lc_time_names", "en_us"),
            Map.entry("lower_case_table_names", "2"),
            Map.entry("read_csv_empty_line_as_null", OFF),
            Map.entry("read_mor_as_dup_tables", ""),
            Map.entry("read_only", OFF),
            Map.entry("return_object_data_as_binary", OFF),
            Map.entry("serde_dialect", "doris"),
            Map.entry("show_column_comment_in_describe", OFF),
            Map.entry("show_hidden_columns", OFF),
            Map.entry("skip_bad_tablet", OFF),
            Map.entry("skip_delete_bitmap", OFF),
            Map.entry("skip_delete_predicate", OFF),
            Map.entry("skip_delete_sign", OFF),
            Map.entry("skip_missing_version", OFF),
            Map.entry("skip_storage_engine_merge", OFF),
            Map.entry("sql_auto_is_null", OFF),
            Map.entry("sql_dialect", "doris"),
            Map.entry("sql_mode", "(, *)?(" + MODE + "(, *)?){0,9}"),
            Map.entry("sql_safe_updates", OFF),
            Map.entry("super_read_only", OFF),
            Map.entry("transaction_isolation", ISOLATION),
            Map.entry("truncate_char_or_varchar_columns", OFF),
            Map.entry("validate_password_policy", "none|0"));

    /** Variables that make Doris accept what doris-lite rejects. Ignoring them is safe: a statement fails or has Doris's result. */
    private static final Set<String> LENIENT = Set.of(
            "allow_modify_materialized_view_data",
            "check_overflow_for_decimal",
            "enable_agg_state",
            "enable_extended_regex",
            "enable_insert_strict",
            "enable_insert_value_auto_cast",
            "enable_text_validate_utf8",
            "enable_variant_flatten_nested",
            "insert_max_filter_ratio",
            "require_sequence_in_insert");

    /** The values of the variables that MySQL's clients read. They describe doris-lite; a server has its own limits. */
    static final Map<String, Value> VALUES = describing();

    private static final String EXPANSIONS = "inverted_index_max_expansions";

    private static final Set<String> WITHOUT_EFFECT = listed("doris-variables.txt");

    private DorisVariables() {}

    private static Map<String, Value> describing() {
        Map<String, Value> values = new HashMap<>();
        Stream.of("client", "connection", "database", "results", "server", "system")
                .forEach(scope -> values.put("character_set_" + scope, Value.string(Variables.CHARACTER_SET)));
        Stream.of("connection", "database", "server")
                .forEach(scope -> values.put("collation_" + scope, Value.string(Variables.COLLATION)));
        Stream.of(
                        "performance_schema",
                        "query_cache_size",
                        "read_only",
                        "super_read_only",
                        "sql_auto_is_null",
                        "sql_safe_updates",
                        "wait_timeout",
                        "interactive_timeout",
                        "net_write_timeout")
                .forEach(name -> values.put(name, Value.bigint(0)));
        values.put("auto_increment_increment", Value.bigint(1));
        values.put("div_precision_increment", Value.bigint(4));
        values.put("init_connect", Value.string(""));
        values.put("lc_time_names", Value.string("en_US"));
        values.put("license", Value.string(""));
        values.put("lower_case_table_names", Value.bigint(2));
        values.put("max_allowed_packet", Value.bigint(1 << 30));
        values.put("net_buffer_length", Value.bigint(1 << 16));
        values.put("query_cache_type", Value.string("OFF"));
        values.put("sql_mode", Value.string("ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES"));
        values.put("system_time_zone", Value.string(ZoneId.systemDefault().getId()));
        values.put("transaction_isolation", Value.string("REPEATABLE-READ"));
        return Map.copyOf(values);
    }

    /** Whether a variable goes on describing doris-lite when it is set. A client may keep its own modes in sql_mode. */
    static boolean keepsItsValue(String name) {
        return VALUES.containsKey(name) && !name.equals("sql_mode");
    }

    private static Set<String> listed(String resource) {
        try (InputStream in = requireNonNull(DorisVariables.class.getResourceAsStream(resource))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .flatMap(line -> Arrays.stream(line.split(" ", -1)))
                    .collect(Collectors.toUnmodifiableSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Stream<String> names() {
        return Stream.of(FIXED.keySet(), VALUES.keySet(), LENIENT, Set.of(EXPANSIONS), WITHOUT_EFFECT)
                .flatMap(Set::stream);
    }

    static boolean has(String name) {
        return FIXED.containsKey(name)
                || VALUES.containsKey(name)
                || LENIENT.contains(name)
                || name.equals(EXPANSIONS)
                || WITHOUT_EFFECT.contains(name);
    }

    /** Warns of an ignored setting, or throws if it would change results. A null value means DEFAULT. */
    static void check(String name, @Nullable String value, Consumer<String> warnings) {
        String harmless = FIXED.get(name);
        if (harmless != null && value != null && !Names.fold(value).matches(harmless)) {
            throw ErrorCode.NOT_SUPPORTED.exception("Setting `" + name + "` to '" + value + "' is not supported");
        }
        if (harmless != null && VALUES.containsKey(name)) {
            return; // Drivers make these settings on every connection, and what they ask for holds.
        }
        warnings.accept("The variable `" + name + "` has no effect in doris-lite"
                + (LENIENT.contains(name)
                        ? ": what it would let pass is still an error"
                        : name.equals(EXPANSIONS) ? ", where a search finds every match" : ""));
    }
}
