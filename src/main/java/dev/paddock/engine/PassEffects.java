package dev.paddock.engine;

import dev.paddock.device.Backend;
import dev.paddock.graph.Constant;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Op;
import dev.paddock.ops.Lowerer;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Follows the operators of a file through the passes, by their origins. */
final class PassEffects {
    private final List<PassEffect> effects = new ArrayList<>();
    private final Set<Origin> standing;

    private PassEffects(List<Origin> saved) {
        this.standing = new LinkedHashSet<>(saved);
    }

    static List<PassEffect> of(Program saved, Program pruned, Backend backend) {
        List<Origin> all = origins(saved);
        PassEffects passes = new PassEffects(all);
        List<Origin> frozen = saved.allOperations().stream()
                .filter(Surgery::isTraining)
                .map(Operation::origin)
                .toList();
        passes.effects.add(new PassEffect("freezing", all.size(), List.of(), SavedOperator.listOf(frozen)));
        passes.add("pruning", origins(pruned));
        Graph lowered = Lowerer.lower(pruned).graph();
        passes.add("folding", origins(lowered).toList());
        backend.optimize(
                lowered, (name, graph) -> passes.add(name, origins(graph).toList()));
        return List.copyOf(passes.effects);
    }

    private void add(String name, List<Origin> left) {
        Set<Origin> kept = new HashSet<>(left);
        List<Origin> removed =
                standing.stream().filter(origin -> !kept.contains(origin)).toList();
        standing.retainAll(kept);
        effects.add(new PassEffect(name, left.size(), SavedOperator.listOf(removed), List.of()));
    }

    private static List<Origin> origins(Program program) {
        return program.allOperations().stream().map(Operation::origin).toList();
    }

    private static Stream<Origin> origins(Graph graph) {
        return graph.nodes().stream()
                .filter(node -> !(node.op() instanceof Constant))
                .flatMap(node -> {
                    List<Graph> bodies = node.op() instanceof Op.Nested nested ? nested.bodies() : List.of();
                    return Stream.concat(
                            Stream.of(node.origin()), bodies.stream().flatMap(PassEffects::origins));
                });
    }
}
