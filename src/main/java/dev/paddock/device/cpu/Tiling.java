package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Covers the rows of one panel's product with the {@link Band}s and {@link Tile}s that suit this processor's registers. All
 * of them add in the same order, so a row's answer does not depend on which one it falls to.
 */
final class Tiling {
    private static final boolean MANY_REGISTERS = VectorSupport.hasManyRegisters();

    /** The most vectors across a panel. */
    static final int WIDEST = MANY_REGISTERS ? 4 : 3;

    /** Weights up to this many floats stay in the second cache. */
    static final int CACHED_WEIGHTS = 128 * 1024;

    /** Reading ahead slows a band, so it is done in as few rows as leave the memory time to follow: floats for each pass. */
    private static final int USUAL_PACE = 4;

    private static final int CACHE_LINE = 16;

    private Tiling() {}

    /** The tiles that this machine uses. */
    static List<Tile> tiles() {
        return MANY_REGISTERS
                ? List.of(
                        Tile.T5X4, Tile.T4X4, Tile.T3X4, Tile.T1X4, Tile.T5X3, Tile.T3X3, Tile.T1X3, Tile.T8X2,
                        Tile.T5X2, Tile.T1X2, Tile.T8X1)
                : List.of(Tile.T3X3, Tile.T1X3, Tile.T5X2, Tile.T1X2, Tile.T8X1);
    }

    /** The bands that this machine uses. */
    static List<Band> bands() {
        return MANY_REGISTERS
                ? List.of(Band.B6X4, Band.B6X3)
                : List.of(Band.B4X3, Band.B4X3_AHEAD, Band.B6X2, Band.B6X2_AHEAD);
    }

    static int usualHeight(int vectors, int depth) {
        Band band = band(vectors, depth, false);
        return band == null ? tile(vectors, Integer.MAX_VALUE).rows : band.rows;
    }

    private static @Nullable Band band(int vectors, int depth, boolean readsAhead) {
        if (MANY_REGISTERS) {
            return vectors == 4 ? Band.B6X4 : vectors == 3 ? Band.B6X3 : null;
        } else if (vectors < 2 || depth < 2 || depth % 2 != 0) {
            return null;
        } else if (vectors == 3) {
            return readsAhead ? Band.B4X3_AHEAD : Band.B4X3;
        }
        return readsAhead ? Band.B6X2_AHEAD : Band.B6X2;
    }

    /** A row or two over would make a flat tile, so they are shared out with the band's last. */
    private static int tilesOf(Band band, int rows) {
        int over = rows % band.rows;
        return rows / band.rows - (band == Band.B6X4 && (over == 1 || over == 2) ? 1 : 0);
    }

    /** The next tile, when {@code rows} are left. The last few are shared out, since a flat tile is slow. */
    private static Tile tile(int vectors, int rows) {
        return switch (vectors) {
            case 4 ->
                switch (rows) {
                    case 1 -> Tile.T1X4;
                    case 2, 3 -> Tile.T3X4;
                    case 4, 7 -> Tile.T4X4;
                    default -> Tile.T5X4;
                };
            case 3 -> rows == 1 ? Tile.T1X3 : MANY_REGISTERS && rows > 3 ? Tile.T5X3 : Tile.T3X3;
            case 2 ->
                rows == 1 ? Tile.T1X2 : MANY_REGISTERS && rows > 5 && rows != 9 && rows != 10 ? Tile.T8X2 : Tile.T5X2;
            default -> Tile.T8X1;
        };
    }

    /** Computes c = bias + a · b for the panel at {@code panelAt}. The one at {@code next} is likely to be wanted after it. */
    static void run(
            float[] a,
            int aAt,
            int aStride,
            int rows,
            Packed packed,
            int panelAt,
            int next,
            int depth,
            float[] bias,
            int biasAt,
            float[] c,
            int cAt,
            int cStride,
            int columns) {
        int vectors = Simd.roundUp(columns) / LANES;
        int last = Math.max(0, columns - LANES);
        float[] b = packed.array();
        int bAt = packed.at() + panelAt;
        // Processors with wide vectors fetch ahead well enough by themselves.
        boolean fromMemory = !MANY_REGISTERS && packed.size() > CACHED_WEIGHTS;
        int wanted = fromMemory ? Math.min(depth * vectors * LANES, packed.size() - next) : 0;
        int row = 0;
        while (row < rows) {
            int from = aAt + row * aStride;
            int to = cAt + row * cStride;
            boolean readsAhead = row == 0 && wanted > 0 && wanted >= depth / 2 * USUAL_PACE;
            Band band = band(vectors, depth, readsAhead);
            int tiles = band == null ? 0 : tilesOf(band, rows - row);
            if (band != null && tiles > 0) {
                int pace = 0;
                if (readsAhead) {
                    tiles = Math.min(tiles, wanted / (depth / 2 * USUAL_PACE));
                    pace = Math.min(wanted / (depth / 2 * tiles), CACHE_LINE);
                }
                band.run(
                        a,
                        from,
                        aStride,
                        tiles * band.rows,
                        b,
                        bAt,
                        depth,
                        bias,
                        biasAt,
                        c,
                        to,
                        cStride,
                        last,
                        packed.at() + next,
                        pace);
                row += tiles * band.rows;
            } else {
                Tile tile = tile(vectors, rows - row);
                int height = Math.min(tile.rows, rows - row);
                tile.run(a, from, aStride, height, b, bAt, depth, bias, biasAt, c, to, cStride, last);
                row += height;
            }
        }
    }
}
