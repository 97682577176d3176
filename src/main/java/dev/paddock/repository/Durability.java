package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Getting bytes onto the disk, and saying so when that fails. */
final class Durability {
    private static final boolean CAN_OPEN_FOLDERS =
            !System.getProperty("os.name", "").startsWith("Windows");

    private Durability() {}

    static void syncFile(Path file) throws IOException {
        force(file, StandardOpenOption.WRITE);
    }

    /** A new file survives a power cut only once the folder that names it has been synced too. */
    static void syncFolder(Path folder) throws IOException {
        if (CAN_OPEN_FOLDERS) {
            force(folder, StandardOpenOption.READ);
        }
    }

    static PaddockException failure(Exception cause) {
        String reason = cause instanceof IOException ? cause.getMessage() : "the database failed";
        return new PaddockException(
                ErrorCode.STORAGE_FAILED,
                "The disk cannot be written: %s.".formatted(reason),
                "Check that it has room and can be written to, then try again.",
                cause);
    }

    private static void force(Path path, StandardOpenOption mode) throws IOException {
        try (FileChannel channel = FileChannel.open(path, mode)) {
            channel.force(true);
        }
    }
}
