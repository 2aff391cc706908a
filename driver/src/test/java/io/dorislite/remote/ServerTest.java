package io.dorislite.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.server.Sockets;
import io.dorislite.wire.HttpConventions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The server's guards, each tried on a server of the test's own. */
@Timeout(60)
class ServerTest {
    private static final List<String> FILE_WRITES = List.of(
            "COPY t TO '%s'",
            "COPY (SELECT 1 AS n) TO '%s'",
            "SELECT * FROM t INTO OUTFILE '%s'",
            "EXPORT DATABASE TO '%s'",
            "BACKUP DATABASE TO '%s'");
    private static final List<String> FILE_STATEMENTS = Stream.concat(
                    FILE_WRITES.stream(),
                    Stream.of(
                            "COPY t FROM '%s'",
                            "SELECT * FROM '%s'",
                            "DESC '%s'",
                            "SELECT * FROM local('file_path' = '%s', 'format' = 'csv')",
                            "LOAD DATA INFILE '%s' INTO TABLE t",
                            "IMPORT DATABASE FROM '%s'"))
            .toList();

    @TempDir
    Path directory;

    private Server server;

    private Server.Builder settings() {
        return Server.of(directory.resolve("db").toString())
                .port(0)
                .password("sésame")
                .readerPassword("look");
    }

    @AfterEach
    void stop() {
        if (server != null) {
            server.close();
        }
    }

    private Statement admin() throws SQLException {
        return DriverManager.getConnection(server.url(), "admin", "sésame").createStatement();
    }

    private Statement reader() throws SQLException {
        return DriverManager.getConnection(server.url(), "reader", "look").createStatement();
    }

