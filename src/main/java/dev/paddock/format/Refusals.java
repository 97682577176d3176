package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Names;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Errors that several readers share. A {@code clause} finishes a sentence and has no full stop. */
final class Refusals {
    static final String FETCH_AGAIN = "Download or export it again, and check that the copy is complete.";

    private Refusals() {}

    static PaddockException badProgram(String file, @Nullable String clause, @Nullable Throwable cause) {
        return new PaddockException(
                ErrorCode.BAD_PROGRAM, "The program '%s' is damaged: %s.".formatted(file, clause), FETCH_AGAIN, cause);
    }

    static PaddockException badParameters(String file, @Nullable String clause, @Nullable Throwable cause) {
        return new PaddockException(
                ErrorCode.BAD_PARAMETERS,
                "The parameter file '%s' cannot be used: %s.".formatted(file, clause),
                "Use a complete copy of the file that was saved together with the program.",
                cause);
    }

    static PaddockException noMemory(List<String> files, @Nullable Throwable cause) {
        return new PaddockException(
                ErrorCode.TOO_LARGE,
                "There is not enough memory to read %s.".formatted(Names.list(files)),
                "Give Java a larger heap with -Xmx, or check that these are a model's files.",
                cause);
    }

    static PaddockException unreadable(String file, IOException cause) {
        return new PaddockException(
                ErrorCode.BAD_MODEL_FILES,
                "'%s' cannot be read (%s).".formatted(file, cause.getClass().getSimpleName()),
                "Check that it exists, and that Paddock may read it.",
                cause);
    }

    static PaddockException unwritable(String what, IOException cause) {
        return new PaddockException(
                ErrorCode.STORAGE_FAILED,
                "%s cannot be written (%s).".formatted(what, cause.getMessage()),
                "Check that the disk has room, and that Paddock may write to the folder.",
                cause);
    }
}
