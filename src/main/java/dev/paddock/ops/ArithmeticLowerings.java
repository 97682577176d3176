package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Domain;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;

/** Element-wise arithmetic. */
final class ArithmeticLowerings {
    private ArithmeticLowerings() {}

    static void register(Lowerings table) {
        binary(table, "add", Value::add).legacy("elementwise_add", "grad_add");
        binary(table, "subtract", Value::sub).legacy("elementwise_sub", "minus");
        binary(table, "multiply", Value::mul).legacy("elementwise_mul");
        binary(table, "divide", Value::div).legacy("elementwise_div");
        binary(table, "floor_divide", Value::floorDiv).legacy("elementwise_floordiv");
        binary(table, "trunc_divide", (x, y) -> x.div(y).map(UnaryFn.TRUNC));
        binary(table, "remainder", Value::mod).legacy("elementwise_mod");
        binary(table, "maximum", Domain.WIDE_NUMBER, Value::max).legacy("elementwise_max");
        binary(table, "minimum", Domain.WIDE_NUMBER, Value::min).legacy("elementwise_min");
        binary(table, "fmax", Domain.WIDE_NUMBER, (x, y) -> unlessNan(x, y).max(unlessNan(y, x)))
                .legacy("elementwise_fmax");
        binary(table, "fmin", Domain.WIDE_NUMBER, (x, y) -> unlessNan(x, y).min(unlessNan(y, x)))
                .legacy("elementwise_fmin");
        binary(
                        table,
                        "heaviside",
                        Domain.WIDE_NUMBER,
                        (x, y) -> x.eq(0).select(y, x.gt(0).cast(y.dtype())))
                .legacy("elementwise_heaviside");
        binary(table, "elementwise_pow", Domain.WIDE_NUMBER, (x, y) -> x.map(BinaryFn.POW, y))
                .legacy();
        binary(table, "atan2", Domain.NUMBER, (x, y) -> doubleUnlessFloat(x).map(BinaryFn.ATAN2, doubleUnlessFloat(y)))
                .legacy("atan2 x=X1 y=X2");
        binary(table, "copysign", ArithmeticLowerings::copySign).legacy();
        binary(table, "nextafter", (x, y) -> x.map(BinaryFn.NEXT_AFTER, y)).legacy();
        binary(table, "gammaincc", (x, y) -> x.map(BinaryFn.GAMMA_Q, y)).legacy();
        table.add("pow x", ArithmeticLowerings::pow).legacy("pow y=FactorTensor|factor");
        table.add("cast x", op -> op.input("x").cast(op.dtype("dtype", DType.FLOAT32)))
                .legacy("cast dtype=out_dtype");
        table.add("scale x scale", ArithmeticLowerings::scale).legacy("scale scale=ScaleTensor");
        table.add(
                        "increment x",
                        op -> op.input("x").add(op.scalar("value", op.input("x").dtype(), 1)))
                .legacy("increment value=step");
        table.add("clip x min max", ArithmeticLowerings::clip).legacy();
        table.add("lerp x y weight", ArithmeticLowerings::lerp).legacy();
        table.add("add_n inputs", ArithmeticLowerings::addAll).legacy("sum inputs=X");
    }

    static Lowerings.Row binary(Lowerings table, String name, BinaryOperator<Value> formula) {
        return binary(table, name, Domain.ANY, formula);
    }

    private static Lowerings.Row binary(Lowerings table, String name, Domain domain, BinaryOperator<Value> formula) {
        return table.add(
                name + " x y",
                op -> binary(op, (x, y) -> {
                    domain.check(x.type(), "the operand");
                    return formula.apply(x, y);
                }));
    }

    /** The operand x, which must have one of the domain's types. */
    static Value operand(OpContext op, Domain domain) {
        Value x = op.input("x");
        domain.check(x.type(), "the operand");
        return x;
    }

    /** Applies a formula to the operands x and y, brought to one element type and lined up. */
    static Value binary(OpContext op, BinaryOperator<Value> formula) {
        DType dtype = promoted(op.input("x"), op.input("y"));
        Value x = op.input("x").cast(dtype);
        Value y = op.input("y").cast(dtype);
        int axis = op.integer("axis", -1);
        if (axis == -1 || x.rank() == y.rank()) {
            return formula.apply(x, y);
        }
        return x.rank() > y.rank()
                ? formula.apply(x, aligned(y, axis, x.rank()))
                : formula.apply(aligned(x, axis, y.rank()), y);
    }

