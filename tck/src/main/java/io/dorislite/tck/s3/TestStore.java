package io.dorislite.tck.s3;

import io.dorislite.error.Cancellation;
import io.dorislite.s3.Bucket;
import io.dorislite.s3.Credentials;
import io.dorislite.s3.S3Endpoint;
import io.dorislite.s3.S3Settings;
import io.dorislite.tck.engine.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;

/** A new folder in the server that {@code .ci/with-s3} started, reached through a proxy of its own. */
public final class TestStore implements AutoCloseable {
    public static final String VARIABLE = "DORIS_LITE_TEST_S3";
    public static final String ACCESS_KEY = "test-access-key";
    public static final String SECRET_KEY = "test-secret-key";
    public static final String BUCKET = "doris-lite";

    private static final Pattern LOOPBACK = Pattern.compile("http://127\\.0\\.0\\.1:([0-9]+)");
    private static final int SECONDS_TO_START = 60;

    private final Proxy proxy;
    private final Bucket bucket;
    private final String root = "test-" + UUID.randomUUID();

    public TestStore() throws IOException {
        this(ServerSocketFactory.getDefault());
    }

    /** {@code sockets} makes the socket on which the proxy listens. */
    public TestStore(ServerSocketFactory sockets) throws IOException {
        String address = Objects.requireNonNullElse(System.getenv(VARIABLE), "");
        Matcher server = LOOPBACK.matcher(address);
        if (!server.matches()) {
            throw new IllegalArgumentException("This needs an S3 server on loopback; run it under .ci/with-s3");
        }
        S3Endpoint direct = new S3Settings(
                        Map.of(S3Settings.ENDPOINT, address, "s3.retry.timeout", SECONDS_TO_START + "000"), Map.of())
                .endpoint();
        bucket = new Bucket(direct, BUCKET, new Credentials(ACCESS_KEY, SECRET_KEY, null));
        // The server makes the bucket at its first write, which also waits until it has a volume.
        bucket.write("ready", new byte[] {1}, new Cancellation());
        proxy = new Proxy(Integer.parseInt(server.group(1)), sockets);
    }

    public Proxy proxy() {
        return proxy;
    }

    public String url(String name) {
        return "s3://" + BUCKET + "/" + key(name);
    }

    private String key(String name) {
        return root + "/" + name;
    }

    /** The properties that reach the store, with no parentheses. */
    public String connection() {
        return "'s3.endpoint' = '%s', 's3.access_key' = '%s', 's3.secret_key' = '%s'"
                .formatted(proxy.endpoint(), ACCESS_KEY, SECRET_KEY);
    }

    /** The options of a URL that reach the store, each after a semicolon. */
    public String options() {
        return ";s3.endpoint=%s;s3.access_key=%s;s3.secret_key=%s".formatted(proxy.endpoint(), ACCESS_KEY, SECRET_KEY);
    }

    /** The properties of a resource in the folder, but for its keys. */
    Map<String, String> resource() {
        return Map.of(
                "type",
                "s3",
                S3Settings.ENDPOINT,
                proxy.endpoint(),
                S3Settings.BUCKET,
                BUCKET,
                S3Settings.ROOT_PATH,
                root);
    }

    /** Gives a process the store through the standard variables, and no others of them. */
    public ProcessBuilder inEnvironmentOf(ProcessBuilder process) {
        process.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        process.environment()
                .putAll(Map.of(
                        "AWS_ENDPOINT_URL",
                        proxy.endpoint(),
                        "AWS_ACCESS_KEY_ID",
                        ACCESS_KEY,
                        "AWS_SECRET_ACCESS_KEY",
                        SECRET_KEY));
        return process;
    }

    /** Makes the resource {@code store}, and the policy {@code cold}, under which rowsets move after a day. */
    public void createPolicy(Connection connection) throws SQLException {
        createResource(connection, "store");
        Sql.execute(
                connection,
                "CREATE STORAGE POLICY cold PROPERTIES ('storage_resource' = 'store', 'cooldown_ttl' = '1d')");
    }

    public void createResource(Connection connection, String name) throws SQLException {
        Sql.execute(
                connection,
                "CREATE RESOURCE %s PROPERTIES ('type' = 's3', 's3.bucket' = '%s', 's3.root.path' = '%s', %s)"
                        .formatted(name, BUCKET, root, connection()));
    }

    /** Lists the objects in the folder. This method and those below bypass the proxy. */
    public List<String> objects() {
        return bucket.list(key(""), new Cancellation()).stream()
                .map(object -> object.key().substring(key("").length()))
                .filter(name -> !name.endsWith("/"))
                .toList();
    }

    public List<String> segments() {
        return objects().stream().filter(name -> name.endsWith(".seg")).toList();
    }

    public byte[] read(String name) {
        return bucket.read(key(name), new Cancellation()).orElseThrow();
    }

    public void write(String name, byte[] content) {
        bucket.write(key(name), content, new Cancellation());
    }

    public void delete(String name) {
        bucket.delete(key(name), new Cancellation());
    }

    @Override
    public void close() throws IOException {
        proxy.close();
    }
}
