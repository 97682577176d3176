package dev.paddock.engine;

import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A checked request for ordinary outputs. {@code bound} holds the graph's inputs, in order. */
record ForwardRun(LoadedModel model, List<Tensor> bound, List<Signature.Output> wanted, RunOptions options)
        implements PreparedRun {
    @Override
    public List<NamedTensor> run(Runnable checkpoint) {
        return named(model.compute(bound, options, checkpoint));
    }

    private List<NamedTensor> named(List<Tensor> results) {
        List<NamedTensor> outputs = new ArrayList<>(wanted.size());
        for (Signature.Output output : wanted) {
            outputs.add(new NamedTensor(output.name(), results.get(output.position())));
        }
        return Collections.unmodifiableList(outputs);
    }
}
