package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.task.document.Pdfs;
import dev.paddock.task.ocr.Recorded;
import dev.paddock.task.picture.Encoder;
import dev.paddock.task.picture.Picture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class PaddleXRoutesTest {
    private static final byte[] PAGE = Recorded.bytes("page.png");

    private static TestServer server;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = new TestServer(
                data,
                null,
                "--paddock.models=",
                "--paddock.paddlex.image-classification=page_orientation",
                "--paddock.paddlex.object-detection=objects");
        OcrModels.uploadAll(server);
        OcrModels.upload(server, "objects", "objects").expect(201);
        OcrModels.define(server, "ocr", OcrModels.WHOLE_PIPELINE).expect(201);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    static List<JsonNode> recorded() {
        return Recorded.cases("pipeline.json");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("recorded")
    void ocrAnswersAsPaddleXDoes(JsonNode recorded) {
        ObjectNode request = (ObjectNode) recorded.get("request").deepCopy();
        request.put("file", Recorded.bytes(recorded.get("file").stringValue()))
                .put("fileType", 1)
                .put("visualize", false);
        JsonNode page = result(server.post("/ocr", request.toString())).at("/ocrResults/0");
        JsonNode pruned = page.get("prunedResult");
        JsonNode expected = recorded.get("result");

        assertThat(page.propertyNames()).containsExactly("prunedResult");
        assertThat(pruned.propertyNames()).containsExactlyInAnyOrderElementsOf(expected.propertyNames());
        // PaddleX turns a picture about a point half a pixel from its centre, which moves it by one, and gives it a
        // black edge. That shows in the boxes of a turned page, and in the score of a turned line.
        double pixels = expected.has("doc_preprocessor_res") ? 1 : 0;
        expected.forEachEntry((key, value) -> {
            switch (key) {
                case "dt_polys", "rec_polys", "rec_boxes" -> assertClose(pruned.get(key), value, pixels);
                case "rec_scores" ->
                    IntStream.range(0, value.size())
                            .filter(line -> expected.at("/textline_orientation_angles/" + line)
                                            .intValue()
                                    != 1)
                            .forEach(line -> assertClose(pruned.get(key).get(line), value.get(line), 0.01));
                // PaddleX's word boxes do not follow a line's slant, or its text where that is padded.
                case "text_word_boxes" -> assertClose(pruned.get(key).get(1), value.get(1), 2);
                default -> assertThat(pruned.get(key)).as(key).isEqualTo(value);
            }
        });
    }

    @Test
    void ocrDrawsUnlessToldNotToAndDescribesTheFile() throws IOException {
        Picture page = OcrModels.page();
        JsonNode picture = result(post("/ocr", "file", PAGE, ", \"useDocUnwarping\": null"));
        assertThat(picture.get("dataInfo")).isEqualTo(json("{'type': 'image', 'width': 544, 'height': 416}"));
        assertThat(Stream.of("inputImage", "docPreprocessingImage", "ocrImage"))
                .map(key -> OcrModels.decode(picture.at("/ocrResults/0/" + key).binaryValue())
                        .width())
                .containsExactly(544, 544, 1088);

        String pages = "'numPages': 2, 'pages': [{'width': 544, 'height': 416}, {'width': 544, 'height': 416}]";
        JsonNode pdf =
                result(post("/ocr", "file", new Pdfs().scan(page).scan(page).bytes(), ", \"fileType\": 0"));
        assertThat(pdf.get("dataInfo")).isEqualTo(json("{'type': 'pdf', " + pages + "}"));
        assertThat(pdf.get("ocrResults")).hasSize(2);
        assertThat(result(post("/ocr", "file", Pdfs.tiff(page, page), "")).get("dataInfo"))
                .isEqualTo(json("{'type': 'tiff', " + pages + "}"));
    }

    @Test
    void base64MayHaveLinesAndEscapes() {
        String text = Base64.getMimeEncoder()
                .encodeToString(PAGE)
                .replace("\r\n", "\\r\\n")
                .replace("/", "\\/");
        assertThat(result(server.post("/ocr", "{\"file\": \"%s\\n\"}".formatted(text)))
                        .at("/dataInfo/width")
                        .intValue())
                .isEqualTo(544);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /ocr                   | {"file": "https://example.com/a.png"}          | is a URL
            /ocr                   | {"file": "data:image/png;base64,AAAA"}         | is a URL
            /ocr                   | {"file": "not base64!"}                        | not base64
            /ocr                   | {"file": "AAAA"}                               | not a picture
            /ocr                   | {"file": 3}                                    | no string 'file'
            /ocr                   | {"image": PAGE}                                | no field 'image'
            /ocr                   | {"file": PAGE, "fileType": 0}                  | not a PDF
            /ocr                   | {"file": PAGE, "textDetThresh": "high"}        | high
            /ocr                   | {"file": PAGE, "visualize": []}                | visualize
            /ocr                   | {"file": PAGE, "logId": 4}                     | logId
            /ocr                   | {"file": PAGE                                  | not valid JSON
            /ocr                   | [PAGE]                                         | not a JSON object
            /image-classification  | {"image": PAGE, "topk": 0}                     | topk
            /image-classification  | {"image": PAGE, "threshold": 0.5}              | no field 'threshold'
            /object-detection      | {"image": PAGE, "threshold": {"cat": 0.5}}     | class id
            """)
    void whatCannotBeHonouredIsRefused(String path, String body, String words) {
        failure(server.post(path, body.replace("PAGE", Json.tree(PAGE).toString())), 422, words);
    }

    @Test
    void theLogIdIsEchoedAndHealthAnswers() {
        assertThat(post("/ocr", "file", new byte[3], ", \"logId\": \"mine\"")
                        .expect(422)
                        .json()
                        .get("logId")
                        .stringValue())
                .isEqualTo("mine");
        assertThat(server.get("/health").expect(200).json().get("errorMsg").stringValue())
                .isEqualTo("Healthy");
        failure(server.get("/ocr"), 405, "GET");
    }

    @Test
    void classificationGivesCategories() throws IOException {
        JsonNode result =
                result(post("/image-classification", "image", Recorded.bytes("sideways.png"), ", \"topk\": 2"));
        assertThat(result.get("categories")).hasSize(2);
        assertThat(result.at("/categories/0/id").intValue()).isEqualTo(1);
        assertThat(result.at("/categories/0/name").stringValue()).isEqualTo("90");
        assertThat(OcrModels.decode(result.get("image").binaryValue()).width()).isEqualTo(416);
        failure(
                post("/image-classification", "image", Pdfs.tiff(OcrModels.page(), OcrModels.page()), ""),
                422,
                "several pages");
    }

    @Test
    void detectionTakesAThresholdForAllOrForEachClass() {
        String dog = "{'bbox': [8.0, 8.0, 32.0, 32.0], 'categoryId': 1, 'categoryName': 'dog', 'score': 0.75}";
        String cat = "{'bbox': [32.0, 0.0, 48.0, 16.0], 'categoryId': 0, 'categoryName': 'cat', 'score': 0.25}";
        byte[] file = Encoder.png(Picture.black(64, 32));
        Map.of("null", dog, "0.1", dog + "," + cat, "{\"0\": 0.2, \"1\": 0.8}", cat)
                .forEach((threshold, objects) -> assertThat(result(post(
                                "/object-detection",
                                "image",
                                file,
                                ", \"visualize\": false, \"threshold\": " + threshold)))
                        .isEqualTo(json("{'detectedObjects': [" + objects + "]}")));
    }

    /** The model returns its input's planes, moved up and down, so a column's class is its brightest channel. */
    @Test
    void segmentationGivesAFlatMap() {
        Picture stripes = Picture.black(64, 32);
        int[] classes = IntStream.range(0, 64 * 32)
                .map(pixel -> pixel % 64 < 32 ? 2 : 1)
                .toArray();
        IntStream.range(0, classes.length).forEach(pixel -> stripes.rgb()[3 * pixel + classes[pixel]] = -1);
        byte[] file = Encoder.png(stripes);
        failure(post("/semantic-segmentation", "image", file, ""), 404, "paddock.paddlex.semantic-segmentation");

        Part task = Part.field("settings", "{\"task\": \"semantic-segmentation\"}");
        OcrModels.uploadBare(server, "semantic-segmentation", "unwarping", task).expect(201);
        for (String size : List.of("null", "-1", "128", "[128, 64]")) {
            JsonNode result = result(post("/semantic-segmentation", "image", file, ", \"targetSize\": " + size));
            assertThat(result.get("size")).isEqualTo(json("[32, 64]"));
            assertThat(result.get("labelMap")).as(size).isEqualTo(Json.tree(classes));
        }
        failure(post("/semantic-segmentation", "image", file, ", \"targetSize\": [1, 2, 3]"), 422, "targetSize");
    }

    private static Reply post(String path, String field, byte[] file, String more) {
        return server.post(path, "{\"%s\": %s%s}".formatted(field, Json.tree(file), more));
    }

    private static JsonNode result(Reply reply) {
        JsonNode body = reply.expect(200).json();
        assertThat(body.get("errorCode").intValue()).isZero();
        assertThat(body.get("errorMsg").stringValue()).isEqualTo("Success");
        return body.get("result");
    }

    private static void failure(Reply reply, int status, String words) {
        JsonNode body = reply.expect(status).json();
        assertThat(body.propertyNames()).containsExactly("logId", "errorCode", "errorMsg");
        assertThat(body.get("errorCode").intValue()).isEqualTo(status);
        assertThat(body.get("errorMsg").stringValue()).contains(words);
    }

    private static JsonNode json(String text) {
        return Json.MAPPER.readTree(text.replace('\'', '"'));
    }

    private static void assertClose(JsonNode actual, JsonNode expected, double tolerance) {
        assertThat(actual).hasSameSizeAs(expected);
        if (expected.isNumber()) {
            assertThat(actual.doubleValue()).isCloseTo(expected.doubleValue(), within(tolerance));
        }
        for (int index = 0; index < expected.size(); index++) {
            assertClose(actual.get(index), expected.get(index), tolerance);
        }
    }
}
