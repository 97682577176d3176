package dev.paddock.graph;

import dev.paddock.program.Origin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One graph under construction: the outermost, or the body of a branch or loop. */
final class Scope {
    private record Expression(Op op, List<Value> inputs) {}

    final Builder builder;
    final @Nullable Scope parent;
    private final List<Value> arguments = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();
    private final Map<Expression, Node> expressions = new HashMap<>();
    /** Each outer value that is read here, and the extra input that stands for it. */
    private final Map<Value, Value> captures = new LinkedHashMap<>();

    Scope(Builder builder, @Nullable Scope parent) {
        this.builder = builder;
        this.parent = parent;
    }

    Value argument(Type type) {
        Value argument = new Value(this, null, type);
        arguments.add(argument);
        return argument;
    }

    /** The value as this scope sees it. */
    Value local(Value value, Origin origin) {
        if (value.scope() == this) {
            return value;
        }
        if (value.op() instanceof Constant constant) {
            return append(constant, List.of(), List.of(constant.type()), origin).output();
        }
        if (parent == null) {
            throw new IllegalStateException("A value of another graph, or of a finished body, is used: " + value);
        }
        return captures.computeIfAbsent(value, outer -> new Value(this, null, outer.type()));
    }

    @Nullable
    Node find(Op op, List<Value> inputs) {
        return op.isRepeatable() ? expressions.get(new Expression(op, inputs)) : null;
    }

    Node append(Op op, List<Value> inputs, List<Type> types, Origin origin) {
        Node node = find(op, inputs);
        if (node == null) {
            node = new Node(this, op, inputs, types, origin);
            nodes.add(node);
            if (op.isRepeatable()) {
                expressions.put(new Expression(op, node.inputs()), node);
            }
        }
        return node;
    }

    /** Ends the scope, keeping only the nodes and captures that the outputs or an effect need. */
    Builder.Body finish(List<Value> results, Origin origin) {
        List<Value> outputs =
                results.stream().map(value -> local(value, origin)).toList();
        Set<Value> needed = new HashSet<>(outputs);
        List<Node> live = new ArrayList<>();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            if (node.op().hasEffect() || node.outputs().stream().anyMatch(needed::contains)) {
                live.add(node);
                needed.addAll(node.inputs());
            }
        }
        Collections.reverse(live);
        captures.values().retainAll(needed);
        List<Value> inputs = new ArrayList<>(arguments);
        inputs.addAll(captures.values());
        nodes.clear();
        expressions.clear();
        return new Builder.Body(new Graph(inputs, live, outputs), List.copyOf(captures.keySet()));
    }
}
