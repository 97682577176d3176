package dev.paddock.task.picture;

import java.util.Arrays;

/** Resizes as OpenCV and Pillow do, with their fixed-point weights, since models were trained on what those give. */
public final class Resize {
    private static final int OPENCV_BITS = 11;
    private static final int PILLOW_BITS = 22;

    private Resize() {}

    /** As {@code cv2.resize(picture, (width, height), interpolation=kind)}. It may return the picture itself. */
    public static Picture to(Picture source, int width, int height, Interpolation kind) {
        return by(source, width, height, (double) width / source.width(), (double) height / source.height(), kind);
    }

    /** As {@code cv2.resize} with {@code fx} and {@code fy}, which samples by those and not by the rounded sizes. */
    public static Picture by(Picture source, int width, int height, double fx, double fy, Interpolation kind) {
        if (width == source.width() && height == source.height()) {
            return source;
        }
        Picture out = Picture.black(width, height);
        switch (kind) {
            case NEAREST ->
                gather(source, out, nearest(source.width(), width, fx), nearest(source.height(), height, fy));
            case PIL_NEAREST -> gather(source, out, centres(source.width(), width), centres(source.height(), height));
            case PIL_LINEAR, PIL_CUBIC, PIL_BOX, PIL_LANCZOS -> smooth(source, out, kind);
            case LINEAR, CUBIC, AREA, LANCZOS -> {
                if (kind == Interpolation.AREA && fx <= 1 && fy <= 1) {
                    Taps across = Taps.covering(source.width(), width, 1 / fx);
                    twoPasses(source, out, across, Taps.covering(source.height(), height, 1 / fy), false);
                } else {
                    Taps across = Taps.interpolating(kind, source.width(), width, 1 / fx);
                    interpolate(source, out, across, Taps.interpolating(kind, source.height(), height, 1 / fy));
                }
            }
        }
        return out;
    }

    /** The source index that OpenCV's nearest neighbour gives each new one. */
    public static int[] nearest(int from, int to, double factor) {
        int[] sources = new int[to];
        Arrays.setAll(sources, i -> Math.min(from - 1, (int) (i * (1 / factor))));
        return sources;
    }

    /** The source index that Pillow's nearest neighbour gives each new one. It adds up steps, and so must this. */
    public static int[] centres(int from, int to) {
        int[] sources = new int[to];
        double step = (double) from / to;
        double place = step / 2;
        for (int i = 0; i < to; i++, place += step) {
            sources[i] = Math.min(from - 1, (int) place);
        }
        return sources;
    }

    private static void gather(Picture source, Picture out, int[] columns, int[] rows) {
        byte[] in = source.rgb();
        byte[] pixels = out.rgb();
        int to = 0;
        for (int row : rows) {
            for (int column : columns) {
                int from = (row * source.width() + column) * 3;
                pixels[to++] = in[from];
                pixels[to++] = in[from + 1];
                pixels[to++] = in[from + 2];
            }
        }
    }

    /** Resizes each source row that is needed once, into a ring of as many rows as there are taps. */
    private static void interpolate(Picture source, Picture out, Taps across, Taps down) {
        int length = out.width() * 3;
        int[] acrossWeights = across.fixedPoint(OPENCV_BITS);
        int[] weights = down.fixedPoint(OPENCV_BITS);
        int[][] ring = new int[down.count][length];
        int[] held = new int[down.count];
        Arrays.fill(held, -1);
        int[] sums = new int[length];
        for (int y = 0; y < out.height(); y++) {
            int first = y * down.count;
            for (int tap = first; tap < first + down.count; tap++) {
                int row = down.sources[tap];
                int slot = row % down.count;
                if (held[slot] != row) {
                    held[slot] = row;
                    resizeRow(source.rgb(), row * source.width() * 3, across, acrossWeights, ring[slot]);
                }
            }
            if (down.count == 2) {
                int[] above = ring[down.sources[first] % 2];
                int[] below = ring[down.sources[first + 1] % 2];
                blend(above, weights[first], below, weights[first + 1], sums);
                narrow(sums, out.rgb(), y * length);
                continue;
            }
            Arrays.fill(sums, 0);
            for (int tap = first; tap < first + down.count; tap++) {
                add(ring[down.sources[tap] % down.count], 4, weights[tap], sums);
            }
            store(sums, 2 * OPENCV_BITS - 4, out.rgb(), y * length);
        }
    }

