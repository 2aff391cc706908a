package io.dorislite.engine;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Column;
import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Partitioning;
import io.dorislite.catalog.Table;
import io.dorislite.catalog.TableDefinition;
import io.dorislite.command.ErrorBoundary;
import io.dorislite.command.StatementContext;
import io.dorislite.command.write.TableLoad;
import io.dorislite.commit.AtomicCreation;
import io.dorislite.database.Database;
import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.lease.LeaseClient;
import io.dorislite.log.Snapshot;
import io.dorislite.type.DataType;
import io.dorislite.vector.Batch;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Vector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes one worker's share of a load as segments, and sends them to the holder. The rows go into a copy of the table in
 * a scratch database, so they are converted, checked, sorted and merged exactly as by INSERT. For one thread.
 */
public final class SegmentLoader implements AutoCloseable {
    private final LeaseClient holder;
    private final String lease;
    private final Path directory;
    private final Session session;
    private final StatementContext context;
    private final AtomicCreation creation;
    private final Table table;
    private final TableLoad load;
    private final int[] positions;

    /** The place in a batch of the AUTO_INCREMENT column, or -1. */
    private final int numbered;

    /** What a worker gives to a load. The scratch database is made in a new folder under {@code scratch}. */
    public record Resources(Path scratch, long memoryLimit, ZoneId zone, Cancellation cancellation) {}

    /** The batches will have the named columns of the table. An AUTO_INCREMENT column must be among them. */
    public static SegmentLoader open(
            LeaseClient holder, LeaseClient.Load begun, List<String> names, Resources resources) {
        Path directory;
        try {
            directory = Files.createTempDirectory(resources.scratch, "doris-lite-load");
        } catch (IOException e) {
            throw ErrorCode.IO_FAILURE.exception("Cannot create a folder in " + resources.scratch + ": " + e, e);
        }
        Session session = null;
        try {
            Session opened = Session.open(
                    directory,
                    Map.of(
                            "threads", "1",
                            "memory_limit", Long.toString(resources.memoryLimit),
                            "time_zone", resources.zone.getId()));
            session = opened;
            return ErrorBoundary.coded(
                    () -> new SegmentLoader(holder, begun, names, directory, opened, resources.cancellation));
        } catch (RuntimeException e) {
            if (session != null) {
                session.close();
            }
            delete(directory);
            throw e;
        }
    }

    private SegmentLoader(
            LeaseClient holder,
            LeaseClient.Load begun,
            List<String> names,
            Path directory,
            Session session,
            Cancellation cancellation) {
        this.holder = holder;
        this.lease = begun.lease();
        this.directory = directory;
        this.session = session;
        context = session.context(cancellation);
        Database database = context.database();
        table = copyOf(database.decode(begun.table()).tables().get(0), database);
        creation = database.create(cancellation);
        creation.define(catalog -> catalog.with(table));
        load = new TableLoad(context, creation.writeSet(), table, List.of());
        positions = TableLoad.positions(table, names);
        numbered = IntStream.range(0, positions.length)
                .filter(i -> table.base().columns().get(positions[i]).autoIncrement())
                .findFirst()
                .orElse(-1);
        if (numbered < 0 && table.base().columns().stream().anyMatch(Column::autoIncrement)) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "The load of `" + table.name() + "` lacks its AUTO_INCREMENT column, whose values may be NULL");
        }
    }

    /** Gives the table ids of the scratch database, and leaves out the properties that would start background work. */
    private static Table copyOf(Table original, Database database) {
        Index base = original.base();
        TableDefinition definition = original.definition()
                .withIdentity(database.newId(), Catalog.MAIN)
                .withBase(new Index(database.newId(), base.name(), base.model(), base.keyCount(), base.columns()))
                .withClauses(Map.of())
                .withProperties(Map.of());
        return definition.partitioning().kind() == Partitioning.Kind.NONE
                ? Table.create(definition, 1)
                : new Table(
                        definition,
                        original.partitions().stream()
                                .map(partition ->
                                        Partition.empty(database.newId(), partition.name(), partition.extent()))
                                .toList(),
                        1);
    }

    /** The types of the named columns. */
    public List<DataType> columnTypes() {
        return Arrays.stream(positions)
                .mapToObj(position -> table.base().columns().get(position).type())
                .toList();
    }

    /** Writes rows whose values have these types, and converts them to the columns' own. */
    public void write(Batch batch, List<DataType> types) {
        ErrorBoundary.run(() -> {
            Vector[] columns = batch.columns().clone();
            if (numbered >= 0) {
                columns[numbered] = withAutoIncrementValues(columns[numbered]);
            }
            load.write(
                    new Batch(columns, batch.rows()),
                    types,
                    positions,
                    row -> "Row " + (load.rows() + row + 1) + " of the task");
        });
    }

    /** Replaces each NULL with a value from the holder's counter, which also moves past the values that were given. */
    private Vector withAutoIncrementValues(Vector given) {
        LongVector numbers = new LongVector();
        numbers.appendAll(given);
        long greatest = Long.MIN_VALUE;
        int missing = 0;
        for (int row = 0; row < numbers.size(); row++) {
            if (numbers.isNull(row)) {
                missing++;
            } else {
                greatest = Math.max(greatest, numbers.values()[row]);
            }
        }
        long next = holder.takeAutoIncrement(lease, greatest, missing);
        for (int row = 0; row < numbers.size(); row++) {
            if (numbers.isNull(row)) {
                numbers.setNotNull(row);
                numbers.values()[row] = next++;
            }
        }
        return numbers;
    }

    public long rows() {
        return load.rows();
    }

    /**
     * Sends the segments, and returns their ids on the holder. They are compacted first, which spares the holder that
     * work and leaves no deleted rows in them.
     */
    public List<Long> finish() {
        return ErrorBoundary.coded(() -> {
            load.finish();
            creation.publish();
            creation.close();
            context.database().compact(table.id(), context.cancellation());
            try (Snapshot snapshot = context.database().snapshot()) {
                return snapshot.catalog().table(table.id()).partitions().stream()
                        .flatMap(partition -> partition.rowsets(table.base().id()).stream())
                        .map(rowset -> holder.upload(
                                lease, sink -> rowset.segment().copyTo(sink::accept, context.cancellation())))
                        .toList();
            }
        });
    }

    @Override
    public void close() {
        try (session;
                creation) {
            load.close();
        } finally {
            delete(directory);
        }
    }

    private static void delete(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
            Files.delete(directory);
        } catch (IOException e) {
            throw ErrorCode.IO_FAILURE.exception("Cannot delete the folder " + directory + ": " + e, e);
        }
    }
}
