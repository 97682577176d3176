package dev.paddock.autodiff;

import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that move elements: the gradient moves them back. */
final class ShapeRules {
    private ShapeRules() {}

    static void register(Rules table) {
        table.add(ShapeOps.Reshape.class, ShapeRules::view);
        table.add(ShapeOps.Regroup.class, ShapeRules::view);
        table.add(ShapeOps.Squeeze.class, ShapeRules::view);
        table.add(ShapeOps.DropOnes.class, ShapeRules::view);
        table.add(ShapeOps.AssumeRank.class, (op, step) -> step.give(0, step::g));
        table.add(ShapeOps.Broadcast.class, (op, step) -> step.giveBroadcast(0, step::g));
        table.add(
                ShapeOps.Transpose.class,
                (op, step) -> step.give(
                        0,
                        () -> step.g()
                                .transpose(IntStream.range(0, op.order().size())
                                        .map(op.order()::indexOf)
                                        .toArray())));
        table.add(ShapeOps.Concat.class, ShapeRules::concat);
        table.add(ShapeOps.Slice.class, ShapeRules::slice);
        table.add(ShapeOps.SliceUpdate.class, ShapeRules::sliceUpdate);
        table.add(ShapeOps.Pad.class, (op, step) -> pad(step));
    }

    private static void view(ShapeOps.View op, Step step) {
        step.give(0, () -> step.g().reshape(step.shapeOf(step.x())));
    }

    private static void concat(ShapeOps.Concat op, Step step) {
        List<Value> parts = step.operands();
        Value end = step.builder().scalar(DType.INT64, 0);
        for (int i = 0; i < parts.size(); i++) {
            Value from = end;
            Value to = from.add(step.sizeOf(parts.get(i), op.axis()));
            step.give(i, () -> step.g().slice(op.axis(), from, to));
            end = to;
        }
    }

    private static void slice(ShapeOps.Slice op, Step step) {
        Value starts = step.operand(1);
        Value ends = step.operand(2);
        Op write = new ShapeOps.SliceUpdate(op);
        step.giveInto(
                0,
                () -> step.zeros(step.x()).apply(write, starts, ends, step.g()),
                total -> total.apply(
                        write, starts, ends, total.apply(op, starts, ends).add(step.g())));
    }

    /** The slice is read first, so that the cotangent can then be changed in place. */
    private static void sliceUpdate(ShapeOps.SliceUpdate op, Step step) {
        Value starts = step.operand(1);
        Value ends = step.operand(2);
        Value written = step.g().apply(op.slice(), starts, ends);
        step.give(3, () -> step.unbroadcast(written, written.type(), step.operand(3)));
        step.give(0, () -> step.g().apply(op, starts, ends, written.literal(0)));
    }

    private static void pad(Step step) {
        int rank = step.x().rank();
        ShapeOps.Slice inside =
                new ShapeOps.Slice(IntStream.range(0, rank).boxed().toList(), Collections.nCopies(rank, 1L));
        Value starts = step.builder().vector(step.operand(1));
        Value ends = starts.add(step.shapeOf(step.x()));
        Value g = step.g();
        step.give(0, () -> g.apply(inside, starts, ends));
        step.give(
                3,
                () -> g.apply(new ShapeOps.SliceUpdate(inside), starts, ends, g.literal(0))
                        .reduceAll(Reduction.SUM)
                        .padRank(step.operand(3).rank()));
    }
}
