package dev.paddock.api;

import static dev.paddock.api.OcrModels.define;
import static dev.paddock.scheduler.FakeModel.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.inference.Pipelines;
import dev.paddock.repository.ModelRepository;
import dev.paddock.repository.PipelineJson;
import dev.paddock.repository.PipelineRepository;
import dev.paddock.task.document.Pdfs;
import dev.paddock.task.ocr.Recorded;
import dev.paddock.task.picture.Encoder;
import dev.paddock.task.picture.Picture;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PipelineRoutesTest {
    private static final String LINES = """
            {"type": "ocr", "detector": "detector", "recognizer": "recognizer", "orientation": "orientation"}""";
    private static final List<String> TEXT = List.of("ab中", "aa 𠀀b", "中中ab ba𠀀a ab中b", "ab ba", "b𠀀a", "𠀀a中b");
    private static final byte[] PAGE = Recorded.bytes("page.png");

    private static TestServer server;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = new TestServer(
                data,
                null,
                "--paddock.models=",
                "--paddock.limits.queue-length=8",
                "--paddock.predict.max-pages=5",
                "--paddock.limits.timeout=600s");
        OcrModels.uploadAll(server);
        define(server, "lines", LINES).expect(201);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aPipelineOutlivesARestartAndKeepsItsModels(@TempDir Path data) {
        try (TestServer first = new TestServer(data, null, "--paddock.models=")) {
            OcrModels.uploadAll(first);
            define(first, "kept", OcrModels.WHOLE_PIPELINE).expect(201);
            define(first, "kept", LINES.replace("}", ", \"thresh\": 0.4}")).expect(200);
        }
        try (TestServer second = new TestServer(data, null, "--paddock.models=")) {
            Reply shown = second.get("/api/pipelines/kept").expect(200);
            assertThat(shown.json().get("thresh").doubleValue()).isEqualTo(0.4);
            assertThat(shown.json().get("limit_side_len").intValue()).isEqualTo(64);
            assertThat(second.get("/api/pipelines").json().get("pipelines")).containsExactly(shown.json());
            define(second, "kept", shown.text()).expect(200);
            assertThat(texts(second.post("/api/pipelines/kept/predict", PAGE))).containsExactly(TEXT);

            second.delete("/api/models/unwarping").expect(204);
            second.delete("/api/models/detector").expectProblem(409, "IN_USE", "kept");
            second.delete("/api/pipelines/kept").expect(204);
            second.delete("/api/pipelines/kept").expectProblem(404, "NOT_FOUND", "kept");
            second.post("/api/pipelines/kept/predict", PAGE).expectProblem(404, "NOT_FOUND", "kept");
            second.delete("/api/models/detector").expect(204);
        }
    }

    @Test
    void anotherServersChangeArrivesOnReconciling() {
        PipelineRepository other = new PipelineRepository(server.context().getBean(ModelRepository.class));
        other.put(PipelineJson.parse("elsewhere", LINES.getBytes(UTF_8)));
        server.context().getBean(Pipelines.class).reconcile();
        server.get("/api/pipelines/elsewhere").expect(200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "type": "table", "detector": "detector", "recognizer": "recognizer"  | BAD_SETTINGS     | type
            "type": "ocr", "detector": "detector"                                | BAD_SETTINGS     | recognizer
            "type": "ocr", "detector": "absent", "recognizer": "recognizer"      | BAD_SETTINGS     | absent
            "type": "ocr", "detector": 7, "recognizer": "recognizer"             | BAD_SETTINGS     | not a string
            "type": "ocr", "detector": "recognizer", "recognizer": "detector"    | UNSUPPORTED_TASK | text-detection
            BOTH, "orientation": "page_orientation"                              | UNSUPPORTED_TASK | orientation
            BOTH, "unwarping": "detector"                                        | UNSUPPORTED_TASK | unwarping
            BOTH, "tresh": 0.3                                                   | BAD_SETTINGS     | tresh
            BOTH, "thresh": 2                                                    | BAD_REQUEST      | thresh
            BOTH, "thresh": "0.3"                                                | BAD_REQUEST      | thresh
            BOTH, "name": "other"                                                | BAD_SETTINGS     | name
            BOTH,                                                                | BAD_REQUEST      | not valid JSON
            """)
    void aBadDefinitionIsRefusedAndNotStored(String fields, String code, String words) {
        String both = "\"type\": \"ocr\", \"detector\": \"detector\", \"recognizer\": \"recognizer\"";
        define(server, "bad", "{" + fields.replace("BOTH", both) + "}").expectProblem(400, code, words);
        server.get("/api/pipelines/bad").expect(404);
    }

    @Test
    void eachPageOfEachFileHasItsResult() throws IOException {
        Picture page = OcrModels.page();
        Picture blank = page.crop(400, 300, 100, 100);
        byte[] body = TestServer.multipart(
                Part.file("a.pdf", new Pdfs().scan(blank).scan(page).bytes()),
                Part.file("b.png", PAGE),
                Part.file("c.tif", Pdfs.tiff(page, blank)));
        Reply reply = server.post("/api/pipelines/lines/predict", body, "Content-Type", TestServer.MULTIPART);

        assertThat(texts(reply)).containsExactly(List.of(), TEXT, TEXT, TEXT, List.of());
        assertThat(reply.json().get("results"))
                .extracting(result -> result.get("file_index") + "." + result.get("page_index"))
                .containsExactly("0.0", "0.1", "1.0", "2.0", "2.1");
    }

    @Test
    void aDocumentIsReadWholeOrNotAtAll() throws IOException {
        Picture page = OcrModels.page();
        predict("", new Pdfs().scan(page).brokenPage().bytes()).expectProblem(400, "BAD_PICTURE", "Page 2");
        predict("", Pdfs.tiff(page, page, page, page, page, page)).expectProblem(413, "TOO_LARGE", "6 pages");
    }

    /** More than PaddleX's 1000 candidates, and far more than the queue's places. */
    @Test
    void aPageOfManyLinesLosesNone() {
        Picture line = OcrModels.page().crop(12, 28, 104, 32);
        Picture page = Picture.black(line.width() * 16, line.height() * 66);
        for (int y = 0; y < page.height(); y++) {
            for (int x = 0; x < page.width(); x += line.width()) {
                int length = line.width() * 3;
                System.arraycopy(
                        line.rgb(), y % line.height() * length, page.rgb(), (y * page.width() + x) * 3, length);
            }
        }
        assertThat(texts(predict("", Encoder.png(page))).get(0))
                .hasSize(16 * 66)
                .containsOnly("ab中");
    }

    @Test
    void aLineReadsTheSameWhateverElseIsInFlight() {
        String alone = predict("", PAGE).expect(200).text();
        List<CompletableFuture<Reply>> together = Stream.generate(
                        () -> server.send("POST", "/api/pipelines/lines/predict", BodyPublishers.ofByteArray(PAGE)))
                .limit(3)
                .toList();
        assertThat(together).allSatisfy(reply -> assertThat(reply.join().text()).isEqualTo(alone));
    }

    @Test
    void theQueryOverridesThePipeline() {
        assertThat(texts(predict("?orientation=false", PAGE)).get(0)).contains("a𠀀b");
        JsonNode strict = predict("?score_thresh=1", PAGE).expect(200).json().at("/results/0");
        assertThat(strict.get("rec_texts")).isEmpty();
        assertThat(strict.get("dt_polys")).hasSize(6);
        predict("?unwarping=true", PAGE).expectProblem(400, "BAD_REQUEST", "unwarping", "no model");
        predict("?limit_type=most", PAGE).expectProblem(400, "BAD_REQUEST", "limit_type");
        predict("?topk=1", PAGE).expectProblem(400, "BAD_REQUEST", "topk");
    }

    @Test
    void theWordsOfALineThatIsUpsideDownRunFromTheRight() {
        JsonNode result = predict("?word_boxes=true", PAGE).expect(200).json().at("/results/0");
        assertThat(result.at("/text_word/4")).extracting(JsonNode::stringValue).containsExactly("b", "𠀀", "a");
        // The line starts at x = 130, and its cells are 14 pixels long, from 28, 48 and 68 along it.
        for (int word = 0; word < 3; word++) {
            assertThat(result.at("/text_word_boxes/4/" + word + "/0").intValue())
                    .isBetween(88 - 20 * word, 103 - 20 * word);
        }
    }

    @Test
    void theAnswerIsDrawnOnTheUprightPage() {
        define(server, "whole", OcrModels.WHOLE_PIPELINE).expect(201);
        JsonNode result = server.post(
                        "/api/pipelines/whole/predict?draw=true&unwarping=false", Recorded.bytes("sideways.png"))
                .expect(200)
                .json()
                .at("/results/0");
        Picture drawn = OcrModels.decode(result.get("image").binaryValue());

        assertThat(result.get("angle").intValue()).isEqualTo(90);
        assertThat(List.of(drawn.width(), result.get("width").intValue())).containsOnly(544);
        int greenOfOutline = (54 * drawn.width() + 60) * 3 + 1;
        assertThat(OcrModels.page().rgb()[greenOfOutline] & 255).isEqualTo(255);
        assertThat(drawn.rgb()[greenOfOutline] & 255).isLessThan(160);
    }

    @Test
    void anOldRecognizerNeedsOnlyItsDictionaryAndThePipelineFollowsItsVersions() {
        String definition = LINES.replace(": \"recognizer\"", ": \"old\"");
        OcrModels.uploadBare(server, "old", "recognizer").expect(201);
        define(server, "old", definition).expectProblem(400, "UNSUPPORTED_TASK", "recognizer", "without a dictionary");
        OcrModels.uploadBare(server, "old", "recognizer", Part.file("keys.txt", "a\nb\n"))
                .expect(201);
        define(server, "old", definition).expectProblem(400, "BAD_MODEL_FILES", "2 entries", "6 classes");

        OcrModels.uploadBare(server, "old", "recognizer", Part.file("keys.txt", "\ufeffa\r\nb\r\n中\r\n𠀀"))
                .expect(201);
        define(server, "old", definition).expect(201);
        assertThat(texts(server.post("/api/pipelines/old/predict", PAGE))).containsExactly(TEXT);
        OcrModels.uploadBare(server, "old", "recognizer", Part.file("keys.txt", "w\nx\ny\nz\n"))
                .expect(201);
        assertThat(texts(server.post("/api/pipelines/old/predict", PAGE)).get(0))
                .startsWith("wxy");
    }

    @Test
    void aRecognizersShadowIsComparedWithOutputsThatLaterLinesHaveNotOverwritten() {
        OcrModels.upload(server, "shadowed", "recognizer").expect(201);
        OcrModels.upload(server, "shadowed", "recognizer").expect(201);
        define(server, "shadowed", LINES.replace(": \"recognizer\"", ": \"shadowed\""))
                .expect(201);
        server.send("PUT", "/api/models/shadowed/shadow", BodyPublishers.ofString("{\"version\": 1}"))
                .join()
                .expect(200);

        await(() -> {
            assertThat(texts(server.post("/api/pipelines/shadowed/predict", PAGE)))
                    .containsExactly(TEXT);
            return server.get("/api/models/shadowed")
                            .json()
                            .at("/shadow/compared")
                            .intValue()
                    >= 2 * TEXT.size();
        });

        assertThat(server.get("/api/models/shadowed")
                        .json()
                        .at("/shadow/differing_share")
                        .doubleValue())
                .isZero();
    }

    @Test
    void eachModelAlsoAnswersAlone() {
        JsonNode found = server.post("/api/models/detector/predict", PAGE)
                .expect(200)
                .json()
                .at("/results/0");
        assertThat(found.get("dt_polys"))
                .containsExactlyInAnyOrderElementsOf(
                        Recorded.cases("pipeline.json").get(0).at("/result/dt_polys"));
        assertThat(found.get("dt_scores")).hasSize(6);
        byte[] line = Encoder.png(OcrModels.page().crop(19, 33, 89, 21));
        JsonNode read = server.post("/api/models/recognizer/predict", line)
                .expect(200)
                .json()
                .at("/results/0");
        assertThat(read.get("rec_text").stringValue()).isEqualTo("ab中");
    }

    @Test
    void aModelWithNoConfigurationAnswersAloneByItsDictionaryOrItsRole() {
        byte[] line = Encoder.png(OcrModels.page().crop(19, 33, 89, 21));
        OcrModels.uploadBare(server, "keyed", "recognizer", Part.file("keys.txt", "a\nb\n"))
                .expect(201);
        server.post("/api/models/keyed/predict", line).expectProblem(400, "UNSUPPORTED_TASK", "2 entries", "6 classes");
        OcrModels.uploadBare(server, "keyed", "recognizer", Part.file("keys.txt", "a\nb\n中\n𠀀"))
                .expect(201);
        assertThat(server.post("/api/models/keyed/predict", line).expect(200).text())
                .contains("ab中");

        OcrModels.uploadBare(server, "cast", "detector").expect(201);
        server.post("/api/models/cast/predict", PAGE).expectProblem(400, "UNSUPPORTED_TASK", "No configuration");
        define(server, "cast", LINES.replace(": \"detector\"", ": \"cast\"")).expect(201);
        assertThat(server.post("/api/models/cast/predict?thresh=0.4", PAGE)
                        .expect(200)
                        .json()
                        .get("task")
                        .stringValue())
                .isEqualTo("text-detection");
    }

    @Test
    void marginsChangeWhatTheRecognizerSeesAndNoBox() {
        JsonNode tight = predict("", PAGE).expect(200).json().at("/results/0");
        JsonNode roomy = predict("?line_margins=on", PAGE).expect(200).json().at("/results/0");
        assertThat(roomy.get("rec_polys")).isEqualTo(tight.get("rec_polys"));
        assertThat(roomy.get("rec_scores")).isNotEqualTo(tight.get("rec_scores"));
        assertThat(roomy.at("/rec_texts/0")).isEqualTo(tight.at("/rec_texts/0"));
    }

    private static Reply predict(String query, byte[] file) {
        return server.post("/api/pipelines/lines/predict" + query, file);
    }

    private static List<List<String>> texts(Reply reply) {
        return reply.expect(200)
                .json()
                .get("results")
                .valueStream()
                .map(result -> result.get("rec_texts")
                        .valueStream()
                        .map(JsonNode::stringValue)
                        .toList())
                .toList();
    }
}
