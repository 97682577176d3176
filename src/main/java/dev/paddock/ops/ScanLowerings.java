package dev.paddock.ops;

import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Running;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;

/** Running totals and extremes. */
final class ScanLowerings {
    private ScanLowerings() {}

    static void register(Lowerings table) {
        table.add("cumsum x axis", op -> scan(op, Running.SUM, "axis")).legacy();
        table.add("cumprod x", op -> scan(op, Running.PROD, "dim")).legacy();
        table.add("logcumsumexp x", op -> scan(op, Running.LOG_SUM_EXP, "axis")).legacy();
        table.addMany("cummax x -> out indices", op -> extreme(op, true)).legacy();
        table.addMany("cummin x -> out indices", op -> extreme(op, false)).legacy();
    }

    /** Inclusive sums along an axis. */
    static Value cumsum(Value x, int axis) {
        return x.apply(new ReduceOps.Scan(Running.SUM, x.axis(axis), false, false));
    }

    private static Value scan(OpContext op, Running running, String axisName) {
        Value x = op.flag("flatten", false) ? op.input("x").flatten() : op.input("x");
        Value lines = x.padRank(1);
        int axis = lines.axis(op.integer(axisName, -1));
        Value totals =
                lines.apply(new ReduceOps.Scan(running, axis, op.flag("exclusive", false), op.flag("reverse", false)));
        return x.rank() == 0 ? totals.scalar() : totals;
    }

    private static void extreme(OpContext op, boolean largest) {
        Value lines = op.input("x").padRank(1);
        int axis = lines.axis(op.integer("axis", -1));
        Value indices = lines.apply(new ReduceOps.RunningExtreme(axis, largest));
        SortLowerings.setResults(op, SortOps.take(lines, axis, indices), indices.cast(op.dtype("dtype", DType.INT64)));
    }
}
