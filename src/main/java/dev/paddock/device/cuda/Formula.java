package dev.paddock.device.cuda;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Fused;
import dev.paddock.graph.Op;
import dev.paddock.graph.UnaryFn;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Element-wise steps as C++, over the registers {@code r0}, {@code r1} and so on. Each is a float or an i64.
 *
 * @param divides the operator that divides integers, and so may refuse its operands, if there is one
 */
record Formula(String statements, String result, @Nullable Origin divides) {
    static final Formula COPY = new Formula("", "r0", null);

    /** Null if the operator has no form here for operands of this type. */
    static @Nullable Formula of(Op op, DType operands, Origin origin) {
        String pattern = pattern(op, operands);
        boolean divides = pattern != null && pattern.contains("c.check");
        return pattern == null ? null : new Formula("", pattern.formatted("r0", "r1", "r2"), divides ? origin : null);
    }

    /** {@code registers} counts the head's output and the operands. */
    static Formula of(List<Fused.Step> steps, int registers) {
        StringBuilder statements = new StringBuilder();
        for (int i = 0; i < steps.size(); i++) {
            Object[] names = steps.get(i).registers().stream()
                    .map(register -> register < registers ? "r" + register : "t" + (register - registers))
                    .toArray();
            String pattern = Objects.requireNonNull(pattern(steps.get(i).op(), DType.FLOAT32));
            statements.append("        const float t" + i + " = " + pattern.formatted(names) + ";\n");
        }
        return new Formula(statements.toString(), "t" + (steps.size() - 1), null);
    }

    static boolean isStep(Op op) {
        return (op instanceof ElementOps.Unary || op instanceof ElementOps.Binary)
                && pattern(op, DType.FLOAT32) != null;
    }

    /** The same, once another register has been added to the first. */
    Formula afterAdding(int register) {
        return new Formula("        r0 += r" + register + ";\n" + statements, result, divides);
    }

    private static @Nullable String pattern(Op op, DType operands) {
        if (op instanceof ElementOps.Unary unary) {
            return operands.isFloat() ? onFloats(unary.fn()) : onIntegers(unary.fn(), operands);
        } else if (op instanceof ElementOps.Binary binary) {
            String special = operands.isFloat() ? onFloats(binary.fn()) : onIntegers(binary.fn());
            return special != null ? special : onEither(binary.fn());
        } else if (op instanceof ElementOps.Select) {
            return "(%s ? %s : %s)";
        }
        return op instanceof ElementOps.Cast ? "%s" : null;
    }

    private static @Nullable String onFloats(UnaryFn fn) {
        return switch (fn) {
            case NEG -> "-%s";
            case ABS -> "fabsf(%s)";
            case SIGN -> "(%1$s > 0 ? 1.0f : %1$s < 0 ? -1.0f : %1$s + 0.0f)";
            case RELU -> "(%1$s < 0 ? 0.0f : %1$s)";
            case ROUND_EVEN -> "rintf(%s)";
            case ROUND_AWAY -> "roundf(%s)";
            case SIGMOID -> "1 / (1 + expf(-%s))";
            case SILU -> "%1$s / (1 + expf(-%1$s))";
            case HARDSWISH -> "%1$s * fminf(fmaxf(%1$s + 3, 0.0f), 6.0f) / 6";
            case GELU -> "0.5f * %1$s * erfcf(%1$s * -0.70710678f)";
            case FLOOR,
                    CEIL,
                    TRUNC,
                    SQRT,
                    EXP,
                    EXPM1,
                    LOG,
                    LOG1P,
                    LOG2,
                    LOG10,
                    ERF,
                    SIN,
                    COS,
                    TAN,
                    ASIN,
                    ACOS,
                    ATAN,
                    SINH,
                    COSH,
                    TANH,
                    ASINH,
                    ACOSH,
                    ATANH -> fn.name().toLowerCase(Locale.ROOT) + "f(%s)";
            default -> null;
        };
    }

    private static @Nullable String onIntegers(UnaryFn fn, DType dtype) {
        return switch (fn) {
            case NEG -> "times(%s, -1LL)";
            case ABS -> "(%1$s < 0 ? times(%1$s, -1LL) : %1$s)";
            case SIGN -> "(%1$s > 0) - (%1$s < 0) + 0LL";
            case RELU -> "larger(%s, 0LL)";
            case FLOOR, CEIL, TRUNC, ROUND_EVEN, ROUND_AWAY -> "%s";
            case NOT -> dtype == DType.BOOL ? "(%s ^ 1)" : "~%s";
            default -> null;
        };
    }

    private static @Nullable String onFloats(BinaryFn fn) {
        return switch (fn) {
            case SUB -> "%s - %s";
            case DIV -> "%s / %s";
            case POW -> "powf(%s, %s)";
            case ATAN2 -> "atan2f(%s, %s)";
            case COPY_SIGN -> "copysignf(%s, %s)";
            default -> null;
        };
    }

    private static @Nullable String onIntegers(BinaryFn fn) {
        return switch (fn) {
            case SUB -> "plus(%s, times(%s, -1LL))";
            case DIV -> "quotient(%s, %s, c.check)";
            case FLOOR_DIV -> "floorQuotient(%s, %s, c.check)";
            case MOD -> "plus(%1$s, times(times(floorQuotient(%1$s, %2$s, c.check), %2$s), -1LL))";
            case AND -> "(%s & %s)";
            case OR -> "(%s | %s)";
            case XOR -> "(%s ^ %s)";
            default -> null;
        };
    }

    private static @Nullable String onEither(BinaryFn fn) {
        return switch (fn) {
            case ADD -> "plus(%s, %s)";
            case MUL -> "times(%s, %s)";
            case MAX -> "larger(%s, %s)";
            case MIN -> "smaller(%s, %s)";
            case EQUAL -> "(i64) (%s == %s)";
            case NOT_EQUAL -> "(i64) (%s != %s)";
            case LESS -> "(i64) (%s < %s)";
            case LESS_EQUAL -> "(i64) (%s <= %s)";
            default -> null;
        };
    }
}
