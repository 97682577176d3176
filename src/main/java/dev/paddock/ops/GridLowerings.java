package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.SamplingOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.Collections;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Grids of points, whose coordinates run from -1 to 1 across an image, and sampling at them. */
final class GridLowerings {
    private GridLowerings() {}

    static void register(Lowerings table) {
        table.add(
                        "affine_grid theta output_shape",
                        op -> Layers.widely(op.input("theta"), theta -> affineGrid(op, theta.withRank(3))))
                .legacy("affine_grid out=Output");
        table.add("grid_sample x grid", op -> Layers.widely(op.input("x"), x -> sample(op, x)))
                .legacy("grid_sampler out=Output");
    }

    private static Value affineGrid(OpContext op, Value theta) {
        Value shape = op.vector("output_shape");
        int rank = shape.dim(0) - 2;
        OperandException.require(
                rank == 2 || rank == 3, "the output shape has %s sizes, but must have 4 or 5", rank + 2);
        theta.sizes(1, 3)
                .eq(op.builder().vector(rank, rank + 1))
                .require("theta must be [N, 2, 3] for images and [N, 3, 4] for volumes");
        IntFunction<Value> column =
                index -> theta.at(2, index).reshape(theta.size(0), Collections.nCopies(rank, 1), rank);
        Value grid = column.apply(rank);
        for (int axis = 0; axis < rank; axis++) {
            Value count = shape.at(0, axis + 2);
            Value gaps = count.cast(theta.dtype()).sub(1);
            Value doubled = op.builder().iota(count).cast(theta.dtype()).mul(2).sub(gaps);
            Value coordinates = doubled.div(op.flag("align_corners", true) ? gaps.max(1) : gaps.add(1));
            grid = grid.add(coordinates.alignAt(axis + 1, rank + 2).mul(column.apply(rank - 1 - axis)));
        }
        return grid;
    }

    /** The steps are Paddle's, in its precision, since the nearest pixel can hang on the last bit. */
    private static Value sample(OpContext op, Value x) {
        int rank = x.rank() - 2;
        Value grid = Layers.like(op, "grid", x).withRank(x.rank());
        grid.size(-1).eq(rank).require("the grid needs a coordinate for each spatial axis");
        boolean corners = op.flag("align_corners", true);
        Value sizes = op.builder()
                .vector(IntStream.range(0, rank)
                        .mapToObj(back -> x.size(-1 - back))
                        .toList())
                .cast(x.dtype());
        Value last = sizes.sub(1);
        Value points = corners
                ? grid.add(1).mul(last.mul(0.5))
                : grid.add(1).mul(sizes.mul(0.5)).sub(0.5);
        points = switch (op.choice("padding_mode", "zeros", "border", "reflection")) {
            case "border" -> points.max(0).min(last);
            case "reflection" ->
                (corners
                                ? reflect(points, last.max(1))
                                : reflect(points.add(0.5), sizes).sub(0.5))
                        .max(0)
                        .min(last);
            default -> points;
        };
        if (op.choice("mode", "bilinear", "nearest").equals("nearest")) {
            if (rank == 3 && !Layers.isAfterPaddle30(op)) {
                // Volumes were checked before rounding, so the outer half of each edge pixel counted as outside.
                points = points.lt(0).or(points.gt(last)).select(points.literal(-1), points);
            }
            points = points.map(Layers.isAfterPaddle30(op) ? UnaryFn.ROUND_EVEN : UnaryFn.ROUND_AWAY);
        }
        return x.moveAxis(1, -1).apply(new SamplingOps.SamplePoints(), points).moveAxis(-1, 1);
    }

    /** Folds the line back and forth between 0 and {@code span}. */
    private static Value reflect(Value points, Value span) {
        Value period = span.mul(2);
        Value rest = points.abs().sub(points.abs().div(period).floor().mul(period));
        return rest.min(period.sub(rest));
    }
}
