package dev.paddock.task.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import dev.paddock.task.Recording;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelConfigTest {
    private static final String CLASSIFIER = """
            Hpi:
              shapes: &shapes {x: [1, 3]}
              again: *shapes
            PreProcess:
              transform_ops:
              - NormalizeImage: {scale: 1./255., mean: !!python/tuple [0.5, 1e-1], std: null}
              - ToCHWImage: null
            PostProcess:
              Topk:
                label_list: [no, 007, 1.10, null, '', 表格, "\\u3000"]
            """;

    @TempDir
    Path folder;

    @Test
    void scalarsStayAsTheyWereWritten() {
        ModelConfig config = Recording.config(folder, "inference.yml", CLASSIFIER);
        Section step = config.step("NormalizeImage").orElseThrow();

        assertThat(config.kind()).isEqualTo(TaskKind.IMAGE_CLASSIFICATION);
        assertThat(config.labels()).containsExactly("no", "007", "1.10", "null", "", "表格", "\u3000");
        assertThat(step.number("scale", 0)).isEqualTo(1 / 255.0);
        assertThat(step.numbers("mean")).containsExactly(0.5, 0.1);
        assertThat(step.numbers("std", 7)).containsExactly(7);
    }

    @Test
    void filesReadTheSameAsWindowsSavesThem() throws IOException {
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            Files.writeString(folder.resolve("Inference.YML"), "\ufeff" + CLASSIFIER.replace("\n", "\r\n"), charset);
            Files.writeString(folder.resolve("keys.txt"), "\ufeff\u3000\r\n𠀀\r\n \r\n\u2028\r\n\r\n", charset);
            assertThat(Recording.config(folder).labels()).hasSize(7).contains("表格");
            assertThat(Recording.config(folder).dictionary()).containsExactly("\u3000", "𠀀", " ", "\u2028");
        }
    }

    @Test
    void anotherEncodingIsRefusedAndNotGuessed() throws IOException {
        Files.write(folder.resolve("labels.txt"), new byte[] {'c', 'a', 'f', (byte) 0xe9, '\n'});
        assertThatThrownBy(() -> Recording.config(folder).labels()).hasMessageContainingAll("labels.txt", "not UTF-8");
    }

    @Test
    void labelFilesArePlainOrNumbered() {
        assertThat(labels("cat \n dog\n\n")).containsExactly("cat", "dog");
        assertThat(labels("1 big dog\n0\tcat\n")).containsExactly("cat", "big dog");
        assertThat(labels("5 yuan\n10 yuan\n")).containsExactly("5 yuan", "10 yuan");
        assertThatThrownBy(() -> labels("\n")).hasMessageContaining("it is empty");
        assertThatThrownBy(() -> labels("cat\n\ndog")).hasMessageContaining("line 2 is empty");
        assertThatThrownBy(() -> Recording.config(folder, "labels.txt", "a", "classes.txt", "b")
                        .labels())
                .hasMessageContainingAll("labels.txt", "classes.txt");
    }

    @Test
    void aTagNeverBuildsAnObject() {
        String yaml = "Global: !!java.io.FileOutputStream {model_name: !!javax.script.ScriptEngineManager plain}";
        assertThat(Recording.config(folder, "inference.yml", yaml).name()).isEqualTo("plain");
    }

    @Test
    void aFaultNamesItsFileAndPlace() {
        Map.of(
                        "a: 1\nb: [\nc: }",
                        "line 3",
                        "- a list",
                        "not a map",
                        "",
                        "not a map",
                        "a: " + "[".repeat(5000),
                        "Nesting",
                        "Preprocess: 3",
                        "'Preprocess'",
                        "Preprocess: &self [*self]",
                        "a list of steps",
                        "PostProcess: {name: TableLabelDecode}",
                        "TableLabelDecode")
                .forEach((yaml, words) -> assertThatThrownBy(() -> Recording.config(folder, "inference.yml", yaml))
                        .hasFieldOrPropertyWithValue("code", ErrorCode.UNSUPPORTED_TASK)
                        .hasMessageContainingAll("inference.yml", words));
    }

    private List<String> labels(String text) {
        return Recording.config(folder, "label_list.txt", text).labels();
    }
}
