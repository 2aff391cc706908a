package io.dorislite.command.transfer;

import io.dorislite.catalog.Resource;
import io.dorislite.command.StatementContext;
import io.dorislite.command.define.ResourceCommands;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.file.io.Destination;
import io.dorislite.file.io.FileProperties;
import io.dorislite.file.io.InputFile;
import io.dorislite.file.io.OutputFolder;
import io.dorislite.file.io.S3Path;
import io.dorislite.publish.BucketFolder;
import io.dorislite.publish.LocalFolder;
import io.dorislite.publish.ObjectFolder;
import io.dorislite.s3.Bucket;
import io.dorislite.s3.CredentialsProvider;
import io.dorislite.s3.S3Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A local or S3 path in a statement, with its properties. It opens the path's files, subject to the session's file policy. */
final class NamedPath {
    private static final String RESOURCE = "resource";
    private static final String URI = "uri";
    private static final Pattern HTTP_URL = Pattern.compile("(?s)(https?://)([^/]+)/(.*)");
    private static final Pattern PRESIGNED = Pattern.compile("(?i)[?&](X-\\w+-)?Signature=");

    private final StatementContext context;
    private final String path;
    private final FileProperties properties;
    private final @Nullable S3Path object;

    NamedPath(StatementContext context, String path, Map<String, String> given) {
        this.context = context;
        this.path = path;
        Map<String, String> rest = new HashMap<>(given);
        if (S3Path.isOne(path)) {
            rest.keySet().removeIf(NamedPath::concernsS3);
            object = connect(given);
        } else {
            object = null;
        }
        properties = new FileProperties(rest);
    }

    private NamedPath(StatementContext context, String path, FileProperties properties, @Nullable S3Path object) {
        this.context = context;
        this.path = path;
        this.properties = properties;
        this.object = object;
    }

    static boolean concernsS3(String property) {
        return property.equals(RESOURCE) || S3Settings.concernsConnection(property);
    }

    /** Resolves the "uri" of Doris's {@code s3()}: an s3:// path, or an HTTP URL in virtual-hosted or path style. */
    static NamedPath ofUri(StatementContext context, Map<String, String> given) {
        Map<String, String> properties = new HashMap<>(S3Settings.canonical(given));
        String uri = Objects.requireNonNullElse(properties.remove(URI), "");
        Matcher url = HTTP_URL.matcher(uri);
        if (url.matches()) {
            if (PRESIGNED.matcher(uri).find()) {
                // The URL's signature would be taken for part of the object's name, and error messages would then print
                // it.
                throw ErrorCode.NOT_SUPPORTED.exception(
                        "\"uri\" is a presigned URL, which is not supported; leave out its query, and give keys");
            }
            String host = url.group(2);
            boolean inPath = new S3Settings(properties, Map.of()).flag(S3Settings.PATH_STYLE, false);
            int dot = host.indexOf('.');
            if (!inPath && dot < 0) {
                throw ErrorCode.INVALID_ARGUMENT.exception(
                        "The host of \"uri\" names no bucket; if its path does, set \"use_path_style\" = \"true\"");
            }
            if (!properties.containsKey(RESOURCE)) {
                properties.putIfAbsent(S3Settings.ENDPOINT, url.group(1) + (inPath ? host : host.substring(dot + 1)));
            }
            uri = S3Path.SCHEME + (inPath ? "" : host.substring(0, dot) + "/") + url.group(3);
        } else if (!S3Path.isOne(uri)) {
            throw ErrorCode.INVALID_ARGUMENT.exception("s3() needs the property \"uri\", such as s3://bucket/key");
        }
        return new NamedPath(context, uri, properties);
    }

    private S3Path connect(Map<String, String> given) {
        context.files().requireS3("use S3");
        String[] bucketAndKey = path.substring(S3Path.SCHEME.length()).split("/", 2);
        String resourceName = given.get(RESOURCE);
        S3Settings settings;
        CredentialsProvider keys;
        if (resourceName == null) {
            settings = new S3Settings(given, System.getenv());
            keys = settings.keys(context.files().isRemote());
        } else {
            Resource resource = resource(resourceName, given);
            settings = new S3Settings(resource.properties(), System.getenv());
            keys = resource.hasKeys() ? context.database().tiering().keysOf(resource) : settings.keys(false);
        }
        return new S3Path(
                new Bucket(settings.endpoint(), bucketAndKey[0], keys),
                bucketAndKey.length == 2 ? bucketAndKey[1] : "",
                context.cancellation());
    }

    /** Resolves a resource. Connection properties are rejected, so that its keys cannot be sent to another endpoint. */
    private Resource resource(String name, Map<String, String> given) {
        Resource resource = context.database().catalog().storage().resource(name);
        if (!ResourceCommands.isS3(resource.properties())) {
            throw ErrorCode.INVALID_ARGUMENT.exception("Resource `" + name + "` is not of type \"s3\"");
        }
        given.keySet().stream()
                .filter(S3Settings::concernsConnection)
                .findFirst()
                .ifPresent(property -> {
                    throw ErrorCode.INVALID_ARGUMENT.exception(
                            "Property \"" + property + "\" cannot be given together with \"" + RESOURCE + "\"");
                });
        return resource;
    }

    /** Returns the statement's properties, without those that configure the connection to S3. */
    FileProperties properties() {
        return properties;
    }

    /** Returns this path, or throws if any property other than those of the S3 connection was given. */
    NamedPath withoutProperties(String statement) {
        properties.given().keySet().stream().findFirst().ifPresent(name -> {
            throw ErrorCode.UNKNOWN_OBJECT.exception(statement + " has no property \"" + name
                    + "\"; it takes only those that say how to reach an s3:// path"
                    + NameSuggestion.didYouMean(name, S3Settings.CONNECTION));
        });
        return this;
    }

    /** Resolves a file within this folder. In S3 it shares the folder's endpoint and credentials. */
    NamedPath resolve(String name, Map<String, String> others) {
        S3Path entry = object == null ? null : object.resolve(name);
        return new NamedPath(
                context,
                entry != null
                        ? entry.toString()
                        : context.files().toRead(path).resolve(name).toString(),
                new FileProperties(others),
                entry);
    }

    List<InputFile> inputs() {
        return object != null ? object.files() : InputFile.find(path, context.files());
    }

    /** Reads the whole of a small file. Returns empty if the file does not exist. */
    Optional<byte[]> read() throws IOException {
        try {
            return object != null
                    ? object.read()
                    : Optional.of(Files.readAllBytes(context.files().toRead(path)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Opens the folder of a publication, for reading. */
    ObjectFolder publication() {
        return object != null
                ? new BucketFolder(object.bucket(), object.key())
                : new LocalFolder(context.files().toRead(path));
    }

    Destination destination() {
        return object != null
                ? new Destination.InS3(writable(object))
                : new Destination.Local(context.files().toWriteFile(path));
    }

    OutputFolder newFolder() {
        return object != null
                ? new OutputFolder.InS3(writable(object))
                : OutputFolder.local(context.files().toWrite(path), context.files());
    }

    private S3Path writable(S3Path target) {
        context.files().requireWritable(target.toString());
        return target;
    }

    @Override
    public String toString() {
        return path;
    }
}
