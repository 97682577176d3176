package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Gradients and explanations of the sample model, which ends in a bias and a softmax. */
class GradientsTest {
    private static final String SCORES = "fetch_name_0";
    private static final String BIAS = "linear_0.b_0@GRAD";
    private static final Tensor IMAGES = images(1);
    private static final Map<String, Tensor> INPUTS = Map.of("image", IMAGES);

    private static Engine engine;
    private static Model model;

    @BeforeAll
    static void load() {
        engine = Engine.builder().threads(1).build();
        model = engine.load(Path.of("models/digits/inference.json"), Settings.defaults());
    }

    @AfterAll
    static void close() {
        model.close();
        engine.close();
    }

    @Test
    void gradientsMixWithOrdinaryOutputsInTheOrderAsked() {
        List<NamedTensor> answer = model.run(weighing(3), wanting(BIAS, SCORES, "image@GRAD", BIAS));

        assertThat(answer).map(NamedTensor::name).containsExactly(BIAS, SCORES, "image@GRAD", BIAS);
        double[] p = answer.get(1).tensor().toDoubleArray();
        assertThat(p).containsExactly(model.run(INPUTS).get(0).tensor().toDoubleArray(), within(1e-5));
        double[] softmaxSlopes = IntStream.range(0, 10)
                .mapToDouble(j -> p[3] * ((j == 3 ? 1 : 0) - p[j]) + p[13] * ((j == 3 ? 1 : 0) - p[10 + j]))
                .toArray();
        assertThat(answer.get(0).tensor().toDoubleArray()).containsExactly(softmaxSlopes, within(1e-6));
        assertThat(answer.get(2).tensor().shape()).isEqualTo(IMAGES.shape());
    }

    @Test
    void withNoCotangentTheOutputsAreSummedAndProbabilitiesHaveAConstantSum() {
        assertThat(model.run(INPUTS, wanting(BIAS)).get(0).tensor().toDoubleArray())
                .containsExactly(new double[10], within(1e-6));
    }

    @Test
    void aGraphThatWasDroppedFromTheCacheIsBuiltAgain() {
        double[] first = model.run(weighing(3), wanting(BIAS)).get(0).tensor().toDoubleArray();
        for (String other :
                List.of("conv2d_0.w_0", "conv2d_1.w_0", "conv2d_2.w_0", "linear_0.w_0", "batch_norm2d_0.w_0")) {
            assertThat(model.run(weighing(3), wanting(other + "@GRAD", BIAS))
                            .get(1)
                            .tensor()
                            .toDoubleArray())
                    .containsExactly(first, within(1e-5));
        }
        assertThat(model.run(weighing(3), wanting(BIAS)).get(0).tensor().toDoubleArray())
                .containsExactly(first);
    }

    @Test
    void badNamesAndCotangentsAreRefusedBeforeARun() {
        assertRefused(() -> model.check(INPUTS, wanting("photo@GRAD")), "no input or parameter 'photo'");
        assertRefused(() -> model.check(INPUTS, wanting(SCORES + "@GRAD")), "no input or parameter '" + SCORES + "'");
        assertRefused(() -> model.check(INPUTS, wanting("image@GRAD", "other")), "no output 'other'");
        assertRefused(() -> model.check(Map.of(), wanting("image@GRAD")), "'image' is missing");
        assertRefused(
                () -> model.check(Map.of("image", IMAGES, "image@GRAD", IMAGES), wanting(BIAS)),
                "no float output 'image'");
        for (Tensor cotangent : List.of(
                Tensor.zeros(DType.FLOAT64, 2, 10),
                Tensor.zeros(DType.FLOAT32, 2, 9),
                Tensor.zeros(DType.FLOAT32, 20))) {
            assertRefused(
                    () -> model.check(Map.of("image", IMAGES, SCORES + "@GRAD", cotangent), wanting(BIAS)),
                    "its output is float32 [-1, 10]");
        }
    }

    @Test
    void aCotangentForAnotherBatchSizeIsRefusedByTheRun() {
        assertRefused(
                () -> model.run(
                        Map.of("image", IMAGES, SCORES + "@GRAD", Tensor.zeros(DType.FLOAT32, 1, 10)), wanting(BIAS)),
                "does not have the shape of its output");
    }

