package dev.paddock.passes;

import dev.paddock.graph.Fused;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers float32 element-wise operators, and a heavy one that feeds them, into {@link Fused} nodes. Going backward, a node
 * joins a group if only that group reads it, so a group has one result and can run where its last node stood.
 */
final class Fuse extends Rewrite {
    private static final int MOST_STEPS = 24;

    private static final class Group {
        /** In order of execution. */
        final Deque<Node> steps = new ArrayDeque<>();

        @Nullable
        Node head;
    }

    private final Map<Node, Group> groups = new HashMap<>();

    Fuse(Graph source, Predicate<Op> isStep, Predicate<Op> isHead) {
        super(source);
        Map<Value, List<Node>> readers = readers();
        Set<Value> outputs = Set.copyOf(source.outputs());
        for (int i = source.nodes().size() - 1; i >= 0; i--) {
            Node node = source.nodes().get(i);
            boolean step = isStep.test(node.op());
            if ((!step && !isHead.test(node.op())) || node.output().dtype() != DType.FLOAT32) {
                continue;
            }
            Group group = outputs.contains(node.output())
                    ? null
                    : onlyReader(node.output(), readers.getOrDefault(node.output(), List.of()));
            if (step) {
                group = group == null || group.steps.size() == MOST_STEPS ? new Group() : group;
                group.steps.addFirst(node);
                groups.put(node, group);
            } else if (group != null && group.head == null) {
                group.head = node;
                groups.put(node, group);
            }
        }
    }

    private @Nullable Group onlyReader(Value value, List<Node> readers) {
        Group group = readers.isEmpty() ? null : groups.get(readers.get(0));
        if (group == null
                || !readers.stream().allMatch(reader -> groups.get(reader) == group && reader != group.head)) {
            return null;
        }
        return isBroadcast(value.type(), group.steps.getLast().output().type()) ? null : group;
    }

    /** A value that is broadcast would be computed again for each copy. */
    private static boolean isBroadcast(Type part, Type whole) {
        if (!part.hasRank() || !whole.hasRank()) {
            return false;
        }
        return part.rank() != whole.rank()
                || IntStream.range(0, part.rank())
                        .anyMatch(
                                axis -> part.dim(axis).is(1) && !whole.dim(axis).is(1));
    }

    @Override
    boolean rewrite(Node node) {
        Group group = groups.get(node);
        if (group != null && group.steps.getLast() == node) {
            replace(node.output(), emit(group));
        }
        return group != null;
    }

    private Value emit(Group group) {
        Node head = group.head;
        Set<Value> inner = group.steps.stream().map(Node::output).collect(Collectors.toCollection(HashSet::new));
        List<Value> registers = new ArrayList<>();
        List<Value> inputs = new ArrayList<>();
        if (head != null) {
            builder.origin(head.origin());
            inner.add(head.output());
            registers.add(head.output());
            inputs.addAll(head.inputs());
        }
        List<Value> operands = group.steps.stream()
                .flatMap(step -> step.inputs().stream())
                .filter(value -> !inner.contains(value))
                .distinct()
                .toList();
        registers.addAll(operands);
        inputs.addAll(operands);
        List<Fused.Step> steps = new ArrayList<>();
        for (Node step : group.steps) {
            steps.add(new Fused.Step(
                    step.op(), step.inputs().stream().map(registers::indexOf).toList(), step.origin()));
            registers.add(step.output());
        }
        return builder.apply(
                new Fused(
                        head == null ? null : head.op(),
                        head == null ? 0 : head.inputs().size(),
                        steps),
                replacements(inputs));
    }
}
