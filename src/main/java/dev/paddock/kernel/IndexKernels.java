package dev.paddock.kernel;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** Kernels that read or write at indices. */
final class IndexKernels {
    private static final int ELEMENTS_BETWEEN_CHECKS = 1 << 20;

    private IndexKernels() {}

    static void register(Kernels table) {
        table.add(IndexOps.Gather.class, IndexKernels::gather);
        table.add(IndexOps.Scatter.class, IndexKernels::scatter);
        table.add(IndexOps.GatherElements.class, IndexKernels::gatherElements);
        table.add(IndexOps.ScatterElements.class, IndexKernels::scatterElements);
        table.add(IndexOps.NonZero.class, (op, call) -> nonZero(call));
        table.add(IndexOps.Runs.class, (op, call) -> runs(call));
        table.add(IndexOps.Backtrace.class, (op, call) -> backtrace(call));
    }

    /** The indices, checked and counted from the front. */
    private static int[] positions(Call call, int axis) {
        Tensor indices = call.input(1);
        int size = call.input(0).dim(axis);
        int[] positions = (int[]) call.host().take(int.class, indices.size());
        for (int i = 0; i < indices.size(); i++) {
            long index = indices.getLong(i);
            if (index < -size || index >= size) {
                throw new OperandException("the index %s is out of range for a size of %s", index, size);
            }
            positions[i] = (int) (index < 0 ? index + size : index);
        }
        return positions;
    }

    private static void gather(IndexOps.Gather op, Call call) {
        Tensor x = call.input(0);
        int[] positions = positions(call, op.axis());
        Tensor out = call.blankOutput();
        int count = call.input(1).size();
        int size = x.dim(op.axis());
        int inner = x.size(op.axis() + 1, x.rank());
        if (inner == 1) {
            call.parallel(out.size() / count, 2L * count, (from, to) -> {
                for (int row = from; row < to; row++) {
                    pick(x.array(), row * size, positions, out.array(), row * count, count);
                }
            });
            return;
        }
        call.parallel(out.size() / inner, inner / 4 + 8, (from, to) -> {
            for (int row = from; row < to; row++) {
                System.arraycopy(
                        x.array(),
                        (row / count * size + positions[row % count]) * inner,
                        out.array(),
                        row * inner,
                        inner);
            }
        });
    }

    /** Copies single elements, for which a block copy each would be slow. */
    private static void pick(Object source, int base, int[] offsets, Object target, int write, int count) {
        if (source instanceof float[] from && target instanceof float[] to) {
            for (int i = 0; i < count; i++) {
                to[write + i] = from[base + offsets[i]];
            }
        } else if (source instanceof long[] from && target instanceof long[] to) {
            for (int i = 0; i < count; i++) {
                to[write + i] = from[base + offsets[i]];
            }
        } else {
            for (int i = 0; i < count; i++) {
                System.arraycopy(source, base + offsets[i], target, write + i, 1);
            }
        }
    }

    private static void scatter(IndexOps.Scatter op, Call call) {
        int[] positions = positions(call, op.axis());
        Tensor out = call.outputOverInput();
        Tensor updates = call.input(2);
        int count = call.input(1).size();
        int size = out.dim(op.axis());
        int inner = out.size(op.axis() + 1, out.rank());
        Writer writer = writer(op.combine(), updates, out);
        for (int row = 0; row < updates.size() / inner; row++) {
            checkDeadlineAt(call, row, inner);
            writer.write(row * inner, (row / count * size + positions[row % count]) * inner, inner);
        }
    }

    /** The flat offset in the first input of the element that each index names. */
    private static int[] offsets(Call call, int axis) {
        int[] offsets = positions(call, axis);
        int[] shape = call.input(1).shape();
        int[] strides = Strided.strides(call.input(0).shape());
        int indexStride = strides[axis];
        strides[axis] = 0;
        int[] place = new int[shape.length];
        int base = 0;
        for (int i = 0; i < call.input(1).size(); i++) {
            offsets[i] = base + offsets[i] * indexStride;
            for (int d = shape.length - 1; d >= 0; d--) {
                base += strides[d];
                if (++place[d] < shape[d]) {
                    break;
                }
                base -= strides[d] * shape[d];
                place[d] = 0;
            }
        }
        return offsets;
    }

