package dev.paddock.graph;

import java.util.List;

/** A core operator with its attributes. Implementations are values: equal operators compute the same thing. */
public interface Op {
    /**
     * The types of the outputs. A size that depends on data stays unknown even at run time, and the kernel chooses it.
     *
     * @throws OperandException if no run could take such inputs
     */
    List<Type> infer(List<Type> inputs);

    /** Whether equal inputs always give equal outputs, so that it may be folded and shared. */
    default boolean isRepeatable() {
        return true;
    }

    /** Whether it must run even if nothing reads its outputs. */
    default boolean hasEffect() {
        return false;
    }

    /** An operator with one output. */
    interface Single extends Op {
        Type inferOne(List<Type> inputs);

        @Override
        default List<Type> infer(List<Type> inputs) {
            return List.of(inferOne(inputs));
        }
    }

    /** An operator that runs other graphs. */
    interface Nested extends Op {
        List<Graph> bodies();

        Nested withBodies(List<Graph> bodies);

        @Override
        default boolean isRepeatable() {
            return false;
        }

        @Override
        default boolean hasEffect() {
            return bodies().stream()
                    .flatMap(body -> body.nodes().stream())
                    .anyMatch(node -> node.op().hasEffect());
        }
    }
}
