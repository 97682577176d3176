package dev.paddock.ops;

import static dev.paddock.ops.Sketch.longs;
import static dev.paddock.tensor.DType.FLOAT32;
import static dev.paddock.tensor.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Op;
import dev.paddock.program.Variable;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Runs with equal keys share a graph, so a key must hold what the lowering asked for and no more. */
class DeferredLoweringTest {
    private final Sketch sketch = new Sketch();

    private void assertKeys(
            Variable output,
            List<@Nullable Tensor> first,
            List<@Nullable Tensor> alike,
            List<@Nullable Tensor> unlike) {
        Op last = Objects.requireNonNull(sketch.lower(output).outputs().get(0).op());
        ControlOps.Specializer specializer = ((ControlOps.Deferred) last).specializer();
        Object key = specializer.specialize(first).key();
        assertThat(specializer.key(alike)).isEqualTo(key);
        assertThat(specializer.key(unlike)).isNotEqualTo(key);
    }

    private static Tensor data(int... shape) {
        return Tensor.zeros(FLOAT32, shape);
    }

    @Test
    void anUnknownRankFixesOnlyTheRank() {
        Variable unranked = sketch.op("squeeze", sketch.input(FLOAT32, -1, -1, -1));
        assertKeys(
                sketch.op("unsqueeze", unranked, sketch.integers(0)),
                List.of(data(2, 3)),
                List.of(data(4, 5)),
                List.of(data(6)));
    }

    @Test
    void anAxisInATensorFixesOnlyItsValue() {
        Variable out = sketch.op("unsqueeze", sketch.input(FLOAT32, -1), sketch.input(INT64, 1));
        assertKeys(out, List.of(data(2), longs(0)), List.of(data(9), longs(0)), List.of(data(2), longs(1)));
    }

    @Test
    void aListOfUnknownLengthFixesOnlyItsLength() {
        Variable out = sketch.op("tile", sketch.input(FLOAT32, -1), sketch.input(INT64, -1));
        assertKeys(out, List.of(data(2), longs(3)), List.of(data(9), longs(4)), List.of(data(2), longs(3, 1)));
    }

    @Test
    void dynamicSizesAloneDeferNothing() {
        Variable x = sketch.input(FLOAT32, -1, -1);
        Variable index = sketch.input(INT64, -1);
        Variable shape = sketch.op("shape64", x);
        Variable rolled =
                sketch.op("roll", Map.of("axis", List.of(1L)), sketch.op("gather", x, index), sketch.integers(1));
        Variable out = sketch.op("expand", sketch.op("tile", sketch.op("reshape", rolled, shape), shape), shape);
        assertThat(sketch.lower(out).nodes()).noneMatch(node -> node.op() instanceof ControlOps.Deferred);
    }
}
