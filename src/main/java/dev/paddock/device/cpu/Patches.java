package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.kernel.Sliding;
import java.util.Arrays;

/** The input of each output pixel of a convolution, as a row of [tap, channel]. Padding is zeros. */
final class Patches implements Gemm.Source {
    private final float[] image;
    private final Sliding layers;
    private final Sliding rows;
    private final Sliding columns;
    private final int channels;
    private final int groupChannels;
    /** Where neighbouring taps lie side by side in the image, a whole row of the kernel is one run of this many. */
    private final int joined;

    private final int stride;

    Patches(float[] image, Sliding[] axes, int channels, int groups) {
        this.image = image;
        this.layers = axes[0];
        this.rows = axes[1];
        this.columns = axes[2];
        this.channels = channels;
        this.groupChannels = channels / groups;
        this.joined = columns.dilation() == 1 && groups == 1 ? columns.taps() : 1;
        // A short run is copied as a whole vector, whose excess the next run overwrites. The last needs room for it.
        this.stride = layers.taps() * rows.taps() * columns.taps() * groupChannels + Math.max(0, LANES - joined * groupChannels);
    }

    @Override
    public int stride() {
        return stride;
    }

    @Override
    public void gather(int group, int firstRow, int count, float[] target, int at) {
        int done = 0;
        while (done < count) {
            int pixel = firstRow + done;
            int column = pixel % columns.out();
            int line = pixel / columns.out();
            int length = Math.min(count - done, columns.out() - column);
            gatherLine(group, line, column, length, target, at + done * stride);
            done += length;
        }
    }

    /** Neighbouring pixels of one output row. */
    private void gatherLine(int group, int line, int column, int count, float[] target, int at) {
        int row = line % rows.out();
        int layer = line / rows.out() % layers.out();
        int firstLayer = line / rows.out() / layers.out() * layers.in();
        int run = joined * groupChannels;
        int to = at;
        for (int z = 0; z < layers.taps(); z++) {
            for (int y = 0; y < rows.taps(); y++) {
                int sourceLayer = layers.source(layer, z);
                int sourceRow = rows.source(row, y);
                int base = ((firstLayer + sourceLayer) * rows.in() + sourceRow) * columns.in() * channels + group * groupChannels;
                for (int tap = 0; tap < columns.taps(); tap += joined) {
                    int position = column * columns.stride() - columns.pad() + tap * columns.dilation();
                    copyRuns(sourceLayer >= 0 && sourceRow >= 0 ? columns.in() : 0, base, position, count, target, to);
                    to += run;
                }
            }
        }
    }

    /** For each of {@code count} outputs, copies one run from an input row that has {@code available} pixels. */
    private void copyRuns(int available, int base, int firstPosition, int count, float[] target, int at) {
        int run = joined * groupChannels;
        int step = columns.stride();
        // The outputs from `first` up to `end` read no padding.
        int first = Math.min(count, Math.max(0, -Math.floorDiv(firstPosition, step)));
        int end = Math.max(first, Math.min(count, Math.floorDiv(available - joined - firstPosition, step) + 1));
        for (int i = first == 0 ? end : 0; i < count; i = i + 1 == first ? end : i + 1) {
            int position = firstPosition + i * step;
            int from = Math.max(position, 0);
            int inside = Math.min(position + joined, available) - from;
            Arrays.fill(target, at + i * stride, at + i * stride + run, 0);
            if (inside > 0) {
                System.arraycopy(image, base + from * channels, target, at + i * stride + (from - position) * groupChannels, inside * groupChannels);
            }
        }
        int source = base + (firstPosition + first * step) * channels;
        if (run <= 4 * LANES && source + (end - first - 1L) * step * channels + LANES <= image.length) {
            for (int done = 0; done < run; done += LANES) {
                int offset = Math.max(0, Math.min(done, run - LANES));
                Rows.copy(image, source + offset, step * channels, target, at + first * stride + offset, stride, end - first);
            }
        } else {
            for (int i = first; i < end; i++) {
                System.arraycopy(image, source + (i - first) * step * channels, target, at + i * stride, run);
            }
        }
    }
}
