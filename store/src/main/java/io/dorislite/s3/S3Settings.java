package io.dorislite.s3;

import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The S3 properties of a statement or resource, with defaults from the {@code AWS_*} environment variables.
 * Credentials that neither gives come from the {@link StandardChain}.
 */
public final class S3Settings {
    public static final String ENDPOINT = "s3.endpoint";
    public static final String REGION = "s3.region";
    public static final String BUCKET = "s3.bucket";
    public static final String ROOT_PATH = "s3.root.path";
    public static final String VALIDITY_CHECK = "s3_validity_check";
    private static final String ACCESS_KEY = "s3.access_key";
    private static final String SECRET_KEY = "s3.secret_key";
    private static final String TOKEN = "s3.session_token";
    public static final String PATH_STYLE = "use_path_style";
    private static final String CONNECTIONS = "s3.connection.maximum";
    private static final String CONNECT_TIMEOUT = "s3.connection.timeout";
    private static final String READ_TIMEOUT = "s3.connection.request.timeout";
    private static final String RETRY_TIMEOUT = "s3.retry.timeout";

    /** The properties that say how to reach a store. The last three are accepted from Doris, and have no effect. */
    public static final List<String> CONNECTION = List.of(
            ENDPOINT,
            REGION,
            ACCESS_KEY,
            SECRET_KEY,
            TOKEN,
            PATH_STYLE,
            CONNECTIONS,
            READ_TIMEOUT,
            RETRY_TIMEOUT,
            CONNECT_TIMEOUT,
            "provider",
            "force_parsing_by_standard_uri");

    /** Maps Doris's older property names to the present ones. */
    private static final Map<String, String> ALIASES = Map.ofEntries(
            Map.entry("aws_endpoint", ENDPOINT),
            Map.entry("endpoint", ENDPOINT),
            Map.entry("aws_region", REGION),
            Map.entry("region", REGION),
            Map.entry("aws_access_key", ACCESS_KEY),
            Map.entry("access_key", ACCESS_KEY),
            Map.entry("aws_secret_key", SECRET_KEY),
            Map.entry("secret_key", SECRET_KEY),
            Map.entry("aws_token", TOKEN),
            Map.entry("session_token", TOKEN),
            Map.entry("aws_bucket", BUCKET),
            Map.entry("aws_root_path", ROOT_PATH),
            Map.entry("aws_max_connections", CONNECTIONS),
            Map.entry("aws_connection_timeout_ms", CONNECT_TIMEOUT),
            Map.entry("aws_request_timeout_ms", READ_TIMEOUT));

    private static final Pattern AWS_REGION = Pattern.compile("[a-z]{2,4}(?:-[a-z]+)+-[0-9]+");
    private static final Pattern AWS_HOST = Pattern.compile("s3[.-](" + AWS_REGION + ")\\.amazonaws\\.com(\\.cn)?");
    private static final Pattern LOOPBACK = Pattern.compile("(localhost|127(\\.[0-9]+){3}|\\[::1])(:[0-9]+)?/?");
    private static final Pattern DOMAIN = Pattern.compile(".*\\.[a-z][a-z0-9-]*");

    /** The limit is low because each connection holds a few megabytes of heap. */
    private static final int MOST_CONNECTIONS = 16;

    private final Map<String, String> given;
    private final Map<String, String> environment;

    /** Property names must be in lower case. Properties that do not concern S3 are ignored. */
    public S3Settings(Map<String, String> properties, Map<String, String> environment) {
        this.given = canonical(properties);
        this.environment = environment;
    }

    /** Returns the properties with each alias replaced by its present name. */
    public static Map<String, String> canonical(Map<String, String> properties) {
        Map<String, String> renamed = new LinkedHashMap<>();
        properties.forEach((name, value) -> {
            String present = ALIASES.getOrDefault(name, name);
            if (renamed.put(present, value) != null) {
                throw ErrorCode.INVALID_STATEMENT.exception(
                        "Property \"" + present + "\" is given twice, under two names");
            }
        });
        return renamed;
    }

    public static boolean concernsConnection(String property) {
        return CONNECTION.contains(ALIASES.getOrDefault(property, property));
    }

    /** Returns whether a JDBC URL may give the property, for the bucket of a publication. */
    public static boolean isUrlOption(String property) {
        return CONNECTION.contains(property) && (property.startsWith("s3.") || property.equals(PATH_STYLE));
    }

    /** Returns whether a property chooses the endpoint. The "uri" of {@code s3()} does if it is an HTTP URL. */
    public static boolean namesEndpoint(String property, String value) {
        return ALIASES.getOrDefault(property, property).equals(ENDPOINT)
                || (property.equals("uri") && value.startsWith("http"));
    }

