package dev.paddock.kernel;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.graph.SamplingOps;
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
                    int divisor = sliding.pooling() == Pooling.SUM
                            ? 1
                            : sliding.pooling() == Pooling.AVERAGE ? Math.max(inside, 0) : end - start;
                    cells.set(i, Math.max(start, 0), Math.min(end, size), divisor);
                } else {
                    int start = (int) ((long) i * size / outputs);
                    int end = (int) (((i + 1L) * size + outputs - 1) / outputs);
                    cells.set(
                            i, start, end, ((NetworkOps.AdaptivePool) pool).pooling() == Pooling.SUM ? 1 : end - start);
                }
            }
            axes[3 - rank + axis] = cells;
        }
        return axes;
    }

    /** Depth, height and width. The bounds are computed in float32, as Paddle's are. */
    static Cells[] fractional(SamplingOps.FractionalPool pool, Tensor x, Tensor out, float draw) {
        Cells[] axes = {NONE, NONE, NONE};
        int rank = x.rank() - 2;
        for (int axis = 0; axis < rank; axis++) {
            int size = x.dim(axis + 1);
            int outputs = out.dim(axis + 1);
            int taps = pool.kernel().get(axis);
            float step = (float) (size - taps) / (taps > 0 ? outputs - 1 : outputs);
            int shortest = size / outputs;
            float offset = taps > 0
                    ? draw
                    : draw * Math.min((shortest + 2) / step - 1, (size + 1 - shortest) / step - (outputs - 1));
            int origin = (int) (offset * step);
            Cells cells = new Cells(size, outputs);
            for (int i = 0; i < outputs; i++) {
                int start = (int) ((i + offset) * step) - origin;
                int end = taps > 0 ? start + taps : (int) ((i + 1 + offset) * step) - origin;
                cells.set(i, Math.max(start, 0), Math.min(end, size), 1);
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
