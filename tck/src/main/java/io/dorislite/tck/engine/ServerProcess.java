package io.dorislite.tck.engine;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Debian's PostgreSQL or MariaDB, on a free port of the loopback address, with a user {@code tester} who needs no password. */
public record ServerProcess(Process process, String url) implements AutoCloseable {
    public static final String USER = "tester";

    private static final int MOST_ATTEMPTS = 1000;

    public static ServerProcess postgres(Path folder) throws Exception {
        Path bin;
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            bin = versions.sorted()
                    .reduce((older, newer) -> newer)
                    .orElseThrow()
                    .resolve("bin");
        }
        String data = shared(folder).resolve("data").toString();
        int port = freePort();
        run(unprivileged(
                bin.resolve("initdb").toString(),
                "--no-sync",
                "--auth=trust",
                "--encoding=UTF8",
                "--locale=C",
                "--username=" + USER,
                data));
        return started(
                folder,
                "jdbc:postgresql://127.0.0.1:" + port + "/postgres",
                unprivileged(
                        bin.resolve("postgres").toString(),
                        "-D",
                        data,
                        "-F",
                        "--wal_level=logical",
                        "-h",
                        "127.0.0.1",
                        "-p",
                        "" + port,
                        "-k",
                        ""));
    }

    public static ServerProcess mariadb(Path folder) throws Exception {
        String data = "--datadir=" + shared(folder).resolve("data");
        int port = freePort();
        run(unprivileged("mariadb-install-db", "--no-defaults", "--skip-test-db", data));
        return started(
                folder,
                "jdbc:mariadb://127.0.0.1:" + port + "/?sslMode=disable",
                unprivileged(
                        "/usr/sbin/mariadbd",
                        "--no-defaults",
                        data,
                        "--bind-address=127.0.0.1",
                        "--port=" + port,
                        "--socket=socket",
                        "--skip-grant-tables",
                        "--character-set-server=utf8mb4"));
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url, USER, "");
    }

    private static ServerProcess started(Path folder, String url, List<String> command) throws Exception {
        Path log = folder.resolve("log");
        ServerProcess server = new ServerProcess(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start(),
                url);
        for (int attempt = 0; ; attempt++) {
            try {
                server.connect().close();
                return server;
            } catch (SQLException notYet) {
                if (attempt == MOST_ATTEMPTS || !server.process.isAlive()) {
                    server.close();
                    throw new IOException(Files.readString(log), notYet);
                }
                Thread.sleep(100);
            }
        }
    }

    /** Neither server runs as root. */
    private static List<String> unprivileged(String... command) {
        List<String> whole = new ArrayList<>(
                System.getProperty("user.name").equals("root")
                        ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
                        : List.of());
        whole.addAll(List.of(command));
        return whole;
    }

    private static Path shared(Path folder) throws IOException {
        return Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    private static void run(List<String> command) throws Exception {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(output);
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
