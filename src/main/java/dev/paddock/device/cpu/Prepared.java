package dev.paddock.device.cpu;

import dev.paddock.graph.Op;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Kernel;
import dev.paddock.kernel.Kernels;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The kernel chosen for one node.
 *
 * @param heldInputs the constant inputs that it has packed for itself; its call has only the others
 */
record Prepared(Consumer<Call> kernel, Set<Integer> heldInputs) {
    static Prepared plain(Op op) {
        Kernel<Op> kernel = Kernels.of(op);
        return new Prepared(call -> kernel.run(op, call), Set.of());
    }
}
