package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.api.JsonFiles;
import dev.paddock.api.TestServer;
import dev.paddock.format.Npy;
import dev.paddock.repository.Hashes;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The commands against the real server. The sample request is a drawn 3. */
class ClientCommandsTest {
    private static final Path DIGITS = Path.of("models/digits");
    private static final Path REQUEST = DIGITS.resolve("request.json");

    @TempDir
    static Path data;

    private static TestServer server;

    @TempDir
    Path folder;

    private final Shell shell = new Shell();

    @BeforeAll
    static void start() {
        server = new TestServer(data, null, "--paddock.models=models");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void aim() {
        shell.environment.put("PADDOCK_URL", server.url() + "/");
    }

    @Test
    void pushesListsAndRemoves() throws IOException {
        Path archive = folder.resolve("mine.zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
            for (String name : List.of("inference.json", "inference.pdiparams")) {
                zip.putNextEntry(new ZipEntry(name));
                Files.copy(DIGITS.resolve(name), zip);
            }
        }
        assertThat(shell.succeed("push", archive).out).contains("mine:1 is ready.", "image FP32 [-1,3,28,28]");

        shell.succeed("push", DIGITS, "--name", "mine", "--stage", "--output", "分=%51", "--json");
        assertThat(shell.out).matches("\\p{ASCII}+");
        assertThat(shell.json().at("/outputs/0/name").asString()).isEqualTo("分");

        assertThat(shell.succeed("list").out)
                .containsPattern("mine +1 +ready +default")
                .containsPattern("mine +2 +ready +staged");
        assertThat(shell.succeed("list", "mine:2").out).contains("File:    inference.pdiparams");

        assertThat(shell.succeed("rm", "mine:1", "--json").json().get("deleted").asString())
                .isEqualTo("mine:1");
        assertThat(shell.succeed("list", "mine", "--json").json().get("versions"))
                .hasSize(1);
        shell.succeed("rm", "mine");
        assertThat(shell.expect(1, "rm", "mine").err).startsWith("NOT_FOUND: There is no model 'mine'.");
    }

    @Test
    void aFilesNameCannotBreakTheForm() throws IOException {
        Path program = Files.copy(DIGITS.resolve("inference.json"), folder.resolve("a\";name=\"x\r\n\\"));

        shell.succeed("push", program, DIGITS.resolve("inference.pdiparams"), "--name", "odd");

        assertThat(shell.succeed("list", "odd:1", "--json")
                        .json()
                        .at("/files/0/name")
                        .asString())
                .isEqualTo("a%22;name=%22x  %5C");
    }

    @Test
    void pushesThousandsOfFiles() throws IOException {
        for (int i = 0; i < 3000; i++) {
            Files.writeString(folder.resolve("note-" + i), "");
        }

        shell.succeed("push", DIGITS, folder, "--name", "many");

        assertThat(shell.succeed("list", "many:1", "--json").json().get("files").size())
                .isGreaterThan(3000);
    }

    @Test
    void aRefusalKeepsTheServersCode() throws IOException {
        Files.writeString(folder.resolve("inference.json"), "{");

        shell.expect(1, "push", folder, "--name", "broken", "--json");

        assertThat(shell.out).isEmpty();
        assertThat(Outlets.JSON.readTree(shell.err).get("code").asString()).isEqualTo("BAD_MODEL_FILES");
    }

    @Test
    void infersFromJsonAndFromNpyAlike() throws IOException {
        JsonNode scores =
                shell.succeed("infer", "digits", REQUEST, "--json").json().at("/outputs/0/data");
        assertThat(scores.get(3).asDouble()).isCloseTo(0.98, within(0.01));

        Path image = folder.resolve("a=b.npy");
        try (OutputStream out = Files.newOutputStream(image)) {
            Npy.write(JsonFiles.readRequest(REQUEST, List.of()).inputs().get("image"), out);
        }
        assertThat(shell.succeed("infer", "digits:1", image, "--json").json().at("/outputs/0/data"))
                .isEqualTo(scores);
        assertThat(shell.succeed("infer", "digits", "image=" + image).out).contains("FP32 [1,10]", "0.98");

        shell.succeed("infer", "digits", image, "--to", folder.resolve("out"));
        assertThat(Npy.read(folder.resolve("out/output-0.npy")).floats()[3])
                .isEqualTo((float) scores.get(3).asDouble());
        assertThat(shell.expect(1, "infer", "digits", image, "--to", folder.resolve("out")).err)
                .contains("--force");
        assertThat(shell.expect(1, "infer", "digits", image, "--fetch", "nothing").err)
                .contains("nothing");
        shell.expect(2, "infer", "digits", image, REQUEST);
    }

    @Test
    void infersFromPictures() throws IOException {
        float[] drawn =
                JsonFiles.readRequest(REQUEST, List.of()).inputs().get("image").floats();
        BufferedImage picture = new BufferedImage(28, 28, BufferedImage.TYPE_INT_RGB);
        for (int i = 0; i < 28 * 28; i++) {
            picture.setRGB(i % 28, i / 28, Math.round(drawn[i] * 255) * 0x010101);
        }
        Path file = folder.resolve("three");
        ImageIO.write(picture, "png", file.toFile());

        assertThat(shell.succeed("infer", "digits", file, file, "--json")
                        .json()
                        .at("/results/1/class_ids/0")
                        .asInt())
                .isEqualTo(3);
        assertThat(shell.succeed("infer", "digits:1", file).out)
                .startsWith(file.toString())
                .contains("class_ids: [3, ");
        assertThat(shell.expect(1, "infer", "--pipeline", "absent", file).err).startsWith("NOT_FOUND");
    }

    @Test
    void aNameThatCouldReachAnotherRouteIsMisuse() {
        for (String name : List.of("digits:", "digits:..", "..", "digits/versions/1", "digits?x", "digits#1", "")) {
            shell.expect(2, "rm", name);
        }
        shell.succeed("list", "digits:1");
    }

    @Test
    void theKeyGoesToTheServerAndFollowsNoRedirect() throws IOException {
        try (StandIn front = new StandIn();
                StandIn other = new StandIn()) {
            front.routes.put("/base/api/models", StandIn.redirect(other.url() + "/api/models"));
            shell.environment.put("PADDOCK_API_KEY", "from-environment\n");

            shell.expect(1, "list", "--url", front.url() + "/base");
            shell.expect(1, "list", "--url", front.url() + "/base", "--api-key", "from-option");

            assertThat(front.asked)
                    .extracting(StandIn.Asked::authorization)
                    .containsExactly("Bearer from-environment", "Bearer from-option");
            assertThat(other.asked).isEmpty();
            assertThat(shell.err).contains("redirects to " + other.url());
        }
        assertThat(shell.expect(1, "list", "--api-key", "secret\nword").err).doesNotContain("secret");
    }

    @Test
    void anAbsentOrBusyServerExitsWithThree() throws IOException {
        String url;
        try (StandIn proxy = new StandIn()) {
            url = proxy.url();
            proxy.routes.put("/api/models", StandIn.reply(503, "<html>Later</html>"));
            proxy.routes.put("/api/models/m", StandIn.reply(200, "<html>Sign in</html>"));

            shell.expect(3, "list", "--url", url);
            assertThat(shell.expect(1, "rm", "m", "--url", url).err).contains("not as Paddock does");
        }
        assertThat(shell.expect(3, "list", "--url", url).err).contains("No server answers at " + url);
    }

    @Test
    void theBarFillsAsTheFormIsSent() {
        StringWriter terminal = new StringWriter();
        Form form =
                new Form().file("w", DIGITS.resolve("inference.pdiparams")).file("p", DIGITS.resolve("inference.json"));

        new Client(server.url(), null)
                .post("/api/inspect", form, new Progress("Up", form.length(), new PrintWriter(terminal)));

        assertThat(terminal.toString())
                .contains("\rUp [" + " ".repeat(30) + "]   0%", "\rUp [" + "=".repeat(30) + "] 100%");
    }

    @Test
    void pullSendsTheTokenOnlyToTheHubAndResumes() throws IOException {
        byte[] weights = Files.readAllBytes(DIGITS.resolve("inference.pdiparams"));
        try (StandIn hub = hub("sub dir/inference.pdiparams", sha256(weights));
                StandIn files = new StandIn()) {
            hub.routes.put(
                    "/Owner/Net/resolve/c0ffee/sub dir/inference.pdiparams", StandIn.redirect(files.url() + "/blob"));
            files.routes.put("/blob", exchange -> {
                if ("bytes=1000-".equals(exchange.getRequestHeaders().getFirst("Range"))) {
                    StandIn.reply(206, Arrays.copyOfRange(weights, 1000, weights.length))
                            .handle(exchange);
                } else {
                    StandIn.reply(200, Arrays.copyOf(weights, 1000)).handle(exchange);
                }
            });
            shell.environment.put("HF_TOKEN", "hf_secret");
            shell.environment.put("PADDOCK_API_KEY", "not-for-the-hub");

            assertThat(shell.succeed("pull", "Owner/Net").out).contains("Net:1 is ready.");

            assertThat(hub.asked).extracting(StandIn.Asked::authorization).containsOnly("Bearer hf_secret");
            assertThat(hub.asked).noneMatch(asked -> asked.path().matches(".*(README|safetensors|gitattributes).*"));
            assertThat(files.asked).extracting(StandIn.Asked::authorization).containsExactly(null, null);
        }
        assertThat(shell.succeed("infer", "Net", REQUEST).out).contains("0.98");
    }

    @Test
    void pullRefusesWhatTheHubGetsWrong() throws IOException {
        try (StandIn hub = hub("inference.pdiparams", "0".repeat(64))) {
            hub.routes.put(
                    "/Owner/Net/resolve/c0ffee/inference.pdiparams",
                    StandIn.reply(200, Files.readAllBytes(DIGITS.resolve("inference.pdiparams"))));
            assertThat(shell.expect(1, "pull", "Owner/Net", "--name", "wrong").err)
                    .contains("size or hash");
            assertThat(shell.expect(1, "pull", "Owner/Other").err)
                    .startsWith("NOT_FOUND")
                    .contains("HF_TOKEN");
            assertThat(shell.expect(1, "pull", "Owner/Net", "--folder", "docs").err)
                    .contains("no Paddle inference model in docs/");
            shell.expect(2, "pull", "Owner/../Net");
        }
        for (String name : List.of("../w.pdiparams", "/w.pdiparams", "a/../../w.pdiparams")) {
            try (StandIn hub = hub(name, "")) {
                assertThat(shell.expect(1, "pull", "Owner/Net", "--name", "wrong").err)
                        .contains("outside the repository");
                assertThat(hub.asked).hasSize(1);
            }
        }
        shell.expect(1, "list", "wrong");
    }

    @Test
    void pullObeysTheProxyVariables() throws IOException {
        try (StandIn hub = hub("inference.pdiparams", "");
                StandIn proxy = new StandIn()) {
            shell.environment.put("http_proxy", proxy.url());
            shell.expect(1, "pull", "Owner/Other");
            assertThat(hub.asked).isEmpty();

            shell.environment.put("NO_PROXY", ".internal, 127.0.0.1");
            shell.expect(1, "pull", "Owner/Other");
            assertThat(hub.asked).hasSize(1);
            assertThat(proxy.asked).hasSize(1);
        }
    }

    /** A hub with the sample's program, which it redirects as the real one does, and a listing for its weights. */
    private StandIn hub(String weights, String sha256) throws IOException {
        StandIn hub = new StandIn();
        long size = Files.size(DIGITS.resolve("inference.pdiparams"));
        hub.routes.put("/api/models/Owner/Net/revision/main", StandIn.reply(200, """
                {"sha": "c0ffee", "siblings": [
                  {"rfilename": ".gitattributes"}, {"rfilename": "README.md"}, {"rfilename": "model.safetensors"},
                  {"rfilename": "inference.json"},
                  {"rfilename": "%s", "size": %s, "lfs": {"sha256": "%s"}}]}""".formatted(weights, size, sha256)));
        hub.routes.put("/Owner/Net/resolve/c0ffee/inference.json", StandIn.redirect("/cache/program"));
        hub.routes.put("/cache/program", StandIn.reply(200, Files.readAllBytes(DIGITS.resolve("inference.json"))));
        shell.environment.put("HF_ENDPOINT", hub.url());
        return hub;
    }

    private static String sha256(byte[] content) throws IOException {
        return Hashes.describe("", new ByteArrayInputStream(content)).sha256();
    }
}
