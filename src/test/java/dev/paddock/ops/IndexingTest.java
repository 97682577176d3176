package dev.paddock.ops;

import static dev.paddock.ops.Sketch.floats;
import static dev.paddock.ops.Sketch.longs;
import static dev.paddock.tensor.DType.FLOAT32;
import static dev.paddock.tensor.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.PaddockException;
import dev.paddock.program.Variable;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Refusals, and the views that Paddle's Python functions do not save. */
class IndexingTest {
    private final Sketch sketch = new Sketch();

    @ParameterizedTest
    @ValueSource(strings = {"gather", "index_select", "gather_nd", "embedding"})
    void anIndexOutOfRangeIsRefusedThoughTheResultIsEmptyAndOnlyItsShapeIsUsed(String name) {
        Variable x = sketch.input(FLOAT32, 3, 0);
        Variable index = sketch.input(INT64, 1);
        Variable shape =
                sketch.op("shape64", name.equals("embedding") ? sketch.op(name, index, x) : sketch.op(name, x, index));
        Tensor empty = Tensor.zeros(FLOAT32, 3, 0);
        assertThat(sketch.run(shape, empty, longs(2))).endsWith(0);
        for (long outside : new long[] {3, -4, 1L << 32, Long.MIN_VALUE}) {
            assertThatThrownBy(() -> sketch.run(shape, empty, longs(outside)))
                    .isInstanceOf(PaddockException.class)
                    .hasMessageContaining("out of range");
        }
    }

    @Test
    void aCoordinateOutOfRangeDoesNotSpillIntoTheNextRow() {
        Variable out = sketch.op("gather_nd", sketch.input(FLOAT32, 2, 2), sketch.input(INT64, 2));
        Tensor x = floats(1, 2, 3, 4).reshape(2, 2);
        assertThat(sketch.run(out, x, longs(1, -2))).containsExactly(3);
        assertThatThrownBy(() -> sketch.run(out, x, longs(0, 2))).hasMessageContaining("out of range");
    }

    @Test
    void moreCoordinatesThanAxesAreRefused() {
        Variable out = sketch.op("gather_nd", sketch.input(FLOAT32, 2, 2), sketch.input(INT64, 100));
        assertThatThrownBy(() -> sketch.lower(out))
                .isInstanceOf(PaddockException.class)
                .hasMessageContainingAll("gather_nd", "100");
    }

    @Test
    void expandingNeverKeepsASizeThatWasAskedToBeOne() {
        Variable out = sketch.op("expand", sketch.input(FLOAT32, -1), sketch.input(INT64, 1));
        assertThat(sketch.run(out, floats(1, 2), longs(-1))).containsExactly(1, 2);
        assertThatThrownBy(() -> sketch.run(out, floats(1, 2), longs(1))).hasMessageContaining("cannot be expanded");
    }

    @Test
    void aStridedViewCountsItsOffsetInBytes() {
        Variable out = sketch.op(
                "as_strided",
                Map.of("dims", List.of(2L, 2L), "stride", List.of(1L, 3L), "offset", 4L),
                sketch.input(FLOAT32, -1));
        assertThat(sketch.run(out, floats(0, 1, 2, 3, 4, 5))).containsExactly(1, 4, 2, 5);
        assertThatThrownBy(() -> sketch.run(out, floats(0, 1, 2, 3, 4))).hasMessageContaining("out of range");
    }

    @Test
    void windowsBecomeTheLastAxis() {
        Variable out =
                sketch.op("tensor_unfold", Map.of("axis", 0L, "size", 2L, "step", 1L), sketch.input(FLOAT32, 3, 2));
        assertThat(sketch.run(out, floats(0, 1, 2, 3, 4, 5).reshape(3, 2))).containsExactly(0, 2, 1, 3, 2, 4, 3, 5);
    }
}
