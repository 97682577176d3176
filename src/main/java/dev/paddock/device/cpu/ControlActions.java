package dev.paddock.device.cpu;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.OperandException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The steps that run other plans. */
final class ControlActions {
    private static final int SPECIALIZATIONS_KEPT = 32;

    private static final Object UNSET = new Object();

    private ControlActions() {}

    static Action absent() {
        return (workspace, inputs) -> new Object[] {UNSET};
    }

    static Action isSet() {
        return (workspace, inputs) -> {
            Tensor answer = Tensor.zeros(DType.BOOL);
            answer.setLong(0, inputs[0] instanceof Tensor ? 1 : 0);
            return new Object[] {workspace.retain(answer)};
        };
    }

    static Tensor output(Object value) {
        if (value instanceof Tensor tensor) {
            return tensor;
        }
        throw new PaddockException(
                ErrorCode.BAD_OPERAND,
                "An output is set only in a branch or loop that these inputs do not reach.",
                "Give the model inputs of the types, shapes and ranges that it was made for.");
    }

    /** Refuses a value that is not a tensor. */
    static Tensor tensor(Object value) {
        if (value instanceof Tensor tensor) {
            return tensor;
        }
        throw new OperandException(
                value == UNSET
                        ? "it reads a value that nothing has set"
                        : "an operand is a tensor array, not a tensor");
    }

    static Action branch(Plan ifTrue, int trueInputs, Plan ifFalse) {
        return (workspace, inputs) -> holds(inputs[0])
                ? ifTrue.run(workspace, retained(workspace, inputs, 1, 1 + trueInputs))
                : ifFalse.run(workspace, retained(workspace, inputs, 1 + trueInputs, inputs.length));
    }

    /** Each pass gets the only hold on the carried values, so it can update them in place. */
    static Action loop(Plan body, int carried) {
        return (workspace, inputs) -> {
            boolean again = holds(inputs[0]);
            Object[] state = retained(workspace, inputs, 1, inputs.length);
            while (again) {
                workspace.checkDeadline();
                for (int i = carried; i < state.length; i++) {
                    workspace.retain(state[i]);
                }
                Object[] next = body.run(workspace, state);
                again = holds(next[0]);
                workspace.release(next[0]);
                workspace.sweep();
                System.arraycopy(next, 1, state, 0, carried);
            }
            for (int i = carried; i < state.length; i++) {
                workspace.release(state[i]);
            }
            return Arrays.copyOf(state, carried);
        };
    }

    static Action deferred(ControlOps.Specializer specializer, Function<Graph, Plan> planner) {
        Cache<Object, Plan> plans = Caffeine.newBuilder()
                .maximumSize(SPECIALIZATIONS_KEPT)
                .executor(Runnable::run)
                .build();
        return (workspace, inputs) -> {
            List<@Nullable Tensor> tensors = new ArrayList<>();
            for (Object input : inputs) {
                tensors.add(input instanceof TensorArray ? null : tensor(input));
            }
            Plan plan = plans.getIfPresent(specializer.key(tensors));
            if (plan == null) {
                ControlOps.Specialized specialized = specializer.specialize(tensors);
                plan = planner.apply(specialized.graph());
                plans.put(specialized.key(), plan);
            }
            return plan.run(workspace, retained(workspace, inputs, 0, inputs.length));
        };
    }

    private static Object[] retained(Workspace workspace, Object[] values, int from, int to) {
        Object[] range = Arrays.copyOfRange(values, from, to);
        for (Object value : range) {
            workspace.retain(value);
        }
        return range;
    }

    private static boolean holds(Object condition) {
        Tensor tensor = tensor(condition);
        OperandException.require(tensor.size() == 1, "the condition is %s, not one element", tensor);
        return tensor.getDouble(0) != 0;
    }
}
