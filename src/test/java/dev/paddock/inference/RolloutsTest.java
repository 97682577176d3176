package dev.paddock.inference;

import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.Tolerance;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.Routing;
import dev.paddock.scheduler.Reservation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RolloutsTest extends RiggedTest {
    private static final Tolerance EXACT = new Tolerance(0, 0, true);

    @Test
    void aPinHoldsAgainstUploadsAndMovesWithAPromotion() {
        rig.add("m", false);
        rig.rollouts.pin("m", 1);
        rig.add("m", false);
        rig.add("m", false);
        assertThat(rig.infer("m", null)).isEqualTo(1);

        rig.rollouts.promote("m", "2");
        rig.add("m", false);
        assertThat(rig.infer("m", null)).isEqualTo(2);

        rig.rollouts.unpin("m");
        assertThat(rig.infer("m", null)).isEqualTo(4);
    }

    @Test
    void aRollbackEndsTheCanaryFirstAndSkipsWhatWasRolledBackOrStaged() {
        rig.add("m", false);
        rig.add("m", false);
        rig.rollouts.rollBack("m");
        rig.add("m", true);
        rig.add("m", false);
        rig.add("m", true);
        rig.rollouts.canary("m", 5, 1);
        assertThat(rig.infer("m", null)).isEqualTo(5);

        rig.rollouts.rollBack("m");
        assertThat(rig.infer("m", null)).isEqualTo(4);
        rig.rollouts.rollBack("m");
        assertThat(rig.infer("m", null)).isEqualTo(1);
        assertThatThrownBy(() -> rig.rollouts.rollBack("m")).hasFieldOrPropertyWithValue("code", ErrorCode.IN_USE);
    }

    @Test
    void aCanaryGetsItsShareOfEachOfTwoAlternatingClientsAndNoneOfNamedRequests() {
        rig.add("m", false);
        rig.add("m", true);
        rig.rollouts.canary("m", 2, 0.25);

        int[] toCanary = new int[2];
        for (int i = 0; i < 2000; i++) {
            toCanary[i % 2] += rig.infer("m", null) - 1;
            assertThat(rig.infer("m", "1")).isEqualTo(1);
        }

        assertThat(toCanary[0]).isBetween(240, 260);
        assertThat(toCanary[1]).isBetween(240, 260);
        rig.rollouts.promote("m", "2");
        assertThat(rig.registry.model("m").routing().canary()).isNull();
    }

    @Test
    void whatRoutingNamesCannotBeDeletedAndSurvivesARestart() throws IOException {
        IntStream.range(0, 5).forEach(i -> rig.add("m", false));
        rig.rollouts.pin("m", 1);
        rig.rollouts.alias("m", "old", 2);
        rig.rollouts.canary("m", 3, 0.1);
        Routing before = rig.rollouts.shadow("m", 4, 0.3, EXACT).routing();

        restart(100);

        assertThat(rig.registry.model("m").routing()).isEqualTo(before);
        assertThat(rig.states("m")).containsExactly("ready", "ready", "ready", "ready", "idle");
        assertThat(rig.infer("m", "old")).isEqualTo(2);
        Map.of("1", "pin", "2", "alias 'old'", "3", "canary", "4", "shadow")
                .forEach((version, use) -> assertThatThrownBy(() -> rig.registry.deleteVersion("m", version))
                        .hasMessageContaining(use)
                        .hasFieldOrPropertyWithValue("code", ErrorCode.IN_USE));
        rig.registry.deleteVersion("m", "5");

        rig.registry.deleteModel("m");
        rig.add("m", false);
        assertThat(rig.registry.model("m").routing()).isEqualTo(new Routing(null, Map.of(), null, null, false));
    }

    @Test
    void aVersionIsWarmBeforeItGetsTrafficAndOneThatWillNotLoadGetsNone() throws Exception {
        rig.add("m", false);
        rig.add("m", true);
        Files.writeString(
                rig.add("m", true, "other").files().modelFiles().get(0).content(), "broken");
        restart(100);
        CompletableFuture<Void> loading = new CompletableFuture<>();
        rig.loader.duringLoad = loading::join;

        Future<?> promotion = clients.submit(() -> rig.rollouts.promote("m", "2"));
        await(() -> rig.states("m").get(1).equals("loading"));
        assertThat(rig.infer("m", null)).isEqualTo(1);
        loading.complete(null);
        promotion.get();
        assertThat(rig.infer("m", null)).isEqualTo(2);

        assertThatThrownBy(() -> rig.rollouts.promote("m", "3")).hasMessageContaining("is missing or damaged");
        assertThatThrownBy(() -> rig.rollouts.canary("m", 3, 1)).hasMessageContaining("is missing or damaged");
        assertThat(rig.infer("m", null)).isEqualTo(2);
    }

    @Test
    void aGuardStopsADeletion() {
        rig.add("m", false);
        rig.registry.guardDeletion(name -> {
            throw new PaddockException(ErrorCode.IN_USE, "A pipeline uses " + name, "Delete it.");
        });

        assertThatThrownBy(() -> rig.registry.deleteModel("m")).hasMessageContaining("A pipeline uses m");

        assertThat(rig.infer("m", null)).isEqualTo(1);
        assertThat(repository.model("m")).isPresent();
    }

    @Test
    void aShadowReportsTheShareThatDifferAndChangesNoAnswer() {
        rig.add("m", false);
        rig.add("m", true, "floor 3");
        ShadowTally tally =
                rig.rollouts.shadow("m", 2, 1, new Tolerance(0, 1, true)).shadowTally();

        for (int x = 0; x < 10; x++) {
            assertThat(rig.infer("m", null, x).outputs().get(0).tensor().getDouble(0))
                    .isEqualTo(x);
            rig.infer("m", "1", x);
            int sent = x + 1;
            await(() -> tally.report().compared() == sent);
        }

        // Only 0 and 1 are further than 1 below the floor.
        assertThat(tally.report())
                .isEqualTo(new ShadowTally.Report(
                        10, 2, 0, 0, 3, "Output 'x' differs in 1 of its elements, by up to 2.0."));
        assertThat(rig.monitor
                        .statistics(rig.registry.model("m").select("2"))
                        .success()
                        .count())
                .isZero();
        assertThat(rig.meters
                        .get("paddock.shadow.requests")
                        .tag("result", "different")
                        .counter()
                        .count())
                .isEqualTo(2);
        assertThat(rig.rollouts.alias("m", "other", 1).shadowTally().report().compared())
                .isEqualTo(10);
        assertThat(rig.rollouts.shadow("m", 2, 1, EXACT).shadowTally().report().compared())
                .isZero();
    }

    @Test
    void aShadowThatFailsOrHangsCostsNoRequest() {
        rig.add("m", false);
        rig.add("m", true);
        ShadowTally tally = rig.rollouts.shadow("m", 2, 1, EXACT).shadowTally();
        rig.loader.last().duringRun = () -> {
            throw new PaddockException(ErrorCode.BAD_OPERAND, "It will not.", "Mend it.");
        };
        rig.infer("m", null);
        await(() -> tally.report().failed() == 1);
        assertThat(tally.report()).isEqualTo(new ShadowTally.Report(1, 1, 1, 0, 0, "It will not."));

        CompletableFuture<Void> gate = rig.loader.last().holdRuns();
        assertThat(rig.infer("m", null)).isEqualTo(1);
        try (Reservation crowd = rig.inference.reserve()) {
            crowd.grow(rig.scheduler.memory().capacity() / 4 * 3);
            assertThat(rig.infer("m", null)).isEqualTo(1);
        }
        assertThat(tally.report().dropped()).isEqualTo(1);

        gate.complete(null);
        await(() -> tally.report().compared() == 2);
        assertThat(tally.report().differed()).isEqualTo(1);
    }
}
