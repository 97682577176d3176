package dev.paddock.autodiff;

import dev.paddock.graph.IndexOps;
import dev.paddock.graph.IndexOps.Combine;
import dev.paddock.graph.Op;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Gathers and scatters, each of which is the other's gradient. Sorting and top-k are gathers by their indices. */
final class IndexRules {
    /** The places that a step's indices point at. */
    private record Places(Op gather, Function<Combine, Op> scatter, Value indices) {
        static Places ofSlices(int axis, Step step) {
            return new Places(
                    new IndexOps.Gather(axis), combine -> new IndexOps.Scatter(axis, combine), step.operand(1));
        }

        static Places ofElements(int axis, Step step) {
            return new Places(
                    new IndexOps.GatherElements(axis),
                    combine -> new IndexOps.ScatterElements(axis, combine),
                    step.operand(1));
        }

        Value take(Value x) {
            return x.apply(gather, indices);
        }

        Value put(Value x, Combine combine, Value updates) {
            return x.apply(scatter.apply(combine), indices, updates);
        }

        /** Whether each index is the last to point at its place, in a tensor of this shape. */
        Value isLast(Value shape) {
            Value numbers = indices.builder().iota(indices.count()).reshape(indices.shape());
            return take(put(numbers.literal(0).broadcast(shape), Combine.REPLACE, numbers))
                    .eq(numbers);
        }
    }

    private IndexRules() {}

    static void register(Rules table) {
        table.add(IndexOps.Gather.class, (op, step) -> gather(step, Places.ofSlices(op.axis(), step)));
        table.add(IndexOps.GatherElements.class, (op, step) -> gather(step, Places.ofElements(op.axis(), step)));
        table.add(
                IndexOps.Scatter.class,
                (op, step) -> scatter(
                        step,
                        Places.ofSlices(op.axis(), step),
                        op.combine(),
                        () -> Places.ofSlices(0, step)
                                .isLast(step.g().size(op.axis()))
                                .alignAt(op.axis(), step.operand(2).rank())));
        table.add(IndexOps.ScatterElements.class, (op, step) -> {
            Places places = Places.ofElements(op.axis(), step);
            scatter(step, places, op.combine(), () -> places.isLast(step.g().shape()));
        });
    }

    private static void gather(Step step, Places places) {
        UnaryOperator<Value> added = total -> places.put(total, Combine.ADD, step.g());
        step.giveInto(0, () -> added.apply(step.zeros(step.x())), added);
    }

    private static void scatter(Step step, Places places, Combine combine, Supplier<Value> survives) {
        Value g = step.g();
        Value x = step.x();
        Value updates = step.operand(2);
        switch (combine) {
            case ADD -> {
                step.give(2, () -> places.take(g));
                step.give(0, () -> g);
            }
            case REPLACE -> {
                step.give(2, () -> survives.get().select(places.take(g), g.literal(0)));
                step.give(0, () -> places.put(g, Combine.REPLACE, step.zeros(updates)));
            }
            case MUL -> {
                Value product = places.put(ReduceRules.oneForZero(x), Combine.MUL, ReduceRules.oneForZero(updates));
                Value zeros = places.put(
                        x.eq(0).cast(DType.INT32), Combine.ADD, updates.eq(0).cast(DType.INT32));
                step.give(
                        2,
                        () -> places.take(g)
                                .mul(ReduceRules.otherFactors(updates, places.take(product), places.take(zeros))));
                step.give(0, () -> g.mul(ReduceRules.otherFactors(x, product, zeros)));
            }
            case MAX, MIN -> {
                Value stays = x.eq(step.y()).cast(g.dtype());
                Value wins = updates.eq(places.take(step.y())).cast(g.dtype());
                Value share = g.div(places.put(stays, Combine.ADD, wins).max(1));
                step.give(2, () -> places.take(share).mul(wins));
                step.give(0, () -> share.mul(stays));
            }
        }
    }
}
