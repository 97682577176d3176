package dev.paddock.api;

import static dev.paddock.api.TestServer.MULTIPART;
import static dev.paddock.api.TestServer.Part.field;
import static dev.paddock.api.TestServer.Part.file;
import static dev.paddock.api.TestServer.multipart;
import static dev.paddock.scheduler.FakeModel.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.inference.FakeLoader;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The HTTP contract, on a model that returns its inputs. */
class RoutesTest {
    private static final String INFER = "/v2/models/m/infer";
    private static final String VERSIONS = "/api/models/m/versions";
    private static final String X = "{\"name\":\"x\",\"datatype\":\"FP32\",\"shape\":[2],\"data\":[0.1,\"NaN\"]}";
    private static final String REQUEST = "{\"inputs\":[" + X + "]}";
    private static final Part MODEL = file("model", "fine");
    private static final FakeLoader LOADER = new FakeLoader();

    @TempDir
    static Path data;

    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(
                data,
                LOADER,
                "--paddock.models=",
                "--paddock.storage.grace=0",
                "--paddock.cpu.threads=1",
                "--paddock.limits.queue-length=1",
                "--paddock.limits.request-size=1MB",
                "--paddock.limits.upload-size=8MB",
                "--paddock.limits.upload-files=2000");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void nothingIsLeftOnceTheModelIsDeleted() {
        server.delete("/api/models/m");
        assertThat(server.get("/api/models").text()).isEqualTo("{\"models\":[]}");
        await(() -> data.resolve("files").toFile().list().length == 0);
        assertThat(data.resolve("scratch").toFile().list()).noneMatch(name -> name.startsWith("upload"));
        assertThat(metrics()).doesNotContain("model=\"m\"");
    }

    @Test
    void uploadsListsDescribesAndDeletes() {
        Reply first = server.upload("m", field("settings", "{\"outputs\": [\"y\"]}"), MODEL)
                .expect(201);
        assertThat(first.header("Location")).isEqualTo(VERSIONS + "/1");
        assertThat(first.text()).startsWith("{\"model\":\"m\",\"version\":1,\"state\":\"ready\"");
        assertThat(first.json().at("/inputs/0")).hasToString("{\"name\":\"x\",\"datatype\":\"FP32\",\"shape\":[-1]}");
        assertThat(first.json().at("/settings/outputs")).hasToString("{\"y\":\"y\"}");
        server.post(VERSIONS + "?stage=true", multipart(MODEL), "Content-Type", MULTIPART, "Accept", "text/html")
                .expect(201);

        JsonNode model = server.get("/api/models").json().at("/models/0");
        assertThat(model).isEqualTo(server.get("/api/models/m").json());
        assertThat(model.get("default_version").intValue()).isEqualTo(1);
        assertThat(model.at("/versions/1/staged").booleanValue()).isTrue();
        assertThat(server.post(INFER, REQUEST).text()).contains("\"model_version\":\"1\"");
        assertThat(server.post("/v2/models/m/versions/2/infer", REQUEST).text()).contains("\"model_version\":\"2\"");

        server.delete(VERSIONS + "/2").expect(204);
        server.delete(VERSIONS + "/2").expectProblem(404, "NOT_FOUND", "no version '2'");
        server.get(VERSIONS + "/latest").expectProblem(404, "NOT_FOUND", "no version 'latest'");
        assertThat(server.upload("m", MODEL).json().get("version").intValue()).isEqualTo(3);
        server.delete("/api/models/m").expect(204);
        server.delete("/api/models/m").expectProblem(404, "NOT_FOUND", "no model 'm'");
    }

    @Test
    void noPartOfADeletionsAddressIsIgnored() {
        server.upload("m", MODEL).expect(201);

        server.delete("/api/models/m?version=2").expectProblem(400, "BAD_REQUEST", "'version'");
        server.delete(VERSIONS + "/1?dry_run=true").expectProblem(400, "BAD_REQUEST", "'dry_run'");
        server.delete("/api/models/m;old").expectProblem(400, "BAD_REQUEST", "semicolon");
        server.post(VERSIONS + ";stage=true", multipart(MODEL), "Content-Type", MULTIPART)
                .expectProblem(400, "BAD_REQUEST", "semicolon");

        assertThat(server.get("/api/models/m").json().get("versions")).hasSize(1);
    }

    @Test
    void refusesANestedMultipartWithoutABoundary() {
        Part nested = new Part("name=\"file\"\r\nContent-Type: multipart/mixed".getBytes(UTF_8), new byte[1]);
        server.upload("m", MODEL, nested).expectProblem(400, "BAD_REQUEST", "no boundary");
    }

