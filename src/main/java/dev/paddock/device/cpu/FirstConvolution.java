package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/**
 * The convolution that opens an image network, straight from the few colour planes of a channels-first picture. Its
 * patches are too short to be worth copying, so each thread keeps the padded rows under the kernel in a ring, and a
 * {@link Stem} finds each tap there through a table.
 */
final class FirstConvolution implements LineHead {
    private static final int WIDEST = 2;

    private final List<Stem> stems = stems();
    private final Window window;
    private final int planes;
    private final int height;
    private final int width;
    private final int channels;
    private final int vectors;
    private final int depth;
    /** For each pair of vectors of channels: [kernel row, plane, kernel column, channel]. */
    private final float[] weights;

    private final float[] bias;

    FirstConvolution(NetworkOps.Conv op, Tensor filter, float[] bias) {
        this.window = op.window();
        this.channels = filter.dim(0);
        this.planes = filter.dim(1);
        this.height = filter.dim(2);
        this.width = filter.dim(3);
        this.vectors = Simd.ceilDiv(channels, LANES);
        this.depth = planes * height * width;
        this.bias = bias;
        this.weights = new float[Tensor.sizeOf(vectors, depth, LANES)];
        for (int v = 0; v < vectors; v++) {
            int first = v / WIDEST * WIDEST;
            for (int run = 0; run < height * planes; run++) {
                int rowLength = Math.min(WIDEST, vectors - first) * LANES;
                Rows.transpose(
                        filter.floats(),
                        Simd.vectorStart(v, channels) * depth + (run % planes * height + run / planes) * width,
                        depth,
                        1,
                        weights,
                        first * depth * LANES + run * width * rowLength + (v - first) * LANES,
                        rowLength,
                        Math.min(LANES, channels),
                        width);
            }
        }
    }

    static boolean suits(NetworkOps.Conv op) {
        return op.groups() == 1
                && op.window().rank() == 2
                && op.window().stride(1) <= 2
                && op.window().dilations().equals(List.of(1, 1));
    }

    /** For each stride, the stems of one vector and of two. Not a constant, as {@link #suits} must work with no Vector API. */
    static List<Stem> stems() {
        return VectorSupport.hasManyRegisters()
                ? List.of(Stem.S1P8X1, Stem.S1P8X2, Stem.S2P8X1, Stem.S2P8X2)
                : List.of(Stem.S1P8X1, Stem.S1P6X2, Stem.S2P8X1, Stem.S2P6X2);
    }

    @Override
    public boolean takesLines() {
        return false;
    }

    @Override
    public Lines lines(List<Lines> images, int[] outShape, Epilogue epilogue) {
        Lines input = images.get(0);
        int[] in = {input.shape[0], input.shape[2], input.shape[3], planes};
        Sliding[] axes = Sliding.of(window, in, outShape, axis -> axis == 0 ? height : width);
        Sliding down = axes[1];
        Sliding across = axes[2];
        int outputs = Math.max(across.out(), Stem.MOST_PIXELS);
        int columns = (outputs - 1) * across.stride() + width;
        int length = across.out() * channels;
        Lines.Needs needs = new Lines.Needs(
                Gemm.cost(Tensor.sizeOf(outShape) / channels, depth, channels),
                weights.length + (long) height * planes * columns,
                0);
        return input.then(outShape, needs, (scratch, line, target, at) -> {
            // After the ring come the zeros that stand for rows outside the picture.
            float[] ring = scratch.floats(Scratch.Use.INPUT, (height + 1L) * planes * columns);
            // The taps' offsets, then the input row that each slot holds.
            int[] table = scratch.table(depth + height + 1);
            for (int tap = 0; tap < height; tap++) {
                int row = down.source(line % down.out(), tap);
                int slot = row < 0 ? height : row % height;
                int source = row < 0 ? 0 : line / down.out() * planes * down.in() + row;
                if (table[depth + slot] != source) {
                    table[depth + slot] = source;
                    load(input.fetch(scratch, 0), row < 0 ? -1 : source, down, across, ring, slot, columns);
                }
                for (int plane = 0, k = tap * planes * width; plane < planes; plane++) {
                    for (int column = 0; column < width; column++) {
                        table[k++] = (slot * planes + plane) * columns + column;
                    }
                }
            }
            boolean direct = channels >= LANES && across.out() >= Stem.MOST_PIXELS;
            float[] sums = direct ? target : scratch.floats(Scratch.Use.OUTPUT, (long) outputs * channels);
            convolve(ring, table, across.stride(), outputs, sums, direct ? at : 0);
            epilogue.finish(scratch, sums, direct ? at : 0, target, at, line * length, length);
        });
    }

    /** Copies a row of each plane, the first of which is {@code source}, or -1 for zeros. */
    private void load(float[] picture, int source, Sliding down, Sliding across, float[] ring, int slot, int columns) {
        int left = Math.min(Math.max(across.pad(), 0), columns);
        int skipped = Math.max(-across.pad(), 0);
        int count = source < 0 ? 0 : Math.max(0, Math.min(across.in() - skipped, columns - left));
        for (int plane = 0; plane < planes; plane++) {
            int at = (slot * planes + plane) * columns;
            Arrays.fill(ring, at, at + left, 0);
            Arrays.fill(ring, at + left + count, at + columns, 0);
            if (count > 0) {
                System.arraycopy(picture, (source + plane * down.in()) * across.in() + skipped, ring, at + left, count);
            }
        }
    }

    /** Fewer channels than a vector spill into the next pixel, which is written after them. */
    private void convolve(float[] ring, int[] offsets, int stride, int outputs, float[] target, int at) {
        for (int v = 0; v < vectors; v += WIDEST) {
            boolean pair = v + 1 < vectors;
            Stem stem = stems.get(2 * (stride - 1) + (pair ? 1 : 0));
            int first = Simd.vectorStart(v, channels);
            int last = pair ? Simd.vectorStart(v + 1, channels) - first : 0;
            for (int column = 0; column < outputs; column += stem.pixels) {
                int x = Math.min(column, outputs - stem.pixels);
                stem.run(
                        ring,
                        x * stride,
                        offsets,
                        depth,
                        weights,
                        v * depth * LANES,
                        bias,
                        first,
                        target,
                        at + x * channels + first,
                        channels,
                        last);
            }
        }
    }
}
