package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/**
 * A two-dimensional convolution with one filter for each channel. Each thread keeps the input rows that the kernel spans
 * in a ring, padded and regrouped as [channel vector, column, lane], so that the stencil reads at constant offsets.
 */
final class Depthwise implements LineHead {
    private static final int LARGEST_FULL_RING = 1 << 19;

    private final Window window;
    private final int channels;
    private final int vectors;
    private final int height;
    private final int width;
    private final Stencil stencil;
    /** For each vector of channels: its taps, then its bias. */
    private final float[] weights;

    Depthwise(NetworkOps.Conv op, Tensor filter, float[] bias) {
        window = op.window();
        channels = filter.dim(0);
        height = filter.dim(2);
        width = filter.dim(3);
        vectors = Simd.ceilDiv(channels, LANES);
        stencil = Arrays.stream(Stencil.values())
                .filter(choice -> choice.taps == width && choice.stride == window.stride(1) && window.dilation(1) == 1)
                .findFirst()
                .orElse(Stencil.ANY);
        int taps = height * width;
        weights = new float[Tensor.sizeOf(vectors, taps + 1, LANES)];
        for (int v = 0; v < vectors; v++) {
            int lanes = Math.min(LANES, channels);
            Rows.transpose(
                    filter.floats(),
                    Simd.vectorStart(v, channels) * taps,
                    taps,
                    1,
                    weights,
                    v * (taps + 1) * LANES,
                    LANES,
                    lanes,
                    taps);
            System.arraycopy(bias, Simd.vectorStart(v, channels), weights, (v * (taps + 1) + taps) * LANES, lanes);
        }
    }

    static boolean suits(NetworkOps.Conv op, Type filter) {
        return filter.dim(1).is(1)
                && filter.dim(0).is(op.groups())
                && op.groups() > 1
                && op.window().rank() == 2;
    }

    @Override
    public Lines lines(Lines input, int[] outShape, Epilogue epilogue) {
        Sliding[] axes = Sliding.of(window, input.shape, outShape, axis -> axis == 0 ? height : width);
        Lines.Needs needs = new Lines.Needs(
                (long) Tensor.sizeOf(outShape) / channels * vectors * (height * width + 16),
                weights.length + window.span(0, height) * input.length,
                (int) (window.span(0, height) - 1) / axes[1].stride());
        return input.then(
                outShape,
                needs,
                (scratch, line, target, at) -> write(scratch, input, axes[1], axes[2], line, target, at, epilogue));
    }

    private void write(
            Scratch scratch,
            Lines input,
            Sliding down,
            Sliding across,
            int line,
            float[] target,
            int at,
            Epilogue epilogue) {
        int outputs = Math.max(across.out(), Stencil.PIXELS);
        int columns = (outputs - 1) * across.stride() + (width - 1) * across.dilation() + 1;
        int slotSize = Tensor.sizeOf(vectors, columns, LANES);
        // A ring too large for the cache keeps only the rows under the taps, and loads each of them again.
        int spacing = window.span(0, height) * slotSize > LARGEST_FULL_RING ? down.dilation() : 1;
        int slots = (height - 1) * (down.dilation() / spacing) + 1;
        float[] ring = scratch.floats(Scratch.Use.INPUT, (long) slots * slotSize);
        int perRow = width / stencil.taps;
        // The stencil's offsets, then the input row that each slot holds.
        int[] table = scratch.table(height * perRow + slots);
        int held = height * perRow;
        int first = height;
        int end = 0;
        for (int tap = 0; tap < height; tap++) {
            int row = down.source(line % down.out(), tap);
            if (row < 0) {
                continue;
            }
            first = Math.min(first, tap);
            end = tap + 1;
            int source = line / down.out() * down.in() + row;
            int slot = row / spacing % slots;
            if (table[held + slot] != source) {
                load(scratch, input, source, across, columns, ring, slot * slotSize, table[held + slot] < 0);
                table[held + slot] = source;
            }
            for (int i = 0; i < perRow; i++) {
                table[tap * perRow + i] = slot * slotSize + i * across.dilation() * LANES;
            }
        }
        boolean direct = channels >= LANES && across.out() >= Stencil.PIXELS;
        float[] sums = direct ? target : scratch.floats(Scratch.Use.OUTPUT, (long) outputs * channels);
        int length = across.out() * channels;
        convolve(ring, columns, table, first * perRow, end * perRow, across.stride(), outputs, sums, direct ? at : 0);
        epilogue.finish(scratch, sums, direct ? at : 0, target, at, line * length, length);
    }

    private void load(
            Scratch scratch, Lines input, int row, Sliding across, int columns, float[] ring, int slot, boolean fresh) {
        int left = Math.min(Math.max(across.pad(), 0), columns);
        int skipped = Math.max(-across.pad(), 0);
        int count = Math.max(0, Math.min(across.in() - skipped, columns - left));
        float[] source = input.fetch(scratch, row);
        int at = input.offset(row) + skipped * channels;
        if (channels < LANES && at + (long) count * channels + LANES > source.length && count > 0) {
            float[] roomy = scratch.floats(Scratch.Use.ROW, (long) count * channels);
            System.arraycopy(source, at, roomy, 0, count * channels);
            source = roomy;
            at = 0;
        }
        for (int v = 0; v < vectors; v++) {
            int start = slot + v * columns * LANES;
            if (fresh) {
                Arrays.fill(ring, start, start + left * LANES, 0);
                Arrays.fill(ring, start + (left + count) * LANES, start + columns * LANES, 0);
            }
            Rows.copy(source, at + Simd.vectorStart(v, channels), channels, ring, start + left * LANES, LANES, count);
        }
    }

    /** Fewer channels than a vector spill into the next pixel, which is written after them. */
    private void convolve(
            float[] ring,
            int columns,
            int[] offsets,
            int from,
            int to,
            int stride,
            int outputs,
            float[] target,
            int at) {
        int block = (height * width + 1) * LANES;
        for (int column = 0; column < outputs; column += Stencil.PIXELS) {
            int x = Math.min(column, outputs - Stencil.PIXELS);
            for (int v = 0; v < vectors; v++) {
                stencil.run(
                        ring,
                        (v * columns + x * stride) * LANES,
                        offsets,
                        from,
                        to,
                        stride,
                        weights,
                        v * block,
                        (v + 1) * block - LANES,
                        target,
                        at + x * channels + Simd.vectorStart(v, channels),
                        channels);
            }
        }
    }
}
