package io.dorislite.lease;

import io.dorislite.catalog.Column;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.PartitionExtent;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.Table;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import java.util.List;

/**
 * How a table arranges its rows, by which a writer decides which rows to give to one worker.
 *
 * @param partitionsBy {@link #IDENTITY}, the calendar unit of automatic ranges such as {@code MONTH}, or else {@code
 *     RANGE}, {@code LIST} or {@code NONE}
 */
public record TableLayout(List<String> keys, boolean mergesKeys, List<String> partitionColumns, String partitionsBy) {
    /** Says that each partition holds exactly one combination of the partition columns' values. */
    public static final String IDENTITY = "IDENTITY";

    public static final TableLayout UNKNOWN = new TableLayout(List.of(), false, List.of(), "NONE");

    static TableLayout of(Table table) {
        Partitioning partitioning = table.definition().partitioning();
        boolean isIdentity = partitioning.kind() == Partitioning.Kind.LIST
                && table.partitions().stream()
                        .allMatch(partition -> partition.extent() instanceof PartitionExtent.Listed listed
                                && listed.tuples().size() == 1);
        Partitioning.Unit unit = partitioning.unit();
        return new TableLayout(
                table.base().keys().stream().map(Column::name).toList(),
                table.base().model() != KeyModel.DUPLICATE,
                partitioning.columnIds().stream()
                        .map(id -> table.base().columnWithId(id).name())
                        .toList(),
                isIdentity
                        ? IDENTITY
                        : unit != null ? unit.name() : partitioning.kind().name());
    }

    void write(Encoder out) {
        out.list(keys, out::string);
        out.flag(mergesKeys);
        out.list(partitionColumns, out::string);
        out.string(partitionsBy);
    }

    static TableLayout read(Decoder in) {
        return new TableLayout(in.list(in::string), in.flag(), in.list(in::string), in.string());
    }
}
