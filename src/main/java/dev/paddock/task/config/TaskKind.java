package dev.paddock.task.config;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a model is for. */
public enum TaskKind {
    IMAGE_CLASSIFICATION,
    OBJECT_DETECTION,
    SEMANTIC_SEGMENTATION,
    TEXT_DETECTION,
    TEXT_RECOGNITION,
    TEXTLINE_ORIENTATION,
    TEXT_CLASSIFICATION,
    TEXT_EMBEDDING;

    /** Its name in settings and replies, such as {@code object-detection}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static TaskKind of(String id) {
        return Stream.of(values())
                .filter(kind -> kind.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        "There is no task '%s'.".formatted(id),
                        "The tasks are %s."
                                .formatted(Stream.of(values()).map(TaskKind::id).collect(Collectors.joining(", ")))));
    }
}
