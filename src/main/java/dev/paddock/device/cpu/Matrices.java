package dev.paddock.device.cpu;

import dev.paddock.kernel.Strided;
import dev.paddock.tensor.Tensor;
import java.util.List;

/** A batch of matrices with contiguous rows, which may lie in its tensor with the other axes in another order. */
final class Matrices {
    final float[] values;
    private final int[] sizes;
    private final int[] strides;

    private Matrices(Tensor tensor, List<Integer> order, boolean inverse) {
        values = tensor.floats();
        sizes = tensor.shape();
        strides = Strided.strides(sizes);
        int[] stored = strides.clone();
        for (int axis = 0; axis < order.size(); axis++) {
            int to = inverse ? order.get(axis) : axis;
            int from = inverse ? axis : order.get(axis);
            sizes[to] = tensor.dim(from);
            strides[to] = stored[from];
        }
    }

    /** The tensor, transposed to that order, or as it is if the order is empty. */
    static Matrices reading(Tensor tensor, List<Integer> order) {
        return new Matrices(tensor, order, false);
    }

    /** The matrices whose transpose to that order is the tensor. */
    static Matrices writing(Tensor tensor, List<Integer> order) {
        return new Matrices(tensor, order, true);
    }

    int rows() {
        return sizes[sizes.length - 2];
    }

    int columns() {
        return sizes[sizes.length - 1];
    }

    int rowStride() {
        return strides[sizes.length - 2];
    }

    int count() {
        int count = 1;
        for (int axis = 0; axis < sizes.length - 2; axis++) {
            count *= sizes[axis];
        }
        return count;
    }

    /** Which of these matrices is broadcast to matrix {@code index} of {@code result}. */
    int source(Matrices result, int index) {
        int source = 0;
        int step = 1;
        int rest = index;
        for (int back = 3; back <= sizes.length; back++) {
            int size = sizes[sizes.length - back];
            int whole = result.sizes[result.sizes.length - back];
            source += size == 1 ? 0 : rest % whole * step;
            rest /= whole;
            step *= size;
        }
        return source;
    }

    int offset(int index) {
        int offset = 0;
        int rest = index;
        for (int axis = sizes.length - 3; axis >= 0; axis--) {
            offset += rest % sizes[axis] * strides[axis];
            rest /= sizes[axis];
        }
        return offset;
    }
}
