package dev.paddock.passes;

import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.tensor.DType;
import java.util.Map;

/** Makes one of two 1×1 convolutions with nothing between them, where one takes fewer multiplications than the two. */
final class MergePointwise extends Rewrite {
    /** The weights are multiplied at load, by the plain kernel. */
    private static final long MOST_WORK = 1L << 26;

    private final Map<Value, Integer> uses = source.useCounts();

    MergePointwise(Graph source) {
        super(source);
    }

    @Override
    boolean rewrite(Node second) {
        Node first = isPointwise(second) ? second.input(0).node() : null;
        if (first == null || !isPointwise(first) || uses.getOrDefault(first.output(), 0) != 1) {
            return false;
        }
        int in = first.input(1).dim(1);
        int middle = first.input(1).dim(0);
        int out = second.input(1).dim(0);
        if ((long) in * out >= (long) middle * (in + out)
                || (long) in * middle * out > MOST_WORK
                || in == 0
                || out == 0) {
            return false;
        }
        Value outer = replacement(second.input(1)).reshape(out, middle);
        Value weights = outer.matmul(replacement(first.input(1)).reshape(middle, in));
        Value bias =
                outer.matmul(bias(first, middle).reshape(middle, 1)).flatten().add(bias(second, out));
        if (!weights.isConstant() || !bias.isConstant()) {
            return false;
        }
        replace(second.output(), replacement(first.input(0)).apply(second.op(), weights.reshape(out, in, 1, 1), bias));
        return true;
    }

    private Value bias(Node node, int channels) {
        return node.inputs().size() > 2
                ? replacement(node.input(2))
                : builder.scalar(DType.FLOAT32, 0).broadcast(channels);
    }

    static boolean isPointwise(Node node) {
        return node.op().equals(new NetworkOps.Conv(Window.plain(2), 1))
                && node.output().dtype() == DType.FLOAT32
                && node.inputs().stream().skip(1).allMatch(Value::isConstant)
                && node.input(1).dim(2) == 1
                && node.input(1).dim(3) == 1;
    }
}
