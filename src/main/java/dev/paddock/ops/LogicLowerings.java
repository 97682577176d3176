package dev.paddock.ops;

import static dev.paddock.ops.ArithmeticLowerings.binary;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Domain;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Locale;

/** Comparisons, logic and bits. */
final class LogicLowerings {
    /** Paddle's allowance for a difference that misses its tolerance only by rounding. */
    private static final double CLOSE_SLACK = 1e-15;
    /** Up to Paddle 3.0, floats that are closer than this are equal. */
    private static final double EQUAL_SLACK = 1e-8;

    private LogicLowerings() {}

    static void register(Lowerings table) {
        table.add("equal x y", op -> binary(op, (x, y) -> equal(op, x, y))).legacy();
        table.add(
                        "not_equal x y",
                        op -> binary(
                                op, (x, y) -> isFuzzy(op, x) ? equal(op, x, y).not() : x.ne(y)))
                .legacy();
        binary(table, "less_than", Value::lt).legacy();
        binary(table, "less_equal", Value::le).legacy();
        binary(table, "greater_than", Value::gt).legacy();
        binary(table, "greater_equal", Value::ge).legacy();
        for (BinaryFn fn : List.of(BinaryFn.AND, BinaryFn.OR, BinaryFn.XOR)) {
            String name = fn.name().toLowerCase(Locale.ROOT);
            binary(table, "logical_" + name, (x, y) -> x.cast(DType.BOOL).map(fn, y.cast(DType.BOOL)))
                    .legacy();
            binary(table, "bitwise_" + name, (x, y) -> x.map(fn, y)).legacy();
        }
        table.add("logical_not x", op -> op.input("x").cast(DType.BOOL).not()).legacy();
        table.add("bitwise_not x", op -> op.input("x").not()).legacy();
        binary(table, "bitwise_left_shift", (x, y) -> x.map(BinaryFn.SHIFT_LEFT, y))
                .legacy();
        table.add("bitwise_right_shift x y", LogicLowerings::shiftRight).legacy();
        table.add("isnan x", op -> isNan(op.input("x"))).legacy("isnan_v2");
        table.add("isinf x", op -> isInfinite(op.input("x"))).legacy("isinf_v2");
        table.add("isfinite x", op -> isFinite(op.input("x"))).legacy("isfinite_v2");
        table.old(
                        "any_nan x",
                        op -> isNan(op.input("x")).reduceAll(Reduction.MAX).flatten())
                .legacy("isnan");
        table.old(
                        "any_inf x",
                        op -> isInfinite(op.input("x")).reduceAll(Reduction.MAX).flatten())
                .legacy("isinf");
        table.old(
                        "all_finite x",
                        op -> isFinite(op.input("x")).reduceAll(Reduction.MIN).flatten())
                .legacy("isfinite");
        table.add("where condition x y", op -> binary(op, op.input("condition")::select))
                .legacy();
        table.add("isclose x y rtol atol", op -> isClose(op, Domain.FLOAT)).legacy("isclose x=Input y=Other");
        table.add("allclose x y rtol atol", op -> isClose(op, Domain.ANY).reduceAll(Reduction.MIN))
                .legacy("allclose x=Input y=Other");
        table.add("equal_all x y", op -> binary(op, (x, y) -> equalAll(op, x, y)))
                .legacy();
    }

    static Value isNan(Value x) {
        return x.ne(x);
    }

    static Value isInfinite(Value x) {
        return x.dtype().isFloat() ? x.abs().eq(Double.POSITIVE_INFINITY) : x.ne(x);
    }

    static Value isFinite(Value x) {
        return x.dtype().isFloat() ? x.abs().lt(Double.POSITIVE_INFINITY) : x.eq(x);
    }

    /** For operators that do not broadcast. */
    static void requireSameShape(Value x, Value y) {
        int rank = Math.max(x.rank(), y.rank());
        if (!x.type().dims().equals(y.type().dims())) {
            x.padRank(rank).shape().eq(y.padRank(rank).shape()).require("its operands must have the same shape");
        }
    }

    private static boolean isFuzzy(OpContext op, Value x) {
        return x.dtype().isFloat() && !UnaryLowerings.isRecent(op.dialect());
    }

    private static Value equal(OpContext op, Value x, Value y) {
        return isFuzzy(op, x) ? x.eq(y).or(x.sub(y).abs().lt(EQUAL_SLACK)) : x.eq(y);
    }

    private static Value shiftRight(OpContext op) {
        BinaryFn shift = op.flag("is_arithmetic", true) ? BinaryFn.SHIFT_RIGHT : BinaryFn.SHIFT_RIGHT_LOGICAL;
        return binary(op, (x, y) -> x.map(shift, y));
    }

    private static Value isClose(OpContext op, Domain domain) {
        Value x = ArithmeticLowerings.operand(op, domain);
        Value y = op.input("y");
        Domain.checkSame(x.type(), y.type());
        requireSameShape(x, y);
        Value distance = x.max(y).sub(x.min(y)).cast(DType.FLOAT64);
        Value allowed =
                y.cast(DType.FLOAT64).abs().mul(tolerance(op, "rtol", 1e-5)).add(tolerance(op, "atol", 1e-8));
        if (x.dtype() == DType.FLOAT32) {
            allowed = allowed.cast(DType.FLOAT32).cast(DType.FLOAT64);
        }
        Value close = x.eq(y).or(distance.le(allowed.add(CLOSE_SLACK)).and(isFinite(y)));
        return op.flag("equal_nan", false) ? close.or(isNan(x).and(isNan(y))) : close;
    }

    /** ProgramDesc stores it as text, to keep its digits. */
    static Value tolerance(OpContext op, String name, double fallback) {
        if (op.has(name) || !(op.attribute(name).orElse(fallback) instanceof String text)) {
            return op.scalar(name, DType.FLOAT64, fallback);
        }
        try {
            return op.builder().scalar(DType.FLOAT64, Double.parseDouble(text));
        } catch (NumberFormatException notANumber) {
            throw op.unsupported("with " + name + " = '" + text + "'");
        }
    }

    private static Value equalAll(OpContext op, Value x, Value y) {
        Value no = x.builder().scalar(DType.BOOL, 0);
        if (x.rank() != y.rank()) {
            return no;
        }
        Value shared = x.count().min(y.count());
        Value sameElements = equal(
                        op, x.flatten().slice(0, 0, shared), y.flatten().slice(0, 0, shared))
                .reduceAll(Reduction.MIN);
        return x.shape().eq(y.shape()).reduceAll(Reduction.MIN).and(sameElements);
    }
}
