package dev.paddock.graph;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Core operators in an order in which they can run. A graph is closed: it reads only its inputs and constants. */
public record Graph(List<Value> inputs, List<Node> nodes, List<Value> outputs) {
    public Graph {
        inputs = List.copyOf(inputs);
        nodes = List.copyOf(nodes);
        outputs = List.copyOf(outputs);
    }

    /** How many times each value is read, by a node or as an output. */
    public Map<Value, Integer> useCounts() {
        Map<Value, Integer> counts = new HashMap<>();
        nodes.forEach(node -> node.inputs().forEach(value -> counts.merge(value, 1, Integer::sum)));
        outputs.forEach(value -> counts.merge(value, 1, Integer::sum));
        return counts;
    }

    @Override
    public String toString() {
        return "graph of " + nodes.size() + " nodes";
    }
}
