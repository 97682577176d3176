package dev.paddock.ops;

import dev.paddock.graph.Dim;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import java.util.List;
import java.util.stream.IntStream;

/** Arithmetic and checks on integer scalars that cost a run nothing where the answer is known at load. */
final class Sizes {
    private Sizes() {}

    /** The elements of an integer vector, as scalars. */
    static List<Value> elements(Value vector) {
        int count = vector.dim(0);
        return IntStream.range(0, count).mapToObj(i -> vector.at(0, i)).toList();
    }

    static Dim known(Value scalar) {
        return scalar.type().integers().get(0);
    }

    /** The scalar, unless it is -1, which stands for {@code fallback}. */
    static Value orElse(Value scalar, Value fallback) {
        Dim known = known(scalar);
        return known.is(-1)
                ? fallback
                : known.isKnown() || known.isSize() ? scalar : scalar.eq(-1).select(fallback, scalar);
    }

    /** Refuses two scalars that differ: now if they always do, and otherwise in the run. */
    static void requireEqual(Value first, Value second, String complaint) {
        Dim a = known(first);
        Dim b = known(second);
        OperandException.require(!a.contradicts(b), "%s (%s and %s)", complaint, a, b);
        if (!a.equals(b)) {
            first.eq(second).require(complaint);
        }
    }

    static void requireSameShape(Value first, Value second, String complaint) {
        OperandException.require(first.rank() == second.rank(), "%s (%s and %s)", complaint, first, second);
        for (int axis = 0; axis < first.rank(); axis++) {
            requireEqual(first.size(axis), second.size(axis), complaint);
        }
    }
}
