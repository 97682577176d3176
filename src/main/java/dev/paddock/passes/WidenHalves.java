package dev.paddock.passes;

import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;

/** Runs the heavy operators of 16-bit models in float32, where the fast kernels are, and rounds their results. */
final class WidenHalves extends Rewrite {
    WidenHalves(Graph source) {
        super(source);
    }

    @Override
    boolean rewrite(Node node) {
        Op op = node.op();
        boolean heavy =
                op instanceof NetworkOps.Linear || op instanceof NetworkOps.Pool || op instanceof ReduceOps.Softmax;
        if (!heavy || (node.output().dtype() != DType.FLOAT16 && node.output().dtype() != DType.BFLOAT16)) {
            return false;
        }
        List<Value> wide = replacements(node.inputs()).stream()
                .map(value -> value.cast(DType.FLOAT32))
                .toList();
        replace(node.output(), builder.apply(op, wide).cast(node.output().dtype()));
        return true;
    }
}
