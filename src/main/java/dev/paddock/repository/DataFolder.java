package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.FileSystemUtils;

/** The folder that holds everything stored. One server has it at a time; the system frees it if that server dies. */
public final class DataFolder implements AutoCloseable {
    /** Closing any channel of a file drops the process's lock on it, so this process must not even try twice. */
    private static final Set<Path> OPEN_HERE = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final FileChannel lock;

    private DataFolder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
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
        return root.resolve("files");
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
        // Going on would delete what is there: files whose database was lost, or those of a folder that is not ours.
        if (!Files.exists(root.resolve("paddock.mv.db")) && (holdsFiles(files()) || holdsFiles(scratch()))) {
            throw new PaddockException(
                    ErrorCode.STORAGE_FAILED,
                    "The data folder %s has files in 'files' or 'scratch', but no database.".formatted(root),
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
