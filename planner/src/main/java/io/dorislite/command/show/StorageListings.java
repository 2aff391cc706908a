package io.dorislite.command.show;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.RecycleBin;
import io.dorislite.catalog.RecycleBin.DroppedDatabase;
import io.dorislite.catalog.RecycleBin.DroppedPartition;
import io.dorislite.catalog.RecycleBin.Entry;
import io.dorislite.catalog.Resource;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.StoragePolicy;
import io.dorislite.catalog.Table;
import io.dorislite.command.ColumnResolver;
import io.dorislite.command.PartitionMaintenance;
import io.dorislite.command.Report;
import io.dorislite.command.StatementContext;
import io.dorislite.command.define.CreateTableText;
import io.dorislite.command.define.DynamicPartitions;
import io.dorislite.command.define.PartitionClauses;
import io.dorislite.command.define.ResourceCommands;
import io.dorislite.command.define.StoragePolicyCommands;
import io.dorislite.error.Redaction;
import io.dorislite.segment.Segment;
import io.dorislite.tier.Tiering;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Answers the SHOW statements about storage: publishing, resources, storage policies, tablets, partitions and the recycle bin. */
final class StorageListings {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private StorageListings() {}

    /** Every user sees the lag. The location, which a failure names too, is for administrators. */
    static Report publication(StatementContext context) {
        Report report = new Report("Role, Location, Entry BIGINT, StateTime, LagMillis BIGINT, Failure");
        boolean seesAll = context.rights().isAdministrator();
        context.database()
                .publicationStatus()
                .ifPresent(status -> report.add(
                        status.isReplica() ? "REPLICA" : "PUBLISHER",
                        seesAll ? status.location() : null,
                        status.entry(),
                        ViewListings.local(status.time(), 3, context),
                        status.lag().toMillis(),
                        seesAll || status.failure() == null ? status.failure() : Redaction.MASK));
        return report;
    }

    static Report resources(StatementContext context, Catalog catalog) {
        Report report = new Report("Name, ResourceType, Item, Value");
        Tiering tiering = context.database().tiering();
        for (Resource resource : catalog.storage().resources()) {
            Map<String, Object> items = new TreeMap<>();
            // Version 1 of the file format stored some secrets among the properties, so they are masked here.
            resource.properties().forEach((name, value) -> items.put(name, Redaction.shown(name, value)));
            Object type = items.remove(ResourceCommands.TYPE);
            items.put("keys", resource.hasKeys() ? "its own" : "the environment's");
            items.put("state", resource.active() && tiering.acts() ? "active" : "recorded");
            items.put("requests", tiering.traffic(resource).requests());
            items.put("bytes_received", tiering.traffic(resource).bytesReceived());
            tiering.failure(resource).ifPresent(message -> items.put("failure", message));
            items.forEach((item, value) -> report.add(resource.name(), type, item, value));
        }
        return report;
    }

    static Report policies(StatementContext context, Catalog catalog) {
        Report report = new Report("PolicyName, StorageResource, CooldownDatetime, CooldownTtl BIGINT");
        for (StoragePolicy policy : catalog.storage().policies()) {
            report.add(
                    policy.name(),
                    catalog.storage().resource(policy.resourceId()).name(),
                    policy.fixedTime() ? ViewListings.local(Instant.ofEpochSecond(policy.seconds()), context) : null,
                    policy.fixedTime() ? null : policy.seconds());
        }
        return report;
    }

    static Report users(Catalog catalog) {
        Report report = new Report("PolicyName, Database, Table, Partitions");
        for (Table table : catalog.tables()) {
            for (String policy : StoragePolicyCommands.policiesNamedBy(table).toList()) {
                for (Index index : table.definition().indexes()) {
                    List<String> partitions = table.partitions().stream()
                            .filter(partition -> StoragePolicy.nameFor(table.definition(), index, partition)
                                    .equals(policy))
                            .map(Partition::name)
                            .toList();
                    if (!partitions.isEmpty() || policy.equals(StoragePolicyCommands.ownPolicy(table, index))) {
                        report.add(
                                policy,
                                table.definition().database(),
                                index.name(),
                                partitions.size() == table.partitions().size() ? "ALL" : String.join(", ", partitions));
                    }
                }
            }
        }
        return report;
    }

    static Report tablets(Table table) {
        Report report = new Report("PartitionName, IndexName, StoragePolicy, RowCount BIGINT, LocalRowsets BIGINT,"
                + " RemoteRowsets BIGINT, LocalDataSize BIGINT, RemoteDataSize BIGINT");
        for (Partition partition : table.partitions()) {
            for (Index index : table.definition().indexes()) {
                List<Rowset> rowsets = partition.rowsets(index.id());
                List<Segment> cold = rowsets.stream()
                        .map(Rowset::segment)
                        .filter(Segment::isCold)
                        .toList();
                long coldBytes = cold.stream().mapToLong(Segment::bytes).sum();
                String policy = StoragePolicy.nameFor(table.definition(), index, partition);
                report.add(
                        partition.name(),
                        index.name(),
                        policy.isEmpty() ? null : policy,
                        partition.rows(index.id()),
                        rowsets.size() - cold.size(),
                        cold.size(),
                        partition.bytes(index.id()) - coldBytes,
                        coldBytes);
            }
        }
        return report;
    }

