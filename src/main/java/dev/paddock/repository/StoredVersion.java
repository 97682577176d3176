package dev.paddock.repository;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A version of a model, as the database has it.
 *
 * @param id never reused, unlike the name and number, which can come back after the model is deleted
 * @param staged whether it answers only under its own number
 * @param unreadable why this release cannot read its settings, which a later one wrote; null if it can
 */
public record StoredVersion(
        UUID id,
        String model,
        int number,
        Settings settings,
        boolean staged,
        Instant created,
        List<StoredFile> files,
        @Nullable String unreadable) {
    public StoredVersion {
        files = List.copyOf(files);
    }

    public StoredVersion(
            UUID id,
            String model,
            int number,
            Settings settings,
            boolean staged,
            Instant created,
            List<StoredFile> files) {
        this(id, model, number, settings, staged, created, files, null);
    }

    /** For a load, which must not go on with the defaults in place of settings that it cannot read. */
    public Settings requireSettings() {
        if (unreadable != null) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "A later release of Paddock wrote its settings. " + unreadable,
                    "Upgrade this server.");
        }
        return settings;
    }

    public long sizeBytes() {
        return files.stream().mapToLong(StoredFile::size).sum();
    }

    public StoredVersion withStaged(boolean now) {
        return new StoredVersion(id, model, number, settings, now, created, files, unreadable);
    }
}
