package dev.paddock.ops;

import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Operators that take parts of a tensor by ranges. */
final class SliceLowerings {
    private SliceLowerings() {}

    static void register(Lowerings table) {
        table.add("slice input starts ends", SliceLowerings::slice)
                .legacy("slice starts=StartsTensor|StartsTensorList ends=EndsTensor|EndsTensorList");
    }

    private static Value slice(OpContext op) {
        Value x = op.input("input");
        List<Integer> axes = Arrays.stream(op.ints("axes")).mapToObj(x::axis).toList();
        Value part = x.apply(new ShapeOps.Slice(axes, Collections.nCopies(axes.size(), 1L)), op.vector("starts"), op.vector("ends"));
        return part.squeeze(op.ints("decrease_axis"));
    }
}
