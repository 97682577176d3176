package dev.paddock.device.cpu;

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
