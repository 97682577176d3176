package dev.paddock.device;

import dev.paddock.tensor.Tensor;
import java.util.List;

/** A graph that is ready to run. It is immutable, and shared by all threads. */
public interface Executable {
    /** The outputs belong to the caller. The inputs must have the graph's types, and are left unchanged. */
    List<Tensor> run(List<Tensor> inputs, Deadline deadline);
}
