package io.dorislite.tck.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dorislite.shell.Shell;
import io.dorislite.tck.engine.Jvm;
import io.dorislite.tck.engine.Sql;
import io.dorislite.wire.Tls;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The store behind a proxy that speaks TLS, with a certificate of its own making. */
class HttpsTest extends S3Fixture {
    private static final String PASSWORD = "secret";

    private Path keystoreFor(String name) throws Exception {
        Path keystore = folder.resolve("keys.p12");
        String keytool = Path.of(Jvm.launcher()).resolveSibling("keytool").toString();
        String options = "-genkeypair -keyalg EC -dname CN=test -ext san=" + name + " -storepass " + PASSWORD;
        ProcessBuilder command = new ProcessBuilder(keytool, "-keystore", keystore.toString());
        command.command().addAll(List.of(options.split(" ", -1)));
        assertThat(command.start().waitFor()).isZero();
        return keystore;
    }

    /** Runs statements in a JVM that trusts the keystore, and returns what it printed. */
    private static String shell(TestStore secure, Path keystore, String sql) throws Exception {
        ProcessBuilder command = secure.inEnvironmentOf(Jvm.running(Shell.class, List.of(), List.of("-c", sql)));
        command.command()
                .addAll(
                        1,
                        List.of(
                                "-Djavax.net.ssl.trustStore=" + keystore,
                                "-Djavax.net.ssl.trustStorePassword=" + PASSWORD));
        Process shell = command.redirectErrorStream(true).start();
        return new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    @Test
    void aStoreIsUsedOnlyWhereItsCertificateIsTrusted() throws Exception {
        Path keystore = keystoreFor("ip:127.0.0.1");
        try (TestStore secure = new TestStore(Tls.forServer(keystore, PASSWORD).getServerSocketFactory())) {
            String file = Sql.quote(secure.url("t.csv"));
            assertThatThrownBy(() -> run("COPY (SELECT 1) TO " + file + " PROPERTIES (" + secure.connection() + ")"))
                    .hasMessageContaining("https://")
                    .hasMessageContaining("its certificate is not trusted");
            assertThat(secure.proxy().requests()).isEmpty();

            String write = "COPY (SELECT number, repeat('x', 1000) AS s FROM " + numbers(10_000) + ") TO " + file;
            String read = "SELECT sum(number) FROM " + Sql.quote(secure.url("*.csv"));
            assertThat(shell(secure, keystore, write + ";" + read)).contains("49995000");
            assertThat(secure.proxy().requests()).anyMatch(request -> request.is("PUT", "partNumber=2"));
        }
    }

    @Test
    void aTrustedCertificateOfAnotherHostIsRefused() throws Exception {
        Path keystore = keystoreFor("dns:store.invalid");
        try (TestStore secure = new TestStore(Tls.forServer(keystore, PASSWORD).getServerSocketFactory())) {
            assertThat(shell(secure, keystore, "SELECT * FROM " + Sql.quote(secure.url("t.csv"))))
                    .contains("its certificate is not trusted");
            assertThat(secure.proxy().requests()).isEmpty();
        }
    }
}
