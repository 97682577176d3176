package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Quantisation, which Paddle simulates in floats. A scale is the largest magnitude to keep, not the size of a step.
 * Programs are frozen, so the ranges that training tracks come out as they went in.
 */
final class QuantizeLowerings {
    private static final String TRACKED = " x in_scale in_accum in_state -> out out_scale out_state out_accum";
    private static final String LINEAR =
            " x in_scale zero_point in_accum in_state -> out out_state out_accum out_scale";
    /** These values of qmax select 8-bit floats. */
    private static final Set<Long> FLOAT8_LIMITS = Set.of(448L, 57344L);

    private QuantizeLowerings() {}

    static void register(Lowerings table) {
        for (boolean back : List.of(false, true)) {
            String verb = back ? "quantize_dequantize" : "quantize";
            table.add("fake_" + verb + "_abs_max x -> out out_scale", op -> measured(op, -1, back))
                    .legacy();
            table.add(
                            "fake_channel_wise_" + verb + "_abs_max x -> out out_scale",
                            op -> measured(op, op.integer("quant_axis", 0), back))
                    .legacy();
            table.add("fake_" + verb + "_moving_average_abs_max" + TRACKED, op -> stored(op, back))
                    .legacy();
        }
        table.add("fake_quantize_range_abs_max x in_scale iter -> out out_scale", op -> stored(op, false))
                .legacy();
        table.add(
                        "moving_average_abs_max_scale x in_accum in_state -> out out_scale out_state out_accum",
                        QuantizeLowerings::unchanged)
                .legacy();
        table.add(
                        "fake_dequantize_max_abs x scale",
                        op -> dequantize(op, op.input("scale"), -1, op.number("max_range", 127)))
                .legacy();
        table.add(
                        "dequantize_abs_max x scale",
                        op -> dequantize(op, op.input("scale"), -1, op.number("max_range", 127)))
                .legacy();
        table.add("fake_channel_wise_dequantize_max_abs x scales", QuantizeLowerings::dequantizeChannels)
                .legacy();
        table.add("dequantize_log x dict", QuantizeLowerings::dequantizeLog).legacy();
        table.add("quantize_linear" + LINEAR, QuantizeLowerings::quantizeLinear)
                .legacy("quantize_linear in_scale=Scale out=Y");
        table.add("dequantize_linear" + LINEAR, QuantizeLowerings::dequantizeLinear)
                .legacy("dequantize_linear in_scale=Scale out=Y");
    }

    /** The input, after handing on the tracked ranges, which later operators may read. */
    private static Value unchanged(OpContext op) {
        for (String name : List.of("scale", "accum", "state")) {
            op.optionalInput("in_" + name).ifPresent(value -> op.result("out_" + name, value));
        }
        return op.input("x");
    }

    /** The largest whole number of a signed width. */
    private static long top(long bits) {
        OperandException.require(bits >= 1 && bits <= 32, "it cannot quantise to %s bits", bits);
        return (1L << (bits - 1)) - 1;
    }

    /** Scales shaped to broadcast against {@code x}: one for the whole if the axis is negative. */
    private static Value along(Value scale, int axis, Value x) {
        Value scales = scale.cast(x.dtype());
        return axis < 0
                ? scales.flatten().at(0, 0)
                : scales.reshape(x.size(axis)).alignAt(axis, x.rank());
    }

    private static Value measured(OpContext op, int axis, boolean back) {
        return Layers.widely(op.input("x"), x -> {
            Value scale = axis < 0
                    ? x.abs().reduceAll(Reduction.MAX)
                    : x.abs()
                            .reduce(
                                    Reduction.MAX,
                                    IntStream.range(0, x.rank())
                                            .filter(other -> other != x.axis(axis))
                                            .toArray());
            op.result("out_scale", scale.flatten().cast(op.input("x").dtype()));
            return fake(op, x, scale, back);
        });
    }

    private static Value stored(OpContext op, boolean back) {
        return Layers.widely(unchanged(op), x -> fake(op, x, along(op.input("in_scale"), -1, x), back));
    }

