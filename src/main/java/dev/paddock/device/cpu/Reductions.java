package dev.paddock.device.cpu;

import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.kernel.Call;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.EnumSet;
import java.util.List;

/** Sums, means and maxima. */
final class Reductions {
    /** Rows are folded this many at a time, and then the partial results, which also keeps a long sum accurate. */
    private static final int FAN_IN = 32;

    private Reductions() {}

    static boolean suits(ReduceOps.Reduce op) {
        List<Integer> axes = op.axes();
        return EnumSet.of(Reduction.SUM, Reduction.MEAN, Reduction.MAX).contains(op.reduction())
                && !axes.isEmpty()
                && axes.get(axes.size() - 1) - axes.get(0) == axes.size() - 1;
    }

    /** Over neighbouring axes. */
    static Head reduce(ReduceOps.Reduce op) {
        boolean max = op.reduction() == Reduction.MAX;
        int first = op.axes().get(0);
        int end = first + op.axes().size();
        return (call, out, epilogue) -> {
            Tensor x = call.input(0);
            int outer = x.size(0, first);
            int inner = x.size(end, x.rank());
            int length = x.size(first, end);
            float[] values = x.floats();
            int count = length;
            while (count > 1) {
                // Narrow rows are folded as fewer, wider ones, as long as that divides them evenly.
                int joined = inner < Simd.LANES && count % Simd.LANES == 0 && count > Simd.LANES ? Simd.LANES : 1;
                int parts = Simd.ceilDiv(count / joined, FAN_IN);
                float[] folded =
                        call.blank(DType.FLOAT32, outer, parts, joined * inner).floats();
                fold(call, max, values, outer, count / joined, joined * inner, folded);
                values = folded;
                count = parts * joined;
            }
            float[] result = out.floats();
            for (int i = 0; i < out.size(); i++) {
                result[i] = op.reduction() == Reduction.MEAN ? values[i] / length : values[i];
            }
            epilogue.finish(Scratch.get(), result, 0, result, 0, out.size());
        };
    }

    private static void fold(Call call, boolean max, float[] values, int outer, int count, int inner, float[] folded) {
        int parts = Simd.ceilDiv(count, FAN_IN);
        call.parallel(outer * parts, (long) Math.min(count, FAN_IN) * (inner / 8 + 2), (from, to) -> {
            for (int task = from; task < to; task++) {
                int row = task % parts * FAN_IN;
                Rows.fold(
                        max,
                        values,
                        (task / parts * count + row) * inner,
                        inner,
                        Math.min(FAN_IN, count - row),
                        folded,
                        task * inner,
                        inner);
            }
        });
    }
}
