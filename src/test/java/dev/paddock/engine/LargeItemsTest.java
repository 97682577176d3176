package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LargeItemsTest {
    private static final Settings ANY_SIZE = Samples.outputs("features", "%26")
            .withShapes(Map.of("image", List.of(-1L, 3L, -1L, -1L)))
            .withDevice("cpu");

    private static Tensor pictures(int count) {
        Tensor batch = Tensor.zeros(DType.FLOAT32, count, 3, 112, 112);
        SplittableRandom random = new SplittableRandom(count);
        for (int i = 0; i < batch.size(); i++) {
            batch.setDouble(i, random.nextDouble(1 + i / (batch.size() / count)));
        }
        return batch;
    }

    @Test
    void mergedRequestsEachGetWhatTheyWouldAlone() {
        try (Engine engine = Engine.builder().build();
                Model model = engine.load(Samples.DIGITS, ANY_SIZE)) {
            List<PreparedRun> runs = Stream.of(2, 1, 3)
                    .map(count -> model.prepare(Map.of("image", pictures(count)), RunOptions.defaults()))
                    .toList();

            List<List<NamedTensor>> merged = runs.get(0).runWith(runs.subList(1, 3), () -> {});

            for (int i = 0; i < runs.size(); i++) {
                Tensor alone = runs.get(i).run(() -> {}).get(0).tensor();
                assertThat(merged.get(i).get(0).tensor().shape()).isEqualTo(alone.shape());
                assertThat(merged.get(i).get(0).tensor().toDoubleArray()).isEqualTo(alone.toDoubleArray());
            }
        }
    }

    @Test
    void aBatchThatRunsItemByItemEqualsTheWholeBatch() {
        Tensor batch = pictures(3);
        try (Engine engine = Engine.builder().build();
                Model model = engine.load(Samples.DIGITS, ANY_SIZE)) {
            // A profile is always of the whole batch.
            Tensor whole = model.run(
                            Map.of("image", batch), RunOptions.defaults().withProfile(profile -> {}))
                    .get(0)
                    .tensor();
            Tensor inParts = model.run(Map.of("image", batch)).get(0).tensor();

            assertThat(model.whyUnbatchable()).isEmpty();
            assertThat(inParts.shape()).startsWith(3).isEqualTo(whole.shape());
            assertThat(inParts.toDoubleArray()).isEqualTo(whole.toDoubleArray());
        }
    }
}
