package dev.paddock.device.cpu;

import dev.paddock.graph.Type;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** An image that is not computed yet, and the tensors that it will read, which it holds. */
record Pending(Lines lines, List<Tensor> held) {
    Type type() {
        return Type.ofSizes(
                DType.FLOAT32, Arrays.stream(lines.shape).asLongStream().boxed().toList());
    }

    int size() {
        return lines.count() * lines.length;
    }

    /** Computes it, and lets go of what it read. */
    Tensor store(Workspace workspace) {
        Tensor out = Tensor.wrap(DType.FLOAT32, workspace.take(float.class, size()), lines.shape);
        lines.store(workspace, out.floats());
        held.forEach(workspace::release);
        return out;
    }
}
