package dev.paddock.engine;

import dev.paddock.format.StoredParameter;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** Sums up a parameter in two passes over its file: one for the range, and one for what depends on it. */
final class Statistics {
    private static final int BINS = 32;

    private final long[] histogram = new long[BINS];
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;
    private double mean;
    private long finite;
    private long nonFinite;

    private Statistics() {}

    static ParameterSummary summarize(String name, StoredParameter parameter, boolean used) {
        Statistics all = new Statistics();
        parameter.forEachPiece(all::widenRange);
        if (all.finite == 0) {
            return new ParameterSummary(
                    name,
                    parameter.dtype(),
                    parameter.shape(),
                    used,
                    Double.NaN,
                    Double.NaN,
                    Double.NaN,
                    all.nonFinite,
                    List.of());
        }
        parameter.forEachPiece(all::count);
        double mean = Math.max(all.min, Math.min(all.max, all.mean));
        return new ParameterSummary(
                name,
                parameter.dtype(),
                parameter.shape(),
                used,
                all.min,
                all.max,
                mean,
                all.nonFinite,
                Arrays.stream(all.histogram).boxed().toList());
    }

    private void widenRange(Tensor piece) {
        for (int i = 0; i < piece.size(); i++) {
            double number = piece.getDouble(i);
            if (Double.isFinite(number)) {
                min = Math.min(min, number);
                max = Math.max(max, number);
                finite++;
            } else {
                nonFinite++;
            }
        }
    }

    /** Halves and shares are added, since the whole numbers could overflow. */
    private void count(Tensor piece) {
        double halfRange = max / 2 - min / 2;
        for (int i = 0; i < piece.size(); i++) {
            double number = piece.getDouble(i);
            if (Double.isFinite(number)) {
                mean += number / (double) finite;
                histogram[halfRange == 0 ? 0 : Math.min(BINS - 1, (int) ((number / 2 - min / 2) / halfRange * BINS))]++;
            }
        }
    }
}
