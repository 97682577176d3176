package dev.paddock.device;

import dev.paddock.program.Origin;
import java.util.List;

/** Told of each step of a run, at every depth, on the thread that began the run. */
@FunctionalInterface
public interface StepListener {
    /**
     * A step has ended.
     *
     * @param origins the operator that the step is charged to, then those that were fused with it
     * @param nanos leaves out the steps of its branches and loops, which are reported on their own
     */
    void ran(List<Origin> origins, long nanos);
}
