package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** The complex forms of functions that are not linear. They are computed in float64, on their principal branches. */
final class ComplexMathLowerings {
    private ComplexMathLowerings() {}

    static void register(Lowerings table) {
        binary(table, "divide", Planes::div);
        binary(table, "elementwise_pow", ComplexMathLowerings::power);
        unary(table, "pow", (op, z) -> power(z, number(op, "y", 1)));
        unary(table, "scale", ComplexMathLowerings::scale);
        unary(table, "square", z -> z.mul(z));
        unary(table, "sign", Planes::sign);
        unary(table, "reciprocal", Planes::reciprocal);
        unary(table, "sqrt", Planes::sqrt);
        unary(table, "rsqrt", z -> z.sqrt().reciprocal());
        unary(table, "exp", Planes::exp);
        unary(table, "expm1", z -> z.exp().add(-1));
        unary(table, "log", Planes::log);
        unary(table, "log1p", z -> z.add(1).log());
        unary(table, "log2", z -> z.log().mul(1 / Math.log(2)));
        unary(table, "log10", z -> z.log().mul(1 / Math.log(10)));
        unary(table, "sinh", ComplexMathLowerings::sinh);
        unary(table, "cosh", ComplexMathLowerings::cosh);
        unary(table, "tanh", ComplexMathLowerings::tanh);
        unary(table, "sin", z -> sinh(z.timesI()).overI());
        unary(table, "cos", z -> cosh(z.timesI()));
        unary(table, "tan", z -> tanh(z.timesI()).overI());
        unary(table, "asin", ComplexMathLowerings::asin);
        unary(table, "acos", z -> asin(z).mul(-1).add(Math.PI / 2));
        unary(table, "atan", z -> atanh(z.timesI()).overI());
        unary(table, "asinh", z -> asin(z.timesI()).overI());
        unary(table, "acosh", z -> z.add(z.add(1).sqrt().mul(z.add(-1).sqrt())).log());
        unary(table, "atanh", ComplexMathLowerings::atanh);
        unary(table, "sigmoid", ComplexMathLowerings::sigmoid);
        unary(table, "silu", z -> z.mul(sigmoid(z)));
        unary(table, "logsigmoid", ComplexMathLowerings::logSigmoid);
        unary(
                table,
                "hardswish",
                z -> z.mul(z.mul(1.0 / 6)
                        .add(0.5)
                        .where(z.re().abs().lt(3), Planes.real(z.re().gt(0).cast(DType.FLOAT64)))));
        unary(table, "softsign", z -> z.div(Planes.real(z.abs().add(1))));
        unary(table, "softplus", ComplexMathLowerings::softplus);
        unary(table, "stanh", (op, z) -> tanh(z.mul(op.number("scale_a", 0.67))).mul(op.number("scale_b", 1.7159)));
        unary(table, "prod", ComplexMathLowerings::product);
        unary(table, "cumprod", ComplexMathLowerings::runningProduct);
    }

    private static void unary(Lowerings table, String name, UnaryOperator<Planes> formula) {
        unary(table, name, (op, z) -> formula.apply(z));
    }

    private static void unary(Lowerings table, String name, BiFunction<OpContext, Planes, Planes> formula) {
        table.complex(
                name,
                op -> formula.apply(op, Planes.of(op, "x").cast(DType.FLOAT64).toComplex())
                        .setResult(op, "out", DTypes.widened(op.input("x")).dtype()));
    }

    private static void binary(Lowerings table, String name, BinaryOperator<Planes> formula) {
        table.complex(
                name,
                op -> ComplexLowerings.onPair(op, formula)
                        .setResult(op, "out", ArithmeticLowerings.promoted(op.input("x"), op.input("y"))));
    }

