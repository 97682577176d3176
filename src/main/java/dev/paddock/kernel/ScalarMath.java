package dev.paddock.kernel;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.UnaryFn;
import dev.paddock.tensor.DType;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.hipparchus.special.Erf;

/** What each element-wise function means, on doubles and on longs. */
final class ScalarMath {
    private static final double SQRT_HALF = Math.sqrt(0.5);

    private ScalarMath() {}

    static DoubleUnaryOperator onFloats(UnaryFn fn) {
        return switch (fn) {
            case NEG -> x -> -x;
            case ABS -> Math::abs;
            case SIGN -> x -> x > 0 ? 1 : x < 0 ? -1 : 0;
            case RELU -> x -> x < 0 ? 0 : x;
            case FLOOR -> Math::floor;
            case CEIL -> Math::ceil;
            case TRUNC -> x -> x < 0 ? Math.ceil(x) : Math.floor(x);
            case ROUND_EVEN -> Math::rint;
            case ROUND_AWAY -> x -> Math.abs(x % 1) == 0.5 ? x + Math.copySign(0.5, x) : Math.rint(x);
            case SQRT -> Math::sqrt;
            case EXP -> Math::exp;
            case EXPM1 -> Math::expm1;
            case LOG -> Math::log;
            case LOG1P -> Math::log1p;
            case SIN -> Math::sin;
            case COS -> Math::cos;
            case TANH -> Math::tanh;
            case ERF -> x -> Double.isNaN(x) ? x : Erf.erf(x);
            case SIGMOID -> x -> 1 / (1 + Math.exp(-x));
            case SILU -> x -> x / (1 + Math.exp(-x));
            case HARDSWISH -> x -> x * Math.min(Math.max(x + 3, 0), 6) / 6;
            case GELU -> x -> Double.isNaN(x) ? x : 0.5 * x * Erf.erfc(-x * SQRT_HALF);
            case NOT -> throw new AssertionError(fn);
        };
    }

    static LongUnaryOperator onIntegers(UnaryFn fn, DType dtype) {
        return switch (fn) {
            case NEG -> x -> -x;
            case ABS -> Math::abs;
            case SIGN -> Long::signum;
            case RELU -> x -> Math.max(x, 0);
            case FLOOR, CEIL, TRUNC, ROUND_EVEN, ROUND_AWAY -> x -> x;
            case NOT -> dtype == DType.BOOL ? x -> x ^ 1 : x -> ~x;
            default -> throw new AssertionError(fn);
        };
    }

    static DoubleBinaryOperator onFloats(BinaryFn fn) {
        return switch (fn) {
            case ADD -> (a, b) -> a + b;
            case SUB -> (a, b) -> a - b;
            case MUL -> (a, b) -> a * b;
            case DIV -> (a, b) -> a / b;
            case FLOOR_DIV -> (a, b) -> b == 0 || Double.isInfinite(a) ? a / b : Math.rint((a - mod(a, b)) / b);
            case MOD -> ScalarMath::mod;
            case POW -> (a, b) -> a == 1 || (a == -1 && Double.isInfinite(b)) ? 1 : Math.pow(a, b);
            case MAX -> Math::max;
            case MIN -> Math::min;
            case EQUAL -> (a, b) -> a == b ? 1 : 0;
            case NOT_EQUAL -> (a, b) -> a != b ? 1 : 0;
            case LESS -> (a, b) -> a < b ? 1 : 0;
            case LESS_EQUAL -> (a, b) -> a <= b ? 1 : 0;
            case AND, OR, XOR -> throw new AssertionError(fn);
        };
    }

    static LongBinaryOperator onIntegers(BinaryFn fn) {
        return switch (fn) {
            case ADD -> (a, b) -> a + b;
            case SUB -> (a, b) -> a - b;
            case MUL -> (a, b) -> a * b;
            case DIV -> (a, b) -> a / divisor(b);
            case FLOOR_DIV -> (a, b) -> Math.floorDiv(a, divisor(b));
            case MOD -> (a, b) -> Math.floorMod(a, divisor(b));
            case POW -> ScalarMath::power;
            case MAX -> Math::max;
            case MIN -> Math::min;
            case AND -> (a, b) -> a & b;
            case OR -> (a, b) -> a | b;
            case XOR -> (a, b) -> a ^ b;
            case EQUAL -> (a, b) -> a == b ? 1 : 0;
            case NOT_EQUAL -> (a, b) -> a != b ? 1 : 0;
            case LESS -> (a, b) -> a < b ? 1 : 0;
            case LESS_EQUAL -> (a, b) -> a <= b ? 1 : 0;
        };
    }

    private static double mod(double a, double b) {
        double rest = a % b;
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    }

    private static long divisor(long value) {
        if (value == 0) {
            throw new OperandException("an integer is divided by zero");
        }
        return value;
    }

    private static long power(long base, long exponent) {
        if (exponent < 0 && Math.abs(base) != 1) {
            return 0;
        }
        long result = 1;
        long square = base;
        for (long bits = exponent; bits != 0; bits >>>= 1) {
            result *= (bits & 1) == 0 ? 1 : square;
            square *= square;
        }
        return result;
    }
}
