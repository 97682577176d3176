package dev.paddock.passes;

import dev.paddock.graph.Fused;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.program.Origin;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the passes in order. Each builds a new graph, which infers and so checks every type again. */
public final class Passes {
    private Passes() {}

    /**
     * The graph after every pass.
     *
     * @param isStep the element-wise operators that the back end can run as steps of a {@link Fused}
     * @param isHead the operators that it can run ahead of such steps
     */
    public static Graph optimize(Graph graph, Predicate<Op> isStep, Predicate<Op> isHead) {
        return optimize(graph, isStep, isHead, (name, result) -> {});
    }

    /** Likewise, and shows {@code after} the name and result of each pass. */
    public static Graph optimize(
            Graph graph, Predicate<Op> isStep, Predicate<Op> isHead, BiConsumer<String, Graph> after) {
        Graph result = run("widening", graph, WidenHalves::new, after);
        result = run("hoisting out of loops", result, HoistInvariants::new, after);
        result = run("choosing layouts", result, ChooseLayouts::new, after);
        result = run("folding affines", result, FoldAffines::new, after);
        result = run("merging convolutions", result, MergePointwise::new, after);
        result = run("averaging first", result, AverageFirst::new, after);
        result = run("absorbing transposes", result, source -> new AbsorbTransposes(source, isHead), after);
        return run("fusing", result, source -> new Fuse(source, isStep, isHead), after);
    }

    /** A node's own origin, then those of the operators that were fused with it. */
    public static List<Origin> origins(Node node) {
        List<Fused.Step> steps = node.op() instanceof Fused fused ? fused.steps() : List.of();
        return Stream.concat(Stream.of(node.origin()), steps.stream().map(Fused.Step::origin))
                .distinct()
                .toList();
    }

    private static Graph run(String name, Graph graph, Function<Graph, Rewrite> pass, BiConsumer<String, Graph> after) {
        Graph result = run(name, graph, pass);
        after.accept(name, result);
        return result;
    }

    private static Graph run(String name, Graph graph, Function<Graph, Rewrite> pass) {
        Graph result = pass.apply(graph).run(body -> run(name, body, pass));
        for (int i = 0; i < graph.outputs().size(); i++) {
            Type before = graph.outputs().get(i).type();
            Type after = result.outputs().get(i).type();
            boolean ranked = before.hasRank() && after.hasRank();
            if (before.dtype() != after.dtype()
                    || (ranked
                            && (before.rank() != after.rank()
                                    || IntStream.range(0, before.rank())
                                            .anyMatch(axis -> before.dim(axis).contradicts(after.dim(axis)))))) {
                throw new IllegalStateException(
                        "Output %s went from %s to %s in %s.".formatted(i, before, after, name));
            }
        }
        return result;
    }
}
