package dev.paddock.task.ocr;

import dev.paddock.engine.Model;
import dev.paddock.task.ModelTask;
import dev.paddock.task.Runner;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One model of a pipeline, for the length of one request. */
public interface Stage extends Runner {
    ModelTask task();

    Model model();

    /**
     * Starts a run, whose outputs are lent to {@code reader}: their arrays may be longer, and are reused afterwards. Waits while the request has too many under way, which
     * bounds what a long page holds.
     */
    <T> CompletableFuture<T> submit(Map<String, Tensor> inputs, Function<List<Tensor>, T> reader);

    /** Throws what the run failed with. */
    <T> T await(CompletableFuture<T> run);
}
