package dev.paddock.task.text;

import static dev.paddock.task.Recording.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.paddock.engine.TensorSpec;
import dev.paddock.task.Options;
import dev.paddock.task.Recording;
import dev.paddock.task.Runner;
import dev.paddock.task.TextTask.Text;
import dev.paddock.task.config.TaskKind;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class TextModelTest {
    private static final List<TensorSpec> INPUTS =
            List.of(spec("input_ids", DType.INT64, -1, -1), spec("token_type_ids", DType.INT64, -1, -1));
    private static final String VOCABULARY = "[UNK]\n[PAD]\n[CLS]\n[SEP]\na\nb\n";
    private static final List<Text> ONE = List.of(new Text("a b", null));

    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> idsAndTruncationAreThoseOfPaddleNlp() {
        return Recording.list(Recording.root("text.zip")).stream()
                .map(tokenizer -> dynamicTest(tokenizer.toString(), () -> {
                    TextEncoder encoder = new TextEncoder(Recording.config(tokenizer), INPUTS);
                    for (JsonNode recorded :
                            JsonMapper.shared().readTree(Recording.bytes(tokenizer.resolve("cases.json")))) {
                        Text text = new Text(
                                recorded.at("/text/0").stringValue(),
                                recorded.at("/text/1").stringValue(null));
                        encoder.encode(text, recorded.get("max_length").intValue())
                                .inputs()
                                .forEach((name, tensor) -> assertThat(tensor.longs())
                                        .as(recorded.toString())
                                        .isEqualTo(JsonMapper.shared().treeToValue(recorded.get(name), long[].class)));
                    }
                }));
    }

    @Test
    void aModelOfFixedLengthGetsPaddingThatItsMeanLeavesOut() {
        List<TensorSpec> inputs = List.of(
                spec("input_ids", DType.INT32, 1, 5),
                spec("attention_mask", DType.FLOAT32, 1, 5),
                spec("position_ids", DType.INT64, 1, 5));
        TextModel model = TextModel.of(
                TaskKind.TEXT_EMBEDDING,
                Recording.config(folder, "vocab.txt", VOCABULARY),
                inputs,
                List.of(spec("tokens", DType.FLOAT32, 1, 5, 2)));
        Runner runner = fed -> {
            assertThat(fed.get("input_ids").toLongArray()).containsExactly(2, 4, 5, 3, 1);
            assertThat(fed.get("attention_mask").floats()).containsExactly(1, 1, 1, 1, 0);
            assertThat(fed.get("position_ids").longs()).containsExactly(0, 1, 2, 3, 0);
            return List.of(Tensor.of(new float[] {0, 1, 2, 3, 4, 5, 6, 7, 99, 99}, 1, 5, 2));
        };
        Function<Map<String, String>, Object> embed = options ->
                model.predict(ONE, runner, new Options(options)).get(0).get("embedding");

        assertThat(embed.apply(Map.of())).isEqualTo(new float[] {3, 4});
        assertThat(embed.apply(Map.of("normalize", "true"))).isEqualTo(new float[] {0.6f, 0.8f});
        assertThat(embed.apply(Map.of("pooling", "cls"))).isEqualTo(new float[] {0, 1});
        assertThatThrownBy(() -> embed.apply(Map.of("max_length", "6"))).hasMessageContaining("from 3 to 5");
    }

    @Test
    void logitsBecomeProbabilitiesOnce() {
        String names = "{\"id2label\": {\"1\": \"good\", \"0\": \"bad\"}";
        float ln3 = (float) Math.log(3);

        assertThat(label(names + "}", 0, ln3))
                .hasToString("{class_ids=[1], scores=[0.75], label_names=[good], tokens=4, truncated=false}");
        assertThat(label(names + "}", 0.875f, 0.125f)).containsEntry("scores", List.of(0.875));
        assertThat(label(names + ", \"problem_type\": \"multi_label_classification\"}", ln3, 2 * ln3))
                .containsEntry("scores", List.of(0.9, 0.75));
    }

    @Test
    void manyTextsKeepTheirOrder() {
        TextModel model = TextModel.of(
                null,
                Recording.config(
                        folder, "vocab.txt", VOCABULARY, "sentence_bert_config.json", "{\"max_seq_length\": 100}"),
                INPUTS,
                List.of(spec("vector", DType.FLOAT32, -1, 128)));
        List<Text> texts = IntStream.range(0, 150)
                .mapToObj(n -> new Text("a ".repeat(n), null))
                .toList();
        Runner length = fed -> {
            Tensor vector = Tensor.zeros(DType.FLOAT32, 1, 128);
            vector.setLong(0, fed.get("input_ids").size());
            return List.of(vector);
        };

        List<Map<String, Object>> results = model.predict(texts, length, Options.NONE);

        for (int n = 0; n < 150; n++) {
            assertThat(results.get(n))
                    .containsEntry("tokens", Math.min(100, n + 2))
                    .containsEntry("truncated", n > 98);
            assertThat((float[]) results.get(n).get("embedding")).startsWith(Math.min(100, n + 2));
        }
    }

    @Test
    void anotherTokenizerIsRefused() {
        Map.of("sentencepiece.bpe.model", "", "tokenizer_config.json", "{\"tokenizer_class\": \"ErnieMTokenizer\"}")
                .forEach((name, text) -> assertThatThrownBy(() ->
                                new TextEncoder(Recording.config(folder, "vocab.txt", VOCABULARY, name, text), INPUTS))
                        .hasMessageContaining("not plain WordPiece"));
        assertThatThrownBy(() -> new TextEncoder(Recording.config(folder, "vocab.txt", "a\t0\n"), INPUTS))
                .hasMessageContaining("[UNK]");
    }

    private Map<String, Object> label(String config, float... output) {
        return TextModel.of(
                        null,
                        Recording.config(folder, "vocab.txt", VOCABULARY, "config.json", config),
                        INPUTS,
                        List.of(spec("logits", DType.FLOAT32, -1, 2)))
                .predict(ONE, fed -> List.of(Tensor.of(output, 1, 2)), Options.NONE)
                .get(0);
    }
}
