package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;

/**
 * Backing up and restoring. Whatever the database and the store, a backup is laid out as a data folder: an H2 file, and
 * the files that it names. The H2 file gets its name last, so an unfinished backup cannot pass for a whole one.
 */
public record Backups(Path data, DatabaseSettings database, StorageSettings storage) {
    private static final int TRIES = 100;

    /** Servers may be running. The grace period keeps the files of versions that they delete meanwhile. */
    public Outcome backUp(Path backup) {
        try {
            requireEmpty(backup);
            Path copy = backup.resolve("unfinished");
            if (database.isEmbedded()) {
                copyAtRest(data.resolve(DataFolder.H2_FILE), h2File(copy));
            } else {
                copyRows(copy);
            }
            Outcome outcome;
            Path files = Files.createDirectories(backup.resolve(DataFolder.FILES));
            try (Database copied = Database.inFile(copy);
                    Bucket bucket = storage.s3().isUsed() ? new Bucket(storage.s3()) : null) {
                schemaOf(copied);
                outcome = eachFile(copied, file -> save(file, bucket, files.resolve(file.sha256())));
            }
            Durability.syncFolder(files);
            Durability.syncFile(h2File(copy));
            Files.move(h2File(copy), backup.resolve(DataFolder.H2_FILE), StandardCopyOption.ATOMIC_MOVE);
            Durability.syncFolder(backup);
            return outcome;
        } catch (IOException failure) {
            throw failed("backup", failure);
        }
    }

