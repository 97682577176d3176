package dev.paddock.device.cpu;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A step of shape arithmetic, which gives its last results again while its operands are the very same. Its results are then
 * the very same too, so a run of a repeated shape skips all such steps.
 */
final class RememberedAction implements Action {
    @SuppressWarnings("ArrayRecordComponent")
    private record Last(Object[] inputs, Object[] outputs) {}

    private final Action action;
    private final boolean readsShapeOnly;
    private volatile @Nullable Last last;

    RememberedAction(Action action, boolean readsShapeOnly) {
        this.action = action;
        this.readsShapeOnly = readsShapeOnly;
    }

    @Override
    public Object[] run(Workspace workspace, Object[] inputs) {
        Object[] key =
                readsShapeOnly ? new Object[] {ControlActions.tensor(inputs[0]).shape()} : inputs;
        Last known = last;
        if (known != null && isSame(known.inputs(), key)) {
            return known.outputs();
        }
        Object[] outputs = action.run(workspace, inputs);
        if (Arrays.stream(key).noneMatch(workspace::reuses)
                && Arrays.stream(outputs).noneMatch(workspace::reuses)) {
            last = new Last(key, outputs);
        }
        return outputs;
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(Object[] known, Object[] given) {
        for (int i = 0; i < known.length; i++) {
            if (known[i] != given[i] && !(known[i] instanceof int[] shape && Arrays.equals(shape, (int[]) given[i]))) {
                return false;
            }
        }
        return true;
    }
}
