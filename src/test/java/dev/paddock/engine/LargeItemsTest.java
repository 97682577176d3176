package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LargeItemsTest {
    @Test
    void aBatchThatRunsItemByItemEqualsTheWholeBatch() {
        Settings anySize = Samples.outputs("features", "%26").withShapes(Map.of("image", List.of(-1L, 3L, -1L, -1L)));
        Tensor batch = Tensor.zeros(DType.FLOAT32, 3, 3, 112, 112);
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < batch.size(); i++) {
            batch.setDouble(i, random.nextDouble(1 + i / (batch.size() / 3)));
        }
        try (Engine engine = Engine.builder().build();
                Model model = engine.load(Samples.DIGITS, anySize.withDevice("cpu"))) {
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