    static void assertState(String state, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        SQLException.class,
                        failure -> assertThat(failure.getSQLState())
                                .as(failure.getMessage())
                                .isEqualTo(state));
    }

    static String cell(Statement statement, String sql) throws SQLException {
        try (ResultSet rows = statement.executeQuery(sql)) {
            assertThat(rows.next()).isTrue();
            return rows.getString(1);
        }
    }

    private HttpResponse<String> post(String user, String password, String body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port()))
                .version(HttpClient.Version.HTTP_1_1)
                .POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        if (user != null) {
            request.header("Authorization", HttpConventions.authorization(user, password));
        }
        return HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()
                .send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void refusesAWrongOrMissingPassword() throws Exception {
        server = settings().start();
        assertState("28000", () -> DriverManager.getConnection(server.url()));
        assertState("28000", () -> DriverManager.getConnection(server.url(), "admin", "look"));
        assertThat(post(null, null, "{'request':'openConnection','connectionId':'a'}")
                        .statusCode())
                .isEqualTo(401);
        assertThat(cell(reader(), "SELECT current_user()")).isEqualTo("reader");
        assertThat(cell(admin(), "SELECT current_user()")).isEqualTo("admin");
    }

    @Test
    void theReaderCannotWriteAndNoClientCanShutDown() throws SQLException {
        server = settings().start();
        admin().execute("CREATE TABLE t (n INT)");
        Statement reader = reader();
        reader.getConnection().setReadOnly(false);
        for (String sql : List.of(
                "INSERT INTO t VALUES (1)",
                "DELETE FROM t WHERE n = 1",
                "DROP TABLE t",
                "ADMIN COMPACT TABLE t",
                "SHUTDOWN")) {
            assertState("25006", () -> reader.execute(sql));
        }
        assertState("42501", () -> admin().execute("SHUTDOWN"));
        assertThat(cell(reader, "SELECT count(*) FROM t")).isEqualTo("0");
    }

    @Test
    void sqlUsesNoFileOutsideTheFolder() throws Exception {
        Path folder = Files.createDirectory(directory.resolve("files"));
        Path outside = Files.writeString(directory.resolve("outside.csv"), "n\n1\n");
        Path inside = Files.writeString(folder.resolve("inside.csv"), "n\n2\n");
        Files.createSymbolicLink(folder.resolve("link.csv"), outside);
        Files.createSymbolicLink(folder.resolve("up"), directory);
        Files.createSymbolicLink(folder.resolve("dangling.csv"), directory.resolve("new.csv"));
        server = settings().files(folder).start();
        Statement admin = admin();
        admin.execute("CREATE TABLE t (n INT)");
        assertThat(admin.executeUpdate("COPY t FROM 'inside.csv'")).isOne();
        for (String statement : FILE_STATEMENTS) {
            for (String path : List.of(
                    outside.toString(), "../outside.csv", "link.csv", "up/outside.csv", "dangling.csv", "../new.csv")) {
                assertState("42501", () -> admin.execute(statement.formatted(path)));
            }
        }
        for (String glob : List.of("*.csv", "../*.csv", "up/*.csv")) {
            assertState("42501", () -> admin.execute("SELECT * FROM '" + glob + "'"));
        }
        assertThat(cell(reader(), "SELECT n FROM 'inside.csv'")).isEqualTo("2");
        assertState("42501", () -> reader().execute("SELECT n FROM 'link.csv'"));
        for (String statement : FILE_WRITES) {
            assertThatThrownBy(() -> reader().execute(statement.formatted("copy.csv")))
                    .hasMessageContaining("read-only");
        }
        server.close();
        server = settings().start();
        for (String statement : FILE_STATEMENTS) {
            assertState("42501", () -> admin().execute(statement.formatted(inside)));
        }
        assertThat(outside).hasContent("n\n1\n");
        assertThat(directory.resolve("new.csv")).doesNotExist();
        assertState("22023", () -> settings().files(directory).start());
    }

    @Test
    void refusesANegativeVersionOfHttp() throws Exception {
        server = settings().start();
        int port =
                URI.create(server.url().substring("jdbc:doris-lite:".length())).getPort();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write("POST / HTTP/1.-1\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII))
                    .startsWith("HTTP/1.1 400");
        }
    }

    @Test
    void refusesAnOversizedRequestAndOneConnectionTooMany() throws Exception {
        server = settings().maxRequestBytes(2048).maxConnections(1).start();
        Statement admin = admin();
        assertState("54000", () -> admin.execute("SELECT '" + "x".repeat(3000) + "'"));
        assertThat(post("admin", "sésame", "x".repeat(300_000)).statusCode()).isEqualTo(413);
        assertThat(cell(admin, "SELECT 1")).isEqualTo("1");
        assertState("08004", this::admin);
        admin.getConnection().close();
        assertThat(cell(admin(), "SELECT 1")).isEqualTo("1");
    }

    @Test
    void aConnectionIsItsUsersAloneAndErrorsCarryNoTrace() throws Exception {
        server = settings().start();
        String open = "{'request':'openConnection','connectionId':'a'}";
        assertThat(post("admin", "sésame", open).statusCode()).isEqualTo(200);
        assertThat(post("admin", "sésame", open).body()).contains("in use");
        assertThat(post("reader", "look", "{'request':'commit','connectionId':'a'}")
                        .body())
                .contains("08003");
        for (String bad : List.of(
                "{",
                "{'request':'prepare','connectionId':'a','sql':'SELEC'}",
                "{'request':'openConnection','connectionId':'b','info':{'model':'x'}}")) {
            HttpResponse<String> response = post("admin", "sésame", bad);
            assertThat(response.statusCode()).isEqualTo(500);
            assertThat(response.body()).doesNotContain("Exception", "dorislite", "127.0.0.1");
        }
    }

    @Test
    void anIdleConnectionIsRolledBack() throws Exception {
        server = settings().idleTimeout(Duration.ofSeconds(1)).start();
        Statement idle = admin();
        idle.execute("CREATE TABLE t (n INT)");
        idle.getConnection().setAutoCommit(false);
        idle.execute("INSERT INTO t VALUES (1)");
        Thread.sleep(2500);
        assertThatThrownBy(idle.getConnection()::commit).isInstanceOf(SQLNonTransientConnectionException.class);
        assertThat(idle.getConnection().isValid(1)).isFalse();
        assertThat(cell(admin(), "SELECT count(*) FROM t")).isEqualTo("0");
    }

    @Test
    void aWriteWhoseReplyIsLostIsNotSentAgain() throws Exception {
        server = settings().start();
        admin().execute("CREATE TABLE t (n INT)");
        AtomicBoolean cut = new AtomicBoolean();
        try (ServerSocket relay = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            Sockets.daemon(
                            () -> {
                                try (Socket client = relay.accept();
                                        Socket upstream = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
                                    Sockets.daemon(
                                                    new FutureTask<>(() -> client.getInputStream()
                                                            .transferTo(upstream.getOutputStream())),
                                                    "relay")
                                            .start();
                                    for (int next = upstream.getInputStream().read();
                                            next >= 0 && !cut.get();
                                            next = upstream.getInputStream().read()) {
                                        client.getOutputStream().write(next);
                                    }
                                } catch (IOException e) {
                                    throw new UncheckedIOException(e);
                                }
                            },
                            "relay")
                    .start();
            PreparedStatement insert = DriverManager.getConnection(
                            "jdbc:doris-lite:http://127.0.0.1:" + relay.getLocalPort(), "admin", "sésame")
                    .prepareStatement("INSERT INTO t VALUES (1)");
            cut.set(true);
            assertState("08006", insert::execute);
        }
        assertThat(cell(admin(), "SELECT count(*) FROM t")).isEqualTo("1");
    }

    @Test
    void plainHttpStaysOnLoopback() {
        assertThatThrownBy(() -> settings().host("0.0.0.0").start()).hasMessageContaining("--allow-plain-http");
        assertState("22023", () -> settings().password("").start());
    }

    @Test
    void speaksTlsToClientsThatTrustIt() throws Exception {
        Path keystore = directory.resolve("keys.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "secret",
                        "-keystore",
                        keystore.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        server = settings().tls(keystore, "secret").start();
        assertState("08001", this::admin);
        assertThatThrownBy(() -> DriverManager.getConnection(server.url() + ";truststore=" + keystore))
                .hasMessageContaining("truststore_password");
        String trusting = server.url() + ";truststore=" + keystore + ";truststore_password=secret";
        assertState("28000", () -> DriverManager.getConnection(trusting));
        assertThat(cell(DriverManager.getConnection(trusting, "admin", "sésame").createStatement(), "SELECT 1"))
                .isEqualTo("1");
    }
}
