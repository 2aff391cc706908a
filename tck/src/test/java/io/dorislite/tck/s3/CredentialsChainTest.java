package io.dorislite.tck.s3;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.dorislite.shell.Shell;
import io.dorislite.tck.OutsideClients;
import io.dorislite.tck.engine.Jvm;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The sources of the AWS SDK's chain, each in a JVM of its own. One mock on loopback plays the store and every service.
 * No such JVM can reach a real one: it inherits no variable, resolves no name, and has the mock as its metadata service.
 */
@OutsideClients
@Timeout(120)
class CredentialsChainTest {
    private static final String READ = "SELECT n FROM 's3://bucket/t.csv';";
    private static final String CSV = "n\n4711\n";

    @TempDir
    Path home;

    private HttpServer mock;
    private String address;
    private final Map<String, String> variables = new HashMap<>();

    /** For each request to the store, its access key and session token. */
    private final List<String> signers = new CopyOnWriteArrayList<>();

    private final AtomicInteger issued = new AtomicInteger();
    private volatile Duration lifetime = Duration.ofHours(6);

    @BeforeEach
    void start() throws IOException {
        mock = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        address = "http://127.0.0.1:" + mock.getAddress().getPort();
        mock.createContext("/bucket/", this::serveObject);
        mock.createContext("/container", exchange -> {
            boolean allowed = "pod-token".equals(exchange.getRequestHeaders().getFirst("Authorization"));
            reply(exchange, allowed ? 200 : 403, allowed ? roleAsJson() : "");
        });
        mock.createContext("/latest/api/token", exchange -> reply(exchange, 200, "metadata-token"));
        mock.createContext(
                "/latest/meta-data/iam/security-credentials/",
                exchange ->
                        reply(exchange, 200, exchange.getRequestURI().getPath().endsWith("/") ? "role" : roleAsJson()));
        mock.createContext("/", exchange -> {
            String form = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            boolean allowed = form.contains("WebIdentityToken=identity");
            reply(exchange, allowed ? 200 : 403, allowed ? roleAsXml() : "");
        });
        mock.start();
        variables.putAll(Map.of(
                "HOME",
                home.toString(),
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                address,
                "AWS_ENDPOINT_URL_STS",
                address,
                "AWS_ENDPOINT_URL_S3",
                address,
                "AWS_REGION",
                "eu-west-1"));
    }

    @AfterEach
    void stop() {
        mock.stop(0);
    }

    private void serveObject(HttpExchange exchange) throws IOException {
        String authorization =
                Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
        signers.add(authorization.replaceAll(".*Credential=([^/]+)/.*", "$1") + " "
                + exchange.getRequestHeaders().getFirst("X-Amz-Security-Token"));
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().add("Content-Length", Integer.toString(CSV.length()));
            reply(exchange, 200, "");
        } else {
            reply(exchange, 200, CSV);
        }
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : body.length());
            exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
        }
    }

    private String roleAsJson() {
        return role("""
                {"Code": "Success", "AccessKeyId": "KEY%1$s", "SecretAccessKey": "secret", "Token": "token%1$s", "Expiration": "%2$s"}""");
    }

    private String roleAsXml() {
        return role("""
                <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
                <AccessKeyId>KEY%1$s</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
                <SessionToken>token%1$s</SessionToken><Expiration>%2$s</Expiration>
                </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""");
    }

    private String role(String form) {
        return form.formatted(
                issued.incrementAndGet(), Instant.now().plus(lifetime).truncatedTo(ChronoUnit.SECONDS));
    }

    /** Runs statements in a shell that has the SDK. */
    private void read(String sql) throws Exception {
        List<Path> sdk = Stream.of(System.getenv("AWS_SDK_CLASSPATH").split(File.pathSeparator, -1))
                .map(Path::of)
                .toList();
        ProcessBuilder command = Jvm.running(Shell.class, sdk, List.of("-c", sql));
        Path hosts = Files.writeString(home.resolve("hosts"), "127.0.0.1 localhost\n");
        command.command().addAll(1, List.of("-Djdk.net.hosts.file=" + hosts, "-Duser.home=" + home));
        command.environment().clear();
        command.environment().putAll(variables);
        Process shell = command.redirectErrorStream(true).start();
        String output = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(shell.waitFor()).as(output).isZero();
        assertThat(output).contains("4711");
    }

    @Test
    void aNamedProfileSigns() throws Exception {
        Files.writeString(Files.createDirectory(home.resolve(".aws")).resolve("credentials"), """
                [default]
                aws_access_key_id = OTHER
                aws_secret_access_key = other
                [work]
                aws_access_key_id = WORK
                aws_secret_access_key = secret
                """);
        variables.put("AWS_PROFILE", "work");
        read(READ);
        assertThat(signers).containsOnly("WORK null");
    }

    @Test
    void aWebIdentityIsExchangedOnce() throws Exception {
        variables.put("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/reader");
        variables.put(
                "AWS_WEB_IDENTITY_TOKEN_FILE",
                Files.writeString(home.resolve("token"), "identity").toString());
        read(READ + READ);
        assertThat(signers).containsOnly("KEY1 token1");
    }

    @Test
    void aContainersRoleIsRenewedBeforeItExpires() throws Exception {
        variables.put("AWS_CONTAINER_CREDENTIALS_FULL_URI", address + "/container");
        variables.put("AWS_CONTAINER_AUTHORIZATION_TOKEN", "pod-token");
        lifetime = Duration.ofSeconds(30); // The SDK renews what has less than a minute left.
        read(READ + READ);
        assertThat(signers).startsWith("KEY1 token1").contains("KEY2 token2");
    }

    @Test
    void anInstancesRoleComesFromTheMetadataService() throws Exception {
        variables.remove("AWS_EC2_METADATA_DISABLED"); // The service's address stays that of the mock.
        read(READ + READ);
        assertThat(signers).containsOnly("KEY1 token1");
    }

    @Test
    void withNoSourceAPublicBucketIsReadUnsigned() throws Exception {
        read(READ);
        assertThat(signers).containsOnly(" null");
    }
}
