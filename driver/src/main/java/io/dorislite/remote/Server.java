package io.dorislite.remote;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dorislite.command.AccessPolicy;
import io.dorislite.engine.Session;
import io.dorislite.error.ErrorCode;
import io.dorislite.meta.DatabaseUrl;
import io.dorislite.meta.SqlErrors;
import io.dorislite.password.PasswordHashes;
import io.dorislite.server.HostedConnections;
import io.dorislite.server.Logins;
import io.dorislite.server.RandomTokens;
import io.dorislite.server.RequestBudget;
import io.dorislite.server.ServerContext;
import io.dorislite.server.ServerLimits;
import io.dorislite.server.Sockets;
import io.dorislite.server.doris.DorisApi;
import io.dorislite.server.http.HttpProtocol;
import io.dorislite.server.mysql.MysqlProtocol;
import io.dorislite.wire.HttpConventions;
import io.dorislite.wire.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Serves a database to this driver and to Avatica's clients over HTTP, and optionally to Doris's own clients. The application's own connections to the same
 * database go on working. All its threads are daemons, so it does not keep the JVM alive.
 *
 * <pre>{@code
 * try (Server server = Server.of("data/sales").port(8765).password(password).start()) {
 *     ...
 * }
 * }</pre>
 */
public final class Server implements AutoCloseable {
    static final int DEFAULT_PORT = 8765;
    static final String ADMIN = HttpConventions.ADMIN_USER;
    static final String READER = "reader";

    static final int DORIS_MYSQL_PORT = 9030;

    /** The HTTP ports of Doris's frontend and backend. Clients name either, and both serve the same. */
    static final int[] DORIS_HTTP_PORTS = {8030, 8040};

    private final Session ownSession;
    private final HostedConnections connections;
    private final Sockets sockets;
    private final int port;
    private final @Nullable Integer mysqlPort;
    private final List<Integer> streamLoadPorts = new ArrayList<>();
    private final String url;
    private final String password;

