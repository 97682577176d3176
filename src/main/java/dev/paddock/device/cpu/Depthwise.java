package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/**
 * A two-dimensional convolution with one filter for each channel. Each thread keeps the input rows that the kernel spans
 * in a ring, padded and regrouped as [channel vector, column, lane], so that the stencil reads at constant offsets.
 *
 * <p>It also serves groups of a few channels. A channel then reads its group's others a few lanes to either side, and each such
 * shift counts as one more row of the kernel, with zero weights where it leaves the group.
 */
final class Depthwise implements LineHead {
    private static final int LARGEST_FULL_RING = 1 << 19;

    /** The floats of a ring that leaves room in the second cache for the rows that pass through. */
    private static final int CACHED_RING = 50 * 1024;

    /** So many vectors of channels repay a call for each pixel. */
    private static final int DEEP = 8;

    private final Window window;
    private final int channels;
    private final int vectors;
    private final int height;
    private final int width;
    /** How many lanes a channel reads to either side. */
    private final int reach;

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
        reach = filter.dim(1) - 1;
        int taps = taps();
        weights = new float[Tensor.sizeOf(vectors, taps + 1, LANES)];
        float[] matrix = reach == 0 ? filter.floats() : shifted(filter.floats());
        for (int v = 0; v < vectors; v++) {
            int lanes = Math.min(LANES, channels);
            int first = Simd.vectorStart(v, channels);
            Rows.transpose(matrix, first * taps, taps, 1, weights, v * (taps + 1) * LANES, LANES, lanes, taps);
            System.arraycopy(bias, first, weights, (v * (taps + 1) + taps) * LANES, lanes);
        }
    }

    private int taps() {
        return height * (2 * reach + 1) * width;
    }

    /** A grouped filter as [channel, kernel row, shift, kernel column]. */
    private float[] shifted(float[] filter) {
        float[] matrix = new float[Tensor.sizeOf(channels, taps())];
        for (int channel = 0, read = 0; channel < channels; channel++) {
            for (int member = 0; member <= reach; member++) {
                int shift = reach + member - channel % (reach + 1);
                for (int y = 0; y < height; y++, read += width) {
                    System.arraycopy(
                            filter, read, matrix, channel * taps() + (y * (2 * reach + 1) + shift) * width, width);
                }
            }
        }
        return matrix;
    }

    static boolean suits(NetworkOps.Conv op, Type filter) {
        long group = filter.dim(1).value();
        long channels = filter.dim(0).value();
        return op.groups() > 1
                && op.window().rank() == 2
                && channels == group * op.groups()
                && (group == 1 || (group < LANES && LANES % group == 0 && channels >= LANES));
    }

    /** An image too wide for a ring in the cache, such as a long line of text, is taken in strips. Not so with shifts, as a NaN's reach would hang on the cuts. */
    @Override
    public void run(Call call, Tensor out, Epilogue epilogue) {
        Lines input = Lines.of(call.input(0));
        int[] shape = out.shape();
        long wanted = reach > 0 ? 1 : window.span(0, height) * input.length / CACHED_RING + 1;
        int columns = (int) Math.max(2 * Stencil.PIXELS, (shape[2] / Stencil.PIXELS / wanted + 1) * Stencil.PIXELS);
        Lines[] strips = new Lines[Simd.ceilDiv(shape[2], columns)];
        for (int i = 0; i < strips.length; i++) {
            strips[i] = strip(input, shape, i * columns, Math.min(columns, shape[2] - i * columns), epilogue);
        }
        Lines.storeSideBySide(call.host(), strips, out.floats());
    }

    @Override
    public Lines lines(List<Lines> images, int[] outShape, Epilogue epilogue) {
        return strip(images.get(0), outShape, 0, outShape[2], epilogue);
    }

    /** The output's columns from {@code first} on, {@code count} of them. */
    private Lines strip(Lines input, int[] outShape, int first, int count, Epilogue epilogue) {
        Sliding[] axes = Sliding.of(window, input.shape, outShape, axis -> axis == 0 ? height : width);
        Sliding down = axes[1];
        Sliding whole = axes[2];
        Sliding across = new Sliding(
                whole.in(), count, width, whole.stride(), whole.dilation(), whole.pad() - first * whole.stride());
        int[] shape = {outShape[0], outShape[1], count, channels};
        Lines.Needs needs = new Lines.Needs(
                (long) Tensor.sizeOf(shape) / channels * vectors * (taps() + 16),
                weights.length + window.span(0, height) * input.length,
                input.isStored() ? 0 : (int) (window.span(0, height) - 1) / down.stride());
        return input.then(shape, needs, (scratch, line, target, at) -> {
            // Fewer channels than a vector spill, and fewer pixels than a stencil's do too.
            boolean direct = channels >= LANES && count >= Stencil.PIXELS;
            float[] sums =
                    direct ? target : scratch.floats(Scratch.Use.OUTPUT, (count + (long) Stencil.PIXELS) * channels);
            write(scratch, input, down, across, line, sums, direct ? at : 0);
            epilogue.finish(
                    scratch,
                    sums,
                    direct ? at : 0,
                    target,
                    at,
                    (line * whole.out() + first) * channels,
                    count * channels);
        });
    }

    private void write(Scratch scratch, Lines input, Sliding down, Sliding across, int line, float[] target, int at) {
        int outputs = Math.max(across.out(), Stencil.PIXELS);
        int columns = (outputs - 1) * across.stride() + (width - 1) * across.dilation() + 1;
        // Shifts would otherwise reach into the next slot, which may hold a row of another image.
        int margin = reach == 0 ? 0 : LANES;
        int slotSize = Tensor.sizeOf(vectors, columns, LANES) + 2 * margin;
        // A ring too large for the cache keeps only the rows under the taps, and loads each of them again.
        int spacing = window.span(0, height) * slotSize > LARGEST_FULL_RING ? down.dilation() : 1;
        int slots = (height - 1) * (down.dilation() / spacing) + 1;
        float[] ring = scratch.floats(Scratch.Use.INPUT, (long) slots * slotSize);
        int perShift = width / stencil.taps;
        int perRow = (2 * reach + 1) * perShift;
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
            int start = slot * slotSize + margin;
            if (table[held + slot] != source) {
                Arrays.fill(ring, start - margin, start, 0);
                Arrays.fill(ring, (slot + 1) * slotSize - margin, (slot + 1) * slotSize, 0);
                load(scratch, input, source, across, columns, ring, start, table[held + slot] < 0);
                table[held + slot] = source;
            }
            for (int shift = -reach, entry = tap * perRow; shift <= reach; shift++) {
                for (int i = 0; i < perShift; i++) {
                    table[entry++] = start + shift + i * across.dilation() * LANES;
                }
            }
        }
        convolve(ring, columns, table, first * perRow, end * perRow, across.stride(), outputs, target, at);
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
        // A deep pixel is read in order, which the processor can fetch ahead.
        int inOrder = vectors >= DEEP ? channels / LANES : 0;
        for (int pixel = 0; pixel < count && inOrder > 0; pixel++) {
            Rows.copy(
                    source,
                    at + pixel * channels,
                    LANES,
                    ring,
                    slot + (left + pixel) * LANES,
                    columns * LANES,
                    inOrder);
        }
        for (int v = 0; v < vectors; v++) {
            int start = slot + v * columns * LANES;
            if (fresh) {
                Arrays.fill(ring, start, start + left * LANES, 0);
                Arrays.fill(ring, start + (left + count) * LANES, start + columns * LANES, 0);
            }
            if (v >= inOrder) {
                Rows.copy(
                        source, at + Simd.vectorStart(v, channels), channels, ring, start + left * LANES, LANES, count);
            }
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
        int block = (taps() + 1) * LANES;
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
