package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Interpolation;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Interpolation. */
final class ResizeLowerings {
    private static final String OPERANDS = " x out_size size_tensor scale";
    private static final List<String> SIZE_ATTRIBUTES = List.of("out_d", "out_h", "out_w");

    private ResizeLowerings() {}

    static void register(Lowerings table) {
        interpolation(table, "nearest_interp", Interpolation.NEAREST, 0);
        interpolation(table, "linear_interp", Interpolation.LINEAR, 1);
        interpolation(table, "bilinear_interp", Interpolation.LINEAR, 2);
        interpolation(table, "trilinear_interp", Interpolation.LINEAR, 3);
        interpolation(table, "bicubic_interp", Interpolation.CUBIC, 2);
        table.add(
                "interp_antialias" + OPERANDS, op -> Layers.widely(op.input("x"), x -> antialiased(op, x.withRank(4))));
    }

    /** A rank of 0 means two spatial axes or three. */
    private static void interpolation(Lowerings table, String name, Interpolation kind, int rank) {
        table.add(name + OPERANDS, op -> resize(op, kind, rank, true)).legacy(name + "_v2 data_format=data_layout");
        table.add("legacy_" + name + OPERANDS, op -> resize(op, kind, rank, false))
                .legacy(name + " data_format=data_layout");
    }

    /** {@code scaleSetsRatio}: the first version of these operators uses a scale only to find the output's size. */
    private static Value resize(OpContext op, Interpolation kind, int fixedRank, boolean scaleSetsRatio) {
        Value input = op.input("x");
        int rank = fixedRank > 0
                ? fixedRank
                : (!input.type().hasRank()
                                        && op.declared("out").get(0) instanceof Declared.Dense declared
                                        && declared.dims().size() > 2
                                ? declared.dims().size()
                                : input.rank())
                        - 2;
        OperandException.require(rank >= 1 && rank <= 3, "%s is not an image", input);
        boolean corners = op.flag("align_corners", true);
        boolean halfPixel = !corners
                && (kind == Interpolation.CUBIC || (kind == Interpolation.LINEAR && op.integer("align_mode", 1) == 0));
        UnaryOperator<Value> formula = x -> {
            Value sizes = sizes(op, x.sizes(1, rank + 1));
            Value scales = scales(op, rank)
                    .filter(given -> scaleSetsRatio)
                    .orElseGet(() -> op.builder().scalar(DType.FLOAT32, 0).broadcast(rank));
            if (rank == 2 || !Layers.isAfterPaddle30(op)) {
                // A lone output has a ratio of 0, so it is taken from the input's start rather than its middle.
                scales = sizes.eq(1).select(scales.literal(Double.POSITIVE_INFINITY), scales);
            }
            return x.apply(new NetworkOps.Resize(kind, corners, halfPixel), sizes, scales.cast(DType.FLOAT32));
        };
        return input.dtype().isFloat()
                ? Images.widelyInLayout(op, input, rank, formula)
                : Images.inLayout(op, input, rank, formula);
    }

    /** The output's spatial sizes, given the input's. */
    private static Value sizes(OpContext op, Value inputSizes) {
        int rank = inputSizes.dim(0);
        if (op.has("size_tensor") || op.has("out_size")) {
            return op.vector(op.has("size_tensor") ? "size_tensor" : "out_size").reshape(rank);
        }
        return scales(op, rank)
                .map(scales -> inputSizes.cast(scales.dtype()).mul(scales).cast(DType.INT64))
                .orElseGet(() -> op.builder()
                        .vector(SIZE_ATTRIBUTES.subList(3 - rank, 3).stream()
                                .map(name -> op.integer(name, -1))
                                .toList()));
    }

    private static Optional<Value> scales(OpContext op, int rank) {
        DType precision = Layers.isAfterPaddle30(op) ? DType.FLOAT64 : DType.FLOAT32;
        if (op.has("size_tensor")) {
            return Optional.empty();
        } else if (op.has("scale")) {
            return Optional.of(op.input("scale").flatten().cast(precision).broadcast(rank));
        }
        double[] given = op.numbers("scale");
        if (given.length == 0 || given[0] <= 0) {
            return Optional.empty();
        }
        double[] scales = IntStream.range(0, rank)
                .mapToDouble(axis -> given[given.length == 1 ? 0 : axis])
                .toArray();
        return Optional.of(op.builder().constant(Tensor.of(scales, rank)).cast(precision));
    }

    /** The filter widens as the image shrinks, so each axis is multiplied by a whole matrix of weights. */
    private static Value antialiased(OpContext op, Value input) {
        Value x = op.channelsLast() ? input.moveAxis(-1, 1) : input;
        Value from = x.sizes(2, 4).cast(x.dtype());
        Value sizes = sizes(op, x.sizes(2, 4));
        sizes.gt(0).require("the output's sizes must be positive");
        Value to = sizes.cast(x.dtype());
        Value ratios = op.flag("align_corners", true)
                ? to.gt(1).select(from.sub(1).div(to.sub(1)), to.literal(0))
                : scales(op, 2)
                        .map(scales -> scales.literal(1).div(scales).cast(x.dtype()))
                        .orElse(from.div(to));
        boolean cubic = op.choice("interp_method", "bilinear", "bicubic").equals("bicubic");
        IntFunction<Value> weights = axis -> {
            // An image that keeps its size is copied, whatever the scale.
            Value ratio = from.eq(to).reduceAll(Reduction.MIN).select(x.literal(1), ratios.at(0, axis));
            Value centres = op.builder()
                    .iota(sizes.at(0, axis))
                    .cast(x.dtype())
                    .add(0.5)
                    .mul(ratio)
                    .unsqueeze(1);
            Value distance = op.builder()
                    .iota(x.size(axis + 2))
                    .cast(x.dtype())
                    .add(0.5)
                    .sub(centres)
                    .div(ratio.max(1))
                    .abs();
            Value raw = cubic ? cubicFilter(distance) : distance.neg().add(1).max(0);
            return raw.div(raw.reduce(Reduction.SUM, 1));
        };
        Value y = weights.apply(0).matmul(x.apply(new NetworkOps.MatMul(false, true), weights.apply(1)));
        return op.channelsLast() ? y.moveAxis(1, -1) : y;
    }

    /** Keys's filter with a = -1/2, which is 0 from a distance of 2 on. */
    private static Value cubicFilter(Value distance) {
        Value d = distance.min(2);
        return d.lt(1)
                .select(
                        d.mul(1.5).sub(2.5).mul(d).mul(d).add(1),
                        d.sub(5).mul(d).add(8).mul(d).sub(4).mul(-0.5));
    }
}
