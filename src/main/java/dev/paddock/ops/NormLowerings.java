package dev.paddock.ops;

import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import dev.paddock.tensor.DType;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Normalisation layers. 16-bit data meets float32 statistics here, so all is computed widened. */
final class NormLowerings {
    private NormLowerings() {}

    static void register(Lowerings table) {
        table.add("batch_norm x mean variance scale bias", NormLowerings::batchNorm)
                .legacy("batch_norm out=Y data_format=data_layout momentum=MomentumTensor");
        table.add("layer_norm x scale bias -> out mean variance", NormLowerings::layerNorm).legacy("layer_norm out=Y");
    }

    private static Value batchNorm(OpContext op) {
        Value x = DTypes.widened(op.input("x"));
        if (!x.type().hasRank() && op.declared("out").get(0) instanceof Declared.Dense declared) {
            x = x.withRank(declared.dims().size());
        }
        int rank = x.rank();
        DType dtype = x.dtype();
        int channel = op.channelsLast() || rank == 1 ? rank - 1 : 1;
        UnaryOperator<Value> perChannel = values -> values.flatten().cast(dtype).alignAt(channel, rank);
        Value mean = perChannel.apply(op.input("mean"));
        Value variance = perChannel.apply(op.input("variance"));
        // Freezing sets is_test, but that alone does not select the stored statistics.
        if (op.flag("trainable_statistics", false) && !op.flag("use_global_stats", false)) {
            int[] others = IntStream.range(0, rank).filter(axis -> axis != channel).toArray();
            mean = x.reduce(Reduction.MEAN, others);
            variance = x.sub(mean).mul(x.sub(mean)).reduce(Reduction.MEAN, others);
        }
        Value factor = op.optionalInput("scale").map(perChannel).orElse(x.literal(1)).div(variance.add(op.number("epsilon", 1e-5)).sqrt());
        Value shift = op.optionalInput("bias").map(perChannel).orElse(x.literal(0)).sub(mean.mul(factor));
        return x.mul(factor).add(shift).cast(op.input("x").dtype());
    }

    private static Value layerNorm(OpContext op) {
        Value x = DTypes.widened(op.input("x"));
        int first = x.axis(op.integer("begin_norm_axis", 1));
        UnaryOperator<Value> perElement = values -> first == x.rank() - 1
                ? values.flatten().cast(x.dtype())
                : values.cast(x.dtype()).reshape(x.sizes(first, x.rank()));
        Value y = x.apply(new ReduceOps.Standardize(first, op.number("epsilon", 1e-5)));
        y = op.has("scale") ? y.mul(perElement.apply(op.input("scale"))) : y;
        y = op.has("bias") ? y.add(perElement.apply(op.input("bias"))) : y;
        return y.cast(op.input("x").dtype());
    }
}