    static Report partitions(Table table) {
        Report report = new Report("PartitionId BIGINT, PartitionName, VisibleVersion BIGINT, PartitionKey, Range,"
                + " DataSize BIGINT, RowCount BIGINT");
        String key = String.join(", ", ColumnResolver.names(PartitionClauses.columns(table.definition())));
        for (Partition partition : table.partitions()) {
            long bytes = table.definition().indexes().stream()
                    .mapToLong(index -> partition.bytes(index.id()))
                    .sum();
            report.add(
                    partition.id(),
                    partition.name(),
                    partition.version(),
                    key,
                    CreateTableText.values(partition.extent()),
                    bytes,
                    partition.rows(table.base().id()));
        }
        return report;
    }

    static Report dynamicPartitions(List<Table> tables, PartitionMaintenance maintenance) {
        Report report = new Report("TableName, Enable, TimeUnit, Start, End, Prefix, Buckets, StartOf, State, Msg,"
                + " ReservedHistoryPeriods");
        for (Table table : tables) {
            Map<String, String> properties = table.definition().properties();
            if (DynamicPartitions.isDeclared(properties)) {
                boolean on = DynamicPartitions.isOn(properties);
                String failure = maintenance.failureOf(table.id());
                report.add(
                        table.name(),
                        on,
                        properties.get(DynamicPartitions.TIME_UNIT),
                        properties.getOrDefault(DynamicPartitions.START, Integer.toString(DynamicPartitions.NO_START)),
                        properties.get(DynamicPartitions.END),
                        properties.get(DynamicPartitions.PREFIX),
                        properties.get(DynamicPartitions.BUCKETS),
                        on ? new DynamicPartitions(table.definition()).firstDay() : null,
                        failure == null ? "NORMAL" : "ERROR",
                        failure,
                        properties.get(DynamicPartitions.RESERVED));
            }
        }
        return report;
    }

    /** Lists the newest entry first, with the columns that Doris has. */
    static Report recycleBin(RecycleBin bin, ZoneId zone) {
        Report report =
                new Report("Type, Name, DbId BIGINT, TableId BIGINT, PartitionId BIGINT, DropTime, DataSize BIGINT,"
                        + " RemoteDataSize BIGINT");
        List<Entry> entries = new ArrayList<>(bin.entries());
        Collections.reverse(entries);
        for (Entry entry : entries) {
            String type = "Table";
            Long tableId = entry.id();
            Long partitionId = null;
            List<Entry> counted = List.of(entry);
            if (entry.item() instanceof DroppedDatabase) {
                type = "Database";
                tableId = null;
                counted = entries.stream()
                        .filter(other -> other.databaseId() == entry.id())
                        .toList();
            } else if (entry.item() instanceof DroppedPartition dropped) {
                type = "Partition";
                tableId = dropped.table().id();
                partitionId = entry.id();
            }
            report.add(
                    type,
                    entry.item().name(),
                    entry.databaseId(),
                    tableId,
                    partitionId,
                    TIME.format(entry.droppedAt().atZone(zone)),
                    bytes(counted, false),
                    bytes(counted, true));
        }
        return report;
    }

    private static long bytes(List<Entry> entries, boolean cold) {
        return entries.stream()
                .flatMap(Entry::segments)
                .filter(segment -> segment.isCold() == cold)
                .mapToLong(Segment::bytes)
                .sum();
    }

    /** Statistics are never out of date, so no rows count as updated since they were gathered. */
    static Report tableStatistics(Table table) {
        List<String> columns = table.base().columns().stream()
                .filter(column -> !column.hidden())
                .map(Column::name)
                .toList();
        return new Report(
                        "updated_rows BIGINT, query_times BIGINT, row_count BIGINT, updated_time, columns, trigger, new_partition BOOLEAN, user_inject BOOLEAN")
                .add(0, null, table.rows(table.base().id()), null, columns, "SYSTEM", false, false);
    }

    static Report indexStatistics(Table table) {
        Report report = new Report(
                "table_name, index_name, analyze_row_count BIGINT, report_row_count BIGINT, report_row_count_for_nereids BIGINT");
        for (Index index : table.definition().visibleIndexes()) {
            long rows = table.rows(index.id());
            report.add(table.name(), index.name(), rows, rows, rows);
        }
        return report;
    }
}
