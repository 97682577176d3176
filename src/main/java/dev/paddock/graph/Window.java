package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a kernel slides over spatial axes; each list has an entry per axis.
 *
 * @param same whether to pad so that the output is the input over the stride, rounded up, with the odd unit at the end
 */
public record Window(
        List<Integer> strides, List<Integer> dilations, List<Integer> before, List<Integer> after, boolean same) {
    private static final int LIMIT = 1 << 20;

    public Window {
        int rank = strides.size();
        require(
                dilations.size() == rank && before.size() == rank && after.size() == rank,
                "strides %s, dilations %s and paddings %s differ in length",
                strides,
                dilations,
                before);
        require(
                Stream.concat(strides.stream(), dilations.stream()).allMatch(step -> step > 0 && step <= LIMIT),
                "strides %s and dilations %s must be from 1 to %s",
                strides,
                dilations,
                LIMIT);
        require(
                Stream.concat(before.stream(), after.stream()).allMatch(pad -> pad >= -LIMIT && pad <= LIMIT),
                "paddings %s and %s are too large",
                before,
                after);
    }

    /** Stride 1 and no padding. */
    public static Window plain(int rank) {
        List<Integer> ones = Collections.nCopies(rank, 1);
        List<Integer> zeros = Collections.nCopies(rank, 0);
        return new Window(ones, ones, zeros, zeros, false);
    }

    public int rank() {
        return strides.size();
    }

    public int stride(int axis) {
        return strides.get(axis);
    }

    public int dilation(int axis) {
        return dilations.get(axis);
    }

    /** How many input positions the kernel spans. */
    public long span(int axis, long kernel) {
        return (kernel - 1) * dilation(axis) + 1;
    }

    public int padBefore(int axis, long size, long kernel) {
        return same ? samePadding(axis, size, kernel) / 2 : before.get(axis);
    }

    public int padAfter(int axis, long size, long kernel) {
        return same ? (samePadding(axis, size, kernel) + 1) / 2 : after.get(axis);
    }

    private int samePadding(int axis, long size, long kernel) {
        long outputs = (size + stride(axis) - 1) / stride(axis);
        return (int) Math.max(0, (outputs - 1) * stride(axis) + span(axis, kernel) - size);
    }

    /** As in Paddle, the division cuts toward zero, so a window slightly larger than the input still gives one output. */
    Dim outputSize(int axis, Dim size, Dim kernel, boolean ceil) {
        if (!kernel.isKnown()) {
            return Dim.unknown();
        }
        long taps = kernel.value();
        require(taps > 0, "the window is empty");
        if (stride(axis) == 1 && (same || (long) before.get(axis) + after.get(axis) == span(axis, taps) - 1)) {
            return size;
        }
        return size.map(in -> {
            long room = in + padBefore(axis, in, taps) + padAfter(axis, in, taps) - span(axis, taps);
            long outputs = (room + (ceil ? stride(axis) - 1 : 0)) / stride(axis) + 1;
            require(outputs > 0 || in == 0, "a window of %s does not fit an input size of %s", span(axis, taps), in);
            return in == 0 ? 0 : outputs;
        });
    }
}
