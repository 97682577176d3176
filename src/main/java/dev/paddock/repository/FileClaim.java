package dev.paddock.repository;

import dev.paddock.engine.ModelFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Files that stay on this server's disk until this is closed. Reading and downloading are done outside its lock. */
public final class FileClaim implements AutoCloseable {
    private final FileStore store;
    private final List<StoredFile> files = new ArrayList<>();

    /** Their hashes were taken as they were written. */
    private final Set<StoredFile> received = ConcurrentHashMap.newKeySet();

    private boolean holding = true;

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
        StoredFile file = store.put(name, content);
        files.add(file);
        received.add(file);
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

    /** The files on this disk, each checked against its hash. That may take a download. */
    public List<ModelFile> modelFiles() {
        List<StoredFile> held = hold();
        held.stream().filter(file -> !wasReceived(file)).forEach(store::verify);
        return held.stream()
                .map(file -> new ModelFile(file.name(), store.pathOf(file)))
                .toList();
    }

    /** Downloads what a cache lacks, so that a later load needs no store. */
    public void fetch() {
        hold().forEach(store::fetch);
    }

    /** Lets a cache drop the files until they are next asked for. */
    public synchronized void rest() {
        if (holding && store.isCache()) {
            files.forEach(store::release);
            holding = false;
        }
    }

    @Override
    public synchronized void close() {
        if (holding) {
            files.forEach(store::release);
        }
        files.clear();
    }

    boolean wasReceived(StoredFile file) {
        return received.contains(file);
    }

    private synchronized List<StoredFile> hold() {
        if (!holding) {
            files.forEach(store::claim);
            holding = true;
        }
        return files();
    }
}
