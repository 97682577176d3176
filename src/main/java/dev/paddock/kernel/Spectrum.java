package dev.paddock.kernel;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.OperandException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Singular values, or eigenvalues of a Hermitian matrix. Reflections bring the matrix down to two real diagonals, and
 * shifted QR steps then wear the second away.
 */
final class Spectrum {
    private static final int MOST_STEPS_PER_VALUE = 100;

    private final double[] diagonal;
    private final double[] beside;
    /** The vectors are conjugated rows here, so that rotations run along memory. They are empty if not wanted. */
    private final Matrix left;

    private final Matrix right;
    private final double negligible;
    private double cos;
    private double sin;

    private Spectrum(double[] diagonal, double[] beside, Matrix left, Matrix right) {
        this.diagonal = diagonal;
        this.beside = beside;
        this.left = left;
        this.right = right;
        negligible = Math.ulp(1.0)
                * IntStream.range(0, diagonal.length)
                        .mapToDouble(i -> Math.abs(diagonal[i]) + Math.abs(beside[i]))
                        .max()
                        .orElse(0);
    }

    double[] values() {
        return diagonal;
    }

    /** Uᴴ, of the singular vectors or the eigenvectors. */
    Matrix leftAdjoint() {
        return left;
    }

    /** Vᴴ. */
    Matrix rightAdjoint() {
        return right;
    }

    /** The singular values of a matrix with at least as many rows as columns, which is used up. */
    static Spectrum singular(Matrix a, AlgebraOps.Basis basis) {
        double scale = a.normalise();
        int n = a.columns;
        double[] diagonal = new double[n];
        double[] above = new double[n];
        List<Reflector> lefts = new ArrayList<>();
        List<Reflector> rights = new ArrayList<>();
        for (int k = 0; k < n; k++) {
            int row = k;
            lefts.add(Reflector.clearColumn(a, k, k, a.rows - k));
            diagonal[k] = lefts.get(k).beta();
            if (k + 1 < n) {
                rights.add(Reflector.of(
                        a, k + 1, n - k - 1, i -> a.get(row, row + 1 + i).conjugate()));
                rights.get(k).follow(a, k + 1);
                above[k] = rights.get(k).beta();
            }
        }
        Spectrum spectrum = basis == AlgebraOps.Basis.NONE
                ? new Spectrum(diagonal, above, a.zeros(n, 0), a.zeros(n, 0))
                : new Spectrum(
                        diagonal,
                        above,
                        Reflector.product(lefts, a, a.rows, basis == AlgebraOps.Basis.FULL ? a.rows : n)
                                .adjoint(),
                        Reflector.product(rights, a, n, n).adjoint());
        spectrum.converge(true);
        for (int k = 0; k < n; k++) {
            spectrum.right.divideRow(k, Complex.of(Math.copySign(1, diagonal[k])));
            diagonal[k] = Math.abs(diagonal[k]);
        }
        return spectrum.finish(scale, true);
    }

    /** The eigenvalues of the Hermitian matrix that has this lower triangle, which is used up. */
    static Spectrum hermitian(Matrix a, boolean vectors) {
        int n = a.rows;
        for (int i = 0; i < n; i++) {
            for (int j = i; j < n; j++) {
                a.set(i, j, i == j ? Complex.of(a.get(i, i).re()) : a.get(j, i).conjugate());
            }
        }
        double scale = a.normalise();
        List<Reflector> reflectors = Schur.toHessenberg(a);
        double[] diagonal =
                IntStream.range(0, n).mapToDouble(i -> a.get(i, i).re()).toArray();
        double[] below = IntStream.range(0, n)
                .mapToDouble(i -> i + 1 < n ? a.get(i + 1, i).re() : 0)
                .toArray();
        Spectrum spectrum = new Spectrum(
                diagonal,
                below,
                vectors ? Reflector.product(reflectors, a, n, n).adjoint() : a.zeros(n, 0),
                a.zeros(n, 0));
        spectrum.converge(false);
        return spectrum.finish(scale, false);
    }

