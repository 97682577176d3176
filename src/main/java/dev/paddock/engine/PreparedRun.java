package dev.paddock.engine;

import java.util.List;
import java.util.Optional;

/**
 * A request that has passed its model's checks. Only the engine implements this interface.
 *
 * <p>A {@code checkpoint} is called between operators, on the calling thread. It may wait, to let other work run, or
 * throw, to stop the run.
 */
public interface PreparedRun {
    List<NamedTensor> run(Runnable checkpoint);

    /** Runs of one model may be merged if their keys are equal. Empty if this one must run alone. */
    default Optional<Object> mergeKey() {
        return Optional.empty();
    }

    /** The items or sequences in the request, or 1 if it must run alone. */
    default long rows() {
        return 1;
    }

    /** Runs this and {@code mates}, which have its key, as one batch. Returns the outputs of each, its own first. */
    default List<List<NamedTensor>> runWith(List<PreparedRun> mates, Runnable checkpoint) {
        throw new IllegalStateException("This run cannot be merged.");
    }
}
