package dev.paddock.autodiff;

import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Value;
import dev.paddock.program.Origin;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One backward pass of a loop, divided into what is recorded on the way forward and what is computed on the way back.
 * The record holds the carried tensors that the pass reads. A carried array is too large to keep for every pass, and a
 * value that the body only overwrites may be unset, so of those it holds what the pass makes of them.
 *
 * @param recording takes the body's inputs, and gives what is to be recorded
 * @param back takes what was recorded, the fixed inputs, and the cotangents; gives what the whole pass does
 */
record Replay(Graph recording, Graph back) {
    /** The pass takes the body's inputs, the first of which are {@code carried}, and then cotangents. */
    static Replay of(Graph pass, Graph body, int carried, Origin loop) {
        int inputs = body.inputs().size();
        List<Value> state = pass.inputs().subList(0, carried);
        Set<Value> read = body.useCounts().keySet();
        Set<Value> unkept = IntStream.range(0, carried)
                .filter(i -> state.get(i).type().isArray()
                        || !read.contains(body.inputs().get(i)))
                .mapToObj(state::get)
                .collect(Collectors.toCollection(HashSet::new));
        Set<Value> backward =
                new HashSet<>(pass.inputs().subList(inputs, pass.inputs().size()));
        List<Value> recordable = new ArrayList<>(state);
        List<Node> forwardNodes = new ArrayList<>();
        List<Node> backNodes = new ArrayList<>();
        for (Node node : pass.nodes()) {
            boolean isBackward = node.inputs().stream().anyMatch(backward::contains);
            if (isBackward) {
                backward.addAll(node.outputs());
            } else {
                forwardNodes.add(node);
            }
            if (isBackward || node.inputs().stream().noneMatch(unkept::contains)) {
                backNodes.add(node);
            } else {
                recordable.addAll(node.outputs());
                node.outputs().stream().filter(value -> value.type().isArray()).forEach(unkept::add);
            }
        }
        recordable.retainAll(
                new Graph(List.of(), backNodes, pass.outputs()).useCounts().keySet());
        if (recordable.stream().anyMatch(unkept::contains)) {
            throw Rules.noGradient(loop, " while it hands a tensor array to a branch or loop within it");
        }
        List<Value> backInputs = new ArrayList<>(recordable);
        backInputs.addAll(pass.inputs().subList(carried, pass.inputs().size()));
        return new Replay(
                new Graph(pass.inputs().subList(0, inputs), forwardNodes, recordable),
                new Graph(backInputs, backNodes, pass.outputs()));
    }
}
