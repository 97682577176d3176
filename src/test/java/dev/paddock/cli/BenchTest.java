package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.engine.TensorSpec;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class BenchTest {
    private final Shell shell = new Shell();

    @Test
    void timesEachThreadCountAtTheChosenShape() {
        JsonNode report = shell.succeed(
                        "bench",
                        "models/digits",
                        "--warm-up=0",
                        "--time=0",
                        "--threads=1,2",
                        "--shape=image=4,3,28,28",
                        "--json")
                .json();

        assertThat(report.at("/inputs/0/shape")).hasToString("[4,3,28,28]");
        assertThat(report.get("results").values())
                .extracting(result -> result.get("threads").asInt())
                .containsExactly(1, 2);
        JsonNode result = report.at("/results/0");
        assertThat(result.get("runs").asInt()).isEqualTo(5);
        assertThat(Stream.of("min_ms", "p10_ms", "median_ms", "p90_ms", "max_ms")
                        .map(key -> result.get(key).asDouble()))
                .isSorted();
        assertThat(result.get("operators").values())
                .extracting(entry -> entry.get("type").asString())
                .contains("conv2d", "softmax");
    }

    @Test
    void takesARealRequest() {
        shell.succeed("bench", "models/digits", "--warm-up=0", "--time=0", "--request=models/digits/request.json");

        assertThat(shell.out).contains("image float32 [1, 3, 28, 28]", "MEDIAN", "conv2d");
    }

    @Test
    void refusesImpossibleOptions() {
        for (String option : List.of("--threads=0", "--time=-1", "--warm-up=NaN", "--time=Infinity")) {
            shell.expect(2, "bench", "models/digits", option);
        }
    }

    @Test
    void percentilesInterpolate() {
        Benchmark times =
                new Benchmark("cpu", 1, Map.of(), List.of(1_000_000L, 2_000_000L, 4_000_000L, 9_000_000L), List.of());

        assertThat(times.percentileMillis(50)).isEqualTo(3);
        assertThat(times.percentileMillis(90)).isCloseTo(7.5, within(1e-9));
        assertThat(times.percentileMillis(100)).isEqualTo(9);
    }

    @Test
    void madeUpInputsShareTheGivenBatch() {
        List<TensorSpec> specs = List.of(
                new TensorSpec("scale", DType.FLOAT32, List.of(-1L, 2L), 0),
                new TensorSpec("image", DType.FLOAT32, List.of(-1L, -1L, 48L, -1L), 0),
                new TensorSpec("ids", DType.INT64, List.of(-1L, -1L), 0));

        Map<String, Tensor> inputs = MadeUpInputs.complete(specs, Map.of("ids", Tensor.zeros(DType.INT64, 2, 7)));

        assertThat(inputs.get("scale").floats()).containsExactly(1, 1, 1, 1);
        assertThat(inputs.get("image").shape()).containsExactly(2, 3, 48, 224);
        assertThat(inputs.get("ids").shape()).containsExactly(2, 7);
    }
}
