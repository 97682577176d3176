package dev.paddock.repository;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.jdbc.core.SqlParameterValue;

/**
 * The stored API keys. A change is on the disk when its method returns, and returns all keys as they are then. Its
 * {@code guard} is shown the keys first, with no other change in between, and may refuse by throwing.
 */
public final class KeyRepository {
    private final Database database;

    public KeyRepository(ModelRepository models) {
        this.database = models.database();
    }

    /** Oldest first. */
    public List<StoredKey> all() {
        return database.sql("SELECT * FROM api_key ORDER BY created_at, id")
                .query((row, index) -> keyOf(row))
                .list();
    }

    public List<StoredKey> add(StoredKey key, Consumer<List<StoredKey>> guard) {
        return database.commit(() -> {
            guard.accept(all());
            database.sql("""
                            INSERT INTO api_key
                                (id, key_name, key_role, secret_sha256, requests_per_second, created_at, created_by)
                            VALUES (?, ?, ?, ?, ?, ?, ?)""")
                    .param(key.id())
                    .param(key.name())
                    .param(key.role())
                    .param(key.secretSha256())
                    .param(new SqlParameterValue(Types.INTEGER, key.requestsPerSecond()))
                    .param(key.created().toEpochMilli())
                    .param(key.createdBy())
                    .update();
            return all();
        });
    }

    public List<StoredKey> revoke(String id, Consumer<List<StoredKey>> guard) {
        return database.commit(() -> {
            guard.accept(all());
            database.sql("UPDATE api_key SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL")
                    .params(System.currentTimeMillis(), id)
                    .update();
            return all();
        });
    }

    private static StoredKey keyOf(ResultSet row) throws SQLException {
        Long revoked = row.getObject("revoked_at", Long.class);
        return new StoredKey(
                row.getString("id"),
                row.getString("key_name"),
                row.getString("key_role"),
                row.getString("secret_sha256"),
                row.getObject("requests_per_second", Integer.class),
                Instant.ofEpochMilli(row.getLong("created_at")),
                row.getString("created_by"),
                revoked == null ? null : Instant.ofEpochMilli(revoked));
    }
}
