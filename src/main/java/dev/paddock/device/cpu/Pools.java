package dev.paddock.device.cpu;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.kernel.Cells;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** Two-dimensional pooling. It combines whole input rows first, in long loops, and then columns. */
final class Pools {
    private Pools() {}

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
}
