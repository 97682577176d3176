package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.stream.IntStream;

/** Reductions. */
final class ReduceLowerings {
    private ReduceLowerings() {}

    static void register(Lowerings table) {
        table.add("sum x axis", ReduceLowerings::sum).legacy("reduce_sum axis=dim keepdim=keep_dim dtype=out_dtype");
        reduction(table, "mean", Reduction.MEAN);
        reduction(table, "max", Reduction.MAX);
        reduction(table, "min", Reduction.MIN);
        table.add("p_norm x", ReduceLowerings::norm).legacy();
        table.add("argmax x axis", op -> argExtreme(op, true)).legacy("arg_max");
        table.add("argmin x axis", op -> argExtreme(op, false)).legacy("arg_min");
    }

    private static void reduction(Lowerings table, String name, Reduction reduction) {
        table.add(name + " x axis", op -> reduce(op, op.input("x"), reduction)).legacy("reduce_" + name + " axis=dim keepdim=keep_dim");
    }

    /** No axes mean all of them. */
    static Value reduce(OpContext op, Value x, Reduction reduction) {
        int[] axes = op.ints("axis");
        if (axes.length == 0 || x.rank() == 0 || op.flag("reduce_all", false) || op.flag("asvector", false)) {
            axes = IntStream.range(0, x.rank()).toArray();
        }
        Value kept = x.reduce(reduction, axes);
        return op.flag("keepdim", false) ? kept : kept.squeeze(axes);
    }

    private static Value sum(OpContext op) {
        Value x = op.input("x");
        DType natural = x.dtype() == DType.BOOL || x.dtype() == DType.INT32 ? DType.INT64 : x.dtype();
        return reduce(op, x.cast(op.dtype("dtype", natural)), Reduction.SUM);
    }

    private static Value norm(OpContext op) {
        Value x = op.input("x");
        double order = op.number("porder", 2);
        if (order == 0) {
            return reduce(op, x.ne(0).cast(x.dtype()), Reduction.SUM);
        } else if (Double.isInfinite(order)) {
            return reduce(op, x.abs(), order > 0 ? Reduction.MAX : Reduction.MIN);
        }
        Value wide = DTypes.widened(x);
        Value norm = order == 2
                ? reduce(op, wide.mul(wide), Reduction.SUM).sqrt()
                : reduce(op, wide.abs().map(BinaryFn.POW, wide.literal(order)), Reduction.SUM).map(BinaryFn.POW, wide.literal(1 / order));
        return norm.cast(x.dtype());
    }

    private static Value argExtreme(OpContext op, boolean largest) {
        Value x = op.input("x");
        boolean whole = op.flag("flatten", false) || x.rank() == 0;
        int axis = whole ? 0 : x.axis(op.integer("axis", -1));
        Value index = (whole ? x.flatten() : x).apply(new ReduceOps.ArgExtreme(axis, largest));
        if (!op.flag("keepdims", false)) {
            index = index.squeeze(axis);
        } else if (whole) {
            index = index.scalar().padRank(x.rank());
        }
        return index.cast(op.dtype("dtype", DType.INT64));
    }
}
