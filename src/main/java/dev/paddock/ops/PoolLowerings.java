package dev.paddock.ops;

import dev.paddock.graph.Dim;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.RandomOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.SamplingOps;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Pooling, and its inverse. */
final class PoolLowerings {
    private PoolLowerings() {}

    static void register(Lowerings table) {
        for (int rank : List.of(2, 3)) {
            String pool = "pool" + rank + "d";
            table.add(pool + " x kernel_size", op -> pool(op, rank)).legacy(pool + " kernel_size=ksize");
            table.addMany("max_" + pool + "_with_index x -> out mask", op -> withIndex(op, rank))
                    .legacy("max_" + pool + "_with_index kernel_size=ksize");
            table.addMany("fractional_max_" + pool + " x -> out mask", op -> fractional(op, rank))
                    .legacy();
        }
        table.add("lp_pool2d x kernel_size", PoolLowerings::norm).legacy("lp_pool2d kernel_size=ksize");
        table.add("unpool x indices output_size", op -> unpool(op, 2)).legacy();
        table.add("unpool3d x indices", op -> unpool(op, 3)).legacy();
    }

    private static Value pool(OpContext op, int rank) {
        boolean max = op.choice("pooling_type", "max", "avg").equals("max");
        Pooling pooling =
                max ? Pooling.MAX : op.flag("exclusive", true) ? Pooling.AVERAGE : Pooling.AVERAGE_WITH_PADDING;
        return Images.widelyInLayout(op, op.input("x"), rank, x -> pool(op, x, pooling));
    }

    /** Pools a channels-last image by the operator's window attributes. */
    private static Value pool(OpContext op, Value x, Pooling pooling) {
        int rank = x.rank() - 2;
        boolean adaptive = op.flag("adaptive", false);
        Value sizes = op.vector("kernel_size");
        if (op.flag("global_pooling", false)
                || (adaptive
                        && sizes.isConstant()
                        && Arrays.stream(sizes.constant().toLongArray()).allMatch(size -> size == 1))) {
            Reduction reduction =
                    pooling == Pooling.MAX ? Reduction.MAX : pooling == Pooling.SUM ? Reduction.SUM : Reduction.MEAN;
            return x.reduce(reduction, IntStream.rangeClosed(1, rank).toArray());
        }
        if (adaptive) {
            return x.apply(new NetworkOps.AdaptivePool(pooling), outputSizes(x, sizes));
        }
        NetworkOps.Pool pool = sliding(op, rank, pooling);
        // Paddle's maximum of nothing is the lowest float32, whatever the type.
        return pooling == Pooling.MAX && mayMissImage(pool) ? x.apply(pool).max(-Float.MAX_VALUE) : x.apply(pool);
    }

    /** Whether, at some image size, a window lies wholly in the padding or beyond it. */
    private static boolean mayMissImage(NetworkOps.Pool pool) {
        Window window = pool.window();
        return IntStream.range(0, pool.kernel().size()).anyMatch(axis -> {
            int overhang = pool.ceil() ? window.strides().get(axis) - 1 : 0;
            return Math.max(window.before().get(axis), window.after().get(axis) + overhang)
                    >= pool.kernel().get(axis);
        });
    }

    private static NetworkOps.Pool sliding(OpContext op, int rank, Pooling pooling) {
        return new NetworkOps.Pool(
                pooling,
                Images.perAxis(op.ints("kernel_size"), rank, 1),
                Images.window(op, rank),
                op.flag("ceil_mode", false));
    }

    /** A size that was left as the input's is saved as -1 if that is dynamic. */
    private static Value outputSizes(Value x, Value asked) {
        Value sizes = asked.reshape(x.rank() - 2);
        List<Dim> known = sizes.type().integers();
        return x.builder()
                .vector(IntStream.range(0, known.size())
                        .mapToObj(axis -> known.get(axis).is(-1) ? x.size(axis + 1) : sizes.at(0, axis))
                        .toList());
    }

