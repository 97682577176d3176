package dev.paddock.kernel;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.tensor.Tensor;

/**
 * The input positions that each output of a pool covers along one axis: from {@link #start} up to {@link #end}.
 */
public final class Cells {
    private static final Cells NONE = new Cells(1, 1);

    static {
        NONE.set(0, 0, 1, 1);
    }

    private final int in;
    private final int[] table;

    private Cells(int in, int out) {
        this.in = in;
        this.table = new int[3 * out];
    }

    /** Depth, height and width, for a {@link NetworkOps.Pool} or {@link NetworkOps.AdaptivePool}. */
    public static Cells[] of(Op pool, Tensor x, Tensor out) {
        Cells[] axes = {NONE, NONE, NONE};
        int rank = x.rank() - 2;
        for (int axis = 0; axis < rank; axis++) {
            int size = x.dim(axis + 1);
            int outputs = out.dim(axis + 1);
            Cells cells = new Cells(size, outputs);
            for (int i = 0; i < outputs; i++) {
                if (pool instanceof NetworkOps.Pool sliding) {
                    int taps = sliding.kernel().get(axis);
                    int pad = sliding.window().padBefore(axis, size, taps);
                    int start = i * sliding.window().stride(axis) - pad;
                    int end = Math.min(start + taps, size + pad);
                    int inside = Math.min(end, size) - Math.max(start, 0);
                    cells.set(i, Math.max(start, 0), Math.min(end, size), sliding.pooling() == Pooling.AVERAGE ? inside : end - start);
                } else {
                    int start = (int) ((long) i * size / outputs);
                    int end = (int) (((i + 1L) * size + outputs - 1) / outputs);
                    cells.set(i, start, end, end - start);
                }
            }
            axes[3 - rank + axis] = cells;
        }
        return axes;
    }

    private void set(int output, int start, int end, int divisor) {
        table[3 * output] = start;
        table[3 * output + 1] = end;
        table[3 * output + 2] = divisor;
    }

    public int in() {
        return in;
    }

    public int out() {
        return table.length / 3;
    }

    public int start(int output) {
        return table[3 * output];
    }

    public int end(int output) {
        return table[3 * output + 1];
    }

    /** This axis's factor of an average's divisor. */
    public int divisor(int output) {
        return table[3 * output + 2];
    }
}
