package dev.paddock.ops;

import dev.paddock.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What one Paddle tensor becomes in the graph.
 *
 * @param value the elements, or their real parts
 * @param lod the offsets of its sequences: an int64 vector for each level, outermost first
 */
record Operand(Value value, @Nullable Value imaginary, List<Value> lod) {
    static Operand of(Value value) {
        return new Operand(value, null, List.of());
    }

    static Operand complex(Value real, Value imaginary) {
        return new Operand(real, imaginary, List.of());
    }

    boolean isComplex() {
        return imaginary != null;
    }

    Operand withLod(List<Value> offsets) {
        return new Operand(value, imaginary, List.copyOf(offsets));
    }

    /** Every graph value that it consists of. */
    List<Value> parts() {
        List<Value> parts = new ArrayList<>(List.of(value));
        if (imaginary != null) {
            parts.add(imaginary);
        }
        parts.addAll(lod);
        return parts;
    }

    /** Replaces each of the {@link #parts}, in order. */
    Operand map(UnaryOperator<Value> change) {
        return new Operand(
                change.apply(value),
                imaginary == null ? null : change.apply(imaginary),
                lod.stream().map(change).toList());
    }
}
