package dev.paddock.device.cuda;

import dev.paddock.device.Backend;
import dev.paddock.device.Executable;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Nodes that the CPU's back end runs as a graph of their own, between copies. */
final class CpuSection implements Plan.Action {
    private final List<Value> inputs;
    private final List<Value> outputs;
    private final Executable executable;
    private final boolean repeatable;

    /** {@code readOutside} tells which of their outputs anything else needs. */
    CpuSection(List<Node> nodes, Predicate<Value> readOutside, Backend cpu) {
        Set<Node> members = Set.copyOf(nodes);
        inputs = nodes.stream()
                .flatMap(node -> node.inputs().stream())
                .filter(input -> !input.isConstant() && (input.node() == null || !members.contains(input.node())))
                .distinct()
                .toList();
        outputs = nodes.stream()
                .flatMap(node -> node.outputs().stream())
                .filter(readOutside)
                .toList();
        executable = cpu.compile(Unfuser.unfuse(new Graph(inputs, nodes, outputs)));
        repeatable = nodes.stream().allMatch(node -> node.op().isRepeatable());
    }

    /**
     * The nodes of a graph that must run in one section: all from the first to the last that handles a tensor array, or a
     * value that may be unset, since only tensors pass between back ends.
     */
    static List<Node> inseparable(List<Node> nodes) {
        Set<Value> special = new HashSet<>();
        Set<Node> handlers = new HashSet<>();
        int first = nodes.size();
        int last = -1;
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            boolean reads = node.inputs().stream().anyMatch(special::contains);
            boolean unset = mayLeaveUnset(node.op()) || (reads && node.op() instanceof Op.Nested);
            List<Value> made = node.outputs().stream()
                    .filter(value -> unset || value.type().isArray())
                    .toList();
            special.addAll(made);
            if (reads || !made.isEmpty()) {
                handlers.add(node);
                // One that reads nothing can wait, so it does not drag along what follows it.
                first = node.inputs().isEmpty() ? first : Math.min(first, i);
                last = i;
            }
        }
        int from = first;
        return IntStream.rangeClosed(0, last)
                .filter(i -> i >= from || handlers.contains(nodes.get(i)))
                .mapToObj(nodes::get)
                .toList();
    }

    private static boolean mayLeaveUnset(Op op) {
        return op instanceof ControlOps.Absent
                || (op instanceof Op.Nested nested
                        && nested.bodies().stream()
                                .flatMap(body -> body.nodes().stream())
                                .anyMatch(node -> mayLeaveUnset(node.op())));
    }

    List<Value> inputs() {
        return inputs;
    }

    List<Value> outputs() {
        return outputs;
    }

    void close() {
        executable.close();
    }

    @Override
    public List<Datum> run(Run run, List<Datum> operands) {
        boolean fromShapes = repeatable && operands.stream().allMatch(Datum::isConstant);
        if (!fromShapes) {
            run.recording.spoil();
        }
        return executable.run(operands.stream().map(run::host).toList(), run.deadline).stream()
                .map(result -> Datum.of(fromShapes ? Datum.Kind.FROM_SHAPES : Datum.Kind.VARYING, result))
                .toList();
    }
}
