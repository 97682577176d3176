package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Domain;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Reductions and norms. */
final class ReduceLowerings {
    private ReduceLowerings() {}

    static void register(Lowerings table) {
        table.add("sum x axis", op -> sum(op, op.input("x")))
                .legacy("reduce_sum axis=dim keepdim=keep_dim dtype=out_dtype");
        table.add(
                "nansum x axis",
                op -> sum(
                        op,
                        ArithmeticLowerings.unlessNan(
                                op.input("x"), op.input("x").literal(0))));
        reduction(table, "mean", (x, axes) -> x.reduce(x.dtype() == DType.BOOL ? Reduction.MAX : Reduction.MEAN, axes));
        reduction(table, "prod", (x, axes) -> x.reduce(Reduction.PROD, axes));
        reduction(table, "max", (x, axes) -> x.reduce(Reduction.MAX, axes));
        reduction(table, "min", (x, axes) -> x.reduce(Reduction.MIN, axes));
        reduction(table, "amax", (x, axes) -> x.reduce(Reduction.MAX, axes));
        reduction(table, "amin", (x, axes) -> x.reduce(Reduction.MIN, axes));
        reduction(table, "any", (x, axes) -> x.cast(DType.BOOL).reduce(Reduction.MAX, axes));
        reduction(table, "all", (x, axes) -> x.cast(DType.BOOL).reduce(Reduction.MIN, axes));
        table.add("mean_all x", op -> op.input("x").reduceAll(Reduction.MEAN)).legacy("mean");
        table.add("logsumexp x", op -> over(op, op.input("x"), ReduceLowerings::logSumExp))
                .legacy("logsumexp axis=axis|dim keepdim=keepdim|keep_dim");
        table.add("reduce_as x target", ReduceLowerings::reduceAs).legacy();
        table.add("argmax x axis", op -> argExtreme(op, true)).legacy("arg_max");
        table.add("argmin x axis", op -> argExtreme(op, false)).legacy("arg_min");

        table.add("p_norm x", op -> over(op, op.input("x"), (x, axes) -> norm(x, op.number("porder", 2), axes)))
                .legacy();
        table.add("frobenius_norm x axis", op -> over(op, op.input("x"), (x, axes) -> norm(x, 2, axes)))
                .legacy("frobenius_norm axis=dim");
        table.add(
                        "dist x y",
                        op -> norm(op.input("x").sub(op.input("y")).flatten(), op.number("p", 2), 0)
                                .scalar())
                .legacy();
        table.add("l1_norm x", op -> op.input("x").abs().reduceAll(Reduction.SUM))
                .legacy();
        table.add(
                        "squared_l2_norm x",
                        op -> op.input("x")
                                .mul(op.input("x"))
                                .reduceAll(Reduction.SUM)
                                .flatten())
                .legacy();
        table.add("clip_by_norm x", op -> limitNorm(op, 2, allAxes(op.input("x"))))
                .legacy();
        table.add("renorm x", ReduceLowerings::renorm).legacy();
        table.addMany("norm x -> out norm", ReduceLowerings::normalize).legacy();
    }

    private static void reduction(Lowerings table, String name, BiFunction<Value, int[], Value> formula) {
        table.add(name + " x axis", op -> over(op, op.input("x"), formula))
                .legacy("reduce_" + name + " axis=dim keepdim=keep_dim");
    }

    static Value reduce(OpContext op, Value x, Reduction reduction) {
        return over(op, x, (operand, axes) -> operand.reduce(reduction, axes));
    }

    /** Applies a formula that keeps its axes to those that the operator names. */
    static Value over(OpContext op, Value x, BiFunction<Value, int[], Value> formula) {
        int[] axes = axes(op, x);
        Value kept = formula.apply(x, axes);
        return op.flag("keepdim", false) || op.flag("keep_dim", false) ? kept : kept.squeeze(axes);
    }

    /** No axes mean all of them. */
    static int[] axes(OpContext op, Value x) {
        int[] axes = op.ints("axis");
        return axes.length == 0 || x.rank() == 0 || op.flag("reduce_all", false) || op.flag("asvector", false)
                ? allAxes(x)
                : axes;
    }

    private static int[] allAxes(Value x) {
        return IntStream.range(0, x.rank()).toArray();
    }

    private static Value sum(OpContext op, Value x) {
        return reduce(op, x.cast(op.dtype("dtype", sumType(x))), Reduction.SUM);
    }

