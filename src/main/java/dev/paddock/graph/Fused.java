package dev.paddock.graph;

import dev.paddock.program.Origin;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Several operators as one, so that a back end need not store what passes between them: an optional heavy one, then
 * float32 element-wise steps. The inputs are the heavy operator's, then the steps' operands.
 *
 * <p>A step reads registers: first the heavy operator's output, if there is one, then the operands, then the results of
 * earlier steps. The last step's result is the output.
 */
public record Fused(@Nullable Op head, int headInputs, List<Step> steps) implements Op.Single {
    /** A {@link ElementOps.Unary} or {@link ElementOps.Binary}, and the registers that it reads. */
    public record Step(Op op, List<Integer> registers, Origin origin) {}

    @Override
    public Type inferOne(List<Type> in) {
        List<Type> registers = new ArrayList<>();
        if (head != null) {
            registers.addAll(head.infer(in.subList(0, headInputs)));
        }
        registers.addAll(in.subList(headInputs, in.size()));
        for (Step step : steps) {
            try {
                registers.addAll(step.op()
                        .infer(step.registers().stream().map(registers::get).toList()));
            } catch (OperandException refusal) {
                throw refusal.at(step.origin());
            }
        }
        return registers.get(registers.size() - 1);
    }

    @Override
    public String toString() {
        return (head == null ? "" : head + " then ")
                + steps.stream().map(Step::op).toList();
    }
}
