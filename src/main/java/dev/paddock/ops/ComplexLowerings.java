package dev.paddock.ops;

import dev.paddock.graph.Domain;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The operators that make and take apart complex numbers, and the complex forms of those that move or compare them. */
final class ComplexLowerings {
    /** Each name is followed by the operands and attributes that hold elements; see {@link Planewise#linear}. */
    private static final List<String> LINEAR = List.of(
            "full value",
            "full_with_tensor value",
            "full_like value",
            "full_batch_size_like value",
            "fill value",
            "empty",
            "empty_like",
            "zeros",
            "zeros_like",
            "assign_value values fp32_values fp64_values",
            "meshgrid",
            "tril",
            "triu",
            "tril_triu",
            "diag padding_value",
            "diag_embed",
            "diagonal",
            "trace",
            "fill_diagonal value",
            "fill_diagonal_tensor y",
            "frame",
            "overlap_add",
            "reshape",
            "view_shape",
            "flatten",
            "squeeze",
            "unsqueeze",
            "transpose",
            "flip",
            "reverse",
            "roll",
            "concat",
            "stack",
            "split",
            "split_with_num",
            "unbind",
            "unstack",
            "expand",
            "expand_as x",
            "broadcast_tensors",
            "tile",
            "repeat_interleave",
            "repeat_interleave_with_tensor_index",
            "crop",
            "as_strided",
            "tensor_unfold",
            "fold",
            "embedding",
            "gather",
            "gather_nd",
            "index_select",
            "index_sample",
            "take_along_axis",
            "masked_select",
            "multiplex",
            "scatter updates",
            "scatter_nd_add updates",
            "index_add add_value",
            "index_put value",
            "masked_fill value",
            "where x y",
            "add x y",
            "subtract x y",
            "add_n inputs",
            "round",
            "sum x",
            "nansum",
            "mean",
            "mean_all",
            "reduce_as",
            "cumsum x");

    private ComplexLowerings() {}

    static void register(Lowerings table) {
        table.addAnyType("complex real imag", ComplexLowerings::complex).legacy("complex real=X imag=Y");
        table.addAnyType("as_complex x", ComplexLowerings::asComplex).legacy();
        table.addAnyType(
                        "as_real x",
                        op -> op.result(
                                "out", op.builder().stack(x(op).toComplex().list(), -1)))
                .legacy();
        table.addAnyType("real x", op -> op.result("out", x(op).re())).legacy();
        table.addAnyType("imag x", op -> op.result("out", x(op).im())).legacy();
        table.addAnyType(
                        "conj x",
                        op -> x(op).conjugate().setResult(op, "out", x(op).re().dtype()))
                .legacy();
        table.addAnyType("angle x", ComplexLowerings::angle).legacy();
        table.complex("assign", op -> op.rule().lowering().accept(op));
        table.complex("cast", ComplexLowerings::cast);

        for (String row : LINEAR) {
            List<String> words = List.of(row.split(" ", -1));
            table.complex(words.get(0), op -> Planewise.linear(op, words.subList(1, words.size())));
        }
        for (String name : List.of("multiply", "matmul", "bmm", "mv", "dot", "kron", "cross", "multi_dot", "einsum")) {
            table.complex(name, Planewise::multilinear);
        }
        for (String name : List.of("eye", "ones", "ones_like")) {
            table.complex(name, ComplexLowerings::ones);
        }
        standingIn(table, Planes::re, "shape", "shape64", "numel", "is_empty");
        standingIn(table, Planes::abs, "abs", "p_norm", "frobenius_norm");
        standingIn(
                table,
                z -> z.isZero().not(),
                "all",
                "any",
                "nonzero",
                "logical_and",
                "logical_or",
                "logical_xor",
                "logical_not");
        table.complex("isnan", op -> op.result("out", isNan(x(op))));
        table.complex(
                "isinf",
                op -> op.result(
                        "out", LogicLowerings.isInfinite(x(op).re()).or(LogicLowerings.isInfinite(x(op).im()))));
        table.complex(
                "isfinite",
                op -> op.result("out", LogicLowerings.isFinite(x(op).re()).and(LogicLowerings.isFinite(x(op).im()))));
        compare(table, "equal", ComplexLowerings::equal);
        compare(table, "not_equal", (x, y) -> equal(x, y).not());
        compare(table, "less_than", ComplexLowerings::less);
        compare(table, "less_equal", (x, y) -> less(x, y).or(equal(x, y)));
        compare(table, "greater_than", (x, y) -> less(y, x));
        compare(table, "greater_equal", (x, y) -> less(y, x).or(equal(x, y)));
        table.complex("isclose", op -> op.result("out", isClose(op)));
        table.complex("allclose", op -> op.result("out", isClose(op).reduceAll(ReduceOps.Reduction.MIN)));
    }

