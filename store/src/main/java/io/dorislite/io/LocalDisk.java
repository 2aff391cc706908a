package io.dorislite.io;

import io.dorislite.error.ErrorCode;
import java.io.Closeable;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Disk} on a directory of the local file system. It uses no {@code FileChannel} for data, because an interrupt
 * closes a channel for all its users.
 *
 * <p>A new directory and its lock file are accessible only to their owner. Every other file copies the permissions of
 * the lock file, so a directory that its owner has opened to others stays open to them.
 */
public final class LocalDisk implements Disk {
    /** Enough for every core to have a few files open for reading. */
    private static final int MAX_OPEN_INPUTS =
            Math.max(64, 4 * Runtime.getRuntime().availableProcessors());

    private final Path directory;
    private final @Nullable DirectoryLock lock;
    private final ReadHandles inputs = new ReadHandles(MAX_OPEN_INPUTS, this::openInput);
    private final Set<Closeable> outputs = new HashSet<>();
    private volatile boolean closed;

    private interface Call<T> {
        T run() throws IOException;
    }

    /** Creates the directory if need be, and locks it. */
    public LocalDisk(Path path) {
        try {
            createDirectory(path);
            directory = path.toRealPath();
            lock = new DirectoryLock(directory);
        } catch (IOException e) {
            throw ErrorCode.CANNOT_OPEN.exception("Cannot open " + path + " as a database directory: " + e, e);
        }
    }

    private LocalDisk(Path directory, @Nullable DirectoryLock lock) {
        this.directory = directory;
        this.lock = lock;
    }

    /** Opens a directory for reading only. No lock is taken, so its owner may delete a file at any time. */
    public static LocalDisk forReading(Path directory) {
        return new LocalDisk(directory, null);
    }

    public Path directory() {
        return directory;
    }

    /** Creates a directory durably, with its parents, unless it exists. Only its owner can use it. */
    public static void createDirectory(Path path) throws IOException {
        create(path.toAbsolutePath(), true);
    }

    /** Tells a directory from its copies, by path and inode. The device number is omitted, as it may change at each boot. */
    public static String identity(Path directory) {
        try {
            return directory + "#"
                    + (directory.getFileSystem().supportedFileAttributeViews().contains("unix")
                            ? Files.getAttribute(directory, "unix:ino")
                            : Files.getAttribute(directory, "creationTime"));
        } catch (IOException e) {
            throw ErrorCode.IO_FAILURE.exception(
                    "Cannot read the attributes of " + directory + ": " + e.getMessage(), e);
        }
    }

    private static void create(Path path, boolean ownerOnly) throws IOException {
        Path parent = path.getParent();
        if (parent == null || Files.isDirectory(path)) {
            return;
        }
        if (!Files.exists(parent)) {
            create(parent, false);
        }
        try {
            if (ownerOnly) {
                OwnerOnly.createDirectory(path);
            } else {
                Files.createDirectory(path);
            }
        } catch (FileAlreadyExistsException e) {
            if (!Files.isDirectory(path)) { // Otherwise another process has just made it.
                throw e;
            }
        }
        Fsync.directory(parent);
    }

    private void createIfMissing(Path file) throws IOException {
        if (Files.exists(file)) {
            return;
        }
        Path model = directory.resolve(DirectoryLock.FILE);
        if (OwnerOnly.hasPosixPermissions(file) && Files.exists(model)) {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(model);
            Files.createFile(file, PosixFilePermissions.asFileAttribute(permissions));
        } else {
            Files.createFile(file); // On Windows it inherits the access control list of the directory.
        }
    }

    @Override
    public List<String> list() {
        return call("list", "", () -> {
            try (Stream<Path> paths = Files.list(directory)) {
                return paths.map(path -> path.getFileName().toString()).toList();
            }
        });
    }

    @Override
    public long size(String file) {
        return call("read", file, () -> Files.size(directory.resolve(file)));
    }

    @Override
    public byte[] read(String file, long offset, int length) {
        return call("read", file, () -> {
            byte[] bytes = new byte[length];
            inputs.read(file, offset, bytes);
            return bytes;
        });
    }

