import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.spi.OffsetCommitPolicy;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetBackingStore;
import org.apache.kafka.connect.util.Callback;

/**
 * Keeps a unique table, and so its views, in step with PostgreSQL's table {@code orders}, through Debezium's embedded engine.
 *
 * <p>Debezium's offset is stored in the same commit as the rows that it covers, and a commit holds only whole transactions of
 * PostgreSQL. So the program may be killed at any moment, and readers always see a state that PostgreSQL once had.
 *
 * <p>The arguments are a doris-lite URL, and PostgreSQL's host, port, database and user. The password is in PGPASSWORD.
 */
public final class OrdersMirror {
    private static final String SCHEMA = """
            CREATE TABLE IF NOT EXISTS orders (id BIGINT, customer INT, status VARCHAR(80), total DECIMAL(12, 2)) UNIQUE KEY (id);
            CREATE TABLE IF NOT EXISTS offsets (source VARCHAR(1000), position STRING) UNIQUE KEY (source);
            CREATE MATERIALIZED VIEW IF NOT EXISTS by_status AS
                SELECT status, count(*) AS orders, sum(total) AS revenue FROM orders GROUP BY status;
            CREATE MATERIALIZED VIEW IF NOT EXISTS by_customer AS
                SELECT customer, count(*) AS orders, max(total) AS largest FROM orders GROUP BY customer""";

    /** Static, because Debezium creates the {@link Offsets} by the name of their class. */
    private static Connection db;

    /** Whether the open transaction has rows. */
    private static boolean uncommitted;

    private OrdersMirror() {}

    public static void main(String[] arguments) throws Exception {
        Properties options = new Properties();
        options.put("name", "orders-mirror");
        options.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        options.put("database.hostname", arguments[1]);
        options.put("database.port", arguments[2]);
        options.put("database.dbname", arguments[3]);
        options.put("database.user", arguments[4]);
        options.put("database.password", System.getenv().getOrDefault("PGPASSWORD", ""));
        options.put("plugin.name", "pgoutput");
        options.put("slot.name", "orders_mirror");
        options.put("publication.name", "orders_mirror");
        options.put("publication.autocreate.mode", "filtered");
        options.put("topic.prefix", "shop");
        options.put("table.include.list", "public.orders");
        options.put("provide.transaction.metadata", "true");
        options.put("tombstones.on.delete", "false");
        options.put("skipped.operations", "none"); // By default, TRUNCATE is skipped.
        options.put("offset.storage", Offsets.class.getName());

        db = DriverManager.getConnection(arguments[0]);
        for (String sql : SCHEMA.split(";")) {
            execute(sql);
        }
        db.setAutoCommit(false);
        DebeziumEngine.create(Connect.class)
                .using(options)
                .using(OrdersMirror.class.getClassLoader())
                .using(OffsetCommitPolicy.always())
                .using((success, message, failure) -> {
                    System.err.println(message);
                    System.exit(success ? 0 : 1);
                })
                .notifying(OrdersMirror::accept)
                .build()
                .run();
    }

