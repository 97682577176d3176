package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.repository.Backups;
import dev.paddock.repository.DatabaseSettings;
import dev.paddock.repository.StorageSettings;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** The data folders that releases wrote, as .ci/keep_data.py filled them. Every later release must take them. */
class KeptDataTest {
    private static final Path SAMPLE = Path.of("models/digits");

    @TempDir
    Path root;

    private String key = "";

    static List<Path> kept() throws IOException {
        try (Stream<Path> archives = Files.list(Path.of("src/test/data"))) {
            return archives.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("kept")
    void opensAndRestoresAsABackup(Path archive) throws IOException {
        unpack(archive);
        key = "Bearer " + Files.readString(root.resolve("key"));
        Backups restored = new Backups(
                root.resolve("restored"), DatabaseSettings.EMBEDDED, StorageSettings.inFolder(Duration.ZERO));
        assertThat(restored.restore(root.resolve("data")).damaged()).isEmpty();

        for (String folder : List.of("data", "restored")) {
            try (TestServer server = new TestServer(root.resolve(folder), null, "--paddock.models=")) {
                server.get("/api/models").expect(401);
                assertHoldsEverything(server);
                assertAnswers(server);
                assertGoesOnNumbering(server);
            }
        }
    }

    private void assertHoldsEverything(TestServer server) {
        JsonNode digits = get(server, "/api/models/digits");
        assertThat(digits.get("versions").findValuesAsString("staged")).containsExactly("false", "false", "true");
        assertThat(Stream.of(
                                "/pinned_version",
                                "/aliases/next",
                                "/canary/version",
                                "/canary/weight",
                                "/shadow/version",
                                "/shadow/share")
                        .map(place -> digits.at(place).doubleValue()))
                .containsExactly(1.0, 2.0, 2.0, 0.25, 3.0, 0.5);
        assertThat(get(server, "/api/models/single/versions/1").at("/inputs/0/shape"))
                .hasToString("[1,3,28,28]");
        assertThat(get(server, "/api/keys").at("/keys/0/name").stringValue()).isEqualTo("kept");
        assertThat(get(server, "/api/audit").toString()).contains("/api/pipelines/ocr");
    }

    private void assertAnswers(TestServer server) throws IOException {
        JsonNode paddles = Json.MAPPER
                .readTree(Path.of("src/test/resources/digits-answer.json"))
                .at("/outputs/0/data");
        for (String model : List.of("digits", "digits/versions/next", "digits/versions/3", "single/versions/1")) {
            JsonNode scores = post(
                            server,
                            "/v2/models/%s/infer".formatted(model),
                            SAMPLE.resolve("request.json"),
                            "application/json")
                    .at("/outputs/0/data");
            for (int i = 0; i < paddles.size(); i++) {
                assertThat(scores.get(i).doubleValue()).isCloseTo(paddles.get(i).doubleValue(), within(1e-5));
            }
        }
        JsonNode read = post(
                server,
                "/api/pipelines/ocr/predict",
                Path.of("src/test/resources/ocr/page.png"),
                "application/octet-stream");
        assertThat(read.at("/results/0/rec_texts")).isNotEmpty();
    }

    /** Version 4 was deleted. */
    private void assertGoesOnNumbering(TestServer server) throws IOException {
        byte[] body = TestServer.multipart(
                Part.file("inference.json", Files.readAllBytes(SAMPLE.resolve("inference.json"))),
                Part.file("inference.pdiparams", Files.readAllBytes(SAMPLE.resolve("inference.pdiparams"))));
        Reply reply = server.post(
                "/api/models/digits/versions", body, "Authorization", key, "Content-Type", TestServer.MULTIPART);
        assertThat(reply.expect(201).json().get("version").intValue()).isEqualTo(5);
    }

    private JsonNode get(TestServer server, String path) {
        return server.send("GET", path, BodyPublishers.noBody(), "Authorization", key)
                .join()
                .expect(200)
                .json();
    }

    private JsonNode post(TestServer server, String path, Path body, String type) throws IOException {
        return server.post(path, Files.readAllBytes(body), "Authorization", key, "Content-Type", type)
                .expect(200)
                .json();
    }

    private void unpack(Path archive) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(archive))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = root.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }
}
