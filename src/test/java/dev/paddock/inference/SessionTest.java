package dev.paddock.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Samples;
import dev.paddock.engine.Settings;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SessionTest extends RiggedTest {
    @Test
    void aReaderThatThrowsFailsOnlyItsOwnRun() {
        rig.add("digits", false);
        LoadLimits limits = new LoadLimits(device -> Long.MAX_VALUE, Duration.ofMinutes(5), 8);
        try (Engine engine = Engine.builder().build();
                ModelRegistry registry = new ModelRegistry(
                        repository,
                        (files, settings) ->
                                engine.load(Samples.DIGITS, Settings.defaults().withDevice("cpu")),
                        rig.monitor,
                        limits)) {
            registry.loadStored();
            try (Session session =
                    new InferenceService(registry, rig.scheduler, Duration.ofMinutes(5)).begin(Urgency.USUAL)) {
                readWithFailures(session.open("digits", null));
            }
        }
    }

    private static void readWithFailures(Session.Target target) {
        List<CompletableFuture<double[]>> runs = IntStream.range(0, 30)
                .mapToObj(i -> target.submitLending(picture(i), outputs -> {
                    if (i % 3 == 0) {
                        throw new IllegalStateException("Unreadable " + i);
                    }
                    return outputs.get(0).tensor().toDoubleArray();
                }))
                .toList();

        for (int i = 0; i < runs.size(); i++) {
            CompletableFuture<double[]> run = runs.get(i);
            if (i % 3 == 0) {
                assertThatThrownBy(() -> Session.await(run)).hasMessage("Unreadable " + i);
            } else {
                assertThat(Session.await(run))
                        .isEqualTo(target.run(picture(i)).get(0).tensor().toDoubleArray());
            }
        }
    }

    private static Map<String, Tensor> picture(int level) {
        float[] pixels = new float[3 * 28 * 28];
        Arrays.fill(pixels, level / 30f);
        return Map.of("image", Tensor.of(pixels, 1, 3, 28, 28));
    }
}
