package dev.paddock.api;

import java.util.Arrays;
import java.util.Optional;

/**
 * Follows the brackets of a tensor's {@code data}. Ragged or transposed rows can hold the right number of elements, and
 * would then be run in an order that the sender did not mean.
 */
final class Nesting {
    private static final long UNSEEN = -1;

    /** For each depth: the count of elements when its open array began, and how many each of its arrays holds. */
    private long[] starts = new long[0];

    private long[] sizes = new long[0];

    /** For each depth: how many entries its open array has so far, and how many each of its arrays has. */
    private long[] entries = new long[0];

    private long[] lengths = new long[0];
    private int depth;
    private int elementDepth = -1;
    private boolean ragged;
    private boolean uneven;

    void open(long elementsSoFar) {
        countEntry();
        if (depth == starts.length) {
            starts = Arrays.copyOf(starts, depth + 1);
            sizes = Arrays.copyOf(sizes, depth + 1);
            entries = Arrays.copyOf(entries, depth + 1);
            lengths = Arrays.copyOf(lengths, depth + 1);
            sizes[depth] = UNSEEN;
            lengths[depth] = UNSEEN;
        }
        entries[depth] = 0;
        starts[depth++] = elementsSoFar;
    }

    void close(long elementsSoFar) {
        long size = elementsSoFar - starts[--depth];
        ragged |= sizes[depth] != UNSEEN && sizes[depth] != size;
        sizes[depth] = size;
        uneven |= lengths[depth] != UNSEEN && lengths[depth] != entries[depth];
        lengths[depth] = entries[depth];
    }

    void element() {
        countEntry();
        ragged |= elementDepth >= 0 && elementDepth != depth;
        elementDepth = depth;
    }

    private void countEntry() {
        if (depth > 0) {
            entries[depth - 1]++;
        }
    }

    int depth() {
        return depth;
    }

    /** The shape that the brackets spell, if they spell one. */
    Optional<int[]> shape() {
        if (ragged || uneven || (elementDepth >= 0 && elementDepth != lengths.length)) {
            return Optional.empty();
        }
        return Optional.of(Arrays.stream(lengths).mapToInt(Math::toIntExact).toArray());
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
