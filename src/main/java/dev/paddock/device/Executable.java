package dev.paddock.device;

import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A graph that is ready to run. It is immutable, and shared by all threads. */
public interface Executable {
    /** The outputs belong to the caller. The inputs must have the graph's types, and are left unchanged. */
    default List<Tensor> run(List<Tensor> inputs, Deadline deadline) {
        return run(inputs, deadline, null);
    }

    /** Likewise, and times each step if there is a listener. */
    List<Tensor> run(List<Tensor> inputs, Deadline deadline, @Nullable StepListener listener);

    /** Runs, and shows {@code reader} outputs that hold only until it returns. */
    default <T> T lend(List<Tensor> inputs, Deadline deadline, Function<List<Tensor>, T> reader) {
        return reader.apply(run(inputs, deadline));
    }

    /** Frees what the garbage collector would not. No run may be under way. */
    default void close() {}
}
