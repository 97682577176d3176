package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.ModelTask;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A model that is loaded and has had its first run.
 *
 * @param whyCold why there was no first run, which is never a reason to refuse a model
 */
public record WarmModel(Model model, ModelTask task, Optional<String> whyCold, Duration loadTime) {
    /** Running out of memory is a refusal like any other. */
    public static WarmModel load(Supplier<Model> loader, Settings settings) {
        long start = System.nanoTime();
        Model model;
        try {
            model = loader.get();
        } catch (OutOfMemoryError exhausted) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The model does not fit in what is free of the %s MB that Paddock may use."
                            .formatted(Runtime.getRuntime().maxMemory() >> 20),
                    "Delete versions that are no longer needed, or give Paddock more memory.",
                    exhausted);
        }
        ModelTask task;
        try {
            task = ModelTask.of(model, settings);
        } catch (RuntimeException | OutOfMemoryError refusal) {
            model.close();
            throw refusal;
        }
        Optional<String> whyCold = warm(model);
        return new WarmModel(model, task, whyCold, Duration.ofNanos(System.nanoTime() - start));
    }

    private static Optional<String> warm(Model model) {
        try {
            return model.warmUp();
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
            return Optional.of(failure instanceof PaddockException coded ? coded.detail() : failure.toString());
        }
    }
}
