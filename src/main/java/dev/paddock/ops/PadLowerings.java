package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Padding. A negative amount crops. */
final class PadLowerings {
    private PadLowerings() {}

    /** Pads the operator's input, or one part of a complex one, with a value. */
    private interface Padding {
        Value apply(OpContext op, Value x, Value fill);
    }

    static void register(Lowerings table) {
        padding(table, "pad", "x pad_value", PadLowerings::everyAxis).legacy();
        padding(table, "pad3d", "x paddings", (op, x, fill) -> image(op, x.withRank(5), fill, List.of(2, 1, 0)))
                .legacy("pad3d pad_value=value");
        table.old("pad2d x paddings", op -> image(op, op.input("x").withRank(4), fill(op), List.of(0, 1)))
                .legacy();
    }

    private static Lowerings.Row padding(Lowerings table, String name, String operands, Padding padding) {
        table.complex(name, op -> {
            Value real = op.input("x");
            Value imaginary = Planes.of(op, "x").im();
            op.resultOperands(
                    "out",
                    List.of(Operand.complex(
                            padding.apply(op, real, fill(op)), padding.apply(op, imaginary, real.literal(0)))));
        });
        return table.add(name + " " + operands, op -> padding.apply(op, op.input("x"), fill(op)));
    }

    private static Value fill(OpContext op) {
        return op.scalar("pad_value", op.input("x").dtype(), 0);
    }

    private static Value everyAxis(OpContext op, Value x, Value fill) {
        Value amounts = op.vector("paddings");
        OperandException.require(amounts.dim(0) % 2 == 0, "its paddings do not come in pairs");
        int end = amounts.dim(0);
        return constant(x.withRank(end / 2), amounts.slice(0, 0, end, 2), amounts.slice(0, 1, end, 2), fill);
    }

    /** {@code pairs} tells, for each spatial axis, which pair of amounts is its own. */
    private static Value image(OpContext op, Value x, Value fill, List<Integer> pairs) {
        Value amounts = op.vector("paddings").reshape(2 * pairs.size());
        int first = op.channelsLast() ? 1 : 2;
        String mode = op.choice("mode", "constant", "reflect", "replicate", "edge", "circular");
        if (mode.equals("constant")) {
            IntFunction<Value> side = after -> op.builder()
                    .vector(
                            new int[first],
                            pairs.stream()
                                    .map(pair -> amounts.at(0, 2L * pair + after))
                                    .toList(),
                            new int[2 - first]);
            return constant(x, side.apply(0), side.apply(1), fill);
        }
        Value y = x;
        for (int axis = 0; axis < pairs.size(); axis++) {
            y = repeating(
                    y,
                    first + axis,
                    amounts.at(0, 2L * pairs.get(axis)),
                    amounts.at(0, 2L * pairs.get(axis) + 1),
                    mode);
        }
        return y;
    }

    private static Value constant(Value x, Value before, Value after, Value fill) {
        Value y = x.apply(new ShapeOps.Pad(), before.max(0), after.max(0), fill);
        for (int axis = 0; axis < x.rank(); axis++) {
            if (!before.type().integers().get(axis).isSize()
                    || !after.type().integers().get(axis).isSize()) {
                Value start = before.at(0, axis).min(0).neg();
                Value end = y.size(axis).add(after.at(0, axis).min(0));
                start.le(end).require("the negative padding is more than the input's size");
                y = y.slice(axis, start, end);
            }
        }
        return y;
    }

    static Value withZeros(Value x, int axis, int before, int after) {
        return along(x, axis, before, after, 0);
    }

    static Value along(Value x, int axis, int before, int after, double fill) {
        IntFunction<Value> side = amount -> x.builder().vector(new int[axis], amount, new int[x.rank() - axis - 1]);
        return before == 0 && after == 0
                ? x
                : x.apply(new ShapeOps.Pad(), side.apply(before), side.apply(after), x.literal(fill));
    }

    /** Pads one axis with the input's own elements. */
    private static Value repeating(Value x, int axis, Value before, Value after, String mode) {
        if (Stream.of(before, after)
                .allMatch(amount -> amount.type().integers().get(0).is(0))) {
            return x;
        }
        Value size = x.size(axis);
        Value last = size.sub(1);
        Value place = x.builder().iota(size.add(before).add(after)).sub(before);
        return x.gather(
                axis,
                switch (mode) {
                    case "reflect" -> {
                        before.max(after).lt(size).require("reflect padding must be less than the input's size");
                        yield last.sub(last.sub(place.abs()).abs());
                    }
                    case "circular" -> place.mod(size);
                    default -> place.min(last).max(0);
                });
    }
}
