package dev.paddock.task.picture;

import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** Along one axis of a resize, the source pixels that make each new pixel, and their weights. */
final class Taps {
    /** How many source pixels each new one has. */
    final int count;

    final int[] sources;
    final float[] weights;

    private Taps(int size, int count) {
        this.count = count;
        this.sources = new int[Tensor.sizeOf(size, count)];
        this.weights = new float[sources.length];
    }

    /** OpenCV's kernels, which keep their width however much they shrink. {@code step} is old size over new. */
    static Taps interpolating(Interpolation kind, int from, int to, double step) {
        int count = kind == Interpolation.CUBIC ? 4 : kind == Interpolation.LANCZOS ? 8 : 2;
        Taps taps = new Taps(to, count);
        for (int i = 0; i < to; i++) {
            float place = (float) ((i + 0.5) * step - 0.5);
            int before = (int) Math.floor(place);
            float fraction = place - before;
            if (kind == Interpolation.AREA) {
                before = (int) Math.floor(i * step);
                fraction = (float) (i + 1 - (before + 1) / step);
                fraction = fraction <= 0 ? 0 : fraction - (float) Math.floor(fraction);
            }
            for (int tap = 0; tap < count; tap++) {
                int offset = tap - count / 2 + 1;
                double distance = Math.abs(offset - (double) fraction);
                double weight = count == 2 ? 1 - distance : count == 4 ? cubic(distance, -0.75) : lanczos(distance, 4);
                taps.set(i, tap, Math.max(0, Math.min(from - 1, before + offset)), weight);
            }
        }
        return taps.normalised();
    }

    /** The share of each source pixel that a new, larger one covers. */
    static Taps covering(int from, int to, double step) {
        Taps taps = new Taps(to, (int) Math.ceil(step) + 1);
        for (int i = 0; i < to; i++) {
            double start = Math.min(i * step, from - 1);
            double end = Math.min((i + 1) * step, from);
            for (int tap = 0; tap < taps.count; tap++) {
                int source = (int) start + tap;
                double share = Math.min(end, source + 1) - Math.max(start, source);
                taps.set(i, tap, Math.min(from - 1, source), Math.max(0, share));
            }
        }
        return taps.normalised();
    }

    /** Pillow's kernels, which widen as they shrink. */
    static Taps smoothing(Interpolation kind, int from, int to) {
        double step = (double) from / to;
        double widening = Math.max(1, step);
        double reach = widening
                * switch (kind) {
                    case PIL_BOX -> 0.5;
                    case PIL_CUBIC -> 2;
                    case PIL_LANCZOS -> 3;
                    default -> 1;
                };
        Taps taps = new Taps(to, (int) Math.ceil(reach) * 2 + 1);
        for (int i = 0; i < to; i++) {
            double centre = (i + 0.5) * step;
            int first = Math.max(0, (int) (centre - reach + 0.5));
            int end = Math.min(from, (int) (centre + reach + 0.5));
            for (int tap = 0; tap < end - first; tap++) {
                double x = (first + tap - centre + 0.5) * (1 / widening);
                double weight = switch (kind) {
                    case PIL_BOX -> x > -0.5 && x <= 0.5 ? 1 : 0;
                    case PIL_CUBIC -> cubic(Math.abs(x), -0.5);
                    case PIL_LANCZOS -> lanczos(Math.abs(x), 3);
                    default -> Math.max(0, 1 - Math.abs(x));
                };
                taps.set(i, tap, first + tap, weight);
            }
        }
        return taps.normalised();
    }

    /** The weights as whole numbers, with 1 as {@code 1 << bits}. */
    int[] fixedPoint(int bits) {
        int[] whole = new int[weights.length];
        Arrays.setAll(whole, i -> (int) Math.rint(Math.scalb(weights[i], bits)));
        return whole;
    }

    private void set(int pixel, int tap, int source, double weight) {
        sources[pixel * count + tap] = source;
        weights[pixel * count + tap] = (float) weight;
    }

    private Taps normalised() {
        for (int first = 0; first < weights.length; first += count) {
            double sum = 0;
            for (int i = first; i < first + count; i++) {
                sum += weights[i];
            }
            for (int i = first; i < first + count; i++) {
                weights[i] = (float) (weights[i] / sum);
            }
        }
        return this;
    }

    private static double cubic(double x, double a) {
        if (x < 1) {
            return ((a + 2) * x - (a + 3)) * x * x + 1;
        }
        return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
    }

    private static double lanczos(double x, int lobes) {
        if (x < 1e-9) {
            return 1;
        }
        double angle = Math.PI * x;
        return x < lobes ? lobes * Math.sin(angle) * Math.sin(angle / lobes) / (angle * angle) : 0;
    }
}
