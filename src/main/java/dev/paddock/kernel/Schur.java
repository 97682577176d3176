package dev.paddock.kernel;

import dev.paddock.graph.OperandException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Eigenvalues of any square matrix, by Francis's QR steps. A real matrix stays real throughout, so its eigenvalues are
 * exactly real or exactly conjugate, with the positive imaginary part first.
 */
final class Schur {
    private static final double EPSILON = Math.ulp(1.0);
    private static final int MOST_STEPS_PER_VALUE = 300;
    /** Every so many steps without progress, an unusual shift breaks any cycle. */
    private static final int PATIENCE = 10;

    private final int size;
    private final double scale;
    private final Complex[] values;
    /** Becomes triangular, but for blocks of two rows if it is real. */
    private final Matrix form;
    /** Has no rows if the vectors are not wanted. */
    private final Matrix basis;

    /** Uses the matrix up. */
    Schur(Matrix matrix, boolean vectors) {
        size = matrix.rows;
        form = matrix;
        scale = matrix.normalise();
        values = new Complex[size];
        double[] shrinking = balance(matrix);
        List<Reflector> reflectors = toHessenberg(matrix);
        basis = vectors ? Reflector.product(reflectors, matrix, size, size) : matrix.zeros(0, size);
        for (int row = 0; row < basis.rows; row++) {
            basis.divideRow(row, Complex.of(shrinking[row]));
        }
        converge();
    }

    /**
     * Trades powers of two between each row and its column until their lengths are alike, which keeps the eigenvalues
     * and makes small ones accurate. Returns what each column was divided by.
     */
    private static double[] balance(Matrix matrix) {
        double[] shrinking = new double[matrix.rows];
        Arrays.fill(shrinking, 1);
        boolean changed = true;
        while (changed) {
            changed = false;
            for (int k = 0; k < matrix.rows; k++) {
                matrix.host.checkDeadline();
                double across = matrix.norm(k, 0);
                double down = 0;
                for (int i = 0; i < matrix.rows; i++) {
                    down = Math.hypot(down, matrix.get(i, k).abs());
                }
                double factor = Math.scalb(1.0, Math.floorDiv(Math.getExponent(across / down) + 1, 2));
                if (across > 0 && down > 0 && down * factor + across / factor < 0.95 * (down + across)) {
                    matrix.divideRow(k, Complex.of(factor));
                    for (int i = 0; i < matrix.rows; i++) {
                        matrix.set(i, k, matrix.get(i, k).times(factor));
                    }
                    shrinking[k] /= factor;
                    changed = true;
                }
            }
        }
        return shrinking;
    }

    /** Clears everything below the first subdiagonal, which becomes real, and keeps the eigenvalues. */
    static List<Reflector> toHessenberg(Matrix matrix) {
        List<Reflector> reflectors = new ArrayList<>();
        for (int k = 0; k + 1 < matrix.rows; k++) {
            reflectors.add(Reflector.clearColumn(matrix, k + 1, k, matrix.rows - k - 1));
            reflectors.get(k).follow(matrix, 0);
        }
        return reflectors;
    }

    private void converge() {
        int steps = 0;
        int last = size - 1;
        while (last >= 0) {
            int first = last;
            while (first > 0 && !splitsAbove(first, steps)) {
                first--;
            }
            OperandException.require(steps++ < MOST_STEPS_PER_VALUE, "the decomposition does not converge");
            if (first == last) {
                values[last] = form.get(last, last);
            } else if (first == last - 1 && !form.isComplex()) {
                values[last] = nearerEigenvalue(last);
                values[first] = values[last].im() != 0
                        ? values[last].conjugate()
                        : form.get(first, first).plus(form.get(last, last)).minus(values[last]);
            } else {
                double stir = 0.75 * form.get(last, last - 1).taxicab();
                step(
                        first,
                        last,
                        steps % PATIENCE == 0
                                ? form.get(last, last).plus(new Complex(stir, stir))
                                : nearerEigenvalue(last));
                continue;
            }
            last = first - 1;
            steps = 0;
        }
    }

