package dev.paddock.conformance;

import dev.paddock.tensor.Tensor;

/**
 * How far an answer is from Paddle's.
 *
 * @param error for floats, the worst {@code |got - want| / (|want| + rms(want))}; for the rest, the share of unequal
 *     elements
 * @param worst the index in {@code want} of the element that is furthest off
 */
record Distance(double error, int worst) {
    /** {@code want} holds every {@code stride}-th element of what {@code got} should be. */
    static Distance between(Tensor got, int stride, Tensor want) {
        return want.dtype().isFloat() ? ofFloats(got, stride, want.toDoubleArray()) : ofIntegers(got, stride, want);
    }

    private static Distance ofIntegers(Tensor got, int stride, Tensor want) {
        int unequal = 0;
        int first = 0;
        for (int i = want.size() - 1; i >= 0; i--) {
            if (got.getLong(i * stride) != want.getLong(i)) {
                unequal++;
                first = i;
            }
        }
        return new Distance(unequal == 0 ? 0 : (double) unequal / want.size(), first);
    }

    private static Distance ofFloats(Tensor got, int stride, double[] want) {
        double rms = rootMeanSquare(want);
        Distance found = new Distance(0, 0);
        for (int i = 0; i < want.length; i++) {
            double value = got.getDouble(i * stride);
            double error;
            if (Double.isFinite(value) && Double.isFinite(want[i])) {
                error = Math.abs(value - want[i]) / (Math.abs(want[i]) + rms);
            } else {
                error = Double.compare(value, want[i]) == 0 ? 0 : Double.POSITIVE_INFINITY;
            }
            if (error > found.error) {
                found = new Distance(error, i);
            }
        }
        return found;
    }

    /** Of the finite values, scaled so that squares cannot overflow; 1 if they are all zero. */
    private static double rootMeanSquare(double[] values) {
        double peak = 0;
        for (double value : values) {
            peak = Double.isFinite(value) ? Math.max(peak, Math.abs(value)) : peak;
        }
        if (peak == 0) {
            return 1;
        }
        double sum = 0;
        int count = 0;
        for (double value : values) {
            if (Double.isFinite(value)) {
                sum += (value / peak) * (value / peak);
                count++;
            }
        }
        return peak * Math.sqrt(sum / count);
    }
}
