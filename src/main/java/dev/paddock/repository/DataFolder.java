package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.springframework.util.FileSystemUtils;

/** The folder that holds everything stored. One server has it at a time; the system frees it if that server dies. */
public final class DataFolder implements AutoCloseable {
    static final String H2_FILE = "paddock.mv.db";
    static final String FILES = "files";

    /** Files leave this much of the disk free, so that the database can still record a deletion. */
    static final long RESERVE_BYTES = 64 << 20;

    private static final long CHECK_EVERY_BYTES = 4 << 20;

    /** An empty file, which stands where H2's would. */
    private static final String NO_H2_FILE = "uses-postgresql";

    /** Closing any channel of a file drops the process's lock on it, so this process must not even try twice. */
    private static final Set<Path> OPEN_HERE = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final FileChannel lock;
    private volatile LongSupplier freeBytes;

    private DataFolder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
        // A file system that does not tell its size is taken to have room.
        this.freeBytes = () -> root.toFile().getTotalSpace() == 0
                ? Long.MAX_VALUE
                : root.toFile().getUsableSpace();
    }

    /** Makes the folder if need be, locks it, and removes the temporary files of an earlier server. */
    public static DataFolder open(Path path) {
        try {
            DataFolder folder = lock(Files.createDirectories(path).toRealPath());
            try {
                folder.prepare();
                return folder;
            } catch (IOException | RuntimeException failure) {
                folder.close();
                throw failure;
            }
        } catch (IOException failure) {
            throw new PaddockException(
                    ErrorCode.STORAGE_FAILED,
                    "The data folder %s cannot be used: %s.".formatted(path.toAbsolutePath(), failure),
                    "Set paddock.data to a folder that this user can write to.",
                    failure);
        }
    }

    /** For files that need not outlive the server. */
    public Path scratch() {
        return root.resolve("scratch");
    }

    Path files() {
        return root.resolve(FILES);
    }

    /** Copies of what is in a bucket. It is not {@link #files}, whose content must outlast a change of settings. */
    Path cache() {
        return root.resolve("cache");
    }

    /** Makes the folder known as Paddock's for good, once its database has been opened. */
    void noteDatabase(boolean embedded) {
        try {
            if (!embedded) {
                Files.write(root.resolve(NO_H2_FILE), new byte[0]);
            }
            Durability.syncFolder(root);
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
    }

    void requireRoom(long bytes) {
        if (freeBytes.getAsLong() - bytes < RESERVE_BYTES) {
            throw new PaddockException(
                    ErrorCode.STORAGE_FAILED,
                    "The data folder's disk is full.",
                    "Enlarge it, or delete versions, whose files go after paddock.storage.grace.");
        }
    }

    /** A new file, which refuses to grow into the reserve. */
    OutputStream create(Path file) {
        try {
            return new FilterOutputStream(Files.newOutputStream(file)) {
                private long unchecked = CHECK_EVERY_BYTES;

                @Override
                public void write(byte[] bytes, int start, int length) throws IOException {
                    unchecked += length;
                    if (unchecked >= CHECK_EVERY_BYTES) {
                        requireRoom(length);
                        unchecked = 0;
                    }
                    out.write(bytes, start, length);
                }
            };
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
    }

    /** For tests, which cannot fill a disk. */
    void measureRoomWith(LongSupplier free) {
        freeBytes = free;
    }

    /** H2 adds {@code .mv.db} to this. */
    Path database() {
        return root.resolve("paddock");
    }

    @Override
    public void close() throws IOException {
        if (lock.isOpen()) {
            lock.close();
            OPEN_HERE.remove(root);
        }
    }

    private static DataFolder lock(Path root) throws IOException {
        if (OPEN_HERE.add(root)) {
            boolean locked = false;
            try {
                FileChannel channel =
                        FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                locked = channel.tryLock() != null;
                if (locked) {
                    return new DataFolder(root, channel);
                }
                channel.close();
            } finally {
                if (!locked) {
                    OPEN_HERE.remove(root);
                }
            }
        }
        throw new PaddockException(
                ErrorCode.UNAVAILABLE,
                "The data folder %s is in use by another Paddock server.".formatted(root),
                "Stop that server, or give this one a folder of its own with --paddock.data=DIR.");
    }

    private void prepare() throws IOException {
        // Going on would hide that a database was lost, or delete from a folder that is not ours.
        boolean ours = Files.exists(root.resolve(H2_FILE)) || Files.exists(root.resolve(NO_H2_FILE));
        if (!ours && (holdsFiles(files()) || holdsFiles(cache()) || holdsFiles(scratch()))) {
            throw new PaddockException(
                    ErrorCode.STORAGE_FAILED,
                    "The data folder %s has files in 'files', 'cache' or 'scratch', but no database.".formatted(root),
                    "Restore paddock.mv.db from a backup, or set paddock.data to an empty folder.");
        }
        FileSystemUtils.deleteRecursively(scratch());
        Files.createDirectories(scratch());
        Files.createDirectories(files());
    }

    private static boolean holdsFiles(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return false;
        }
        try (var entries = Files.walk(folder)) {
            return entries.anyMatch(Files::isRegularFile);
        }
    }
}
