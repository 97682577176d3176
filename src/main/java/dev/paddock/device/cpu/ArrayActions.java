package dev.paddock.device.cpu;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The steps that work on tensor arrays. */
final class ArrayActions {
    private ArrayActions() {}

    static Action of(ArrayOps.ArrayOp op) {
        return (workspace, inputs) -> new Object[] {workspace.retain(run(op, workspace, inputs))};
    }

    private static Object run(ArrayOps.ArrayOp op, Workspace workspace, Object[] inputs) {
        if (op instanceof ArrayOps.Create) {
            return new TensorArray(workspace);
        }
        if (!(inputs[0] instanceof TensorArray array)) {
            throw new OperandException("its operand is not a tensor array");
        }
        if (op instanceof ArrayOps.Write) {
            return write(array, position(inputs[1]), ControlActions.tensor(inputs[2]));
        } else if (op instanceof ArrayOps.Read read) {
            long position = fromFront(array, position(inputs[1]));
            return read.optional() && array.get(position) == null
                    ? Tensor.zeros(DType.INT64, 0)
                    : element(array, position);
        } else if (op instanceof ArrayOps.Remove) {
            return remove(array, fromFront(array, position(inputs[1])));
        } else if (op instanceof ArrayOps.Pick) {
            return pick(workspace, array, ControlActions.tensor(inputs[1]));
        } else if (op instanceof ArrayOps.Extents extents) {
            return extents(array, extents.axis());
        } else if (op instanceof ArrayOps.Join join) {
            return join(workspace, array, join);
        }
        return Tensor.of(new long[] {array.length()}, new int[0]);
    }

    private static long position(Object value) {
        Tensor tensor = ControlActions.tensor(value);
        require(tensor.size() == 1, "the position is %s, not one number", tensor);
        return tensor.getLong(0);
    }

    private static long fromFront(TensorArray array, long position) {
        return position < 0 ? position + array.length() : position;
    }

    private static Tensor element(TensorArray array, long position) {
        Tensor element = array.get(position);
        if (element == null) {
            throw new OperandException(
                    "the index %s is out of range for what was written to an array of length %s",
                    position, array.length());
        }
        return element;
    }

    private static TensorArray write(TensorArray array, long position, Tensor element) {
        require(position >= 0 && position < Tensor.MAX_SIZE, "the index %s is out of range for an array", position);
        TensorArray result = array.writable();
        result.set(position, element);
        return result;
    }

    private static TensorArray remove(TensorArray array, long position) {
        TensorArray result = array.writable();
        if (position >= 0 && position < result.length()) {
            result.remove((int) position);
        }
        return result;
    }

    private static TensorArray pick(Workspace workspace, TensorArray array, Tensor positions) {
        TensorArray result = new TensorArray(workspace);
        for (int i = 0; i < positions.size(); i++) {
            result.set(i, array.get(positions.getLong(i)));
        }
        return result;
    }

    private static Tensor extents(TensorArray array, int axis) {
        long[] sizes = new long[array.length()];
        for (int i = 0; i < sizes.length; i++) {
            Tensor element = element(array, i);
            sizes[i] = axis >= -element.rank() && axis < element.rank() ? element.dim(axis) : 1;
        }
        return Tensor.of(sizes, sizes.length);
    }

    private static Tensor join(Workspace workspace, TensorArray array, ArrayOps.Join join) {
        require(array.length() > 0, "the array is empty, so there is nothing to join");
        List<Tensor> parts = new ArrayList<>();
        for (int i = 0; i < array.length(); i++) {
            Tensor element = element(array, i);
            require(
                    !join.stack() || element.hasShapeOf(element(array, 0)),
                    "%s and %s cannot be stacked",
                    element(array, 0),
                    element);
            parts.add(join.stack() ? unsqueezed(element, join.axis()) : element);
        }
        return Kernels.evaluate(
                        new ShapeOps.Concat(Type.axis(join.axis(), parts.get(0).rank())), parts, workspace)
                .get(0);
    }

    private static Tensor unsqueezed(Tensor tensor, int axis) {
        int[] shape = new int[tensor.rank() + 1];
        int at = Type.axis(axis, shape.length);
        Arrays.setAll(shape, i -> i == at ? 1 : tensor.dim(i < at ? i : i - 1));
        return tensor.reshape(shape);
    }
}
