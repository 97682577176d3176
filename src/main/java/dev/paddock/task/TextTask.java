package dev.paddock.task;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A task that takes texts. */
public interface TextTask extends Task {
    /** One text, or a pair. */
    record Text(String first, @Nullable String second) {}

    /** One result for each text, with values as in {@link Answer#fields}. */
    List<Map<String, Object>> predict(List<Text> texts, Runner model, Options options);
}
