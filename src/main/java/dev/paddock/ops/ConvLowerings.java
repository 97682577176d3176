package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import java.util.List;
import java.util.stream.IntStream;

/** Convolutions. */
final class ConvLowerings {
    private ConvLowerings() {}

    static void register(Lowerings table) {
        for (String name : List.of("conv2d", "depthwise_conv2d", "conv3d")) {
            int rank = name.equals("conv3d") ? 3 : 2;
            table.add(name + " input filter", op -> convolve(op, rank)).legacy(name + " out=Output");
            table.add(name + "_transpose x filter output_size", op -> transposed(op, rank)).legacy(name + "_transpose x=Input out=Output");
        }
    }

    private static Value convolve(OpContext op, int rank) {
        Op conv = new NetworkOps.Conv(Images.window(op, rank), op.integer("groups", 1));
        return Images.inLayout(op, op.input("input"), rank, x -> x.apply(conv, op.input("filter").withRank(rank + 2)));
    }

    private static Value transposed(OpContext op, int rank) {
        Window window = Images.window(op, rank);
        int groups = op.integer("groups", 1);
        Value filter = op.input("filter").withRank(rank + 2);
        int[] wanted = op.ints("output_size");
        return Images.inLayout(op, op.input("x"), rank, x -> {
            List<Integer> extra = Images.perAxis(wanted.length > 0 ? new int[0] : op.ints("output_padding"), rank, 0);
            Value natural = x.apply(new NetworkOps.ConvTranspose(window, groups, extra), filter);
            if (wanted.length == 0) {
                return natural;
            }
            extra = IntStream.range(0, rank).mapToObj(axis -> wanted[axis] - natural.dim(axis + 1)).toList();
            for (int axis = 0; axis < rank; axis++) {
                OperandException.require(extra.get(axis) >= 0 && extra.get(axis) < window.stride(axis), "the input cannot give the output size %s", wanted);
            }
            return x.apply(new NetworkOps.ConvTranspose(window, groups, extra), filter);
        });
    }
}
