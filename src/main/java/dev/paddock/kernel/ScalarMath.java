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
import org.hipparchus.util.FastMath;

/** What each element-wise function means, on doubles and on longs. */
final class ScalarMath {
    private static final double SQRT_HALF = Math.sqrt(0.5);
    private static final double LOG_2 = Math.log(2);
    /** Beyond this, adding 1 to the square changes nothing. */
    private static final double HUGE = 1e9;

    private ScalarMath() {}

    static DoubleUnaryOperator onFloats(UnaryFn fn) {
        return switch (fn) {
            case NEG -> x -> -x;
            case ABS -> Math::abs;
            case SIGN -> x -> Math.signum(x) + 0.0;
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
            case ERF -> ErrorFunction::erf;
            case SIGMOID -> x -> 1 / (1 + Math.exp(-x));
            case SILU -> x -> x / (1 + Math.exp(-x));
            case HARDSWISH -> x -> x * Math.min(Math.max(x + 3, 0), 6) / 6;
            case GELU -> x -> 0.5 * x * ErrorFunction.erfc(-x * SQRT_HALF);
            case TAN -> Math::tan;
            case ASIN -> Math::asin;
            case ACOS -> Math::acos;
            case ATAN -> Math::atan;
            case SINH -> Math::sinh;
            case COSH -> Math::cosh;
            case ASINH -> x -> Math.abs(x) > HUGE ? Math.copySign(Math.log(Math.abs(x)) + LOG_2, x) : FastMath.asinh(x);
            case ACOSH ->
                x -> x > HUGE
                        ? Math.log(x) + LOG_2
                        : x < 1 ? Double.NaN : Math.log1p(x - 1 + Math.sqrt((x - 1) * (x + 1)));
            case ATANH -> FastMath::atanh;
            case LOG2 -> ScalarMath::log2;
            case LOG10 -> Math::log10;
            case ERFINV -> Erf::erfInv;
            case LGAMMA -> SpecialFunctions::logGamma;
            case DIGAMMA -> SpecialFunctions::digamma;
            case I0E -> x -> SpecialFunctions.scaledBessel(0, Math.abs(x));
            case I1E -> x -> Math.copySign(SpecialFunctions.scaledBessel(1, Math.abs(x)), x);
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
        return onFloats(fn, DType.FLOAT64);
    }

    static DoubleBinaryOperator onFloats(BinaryFn fn, DType dtype) {
        return switch (fn) {
            case ADD -> (a, b) -> a + b;
            case SUB -> (a, b) -> a - b;
            case MUL -> (a, b) -> a * b;
            case DIV -> (a, b) -> a / b;
            case FLOOR_DIV -> ScalarMath::floorDiv;
            case MOD -> ScalarMath::mod;
            case POW -> (a, b) -> a == 1 || (a == -1 && Double.isInfinite(b)) ? 1 : Math.pow(a, b);
            case MAX -> Math::max;
            case MIN -> Math::min;
            case EQUAL -> (a, b) -> a == b ? 1 : 0;
            case NOT_EQUAL -> (a, b) -> a != b ? 1 : 0;
            case LESS -> (a, b) -> a < b ? 1 : 0;
            case LESS_EQUAL -> (a, b) -> a <= b ? 1 : 0;
            case ATAN2 -> Math::atan2;
            case COPY_SIGN -> Math::copySign;
            case GATE -> (a, b) -> b > 0 ? a : 0;
            case NEXT_AFTER -> dtype == DType.FLOAT64 ? Math::nextAfter : (a, b) -> Math.nextAfter((float) a, b);
            case GAMMA_Q -> SpecialFunctions::gammaQ;
            case ZETA -> SpecialFunctions::zeta;
            case AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_LOGICAL -> throw new AssertionError(fn);
        };
    }

    static LongBinaryOperator onIntegers(BinaryFn fn) {
        return onIntegers(fn, DType.INT64);
    }

    static LongBinaryOperator onIntegers(BinaryFn fn, DType dtype) {
        int width = dtype.bytes() * Byte.SIZE;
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
            case SHIFT_LEFT -> (a, b) -> b < 0 || b >= width ? 0 : a << b;
            case SHIFT_RIGHT -> (a, b) -> a >> (b < 0 || b >= width ? Long.SIZE - 1 : b);
            case SHIFT_RIGHT_LOGICAL -> (a, b) -> b < 0 || b >= width ? 0 : (a & (-1L >>> -width)) >>> b;
            case ATAN2, COPY_SIGN, GATE, NEXT_AFTER, GAMMA_Q, ZETA -> throw new AssertionError(fn);
        };
    }

    /** Exact on powers of two, since the result is often floored. */
    private static double log2(double x) {
        int exponent = Math.getExponent(x);
        return Double.isFinite(x) && x == Math.scalb(1.0, exponent) ? exponent : Math.log(x) / LOG_2;
    }

    /** As in Python, by way of the exact remainder: flooring a rounded quotient can be one too high. */
    private static double floorDiv(double a, double b) {
        if (b == 0) {
            return a / b;
        }
        double rest = a % b;
        return Math.rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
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
