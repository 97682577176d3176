package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.Node;
import dev.paddock.kernel.Host;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Multiplies rows by a packed matrix, a block of rows at a time, and finishes each block while it is in the cache. */
final class Gemm {
    private static final int SMALL_BLOCK = 6 * 1024;
    private static final int LARGE_BLOCK = 128 * 1024;
    /** So few rows make too few blocks for the threads, so they are made ahead and shared. */
    private static final int MOST_SHARED_ROWS = 256;

    /** So many rows repay reading all the weights again, up to {@link #MOST_REREAD} floats of them. */
    private static final int TALL_BLOCK = 32;

    private static final int MOST_REREAD = 512 * 1024;

    /** Left-hand rows that must be made, such as the patches of a convolution. */
    interface Source {
        /** How many floats {@link #gather} may spoil after each row. */
        int slack();

        /** Writes the elements from {@code k} on, {@code length} of them, of {@code count} rows, with slack between. */
        void gather(int group, int firstRow, int count, int k, int length, float[] target, int at);

        /** Whether the groups are so many and so narrow that {@link #gatherGroups} is faster. */
        boolean hasNarrowGroups();

        /** Writes {@code count} whole rows, with the groups side by side. */
        void gatherGroups(int firstRow, int count, float[] target);
    }

    final Panels panels;
    private final int groups;
    private final Slabs.Weights weights;
    private final float[] bias;

    /** Each of the {@code groups} has its own packed matrix, its own rows, and its own columns of the output. */
    Gemm(Panels panels, int groups, Slabs.Weights weights, float[] bias) {
        this.panels = panels;
        this.groups = groups;
        this.weights = weights;
        this.bias = bias;
    }

    /** A node's bias, or zeros, with room to read a vector anywhere. */
    static float[] bias(Node node, int inputs, int channels) {
        return inputs > 2
                ? Arrays.copyOf(node.input(2).constant().floats(), channels + LANES)
                : new float[channels + LANES];
    }

    /** Vector operations for a product, in the scheduler's unit of scalar ones. */
    static long cost(long rows, long depth, long width) {
        return rows * (depth + 16) * Simd.roundUp((int) width) / LANES / 2;
    }

    /** The rows lie in {@code a}, {@code stride} apart, with the groups side by side. */
    void run(Host host, float[] a, int stride, int rows, float[] out, Epilogue epilogue) {
        run(host, a, stride, null, rows, out, epilogue);
    }

    void run(Host host, Source source, int rows, float[] out, Epilogue epilogue) {
        int stride = panels.depth + source.slack();
        if (isCached() || groups > 1 || rows > MOST_SHARED_ROWS) {
            run(host, Simd.NONE, stride, source, rows, out, epilogue);
            return;
        }
        float[] shared = (float[]) host.take(float.class, Tensor.sizeOf(rows, stride));
        host.parallel(
                rows,
                stride / 8,
                (from, to) -> source.gather(0, from, to - from, 0, panels.depth, shared, from * stride));
        run(host, shared, stride, null, rows, out, epilogue);
    }

    boolean isCached() {
        return (long) groups * panels.size() <= Tiling.CACHED_WEIGHTS;
    }

    /**
     * Small weights meet small blocks of rows, whose output stays in the first cache. Large weights come from memory, so
     * they meet as many rows as the second cache holds. Threads divide the rows if there are plenty, since the next kernel
     * then finds them in the same cache, and otherwise the panels.
     */
    private void run(
            Host host, float[] a, int stride, @Nullable Source source, int rows, float[] out, Epilogue epilogue) {
        int width = panels.width * groups;
        int unit = panels.rowUnit;
        int most = blockHeight(source);
        // An even number of blocks keeps two threads busy to the end.
        int blocks = rows <= most ? 1 : Simd.ceilDiv(rows, 2 * most) * 2;
        int threads = host.threads();
        boolean split = groups == 1 && source == null && (!isCached() || blocks < 4);
        if (split && threads > 1) {
            if (rows >= 2 * threads * TALL_BLOCK && weights.size() <= MOST_REREAD) {
                blocks = Simd.ceilDiv(Math.max(blocks, 2 * threads), threads) * threads;
                split = false;
            } else if (blocks * panels.count < threads) {
                blocks = Simd.ceilDiv(threads, panels.count);
            }
        }
        int height = Simd.ceilDiv(Simd.ceilDiv(rows, blocks), unit) * unit;
        int parts = split ? panels.count : 1;
        host.parallel(
                Simd.ceilDiv(rows, height) * parts,
                cost(Math.min(rows, height) + 2, panels.depth, width) / parts,
                (from, to) -> {
                    Scratch scratch = Scratch.get();
                    int task = from;
                    while (task < to) {
                        int row = task / parts * height;
                        int first = task % parts;
                        int end = Math.min(parts, first + to - task);
                        block(
                                scratch,
                                a,
                                row * stride,
                                stride,
                                source,
                                row,
                                Math.min(height, rows - row),
                                first,
                                parts > 1 ? end : panels.count,
                                out,
                                row * width,
                                epilogue);
                        task += end - first;
                    }
                });
    }

