package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    @Test
    void checkPrintsTheSignature() throws IOException {
        Path settings = Files.writeString(folder.resolve("settings.json"), "{\"outputs\": {\"a\\u001b[2J\": \"%52\"}}");

        assertThat(run("check", "models/digits", "--settings", settings.toString()))
                .as(err.toString())
                .isZero();

        assertThat(out.toString())
                .contains(
                        "image float32 [-1, 3, 28, 28]",
                        "a [2J float32 [-1, 10]",
                        "Task:      image-classification",
                        "passed");
    }

    @Test
    void checkListsEveryMissingOperator() throws IOException {
        String program = Files.readString(Path.of("models/digits/inference.json"));
        Files.writeString(
                folder.resolve("m.json"),
                program.replace("1.softmax", "1.my_softmax").replace("1.matmul", "1.my_matmul"));
        Files.copy(Path.of("models/digits/inference.pdiparams"), folder.resolve("m.pdiparams"));

        assertThat(run("check", folder.toString())).isEqualTo(1);

        assertThat(err.toString()).startsWith("UNSUPPORTED_OPERATOR").contains("my_softmax", "my_matmul");
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void checkRefusesAPathThatIsNotThere() {
        assertThat(run("check", "@nowhere")).isEqualTo(1);
        assertThat(err.toString()).contains("There is nothing at @nowhere.");
    }

    @Test
    void anEmptySettingsFileIsRefused() throws IOException {
        Path settings = Files.writeString(folder.resolve("settings.json"), "\n");

        assertThat(run("check", "models/digits", "--settings", settings.toString()))
                .isEqualTo(1);
        assertThat(err.toString()).contains("is empty");
    }

    @Test
    void misuseExitsWithTwo() {
        assertThat(run()).isEqualTo(2);
        assertThat(run("check")).isEqualTo(2);
        assertThat(run("serve", "--server.port", "9000")).isEqualTo(2);
        assertThat(err.toString()).contains("Write '--server.port' as --SETTING=VALUE.");
    }

    private int run(String... arguments) {
        return Paddock.commandLine(Map.of())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
    }
}
