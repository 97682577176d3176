package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.kernel.Taps;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** A two-dimensional resize, nearest or linear. Each input row is stretched once, and then whole rows are blended. */
record Resizing(NetworkOps.Resize op, float scaleDown, float scaleAcross) implements LineHead {
    private static final int LONGEST_STREAMED = 1 << 19;

    Resizing(NetworkOps.Resize op) {
        this(op, 0, 0);
    }

    /** A request may choose the sizes, and a stream's tables and rows are not charged to the run. */
    @Override
    public boolean streams(int[] outShape) {
        return Math.max(outShape[1], (long) outShape[2] * outShape[3]) <= LONGEST_STREAMED;
    }

    @Override
    public LineHead given(List<?> inputs) {
        Tensor scales = (Tensor) inputs.get(2);
        return new Resizing(op, (float) scales.getDouble(0), (float) scales.getDouble(1));
    }

    @Override
    public Lines lines(List<Lines> images, int[] outShape, Epilogue epilogue) {
        Lines input = images.get(0);
        int height = outShape[1];
        int length = outShape[2] * outShape[3];
        int padded = Simd.roundUp(length) + LANES;
        Lines.Needs needs = new Lines.Needs(
                (long) outShape[0] * height * (length / 4 + 8L * outShape[2]),
                2L * length,
                input.isStored() ? 0 : Simd.ceilDiv(height, input.shape[1]));
        if (Arrays.equals(input.shape, outShape)) {
            return input.then(
                    outShape,
                    needs,
                    (scratch, line, target, at) -> epilogue.finish(
                            scratch,
                            input.fetch(scratch, line),
                            input.offset(line),
                            target,
                            at,
                            line * length,
                            length));
        }
        Taps down = new Taps(op, input.shape[1], height, scaleDown);
        Taps across = new Taps(op, input.shape[2], outShape[2], scaleAcross);
        return input.then(outShape, needs, (scratch, line, target, at) -> {
            // Two stretched input rows, kept by parity while outputs need them, and then their blend.
            float[] rows = scratch.floats(Scratch.Use.OUTPUT, 3L * padded);
            int[] held = scratch.table(2);
            int row = line % height;
            int from = 0;
            for (int tap = 0; tap < down.count(); tap++) {
                int position = down.position(row, tap);
                int source = line / height * input.shape[1] + position;
                int slot = down.count() == 1 ? 0 : position & 1;
                if (held[slot] != source) {
                    stretch(scratch, input, source, across, outShape[2], rows, slot * padded);
                    held[slot] = source;
                }
            }
            if (down.count() == 2) {
                from = 2 * padded;
                Loop.BLEND.run(
                        rows,
                        (down.position(row, 0) & 1) * padded,
                        rows,
                        (down.position(row, 1) & 1) * padded,
                        Simd.NONE,
                        0,
                        down.weight(row, 0),
                        down.weight(row, 1),
                        rows,
                        from,
                        padded - LANES);
            }
            epilogue.finish(scratch, rows, from, target, at, line * length, length);
        });
    }

    private static void stretch(
            Scratch scratch, Lines input, int row, Taps across, int outputs, float[] target, int at) {
        int channels = input.shape[3];
        int padded = Simd.roundUp(channels);
        float[] source = scratch.floats(Scratch.Use.ROW, input.length);
        System.arraycopy(input.fetch(scratch, row), input.offset(row), source, 0, input.length);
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
