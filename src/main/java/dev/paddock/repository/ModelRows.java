package dev.paddock.repository;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A model as rows of the database. Writes belong inside {@link Database#commit}. */
final class ModelRows {
    private final Database database;

    ModelRows(Database database) {
        this.database = database;
    }

    Map<String, Long> revisions() {
        Map<String, Long> revisions = new TreeMap<>();
        database.sql("SELECT name, revision FROM model").query(row -> {
            revisions.put(row.getString("name"), row.getLong("revision"));
        });
        return revisions;
    }

    /** It takes several queries, so it starts again if the model changed between them. */
    Optional<StoredModel> read(String name) {
        while (true) {
            Optional<Long> revision = revisionOf(name);
            if (revision.isEmpty()) {
                return Optional.empty();
            }
            List<StoredVersion> versions = versionsOf(name);
            Optional<Routing> routing = routingOf(name);
            if (revisionOf(name).equals(revision)) {
                return routing.map(found -> new StoredModel(name, revision.get(), versions, found));
            }
        }
    }

    /** Gives a model's next number, or {@code wanted} if that is higher. It makes the model if it is new. */
    int takeNumber(String model, int wanted) {
        Optional<Integer> last = database.sql("SELECT last_version FROM model WHERE name = ?")
                .param(model)
                .query(Integer.class)
                .optional();
        if (last.orElse(0) == Integer.MAX_VALUE) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "Model '%s' has used its last version number.".formatted(model),
                    "Upload under another name, or delete the model first.");
        }
        int number = Math.max(last.orElse(0) + 1, wanted);
        update(
                last.isEmpty()
                        ? "INSERT INTO model (last_version, revision, name) VALUES (?, ?, ?)"
                        : "UPDATE model SET last_version = ?, revision = ?, unloaded = FALSE WHERE name = ?",
                number,
                database.revision(),
                model);
        return number;
    }

    void insert(StoredVersion version) {
        update(
                """
                INSERT INTO model_version (id, model_name, version_number, settings, staged, created_at)
                VALUES (?, ?, ?, ?, ?, ?)""",
                version.id(),
                version.model(),
                version.number(),
                SettingsJson.toTree(version.settings()).toString(),
                version.staged(),
                version.created().atOffset(ZoneOffset.UTC));
        List<Object[]> files = new ArrayList<>();
        for (StoredFile file : version.files()) {
            files.add(new Object[] {version.id(), files.size(), file.name(), file.sha256(), file.size()});
        }
        database.batch(
                "INSERT INTO version_file (version_id, file_number, name, sha256, size_bytes) VALUES (?, ?, ?, ?, ?)",
                files);
    }

    /** Writes the routing, and which versions are staged or gone. */
    void rewrite(StoredModel before, StoredModel after) {
        Map<UUID, Boolean> staged = new HashMap<>();
        after.versions().forEach(version -> staged.put(version.id(), version.staged()));
        for (StoredVersion version : before.versions()) {
            Boolean now = staged.get(version.id());
            if (now == null) {
                update("DELETE FROM model_version WHERE id = ?", version.id());
            } else if (now != version.staged()) {
                update("UPDATE model_version SET staged = ? WHERE id = ?", now, version.id());
            }
        }
        write(before.name(), after.routing());
    }

    private void write(String model, Routing routing) {
        update(
                "UPDATE model SET revision = ?, pinned_version = ?, unloaded = ? WHERE name = ?",
                database.revision(),
                routing.pin(),
                routing.unloaded(),
                model);
        update("DELETE FROM model_alias WHERE model_name = ?", model);
        routing.aliases()
                .forEach((alias, version) -> update(
                        "INSERT INTO model_alias (model_name, name, version_number) VALUES (?, ?, ?)",
                        model,
                        alias,
                        version));
        update("DELETE FROM model_canary WHERE model_name = ?", model);
        Routing.Canary canary = routing.canary();
        if (canary != null) {
            update(
                    "INSERT INTO model_canary (model_name, version_number, weight) VALUES (?, ?, ?)",
                    model,
                    canary.version(),
                    canary.weight());
        }
        update("DELETE FROM model_shadow WHERE model_name = ?", model);
        Routing.Shadow shadow = routing.shadow();
        if (shadow != null) {
            update(
                    """
                    INSERT INTO model_shadow
                        (model_name, version_number, copied_share, relative_tolerance, absolute_tolerance, started_at)
                    VALUES (?, ?, ?, ?, ?, ?)""",
                    model,
                    shadow.version(),
                    shadow.share(),
                    shadow.rtol(),
                    shadow.atol(),
                    shadow.since().atOffset(ZoneOffset.UTC));
        }
    }

    private void update(String statement, @Nullable Object... parameters) {
        database.sql(statement).params(parameters).update();
    }

    private Optional<Long> revisionOf(String model) {
        return database.sql("SELECT revision FROM model WHERE name = ?")
                .param(model)
                .query(Long.class)
                .optional();
    }

    private List<StoredVersion> versionsOf(String model) {
        Map<UUID, List<StoredFile>> files = new HashMap<>();
        database.sql("""
                        SELECT f.* FROM version_file f JOIN model_version v ON v.id = f.version_id
                        WHERE v.model_name = ? ORDER BY f.file_number""").param(model).query(row -> {
            files.computeIfAbsent(row.getObject("version_id", UUID.class), id -> new ArrayList<>())
                    .add(new StoredFile(row.getString("name"), row.getString("sha256"), row.getLong("size_bytes")));
        });
        return database.sql("SELECT * FROM model_version WHERE model_name = ? ORDER BY version_number")
                .param(model)
                .query((row, index) -> versionOf(row, files))
                .list();
    }

    private Optional<Routing> routingOf(String model) {
        Map<String, Integer> aliases = new HashMap<>();
        database.sql("SELECT * FROM model_alias WHERE model_name = ?")
                .param(model)
                .query(row -> {
                    aliases.put(row.getString("name"), row.getInt("version_number"));
                });
        Optional<Routing.Canary> canary = database.sql("SELECT * FROM model_canary WHERE model_name = ?")
                .param(model)
                .query((row, index) -> new Routing.Canary(row.getInt("version_number"), row.getDouble("weight")))
                .optional();
        Optional<Routing.Shadow> shadow = database.sql("SELECT * FROM model_shadow WHERE model_name = ?")
                .param(model)
                .query((row, index) -> new Routing.Shadow(
                        row.getInt("version_number"),
                        row.getDouble("copied_share"),
                        row.getDouble("relative_tolerance"),
                        row.getDouble("absolute_tolerance"),
                        row.getObject("started_at", OffsetDateTime.class).toInstant()))
                .optional();
        return database.sql("SELECT * FROM model WHERE name = ?")
                .param(model)
                .query((row, index) -> new Routing(
                        row.getObject("pinned_version", Integer.class),
                        aliases,
                        canary.orElse(null),
                        shadow.orElse(null),
                        row.getBoolean("unloaded")))
                .optional();
    }

    private static StoredVersion versionOf(ResultSet row, Map<UUID, List<StoredFile>> files) throws SQLException {
        UUID id = row.getObject("id", UUID.class);
        Settings settings = Settings.defaults();
        String unreadable = null;
        try {
            settings = SettingsJson.parse(row.getString("settings").getBytes(StandardCharsets.UTF_8));
        } catch (PaddockException refusal) {
            unreadable = refusal.detail();
        }
        return new StoredVersion(
                id,
                row.getString("model_name"),
                row.getInt("version_number"),
                settings,
                row.getBoolean("staged"),
                row.getObject("created_at", OffsetDateTime.class).toInstant(),
                files.getOrDefault(id, List.of()),
                unreadable);
    }
}
