package dev.paddock.ops;

import static dev.paddock.ops.SolverLowerings.matrix;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.AlgebraOps.Basis;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;

/** Operators that rest on unitary factors: QR, singular values, eigenvalues, ranks and least squares. */
final class DecompositionLowerings {
    private DecompositionLowerings() {}

    static void register(Lowerings table) {
        table.addAnyType("qr x -> q r", DecompositionLowerings::qr).legacy();
        table.addAnyType("svd x -> u s vh", DecompositionLowerings::svd).legacy();
        table.addAnyType("svdvals x -> s", DecompositionLowerings::svd);
        table.addAnyType("eigh x -> eigenvalues eigenvectors", DecompositionLowerings::eigh)
                .legacy();
        table.addAnyType("eigvalsh x -> eigenvalues eigenvectors", DecompositionLowerings::eigh)
                .legacy();
        table.addAnyType("eig x -> eigenvalues eigenvectors", op -> eig(op, matrix(op, "x")))
                .legacy();
        // Here Paddle hands LAPACK the transpose, which can change the order.
        table.addAnyType(
                        "eigvals x -> eigenvalues",
                        op -> eig(op, matrix(op, "x").transposed()))
                .legacy("eigvals eigenvalues=Out");
        table.addAnyType("matrix_rank x tol", DecompositionLowerings::rank).legacy("matrix_rank tol=TolTensor");
        table.addAnyType("matrix_rank_tol x tol", DecompositionLowerings::rank);
        table.addAnyType("matrix_rank_atol_rtol x atol rtol", DecompositionLowerings::rankWithinTolerances)
                .legacy();
        table.addMany(
                        "lstsq x y rcond -> solution residuals rank singular_values",
                        DecompositionLowerings::leastSquares)
                .legacy();
    }

    private static void result(OpContext op, String name, List<Value> planes) {
        if (!planes.isEmpty()) {
            Planes.of(planes).setResult(op, name, op.input("x").dtype());
        }
    }

    private static void qr(OpContext op) {
        Planes x = matrix(op, "x");
        Basis basis = switch (op.choice("mode", "reduced", "complete", "r")) {
            case "reduced" -> op.wants("q") ? Basis.REDUCED : Basis.NONE;
            case "complete" -> Basis.FULL;
            default -> Basis.NONE;
        };
        List<Value> made = x.apply(new AlgebraOps.Qr(x.count(), basis));
        result(op, "r", made.subList(0, x.count()));
        result(op, "q", made.subList(x.count(), made.size()));
    }

    private static void svd(OpContext op) {
        Planes x = matrix(op, "x");
        Basis basis = !op.wants("u") && !op.wants("vh")
                ? Basis.NONE
                : op.flag("full_matrices", false) ? Basis.FULL : Basis.REDUCED;
        List<Value> made = x.apply(new AlgebraOps.Svd(x.count(), basis));
        int split = 1 + made.size() / 2;
        result(op, "s", made.subList(0, 1));
        result(op, "u", made.subList(1, split));
        result(op, "vh", made.subList(split, made.size()));
    }

    private static void eigh(OpContext op) {
        boolean lower = op.choice(op.attribute("UPLO").isPresent() ? "UPLO" : "uplo", "L", "U")
                .equals("L");
        Planes x = lower ? matrix(op, "x") : matrix(op, "x").adjoint();
        List<Value> made = x.apply(new AlgebraOps.HermitianEigen(x.count(), op.wants("eigenvectors")));
        result(op, "eigenvalues", made.subList(0, 1));
        result(op, "eigenvectors", made.subList(1, made.size()));
    }

    private static void eig(OpContext op, Planes x) {
        List<Value> made = x.apply(new AlgebraOps.Eigen(x.count(), op.wants("eigenvectors")));
        result(op, "eigenvalues", made.subList(0, 2));
        result(op, "eigenvectors", made.subList(2, made.size()));
    }

