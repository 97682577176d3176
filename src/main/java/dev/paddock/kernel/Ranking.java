package dev.paddock.kernel;

import java.util.stream.IntStream;

/** Orders candidates by their scores. */
final class Ranking {
    private Ranking() {}

    /** The best {@code limit} candidates, or all if it is negative, best first. Equal ones keep their order, and NaN is last. */
    static int[] best(double[] scores, int[] candidates, int limit) {
        int count = limit < 0 ? candidates.length : Math.min(limit, candidates.length);
        // A heap of positions among the candidates, with the worst of those kept at its root.
        int[] heap = IntStream.range(0, count).toArray();
        for (int parent = count / 2 - 1; parent >= 0; parent--) {
            sink(scores, candidates, heap, parent, count);
        }
        for (int next = count; next < candidates.length && count > 0; next++) {
            if (isWorse(scores, candidates, heap[0], next)) {
                heap[0] = next;
                sink(scores, candidates, heap, 0, count);
            }
        }
        int[] best = new int[count];
        for (int left = count - 1; left >= 0; left--) {
            best[left] = candidates[heap[0]];
            heap[0] = heap[left];
            sink(scores, candidates, heap, 0, left);
        }
        return best;
    }

    /** The numbers from {@code to - 1} down to {@code from}. */
    static int[] descending(int from, int to) {
        return IntStream.range(0, to - from).map(i -> to - 1 - i).toArray();
    }

    private static void sink(double[] scores, int[] candidates, int[] heap, int start, int size) {
        int parent = start;
        while (parent < size / 2) {
            int child = 2 * parent + 1;
            if (child + 1 < size && isWorse(scores, candidates, heap[child + 1], heap[child])) {
                child++;
            }
            if (!isWorse(scores, candidates, heap[child], heap[parent])) {
                return;
            }
            int sunk = heap[parent];
            heap[parent] = heap[child];
            heap[child] = sunk;
            parent = child;
        }
    }

    private static boolean isWorse(double[] scores, int[] candidates, int first, int second) {
        double a = scores[candidates[first]];
        double b = scores[candidates[second]];
        if (Double.isNaN(a) != Double.isNaN(b)) {
            return Double.isNaN(a);
        }
        return a < b || (!(a > b) && first > second);
    }
}
