package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that read or write parts of a tensor by ranges. */
final class SliceLowerings {
    private static final String BOUNDS = " starts=StartsTensor|StartsTensorList ends=EndsTensor|EndsTensorList";

    private SliceLowerings() {}

    static void register(Lowerings table) {
        table.addAnyType(
                        "slice input starts ends",
                        op -> read(op, op.operand("input"), Collections.nCopies(op.ints("axes").length, 1L)))
                .legacy("slice" + BOUNDS);
        table.addAnyType("strided_slice x starts ends strides", op -> read(op, op.operand("x"), steps(op, "strides")))
                .legacy("strided_slice x=Input strides=StridesTensor|StridesTensorList" + BOUNDS);
        table.addAnyType("set_value x starts ends steps", SliceLowerings::setValue)
                .legacy("set_value x=Input update=ValueTensor steps=StepsTensorList" + BOUNDS);
        table.addAnyType("set_value_with_tensor x update starts ends steps", SliceLowerings::setValue);
        table.add("crop x shape offsets", SliceLowerings::crop)
                .legacy("crop_tensor shape=ShapeTensor|Shape offsets=OffsetsTensor|Offsets", "crop y=Y");
    }

    private static List<Long> steps(OpContext op, String name) {
        return Arrays.stream(op.longs(name)).boxed().toList();
    }

    private static void read(OpContext op, Operand x, List<Long> steps) {
        int[] dropped = op.ints("decrease_axis");
        if (x.value().type().isArray()) {
            Range range = range(op, op.builder().iota(ArrayLowerings.length(x)), steps, dropped, true);
            boolean one = !(op.declared("out").get(0) instanceof Declared.TensorArray);
            ArrayLowerings.give(
                    op,
                    "out",
                    one
                            ? ArrayLowerings.read(x, range.starts())
                            : ArrayLowerings.slice(x, range.starts(), range.ends(), steps.get(0)));
            return;
        }
        Range range = range(op, x.value(), steps, dropped, true);
        Operand part = x.withLod(List.of()).map(value -> range.of(value).squeeze(dropped));
        ArrayLowerings.give(op, "out", range.slice().axes().contains(0) ? part : part.withLod(x.lod()));
    }

    /** Bounds as Python means them. */
    private record Range(ShapeOps.Slice slice, Value starts, Value ends) {
        Value of(Value x) {
            return x.apply(slice, starts, ends);
        }
    }

    private static Range range(OpContext op, Value x, List<Long> steps, int[] dropped, boolean reading) {
        List<Integer> axes = Arrays.stream(op.ints("axes")).mapToObj(x::axis).toList();
        Range asked = new Range(new ShapeOps.Slice(axes, steps), op.vector("starts"), op.vector("ends"));
        boolean oldBackward = op.isBeforePaddle3() && steps.stream().anyMatch(step -> step < 0);
        boolean picks = reading && dropped.length > 0;
        if (!oldBackward && !picks) {
            return asked;
        }
        List<Value> starts = new ArrayList<>(Sizes.elements(asked.starts()));
        List<Value> ends = new ArrayList<>(Sizes.elements(asked.ends()));
        require(
                starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
                "the axes %s need as many starts, ends and steps",
                axes);
        for (int i = 0; i < axes.size(); i++) {
            int axis = axes.get(i);
            Value start = starts.get(i);
            Value end = ends.get(i);
            if (steps.get(i) < 0 && oldBackward) {
                // Paddle 2 takes an end of -1 for no end, and holds a start, or the end of a read, at the first
                // element.
                Value first = x.size(axis).neg();
                starts.set(i, start.max(first));
                ends.set(i, end.eq(-1).select(end.literal(Long.MIN_VALUE), reading ? end.max(first) : end));
            } else if (picks && Arrays.stream(dropped).map(x::axis).anyMatch(other -> other == axis)) {
                // A position that is a tensor becomes [i : i + 1], even where it is -1.
                ends.set(i, start.eq(-1).and(end.eq(0)).select(end.literal(Long.MAX_VALUE), end));
            }
        }
        return new Range(
                asked.slice(), op.builder().vector(starts), op.builder().vector(ends));
    }

    private static void setValue(OpContext op) {
        Operand x = op.operand("x");
        Value target = x.value();
        Range range = range(op, target, steps(op, "steps"), new int[0], false);
        Operand update = op.has("update") ? op.operand("update") : listed(op, x);
        require(update.isComplex() == x.isComplex(), "only one of the tensor and its update is complex");
        Iterator<Value> parts = update.parts().iterator();
        Operand written = x.withLod(List.of())
                .map(part -> part.apply(
                        new ShapeOps.SliceUpdate(range.slice()),
                        range.starts(),
                        range.ends(),
                        aligned(op, parts.next(), target.rank())));
        op.resultOperands("out", List.of(written));
    }

    private static Operand listed(OpContext op, Operand like) {
        Value real = CreationLowerings.listed(op, 0, like.value().dtype());
        return like.isComplex()
                ? Operand.complex(real, CreationLowerings.listed(op, 1, real.dtype()))
                : Operand.of(real);
    }

    /** An update is shaped for the slice as the index left it: without the picked axes, and with one for each None. */
    private static Value aligned(OpContext op, Value update, int rank) {
        List<Integer> picked = Arrays.stream(op.ints("decrease_axes"))
                .map(axis -> Type.axis(axis, rank))
                .distinct()
                .sorted()
                .boxed()
                .toList();
        int[] added = op.ints("none_axes");
        int seenRank = rank - picked.size() + added.length;
        for (int i = 0; i < added.length; i++) {
            int before = Math.min(added[i], rank);
            added[i] = i
                    + before
                    - (int) picked.stream().filter(axis -> axis < before).count();
        }
        Value aligned = trimmedTo(update, seenRank).padRank(seenRank).squeeze(added);
        for (int axis : picked) {
            aligned = aligned.unsqueeze(axis);
        }
        return aligned;
    }

    /** Drops leading axes, which must have size 1, down to the rank. */
    static Value trimmedTo(Value x, int rank) {
        return x.squeeze(IntStream.range(0, x.rank() - rank).toArray());
    }

    private static Value crop(OpContext op) {
        op.dropLod();
        Value x = op.input("x");
        Value offsets = op.has("offsets") || op.longs("offsets").length > 0
                ? op.vector("offsets")
                : op.builder().vector(new long[x.rank()]);
        Value asked = op.has("y") ? op.input("y").shape() : op.vector("shape");
        require(
                asked.dim(0) == x.rank() && offsets.dim(0) == x.rank(),
                "%s needs a size and an offset for each axis",
                x);
        Value ends = asked.eq(-1).select(x.shape(), offsets.add(asked));
        offsets.ge(0).and(offsets.le(ends)).and(ends.le(x.shape())).require("the crop reaches outside the tensor");
        List<Integer> axes = IntStream.range(0, x.rank()).boxed().toList();
        return x.apply(new ShapeOps.Slice(axes, Collections.nCopies(x.rank(), 1L)), offsets, ends);
    }
}
