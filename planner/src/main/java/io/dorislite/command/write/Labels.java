package io.dorislite.command.write;

import static java.util.Objects.requireNonNull;

import io.dorislite.access.Rights;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Table;
import io.dorislite.command.Result;
import io.dorislite.command.StatementContext;
import io.dorislite.commit.TableChange;
import io.dorislite.commit.WriteSet;
import io.dorislite.database.Database;
import io.dorislite.error.ErrorCode;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Load labels, which make a load idempotent. A label is a row of an ordinary table, written in the load's own commit, so it
 * exists exactly if the loaded rows do. It is keyed by the loaded table's id, so a new table of the same name starts with none.
 *
 * <p>The row lists the partitions that the load wrote, as space-separated {@code id:truncations} entries. A truncation,
 * overwrite or drop makes an entry stop matching, and a repeated load then writes only the partitions with no match. So labels
 * never need deleting, and a recovered partition has its labels again.
 */
public final class Labels {
    public static final String DATABASE = Rights.INTERNAL_DATABASE;

    private static final TableName TABLE = new TableName(DATABASE, "load_labels", Position.NONE);
    private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9_:-]{1,128}");

    private static final String PARTITIONS = "written_partitions";

    /**
     * Labels from version 1 of the file format list no partitions, so they use the list of a special label with this name. The
     * upgrade writes one for each table, listing the partitions that were never truncated or that hold rows.
     */
    private static final String SHARED_BY_FORMAT_1 = "(format 1)";

    /**
     * The prefix of a table clause for a partition that RECOVER gave a new id. The clause maps the partition's new
     * {@code id:truncations} entry to the old one, which its labels still list.
     */
    private static final String RECOVERED = "recovered.";

    private record EarlierLoad(long rows, @Nullable String partitions) {}

    private Labels() {}

    /** Adds partition lists to the labels of a format 1 database. It is safe to repeat after a crash. */
    public static void upgrade(StatementContext context, Consumer<String> ddl) {
        Database database = context.database();
        if (database.catalog().findTable(DATABASE, TABLE.name()).isEmpty()) {
            return;
        }
        if (!listsPartitions(database.catalog())) {
            ddl.accept("ALTER TABLE " + TABLE + " ADD COLUMN " + PARTITIONS + " STRING");
        }
        database.autoCommit(context.cancellation(), writeSet -> {
            for (Table table : writeSet.catalog().tables()) {
                insert(
                        context,
                        writeSet,
                        "SELECT table_id, ?, 0, now(), ? FROM " + TABLE
                                + " WHERE table_id = ? GROUP BY table_id HAVING count(" + PARTITIONS + ") = 0",
                        Value.string(SHARED_BY_FORMAT_1),
                        listed(
                                table,
                                table.partitions().stream()
                                        .filter(partition -> partition.truncations() == 0
                                                || partition.rows(table.base().id()) > 0)),
                        Value.bigint(table.id()));
            }
            return true;
        });
    }

    private static boolean listsPartitions(Catalog catalog) {
        return catalog.findTable(DATABASE, TABLE.name())
                .filter(labels -> labels.base().position(PARTITIONS) >= 0)
                .isPresent();
    }

    /**
     * Creates or upgrades the table of labels. Call this before the load's transaction takes its snapshot.
     *
     * @param ddl runs the text of a DDL statement, which this package cannot do itself
     */
    public static void prepare(StatementContext context, Consumer<String> ddl) {
        if (context.database().catalog().findTable(DATABASE, TABLE.name()).isEmpty()) {
            ddl.accept("CREATE DATABASE IF NOT EXISTS " + DATABASE);
            ddl.accept("CREATE TABLE IF NOT EXISTS " + TABLE
                    + " (table_id BIGINT NOT NULL, label VARCHAR(128) NOT NULL, loaded_rows BIGINT,"
                    + " loaded_at TIMESTAMPTZ, written_partitions STRING, PRIMARY KEY (table_id, label))");
        } else if (!listsPartitions(context.database().catalog())) {
            upgrade(context, ddl);
        }
    }

    public static void check(String label) {
        if (!LABEL.matcher(label).matches()) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "A label is 1 to 128 letters, digits, _, : and -, but this one is '" + label + "'");
        }
    }

    /** Runs {@code write}, the statement under the label, unless the label has already loaded its rows. */
    public static Result.Count run(
            StatementContext context, String name, TableName target, WriteSet writeSet, Supplier<Result.Count> write) {
        check(name);
        if (!listsPartitions(writeSet.catalog())) {
            throw ErrorCode.INVALID_TRANSACTION_STATE.exception(
                    "A database's first label cannot be given in a batch, or in a transaction that has already begun; roll back, and run it again");
        }
        Table before = context.writableTable(writeSet.catalog(), target);
        EarlierLoad earlier = find(context, writeSet, before, name);
        Set<String> recorded = earlier == null ? Set.of() : partitionsOf(earlier, context, writeSet, before);
        Map<Long, Partition> held = before.partitionsById();
        held.values().removeIf(partition -> !recorded.contains(entry(before, partition)));
        if (earlier != null && !held.isEmpty() && held.size() == recorded.size()) {
            context.warn("Label Already Exists: '" + name + "' has loaded " + earlier.rows + " rows into `" + target
                    + "`, so nothing is loaded now");
            return Result.DONE;
        }
        Result.Count count = write.get();
        long loaded = count.rows();
        if (!held.isEmpty()) {
            writeSet.restore(before.id(), held);
            count = new Result.Count(
                    TableChange.between(before, writeSet.catalog().table(before.id()))
                            .added()
                            .count(),
                    null);
            context.warn("Label '" + name + "' has loaded `" + target
                    + "` before, so only the partitions that have been emptied since are loaded now");
        }
        writeSet.keepPartitionIds();
        Value table = Value.bigint(before.id());
        Value label = Value.string(name);
        if (earlier != null) {
            delete(context, writeSet, table, label);
        }
        insert(
                context,
                writeSet,
                "VALUES (?, ?, ?, now(), ?)",
                table,
                label,
                Value.bigint(loaded),
                listed(before, written(before, writeSet.catalog().table(before.id()), held.keySet()).stream()));
        return count;
    }

    /**
     * Returns the partitions to record under a label: those that this load changed, and those in {@code held}, which an earlier
     * load with the label wrote. If there are none, it returns all partitions.
     */
    private static List<Partition> written(Table before, Table after, Set<Long> held) {
        Map<Long, Partition> old = before.partitionsById();
        List<Partition> written = after.partitions().stream()
                .filter(partition -> {
                    Partition was = old.get(partition.id());
                    return was == null || was.version() != partition.version() || held.contains(partition.id());
                })
                .toList();
        return written.isEmpty() ? after.partitions() : written;
    }

    private static Value listed(Table table, Stream<Partition> partitions) {
        return Value.string(partitions.map(partition -> entry(table, partition)).collect(Collectors.joining(" ")));
    }

    private static String entry(Table table, Partition partition) {
        return table.definition().clauses().getOrDefault(RECOVERED + ownEntry(partition), ownEntry(partition));
    }

    private static String ownEntry(Partition partition) {
        return partition.id() + ":" + partition.truncations();
    }

    /** Returns the table with a clause by which a partition recovered under a new id keeps the original's labels. */
    public static Table withLabelsOf(Partition original, Partition recovered, Table table) {
        if (original.id() == recovered.id()) {
            return table;
        }
        Map<String, String> clauses = new LinkedHashMap<>(table.definition().clauses());
        clauses.put(RECOVERED + ownEntry(recovered), entry(table, original));
        return table.withDefinition(table.definition().withClauses(clauses));
    }

    private static Set<String> partitionsOf(
            EarlierLoad earlier, StatementContext context, WriteSet writeSet, Table table) {
        EarlierLoad listing = earlier.partitions != null ? earlier : find(context, writeSet, table, SHARED_BY_FORMAT_1);
        return listing == null || listing.partitions == null
                ? table.partitions().stream()
                        .map(partition -> entry(table, partition))
                        .collect(Collectors.toSet())
                : Set.copyOf(List.of(listing.partitions.split(" ", -1)));
    }

    private static @Nullable EarlierLoad find(StatementContext context, WriteSet writeSet, Table table, String label) {
        Query query = Parser.query("SELECT coalesce(loaded_rows, 0), " + PARTITIONS + " FROM " + TABLE
                + " WHERE table_id = ? AND label = ?");
        try (BatchStream found = context.withParameters(List.of(Value.bigint(table.id()), Value.string(label)))
                .plan(query, writeSet.catalog())
                .open()) {
            Batch row = found.next();
            if (row == null) {
                return null;
            }
            Value partitions = new Value(DataType.STRING, row.column(1).get(0));
            return new EarlierLoad(
                    (Long) requireNonNull(row.column(0).get(0)), partitions.isNull() ? null : partitions.asString());
        }
    }

    private static void insert(StatementContext context, WriteSet writeSet, String rows, Value... parameters) {
        Statement.Insert insert = (Statement.Insert)
                Parser.parse("INSERT INTO " + TABLE + " " + rows).statement();
        new InsertCommand(context.withParameters(List.of(parameters)), insert, writeSet).run();
    }

    private static void delete(StatementContext context, WriteSet writeSet, Value table, Value label) {
        Statement.Delete delete =
                (Statement.Delete) Parser.parse("DELETE FROM " + TABLE + " WHERE table_id = ? AND label = ?")
                        .statement();
        UpdateDelete.of(context.withParameters(List.of(table, label)), delete, writeSet.catalog())
                .delete(writeSet);
    }
}
