package dev.paddock.passes;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Moves out of a loop what is the same on every pass, such as a decoder's projection of its image. It goes, with the loop,
 * into a branch on the loop's first condition, so a loop that never runs still computes nothing and refuses nothing.
 */
final class HoistInvariants extends Rewrite {
    HoistInvariants(Graph source) {
        super(source);
    }

    private static Graph apply(Graph graph) {
        return new HoistInvariants(graph).run(HoistInvariants::apply);
    }

    @Override
    boolean rewrite(Node node) {
        if (!(node.op() instanceof ControlOps.While loop)) {
            return false;
        }
        Graph body = apply(loop.body());
        Set<Node> invariant = invariants(body, loop.carried());
        List<Value> operands = replacements(node.inputs());
        List<Value> results;
        if (invariant.isEmpty()) {
            results = builder.applyAll(new ControlOps.While(body), operands);
        } else {
            List<Value> carried = operands.subList(1, 1 + loop.carried());
            Builder skipped = new Builder(Kernels::evaluate);
            Op branch = new ControlOps.If(
                    hoisted(node, body, invariant, operands), skipped.finish(inputsLike(carried, skipped)));
            results = builder.applyAll(
                    branch,
                    Stream.of(operands.subList(0, 1), operands, carried)
                            .flatMap(List::stream)
                            .toList());
        }
        for (int i = 0; i < results.size(); i++) {
            replace(node.outputs().get(i), results.get(i));
        }
        return true;
    }

    private static Set<Node> invariants(Graph body, int carried) {
        Set<Value> fixed =
                new HashSet<>(body.inputs().subList(carried, body.inputs().size()));
        // Paddle carries whatever a loop reads, changed or not.
        IntStream.range(0, carried)
                .filter(i -> body.outputs().get(1 + i) == body.inputs().get(i))
                .forEach(i -> fixed.add(body.inputs().get(i)));
        Set<Node> invariant = new HashSet<>();
        for (Node node : body.nodes()) {
            if (node.op().isRepeatable()
                    && !node.op().hasEffect()
                    && node.inputs().stream().anyMatch(fixed::contains)
                    && node.inputs().stream().allMatch(input -> input.isConstant() || fixed.contains(input))
                    && node.outputs().stream().noneMatch(output -> output.type().isArray())) {
                invariant.add(node);
                fixed.addAll(node.outputs());
            }
        }
        return invariant;
    }

    /** A graph of the loop's operands that computes the invariants, and then runs a loop that takes them as they are. */
    private static Graph hoisted(Node loop, Graph body, Set<Node> invariant, List<Value> operands) {
        Builder outer = new Builder(Kernels::evaluate);
        List<Value> arguments = new ArrayList<>(inputsLike(operands, outer));
        Map<Value, Value> outside = pairs(body.inputs(), arguments.subList(1, arguments.size()));
        copy(body, node -> node.op() instanceof Constant || invariant.contains(node), outer, outside);

        List<Value> needed = Stream.concat(
                        body.nodes().stream()
                                .filter(node -> !invariant.contains(node))
                                .flatMap(node -> node.inputs().stream()),
                        body.outputs().stream())
                .filter(value -> invariant.contains(value.node()))
                .distinct()
                .toList();
        List<Value> parameters =
                Stream.concat(body.inputs().stream(), needed.stream()).toList();
        Builder inner = new Builder(Kernels::evaluate);
        Map<Value, Value> inside = pairs(parameters, inputsLike(parameters, inner));
        copy(body, node -> !invariant.contains(node), inner, inside);

        arguments.addAll(lookUp(needed, outside));
        outer.origin(loop.origin());
        return outer.finish(
                outer.applyAll(new ControlOps.While(inner.finish(lookUp(body.outputs(), inside))), arguments));
    }

    private static List<Value> inputsLike(List<Value> values, Builder builder) {
        return values.stream().map(value -> builder.input(value.type())).toList();
    }

    private static Map<Value, Value> pairs(List<Value> keys, List<Value> values) {
        Map<Value, Value> pairs = new HashMap<>();
        IntStream.range(0, keys.size()).forEach(i -> pairs.put(keys.get(i), values.get(i)));
        return pairs;
    }

    private static List<Value> lookUp(List<Value> values, Map<Value, Value> copies) {
        return values.stream()
                .map(value -> Objects.requireNonNull(copies.get(value)))
                .toList();
    }

    private static void copy(Graph graph, Predicate<Node> wanted, Builder builder, Map<Value, Value> copies) {
        for (Node node : graph.nodes()) {
            if (wanted.test(node)) {
                builder.origin(node.origin());
                copies.putAll(pairs(node.outputs(), builder.applyAll(node.op(), lookUp(node.inputs(), copies))));
            }
        }
    }
}
