package dev.paddock.kernel;

import dev.paddock.graph.Window;
import java.util.function.IntUnaryOperator;

/** A window's geometry along one spatial axis, for actual sizes. */
public record Sliding(int in, int out, int taps, int stride, int dilation, int pad) {
    private static final Sliding NONE = new Sliding(1, 1, 1, 1, 1, 0);

    /** Depth, height and width, for channels-last shapes of one to three spatial axes. */
    public static Sliding[] of(Window window, int[] in, int[] out, IntUnaryOperator taps) {
        Sliding[] axes = {NONE, NONE, NONE};
        for (int axis = 0; axis < window.rank(); axis++) {
            int kernel = taps.applyAsInt(axis);
            int size = in[axis + 1];
            axes[3 - window.rank() + axis] = new Sliding(
                    size,
                    out[axis + 1],
                    kernel,
                    window.stride(axis),
                    window.dilation(axis),
                    window.padBefore(axis, size, kernel));
        }
        return axes;
    }

    /** The input position that a tap reads for an output, or -1 if that is padding. */
    public int source(int output, int tap) {
        int position = output * stride - pad + tap * dilation;
        return position >= 0 && position < in ? position : -1;
    }

    /** For a transposed convolution: the input position that adds to an output through a tap, or -1 if none does. */
    public int transposedSource(int output, int tap) {
        int spread = output + pad - tap * dilation;
        return spread >= 0 && spread % stride == 0 && spread / stride < in ? spread / stride : -1;
    }
}
