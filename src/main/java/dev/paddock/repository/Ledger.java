package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Which files may be in the store, which of them uploads on any server claim, and since when the others have been
 * unused. Only a file that is listed here is ever collected, so an empty or older database deletes nothing that it
 * does not know. All times are the database's.
 */
final class Ledger {
    /** An upload that has not ended by then is taken for dead, and is refused if it was not. */
    static final Duration CLAIM_LIFE = Duration.ofDays(1);

    /** Likewise for a deletion. It is well above the time that the store is given for one. */
    private static final Duration DELETION_LIFE = Duration.ofMinutes(10);

    private static final String CLAIMED = "SELECT sha256 FROM file_claim WHERE upload_id = ?";
    private static final String UNUSED = """
            NOT EXISTS (SELECT 1 FROM version_file v WHERE v.sha256 = stored_file.sha256)
            AND NOT EXISTS (SELECT 1 FROM file_claim c WHERE c.sha256 = stored_file.sha256 AND c.claimed_at > :alive)""";
    private static final String NEWLY_UNUSED = "unused_since IS NULL AND " + UNUSED;
    private static final String DUE =
            "unused_since <= :due AND (collecting_since IS NULL OR collecting_since <= :abandoned) AND " + UNUSED;

    private final Database database;
    private final Duration deletionLife;

    /** With {@code alone}, the files are on the disk of the only server, whose store keeps deletions and uploads apart. */
    Ledger(Database database, boolean alone) {
        this.database = database;
        this.deletionLife = alone ? Duration.ZERO : DELETION_LIFE;
    }

    /** Keeps files from being collected, before they are put in the store. Returns the claim's id. */
    UUID claim(List<StoredFile> files) {
        UUID upload = UUID.randomUUID();
        return database.commit(() -> {
            OffsetDateTime now = now();
            database.batch(
                    "INSERT INTO file_claim (upload_id, sha256, claimed_at) VALUES (?, ?, ?)",
                    hashesOf(files).stream()
                            .map(hash -> new Object[] {upload, hash, now})
                            .toList());
            requireNoneBeingDeleted(upload, now);
            database.sql("DELETE FROM stored_file WHERE sha256 IN (" + CLAIMED + ")")
                    .param(upload)
                    .update();
            database.sql("INSERT INTO stored_file (sha256) " + CLAIMED)
                    .param(upload)
                    .update();
            return upload;
        });
    }

    /** Ends a claim, inside the transaction that gives its files to a version. */
    void redeem(UUID upload, List<StoredFile> files) {
        int alive = database.sql("DELETE FROM file_claim WHERE upload_id = ? AND claimed_at > ?")
                .params(upload, now().minus(CLAIM_LIFE))
                .update();
        if (alive != hashesOf(files).size()) {
            throw new PaddockException(
                    ErrorCode.UNAVAILABLE, "Storing the upload took so long that it was given up.", "Upload it again.");
        }
    }

    /** Deletes the files that have been unused for {@code grace}, and returns how many. Any server may, at any time. */
    int collect(Duration grace, FileStore store) {
        // A commit makes every server look for changes, so there is none without cause.
        if (!matching(NEWLY_UNUSED, grace).isEmpty()) {
            database.commit(() -> {
                Map<String, OffsetDateTime> times = times(grace);
                database.sql("DELETE FROM file_claim WHERE claimed_at <= :alive")
                        .params(times)
                        .update();
                return database.sql("UPDATE stored_file SET unused_since = :now WHERE " + NEWLY_UNUSED)
                        .params(times)
                        .update();
            });
        }
        int deleted = 0;
        for (String hash : matching(DUE, grace)) {
            // The mark turns uploads of this file away meanwhile, so the store is called with no lock held.
            if (!store.isClaimed(hash) && markIfDue(hash, grace)) {
                boolean gone = store.delete(hash);
                String end = gone ? "DELETE FROM stored_file" : "UPDATE stored_file SET collecting_since = NULL";
                database.commit(() -> database.sql(end + " WHERE sha256 = ? AND collecting_since IS NOT NULL")
                        .param(hash)
                        .update());
                deleted += gone ? 1 : 0;
            }
        }
        return deleted;
    }

    private boolean markIfDue(String hash, Duration grace) {
        return database.commit(
                () -> database.sql("UPDATE stored_file SET collecting_since = :now WHERE sha256 = :hash AND " + DUE)
                                .params(times(grace))
                                .param("hash", hash)
                                .update()
                        == 1);
    }

    private void requireNoneBeingDeleted(UUID upload, OffsetDateTime now) {
        int marked = database.sql(
                        "SELECT COUNT(*) FROM stored_file WHERE collecting_since > ? AND sha256 IN (" + CLAIMED + ")")
                .params(now.minus(deletionLife), upload)
                .query(Integer.class)
                .single();
        if (marked > 0) {
            throw new PaddockException(
                    ErrorCode.UNAVAILABLE,
                    "An old copy of one of the upload's files is just being deleted.",
                    "Try again shortly.");
        }
    }

    private List<String> matching(String condition, Duration grace) {
        return database.sql("SELECT sha256 FROM stored_file WHERE " + condition)
                .params(times(grace))
                .query((row, index) -> row.getString(1))
                .list();
    }

    private Map<String, OffsetDateTime> times(Duration grace) {
        OffsetDateTime now = now();
        return Map.of(
                "now", now,
                "alive", now.minus(CLAIM_LIFE),
                "abandoned", now.minus(deletionLife),
                "due", now.minus(grace));
    }

    private OffsetDateTime now() {
        return database.sql("SELECT CURRENT_TIMESTAMP")
                .query((row, index) -> row.getObject(1, OffsetDateTime.class))
                .single();
    }

    private static List<String> hashesOf(List<StoredFile> files) {
        return files.stream().map(StoredFile::sha256).distinct().toList();
    }
}
