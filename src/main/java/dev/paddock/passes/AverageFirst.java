package dev.paddock.passes;

import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes the mean of a widening 1×1 convolution over an image from the mean of its input. A squeeze-and-excitation block then
 * knows its factors before the wide image is made, which is left with one reader and need not be stored.
 */
final class AverageFirst extends Rewrite {
    private static final ReduceOps.Reduce MEAN = new ReduceOps.Reduce(ReduceOps.Reduction.MEAN, List.of(1, 2));

    AverageFirst(Graph source) {
        super(source);
    }

    @Override
    boolean rewrite(Node mean) {
        Node conv = mean.op().equals(MEAN) ? mean.input(0).node() : null;
        if (conv == null
                || !MergePointwise.isPointwise(conv)
                || conv.input(1).dim(1) >= conv.input(1).dim(0)) {
            return false;
        }
        List<Value> inputs = new ArrayList<>(replacements(conv.inputs()));
        inputs.set(0, inputs.get(0).apply(MEAN));
        replace(mean.output(), builder.apply(conv.op(), inputs));
        return true;
    }
}
