package dev.paddock.api;

import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Rollouts on the real engine. */
class RolloutRoutesTest {
    @TempDir
    static Path data;

    private static TestServer server;
    private static byte[] program;
    private static byte[] weights;

    @BeforeAll
    static void start() throws IOException {
        program = Files.readAllBytes(Path.of("models/digits/inference.json"));
        weights = Files.readAllBytes(Path.of("models/digits/inference.pdiparams"));
        server = new TestServer(data, null, "--paddock.models=", "--paddock.unloading.budget=" + budgetForThree());
        upload("strict", false, weights);
        upload("strict", true, weights);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aCandidateGoesFromShadowToCanaryToDefaultAndBack() {
        upload("m", false, weights);
        upload("m", true, weights);
        upload("m", true, retrained());

        assertThat(shadowAfterOneRequest(2).get("differing_share").doubleValue())
                .isZero();
        JsonNode shadow = shadowAfterOneRequest(3);
        assertThat(shadow.get("differing_share").doubleValue()).isEqualTo(1);
        assertThat(shadow.get("last_difference").stringValue()).contains("differs in");
        server.delete("/api/models/m/versions/3").expectProblem(409, "IN_USE", "the shadow");

        JsonNode model =
                put("m/canary", "{\"version\": 3, \"weight\": 1}").expect(200).json();
        assertThat(model.get("canary")).hasToString("{\"version\":3,\"weight\":1.0}");
        assertThat(versionAnswering("m")).isEqualTo("3");

        put("m/aliases/stable", "{\"version\": 1}").expect(200);
        server.post("/api/models/m/versions/3/promote", "").expect(200);
        model = server.get("/api/models/m").json();
        assertThat(Stream.of("canary", "shadow", "default_version", "rollback_version", "aliases")
                        .map(model::get))
                .map(JsonNode::toString)
                .containsExactly("null", "null", "3", "1", "{\"stable\":1}");
        assertThat(versionAnswering("m/versions/stable")).isEqualTo("1");
        assertThat(server.get("/api/models/m/versions/stable")
                        .json()
                        .get("version")
                        .intValue())
                .isEqualTo(1);

        server.post("/api/models/m/rollback", "").expect(200);
        assertThat(versionAnswering("m")).isEqualTo("1");
        server.post("/api/models/m/rollback", "").expectProblem(409, "IN_USE", "no unstaged version");
        server.delete("/api/models/m/versions/1").expectProblem(409, "IN_USE", "alias 'stable'");
        server.delete("/api/models/m/aliases/stable").expect(200);
        server.delete("/api/models/m/aliases/stable").expectProblem(404, "NOT_FOUND", "no alias");
        put("m/pin", "{\"version\": 2}").expect(200);
        assertThat(versionAnswering("m")).isEqualTo("2");
        server.delete("/api/models/m/versions/2").expectProblem(409, "IN_USE", "the pin");
        server.delete("/api/models/m/pin").expect(200);
        server.delete("/api/models/m/versions/2").expect(204);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pin          |                                    | 400 | not a JSON object
            pin          | {"version": 1} 2                   | 400 | not valid JSON
            pin          | {}                                 | 400 | no 'version'
            pin          | {"version": "1"}                   | 400 | cannot be "1"
            pin          | {"version": 1.5}                   | 400 | cannot be 1.5
            pin          | {"version": 4294967297}            | 400 | cannot be 4294967297
            pin          | {"version": 9}                     | 404 | no version '9'
            pin?a=1      | {"version": 1}                     | 400 | no query parameter
            aliases/2    | {"version": 1}                     | 400 | cannot be an alias
            canary       | {"version": 2}                     | 400 | no 'weight'
            canary       | {"version": 2, "wieght": 0.1}      | 400 | no key 'wieght'
            canary       | {"version": 2, "weight": 10}       | 400 | cannot be 10
            canary       | {"version": 2, "weight": NaN}      | 400 | cannot be
            canary       | {"version": 2, "weight": 1e999}    | 400 | cannot be
            canary       | {"version": 1, "weight": 0.1}      | 409 | is the default
            shadow       | {"version": 2, "share": -0.1}      | 400 | cannot be -0.1
            shadow       | {"version": 2, "rtol": -1}         | 400 | tolerances
            shadow       | {"version": 2, "atol": null}       | 400 | cannot be null
            """)
    void aBadChangeIsRefusedAndChangesNothing(String route, String body, int status, String words) {
        Reply reply = put("strict/" + route, body == null ? "" : body).expect(status);

        assertThat(reply.json().get("detail").stringValue()).contains(words);
        JsonNode model = server.get("/api/models/strict").json();
        assertThat(Stream.of("pinned_version", "canary", "shadow").map(model::get))
                .allMatch(JsonNode::isNull);
        assertThat(model.get("aliases")).isEmpty();
    }

    @Test
    void aRollbackThatNamesAVersionIsRefused() {
        server.post("/api/models/strict/rollback", "{\"version\": 1}").expectProblem(400, "BAD_REQUEST", "no body");
    }

    @Test
    void anIdleVersionIsStillDescribedAndReady() {
        Stream.of("idle", "crowd", "crowd", "crowd", "crowd").forEach(model -> upload(model, false, weights));

        JsonNode version = server.get("/api/models/idle/versions/1").json();
        assertThat(version.get("state").stringValue()).isEqualTo("idle");
        assertThat(version.at("/inputs/0/name").stringValue()).isEqualTo("image");
        assertThat(version.at("/batching/batchable").booleanValue()).isTrue();
        server.get("/v2/models/idle/ready").expect(200);
        server.get("/v2/models/idle").expect(200);
        assertThat(versionAnswering("idle")).isEqualTo("1");
    }

    @Test
    void sixteenClientsGetTheirOwnAnswersWhileVersionsComeAndGo() throws Exception {
        upload("busy", false, weights);
        AtomicBoolean changing = new AtomicBoolean(true);
        ExecutorService clients = Executors.newCachedThreadPool();
        List<Future<?>> callers = new ArrayList<>();
        put("busy/aliases/live", "{\"version\": 1}").expect(200);
        List<String> requests = IntStream.range(0, 16)
                .mapToObj(seed -> request(1 + seed % 3, seed))
                .toList();
        List<JsonNode> alone = requests.stream()
                .map(request -> infer("busy", request).get("outputs"))
                .toList();
        for (int i = 0; i < requests.size(); i++) {
            int client = i;
            callers.add(clients.submit(() -> {
                do {
                    String route = client % 4 == 0 ? "busy/versions/live" : "busy";
                    assertThat(infer(route, requests.get(client)).get("outputs"))
                            .isEqualTo(alone.get(client));
                } while (changing.get());
            }));
        }
        try {
            for (int next = 2; next <= 6; next++) {
                String choice = "{\"version\": " + next;
                upload("busy", true, weights);
                put("busy/shadow", choice + "}").expect(200);
                put("busy/canary", choice + ", \"weight\": 0.5}").expect(200);
                server.post("/api/models/busy/versions/%s/promote".formatted(next), "")
                        .expect(200);
                server.post("/api/models/busy/rollback", "").expect(200);
                server.post("/api/models/busy/versions/%s/promote".formatted(next), "")
                        .expect(200);
                put("busy/aliases/live", choice + "}").expect(200);
                server.delete("/api/models/busy/versions/" + (next - 1)).expect(204);
            }
        } finally {
            changing.set(false);
            clients.shutdown();
        }
        for (Future<?> caller : callers) {
            caller.get();
        }
    }

    private static long budgetForThree() {
        return 3 * (weights.length + (128L << 10));
    }

    /** The weights, with other values for the last ten. */
    private static byte[] retrained() {
        ByteBuffer changed = ByteBuffer.wrap(weights.clone()).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = weights.length - 40; at < weights.length; at += 4) {
            changed.putFloat(at, at % 7);
        }
        return changed.array();
    }

    private static JsonNode shadowAfterOneRequest(int version) {
        put("m/shadow", "{\"version\": %s}".formatted(version)).expect(200);
        await(() -> versionAnswering("m").equals("1")
                && server.get("/api/models/m").json().at("/shadow/compared").intValue() > 0);
        return server.get("/api/models/m").json().get("shadow");
    }

    private static void upload(String model, boolean staged, byte[] parameters) {
        server.post(
                        "/api/models/%s/versions?stage=%s".formatted(model, staged),
                        TestServer.multipart(Part.file("program", program), Part.file("weights", parameters)),
                        "Content-Type",
                        TestServer.MULTIPART)
                .expect(201);
    }

    private static Reply put(String route, String body) {
        return server.send("PUT", "/api/models/" + route, BodyPublishers.ofString(body))
                .join();
    }

    private static String versionAnswering(String model) {
        return infer(model, request(1, 0)).get("model_version").stringValue();
    }

    private static JsonNode infer(String model, String request) {
        return server.post("/v2/models/%s/infer".formatted(model), request)
                .expect(200)
                .json();
    }

    private static String request(int rows, int seed) {
        return "{\"inputs\": [{\"name\": \"image\", \"datatype\": \"FP32\", \"shape\": [%s, 3, 28, 28], \"data\": %s}]}"
                .formatted(
                        rows,
                        Arrays.toString(
                                new Random(seed).ints(rows * 2352L, 0, 2).toArray()));
    }
}
