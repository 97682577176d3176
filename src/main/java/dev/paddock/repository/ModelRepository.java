package dev.paddock.repository;

import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The desired state: which models and versions exist, and their files. A change is on the disk when its method
 * returns. Deleting a version leaves its files to the last {@link FileClaim} on them.
 */
public final class ModelRepository implements AutoCloseable {
    private final Database database;
    private final FileStore store;

    private ModelRepository(DataFolder folder) {
        this.database = Database.open(folder);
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

    /** Models whose versions have all been deleted are here too. */
    public List<String> modelNames() {
        return database.sql("SELECT name FROM model")
                .query((row, index) -> row.getString(1))
                .list();
    }

    public List<StoredVersion> versions() {
        Map<UUID, List<StoredFile>> files = new HashMap<>();
        database.sql("SELECT * FROM version_file ORDER BY version_id, file_number")
                .query(row -> {
                    files.computeIfAbsent(row.getObject("version_id", UUID.class), id -> new ArrayList<>())
                            .add(new StoredFile(
                                    row.getString("name"), row.getString("sha256"), row.getLong("size_bytes")));
                });
        return database.sql("SELECT * FROM model_version ORDER BY model_name, version_number")
                .query((row, index) -> versionOf(row, files))
                .list();
    }

    /** The slow half of storing a version, which callers do before they take their turn to {@link #add} it. */
    public DurableVersion makeDurable(NewVersion version) {
        store.makeDurable(version.files().files());
        return new DurableVersion(version);
    }

    /** Gives a version the model's next number, making the model if it is new. */
    public StoredVersion add(DurableVersion durable) {
        NewVersion version = durable.version;
        return database.commit(() -> {
            StoredVersion stored = new StoredVersion(
                    UUID.randomUUID(),
                    version.model(),
                    nextNumber(version.model()),
                    version.settings(),
                    version.staged(),
                    Instant.now().truncatedTo(ChronoUnit.MILLIS),
                    version.files().files());
            insert(stored);
            if (version.imported()) {
                database.sql("INSERT INTO imported_content (model_name, fingerprint) VALUES (?, ?)")
                        .params(stored.model(), Hashes.fingerprint(stored.files()))
                        .update();
            }
            return stored;
        });
    }

    /** Leaves the version the newest of its model that is not staged. */
    public void promote(StoredVersion version) {
        database.commit(() -> database.sql("""
                        UPDATE model_version SET staged = (version_number > ?)
                        WHERE model_name = ? AND version_number >= ?""")
                .params(version.number(), version.model(), version.number())
                .update());
    }

    public void deleteModel(String name) {
        database.commit(() ->
                database.sql("DELETE FROM model WHERE name = ?").param(name).update());
    }

    public void deleteVersion(UUID id) {
        database.commit(() ->
                database.sql("DELETE FROM model_version WHERE id = ?").param(id).update());
    }

    /** Whether just these files were ever imported under this name. */
    public boolean wasImported(String model, List<StoredFile> files) {
        return exists(
                "SELECT 1 FROM imported_content WHERE model_name = ? AND fingerprint = ?",
                model,
                Hashes.fingerprint(files));
    }

    @Override
    public void close() {
        database.close();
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

    private int nextNumber(String model) {
        int updated = database.sql("UPDATE model SET last_version = last_version + 1 WHERE name = ?")
                .param(model)
                .update();
        if (updated == 0) {
            database.sql("INSERT INTO model (name, last_version) VALUES (?, 1)")
                    .param(model)
                    .update();
        }
        return database.sql("SELECT last_version FROM model WHERE name = ?")
                .param(model)
                .query(Integer.class)
                .single();
    }

    private void insert(StoredVersion version) {
        database.sql("""
                        INSERT INTO model_version (id, model_name, version_number, settings, staged, created_at)
                        VALUES (?, ?, ?, ?, ?, ?)""")
                .params(
                        version.id(),
                        version.model(),
                        version.number(),
                        SettingsJson.toTree(version.settings()).toString(),
                        version.staged(),
                        version.created().atOffset(ZoneOffset.UTC))
                .update();
        int number = 0;
        for (StoredFile file : version.files()) {
            database.sql("""
                            INSERT INTO version_file (version_id, file_number, name, sha256, size_bytes)
                            VALUES (?, ?, ?, ?, ?)""")
                    .params(version.id(), number++, file.name(), file.sha256(), file.size())
                    .update();
        }
    }

    private static StoredVersion versionOf(ResultSet row, Map<UUID, List<StoredFile>> files) throws SQLException {
        UUID id = row.getObject("id", UUID.class);
        return new StoredVersion(
                id,
                row.getString("model_name"),
                row.getInt("version_number"),
                SettingsJson.parse(row.getString("settings").getBytes(StandardCharsets.UTF_8)),
                row.getBoolean("staged"),
                row.getObject("created_at", OffsetDateTime.class).toInstant(),
                files.getOrDefault(id, List.of()));
    }

    /** A version whose files are on the disk, so that a row may name them. */
    public static final class DurableVersion {
        private final NewVersion version;

        private DurableVersion(NewVersion version) {
            this.version = version;
        }
    }
}
