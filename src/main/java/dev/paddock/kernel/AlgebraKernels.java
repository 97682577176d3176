package dev.paddock.kernel;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.OperandException;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Kernels that factor matrices and solve with them. */
final class AlgebraKernels {
    private AlgebraKernels() {}

    static void register(Kernels table) {
        table.add(AlgebraOps.Lu.class, AlgebraKernels::lu);
        table.add(AlgebraOps.RowOrder.class, (op, call) -> rowOrder(call));
        table.add(AlgebraOps.TriangularSolve.class, AlgebraKernels::triangularSolve);
        table.add(AlgebraOps.Cholesky.class, (op, call) -> cholesky(call));
        table.add(AlgebraOps.Qr.class, AlgebraKernels::qr);
        table.add(AlgebraOps.Svd.class, AlgebraKernels::svd);
        table.add(AlgebraOps.HermitianEigen.class, AlgebraKernels::hermitianEigen);
        table.add(AlgebraOps.Eigen.class, AlgebraKernels::eigen);
        table.add(AlgebraOps.Fourier.class, Fft::run);
    }

    private static List<Tensor> outputs(Call call, int first, int count) {
        return IntStream.range(first, first + count).mapToObj(call::output).toList();
    }

    /** Hands a copy of each matrix of the input, with its index, to {@code work}. */
    private static void forEach(Call call, ObjIntConsumer<Matrix> work) {
        Tensor x = call.input(0);
        for (int index = 0; index < x.size(0, x.rank() - 2); index++) {
            call.host().checkDeadline();
            work.accept(Matrix.read(call.host(), call.inputs(), index * x.dim(-2) * x.dim(-1)), index);
        }
    }

    private static void lu(AlgebraOps.Lu op, Call call) {
        List<Tensor> packed = outputs(call, 0, op.planes());
        Tensor swaps = call.output(op.planes());
        Tensor firstZero = call.output(op.planes() + 1);
        forEach(call, (a, index) -> {
            for (int k = 0; k < swaps.dim(-1); k++) {
                call.host().checkDeadline();
                int best = k;
                for (int row = k + 1; op.pivoting() && row < a.rows; row++) {
                    best = a.get(row, k).taxicab() > a.get(best, k).taxicab() ? row : best;
                }
                a.swapRows(k, best);
                swaps.setLong(index * swaps.dim(-1) + k, best + 1L);
                if (a.get(k, k).taxicab() != 0) {
                    eliminate(a, k);
                } else if (firstZero.getLong(index) == 0) {
                    firstZero.setLong(index, k + 1L);
                }
            }
            a.write(packed, index);
        });
    }

    private static void eliminate(Matrix a, int k) {
        for (int row = k + 1; row < a.rows; row++) {
            Complex factor = a.get(row, k).over(a.get(k, k));
            a.set(row, k, factor);
            a.addRow(row, factor.times(-1), a, k, k + 1);
        }
    }

    private static void rowOrder(Call call) {
        Tensor swaps = call.input(0);
        Tensor out = call.blankOutput();
        long[] order = out.longs();
        int rows = out.dim(-1);
        int steps = swaps.dim(-1);
        OperandException.require(steps <= rows, "there are %s pivots for %s rows", steps, rows);
        for (int i = 0; i < out.size(); i++) {
            order[i] = i % rows;
        }
        for (int i = 0; i < swaps.size(); i++) {
            long pivot = swaps.getLong(i);
            if (pivot < 1 || pivot > rows) {
                throw new OperandException("the pivot %s is not between 1 and %s", pivot, rows);
            }
            int here = i / steps * rows + i % steps;
            int there = i / steps * rows + (int) pivot - 1;
            long kept = order[here];
            order[here] = order[there];
            order[there] = kept;
        }
    }

