package dev.paddock.task.vision;

import static dev.paddock.task.Recording.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.task.Answer;
import dev.paddock.task.Options;
import dev.paddock.task.Ranking;
import dev.paddock.task.Recording;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.picture.Picture;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What no recording covers. The expected values are arithmetic. */
class VisionTasksTest {
    private static final TensorSpec IMAGE = spec("image", DType.FLOAT32, -1, 3, -1, -1);
    private static final List<TensorSpec> ROWS = List.of(spec("rows", DType.FLOAT32, -1, 6));
    private static final List<TensorSpec> SCORES = List.of(spec("scores", DType.FLOAT32, -1, 3));

    @TempDir
    Path folder;

    @Test
    void paddleDetectionKeepsTheRatioAndFeedsTheUnroundedFactor() {
        ModelConfig config = config("infer_cfg.yml", """
                Preprocess:
                - {type: Resize, target_size: [20, 40]}
                - {type: NormalizeImage, norm_type: none, mean: [9, 9, 9]}
                - {type: Pad, size: [24, 48]}""");
        List<TensorSpec> inputs =
                List.of(IMAGE, spec("im_shape", DType.FLOAT32, -1, 2), spec("scale_factor", DType.FLOAT32, -1, 2));
        Map<String, Tensor> fed = new HashMap<>();

        Answer answer = new Detector(config, inputs, ROWS)
                .predict(
                        Picture.black(100, 70),
                        given -> {
                            fed.putAll(given);
                            return List.of(Tensor.of(new float[] {-1}, 1, 1));
                        },
                        Options.NONE);

        assertThat(fed.get("scale_factor").floats()).containsExactly(20 / 70f, 20 / 70f);
        assertThat(fed.get("im_shape").floats()).containsExactly(20, 29);
        assertThat(fed.get("image").shape()).containsExactly(1, 3, 24, 48);
        assertThat(Arrays.copyOfRange(fed.get("image").floats(), 28, 30)).containsExactly(0, 114);
        assertThat(answer.fields()).isEqualTo(Map.of("boxes", List.of()));
    }

    @Test
    void picoDetsBareHeadsAreDecodedAndSuppressed() {
        ModelConfig config = config("infer_cfg.yml", """
                Preprocess: [{type: Resize, target_size: [16, 24], keep_ratio: false}]
                label_list: [cat, dog]
                fpn_stride: [8, 16]""");
        // The levels have 3 by 2 and 2 by 1 cells. Even logits over 3 bins make each distance one stride.
        float[] fine = new float[12];
        float[] fineDistances = new float[72];
        fine[4 * 2] = 0.9f;
        fineDistances[4 * 12] = 99;
        fine[1 * 2] = 0.6f;
        Arrays.fill(fineDistances, 12, 24, -99);
        IntStream.of(0, 3, 7, 11).forEach(bin -> fineDistances[12 + bin] = 0);
        List<Tensor> outputs = List.of(
                Tensor.of(fine, 1, 6, 2),
                Tensor.of(new float[] {0, 0, 0, 0.7f}, 1, 2, 2),
                Tensor.of(fineDistances, 1, 6, 12),
                Tensor.zeros(DType.FLOAT32, 1, 2, 12));
        Detector detector =
                new Detector(config, List.of(IMAGE), Collections.nCopies(4, spec("head", DType.FLOAT32, -1, -1, -1)));

        Answer answer = detector.predict(Picture.black(48, 64), inputs -> outputs, Options.NONE);

        // The second cat, from (12, 4) to (20, 20), is the first one again.
        assertThat(answer.fields().get("boxes"))
                .hasToString("[{cls_id=0, label=cat, score=0.9, coordinate=[24.0, 16.0, 40.0, 64.0]},"
                        + " {cls_id=1, label=dog, score=0.7, coordinate=[16.0, 0.0, 48.0, 64.0]}]");
    }

    @Test
    void aDetectorThatIsToldNoSizesGivesFractions() {
        Tensor rows = Tensor.of(new float[] {2, 0.75f, 0.25f, 0.5f, 0.5f, 1}, 1, 6);
        Answer answer = new Detector(config("notices.md", ""), List.of(IMAGE), ROWS)
                .predict(Picture.black(80, 40), inputs -> List.of(rows), Options.NONE);
        assertThat(answer.fields().get("boxes"))
                .hasToString("[{cls_id=2, label=2, score=0.75, coordinate=[20.0, 20.0, 40.0, 40.0]}]");
    }

