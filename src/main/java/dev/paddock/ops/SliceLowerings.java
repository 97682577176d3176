package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that read or write parts of a tensor by ranges. */
final class SliceLowerings {
    private static final String BOUNDS = " starts=StartsTensor|StartsTensorList ends=EndsTensor|EndsTensorList";

    private SliceLowerings() {}

    static void register(Lowerings table) {
        table.add("slice input starts ends", SliceLowerings::slice).legacy("slice" + BOUNDS);
        table.add("strided_slice x starts ends strides", SliceLowerings::stridedSlice)
                .legacy("strided_slice x=Input strides=StridesTensor|StridesTensorList" + BOUNDS);
        table.add("crop x shape offsets", SliceLowerings::crop)
                .legacy("crop_tensor shape=ShapeTensor|Shape offsets=OffsetsTensor|Offsets", "crop y=Y");
    }

    private static Value slice(OpContext op) {
        Value x = op.input("input");
        return read(op, x, range(op, x, Collections.nCopies(op.ints("axes").length, 1L), "decrease_axis"));
    }

    private static Value stridedSlice(OpContext op) {
        Value x = op.input("x");
        return read(op, x, range(op, x, Arrays.stream(op.longs("strides")).boxed().toList(), "decrease_axis"));
    }

    private static Value read(OpContext op, Value x, Range range) {
        if (range.slice().axes().contains(0)) {
            op.dropLod();
        }
        return range.of(x).squeeze(op.ints("decrease_axis"));
    }

    private record Range(ShapeOps.Slice slice, Value starts, Value ends) {
        Value of(Value x) {
            return x.apply(slice, starts, ends);
        }
    }

    private static Range range(OpContext op, Value x, List<Long> steps, String dropped) {
        List<Integer> axes = Arrays.stream(op.ints("axes")).mapToObj(x::axis).toList();
        return new Range(new ShapeOps.Slice(axes, steps), op.vector("starts"), op.vector("ends"));
    }

    /** Drops leading axes, which must have size 1, down to the rank. */
    static Value trimmedTo(Value x, int rank) {
        return x.squeeze(IntStream.range(0, x.rank() - rank).toArray());
    }

    private static Value crop(OpContext op) {
        op.dropLod();
        Value x = op.input("x");
        Value offsets = op.has("offsets") || op.longs("offsets").length > 0 ? op.vector("offsets") : op.builder().vector(new long[x.rank()]);
        Value asked = op.has("y") ? op.input("y").shape() : op.vector("shape");
        require(asked.dim(0) == x.rank() && offsets.dim(0) == x.rank(), "%s needs a size and an offset for each axis", x);
        Value ends = asked.eq(-1).select(x.shape(), offsets.add(asked));
        offsets.ge(0).and(offsets.le(ends)).and(ends.le(x.shape())).require("the crop reaches outside the tensor");
        List<Integer> axes = IntStream.range(0, x.rank()).boxed().toList();
        return x.apply(new ShapeOps.Slice(axes, Collections.nCopies(x.rank(), 1L)), offsets, ends);
    }
}
