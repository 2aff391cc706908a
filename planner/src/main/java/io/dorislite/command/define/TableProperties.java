package io.dorislite.command.define;

import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Names;
import io.dorislite.catalog.StoragePolicy;
import io.dorislite.command.Settings;
import io.dorislite.command.write.HiddenColumns;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.function.nested.FlattenedPaths;
import io.dorislite.segment.page.Compression;
import io.dorislite.table.write.Tombstones;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Validates PROPERTIES clauses. A table records all its valid properties, though most have no effect in doris-lite. */
public final class TableProperties {
    private static final String COMPRESSION = "compression";
    private static final String FORMAT = "storage_format";
    private static final String MERGE_ON_WRITE = "enable_unique_key_merge_on_write";
    private static final String NO_COMPACTION = "disable_auto_compaction";

    /** Properties that take effect. The code that applies each one validates its value. */
    private static final Set<String> IMPLEMENTED = Set.of(
            StoragePolicy.PROPERTY,
            COMPRESSION,
            RetentionCount.PROPERTY,
            HiddenColumns.SEQUENCE_COLUMN,
            HiddenColumns.SEQUENCE_TYPE,
            SecondaryIndexes.BLOOM_COLUMNS,
            SecondaryIndexes.BLOOM_FPP);

    /** Properties that are only recorded, because they concern a cluster or a Doris feature with no counterpart here. */
    private static final Set<String> RECORDED = Set.of(
            "_auto_bucket",
            "auto_analyze_policy",
            "colocate_with",
            "enable_duplicate_without_keys_by_default",
            "enable_mow_light_delete",
            "enable_single_replica_compaction",
            "enable_unique_key_skip_bitmap_column",
            "estimate_partition_size",
            "file_cache_ttl_seconds",
            "float_type_default_use_plain_encoding",
            "group_commit_data_bytes",
            "group_commit_interval_ms",
            "group_commit_mode",
            "in_memory",
            "inverted_index_storage_format",
            "is_being_synced",
            "light_schema_change",
            "min_load_replica_num",
            "replication_allocation",
            "replication_num",
            "storage_cooldown_time",
            "storage_medium",
            "storage_type",
            "storage_vault_id",
            "storage_vault_name",
            "tablet_type",
            "timeout",
            "binlog.enable",
            "binlog.ttl_seconds",
            "binlog.max_bytes",
            "binlog.max_history_nums",
            "binlog.format",
            "binlog.need_historical_value",
            "data_base_time_ms",
            "data_sort.col_num",
            "data_sort.sort_type",
            "distribution_type",
            "in_atomic_restore",
            "schema_version",
            "version_info");

    /** Properties of a column or a table that tune how Doris stores a VARIANT. They have no effect here. */
    private static final Set<String> OF_VARIANT = Set.of(
            "variant_doc_hash_shard_count",
            "variant_doc_materialization_min_rows",
            "variant_enable_doc_mode",
            "variant_enable_nested_group",
            "variant_enable_typed_paths_to_sparse",
            "variant_max_sparse_column_statistics_size",
            "variant_max_subcolumns_count",
            "variant_sparse_hash_shard_count");

    /** Properties of a materialized view. Only the first two have an effect; a query rewrite never reads stale rows. */
    private static final List<String> OF_VIEW = List.of(
            "use_for_rewrite",
            StoragePolicy.PROPERTY,
            "grace_period",
            "excluded_trigger_tables",
            "enable_nondeterministic_function",
            "refresh_partition_num",
            "workload_group",
            "async_mv.query_rewrite.consistency_relaxed_tables");

    /** Properties with one accepted value, which describes what doris-lite does anyway. */
    private static final Map<String, String> ONLY_VALUES = Map.of(
            "mutable", "true", "tde_algorithm", "plaintext", "deprecated_variant_enable_flatten_nested", "false");

    /** Performance settings with no effect here. They raise a warning, because their author expects a change in speed. */
    private static final Set<String> TUNING = Set.of(
            "compaction_policy",
            "row_store_columns",
            "row_store_page_size",
            "short_key",
            "skip_write_index_on_load",
            "storage_dict_page_size",
            "storage_page_size",
            "store_row_column",
            "time_series_compaction_empty_rowsets_threshold",
            "time_series_compaction_file_count_threshold",
            "time_series_compaction_goal_size_mbytes",
            "time_series_compaction_level_threshold",
            "time_series_compaction_time_threshold_seconds",
            "vertical_compaction_num_columns_per_group");

    /** Properties that are rejected, because ignoring them would change results. */
    private static final List<String> UNSUPPORTED_PREFIXES = List.of("sequence_mapping.");

    private TableProperties() {}