    @Test
    void fileNamesAreOnlyLabels() {
        Part notUtf8 =
                new Part("name=\"file\"; filename=\"\u00c4\u00a3\u00d0.json\"".getBytes(ISO_8859_1), new byte[1]);
        String longName = "deep/".repeat(400) + "w";
        server.upload(
                        "m",
                        file("../../escaped", "a"),
                        file("模型.json", "b"),
                        file("a\0b", "c"),
                        field("file", "d"),
                        file(longName, "e"),
                        notUtf8)
                .expect(201);

        assertThat(server.get(VERSIONS + "/1").json().get("files").findValuesAsString("name"))
                .startsWith("../../escaped", "模型.json", "a b", "file 4", longName)
                .hasSize(6);
        assertThat(data.resolve("files").toFile().list()).hasSize(6).allMatch(name -> name.matches("[0-9a-f]{64}"));
    }

    @Test
    void takesThousandsOfPartsUpToTheLimit() {
        Part[] parts = IntStream.range(0, 2001)
                .mapToObj(i -> file("w_" + i, "" + i % 50))
                .toArray(Part[]::new);
        server.upload("m", parts).expectProblem(413, "TOO_LARGE", "2000 files");
        server.upload("m", Arrays.copyOf(parts, 2000)).expect(201);
        assertThat(server.get(VERSIONS + "/1").json().get("files")).hasSize(2000);
    }

    @Test
    void refusesABadUploadAndKeepsNothing() {
        server.upload("m", file("model", "broken")).expectProblem(400, "BAD_PROGRAM", "It is broken.");
        server.upload("m", file("model", "huge")).expectProblem(413, "TOO_LARGE", "does not fit");
        server.upload("m", MODEL, field("settings", "{\"ouputs\": []}")).expectProblem(400, "BAD_SETTINGS", "'ouputs'");
        server.upload("m", MODEL, field("setting", "{}")).expectProblem(400, "BAD_REQUEST", "'setting'");
        server.upload("m", field("settings", ""), field("settings", "")).expectProblem(400, "BAD_REQUEST", "two parts");
        server.upload("m").expectProblem(400, "BAD_REQUEST", "no part 'file'");
        server.post(VERSIONS, "{}").expectProblem(415, "UNSUPPORTED_MEDIA_TYPE", "multipart/form-data");
        server.post(VERSIONS, "x", "Content-Type", "multipart/form-data").expectProblem(400, "BAD_REQUEST", "boundary");
        byte[] whole = multipart(MODEL, file("weights", "x".repeat(100)));
        server.post(VERSIONS, Arrays.copyOf(whole, whole.length - 50), "Content-Type", MULTIPART)
                .expectProblem(400, "BAD_REQUEST", "cut short");
        server.post(VERSIONS + "?staged=true", whole, "Content-Type", MULTIPART)
                .expectProblem(400, "BAD_REQUEST", "staged=true");
        assertThat(server.get("/api/models").json().get("models")).isEmpty();
    }

