package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Reply;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The protocols' extensions over REST, on the sample model. The expected scores are Paddle's. */
class ProtocolRoutesTest {
    private static final String MODEL = "/v2/models/digits";
    private static final String INFER = MODEL + "/infer";
    private static final String REPOSITORY = "/v2/repository/models/";

    @TempDir
    static Path data;

    private static TestServer server;
    private static ObjectNode request;
    private static float[] image;

    @BeforeAll
    static void start() {
        request = (ObjectNode) Json.MAPPER.readTree(Path.of("models/digits/request.json"));
        image = Json.MAPPER.treeToValue(request.at("/inputs/0/data"), float[].class);
        server = new TestServer(data, null, "--paddock.models=models", "--paddock.limits.request-size=1MB");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void theConfigurationLeavesOutTheBatchAxis() {
        JsonNode config = server.get(MODEL + "/versions/1/config").expect(200).json();

        assertThat(config.get("max_batch_size").intValue()).isPositive();
        assertThat(config.get("input")).hasToString("""
                [{"name":"image","data_type":"TYPE_FP32","format":"FORMAT_NONE","dims":[3,28,28],"optional":false}]""");
        assertThat(config.at("/output/0/dims")).hasToString("[10]");
    }

    @Test
    void statisticsAreNumbersThatMove() {
        JsonNode before = server.get(MODEL + "/stats").json().at("/model_stats/0");
        server.post(INFER, request.toString()).expect(200);
        server.post(INFER, "{").expect(400);
        JsonNode after = server.get("/v2/models/stats").json().at("/model_stats/0");

        for (String counter : List.of(
                "/inference_count",
                "/execution_count",
                "/inference_stats/success/count",
                "/inference_stats/fail/count")) {
            assertThat(after.at(counter).longValue() - before.at(counter).longValue())
                    .as(counter)
                    .isEqualTo(1);
        }
        assertThat(after.at("/inference_stats/cache_miss")).hasToString("{\"count\":0,\"ns\":0}");
        server.get("/v2/models/other/stats").expectError(404, "no model 'other'");
    }

    @Test
    void classifiesWithLabels() {
        ObjectNode asking = request.deepCopy();
        asking.putArray("outputs")
                .addObject()
                .put("name", "fetch_name_0")
                .putObject("parameters")
                .put("classification", 2);

        assertThat(server.post(INFER, asking.toString()).json().at("/outputs/0"))
                .hasToString("""
                {"name":"fetch_name_0","datatype":"BYTES","shape":[1,2],"data":["0.983679:3:3","0.005002:5:5"]}""");
        server.post("/api/models/digits/explain", asking.toString())
                .expectProblem(400, "BAD_REQUEST", "'classification'");
    }

    @Test
    void aBodyWithNoJsonIsTheOnlyInput() {
        ByteBuffer two = ByteBuffer.allocate(8 * image.length).order(ByteOrder.LITTLE_ENDIAN);
        two.asFloatBuffer().put(image).put(image);

        Reply reply =
                server.post(INFER, two.array(), InferRoute.JSON_LENGTH, "0").expect(200);

        assertThat(reply.text()).contains("\"shape\":[2,10],\"parameters\":{\"binary_data_size\":80}");
        server.post(INFER, new byte[9409], InferRoute.JSON_LENGTH, "0").expectError(400, "9409 bytes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "deflate"})
    void compressesBothWaysWithinTheLimit(String coding) throws IOException {
        byte[] body = compress(coding, request.toString());

        Reply reply = server.post(INFER, body, "Content-Encoding", coding, "Accept-Encoding", coding)
                .expect(200);

        assertThat(reply.header("Content-Encoding")).isEqualTo(coding);
        InputStream sent = new ByteArrayInputStream(reply.body());
        assertThat(coding.equals("gzip") ? new GZIPInputStream(sent) : new InflaterInputStream(sent))
                .hasBinaryContent(server.post(INFER, request.toString()).body());
        server.post(INFER, request.toString(), "Content-Encoding", coding).expectError(400, "not whole " + coding);
        server.post(INFER, Arrays.copyOf(body, body.length - 2), "Content-Encoding", coding)
                .expectError(400, "not whole " + coding);
        server.post(INFER, compress(coding, request + " ".repeat(2 << 20)), "Content-Encoding", coding)
                .expectError(413, "request-size");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gzip, deflate, br          | ''
            gzip;q=0                   | ''
            identity, gzip;q=0.5       | ''
            gzip;q=0.5, deflate; q=0.8 | deflate
            GZIP, *;q=0                | gzip
            """)
    void compressesAReplyOnlyForAClientThatChose(String accepted, String coding) {
        assertThat(server.post(INFER, request.toString(), "Accept-Encoding", accepted)
                        .header("Content-Encoding"))
                .isEqualTo(coding);
    }

    @Test
    void loadsFilesAndUnloads() throws IOException {
        ObjectNode body = Json.object();
        ObjectNode parameters = body.putObject("parameters").put("config", "{}");
        for (String name : List.of("inference.json", "inference.pdiparams")) {
            parameters.put("file:1/" + name, Files.readAllBytes(Path.of("models/digits", name)));
        }
        server.post(REPOSITORY + "sent/load", body.toString()).expect(200);
        server.post("/v2/models/sent/versions/1/infer", request.toString()).expect(200);

        server.post(REPOSITORY + "sent/unload", "{\"parameters\":{\"unload_dependents\":false}}")
                .expect(200);
        server.get("/v2/models/sent/ready").expect(503);
        server.get("/v1/models/sent").expect(503);
        assertThat(server.post("/v2/repository/index", "").json().get(1)).hasToString("""
                {"name":"sent","version":"1","state":"UNAVAILABLE","reason":"unloaded"}""");
        assertThat(server.post("/v2/repository/index", "{\"ready\":true}")
                        .json()
                        .findValuesAsString("name"))
                .containsExactly("digits");

        server.post(REPOSITORY + "sent/load", "").expect(200);
        server.get("/v2/models/sent/ready").expect(200);
        server.delete("/api/models/sent").expect(204);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                                   | 404 | no model 'bad'
            {"file:1/../a":"AA=="}               | 400 | inside the model's folder
            {"file:/a":"AA=="}                   | 400 | inside the model's folder
            {"file:1/a":"A*=="}                  | 400 | base64
            {"file:1/a":7}                       | 400 | base64
            {"file:1/a":"AA==","file:2/a":"AA=="}| 400 | one version at a time
            {"files:1/a":"AA=="}                 | 400 | no parameter 'files:1/a'
            """)
    void refusesABadLoad(String parameters, int status, String words) {
        server.post(REPOSITORY + "bad/load", "{\"parameters\":" + parameters + "}")
                .expectError(status, words);
        server.get("/api/models/bad").expect(404);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            */*              | python-httpx/0.28.1 | {"status":"alive"}
            application/json | curl/8.5.0          | {"status":"alive"}
            */*              | curl/8.5.0          | <!doctype html>
            text/html        | python-httpx/0.28.1 | <!doctype html>
            """)
    void theRootIsThePageExceptForKServesClient(String accepted, String agent, String start) {
        assertThat(server.send("GET", "/", BodyPublishers.noBody(), "Accept", accepted, "User-Agent", agent)
                        .join()
                        .text())
                .startsWith(start);
    }

    @Test
    void speaksKServeV1() {
        assertThat(server.get("/v1/models").text()).isEqualTo("{\"models\":[\"digits\"]}");
        assertThat(server.get("/v1/models/digits").text()).isEqualTo("{\"name\":\"digits\",\"ready\":true}");
        server.get("/v1/models/digits:predict").expectError(405, "GET");
        String rows = "{\"instances\":[%s,{\"image\":%s}]}".formatted(nestedImage(), nestedImage());

        JsonNode predictions = server.post("/v1/models/digits:predict", rows)
                .expect(200)
                .json()
                .get("predictions");
        JsonNode explained = server.post("/v1/models/digits:explain?method=integrated_gradients&steps=4", rows)
                .expect(200)
                .json();

        assertThat(predictions)
                .hasSize(2)
                .allSatisfy(row -> assertThat(row.get(3).doubleValue()).isBetween(0.98367, 0.98369));
        assertThat(explained.propertyNames()).containsExactly("explanations", "classes", "scores", "baseline_scores");
        assertThat(explained.get("classes")).hasToString("[3,3]");
        assertThat(explained.at("/explanations/1/2/27")).hasSize(28);
        server.post("/v1/models/digits:predict", "{\"instances\":[[1,2]]}").expectError(400, "shape [1, 2]");
    }

    private static ArrayNode nestedImage() {
        float[][][] nested = new float[3][28][28];
        for (int i = 0; i < image.length; i++) {
            nested[i / 784][i / 28 % 28][i % 28] = image[i];
        }
        return (ArrayNode) Json.tree(nested);
    }

    private static byte[] compress(String coding, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = coding.equals("gzip") ? new GZIPOutputStream(bytes) : new DeflaterOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
