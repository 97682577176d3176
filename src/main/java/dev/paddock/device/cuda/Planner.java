package dev.paddock.device.cuda;

import dev.paddock.device.Backend;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import dev.paddock.passes.Passes;
import dev.paddock.program.Origin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns an optimised graph into a plan: it decides where each node runs, loads the constants, and finds last uses. */
final class Planner {
    /** An action with the slots that it reads and fills: each is keyed by a value, or by a constant as it was loaded. */
    private record Draft(Plan.Action action, List<Origin> origins, List<Object> inputs, List<Value> outputs) {}

    private final Weights weights;
    private final Precision precision;
    private final Backend cpu;
    private final List<CpuSection> sections = new ArrayList<>();
    private final Set<String> cpuOperators = new TreeSet<>();

    Planner(Weights weights, Precision precision, Backend cpu) {
        this.weights = weights;
        this.precision = precision;
        this.cpu = cpu;
    }

    List<CpuSection> sections() {
        return List.copyOf(sections);
    }

    List<String> cpuOperators() {
        return List.copyOf(cpuOperators);
    }

    Plan plan(Graph graph) {
        List<Node> nodes = graph.nodes().stream()
                .filter(node -> !(node.op() instanceof Constant))
                .toList();
        List<Node> together = CpuSection.inseparable(nodes);
        Set<Node> members = Set.copyOf(together);
        Set<Value> readElsewhere = new HashSet<>(graph.outputs());
        nodes.stream().filter(node -> !members.contains(node)).forEach(node -> readElsewhere.addAll(node.inputs()));
        Set<Value> varying = new HashSet<>(graph.inputs());
        List<Draft> drafts = new ArrayList<>();
        for (Node node : nodes) {
            boolean varies = !(node.op() instanceof ShapeOps.ShapeOf)
                    && (!node.op().isRepeatable() || node.inputs().stream().anyMatch(varying::contains));
            if (varies) {
                varying.addAll(node.outputs());
            }
            if (!members.contains(node)) {
                Draft draft = onGpu(node);
                drafts.add(draft != null ? draft : onCpu(List.of(node), value -> true, varies));
            } else if (node == together.get(together.size() - 1)) {
                drafts.add(onCpu(together, readElsewhere::contains, true));
            }
        }
        return assemble(graph, drafts);
    }

    private @Nullable Draft onGpu(Node node) {
        Op op = node.op();
        KernelStep kernel = KernelStep.of(node);
        if (kernel != null) {
            List<Object> inputs = new ArrayList<>();
            for (Value input : node.inputs()) {
                int index = inputs.size();
                inputs.add(
                        input.op() instanceof Constant constant && !kernel.readsOnHost(index)
                                ? weights.onDevice(constant, kernel.packing(index, constant.type(), precision))
                                : key(input));
            }
            return new Draft(kernel, Passes.origins(node), inputs, node.outputs());
        }
        Plan.Action action;
        if (op instanceof ShapeOps.ShapeOf) {
            action = HostSteps::shapeOf;
        } else if (op instanceof ShapeOps.View view) {
            action = HostSteps.view(view);
        } else if (op instanceof ControlOps.Assert assertion) {
            action = HostSteps.assertion(assertion, node.origin());
        } else if (op instanceof ControlOps.If branch) {
            action = HostSteps.branch(
                    plan(branch.ifTrue()), branch.ifTrue().inputs().size(), plan(branch.ifFalse()));
        } else if (op instanceof ControlOps.While loop) {
            action = HostSteps.loop(plan(loop.body()), loop.carried());
        } else {
            return null;
        }
        return new Draft(
                action,
                Passes.origins(node),
                node.inputs().stream().map(this::key).toList(),
                node.outputs());
    }

    /** Shape arithmetic is not listed, as it costs no copy. */
    private Draft onCpu(List<Node> nodes, Predicate<Value> readOutside, boolean listed) {
        CpuSection section = new CpuSection(nodes, readOutside, cpu);
        sections.add(section);
        if (listed) {
            nodes.forEach(this::list);
        }
        List<Origin> origins = nodes.stream()
                .flatMap(node -> Passes.origins(node).stream())
                .distinct()
                .toList();
        return new Draft(section, origins, List.copyOf(section.inputs()), section.outputs());
    }

    private void list(Node node) {
        if (!(node.op() instanceof Constant)) {
            Passes.origins(node).forEach(origin -> cpuOperators.add(origin.operator()));
        }
        if (node.op() instanceof Op.Nested nested) {
            nested.bodies().forEach(body -> body.nodes().forEach(this::list));
        }
    }

    private Object key(Value value) {
        if (value.op() instanceof Constant constant) {
            return constant.isSmall()
                    ? Datum.of(Datum.Kind.CONSTANT, constant.tensor())
                    : weights.onDevice(constant, null);
        }
        return value;
    }

    private Plan assemble(Graph graph, List<Draft> drafts) {
        Map<Object, Integer> slots = new HashMap<>();
        Function<List<?>, List<Integer>> number = keys -> keys.stream()
                .map(key -> slots.computeIfAbsent(key, unused -> slots.size()))
                .toList();
        graph.inputs().forEach(input -> slots.put(input, slots.size()));
        List<Integer> outputs =
                number.apply(graph.outputs().stream().map(this::key).toList());
        Set<Integer> readLater = new HashSet<>(outputs);
        Deque<Plan.Step> steps = new ArrayDeque<>();
        for (int i = drafts.size() - 1; i >= 0; i--) {
            Draft draft = drafts.get(i);
            List<Integer> reads = number.apply(draft.inputs());
            List<Integer> writes = number.apply(draft.outputs());
            List<Integer> dying = Stream.concat(reads.stream(), writes.stream())
                    .distinct()
                    .filter(slot -> !readLater.contains(slot))
                    .toList();
            readLater.addAll(reads);
            steps.push(new Plan.Step(draft.action(), draft.origins(), reads, writes, dying));
        }
        Datum[] constants = new Datum[slots.size()];
        slots.forEach((key, slot) -> {
            if (key instanceof Datum constant) {
                constants[slot] = constant;
            }
        });
        return new Plan(constants, List.copyOf(steps), outputs);
    }
}
