package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.engine.Samples;
import dev.paddock.format.Npy;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** From a checkpoint to an answer with no server. The expected answers are Paddle's. */
class ModelCommandsTest {
    private static final String SAMPLE = "surgery/checkpoint.pir-3.3";
    private static final Path CHECKPOINT = Samples.folder(SAMPLE);

    private StringWriter out = new StringWriter();
    private StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    @Test
    void inspectSuggestsOutputs() {
        succeed("inspect", CHECKPOINT, "--values");
        assertThat(out.toString())
                .contains(
                        "image float32 [-1, 2, 6, 5]",
                        "Likely output:     %53 float32 [-1, 4], from add",
                        "adam_",
                        "from conv2d");

        succeed("inspect", CHECKPOINT, "--json", "--output", "%53");
        assertThat(JsonMapper.shared().readTree(out.toString()).get("missing_operators"))
                .hasToString("[]");
    }

    @Test
    void aPrunedCheckpointRunsOnNpyFiles() throws IOException {
        Path model = folder.resolve("model");
        Path image = folder.resolve("image.npy");
        try (OutputStream stream = Files.newOutputStream(image)) {
            Npy.write(Samples.recorded(SAMPLE, "inputs"), stream);
        }
        Path settings = Files.writeString(
                folder.resolve("cut.json"), "{\"inputs\": {\"x\": \"image\"}, \"outputs\": [\"label\"]}");

        succeed(
                "prune",
                CHECKPOINT,
                "--settings",
                settings,
                "--output",
                "../scores=%53",
                "--shape",
                "x=3,2,-1,-1",
                "--to",
                model);
        succeed("run", model, "--feed", image, "--to", folder.resolve("out"));

        assertThat(out.toString()).contains("output-0.npy: ../scores FP32 [3,4]");
        assertThat(Npy.read(folder.resolve("out/output-0.npy")).floats())
                .containsExactly(Samples.recorded(SAMPLE, "outputs").floats(), within(1e-5f));
        refuse("BAD_REQUEST", "--force", "run", model, "--feed", "x=" + image, "--to", folder.resolve("out"));
        succeed("run", model, "--feed", "x=" + image, "--to", folder.resolve("out"), "--force");
    }

    @Test
    void runAnswersAJsonRequest() {
        succeed("run", Samples.DIGITS, "--request", Samples.DIGITS.resolve("request.json"));

        assertThat(scores(JsonMapper.shared().readTree(out.toString())))
                .containsExactly(
                        scores(JsonMapper.shared().readTree(Path.of("src/test/resources/digits-answer.json"))),
                        within(1e-5));
    }

    @Test
    void pruneReplacesNothingUnlessForced() throws IOException {
        Path mine = Files.writeString(folder.resolve("inference.pdiparams"), "mine");

        refuse("BAD_REQUEST", "already exists", "prune", Samples.DIGITS, "--to", folder);
        refuse("BAD_REQUEST", "not a folder", "prune", Samples.DIGITS, "--to", mine, "--force");
        refuse("BAD_SETTINGS", "'%53'", "prune", CHECKPOINT, "--to", folder, "--force");
        assertThat(mine).hasContent("mine");

        succeed("prune", Samples.DIGITS, "--to", folder, "--force");
        assertThat(mine).hasSameBinaryContentAs(Samples.DIGITS.resolve("inference.pdiparams"));
    }

    @Test
    void badInputsAreRefusedWithACode() {
        Path notTensor = Samples.DIGITS.resolve("inference.yml");
        refuse("BAD_INPUT", "not a .npy file", "run", Samples.DIGITS, "--feed", notTensor);
        refuse("BAD_INPUT", "cannot be read", "run", Samples.DIGITS, "--feed", folder.resolve("none.npy"));
        refuse("BAD_INPUT", "'image' is missing", "run", Samples.DIGITS);
        refuse("BAD_REQUEST", "not valid JSON", "run", Samples.DIGITS, "--request", notTensor);
        refuse("NOT_FOUND", "nothing at", "inspect", folder.resolve("none"));
    }

    @Test
    void misuseExitsWithTwo() {
        assertThat(run("prune", Samples.DIGITS)).isEqualTo(2);
        assertThat(run("inspect", Samples.DIGITS, "--shape", "image=1x3")).isEqualTo(2);
        assertThat(run("inspect", Samples.DIGITS, "--shape", "1,3")).isEqualTo(2);
        assertThat(run("inspect", Samples.DIGITS, "--output", "y=%51", "--output", "y=%53"))
                .isEqualTo(2);
        assertThat(run("run", Samples.DIGITS, "--feed", "a.npy", "--request", "b.json"))
                .isEqualTo(2);
    }

    private static double[] scores(JsonNode reply) {
        return reply.at("/outputs/0/data")
                .valueStream()
                .mapToDouble(JsonNode::asDouble)
                .toArray();
    }

    private void succeed(Object... arguments) {
        assertThat(run(arguments)).as(err.toString()).isZero();
    }

    private void refuse(String code, String words, Object... arguments) {
        assertThat(run(arguments)).isEqualTo(1);
        assertThat(err.toString()).startsWith(code + ": ").contains(words);
        assertThat(out.toString()).isEmpty();
    }

    private int run(Object... arguments) {
        out = new StringWriter();
        err = new StringWriter();
        return Paddock.commandLine(Map.of())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    }
}
