package dev.paddock.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.tensor.Tensor;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** A runner that passed everything would hide every fault, so its own arithmetic is tested. */
class RuleTest {
    @Test
    void seededTensorsAreThoseOfNumPy() {
        Tensor floats = seeded("{\"datatype\":\"FP64\",\"shape\":[700],\"seed\":4000000000,\"low\":-1,\"high\":3}");
        assertThat(floats.toDoubleArray())
                .startsWith(2.5062212738131655, 1.7287186693979169)
                .endsWith(0.07534063796001611);
        Tensor integers = seeded("{\"datatype\":\"INT64\",\"shape\":[2,3],\"seed\":7,\"low\":-5,\"high\":5}");
        assertThat(integers.toLongArray()).containsExactly(-5, 2, -1, 2, 4, 0);
    }

    @Test
    void floatErrorIsRelativeToTheElementPlusTheRootMeanSquare() {
        Distance distance = Distance.between(row(1, 9, Double.NaN), 1, row(1, 7, Double.NaN));
        assertThat(distance.error()).isCloseTo(2.0 / (7 + 5), within(1e-15));
        assertThat(distance.worst()).isEqualTo(1);
        assertThat(Distance.between(row(0.25), 1, row(0)).error()).isEqualTo(0.25);
    }

    @Test
    void nonFiniteValuesMustMatchExactly() {
        assertThat(Distance.between(row(Double.NaN), 1, row(1)).error()).isInfinite();
        assertThat(Distance.between(row(1), 1, row(Double.NaN)).error()).isInfinite();
        assertThat(Distance.between(row(Double.NEGATIVE_INFINITY), 1, row(Double.POSITIVE_INFINITY))
                        .error())
                .isInfinite();
    }

    @Test
    void integersAreComparedExactlyAtEachStride() {
        Tensor got = Tensor.of(new long[] {5, -1, Long.MAX_VALUE - 1}, 3);
        assertThat(Distance.between(got, 2, Tensor.of(new long[] {5, Long.MAX_VALUE}, 2)))
                .isEqualTo(new Distance(0.5, 1));
    }

    private static Tensor seeded(String entry) {
        return Case.seeded(JsonMapper.shared().readTree(entry));
    }

    private static Tensor row(double... values) {
        return Tensor.of(values, values.length);
    }
}
