package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

/** Small loops over strided rows, which the vector kernels share. */
final class Rows {
    private Rows() {}

    /** Copies one vector from each of {@code count} rows. */
    static void copy(float[] source, int at, int stride, float[] target, int targetAt, int targetStride, int count) {
        Sweep.COPY.run(source, at, 0, stride, target, targetAt, 0, targetStride, count);
    }

    /** Sets target[k * targetStride + n] to source[n * widthStride + k * depthStride]. */
    static void transpose(
            float[] source,
            int at,
            int widthStride,
            int depthStride,
            float[] target,
            int targetAt,
            int targetStride,
            int width,
            int depth) {
        for (int top = 0; top < depth; top += 32) {
            int bottom = Math.min(depth, top + 32);
            for (int n = 0; n < width; n++) {
                for (int k = top; k < bottom; k++) {
                    target[targetAt + k * targetStride + n] = source[at + n * widthStride + k * depthStride];
                }
            }
        }
    }

    /** Copies {@code count} elements that lie at strides. */
    static void move(float[] source, int at, int stride, float[] target, int targetAt, int targetStride, int count) {
        if (stride == 1 && targetStride == 1) {
            System.arraycopy(source, at, target, targetAt, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            target[targetAt + i * targetStride] = source[at + i * stride];
        }
    }

    /** Adds a run of any length to another. */
    static void add(float[] source, int at, float[] target, int targetAt, int length) {
        int whole = length & -LANES;
        Loop.ADD.run(target, targetAt, source, at, Simd.NONE, 0, 0, 0, target, targetAt, whole);
        for (int i = whole; i < length; i++) {
            target[targetAt + i] += source[at + i];
        }
    }

    /** Adds up {@code count} rows of {@code width}, in order, or takes their largest elements. */
    static void fold(
            boolean max, float[] source, int at, int stride, int count, float[] target, int targetAt, int width) {
        if (width < LANES) {
            for (int column = 0; column < width; column++) {
                float total = source[at + column];
                for (int i = 1; i < count; i++) {
                    total = max
                            ? Math.max(total, source[at + column + i * stride])
                            : total + source[at + column + i * stride];
                }
                target[targetAt + column] = total;
            }
            return;
        }
        for (int column = 0; column < width; column += LANES) {
            int left = Math.min(column, width - LANES);
            (max ? Sweep.MAX : Sweep.SUM).run(source, at + left, 0, stride, target, targetAt + left, 0, 0, count);
        }
    }
}
