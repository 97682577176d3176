package dev.paddock.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.RandomOps;
import dev.paddock.graph.RandomOps.Law;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RandomKernelsTest {
    private static final int DRAWS = 40_000;

    @Test
    void theTwisterIsThatOfTheCppStandard() {
        Twister twister = new Twister(5489);
        assertThat(twister.longs(10_000).toArray()).endsWith(Long.parseUnsignedLong("9981545732273789042"));
    }

    @Test
    void onlyASeedMakesRunsRepeat() {
        assertThat(noise(7)).isEqualTo(noise(7)).isNotEqualTo(noise(8));
        assertThat(noise(0)).isNotEqualTo(noise(0));
    }

    @Test
    void equalDrawsAreNeitherFoldedNorShared() {
        Value shape = new Builder(Kernels::evaluate).vector(3);
        Op draw = new RandomOps.Noise(false, DType.FLOAT32, 0);
        assertThat(shape.apply(draw)).isNotSameAs(shape.apply(draw)).matches(value -> !value.isConstant());
    }

    @ParameterizedTest
    @CsvSource({
        "GAMMA, 0.4, 0, 0.4, 0.4",
        "GAMMA, 9, 0, 9, 9",
        "POISSON, 0.7, 0, 0.7, 0.7",
        "POISSON, 20, 0, 20, 20",
        "POISSON, 1e10, 0, 1e10, 1e10",
        "BINOMIAL, 10, 0.3, 3, 2.1",
        "BINOMIAL, 1000, 0.9, 900, 90",
        "BINOMIAL, 100, 1, 100, 0",
        "BINOMIAL, 100, 0, 0, 0"
    })
    void drawsHaveTheirLawsMoments(Law law, double first, double second, double mean, double variance) {
        double[] draws = Kernels.evaluate(new RandomOps.Sample(law, 1), List.of(filled(first), filled(second)))
                .get(0)
                .toDoubleArray();
        assertThat(Arrays.stream(draws).sum() / DRAWS).isCloseTo(mean, within(5 * Math.sqrt(variance / DRAWS)));
        assertThat(Arrays.stream(draws).map(x -> (x - mean) * (x - mean)).sum() / DRAWS)
                .isCloseTo(variance, withinPercentage(8));
    }

    @Test
    void aSecondChoiceFollowsTheWeightsThatAreLeft() {
        double[] weights = IntStream.range(0, 5 * DRAWS)
                .mapToDouble(i -> new double[] {1, 0, 2, 0, 5}[i % 5])
                .toArray();
        Tensor chosen = choose(Tensor.of(weights, DRAWS, 5), 2);
        double[] seconds = new double[5];
        IntStream.range(0, DRAWS).forEach(row -> seconds[(int) chosen.getLong(2 * row + 1)] += 1.0 / DRAWS);
        double[] expected = {2 / 48.0 + 5 / 24.0, 0, 2 / 56.0 + 10 / 24.0, 0, 5 / 56.0 + 10 / 48.0};
        assertThat(seconds).containsExactly(expected, within(0.01));
    }

    @Test
    void impossibleChoicesAreRefused() {
        assertThatThrownBy(() -> choose(Tensor.of(new double[] {1, 0, 0}, 3), 2))
                .isInstanceOf(OperandException.class)
                .hasMessageContaining("too few");
        assertThatThrownBy(() -> choose(Tensor.of(new double[] {3, -1}, 2), 1))
                .isInstanceOf(OperandException.class)
                .hasMessageContaining("negative");
    }

    private static Tensor choose(Tensor weights, long draws) {
        return Kernels.evaluate(new RandomOps.Choose(false, 1), List.of(weights, Tensor.of(new long[] {draws}, 1)))
                .get(0);
    }

    private static double[] noise(long seed) {
        return Kernels.evaluate(new RandomOps.Noise(true, DType.FLOAT64, seed), List.of(Tensor.of(new long[] {5}, 1)))
                .get(0)
                .toDoubleArray();
    }

    private static Tensor filled(double value) {
        return Tensor.of(IntStream.range(0, DRAWS).mapToDouble(i -> value).toArray(), DRAWS);
    }
}
