package dev.paddock.repository;

import dev.paddock.engine.Settings;

/**
 * What to store as a model's next version.
 *
 * @param imported whether to remember that these files were imported under this name, even once it is deleted
 */
public record NewVersion(String model, FileClaim files, Settings settings, boolean staged, boolean imported) {}
