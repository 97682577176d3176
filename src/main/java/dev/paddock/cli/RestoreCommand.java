package dev.paddock.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Reads a backup. */
@Command(
        name = "restore",
        description = "Fills a new data folder, or a new database and its bucket, from a backup.",
        footer = StorageCommand.SETTINGS)
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RestoreCommand extends StorageCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "FOLDER", description = "A folder that 'backup' wrote.")
    private Path folder;

    @Override
    public void run() {
        report("Restored", backups().restore(folder));
    }
}
