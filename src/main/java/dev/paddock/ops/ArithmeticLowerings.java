package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.function.BinaryOperator;

/** Element-wise arithmetic. */
final class ArithmeticLowerings {
    private ArithmeticLowerings() {}

    static void register(Lowerings table) {
        binary(table, "add", "elementwise_add", Value::add);
        binary(table, "subtract", "elementwise_sub", Value::sub);
        binary(table, "multiply", "elementwise_mul", Value::mul);
        binary(table, "divide", "elementwise_div", Value::div);
        binary(table, "maximum", "elementwise_max", Value::max);
        binary(table, "minimum", "elementwise_min", Value::min);
        binary(table, "elementwise_pow", "elementwise_pow", (x, y) -> x.map(BinaryFn.POW, y));
        binary(table, "equal", "equal", Value::eq);
        binary(table, "not_equal", "not_equal", Value::ne);
        table.add("sqrt x", op -> op.input("x").sqrt()).legacy();
        table.add("exp x", op -> op.input("x").exp()).legacy();
        table.add("cast x", op -> op.input("x").cast(op.dtype("dtype", DType.FLOAT32))).legacy("cast dtype=out_dtype");
        table.add("scale x scale", ArithmeticLowerings::scale).legacy("scale scale=ScaleTensor");
        table.add("clip x min max", ArithmeticLowerings::clip).legacy();
    }

    private static void binary(Lowerings table, String name, String legacyName, BinaryOperator<Value> formula) {
        table.add(name + " x y", op -> {
            Value x = op.input("x");
            Value y = op.input("y");
            int axis = op.integer("axis", -1);
            if (axis == -1 || x.rank() == y.rank()) {
                return formula.apply(x, y);
            }
            return x.rank() > y.rank() ? formula.apply(x, aligned(y, axis, x.rank())) : formula.apply(aligned(x, axis, y.rank()), y);
        }).legacy(legacyName);
    }

    /** ProgramDesc lines the operand of lower rank up from {@code axis} on, after dropping trailing ones that do not fit. */
    private static Value aligned(Value operand, int axis, int rank) {
        Value trimmed = operand;
        while (axis + trimmed.rank() > rank && trimmed.rank() > 0 && trimmed.dim(-1) == 1) {
            trimmed = trimmed.squeeze(-1);
        }
        return trimmed.alignAt(axis, rank);
    }

    private static Value scale(OpContext op) {
        Value x = op.input("x");
        Value factor = op.scalar("scale", x.dtype(), 1);
        Value bias = op.scalar("bias", x.dtype(), 0);
        return op.flag("bias_after_scale", true) ? x.mul(factor).add(bias) : x.add(bias).mul(factor);
    }

    private static Value clip(OpContext op) {
        Value x = op.input("x");
        return x.max(op.scalar("min", x.dtype(), -Float.MAX_VALUE)).min(op.scalar("max", x.dtype(), Float.MAX_VALUE));
    }
}