    private static Value fake(OpContext op, Value x, Value scale, boolean back) {
        long top = top(op.integer("bit_length", 8));
        Value whole = quantize(op, x, scale, top, 1);
        return back ? whole.mul(scale).div(x.literal(top)) : whole;
    }

    /** The order of the products is Paddle's, since the last bit decides a rounding. */
    private static Value quantize(OpContext op, Value x, Value scale, long top, int defaultRounding) {
        Value factor =
                x.literal(1).div(scale.le(1e-30).select(scale.add(1e-6), scale)).mul(x.literal(top));
        int rounding = op.integer("round_type", defaultRounding);
        return switch (rounding) {
            case 0 -> x.mul(factor).map(UnaryFn.ROUND_EVEN).min(x.literal(top)).max(x.literal(-top - 1));
            case 1 -> roundAway(x.max(scale.neg()).min(scale).mul(factor));
            default -> throw op.unsupported("with round_type = " + rounding);
        };
    }

    /** Rounds finite numbers exactly as {@link UnaryFn#ROUND_AWAY} does, in steps that fuse. */
    private static Value roundAway(Value x) {
        if (x.dtype() != DType.FLOAT32) {
            return x.map(UnaryFn.ROUND_AWAY);
        }
        Value even = x.map(UnaryFn.ROUND_EVEN);
        // Only a half that went toward zero lost more than the float below 1/2; this is then 2^-25, and otherwise 0.
        Value lostHalf = x.abs().sub(even.abs()).sub(Math.nextDown(0.5f)).max(0);
        return lostHalf.mul(x.max(-0.5).min(0.5)).mul(0x1p26).add(even);
    }

    /** Integers take the type of their scale. */
    private static Value dequantize(OpContext op, Value scale, int axis, double range) {
        Value whole = op.input("x");
        return Layers.widely(
                whole.dtype().isFloat() ? whole : whole.cast(scale.dtype()),
                x -> x.mul(along(scale, axis, x)).div(range));
    }

    private static Value dequantizeChannels(OpContext op) {
        List<Value> scales = op.inputs("scales");
        long[] bits = op.attribute("quant_bits").isPresent() ? op.longs("quant_bits") : new long[] {8};
        OperandException.require(
                scales.size() == 1 || scales.size() == 2, "it needs one or two scales, but has %s", scales.size());
        if (scales.size() == 1) {
            return dequantize(op, scales.get(0), op.integer("quant_axis", 0), (double) top(bits[0]));
        }
        Value scale = scales.get(0).mul(along(scales.get(1), -1, scales.get(0)));
        return dequantize(
                op, scale, Math.max(1, op.integer("x_num_col_dims", 1)), (double) top(bits[0]) * top(bits[1]));
    }

    private static Value dequantizeLog(OpContext op) {
        Value code = op.input("x").cast(DType.INT32);
        Value magnitude = op.input("dict").flatten().gather(0, code.mod(code.literal(128)));
        return code.lt(0).select(magnitude.neg(), magnitude);
    }

    private static long linearTop(OpContext op) {
        long top = op.attribute("qmax").isPresent() ? op.longValue("qmax", 0) : top(op.integer("bit_length", 8));
        OperandException.require(top >= 0, "its qmax is negative");
        return top;
    }

    /** As in Paddle's kernels, the zero point plays no part, here or on the way back. */
    private static Value quantizeLinear(OpContext op) {
        Value input = unchanged(op);
        if (op.flag("only_observer", false)) {
            return input;
        }
        long top = linearTop(op);
        if (FLOAT8_LIMITS.contains(top)) {
            throw op.unsupported("with 8-bit floats");
        }
        return Layers.widely(
                input, x -> quantize(op, x, along(op.input("in_scale"), op.integer("quant_axis", 0), x), top, 0));
    }

    private static Value dequantizeLinear(OpContext op) {
        Value input = unchanged(op);
        Value scale = op.input("in_scale");
        return op.flag("only_observer", false)
                ? input
                : dequantize(op, scale, op.integer("quant_axis", 0), (double) linearTop(op))
                        .cast(scale.dtype());
    }
}