    @Test
    void aClientThatIsStillSendingGetsItsRefusal() {
        server.upload("bad%20name", file("model", new byte[7 << 20])).expectProblem(400, "BAD_REQUEST", "'bad name'");
        byte[] large = multipart(file("model", new byte[20 << 20]));
        server.post(VERSIONS, large, "Content-Type", MULTIPART).expectProblem(413, "TOO_LARGE", "8388608 bytes");
        var chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large));
        server.send("POST", VERSIONS, chunked, "Content-Type", MULTIPART)
                .join()
                .expectProblem(413, "TOO_LARGE", "limit");
    }

    @Test
    void routingErrorsTakeTheFormOfTheirPath() {
        server.get("/api/nothing").expectProblem(404, "NOT_FOUND", "/api/nothing");
        server.get("/v2/nothing").expectError(404, "/v2/nothing");
        server.get("/v1/nothing").expectError(404, "/v1/nothing");
        server.post("/api/models", "").expectProblem(405, "METHOD_NOT_ALLOWED", "POST");
        server.get(INFER).expectError(405, "GET");
        assertThat(server.get(INFER).header("Allow")).isEqualTo("POST");
        server.get("/api/models/a%2Fb").expectProblem(400, "BAD_REQUEST", "cannot be taken");
        server.get("/v2/models/a%2Fb").expectError(400, "cannot be taken");
        server.post(INFER, REQUEST).expectError(404, "no model 'm'");
    }

    @Test
    void answersHealthAndMetadata() {
        server.get("/v2/models/m/ready").expectError(404, "no model 'm'");
        server.upload("m", MODEL);

        assertThat(server.get("/v2/health/live").expect(200).text()).isEqualTo("{\"live\":true}");
        assertThat(server.get("/v2/health/ready").expect(200).text()).isEqualTo("{\"ready\":true}");
        assertThat(server.get("/v2").json().get("extensions").toString()).contains("binary_tensor_data", "statistics");
        assertThat(server.get("/v2/models/m/versions/1/ready").text()).isEqualTo("{\"name\":\"m\",\"ready\":true}");
        JsonNode metadata = server.get("/v2/models/m").json();
        assertThat(metadata).isEqualTo(server.get("/v2/models/m/versions/1").json());
        assertThat(metadata.get("versions")).hasToString("[\"1\"]");
        assertThat(metadata.get("inputs").findValuesAsString("name"))
                .containsExactly("x", "words", "words.lod", "words.lod.1");
    }

    @Test
    void infersWhateverTheContentType() {
        server.upload("m", MODEL);
        String request = "{\"id\":\"\\\"7\",\"outputs\":null,\"unknown\":{\"inputs\":[1]},\"inputs\":[" + X + "]}";
        String expected = "{\"model_name\":\"m\",\"model_version\":\"1\",\"id\":\"\\\"7\",\"outputs\":[" + X + "]}";

        assertThat(server.post(INFER, request).text()).isEqualTo(expected);
        for (String type : new String[] {"application/json", "application/x-www-form-urlencoded", MULTIPART, "?"}) {
            Reply reply = server.post(INFER, request, "Content-Type", type);
            assertThat(reply.text()).isEqualTo(expected);
            assertThat(reply.header("Content-Type")).isEqualTo("application/json");
        }
        server.post(INFER, request, "Content-Encoding", "br").expectError(415, "'br'");
        server.post(INFER, request + " ".repeat(4 << 20)).expectError(413, "paddock.limits.request-size");
    }

    @Test
    void mixesBinaryAndJsonTensorsBothWays() {
        server.upload("m", MODEL);
        String head = """
                {"inputs":[{"name":"b","datatype":"INT16","shape":[1],"parameters":{"binary_data_size":2}},
                           {"name":"j","datatype":"INT16","shape":[1],"data":[16961]}],
                 "outputs":[{"name":"j"},{"name":"b","parameters":{"binary_data":false}}],
                 "parameters":{"binary_data_output":true}}""";

        Reply reply = server.post(INFER, head + "\1\2", InferRoute.JSON_LENGTH, "" + head.getBytes(UTF_8).length);

        String json = """
                {"model_name":"m","model_version":"1","outputs":[\
                {"name":"j","datatype":"INT16","shape":[1],"parameters":{"binary_data_size":2}},\
                {"name":"b","datatype":"INT16","shape":[1],"data":[513]}]}""";
        assertThat(reply.text()).isEqualTo(json + "AB");
        assertThat(reply.header(InferRoute.JSON_LENGTH)).isEqualTo("" + json.length());
        assertThat(reply.header("Content-Type")).isEqualTo("application/octet-stream");
    }

    @Test
    void aFullQueueIs429AndAPassedDeadline504() {
        server.upload("m", MODEL);
        CompletableFuture<Void> gate = LOADER.last().holdRuns();
        var running = server.send("POST", INFER, BodyPublishers.ofString(REQUEST));
        await(() -> LOADER.last().runs.get() == 1);
        server.post(INFER, "{\"parameters\":{\"timeout\":1500},\"inputs\":[]}").expectError(504, "0.0015 s");
        var queued = server.send("POST", INFER, BodyPublishers.ofString(REQUEST));
        await(() -> metrics().contains("paddock_queue_requests{device=\"cpu\"} 1"));

        Reply refused = server.post(INFER, REQUEST);
        refused.expectError(429, "queue is full");
        assertThat(refused.header("Retry-After")).isEqualTo("1");
        server.get("/v2/health/ready").expect(200);

        gate.complete(null);
        running.join().expect(200);
        queued.join().expect(200);
        server.post(INFER, "{").expectError(400, "not valid JSON");
        assertThat(metrics())
                .contains(counted("success", 2), counted("timeout", 1), counted("overloaded", 1), counted("refused", 1))
                .contains("paddock_compute_duration_seconds_count{device=\"cpu\",model=\"m\",version=\"1\"} 2");
    }

    @Test
    void theLongestTimeoutIsAccepted() {
        server.upload("m", MODEL);
        server.post(INFER, "{\"parameters\":{\"timeout\":9223372036854775807},\"inputs\":[]}")
                .expect(200);
    }

    @Test
    void aFaultOfOurOwnIsA500ThatShowsNoInsides() {
        server.upload("m", MODEL);
        LOADER.last().duringRun = () -> {
            throw new IllegalStateException("A fault made for this test.");
        };
        Reply reply = server.post(INFER, REQUEST);
        reply.expectError(500, "server's log");
        assertThat(reply.text()).doesNotContain("made for this test");
    }

    private static String counted(String outcome, int count) {
        return "paddock_requests_total{device=\"cpu\",model=\"m\",outcome=\"%s\",version=\"1\"} %s.0"
                .formatted(outcome, count);
    }

    private static String metrics() {
        return server.get("/actuator/prometheus").expect(200).text();
    }
}