    private static DType sumType(Value x) {
        return x.dtype() == DType.BOOL || x.dtype() == DType.INT32 ? DType.INT64 : x.dtype();
    }

    /** Keeps the axes, with size 1. */
    static Value logSumExp(Value x, int... axes) {
        Domain.FLOAT.check(x.type(), "the operand");
        Value wide = DTypes.widened(x);
        Value peak = extremeOrZero(wide, Reduction.MAX, axes);
        Value shift = LogicLowerings.isFinite(peak).select(peak, peak.literal(0));
        return wide.sub(shift)
                .exp()
                .reduce(Reduction.SUM, axes)
                .log()
                .add(shift)
                .cast(x.dtype());
    }

    private static Value extremeOrZero(Value x, Reduction extreme, int[] axes) {
        Value filled = x;
        for (int axis : axes) {
            filled = neverEmpty(filled, axis, 0);
        }
        return filled.reduce(extreme, axes);
    }

    /** Gives the axis one element if it has none. */
    static Value neverEmpty(Value x, int axis, double filler) {
        int at = x.axis(axis);
        if (x.type().dim(at).isKnown() && x.dim(at) > 0) {
            return x;
        }
        Value missing = x.size(at).eq(0).cast(DType.INT64);
        return x.builder()
                .concat(
                        List.of(x, x.literal(filler).broadcast(x.sizes(0, at), missing, x.sizes(at + 1, x.rank()))),
                        at);
    }

    private static Value reduceAs(OpContext op) {
        Value x = op.input("x");
        Value target = op.input("target");
        OperandException.require(target.rank() <= x.rank(), "%s cannot be summed to the shape of %s", x, target);
        Value padded = target.padRank(x.rank());
        int[] axes = IntStream.range(0, x.rank())
                .filter(axis -> !padded.type().dim(axis).equals(x.type().dim(axis)) && padded.dim(axis) == 1)
                .toArray();
        return x.cast(sumType(x)).reduce(Reduction.SUM, axes).reshape(target.shape());
    }

    /** Keeps the axes, with size 1. */
    static Value norm(Value x, double order, int... axes) {
        Domain.FLOAT.check(x.type(), "the operand");
        if (order == 0) {
            return x.ne(0).cast(x.dtype()).reduce(Reduction.SUM, axes);
        } else if (order == 1) {
            return x.abs().reduce(Reduction.SUM, axes);
        } else if (Double.isInfinite(order)) {
            return extremeOrZero(x.abs(), order > 0 ? Reduction.MAX : Reduction.MIN, axes);
        }
        Value wide = DTypes.widened(x);
        Value norm = order == 2
                ? wide.mul(wide).reduce(Reduction.SUM, axes).sqrt()
                : wide.abs()
                        .map(BinaryFn.POW, wide.literal(order))
                        .reduce(Reduction.SUM, axes)
                        .map(BinaryFn.POW, wide.literal(1 / order));
        return norm.cast(x.dtype());
    }

    private static Value renorm(OpContext op) {
        Value x = op.input("x");
        int kept = x.axis(op.integer("axis", -1));
        return limitNorm(
                op,
                op.number("p", 2),
                Arrays.stream(allAxes(x)).filter(axis -> axis != kept).toArray());
    }

    private static Value limitNorm(OpContext op, double order, int[] axes) {
        Value x = op.input("x");
        Value norm = norm(x, order, axes);
        Value limit = op.scalar("max_norm", x.dtype(), 1);
        return x.mul(norm.gt(limit).select(limit.div(norm), x.literal(1)));
    }

    private static void normalize(OpContext op) {
        Value x = op.input("x");
        Value norm = x.mul(x)
                .reduce(Reduction.SUM, op.integer("axis", 1))
                .add(op.number("epsilon", 1e-10))
                .sqrt();
        op.result("out", x.div(norm));
        op.result("norm", norm);
    }

    private static Value argExtreme(OpContext op, boolean largest) {
        Value x = op.input("x");
        boolean whole = op.flag("flatten", false) || x.rank() == 0;
        int axis = whole ? 0 : x.axis(op.integer("axis", -1));
        Value index = (whole ? x.flatten() : x).apply(new ReduceOps.ArgExtreme(axis, largest));
        if (!op.flag("keepdims", false)) {
            index = index.squeeze(axis);
        } else if (op.flag("flatten", false)) {
            index = index.scalar().padRank(x.rank());
        }
        return index.cast(op.dtype("dtype", DType.INT64));
    }
}
