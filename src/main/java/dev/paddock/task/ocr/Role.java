package dev.paddock.task.ocr;

import dev.paddock.task.config.TaskKind;
import java.util.Locale;
import java.util.Optional;

/** What a model does in an OCR pipeline. */
public enum Role {
    DETECTOR,
    RECOGNIZER,
    ORIENTATION,
    PAGE_ORIENTATION,
    UNWARPING;

    /** Its name in a pipeline's definition, and in a request that turns it off. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** What a model with no configuration does alone, for having this role. */
    public Optional<TaskKind> task() {
        return switch (this) {
            case DETECTOR -> Optional.of(TaskKind.TEXT_DETECTION);
            case RECOGNIZER -> Optional.of(TaskKind.TEXT_RECOGNITION);
            case ORIENTATION -> Optional.of(TaskKind.TEXTLINE_ORIENTATION);
            case PAGE_ORIENTATION -> Optional.of(TaskKind.IMAGE_CLASSIFICATION);
            case UNWARPING -> Optional.empty();
        };
    }

    public boolean isOptional() {
        return this != DETECTOR && this != RECOGNIZER;
    }
}
