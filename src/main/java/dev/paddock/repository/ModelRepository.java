package dev.paddock.repository;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * The desired state: which models and versions exist, their files and their routing. A change is on the disk when its method
 * returns. Deleting a version leaves its files to the last {@link FileClaim} on them.
 */
public final class ModelRepository implements AutoCloseable {
    private final Database database;
    private final ModelRows rows;
    private final FileStore store;

    private ModelRepository(DataFolder folder) {
        this.database = Database.open(folder);
        this.rows = new ModelRows(database);
        this.store = new FileStore(folder, this::namesFile);
    }

    public static ModelRepository open(DataFolder folder) {
        ModelRepository repository = new ModelRepository(folder);
        repository.store.sweep();
        return repository;
    }

    /** An empty claim, for an upload to fill. */
    public FileClaim newClaim() {
        return new FileClaim(store, List.of());
    }

    public FileClaim claim(StoredVersion version) {
        return new FileClaim(store, version.files());
    }

    /** It grows with every change, by any server. One short query. */
    public long revision() {
        return database.revision();
    }

    /** The revision of each model's last change. Models whose versions have all been deleted are here too. */
    public Map<String, Long> revisions() {
        return rows.revisions();
    }

    public Optional<StoredModel> model(String name) {
        return rows.read(name);
    }

    /** The slow half of storing a version, which callers do before they take their turn to {@link #add} it. */
    public DurableVersion makeDurable(NewVersion version) {
        store.makeDurable(version.files().files());
        return new DurableVersion(version);
    }

    /** Returns the model with the version as its newest. It is made if it is new, and is no longer unloaded. */
    public StoredModel add(DurableVersion durable) {
        NewVersion version = durable.version;
        return database.commit(() -> {
            Integer wanted = version.importedAs();
            StoredVersion stored = new StoredVersion(
                    UUID.randomUUID(),
                    version.model(),
                    rows.takeNumber(version.model(), wanted == null ? 0 : wanted),
                    version.settings(),
                    version.staged(),
                    Instant.now().truncatedTo(ChronoUnit.MILLIS),
                    version.files().files());
            rows.insert(stored);
            if (wanted != null) {
                database.sql("INSERT INTO imported_content (model_name, version_number, fingerprint) VALUES (?, ?, ?)")
                        .params(stored.model(), wanted, Hashes.fingerprint(stored.files()))
                        .update();
            }
            return rows.read(version.model()).orElseThrow();
        });
    }

    /**
     * Changes a model's routing, and stages or deletes its versions, in one transaction. No other change comes between
     * what {@code change} is shown and what it returns, and it may refuse by throwing.
     *
     * @return the model as it is now, or nothing if there is none
     */
    public Optional<StoredModel> change(String name, UnaryOperator<StoredModel> change) {
        return database.commit(() -> rows.read(name).flatMap(before -> {
            rows.rewrite(before, change.apply(before));
            return rows.read(name);
        }));
    }

    /** {@code guard} runs first, in the same transaction, and may refuse by throwing. */
    public void deleteModel(String name, Runnable guard) {
        database.commit(() -> {
            guard.run();
            return database.sql("DELETE FROM model WHERE name = ?").param(name).update();
        });
    }

    /** Whether just these files were ever imported under this name and number, which is 0 if they had none. */
    public boolean wasImported(String model, int number, List<StoredFile> files) {
        return exists(
                "SELECT 1 FROM imported_content WHERE model_name = ? AND version_number = ? AND fingerprint = ?",
                model,
                number,
                Hashes.fingerprint(files));
    }

    @Override
    public void close() {
        database.close();
    }

    Database database() {
        return database;
    }

    private boolean namesFile(String sha256) {
        return exists("SELECT 1 FROM version_file WHERE sha256 = ?", sha256);
    }

    private boolean exists(String query, Object... parameters) {
        return database.sql("SELECT EXISTS (" + query + ")")
                .params(parameters)
                .query(Boolean.class)
                .single();
    }

    /** A version whose files are on the disk, so that a row may name them. */
    public static final class DurableVersion {
        private final NewVersion version;

        private DurableVersion(NewVersion version) {
            this.version = version;
        }
    }
}