    /** Validates a table's properties, and returns them in the form to be recorded. */
    static Map<String, String> checked(Map<String, String> given, KeyModel model, Consumer<String> warnings) {
        Map<String, String> recorded = new LinkedHashMap<>(given);
        given.forEach((name, value) -> {
            if (name.equals(FORMAT)) {
                if (!Set.of("v2", "v3", "default").contains(Names.fold(value))) {
                    throw Settings.badProperty(name, value, "V3, V2 or default");
                }
                recorded.put(name, "V3");
            } else if (name.equals(MERGE_ON_WRITE)) {
                if (Settings.truth(name, value) && model != KeyModel.UNIQUE) {
                    throw ErrorCode.INVALID_STATEMENT.exception("Property \"" + name + "\" needs a UNIQUE KEY table");
                }
            } else if (name.equals(Tombstones.PROPERTY)) {
                if (model != KeyModel.UNIQUE) {
                    throw ErrorCode.INVALID_STATEMENT.exception("Property \"" + name + "\" needs a UNIQUE KEY table");
                }
                recorded.put(
                        name,
                        String.valueOf(Settings.integerProperty(
                                name, value, 0, Integer.MAX_VALUE, "a number of seconds, 0 or more")));
            } else if (name.equals(NO_COMPACTION) || name.equals(FlattenedPaths.PROPERTY)) {
                recorded.put(name, String.valueOf(Settings.truth(name, value)));
            } else if (ONLY_VALUES.containsKey(name)) {
                requireOnlyValue(name, value);
            } else if (TUNING.contains(name) || OF_VARIANT.contains(name)) {
                warnings.accept("Property \"" + name + "\" is recorded, but has no effect in doris-lite");
            } else if (!IMPLEMENTED.contains(name)
                    && !RECORDED.contains(name)
                    && !DynamicPartitions.PROPERTIES.contains(name)) {
                throw refusal(name);
            }
        });
        return recorded;
    }

    /** Validates the properties of a database or a rollup. They can only concern a cluster, and are not recorded. */
    static void checkIgnored(Map<String, String> given, Consumer<String> warnings) {
        for (String name : given.keySet()) {
            if (!RECORDED.contains(name)) {
                throw refusal(name);
            }
            warnings.accept("Property \"" + name + "\" has no effect in doris-lite");
        }
    }

    /** Validates a partition's properties. Only its storage policy is recorded. */
    static void checkForPartition(Map<String, String> given, Consumer<String> warnings) {
        given.forEach((name, value) -> {
            if (ONLY_VALUES.containsKey(name)) {
                requireOnlyValue(name, value);
            } else if (!name.equals(StoragePolicy.PROPERTY)) {
                checkIgnored(Map.of(name, value), warnings);
            }
        });
    }

    private static void requireOnlyValue(String name, String value) {
        if (!value.equalsIgnoreCase(ONLY_VALUES.get(name))) {
            throw ErrorCode.NOT_SUPPORTED.exception("Property \"" + name + "\" = \"" + value + "\" is not supported");
        }
    }

    static void checkForVariant(Map<String, String> given) {
        checkKnown(given, OF_VARIANT, "a VARIANT");
    }

    static void checkKnown(Map<String, String> given, Set<String> known, String owner) {
        for (String name : given.keySet()) {
            if (!known.contains(name)) {
                throw ErrorCode.UNKNOWN_OBJECT.exception("Unknown property \"" + name + "\" of " + owner
                        + NameSuggestion.didYouMean(name, new TreeSet<>(known)));
            }
        }
    }

    /** A view also accepts table properties, because Doris's SHOW CREATE prints those of the table that stores the view. */
    public static void checkForView(Map<String, String> given) {
        given.forEach((name, value) -> {
            boolean ofTable = RECORDED.contains(name)
                    || TUNING.contains(name)
                    || name.equals(FORMAT)
                    || name.equals(COMPRESSION)
                    || name.equals(NO_COMPACTION)
                    || (name.equals(FlattenedPaths.PROPERTY) && value.equalsIgnoreCase("false"))
                    || name.startsWith("bloom_filter_")
                    || value.equalsIgnoreCase(ONLY_VALUES.get(name));
            if (!ofTable && !OF_VIEW.contains(name)) {
                throw ErrorCode.NOT_SUPPORTED.exception("The property \"" + name
                        + "\" is not supported on a materialized view"
                        + NameSuggestion.didYouMean(
                                name,
                                Stream.concat(
                                                OF_VIEW.stream(),
                                                RECORDED.stream().sorted())
                                        .toList()));
            }
        });
    }

    private static DatabaseException refusal(String name) {
        if (UNSUPPORTED_PREFIXES.stream().anyMatch(name::startsWith)) {
            return ErrorCode.NOT_SUPPORTED.exception("Property \"" + name + "\" is not supported");
        }
        List<String> known = Stream.of(
                        RECORDED,
                        TUNING,
                        IMPLEMENTED,
                        OF_VARIANT,
                        ONLY_VALUES.keySet(),
                        DynamicPartitions.PROPERTIES,
                        Set.of(FORMAT, MERGE_ON_WRITE, NO_COMPACTION, Tombstones.PROPERTY, FlattenedPaths.PROPERTY))
                .flatMap(Set::stream)
                .sorted()
                .toList();
        return known.contains(name)
                ? ErrorCode.NOT_SUPPORTED.exception("Property \"" + name + "\" is supported only on a table")
                : ErrorCode.UNKNOWN_OBJECT.exception(
                        "Unknown property \"" + name + "\"" + NameSuggestion.didYouMean(name, known));
    }

    /** Maps each of Doris's compression codecs to the closest one that doris-lite has. */
    static Compression compression(Map<String, String> properties) {
        String value = properties.getOrDefault(COMPRESSION, "lz4");
        return switch (Names.fold(value)) {
            case "lz4", "lz4f", "lz4hc", "snappy", "default_compression" -> Compression.LZ4;
            case "zstd", "zlib" -> Compression.ZSTD;
            case "no_compression" -> Compression.NONE;
            default -> throw Settings.badProperty(COMPRESSION, value, "LZ4, ZSTD or NO_COMPRESSION");
        };
    }
}
