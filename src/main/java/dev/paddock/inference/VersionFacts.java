package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.Placement;
import dev.paddock.engine.TensorSpec;
import dev.paddock.task.TaskSummary;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What loading a version found. It is kept while the version is idle, so that describing it costs no load.
 *
 * @param memoryBytes what it takes on each of its devices
 */
public record VersionFacts(
        List<TensorSpec> inputs,
        List<TensorSpec> outputs,
        String format,
        String device,
        TaskSummary task,
        Placement placement,
        Optional<String> whyUnbatchable,
        Optional<String> whyCold,
        long memoryBytes,
        Duration loadTime) {
    /** A rough allowance for the program and its plan, so that models with no weights count for something. */
    private static final long PROGRAM_BYTES = 128 << 10;

    static VersionFacts of(WarmModel loaded) {
        Model model = loaded.model();
        return new VersionFacts(
                model.inputs(),
                model.outputs(),
                model.format(),
                model.device(),
                loaded.task().summary(),
                model.placement(),
                model.whyUnbatchable(),
                loaded.whyCold(),
                model.weightBytes() + PROGRAM_BYTES,
                loaded.loadTime());
    }
}
