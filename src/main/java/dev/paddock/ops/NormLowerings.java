package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Normalisation layers. 16-bit data meets float32 statistics here, so all is computed widened. */
final class NormLowerings {
    /** Bounds the attributes that say how many nodes to build. */
    private static final int MAX_REPEATS = 4096;

    private NormLowerings() {}

    static void register(Lowerings table) {
        for (String name : List.of("batch_norm", "sync_batch_norm")) {
            norm(table, name + " x mean variance scale bias -> out mean_out variance_out", NormLowerings::batchNorm)
                    .legacy(name + " out=Y data_format=data_layout momentum=MomentumTensor");
        }
        norm(
                        table,
                        "layer_norm x scale bias",
                        (op, x) -> layerNorm(op, x, op.integer("begin_norm_axis", 1), "epsilon", "scale", "bias"))
                .legacy("layer_norm out=Y");
        norm(table, "group_norm x scale bias", NormLowerings::groupNorm)
                .legacy("group_norm out=Y data_format=data_layout");
        norm(table, "instance_norm x scale bias", NormLowerings::instanceNorm).legacy("instance_norm out=Y");
        norm(
                        table,
                        "affine_channel x scale bias",
                        (op, x) -> affine(
                                op,
                                x,
                                op.choice("data_layout", "NCHW", "AnyLayout", "NHWC")
                                                .equals("NHWC")
                                        ? x.rank() - 1
                                        : 1))
                .legacy();
        norm(table, "lrn x -> out mid_out", NormLowerings::localResponse).legacy();
        table.old(
                        "data_norm x batch_size batch_sum batch_square_sum scale_w bias -> y means scales",
                        op -> Layers.widely(op.input("x"), x -> dataNorm(op, x)))
                .legacy();
        table.add(
                        "spectral_norm weight u v",
                        op -> Layers.widely(op.input("weight"), weight -> spectralNorm(op, weight)))
                .legacy();
    }

    private static Lowerings.Row norm(Lowerings table, String signature, BiFunction<OpContext, Value, Value> formula) {
        return table.add(signature, op -> Layers.widely(ranked(op), x -> formula.apply(op, x)));
    }

    /** A norm's rank is one that files state rightly, and knowing it keeps the rest of a network from being deferred. */
    private static Value ranked(OpContext op) {
        Value x = op.input("x");
        return !x.type().hasRank()
                        && op.declared("out").get(0) instanceof Declared.Dense declared
                        && !declared.dims().isEmpty()
                ? x.withRank(declared.dims().size())
                : x;
    }

    /** An operand with an element for each channel, shaped to broadcast against {@code x}. */
    private static Value perChannel(OpContext op, String name, Value x, int channel) {
        Value values = Layers.like(op, name, x).flatten();
        if (!values.type().dim(0).equals(x.type().dim(channel))) {
            values.size(0).eq(x.size(channel)).require("the input's channels do not match its operand '" + name + "'");
        }
        return values.alignAt(channel, x.rank());
    }

    private static Value affine(OpContext op, Value x, int channel) {
        Value y = op.has("scale") ? x.mul(perChannel(op, "scale", x, channel)) : x;
        return op.has("bias") ? y.add(perChannel(op, "bias", x, channel)) : y;
    }

    private static Value batchNorm(OpContext op, Value x) {
        int channel = op.channelsLast() || x.rank() == 1 ? x.rank() - 1 : 1;
        Value mean = perChannel(op, "mean", x, channel);
        Value variance = perChannel(op, "variance", x, channel);
        // A layer that is applied twice reads these. A served model's statistics never move.
        op.result("mean_out", op.input("mean"));
        op.result("variance_out", op.input("variance"));
        // Freezing sets is_test, but that alone does not select the stored statistics.
        if (op.flag("trainable_statistics", false) && !op.flag("use_global_stats", false)) {
            int[] others =
                    IntStream.range(0, x.rank()).filter(axis -> axis != channel).toArray();
            mean = x.reduce(Reduction.MEAN, others);
            variance = Layers.pow(x.sub(mean), 2).reduce(Reduction.MEAN, others);
        }
        Value factor = (op.has("scale") ? perChannel(op, "scale", x, channel) : x.literal(1))
                .div(variance.add(op.number("epsilon", 1e-5)).sqrt());
        Value shift = (op.has("bias") ? perChannel(op, "bias", x, channel) : x.literal(0)).sub(mean.mul(factor));
        return x.mul(factor).add(shift);
    }

