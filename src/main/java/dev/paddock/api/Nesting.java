package dev.paddock.api;

import java.util.Arrays;

/**
 * Follows the brackets of a tensor's {@code data}. Ragged or transposed rows can hold the right number of elements, and
 * would then be run in an order that the sender did not mean.
 */
final class Nesting {
    private static final long UNSEEN = -1;

    /** For each depth: the count of elements when its open array began, and how many each of its arrays holds. */
    private long[] starts = new long[0];

    private long[] sizes = new long[0];
    private int depth;
    private int elementDepth = -1;
    private boolean ragged;

    void open(long elementsSoFar) {
        if (depth == starts.length) {
            starts = Arrays.copyOf(starts, depth + 1);
            sizes = Arrays.copyOf(sizes, depth + 1);
            sizes[depth] = UNSEEN;
        }
        starts[depth++] = elementsSoFar;
    }

    void close(long elementsSoFar) {
        long size = elementsSoFar - starts[--depth];
        ragged |= sizes[depth] != UNSEEN && sizes[depth] != size;
        sizes[depth] = size;
    }

    void element() {
        ragged |= elementDepth >= 0 && elementDepth != depth;
        elementDepth = depth;
    }

    boolean isComplete() {
        return depth == 0;
    }

    /** Whether every array holds whole trailing axes: {@code [1][784]} fits [1, 28, 28], and {@code [3][2]} not [2, 3]. */
    boolean fits(int[] shape, int count) {
        if (count == 0) {
            return true;
        }
        for (long size : sizes) {
            long trailing = 1;
            for (int axis = shape.length - 1; axis >= 0 && trailing < size; axis--) {
                trailing *= shape[axis];
            }
            if (trailing != size) {
                return false;
            }
        }
        return !ragged;
    }
}
