package dev.paddock.api;

import static dev.paddock.api.TestServer.Part.field;
import static dev.paddock.api.TestServer.Part.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.task.Recording;
import dev.paddock.task.picture.Encoder;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.PictureFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The whole server on the sample model, whose sample request is a picture, and on a toy text model. */
class PredictTest {
    private static final Path DIGITS = Path.of("models/digits");
    private static final String PREDICT = "/api/models/digits/predict";

    @TempDir
    static Path data;

    private static TestServer server;
    private static byte[] digit;
    private static JsonNode paddles;

    @BeforeAll
    static void start() {
        JsonNode levels = Json.MAPPER.readTree(DIGITS.resolve("request.json")).at("/inputs/0/data");
        Picture picture = Picture.black(28, 28);
        for (int i = 0; i < levels.size(); i++) {
            picture.rgb()[i % 784 * 3 + i / 784] =
                    (byte) Math.round(levels.get(i).doubleValue() * 255);
        }
        digit = Encoder.png(picture);
        paddles = Json.MAPPER
                .readTree(Path.of("src/test/resources/digits-answer.json"))
                .at("/outputs/0/data");
        server = new TestServer(
                data,
                null,
                "--paddock.models=models",
                "--paddock.predict.max-pixels=10000",
                "--paddock.predict.max-pages=3");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aPictureAsTheBodyGetsPaddlesScores() {
        JsonNode reply = server.post(PREDICT + "?topk=10", digit, "Content-Type", "application/x-www-form-urlencoded")
                .expect(200)
                .json();

        JsonNode result = reply.at("/results/0");
        assertThat(reply.get("task").stringValue()).isEqualTo("image-classification");
        assertThat(result.get("scores").valueStream().map(JsonNode::doubleValue).toList())
                .hasSize(10)
                .isSortedAccordingTo(Comparator.reverseOrder());
        for (int place = 0; place < 10; place++) {
            int id = result.get("class_ids").get(place).intValue();
            assertThat(result.get("label_names").get(place).stringValue()).isEqualTo("" + id);
            assertThat(result.get("scores").get(place).doubleValue())
                    .isCloseTo(paddles.get(id).doubleValue(), within(1e-3));
        }
    }

    @Test
    void partsAreAnsweredInOrderWithTheirDrawings() {
        byte[] wide = Encoder.jpeg(Picture.black(90, 40));
        JsonNode results = parts(
                        "/api/models/digits/versions/1/predict?draw=true&saliency=true",
                        file("a", wide),
                        file("b", digit))
                .expect(200)
                .json()
                .get("results");

        assertThat(results.findValues("file_index")).hasToString("[0, 1]");
        assertThat(results.findValues("width")).hasToString("[90, 28]");
        for (String key : List.of("image", "saliency")) {
            assertThat(PictureFile.decode(key, results.get(0).get(key).binaryValue(), 9999)
                            .height())
                    .isEqualTo(40);
            Picture drawn = PictureFile.decode(key, results.get(1).get(key).binaryValue(), 9999);
            assertThat(IntStream.range(0, 784)
                            .map(i -> Math.abs((drawn.rgb()[3 * i] & 255) - (drawn.rgb()[3 * i + 1] & 255)))
                            .max()
                            .orElseThrow())
                    .as("the colour on a grey picture")
                    .isGreaterThan(50);
        }
    }

    @Test
    void aBadRequestSaysWhatIsWrong() {
        parts(PREDICT, file("good.png", digit), file("phone.jpg", "\0\0\0\30ftypheic"))
                .expectProblem(400, "BAD_PICTURE", "phone.jpg", "HEIC");
        parts(PREDICT, file("big.png", Encoder.png(Picture.black(101, 100))))
                .expectProblem(413, "TOO_LARGE", "big.png", "101 by 100");
        parts(PREDICT, Collections.nCopies(4, file("a", digit)).toArray(Part[]::new))
                .expectProblem(413, "TOO_LARGE", "more than 3");
        parts(PREDICT, field("image", "x")).expectProblem(400, "BAD_REQUEST", "'image'");
        parts(PREDICT).expectProblem(400, "BAD_REQUEST", "no part");
        server.post(PREDICT, "").expectProblem(400, "BAD_PICTURE", "empty");
        server.post(PREDICT + "?topk=0", digit).expectProblem(400, "BAD_REQUEST", "topk");
        server.post(PREDICT + "?threshold=0.5", digit).expectProblem(400, "BAD_REQUEST", "threshold");
        server.post(PREDICT + "?draw=maybe", digit).expectProblem(400, "BAD_REQUEST", "maybe");
        server.post("/api/models/none/predict", digit).expectProblem(404, "NOT_FOUND", "none");
    }

    @Test
    void aStepThatWeLackIsNamedAndTensorsAreStillServed() {
        Part config =
                file("inference.yml", "PreProcess: {transform_ops: [{Sharpen: null}]}\nPostProcess: {Topk: null}");
        JsonNode task = upload("lacking", config).expect(201).json().get("task");

        assertThat(task.get("why_none").stringValue()).contains("'Sharpen'");
        server.post("/api/models/lacking/predict", digit).expectProblem(400, "UNSUPPORTED_TASK", "'Sharpen'");
        server.post("/v2/models/lacking/infer", Recording.bytes(DIGITS.resolve("request.json")))
                .expect(200);
    }

    @Test
    void theTaskSettingGivesTheStandardStepsAndIsKept() throws IOException {
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(archive)) {
            zip.putNextEntry(new ZipEntry("model/labels.txt"));
            zip.write("\ufeff〇 一 二 三 四 五 六 七 八 九".replace(" ", "\r\n").getBytes(StandardCharsets.UTF_8));
        }
        Part labels = file("labels.zip", archive.toByteArray());

        assertThat(upload("bare", labels)
                        .expect(201)
                        .json()
                        .at("/task/why_none")
                        .stringValue())
                .contains("'task' setting");
        JsonNode version = upload("bare", labels, field("settings", "{\"task\": \"image-classification\"}"))
                .expect(201)
                .json();

        assertThat(version.at("/settings/task").stringValue()).isEqualTo("image-classification");
        assertThat(version.at("/task/labels/0").stringValue()).isEqualTo("〇");
        assertThat(server.post("/api/models/bare/predict", digit)
                        .expect(200)
                        .json()
                        .at("/results/0/label_names"))
                .hasSize(5);
    }

