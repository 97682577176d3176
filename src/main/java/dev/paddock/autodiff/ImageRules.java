package dev.paddock.autodiff;

import dev.paddock.graph.Builder;
import dev.paddock.graph.GradientOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.IndexOps.Combine;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.SamplingOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Pooling, resizing and sampling of channels-last images. */
final class ImageRules {
    private ImageRules() {}

    static void register(Rules table) {
        table.add(NetworkOps.Pool.class, (op, step) -> pool(op, op.pooling(), step));
        table.add(NetworkOps.AdaptivePool.class, (op, step) -> pool(op, op.pooling(), step));
        table.add(SamplingOps.PoolWithIndex.class, ImageRules::poolWithIndex);
        table.add(SamplingOps.FractionalPool.class, ImageRules::poolWithIndex);
        table.add(
                NetworkOps.Resize.class,
                (op, step) -> step.give(0, () -> {
                    Value sizes = step.shapeOf(step.x()).slice(0, 1, -1);
                    return step.g().apply(new GradientOps.ResizeGradient(op), sizes, step.operand(2));
                }));
        table.add(SamplingOps.SamplePoints.class, (op, step) -> {
            for (int corner = 0; corner < 1 << (step.x().rank() - 2); corner++) {
                sampleCorner(step, corner);
            }
        });
    }

    private static void pool(Op.Single op, NetworkOps.Pooling pooling, Step step) {
        step.give(
                0, () -> step.x().apply(new GradientOps.PoolGradient(op, pooling == NetworkOps.Pooling.MAX), step.g()));
    }

    private static void poolWithIndex(Op op, Step step) {
        UnaryOperator<Value> pixels = image -> image.merge(1, image.rank() - 1);
        step.give(
                0,
                () -> pixels.apply(step.zeros(step.x()))
                        .apply(
                                new IndexOps.ScatterElements(1, Combine.ADD),
                                pixels.apply(step.result(1)),
                                pixels.apply(step.g()))
                        .reshape(step.shapeOf(step.x())));
    }

    /** The part of the gradients that comes through one of the pixels around each point. Its bits say which. */
    private static void sampleCorner(Step step, int corner) {
        Value x = step.x();
        Value points = step.operand(1);
        Builder builder = step.builder();
        int rank = x.rank() - 2;
        Value side = builder.vector(
                        IntStream.range(0, rank).map(bit -> (corner >> bit) & 1).toArray())
                .cast(x.dtype());
        Value position = points.floor().add(side);
        Value limits = x.shape().slice(0, rank, 0, -1).cast(x.dtype());
        Value inside = position.ge(0).and(position.lt(limits));
        Value factors = inside.select(UnaryRules.oneLess(points.sub(position).abs()), x.literal(0));
        Value whole = inside.select(position, x.literal(0)).cast(DType.INT64);
        Value pixel = builder.iota(x.size(0)).alignAt(0, rank + 1);
        for (int axis = 1; axis <= rank; axis++) {
            pixel = pixel.mul(x.size(axis)).add(whole.at(-1, rank - axis));
        }
        Value row = pixel;
        UnaryOperator<Value> added = total -> total.merge(0, rank + 1)
                .apply(new IndexOps.Scatter(0, Combine.ADD), row, step.g().mul(factors.reduce(Reduction.PROD, -1)))
                .reshape(step.shapeOf(x));
        step.giveInto(0, () -> added.apply(step.zeros(x)), added);
        step.give(1, () -> {
            Value others = factors.apply(new ReduceOps.Scan(ReduceOps.Running.PROD, rank + 1, true, false))
                    .mul(factors.apply(new ReduceOps.Scan(ReduceOps.Running.PROD, rank + 1, true, true)));
            Value pull = step.g().mul(x.merge(0, rank + 1).gather(0, row)).reduce(Reduction.SUM, -1);
            return inside.select(pull.mul(others).mul(side.mul(2).sub(1)), x.literal(0));
        });
    }
}
