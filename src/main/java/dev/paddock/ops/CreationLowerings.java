package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Domain;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that make a tensor from attributes and sizes. */
final class CreationLowerings {
    private static final List<String> VALUE_LISTS =
            List.of("values", "fp32_values", "fp64_values", "int32_values", "int64_values", "bool_values", "value");

    private CreationLowerings() {}

    static void register(Lowerings table) {
        table.add("full output", CreationLowerings::full)
                .legacy("fill_constant shape=ShapeTensor|ShapeTensorList value=ValueTensor");
        table.add("full_with_tensor value shape", CreationLowerings::full);
        table.add("empty shape", CreationLowerings::full).legacy("empty shape=ShapeTensor|ShapeTensorList");
        table.add("zeros shape", CreationLowerings::full);
        table.add(
                "ones shape",
                op -> op.scalar("value", elementType(op, DType.FLOAT32), 1).broadcast(op.vector("shape")));
        table.add("full_int_array", op -> op.vector("value").cast(op.dtype("dtype", DType.INT64)));
        table.add("full_like x value", CreationLowerings::fullLike)
                .legacy("fill_any_like", "fill_zeros_like", "fill_zeros_like2");
        table.add("empty_like x", CreationLowerings::fullLike);
        table.add("zeros_like x", CreationLowerings::fullLike);
        table.add(
                "ones_like x",
                op -> op.scalar("value", elementType(op, op.input("x").dtype()), 1)
                        .broadcast(op.input("x").shape()));
        table.add("fill x value", CreationLowerings::fullLike).legacy("fill_any value=value_float");
        table.add("full_batch_size_like input", op -> fill(op, DType.FLOAT32).broadcast(batchShape(op)))
                .legacy("fill_constant_batch_size_like");
        table.add("assign_value output", op -> listed(op, 0, elementType(op, DType.FLOAT32)))
                .legacy("assign_value", "fill");

        table.add("arange start end step", op -> range(op, false)).legacy("range");
        table.add("range_v2 start end step", op -> range(op, true));
        table.add(
                        "linspace start stop number",
                        op -> spaced(op)
                                .cast(op.dtype("dtype", op.input("start").dtype())))
                .legacy("linspace number=Num");
        table.add("logspace start stop number base", CreationLowerings::logspace)
                .legacy("logspace number=Num");
        table.add("eye num_rows num_columns", CreationLowerings::eye).legacy();
        table.addMany("meshgrid inputs", CreationLowerings::meshgrid).legacy("meshgrid inputs=X");
        table.add("one_hot x num_classes", op -> oneHot(op, op.input("x")))
                .legacy("one_hot_v2 num_classes=depth_tensor|depth");
        table.old("one_hot_v1 x num_classes", op -> oneHot(op, op.input("x").squeeze(-1)))
                .legacy("one_hot num_classes=depth_tensor|depth");
        table.add("sequence_mask x max_len -> y", CreationLowerings::sequenceMask)
                .legacy("sequence_mask max_len=MaxLenTensor|maxlen");
    }

    /** The type asked for, or that of its parts if it is complex. */
    static DType elementType(OpContext op, DType fallback) {
        return DTypes.real(op.dtype("dtype", fallback));
    }

    private static Value full(OpContext op) {
        return fill(op, DType.FLOAT32).broadcast(op.vector("shape"));
    }

    private static Value fullLike(OpContext op) {
        return fill(op, op.input("x").dtype()).broadcast(op.input("x").shape());
    }

    /** ProgramDesc's float32 attribute is inexact, so it also keeps the number as text. */
    static Value fill(OpContext op, DType fallback) {
        DType dtype = elementType(op, fallback);
        String text = op.text("str_value", "").strip();
        if (op.has("value") || text.isEmpty()) {
            return op.scalar("value", dtype, 0);
        }
        try {
            return !dtype.isFloat() && text.matches("-?\\d+")
                    ? op.builder().scalar(dtype, Long.parseLong(text))
                    : op.builder()
                            .scalar(
                                    dtype,
                                    Double.parseDouble(
                                            text.replace("inf", "Infinity").replace("nan", "NaN")));
        } catch (NumberFormatException notANumber) {
            throw op.unsupported("with the value '" + text + "'");
        }
    }

    /** The shape attribute, with one size taken from the input: its number of sequences, if its rows form any. */
    static Value batchShape(OpContext op) {
        Operand input = op.operand("input");
        int source = op.integer("input_dim_idx", 0);
        List<Object> sizes =
                new ArrayList<>(Arrays.stream(op.longs("shape")).boxed().toList());
        sizes.set(
                op.integer("output_dim_idx", 0),
                source == 0 && !input.lod().isEmpty()
                        ? input.lod().get(input.lod().size() - 1).size(0).sub(1)
                        : input.value().shape().at(0, source));
        op.dropLod();
        return op.builder().vector(sizes);
    }