    private void converge(boolean bidiagonal) {
        int steps = 0;
        int last = diagonal.length - 1;
        while (last > 0) {
            int first = last;
            while (first > 0 && Math.abs(beside[first - 1]) > negligible) {
                first--;
            }
            left.host.checkDeadline();
            OperandException.require(steps++ < MOST_STEPS_PER_VALUE, "the decomposition does not converge");
            if (first == last) {
                last--;
                steps = 0;
            } else if (!bidiagonal) {
                tridiagonalStep(first, last);
            } else if (!splitAtZero(first, last)) {
                bidiagonalStep(first, last);
            }
        }
    }

    /** Sets the rotation that takes (x, y) to (r, 0), and returns r. */
    private double rotation(double x, double y) {
        double length = Math.copySign(Math.hypot(x, y), x);
        cos = length == 0 ? 1 : x / length;
        sin = length == 0 ? 0 : y / length;
        return length;
    }

    /** Wilkinson's shift: the eigenvalue of [[a, b], [b, d]] that is nearer to d. */
    private static double shift(double a, double b, double d) {
        double half = (a - d) / 2;
        return b == 0 ? d : d - b * b / (half + Math.copySign(Math.hypot(half, b), half));
    }

    private void tridiagonalStep(int first, int last) {
        rotation(diagonal[first] - shift(diagonal[last - 1], beside[last - 1], diagonal[last]), beside[first]);
        for (int k = first; k < last; k++) {
            double gap = diagonal[k + 1] - diagonal[k];
            double moved = sin * (sin * gap + 2 * cos * beside[k]);
            diagonal[k] += moved;
            diagonal[k + 1] -= moved;
            beside[k] = cos * sin * gap + (cos * cos - sin * sin) * beside[k];
            left.rotateRows(k, k + 1, cos, sin);
            if (k + 1 < last) {
                double bulge = sin * beside[k + 1];
                beside[k + 1] *= cos;
                beside[k] = rotation(beside[k], bulge);
            }
        }
    }

    /** A zero on the diagonal would stall the steps, but lets its row be cleared, which splits the problem. */
    private boolean splitAtZero(int first, int last) {
        int zero = last - 1;
        while (zero >= first && Math.abs(diagonal[zero]) > negligible) {
            zero--;
        }
        if (zero < first) {
            return false;
        }
        double bulge = beside[zero];
        beside[zero] = 0;
        for (int k = zero + 1; k <= last; k++) {
            diagonal[k] = rotation(diagonal[k], bulge);
            left.rotateRows(k, zero, cos, sin);
            bulge = -sin * beside[k];
            beside[k] *= cos;
        }
        return true;
    }

    private void bidiagonalStep(int first, int last) {
        double outer = last - 1 > first ? beside[last - 2] : 0;
        double upper = diagonal[last - 1];
        double corner = beside[last - 1];
        double shift =
                shift(upper * upper + outer * outer, upper * corner, diagonal[last] * diagonal[last] + corner * corner);
        rotation(diagonal[first] * diagonal[first] - shift, diagonal[first] * beside[first]);
        for (int k = first; k < last; k++) {
            right.rotateRows(k, k + 1, cos, sin);
            double pivot = cos * diagonal[k] + sin * beside[k];
            double above = cos * beside[k] - sin * diagonal[k];
            double next = cos * diagonal[k + 1];
            diagonal[k] = rotation(pivot, sin * diagonal[k + 1]);
            left.rotateRows(k, k + 1, cos, sin);
            beside[k] = cos * above + sin * next;
            diagonal[k + 1] = cos * next - sin * above;
            if (k + 1 < last) {
                double bulge = sin * beside[k + 1];
                beside[k + 1] *= cos;
                beside[k] = rotation(beside[k], bulge);
            }
        }
    }

    /** Sorts the values, with their vectors, and restores their scale. */
    private Spectrum finish(double scale, boolean descending) {
        for (int k = 0; k < diagonal.length; k++) {
            int best = k;
            for (int i = k + 1; i < diagonal.length; i++) {
                best = (descending ? diagonal[i] > diagonal[best] : diagonal[i] < diagonal[best]) ? i : best;
            }
            double value = diagonal[best];
            diagonal[best] = diagonal[k];
            diagonal[k] = value * scale;
            left.swapRows(k, best);
            right.swapRows(k, best);
        }
        return this;
    }
}
