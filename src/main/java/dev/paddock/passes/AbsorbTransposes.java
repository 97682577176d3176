package dev.paddock.passes;

import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Transposing;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link Transposing} nodes, where the back end has a kernel for them: of the transpose that turns a picture
 * channels-last for its first convolution, and of those that split and join the heads of attention.
 */
final class AbsorbTransposes extends Rewrite {
    private static final List<Integer> CHANNELS_LAST = List.of(0, 2, 3, 1);
    private static final int MOST_COLOURS = 4;

    private final Predicate<Op> isHead;
    private final Map<Value, List<Node>> readers = readers();
    private final Set<Value> outputs = Set.copyOf(source.outputs());
    private final Set<Node> absorbed = new HashSet<>();

    AbsorbTransposes(Graph source, Predicate<Op> isHead) {
        super(source);
        this.isHead = isHead;
    }

    @Override
    boolean rewrite(Node node) {
        if (absorbed.contains(node)) {
            return true;
        }
        if (!(node.op() instanceof NetworkOps.Linear op) || node.output().dtype() != DType.FLOAT32) {
            return false;
        }
        List<Integer> first = orderOf(node.input(0).node());
        if (op instanceof NetworkOps.Conv) {
            return first.equals(CHANNELS_LAST)
                    && node.inputs().stream().skip(1).allMatch(Value::isConstant)
                    && node.input(1).dim(1) <= MOST_COLOURS
                    && absorb(node, new Transposing(op, first, List.of(), List.of()), node);
        }
        if (!(op instanceof NetworkOps.MatMul product)
                || product.transposeA()
                || node.inputs().size() > 2
                || node.input(1).isConstant()) {
            return false;
        }
        List<Node> all = readers.getOrDefault(node.output(), List.of());
        List<Integer> result =
                all.size() == 1 && !outputs.contains(node.output()) ? ofWholeRows(orderOf(all.get(0))) : List.of();
        Transposing whole = new Transposing(
                op, ofWholeRows(first), ofWholeRows(orderOf(node.input(1).node())), result);
        return !(whole.first().isEmpty() && whole.second().isEmpty() && result.isEmpty())
                && absorb(node, whole, result.isEmpty() ? node : all.get(0));
    }

    private boolean absorb(Node node, Transposing whole, Node last) {
        if (!isHead.test(whole)) {
            return false;
        }
        List<Value> inputs = new ArrayList<>(node.inputs());
        inputs.set(0, before(inputs.get(0), whole.first()));
        inputs.set(1, before(inputs.get(1), whole.second()));
        replace(last.output(), builder.apply(whole, replacements(inputs)));
        absorbed.add(last);
        return true;
    }

    private static Value before(Value value, List<Integer> order) {
        return order.isEmpty() ? value : Objects.requireNonNull(value.node()).input(0);
    }

    /** Empty for any other operator, and for a transpose that a product has already absorbed. */
    private List<Integer> orderOf(@Nullable Node node) {
        return node != null && !absorbed.contains(node) && node.op() instanceof ShapeOps.Transpose transpose
                ? transpose.order()
                : List.of();
    }

    /** The order if it leaves the last axis where it is. */
    private static List<Integer> ofWholeRows(List<Integer> order) {
        return !order.isEmpty() && order.get(order.size() - 1) == order.size() - 1 ? order : List.of();
    }
}
