package dev.paddock.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.SortOps;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SortKernelsTest {
    private static final List<DType> TYPES =
            List.of(DType.FLOAT32, DType.FLOAT64, DType.INT64, DType.INT32, DType.UINT8);
    private static final double[] EDGES = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0, 0.0};

    @Property(seed = "1", tries = 300)
    void topKIsTheStartOfAStableSort(@ForAll long seed, @ForAll boolean largest) {
        Random random = new Random(seed);
        Tensor x = draw(random, 1 + random.nextInt(120));
        int k = 1 + random.nextInt(x.size());
        Comparator<Integer> order = largest ? ascending(x).reversed() : ascending(x);

        Tensor found = Kernels.evaluate(new SortOps.TopK(0, largest), List.of(x, Tensor.of(new long[] {k}, 1)))
                .get(0);

        assertThat(found.toLongArray()).isEqualTo(indices(x.size(), order, k));
    }

    @Property(seed = "1", tries = 100)
    void rowsSortAsWordsDo(@ForAll long seed) {
        Random random = new Random(seed);
        int rows = 1 + random.nextInt(40);
        Tensor x = draw(random, 2 * rows).reshape(rows, 2);
        Comparator<Integer> order = Comparator.<Integer, Integer>comparing(row -> 2 * row, ascending(x))
                .thenComparing(row -> 2 * row + 1, ascending(x));

        Tensor found = Kernels.evaluate(new SortOps.SortRows(), List.of(x)).get(0);

        assertThat(found.toLongArray()).isEqualTo(indices(rows, order, rows));
    }

    private static long[] indices(int count, Comparator<Integer> order, int limit) {
        return IntStream.range(0, count)
                .boxed()
                .sorted(order)
                .limit(limit)
                .mapToLong(Integer::longValue)
                .toArray();
    }

    /** Adding zero makes the two zeros one. */
    private static Comparator<Integer> ascending(Tensor x) {
        return x.dtype().isFloat()
                ? Comparator.comparingDouble(i -> x.getDouble(i) + 0.0)
                : Comparator.comparingLong(x::getLong);
    }

    /** Many ties, and some extremes. */
    private static Tensor draw(Random random, int size) {
        Tensor x = Tensor.zeros(TYPES.get(random.nextInt(TYPES.size())), size);
        for (int i = 0; i < size; i++) {
            x.setDouble(
                    i, random.nextInt(20) == 0 ? EDGES[random.nextInt(EDGES.length)] : (random.nextInt(21) - 10) / 2.0);
        }
        return x;
    }
}
