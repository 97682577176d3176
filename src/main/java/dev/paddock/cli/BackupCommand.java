package dev.paddock.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Writes a backup. */
@Command(
        name = "backup",
        description = "Copies the database and every stored file to a folder. Servers may keep running.",
        footer = StorageCommand.SETTINGS)
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class BackupCommand extends StorageCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "FOLDER", description = "A new or empty folder.")
    private Path folder;

    @Override
    public void run() {
        report("Backed up", backups().backUp(folder));
    }
}
