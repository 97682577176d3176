package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LentOutputsTest {
    private final Engine engine = Engine.builder().build();
    private final Model model = engine.load(
            Samples.DIGITS,
            Samples.outputs("features", "%26")
                    .withShapes(Map.of("image", List.of(-1L, 3L, -1L, -1L)))
                    .withDevice("cpu"));
    private final List<Tensor> seen = new ArrayList<>();
    private final RunOptions lending = RunOptions.defaults()
            .withOutputsLentTo(lent -> seen.add(lent.get(0).tensor().copy()));

    @AfterEach
    void close() {
        model.close();
        engine.close();
    }

    @ParameterizedTest
    @CsvSource({"1, 28", "3, 28", "1, 112", "3, 112"})
    void theReaderSeesWhatTheRunWouldReturn(int count, int side) {
        Map<String, Tensor> inputs = pictures(count, side);

        assertThat(model.run(inputs, lending)).isEmpty();
        assertThat(model.run(inputs, lending.withProfile(profile -> {}))).isEmpty();

        assertThat(seen).hasSize(2).allSatisfy(lent -> assertAnswers(inputs, lent));
    }

    @ParameterizedTest
    @ValueSource(ints = {28, 112})
    void inABatchOnlyThoseThatAskedAreLentTo(int side) {
        List<List<NamedTensor>> answers = model.prepare(pictures(1, side), lending)
                .runWith(
                        List.of(
                                model.prepare(pictures(2, side), RunOptions.defaults()),
                                model.prepare(pictures(3, side), lending)),
                        () -> {});

        assertThat(answers).extracting(List::size).containsExactly(0, 1, 0);
        assertAnswers(pictures(1, side), seen.get(0));
        assertAnswers(pictures(2, side), answers.get(1).get(0).tensor());
        assertAnswers(pictures(3, side), seen.get(1));
    }

    @Test
    void theOutputIsNotCopied() {
        List<Object> arrays = new ArrayList<>();
        RunOptions peeking = RunOptions.defaults()
                .withOutputsLentTo(lent -> arrays.add(lent.get(0).tensor().array()));
        for (int run = 0; run < 20; run++) {
            model.run(pictures(1, 112), peeking);
        }
        assertThat(arrays.stream().distinct().count()).isLessThan(10);
    }

    @Test
    void aReaderMayRunTheModelOrThrow() {
        RunOptions unruly = RunOptions.defaults().withOutputsLentTo(lent -> {
            model.run(pictures(2, 28));
            assertAnswers(pictures(1, 28), lent.get(0).tensor());
            throw new IllegalStateException("Unreadable.");
        });

        assertThatThrownBy(() -> model.run(pictures(1, 28), unruly)).hasMessage("Unreadable.");

        model.run(pictures(1, 28), lending);
        assertAnswers(pictures(1, 28), seen.get(0));
    }

    private void assertAnswers(Map<String, Tensor> inputs, Tensor actual) {
        Tensor owned = model.run(inputs).get(0).tensor();
        assertThat(actual.shape()).isEqualTo(owned.shape());
        assertThat(actual.toDoubleArray()).isEqualTo(owned.toDoubleArray());
    }

    private static Map<String, Tensor> pictures(int count, int side) {
        Tensor batch = Tensor.zeros(DType.FLOAT32, count, 3, side, side);
        SplittableRandom random = new SplittableRandom(count);
        for (int i = 0; i < batch.size(); i++) {
            batch.setDouble(i, random.nextDouble());
        }
        return Map.of("image", batch);
    }
}
