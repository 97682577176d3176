package dev.paddock.ops;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Operators that rest on triangular factors: solutions, inverses and determinants. All compute in float64. */
final class SolverLowerings {
    /** P L U, with L and U packed in one matrix and P as the swaps that made them. */
    private record Factors(Planes packed, Value swaps, Value firstZero) {
        static Factors of(Planes a, boolean pivoting) {
            List<Value> made = a.apply(new AlgebraOps.Lu(a.count(), pivoting));
            return new Factors(Planes.of(made.subList(0, a.count())), made.get(a.count()), made.get(a.count() + 1));
        }

        static Factors ofSquare(Planes a) {
            Sizes.requireEqual(a.re().size(-1), a.re().size(-2), "the matrix is not square");
            return of(a, true);
        }

        Planes diagonal() {
            return packed.map(plane -> DiagonalLowerings.diagonal(plane, 0, -2, -1));
        }

        /** The determinant's sign, which is a complex number of length 1 for a complex matrix. */
        Planes sign() {
            Value moved = swaps.cast(DType.INT64)
                    .ne(swaps.builder().iota(swaps.size(-1)).add(1));
            Planes signs = diagonal().sign().map(plane -> moved.select(plane.neg(), plane));
            return signs.isComplex()
                    ? Planes.polar(along(Reduction.PROD, signs.abs()), along(Reduction.SUM, signs.angle()))
                    : signs.map(plane -> along(Reduction.PROD, plane));
        }

        Value logLength() {
            return along(Reduction.SUM, diagonal().abs().log());
        }
    }

    private SolverLowerings() {}

    static void register(Lowerings table) {
        table.addAnyType("lu x -> out pivots infos", SolverLowerings::lu).legacy();
        table.addAnyType("lu_unpack x y -> pmat l u", SolverLowerings::unpack).legacy("lu_unpack y=Pivots");
        single(table, "lu_solve b lu pivots", SolverLowerings::luSolve);
        single(table, "solve x y", SolverLowerings::solve).legacy();
        single(table, "inverse x", op -> inverse(matrix(op, "x"))).legacy("inverse x=Input out=Output");
        single(table, "matrix_power x", SolverLowerings::power).legacy();
        single(table, "triangular_solve x y", SolverLowerings::triangularSolve).legacy();
        single(table, "cholesky_solve x y", SolverLowerings::choleskySolve).legacy();
        table.add("cholesky x", SolverLowerings::cholesky).legacy();
        single(table, "det x", SolverLowerings::determinant).legacy("determinant x=Input");
        single(table, "slogdet x", SolverLowerings::stackedLogDeterminant).legacy("slogdeterminant x=Input");
        table.addAnyType("slogdet_v2 x -> sign logdet", SolverLowerings::logDeterminant);
    }

    /** Adds an operator whose result has the element type of its first operand. */
    private static Lowerings.Row single(Lowerings table, String signature, Function<OpContext, Planes> formula) {
        return table.addAnyType(
                signature,
                op -> formula.apply(op)
                        .setResult(
                                op, "out", op.input(op.rule().operands().get(0)).dtype()));
    }

    static Planes matrix(OpContext op, String name) {
        Domain.FLOAT.check(op.input(name).type(), "the matrix");
        return Planes.of(op, name).cast(DType.FLOAT64);
    }

    private static Value along(Reduction reduction, Value x) {
        return x.reduce(reduction, -1).squeeze(-1);
    }

    private static void lu(OpContext op) {
        Factors factors = Factors.of(matrix(op, "x"), op.flag("pivot", true));
        factors.packed().setResult(op, "out", op.input("x").dtype());
        op.result("pivots", factors.swaps());
        op.result(
                "infos",
                MatrixLowerings.declaresRank(op, "infos", 1)
                        ? factors.firstZero().padRank(1)
                        : factors.firstZero());
    }

    private static Value rowOrder(Value swaps, Value rows) {
        return swaps.apply(new AlgebraOps.RowOrder(), swaps.builder().vector(rows));
    }

    private static void unpack(OpContext op) {
        Planes packed = Planes.of(op, "x");
        DType dtype = packed.re().dtype();
        Value rows = packed.re().size(-2);
        Value rank = rows.min(packed.re().size(-1));
        Planes lower = packed.map(plane -> DiagonalLowerings.triangle(plane.slice(-1, 0, rank), -1, true));
        new Planes(lower.re().add(DiagonalLowerings.offsets(rows, rank).eq(0).cast(dtype)), lower.imaginary())
                .setResult(op, "l", dtype);
        packed.map(plane -> DiagonalLowerings.triangle(plane.slice(-2, 0, rank), 0, false))
                .setResult(op, "u", dtype);
        Planes permutation = Planes.real(rowOrder(op.input("y"), rows)
                .unsqueeze(-2)
                .eq(op.builder().iota(rows).unsqueeze(1))
                .cast(dtype));
        (packed.isComplex() ? permutation.toComplex() : permutation).setResult(op, "pmat", dtype);
    }

    private static Planes substitute(Planes a, Planes b, boolean upper, boolean unitDiagonal) {
        boolean complex = a.isComplex() || b.isComplex();
        List<Value> planes = Stream.of(a, b)
                .flatMap(side -> (complex ? side.toComplex() : side).list().stream())
                .toList();
        return Planes.of(a.re().builder()
                .applyAll(new AlgebraOps.TriangularSolve(complex ? 2 : 1, upper, unitDiagonal), planes));
    }

