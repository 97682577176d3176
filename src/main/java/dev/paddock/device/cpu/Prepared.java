package dev.paddock.device.cpu;

import dev.paddock.graph.Op;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Kernel;
import dev.paddock.kernel.Kernels;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The kernel chosen for one node.
 *
 * @param heldInputs the constant inputs that it has packed for itself; its call has only the others
 * @param stage the same kernel a row at a time, if it can run so
 */
record Prepared(Consumer<Call> kernel, Set<Integer> heldInputs, StreamAction.@Nullable Stage stage) {
    Prepared(Consumer<Call> kernel, Set<Integer> heldInputs) {
        this(kernel, heldInputs, null);
    }

    static Prepared plain(Op op) {
        Kernel<Op> kernel = Kernels.of(op);
        return new Prepared(call -> kernel.run(op, call), Set.of());
    }
}
