package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The desired state: which models and versions exist, their files and their routing. A change is durable when its method
 * returns. Deleting a version leaves its files to {@link #collect}.
 */
public final class ModelRepository implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelRepository.class);

    private final Database database;
    private final ModelRows rows;
    private final Ledger ledger;
    private final Changes changes;
    private final FileStore store;
    private final Duration grace;

    private ModelRepository(Database database, FileStore store, Duration grace) {
        this.database = database;
        this.rows = new ModelRows(database);
        this.ledger = new Ledger(database, !database.isShared() && !store.isCache());
        this.changes = new Changes(database::revision, database::reasonOf, database.isShared());
        this.store = store;
        this.grace = grace;
    }

    /** Everything in the folder, and no grace period. */
    public static ModelRepository open(DataFolder folder) {
        return open(folder, DatabaseSettings.EMBEDDED, StorageSettings.inFolder(Duration.ZERO));
    }

    /** The database must be up. The store need not be, as the cache may have all that is routed. */
    public static ModelRepository open(DataFolder folder, DatabaseSettings settings, StorageSettings storage) {
        Database database = Database.open(folder, settings);
        try {
            return new ModelRepository(database, openStore(folder, storage.s3()), storage.grace());
        } catch (RuntimeException failure) {
            database.close();
            throw failure;
        }
    }

    public Changes changes() {
        return changes;
    }

    public Duration grace() {
        return grace;
    }

    /** Deletes the files that no version or upload has had for the grace period, and returns how many. */
    public int collect() {
        return ledger.collect(grace, store);
    }

    /** With a bucket, removes the copies on this disk that nobody claims. */
    public void trimCache() {
        store.trimCache();
    }

    /** Throws if the store is down, or turns this server away. */
    public void checkStore() {
        store.check();
    }

    /** Why a call failed, in words that hold no secret. */
    public String reasonOf(Throwable failure) {
        return failure instanceof PaddockException coded ? coded.detail() : database.reasonOf(failure);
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
        FileClaim files = version.files();
        UUID claim = ledger.claim(files.files());
        store.makeDurable(files.files(), files::wasReceived);
        return new DurableVersion(version, claim);
    }

    /**
     * Returns the model with the version as its newest. It is made if it is new, and is no longer unloaded. An import
     * that another server has just made is refused as {@code IN_USE}.
     */
    public StoredModel add(DurableVersion durable) {
        NewVersion version = durable.version;
        return database.commit(() -> {
            Integer wanted = version.importedAs();
            if (wanted != null
                    && wasImported(version.model(), wanted, version.files().files())) {
                throw new PaddockException(ErrorCode.IN_USE, "It has been imported already.", "Use that version.");
            }
            ledger.redeem(durable.claim, version.files().files());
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
        changes.close();
        store.close();
        database.close();
    }

    Database database() {
        return database;
    }

    FileStore store() {
        return store;
    }

    private static FileStore openStore(DataFolder folder, StorageSettings.S3 s3) {
        FileStore store = new FileStore(folder, s3.isUsed() ? new Bucket(s3) : null);
        try {
            store.check();
        } catch (PaddockException failure) {
            if (failure.code() != ErrorCode.UNAVAILABLE) {
                store.close();
                throw failure;
            }
            LOG.warn("{}", failure.detail());
        }
        return store;
    }

    private boolean exists(String query, Object... parameters) {
        return database.sql("SELECT EXISTS (" + query + ")")
                .params(parameters)
                .query(Boolean.class)
                .single();
    }

    /** A version whose files are in the store, so that a row may name them. */
    public static final class DurableVersion {
        private final NewVersion version;
        private final UUID claim;

        private DurableVersion(NewVersion version, UUID claim) {
            this.claim = claim;
            this.version = version;
        }
    }
}
