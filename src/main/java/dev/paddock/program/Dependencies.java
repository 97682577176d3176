package dev.paddock.program;

import static dev.paddock.program.Operation.VALUES;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each variable and operation of a program needs. A result of a branch or loop needs only what flows into it, not
 * the whole of the blocks. Both kinds of node are told apart by identity.
 */
final class Dependencies {
    private final IdentityHashMap<Object, List<Object>> needs = new IdentityHashMap<>();
    private final IdentityHashMap<Object, List<Object>> neededBy = new IdentityHashMap<>();

    Dependencies(Program program) {
        program.operations().forEach(operation -> add(operation, null));
    }

    /** The given nodes, and all that they need. */
    Set<Object> upstreamOf(Collection<?> nodes) {
        return reach(nodes, needs);
    }

    /** The given nodes, and all that needs them. */
    Set<Object> downstreamOf(Collection<?> nodes) {
        return reach(nodes, neededBy);
    }

    private void add(Operation operation, @Nullable Operation parent) {
        if (parent != null) {
            link(operation, parent);
        }
        operation.allResults().forEach(result -> link(result, operation));
        operation.operands().forEach((slot, operands) -> {
            if (!operation.isLoop() || !slot.equals(VALUES)) {
                operands.forEach(operand -> link(operation, operand));
            }
        });
        List<Variable> values = operation.result(VALUES);
        for (Block block : operation.blocks()) {
            block.operations().forEach(inner -> add(inner, operation));
            if (operation.isLoop()) {
                addLoop(operation, block);
            } else if (operation.name().equals(Operation.RECURRENT)) {
                block.arguments().forEach(argument -> link(argument, operation));
                block.results().forEach(result -> link(operation, result));
            } else {
                for (int i = 0; i < values.size(); i++) {
                    link(values.get(i), block.results().get(i));
                }
            }
        }
    }

    private void addLoop(Operation loop, Block body) {
        link(loop, body.results().get(0));
        for (int i = 0; i < body.arguments().size(); i++) {
            Variable argument = body.arguments().get(i);
            link(loop.result(VALUES).get(i), argument);
            link(argument, loop);
            link(argument, loop.operand(VALUES).get(i));
            link(argument, body.results().get(i + 1));
        }
    }

    private void link(Object user, Object needed) {
        needs.computeIfAbsent(user, unused -> new ArrayList<>(2)).add(needed);
        neededBy.computeIfAbsent(needed, unused -> new ArrayList<>(2)).add(user);
    }

    private static Set<Object> reach(Collection<?> start, IdentityHashMap<Object, List<Object>> edges) {
        Set<Object> reached = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> pending = new ArrayDeque<>(start);
        while (!pending.isEmpty()) {
            Object node = pending.pop();
            if (reached.add(node)) {
                pending.addAll(edges.getOrDefault(node, List.of()));
            }
        }
        return reached;
    }
}
