package dev.paddock.passes;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** One pass over one graph: it visits the nodes in order and builds the new graph. Dead nodes drop out at the end. */
abstract class Rewrite {
    final Graph source;
    final Builder builder = new Builder(Kernels::evaluate);
    private final Map<Value, Value> replacements = new HashMap<>();

    Rewrite(Graph source) {
        this.source = source;
    }

    /** Gives the node's outputs their replacements and returns true, or returns false to have it copied. */
    abstract boolean rewrite(Node node);

    /** What a value of the old graph is in the new. */
    Value replacement(Value old) {
        return Objects.requireNonNull(replacements.get(old));
    }

    final List<Value> replacements(List<Value> old) {
        return old.stream().map(this::replacement).toList();
    }

    final void replace(Value old, Value value) {
        replacements.put(old, value);
    }

    final Graph run(UnaryOperator<Graph> onBodies) {
        source.inputs().forEach(input -> replace(input, builder.input(input.type())));
        for (Node node : source.nodes()) {
            builder.origin(node.origin());
            try {
                if (!rewrite(node)) {
                    copy(node, onBodies);
                }
            } catch (OperandException refusal) {
                throw refusal.at(node.origin());
            }
        }
        return builder.finish(replacements(source.outputs()));
    }

    private void copy(Node node, UnaryOperator<Graph> onBodies) {
        Op op = node.op() instanceof Op.Nested nested
                ? nested.withBodies(nested.bodies().stream().map(onBodies).toList())
                : node.op();
        List<Value> outputs = builder.applyAll(op, replacements(node.inputs()));
        for (int i = 0; i < outputs.size(); i++) {
            replace(node.outputs().get(i), outputs.get(i));
        }
    }

    /** The nodes that read each value, once for each operand. */
    final Map<Value, List<Node>> readers() {
        Map<Value, List<Node>> readers = new HashMap<>();
        source.nodes()
                .forEach(node -> node.inputs()
                        .forEach(input -> readers.computeIfAbsent(input, key -> new ArrayList<>())
                                .add(node)));
        return readers;
    }
}
