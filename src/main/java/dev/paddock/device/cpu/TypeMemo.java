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

    /** Each operand is a tensor, or a {@link Pending}. */
    List<Type> outputs(List<?> passed) {
        Entry entry = last;
        if (!matches(entry.signature(), passed)) {
            entry = infer(passed);
            last = entry;
        }
        return entry.outputs();
    }

    private Entry infer(List<?> passed) {
        LongStream.Builder signature = LongStream.builder();
        List<Type> types = new ArrayList<>();
        int next = 0;
        for (Type held : heldTypes) {
            if (held != null) {
                types.add(held);
                continue;
            }
            Object operand = passed.get(next++);
            Type type = operand instanceof Pending image ? image.type() : Type.of((Tensor) operand);
            types.add(type);
            signature.add(type.rank());
            for (int size : type.shape()) {
                signature.add(size);
            }
            for (int i = 0; i < followed(operand); i++) {
                signature.add(((Tensor) operand).getLong(i));
            }
        }
        return new Entry(signature.build().toArray(), op.infer(types));
    }

    private static int followed(Object operand) {
        return operand instanceof Tensor tensor && Type.followsContents(tensor) ? tensor.size() : 0;
    }

    /** Compares in the order that {@link #infer} writes: each rank and size decides how much follows. */
    private static boolean matches(long[] signature, List<?> passed) {
        int at = 0;
        for (int index = 0; index < passed.size(); index++) {
            Object operand = passed.get(index);
            int rank = operand instanceof Tensor tensor ? tensor.rank() : 4;
            if (signature[at++] != rank) {
                return false;
            }
            for (int axis = 0; axis < rank; axis++) {
                int size =
                        operand instanceof Tensor tensor ? tensor.dim(axis) : ((Pending) operand).lines().shape[axis];
                if (signature[at++] != size) {
                    return false;
                }
            }
            for (int i = 0; i < followed(operand); i++) {
                if (signature[at++] != ((Tensor) operand).getLong(i)) {
                    return false;
                }
            }
        }
        return at == signature.length;
    }
}
