package dev.paddock.graph;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;

/** Finds what may change from run to run on equal inputs. Comparing two runs cannot tell: a coin often falls alike twice. */
public final class Chance {
    private Chance() {}

    /** The positions of the outputs that depend on a draw with no seed. */
    public static BitSet randomOutputs(Graph graph) {
        Set<Value> random = new HashSet<>();
        for (Node node : graph.nodes()) {
            if (drawsAnew(node.op()) || node.inputs().stream().anyMatch(random::contains)) {
                random.addAll(node.outputs());
            }
        }
        BitSet positions = new BitSet();
        for (int i = 0; i < graph.outputs().size(); i++) {
            positions.set(i, random.contains(graph.outputs().get(i)));
        }
        return positions;
    }

    private static boolean drawsAnew(Op op) {
        if (op instanceof Op.Nested nested) {
            return nested.bodies().stream()
                    .anyMatch(body -> !randomOutputs(body).isEmpty());
        }
        return op instanceof RandomOps.Draw draw && draw.seed() == 0;
    }
}
