package dev.paddock.ops;

import static dev.paddock.ops.Sketch.floats;
import static dev.paddock.ops.Sketch.longs;
import static dev.paddock.tensor.DType.FLOAT32;
import static dev.paddock.tensor.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.error.PaddockException;
import dev.paddock.program.Variable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random operators that Paddle cannot record: it runs them only on a GPU, or their answers differ each time. */
class SamplingTest {
    private static final int ROWS = 10_000;

    private final Sketch sketch = new Sketch();

    @ParameterizedTest
    @CsvSource({"truncated, 0.6, 0.8333, 0.1667", "non-truncated, 0.6, 0.625, 0.375", "truncated, 0, 1, 0"})
    void topPSamplingDrawsOnlyFromTheNucleus(String mode, float p, double likeliest, double second) {
        Variable chances = sketch.op("expand", sketch.input(FLOAT32, 3), sketch.integers(ROWS, 3));
        Variable drawn =
                sketch.op("top_p_sampling", Map.of("mode", mode, "seed", 1L), chances, sketch.input(FLOAT32, 1));
        double[] scores = sketch.run(drawn, floats(0.2f, 0.5f, 0.3f), floats(p));
        assertThat(new double[] {share(scores, 0.5f), share(scores, 0.3f)})
                .containsExactly(new double[] {likeliest, second}, within(0.02));
        assertThat(scores).doesNotContain(0.2f);
    }

    @Test
    void sampledNeighboursAreDistinctAndTheNodesOwn() {
        Variable drawn = sketch.op(
                "graph_sample_neighbors",
                Map.of("sample_size", 2L),
                sketch.input(INT64, 6),
                sketch.input(INT64, 3),
                sketch.input(INT64, 2));
        double[] neighbours = sketch.run(drawn, longs(10, 11, 12, 13, 14, 20), longs(0, 5, 6), longs(1, 0));
        assertThat(neighbours).hasSize(3).startsWith(20).doesNotHaveDuplicates();
        assertThat(List.of(neighbours[1], neighbours[2])).allMatch(node -> node >= 10 && node <= 14);
    }

    @Test
    void aTruncatedGaussianKeepsWithinItsBounds() {
        Map<String, Object> attributes =
                Map.of("shape", List.of((long) ROWS), "mean", 1.0, "std", 2.0, "a", 1.0, "b", 99.0, "seed", 1L);
        double[] drawn = sketch.run(sketch.op("truncated_gaussian_random", attributes));
        assertThat(Arrays.stream(drawn).min().orElseThrow()).isGreaterThanOrEqualTo(1);
        assertThat(Arrays.stream(drawn).sum() / ROWS).isCloseTo(1 + 2 * Math.sqrt(2 / Math.PI), within(0.05));
    }

    @Test
    void aProbabilityAboveOneIsRefused() {
        Variable drawn = sketch.op("bernoulli", sketch.input(FLOAT32, 1));
        assertThatThrownBy(() -> sketch.run(drawn, floats(1.5f)))
                .isInstanceOf(PaddockException.class)
                .hasMessageContaining("between 0 and 1");
    }

    private static double share(double[] drawn, double value) {
        return (double) Arrays.stream(drawn).filter(score -> score == value).count() / drawn.length;
    }
}
