package io.dorislite.lease;

import io.dorislite.command.Result;
import io.dorislite.command.ResultColumn;
import io.dorislite.error.Cancellation;
import io.dorislite.meta.DatabaseUrl;
import io.dorislite.meta.Link;
import io.dorislite.remote.Links;
import io.dorislite.remote.Server;
import io.dorislite.type.DataType;
import io.dorislite.type.value.TextForm;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A served database, and clients that use it as Spark's driver and executors do. */
abstract class LeaseFixture {
    static final Duration TIMEOUT = Duration.ofMinutes(5);
    static final long MEMORY = 64 << 20;

    @TempDir
    Path folder;

    Path directory;
    Server server;
    Client admin;
    private final List<Client> clients = new ArrayList<>();

    final class Client {
        final Link link;
        final LeaseClient leases;
        final AtomicLong replyBytes = new AtomicLong();

        Client(String user) {
            link = Links.open(DatabaseUrl.parse(server.url() + ";password=secret;user=" + user, new Properties()));
            leases = new LeaseClient(request -> {
                byte[] reply = link.leaseRequest(request, new Cancellation());
                replyBytes.addAndGet(reply.length);
                return reply;
            });
            clients.add(this);
        }

        Result execute(String sql) {
            return link.compile(sql).execute(List.of(), new Cancellation(), 0, 0);
        }

        void run(String... statements) {
            Stream.of(statements).forEach(this::execute);
        }

        List<String> query(String sql) {
            Result.Rows result = (Result.Rows) execute(sql);
            return lines(result.columns().stream().map(ResultColumn::type).toList(), result.stream());
        }

        ScanPlan plan(String sql, int splitRows) {
            return leases.plan(
                    leases.leaseSnapshot(null, TIMEOUT), sql, new ScanPlan.Division(2, splitRows, false, false));
        }

        List<String> read(ScanPlan plan) {
            return read(plan, null);
        }

        List<String> read(ScanPlan plan, String files) {
            List<String> lines = new ArrayList<>();
            for (ScanPlan.Split split : plan.splits()) {
                if (split.holderQuery() != null) {
                    lines.addAll(query(split.holderQuery()));
                } else {
                    SplitReader rows =
                            SplitReader.open(leases, plan.common(), split, files, MEMORY, new Cancellation());
                    lines.addAll(lines(rows.types(), rows));
                }
            }
            return lines;
        }
    }

    @BeforeEach
    void start() throws SQLException {
        directory = folder.resolve("db");
        server = Server.of(directory.toString()).port(0).password("secret").start();
        admin = new Client("admin");
    }

    @AfterEach
    void stop() {
        clients.forEach(client -> client.link.close());
        clients.clear();
        server.close();
    }

    Client user(String name, String... grants) {
        admin.run("CREATE USER " + name + " IDENTIFIED BY 'secret'");
        Stream.of(grants).forEach(grant -> admin.run("GRANT " + grant + " TO " + name));
        return new Client(name);
    }

    static long inWorkers(ScanPlan plan) {
        return plan.splits().stream()
                .filter(split -> split.holderQuery() == null)
                .count();
    }

    long segmentFiles() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".seg")).count();
        }
    }

    private static List<String> lines(List<DataType> types, BatchStream stream) {
        List<String> lines = new ArrayList<>();
        try (stream) {
            for (Batch batch = stream.next(); batch != null; batch = stream.next()) {
                for (int row = 0; row < batch.rows(); row++) {
                    StringJoiner line = new StringJoiner("|");
                    for (int column = 0; column < types.size(); column++) {
                        Object payload = batch.column(column).get(row);
                        line.add(payload == null ? "NULL" : TextForm.of(types.get(column), payload, ZoneOffset.UTC));
                    }
                    lines.add(line.toString());
                }
            }
        }
        return lines;
    }
}