    /** As in Paddle, the elements keep their signs. */
    private static Value norm(OpContext op) {
        double power = op.number("norm_type", 2);
        OperandException.require(power != 0, "its norm_type is 0");
        return Images.widelyInLayout(
                op,
                op.input("x"),
                2,
                x -> power == Double.POSITIVE_INFINITY
                        ? pool(op, x, Pooling.MAX)
                        : Layers.pow(pool(op, Layers.pow(x, power), Pooling.SUM), 1 / power));
    }

    private static void withIndex(OpContext op, int rank) {
        Value x = channelsLast(op, rank);
        boolean global = op.flag("global_pooling", false);
        if (!op.wants("mask")) {
            setResults(op, List.of(pool(op, x, Pooling.MAX)));
        } else if (global || op.flag("adaptive", false)) {
            Value sizes = global
                    ? op.builder().vector(Collections.nCopies(rank, 1))
                    : outputSizes(x, op.vector("kernel_size"));
            setResults(
                    op,
                    op.builder()
                            .applyAll(
                                    new SamplingOps.PoolWithIndex(new NetworkOps.AdaptivePool(Pooling.MAX)),
                                    List.of(x, sizes)));
        } else {
            setResults(
                    op,
                    op.builder().applyAll(new SamplingOps.PoolWithIndex(sliding(op, rank, Pooling.MAX)), List.of(x)));
        }
    }

    private static void fractional(OpContext op, int rank) {
        Value x = channelsLast(op, rank);
        double given = op.number("random_u", 0);
        OperandException.require(given >= 0 && given < 1, "its random_u is %s, but must be between 0 and 1", given);
        Value draw = given == 0
                ? op.builder().vector(1).apply(new RandomOps.Noise(false, DType.FLOAT32, 0))
                : op.builder().scalar(DType.FLOAT32, given);
        Op pool = new SamplingOps.FractionalPool(Images.perAxis(op.ints("kernel_size"), rank, 0));
        setResults(op, op.builder().applyAll(pool, List.of(x, outputSizes(x, op.vector("output_size")), draw)));
    }

    private static Value channelsLast(OpContext op, int rank) {
        return Layers.real(op.input("x")).withRank(rank + 2).moveAxis(1, -1);
    }

    private static void setResults(OpContext op, List<Value> channelsLast) {
        op.result("out", channelsLast.get(0).moveAxis(-1, 1).cast(op.input("x").dtype()));
        if (channelsLast.size() > 1) {
            op.result("mask", channelsLast.get(1).moveAxis(-1, 1));
        }
    }

    private static Value unpool(OpContext op, int rank) {
        op.choice("data_format", "NCHW", "NCDHW", "NCL", "AnyLayout");
        op.choice("unpooling_type", "max");
        Value x = op.input("x").withRank(rank + 2);
        Value indices = op.input("indices").withRank(rank + 2);
        Layers.requireSameShape(x, indices, "the input and the indices");
        indices.ge(0).require("an index is negative");
        Value sizes = op.vector("output_size");
        // An export with dynamic sizes holds whatever Python made of their -1.
        if (sizes.dim(0) == 0
                || sizes.type().integers().stream().anyMatch(size -> size.isKnown() && size.value() <= 0)) {
            Value padding = op.vector(op.attribute("padding").isPresent() ? "padding" : "paddings");
            sizes = x.sizes(2, rank + 2)
                    .sub(1)
                    .mul(op.vector("strides"))
                    .sub(padding.mul(2))
                    .add(op.vector("ksize"));
        }
        Value zeros = x.literal(0).broadcast(x.sizes(0, 2), sizes.reshape(rank));
        return zeros.merge(2, rank + 2)
                .apply(
                        new IndexOps.ScatterElements(2, IndexOps.Combine.REPLACE),
                        indices.merge(2, rank + 2),
                        x.merge(2, rank + 2))
                .reshape(zeros.shape());
    }
}
