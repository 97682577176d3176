package dev.paddock.ops;

import static dev.paddock.ops.Sketch.floats;
import static dev.paddock.ops.Sketch.longs;
import static dev.paddock.tensor.DType.FLOAT32;
import static dev.paddock.tensor.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.error.PaddockException;
import dev.paddock.graph.LossOps;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Variable;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Refusals, random draws, and the layers that a CPU build of Paddle cannot export or answer rightly. */
class LayersTest {
    private final Sketch sketch = new Sketch();

    private static void assertRefused(ThrowingCallable run, String words) {
        assertThatThrownBy(run).isInstanceOf(PaddockException.class).hasMessageContaining(words);
    }

    @Test
    void rmsNormDividesByTheRootMeanSquare() {
        Variable out = sketch.op(
                "rms_norm",
                Map.of("normalized_shape", List.of(2L), "epsilon", 0.0),
                sketch.input(FLOAT32, -1, 2),
                sketch.input(FLOAT32, 2));
        assertThat(sketch.run(out, floats(1, 7, -2, 2).reshape(2, 2), floats(10, 5)))
                .containsExactly(new double[] {2, 7, -10, 5}, within(1e-5));
    }

    @Test
    void logSoftmaxKeepsWhatIsFarBelowTheLargest() {
        Variable out = sketch.op("log_softmax", sketch.input(FLOAT32, -1));
        assertThat(sketch.run(out, floats(0, 200, Float.NEGATIVE_INFINITY)))
                .containsExactly(-200, 0, Double.NEGATIVE_INFINITY);
    }

    @Test
    void packedCausalAttentionAveragesTheValuesSoFarWhenScoresTie() {
        Variable out = sketch.op("flash_attn_qkvpacked", Map.of("causal", true), sketch.input(FLOAT32, 1, -1, 3, 1, 1));
        assertThat(sketch.run(out, floats(0, 1, 2, 0, 5, 4, 0, -3, 9).reshape(1, 3, 3, 1, 1)))
                .containsExactly(new double[] {2, 3, 5}, within(1e-5));
    }

    @Test
    void causalAttentionRefusesUnequalLengths() {
        Variable keys = sketch.input(FLOAT32, 1, -1, 1, 1);
        Variable out = sketch.op("flash_attn", Map.of("causal", true), sketch.input(FLOAT32, 1, -1, 1, 1), keys, keys);
        assertRefused(
                () -> sketch.run(out, Tensor.zeros(FLOAT32, 1, 3, 1, 1), Tensor.zeros(FLOAT32, 1, 1, 1, 1)),
                "as many queries as keys");
    }

    @Test
    void noiseContrastAddsTheCostOfTheLabelAndOfEachDraw() {
        Variable out = sketch.op(
                "nce",
                Map.of("num_total_classes", 4L, "num_neg_samples", 6L),
                sketch.input(FLOAT32, 1, 2),
                sketch.input(INT64, 1, 1),
                sketch.input(FLOAT32, 4, 2));
        // Every class scores 1/2, and is expected 6/4 times among the draws.
        assertThat(sketch.run(out, floats(1, 2).reshape(1, 2), longs(3).reshape(1, 1), Tensor.zeros(FLOAT32, 4, 2)))
                .containsExactly(new double[] {-Math.log(0.5 / 2) - 6 * Math.log(1.5 / 2)}, within(1e-5));
    }

    @Test
    void sampledClassesStartWithThoseInUseAndReachEveryOther() {
        Set<Long> drawn = new HashSet<>();
        for (long seed = 1; seed <= 40; seed++) {
            List<Tensor> results = Kernels.evaluate(new LossOps.SampleClasses(8, 5, seed), List.of(longs(6, 2, 6)));
            assertThat(results.get(0).toLongArray()).containsExactly(1, 0, 1);
            assertThat(results.get(1).toLongArray()).hasSize(5).startsWith(2, 6).doesNotHaveDuplicates();
            Arrays.stream(results.get(1).toLongArray()).forEach(drawn::add);
        }
        assertThat(drawn).hasSize(8);
    }

    @Test
    void dequantizingUndoesQuantizingWithinTheRange() {
        Variable x = sketch.input(FLOAT32, 4);
        Variable scale = sketch.input(FLOAT32, 1);
        Map<String, Object> attributes = Map.of("quant_axis", -1L, "qmax", 7L);
        Variable out =
                sketch.op("dequantize_linear", attributes, sketch.op("quantize_linear", attributes, x, scale), scale);
        assertThat(sketch.run(out, floats(-99, -2.9f, 5, 99), floats(14)))
                .containsExactly(new double[] {-16, -2, 4, 14}, within(1e-5));
    }

    @Test
    void pointsFarOutsideAnImageSampleZeros() {
        Variable out = sketch.op("grid_sample", sketch.input(FLOAT32, 1, 1, 2, 2), sketch.input(FLOAT32, 1, 1, 4, 2));
        Tensor grid =
                floats(0, 0, 1e30f, 0, 0, Float.NEGATIVE_INFINITY, Float.NaN, 0).reshape(1, 1, 4, 2);
        assertThat(sketch.run(out, floats(1, 2, 3, 4).reshape(1, 1, 2, 2), grid))
                .containsExactly(2.5, 0, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1, 2_000_000_000, Long.MAX_VALUE})
    void anImpossibleSizeIsRefused(long width) {
        Variable out = sketch.op("bilinear_interp", sketch.input(FLOAT32, 1, 1, 1, 1), sketch.input(INT64, 2));
        assertThatThrownBy(() -> sketch.run(out, Tensor.zeros(FLOAT32, 1, 1, 1, 1), longs(1, width)))
                .isInstanceOf(PaddockException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"batch_norm", "layer_norm", "instance_norm", "affine_channel"})
    void oneChannelIsNotBroadcastAgainstTheWeightsOfMany(String name) {
        Variable x = sketch.input(FLOAT32, 1, -1);
        Variable weights = sketch.input(FLOAT32, 3);
        Variable out = sketch.op(name, x, weights, weights);
        assertRefused(() -> sketch.run(out, floats(1).reshape(1, 1), floats(1, 2, 3)), "channels do not match");
    }

    @Test
    void sequenceLossesRefuseLengthsAndLabelsOutOfRange() {
        Variable out = sketch.op(
                "warpctc",
                sketch.input(FLOAT32, 2, 1, 2),
                sketch.input(INT64, 1, 1),
                sketch.input(INT64, 1),
                sketch.input(INT64, 1));
        Tensor even = Tensor.zeros(FLOAT32, 2, 1, 2);
        // Three of the four paths spell the label.
        assertThat(sketch.run(out, even, longs(1).reshape(1, 1), longs(2), longs(1)))
                .containsExactly(new double[] {-Math.log(0.75)}, within(1e-6));
        assertRefused(() -> sketch.run(out, even, longs(2).reshape(1, 1), longs(2), longs(1)), "the label 2");
        assertRefused(() -> sketch.run(out, even, longs(1).reshape(1, 1), longs(3), longs(1)), "the input length 3");
        assertRefused(() -> sketch.run(out, even, longs(1).reshape(1, 1), longs(2), longs(-1)), "the label length -1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gelu", "softmax", "layer_norm", "pool2d"})
    void integersAreRefusedAtLoad(String name) {
        Variable out = sketch.op(name, sketch.input(INT64, 1, 1, 2, 2));
        assertRefused(() -> sketch.lower(out), "must have one of the types");
    }
}
