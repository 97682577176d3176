package dev.paddock.kernel;

import java.util.List;
import java.util.function.IntFunction;

/**
 * A Householder reflection H = I - τ v vᴴ on the coordinates from {@code start} on. As in LAPACK, Hᴴ takes the vector
 * that it was made from to (β, 0, ...), where β is real and opposite in sign to the vector's first element.
 *
 * @param adjoint vᴴ, as one row
 */
record Reflector(int start, Matrix adjoint, Complex tau, double beta) {
    /** For a vector that is complex if {@code kind} is. */
    static Reflector of(Matrix kind, int start, int length, IntFunction<Complex> vector) {
        kind.host.checkDeadline();
        Matrix adjoint = kind.zeros(1, length);
        for (int i = 0; i < length; i++) {
            adjoint.set(0, i, vector.apply(i).conjugate());
        }
        Complex first = vector.apply(0);
        double rest = adjoint.norm(0, 1);
        if (rest == 0 && first.im() == 0) {
            return new Reflector(start, adjoint, Complex.ZERO, first.re());
        }
        Complex beta = Complex.of(-Math.copySign(Math.hypot(first.abs(), rest), first.re()));
        adjoint.divideRow(0, first.minus(beta).conjugate());
        adjoint.set(0, 0, Complex.ONE);
        return new Reflector(start, adjoint, beta.minus(first).over(beta), beta.re());
    }

    /** Clears {@code length - 1} elements below (row, column) by multiplying the matrix by Hᴴ from the left. */
    static Reflector clearColumn(Matrix matrix, int row, int column, int length) {
        Reflector reflector = of(matrix, row, length, i -> matrix.get(row + i, column));
        reflector.adjointTimes(matrix, column + 1);
        for (int i = 0; i < length; i++) {
            matrix.set(row + i, column, Complex.of(i == 0 ? reflector.beta : 0));
        }
        return reflector;
    }

    /** The first columns of the product of reflectors whose starts increase. */
    static Matrix product(List<Reflector> reflectors, Matrix kind, int rows, int columns) {
        Matrix product = kind.identity(rows, columns);
        for (int i = reflectors.size() - 1; i >= 0; i--) {
            Reflector reflector = reflectors.get(i);
            kind.host.checkDeadline();
            reflector.reflect(reflector.tau, product, reflector.start);
        }
        return product;
    }

    /** Replaces M by Hᴴ M, from a column on. */
    void adjointTimes(Matrix matrix, int fromColumn) {
        reflect(tau.conjugate(), matrix, fromColumn);
    }

    private void reflect(Complex factor, Matrix matrix, int fromColumn) {
        if (factor.taxicab() == 0) {
            return;
        }
        Matrix sum = matrix.zeros(1, matrix.columns);
        for (int i = 0; i < adjoint.columns; i++) {
            sum.addRow(0, adjoint.get(0, i), matrix, start + i, fromColumn);
        }
        for (int i = 0; i < adjoint.columns; i++) {
            matrix.addRow(start + i, adjoint.get(0, i).conjugate().times(factor).times(-1), sum, 0, fromColumn);
        }
    }

    /** Replaces M by M H, from a row on. */
    void follow(Matrix matrix, int fromRow) {
        for (int row = fromRow; row < matrix.rows; row++) {
            matrix.addVector(
                    row, start, matrix.dot(row, start, adjoint).times(tau).times(-1), adjoint);
        }
    }
}
