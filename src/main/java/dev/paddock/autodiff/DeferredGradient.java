package dev.paddock.autodiff;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Origin;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The gradient of a graph that is only made during the run. It takes that graph's inputs, then the cotangents. */
final class DeferredGradient implements ControlOps.Specializer {
    private final ControlOps.Specializer forward;
    private final int inputs;
    private final List<Integer> wanted;
    private final List<Integer> seeded;

    private DeferredGradient(ControlOps.Specializer forward, int inputs, List<Integer> wanted, List<Integer> seeded) {
        this.forward = forward;
        this.inputs = inputs;
        this.wanted = wanted;
        this.seeded = seeded;
    }

    /** Gives the gradients of a step whose operator is whatever {@code forward} makes for its operands. */
    static void of(ControlOps.Specializer forward, Step step) {
        List<Value> operands = new ArrayList<>(step.operands());
        DeferredGradient gradient = new DeferredGradient(forward, operands.size(), step.wanted(), step.seeded());
        step.seeded().forEach(result -> operands.add(step.cotangent(result)));
        List<Type> types = step.wanted().stream()
                .map(operand -> Tape.cotangentType(step.operand(operand).type()))
                .toList();
        ControlRules.giveAll(step, step.builder().applyAll(new ControlOps.Deferred(gradient, types), operands));
    }

    /** Puts off a rule until the shapes of its operands are known. */
    static void ofNode(Op op, Step step) {
        List<Value> operands = step.operands();
        if (operands.stream()
                .allMatch(operand -> operand.type().isStatic() || operand.type().isArray())) {
            throw Rules.noGradient(step.origin(), " with sizes that depend on its data in this way");
        }
        List<Type> types = operands.stream().map(Value::type).toList();
        List<Optional<Op>> constants = operands.stream()
                .map(operand -> Optional.ofNullable(operand.op()).filter(Constant.class::isInstance))
                .toList();
        of(new OneNode(op, step.origin(), types, constants), step);
    }

    @Override
    public Object key(List<@Nullable Tensor> actual) {
        return forward.key(actual.subList(0, inputs));
    }

    @Override
    public ControlOps.Specialized specialize(List<@Nullable Tensor> actual) {
        ControlOps.Specialized specialized = forward.specialize(actual.subList(0, inputs));
        Graph graph = specialized.graph();
        ControlRules.requireNoDraws(graph);
        Builder builder = new Builder(Kernels::evaluate);
        Tape tape = Tape.of(builder, graph);
        seeded.forEach(result -> tape.seedOutput(
                result,
                builder.input(Tape.cotangentType(tape.outputs().get(result).type()))));
        tape.backward(wanted);
        return new ControlOps.Specialized(
                specialized.key(),
                builder.finish(wanted.stream().map(tape::gradient).toList()));
    }

    /** One operator, for operands of fixed shapes. Constants stay so, since the fast kernels pack them. */
    private record OneNode(Op op, Origin origin, List<Type> types, List<Optional<Op>> constants)
            implements ControlOps.Specializer {
        @Override
        public Object key(List<@Nullable Tensor> actual) {
            List<Type> fixed = new ArrayList<>();
            for (Tensor tensor : actual) {
                fixed.add(
                        tensor == null
                                ? types.get(fixed.size())
                                : Type.of(tensor).withoutContents());
            }
            return fixed;
        }

        @Override
        public ControlOps.Specialized specialize(List<@Nullable Tensor> actual) {
            Builder builder = new Builder(Kernels::evaluate);
            builder.origin(origin);
            List<Value> operands = new ArrayList<>();
            for (int i = 0; i < actual.size(); i++) {
                Tensor tensor = actual.get(i);
                Value input = builder.input(
                        tensor == null ? types.get(i) : Type.of(tensor).withoutContents());
                operands.add(constants
                        .get(i)
                        .map(constant -> builder.apply(constant))
                        .orElse(input));
            }
            return new ControlOps.Specialized(key(actual), builder.finish(builder.applyAll(op, operands)));
        }
    }
}
