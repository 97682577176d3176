package dev.paddock.device.cuda;

import dev.paddock.graph.Type;
import dev.paddock.program.Origin;
import dev.paddock.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an operator's kernels are to do in one run. Neither the output nor, but for a concatenation, an input is empty.
 *
 * @param inputs on the device, apart from sizes and bounds
 * @param output the operator's output type, which is static
 */
record Job(Run run, Origin origin, List<Datum> inputs, Type output, Tail tail) {
    Datum input(int index) {
        return inputs.get(index);
    }

    /** An input that holds sizes or bounds. */
    Tensor numbers(int index) {
        return run.host(inputs.get(index));
    }

    @Nullable
    Datum bias() {
        return inputs.size() > 2 ? inputs.get(2) : null;
    }

    /** Makes the output of the operator and its tail, which the operator alone would store as {@code own}. */
    Datum allocate(Storage own) {
        return run.allocate(tail.storage(own), output.shape());
    }
}
