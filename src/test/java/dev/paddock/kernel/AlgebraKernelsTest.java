package dev.paddock.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.tensor.Tensor;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Factors are checked by multiplying them out. The matrices hold few distinct integers, so many are degenerate. */
class AlgebraKernelsTest {
    private static final double TOLERANCE = 1e-9;

    @Property(tries = 400, seed = "1")
    void singularValuesRebuildTheMatrix(
            @ForAll @IntRange(min = 1, max = 9) int rows,
            @ForAll @IntRange(min = 1, max = 9) int columns,
            @ForAll boolean complex,
            @ForAll long seed) {
        List<Tensor> a = sparse(rows, columns, complex, seed);
        List<Tensor> made = Kernels.evaluate(new AlgebraOps.Svd(a.size(), AlgebraOps.Basis.REDUCED), a);
        Matrix u = matrix(made.subList(1, 1 + a.size()));
        Matrix vh = matrix(made.subList(1 + a.size(), made.size()));
        assertClose(product(product(u, diagonal(made.subList(0, 1))), vh), matrix(a));
        assertOrthonormal(u);
        assertOrthonormal(vh.adjoint());
        assertThat(made.get(0).toDoubleArray()).isSortedAccordingTo(Comparator.reverseOrder());
        assertThat(made.get(0).getDouble(made.get(0).size() - 1)).isNotNegative();
    }

    @Property(tries = 400, seed = "2")
    void hermitianEigenvectorsAreOrthonormal(
            @ForAll @IntRange(min = 1, max = 9) int size, @ForAll boolean complex, @ForAll long seed) {
        List<Tensor> lower = sparse(size, size, complex, seed);
        List<Tensor> made = Kernels.evaluate(new AlgebraOps.HermitianEigen(lower.size(), true), lower);
        Matrix a = matrix(lower);
        for (int i = 0; i < size; i++) {
            for (int j = i; j < size; j++) {
                a.set(i, j, i == j ? Complex.of(a.get(i, i).re()) : a.get(j, i).conjugate());
            }
        }
        Matrix vectors = matrix(made.subList(1, made.size()));
        assertClose(product(a, vectors), product(vectors, diagonal(made.subList(0, 1))));
        assertOrthonormal(vectors);
        assertThat(made.get(0).toDoubleArray()).isSorted();
    }

    @Property(tries = 1000, seed = "3")
    void eigenvectorsAreOnlyStretched(
            @ForAll @IntRange(min = 1, max = 9) int size, @ForAll boolean complex, @ForAll long seed) {
        List<Tensor> a = sparse(size, size, complex, seed);
        List<Tensor> made = Kernels.evaluate(new AlgebraOps.Eigen(a.size(), true), a);
        Matrix vectors = matrix(made.subList(2, 4));
        assertClose(product(matrix(a), vectors), product(vectors, diagonal(made.subList(0, 2))));
        for (int k = 0; k < size; k++) {
            assertThat(vectors.adjoint().norm(k, 0)).isCloseTo(1, within(TOLERANCE));
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-300, 1e300})
    void extremeScalesNeitherOverflowNorVanish(double scale) {
        Tensor a = Tensor.of(new double[] {3 * scale, 0, 4 * scale, 5 * scale}, 2, 2);
        Tensor values = Kernels.evaluate(new AlgebraOps.Svd(1, AlgebraOps.Basis.NONE), List.of(a))
                .get(0);
        assertThat(values.getDouble(0) / scale).isCloseTo(Math.sqrt(45), within(TOLERANCE));
        assertThat(values.getDouble(1) / scale).isCloseTo(Math.sqrt(5), within(TOLERANCE));
    }

    @Test
    void iterationsRefuseNotANumber() {
        List<Tensor> a = List.of(Tensor.of(new double[] {1, 2, Double.NaN, 4}, 2, 2));
        for (Op op : List.of(
                new AlgebraOps.Svd(1, AlgebraOps.Basis.NONE),
                new AlgebraOps.HermitianEigen(1, false),
                new AlgebraOps.Eigen(1, false))) {
            assertThatThrownBy(() -> Kernels.evaluate(op, a))
                    .isInstanceOf(OperandException.class)
                    .hasMessageContaining("NaN");
        }
    }

    @Test
    void aPivotOutsideTheMatrixIsRefused() {
        List<Tensor> inputs = List.of(Tensor.of(new int[] {3, 2}, 2), Tensor.of(new long[] {2}, 1));
        assertThatThrownBy(() -> Kernels.evaluate(new AlgebraOps.RowOrder(), inputs))
                .isInstanceOf(OperandException.class)
                .hasMessageContaining("pivot 3");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 8, 30, 31, 37, 121, 254, 1000, 16384, 16411})
    void theFourierTransformIsItsDefiningSum(int length) {
        List<Tensor> signal = sparse(2, length, true, length);
        Matrix x = matrix(signal);
        Matrix spectrum = matrix(Kernels.evaluate(new AlgebraOps.Fourier(false), signal));
        for (int k = 0; k < length; k += 1 + length / 50) {
            Complex sum = Complex.ZERO;
            for (int i = 0; i < length; i++) {
                double angle = -2 * Math.PI * (i * k % length) / length;
                sum = sum.plus(x.get(1, i).times(new Complex(Math.cos(angle), Math.sin(angle))));
            }
            assertThat(spectrum.get(1, k).minus(sum).abs()).isLessThan(TOLERANCE);
        }
    }

    private static List<Tensor> sparse(int rows, int columns, boolean complex, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double density = random.nextDouble(0.1, 1);
        return Stream.generate(() -> Tensor.of(
                        random.doubles((long) rows * columns)
                                .map(u -> u < density ? random.nextInt(-1, 3) : 0)
                                .toArray(),
                        rows,
                        columns))
                .limit(complex ? 2 : 1)
                .toList();
    }

    private static Matrix matrix(List<Tensor> planes) {
        return Matrix.read(Host.SERIAL, planes, 0).toComplex();
    }

    private static Matrix diagonal(List<Tensor> planes) {
        int size = planes.get(0).size();
        Matrix row = matrix(planes.stream().map(plane -> plane.reshape(1, size)).toList());
        Matrix diagonal = row.zeros(size, size);
        IntStream.range(0, size).forEach(i -> diagonal.set(i, i, row.get(0, i)));
        return diagonal;
    }

    private static Matrix product(Matrix a, Matrix b) {
        Matrix product = a.zeros(a.rows, b.columns);
        for (int i = 0; i < a.rows; i++) {
            for (int j = 0; j < b.columns; j++) {
                for (int k = 0; k < a.columns; k++) {
                    product.set(i, j, product.get(i, j).plus(a.get(i, k).times(b.get(k, j))));
                }
            }
        }
        return product;
    }

    private static void assertOrthonormal(Matrix columns) {
        assertClose(product(columns.adjoint(), columns), columns.identity(columns.columns, columns.columns));
    }

    private static void assertClose(Matrix actual, Matrix expected) {
        double error = 0;
        for (int i = 0; i < expected.rows; i++) {
            for (int j = 0; j < expected.columns; j++) {
                error += actual.get(i, j).minus(expected.get(i, j)).abs();
            }
        }
        assertThat(error).isLessThan(TOLERANCE);
    }
}
