package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.Dim;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that tell or change a shape, and leave the elements in their order. */
final class ShapeLowerings {
    private ShapeLowerings() {}

    static void register(Lowerings table) {
        table.add("shape input", op -> measured(op, "input").shape().cast(DType.INT32))
                .legacy();
        table.add("shape64 input", op -> measured(op, "input").shape());
        table.add("numel x", op -> measured(op, "x").count()).legacy("size x=Input");
        table.add("is_empty x", op -> measured(op, "x").count().eq(0)).legacy();
        table.add("reshape x shape", ShapeLowerings::reshape)
                .legacy("reshape2 shape=ShapeTensor|Shape", "reshape shape=ShapeTensor|Shape");
        table.add("view_shape input", op -> op.input("input").apply(new ShapeOps.Reshape(true), op.vector("dims")))
                .legacy();
        table.add("flatten x", ShapeLowerings::flatten).legacy("flatten_contiguous_range");
        table.old("flatten2 x", ShapeLowerings::toMatrix).legacy("flatten2", "flatten");
        table.add("squeeze x axis", ShapeLowerings::squeeze).legacy("squeeze2 axis=axes", "squeeze axis=axes");
        table.add("unsqueeze x axis", ShapeLowerings::unsqueeze)
                .legacy(
                        "unsqueeze2 axis=AxesTensorList|AxesTensor|axes",
                        "unsqueeze axis=AxesTensorList|AxesTensor|axes");
    }

    private static Value measured(OpContext op, String name) {
        op.dropLod();
        return op.input(name);
    }

    /** Sequences outlast a reshape that may have kept the rows. */
    private static Value reshape(OpContext op) {
        Value result = op.input("x").apply(new ShapeOps.Reshape(true, op.isBeforePaddle3()), op.vector("shape"));
        Type x = op.input("x").type();
        if (result.rank() == 0
                || (x.hasRank()
                        && (x.rank() == 0 || x.dim(0).contradicts(result.type().dim(0))))) {
            op.dropLod();
        }
        return result;
    }

    private static Value flatten(OpContext op) {
        Value x = op.input("x");
        if (x.rank() == 0) {
            return x.flatten();
        }
        int first = x.axis(op.integer("start_axis", 1));
        int last = x.axis(op.integer("stop_axis", 1));
        require(first <= last, "the start axis %s is after the stop axis %s", first, last);
        return x.merge(first, last + 1);
    }

    private static Value toMatrix(OpContext op) {
        Value x = op.input("x");
        int axis = op.integer("axis", 1);
        require(axis >= 0 && axis <= x.rank(), "axis %s is out of range for rank %s", axis, x.rank());
        return x.merge(axis, x.rank()).merge(0, axis);
    }

    /** An axis whose size is not 1 stays, so the rank may differ from run to run. */
    private static Value squeeze(OpContext op) {
        Value x = op.input("x");
        int[] asked = op.ints("axis");
        if (x.rank() == 0) {
            Arrays.stream(asked).forEach(axis -> Type.axis(axis, 1));
            return x;
        }
        List<Integer> axes = (asked.length == 0
                        ? IntStream.range(0, x.rank())
                        : Arrays.stream(asked).map(x::axis))
                .filter(axis -> !x.type().dim(axis).contradicts(Dim.ONE))
                .boxed()
                .toList();
        return axes.stream().allMatch(axis -> x.type().dim(axis).is(1))
                ? x.squeeze(axes.stream().mapToInt(Integer::intValue).toArray())
                : x.apply(new ShapeOps.DropOnes(axes));
    }

    private static Value unsqueeze(OpContext op) {
        Value x = op.input("x");
        for (int axis : op.ints("axis")) {
            x = x.unsqueeze(axis);
        }
        return x;
    }
}
