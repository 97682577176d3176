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
        Deadline deadline,
        RunListener listener,
        Runnable release) {}
