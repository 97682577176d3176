package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.dao.DataAccessException;

/** The audit log that all replicas share. */
public final class AuditRepository {
    private final Database database;

    public AuditRepository(ModelRepository models) {
        this.database = models.database();
    }

    /** Also drops the entries that are older than {@code retention}. */
    public void add(Entry entry, Duration retention) {
        database.commit(() -> {
            long id = database.sql("SELECT COALESCE(MAX(id), 0) + 1 FROM audit_entry")
                    .query(Long.class)
                    .single();
            database.sql("""
                            INSERT INTO audit_entry (id, made_at, caller, address, act, detail, status, request_id)
                            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""")
                    .params(
                            id,
                            entry.time().toEpochMilli(),
                            entry.caller(),
                            entry.address(),
                            entry.action(),
                            entry.detail(),
                            entry.status(),
                            entry.requestId())
                    .update();
            return database.sql("DELETE FROM audit_entry WHERE made_at < ?")
                    .param(entry.time().minus(retention).toEpochMilli())
                    .update();
        });
    }

    /** Newest first. */
    public List<Numbered> before(long id, int limit) {
        try {
            return database.sql("SELECT * FROM audit_entry WHERE id < ? ORDER BY id DESC FETCH FIRST ? ROWS ONLY")
                    .params(id, limit)
                    .query((row, index) -> new Numbered(
                            row.getLong("id"),
                            new Entry(
                                    Instant.ofEpochMilli(row.getLong("made_at")),
                                    row.getString("caller"),
                                    row.getString("address"),
                                    row.getString("act"),
                                    row.getString("detail"),
                                    row.getInt("status"),
                                    row.getString("request_id"))))
                    .list();
        } catch (DataAccessException failure) {
            throw new PaddockException(
                    ErrorCode.UNAVAILABLE,
                    "The audit log cannot be read, since the database does not answer.",
                    "Try again later. Each server's own log has its entries too.",
                    failure);
        }
    }

    public record Entry(
            Instant time, String caller, String address, String action, String detail, int status, String requestId) {}

    public record Numbered(long id, Entry entry) {}
}
