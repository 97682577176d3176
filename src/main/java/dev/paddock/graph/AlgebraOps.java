package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Dense linear algebra on batches of float64 matrices. A matrix is passed as its {@code planes}: one tensor if it is
 * real, and two if it is complex.
 */
public final class AlgebraOps {
    private AlgebraOps() {}

    /** How much of a unitary factor is wanted. With NONE it is left out of the outputs. */
    public enum Basis {
        NONE,
        REDUCED,
        FULL
    }

    /**
     * Gives L and U in one matrix; the int32 row, counted from 1, that each step swapped in; and the first step,
     * counted from 1, whose pivot was zero, or else 0.
     */
    public record Lu(int planes, boolean pivoting) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type x = matrix(in.get(0));
            return join(
                    Collections.nCopies(planes, x),
                    List.of(batch(x, rank(x)).withDType(DType.INT32), batch(x).withDType(DType.INT32)));
        }
    }

    /** Takes the swaps of {@link Lu} and the number of rows; gives the int64 row that ends up in each place. */
    public record RowOrder() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Domain.INDEX.check(in.get(0), "the pivots");
            return in.get(0).withDim(-1, ShapeOps.sizes(in.get(1)).get(0)).withDType(DType.INT64);
        }
    }

    /** Takes A and B, whose batches broadcast, and solves A X = B. It reads only one triangle of A. */
    public record TriangularSolve(int planes, boolean upper, boolean unitDiagonal) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type a = square(in.get(0));
            Type b = matrix(in.get(planes));
            require(!a.dim(-1).contradicts(b.dim(-2)), "%s and %s differ in their numbers of rows", a, b);
            List<Dim> dims =
                    join(ElementOps.broadcast(batch(a).dims(), batch(b).dims()), List.of(b.dim(-2), b.dim(-1)));
            return Collections.nCopies(planes, b.withDims(dims));
        }
    }

    /** Gives the upper triangular U with Uᵀ U = A, from the upper triangle of a real A. */
    public record Cholesky() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return square(in.get(0));
        }
    }

    /** Gives R and Q, with LAPACK's signs. */
    public record Qr(int planes, Basis basis) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type x = matrix(in.get(0));
            Dim inner = basis == Basis.FULL ? x.dim(-2) : rank(x);
            return join(
                    Collections.nCopies(planes, x.withDim(-2, inner)),
                    Collections.nCopies(basis == Basis.NONE ? 0 : planes, x.withDim(-1, inner)));
        }
    }

    /** Gives the singular values, largest first, then U and Vᴴ. */
    public record Svd(int planes, Basis basis) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type x = matrix(in.get(0));
            Dim rank = rank(x);
            int copies = basis == Basis.NONE ? 0 : planes;
            return join(
                    List.of(batch(x, rank)),
                    join(
                            Collections.nCopies(copies, x.withDim(-1, basis == Basis.FULL ? x.dim(-2) : rank)),
                            Collections.nCopies(copies, x.withDim(-2, basis == Basis.FULL ? x.dim(-1) : rank))));
        }
    }

    /** Gives the eigenvalues, smallest first, and the eigenvectors as columns. It reads only the lower triangle. */
    public record HermitianEigen(int planes, boolean vectors) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type x = square(in.get(0));
            return join(List.of(batch(x, x.dim(-1))), Collections.nCopies(vectors ? planes : 0, x));
        }
    }

    /** Gives the eigenvalues, and eigenvectors of length 1 as columns. Both are complex even if the matrix is real. */
    public record Eigen(int planes, boolean vectors) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type x = square(in.get(0));
            return join(Collections.nCopies(2, batch(x, x.dim(-1))), Collections.nCopies(vectors ? 2 : 0, x));
        }
    }

    /**
     * The forward, unscaled discrete Fourier transform along the last axis, in any float type. It gives two planes; if
     * {@code halved}, only the first n / 2 + 1 frequencies.
     */
    public record Fourier(boolean halved) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type x = in.get(0);
            Domain.FLOAT.check(x, "the signal");
            require(!x.dim(-1).is(0), "the signal %s has no points to transform", x);
            return Collections.nCopies(2, halved ? x.withDim(-1, x.dim(-1).map(n -> n / 2 + 1)) : x);
        }
    }

    private static Type matrix(Type x) {
        require(x.rank() >= 2 && x.dtype() == DType.FLOAT64, "%s is not a matrix", x);
        return x;
    }

    private static Type square(Type x) {
        require(!matrix(x).dim(-1).contradicts(x.dim(-2)), "a matrix of shape %s is not square", x.dims());
        return x;
    }

    /** The largest rank that such a matrix can have. */
    private static Dim rank(Type x) {
        Dim rows = x.dim(-2);
        Dim columns = x.dim(-1);
        return rows.equals(columns)
                ? rows
                : rows.isKnown() ? columns.map(n -> Math.min(n, rows.value())) : Dim.unknown();
    }

    private static Type batch(Type x, Dim... tail) {
        return x.withDims(join(x.dims().subList(0, x.rank() - 2), List.of(tail)));
    }

    private static <T> List<T> join(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
