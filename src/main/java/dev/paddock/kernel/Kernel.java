package dev.paddock.kernel;

import dev.paddock.graph.Op;

/** Computes one core operator. Its inputs have passed the operator's own rule, and not all its outputs are empty. */
@FunctionalInterface
public interface Kernel<O extends Op> {
    void run(O op, Call call);
}
