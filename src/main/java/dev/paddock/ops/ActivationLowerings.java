package dev.paddock.ops;

import dev.paddock.graph.Dim;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Activation functions. ProgramDesc stores as attributes some constants that PIR fixes. The common ones are written
 * with minima and maxima, which fuse, rather than with choices, which do not.
 */
final class ActivationLowerings {
    /** Past this, softplus is the identity as far as the tanh in mish can tell. */
    private static final double MISH_SATURATES = 20;

    private ActivationLowerings() {}

    static void register(Lowerings table) {
        table.add("relu x", op -> op.input("x").map(UnaryFn.RELU)).legacy();
        table.add("sigmoid x", op -> floats(op.input("x")).sigmoid()).legacy();
        table.add("tanh x", op -> floats(op.input("x")).tanh()).legacy();
        activation(table, "relu6", "relu6", (op, x) -> x.max(0).min(op.number("threshold", 6)));
        activation(table, "silu", "silu", (op, x) -> x.map(UnaryFn.SILU));
        activation(table, "swish", "swish", ActivationLowerings::swish);
        activation(table, "gelu", "gelu", (op, x) -> gelu(x, op.flag("approximate", false)));
        activation(table, "hardswish", "hard_swish", ActivationLowerings::hardSwish);
        activation(
                table,
                "hardsigmoid",
                "hard_sigmoid",
                (op, x) -> x.mul(op.number("slope", 0.2))
                        .add(op.number("offset", 0.5))
                        .max(0)
                        .min(1));
        activation(
                table,
                "hardtanh",
                "brelu",
                (op, x) -> x.max(op.number("t_min", 0)).min(op.number("t_max", 24)));
        activation(
                table,
                "leaky_relu",
                "leaky_relu negative_slope=alpha",
                (op, x) -> leaky(x, x.literal(op.number("negative_slope", 0.02))));
        activation(
                table,
                "rrelu",
                "rrelu",
                (op, x) -> leaky(x, x.literal((op.number("lower", 1. / 8) + op.number("upper", 1. / 3)) / 2)));
        activation(table, "elu", "elu", (op, x) -> exponential(x, op.number("alpha", 1), 1));
        activation(table, "celu", "celu", (op, x) -> exponential(x, op.number("alpha", 1), op.number("alpha", 1)));
        activation(
                table,
                "selu",
                "selu",
                (op, x) -> exponential(x, op.number("alpha", 1.6732632423543772), 1)
                        .mul(op.number("scale", 1.0507009873554805)));
        activation(table, "mish", "mish lambda=threshold", ActivationLowerings::mish);
        activation(
                table,
                "softplus",
                "softplus",
                (op, x) -> softplus(x, op.number("beta", 1), op.number("threshold", 20)));
        activation(table, "soft_relu", "soft_relu", (op, x) -> Layers.softplus(within(x, op.number("threshold", 40))));
        activation(
                table,
                "logsigmoid",
                "logsigmoid",
                (op, x) -> Layers.softplus(x.neg()).neg());
        activation(table, "softsign", "softsign", (op, x) -> x.div(x.abs().add(1)));
        activation(
                table,
                "softshrink",
                "softshrink threshold=lambda",
                (op, x) -> x.sub(within(x, op.number("threshold", 0.5))));
        activation(table, "hardshrink", "hard_shrink", ActivationLowerings::hardShrink);
        activation(table, "tanh_shrink", "tanh_shrink", (op, x) -> x.sub(x.tanh()));
        activation(
                table,
                "thresholded_relu",
                "thresholded_relu",
                (op, x) -> x.le(op.number("threshold", 1)).select(x.literal(op.number("value", 0)), x));
        activation(table, "maxout", "maxout", ActivationLowerings::maxout);
        activation(table, "softmax", "softmax", (op, x) -> softmax(x, op.integer("axis", -1)));
        activation(table, "log_softmax", "log_softmax", (op, x) -> logSoftmax(x, op.integer("axis", -1)));
        table.add("prelu x alpha", op -> Layers.widely(op.input("x"), x -> prelu(op, x)))
                .legacy();
        table.add(
                        "swiglu x y",
                        op -> Layers.widely(
                                op.input("x"),
                                x -> op.has("y")
                                        ? x.map(UnaryFn.SILU).mul(Layers.like(op, "y", x))
                                        : gated(x, gate -> gate.map(UnaryFn.SILU))))
                .legacy();
        table.add("dropout x seed p -> out mask", op -> dropout(op, op.input("x"), "p", "mode"))
                .legacy(
                        "dropout p=dropout_prob mode=dropout_implementation",
                        "dropout_nd p=dropout_prob mode=dropout_implementation");
    }

    private static void activation(
            Lowerings table, String name, String legacy, BiFunction<OpContext, Value, Value> formula) {
        table.add(name + " x", op -> Layers.widely(op.input("x"), x -> formula.apply(op, x)))
                .legacy(legacy);
    }

