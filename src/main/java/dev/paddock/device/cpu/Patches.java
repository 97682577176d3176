package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.kernel.Sliding;
import java.util.Arrays;

/** The input of each output pixel of a convolution, as a row of [tap, channel]. Padding is zeros. */
final class Patches implements Gemm.Source {
    private static final int LONGEST_JOINED = 512;
    private static final int WIDEST_NARROW_GROUP = 32;
    private static final int LONGEST_WHOLE_ROW = 16 * 1024;
    private static final float[] ZEROS = new float[LANES];

    private final float[] image;
    private final Sliding layers;
    private final Sliding rows;
    private final Sliding columns;
    private final int channels;
    private final int groupChannels;
    private final int joined;

    Patches(float[] image, Sliding[] axes, int channels, int groups, int joined) {
        this.image = image;
        this.layers = axes[0];
        this.rows = axes[1];
        this.columns = axes[2];
        this.channels = channels;
        this.groupChannels = channels / groups;
        this.joined = joined;
    }

    /** How many taps are copied as one run: a whole row of the kernel, if that is short and contiguous in the image. */
    static int joinedTaps(int rowTaps, int dilation, int groups, int channels) {
        return dilation == 1 && groups == 1 && (long) rowTaps * channels <= LONGEST_JOINED ? rowTaps : 1;
    }

    /** A short run is copied as a whole vector, whose excess the next run overwrites. The last needs room for it. */
    @Override
    public int slack() {
        return Math.max(0, LANES - joined * groupChannels);
    }

    @Override
    public void gather(int group, int firstRow, int count, int k, int length, float[] target, int at) {
        int stride = length + slack();
        int run = joined * groupChannels;
        int done = 0;
        while (done < count) {
            // Neighbouring pixels of one output row.
            int column = (firstRow + done) % columns.out();
            int line = (firstRow + done) / columns.out();
            int pixels = Math.min(count - done, columns.out() - column);
            int firstLayer = line / rows.out() / layers.out() * layers.in();
            for (int offset = 0; offset < length; offset += run) {
                int tap = (k + offset) / groupChannels;
                int row = rows.source(line % rows.out(), tap / columns.taps() % rows.taps());
                int layer = layers.source(line / rows.out() % layers.out(), tap / columns.taps() / rows.taps());
                int base = ((firstLayer + layer) * rows.in() + row) * columns.in() * channels + group * groupChannels;
                int position = column * columns.stride() - columns.pad() + tap % columns.taps() * columns.dilation();
                copyRuns(
                        layer >= 0 && row >= 0 ? columns.in() : 0,
                        base,
                        position,
                        pixels,
                        target,
                        at + done * stride + offset,
                        stride);
            }
            done += pixels;
        }
    }

    @Override
    public boolean hasNarrowGroups() {
        return channels >= 8 * groupChannels
                && groupChannels % LANES == 0
                && groupChannels <= WIDEST_NARROW_GROUP
                && (long) channels * layers.taps() * rows.taps() * columns.taps() <= LONGEST_WHOLE_ROW;
    }

    @Override
    public void gatherGroups(int firstRow, int count, float[] target) {
        int groups = channels / groupChannels;
        int depth = layers.taps() * rows.taps() * columns.taps() * groupChannels;
        for (int done = 0; done < count; done++) {
            int column = (firstRow + done) % columns.out();
            int line = (firstRow + done) / columns.out();
            int firstLayer = line / rows.out() / layers.out() * layers.in();
            int at = done * groups * depth;
            for (int z = 0; z < layers.taps(); z++) {
                int layer = layers.source(line / rows.out() % layers.out(), z);
                for (int y = 0; y < rows.taps(); y++) {
                    int row = rows.source(line % rows.out(), y);
                    for (int x = 0; x < columns.taps(); x++, at += groupChannels) {
                        int position = columns.source(column, x);
                        int pixel = ((firstLayer + layer) * rows.in() + row) * columns.in() + position;
                        scatter(layer >= 0 && row >= 0 && position >= 0 ? pixel : -1, target, at, depth);
                    }
                }
            }
        }
    }

    /** Deals out a pixel's channels, or zeros for -1, to groups that are {@code depth} apart. */
    private void scatter(int pixel, float[] target, int at, int depth) {
        int groups = channels / groupChannels;
        for (int c = 0; c < groupChannels; c += LANES) {
            if (pixel < 0) {
                Rows.copy(ZEROS, 0, 0, target, at + c, depth, groups);
            } else {
                Rows.copy(image, pixel * channels + c, groupChannels, target, at + c, depth, groups);
            }
        }
    }

    /** For each of {@code count} outputs, copies one run from an input row that has {@code available} pixels. */
    private void copyRuns(int available, int base, int firstPosition, int count, float[] target, int at, int stride) {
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
                System.arraycopy(
                        image,
                        base + from * channels,
                        target,
                        at + i * stride + (from - position) * groupChannels,
                        inside * groupChannels);
            }
        }
        int source = base + (firstPosition + first * step) * channels;
        if (run <= 4 * LANES && source + (end - first - 1L) * step * channels + LANES <= image.length) {
            for (int done = 0; done < run; done += LANES) {
                int offset = Math.max(0, Math.min(done, run - LANES));
                Rows.copy(
                        image,
                        source + offset,
                        step * channels,
                        target,
                        at + first * stride + offset,
                        stride,
                        end - first);
            }
        } else {
            for (int i = first; i < end; i++) {
                System.arraycopy(image, source + (i - first) * step * channels, target, at + i * stride, run);
            }
        }
    }
}