    /** A constant spelled out in an attribute: its real parts if {@code part} is 0, and its imaginary parts if 1. */
    static Value listed(OpContext op, int part, DType dtype) {
        List<?> values = VALUE_LISTS.stream()
                .flatMap(name -> op.attribute(name).stream())
                .<List<?>>map(attribute -> attribute instanceof List<?> list ? list : List.of(attribute))
                .filter(list -> !list.isEmpty())
                .findFirst()
                .orElse(List.of());
        Tensor tensor = Tensor.zeros(dtype, values.size());
        for (int i = 0; i < values.size(); i++) {
            Object element = Planewise.part(values.get(i), part);
            if (element instanceof Double real) {
                tensor.setDouble(i, real);
            } else if (element instanceof Long whole) {
                tensor.setLong(i, whole);
            } else {
                OperandException.require(element instanceof Boolean, "its value %s is not a number", element);
                tensor.setLong(i, element.equals(true) ? 1 : 0);
            }
        }
        Type shaped = new ShapeOps.Reshape(false)
                .inferOne(List.of(Type.of(tensor), op.vector("shape").type()));
        return op.builder().constant(tensor.reshape(shaped.shape()));
    }

    private static Value range(OpContext op, boolean inclusive) {
        DType dtype = op.dtype("dtype", op.input("start").dtype());
        boolean real = dtype.isFloat();
        DType exact = !real ? DType.INT64 : dtype == DType.FLOAT64 ? dtype : DType.FLOAT32;
        Value start = op.scalar("start", exact, 0);
        Value end = op.scalar("end", exact, 0);
        Value step = op.scalar("step", exact, 1);
        List<Dim> known = end.type().contents();
        if (!inclusive
                && isConstant(start, 0)
                && isConstant(step, 1)
                && known != null
                && known.get(0).isSize()) {
            return op.builder().iota(end).cast(dtype); // Its length stays provably equal to the size that it came from.
        }
        step.ne(0).require("the step is 0");
        Value span = end.sub(start);
        Value count = inclusive
                ? (real ? span.div(step).floor() : span.floorDiv(step)).add(1)
                : real
                        ? span.div(step).map(UnaryFn.CEIL)
                        : span.neg().floorDiv(step).neg();
        return op.builder().iota(count.max(0)).cast(exact).mul(step).add(start).cast(dtype);
    }

    private static boolean isConstant(Value value, double number) {
        return value.isConstant() && value.constant().getDouble(0) == number;
    }

    /** Even steps in float64. Each half is counted from its own end, so that both ends are exact. */
    private static Value spaced(OpContext op) {
        DType dtype = op.dtype("dtype", op.input("start").dtype());
        Value start = op.scalar("start", dtype, 0).cast(DType.FLOAT64);
        Value stop = op.scalar("stop", dtype, 0).cast(DType.FLOAT64);
        Value number = op.scalar("number", DType.INT64, 0);
        Value index = op.builder().iota(number).cast(DType.FLOAT64);
        Value count = number.cast(DType.FLOAT64);
        Value step = stop.sub(start).div(count.sub(1).max(1));
        return index.lt(count.div(2).floor().max(1))
                .select(
                        start.add(step.mul(index)),
                        stop.sub(step.mul(count.sub(index).sub(1))));
    }

    private static Value logspace(OpContext op) {
        DType dtype = op.dtype("dtype", op.input("start").dtype());
        return op.scalar("base", dtype, 10)
                .cast(DType.FLOAT64)
                .map(BinaryFn.POW, spaced(op))
                .cast(dtype);
    }

    private static Value eye(OpContext op) {
        Value rows = op.scalar("num_rows", DType.INT64, 0);
        Value columns = op.scalar("num_columns", DType.INT64, -1);
        Value width = columns.isConstant()
                ? (isConstant(columns, -1) ? rows : columns)
                : columns.eq(-1).select(rows, columns);
        return DiagonalLowerings.offsets(rows, width).eq(0).cast(elementType(op, DType.FLOAT32));
    }

    private static void meshgrid(OpContext op) {
        List<Value> axes = op.inputs("inputs").stream()
                .map(axis -> axis.padRank(1).withRank(1))
                .toList();
        Value shape = op.builder().vector(axes.stream().map(Value::shape).toList());
        op.results(
                "out",
                IntStream.range(0, axes.size())
                        .mapToObj(i -> axes.get(i).alignAt(i, axes.size()).broadcast(shape))
                        .toList());
    }

    private static Value oneHot(OpContext op, Value x) {
        Domain.INDEX.check(x.type(), "the index");
        Value ids = x.cast(DType.INT64);
        Value depth = op.scalar("num_classes", DType.INT64, -1);
        if (!op.flag("allow_out_of_range", false)) {
            ids.ge(0).and(ids.lt(depth)).require("an index is out of range for the number of classes");
        }
        return ids.unsqueeze(-1).eq(op.builder().iota(depth)).cast(op.dtype("dtype", DType.FLOAT32));
    }

    private static Value sequenceMask(OpContext op) {
        Value x = op.input("x");
        Value asked = op.scalar("max_len", DType.INT64, -1);
        Value width = op.builder()
                .branch(
                        asked.lt(0),
                        () -> List.of(op.builder().vector(x, 0).reduceAll(ReduceOps.Reduction.MAX)),
                        () -> List.of(asked))
                .get(0);
        Value lengths = x.dtype().isFloat() ? x : x.cast(DType.INT64);
        return op.builder()
                .iota(width)
                .cast(lengths.dtype())
                .lt(lengths.unsqueeze(-1))
                .cast(op.dtype("out_dtype", DType.INT64));
    }
}
