package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/**
 * How the right side of a matrix product is packed: in panels a few vectors wide, each contiguous over the depth. The last
 * vector of a ragged width overlaps the one before it, so that it too can be stored whole.
 */
final class Panels {
    /** A panel's slice of this depth stays in the second cache while rows pass over it. */
    private static final int DEPTH_BLOCK = 1024;

    private static final float[] NO_BIAS = new float[Tiling.WIDEST * LANES];

    final int depth;
    final int width;
    final int count;
    /** How much of the depth is summed at a time. */
    final int slice;

    /** The height of the usual tile. */
    final int rowUnit;

    private final int vectors;

    /** Slices of an even depth are faster. */
    Panels(int depth, int width) {
        this(depth, width, 2 - depth % 2);
    }

    /** The depth is cut only at multiples of {@code unit}. */
    Panels(int depth, int width, int unit) {
        this(depth, width, unit, Simd.ceilDiv(depth, DEPTH_BLOCK));
    }

    /** For a left side that comes a slice at a time. */
    static Panels inSlices(int slices, int slice, int width) {
        return new Panels(slices * slice, width, slice, slices);
    }

    private Panels(int depth, int width, int unit, int slices) {
        this.slice = Simd.ceilDiv(depth / unit, Math.max(1, slices)) * unit;
        this.depth = depth;
        this.width = width;
        this.vectors = Simd.ceilDiv(width, LANES);
        this.count = Simd.ceilDiv(vectors, Tiling.WIDEST);
        this.rowUnit = Tiling.usualHeight(Simd.ceilDiv(vectors, Math.max(1, count)), slice);
    }

    /** Floats in the packed matrix. */
    int size() {
        return Tensor.sizeOf(depth, vectors, LANES);
    }

    /** Narrower panels come first, so that an overlapping vector is in the same panel as the one that it overlaps. */
    private int firstVector(int panel) {
        return panel * (vectors / count) + Math.max(0, panel - (count - vectors % count));
    }

    int firstColumn(int panel) {
        return panel == count ? width : firstVector(panel) * LANES;
    }

    /** Packs one panel from a matrix whose element (k, n) is at {@code at + k * depthStride + n * widthStride}. */
    void pack(int panel, float[] source, int at, int depthStride, int widthStride, float[] packed, int packedAt) {
        int first = firstVector(panel);
        int row = (firstVector(panel + 1) - first) * LANES;
        int columns = Math.min(LANES, width);
        int target = packedAt + first * LANES * depth;
        if (width < LANES) {
            Arrays.fill(packed, target, target + depth * LANES, 0);
        }
        for (int v = 0; v < row / LANES; v++) {
            int from = at + Simd.vectorStart(first + v, width) * widthStride;
            if (widthStride == 1 && columns == LANES) {
                Rows.copy(source, from, depthStride, packed, target + v * LANES, row, depth);
            } else {
                Rows.transpose(source, from, widthStride, depthStride, packed, target + v * LANES, row, columns, depth);
            }
        }
    }

    /** Packs a matrix as the one with this number. */
    void packAll(float[] source, int at, int depthStride, int widthStride, Packed packed, int matrix) {
        for (int panel = 0; panel < count; panel++) {
            pack(panel, source, at, depthStride, widthStride, packed.array(), packed.at() + matrix * size());
        }
    }

    /**
     * Computes one panel's columns of c = bias + a · b. Each sum has one order, however the work is divided. A
     * width below one vector writes past each row, so it needs a {@code c} with room.
     */
    void multiply(
            int panel,
            float[] a,
            int aAt,
            int aStride,
            int rows,
            Packed b,
            int bAt,
            float[] bias,
            int biasAt,
            float[] c,
            int cAt,
            int cStride) {
        for (int k = 0; k < depth; k += slice) {
            multiplySlice(panel, k, a, aAt + k, aStride, rows, b, bAt, bias, biasAt, c, cAt, cStride);
        }
    }

    /** The part of {@link #multiply} for the slice of the depth from {@code k} on, which is where {@code aAt} points. */
    void multiplySlice(
            int panel,
            int k,
            float[] a,
            int aAt,
            int aStride,
            int rows,
            Packed b,
            int bAt,
            float[] bias,
            int biasAt,
            float[] c,
            int cAt,
            int cStride) {
        int left = firstColumn(panel);
        int columns = firstColumn(panel + 1) - left;
        int weights = bAt + sliceStart(panel, k);
        int next = bAt + nextSliceStart(panel, k);
        int length = Math.min(slice, depth - k);
        if (k == 0) {
            Tiling.run(
                    a,
                    aAt,
                    aStride,
                    rows,
                    b,
                    weights,
                    next,
                    length,
                    bias,
                    biasAt + left,
                    c,
                    cAt + left,
                    cStride,
                    columns);
            return;
        }
        float[] part = Scratch.get().floats(Scratch.Use.PARTIAL_SUMS, (long) rows * columns);
        Tiling.run(a, aAt, aStride, rows, b, weights, next, length, NO_BIAS, 0, part, 0, columns, columns);
        int together = columns == cStride ? rows : 1;
        for (int row = 0; row < rows; row += together) {
            Rows.add(part, row * columns, c, cAt + left + row * cStride, together * columns);
        }
    }

    /** Callers mostly go through the panels of one slice, then the next slice, then the next matrix. */
    private int nextSliceStart(int panel, int k) {
        if (panel + 1 < count) {
            return sliceStart(panel + 1, k);
        }
        return k + slice < depth ? sliceStart(0, k + slice) : size();
    }

    private int sliceStart(int panel, int k) {
        return firstColumn(panel) * depth + k * (firstVector(panel + 1) - firstVector(panel)) * LANES;
    }
}