    /** Whether the element left of the diagonal is negligible: beside its neighbours or, once stuck, the whole matrix. */
    private boolean splitsAbove(int row, int steps) {
        double neighbours =
                form.get(row - 1, row - 1).taxicab() + form.get(row, row).taxicab();
        boolean splits = form.get(row, row - 1).taxicab()
                <= EPSILON * (neighbours == 0 || steps > 3 * PATIENCE ? Math.max(neighbours, 1) : neighbours);
        if (splits) {
            form.set(row, row - 1, Complex.ZERO);
        }
        return splits;
    }

    /** Of the block of two rows that ends at {@code last}, the eigenvalue nearer to its last element. */
    private Complex nearerEigenvalue(int last) {
        Complex corner = form.get(last, last);
        Complex half = form.get(last - 1, last - 1).minus(corner).times(0.5);
        Complex cross = form.get(last - 1, last).times(form.get(last, last - 1));
        Complex root = half.times(half).plus(cross).sqrt();
        Complex far = half.conjugate().times(root).re() < 0 ? half.minus(root) : half.plus(root);
        return far.taxicab() == 0 ? corner : corner.minus(cross.over(far));
    }

    /** Chases a bulge down the block. A real matrix takes the shift and its conjugate at once. */
    private void step(int first, int last, Complex shift) {
        Complex top = form.get(first, first).minus(shift);
        Complex below = form.get(first + 1, first);
        List<Complex> start = form.isComplex()
                ? List.of(top, below)
                : List.of(
                        Complex.of(top.times(top.conjugate()).re()
                                + form.get(first, first + 1).re() * below.re()),
                        below.times(top.re() + form.get(first + 1, first + 1).re() - shift.re()),
                        below.times(form.get(first + 2, first + 1)));
        Reflector opening = Reflector.of(form, first, start.size(), start::get);
        opening.adjointTimes(form, first);
        for (int k = first; k < last; k++) {
            Reflector reflector =
                    k == first ? opening : Reflector.clearColumn(form, k, k - 1, Math.min(start.size(), last - k + 1));
            reflector.follow(form, 0);
            reflector.follow(basis, 0);
        }
    }

    /** As one complex row. */
    Matrix values() {
        Matrix row = new Matrix(form.host, 2, 1, size);
        for (int k = 0; k < size; k++) {
            row.set(0, k, values[k].times(scale));
        }
        return row;
    }

    /** As columns of length 1, the largest element of each being real. */
    Matrix vectors() {
        Matrix triangle = form.toComplex();
        Matrix rotated = basis.toComplex();
        for (int k = 0; k + 1 < size; k++) {
            if (triangle.get(k + 1, k).taxicab() != 0) {
                List<Complex> vector = List.of(values[k].minus(triangle.get(k + 1, k + 1)), triangle.get(k + 1, k));
                Reflector reflector = Reflector.of(triangle, k, 2, vector::get);
                reflector.adjointTimes(triangle, k);
                reflector.follow(triangle, 0);
                reflector.follow(rotated, 0);
            }
        }
        Matrix directions = rotated.adjoint();
        Matrix found = triangle.zeros(size, size);
        for (int k = 0; k < size; k++) {
            form.host.checkDeadline();
            Matrix weights = substitute(triangle, k);
            for (int i = 0; i <= k; i++) {
                found.addRow(k, weights.get(0, i), directions, i, 0);
            }
            Complex largest = Complex.ZERO;
            for (int i = 0; i < size; i++) {
                largest = found.get(k, i).abs() > largest.abs() ? found.get(k, i) : largest;
            }
            found.divideRow(k, largest.times(found.norm(k, 0) / largest.abs()));
        }
        return found.adjoint();
    }

    /** The conjugate of eigenvector {@code k} of a triangular matrix, as a row. */
    private static Matrix substitute(Matrix triangle, int k) {
        Matrix vector = triangle.zeros(1, k + 1);
        vector.set(0, k, Complex.ONE);
        for (int i = k - 1; i >= 0; i--) {
            Complex gap = triangle.get(k, k).minus(triangle.get(i, i));
            Complex element = triangle.dot(i, 0, vector).over(gap.taxicab() < EPSILON ? Complex.of(EPSILON) : gap);
            vector.set(0, i, element.conjugate());
            if (element.taxicab() > 1 / EPSILON) {
                vector.divideRow(0, Complex.of(element.taxicab()));
            }
        }
        return vector;
    }
}