    /** The row numbers, and the matrices whose rows they name, brought to one shape. */
    private static Planes permuted(Planes b, Value order, boolean backward) {
        Sizes.requireEqual(b.re().size(-2), order.size(-1), "the two sides differ in their numbers of rows");
        Value rows = order.unsqueeze(-1).broadcast(b.re().shape());
        int axis = rows.axis(-2);
        return b.map(plane -> plane.broadcast(rows.shape()))
                .map(plane -> backward
                        ? plane.apply(new IndexOps.ScatterElements(axis, IndexOps.Combine.REPLACE), rows, plane)
                        : plane.apply(new IndexOps.GatherElements(axis), rows));
    }

    private static Planes solveFactored(Planes packed, Value swaps, Planes b) {
        Planes ordered = permuted(b, rowOrder(swaps, packed.re().size(-2)), false);
        return substitute(packed, substitute(packed, ordered, false, true), true, false);
    }

    private static Planes luSolve(OpContext op) {
        Planes packed = matrix(op, "lu");
        String form = op.choice("trans", "N", "T", "C");
        if (form.equals("N")) {
            return solveFactored(packed, op.input("pivots"), matrix(op, "b"));
        }
        Planes flipped = form.equals("T") ? packed.transposed() : packed.adjoint();
        Planes shuffled = substitute(flipped, substitute(flipped, matrix(op, "b"), false, false), true, true);
        return permuted(shuffled, rowOrder(op.input("pivots"), packed.re().size(-2)), true);
    }

    private static Planes solve(Planes a, Planes b) {
        Factors factors = Factors.ofSquare(a);
        factors.firstZero().eq(0).require("the matrix is singular");
        return solveFactored(factors.packed(), factors.swaps(), b);
    }

    /** The right side is vectors if it has one axis, or the shape of the left side less its last axis. */
    private static Planes solve(OpContext op) {
        Planes a = matrix(op, "x");
        Planes b = matrix(op, "y");
        int rank = b.re().rank();
        boolean vectors = rank == 1
                || (rank == a.re().rank() - 1
                        && IntStream.range(0, rank).allMatch(axis -> a.re().dim(axis) == b.re().dim(axis)));
        return vectors ? solve(a, b.map(plane -> plane.unsqueeze(-1))).map(plane -> plane.squeeze(-1)) : solve(a, b);
    }

    private static Planes identity(Planes a) {
        Value size = a.re().size(-1);
        return Planes.real(DiagonalLowerings.offsets(size, size).eq(0).cast(DType.FLOAT64));
    }

    private static Planes inverse(Planes a) {
        return solve(a, identity(a));
    }

    private static Planes power(OpContext op) {
        Planes x = matrix(op, "x");
        Sizes.requireEqual(x.re().size(-1), x.re().size(-2), "the matrix is not square");
        long exponent = Math.abs((long) op.integer("n", 1));
        if (exponent == 0) {
            Planes ones = identity(x).map(plane -> plane.broadcast(x.re().shape()));
            return x.isComplex() ? ones.toComplex() : ones;
        }
        Planes base = op.integer("n", 1) < 0 ? inverse(x) : x;
        Planes result = base;
        for (long bit = Long.highestOneBit(exponent) / 2; bit > 0; bit /= 2) {
            result = (exponent & bit) == 0
                    ? result.matmul(result)
                    : result.matmul(result).matmul(base);
        }
        return result;
    }

    private static Planes triangularSolve(OpContext op) {
        boolean transpose = op.flag("transpose", false);
        Planes a = transpose ? matrix(op, "x").transposed() : matrix(op, "x");
        return substitute(a, matrix(op, "y"), op.flag("upper", true) != transpose, op.flag("unitriangular", false));
    }

    private static Planes choleskySolve(OpContext op) {
        Planes lower = op.flag("upper", false) ? matrix(op, "y").adjoint() : matrix(op, "y");
        return substitute(lower.adjoint(), substitute(lower, matrix(op, "x"), false, false), true, false);
    }

    private static Value cholesky(OpContext op) {
        Value a = matrix(op, "x").re();
        AlgebraOps.Cholesky factor = new AlgebraOps.Cholesky();
        return (op.flag("upper", false)
                        ? a.apply(factor)
                        : a.moveAxis(-1, -2).apply(factor).moveAxis(-1, -2))
                .cast(op.input("x").dtype());
    }

    private static Planes determinant(OpContext op) {
        Factors factors = Factors.ofSquare(matrix(op, "x"));
        return factors.sign()
                .mul(Planes.real(along(Reduction.PROD, factors.diagonal().abs())));
    }

    private static Planes stackedLogDeterminant(OpContext op) {
        Factors factors = Factors.ofSquare(matrix(op, "x"));
        Planes sign = factors.sign();
        Planes log = Planes.real(factors.logLength());
        return new Planes(
                op.builder().stack(List.of(sign.re(), log.re()), 0),
                sign.isComplex() ? op.builder().stack(List.of(sign.im(), log.im()), 0) : null);
    }

    private static void logDeterminant(OpContext op) {
        Factors factors = Factors.ofSquare(matrix(op, "x"));
        factors.sign().setResult(op, "sign", op.input("x").dtype());
        op.result("logdet", factors.logLength().cast(op.input("x").dtype()));
    }
}
