package dev.paddock.kernel;

import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.tensor.Tensor;
import java.util.function.IntUnaryOperator;

/** Kernels that rearrange elements. */
final class ShapeKernels {
    private ShapeKernels() {}

    static void register(Kernels table) {
        table.add(ShapeOps.Reshape.class, (op, call) -> view(call));
        table.add(ShapeOps.Regroup.class, (op, call) -> view(call));
        table.add(ShapeOps.Squeeze.class, (op, call) -> view(call));
        table.add(ShapeOps.DropOnes.class, (op, call) -> view(call));
        table.add(ShapeOps.AssumeRank.class, (op, call) -> view(call));
        table.add(ShapeOps.ShapeOf.class, (op, call) -> count(call, call.input(0)::dim));
        table.add(ShapeOps.Iota.class, (op, call) -> count(call, i -> i));
        table.add(
                ShapeOps.Broadcast.class,
                (op, call) -> call.setOutput(
                        0,
                        Strided.broadcast(
                                call, call.input(0), call.outputType(0).shape())));
        table.add(ShapeOps.Transpose.class, ShapeKernels::transpose);
        table.add(ShapeOps.Concat.class, ShapeKernels::concat);
        table.add(ShapeOps.Slice.class, ShapeKernels::slice);
        table.add(ShapeOps.SliceUpdate.class, ShapeKernels::sliceUpdate);
        table.add(ShapeOps.Pad.class, (op, call) -> pad(call));
    }

    private static void view(Call call) {
        call.setOutput(0, call.input(0).reshape(call.outputType(0).shape()));
    }

    private static void count(Call call, IntUnaryOperator element) {
        Tensor out = call.blankOutput();
        for (int i = 0; i < out.size(); i++) {
            out.longs()[i] = element.applyAsInt(i);
        }
    }

    private static void transpose(ShapeOps.Transpose op, Call call) {
        Tensor x = call.input(0);
        int[] dense = Strided.strides(x.shape());
        int[] strides = new int[x.rank()];
        boolean moves = false;
        int previous = -1;
        for (int axis = 0; axis < strides.length; axis++) {
            int source = op.order().get(axis);
            strides[axis] = dense[source];
            if (x.dim(source) > 1) {
                moves |= source < previous;
                previous = source;
            }
        }
        int[] shape = call.outputType(0).shape();
        call.setOutput(0, moves ? Strided.gather(call, x, 0, strides, shape) : x.reshape(shape));
    }

    private static void concat(ShapeOps.Concat op, Call call) {
        Tensor out = call.blankOutput();
        int rows = out.size(0, op.axis());
        int width = out.size() / rows;
        Tensor[] parts = call.inputs().toArray(new Tensor[0]);
        call.parallel(rows, width / 4 + 8L * parts.length, (from, to) -> {
            int write = from * width;
            for (int row = from; row < to; row++) {
                for (Tensor part : parts) {
                    int length = part.size() / rows;
                    System.arraycopy(part.array(), row * length, out.array(), write, length);
                    write += length;
                }
            }
        });
    }

    /** Multiplies {@code strides} by the slice's steps, and returns the offset of its first element. */
    private static int locate(ShapeOps.Slice op, Tensor x, Tensor starts, int[] strides) {
        int offset = 0;
        for (int i = 0; i < op.axes().size(); i++) {
            int axis = op.axes().get(i);
            long step = op.steps().get(i);
            offset += (int) ShapeOps.Slice.clamp(starts.getLong(i), step, x.dim(axis)) * strides[axis];
            strides[axis] *= (int) step; // A step that overflows is only ever taken zero times.
        }
        return offset;
    }

    private static void slice(ShapeOps.Slice op, Call call) {
        Tensor x = call.input(0);
        int[] strides = Strided.strides(x.shape());
        int offset = locate(op, x, call.input(1), strides);
        call.setOutput(
                0, Strided.gather(call, x, offset, strides, call.outputType(0).shape()));
    }

    private static void sliceUpdate(ShapeOps.SliceUpdate op, Call call) {
        int[] shape = op.slice()
                .inferOne(call.inputs().stream().map(Type::of).toList())
                .shape();
        Tensor out = call.outputOverInput();
        int[] strides = Strided.strides(out.shape());
        int offset = locate(op.slice(), out, call.input(1), strides);
        Tensor update = call.input(3);
        Strided.copy(
                call.host(), shape, update, 0, Strided.broadcastStrides(update, shape.length), out, offset, strides);
    }

    private static void pad(Call call) {
        Tensor x = call.input(0);
        Tensor out = call.blankOutput();
        System.arraycopy(call.input(3).array(), 0, out.array(), 0, 1);
        Elements.repeat(out.array(), 0, 1, out.size());
        int[] strides = Strided.strides(out.shape());
        int offset = 0;
        for (int axis = 0; axis < strides.length; axis++) {
            offset += (int) call.input(1).getLong(axis) * strides[axis];
        }
        Strided.copy(call.host(), x.shape(), x, 0, Strided.strides(x.shape()), out, offset, strides);
    }
}
