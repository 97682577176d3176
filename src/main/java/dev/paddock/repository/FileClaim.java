package dev.paddock.repository;

import dev.paddock.engine.ModelFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Files that stay on disk until this is closed, and after that only if a version or another claim has them. */
public final class FileClaim implements AutoCloseable {
    private final FileStore store;
    private final List<StoredFile> files = new ArrayList<>();

    FileClaim(FileStore store, List<StoredFile> stored) {
        this.store = store;
        stored.forEach(store::claim);
        files.addAll(stored);
    }

    /**
     * Streams one more file to the disk.
     *
     * @throws IOException if {@code content} cannot be read; a failure to write is a {@code PaddockException}
     */
    public synchronized void add(String name, InputStream content) throws IOException {
        files.add(store.put(name, content));
    }

    /** Claims another's files too, with no copy made. */
    public void share(FileClaim other) {
        List<StoredFile> shared = other.files();
        synchronized (this) {
            shared.forEach(store::claim);
            files.addAll(shared);
        }
    }

    public synchronized List<StoredFile> files() {
        return List.copyOf(files);
    }

    public List<ModelFile> modelFiles() {
        return files().stream()
                .map(file -> new ModelFile(file.name(), store.pathOf(file)))
                .toList();
    }

    @Override
    public synchronized void close() {
        files.forEach(store::release);
        files.clear();
    }
}