    /** Paddle takes integers here, and answers in float32. */
    private static Value floats(Value x) {
        return x.dtype().isInteger() ? DTypes.widened(x) : x;
    }

    private static Value within(Value x, double bound) {
        return x.max(-bound).min(bound);
    }

    private static Value swish(OpContext op, Value x) {
        double beta = op.number("beta", 1);
        return beta == 1 ? x.map(UnaryFn.SILU) : x.mul(x.mul(beta).sigmoid());
    }

    static Value gelu(Value x, boolean approximate) {
        if (!approximate) {
            return x.map(UnaryFn.GELU);
        }
        // (1 + tanh(u)) / 2 is sigmoid(2u).
        double twice = 2 * Math.sqrt(2 / Math.PI);
        return x.mul(x).mul(twice * 0.044715).add(twice).mul(x).sigmoid().mul(x);
    }

    private static Value hardSwish(OpContext op, Value x) {
        double offset = op.number("offset", 3);
        double threshold = op.number("threshold", 6);
        double scale = op.number("scale", 6);
        return offset == 3 && threshold == 6 && scale == 6
                ? x.map(UnaryFn.HARDSWISH)
                : x.add(offset).max(0).min(threshold).mul(x).div(scale);
    }

    /** The threshold itself survives only in later releases. */
    private static Value hardShrink(OpContext op, Value x) {
        double threshold = op.number("threshold", 0.5);
        return (Layers.isAfterPaddle30(op) ? x.abs().lt(threshold) : x.abs().le(threshold)).select(x.literal(0), x);
    }

    private static Value leaky(Value x, Value slope) {
        return x.min(0).mul(slope).add(x.max(0));
    }

    /** x above zero, and height · (exp(x / width) - 1) below. */
    private static Value exponential(Value x, double height, double width) {
        Value below = width == 1 ? x.min(0) : x.min(0).div(width);
        return below.exp().sub(1).mul(height).add(x.max(0));
    }

    private static Value softplus(Value x, double beta, double threshold) {
        Value scaled = x.mul(beta);
        return scaled.gt(threshold).select(x, Layers.softplus(scaled).div(beta));
    }

    private static Value mish(OpContext op, Value x) {
        double threshold = op.number("lambda", MISH_SATURATES);
        if (threshold < MISH_SATURATES) {
            return x.mul(softplus(x, 1, threshold).tanh());
        }
        // tanh(log(1 + e)) is n / (n + 2), where n = e · (e + 2).
        Value e = x.min(MISH_SATURATES).exp();
        Value n = e.mul(e.add(2));
        return n.div(n.add(2)).mul(x);
    }

    private static Value prelu(OpContext op, Value x) {
        Value alpha = Layers.like(op, "alpha", x);
        return leaky(
                x,
                switch (op.choice("mode", "all", "channel", "element")) {
                    case "all" -> alpha.scalar();
                    case "channel" -> alpha.flatten().alignAt(op.channelsLast() ? x.rank() - 1 : 1, x.rank());
                    default -> alpha.reshape(x.sizes(1, x.rank()));
                });
    }

    private static Value maxout(OpContext op, Value x) {
        Value image = x.withRank(4);
        int axis = image.axis(op.integer("axis", 1));
        return Layers.splitBy(image, axis, Layers.positive(op, "groups", 1))
                .reduce(Reduction.MAX, axis + 1)
                .squeeze(axis + 1);
    }

    /** The activation of the first half of the last axis, times the second half. */
    static Value gated(Value x, UnaryOperator<Value> activation) {
        Value halves = Layers.splitInto(x, x.rank() - 1, 2);
        return activation.apply(halves.at(-2, 0)).mul(halves.at(-2, 1));
    }

    static Value softmax(Value x, int axis) {
        return x.rank() == 0 ? softmax(x.flatten(), axis).scalar() : x.apply(new ReduceOps.Softmax(x.axis(axis)));
    }

    static Value logSoftmax(Value x, int axis) {
        if (x.rank() == 0) {
            return logSoftmax(x.flatten(), axis).scalar();
        }
        // An axis that may be empty gets an element that changes nothing, so that it has a largest.
        Dim size = x.type().dim(axis);
        Value some =
                size.isKnown() && !size.is(0) ? x : PadLowerings.along(x, x.axis(axis), 0, 1, Double.NEGATIVE_INFINITY);
        Value shifted = x.sub(some.reduce(Reduction.MAX, axis));
        return shifted.sub(shifted.exp().reduce(Reduction.SUM, axis).log());
    }

    /** Programs are frozen, so nothing is dropped; one mode scales instead. The names are those of the attributes. */
    static Value dropout(OpContext op, Value x, String rate, String mode) {
        if (op.choice(mode, "downgrade_in_infer", "downscale_in_infer", "upscale_in_train")
                .equals("upscale_in_train")) {
            return x;
        }
        return Layers.widely(x, wide -> wide.mul(wide.literal(1).sub(op.scalar(rate, wide.dtype(), 0.5))));
    }
}
