package dev.paddock.task.ocr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SourceFile;
import dev.paddock.task.Options;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.ocr.DetectionParameters.Size;
import dev.paddock.task.picture.Normalizer;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.PictureFile;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The steps around the two models, against PaddleX's own where it has them. */
class StepsTest {
    private static final List<TensorSpec> PICTURES = spec(-1, 3, -1, -1);
    private static final ModelConfig NO_FILE = ModelConfig.none(List.of());

    @TempDir
    Path folder;

    @Test
    void theDetectorSeesAPictureAtTheSizeThatPaddleXChooses() {
        TextDetection detection = new TextDetection(NO_FILE, PICTURES, spec(-1, 1, -1, -1));
        for (JsonNode row : Recorded.cases("steps/sizes.json")) {
            Options options = new Options(Map.of(
                    "limit_side_len",
                    row.get(2).asString(),
                    "limit_type",
                    row.get(3).asString()));
            Size expected = new Size(row.get(4).intValue(), row.get(5).intValue());
            int width = row.get(0).intValue();
            int height = row.get(1).intValue();
            Size seen = width + height < 100
                    ? sizeSeen(detection, Picture.black(width, height), options)
                    : DetectionParameters.OF_PIPELINE.with(options).sizeFor(width, height);
            assertThat(seen).as(row.toString()).isEqualTo(expected);
        }
    }