    @Test
    void saliencyIsTheMagnitudeOfTheClassesGradient() {
        Explanation explanation =
                new Explainer(model).saliency(INPUTS, ExplainOptions.defaults().withClass(3));

        double[] gradient =
                model.run(weighing(3), wanting("image@GRAD")).get(0).tensor().toDoubleArray();
        assertThat(explanation.attributions().toDoubleArray())
                .containsExactly(Arrays.stream(gradient).map(Math::abs).toArray());
        assertThat(explanation.classes().toLongArray()).containsExactly(3, 3);
        assertThat(explanation.baselineScores()).isEmpty();
    }

    @Test
    void integratedGradientsAddUpToEachItemsChangeOfScore() {
        Explainer explainer = new Explainer(model);
        ExplainOptions options = ExplainOptions.defaults().withSteps(1024);
        assertComplete(explainer.integratedGradients(INPUTS, options), Tensor.zeros(DType.FLOAT32, IMAGES.shape()));
        assertComplete(explainer.integratedGradients(INPUTS, images(-1), options), images(-1));
    }

    private static void assertComplete(Explanation explanation, Tensor baseline) {
        double[] after = model.run(INPUTS).get(0).tensor().toDoubleArray();
        double[] before = model.run(Map.of("image", baseline)).get(0).tensor().toDoubleArray();
        int pixels = IMAGES.size() / 2;
        for (int item = 0; item < 2; item++) {
            int at = 10 * item + (int) explanation.classes().getLong(item);
            assertThat(after[at])
                    .isEqualTo(Arrays.stream(after, 10 * item, 10 * item + 10)
                            .max()
                            .orElseThrow());
            assertThat(explanation.scores().getDouble(item)).isEqualTo(after[at]);
            assertThat(explanation.baselineScores().orElseThrow().getDouble(item))
                    .isEqualTo(before[at]);
            double change = after[at] - before[at];
            assertThat(Math.abs(change)).isGreaterThan(0.05);
            assertThat(Arrays.stream(explanation.attributions().toDoubleArray(), item * pixels, (item + 1) * pixels)
                            .sum())
                    .isCloseTo(change, within(0.005));
        }
    }

    @Test
    void anExplanationOfWhatIsNotThereIsRefused() {
        Explainer explainer = new Explainer(model);
        ExplainOptions options = ExplainOptions.defaults();
        assertRefused(() -> explainer.saliency(INPUTS, options.withClass(10)), "has 10 classes");
        assertRefused(() -> explainer.saliency(INPUTS, options.withInput("photo")), "no float input 'photo'");
        assertRefused(() -> explainer.saliency(INPUTS, options.withOutput("logits")), "no float output 'logits'");
        assertRefused(() -> explainer.saliency(weighing(3), options), "takes no cotangents");
        assertRefused(
                () -> explainer.integratedGradients(INPUTS, Tensor.zeros(DType.FLOAT32, 1, 3, 28, 28), options),
                "The baseline is");
        assertRefused(() -> options.withSteps(0), "0 steps");
        assertRefused(() -> options.withClass(-1), "negative");
    }

    private static void assertRefused(Runnable request, String words) {
        assertThatThrownBy(request::run)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        refusal -> assertThat(refusal.code().fault()).isEqualTo(ErrorCode.Fault.USER))
                .hasMessageContaining(words);
    }

    /** The images, with a cotangent that picks one class for both. */
    private static Map<String, Tensor> weighing(int chosen) {
        Tensor cotangent = Tensor.zeros(DType.FLOAT32, 2, 10);
        cotangent.setDouble(chosen, 1);
        cotangent.setDouble(10 + chosen, 1);
        return Map.of("image", IMAGES, SCORES + "@GRAD", cotangent);
    }

    private static RunOptions wanting(String... outputs) {
        return RunOptions.defaults().withOutputs(List.of(outputs));
    }

    /** An upright bar and a level one; a negative {@code order} exchanges them. */
    private static Tensor images(int order) {
        Tensor images = Tensor.zeros(DType.FLOAT32, 2, 3, 28, 28);
        for (int i = 0; i < images.size(); i++) {
            int across = (i < images.size() / 2) == (order > 0) ? i % 28 : i / 28 % 28;
            images.setDouble(i, across >= 12 && across < 16 ? 1 : 0);
        }
        return images;
    }
}
