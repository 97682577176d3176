package dev.paddock.graph;

import dev.paddock.program.Origin;
import java.util.List;

/** One use of a core operator, with the Paddle operator that it came from. */
public final class Node {
    private final Op op;
    private final List<Value> inputs;
    private final List<Value> outputs;
    private final Origin origin;

    Node(Scope scope, Op op, List<Value> inputs, List<Type> types, Origin origin) {
        this.op = op;
        this.inputs = List.copyOf(inputs);
        this.origin = origin;
        this.outputs = types.stream().map(type -> new Value(scope, this, type)).toList();
    }

    public Op op() {
        return op;
    }

    public List<Value> inputs() {
        return inputs;
    }

    public Value input(int index) {
        return inputs.get(index);
    }

    public List<Value> outputs() {
        return outputs;
    }

    /** The first output; most operators have no other. */
    public Value output() {
        return outputs.get(0);
    }

    public Origin origin() {
        return origin;
    }

    @Override
    public String toString() {
        return op + " " + inputs + " -> " + outputs;
    }
}