    private RandomAccessFile openInput(String file) throws IOException {
        requireOpen();
        Path path = directory.resolve(file);
        if (Files.notExists(path)) {
            throw new NoSuchFileException(file);
        }
        return new RandomAccessFile(path.toFile(), "r");
    }

    @Override
    public synchronized Output write(String file, long length) {
        requireOpen();
        Path path = directory.resolve(file);
        RandomAccessFile output = call("write", file, () -> {
            createIfMissing(path);
            return new RandomAccessFile(path.toFile(), "rw");
        });
        outputs.add(output);
        Fsync fsync = call("write", file, () -> new Fsync(path));
        outputs.add(fsync);
        run("write", file, () -> {
            // Setting even the same length changes the modification time, which opening a backup must not do.
            if (output.length() != length) {
                output.setLength(length);
            }
        });
        return new Output() {
            private long end = length;

            @Override
            public void write(byte[] bytes, int start, int count) {
                writeAt(end, bytes, start, count);
                end += count;
            }

            @Override
            public void overwrite(long offset, byte[] bytes) {
                writeAt(offset, bytes, 0, bytes.length);
            }

            private void writeAt(long offset, byte[] bytes, int start, int count) {
                run("write", file, () -> {
                    output.seek(offset);
                    output.write(bytes, start, count);
                });
            }

            @Override
            public void sync() {
                run("sync", file, fsync::force);
            }

            @Override
            public void close() {
                synchronized (LocalDisk.this) {
                    outputs.remove(output);
                    outputs.remove(fsync);
                }
                run("close", file, () -> {
                    try (fsync) {
                        output.close();
                    }
                });
            }
        };
    }

    @Override
    public synchronized void rename(String file, String newName) {
        requireOpen();
        runWhileClosed("rename", file, () -> Fsync.rename(directory.resolve(file), directory.resolve(newName)));
    }

    @Override
    public synchronized void delete(String file) {
        requireOpen();
        runWhileClosed("delete", file, () -> Files.deleteIfExists(directory.resolve(file)));
    }

    /** Closes the files that are open for reading. They are opened again when they are next read. */
    public void closeInputs() {
        run("close", "", () -> inputs.whileClosed(file -> true, () -> {}));
    }

    /** Windows cannot rename or delete an open file, and elsewhere a handle would go on reading the old file. */
    private void runWhileClosed(String verb, String file, ReadHandles.Action action) {
        run(verb, file, () -> inputs.whileClosed(file::equals, action));
    }

    @Override
    public void syncDirectory() {
        run("sync", "", () -> Fsync.directory(directory));
    }

    @Override
    public long freeBytes() {
        return freeBytes(directory);
    }

    /** The usable space of a folder's file system, which counts as unlimited if the file system reports no size. */
    static long freeBytes(Path folder) {
        File file = folder.toFile();
        return file.getTotalSpace() == 0 ? Long.MAX_VALUE : file.getUsableSpace();
    }

    @Override
    public String describe(String file) {
        return directory.resolve(file).toString();
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        run("close", "", () -> {
            try (lock) {
                inputs.whileClosed(file -> true, () -> {});
                for (Closeable output : outputs) {
                    output.close();
                }
            }
        });
    }

    private void requireOpen() {
        if (closed) {
            throw ErrorCode.CLOSED.exception("The database in " + directory + " is closed");
        }
    }

    private void run(String verb, String file, ReadHandles.Action action) {
        call(verb, file, () -> {
            action.run();
            return file;
        });
    }

    private <T> T call(String verb, String file, Call<T> call) {
        try {
            return call.run();
        } catch (NoSuchFileException e) {
            throw Decoder.damage(describe(file), "it is missing");
        } catch (EOFException e) {
            throw Decoder.damage(describe(file), "it is cut short");
        } catch (AccessDeniedException e) {
            throw ErrorCode.IO_FAILURE.exception("Cannot " + verb + " " + describe(file) + ": permission is denied", e);
        } catch (IOException e) {
            throw ErrorCode.IO_FAILURE.exception("Cannot " + verb + " " + describe(file) + ": " + e.getMessage(), e);
        }
    }
}
