package dev.paddock.ops;

import static dev.paddock.ops.ArithmeticLowerings.operand;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Domain;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.program.Dialect;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import org.hipparchus.special.Gamma;

/** Mathematical functions of one element. */
final class UnaryLowerings {
    /** These take integers too, and then give float32. */
    private static final List<UnaryFn> EXPONENTIAL =
            List.of(UnaryFn.EXP, UnaryFn.EXPM1, UnaryFn.LOG, UnaryFn.LOG1P, UnaryFn.LOG2, UnaryFn.LOG10);

    private static final List<UnaryFn> PLAIN = List.of(
            UnaryFn.ABS,
            UnaryFn.SIGN,
            UnaryFn.FLOOR,
            UnaryFn.CEIL,
            UnaryFn.TRUNC,
            UnaryFn.SQRT,
            UnaryFn.SIN,
            UnaryFn.COS,
            UnaryFn.TAN,
            UnaryFn.ASIN,
            UnaryFn.ACOS,
            UnaryFn.ATAN,
            UnaryFn.SINH,
            UnaryFn.COSH,
            UnaryFn.ASINH,
            UnaryFn.ACOSH,
            UnaryFn.ATANH,
            UnaryFn.ERF,
            UnaryFn.ERFINV,
            UnaryFn.LGAMMA,
            UnaryFn.DIGAMMA,
            UnaryFn.I0E,
            UnaryFn.I1E);

    private UnaryLowerings() {}

    static void register(Lowerings table) {
        EXPONENTIAL.forEach(fn -> table.add(
                        name(fn) + " x",
                        op -> asFloat(operand(op, Domain.WIDE_NUMBER)).map(fn))
                .legacy());
        PLAIN.forEach(
                fn -> table.add(name(fn) + " x", op -> op.input("x").map(fn)).legacy());
        table.add("square x", op -> op.input("x").mul(op.input("x"))).legacy();
        table.add("round x", UnaryLowerings::round).legacy();
        table.add("rint x", op -> op.input("x").map(UnaryFn.ROUND_EVEN));
        real(table, "reciprocal", (op, x) -> x.literal(1).div(x));
        real(table, "rsqrt", (op, x) -> x.literal(1).div(x.sqrt()));
        real(table, "gammaln", (op, x) -> x.map(UnaryFn.LGAMMA));
        real(table, "i0", (op, x) -> unscaled(x, UnaryFn.I0E));
        real(table, "i1", (op, x) -> unscaled(x, UnaryFn.I1E));
        real(table, "stanh", (op, x) -> x.mul(op.number("scale_a", 0.67)).tanh().mul(op.number("scale_b", 1.7159)));
        real(table, "logit", UnaryLowerings::logit);
        real(table, "polygamma", UnaryLowerings::polygamma);
    }

    private static String name(UnaryFn fn) {
        return fn.name().toLowerCase(Locale.ROOT);
    }

    private static Value asFloat(Value x) {
        return x.dtype().isFloat() ? x : x.cast(DType.FLOAT32);
    }

    /** A formula of several steps, which 16-bit floats go through in float32. */
    private static void real(Lowerings table, String name, BiFunction<OpContext, Value, Value> formula) {
        table.add(name + " x", op -> {
                    Value x = operand(op, Domain.FLOAT);
                    return formula.apply(op, DTypes.widened(x)).cast(x.dtype());
                })
                .legacy();
    }

    /** Whether the file's writer is later than Paddle 3.0. */
    static boolean isRecent(Dialect dialect) {
        return dialect.isPir() ? dialect.version() > 1 : dialect.version() >= 3_001_000;
    }

    private static Value round(OpContext op) {
        Value x = op.input("x");
        UnaryFn rounding = isRecent(op.dialect()) ? UnaryFn.ROUND_EVEN : UnaryFn.ROUND_AWAY;
        int decimals = op.integer("decimals", 0);
        if (decimals == 0 || !x.dtype().isFloat()) {
            return x.map(rounding);
        }
        double unit = Math.pow(10, Math.abs((double) decimals));
        return decimals > 0
                ? x.mul(unit).map(rounding).div(unit)
                : x.div(unit).map(rounding).mul(unit);
    }

    private static Value unscaled(Value x, UnaryFn scaled) {
        return x.map(scaled).mul(x.abs().exp());
    }

    private static Value logit(OpContext op, Value x) {
        double margin = op.number("eps", 1e-6);
        Value p = margin == 0 ? x : x.min(1 - margin).max(margin);
        return p.div(p.literal(1).sub(p)).log();
    }

    private static Value polygamma(OpContext op, Value x) {
        int n = op.integer("n", 0);
        OperandException.require(n >= 0, "the order %s is negative", n);
        if (n == 0) {
            return x.map(UnaryFn.DIGAMMA);
        }
        Value wide = x.cast(DType.FLOAT64);
        return wide.literal(n + 1.0)
                .map(BinaryFn.ZETA, wide)
                .mul((n % 2 == 0 ? -1 : 1) * Gamma.gamma(n + 1.0))
                .cast(x.dtype());
    }
}
