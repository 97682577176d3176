package dev.paddock.api;

import static dev.paddock.api.TestServer.Part.field;
import static dev.paddock.api.TestServer.Part.file;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The whole server, with its engine, on the sample model. The expected answer is Paddle's. */
class SampleModelTest {
    private static final String INFER = "/v2/models/digits/infer";

    @TempDir
    static Path data;

    private static TestServer server;
    private static byte[] program;
    private static byte[] weights;
    private static byte[] request;
    private static float[] paddles;

    @BeforeAll
    static void start() throws IOException {
        program = Files.readAllBytes(Path.of("models/digits/inference.json"));
        weights = Files.readAllBytes(Path.of("models/digits/inference.pdiparams"));
        request = Files.readAllBytes(Path.of("models/digits/request.json"));
        paddles = floats(Json.MAPPER
                .readTree(Path.of("src/test/resources/digits-answer.json"))
                .at("/outputs/0/data"));
        server = new TestServer(data, null, "--paddock.models=models");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void theImportedSampleAnswersAsPaddleDoes() {
        assertThat(server.get("/v2/models/digits").json().get("inputs"))
                .hasToString("[{\"name\":\"image\",\"datatype\":\"FP32\",\"shape\":[-1,3,28,28]}]");
        assertAnswers("digits");
    }

    @Test
    void answersBinaryWithBinary() {
        float[] image = floats(Json.MAPPER.readTree(request).at("/inputs/0/data"));
        byte[] head = """
                {"parameters": {"binary_data_output": true}, "inputs": [{"name": "image", "datatype": "FP32",
                 "shape": [1, 3, 28, 28], "parameters": {"binary_data_size": 9408}}]}""".getBytes(UTF_8);
        ByteBuffer body = ByteBuffer.allocate(head.length + 9408)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(head);
        body.asFloatBuffer().put(image);

        Reply reply = server.post(INFER, body.array(), InferRoute.JSON_LENGTH, "" + head.length)
                .expect(200);

        float[] scores = new float[10];
        int start = Integer.parseInt(reply.header(InferRoute.JSON_LENGTH));
        ByteBuffer.wrap(reply.body(), start, 40)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .get(scores);
        assertThat(scores).containsExactly(paddles, within(1e-5f));
    }

    @Test
    void anUploadedArchiveIsStillThereAfterARestart() throws IOException {
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(archive)) {
            zip.putNextEntry(new ZipEntry("model/inference.json"));
            zip.write(program);
            zip.putNextEntry(new ZipEntry("model/inference.pdiparams"));
            zip.write(weights);
        }
        Part settings = field("settings", "{\"outputs\": {\"scores\": \"%52\"}}");
        server.upload("zipped", file("download", archive.toByteArray()), settings)
                .expect(201);

        server.close();
        server = new TestServer(data, null, "--paddock.models=models");

        assertThat(assertAnswers("zipped").at("/outputs/0/name").stringValue()).isEqualTo("scores");
        assertThat(server.get("/api/models/digits").json().get("versions")).hasSize(1);
    }

    @Test
    void aBadUploadNamesItsFaultAndLeavesNothing() {
        String[] before = data.resolve("files").toFile().list();
        Part goodProgram = file("inference.json", program);
        Part goodWeights = file("inference.pdiparams", weights);
        String custom =
                new String(program, UTF_8).replace("1.softmax", "1.my_softmax").replace("1.matmul", "1.my_matmul");

        server.upload("bad", goodProgram, file("cut.pdiparams", Arrays.copyOf(weights, weights.length - 1)))
                .expectProblem(400, "BAD_PARAMETERS", "cut.pdiparams");
        server.upload("bad", file("cut.json", Arrays.copyOf(program, 999)), goodWeights)
                .expectProblem(400, "BAD_PROGRAM", "cut.json");
        server.upload("bad", goodProgram).expectProblem(400, "BAD_MODEL_FILES", "inference.json");
        server.upload("bad", file("inference.json", custom), goodWeights)
                .expectProblem(400, "UNSUPPORTED_OPERATOR", "my_softmax", "my_matmul");
        server.upload("bad", goodProgram, goodWeights, field("settings", "{\"outputs\": [\"nowhere\"]}"))
                .expectProblem(400, "BAD_SETTINGS", "nowhere");
        server.upload("bad", goodProgram, goodWeights, field("settings", "{\"device\": \"cuda:99\"}"))
                .expectProblem(400, "DEVICE_UNAVAILABLE", "cuda:99");

        server.get("/api/models/bad").expect(404);
        assertThat(data.resolve("files").toFile().list()).containsExactlyInAnyOrder(before);
        assertAnswers("digits");
    }

    @Test
    void aBadRequestSaysWhatWasExpected() {
        withInput(input -> input.put("name", "picture")).expectError(400, "picture", "image");
        withInput(input -> input.put("datatype", "FP64")).expectError(400, "image", "float32", "float64");
        withInput(input -> input.putArray("shape").add(1).add(28).add(28).add(3))
                .expectError(400, "image", "3, 28, 28");
        withInput(input -> input.withArray("data").remove(0)).expectError(400, "image", "2351", "2352");
        server.post(INFER, "{\"inputs\": []}").expectError(400, "image");
        ObjectNode asking = (ObjectNode) Json.MAPPER.readTree(request);
        asking.putArray("outputs").addObject().put("name", "logits");
        server.post(INFER, asking.toString()).expectError(400, "logits", "fetch_name_0");

        assertAnswers("digits");
    }

    private static Reply withInput(Consumer<ObjectNode> change) {
        JsonNode changed = Json.MAPPER.readTree(request);
        change.accept((ObjectNode) changed.at("/inputs/0"));
        return server.post(INFER, changed.toString());
    }

    private static JsonNode assertAnswers(String model) {
        JsonNode answer = server.post("/v2/models/" + model + "/infer", request)
                .expect(200)
                .json();
        assertThat(floats(answer.at("/outputs/0/data"))).containsExactly(paddles, within(1e-5f));
        return answer;
    }

    private static float[] floats(JsonNode array) {
        return Json.MAPPER.treeToValue(array, float[].class);
    }
}
