package dev.paddock.format;

import java.util.Map;
import java.util.Set;

/** Which of its operands a PIR operator overwrites. Paddle keeps such an operand and its result in one variable. */
final class InPlace {
    /** These overwrite only running statistics or random state, which inference leaves alone. */
    private static final Set<String> ONLY_IN_TRAINING = Set.of(
            "batch_norm_",
            "sync_batch_norm_",
            "fused_batch_norm_act_",
            "fused_bn_add_activation_",
            "rnn_",
            "quantize_linear_",
            "dequantize_linear_",
            "moving_average_abs_max_scale_");

    private static final Map<String, Integer> IRREGULAR = Map.of("assign_out_", 1, "where_", 1, "array_pop", 0);

    private InPlace() {}

    /** The position of the operand that becomes the operator's first result, or -1. */
    static int overwrittenOperand(String operator) {
        boolean regular =
                operator.endsWith("_") && !ONLY_IN_TRAINING.contains(operator) && !operator.startsWith("fake_");
        return IRREGULAR.getOrDefault(operator, regular ? 0 : -1);
    }
}
