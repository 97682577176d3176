package dev.paddock.api;

import static dev.paddock.api.TestServer.Part.field;
import static dev.paddock.api.TestServer.Part.file;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.engine.Samples;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The whole server, with its engine. Each test that changes a model has one of its own. */
class InspectionRoutesTest {
    private static final String DIGITS = "/api/models/digits/versions/1";
    private static final String LOGITS = "{\"outputs\": {\"logits\": \"%51\"}}";
    /** What curl -d sends. */
    private static final String[] AS_FORM = {"Content-Type", "application/x-www-form-urlencoded"};

    @TempDir
    static Path data;

    private static TestServer server;
    private static String request;

    @BeforeAll
    static void start() throws IOException {
        request = Files.readString(Samples.DIGITS.resolve("request.json"));
        server = new TestServer(data, null, "--paddock.models=models");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void inspectsACheckpointAndStoresNothing() throws IOException {
        Path folder = Samples.folder("surgery/checkpoint.legacy-2.6");
        Part program = file("model.pdmodel", Files.readAllBytes(folder.resolve("model.pdmodel")));
        Part weights = file("model.pdparams", Files.readAllBytes(folder.resolve("model.pdparams")));
        List<Path> before = filesOnDisk();

        JsonNode found = inspect(program, weights).expect(200).json();

        assertThat(found.get("format").asString()).startsWith("ProgramDesc");
        assertThat(found.get("feeds").findValuesAsString("name")).containsExactlyInAnyOrder("image", "label");
        assertThat(found.get("fetches")).isEmpty();
        assertThat(found.get("missing_operators").toString()).contains("\"adam\"");
        assertThat(found.at("/graph/values").findValuesAsString("name"))
                .contains(found.at("/likely_outputs/0").asString());
        inspect(program, weights, field("settings", "{\"outputs\": [\"nothing\"]}"))
                .expectProblem(400, "BAD_SETTINGS", "'nothing'");
        inspect(file("notes.txt", "Not a model.")).expectProblem(400, "BAD_MODEL_FILES", "notes.txt");
        server.post("/api/inspect", "{}").expectProblem(415, "UNSUPPORTED_MEDIA_TYPE", "multipart");
        assertThat(filesOnDisk()).isEqualTo(before);
    }

    @Test
    void showsGraphsAndPasses() {
        JsonNode saved = server.get(DIGITS + "/graph?stage=saved").expect(200).json();
        JsonNode optimized =
                server.get(DIGITS + "/graph?stage=optimized").expect(200).json();

        assertThat(saved.get("values").get(saved.at("/inputs/0/value").asInt())).hasToString("""
                {"name":"image","role":"input","kind":"tensor","datatype":"FP32","shape":[-1,3,28,28],"inferred":false,"selectable":true}""");
        assertThat(saved.get("operators").findValues("origins").stream().flatMap(JsonNode::valueStream))
                .containsAll(optimized.get("operators").findValues("origins").stream()
                        .flatMap(JsonNode::valueStream)
                        .toList());
        assertThat(optimized.get("operators").size())
                .isBetween(1, saved.get("operators").size() - 1);
        assertThat(server.get(DIGITS + "/passes").expect(200).json().findValuesAsString("name"))
                .startsWith("freezing", "pruning", "folding");
        server.get(DIGITS + "/graph?stage=frozen").expectProblem(400, "BAD_REQUEST", "'frozen'");
        server.get(DIGITS + "/graph?stag=saved").expectProblem(400, "BAD_REQUEST", "'stag'");
        server.get("/api/models/digits/versions/9/graph").expectProblem(404, "NOT_FOUND", "'9'");
    }

    @Test
    void aParametersNameStaysText() throws IOException {
        String name = server.get(DIGITS + "/parameters")
                .expect(200)
                .json()
                .at("/parameters/0/name")
                .asString();
        String odd = name + "/../ é&%+\"\r\nX-Odd: 1";
        String program = Files.readString(Samples.DIGITS.resolve("inference.json"))
                .replace('"' + name + '"', Json.MAPPER.writeValueAsString(odd));
        server.upload(
                        "odd",
                        file("m.json", program),
                        file("m.pdiparams", Files.readAllBytes(Samples.DIGITS.resolve("inference.pdiparams"))))
                .expect(201);

        Reply reply = server.get("/api/models/odd/versions/1/parameter.npy?name="
                        + URLEncoder.encode(odd, StandardCharsets.UTF_8))
                .expect(200);

        assertThat(reply.body())
                .startsWith(0x93, 'N', 'U')
                .isEqualTo(server.get(DIGITS + "/parameter.npy?name=" + name).body());
        assertThat(reply.headers().map().toString()).doesNotContain("Odd", name);
        Reply missing = server.get(DIGITS + "/parameter.npy?name=nothing");
        missing.expectProblem(404, "NOT_FOUND", "'nothing'");
        assertThat(missing.header("Content-Disposition")).isEmpty();
        server.get(DIGITS + "/parameter.npy").expectProblem(400, "BAD_REQUEST", "'name'");
    }

    @Test
    void aDerivedVersionWaitsToBePromotedAndOutlivesItsSource() {
        String model = "/api/models/derived";
        server.post(DIGITS + "/derive?model=derived", "").expect(201);
        server.post(model + "/versions/1/promote", "").expect(200);

        server.post(model + "/versions/1/derive", "{\"outputs\": [\"%999\"]}")
                .expectProblem(400, "BAD_SETTINGS", "%999");
        server.post(model + "/versions/1/derive?model=..", LOGITS).expectProblem(400, "BAD_REQUEST", "'..'");
        Reply derived =
                server.post(model + "/versions/1/derive", LOGITS, AS_FORM).expect(201);

        assertThat(derived.header("Location")).isEqualTo(model + "/versions/2");
        assertThat(derived.json().get("staged").booleanValue()).isTrue();
        assertThat(answering("derived")).isEqualTo("1");
        server.post(model + "/versions/2/promote", "").expect(200);
        assertThat(answering("derived")).isEqualTo("2");
        server.post(model + "/versions/1/promote", "").expect(200);
        assertThat(answering("derived")).isEqualTo("1");
        server.post(model + "/versions/3/promote", "").expectProblem(404, "NOT_FOUND", "'3'");
        server.delete(model + "/versions/1").expect(204);
        server.get(model + "/versions/2/parameters").expect(200);
    }

    @Test
    void derivingAndPromotingSurviveARestart(@TempDir Path own) throws IOException {
        try (TestServer first = new TestServer(own, null, "--paddock.models=models")) {
            first.post(DIGITS + "/derive", LOGITS).expect(201);
            first.post(DIGITS + "/derive", "").expect(201);
            first.post("/api/models/digits/versions/3/promote", "").expect(200);
            first.post("/api/models/digits/versions/2/promote", "").expect(200);
            first.delete(DIGITS).expect(204);
        }
        try (TestServer second = new TestServer(own, null, "--paddock.models=")) {
            assertThat(second.post("/v2/models/digits/infer", request)
                            .expect(200)
                            .json()
                            .at("/outputs/0/name")
                            .asString())
                    .isEqualTo("logits");
        }
    }

    @Test
    void anExportIsAZipThatServesTheSameAnswer() {
        server.post(DIGITS + "/derive?model=cut", LOGITS).expect(201);
        Reply zip = server.get("/api/models/cut/versions/1/export").expect(200);
        assertThat(zip.header("Content-Type")).isEqualTo("application/zip");
        server.upload("exported", file("export.zip", zip.body())).expect(201);

        JsonNode compared = server.post(
                        "/api/models/cut/versions/1/compare?model=exported&rtol=0&atol=0", request, AS_FORM)
                .expect(200)
                .json();

        assertThat(compared.get("close").booleanValue()).isTrue();
        assertThat(compared.get("reference")).hasToString("{\"model\":\"exported\",\"version\":1}");
        assertThat(compared.at("/outputs/0")).hasToString("""
                {"name":"logits","verdict":"close","candidate":{"datatype":"FP32","shape":[1,10]},"reference":{"datatype":"FP32","shape":[1,10]},\
                "mismatches":0,"first_mismatch":null,"max_absolute":0.0,"max_relative":0.0}""");
    }

    @Test
    void comparisonReportsDifferencesAndRefusesBadRequests() {
        server.post(
                        DIGITS + "/derive?model=pair",
                        "{\"outputs\": {\"y\": \"%51\", \"shape\": \"%51\", \"extra\": \"%51\"}}")
                .expect(201);
        server.post(DIGITS + "/derive?model=pair", "{\"outputs\": {\"y\": \"%52\", \"shape\": \"image\"}}")
                .expect(201);
        server.post(DIGITS + "/derive?model=pair", "{\"shapes\": {\"image\": [2, 3, 28, 28]}}")
                .expect(201);
        String compare = "/api/models/pair/versions/1/compare?version=2";

        assertThat(verdicts(compare, request)).containsExactly("different", "shape_mismatch", "missing");
        assertThat(verdicts(compare + "&atol=1e9", asking("y"))).containsExactly("close");
        assertThat(verdicts(compare, asking("extra"))).containsExactly("missing");
        server.post(compare, asking("nothing")).expectProblem(400, "BAD_INPUT", "'nothing'");
        server.post(compare + "&rtol=much", request).expectProblem(400, "BAD_REQUEST", "'much'");
        server.post(compare + "&atol=-1", request).expectProblem(400, "BAD_REQUEST", "-1.0");
        server.post(compare + "&version=3", request).expectProblem(400, "BAD_REQUEST", "twice");
        server.post("/api/models/pair/versions/1/compare?version=3", request)
                .expectProblem(400, "BAD_INPUT", "version 3", "[2, 3, 28, 28]");
        server.post(DIGITS + "/compare?model=nobody", request).expectProblem(404, "NOT_FOUND", "'nobody'");
    }

    @Test
    void profilesOneRequest() {
        JsonNode profile =
                server.post(DIGITS + "/profile", request, AS_FORM).expect(200).json();

        assertThat(profile.get("operators")
                        .valueStream()
                        .map(entry -> entry.get("type").asString()))
                .contains("conv2d", "matmul", "softmax");
        assertThat(profile.get("operators")
                        .valueStream()
                        .mapToLong(entry -> entry.get("time_ns").asLong())
                        .sum())
                .isBetween(1L, profile.get("total_ns").asLong());
        server.post(DIGITS + "/profile", "{\"inputs\": []}").expectProblem(400, "BAD_INPUT", "'image'");
        server.post(DIGITS + "/profile", "{").expectProblem(400, "BAD_REQUEST", "JSON");
    }

    private static Reply inspect(Part... parts) {
        return server.post("/api/inspect", TestServer.multipart(parts), "Content-Type", TestServer.MULTIPART);
    }

    private static String answering(String model) {
        return server.post("/v2/models/" + model + "/infer", request)
                .expect(200)
                .json()
                .get("model_version")
                .asString();
    }

    private static String asking(String output) {
        return "{\"outputs\": [{\"name\": \"%s\"}], %s".formatted(output, request.substring(1));
    }

    private static List<String> verdicts(String path, String body) {
        return server.post(path, body).expect(200).json().findValuesAsString("verdict");
    }

    private static List<Path> filesOnDisk() throws IOException {
        try (Stream<Path> files = Files.walk(data)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
