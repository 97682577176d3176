package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;

/** Distinct elements, or distinct slices along an axis. */
final class UniqueLowerings {
    /**
     * @param firsts where each group first occurs
     * @param inverse the group of each item
     */
    private record Groups(Value firsts, Value inverse, Value counts) {
        Groups byFirstOccurrence() {
            Value order = SortOps.argSort(firsts, 0, false);
            return new Groups(
                    firsts.gather(0, order),
                    SortOps.argSort(order, 0, false).gather(0, inverse),
                    counts.gather(0, order));
        }
    }

    private UniqueLowerings() {}

    static void register(Lowerings table) {
        table.addMany("unique x -> out indices inverse counts", op -> unique(op, false))
                .legacy("unique inverse=Index", "unique_with_counts inverse=Index counts=Count");
        table.addMany("unique_consecutive x -> out inverse counts", op -> unique(op, true))
                .legacy("unique_consecutive inverse=Index");
    }

    private static void unique(OpContext op, boolean consecutive) {
        boolean flat = op.ints("axis").length == 0;
        Value x = flat ? op.input("x").flatten() : op.input("x").padRank(1);
        int axis = flat ? 0 : op.ints("axis")[0];
        Value rows = x.moveAxis(axis, 0).merge(1, x.rank());
        Value order = consecutive
                ? op.builder().iota(rows.size(0))
                : flat ? SortOps.argSort(x, 0, false) : rows.apply(new SortOps.SortRows());
        Groups groups = runs(rows, order);
        if (!consecutive && !op.flag("is_sorted", op.dialect().isPir())) {
            groups = groups.byFirstOccurrence();
        }
        DType dtype = op.dtype("dtype", DType.INT64);
        op.dropLod();
        op.result("out", x.gather(axis, groups.firsts()));
        op.result("indices", groups.firsts().cast(dtype));
        op.result("inverse", groups.inverse().cast(dtype));
        op.result("counts", groups.counts().cast(dtype));
    }

    /** The runs of equal rows, when they are taken in this order. */
    private static Groups runs(Value rows, Value order) {
        Builder builder = rows.builder();
        Value count = rows.size(0);
        Value ordered = rows.gather(0, order);
        Value changes = ordered.slice(0, 1, count).ne(ordered.slice(0, 0, -1)).reduce(Reduction.MAX, 1);
        Value opens = builder.vector(1, changes).slice(0, 0, count);
        Value starts = opens.apply(new IndexOps.NonZero());
        Value ends = builder.concat(List.of(starts, count.flatten()), 0).slice(0, 1, Integer.MAX_VALUE);
        Value group = ScanLowerings.cumsum(opens, 0).sub(1);
        return new Groups(
                order.gather(0, starts),
                order.apply(new IndexOps.Scatter(0, IndexOps.Combine.REPLACE), order, group),
                ends.sub(starts));
    }
}
