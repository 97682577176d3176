package dev.paddock.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RequestMemoryTest extends RiggedTest {
    private static final Rig.Request REQUEST =
            new Rig.Request(Map.of("x", Tensor.of(new float[] {7}, 1)), List.of(), Optional.empty());

    @Test
    void aRequestThatIsRunningGetsItsOutputsWhileNewOnesAreRefused() throws IOException {
        rig.add("m", false);
        CompletableFuture<Void> gate = rig.loader.last().holdRuns();
        try (Reservation memory = rig.inference.reserve();
                Reservation others = rig.inference.reserve()) {
            var answer = rig.inference.inferAsync("m", null, memory, expected -> REQUEST);
            others.force(rig.scheduler.memory().capacity() - 20);
            try {
                assertThatThrownBy(() -> rig.infer("m", null))
                        .hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);
            } finally {
                gate.complete(null);
            }

            assertThat(answer.join().outputs().get(0).tensor().floats()).containsExactly(7);
        }
    }

    @Test
    void runningOutOfHeapBesideOtherRequestsIsWorthRetryingWhetherOrNotTheCallerWaits() throws IOException {
        rig.add("m", false);
        rig.loader.last().duringRun = () -> {
            throw new OutOfMemoryError();
        };
        try (Session other = rig.inference.begin(Urgency.USUAL);
                Reservation memory = rig.inference.reserve()) {
            other.memory().grow(1);
            var answer = rig.inference.inferAsync("m", null, memory, expected -> REQUEST);

            assertThatThrownBy(() -> Session.await(answer)).hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);
            assertThatThrownBy(() -> rig.infer("m", null)).hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);
        }
    }
}
