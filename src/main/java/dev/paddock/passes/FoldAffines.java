package dev.paddock.passes;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Dim;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Folds the constant factors and terms that follow a convolution or matrix product, such as batch norm and bias, into its
 * weights and bias. It also drops arithmetic that does nothing, which Paddle puts before most outputs.
 */
final class FoldAffines extends Rewrite {
    private final Map<Value, List<Node>> readers = readers();
    private final Set<Value> outputs = Set.copyOf(source.outputs());
    private final Set<Node> folded = new HashSet<>();

    FoldAffines(Graph source) {
        super(source);
    }

    @Override
    boolean rewrite(Node node) {
        return folded.contains(node)
                || (node.op() instanceof NetworkOps.Linear && foldFollowers(node))
                || dropIdentity(node);
    }

    private boolean dropIdentity(Node node) {
        if (!(node.op() instanceof ElementOps.Binary binary)
                || !node.input(1).isConstant()
                || node.input(1).rank() != 0) {
            return false;
        }
        double operand = node.input(1).constant().getDouble(0);
        // Adding zero turns -0 into 0, which a later operator could tell.
        boolean idle = (binary.fn() == BinaryFn.MUL && operand == 1)
                || (binary.fn() == BinaryFn.ADD
                        && operand == 0
                        && (!readers.containsKey(node.output())
                                || !node.output().dtype().isFloat()));
        if (idle) {
            replace(node.output(), replacement(node.input(0)));
        }
        return idle;
    }

    private boolean foldFollowers(Node node) {
        Value weights = node.input(1);
        if (weights.dtype() != DType.FLOAT32
                || !node.inputs().stream().skip(1).allMatch(Value::isConstant)
                || (node.op() instanceof NetworkOps.MatMul && weights.rank() != 2)) {
            return false;
        }
        int channels = node.output().dim(-1);
        Value factor = null;
        Value bias = node.inputs().size() > 2
                ? replacement(node.input(2))
                : builder.scalar(DType.FLOAT32, 0).broadcast(channels);
        Value last = node.output();
        for (Node next = affineReader(last); next != null; next = affineReader(last)) {
            BinaryFn fn = ((ElementOps.Binary) next.op()).fn();
            Value operand = builder.constant(
                            next.input(next.input(0) == last ? 1 : 0).constant())
                    .flatten();
            if (fn == BinaryFn.MUL) {
                factor = factor == null ? operand : factor.mul(operand);
            }
            bias = bias.map(fn, operand);
            folded.add(next);
            last = next.output();
        }
        if (last == node.output()) {
            return false;
        }
        Value scaled = factor == null
                ? replacement(weights)
                : scale(node.op(), replacement(weights), factor.broadcast(channels));
        replace(last, replacement(node.input(0)).apply(node.op(), scaled, bias));
        return true;
    }

    /** The value's only reader, if that adds or multiplies by a finite constant for each channel. */
    private @Nullable Node affineReader(Value value) {
        List<Node> all = readers.getOrDefault(value, List.of());
        if (all.size() != 1 || outputs.contains(value) || !(all.get(0).op() instanceof ElementOps.Binary binary)) {
            return null;
        }
        Node reader = all.get(0);
        boolean first = reader.input(0) == value;
        Value other = reader.input(first ? 1 : 0);
        boolean affine =
                binary.fn() == BinaryFn.ADD || binary.fn() == BinaryFn.MUL || (binary.fn() == BinaryFn.SUB && first);
        if (!affine || !other.isConstant() || other.rank() > value.rank()) {
            return null;
        }
        Dim count = other.type().elementCount();
        boolean perChannel = count.is(1)
                || (count.equals(other.type().dim(-1))
                        && count.equals(value.type().dim(-1)));
        return perChannel && Arrays.stream(other.constant().toDoubleArray()).allMatch(Double::isFinite) ? reader : null;
    }

    private static Value scale(Op op, Value weights, Value factor) {
        if (op instanceof NetworkOps.ConvTranspose conv) {
            return weights.reshape(conv.groups(), weights.dim(0) / conv.groups(), weights.dim(1), -1)
                    .mul(factor.reshape(conv.groups(), 1, weights.dim(1), 1))
                    .reshape(weights.shape());
        }
        boolean byColumn = op instanceof NetworkOps.MatMul product && !product.transposeB();
        return weights.mul(factor.alignAt(byColumn ? 1 : 0, weights.rank()));
    }
}
