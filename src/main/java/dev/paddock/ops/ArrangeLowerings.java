package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.Dim;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that reorder, join, split and repeat. */
final class ArrangeLowerings {
    private ArrangeLowerings() {}

    static void register(Lowerings table) {
        table.add("transpose x", ArrangeLowerings::transpose).legacy("transpose2 perm=axis", "transpose perm=axis");
        table.add("flip x", ArrangeLowerings::flip).legacy("flip axis=axis|dims");
        table.addMany("reverse x axis", ArrangeLowerings::reverse).legacy();
        table.add("roll x shifts", ArrangeLowerings::roll).legacy("roll shifts=ShiftsTensor axis=axis|dims");

        table.addMany("concat x axis", ArrangeLowerings::concat).legacy("concat axis=AxisTensor");
        table.add("stack x", op -> op.builder().stack(op.inputs("x"), op.integer("axis", 0)))
                .legacy("stack out=Y");
        table.addMany("split x sections axis", ArrangeLowerings::split)
                .legacy("split sections=SectionsTensorList axis=AxisTensor");
        table.addMany("split_with_num x axis", ArrangeLowerings::split);
        table.addMany("unbind input", op -> unstack(op, op.input("input"))).legacy("unbind input=X");
        table.addMany("unstack x", op -> unstack(op, op.input("x"))).legacy("unstack out=Y");

        table.add("expand x shape", op -> expand(op.input("x"), op.vector("shape")))
                .legacy("expand_v2 shape=Shape|expand_shapes_tensor");
        table.add(
                        "expand_as x y",
                        op -> expand(op.input("x"), op.has("y") ? op.input("y").shape() : op.vector("target_shape")))
                .legacy("expand_as_v2 y=Y|target_tensor");
        table.addMany("broadcast_tensors input", ArrangeLowerings::broadcastTensors)
                .legacy("broadcast_tensors input=X");
        table.add("tile x repeat_times", op -> tile(op.input("x"), op.vector("repeat_times")))
                .legacy(
                        "tile repeat_times=RepeatTimes|repeat_times_tensor",
                        "expand repeat_times=ExpandTimes|expand_times_tensor|expand_times");
        table.old("tile_as x target_tensor", ArrangeLowerings::tileAs).legacy("expand_as");
        table.add("repeat_interleave x", ArrangeLowerings::repeatInterleave)
                .legacy("repeat_interleave repeats=RepeatsTensor|Repeats axis=dim");
        table.add("repeat_interleave_with_tensor_index x repeats", ArrangeLowerings::repeatInterleave);
    }

    private static Value transpose(OpContext op) {
        int[] order = op.ints("perm");
        if (order.length == 0 || order[0] != 0) {
            op.dropLod();
        }
        return op.input("x").transpose(order);
    }

    private static void reverse(OpContext op) {
        Operand x = op.operand("x");
        if (x.value().type().isArray()) {
            ArrayLowerings.give(
                    op,
                    "out",
                    ArrayLowerings.slice(
                            x, op.builder().vector(-1), op.builder().vector(Long.MIN_VALUE), -1));
        } else {
            op.result("out", flip(op));
        }
    }

    private static Value flip(OpContext op) {
        Value x = op.input("x");
        if (x.rank() == 0) {
            return x;
        }
        List<Integer> axes =
                Arrays.stream(op.ints("axis")).map(x::axis).distinct().boxed().toList();
        return x.apply(
                new ShapeOps.Slice(axes, Collections.nCopies(axes.size(), -1L)),
                op.builder().vector(Collections.nCopies(axes.size(), -1L)),
                op.builder().vector(Collections.nCopies(axes.size(), Long.MIN_VALUE)));
    }

    /** Without axes, it rolls all the elements as one row. */
    private static Value roll(OpContext op) {
        Value x = op.input("x");
        int[] axes = op.ints("axis");
        List<Value> shifts = Sizes.elements(op.vector("shifts"));
        require(shifts.size() == Math.max(1, axes.length), "it has %s shifts for the axes %s", shifts.size(), axes);
        if (axes.length == 0) {
            return roll(x.flatten(), 0, shifts.get(0)).reshape(x.shape());
        }
        for (int i = 0; i < axes.length; i++) {
            x = roll(x, axes[i], shifts.get(i));
        }
        return x;
    }

    private static Value roll(Value x, int axis, Value shift) {
        Value size = x.size(axis);
        return x.gather(axis, x.builder().iota(size).sub(shift.mod(size.max(1))));
    }

    private static void concat(OpContext op) {
        List<Operand> parts = op.operands("x");
        int axis = op.integer("axis", 0);
        Value joined = op.builder().concat(op.inputs("x"), axis);
        List<Value> lod = List.of();
        if (joined.axis(axis) == 0) {
            op.dropLod();
            int levels = parts.get(0).lod().size();
            if (parts.stream().allMatch(part -> part.lod().size() == levels)) {
                lod = IntStream.range(0, levels)
                        .mapToObj(level -> joinOffsets(parts, level))
                        .toList();
            }
        }
        op.resultOperands("out", List.of(Operand.of(joined).withLod(lod)));
    }

    private static Value joinOffsets(List<Operand> parts, int level) {
        Value joined = parts.get(0).lod().get(level);
        for (Operand part : parts.subList(1, parts.size())) {
            Value later = part.lod().get(level).slice(0, 1, Long.MAX_VALUE).add(joined.at(0, -1));
            joined = joined.builder().vector(joined, later);
        }
        return joined;
    }

