package dev.paddock.task.vision;

import static dev.paddock.task.Recording.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.paddock.engine.TensorSpec;
import dev.paddock.format.Npy;
import dev.paddock.task.Answer;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Recording;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Picture;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Each case has a configuration and the inputs that the real toolkit made; PaddleX 3's also have outputs and a result. */
class RecordedTasksTest {
    /** A grey level, under the smallest deviation that a case normalises by. */
    private static final double ONE_LEVEL = 1.001 / 255 / 0.224;

    @TestFactory
    Stream<DynamicTest> inputsAndResultsAreThoseOfPaddleX() {
        return cases("vision.zip", folder -> {
            List<Tensor> outputs = Recording.list(folder.resolve("out")).stream()
                    .map(Npy::read)
                    .toList();
            JsonNode recorded = JsonMapper.shared().readTree(Recording.bytes(folder.resolve("case.json")));
            PictureTask task = taskOf(
                    folder,
                    outputs.stream().map(output -> specOf("out", output)).toList());

            Answer answer = answer(task, folder, outputs, recorded.get("options"));

            JsonNode actual = JsonMapper.shared().valueToTree(answer.fields());
            recorded.get("result").forEachEntry((key, expected) -> assertSame(key, actual.get(key), expected));
        });
    }

    @TestFactory
    Stream<DynamicTest> inputsAreThoseOfPaddleX1AndPaddleSeg() {
        return cases("older.zip", folder -> {
            Tensor output = Recording.config(folder).kind() == TaskKind.SEMANTIC_SEGMENTATION
                    ? Tensor.zeros(DType.INT64, 1, 8, 8, 1)
                    : Tensor.zeros(DType.FLOAT32, 1, 6);
            answer(
                    taskOf(folder, List.of(specOf("out", output))),
                    folder,
                    List.of(output),
                    JsonMapper.shared().createObjectNode());
        });
    }

    private static Stream<DynamicTest> cases(String archive, Consumer<Path> test) {
        return Recording.list(Recording.root(archive)).stream()
                .filter(Files::isDirectory)
                .map(folder -> dynamicTest(folder.getFileName().toString(), () -> test.accept(folder)));
    }

    private static PictureTask taskOf(Path folder, List<TensorSpec> outputs) {
        ModelConfig config = Recording.config(folder);
        List<TensorSpec> inputs = new ArrayList<>();
        inputsOf(folder).forEach((name, tensor) -> inputs.add(specOf(name, tensor)));
        return switch (config.kind()) {
            case IMAGE_CLASSIFICATION -> new Classifier(config, inputs, outputs);
            case OBJECT_DETECTION -> new Detector(config, inputs, outputs);
            default -> new Segmenter(config, inputs, outputs);
        };
    }

    private static Answer answer(PictureTask task, Path folder, List<Tensor> outputs, JsonNode options) {
        Picture picture = Recording.picture(folder.resolveSibling("picture.npy"));
        Runner model = inputs -> {
            assertThat(inputs).containsOnlyKeys(inputsOf(folder).keySet());
            inputsOf(folder).forEach((name, expected) -> {
                assertThat(inputs.get(name)).hasToString(expected.toString());
                double tolerance = expected.rank() == 4 ? ONE_LEVEL : 1e-6;
                assertThat(IntStream.range(0, expected.size())
                                .mapToDouble(i -> Math.abs(inputs.get(name).getDouble(i) - expected.getDouble(i)))
                                .max()
                                .orElseThrow())
                        .as(name)
                        .isLessThan(tolerance);
            });
            return outputs;
        };
        if (options.has("target_size")) {
            JsonNode size = options.get("target_size");
            return ((Segmenter) task)
                    .segment(picture, model, size.get(0).intValue(), size.get(1).intValue());
        }
        if (options.path("threshold").isObject()) {
            Map<Integer, Double> thresholds = new HashMap<>();
            options.get("threshold")
                    .forEachEntry((id, least) -> thresholds.put(Integer.valueOf(id), least.doubleValue()));
            return ((Detector) task).detect(picture, model, thresholds);
        }
        Map<String, String> given = new HashMap<>();
        options.forEachEntry((name, value) -> given.put(name, value.asString()));
        return task.predict(picture, model, new Options(given));
    }

    private static Map<String, Tensor> inputsOf(Path folder) {
        return Recording.list(folder.resolve("in")).stream()
                .collect(Collectors.toMap(file -> file.getFileName().toString().replace(".npy", ""), Npy::read));
    }

    /** A picture's sides may vary. */
    private static TensorSpec specOf(String name, Tensor tensor) {
        long[] shape = IntStream.range(0, tensor.rank())
                .mapToLong(axis -> axis == 1 ? tensor.dim(axis) : -1)
                .toArray();
        return spec(name, tensor.dtype(), shape);
    }

    private static void assertSame(String where, JsonNode actual, JsonNode expected) {
        if (expected.isNumber()) {
            assertThat(actual.doubleValue()).as(where).isCloseTo(expected.doubleValue(), within(1e-5));
        } else if (expected.isString()) {
            assertThat(actual.stringValue()).as(where).isEqualTo(expected.stringValue());
        } else {
            assertThat(actual.size()).as(where).isEqualTo(expected.size()).isPositive();
            expected.forEachEntry((key, value) -> assertSame(where + "." + key, actual.get(key), value));
            for (int i = 0; expected.isArray() && i < expected.size(); i++) {
                assertSame(where + "[" + i + "]", actual.get(i), expected.get(i));
            }
        }
    }
}