    private static double epsilon(OpContext op) {
        return op.input("x").dtype() == DType.FLOAT64 ? Math.ulp(1.0) : Math.ulp(1f);
    }

    private static Value usualTolerance(OpContext op) {
        return op.input("x")
                .size(-1)
                .max(op.input("x").size(-2))
                .cast(DType.FLOAT64)
                .mul(epsilon(op));
    }

    private static void rank(OpContext op) {
        Value zero = op.builder().scalar(DType.FLOAT64, 0);
        if (op.flag("use_default_tol", true)) {
            countAbove(op, zero, usualTolerance(op));
        } else {
            countAbove(
                    op, op.has("tol") ? op.input("tol").cast(DType.FLOAT64) : zero.literal(op.number("tol", 0)), zero);
        }
    }

    private static void rankWithinTolerances(OpContext op) {
        Value absolute = op.input("atol").cast(DType.FLOAT64);
        countAbove(
                op,
                absolute,
                op.has("rtol")
                        ? op.input("rtol").cast(DType.FLOAT64)
                        : absolute.gt(0).select(absolute.literal(0), usualTolerance(op)));
    }

    private static void countAbove(OpContext op, Value absolute, Value relative) {
        Planes x = matrix(op, "x");
        Value values = x.apply(
                        op.flag("hermitian", false)
                                ? new AlgebraOps.HermitianEigen(x.count(), false)
                                : new AlgebraOps.Svd(x.count(), Basis.NONE))
                .get(0)
                .abs();
        Value limit =
                values.reduce(Reduction.MAX, -1).mul(relative.unsqueeze(-1)).max(absolute.unsqueeze(-1));
        op.result(
                "out", count(values.gt(limit)).cast(UnaryLowerings.isRecent(op.dialect()) ? DType.INT64 : DType.INT32));
    }

    private static Value count(Value flags) {
        return flags.cast(DType.INT64).reduce(Reduction.SUM, -1).squeeze(-1);
    }

    /** Each of LAPACK's drivers finds the shortest solution, so singular values serve for all. */
    private static void leastSquares(OpContext op) {
        String driver = op.choice("driver", "gels", "gelsy", "gelsd", "gelss");
        Value a = matrix(op, "x").re();
        Value b = matrix(op, "y").re();
        List<Value> svd = op.builder().applyAll(new AlgebraOps.Svd(1, Basis.REDUCED), List.of(a));
        Value values = svd.get(0);
        Value asked = op.scalar("rcond", DType.FLOAT64, 0);
        Value cutoff = driver.equals("gels") ? asked.literal(0) : asked.gt(0).select(asked, asked.literal(epsilon(op)));
        Value kept = values.gt(values.slice(-1, 0, 1).mul(cutoff));
        if (driver.equals("gels")) {
            kept.require("the matrix does not have full rank");
        }
        Value weights =
                kept.select(values.literal(1).div(values), values.literal(0)).unsqueeze(-1);
        Value solution = MatrixLowerings.matmul(
                svd.get(2), MatrixLowerings.matmul(svd.get(1), b, true, false).mul(weights), true, false);
        result(op, "solution", List.of(solution));
        result(op, "singular_values", List.of(values));
        op.result("rank", count(kept).cast(DType.INT32));
        if (op.wants("residuals")) {
            Value misses = a.matmul(solution).sub(b);
            Value defined = a.size(-2).gt(a.size(-1));
            if (UnaryLowerings.isRecent(op.dialect())) {
                defined = driver.equals("gelsy")
                        ? op.builder().scalar(DType.BOOL, 0)
                        : defined.and(kept.reduceAll(Reduction.MIN));
            }
            result(
                    op,
                    "residuals",
                    op.builder()
                            .branch(
                                    defined,
                                    () -> List.of(misses.mul(misses)
                                            .reduce(Reduction.SUM, -2)
                                            .squeeze(-2)),
                                    () -> List.of(a.literal(0).broadcast(0))));
        }
    }
}
