package dev.paddock.ops;

import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;

/** Operators that make a tensor from attributes and sizes. */
final class CreationLowerings {
    private CreationLowerings() {}

    static void register(Lowerings table) {
        table.add("full", CreationLowerings::full).legacy("fill_constant shape=ShapeTensor|ShapeTensorList value=ValueTensor");
        table.add("full_with_tensor value shape", CreationLowerings::full);
        table.add("full_int_array", op -> op.vector("value").cast(op.dtype("dtype", DType.INT64)));
        table.add("full_like x value", op -> fill(op, op.input("x").dtype()).broadcast(op.input("x").shape())).legacy("fill_any_like");
        table.add("arange start end step", CreationLowerings::arange).legacy("range");
    }

    private static Value full(OpContext op) {
        return fill(op, DType.FLOAT32).broadcast(op.vector("shape"));
    }

    /** ProgramDesc's float32 attribute is inexact, so it also keeps the number as text. */
    static Value fill(OpContext op, DType fallback) {
        DType dtype = op.dtype("dtype", fallback);
        String text = op.text("str_value", "").strip();
        if (op.has("value") || text.isEmpty()) {
            return op.scalar("value", dtype, 0);
        }
        try {
            return !dtype.isFloat() && text.matches("-?\\d+")
                    ? op.builder().scalar(dtype, Long.parseLong(text))
                    : op.builder().scalar(dtype, Double.parseDouble(text.replace("inf", "Infinity").replace("nan", "NaN")));
        } catch (NumberFormatException notANumber) {
            throw op.unsupported("with the value '" + text + "'");
        }
    }

    private static Value arange(OpContext op) {
        DType dtype = op.dtype("dtype", op.input("start").dtype());
        Value start = op.scalar("start", dtype, 0);
        Value step = op.scalar("step", dtype, 1);
        Value span = op.scalar("end", dtype, 0).sub(start);
        Value count = dtype.isFloat() ? span.div(step).map(UnaryFn.CEIL) : span.neg().floorDiv(step).neg();
        step.ne(0).require("the step is 0");
        return op.builder().iota(count.max(0)).cast(dtype).mul(step).add(start);
    }
}
