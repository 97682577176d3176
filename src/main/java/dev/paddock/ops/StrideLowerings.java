package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.IndexOps;
import dev.paddock.graph.IndexOps.Combine;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that read or write evenly spaced elements: diagonals and strided views. */
final class StrideLowerings {
    private StrideLowerings() {}

    static void register(Lowerings table) {
        table.add("diagonal x", StrideLowerings::diagonal).legacy("diagonal x=Input");
        table.add("fill_diagonal x", StrideLowerings::fillDiagonal).legacy();
        table.add("fill_diagonal_tensor x y", StrideLowerings::fillDiagonalTensor)
                .legacy();
        table.add("as_strided input", StrideLowerings::asStrided).legacy();
        table.add("tensor_unfold input", StrideLowerings::windows).legacy();
    }

    /** A tensor with two of its axes moved to the end and merged, and where a diagonal lies on that axis. */
    private record Diagonal(List<Integer> order, Value matrices, Value positions) {
        static Diagonal of(Value x, int rowAxis, int columnAxis, int offset) {
            int row = x.axis(rowAxis);
            int column = x.axis(columnAxis);
            require(row != column, "a diagonal needs two different axes");
            int[] order = IntStream.concat(
                            IntStream.range(0, x.rank()).filter(axis -> axis != row && axis != column),
                            IntStream.of(row, column))
                    .toArray();
            Value top = x.builder().scalar(DType.INT64, Math.max(0, -(long) offset));
            int left = Math.max(0, offset);
            Value columns = x.size(column);
            Value length = x.size(row).sub(top).min(columns.sub(left)).max(0);
            Value positions = x.builder()
                    .iota(length)
                    .mul(columns.add(1))
                    .add(columns.mul(top).add(left));
            return new Diagonal(Arrays.stream(order).boxed().toList(), x.transpose(order), positions);
        }

        Value merged() {
            return matrices.merge(order.size() - 2, order.size());
        }
    }

    private static Value diagonal(OpContext op) {
        op.dropLod();
        Diagonal diagonal =
                Diagonal.of(op.input("x"), op.integer("axis1", 0), op.integer("axis2", 1), op.integer("offset", 0));
        return diagonal.merged().gather(-1, diagonal.positions());
    }

    private static Value fillDiagonalTensor(OpContext op) {
        Value x = op.input("x");
        Diagonal diagonal = Diagonal.of(x, op.integer("dim1", 0), op.integer("dim2", 1), op.integer("offset", 0));
        Value updates = op.input("y")
                .reshape(
                        diagonal.matrices().sizes(0, x.rank() - 2),
                        diagonal.positions().size(0));
        Value filled = diagonal.merged()
                .apply(new IndexOps.Scatter(x.rank() - 2, Combine.REPLACE), diagonal.positions(), updates);
        int[] back = IntStream.range(0, x.rank()).map(diagonal.order()::indexOf).toArray();
        return filled.reshape(diagonal.matrices().shape()).transpose(back);
    }

    /** With {@code wrap}, the diagonal of a tall matrix starts again after a row's gap. An offset stays in its row. */
    private static Value fillDiagonal(OpContext op) {
        Value x = op.input("x");
        require(x.rank() >= 2, "%s has no diagonal", x);
        Value width = x.size(1);
        Value step = width.literal(1);
        for (int axis = 1; axis < x.rank(); axis++) {
            step = step.mul(x.size(axis)).add(1);
        }
        Value reach = op.flag("wrap", false) ? x.count() : x.count().min(width.mul(width));
        Value positions =
                op.builder().iota(reach.add(step).sub(1).floorDiv(step)).mul(step);
        int offset = op.integer("offset", 0);
        Value column = positions.mod(width.max(1)).add(offset);
        Value kept = positions
                .add(offset)
                .gather(0, column.ge(0).and(column.lt(width)).apply(new IndexOps.NonZero()));
        Value updates = op.scalar("value", x.dtype(), 0).broadcast(kept.shape());
        return x.flatten()
                .apply(new IndexOps.Scatter(0, Combine.REPLACE), kept, updates)
                .reshape(x.shape());
    }

    /** The strides count elements, but the offset counts bytes. */
    private static Value asStrided(OpContext op) {
        op.dropLod();
        Value x = op.input("input");
        long[] sizes = op.longs("dims");
        long[] strides = op.longs("stride");
        long offset = op.longValue("offset", 0);
        require(sizes.length == strides.length, "it has %s sizes but %s strides", sizes.length, strides.length);
        require(offset % x.dtype().bytes() == 0, "the offset %s is not that of an element", offset);
        Value positions = op.builder().scalar(DType.INT64, offset / x.dtype().bytes());
        for (int axis = 0; axis < sizes.length; axis++) {
            positions =
                    positions.unsqueeze(-1).add(op.builder().iota(sizes[axis]).mul(positions.literal(strides[axis])));
        }
        Indices.checkFromFront(positions, x.count());
        return x.flatten().gather(0, positions);
    }

    /** The windows take the place of the axis, and their elements make a new last one. */
    private static Value windows(OpContext op) {
        op.dropLod();
        Value x = op.input("input");
        int axis = x.axis(op.integer("axis", 0));
        int size = op.integer("size", 1);
        int step = op.integer("step", 1);
        require(size >= 0 && step > 0, "windows cannot have the size %s and the step %s", size, step);
        Value spare = x.size(axis).sub(size);
        spare.ge(0).require("the window is longer than the axis");
        Value starts =
                op.builder().iota(spare.floorDiv(spare.literal(step)).add(1)).mul(step);
        return x.gather(axis, starts.unsqueeze(1).add(op.builder().iota(size))).moveAxis(axis + 1, -1);
    }
}
