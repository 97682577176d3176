package dev.paddock.device.cpu;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import dev.paddock.passes.Passes;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns an optimised graph into a plan: it picks each node's kernel, loads the constants, and finds last uses. */
final class Planner {
    /** A node's action, and the inputs that the run must pass to it. */
    record Choice(Action action, List<Value> inputs, StreamAction.@Nullable Stage stage) {
        Choice(Action action, List<Value> inputs) {
            this(action, inputs, null);
        }
    }

    private static final long MOST_DISCARDED_BYTES = 320L << 20;

    private final CpuBackend backend;
    private final Slabs slabs;
    /** Shared with nested graphs, so that a constant which several use is held once. */
    private final Map<Constant, Tensor> loaded = new HashMap<>();

    /** The values that follow from shapes and constants alone. */
    private final Set<Value> fromShapes = new HashSet<>();

    private long discardedBytes;

    Planner(CpuBackend backend, Slabs slabs) {
        this.backend = backend;
        this.slabs = slabs;
    }

    Plan plan(Graph graph) {
        List<Node> nodes = graph.nodes().stream()
                .filter(node -> !(node.op() instanceof Constant))
                .toList();
        List<Choice> choices = nodes.stream().map(this::choose).toList();
        Map<Value, Integer> slots = new HashMap<>();
        Function<List<Value>, int[]> number = values -> values.stream()
                .mapToInt(value -> slots.computeIfAbsent(value, key -> slots.size()))
                .toArray();
        graph.inputs().forEach(input -> slots.put(input, slots.size()));
        int[] outputs = number.apply(graph.outputs());
        Set<Value> readLater = new HashSet<>(graph.outputs());
        // The values that one step alone reads, and can take a row at a time.
        Set<Value> streamed = new HashSet<>();
        List<Plan.Step> steps = new ArrayList<>();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            List<Value> inputs = choices.get(i).inputs();
            List<Value> unread = node.outputs().stream()
                    .filter(value -> !readLater.contains(value))
                    .toList();
            List<Value> lastReads = inputs.stream()
                    .filter(value -> !value.isConstant() && !readLater.contains(value))
                    .toList();
            StreamAction.Stage stage = choices.get(i).stage();
            Action action = stage == null
                    ? choices.get(i).action()
                    : new StreamAction(choices.get(i).action(), stage, streamed.contains(node.output()));
            inputs.forEach(streamed::remove);
            for (int place = 0; stage != null && place < inputs.size(); place++) {
                if (stage.takesPending(place) && Collections.frequency(lastReads, inputs.get(place)) == 1) {
                    streamed.add(inputs.get(place));
                }
            }
            readLater.addAll(inputs);
            steps.add(new Plan.Step(
                    action,
                    Passes.origins(node),
                    node.op().toString(),
                    number.apply(inputs),
                    number.apply(node.outputs()),
                    number.apply(lastReads),
                    number.apply(unread)));
        }
        Collections.reverse(steps);
        Object[] constants = new Object[slots.size()];
        slots.forEach((value, slot) -> {
            if (value.op() instanceof Constant constant) {
                constants[slot] = loaded.computeIfAbsent(constant, Constant::tensor);
            }
        });
        return new Plan(
                constants,
                steps,
                number.apply(graph.inputs().stream()
                        .filter(input -> !readLater.contains(input))
                        .toList()),
                outputs);
    }

    private Choice choose(Node node) {
        Op op = node.op();
        if (op instanceof ControlOps.If branch) {
            return new Choice(
                    ControlActions.branch(
                            plan(branch.ifTrue()), branch.ifTrue().inputs().size(), plan(branch.ifFalse())),
                    node.inputs());
        } else if (op instanceof ControlOps.While loop) {
            return new Choice(ControlActions.loop(plan(loop.body()), loop.carried()), node.inputs());
        } else if (op instanceof ControlOps.Absent) {
            return new Choice(ControlActions.absent(), List.of());
        } else if (op instanceof ControlOps.IsSet) {
            return new Choice(ControlActions.isSet(), node.inputs());
        } else if (op instanceof ArrayOps.ArrayOp array) {
            return new Choice(ArrayActions.of(array), node.inputs());
        } else if (op instanceof ControlOps.Deferred deferred) {
            return new Choice(ControlActions.deferred(deferred.specializer(), backend::plan), node.inputs());
        }
        Prepared prepared = backend.prepare(node, slabs);
        prepared.heldInputs().forEach(index -> discarded(node.input(index)));
        List<Value> passed = IntStream.range(0, node.inputs().size())
                .filter(i -> !prepared.heldInputs().contains(i))
                .mapToObj(node::input)
                .toList();
        Action action = new KernelAction(new TypeMemo(op, node.inputs(), prepared.heldInputs()), prepared.kernel());
        boolean readsShape = op instanceof ShapeOps.ShapeOf;
        if (readsShape
                || (op.isRepeatable()
                        && passed.stream().allMatch(input -> input.isConstant() || fromShapes.contains(input)))) {
            fromShapes.addAll(node.outputs());
            return new Choice(new RememberedAction(action, readsShape), passed);
        }
        return new Choice(action, passed, prepared.stage());
    }

    /**
     * Packing a weight leaves behind its unpacked copies. The collector may let such large arrays pile up until a model
     * takes several times its size, so a large load asks for a collection now and then.
     */
    private void discarded(Value weights) {
        int copies = weights.op() instanceof Constant constant ? Math.max(1, constant.cost()) : 0;
        discardedBytes += weights.type().elementCount().value() * Float.BYTES * copies;
        if (discardedBytes > MOST_DISCARDED_BYTES) {
            discardedBytes = 0;
            System.gc();
        }
    }
}
