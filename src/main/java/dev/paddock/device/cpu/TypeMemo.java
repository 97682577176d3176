package dev.paddock.device.cpu;

import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An operator's output types, remembered for the last input shapes, which spares a steady run the shape rules. */
final class TypeMemo {
    @SuppressWarnings("ArrayRecordComponent")
    private record Entry(long[] signature, List<Type> outputs) {}

    private final Op op;
    /** For each input of the operator, its type if the kernel holds it, and null if the run passes it. */
    private final List<@Nullable Type> heldTypes = new ArrayList<>();

    private volatile Entry last = new Entry(new long[] {-1}, List.of());

    TypeMemo(Op op, List<Value> inputs, Set<Integer> held) {
        this.op = op;
        for (int i = 0; i < inputs.size(); i++) {
            heldTypes.add(held.contains(i) ? inputs.get(i).type() : null);
        }
    }

    List<Type> outputs(List<Tensor> passed) {
        Entry entry = last;
        if (!matches(entry.signature(), passed)) {
            entry = infer(passed);
            last = entry;
        }
        return entry.outputs();
    }

    private Entry infer(List<Tensor> passed) {
        LongStream.Builder signature = LongStream.builder();
        List<Type> types = new ArrayList<>();
        int next = 0;
        for (Type held : heldTypes) {
            if (held != null) {
                types.add(held);
                continue;
            }
            Tensor tensor = passed.get(next++);
            types.add(Type.of(tensor));
            signature.add(tensor.rank());
            for (int axis = 0; axis < tensor.rank(); axis++) {
                signature.add(tensor.dim(axis));
            }
            for (int i = 0; i < followed(tensor); i++) {
                signature.add(tensor.getLong(i));
            }
        }
        return new Entry(signature.build().toArray(), op.infer(types));
    }

    private static int followed(Tensor tensor) {
        return Type.followsContents(tensor) ? tensor.size() : 0;
    }

    /** Compares in the order that {@link #infer} writes: each rank and size decides how much follows. */
    private static boolean matches(long[] signature, List<Tensor> passed) {
        int at = 0;
        for (int index = 0; index < passed.size(); index++) {
            Tensor tensor = passed.get(index);
            if (signature[at++] != tensor.rank()) {
                return false;
            }
            for (int axis = 0; axis < tensor.rank(); axis++) {
                if (signature[at++] != tensor.dim(axis)) {
                    return false;
                }
            }
            for (int i = 0; i < followed(tensor); i++) {
                if (signature[at++] != tensor.getLong(i)) {
                    return false;
                }
            }
        }
        return at == signature.length;
    }
}
