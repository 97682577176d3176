package dev.paddock.ops;

import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.function.BiFunction;

/** Activation functions. ProgramDesc stores as attributes some constants that PIR fixes. */
final class ActivationLowerings {
    private ActivationLowerings() {}

    static void register(Lowerings table) {
        activation(table, "relu", "relu", (op, x) -> x.map(UnaryFn.RELU));
        activation(table, "relu6", "relu6", (op, x) -> x.max(0).min(op.number("threshold", 6)));
        activation(table, "sigmoid", "sigmoid", (op, x) -> x.sigmoid());
        activation(table, "tanh", "tanh", (op, x) -> x.tanh());
        activation(table, "silu", "silu", (op, x) -> x.map(UnaryFn.SILU));
        activation(table, "swish", "swish", ActivationLowerings::swish);
        activation(table, "gelu", "gelu", ActivationLowerings::gelu);
        activation(table, "hardswish", "hard_swish", ActivationLowerings::hardSwish);
        activation(table, "hardsigmoid", "hard_sigmoid", (op, x) -> x.mul(op.number("slope", 0.2)).add(op.number("offset", 0.5)).max(0).min(1));
        activation(table, "leaky_relu", "leaky_relu negative_slope=alpha", (op, x) -> leaky(x, x.literal(op.number("negative_slope", 0.02))));
        table.add("prelu x alpha", ActivationLowerings::prelu).legacy();
        table.add("softmax x", op -> softmax(op.input("x"), op.integer("axis", -1))).legacy();
        table.add("dropout x seed p -> out mask", ActivationLowerings::dropout).legacy("dropout p=dropout_prob mode=dropout_implementation");
    }

    private static void activation(Lowerings table, String name, String legacy, BiFunction<OpContext, Value, Value> formula) {
        table.add(name + " x", op -> formula.apply(op, op.input("x"))).legacy(legacy);
    }

    private static Value swish(OpContext op, Value x) {
        double beta = op.number("beta", 1);
        return beta == 1 ? x.map(UnaryFn.SILU) : x.mul(x.mul(beta).sigmoid());
    }

    private static Value gelu(OpContext op, Value x) {
        if (!op.flag("approximate", false)) {
            return x.map(UnaryFn.GELU);
        }
        // (1 + tanh(u)) / 2 is sigmoid(2u).
        Value wide = DTypes.widened(x);
        double twice = 2 * Math.sqrt(2 / Math.PI);
        return wide.mul(wide).mul(twice * 0.044715).add(twice).mul(wide).sigmoid().mul(wide).cast(x.dtype());
    }

    private static Value hardSwish(OpContext op, Value x) {
        double offset = op.number("offset", 3);
        double threshold = op.number("threshold", 6);
        double scale = op.number("scale", 6);
        return offset == 3 && threshold == 6 && scale == 6 ? x.map(UnaryFn.HARDSWISH) : x.add(offset).max(0).min(threshold).mul(x).div(scale);
    }

    private static Value leaky(Value x, Value slope) {
        return x.min(0).mul(slope).add(x.max(0));
    }

    private static Value prelu(OpContext op) {
        Value x = op.input("x");
        Value alpha = op.input("alpha");
        return leaky(x, switch (op.choice("mode", "all", "channel", "element")) {
            case "all" -> alpha.scalar();
            case "channel" -> alpha.flatten().alignAt(op.channelsLast() ? x.rank() - 1 : 1, x.rank());
            default -> alpha.reshape(x.sizes(1, x.rank()));
        });
    }

    static Value softmax(Value x, int axis) {
        return x.rank() == 0 ? softmax(x.flatten(), 0).scalar() : x.apply(new ReduceOps.Softmax(x.axis(axis)));
    }

    /** Programs are frozen, so nothing is dropped; one mode scales instead. */
    private static Value dropout(OpContext op) {
        Value x = op.input("x");
        boolean scales = !op.choice("mode", "downgrade_in_infer", "downscale_in_infer", "upscale_in_train").equals("upscale_in_train");
        return scales ? x.mul(x.literal(1).sub(op.scalar("p", x.dtype(), 0.5))) : x;
    }
}