    /** Paddle 3 saves its promotions as casts. Earlier releases left some to the run. */
    static DType promoted(Value x, Value y) {
        DType wider = x.dtype().compareTo(y.dtype()) > 0 ? x.dtype() : y.dtype();
        DType narrower = wider == x.dtype() ? y.dtype() : x.dtype();
        if (wider == DType.BFLOAT16 && narrower == DType.FLOAT16) {
            return DType.FLOAT32;
        }
        return wider == DType.INT8 && narrower == DType.UINT8 ? DType.INT16 : wider;
    }

    /** ProgramDesc lines the operand of lower rank up from {@code axis} on, after dropping trailing ones that do not fit. */
    private static Value aligned(Value operand, int axis, int rank) {
        Value trimmed = operand;
        while (axis + trimmed.rank() > rank && trimmed.rank() > 0 && trimmed.dim(-1) == 1) {
            trimmed = trimmed.squeeze(-1);
        }
        return trimmed.alignAt(axis, rank);
    }

    static Value unlessNan(Value x, Value otherwise) {
        return x.dtype().isFloat() ? x.eq(x).select(x, otherwise) : x;
    }

    private static Value doubleUnlessFloat(Value x) {
        return x.dtype().isFloat() ? x : x.cast(DType.FLOAT64);
    }

    private static Value copySign(Value x, Value y) {
        if (x.dtype().isFloat()) {
            return x.map(BinaryFn.COPY_SIGN, y);
        }
        return x.lt(0).eq(y.lt(0)).select(x, x.literal(0).sub(x));
    }

    private static Value pow(OpContext op) {
        Value x = withoutHalves(operand(op, Domain.WIDE_NUMBER));
        return power(x, op.scalar("y", x.dtype(), 1)).cast(op.input("x").dtype());
    }

    private static Value power(Value x, Value exponent) {
        double known = exponent.isConstant() ? exponent.constant().getDouble(0) : Double.NaN;
        if (known == 1 || known == 2) {
            return known == 1 ? x : x.mul(x);
        } else if (known == 3) {
            return x.mul(x).mul(x);
        }
        return x.map(BinaryFn.POW, exponent);
    }

    private static Value scale(OpContext op) {
        Value x = withoutHalves(op.input("x"));
        Value factor = op.scalar("scale", x.dtype(), 1);
        Value bias = op.scalar("bias", x.dtype(), 0);
        Value scaled = op.flag("bias_after_scale", true)
                ? x.mul(factor).add(bias)
                : x.add(bias).mul(factor);
        return scaled.cast(op.input("x").dtype());
    }

    /** A 16-bit float may be too coarse or too narrow for an operator's constants. */
    private static Value withoutHalves(Value x) {
        return x.dtype().isFloat() ? DTypes.widened(x) : x;
    }

    private static Value clip(OpContext op) {
        Value x = operand(op, Domain.WIDE_NUMBER);
        Value low = bound(op, "min", -Float.MAX_VALUE);
        Value high = bound(op, "max", Float.MAX_VALUE);
        low.le(high).require("its min is greater than its max");
        return x.max(low).min(high);
    }

    /** An open side is saved as a float, which may lie beyond the integers' range. */
    private static Value bound(OpContext op, String name, double fallback) {
        DType dtype = op.input("x").dtype();
        if (dtype != DType.INT32) {
            return op.scalar(name, dtype, fallback);
        }
        return op.scalar(name, DType.INT64, fallback)
                .max(Integer.MIN_VALUE)
                .min(Integer.MAX_VALUE)
                .cast(dtype);
    }

    private static Value lerp(OpContext op) {
        Value x = operand(op, Domain.FLOAT);
        return op.input("y").sub(x).mul(op.input("weight").cast(x.dtype())).add(x);
    }

    private static Value addAll(OpContext op) {
        List<Value> all = op.inputs("inputs");
        OperandException.require(!all.isEmpty(), "there is nothing to add");
        List<Value> terms =
                all.stream().filter(term -> !term.type().elementCount().is(0)).toList();
        if (terms.isEmpty()) {
            return all.get(0);
        }
        Value first = terms.get(0);
        Domain.WIDE_NUMBER.check(first.type(), "the operand");
        Value sum = withoutHalves(first);
        for (Value term : terms.subList(1, terms.size())) {
            Domain.checkSame(first.type(), term.type());
            LogicLowerings.requireSameShape(first, term);
            sum = sum.add(withoutHalves(term));
        }
        return sum.cast(first.dtype());
    }
}
