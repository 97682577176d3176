package dev.paddock.device.cpu;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tensor array during a run. The workspace counts its holders, so that a write to an array which nothing else holds is
 * made in place, and so that its elements are charged only while it lives.
 */
final class TensorArray {
    /** What a gap is charged as. */
    private static final Tensor GAP = Tensor.zeros(DType.BOOL, 0);

    private final Workspace workspace;
    private final List<Tensor> elements = new ArrayList<>();
    int holders;

    TensorArray(Workspace workspace) {
        this.workspace = workspace;
    }

    int length() {
        return elements.size();
    }

    /** Null where nothing was written. */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    Tensor get(long position) {
        Tensor element = position >= 0 && position < length() ? elements.get((int) position) : GAP;
        return element == GAP ? null : element;
    }

    void set(long position, @Nullable Tensor element) {
        while (length() <= position) {
            workspace.checkDeadline();
            elements.add(workspace.keep(GAP));
        }
        workspace.forget(elements.set((int) position, workspace.keep(element == null ? GAP : element)));
    }

    void remove(int position) {
        workspace.forget(elements.remove(position));
    }

    /** This array if its last holder has let go, and otherwise a copy. */
    TensorArray writable() {
        if (holders == 0) {
            return this;
        }
        TensorArray copy = new TensorArray(workspace);
        elements.forEach(element -> copy.elements.add(workspace.keep(element)));
        return copy;
    }

    void clear() {
        elements.forEach(workspace::forget);
        elements.clear();
    }
}