    @Test
    void aDetectorOfOneSizeGetsThatSize() {
        TextDetection detection = new TextDetection(NO_FILE, spec(-1, 3, 64, 96), spec(-1, 1, 64, 96));
        assertThat(sizeSeen(detection, Picture.black(300, 20), Options.NONE)).isEqualTo(new Size(96, 64));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void cropsAndTheirTensorsAreWithinOneLevelOfPaddleX(int index) throws IOException {
        Quad outline = Recorded.quad(Recorded.cases("steps/crops.json").get(index));
        Picture crop = Crop.of(outline).orElseThrow().cutFrom(picture("page"));
        Picture expected = picture("crop-" + index);
        assertThat(List.of(crop.width(), crop.height())).containsExactly(expected.width(), expected.height());
        for (int at = 0; at < crop.rgb().length; at++) {
            assertThat(crop.rgb()[at] & 255).isCloseTo(expected.rgb()[at] & 255, within(1));
        }

        ModelConfig config = config("inference.yml", """
                PreProcess: {transform_ops: [RecResizeImg: {image_shape: [3, 16, 80]}]}
                PostProcess: {name: CTCLabelDecode, character_dict: [a]}""");
        Tensor line = new TextRecognition(config, PICTURES, spec(-1, -1, 3))
                .prepare(expected, 1)
                .inputs()
                .get("x");
        Tensor recorded = Normalizer.centred(3, true).tensor(picture("line-" + index));
        assertThat(line.shape()).isEqualTo(recorded.shape());
        assertThat(line.floats()).containsExactly(recorded.floats(), within(1.01f / 127.5f));
    }

    @Test
    void aPageTooLargeForOneRunIsMappedInBandsThatLeaveNoSeam() {
        Picture page = Picture.black(32, 2048 + 32);
        new Random(1).nextBytes(page.rgb());
        Function<Picture, float[]> reds = picture -> Arrays.copyOf(
                Normalizer.centred(3, false).tensor(picture).floats(), picture.width() * picture.height());
        List<Integer> refused = new ArrayList<>();
        Function<Integer, Function<Picture, ProbabilityMap>> upTo = rows -> band -> {
            if (band.height() > rows) {
                refused.add(band.height());
                throw new PaddockException(ErrorCode.TOO_LARGE, "Too tall.", "Send less.");
            }
            return new ProbabilityMap(reds.apply(band), band.width(), band.height());
        };
        Bands bands = new Bands();
        assertThat(bands.map(page, upTo.apply(1000)).values()).isEqualTo(reds.apply(page));
        assertThat(refused).startsWith(page.height());

        refused.clear();
        assertThat(bands.map(page, upTo.apply(1000)).values()).isEqualTo(reds.apply(page));
        assertThat(refused).isEmpty();
        assertThatThrownBy(() -> bands.map(page, upTo.apply(100))).hasMessageContaining("Too tall");
    }

    @Test
    void inkIsGivenMarginsUntilItTakesHalfOfTheHeight() {
        assertThat(Margins.of(striped(40, 20, 2, 18))).isEqualTo(6);
        assertThat(Margins.of(striped(40, 20, 6, 14))).isZero();
        assertThat(Margins.of(striped(40, 20, 0, 20))).as("two fifths at most").isEqualTo(8);
        assertThat(Margins.of(Picture.black(1, 1))).isZero();
    }

    @Test
    void aMarginIsThePageWhereThereIsOneAndPaperBeyondIt() {
        Picture page = striped(60, 30, 0, 12);
        Crop line = Crop.of(new Quad(new Point(10, 0), new Point(50, 0), new Point(50, 14), new Point(10, 14)))
                .orElseThrow();
        Picture roomy = line.cutFrom(page, 5, new byte[] {9, 9, 9});
        assertThat(roomy.crop(0, 5, 50, 19).rgb())
                .isEqualTo(page.crop(5, 0, 50, 19).rgb());
        assertThat(roomy.crop(0, 0, 50, 5).rgb()).containsOnly(9);
        assertThat(Margins.paper(striped(40, 20, 2, 18))).containsOnly(255);
    }

    @Test
    void marginsDoNotStopALineFromRunningDownwards() {
        Crop line = Crop.of(new Quad(new Point(9, 9), new Point(19, 9), new Point(19, 24), new Point(9, 24)))
                .orElseThrow();
        Picture roomy = line.cutFrom(Picture.black(40, 40), 4, new byte[3]);
        assertThat(List.of(roomy.width(), roomy.height())).containsExactly(23, 18);
    }

    @Test
    void marginsAreNotReadAsSpaces() {
        Alphabet.Reading reading =
                new Alphabet(List.of("a"), 3).read(steps(3, 2, 1, 2, 1, 2), 1).trimmed();
        assertThat(reading.text()).isEqualTo("a a");
        assertThat(reading.letters()).extracting(Alphabet.Letter::step).containsExactly(1, 2, 3);
    }

    @Test
    void theAngleClassifierSeesALongLineUndistorted() {
        LineOrientation classifier = new LineOrientation(NO_FILE, PICTURES, spec(-1, 2));
        Picture line = Picture.black(1000, 20);
        new Random(1).nextBytes(line.rgb());
        assertThat(classifier.windows(line))
                .extracting(Picture::rgb)
                .containsExactly(
                        line.crop(0, 0, 80, 20).rgb(),
                        line.crop(460, 0, 80, 20).rgb(),
                        line.crop(920, 0, 80, 20).rgb());
        Picture word = line.crop(0, 0, 70, 20);
        assertThat(classifier.windows(word)).containsExactly(word);
    }

    @Test
    void aWordsBoxLeavesOutTheMargins() {
        // The recognizer saw 300 pixels in 30 steps, from 50 before the line.
        Alphabet.Reading reading = new Alphabet.Reading("a", 1, List.of(new Alphabet.Letter("a", 10)), 30);
        Attempt attempt = new Attempt(attempt(0, 0).crop(), false, 0.25, reading);
        List<Integer> box =
                Words.of(attempt, new Alphabet(List.of("a"), 3)).get(0).box();
        assertThat(box.get(0)).isCloseTo(50, within(1));
        assertThat(box.get(2)).isCloseTo(60, within(1));
    }

    @Test
    void aDetectorWithThreeMapsIsReadByItsFirst() {
        Tensor maps = Tensor.zeros(DType.FLOAT32, 1, 3, 64, 64);
        Arrays.fill(maps.floats(), 20 * 64, 30 * 64, 1);
        Arrays.fill(maps.floats(), 64 * 64, maps.size(), 1);
        Object scores = new TextDetection(NO_FILE, PICTURES, spec(-1, 3, -1, -1))
                .predict(Picture.black(64, 64), inputs -> List.of(maps), Options.NONE)
                .fields()
                .get("dt_scores");
        assertThat(scores).isEqualTo(List.of(1f));
    }

    @Test
    void nanIsAnErrorAndNotAnEmptyPage() {
        TextDetection detection = new TextDetection(NO_FILE, PICTURES, spec(-1, 1, -1, -1));
        List<ThrowingCallable> readings = List.of(
                () -> detection.predict(Picture.black(64, 64), inputs -> List.of(nan(1, 1, 64, 64)), Options.NONE),
                () -> new Alphabet(List.of("a"), 3).read(nan(1, 4, 3), 1),
                () -> LineOrientation.scores(List.of(nan(1, 2))));
        assertThat(readings).allSatisfy(reading -> assertThatThrownBy(reading).hasMessageContaining("NaN"));
    }

    @Test
    void anOutlineWithNoAreaHasNoCrop() {
        assertThat(Crop.of(new Quad(new Point(0, 5), new Point(9, 5), new Point(9, 5), new Point(0, 5))))
                .isEmpty();
    }

    @Test
    void repeatsMergeUnlessABlankPartsThem() {
        Alphabet.Reading reading = new Alphabet(List.of("a", "𠀀"), 4).read(steps(4, 1, 1, 0, 1, 3, 2, 2, 0), 1);
        assertThat(reading.text()).isEqualTo("aa 𠀀");
        // The kept steps are 0, 3, 4 and 5.
        assertThat(reading.score()).isCloseTo(0.5f + (0 + 3 + 4 + 5) / 400f, within(1e-6f));
        assertThat(new Alphabet(List.of("a"), 3).read(steps(3, 0, 0), 1).score())
                .isZero();
    }

    @Test
    void aDoubtfulLineIsTurnedOnlyForAClearlyBetterReading() {
        Attempt legible = attempt(20, 0.97f);
        assertThat(legible.isDoubtful()).isFalse();
        for (Attempt poor : List.of(attempt(0, 0), attempt(1, 0.99f), attempt(18, 0.7f))) {
            assertThat(poor.isDoubtful()).isTrue();
            assertThat(poor.unlessBeatenBy(legible)).isSameAs(legible);
            assertThat(poor.unlessBeatenBy(attempt(25, 0.75f))).isSameAs(poor);
        }
        Attempt fair = attempt(20, 0.88f);
        assertThat(fair.unlessBeatenBy(attempt(20, 0.9f))).isSameAs(fair);
    }

    @Test
    void arabicComesInTheOrderOfTyping() {
        Alphabet arabic = new Alphabet(List.of("\u0627", "\u0628", "1", "2"), 6);
        assertThat(arabic.read(steps(6, 3, 4, 5, 2, 1), 1).text()).isEqualTo("\u0627\u0628 12");
    }

    @Test
    void aDictionaryThatDoesNotFitIsRefusedWithBothCounts() throws IOException {
        ModelConfig config = config("keys.txt", "a\r\nb\r\nc\r\n");
        assertThatThrownBy(() -> new TextRecognition(config, PICTURES, spec(-1, -1, 97)))
                .hasFieldOrPropertyWithValue("code", ErrorCode.BAD_MODEL_FILES)
                .hasMessageContainingAll("3 entries", "97 classes");
        assertThatThrownBy(() -> new Alphabet(List.of("a"), -1).read(steps(9, 1), 1))
                .hasMessageContainingAll("1 entries", "9 classes");
    }

    @Test
    void aMissingDictionaryIsNamed() {
        assertThatThrownBy(() -> new TextRecognition(NO_FILE, PICTURES, spec(-1, -1, 6625)))
                .hasFieldOrPropertyWithValue("code", ErrorCode.UNSUPPORTED_TASK)
                .hasMessageContaining("ppocr_keys_v1.txt");
    }

    @Test
    void aLineIsNotSqueezedBeyondReading() throws IOException {
        TextRecognition narrow = new TextRecognition(config("keys.txt", "a"), spec(-1, 3, 32, 100), spec(-1, 25, 3));
        assertThat(narrow.prepare(Picture.black(200, 32), 32).inputs().get("x").shape())
                .containsExactly(1, 3, 32, 100);
        assertThatThrownBy(() -> narrow.prepare(Picture.black(900, 32), 32)).hasMessageContaining("[-1, 3, 32, -1]");
    }

    @Test
    void aStepThatIsLackingIsNamed() throws IOException {
        ModelConfig curved = config("inference.yml", "PostProcess: {name: DBPostProcess, box_type: poly}");
        assertThatThrownBy(() -> new TextDetection(curved, PICTURES, spec(-1, 1, -1, -1)))
                .hasFieldOrPropertyWithValue("code", ErrorCode.UNSUPPORTED_TASK)
                .hasMessageContaining("poly");
    }

    /** Of a line that is ten times as long as it is high. */
    private static Attempt attempt(int letters, float score) {
        Quad outline = new Quad(new Point(0, 0), new Point(200, 0), new Point(200, 20), new Point(0, 20));
        List<Alphabet.Letter> read = Collections.nCopies(letters, new Alphabet.Letter("a", 0));
        return new Attempt(Crop.of(outline).orElseThrow(), false, 0, new Alphabet.Reading("", score, read, 1));
    }

    /** White, with a black pixel in every fourth column of some rows. */
    private static Picture striped(int width, int height, int fromRow, int toRow) {
        Picture picture = Picture.black(width, height);
        Arrays.fill(picture.rgb(), (byte) 255);
        for (int pixel = fromRow * width; pixel < toRow * width; pixel += 4) {
            Arrays.fill(picture.rgb(), pixel * 3, pixel * 3 + 3, (byte) 0);
        }
        return picture;
    }

    private static Tensor nan(int... shape) {
        Tensor tensor = Tensor.zeros(DType.FLOAT32, shape);
        Arrays.fill(tensor.floats(), Float.NaN);
        return tensor;
    }

    private static Size sizeSeen(TextDetection detection, Picture picture, Options options) {
        List<Size> seen = new ArrayList<>();
        Runner model = inputs -> {
            seen.add(new Size(inputs.get("x").dim(3), inputs.get("x").dim(2)));
            return List.of(Tensor.zeros(DType.FLOAT32, 1, 1, 8, 8));
        };
        detection.predict(picture, model, options);
        return seen.get(0);
    }

    /** Step n gives its class a probability of 0.5 + n / 100. */
    private static Tensor steps(int classes, int... likeliest) {
        Tensor steps = Tensor.zeros(DType.FLOAT32, 1, likeliest.length, classes);
        for (int step = 0; step < likeliest.length; step++) {
            steps.setDouble(step * classes + likeliest[step], 0.5 + step / 100.0);
        }
        return steps;
    }

    private ModelConfig config(String name, String text) throws IOException {
        return ModelConfig.read(List.of(new SourceFile(name, Files.writeString(folder.resolve(name), text))));
    }

    private static List<TensorSpec> spec(long... shape) {
        return List.of(
                new TensorSpec("x", DType.FLOAT32, LongStream.of(shape).boxed().toList(), 0));
    }

    private static Picture picture(String name) {
        return PictureFile.decode(name, Recorded.bytes("steps/" + name + ".png"), Long.MAX_VALUE);
    }
}
