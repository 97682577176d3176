package dev.paddock.kernel;

import dev.paddock.graph.SortOps;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** Sorting and searching. Every element becomes a long key with the same order, so one algorithm serves all types. */
final class SortKernels {
    private static final int COMPARISON_COST = 32;
    /** A heap beats a whole sort while at most one element in this many is wanted. */
    private static final int HEAP_RATIO = 4;

    /** A strict order of indices. */
    private interface Order {
        boolean precedes(int first, int second);
    }

    private SortKernels() {}

    static void register(Kernels table) {
        table.add(SortOps.TopK.class, SortKernels::topK);
        table.add(SortOps.SortRows.class, (op, call) -> sortRows(call));
        table.add(SortOps.SearchSorted.class, SortKernels::search);
    }

    private static long key(Tensor x, int index) {
        if (x.array() instanceof float[] floats) {
            int bits = Float.floatToIntBits(floats[index]);
            return bits < 0 ? Integer.MIN_VALUE - bits : bits;
        } else if (x.array() instanceof double[] doubles) {
            long bits = Double.doubleToLongBits(doubles[index]);
            return bits < 0 ? Long.MIN_VALUE - bits : bits;
        }
        return x.getLong(index);
    }

    private static void topK(SortOps.TopK op, Call call) {
        Tensor x = ReduceKernels.toEnd(call, call.input(0), List.of(op.axis()));
        int length = x.dim(-1);
        int k = (int) call.input(1).getLong(0);
        int[] shape = x.shape();
        shape[shape.length - 1] = k;
        Tensor out = call.blank(DType.INT64, shape);
        long[] keys = call.blank(DType.INT64, x.size()).longs();
        long flip = op.largest() ? -1 : 0;
        call.parallel(out.size() / k, (long) length * COMPARISON_COST, (from, to) -> {
            for (int row = from; row < to; row++) {
                int first = row * length;
                boolean narrow = true;
                for (int i = first; i < first + length; i++) {
                    keys[i] = key(x, i) ^ flip;
                    narrow &= keys[i] == (int) keys[i];
                }
                if (narrow && k > length / HEAP_RATIO) {
                    sortPacked(keys, first, length, out.longs(), row * k, k);
                } else {
                    Order order = (a, b) ->
                            keys[first + a] < keys[first + b] || (keys[first + a] == keys[first + b] && a < b);
                    select(call, order, length, out.longs(), row * k, k);
                }
            }
        });
        call.setOutput(0, ReduceKernels.fromEnd(call, out, op.axis()));
    }

    /** Keys of 32 bits leave room for their index, which breaks ties. */
    private static void sortPacked(long[] keys, int first, int length, long[] out, int at, int count) {
        for (int i = 0; i < length; i++) {
            keys[first + i] = (keys[first + i] << Integer.SIZE) | i;
        }
        Arrays.sort(keys, first, first + length);
        for (int i = 0; i < count; i++) {
            out[at + i] = (int) keys[first + i];
        }
    }

    /** Writes the first {@code count} of {@code length} indices, in order. Until then they are a heap with the last on top. */
    private static void select(Call call, Order order, int length, long[] heap, int at, int count) {
        for (int i = 0; i < count; i++) {
            heap[at + i] = i;
        }
        for (int i = count / 2 - 1; i >= 0; i--) {
            sink(order, heap, at, count, i, (int) heap[at + i]);
        }
        for (int i = count; i < length; i++) {
            if (order.precedes(i, (int) heap[at])) {
                sink(order, heap, at, count, 0, i);
            }
        }
        for (int size = count - 1; size > 0; size--) {
            int displaced = (int) heap[at + size];
            heap[at + size] = heap[at];
            sink(order, heap, at, size, 0, displaced);
            if (size % (1 << 16) == 0) {
                call.host().checkDeadline();
            }
        }
    }

    private static void sink(Order order, long[] heap, int at, int size, int start, int index) {
        int hole = start;
        while (hole < size / 2) {
            int child = 2 * hole + 1;
            if (child + 1 < size && order.precedes((int) heap[at + child], (int) heap[at + child + 1])) {
                child++;
            }
            if (!order.precedes(index, (int) heap[at + child])) {
                break;
            }
            heap[at + hole] = heap[at + child];
            hole = child;
        }
        heap[at + hole] = index;
    }

    private static void sortRows(Call call) {
        Tensor x = call.input(0);
        int width = x.dim(1);
        Order order = (a, b) -> {
            int comparison = 0;
            for (int i = 0; i < width && comparison == 0; i++) {
                comparison = Long.compare(key(x, a * width + i), key(x, b * width + i));
            }
            return comparison < 0 || (comparison == 0 && a < b);
        };
        select(call, order, x.dim(0), call.blankOutput().longs(), 0, x.dim(0));
    }

    private static void search(SortOps.SearchSorted op, Call call) {
        Tensor sorted = call.input(0);
        Tensor values = call.input(1);
        long[] out = call.blankOutput().longs();
        int length = sorted.dim(-1);
        int perRow = sorted.rank() == 1 ? values.size() : values.dim(-1);
        call.parallel(values.size(), COMPARISON_COST, (from, to) -> {
            for (int i = from; i < to; i++) {
                long wanted = key(values, i);
                int first = i / perRow * length;
                int low = 0;
                int high = length;
                while (low < high) {
                    int middle = (low + high) >>> 1;
                    long found = key(sorted, first + middle);
                    if (found < wanted || (op.right() && found == wanted)) {
                        low = middle + 1;
                    } else {
                        high = middle;
                    }
                }
                out[i] = low;
            }
        });
    }
}
