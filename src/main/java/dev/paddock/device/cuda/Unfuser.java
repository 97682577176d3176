package dev.paddock.device.cuda;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.Fused;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Takes apart what was fused for the GPU, since the CPU fuses other operators, and expects a graph as it was lowered. */
final class Unfuser {
    private final Builder builder = new Builder(Kernels::evaluate);
    private final Map<Value, Value> copies = new HashMap<>();

    private Unfuser() {}

    /** The graph need not list the constants that it reads. */
    static Graph unfuse(Graph graph) {
        return new Unfuser().copy(graph);
    }

    private Graph copy(Graph graph) {
        graph.inputs().forEach(input -> copies.put(input, builder.input(input.type())));
        for (Node node : graph.nodes()) {
            builder.origin(node.origin());
            List<Value> made = apply(node.op(), copiesOf(node.inputs()));
            IntStream.range(0, made.size())
                    .forEach(i -> copies.put(node.outputs().get(i), made.get(i)));
        }
        return builder.finish(copiesOf(graph.outputs()));
    }

    private List<Value> copiesOf(List<Value> values) {
        return values.stream()
                .map(value -> value.op() instanceof Constant constant
                        ? builder.apply(constant)
                        : Objects.requireNonNull(copies.get(value)))
                .toList();
    }

    private List<Value> apply(Op op, List<Value> inputs) {
        if (op instanceof Op.Nested nested) {
            return builder.applyAll(
                    nested.withBodies(
                            nested.bodies().stream().map(Unfuser::unfuse).toList()),
                    inputs);
        } else if (op instanceof NetworkOps.Linear && inputs.size() > 2) {
            return List.of(builder.apply(op, inputs.subList(0, 2)).add(inputs.get(2)));
        }
        return op instanceof Fused fused ? List.of(steps(fused, inputs)) : builder.applyAll(op, inputs);
    }

    private Value steps(Fused fused, List<Value> inputs) {
        List<Value> registers = new ArrayList<>();
        if (fused.head() != null) {
            registers.addAll(apply(fused.head(), inputs.subList(0, fused.headInputs())));
        }
        registers.addAll(inputs.subList(fused.headInputs(), inputs.size()));
        for (Fused.Step step : fused.steps()) {
            builder.origin(step.origin());
            registers.add(builder.apply(
                    step.op(), step.registers().stream().map(registers::get).toList()));
        }
        return registers.get(registers.size() - 1);
    }
}