    private Server(
            Builder settings, DatabaseUrl database, InetAddress address, @Nullable SSLContext tls, Session ownSession)
            throws IOException {
        this.ownSession = ownSession;
        ServerLimits limits = new ServerLimits(
                settings.requestBytes, settings.connections, settings.idle, settings.statement, settings.loadBytes);
        password = settings.password == null ? RandomTokens.create() : settings.password;
        Path folder = settings.realFolder(database);
        Builder.require(
                folder == null || !ownSession.publicationOverlaps(folder),
                "The folder for files must neither hold what is published nor lie inside it");
        Map<String, Logins.Account> accounts = new HashMap<>();
        accounts.put(
                ADMIN,
                new Logins.Account(
                        new AccessPolicy(ADMIN, !ownSession.readOnly(), folder, settings.s3),
                        PasswordHashes.of(password)));
        if (settings.readerPassword != null) {
            accounts.put(
                    READER,
                    new Logins.Account(
                            new AccessPolicy(READER, false, folder, settings.s3),
                            PasswordHashes.of(settings.readerPassword)));
        }
        Function<String, Logins.@Nullable Account> stored = name -> ownSession
                .findLogin(name)
                .map(user -> new Logins.Account(
                        new AccessPolicy(name, user.userId(), !ownSession.readOnly(), folder, settings.s3),
                        user.password(),
                        user.host()))
                .orElse(null);
        connections = new HostedConnections(options -> openSession(database, options), limits);
        ServerContext context = new ServerContext(
                limits,
                new Logins(name -> accounts.containsKey(name) ? accounts.get(name) : stored.apply(name)),
                connections,
                new RequestBudget(),
                tls,
                settings.allowsPlainHttp);
        sockets = new Sockets(limits);
        try {
            sockets.repeat("doris-lite-sweeper", connections::closeIdle);
            port = sockets.listen(
                    new InetSocketAddress(address, settings.port),
                    new HttpProtocol(context, new RequestRouter(context), HttpConventions.HEADER_LIMITS));
            mysqlPort = settings.mysqlPort == null
                    ? null
                    : sockets.listen(new InetSocketAddress(address, settings.mysqlPort), new MysqlProtocol(context));
            DorisApi api = new DorisApi(context, new DorisApi.LabelTimes(settings.labelTime, settings.preparedTime));
            for (int number : settings.streamLoadPorts) {
                streamLoadPorts.add(sockets.listen(
                        new InetSocketAddress(address, number),
                        new HttpProtocol(context, api, DorisApi.HEADER_LIMITS)));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        String host = settings.host.contains(":") && !settings.host.startsWith("[")
                ? "[" + settings.host + "]"
                : settings.host;
        url = DatabaseUrl.PREFIX + (tls == null ? "http://" : "https://") + host + ":" + port;
    }

    private Session openSession(DatabaseUrl database, Map<String, String> clientOptions) {
        if (ownSession.isClosed()) {
            throw ErrorCode.CANNOT_OPEN.exception("The server's database has been shut down");
        }
        Map<String, String> options =
                new HashMap<>(Map.of("time_zone", ownSession.zone().getId()));
        options.putAll(ownSession.limits());
        if (database.replicaLocation() != null) {
            options.putAll(database.options()); // Which replica this is also depends on how its store is reached.
        }
        options.putAll(clientOptions);
        return Links.openSession(new DatabaseUrl(database.target(), options));
    }

    /** Begins to set up a server of a directory, of {@code mem:NAME} or of {@code replica:LOCATION}, followed by any options of an embedded URL. */
    public static Builder of(String database) {
        return new Builder(() -> DatabaseUrl.parse(
                database.startsWith(DatabaseUrl.PREFIX) ? database : DatabaseUrl.PREFIX + database, new Properties()));
    }

    static Builder of(Path directory) {
        return new Builder(() -> new DatabaseUrl(directory.toString(), Map.of()));
    }

    /** Returns the port on which the server listens. */
    public int port() {
        return port;
    }

    /**
     * Returns the port on which the server speaks MySQL's protocol.
     *
     * @throws IllegalStateException if {@link Builder#mysqlPort} was not set
     */
    public int mysqlPort() {
        if (mysqlPort == null) {
            throw new IllegalStateException("The server has no MySQL port");
        }
        return mysqlPort;
    }

    /**
     * Returns the first port on which the server takes Stream Load.
     *
     * @throws IllegalStateException if {@link Builder#streamLoadPort} was not set
     */
    public int streamLoadPort() {
        if (streamLoadPorts.isEmpty()) {
            throw new IllegalStateException("The server has no port for Stream Load");
        }
        return streamLoadPorts.get(0);
    }

    /** Returns the JDBC URL of this server, without user or password. */
    public String url() {
        return url;
    }

    /** Returns the password of {@code admin}, which is random if none was set. */
    public String password() {
        return password;
    }

    boolean isShutDown() {
        return ownSession.isClosed();
    }

    /** Stops listening, cancels the clients' statements, rolls back their transactions and lets go of the database. */
    @Override
    public synchronized void close() {
        List<Thread> threads = new ArrayList<>();
        try (ownSession) {
            try {
                threads.addAll(sockets.close());
            } finally {
                connections.close();
            }
            threads.forEach(Uninterruptibles::joinUninterruptibly);
        }
    }

    /** The settings of a server. By default it listens on 127.0.0.1:8765, has one user, and lets SQL use no file. */
    public static final class Builder {
        private final Supplier<DatabaseUrl> database;
        private String host = "127.0.0.1";
        private int port = DEFAULT_PORT;
        private @Nullable Integer mysqlPort;
        private List<Integer> streamLoadPorts = List.of();
        private long loadBytes = ServerLimits.DEFAULT.loadBytes();
        private Duration labelTime = DorisApi.LabelTimes.DEFAULT.plain();
        private Duration preparedTime = DorisApi.LabelTimes.DEFAULT.twoPhase();
        private @Nullable String password;
        private @Nullable String readerPassword;
        private @Nullable Path keystore;
        private String keystorePassword = "";
        private boolean allowsPlainHttp;
        private @Nullable Path folder;
        private boolean s3;
        private int requestBytes = ServerLimits.DEFAULT.requestBytes();
        private int connections = ServerLimits.DEFAULT.connections();
        private Duration idle = ServerLimits.DEFAULT.idle();
        private Duration statement = ServerLimits.DEFAULT.statement();

        private Builder(Supplier<DatabaseUrl> database) {
            this.database = database;
        }

        /** Sets the address to listen on. One beyond loopback needs {@link #tls} or {@link #allowPlainHttp}. */
        public Builder host(String host) {
            this.host = host;
            return this;
        }

        /** Sets the port; 0 takes any that is free. */
        public Builder port(int port) {
            this.port = port;
            return this;
        }

        /** Also speaks MySQL's protocol, as Doris does, on this port; 0 takes any that is free. */
        public Builder mysqlPort(int port) {
            this.mysqlPort = port;
            return this;
        }

        /** Also serves Stream Load, and the rest of Doris's HTTP API that connectors use, on these ports; 0 takes any that is free. */
        public Builder streamLoadPort(int... ports) {
            this.streamLoadPorts = Arrays.stream(ports).boxed().toList();
            return this;
        }

        /** Limits the data of one Stream Load or LOAD DATA LOCAL, as it is sent; by default to 10 GB. */
        public Builder maxLoadBytes(long bytes) {
            this.loadBytes = bytes;
            return this;
        }

        /** Sets how long a Stream Load's label is kept; by default for 12 hours. */
        public Builder labelTimeout(Duration timeout) {
            this.labelTime = timeout;
            return this;
        }

        /** Sets how long a prepared Stream Load waits for its commit, and its label is then kept; by default for 7 days. */
        public Builder preparedTimeout(Duration timeout) {
            this.preparedTime = timeout;
            return this;
        }

        /** Sets the password of {@code admin}; null makes a random one. */
        public Builder password(@Nullable String password) {
            this.password = password;
            return this;
        }

        /** Adds the user {@code reader}, who cannot write; null leaves that user out. */
        public Builder readerPassword(@Nullable String password) {
            this.readerPassword = password;
            return this;
        }

        /** Speaks HTTPS, with the key in a PKCS12 or JKS keystore. */
        public Builder tls(Path keystore, String password) {
            this.keystore = keystore;
            this.keystorePassword = password;
            return this;
        }

        /** Lets passwords and data cross the network unencrypted. */
        public Builder allowPlainHttp(boolean allowed) {
            this.allowsPlainHttp = allowed;
            return this;
        }

        /** Lets the clients' SQL use the files in one folder, which must lie apart from the database; null allows none. */
        public Builder files(@Nullable Path folder) {
            this.folder = folder;
            return this;
        }

        /** Lets the clients' SQL use {@code s3://} paths and change resources, with the server's {@code AWS_*} keys or their own. */
        public Builder s3(boolean allowed) {
            this.s3 = allowed;
            return this;
        }

        /** Limits the size of a request, and so of a batch; by default to 64 MB. */
        public Builder maxRequestBytes(int bytes) {
            this.requestBytes = bytes;
            return this;
        }

        /** Limits the open connections; by default to 100. */
        public Builder maxConnections(int connections) {
            this.connections = connections;
            return this;
        }

        /** Rolls back and closes a connection that makes no request for so long; by default for 30 minutes. */
        public Builder idleTimeout(Duration timeout) {
            this.idle = timeout;
            return this;
        }

        /** Limits the time that a statement works; by default to an hour. Zero is no limit. */
        public Builder statementTimeout(Duration timeout) {
            this.statement = timeout;
            return this;
        }

        /**
         * Opens the database and starts to listen.
         *
         * @throws SQLException if a setting is wrong, the database cannot be opened or the port is taken
         */
        public Server start() throws SQLException {
            return SqlErrors.call(this::open);
        }

        Server open() {
            DatabaseUrl url = database.get();
            check(url);
            try {
                InetAddress address = InetAddress.getByName(host);
                require(
                        address.isLoopbackAddress() || keystore != null || allowsPlainHttp,
                        "On " + host
                                + ", plain HTTP would show passwords and data to the network; give a keystore with --keystore, or pass --allow-plain-http");
                SSLContext tls = keystore == null ? null : Tls.forServer(keystore, keystorePassword);
                Session ownSession = Links.openSession(url);
                try {
                    return new Server(this, url, address, tls, ownSession);
                } catch (IOException | RuntimeException e) {
                    ownSession.close();
                    throw e;
                }
            } catch (IOException e) {
                throw ErrorCode.CANNOT_OPEN.exception(
                        "Cannot listen on " + host + ":" + port + ": " + e.getMessage(), e);
            }
        }

        private void check(DatabaseUrl url) {
            require(
                    !url.isServer() && !"".equals(url.memoryName()),
                    "A server needs a directory or mem:NAME, or replica:LOCATION");
            require(!url.flag("share"), "A server does not take share=true; connect to it by its URL");
            require(!"".equals(password) && !"".equals(readerPassword), "A password must not be empty");
            require(
                    password == null || !password.equals(readerPassword),
                    "The reader's password must differ from the admin's");
            Stream.concat(Stream.of(port, mysqlPort), streamLoadPorts.stream())
                    .filter(Objects::nonNull)
                    .forEach(number -> require(
                            number >= 0 && number <= 65_535, "The port must be from 0 to 65535, but is " + number));
            require(
                    requestBytes >= 1024 && requestBytes <= 1 << 30,
                    "The limit on a request must be from 1 KB to 1 GB");
            require(loadBytes > 0, "The limit on a load must be above zero");
            require(
                    Stream.of(labelTime, preparedTime).allMatch(time -> time.toSeconds() > 0 && time.toDays() < 3650),
                    "The timeouts of labels and of prepared loads must be from a second to below ten years");
            require(connections >= 1 && connections <= 10_000, "The limit on connections must be from 1 to 10000");
            require(idle.toMillis() > 0 && idle.toDays() < 365, "The idle timeout must be above zero and below a year");
            require(
                    !statement.isNegative() && statement.toDays() < 365,
                    "The statement timeout must be from zero to below a year");
            require(folder == null || Files.isDirectory(folder), "There is no folder at '" + folder + "'");
        }

        /**
         * Resolves the folder for files. It may not hold the database or the keystore, since SQL could then read or overwrite
         * them.
         */
        private @Nullable Path realFolder(DatabaseUrl url) throws IOException {
            if (folder == null) {
                return null;
            }
            Path real = folder.toRealPath();
            if (url.isDirectory()) {
                Path directory = url.directory().toRealPath();
                require(
                        !directory.startsWith(real) && !real.startsWith(directory),
                        "The folder for files must neither hold the database nor lie inside it");
            }
            require(
                    keystore == null || !keystore.toRealPath().startsWith(real),
                    "The folder for files must not hold the keystore");
            return real;
        }

        private static void require(boolean holds, String problem) {
            if (!holds) {
                throw ErrorCode.INVALID_ARGUMENT.exception(problem);
            }
        }
    }
}
