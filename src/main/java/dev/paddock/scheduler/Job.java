package dev.paddock.scheduler;

import dev.paddock.engine.Model;
import dev.paddock.engine.RunOptions;
import dev.paddock.tensor.Tensor;
import java.util.Map;

/**
 * One request for a run.
 *
 * @param release called exactly once, when the scheduler will no longer touch the model. A run that overstays its
 *     deadline ends after its caller has left, so this, and not the caller's return, is what frees a lease
 */
public record Job(
        Model model,
        Map<String, Tensor> inputs,
        RunOptions options,
        Terms terms,
        RunListener listener,
        Runnable release) {
    /**
     * How urgent a job is.
     *
     * @param admitted its sender was admitted as a whole and bounds its own jobs, so the queue's limits do not apply
     */
    public record Terms(Deadline deadline, Priority priority, Cancellation cancellation, boolean admitted) {
        public static Terms of(Deadline deadline, Priority priority) {
            return new Terms(deadline, priority, new Cancellation(), false);
        }
    }

    Job on(String device) {
        return new Job(model, inputs, options.withDevice(device), terms, listener.on(device), release);
    }
}
