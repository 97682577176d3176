package dev.paddock.device.cpu;

import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/**
 * An operand as it broadcasts over a flat output. Each {@code span} of the output repeats one run of {@code period}
 * elements: a bias has the period of its channels, and a value for each row has a period of 1.
 */
final class Spread implements Epilogue.Operand {
    final float[] values;
    final int period;
    final int span;
    private final Tensor operand;
    private final int[] out;
    /** The output's axes before this one say which run a span repeats. */
    private final int outerAxes;

    private final boolean dense;

    Spread(Tensor operand, int[] out) {
        this.operand = operand;
        this.out = out;
        this.values = operand.floats();
        int axis = out.length;
        int size = 1;
        while (axis > 0 && operandSize(axis - 1) == out[axis - 1]) {
            size *= out[--axis];
        }
        period = size;
        while (axis > 0 && operandSize(axis - 1) == 1) {
            size *= out[--axis];
        }
        span = size;
        outerAxes = axis;
        dense = period == Tensor.sizeOf(out);
    }

    private int operandSize(int outputAxis) {
        int axis = outputAxis - (out.length - operand.rank());
        return axis < 0 ? 1 : operand.dim(axis);
    }

    boolean isDense() {
        return dense;
    }

    /** Where the run starts that output element {@code index} repeats. */
    int runStart(int index) {
        int rest = index / span;
        int start = 0;
        int stride = period;
        for (int axis = outerAxes - 1; axis >= 0 && rest > 0; axis--) {
            int size = operandSize(axis);
            start += size == 1 ? 0 : rest % size * stride;
            stride *= size;
            rest /= out[axis];
        }
        return start;
    }

    /** Writes the values for {@code count} outputs from {@code index} on. */
    void expand(int index, int count, float[] target) {
        int done = 0;
        while (done < count) {
            int at = index + done;
            int start = runStart(at);
            int end = done + Math.min(count - done, span - at % span);
            if (period == 1) {
                Arrays.fill(target, done, end, values[start]);
                done = end;
            }
            for (int phase = at % period; done < end; phase = 0) {
                int length = Math.min(period - phase, end - done);
                System.arraycopy(values, start + phase, target, done, length);
                done += length;
            }
        }
    }
}
