package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.paddock.engine.Comparison.Difference;
import dev.paddock.engine.Comparison.Verdict;
import dev.paddock.error.ErrorCode;
import dev.paddock.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
    @ParameterizedTest
    @CsvSource({
        "10, 11, 0.095, 0, false, true",
        "11, 10, 0.095, 0, false, false",
        "1.1, 1, 0, 0.1, false, true",
        "1.10000000000001, 1, 0, 0.1, false, false",
        "1e-60, 0, 0, 0, false, true",
        "1.000000002, 1, 1e-9, 0, false, false",
        "NaN, NaN, 1, 1, false, false",
        "NaN, NaN, 1, 1, true, true",
        "NaN, 1, 1, 1, true, false",
        "1, Infinity, 1e-5, 0, false, false",
        "-Infinity, Infinity, 1e-5, 0, false, false",
        "Infinity, Infinity, 0, 0, false, true"
    })
    void followsPaddlesRuleButForInfinities(
            double value, double reference, double rtol, double atol, boolean equalNan, boolean close) {
        assertThat(new Tolerance(rtol, atol, equalNan).isClose(value, reference))
                .isEqualTo(close);
    }

    @Test
    void refusesImpossibleTolerances() {
        Samples.assertRefused(ErrorCode.BAD_REQUEST, () -> new Tolerance(-1, 0, false), "-1.0");
        Samples.assertRefused(ErrorCode.BAD_REQUEST, () -> new Tolerance(0, Double.NaN, false), "NaN");
    }

    @Test
    void reportsEveryKindOfDifference() {
        Tensor pair = Tensor.of(new float[] {1, 2}, 2);
        Comparison comparison = Comparison.of(
                List.of(
                        named("same", pair),
                        named("off", Tensor.of(new float[] {1, 5, Float.NaN, 1}, 4)),
                        named("shape", pair),
                        named("type", pair),
                        named("ours", pair)),
                List.of(
                        named("theirs", pair),
                        named("type", Tensor.of(new int[] {1, 2}, 2)),
                        named("shape", pair.reshape(1, 2)),
                        named("off", Tensor.of(new float[] {1, 2, 3, 0}, 4)),
                        named("same", pair)),
                Tolerance.DEFAULT);

        assertThat(comparison.isClose()).isFalse();
        assertThat(comparison.outputs())
                .extracting(Comparison.Output::name, Comparison.Output::verdict)
                .containsExactly(
                        tuple("same", Verdict.CLOSE),
                        tuple("off", Verdict.DIFFERENT),
                        tuple("shape", Verdict.SHAPE_MISMATCH),
                        tuple("type", Verdict.TYPE_MISMATCH),
                        tuple("ours", Verdict.MISSING),
                        tuple("theirs", Verdict.MISSING));
        assertThat(comparison.outputs().get(1).difference()).isEqualTo(new Difference(3, 1, 3, 1.5));
        assertThat(comparison.outputs().get(5).candidate()).isNull();
    }

    @Test
    void integersMustBeEqualHoweverLarge() {
        assertThat(difference((1L << 60) + 1, 1L << 60)).isEqualTo(new Difference(1, 0, 1, 0x1p-60));
        assertThat(difference(Long.MAX_VALUE, Long.MIN_VALUE)).isEqualTo(new Difference(1, 0, 0x1p64, 2));
    }

    private static @Nullable Difference difference(long value, long reference) {
        return Comparison.of(
                        List.of(named("y", Tensor.of(new long[] {value}))),
                        List.of(named("y", Tensor.of(new long[] {reference}))),
                        new Tolerance(10, 10, false))
                .outputs()
                .get(0)
                .difference();
    }

    private static NamedTensor named(String name, Tensor tensor) {
        return new NamedTensor(name, tensor);
    }
}