    private static void gatherElements(IndexOps.GatherElements op, Call call) {
        int[] offsets = offsets(call, op.axis());
        Tensor out = call.blankOutput();
        pick(call.input(0).array(), 0, offsets, out.array(), 0, out.size());
    }

    private static void scatterElements(IndexOps.ScatterElements op, Call call) {
        int[] offsets = offsets(call, op.axis());
        Writer writer = writer(op.combine(), call.input(2), call.outputOverInput());
        for (int i = 0; i < call.input(2).size(); i++) {
            checkDeadlineAt(call, i, 1);
            writer.write(i, offsets[i], 1);
        }
    }

    private static void checkDeadlineAt(Call call, int row, int width) {
        if (row * width % ELEMENTS_BETWEEN_CHECKS < width) {
            call.host().checkDeadline();
        }
    }

    private interface Writer {
        void write(int from, int to, int count);
    }

    private static Writer writer(IndexOps.Combine combine, Tensor updates, Tensor out) {
        if (combine == IndexOps.Combine.REPLACE) {
            return (from, to, count) -> System.arraycopy(updates.array(), from, out.array(), to, count);
        }
        if (combine == IndexOps.Combine.ADD && out.dtype() == DType.FLOAT32) {
            float[] terms = updates.floats();
            float[] sums = out.floats();
            return (from, to, count) -> {
                for (int i = 0; i < count; i++) {
                    sums[to + i] += terms[from + i];
                }
            };
        }
        BinaryFn fn = BinaryFn.valueOf(combine.name());
        DoubleBinaryOperator onFloats = ScalarMath.onFloats(fn);
        LongBinaryOperator onIntegers = ScalarMath.onIntegers(fn);
        return (from, to, count) -> {
            for (int i = 0; i < count; i++) {
                if (out.dtype().isFloat()) {
                    out.setDouble(to + i, onFloats.applyAsDouble(out.getDouble(to + i), updates.getDouble(from + i)));
                } else {
                    out.setLong(to + i, onIntegers.applyAsLong(out.getLong(to + i), updates.getLong(from + i)));
                }
            }
        };
    }

    private static void runs(Call call) {
        Tensor counts = call.input(0);
        long total = 0;
        for (int i = 0; i < counts.size(); i++) {
            long count = counts.getLong(i);
            if (count < 0 || count > Tensor.MAX_SIZE - total) {
                throw new OperandException("an element cannot be repeated %s times", count);
            }
            total += count;
        }
        long[] positions = call.output(0, (int) total).longs();
        int next = 0;
        for (int i = 0; i < counts.size(); i++) {
            int end = next + (int) counts.getLong(i);
            Arrays.fill(positions, next, end, i);
            next = end;
        }
    }

    private static void backtrace(Call call) {
        Tensor ids = call.input(0);
        Tensor parents = call.input(1);
        Tensor out = call.blankOutput();
        int beams = ids.dim(2);
        int width = ids.size(1, 3);
        call.parallel(width, 8L * ids.dim(0), (from, to) -> {
            for (int column = from; column < to; column++) {
                long beam = column % beams;
                for (int step = ids.dim(0) - 1; step >= 0; step--) {
                    if (beam < 0 || beam >= beams) {
                        throw new OperandException("the parent %s is out of range for %s beams", beam, beams);
                    }
                    int source = step * width + column - column % beams + (int) beam;
                    out.setLong(step * width + column, ids.getLong(source));
                    beam = parents.getLong(source);
                }
            }
        });
    }

    private static void nonZero(Call call) {
        Tensor x = call.input(0);
        long[] found = call.blank(DType.INT64, x.size()).longs();
        int count = 0;
        for (int i = 0; i < x.size(); i++) {
            if (x.getDouble(i) != 0) {
                found[count++] = i;
            }
        }
        call.setOutput(0, Tensor.wrap(DType.INT64, found, count));
    }
}