    @Test
    void aTaskThatCannotBeDoneRefusesTheUpload() {
        upload("bad", field("settings", "{\"task\": \"painting\"}")).expectProblem(400, "BAD_SETTINGS", "painting");
        upload("bad", field("settings", "{\"task\": \"semantic-segmentation\"}"))
                .expectProblem(400, "UNSUPPORTED_TASK", "[-1, 10]");
        upload("bad", file("labels.txt", "a\nb"), field("settings", "{\"task\": \"image-classification\"}"))
                .expectProblem(400, "UNSUPPORTED_TASK", "10 classes", "2 names");
        server.get("/api/models/bad").expect(404);
    }

    @Test
    void textsAndPairsGetPaddlesEmbeddings() {
        Path toy = Recording.root("encoder.zip");
        server.upload(
                        "text",
                        file("model.zip", Recording.bytes(Path.of("src/test/resources/dev/paddock/task/encoder.zip"))))
                .expect(201);
        JsonNode recorded = Json.MAPPER.readTree(Recording.bytes(toy.resolve("answers.json")));
        String path = "/api/models/text/predict";

        JsonNode results = server.post(path, "{\"texts\": %s}".formatted(recorded.get("texts")))
                .expect(200)
                .json()
                .get("results");

        assertThat(results).hasSameSizeAs(recorded.get("texts"));
        for (int i = 0; i < results.size(); i++) {
            assertThat(floats(results.get(i).get("embedding")))
                    .containsExactly(floats(recorded.get("embeddings").get(i)), within(1e-5f));
        }
        for (String body : List.of(
                "",
                "[]",
                "{}",
                "{\"texts\": []}",
                "{\"texts\": \"a\"}",
                "{\"texts\": [1]}",
                "{\"texts\": [[\"a\"]]}",
                "{\"texts\": [[\"a\", \"b\", \"c\"]]}",
                "{\"texts\": [\"a\"], \"topk\": 1}",
                "{\"texts\": [\"a\"")) {
            server.post(path, body).expectProblem(400, "BAD_REQUEST", "");
        }
        parts(path, file("a", digit)).expectProblem(415, "UNSUPPORTED_MEDIA_TYPE", "texts");
    }

    private static float[] floats(JsonNode array) {
        return Json.MAPPER.treeToValue(array, float[].class);
    }

    private static Reply parts(String path, Part... parts) {
        return server.post(path, TestServer.multipart(parts), "Content-Type", TestServer.MULTIPART);
    }

    private static Reply upload(String model, Part... others) {
        Stream<Part> program = Stream.of("inference.json", "inference.pdiparams")
                .map(name -> file(name, Recording.bytes(DIGITS.resolve(name))));
        return server.upload(model, Stream.concat(program, Stream.of(others)).toArray(Part[]::new));
    }
}
