package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** The fused blocks of transformers, spelled out. */
final class TransformerLowerings {
    private static final String ATTENTION =
            "fused_attention x ln_scale ln_bias qkv_weight qkv_bias cache_kv src_mask out_linear_weight out_linear_bias ln_2_scale ln_2_bias"
                    + " -> ln_mean ln_var ln_out qkv_out qkv_bias_out transpose_out_2 qk_out qktv_out softmax_out attn_dropout_mask_out attn_dropout_out"
                    + " src_mask_out fmha_out out_linear_out dropout_mask_out ln_mean_2 ln_var_2 bias_dropout_residual_out cache_kv_out y";
    private static final String FEED_FORWARD =
            "fused_feedforward x dropout1_seed dropout2_seed linear1_weight linear1_bias linear2_weight linear2_bias"
                    + " ln1_scale ln1_bias ln2_scale ln2_bias";
    private static final String RESIDUAL_NORM = " x bias residual norm_weight norm_bias -> out residual_out";

    private TransformerLowerings() {}

    static void register(Lowerings table) {
        table.addMany(ATTENTION, op -> op.result("y", Layers.widely(op.input("x"), x -> attention(op, x.withRank(3)))))
                .legacy("fused_attention qkv_weight=QKVW out_linear_weight=OutLinearW");
        block(table, FEED_FORWARD, TransformerLowerings::feedForward).legacy();
        block(
                        table,
                        "fused_bias_dropout_residual_layer_norm x residual bias ln_scale ln_bias -> y",
                        (op, x) -> layerNorm(
                                op,
                                Layers.plus(op, "residual", dropout(op, Layers.plus(op, "bias", x))),
                                "ln_epsilon",
                                "ln"))
                .legacy();
        block(
                        table,
                        "fused_dropout_add x y seed_tensor",
                        (op, x) -> Layers.plus(op, "y", ActivationLowerings.dropout(op, x, "p", "mode")))
                .legacy("fused_dropout_add p=PTensor");
        block(table, "fused_bias_act x bias dequant_scales shift smooth", TransformerLowerings::biasedActivation)
                .legacy();
        block(
                        table,
                        "skip_layernorm x y scale bias",
                        (op, x) -> NormLowerings.layerNorm(op, Layers.plus(op, "y", x), -1, "epsilon", "scale", "bias"))
                .legacy();
        block(table, "fused_bias_residual_layernorm" + RESIDUAL_NORM, TransformerLowerings::residualLayerNorm)
                .legacy();
        block(table, "fused_rms_norm_quant" + RESIDUAL_NORM, TransformerLowerings::residualRmsNorm);
        // Paddle 3.3 gave this name to the plain operator, whose scale and second result stand in these places.
        block(
                        table,
                        "rms_norm" + RESIDUAL_NORM,
                        (op, x) -> op.attribute("normalized_shape").isPresent()
                                ? rmsNorm(op, x, x.axis(-op.ints("normalized_shape").length), "bias", "residual_out")
                                : residualRmsNorm(op, x))
                .legacy();
        for (String name : List.of("fused_rms_norm_ext", "fast_rms_norm")) {
            block(table, name + " x scale -> y invvar", (op, x) -> rmsNorm(op, x, x.axis(-1), "scale", "invvar"));
        }
        block(table, "fast_ln x scale bias", (op, x) -> NormLowerings.layerNorm(op, x, -1, "epsilon", "scale", "bias"));
    }

    private static Lowerings.Row block(Lowerings table, String signature, BiFunction<OpContext, Value, Value> formula) {
        return table.add(signature, op -> Layers.widely(op.input("x"), x -> formula.apply(op, x)));
    }

    private static Value layerNorm(OpContext op, Value x, String epsilon, String layer) {
        return NormLowerings.layerNorm(op, x, -1, epsilon, layer + "_scale", layer + "_bias");
    }

    private static Value linear(OpContext op, Value x, String layer) {
        return Layers.plus(
                op,
                layer + "_bias",
                x.matmul(Layers.like(op, layer + "_weight", x).withRank(2)));
    }

    private static Value dropout(OpContext op, Value x) {
        return ActivationLowerings.dropout(op, x, "dropout_rate", "dropout_implementation");
    }

    /** Wraps a sublayer in its residual connection, with one of two norms: the first before it, or the second after. */
    private static Value sublayer(
            OpContext op, Value x, UnaryOperator<Value> first, UnaryOperator<Value> second, UnaryOperator<Value> body) {
        if (op.integer("ring_id", -1) >= 0) {
            throw op.unsupported("with its weights spread over several devices");
        }
        boolean before = op.flag("pre_layer_norm", false);
        Value y = body.apply(before ? first.apply(x) : x);
        y = op.flag("add_residual", true) ? y.add(x) : y;
        return before ? y : second.apply(y);
    }

