package dev.paddock.passes;

import dev.paddock.graph.Graph;
import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Runs the passes in order. Each builds a new graph, which infers and so checks every type again. */
public final class Passes {
    private Passes() {}

    /**
     * @param isStep the element-wise operators that the back end can run as steps of a {@link Fused}
     * @param isHead the operators that it can run ahead of such steps
     */
    public static Graph optimize(Graph graph, Predicate<Op> isStep, Predicate<Op> isHead) {
        Graph result = run("widening", graph, WidenHalves::new);
        result = run("choosing layouts", result, ChooseLayouts::new);
        result = run("folding affines", result, FoldAffines::new);
        return run("fusing", result, source -> new Fuse(source, isStep, isHead));
    }

    private static Graph run(String name, Graph graph, Function<Graph, Rewrite> pass) {
        Graph result = pass.apply(graph).run(body -> run(name, body, pass));
        for (int i = 0; i < graph.outputs().size(); i++) {
            Type before = graph.outputs().get(i).type();
            Type after = result.outputs().get(i).type();
            boolean ranked = before.hasRank() && after.hasRank();
            if (before.dtype() != after.dtype() || (ranked && (before.rank() != after.rank()
                    || IntStream.range(0, before.rank()).anyMatch(axis -> before.dim(axis).contradicts(after.dim(axis)))))) {
                throw new IllegalStateException("Output %s went from %s to %s in %s.".formatted(i, before, after, name));
            }
        }
        return result;
    }
}