    private static void split(OpContext op) {
        Value x = op.input("x");
        int axis = x.axis(op.integer("axis", 0));
        int count = op.declared("out").size();
        int equalParts = op.integer("num", 0);
        List<Value> lengths = equalParts > 0
                ? equalLengths(x.size(axis), equalParts, count)
                : lengths(x.size(axis), op.vector("sections"));
        require(lengths.size() == count, "it has %s sections for %s results", lengths.size(), count);
        List<Value> parts = new ArrayList<>();
        Value start = x.size(axis).literal(0);
        for (Value length : lengths) {
            parts.add(x.slice(axis, start, start.add(length)));
            start = start.add(length);
        }
        Sizes.requireEqual(start, x.size(axis), "the sections do not add up to the size of the axis");
        if (axis == 0) {
            op.dropLod();
        }
        op.results("out", parts);
    }

    private static List<Value> equalLengths(Value size, int parts, int results) {
        require(parts == results, "it has %s sections for %s results", parts, results);
        return Collections.nCopies(parts, size.floorDiv(size.literal(parts)));
    }

    /** One section may be -1, and takes what the others leave. */
    private static List<Value> lengths(Value size, Value sections) {
        List<Value> asked = Sizes.elements(sections);
        Value rest = asked.stream().map(section -> section.max(0)).reduce(size, Value::sub);
        sections.eq(-1).cast(DType.INT64).reduceAll(Reduction.SUM).le(1).require("more than one section is -1");
        List<Value> lengths =
                asked.stream().map(section -> Sizes.orElse(section, rest)).toList();
        size.builder().vector(lengths).ge(0).require("the sections do not fit the size of the axis");
        return lengths;
    }

    private static void unstack(OpContext op, Value x) {
        int axis = x.axis(op.integer("axis", 0));
        int count = op.declared("out").size();
        Sizes.requireEqual(
                x.size(axis), x.size(axis).literal(count), "the size of the axis is not the number of results");
        op.dropLod();
        op.results("out", IntStream.range(0, count).mapToObj(i -> x.at(axis, i)).toList());
    }

    /** Broadcasts one way only: a size of {@code x} must be 1 or the one asked for, and -1 keeps it. */
    static Value expand(Value x, Value shape) {
        List<Value> sizes = new ArrayList<>(Sizes.elements(shape));
        int added = sizes.size() - x.rank();
        require(added >= 0, "%s cannot be expanded to %s axes", x, sizes.size());
        boolean asGiven = true;
        for (int axis = 0; axis < x.rank(); axis++) {
            Value asked = sizes.get(added + axis);
            Value size = Sizes.orElse(asked, x.size(axis));
            asGiven &= size.equals(asked);
            sizes.set(added + axis, size);
            Dim has = x.type().dim(axis);
            Dim wanted = Sizes.known(size);
            if (!has.is(1) && !has.equals(wanted) && !wanted.contradicts(Dim.ONE)) {
                require(!has.contradicts(wanted), "%s cannot be expanded to a size of 1 on axis %s", x, axis);
                size.ne(1).or(x.size(axis).eq(1)).require("a size that is not 1 cannot be expanded to 1");
            }
        }
        return x.broadcast(asGiven ? shape : sizes);
    }

    private static void broadcastTensors(OpContext op) {
        op.dropLod();
        op.results("out", broadcastTogether(op.inputs("input")));
    }

    static List<Value> broadcastTogether(List<Value> values) {
        Value widest = values.get(0);
        for (Value other : values.subList(1, values.size())) {
            widest = broadcastLike(widest, other);
        }
        Value model = widest;
        return values.stream().map(value -> broadcastLike(value, model)).toList();
    }

    private static Value broadcastLike(Value x, Value other) {
        return x.type().dims().equals(other.type().dims()) ? x : x.broadcast(other.shape());
    }

    private static Value tile(Value input, Value repeats) {
        List<Value> times = Sizes.elements(repeats);
        Value x = input.padRank(times.size());
        List<Integer> spread = new ArrayList<>();
        List<Object> sizes = new ArrayList<>();
        for (int axis = 0; axis < x.rank(); axis++) {
            int given = axis - (x.rank() - times.size());
            spread.addAll(List.of(0, 1));
            sizes.addAll(List.of(given < 0 ? (Object) 1 : times.get(given), 1));
        }
        return x.apply(new ShapeOps.Regroup(spread))
                .broadcast(sizes)
                .apply(new ShapeOps.Regroup(Collections.nCopies(x.rank(), 2)));
    }

    private static Value tileAs(OpContext op) {
        Value x = op.input("x");
        Value target = op.input("target_tensor");
        require(x.rank() == target.rank(), "%s and %s differ in rank", x, target);
        Value tiled = tile(x, target.shape().floorDiv(x.shape()));
        Sizes.requireSameShape(tiled, target, "the target's sizes are not multiples of the operand's");
        return tiled;
    }

    private static Value repeatInterleave(OpContext op) {
        Value x = op.input("x");
        int axis = x.axis(op.integer("axis", 0));
        Value repeats = op.vector("repeats");
        Value result;
        if (op.has("repeats")) {
            Sizes.requireEqual(repeats.size(0), x.size(axis), "there is not one count for each element of the axis");
            result = x.gather(axis, repeats.apply(new IndexOps.Runs()));
        } else {
            Object[] sizes = {repeats, Collections.nCopies(x.rank() - axis - 1, 1)};
            result = x.unsqueeze(axis + 1).broadcast(sizes).merge(axis, axis + 2);
        }
        long promised = op.longValue("output_size", -1);
        if (promised > 0) {
            Sizes.requireEqual(
                    result.size(axis), repeats.literal(promised), "the repeats do not add up to output_size");
        }
        op.dropLod();
        return result;
    }
}
