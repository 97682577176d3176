package dev.paddock.ops;

import dev.paddock.graph.Domain;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Convolutions. */
final class ConvLowerings {
    private ConvLowerings() {}

    static void register(Lowerings table) {
        for (String name : List.of("conv2d", "depthwise_conv2d", "conv3d")) {
            int rank = name.equals("conv3d") ? 3 : 2;
            table.add(name + " input filter", op -> convolve(op, rank)).legacy(name + " out=Output");
            table.add(name + "_transpose x filter output_size", op -> transposed(op, rank))
                    .legacy(name + "_transpose x=Input out=Output");
        }
        table.add("depthwise_conv2d_bias input filter bias", op -> convolve(op, 2));
        table.add("depthwise_conv3d_bias input filter bias", op -> convolve(op, 3));
        table.add("conv2d_transpose_bias x filter bias output_size", op -> transposed(op, 2));
    }

    private static Value convolve(OpContext op, int rank) {
        Op conv = new NetworkOps.Conv(Images.window(op, rank), op.integer("groups", 1));
        return Images.widelyInLayout(op, op.input("input"), rank, x -> {
            Value input = op.flag("fuse_relu_before_depthwise_conv", false) ? x.map(UnaryFn.RELU) : x;
            return finish(op, input.apply(conv, filter(op, x)));
        });
    }

    private static Value filter(OpContext op, Value x) {
        Domain.FLOAT.check(op.input("filter").type(), "the filter");
        return Layers.like(op, "filter", x).withRank(x.rank());
    }

    private static Value finish(OpContext op, Value y) {
        if (op.flag("fuse_relu", false) || !op.text("fuse_activation", "").isEmpty()) {
            throw op.unsupported("with an activation fused in for oneDNN");
        }
        return op.has("bias") ? y.add(Layers.like(op, "bias", y).flatten()) : y;
    }

    private static Value transposed(OpContext op, int rank) {
        Window window = Images.window(op, rank);
        int groups = op.integer("groups", 1);
        return Images.widelyInLayout(op, op.input("x"), rank, x -> {
            Function<List<Integer>, Value> extendedBy =
                    extra -> x.apply(new NetworkOps.ConvTranspose(window, groups, extra), filter(op, x));
            Value wanted = op.vector("output_size");
            if (wanted.dim(0) == 0) {
                return finish(op, extendedBy.apply(Images.perAxis(op.ints("output_padding"), rank, 0)));
            }
            Value sizes = wanted.reshape(rank);
            Value extra =
                    sizes.sub(extendedBy.apply(Collections.nCopies(rank, 0)).sizes(1, rank + 1));
            extra.ge(0)
                    .and(extra.lt(op.builder().vector(window.strides())))
                    .require("the input's size cannot give the output size that is asked for");
            if (extra.isConstant()) {
                return finish(
                        op,
                        extendedBy.apply(Arrays.stream(extra.constant().toLongArray())
                                .mapToObj(Math::toIntExact)
                                .toList()));
            }
            // Only a run can tell how much to add, so add the most that it could be and cut.
            Value y = extendedBy.apply(
                    window.strides().stream().map(stride -> stride - 1).toList());
            for (int axis = 0; axis < rank; axis++) {
                y = y.slice(axis + 1, 0, sizes.at(0, axis));
            }
            return finish(op, y);
        });
    }
}
