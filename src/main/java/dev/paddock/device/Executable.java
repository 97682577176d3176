package dev.paddock.device;

import dev.paddock.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A graph that is ready to run. It is immutable, and shared by all threads. */
public interface Executable {
    /** The outputs belong to the caller. The inputs must have the graph's types, and are left unchanged. */
    default List<Tensor> run(List<Tensor> inputs, Deadline deadline) {
        return run(inputs, deadline, null);
    }

    /** Likewise, and times each step if there is a listener. */
    List<Tensor> run(List<Tensor> inputs, Deadline deadline, @Nullable StepListener listener);

    /** Frees what the garbage collector would not. No run may be under way. */
    default void close() {}
}
