package dev.paddock.inference;

import dev.paddock.engine.Settings;
import dev.paddock.repository.FileClaim;
import java.io.IOException;

/** Where a new version's files and settings come from. */
@FunctionalInterface
public interface Upload {
    /** Adds the files to {@code files}, and returns the settings, which may arrive after them. */
    Settings receive(FileClaim files) throws IOException;
}
