package dev.paddock.cli;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A model's path and settings, as every command without a server takes them. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class ModelOptions {
    @Parameters(index = "0", paramLabel = "PATH", description = "A model's folder, archive or program file.")
    private Path path;

    @Mixin
    private SettingsOptions flags;

    Path path() {
        return existing(path);
    }

    Settings settings() {
        return flags.settings();
    }

    SettingsOptions flags() {
        return flags;
    }

    static Path existing(Path path) {
        if (!Files.exists(path)) {
            throw new PaddockException(
                    ErrorCode.NOT_FOUND,
                    "There is nothing at %s.".formatted(path),
                    "Give a model's folder or archive.");
        }
        return path;
    }
}
