package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.ReduceOps;
import dev.paddock.kernel.Call;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/**
 * Softmax, layer norm and dot products. Each pass goes over a block of rows, so that short rows share the cost of joining a vector's
 * lanes, and no row waits for its own total. Ragged rows are copied to scratch memory and padded to whole vectors.
 */
final class RowKernels {
    private static final int BLOCK = 2048;

    private RowKernels() {}

    /** Turns {@code rows} rows of {@code x} into rows of {@code y}. Both are padded, and may be the same. */
    private interface Block {
        void run(Scratch scratch, float[] x, int xAt, float[] y, int yAt, int rows, int length);
    }

    private static Head inBlocks(int firstAxis, float padding, Block kernel) {
        return (call, out, epilogue) -> {
            float[] x = call.input(0).floats();
            float[] y = out.floats();
            int length = out.size(firstAxis, out.rank());
            int padded = Simd.roundUp(length);
            int most = Math.max(1, BLOCK / padded);
            call.parallel(out.size() / length, length + 30L, (from, to) -> {
                Scratch scratch = Scratch.get();
                for (int first = from; first < to; first += most) {
                    int rows = Math.min(most, to - first);
                    int at = first * length;
                    if (padded == length) {
                        kernel.run(scratch, x, at, y, at, rows, length);
                    } else {
                        float[] copy = scratch.floats(Scratch.Use.ROW, (long) rows * padded);
                        for (int row = 0; row < rows; row++) {
                            Arrays.fill(copy, (row + 1) * padded - LANES, (row + 1) * padded, padding);
                            System.arraycopy(x, at + row * length, copy, row * padded, length);
                        }
                        kernel.run(scratch, copy, 0, copy, 0, rows, length);
                        for (int row = 0; row < rows; row++) {
                            System.arraycopy(copy, row * padded, y, at + row * length, length);
                        }
                    }
                    epilogue.finish(scratch, y, at, y, at, rows * length);
                }
            });
        };
    }

    static Head softmax(ReduceOps.Softmax op) {
        Head alongRows = softmaxOfRows(op.axis());
        return (call, out, epilogue) -> {
            boolean longRows = out.dim(op.axis()) >= LANES && out.size(op.axis() + 1, out.rank()) == 1;
            if (longRows) {
                alongRows.run(call, out, epilogue);
            } else {
                softmaxOfColumns(call, op.axis(), out);
                call.parallel(
                        out.size(),
                        1,
                        (from, to) ->
                                epilogue.finish(Scratch.get(), out.floats(), from, out.floats(), from, to - from));
            }
        };
    }

    /** Over a short axis, or one that is not the last: each lane of a vector takes another softmax. */
    private static void softmaxOfColumns(Call call, int axis, Tensor out) {
        float[] x = call.input(0).floats();
        int length = out.dim(axis);
        int inner = out.size(axis + 1, out.rank());
        // Short rows are transposed into columns.
        int columns = inner == 1 ? out.size() / length : inner;
        int step = inner == 1 ? length : 1;
        int most = Math.min(Simd.roundUp(columns), Math.max(LANES, BLOCK / length & -LANES));
        int blocks = Simd.ceilDiv(columns, most);
        call.parallel(out.size() / length / columns * blocks, 4L * most * length, (from, to) -> {
            float[] block = Scratch.get().floats(Scratch.Use.ROW, (length + 1L) * most);
            int total = length * most;
            for (int task = from; task < to; task++) {
                int first = task % blocks * most;
                int count = Math.min(most, columns - first);
                int at = task / blocks * length * inner + first * step;
                for (int row = 0; row < length; row++) {
                    Rows.move(x, at + row * inner, step, block, row * most, 1, count);
                }
                Rows.fold(true, block, 0, most, length, block, total, most);
                eachRow(Loop.SUB, block, length, most);
                Simd.map(Loop.EXP, block, 0, 0, 0, block, 0, total);
                Rows.fold(false, block, 0, most, length, block, total, most);
                eachRow(Loop.DIV, block, length, most);
                for (int row = 0; row < length; row++) {
                    Rows.move(block, row * most, 1, out.floats(), at + row * inner, step, count);
                }
            }
        });
    }

    /** Combines each row with the one after the last. */
    private static void eachRow(Loop loop, float[] block, int rows, int length) {
        for (int at = 0; at < rows * length; at += length) {
            loop.run(block, at, block, rows * length, Simd.NONE, 0, 0, 0, block, at, length);
        }
    }

