package dev.paddock.autodiff;

import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.RandomOps;
import dev.paddock.graph.Value;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/** Operators that run other graphs. What a body computed is not kept, so its gradient computes that again. */
final class ControlRules {
    private ControlRules() {}

    static void register(Rules table) {
        table.add(ControlOps.If.class, ControlRules::branch);
        table.add(ControlOps.While.class, (op, step) -> new LoopGradient(op, step).give());
        table.add(ControlOps.Deferred.class, (op, step) -> DeferredGradient.of(op.specializer(), step));
    }

    private static void branch(ControlOps.If op, Step step) {
        op.bodies().forEach(ControlRules::requireNoDraws);
        List<Value> gradients = step.builder()
                .branch(
                        step.x(),
                        () -> side(step, op.ifTrue(), 1),
                        () -> side(step, op.ifFalse(), 1 + op.ifTrue().inputs().size()));
        giveAll(step, gradients);
    }

    /** The gradients of all wanted operands, if the body that takes those from {@code first} on is the one to run. */
    private static List<Value> side(Step step, Graph body, int first) {
        int end = first + body.inputs().size();
        Tape tape = new Tape(step.builder(), body, step.operands().subList(first, end));
        step.seeded().forEach(result -> tape.seedOutput(result, step.cotangent(result)));
        Predicate<Integer> isOwn = operand -> operand >= first && operand < end;
        tape.backward(step.wanted().stream()
                .filter(isOwn)
                .map(operand -> operand - first)
                .toList());
        return step.wanted().stream()
                .map(operand ->
                        isOwn.test(operand) ? tape.gradient(operand - first) : step.zerosIfSet(step.operand(operand)))
                .toList();
    }

    /** Takes one gradient for each wanted operand. */
    static void giveAll(Step step, List<Value> gradients) {
        Iterator<Value> next = gradients.iterator();
        for (int operand : step.wanted()) {
            Value gradient = next.next();
            step.give(operand, () -> gradient);
        }
    }

    /** Refuses a body that would not compute the same again. */
    static void requireNoDraws(Graph body) {
        for (Node node : body.nodes()) {
            if (node.op() instanceof RandomOps.Draw) {
                throw Rules.noGradient(
                        node.origin(), " here, since it would draw other random numbers on the way back");
            } else if (node.op() instanceof Op.Nested nested) {
                nested.bodies().forEach(ControlRules::requireNoDraws);
            }
        }
    }
}
