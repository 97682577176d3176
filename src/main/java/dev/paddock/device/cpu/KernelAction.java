package dev.paddock.device.cpu;

import dev.paddock.graph.Type;
import dev.paddock.kernel.Call;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The step that runs a kernel. */
record KernelAction(TypeMemo types, Consumer<Call> kernel) implements Action {
    @Override
    public Object[] run(Workspace workspace, Object[] inputs) {
        Tensor[] tensors = new Tensor[inputs.length];
        for (int i = 0; i < inputs.length; i++) {
            tensors[i] = ControlActions.tensor(inputs[i]);
        }
        List<Tensor> operands = Arrays.asList(tensors);
        List<Type> outputTypes = types.outputs(operands);
        Call call = new Call(workspace, operands, outputTypes);
        if (!call.finishIfEmpty()) {
            kernel.accept(call);
        }
        Object[] outputs = new Object[outputTypes.size()];
        for (int i = 0; i < outputs.length; i++) {
            outputs[i] = workspace.retain(call.result(i));
        }
        return outputs;
    }
}
