package dev.paddock.ops;

import dev.paddock.graph.Graph;
import dev.paddock.passes.PerSequence;
import dev.paddock.tensor.DType;
import java.util.List;

/** A program as a graph. Each input and output is a graph value, followed by one for each level of its sequences. */
public record LoweredProgram(
        Graph graph, List<Endpoint> inputs, List<Endpoint> outputs, List<PerSequence> perSequence) {
    /** An input or output, whose first graph value is number {@code position}. A size of -1 may vary. */
    public record Endpoint(String name, int position, DType dtype, List<Long> shape, int lodLevels) {}
}
