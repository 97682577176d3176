package dev.paddock.task;

import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** How a task runs its model. The server's goes through the scheduler, within one admitted request. */
public interface Runner {
    /** Waits for the outputs, which come in the model's order. */
    List<Tensor> run(Map<String, Tensor> inputs);

    /** Several runs, which may be under way at once. Their outputs are handed over in order, on the calling thread. */
    default void runEach(List<Map<String, Tensor>> runs, Consumer<List<Tensor>> outputs) {
        runs.forEach(inputs -> outputs.accept(run(inputs)));
    }

    /**
     * Called before a task takes memory whose size hangs on the request. It is held until the request ends, and a
     * later call replaces an earlier one.
     */
    default void reserve(long bytes) {}

    /** Runs on the calling thread. */
    static Runner of(Model model) {
        return inputs -> model.run(inputs).stream().map(NamedTensor::tensor).toList();
    }
}
