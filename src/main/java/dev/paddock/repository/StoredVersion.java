package dev.paddock.repository;

import dev.paddock.engine.Settings;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * A version of a model, as the database has it.
 *
 * @param id never reused, unlike the name and number, which can come back after the model is deleted
 * @param staged whether it answers only under its own number
 */
public record StoredVersion(
        UUID id, String model, int number, Settings settings, boolean staged, Instant created, List<StoredFile> files) {
    public StoredVersion {
        files = List.copyOf(files);
    }

    public long sizeBytes() {
        return files.stream().mapToLong(StoredFile::size).sum();
    }

    public StoredVersion withStaged(boolean now) {
        return new StoredVersion(id, model, number, settings, now, created, files);
    }
}
