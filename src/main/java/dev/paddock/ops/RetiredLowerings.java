package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Layers that Paddle's API has dropped, but that published models still hold. */
final class RetiredLowerings {
    private static final int DEEPEST_PYRAMID = 12;
    private static final int MOST_SHIFTS = 64;

    private RetiredLowerings() {}

    static void register(Lowerings table) {
        table.old("space_to_depth x", RetiredLowerings::reorganize).legacy();
        table.add("add_position_encoding x", RetiredLowerings::addPositions).legacy();
        table.old("fsp x y", RetiredLowerings::flowMatrix).legacy();
        table.old("conv_shift x y", RetiredLowerings::circularConvolution).legacy();
        table.old("spp x", RetiredLowerings::pyramid).legacy();
        table.add("correlation input1 input2", RetiredLowerings::correlate).legacy("correlation out=Output");
    }

    /** Darknet's reorg layer. It moves channels into space, and only then calls the result deeper. */
    private static Value reorganize(OpContext op) {
        Value x = op.input("x").withRank(4);
        int side = op.integer("blocksize", 2);
        OperandException.require(side > 0, "blocksize is %s", side);
        Value block = op.builder().scalar(DType.INT64, side);
        Value area = block.mul(block);
        return x.reshape(x.size(0), block, block, x.size(1).div(area), x.sizes(2, 4))
                .transpose(0, 3, 4, 1, 5, 2)
                .reshape(
                        x.size(0),
                        x.size(1).mul(area),
                        x.size(2).div(block),
                        x.size(3).div(block));
    }

    private static Value addPositions(OpContext op) {
        Builder builder = op.builder();
        Value x = op.input("x");
        Value positions =
                x.rank() == 3 ? builder.iota(x.size(1)) : Sequences.of(op, "x").positions();
        Value half = x.size(-1).div(2);
        Value exponents = builder.iota(half).cast(DType.FLOAT64).div(half.sub(1).cast(DType.FLOAT64));
        Value periods = half.gt(1)
                .select(exponents, exponents.literal(1))
                .mul(Math.log(10_000))
                .exp();
        Value angles = positions.cast(DType.FLOAT64).unsqueeze(1).div(periods);
        Value waves = builder.concat(List.of(angles.map(UnaryFn.SIN), angles.map(UnaryFn.COS)), 1);
        return x.mul(op.number("alpha", 1)).add(waves.mul(op.number("beta", 1)).cast(x.dtype()));
    }

    private static Value flowMatrix(OpContext op) {
        Value x = op.input("x").withRank(4).merge(2, 4);
        return x.apply(
                        new NetworkOps.MatMul(false, true),
                        op.input("y").withRank(4).merge(2, 4))
                .div(x.size(2).cast(x.dtype()));
    }

    private static Value circularConvolution(OpContext op) {
        Value x = op.input("x").withRank(2);
        Value y = op.input("y").withRank(2);
        Value places = op.builder()
                .iota(x.size(1))
                .unsqueeze(1)
                .add(op.builder().iota(y.size(1)))
                .sub(y.size(1).sub(1).div(2))
                .mod(x.size(1));
        return x.gather(1, places).matmul(y.unsqueeze(2)).squeeze(2);
    }

    private static Value pyramid(OpContext op) {
        Value x = op.input("x").transpose(0, 2, 3, 1);
        NetworkOps.Pooling pooling = op.choice("pooling_type", "max", "avg").equals("max")
                ? NetworkOps.Pooling.MAX
                : NetworkOps.Pooling.AVERAGE;
        int height = op.integer("pyramid_height", 1);
        OperandException.require(height <= DEEPEST_PYRAMID, "pyramid_height is above %s", DEEPEST_PYRAMID);
        List<Value> levels = new ArrayList<>();
        for (int level = 0; level < height; level++) {
            int bins = 1 << level;
            List<Integer> kernel = List.of((x.dim(1) + bins - 1) / bins, (x.dim(2) + bins - 1) / bins);
            List<Integer> pads =
                    List.of((kernel.get(0) * bins - x.dim(1) + 1) / 2, (kernel.get(1) * bins - x.dim(2) + 1) / 2);
            Value pooled = x.apply(
                    new NetworkOps.Pool(pooling, kernel, new Window(kernel, List.of(1, 1), pads, pads, false), false));
            levels.add(pooled.slice(1, 0, bins)
                    .slice(2, 0, bins)
                    .transpose(0, 3, 1, 2)
                    .merge(1, 4));
        }
        return op.builder().concat(levels, 1);
    }

    /** The cost volume of optical flow: a channel for each shift, with the mean product of the two images under it. */
    private static Value correlate(OpContext op) {
        Builder builder = op.builder();
        if (op.integer("kernel_size", 1) != 1 || op.integer("corr_type_multiply", 1) != 1) {
            throw op.unsupported("with other than products of single pixels");
        }
        int pad = op.integer("pad_size", 0);
        int reach = op.integer("max_displacement", 0);
        int stride = op.integer("stride1", 1);
        int gap = op.integer("stride2", 1);
        OperandException.require(
                gap > 0 && stride > 0 && reach >= 0 && reach / gap <= MOST_SHIFTS / 2,
                "its displacement or strides are out of range");
        Value amounts = builder.vector(0, 0, pad, pad);
        Value first = op.input("input1").withRank(4);
        Value fixed = first.apply(new ShapeOps.Pad(), amounts, amounts, first.literal(0));
        Value moving =
                op.input("input2").reshape(first.shape()).apply(new ShapeOps.Pad(), amounts, amounts, first.literal(0));
        Op inner = new ShapeOps.Slice(List.of(2, 3), List.of((long) stride, (long) stride));
        BiFunction<Value, Value, Value> shifted = (x, shift) ->
                x.apply(inner, shift.add(reach), fixed.sizes(2, 4).sub(reach).add(shift));
        List<Value> channels = new ArrayList<>();
        for (int down = -(reach / gap); down <= reach / gap; down++) {
            for (int across = -(reach / gap); across <= reach / gap; across++) {
                channels.add(shifted.apply(fixed, builder.vector(0, 0))
                        .mul(shifted.apply(moving, builder.vector(down * gap, across * gap)))
                        .reduce(ReduceOps.Reduction.MEAN, 1));
            }
        }
        return builder.concat(channels, 1);
    }
}
