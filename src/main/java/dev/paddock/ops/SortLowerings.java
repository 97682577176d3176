package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;

/** Sorting and searching. */
final class SortLowerings {
    private SortLowerings() {}

    static void register(Lowerings table) {
        table.addMany("argsort x -> out indices", SortLowerings::sort).legacy();
        table.addMany("topk x k -> out indices", SortLowerings::top).legacy("top_k_v2");
        table.addMany("topk_v1 x k -> out indices", SortLowerings::top).legacy("top_k");
        table.addMany("kthvalue x -> out indices", SortLowerings::kth).legacy();
        table.addMany("mode x -> out indices", SortLowerings::mode).legacy();
        table.addMany("max_with_index x dim -> out indices", op -> extreme(op, true));
        table.addMany("min_with_index x dim -> out indices", op -> extreme(op, false));
        table.add("searchsorted sorted_sequence values", SortLowerings::search).legacy();
    }

    /** Sets the two results. A scalar operand was given an axis to work on, which they lose again. */
    static void setResults(OpContext op, Value values, Value indices) {
        boolean scalar = op.input("x").rank() == 0;
        op.result("out", scalar ? values.scalar() : values);
        op.result("indices", scalar ? indices.scalar() : indices);
    }

    private static void sort(OpContext op) {
        Value x = op.input("x").padRank(1);
        int axis = op.integer("axis", -1);
        Value order = SortOps.argSort(x, axis, op.flag("descending", false));
        setResults(op, SortOps.take(x, axis, order), order);
    }

    /** Unsorted results may come in any order, so they come sorted too. */
    private static void top(OpContext op) {
        Value x = op.input("x").padRank(1);
        int axis = op.integer("axis", -1);
        Value order = SortOps.topIndices(x, axis, op.scalar("k", DType.INT64, 1), op.flag("largest", true));
        setResults(op, SortOps.take(x, axis, order), order);
    }

    private static void kth(OpContext op) {
        Value x = op.input("x").padRank(1);
        int axis = op.integer("axis", -1);
        long k = op.longValue("k", 1);
        OperandException.require(k > 0, "k is %s, but counts from 1", k);
        pick(
                op,
                x,
                axis,
                SortOps.topIndices(x, axis, op.builder().scalar(DType.INT64, k), false)
                        .slice(axis, k - 1, k));
    }

    /** The last occurrence of the smallest of the commonest values. */
    private static void mode(OpContext op) {
        Value x = op.input("x").padRank(1);
        int axis = op.integer("axis", -1);
        Value rows = x.moveAxis(axis, -1);
        Value order = SortOps.argSort(rows, -1, false);
        Value sorted = SortOps.take(rows, -1, order);
        Value repeats = op.builder().iota(rows.size(-1)).sub(sorted.apply(new SortOps.SearchSorted(false), sorted));
        Value best =
                repeats.mul(sorted.eq(sorted).cast(DType.INT64)).apply(new ReduceOps.ArgExtreme(rows.axis(-1), true));
        pick(op, x, axis, SortOps.take(order, -1, best).moveAxis(-1, axis));
    }

    private static void extreme(OpContext op, boolean largest) {
        if (op.flag("flatten", false)) {
            throw op.unsupported("with flatten = true");
        }
        Value x = op.input("x").padRank(1);
        int axis = x.axis(op.integer("dim", -1));
        pick(op, x, axis, x.apply(new ReduceOps.ArgExtreme(axis, largest)));
    }

    /** Sets the results to one element of each line, and its index. */
    private static void pick(OpContext op, Value x, int axis, Value index) {
        Value value = SortOps.take(x, axis, index);
        boolean keep = op.flag("keepdim", false);
        setResults(op, keep ? value : value.squeeze(axis), keep ? index : index.squeeze(axis));
    }

    private static Value search(OpContext op) {
        Value sorted = op.input("sorted_sequence");
        Value values = op.input("values");
        DType common = ArithmeticLowerings.promoted(sorted, values);
        return sorted.cast(common)
                .apply(new SortOps.SearchSorted(op.flag("right", false)), values.cast(common))
                .cast(op.flag("out_int32", false) ? DType.INT32 : DType.INT64);
    }
}