    private static void smooth(Picture source, Picture out, Interpolation kind) {
        Taps across = Taps.smoothing(kind, source.width(), out.width());
        twoPasses(source, out, across, Taps.smoothing(kind, source.height(), out.height()), true);
    }

    /** For kernels of any width. Pillow rounds to bytes between the passes; otherwise eight more bits are kept. */
    private static void twoPasses(Picture source, Picture out, Taps across, Taps down, boolean viaBytes) {
        int length = out.width() * 3;
        int kept = viaBytes ? 0 : 8;
        int[] acrossWeights = across.fixedPoint(PILLOW_BITS);
        int[] weights = down.fixedPoint(PILLOW_BITS);
        int[] row = new int[length];
        long[] sums = new long[length];
        int slots = Math.min(down.count, source.height());
        char[][] ring = new char[slots][length];
        int[] held = new int[slots];
        Arrays.fill(held, -1);
        int shift = PILLOW_BITS - kept;
        for (int y = 0; y < out.height(); y++) {
            Arrays.fill(sums, 1L << (PILLOW_BITS + kept - 1));
            for (int tap = y * down.count; tap < (y + 1) * down.count; tap++) {
                long weight = weights[tap];
                if (weight == 0) {
                    continue;
                }
                int from = down.sources[tap];
                char[] levels = ring[from % slots];
                if (held[from % slots] != from) {
                    held[from % slots] = from;
                    resizeRow(source.rgb(), from * source.width() * 3, across, acrossWeights, row);
                    for (int i = 0; i < length; i++) {
                        levels[i] = (char) Math.max(0, Math.min(255 << kept, (row[i] + (1 << (shift - 1))) >> shift));
                    }
                }
                for (int i = 0; i < length; i++) {
                    sums[i] += levels[i] * weight;
                }
            }
            for (int i = 0; i < length; i++) {
                out.rgb()[y * length + i] = (byte) Rasters.clamp((int) (sums[i] >> (PILLOW_BITS + kept)));
            }
        }
    }

    private static void resizeRow(byte[] in, int start, Taps taps, int[] weights, int[] row) {
        int[] sources = taps.sources;
        if (taps.count == 2) {
            for (int tap = 0, to = 0; tap < sources.length; tap += 2, to += 3) {
                int left = start + sources[tap] * 3;
                int right = start + sources[tap + 1] * 3;
                int a = weights[tap];
                int b = weights[tap + 1];
                row[to] = (in[left] & 255) * a + (in[right] & 255) * b;
                row[to + 1] = (in[left + 1] & 255) * a + (in[right + 1] & 255) * b;
                row[to + 2] = (in[left + 2] & 255) * a + (in[right + 2] & 255) * b;
            }
            return;
        }
        for (int tap = 0, to = 0; to < row.length; to += 3) {
            int red = 0;
            int green = 0;
            int blue = 0;
            for (int end = tap + taps.count; tap < end; tap++) {
                int from = start + sources[tap] * 3;
                red += (in[from] & 255) * weights[tap];
                green += (in[from + 1] & 255) * weights[tap];
                blue += (in[from + 2] & 255) * weights[tap];
            }
            row[to] = red;
            row[to + 1] = green;
            row[to + 2] = blue;
        }
    }

    /** Drops the bits that OpenCV's bilinear resize drops. No weight is negative, so no level needs clamping. */
    private static void blend(int[] above, int aboveWeight, int[] below, int belowWeight, int[] levels) {
        for (int i = 0; i < levels.length; i++) {
            levels[i] = ((((above[i] >> 4) * aboveWeight) >> 16) + (((below[i] >> 4) * belowWeight) >> 16) + 2) >> 2;
        }
    }

    /** A loop of its own, since JDK 17 vectorises none that mixes sizes. */
    private static void narrow(int[] levels, byte[] out, int start) {
        for (int i = 0; i < levels.length; i++) {
            out[start + i] = (byte) levels[i];
        }
    }

    private static void add(int[] row, int shift, int weight, int[] sums) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += (row[i] >> shift) * weight;
        }
    }

    private static void store(int[] sums, int shift, byte[] out, int start) {
        int half = 1 << (shift - 1);
        for (int i = 0; i < sums.length; i++) {
            out[start + i] = (byte) Rasters.clamp((sums[i] + half) >> shift);
        }
    }
}