    /** From a tensor or an attribute. */
    private static Planes number(OpContext op, String name, double fallback) {
        if (op.has(name)) {
            return Planes.of(op, name).map(Value::scalar).cast(DType.FLOAT64);
        }
        Value re = op.scalar(name, DType.FLOAT64, fallback);
        return op.numbers(name).length < 2 ? Planes.real(re) : new Planes(re, re.literal(op.numbers(name)[1]));
    }

    private static Planes scale(OpContext op, Planes z) {
        Planes factor = number(op, "scale", 1);
        Planes bias = number(op, "bias", 0);
        return op.flag("bias_after_scale", true)
                ? z.mul(factor).add(bias)
                : z.add(bias).mul(factor);
    }

    private static Planes power(Planes base, Planes exponent) {
        Planes ofZero = Planes.real(exponent.isZero().cast(DType.FLOAT64));
        return ofZero.where(
                base.isZero().and(exponent.re().ge(0)), base.log().mul(exponent).exp());
    }

    private static Planes sinh(Planes z) {
        return new Planes(
                z.re().map(UnaryFn.SINH).mul(z.im().map(UnaryFn.COS)),
                z.re().map(UnaryFn.COSH).mul(z.im().map(UnaryFn.SIN)));
    }

    private static Planes cosh(Planes z) {
        return new Planes(
                z.re().map(UnaryFn.COSH).mul(z.im().map(UnaryFn.COS)),
                z.re().map(UnaryFn.SINH).mul(z.im().map(UnaryFn.SIN)));
    }

    /** By the addition formula, in which nothing overflows. */
    private static Planes tanh(Planes z) {
        Value x = z.re().tanh();
        Value y = z.im().map(UnaryFn.TAN);
        return new Planes(x, y).div(new Planes(x.literal(1), x.mul(y)));
    }

    /** Kahan's form, which does not cancel far from the origin. */
    private static Planes asin(Planes z) {
        Planes below = z.mul(-1).add(1).sqrt();
        Planes above = z.add(1).sqrt();
        return new Planes(
                z.re().map(BinaryFn.ATAN2, below.mul(above).re()),
                below.conjugate().mul(above).im().map(UnaryFn.ASINH));
    }

    private static Planes atanh(Planes z) {
        return z.add(1).log().add(z.mul(-1).add(1).log().mul(-1)).mul(0.5);
    }

    private static Planes sigmoid(Planes z) {
        return z.mul(-1).exp().add(1).reciprocal();
    }

    /** Left of the imaginary axis, earlier releases keep to the branch that runs along z itself. */
    private static Planes logSigmoid(OpContext op, Planes z) {
        Planes principal = sigmoid(z).log();
        return UnaryLowerings.isRecent(op.dialect())
                ? principal
                : z.add(sigmoid(z.mul(-1)).log()).where(z.re().lt(0), principal);
    }

    private static Planes softplus(OpContext op, Planes z) {
        double beta = op.number("beta", 1);
        return z.where(
                z.re().mul(beta).gt(op.number("threshold", 20)),
                z.mul(beta).exp().add(1).log().mul(1 / beta));
    }

    /** Lengths multiply and angles add, along the same axes. */
    private static Planes product(OpContext op, Planes z) {
        Rule sum = Lowerings.TABLE
                .find(op.dialect(), op.dialect().isPir() ? "sum" : "reduce_sum")
                .orElseThrow();
        return Planes.polar(
                Planewise.standingIn(op, op.rule(), same -> z.abs()), Planewise.standingIn(op, sum, same -> z.angle()));
    }

    private static Planes runningProduct(OpContext op, Planes z) {
        Value angles = z.angle().padRank(1);
        ReduceOps.Scan sum = new ReduceOps.Scan(
                ReduceOps.Running.SUM,
                angles.axis(op.integer("dim", 0)),
                op.flag("exclusive", false),
                op.flag("reverse", false));
        return Planes.polar(
                Planewise.standingIn(op, op.rule(), same -> z.abs()),
                angles.apply(sum).reshape(z.re().shape()));
    }
}