    /** The names are those of the operator's attribute and optional operands. */
    static Value layerNorm(OpContext op, Value x, int firstAxis, String epsilon, String scale, String bias) {
        int first = x.axis(firstAxis);
        return perElementAffine(
                op, x.apply(new ReduceOps.Standardize(first, op.number(epsilon, 1e-5))), first, scale, bias);
    }

    /** Scales and shifts by the named operands, where present, which span the axes from {@code first} on. */
    static Value perElementAffine(OpContext op, Value x, int first, String scale, String bias) {
        Function<String, Value> perElement = name -> first == x.rank() - 1
                ? perChannel(op, name, x, first).flatten()
                : Layers.like(op, name, x).reshape(x.sizes(first, x.rank()));
        Value y = op.has(scale) ? x.mul(perElement.apply(scale)) : x;
        return op.has(bias) ? y.add(perElement.apply(bias)) : y;
    }

    private static Value groupNorm(OpContext op, Value x) {
        int channel = op.channelsLast() ? x.rank() - 1 : 1;
        Value planes = x.moveAxis(channel, 1);
        Value groups = Layers.splitInto(planes, 1, Layers.positive(op, "groups", 1));
        Value standard = groups.apply(new ReduceOps.Standardize(2, op.number("epsilon", 1e-5)))
                .reshape(planes.shape());
        return affine(op, standard.moveAxis(1, channel), channel);
    }

    private static Value instanceNorm(OpContext op, Value x) {
        Value planes = x.rank() > 2 ? x : x.unsqueeze(2);
        Value standard = planes.apply(new ReduceOps.Standardize(2, op.number("epsilon", 1e-5)));
        return affine(op, x.rank() > 2 ? standard : standard.squeeze(2), 1);
    }

    private static Value localResponse(OpContext op, Value x) {
        int channel = op.channelsLast() ? x.rank() - 1 : 1;
        int width = repeats(op, "n", 5);
        Value squares = PadLowerings.withZeros(x.mul(x), channel, (width - 1) / 2, width / 2);
        Value sum = x.literal(0);
        for (int i = 0; i < width; i++) {
            sum = sum.add(squares.slice(channel, i, x.size(channel).add(i)));
        }
        Value base = sum.mul(op.number("alpha", 1e-4)).add(op.number("k", 2));
        op.result("mid_out", base.cast(op.input("x").dtype()));
        return x.mul(Layers.pow(base, -op.number("beta", 0.75)));
    }

    private static int repeats(OpContext op, String name, int fallback) {
        int count = op.integer(name, fallback);
        if (count < 0 || count > MAX_REPEATS) {
            throw op.unsupported("with " + name + " = " + count);
        }
        return count;
    }

    private static Value dataNorm(OpContext op, Value input) {
        Value x = input.withRank(2);
        Value count = perChannel(op, "batch_size", x, 1);
        Value means = perChannel(op, "batch_sum", x, 1).div(count);
        Value scales = count.div(perChannel(op, "batch_square_sum", x, 1)).sqrt();
        op.result("means", means.flatten());
        op.result("scales", scales.flatten());
        Value y = x.sub(means).mul(scales);
        if (op.flag("enable_scale_and_shift", false)) {
            y = y.mul(perChannel(op, "scale_w", x, 1)).add(perChannel(op, "bias", x, 1));
        }
        int slot = op.integer("slot_dim", -1);
        if (slot <= 0) {
            return y;
        }
        // A slot whose first element, its count of showings, is zero stays zero.
        Value unseen = Layers.splitBy(x, 1, slot).slice(2, 0, 1).abs().lt(1e-7f);
        return unseen.select(y.literal(0), Layers.splitBy(y, 1, slot)).merge(1, 3);
    }

    private static Value spectralNorm(OpContext op, Value weight) {
        Value matrix = weight.moveAxis(op.integer("dim", 0), 0).merge(1, weight.rank());
        Value u = Layers.like(op, "u", weight).reshape(1, matrix.size(0));
        Value v = Layers.like(op, "v", weight).reshape(1, matrix.size(1));
        Op timesTransposed = new NetworkOps.MatMul(false, true);
        UnaryOperator<Value> unit =
                row -> row.div(row.mul(row).reduce(Reduction.SUM, 1).sqrt().add(op.number("eps", 1e-12)));
        for (int left = repeats(op, "power_iters", 1); left > 0; left--) {
            v = unit.apply(u.matmul(matrix));
            u = unit.apply(v.apply(timesTransposed, matrix));
        }
        return weight.div(v.apply(timesTransposed, matrix).mul(u).reduceAll(Reduction.SUM));
    }
}