    private int blockHeight(@Nullable Source source) {
        if (source != null && source.hasNarrowGroups()) {
            return 3 * panels.rowUnit;
        }
        int fitting = isCached()
                ? SMALL_BLOCK / Math.max(panels.width * groups, source != null ? panels.depth : 1)
                : LARGE_BLOCK / panels.slice;
        return Math.max(isCached() ? 20 : 100, Math.min(fitting, 280)) / panels.rowUnit * panels.rowUnit;
    }

    /**
     * Computes the rows from {@code first} on, on this thread, into {@code out} at {@code outAt}. They are read from
     * {@code a} at {@code aAt}, if there is no source.
     */
    void runRows(
            Scratch scratch,
            float[] a,
            int aAt,
            @Nullable Source source,
            int first,
            int rows,
            float[] out,
            int outAt,
            Epilogue epilogue) {
        int stride = groups * panels.depth;
        int height = blockHeight(source);
        for (int row = 0; row < rows; row += height) {
            block(
                    scratch,
                    a,
                    aAt + row * stride,
                    stride,
                    source,
                    first + row,
                    Math.min(height, rows - row),
                    0,
                    panels.count,
                    out,
                    outAt + row * panels.width * groups,
                    epilogue);
        }
    }

    long weightCount() {
        return weights.size();
    }

    private void block(
            Scratch scratch,
            float[] a,
            int aAt,
            int stride,
            @Nullable Source source,
            int row,
            int rows,
            int firstPanel,
            int endPanel,
            float[] out,
            int outAt,
            Epilogue epilogue) {
        if (source != null && source.hasNarrowGroups()) {
            float[] whole = scratch.floats(Scratch.Use.INPUT, (long) rows * groups * panels.depth);
            source.gatherGroups(row, rows, whole);
            block(
                    scratch,
                    whole,
                    0,
                    groups * panels.depth,
                    null,
                    row,
                    rows,
                    firstPanel,
                    endPanel,
                    out,
                    outAt,
                    epilogue);
            return;
        }
        int width = panels.width * groups;
        boolean narrow = width < LANES;
        float[] c = narrow ? scratch.floats(Scratch.Use.OUTPUT, (long) rows * width) : out;
        int cAt = narrow ? 0 : outAt;
        float[] left =
                source == null ? a : scratch.floats(Scratch.Use.INPUT, (long) rows * (panels.slice + source.slack()));
        for (int group = 0; group < groups; group++) {
            int column = group * panels.width;
            for (int k = 0; k < panels.depth; k += panels.slice) {
                int length = Math.min(panels.slice, panels.depth - k);
                if (source != null) {
                    source.gather(group, row, rows, k, length, left, 0);
                }
                int leftAt = source == null ? aAt + group * panels.depth + k : 0;
                int leftStride = source == null ? stride : length + source.slack();
                for (int panel = firstPanel; panel < endPanel; panel++) {
                    panels.multiplySlice(
                            panel,
                            k,
                            left,
                            leftAt,
                            leftStride,
                            rows,
                            weights.packed(),
                            group * panels.size(),
                            bias,
                            column,
                            c,
                            cAt + column,
                            width);
                }
            }
        }
        if (endPanel - firstPanel == panels.count) {
            epilogue.finish(scratch, c, cAt, out, outAt, row * width, rows * width);
            return;
        }
        int column = panels.firstColumn(firstPanel);
        int columns = panels.firstColumn(endPanel) - column;
        for (int at = cAt + column; at < cAt + rows * width; at += width) {
            epilogue.finish(scratch, out, at, out, at, columns);
        }
    }
}
