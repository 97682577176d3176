package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the right side of a matrix product is packed: in panels a few vectors wide, each contiguous over the depth. The last
 * vector of a ragged width overlaps the one before it, so that it too can be stored whole.
 */
final class Panels {
    private static final boolean MANY_REGISTERS = VectorSupport.hasManyRegisters();
    private static final int WIDEST = MANY_REGISTERS ? 4 : 3;
    /** A panel's slice of this depth stays in the second cache while rows pass over it. */
    private static final int DEPTH_BLOCK = 1024;

    private static final float[] NO_BIAS = new float[WIDEST * LANES];

    final int depth;
    final int width;
    final int count;
    /** How much of the depth is summed at a time. */
    final int slice;

    /** The height of the usual tile. */
    final int rowUnit;

    private final int vectors;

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
        this.count = Simd.ceilDiv(vectors, WIDEST);
        int widest = Simd.ceilDiv(vectors, Math.max(1, count));
        Band band = band(widest, slice);
        this.rowUnit = band == null ? tile(widest, Integer.MAX_VALUE).rows : band.rows;
    }

    /** The tiles that this machine uses. */
    static List<Tile> tiles() {
        return MANY_REGISTERS
                ? List.of(
                        Tile.T5X4, Tile.T4X4, Tile.T3X4, Tile.T1X4, Tile.T5X3, Tile.T1X3, Tile.T8X2, Tile.T5X2,
                        Tile.T1X2, Tile.T8X1)
                : List.of(Tile.T3X3, Tile.T1X3, Tile.T5X2, Tile.T1X2, Tile.T8X1);
    }

    /** The bands that this machine uses. */
    static List<Band> bands() {
        return MANY_REGISTERS ? List.of() : List.of(Band.values());
    }

    private static @Nullable Band band(int vectors, int depth) {
        if (MANY_REGISTERS || vectors < 2 || depth % 2 != 0) {
            return null;
        }
        return vectors == 3 ? Band.B4X3 : Band.B6X2;
    }

    /** The next tile, when {@code rows} are left. The last few are shared out, since a flat tile is slow. */
    private static Tile tile(int vectors, int rows) {
        return switch (vectors) {
            case 4 ->
                switch (rows) {
                    case 1 -> Tile.T1X4;
                    case 2, 3, 6 -> Tile.T3X4;
                    case 4, 7 -> Tile.T4X4;
                    default -> Tile.T5X4;
                };
            case 3 -> rows == 1 ? Tile.T1X3 : MANY_REGISTERS ? Tile.T5X3 : Tile.T3X3;
            case 2 ->
                rows == 1 ? Tile.T1X2 : MANY_REGISTERS && rows > 5 && rows != 9 && rows != 10 ? Tile.T8X2 : Tile.T5X2;
            default -> Tile.T8X1;
        };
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

    void packAll(float[] source, int at, int depthStride, int widthStride, float[] packed, int packedAt) {
        for (int panel = 0; panel < count; panel++) {
            pack(panel, source, at, depthStride, widthStride, packed, packedAt);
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
            float[] b,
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
            float[] b,
            int bAt,
            float[] bias,
            int biasAt,
            float[] c,
            int cAt,
            int cStride) {
        int left = firstColumn(panel);
        int columns = firstColumn(panel + 1) - left;
        int weights = bAt + left * depth + k * Simd.roundUp(columns);
        int length = Math.min(slice, depth - k);
        if (k == 0) {
            runTiles(a, aAt, aStride, rows, b, weights, length, bias, biasAt + left, c, cAt + left, cStride, columns);
            return;
        }
        float[] part = Scratch.get().floats(Scratch.Use.PARTIAL_SUMS, (long) rows * columns);
        runTiles(a, aAt, aStride, rows, b, weights, length, NO_BIAS, 0, part, 0, columns, columns);
        int together = columns == cStride ? rows : 1;
        for (int row = 0; row < rows; row += together) {
            Rows.add(part, row * columns, c, cAt + left + row * cStride, together * columns);
        }
    }

    private static void runTiles(
            float[] a,
            int aAt,
            int aStride,
            int rows,
            float[] b,
            int bAt,
            int depth,
            float[] bias,
            int biasAt,
            float[] c,
            int cAt,
            int cStride,
            int columns) {
        int vectors = Simd.roundUp(columns) / LANES;
        int last = Math.max(0, columns - LANES);
        Band band = band(vectors, depth);
        int row = band == null ? 0 : rows - rows % band.rows;
        if (band != null && row > 0) {
            band.run(a, aAt, aStride, row, b, bAt, depth, bias, biasAt, c, cAt, cStride, last);
        }
        while (row < rows) {
            Tile tile = tile(vectors, rows - row);
            int height = Math.min(tile.rows, rows - row);
            tile.run(
                    a,
                    aAt + row * aStride,
                    aStride,
                    height,
                    b,
                    bAt,
                    depth,
                    bias,
                    biasAt,
                    c,
                    cAt + row * cStride,
                    cStride,
                    last);
            row += height;
        }
    }
}
