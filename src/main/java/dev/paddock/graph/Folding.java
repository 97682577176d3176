package dev.paddock.graph;

import dev.paddock.program.Origin;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Computes at load what does not depend on the inputs. Small results are computed at once, since lowerings read them.
 * Large ones become recipes, so that a chain of operators on a weight keeps no copy of it.
 */
final class Folding {
    /** A result may outgrow what it is made of only up to this many elements, so that folding cannot bloat a model. */
    private static final long LARGEST_GROWN = 1 << 20;
    /** A recipe repeats the work of each that it reads. Past this cost the operator is left to the run. */
    private static final int DEAREST_RECIPE = 256;

    private Folding() {}

    /** The outputs as constants, or null if they are not to be folded. */
    static @Nullable List<Constant> fold(
            Builder.Evaluator evaluator, Op op, List<Value> inputs, List<Type> types, Origin origin) {
        if (!op.isRepeatable() || types.stream().anyMatch(Type::isArray)) {
            return null;
        }
        List<Dim> contents = types.size() == 1 ? types.get(0).contents() : null;
        if (contents != null && contents.stream().allMatch(Dim::isKnown)) {
            Tensor tensor = Tensor.zeros(types.get(0).dtype(), types.get(0).shape());
            for (int i = 0; i < contents.size(); i++) {
                tensor.setLong(i, contents.get(i).value());
            }
            return List.of(Constant.of(tensor));
        }
        if (!inputs.stream().allMatch(Value::isConstant) || !types.stream().allMatch(Type::isStatic)) {
            return null;
        }
        List<Constant> operands = inputs.stream()
                .map(value -> (Constant) Objects.requireNonNull(value.op()))
                .toList();
        Supplier<List<Tensor>> compute = () ->
                evaluator.evaluate(op, operands.stream().map(Constant::tensor).toList());
        if (types.stream().allMatch(type -> type.elementCount().value() <= Constant.SMALL)) {
            return now(compute);
        }
        double read = operands.stream()
                .mapToDouble(constant -> (double) constant.type().elementCount().value())
                .sum();
        double written = types.stream()
                .mapToDouble(type -> (double) type.elementCount().value())
                .sum();
        int cost = 1 + operands.stream().mapToInt(Constant::cost).sum();
        if (written > Math.max(read, LARGEST_GROWN) || cost > DEAREST_RECIPE) {
            return null;
        }
        return IntStream.range(0, types.size())
                .mapToObj(i -> Constant.lazy(types.get(i), cost, () -> {
                    try {
                        return compute.get().get(i);
                    } catch (OperandException refusal) {
                        throw refusal.at(origin);
                    }
                }))
                .toList();
    }

    private static @Nullable List<Constant> now(Supplier<List<Tensor>> compute) {
        try {
            // A copy, as a view would keep a larger array alive.
            return compute.get().stream()
                    .map(tensor -> Constant.of(tensor.copy()))
                    .toList();
        } catch (OperandException refusal) {
            return null; // It may sit in a branch that is never taken; the run reports it otherwise.
        }
    }
}
