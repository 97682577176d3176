package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;
import static dev.paddock.device.cpu.Simd.SPECIES;

/** The one-dimensional transforms of Winograd's F(4, 3), at the points 0, ±1, ±2 and infinity, over whole vectors. */
final class WinogradTransforms {
    /** Turns three taps into six. */
    static final double[][] FILTER = {
        {1 / 4.0, 0, 0},
        {-1 / 6.0, -1 / 6.0, -1 / 6.0},
        {-1 / 6.0, 1 / 6.0, -1 / 6.0},
        {1 / 24.0, 1 / 12.0, 1 / 6.0},
        {1 / 24.0, -1 / 12.0, 1 / 6.0},
        {0, 0, 1}
    };

    private WinogradTransforms() {}

    /** Turns six inputs, {@code step} apart, into six, {@code targetStep} apart; {@code count} vectors of each, at strides. */
    static void input(float[] source, int at, int step, int stride, float[] target, int targetAt, int targetStep, int targetStride, int count) {
        FloatVector two = FloatVector.broadcast(SPECIES, 2f);
        FloatVector minusTwo = FloatVector.broadcast(SPECIES, -2f);
        FloatVector minusFour = FloatVector.broadcast(SPECIES, -4f);
        for (int i = 0; i < count; i++) {
            int from = at + i * stride;
            int to = targetAt + i * targetStride;
            FloatVector d0 = FloatVector.fromArray(SPECIES, source, from);
            FloatVector d1 = FloatVector.fromArray(SPECIES, source, from + step);
            FloatVector d2 = FloatVector.fromArray(SPECIES, source, from + 2 * step);
            FloatVector d3 = FloatVector.fromArray(SPECIES, source, from + 3 * step);
            FloatVector d4 = FloatVector.fromArray(SPECIES, source, from + 4 * step);
            FloatVector d5 = FloatVector.fromArray(SPECIES, source, from + 5 * step);
            FloatVector evenFar = d2.fma(minusFour, d4);
            FloatVector oddFar = d1.fma(minusFour, d3);
            FloatVector evenNear = d4.sub(d2);
            FloatVector oddNear = d3.sub(d1);
            d2.sub(d0).fma(minusFour, evenNear).intoArray(target, to);
            evenFar.add(oddFar).intoArray(target, to + targetStep);
            evenFar.sub(oddFar).intoArray(target, to + 2 * targetStep);
            oddNear.fma(two, evenNear).intoArray(target, to + 3 * targetStep);
            oddNear.fma(minusTwo, evenNear).intoArray(target, to + 4 * targetStep);
            oddNear.fma(minusFour, d5.sub(d3)).intoArray(target, to + 5 * targetStep);
        }
    }

    /** Turns six products into four outputs, laid out as for {@link #input}. */
    static void output(float[] source, int at, int step, int stride, float[] target, int targetAt, int targetStep, int targetStride, int count) {
        FloatVector two = FloatVector.broadcast(SPECIES, 2f);
        FloatVector four = FloatVector.broadcast(SPECIES, 4f);
        FloatVector eight = FloatVector.broadcast(SPECIES, 8f);
        for (int i = 0; i < count; i++) {
            int from = at + i * stride;
            int to = targetAt + i * targetStride;
            FloatVector m0 = FloatVector.fromArray(SPECIES, source, from);
            FloatVector m1 = FloatVector.fromArray(SPECIES, source, from + step);
            FloatVector m2 = FloatVector.fromArray(SPECIES, source, from + 2 * step);
            FloatVector m3 = FloatVector.fromArray(SPECIES, source, from + 3 * step);
            FloatVector m4 = FloatVector.fromArray(SPECIES, source, from + 4 * step);
            FloatVector m5 = FloatVector.fromArray(SPECIES, source, from + 5 * step);
            FloatVector nearSum = m1.add(m2);
            FloatVector nearDifference = m1.sub(m2);
            FloatVector farSum = m3.add(m4);
            FloatVector farDifference = m3.sub(m4);
            m0.add(nearSum).add(farSum).intoArray(target, to);
            farDifference.fma(two, nearDifference).intoArray(target, to + targetStep);
            farSum.fma(four, nearSum).intoArray(target, to + 2 * targetStep);
            farDifference.fma(eight, nearDifference).add(m5).intoArray(target, to + 3 * targetStep);
        }
    }

    /** {@link #input} over {@code length} contiguous floats, at least a vector. */
    static void inputRun(float[] source, int at, int step, float[] target, int targetAt, int targetStep, int length) {
        input(source, at, step, LANES, target, targetAt, targetStep, LANES, length / LANES);
        if (length % LANES != 0) {
            input(source, at + length - LANES, step, LANES, target, targetAt + length - LANES, targetStep, LANES, 1);
        }
    }
}