    private static void standingIn(Lowerings table, Function<Planes, Value> standIn, String... names) {
        for (String name : names) {
            table.complex(
                    name, op -> op.result(op.rule().results().get(0), Planewise.standingIn(op, op.rule(), standIn)));
        }
    }

    private static Planes x(OpContext op) {
        return Planes.of(op, "x");
    }

    /** The operands x and y in float64, which holds the parts of either type exactly. */
    static <T> T onPair(OpContext op, BiFunction<Planes, Planes, T> formula) {
        if (op.integer("axis", -1) != -1) {
            throw op.unsupported("on complex numbers with an axis");
        }
        return formula.apply(x(op).cast(DType.FLOAT64), Planes.of(op, "y").cast(DType.FLOAT64));
    }

    private static void compare(Lowerings table, String name, BiFunction<Planes, Planes, Value> formula) {
        table.complex(name, op -> op.result("out", onPair(op, formula)));
    }

    private static void complex(OpContext op) {
        Value re = op.input("real");
        Value im = op.input("imag");
        Domain.FLOAT.check(re.type(), "the real part");
        new Planes(re.broadcast(im.shape()), im.broadcast(re.shape())).setResult(op, "out", re.dtype());
    }

    private static void asComplex(OpContext op) {
        Value pairs = op.input("x");
        Domain.FLOAT.check(pairs.type(), "the operand");
        pairs.size(-1).eq(2).require("the last axis must have size 2");
        new Planes(pairs.at(-1, 0), pairs.at(-1, 1)).setResult(op, "out", pairs.dtype());
    }

    private static void angle(OpContext op) {
        Value re = x(op).re();
        op.result(
                "out",
                x(op).isComplex()
                        ? x(op).angle()
                        : LogicLowerings.isNan(re)
                                .select(re, re.lt(0).cast(re.dtype()).mul(Math.PI)));
    }

    private static void ones(OpContext op) {
        Planes ones = Planes.real(Planewise.standingIn(op, op.rule(), Planes::re));
        (op.dtype("dtype", DType.COMPLEX64).isComplex() ? ones.toComplex() : ones)
                .setResult(
                        op, "out", CreationLowerings.elementType(op, ones.re().dtype()));
    }

    private static void cast(OpContext op) {
        DType dtype = op.dtype("dtype", DType.FLOAT32);
        if (dtype.isComplex()) {
            x(op).toComplex().setResult(op, "out", DTypes.real(dtype));
        } else {
            op.result(
                    "out",
                    dtype == DType.BOOL ? x(op).isZero().not() : x(op).re().cast(dtype));
        }
    }

    private static Value isNan(Planes z) {
        return LogicLowerings.isNan(z.re()).or(LogicLowerings.isNan(z.im()));
    }

    private static Value equal(Planes x, Planes y) {
        return x.re().eq(y.re()).and(x.im().eq(y.im()));
    }

    /** By the real parts, and then by the imaginary parts. */
    private static Value less(Planes x, Planes y) {
        return x.re().lt(y.re()).or(x.re().eq(y.re()).and(x.im().lt(y.im())));
    }

    private static Value isClose(OpContext op) {
        return onPair(op, (x, y) -> {
            Value allowed = y.abs()
                    .mul(LogicLowerings.tolerance(op, "rtol", 1e-5))
                    .add(LogicLowerings.tolerance(op, "atol", 1e-8));
            Value close = equal(x, y).or(x.add(y.mul(-1)).abs().le(allowed).and(LogicLowerings.isFinite(allowed)));
            return op.flag("equal_nan", false) ? close.or(isNan(x).and(isNan(y))) : close;
        });
    }
}