    /** Fills an unused repository: files first, then all rows at once. The backup is only read. */
    public Outcome restore(Path backup) {
        if (!Files.isRegularFile(backup.resolve(DataFolder.H2_FILE))) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "%s is not a finished backup: it has no %s.".formatted(backup, DataFolder.H2_FILE),
                    "Give a folder that 'paddock backup' has written.");
        }
        try (DataFolder folder = DataFolder.open(data);
                ModelRepository repository = ModelRepository.open(folder, database, storage)) {
            Database target = repository.database();
            requireUnused(target.revision());
            schemaOf(target);
            Path copy = folder.scratch().resolve("restored");
            // As a stream, so that the copy of a read-only backup can be migrated.
            try (InputStream saved = Files.newInputStream(backup.resolve(DataFolder.H2_FILE))) {
                Files.copy(saved, h2File(copy));
            }
            try (Database source = Database.inFile(copy)) {
                schemaOf(source);
                source.migrate(MigrationVersion.LATEST);
                Path files = backup.resolve(DataFolder.FILES);
                Outcome outcome =
                        eachFile(source, file -> store(file, files.resolve(file.sha256()), repository.store()));
                Tables tables = new Tables(source);
                target.commit(() -> {
                    requireUnused(target.revision() - 1);
                    return tables.copy(source, target);
                });
                return outcome;
            } finally {
                Files.deleteIfExists(h2File(copy));
            }
        } catch (IOException failure) {
            throw failed("restore", failure);
        }
    }

    /**
     * A copy that still equals the file afterwards is the file as it was at one moment. That is what a kill would have
     * left, so it has every commit.
     */
    private void copyAtRest(Path file, Path copy) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw nothingStored();
        }
        for (int tries = 0; tries < TRIES; tries++) {
            Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
            if (Files.mismatch(file, copy) < 0) {
                return;
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        Files.delete(copy);
        throw new PaddockException(
                ErrorCode.UNAVAILABLE, "The database never stopped changing.", "Try again when the server is quieter.");
    }

    /** The schema is left as it is, so that a new release can back up before it upgrades. */
    private void copyRows(Path copy) {
        try (Database source = Database.connect(database)) {
            MigrationVersion schema = schemaOf(source);
            try (Database target = Database.inFile(copy)) {
                target.migrate(schema);
                Tables tables = new Tables(target);
                source.snapshot(() -> target.commit(() -> tables.copy(source, target)));
            }
        }
    }

    private boolean save(StoredFile file, @Nullable Bucket bucket, Path target) throws IOException {
        Path stored = data.resolve(DataFolder.FILES).resolve(file.sha256());
        boolean sound = false;
        try (OutputStream out = Files.newOutputStream(target)) {
            if (bucket != null) {
                sound = bucket.get(file, out);
            } else if (Files.isRegularFile(stored)) {
                try (InputStream in = Files.newInputStream(stored)) {
                    sound = Hashes.copy(file.name(), in, out).equals(file);
                }
            }
        }
        if (sound) {
            Durability.syncFile(target);
        } else {
            Files.delete(target);
        }
        return sound;
    }

    private static boolean store(StoredFile file, Path saved, FileStore store) throws IOException {
        if (!Files.isRegularFile(saved)) {
            return false;
        }
        try (FileClaim claim = new FileClaim(store, List.of());
                InputStream in = Files.newInputStream(saved)) {
            claim.add(file.name(), in);
            if (!claim.files().contains(file)) {
                return false;
            }
            store.makeDurable(claim.files(), claim::wasReceived);
            return true;
        } finally {
            store.trimCache();
        }
    }

    /** A damaged file costs its own versions, and not the whole backup. */
    private static Outcome eachFile(Database rows, FileCopier copier) throws IOException {
        List<StoredFile> files = rows.sql("SELECT DISTINCT sha256, size_bytes FROM version_file ORDER BY sha256")
                .query((row, index) -> new StoredFile("", row.getString(1), row.getLong(2)))
                .list();
        long bytes = 0;
        Set<String> damaged = new TreeSet<>();
        for (StoredFile file : files) {
            if (copier.copy(file)) {
                bytes += file.size();
            } else {
                rows.sql("""
                                SELECT model_name, version_number FROM model_version v
                                JOIN version_file f ON f.version_id = v.id WHERE f.sha256 = ?""").param(file.sha256()).query(row -> {
                    damaged.add(row.getString(1) + ":" + row.getInt(2));
                });
            }
        }
        long versions =
                rows.sql("SELECT COUNT(*) FROM model_version").query(Long.class).single();
        return new Outcome(versions, bytes, List.copyOf(damaged));
    }

    private static void requireEmpty(Path backup) throws IOException {
        try (Stream<Path> entries = Files.list(Files.createDirectories(backup))) {
            if (entries.findAny().isPresent()) {
                throw new PaddockException(
                        ErrorCode.IN_USE, "%s is not empty.".formatted(backup), "Give each backup a new folder.");
            }
        }
    }

    private static void requireUnused(long revision) {
        if (revision != 0) {
            throw new PaddockException(
                    ErrorCode.IN_USE,
                    "The database has been used, and a restore would replace what it holds.",
                    "Restore to a new data folder or a new database, before any server starts on it.");
        }
    }

    /** It refuses a database that is not Paddock's, or is a later release's. */
    private MigrationVersion schemaOf(Database rows) {
        return rows.knownSchema().orElseThrow(this::nothingStored);
    }

    private PaddockException nothingStored() {
        return new PaddockException(
                ErrorCode.NOT_FOUND,
                database.isEmbedded()
                        ? "There is no database of Paddock's in %s.".formatted(data.toAbsolutePath())
                        : "The database has no tables of Paddock's.",
                "Give the server's own paddock.data, or its paddock.database and paddock.storage settings.");
    }

    private static PaddockException failed(String what, IOException cause) {
        return new PaddockException(
                ErrorCode.STORAGE_FAILED,
                "The %s failed: %s.".formatted(what, cause),
                "Check that the disk has room, and that this user may use both folders.",
                cause);
    }

    private static Path h2File(Path database) {
        return Path.of(database + ".mv.db");
    }

    /** {@code damaged} has each version, as NAME:NUMBER, of which a file was missing or did not match its hash. */
    public record Outcome(long versions, long bytes, List<String> damaged) {}

    private interface FileCopier {
        boolean copy(StoredFile file) throws IOException;
    }
}
