package dev.paddock.autodiff;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Tensor arrays. An array's cotangent is an array too. Where it has a gap, has ended, or holds a single 0, it stands
 * for zeros of the element's shape.
 */
final class ArrayRules {
    private ArrayRules() {}

    static void register(Rules table) {
        table.add(ArrayOps.Write.class, (op, step) -> {
            Value written = step.operand(2);
            step.give(2, () -> read(step.g(), step.operand(1)).add(step.zeros(written)));
            step.give(0, () -> write(step.g(), step.operand(1), written.literal(0)));
        });
        table.add(ArrayOps.Read.class, (op, step) -> addTo(step, total -> addAt(total, position(step), step.g())));
        table.add(
                ArrayOps.Pick.class,
                (op, step) -> addTo(
                        step,
                        total -> addEach(
                                total,
                                step.g(),
                                index -> step.operand(1).flatten().gather(0, index))));
        table.add(
                ArrayOps.Remove.class,
                (op, step) -> addTo(step, total -> {
                    Value removed = position(step);
                    return addEach(
                            total,
                            step.g(),
                            index -> index.add(
                                    removed.ge(0).and(index.ge(removed)).cast(DType.INT64)));
                }));
        table.add(ArrayOps.Join.class, ArrayRules::join);
    }

    /** The sum of two cotangents, of tensors or of arrays. */
    static Value sum(Value total, Value term) {
        return total.type().isArray() ? addEach(total, term, index -> index) : total.add(term);
    }

    private static void addTo(Step step, UnaryOperator<Value> added) {
        step.giveInto(0, () -> added.apply(step.zeros(step.x())), added);
    }

    private static void join(ArrayOps.Join op, Step step) {
        Value g = step.g();
        int axis = g.axis(op.axis());
        Value sizes = step.x().apply(new ArrayOps.Extents(axis));
        Value starts = sizes.apply(new ReduceOps.Scan(ReduceOps.Running.SUM, 0, true, false));
        addTo(
                step,
                total -> repeat(length(step.x()), total, (index, sofar) -> {
                    Value start = starts.gather(0, index);
                    return addAt(
                            sofar,
                            index,
                            op.stack()
                                    ? g.gather(axis, index)
                                    : g.slice(axis, start, start.add(sizes.gather(0, index))));
                }));
    }

    /** The step's position, counted from the front. */
    private static Value position(Step step) {
        Value given = step.operand(1).scalar().cast(DType.INT64);
        return given.lt(0).select(given.add(length(step.x())), given);
    }

    private static Value addEach(Value total, Value terms, UnaryOperator<Value> place) {
        return repeat(length(terms), total, (index, sofar) -> addAt(sofar, place.apply(index), read(terms, index)));
    }

    private static Value addAt(Value total, Value position, Value term) {
        return write(total, position, read(total, position).add(term));
    }

    private static Value read(Value cotangent, Value position) {
        Value isGap = cotangent
                .apply(new ArrayOps.Read(true), position)
                .reshape(-1)
                .size(0)
                .eq(0);
        return cotangent
                .builder()
                .branch(
                        isGap,
                        () -> List.of(cotangent.literal(0)),
                        () -> List.of(cotangent.apply(new ArrayOps.Read(false), position)))
                .get(0);
    }

    private static Value write(Value array, Value position, Value element) {
        return array.apply(new ArrayOps.Write(), position, element);
    }

    private static Value length(Value array) {
        return array.apply(new ArrayOps.Length());
    }

    private static Value repeat(Value count, Value initial, BinaryOperator<Value> pass) {
        return count.builder()
                .loop(count.gt(0), List.of(count.literal(0), initial), state -> {
                    Value next = state.get(0).add(1);
                    return List.of(next.lt(count), next, pass.apply(state.get(0), state.get(1)));
                })
                .get(1);
    }
}