    private static Value attention(OpContext op, Value input) {
        return sublayer(
                op, input, x -> layerNorm(op, x, "epsilon", "ln"), x -> layerNorm(op, x, "ln_epsilon", "ln_2"), x -> {
                    boolean plain = op.flag("transpose_qkv_wb", false);
                    Value weight = Layers.like(op, "qkv_weight", x).withRank(plain ? 2 : 4);
                    Value all =
                            plain ? x.matmul(weight) : x.apply(new NetworkOps.MatMul(false, true), weight.merge(0, 3));
                    all = op.has("qkv_bias")
                            ? all.add(Layers.like(op, "qkv_bias", x).flatten())
                            : all;
                    all = Layers.splitInto(
                                    Layers.splitInto(all, 2, 3),
                                    3,
                                    plain ? Layers.positive(op, "num_heads", 1) : weight.dim(1))
                            .transpose(2, 0, 3, 1, 4);
                    Value memory = all.slice(0, 1, 3);
                    if (op.has("cache_kv")) {
                        memory = op.builder().concat(List.of(Layers.like(op, "cache_kv", x), memory), 3);
                        op.result("cache_kv_out", memory.cast(op.input("x").dtype()));
                    }
                    Value scores = AttentionLowerings.masked(
                            op, "src_mask", AttentionLowerings.scores(all.at(0, 0), memory.at(0, 0), -1));
                    Value heads = ActivationLowerings.dropout(
                            op,
                            AttentionLowerings.attend(scores, memory.at(0, 1)),
                            "attn_dropout_rate",
                            "attn_dropout_implementation");
                    return dropout(op, linear(op, heads.transpose(0, 2, 1, 3).merge(2, 4), "out_linear"));
                });
    }

    private static Value feedForward(OpContext op, Value input) {
        // PIR calls the rate a probability.
        String rate = op.dialect().isPir() ? "_prob" : "_rate";
        BiFunction<Value, String, Value> dropout =
                (x, name) -> ActivationLowerings.dropout(op, x, name + rate, name + "_implementation");
        return sublayer(
                op,
                input,
                x -> layerNorm(op, x, "ln1_epsilon", "ln1"),
                x -> layerNorm(op, x, "ln2_epsilon", "ln2"),
                x -> dropout.apply(
                        linear(op, dropout.apply(activate(op, linear(op, x, "linear1")), "dropout1"), "linear2"),
                        "dropout2"));
    }

    private static Value activate(OpContext op, Value x) {
        return switch (op.choice("act_method", "gelu", "relu", "geglu", "swiglu")) {
            case "gelu" -> x.map(UnaryFn.GELU);
            case "relu" -> x.map(UnaryFn.RELU);
            case "geglu" -> ActivationLowerings.gated(x, gate -> gate.map(UnaryFn.GELU));
            default -> ActivationLowerings.gated(x, gate -> gate.map(UnaryFn.SILU));
        };
    }

    private static void refuseQuantized(OpContext op) {
        if (op.number("quant_scale", -1) > 0) {
            throw op.unsupported("with a quantised result");
        }
    }

    private static Value biasedActivation(OpContext op, Value x) {
        refuseQuantized(op);
        AttentionLowerings.refuse(op, "dequant_scales", "shift", "smooth");
        return activate(op, Layers.plus(op, "bias", x));
    }

    /** Paddle's kernels add the bias only along with a residual. */
    private static Value withResidual(OpContext op, Value x) {
        refuseQuantized(op);
        if (!op.has("residual")) {
            AttentionLowerings.refuse(op, "bias");
            return x;
        }
        Value sum = Layers.plus(op, "bias", x.add(Layers.like(op, "residual", x).mul(op.number("residual_alpha", 1))));
        op.result("residual_out", sum.cast(op.input("x").dtype()));
        return sum;
    }

    private static Value residualLayerNorm(OpContext op, Value x) {
        Value sum = withResidual(op, x);
        return op.has("norm_weight") || op.has("norm_bias")
                ? NormLowerings.layerNorm(
                        op, sum, op.integer("begin_norm_axis", 1), "epsilon", "norm_weight", "norm_bias")
                : sum;
    }

    private static Value residualRmsNorm(OpContext op, Value x) {
        return rmsNorm(op, withResidual(op, x), x.axis(op.integer("begin_norm_axis", 1)), "norm_weight", "inv_var");
    }

    /** The names are those of the scale, and of the result that holds the factor of each row. */
    private static Value rmsNorm(OpContext op, Value x, int first, String scale, String factors) {
        int[] axes = Layers.axesFrom(first, x);
        Value factor = x.literal(1)
                .div(x.mul(x)
                        .reduce(Reduction.MEAN, axes)
                        .add(op.number("epsilon", 1e-5))
                        .sqrt());
        op.result(factors, factor.squeeze(axes));
        return NormLowerings.perElementAffine(op, x.mul(factor), first, scale, "norm_bias");
    }
}