    private static void accept(
            List<ChangeEvent<SourceRecord, SourceRecord>> events,
            DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
            throws InterruptedException {
        int whole = events.size();
        while (whole > 0 && !endsTransaction(events.get(whole - 1).value())) {
            whole--;
        }
        try {
            if (whole > 0) {
                write(events.subList(0, whole));
                committer.markProcessed(events.get(whole - 1));
                committer.markBatchFinished(); // This calls Offsets.set, which commits.
                if (uncommitted) {
                    throw new IllegalStateException("The commit failed"); // Debezium only logs that.
                }
                report();
            }
            write(events.subList(whole, events.size()));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The first copy of the table, which Debezium calls its snapshot, counts as one transaction. */
    private static boolean endsTransaction(SourceRecord record) {
        Struct value = (Struct) record.value();
        return isRowChange(value)
                ? "last".equals(value.getStruct("source").getString("snapshot"))
                : "END".equals(value.getString("status"));
    }

    private static boolean isRowChange(Struct value) {
        return value.schema().field("op") != null;
    }

    /** Only the last change of each key matters, so the changes become one batch of deletes and one of upserts. */
    private static void write(List<ChangeEvent<SourceRecord, SourceRecord>> events) throws SQLException {
        Map<Long, Struct> latest = new HashMap<>();
        for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
            Struct value = (Struct) event.value().value();
            if (isRowChange(value)) {
                uncommitted = true;
                if (value.getString("op").equals("t")) {
                    latest.clear();
                    execute("DELETE FROM orders WHERE true"); // TRUNCATE would commit.
                } else {
                    latest.put(((Struct) event.value().key()).getInt64("id"), value.getStruct("after"));
                }
            }
        }
        try (PreparedStatement delete = db.prepareStatement("DELETE FROM orders WHERE id = ?");
                PreparedStatement upsert = db.prepareStatement("INSERT INTO orders VALUES (?, ?, ?, ?)")) {
            for (Map.Entry<Long, Struct> change : latest.entrySet()) {
                Struct row = change.getValue();
                if (row == null) {
                    delete.setLong(1, change.getKey());
                    delete.addBatch();
                } else {
                    upsert.setLong(1, change.getKey());
                    upsert.setObject(2, row.get("customer"));
                    upsert.setObject(3, row.get("status"));
                    upsert.setObject(4, row.get("total"));
                    upsert.addBatch();
                }
            }
            delete.executeBatch();
            upsert.executeBatch();
        }
    }

    private static void report() throws SQLException {
        try (Statement statement = db.createStatement();
                ResultSet rows = statement.executeQuery("SELECT count(*), max(id) FROM orders")) {
            rows.next();
            System.out.println(rows.getLong(1) + " orders, up to number " + rows.getLong(2));
        }
        db.commit();
    }

    private static void execute(String sql) throws SQLException {
        try (Statement statement = db.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Keeps Debezium's offsets, whose keys and values are JSON text, in the table {@code offsets}. */
    public static final class Offsets implements OffsetBackingStore {
        @Override
        public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
            Map<ByteBuffer, ByteBuffer> found = new HashMap<>();
            try (PreparedStatement select = db.prepareStatement("SELECT position FROM offsets WHERE source = ?")) {
                for (ByteBuffer key : keys) {
                    select.setString(1, text(key));
                    try (ResultSet rows = select.executeQuery()) {
                        found.put(key, rows.next() ? ByteBuffer.wrap(rows.getBytes(1)) : null);
                    }
                }
                return CompletableFuture.completedFuture(found);
            } catch (SQLException e) {
                return CompletableFuture.failedFuture(e);
            }
        }

        /** Commits the offsets with the rows. Only then does Debezium let PostgreSQL discard its log. */
        @Override
        public Future<Void> set(Map<ByteBuffer, ByteBuffer> offsets, Callback<Void> callback) {
            try (PreparedStatement upsert = db.prepareStatement("INSERT INTO offsets VALUES (?, ?)")) {
                for (Map.Entry<ByteBuffer, ByteBuffer> offset : offsets.entrySet()) {
                    upsert.setString(1, text(offset.getKey()));
                    upsert.setString(2, text(offset.getValue()));
                    upsert.executeUpdate();
                }
                db.commit();
                uncommitted = false;
                callback.onCompletion(null, null);
                return CompletableFuture.completedFuture(null);
            } catch (SQLException e) {
                callback.onCompletion(e, null);
                return CompletableFuture.failedFuture(e);
            }
        }

        private static String text(ByteBuffer bytes) {
            return StandardCharsets.UTF_8.decode(bytes.duplicate()).toString();
        }

        @Override
        public Set<Map<String, Object>> connectorPartitions(String connector) {
            return Set.of();
        }

        @Override
        public void configure(WorkerConfig config) {}

        @Override
        public void start() {}

        @Override
        public void stop() {}
    }
}
