package dev.paddock.autodiff;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Value;
import dev.paddock.program.Origin;
import java.util.Set;

/**
 * The slope that Paddle 3.3 takes where a function has none. Its operators differ in this though they lower to the same
 * core operators, so it goes by a node's origin.
 */
final class Corners {
    private static final Set<String> PASS_AT_A_BOUND =
            Set.of("clip", "logit", "softshrink", "fmax", "fmin", "elementwise_fmax", "elementwise_fmin");
    private static final Set<String> STOP_AT_A_BOUND =
            Set.of("relu6", "hardtanh", "brelu", "hardsigmoid", "hard_sigmoid", "hard_swish", "soft_relu");
    /** These are f(min(x, 0)) + max(x, 0). */
    private static final Set<String> LEFT_SLOPE_AT_ZERO = Set.of("prelu", "elu", "celu", "selu");

    private static final Set<String> RIGHT_SLOPE_AT_ZERO = Set.of("leaky_relu", "rrelu");

    private static final Set<String> FIRST_LARGEST =
            Set.of("pool2d", "pool3d", "max_pool2d_with_index", "max_pool3d_with_index", "lp_pool2d", "maxout");
    private static final Set<String> NORMS = Set.of("p_norm", "frobenius_norm", "dist", "renorm", "clip_by_norm");

    private Corners() {}

    /** The part of the gradient that the first operand of a MAX or MIN gets when the two are equal. */
    static double shareOfATie(Origin origin, BinaryFn fn) {
        String name = name(origin);
        if (LEFT_SLOPE_AT_ZERO.contains(name) || RIGHT_SLOPE_AT_ZERO.contains(name)) {
            return LEFT_SLOPE_AT_ZERO.contains(name) == (fn == BinaryFn.MIN) ? 1 : 0;
        }
        return PASS_AT_A_BOUND.contains(name) ? 1 : STOP_AT_A_BOUND.contains(name) ? 0 : 0.5;
    }

    /** Whether the first of several largest elements gets all of the gradient, rather than a share. */
    static boolean firstTakesAll(Origin origin) {
        return FIRST_LARGEST.contains(name(origin));
    }

    /** The gradient of a root, which is 0 rather than infinite where that root is a norm of zeros. */
    static Value ofRoot(Step step, Value gradient) {
        return NORMS.contains(name(step.origin()))
                ? BinaryRules.gate(gradient, step.y().abs())
                : gradient;
    }

    /** An in-place operator is as its plain form. */
    private static String name(Origin origin) {
        String name = origin.operator();
        return name.endsWith("_") ? name.substring(0, name.length() - 1) : name;
    }
}
