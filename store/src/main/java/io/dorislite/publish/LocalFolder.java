package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Fsync;
import io.dorislite.io.LocalDisk;
import io.dorislite.io.OwnerOnly;
import io.dorislite.io.SyncedFileOutputStream;
import io.dorislite.s3.Bucket;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A folder of a file system, which may be shared between machines. A new folder and its files are accessible only to
 * their owner. Later files copy the permissions of the head, so a folder that has been opened to others stays open.
 */
public final class LocalFolder implements ObjectFolder {
    private final Path folder;
    private final LocalDisk files;

    public LocalFolder(Path folder) {
        this.folder = folder.toAbsolutePath().normalize();
        files = LocalDisk.forReading(this.folder);
    }

    @Override
    public byte[] read(String object, ByteRange range, Cancellation cancellation) {
        return files.read(object, range.offset(), range.length());
    }

    @Override
    public Optional<byte[]> read(String object, Cancellation cancellation) {
        Path file = folder.resolve(object);
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try (InputStream in = new FileInputStream(file.toFile())) {
            return Optional.of(in.readAllBytes());
        } catch (IOException e) {
            throw failure("read", object, e);
        }
    }

    @Override
    public void replace(String object, byte[] content, Cancellation cancellation) {
        Path next = folder.resolve(object + ".new");
        try {
            Files.deleteIfExists(next);
            write(next, out -> out.write(content));
            Fsync.rename(next, folder.resolve(object));
            Fsync.directory(folder);
        } catch (IOException e) {
            throw failure("write", object, e);
        }
    }

    /** Uses a hard link, the only way to give a complete file a name without replacing one that has it. */
    @Override
    public void create(String object, byte[] content, Cancellation cancellation) {
        Path next = folder.resolve(object + "." + UUID.randomUUID());
        try {
            write(next, out -> out.write(content));
            try {
                Files.createLink(folder.resolve(object), next);
            } finally {
                Files.delete(next);
            }
            Fsync.directory(folder);
        } catch (IOException e) {
            throw failure("create", object, e);
        }
    }

    @Override
    public void upload(String object, Bucket.Content content, Cancellation cancellation) {
        try {
            write(folder.resolve(object), content);
            Fsync.directory(folder);
        } catch (IOException e) {
            throw failure("write", object, e);
        }
    }

    /** A file that cannot be completed is deleted, so that attempts on a full disk do not keep it full. */
    private void write(Path file, Bucket.Content content) throws IOException {
        try (OutputStream out = SyncedFileOutputStream.create(file)) {
            Path model = folder.resolve(Publication.HEAD);
            if (OwnerOnly.hasPosixPermissions(file)
                    && Files.exists(model)
                    && !Files.getPosixFilePermissions(model).equals(Files.getPosixFilePermissions(file))) {
                Files.setPosixFilePermissions(file, Files.getPosixFilePermissions(model));
            }
            content.writeTo(out);
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }

    @Override
    public List<String> list(String prefix, String end, Cancellation cancellation) {
        return Files.notExists(folder)
                ? List.of()
                : files.list().stream()
                        .filter(name -> name.startsWith(prefix) && name.compareTo(end) < 0)
                        .sorted()
                        .toList();
    }

    @Override
    public void delete(String object, Cancellation cancellation) {
        cancellation.check();
        files.delete(object);
    }

    @Override
    public void prepare(Cancellation cancellation) {
        try {
            LocalDisk.createDirectory(folder);
        } catch (IOException e) {
            throw failure("create", "", e);
        }
    }

    @Override
    public void releaseObjects() {
        files.closeInputs();
    }

    @Override
    public String describe(String object) {
        return files.describe(object);
    }

    @Override
    public int connections() {
        return 0;
    }

    private DatabaseException failure(String verb, String object, IOException e) {
        return ErrorCode.IO_FAILURE.exception(
                "Cannot " + verb + " " + describe(object) + ": "
                        + (e instanceof AccessDeniedException ? "permission is denied" : e.toString()),
                e);
    }

    @Override
    public void close() {
        files.close();
    }
}
