package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Interpolation;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Optional;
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
    }

    /** A rank of 0 means two spatial axes or three. */
    private static void interpolation(Lowerings table, String name, Interpolation kind, int rank) {
        table.add(name + OPERANDS, op -> resize(op, kind, rank, true)).legacy(name + "_v2 data_format=data_layout");
        table.add("legacy_" + name + OPERANDS, op -> resize(op, kind, rank, false)).legacy(name + " data_format=data_layout");
    }

    /** {@code scaleSetsRatio}: the first version of these operators uses a scale only to find the output's size. */
    private static Value resize(OpContext op, Interpolation kind, int fixedRank, boolean scaleSetsRatio) {
        int rank = fixedRank > 0 ? fixedRank : op.input("x").rank() - 2;
        OperandException.require(rank >= 1 && rank <= 3, "%s is not an image", op.input("x"));
        boolean corners = op.flag("align_corners", true);
        boolean halfPixel = !corners && (kind == Interpolation.CUBIC || (kind == Interpolation.LINEAR && op.integer("align_mode", 1) == 0));
        return Images.inLayout(op, op.input("x"), rank, x -> {
            Value none = op.builder().scalar(DType.FLOAT32, 0).broadcast(rank);
            Optional<Value> scales = op.has("size_tensor") ? Optional.empty() : scales(op, rank);
            Value sizes;
            if (op.has("size_tensor") || op.has("out_size")) {
                sizes = op.vector(op.has("size_tensor") ? "size_tensor" : "out_size").reshape(rank);
            } else if (scales.isPresent()) {
                sizes = x.sizes(1, rank + 1).cast(DType.FLOAT32).mul(scales.get()).cast(DType.INT64);
            } else {
                sizes = op.builder().vector(SIZE_ATTRIBUTES.subList(3 - rank, 3).stream().map(name -> op.integer(name, -1)).toList());
            }
            return x.apply(new NetworkOps.Resize(kind, corners, halfPixel), sizes, scaleSetsRatio ? scales.orElse(none) : none);
        });
    }

    private static Optional<Value> scales(OpContext op, int rank) {
        if (op.has("scale")) {
            return Optional.of(op.input("scale").flatten().cast(DType.FLOAT32).broadcast(rank));
        }
        double[] given = op.numbers("scale");
        if (given.length == 0 || given[0] <= 0) {
            return Optional.empty();
        }
        double[] scales = IntStream.range(0, rank).mapToDouble(axis -> given[given.length == 1 ? 0 : axis]).toArray();
        return Optional.of(op.builder().constant(Tensor.of(scales, rank)).cast(DType.FLOAT32));
    }
}
