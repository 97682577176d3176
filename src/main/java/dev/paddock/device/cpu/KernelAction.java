package dev.paddock.device.cpu;

import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.kernel.Call;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Runs a kernel. It remembers the output types for the last input shapes, which spares a steady run the shape rules. */
final class KernelAction implements Action {
    private record Memo(long[] signature, List<Type> outputs) {}

    private final Op op;
    private final Consumer<Call> kernel;
    /** For each input of the operator, its type if the kernel holds it already, and null if the run passes it. */
    private final List<@Nullable Type> baked;

    private volatile Memo memo = new Memo(new long[] {-1}, List.of());

    KernelAction(Op op, Consumer<Call> kernel, List<@Nullable Type> baked) {
        this.op = op;
        this.kernel = kernel;
        this.baked = baked;
    }

    @Override
    public Object[] run(Workspace workspace, Object[] inputs) {
        Tensor[] tensors = new Tensor[inputs.length];
        for (int i = 0; i < inputs.length; i++) {
            tensors[i] = ControlActions.tensor(inputs[i]);
        }
        Memo known = memo;
        if (!matches(known.signature(), tensors)) {
            known = infer(tensors);
            memo = known;
        }
        Call call = new Call(workspace, Arrays.asList(tensors), known.outputs());
        if (!call.finishIfEmpty()) {
            kernel.accept(call);
        }
        Object[] outputs = new Object[known.outputs().size()];
        for (int i = 0; i < outputs.length; i++) {
            outputs[i] = workspace.retain(call.result(i));
        }
        return outputs;
    }

    private Memo infer(Tensor[] tensors) {
        LongStream.Builder signature = LongStream.builder();
        List<Type> types = new ArrayList<>();
        int next = 0;
        for (Type held : baked) {
            if (held != null) {
                types.add(held);
                continue;
            }
            Tensor tensor = tensors[next++];
            types.add(Type.of(tensor));
            signature.add(tensor.rank());
            Arrays.stream(tensor.shape()).forEach(signature::add);
            if (Type.followsContents(tensor)) {
                Arrays.stream(tensor.toLongArray()).forEach(signature::add);
            }
        }
        return new Memo(signature.build().toArray(), op.infer(types));
    }

    /** Compares in the order that {@link #infer} writes: each rank and size decides how much follows. */
    private static boolean matches(long[] signature, Tensor[] tensors) {
        int at = 0;
        for (Tensor tensor : tensors) {
            if (signature[at++] != tensor.rank()) {
                return false;
            }
            for (int axis = 0; axis < tensor.rank(); axis++) {
                if (signature[at++] != tensor.dim(axis)) {
                    return false;
                }
            }
            for (int i = Type.followsContents(tensor) ? 0 : tensor.size(); i < tensor.size(); i++) {
                if (signature[at++] != tensor.getLong(i)) {
                    return false;
                }
            }
        }
        return at == signature.length;
    }
}
