package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.kernel.Cells;
import dev.paddock.kernel.Taps;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** Two-dimensional pooling and resizing. Each combines whole input rows first, in long loops, and then columns. */
final class Resampling {
    private Resampling() {}

    static Head pool(Op op, NetworkOps.Pooling pooling) {
        boolean max = pooling == NetworkOps.Pooling.MAX;
        return (call, out, epilogue) -> {
            Tensor x = call.input(0);
            Cells[] axes = Cells.of(op, x, out);
            Cells down = axes[1];
            Cells across = axes[2];
            int channels = x.dim(-1);
            int inLength = across.in() * channels;
            int length = across.out() * channels;
            call.parallel(out.dim(0) * down.out(), (long) inLength * (down.in() / down.out() + 2) / 4, (from, to) -> {
                Scratch scratch = Scratch.get();
                float[] merged = scratch.floats(Scratch.Use.ROW, inLength);
                float[] line = scratch.floats(Scratch.Use.OUTPUT, length);
                // A pixel may spill into the next, which is written after it.
                int padded = Simd.roundUp(channels);
                for (int index = from; index < to; index++) {
                    int row = index % down.out();
                    int rows = down.end(row) - down.start(row);
                    if (rows > 0) {
                        Rows.fold(
                                max,
                                x.floats(),
                                (index / down.out() * down.in() + down.start(row)) * inLength,
                                inLength,
                                rows,
                                merged,
                                0,
                                inLength);
                    }
                    for (int column = 0; column < across.out(); column++) {
                        int columns = across.end(column) - across.start(column);
                        int at = column * channels;
                        if (rows > 0 && columns > 0) {
                            Rows.fold(
                                    max, merged, across.start(column) * channels, channels, columns, line, at, padded);
                        } else {
                            Arrays.fill(line, at, at + channels, max ? Float.NEGATIVE_INFINITY : 0);
                        }
                        if (!max) {
                            Simd.map(
                                    Loop.AFFINE,
                                    line,
                                    at,
                                    1 / ((float) down.divisor(row) * across.divisor(column)),
                                    -0f,
                                    line,
                                    at,
                                    padded);
                        }
                    }
                    epilogue.finish(scratch, line, 0, out.floats(), index * length, length);
                }
            });
        };
    }

    /** Nearest or linear. */
    static Head resize(NetworkOps.Resize op) {
        return (call, out, epilogue) -> {
            Tensor x = call.input(0);
            if (x.hasShapeOf(out)) {
                epilogue.finish(Scratch.get(), x.floats(), 0, out.floats(), 0, out.size());
                return;
            }
            Taps down = new Taps(op, x.dim(1), out.dim(1), (float) call.input(2).getDouble(0));
            Taps across =
                    new Taps(op, x.dim(2), out.dim(2), (float) call.input(2).getDouble(1));
            int length = out.size(2, 4);
            int padded = Simd.roundUp(length) + LANES;
            call.parallel(out.size(0, 2), length / 4 + 8L * out.dim(2), (from, to) -> {
                Scratch scratch = Scratch.get();
                // Two stretched input rows, kept by parity while outputs need them, and then their blend.
                float[] lines = scratch.floats(Scratch.Use.OUTPUT, 3L * padded);
                int[] held = scratch.table(2);
                Arrays.fill(held, 0, 2, -1);
                for (int index = from; index < to; index++) {
                    int row = index % out.dim(1);
                    for (int tap = 0; tap < down.count(); tap++) {
                        int position = down.position(row, tap);
                        int source = index / out.dim(1) * x.dim(1) + position;
                        if (held[position & 1] != source) {
                            stretch(scratch, x, source, across, out.dim(2), lines, (position & 1) * padded);
                            held[position & 1] = source;
                        }
                    }
                    int at = (down.position(row, 0) & 1) * padded;
                    if (down.count() == 2) {
                        Loop.BLEND.run(
                                lines,
                                at,
                                lines,
                                (down.position(row, 1) & 1) * padded,
                                Simd.NONE,
                                0,
                                down.weight(row, 0),
                                down.weight(row, 1),
                                lines,
                                2 * padded,
                                padded - LANES);
                        at = 2 * padded;
                    }
                    epilogue.finish(scratch, lines, at, out.floats(), index * length, length);
                }
            });
        };
    }

    private static void stretch(Scratch scratch, Tensor x, int row, Taps across, int outputs, float[] target, int at) {
        int channels = x.dim(3);
        int length = x.size(2, 4);
        int padded = Simd.roundUp(channels);
        float[] source = scratch.floats(Scratch.Use.ROW, length);
        System.arraycopy(x.floats(), row * length, source, 0, length);
        for (int column = 0; column < outputs; column++) {
            int left = across.position(column, 0) * channels;
            if (across.count() == 1) {
                Rows.copy(source, left, LANES, target, at + column * channels, LANES, padded / LANES);
            } else {
                Loop.BLEND.run(
                        source,
                        left,
                        source,
                        across.position(column, 1) * channels,
                        Simd.NONE,
                        0,
                        across.weight(column, 0),
                        across.weight(column, 1),
                        target,
                        at + column * channels,
                        padded);
            }
        }
    }
}
