package dev.paddock.kernel;

import dev.paddock.graph.OperandException;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** A real or complex matrix of doubles to work on in place. Its operations run along rows, which are contiguous. */
final class Matrix {
    /** From this many elements on, a matrix is charged to the run. */
    private static final int LARGE = 1 << 14;

    final Host host;
    final int rows;
    final int columns;
    /** The real parts, and then the imaginary parts if there are any. */
    private final double[][] planes;

    /** A matrix of zeros. */
    Matrix(Host host, int planeCount, int rows, int columns) {
        this.host = host;
        this.rows = rows;
        this.columns = columns;
        int size = Tensor.sizeOf(rows, columns);
        planes = new double[planeCount][];
        for (int p = 0; p < planeCount; p++) {
            planes[p] = size < LARGE ? new double[size] : (double[]) host.take(double.class, size);
            Arrays.fill(planes[p], 0, size, 0);
        }
    }

    /** A copy of the matrix that starts at {@code offset} in float64 tensors, one for each plane. */
    static Matrix read(Host host, List<Tensor> source, int offset) {
        Matrix matrix = new Matrix(
                host, source.size(), source.get(0).dim(-2), source.get(0).dim(-1));
        for (int p = 0; p < source.size(); p++) {
            System.arraycopy(source.get(p).array(), offset, matrix.planes[p], 0, matrix.rows * matrix.columns);
        }
        return matrix;
    }

    /** Stores this as matrix {@code index} of a batch. */
    void write(List<Tensor> target, int index) {
        for (int p = 0; p < planes.length; p++) {
            System.arraycopy(planes[p], 0, target.get(p).array(), index * rows * columns, rows * columns);
        }
    }

    boolean isComplex() {
        return planes.length == 2;
    }

    /** Zeros that are complex if this matrix is. */
    Matrix zeros(int height, int width) {
        return new Matrix(host, planes.length, height, width);
    }

    Matrix identity(int height, int width) {
        Matrix identity = zeros(height, width);
        for (int i = 0; i < Math.min(height, width); i++) {
            identity.set(i, i, Complex.ONE);
        }
        return identity;
    }

    Matrix toComplex() {
        Matrix copy = new Matrix(host, 2, rows, columns);
        for (int p = 0; p < planes.length; p++) {
            System.arraycopy(planes[p], 0, copy.planes[p], 0, rows * columns);
        }
        return copy;
    }

    /** The conjugate transpose. */
    Matrix adjoint() {
        Matrix adjoint = zeros(columns, rows);
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < columns; j++) {
                adjoint.set(j, i, get(i, j).conjugate());
            }
        }
        return adjoint;
    }

    Complex get(int row, int column) {
        return new Complex(planes[0][row * columns + column], isComplex() ? planes[1][row * columns + column] : 0);
    }

    void set(int row, int column, Complex value) {
        planes[0][row * columns + column] = value.re();
        if (isComplex()) {
            planes[1][row * columns + column] = value.im();
        }
    }

    /** Divides by the power of two that brings the largest element near 1, which it returns, so squares stay finite. */
    double normalise() {
        double largest = 0;
        for (double[] plane : planes) {
            for (int i = 0; i < rows * columns; i++) {
                largest = Math.max(largest, Math.abs(plane[i]));
            }
        }
        OperandException.require(Double.isFinite(largest), "the matrix holds NaN or infinity");
        double scale = largest == 0 ? 1 : Math.scalb(1.0, Math.getExponent(largest));
        for (int row = 0; row < rows; row++) {
            divideRow(row, Complex.of(scale));
        }
        return scale;
    }

    /** The length of a row from column {@code from} on. */
    double norm(int row, int from) {
        double largest = Double.MIN_NORMAL;
        for (int j = from; j < columns; j++) {
            largest = Math.max(largest, get(row, j).taxicab());
        }
        double sum = 0;
        for (double[] plane : planes) {
            for (int j = from; j < columns; j++) {
                double part = plane[row * columns + j] / largest;
                sum += part * part;
            }
        }
        return largest * Math.sqrt(sum);
    }

    void divideRow(int row, Complex divisor) {
        for (int j = 0; j < columns; j++) {
            set(row, j, get(row, j).over(divisor));
        }
    }

    void swapRows(int first, int second) {
        for (double[] plane : planes) {
            for (int j = 0; j < columns; j++) {
                double kept = plane[first * columns + j];
                plane[first * columns + j] = plane[second * columns + j];
                plane[second * columns + j] = kept;
            }
        }
    }

    /** Replaces rows x and y by c x + s y and c y - s x. */
    void rotateRows(int first, int second, double c, double s) {
        for (double[] plane : planes) {
            for (int j = 0; j < columns; j++) {
                double x = plane[first * columns + j];
                double y = plane[second * columns + j];
                plane[first * columns + j] = c * x + s * y;
                plane[second * columns + j] = c * y - s * x;
            }
        }
    }

    /** Adds a multiple of a row of {@code source}, from column {@code from} on, to the same columns of a row. */
    void addRow(int row, Complex factor, Matrix source, int sourceRow, int from) {
        add(row * columns + from, factor, source, sourceRow * source.columns + from, columns - from);
    }

    /** Adds a multiple of a one-row matrix to a row, starting at a column. */
    void addVector(int row, int column, Complex factor, Matrix vector) {
        add(row * columns + column, factor, vector, 0, vector.columns);
    }

    private void add(int at, Complex factor, Matrix source, int from, int count) {
        for (int p = 0; p < planes.length; p++) {
            add(planes[p], at, factor.re(), source.planes[p], from, count);
            if (isComplex()) {
                add(planes[p], at, p == 0 ? -factor.im() : factor.im(), source.planes[1 - p], from, count);
            }
        }
    }

    private static void add(double[] target, int at, double factor, double[] source, int from, int count) {
        for (int i = 0; i < count; i++) {
            target[at + i] += factor * source[from + i];
        }
    }

    /** The sum of the products of a row, starting at a column, with the conjugate of a one-row matrix. */
    Complex dot(int row, int column, Matrix vector) {
        int at = row * columns + column;
        return isComplex()
                ? new Complex(
                        dot(0, at, vector, 0) + dot(1, at, vector, 1), dot(1, at, vector, 0) - dot(0, at, vector, 1))
                : Complex.of(dot(0, at, vector, 0));
    }

    private double dot(int plane, int at, Matrix vector, int vectorPlane) {
        double[] x = planes[plane];
        double[] y = vector.planes[vectorPlane];
        double sum = 0;
        for (int i = 0; i < vector.columns; i++) {
            sum += x[at + i] * y[i];
        }
        return sum;
    }
}