    public S3Endpoint endpoint() {
        String named = given.get(ENDPOINT);
        String text = named != null ? named : variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
        URI address = text == null ? null : address(text);
        String region = region(address);
        if (address == null) {
            if (!AWS_REGION.matcher(region).matches()) {
                throw ErrorCode.INVALID_ARGUMENT.exception(
                        "'" + region + "' is no region of AWS, so \"" + ENDPOINT + "\" is needed");
            }
            address = address("s3." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : ""));
        }
        // Doris defaults to virtual-hosted style, but an endpoint from the environment seldom has the DNS for that.
        boolean inHost = named != null
                ? DOMAIN.matcher(address.getHost()).matches()
                : AWS_HOST.matcher(address.getHost()).matches();
        return new S3Endpoint(
                address,
                region,
                flag(PATH_STYLE, !inHost),
                Math.min(MOST_CONNECTIONS, number(CONNECTIONS, 8)),
                Duration.ofMillis(number(READ_TIMEOUT, 8_000)),
                Duration.ofMillis(number(RETRY_TIMEOUT, 20_000)));
    }

    /** Returns properties that fix the present endpoint, so that later changes to the environment do not move it. */
    public Map<String, String> pinned() {
        S3Endpoint endpoint = endpoint();
        return Map.of(
                ENDPOINT,
                endpoint.address().toString(),
                REGION,
                endpoint.region(),
                PATH_STYLE,
                String.valueOf(endpoint.pathStyle()));
    }

    private String region(@Nullable URI address) {
        Matcher inHost = AWS_HOST.matcher(address == null ? "" : address.getHost());
        String region = given.get(REGION);
        if (region == null) {
            region = inHost.matches()
                    ? inHost.group(1)
                    : Objects.requireNonNullElse(variable("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1");
        }
        if (!region.matches("[\\w.-]{1,64}")) {
            throw ErrorCode.INVALID_ARGUMENT.exception(
                    "A region may have only letters, digits, dots, hyphens and underscores");
        }
        return region;
    }

    /** Parses an endpoint. The error does not quote the text, which may be key:secret@host. */
    private static URI address(String text) {
        String url = text.contains("://") ? text : (LOOPBACK.matcher(text).matches() ? "http://" : "https://") + text;
        try {
            // Strip a default port, which would be signed but not sent in the Host header.
            URI address = new URI(url.replaceFirst(url.startsWith("https:") ? "(:443)?/?$" : "(:80)?/?$", ""));
            if (("http".equals(address.getScheme()) || "https".equals(address.getScheme()))
                    && address.getHost() != null
                    && address.getPort() <= 0xFFFF
                    && address.getRawUserInfo() == null
                    && address.getRawQuery() == null
                    && address.getRawFragment() == null) {
                return address;
            }
        } catch (URISyntaxException e) {
            // Falls through to the error for an invalid endpoint.
        }
        throw ErrorCode.INVALID_ARGUMENT.exception(
                "An S3 endpoint must be a host or an HTTP(S) URL with no user or query, such as https://s3.example.com:9000");
    }

    /** Returns the credentials given in the properties, or null if there are none. */
    public @Nullable Credentials ownKeys() {
        return keys(
                given.get(ACCESS_KEY),
                given.get(SECRET_KEY),
                given.get(TOKEN),
                "\"" + ACCESS_KEY + "\" and \"" + SECRET_KEY + "\"");
    }

    /**
     * Returns the credentials to sign with, or null for unsigned requests, which need an explicit endpoint.
     *
     * @param remote whether the properties come from a remote client, who may not direct the environment's credentials
     *     to an endpoint of its choice
     */
    public @Nullable CredentialsProvider keys(boolean remote) {
        Credentials keys = ownKeys();
        if (keys != null) {
            return keys;
        }
        if (remote && given.containsKey(ENDPOINT)) {
            throw ErrorCode.ACCESS_DENIED.exception(
                    "A remote connection that names an endpoint must also give \"" + ACCESS_KEY + "\" and \""
                            + SECRET_KEY + "\"; the server's own keys go only to the server's own endpoint");
        }
        keys = keys(
                variable("AWS_ACCESS_KEY_ID"),
                variable("AWS_SECRET_ACCESS_KEY"),
                variable("AWS_SESSION_TOKEN"),
                "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
        if (keys != null) {
            return keys;
        }
        if (given.containsKey(ENDPOINT) || variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL") != null) {
            return StandardChain.find().map(StandardChain::orUnsigned).orElse(null);
        }
        return StandardChain.find()
                .orElseThrow(() -> ErrorCode.INVALID_ARGUMENT.exception(
                        "S3 needs keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, give \"" + ACCESS_KEY
                                + "\" and \"" + SECRET_KEY
                                + "\", or put the AWS SDK on the class path for profiles and roles. For a public bucket, give \""
                                + ENDPOINT + "\" alone"));
    }

    private static @Nullable Credentials keys(
            @Nullable String access, @Nullable String secret, @Nullable String token, String names) {
        if (access == null && secret == null && token == null) {
            return null;
        }
        if (access == null || secret == null) {
            throw ErrorCode.INVALID_ARGUMENT.exception("S3 needs both " + names);
        }
        return new Credentials(access, secret, token == null || token.isEmpty() ? null : token);
    }

    private @Nullable String variable(String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst()
                .orElse(null);
    }

    public boolean flag(String name, boolean otherwise) {
        String value = given.getOrDefault(name, String.valueOf(otherwise));
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw invalid(name, "true or false");
        }
        return Boolean.parseBoolean(value);
    }

    private int number(String name, int otherwise) {
        String value = given.getOrDefault(name, String.valueOf(otherwise));
        if (!value.matches("[1-9][0-9]{0,8}")) {
            throw invalid(name, "a whole number above 0");
        }
        return Integer.parseInt(value);
    }

    private DatabaseException invalid(String name, String expected) {
        return ErrorCode.INVALID_ARGUMENT.exception(
                "Property \"" + name + "\" must be " + expected + ", but is \"" + given.get(name) + "\"");
    }
}