    private static Head softmaxOfRows(int axis) {
        return inBlocks(axis, Float.NEGATIVE_INFINITY, (scratch, x, xAt, y, yAt, rows, length) -> {
            int padded = Simd.roundUp(length);
            float[] largest = totals(scratch, Scratch.Use.INPUT, true, x, xAt, rows, padded);
            for (int row = 0; row < rows; row++) {
                Simd.map(
                        Loop.SHIFTED_EXP,
                        x,
                        xAt + row * padded,
                        largest[row * LANES],
                        0,
                        y,
                        yAt + row * padded,
                        padded);
            }
            float[] sums = totals(scratch, Scratch.Use.OUTPUT, false, y, yAt, rows, padded);
            for (int row = 0; row < rows; row++) {
                float factor = Float.isFinite(largest[row * LANES]) ? 1 / sums[row * LANES] : Float.NaN;
                Simd.map(Loop.AFFINE, y, yAt + row * padded, factor, -0f, y, yAt + row * padded, padded);
            }
        });
    }

    static Head standardize(ReduceOps.Standardize op) {
        return inBlocks(op.firstAxis(), 0, (scratch, x, xAt, y, yAt, rows, length) -> {
            int padded = Simd.roundUp(length);
            float[] sums = totals(scratch, Scratch.Use.INPUT, false, x, xAt, rows, padded);
            for (int row = 0; row < rows; row++) {
                int at = yAt + row * padded;
                Simd.map(Loop.AFFINE, x, xAt + row * padded, 1, -sums[row * LANES] / length, y, at, padded);
                Arrays.fill(y, at + length, at + padded, 0);
            }
            float[] squares = scratch.floats(Scratch.Use.STAGE, (long) rows * padded);
            Loop.MUL.run(y, yAt, y, yAt, Simd.NONE, 0, 0, 0, squares, 0, rows * padded);
            sums = totals(scratch, Scratch.Use.INPUT, false, squares, 0, rows, padded);
            for (int row = 0; row < rows; row++) {
                float factor = (float) (1 / Math.sqrt(sums[row * LANES] / length + op.epsilon()));
                Simd.map(Loop.AFFINE, y, yAt + row * padded, factor, -0f, y, yAt + row * padded, padded);
            }
        });
    }

    /** Times a matrix of one column, for which a tile would leave all its lanes but one idle. */
    static Head dots(float[] column, float bias) {
        int padded = Simd.roundUp(column.length);
        int most = Math.max(1, BLOCK / padded);
        int whole = column.length & -LANES;
        return (call, out, epilogue) -> call.parallel(out.size(), padded / 2 + 10L, (from, to) -> {
            Scratch scratch = Scratch.get();
            float[] x = call.input(0).floats();
            float[] products = scratch.floats(Scratch.Use.ROW, (long) most * padded);
            for (int first = from; first < to; first += most) {
                int rows = Math.min(most, to - first);
                for (int row = 0; row < rows; row++) {
                    int at = (first + row) * column.length;
                    Loop.MUL.run(x, at, column, 0, Simd.NONE, 0, 0, 0, products, row * padded, whole);
                    for (int k = whole; k < padded; k++) {
                        products[row * padded + k] = k < column.length ? x[at + k] * column[k] : 0;
                    }
                }
                float[] sums = totals(scratch, Scratch.Use.INPUT, false, products, 0, rows, padded);
                for (int row = 0; row < rows; row++) {
                    out.floats()[first + row] = sums[row * LANES] + bias;
                }
            }
            epilogue.finish(scratch, out.floats(), from, out.floats(), from, to - from);
        });
    }

    /**
     * Each row's sum or largest element, a vector apart. Lanes are joined by halves through memory, since the Vector API
     * leaves the order of its own reductions open.
     */
    private static float[] totals(
            Scratch scratch, Scratch.Use use, boolean max, float[] values, int at, int rows, int padded) {
        float[] totals = scratch.floats(use, (long) rows * LANES);
        for (int row = 0; row < rows; row++) {
            Rows.fold(max, values, at + row * padded, LANES, padded / LANES, totals, row * LANES, LANES);
        }
        for (int half = LANES / 2; half > 0; half /= 2) {
            (max ? Loop.MAX : Loop.ADD).run(totals, 0, totals, half, Simd.NONE, 0, 0, 0, totals, 0, rows * LANES);
        }
        return totals;
    }
}
