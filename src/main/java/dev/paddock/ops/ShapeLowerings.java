package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Operators that reshape, reorder and join. */
final class ShapeLowerings {
    private ShapeLowerings() {}

    static void register(Lowerings table) {
        table.add("shape input", op -> op.input("input").shape().cast(DType.INT32)).legacy();
        table.add("shape64 input", op -> op.input("input").shape());
        table.add("reshape x shape", op -> op.input("x").apply(new ShapeOps.Reshape(true), op.vector("shape")))
                .legacy("reshape2 shape=ShapeTensor|Shape", "reshape shape=ShapeTensor|Shape");
        table.add("flatten x", ShapeLowerings::flatten).legacy("flatten_contiguous_range");
        table.add("squeeze x axis", ShapeLowerings::squeeze).legacy("squeeze2 axis=axes", "squeeze axis=axes");
        table.add("unsqueeze x axis", ShapeLowerings::unsqueeze)
                .legacy("unsqueeze2 axis=AxesTensorList|AxesTensor|axes", "unsqueeze axis=AxesTensorList|AxesTensor|axes");
        table.add("transpose x", op -> op.input("x").transpose(op.ints("perm"))).legacy("transpose2 perm=axis", "transpose perm=axis");
        table.add("concat x axis", op -> op.builder().concat(op.inputs("x"), op.integer("axis", 0))).legacy("concat axis=AxisTensor");
        table.add("stack x", op -> op.builder().stack(op.inputs("x"), op.integer("axis", 0))).legacy("stack out=Y");
    }

    private static Value flatten(OpContext op) {
        Value x = op.input("x");
        if (x.rank() == 0) {
            return x.flatten();
        }
        int first = x.axis(op.integer("start_axis", 1));
        int last = x.axis(op.integer("stop_axis", 1));
        OperandException.require(first <= last, "the start axis %s is after the stop axis %s", first, last);
        return x.merge(first, last + 1);
    }

    /** An axis whose size is not 1 stays, so the rank may differ from run to run. */
    private static Value squeeze(OpContext op) {
        Value x = op.input("x");
        int[] axes = op.ints("axis");
        IntStream asked = axes.length == 0 || x.rank() == 0 ? IntStream.range(0, x.rank()) : Arrays.stream(axes);
        return x.squeeze(asked.filter(axis -> x.dim(axis) == 1).toArray());
    }

    private static Value unsqueeze(OpContext op) {
        Value x = op.input("x");
        for (int axis : op.ints("axis")) {
            x = x.unsqueeze(axis);
        }
        return x;
    }
}
