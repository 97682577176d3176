package dev.paddock.task;

import dev.paddock.task.config.TaskKind;
import java.util.List;
import java.util.Optional;

/**
 * What a version's description says of its task. Unlike the task, it is small enough to keep while the model is not.
 *
 * @param whyNone present if, and only if, {@code kind} is not
 */
public record TaskSummary(
        Optional<TaskKind> kind, List<String> labels, List<String> options, Optional<String> whyNone) {}
