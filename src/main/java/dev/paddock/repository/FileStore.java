package dev.paddock.repository;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files under the hash of their content, in a folder. With a bucket, the folder is only a cache of it. A file that is
 * claimed here is never removed from the folder.
 *
 * <p>An upload's new file has an empty marker beside it until the {@link Ledger} knows of it. Such a file goes with its
 * last claim, or at the next start. Any other is the ledger's to collect.
 */
final class FileStore implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FileStore.class);
    private static final String ANY_HASH = "[0-9a-f]".repeat(64);
    private static final String MARKER = ".new";

    private final DataFolder data;
    private final Path folder;
    private final @Nullable Bucket bucket;
    private final Map<String, Integer> claims = new HashMap<>();
    private final Set<String> marked = new HashSet<>();

    /** A lock for each hash, so that a file is downloaded once however many ask for it. */
    private final LoadingCache<String, Object> downloads =
            Caffeine.newBuilder().weakValues().build(hash -> new Object());

    /** Removes what an upload left when its server was killed. */
    FileStore(DataFolder data, @Nullable Bucket bucket) {
        this.data = data;
        this.folder = bucket == null ? data.files() : data.cache();
        this.bucket = bucket;
        try {
            Files.createDirectories(folder);
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
        namesLike(ANY_HASH + MARKER).forEach(marker -> discard(marker.replace(MARKER, "")));
    }

    Path pathOf(StoredFile file) {
        return folder.resolve(file.sha256());
    }

    boolean isCache() {
        return bucket != null;
    }

    /** As {@link Bucket#check}. */
    void check() {
        if (bucket != null) {
            bucket.check();
        }
    }

    /**
     * Stores a file, not yet durably, and claims it.
     *
     * @throws IOException if {@code content} cannot be read
     */
    StoredFile put(String name, InputStream content) throws IOException {
        Path incoming = data.scratch().resolve("upload-" + UUID.randomUUID());
        try {
            StoredFile file;
            try (OutputStream out = data.create(incoming)) {
                file = Hashes.copy(name, content, out);
            }
            place(incoming, file);
            return file;
        } finally {
            Files.deleteIfExists(incoming);
        }
    }

    /** {@code received} says which files have just been sent. They replace their twins, which mends a damaged one. */
    void makeDurable(List<StoredFile> files, Predicate<StoredFile> received) {
        Set<String> done = new HashSet<>();
        try {
            for (StoredFile file : files) {
                if (!done.add(file.sha256())) {
                    continue;
                }
                unmark(file.sha256());
                if (bucket == null) {
                    Durability.syncFile(pathOf(file));
                } else if (received.test(file) || !bucket.has(file)) {
                    bucket.put(file, pathOf(file));
                }
            }
            Durability.syncFolder(folder);
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
    }

    /** Has a claimed file in the folder, and checks it against its hash. A damaged copy in a cache is replaced. */
    void verify(StoredFile file) {
        if (bucket == null ? !isSound(file) : !download(bucket, file, () -> isSound(file))) {
            throw damaged(file);
        }
    }

    /** Has a claimed file in the cache. One that is there already is not read. */
    void fetch(StoredFile file) {
        if (bucket != null && !download(bucket, file, () -> Files.exists(pathOf(file)))) {
            throw damaged(file);
        }
    }

    synchronized void claim(StoredFile file) {
        claims.merge(file.sha256(), 1, Integer::sum);
    }

    synchronized void release(StoredFile file) {
        String hash = file.sha256();
        if (claims.computeIfPresent(hash, (same, count) -> count == 1 ? null : count - 1) == null
                && marked.remove(hash)) {
            discard(hash);
        }
    }

    synchronized boolean isClaimed(String sha256) {
        return claims.containsKey(sha256);
    }

    /** Deletes a file for good. False if it stays, because it has just been claimed. */
    boolean delete(String sha256) {
        if (bucket == null) {
            return removeUnlessClaimed(sha256);
        }
        bucket.delete(sha256);
        return true;
    }

    /** Removes what nobody claims from a cache. */
    void trimCache() {
        if (bucket != null) {
            namesLike(ANY_HASH).forEach(this::removeUnlessClaimed);
        }
    }

    @Override
    public void close() {
        if (bucket != null) {
            bucket.close();
        }
    }

    private static PaddockException damaged(StoredFile file) {
        return new PaddockException(
                ErrorCode.BAD_MODEL_FILES,
                "Its stored file '%s' is missing or damaged: nothing has the hash %s."
                        .formatted(file.name(), file.sha256()),
                "Upload the same file again, or copy it from a backup, and then load the model.");
    }

    private boolean isSound(StoredFile file) {
        try (InputStream content = Files.newInputStream(pathOf(file))) {
            return Hashes.describe(file.name(), content).equals(file);
        } catch (IOException unreadable) {
            if (!(unreadable instanceof NoSuchFileException)) {
                LOG.warn("Cannot read a stored file: {}", unreadable.toString());
            }
            return false;
        }
    }

    private boolean download(Bucket from, StoredFile file, BooleanSupplier isHere) {
        synchronized (Objects.requireNonNull(downloads.get(file.sha256()))) {
            if (isHere.getAsBoolean()) {
                return true;
            }
            Path incoming = data.scratch().resolve("download-" + UUID.randomUUID());
            try {
                data.requireRoom(file.size());
                try (OutputStream out = data.create(incoming)) {
                    if (!from.get(file, out)) {
                        return false;
                    }
                }
                Files.move(incoming, pathOf(file), StandardCopyOption.ATOMIC_MOVE);
                return true;
            } catch (IOException failure) {
                throw Durability.failure(failure);
            } finally {
                remove(incoming);
            }
        }
    }

    private void place(Path incoming, StoredFile file) {
        claim(file);
        try {
            if (!moveIfNew(incoming, file)) {
                // Replacing the twin mends it if it is damaged. A version may rely on it, so the bytes go first.
                Durability.syncFile(incoming);
                Files.move(incoming, pathOf(file), StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException failure) {
            release(file);
            throw Durability.failure(failure);
        }
    }

    private synchronized boolean moveIfNew(Path incoming, StoredFile file) throws IOException {
        if (Files.exists(pathOf(file))) {
            return false;
        }
        marked.add(file.sha256());
        Files.write(folder.resolve(file.sha256() + MARKER), new byte[0]);
        Files.move(incoming, pathOf(file), StandardCopyOption.ATOMIC_MOVE);
        return true;
    }

    private synchronized void unmark(String hash) throws IOException {
        Files.deleteIfExists(folder.resolve(hash + MARKER));
        marked.remove(hash);
    }

    private void discard(String hash) {
        if (remove(folder.resolve(hash))) {
            remove(folder.resolve(hash + MARKER));
        }
    }

    private synchronized boolean removeUnlessClaimed(String hash) {
        return !claims.containsKey(hash) && remove(folder.resolve(hash));
    }

    private static boolean remove(Path file) {
        try {
            Files.deleteIfExists(file);
            return true;
        } catch (IOException failure) {
            LOG.warn("Cannot remove a file that is not needed: {}", failure.toString());
            return false;
        }
    }

    private List<String> namesLike(String glob) {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            entries.forEach(entry -> names.add(entry.getFileName().toString()));
        } catch (IOException failure) {
            throw Durability.failure(failure);
        }
        return names;
    }
}
