package dev.paddock.repository;

import dev.paddock.engine.Settings;
import org.jspecify.annotations.Nullable;

/**
 * What to store as a model's next version.
 *
 * @param importedAs null for an upload. For an import, which is remembered even once it is deleted, the number that the
 *     version should have if the model has not passed it, or 0 for the next
 */
public record NewVersion(
        String model,
        FileClaim files,
        Settings settings,
        boolean staged,
        @Nullable Integer importedAs) {}
