package dev.paddock.ops;

import static dev.paddock.ops.Sketch.floats;
import static dev.paddock.ops.Sketch.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.PaddockException;
import dev.paddock.program.Variable;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Paddle's CPU kernels cannot run or get wrong, so that no recorded case holds it. */
class MathTest {
    private static final float INFINITY = Float.POSITIVE_INFINITY;

    private final Sketch sketch = new Sketch();
    private final Variable reals = sketch.input(DType.FLOAT32, -1);

    @Test
    void anExtremeWithItsIndexGivesTheExtreme() {
        Variable largest = sketch.op("max_with_index", reals, sketch.integers(0));
        Variable smallest = sketch.op("min_with_index", reals, sketch.integers(-1));

        assertThat(sketch.run(sketch.op("subtract", largest, smallest), floats(1, 7, -2)))
                .containsExactly(9);
    }

    @Test
    void minusInfinityComesBeforeEverything() {
        Variable place = sketch.op("searchsorted", reals, sketch.input(DType.FLOAT32, -1));

        assertThat(sketch.run(place, floats(1, 3), floats(-INFINITY, INFINITY))).containsExactly(0, 2);
    }

    @Test
    void nothingFiniteIsCloseToInfinity() {
        Variable close = sketch.op("isclose", reals, sketch.input(DType.FLOAT32, -1));

        assertThat(sketch.run(close, floats(1, -INFINITY, INFINITY), floats(INFINITY, INFINITY, INFINITY)))
                .containsExactly(0, 0, 1);
    }

    @Test
    void theLogSumOfImpossibleEventsIsMinusInfinity() {
        assertThat(sketch.run(sketch.op("logsumexp", reals), floats(-INFINITY, -INFINITY)))
                .containsExactly(Double.NEGATIVE_INFINITY);
    }

    @Test
    void aHalfIsScaledByAFactorBeyondItsRange() {
        Variable scaled = sketch.op("scale", Map.of("scale", 65536.0), sketch.input(DType.FLOAT16, 2));

        assertThat(sketch.run(scaled, floats(), Tensor.wrap(DType.FLOAT16, new float[] {0, 0.5f}, 2)))
                .containsExactly(0, 32768);
    }

    @Test
    void integerPowersAreExact() {
        Variable base = sketch.input(DType.INT64, 1);
        Variable rest = sketch.op("remainder", sketch.op("pow", Map.of("y", 39L), base), sketch.integers(1000));

        // 3^39 is 4052555153018976267.
        assertThat(sketch.run(rest, floats(), longs(3))).containsExactly(267);
    }

    @ParameterizedTest
    @ValueSource(strings = {"divide", "floor_divide", "trunc_divide", "remainder"})
    void anIntegerDividedByZeroIsRefused(String name) {
        Variable quotient = sketch.op(name, sketch.integers(5), sketch.input(DType.INT64, 1));

        assertThatThrownBy(() -> sketch.run(quotient, floats(), longs(0)))
                .isInstanceOf(PaddockException.class)
                .hasMessageContainingAll(name, "zero");
    }

    @ParameterizedTest
    @ValueSource(strings = {"max", "argmin", "topk", "kthvalue", "mode"})
    void choosingFromNothingIsRefused(String name) {
        Variable chosen = sketch.op(name, reals);

        assertThatThrownBy(() -> sketch.run(chosen, floats()))
                .isInstanceOf(PaddockException.class)
                .hasMessageContaining(name);
    }

    @ParameterizedTest
    @CsvSource({
        "pow, INT8",
        "exp, BOOL",
        "sin, INT32",
        "clip, UINT8",
        "logsumexp, INT64",
        "p_norm, INT32",
        "bitwise_not, FLOAT32",
        "bincount, FLOAT64"
    })
    void aTypeThatPaddleDoesNotTakeIsRefusedAtLoad(String name, DType dtype) {
        Variable result = sketch.op(name, sketch.input(dtype, 3));

        assertThatThrownBy(() -> sketch.lower(result))
                .isInstanceOf(PaddockException.class)
                .hasMessageContainingAll(name, dtype.toString());
    }
}