    private static void triangularSolve(AlgebraOps.TriangularSolve op, Call call) {
        List<Tensor> out = outputs(call, 0, op.planes());
        Tensor shape = out.get(0);
        int n = shape.dim(-2);
        for (int index = 0; index < shape.size(0, shape.rank() - 2); index++) {
            Matrix a = Matrix.read(
                    call.host(),
                    call.inputs().subList(0, op.planes()),
                    MatrixBatch.offset(call.input(0), shape, index));
            Matrix x = Matrix.read(
                    call.host(),
                    call.inputs().subList(op.planes(), 2 * op.planes()),
                    MatrixBatch.offset(call.input(op.planes()), shape, index));
            for (int done = 0; done < n; done++) {
                call.host().checkDeadline();
                int row = op.upper() ? n - 1 - done : done;
                for (int i = 0; i < done; i++) {
                    int known = op.upper() ? n - 1 - i : i;
                    x.addRow(row, a.get(row, known).times(-1), x, known, 0);
                }
                if (!op.unitDiagonal()) {
                    x.divideRow(row, a.get(row, row));
                }
            }
            x.write(out, index);
        }
    }

    private static void cholesky(Call call) {
        List<Tensor> out = outputs(call, 0, 1);
        forEach(call, (a, index) -> {
            for (int k = 0; k < a.rows; k++) {
                call.host().checkDeadline();
                for (int above = 0; above < k; above++) {
                    a.addRow(k, a.get(above, k).times(-1), a, above, k);
                    a.set(k, above, Complex.ZERO);
                }
                double square = a.get(k, k).re();
                OperandException.require(square > 0, "the matrix is not positive definite");
                a.divideRow(k, Complex.of(Math.sqrt(square)));
            }
            a.write(out, index);
        });
    }

    private static void qr(AlgebraOps.Qr op, Call call) {
        List<Tensor> r = outputs(call, 0, op.planes());
        List<Tensor> q = outputs(call, op.planes(), op.basis() == AlgebraOps.Basis.NONE ? 0 : op.planes());
        int inner = r.get(0).dim(-2);
        forEach(call, (a, index) -> {
            List<Reflector> reflectors = new ArrayList<>();
            for (int k = 0; k < Math.min(a.rows, a.columns); k++) {
                reflectors.add(Reflector.clearColumn(a, k, k, a.rows - k));
            }
            Matrix top = a.zeros(inner, a.columns);
            for (int row = 0; row < Math.min(inner, a.columns); row++) {
                top.addRow(row, Complex.ONE, a, row, row);
            }
            top.write(r, index);
            if (!q.isEmpty()) {
                Reflector.product(reflectors, a, a.rows, inner).write(q, index);
            }
        });
    }

    private static void svd(AlgebraOps.Svd op, Call call) {
        Tensor values = call.output(0);
        int planes = op.basis() == AlgebraOps.Basis.NONE ? 0 : op.planes();
        List<Tensor> u = outputs(call, 1, planes);
        List<Tensor> vh = outputs(call, 1 + planes, planes);
        forEach(call, (a, index) -> {
            boolean wide = a.columns > a.rows;
            Spectrum spectrum = Spectrum.singular(wide ? a.adjoint() : a, op.basis());
            write(spectrum.values(), values, index);
            if (planes > 0) {
                (wide ? spectrum.rightAdjoint() : spectrum.leftAdjoint())
                        .adjoint()
                        .write(u, index);
                (wide ? spectrum.leftAdjoint() : spectrum.rightAdjoint()).write(vh, index);
            }
        });
    }

    private static void hermitianEigen(AlgebraOps.HermitianEigen op, Call call) {
        Tensor values = call.output(0);
        List<Tensor> vectors = outputs(call, 1, op.vectors() ? op.planes() : 0);
        forEach(call, (a, index) -> {
            Spectrum spectrum = Spectrum.hermitian(a, op.vectors());
            write(spectrum.values(), values, index);
            if (op.vectors()) {
                spectrum.leftAdjoint().adjoint().write(vectors, index);
            }
        });
    }

    private static void eigen(AlgebraOps.Eigen op, Call call) {
        List<Tensor> values = outputs(call, 0, 2);
        List<Tensor> vectors = outputs(call, 2, op.vectors() ? 2 : 0);
        forEach(call, (a, index) -> {
            Schur schur = new Schur(a, op.vectors());
            schur.values().write(values, index);
            if (op.vectors()) {
                schur.vectors().write(vectors, index);
            }
        });
    }

    private static void write(double[] values, Tensor target, int index) {
        Elements.write(values, target, index * values.length, values.length);
    }
}
