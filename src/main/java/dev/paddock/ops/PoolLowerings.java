package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Pooling. */
final class PoolLowerings {
    private PoolLowerings() {}

    static void register(Lowerings table) {
        table.add("pool2d x kernel_size", op -> pool(op, 2)).legacy("pool2d kernel_size=ksize");
        table.add("pool3d x kernel_size", op -> pool(op, 3)).legacy("pool3d kernel_size=ksize");
    }

    private static Value pool(OpContext op, int rank) {
        boolean max = op.choice("pooling_type", "max", "avg").equals("max");
        Pooling pooling = max ? Pooling.MAX : op.flag("exclusive", true) ? Pooling.AVERAGE : Pooling.AVERAGE_WITH_PADDING;
        return Images.inLayout(op, op.input("x"), rank, x -> pool(op, x, pooling));
    }

    /** Pools a channels-last image by the operator's window attributes. */
    static Value pool(OpContext op, Value x, Pooling pooling) {
        int rank = x.rank() - 2;
        boolean adaptive = op.flag("adaptive", false);
        int[] kernel = op.ints("kernel_size");
        if (op.flag("global_pooling", false) || (adaptive && Arrays.stream(kernel).allMatch(size -> size == 1))) {
            return x.reduce(pooling == Pooling.MAX ? Reduction.MAX : Reduction.MEAN, IntStream.rangeClosed(1, rank).toArray());
        }
        if (adaptive) {
            return x.apply(new NetworkOps.AdaptivePool(pooling), op.vector("kernel_size"));
        }
        return x.apply(new NetworkOps.Pool(pooling, Images.perAxis(kernel, rank, 1), Images.window(op, rank), op.flag("ceil_mode", false)));
    }
}