    @Test
    void aMaskLosesItsPaddingAndTakesTheBestPlane() {
        ModelConfig config = config("deploy.yaml", """
                Deploy: {transforms: [{type: ResizeByLong, long_size: 2}, {type: Padding, target_size: [3, 1]}]}""");
        Tensor scores = Tensor.of(new float[] {5, 1, 0, 2, 3, 0, 0, 0, 9}, 1, 3, 1, 3);
        Segmenter segmenter =
                new Segmenter(config, List.of(IMAGE), List.of(spec("scores", DType.FLOAT32, -1, 3, -1, -1)));

        JsonNode fields = JsonMapper.shared()
                .valueToTree(segmenter
                        .predict(Picture.black(4, 2), inputs -> List.of(scores), Options.NONE)
                        .fields());

        assertThat(fields.get("pred")).hasToString("[[[0,0,1,1],[0,0,1,1]]]");
        assertThat(fields.get("classes").findValues("pixels")).hasToString("[4, 4]");
    }

    @Test
    void aMultiLabelClassifierKeepsWhatPassesItsThreshold() {
        ModelConfig config = config(
                "inference.yml", "PostProcess: {MultiLabelThreshOutput: {threshold: 0.5, label_list: [a, b, c]}}");
        Tensor scores = Tensor.of(new float[] {0.6f, 0.5f, 0.9f}, 1, 3);
        Ranking ranking = new Classifier(config, List.of(IMAGE), SCORES)
                .predict(Picture.black(9, 9), inputs -> List.of(scores), Options.NONE)
                .ranking();
        assertThat(ranking.labelNames()).containsExactly("c", "a");
    }

    @Test
    void aSliverAsksForItsMemoryBeforeItIsEnlarged() {
        Runner model = new Runner() {
            @Override
            public List<Tensor> run(Map<String, Tensor> inputs) {
                throw new AssertionError();
            }

            @Override
            public void reserve(long bytes) {
                assertThat(bytes).isGreaterThan(3L * 256 * 256 * 9000);
                throw new IllegalStateException("no room");
            }
        };
        Classifier classifier = new Classifier(config("notices.md", ""), List.of(IMAGE), SCORES);
        assertThatThrownBy(() -> classifier.predict(Picture.black(1, 9000), model, Options.NONE))
                .hasMessage("no room");
    }

    @Test
    void whatCannotBeDoneIsNamed() {
        Map.of(
                        "[{type: WarpAffine}]", "'WarpAffine'",
                        "[{type: Resize, target_size: [8, 8], interp: 7}]", "'interp' of 'Resize' is 7",
                        "[{type: Resize, target_size: [0, 8]}]", "'target_size' of 'Resize' is [0, 8]",
                        "[{type: NormalizeImage, std: [1, 0, 1]}]", "'std'",
                        "[{type: NormalizeImage, mean: [1, 2]}]", "3 channels",
                        "[{type: PadStride}, {type: Resize, target_size: 8}]", "after padding")
                .forEach((steps, words) -> assertThatThrownBy(() ->
                                new Detector(config("infer_cfg.yml", "Preprocess: " + steps), List.of(IMAGE), ROWS))
                        .hasFieldOrPropertyWithValue("code", ErrorCode.UNSUPPORTED_TASK)
                        .hasMessageContaining(words));
        assertThatThrownBy(() -> new Classifier(config("labels.txt", "a\nb"), List.of(IMAGE), SCORES))
                .hasMessageContainingAll("3 classes", "2 names");
    }

    @Test
    void theHeatLiesWhereTheGradientDoes() {
        Tensor gradient = Tensor.zeros(DType.FLOAT32, 1, 3, 50, 50);
        gradient.setDouble((50 + 10) * 50 + 30, 1e-9);
        Frame frame = new Frame(Picture.black(50, 50), 0.5, 0.5, 25, 0);

        Picture drawn = new HeatMap(gradient).over(Picture.black(200, 100), frame);

        assertThat(drawn.crop(110, 20, 1, 1).rgb()[0] & 255).isGreaterThan(200);
        assertThat(drawn.crop(0, 30, 200, 70).rgb()).containsOnly(0);
        assertThat(drawn.crop(0, 0, 100, 100).rgb()).containsOnly(0);
    }

    private ModelConfig config(String name, String text) {
        return Recording.config(folder, name, text);
    }
}
