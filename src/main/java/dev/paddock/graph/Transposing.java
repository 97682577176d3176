package dev.paddock.graph;

import java.util.ArrayList;
import java.util.List;

/**
 * A convolution or matrix product together with the transposes around it, so that a back end can read and write at other
 * strides instead of copying. An empty order stands for no transpose.
 *
 * @param first the order in which the first input's axes are taken, and {@code second} the second's
 * @param result the transpose of the output
 */
public record Transposing(NetworkOps.Linear op, List<Integer> first, List<Integer> second, List<Integer> result)
        implements Op.Single {
    @Override
    public Type inferOne(List<Type> in) {
        List<Type> operands = new ArrayList<>(in);
        operands.set(0, transposed(in.get(0), first));
        operands.set(1, transposed(in.get(1), second));
        return transposed(op.inferOne(operands), result);
    }

    private static Type transposed(Type type, List<Integer> order) {
        return order.isEmpty() ? type : new ShapeOps.Transpose(order).inferOne(List.of(type));
    }

    @Override
    public String toString() {
        return op + " through transposes";
    }
}
