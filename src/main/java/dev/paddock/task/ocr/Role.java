package dev.paddock.task.ocr;

import java.util.Locale;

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

    public boolean isOptional() {
        return this != DETECTOR && this != RECOGNIZER;
    }
}
