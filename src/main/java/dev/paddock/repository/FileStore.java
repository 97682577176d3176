package dev.paddock.repository;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files under the hash of their content. A file stays while the database names it or anyone claims it. An upload claims
 * a file from before it is in place until after its row is committed, so no deletion can come between the two.
 */
final class FileStore {
    private static final Logger LOG = LoggerFactory.getLogger(FileStore.class);

    private final Path folder;
    private final Path scratch;
    private final Predicate<String> isNamedByDatabase;
    private final Map<String, Integer> claims = new HashMap<>();

    FileStore(DataFolder data, Predicate<String> isNamedByDatabase) {
        this.folder = data.files();
        this.scratch = data.scratch();
        this.isNamedByDatabase = isNamedByDatabase;
    }

    Path pathOf(StoredFile file) {
        return folder.resolve(file.sha256());
    }

    /**
     * Stores a file, not yet durably, and claims it.
     *
     * @throws IOException if {@code content} cannot be read
     */
    StoredFile put(String name, InputStream content) throws IOException {
        Path incoming = scratch.resolve("upload-" + UUID.randomUUID());
        try {
            StoredFile file;
            try (OutputStream out = create(incoming)) {
                file = Hashes.copy(name, content, out);
            }
            place(incoming, file);
            return file;
        } finally {
            Files.deleteIfExists(incoming);
        }
    }

    void makeDurable(List<StoredFile> files) {
        try {
            for (StoredFile file : files) {
                Durability.syncFile(pathOf(file));
            }
            Durability.syncFolder(folder);
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
    }

    synchronized void claim(StoredFile file) {
        claims.merge(file.sha256(), 1, Integer::sum);
    }

    synchronized void release(StoredFile file) {
        claims.computeIfPresent(file.sha256(), (hash, count) -> count == 1 ? null : count - 1);
        removeIfUnused(file.sha256());
    }

    /** Removes what an upload or a deletion left when its server was killed. */
    synchronized void sweep() {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, "[0-9a-f]".repeat(64))) {
            entries.forEach(entry -> removeIfUnused(entry.getFileName().toString()));
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
    }

    private static OutputStream create(Path file) {
        try {
            return Files.newOutputStream(file);
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
    }

    private void place(Path incoming, StoredFile file) {
        claim(file);
        try {
            if (!moveIfNew(incoming, pathOf(file))) {
                // Replacing the twin mends it if it is damaged. A version may rely on it, so the bytes go first.
                Durability.syncFile(incoming);
                Files.move(incoming, pathOf(file), StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException failure) {
            release(file);
            throw Durability.failure(failure);
        }
    }

    private synchronized boolean moveIfNew(Path incoming, Path target) throws IOException {
        if (Files.exists(target)) {
            return false;
        }
        Files.move(incoming, target, StandardCopyOption.ATOMIC_MOVE);
        return true;
    }

    private void removeIfUnused(String hash) {
        try {
            if (!claims.containsKey(hash) && !isNamedByDatabase.test(hash)) {
                Files.deleteIfExists(folder.resolve(hash));
            }
        } catch (IOException | RuntimeException failure) {
            LOG.warn("The stored file {} stays until the next start: {}", hash, failure.toString());
        }
    }
}
