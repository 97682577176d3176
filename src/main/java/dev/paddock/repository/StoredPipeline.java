package dev.paddock.repository;

import dev.paddock.task.ocr.OcrParameters;
import dev.paddock.task.ocr.Role;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** An OCR pipeline: the name of the model in each role, and its parameters. */
public record StoredPipeline(String name, Map<Role, String> models, OcrParameters parameters) {
    public StoredPipeline {
        models = Collections.unmodifiableMap(new EnumMap<>(models));
    }
}
