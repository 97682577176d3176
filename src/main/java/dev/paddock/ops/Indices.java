package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.IndexOps.Combine;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Checks and arithmetic on tensors of indices. The checks are nodes of their own, so they hold even where the result is
 * empty or only its shape is used.
 */
final class Indices {
    private static final String OUT_OF_RANGE = "an index is out of range";

    private Indices() {}

    static Value of(OpContext op, String name) {
        return widened(op.input(name));
    }

    static Value widened(Value index) {
        Domain.INDEX.check(index.type(), "the index");
        return index.cast(DType.INT64);
    }

    /** Refuses an index outside the size; a negative one counts from the end. */
    static void check(Value index, Value size) {
        index.ge(size.neg()).and(index.lt(size)).require(OUT_OF_RANGE);
    }

    static void checkFromFront(Value index, Value size) {
        index.ge(0).and(index.lt(size)).require(OUT_OF_RANGE);
    }

    /** The check comes second because the kernel's own refusal names the index. */
    static Value gather(Value x, int axis, Value index) {
        Value found = x.gather(axis, index);
        check(index, x.size(axis));
        return found;
    }

    static Value scatter(Value x, int axis, Value index, Value updates, Combine combine) {
        Value size = x.size(axis);
        Value written = x.apply(new IndexOps.Scatter(x.axis(axis), combine), index, updates);
        check(index, size);
        return written;
    }

    /** Where the coordinates, one for each leading axis of {@code x}, lie once those axes are merged. */
    static Value flat(Value x, List<Value> coordinates) {
        require(coordinates.size() <= x.rank(), "%s has fewer than %s axes to index", x, coordinates.size());
        Value flat = x.builder().scalar(DType.INT64, 0);
        for (int axis = 0; axis < coordinates.size(); axis++) {
            Value index = coordinates.get(axis);
            Value size = x.size(axis);
            check(index, size);
            Value fromFront = index.lt(0).select(index.add(size), index);
            flat = axis == 0 ? fromFront : flat.mul(size).add(fromFront);
        }
        return flat;
    }

    /** For each axis, the coordinates of the elements that are not zero. */
    static List<Value> nonZero(Value x) {
        Value rest = x.apply(new IndexOps.NonZero());
        Deque<Value> coordinates = new ArrayDeque<>();
        for (int axis = x.rank() - 1; axis >= 0; axis--) {
            coordinates.addFirst(axis == 0 ? rest : rest.mod(x.size(axis)));
            rest = rest.floorDiv(x.size(axis));
        }
        return List.copyOf(coordinates);
    }

    /** Takes a vector, or a matrix of one column as a vector. */
    static Value column(Value index) {
        require(index.rank() <= 2, "the index %s has more than two axes", index);
        return index.rank() == 2 ? index.squeeze(1) : index;
    }
}
