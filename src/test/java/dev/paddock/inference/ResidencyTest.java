package dev.paddock.inference;

import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResidencyTest extends RiggedTest {
    @Test
    void theLeastRecentlyUsedMakesWayAndComesBackOnDemand() throws IOException {
        restart(2);
        rig.add("a", false);
        rig.add("b", false);
        rig.infer("a", null);
        rig.add("c", false);
        assertThat(states("a", "b", "c")).containsExactly("ready", "idle", "ready");

        assertThat(rig.registry.facts("b", null).format()).isEqualTo("fake");
        assertThat(rig.loader.loaded).hasSize(3);
        assertThat(rig.infer("b", null)).isEqualTo(1);

        assertThat(states("a", "b", "c")).containsExactly("idle", "ready", "ready");
        assertThat(rig.loader.loaded).extracting(model -> model.closings.get()).containsExactly(1, 1, 0, 0);
    }

    @Test
    void aVersionInUseStaysEvenPastTheBudget() throws Exception {
        restart(0);
        rig.add("a", false);
        CompletableFuture<Void> gate = rig.loader.last().holdRuns();
        Future<Integer> answer = clients.submit(() -> rig.infer("a", null));
        await(() -> rig.loader.last().runs.get() == 1);

        rig.add("b", false);
        assertThat(states("a", "b")).containsExactly("ready", "ready");

        gate.complete(null);
        assertThat(answer.get()).isEqualTo(1);
    }

    @Test
    void oneLoadServesAllWhoWaitAndTooManyAreRefused() throws Exception {
        rig.add("m", false);
        rig.add("m", false);
        restart(100);
        CompletableFuture<Void> loading = new CompletableFuture<>();
        rig.loader.duringLoad = loading::join;

        List<CompletableFuture<Integer>> answers = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> rig.infer("m", "1"), clients)
                                .exceptionally(failure -> failure.getMessage().contains("Too many") ? 0 : -1))
                .limit(10)
                .toList();
        await(() -> answers.stream().filter(Future::isDone).count() == 2);
        assertThat(rig.infer("m", null)).isEqualTo(2);
        loading.complete(null);

        assertThat(answers.stream().map(CompletableFuture::join).sorted())
                .containsExactly(0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
        assertThat(rig.loader.loaded).hasSize(2);
    }

    @Test
    void noRequestFailsWhileModelsEvictEachOther() throws Exception {
        restart(1);
        List<String> names = List.of("a", "b", "c");
        names.forEach(name -> rig.add(name, false));

        List<Future<?>> callers = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            SplittableRandom random = new SplittableRandom(i);
            callers.add(clients.submit(() -> random.ints(150, 0, 3).forEach(pick -> rig.infer(names.get(pick), null))));
        }
        for (Future<?> caller : callers) {
            caller.get();
        }

        rig.registry.close();
        await(() -> rig.loader.loaded.stream().allMatch(model -> model.closings.get() == 1));
        assertThat(rig.loader.loaded).hasSizeGreaterThan(3);
    }

    @Test
    void aReloadThatFindsNoMemoryIsTriedAgainAndNoOlderVersionAnswers() throws IOException {
        restart(1);
        rig.add("m", false);
        rig.add("m", false);
        rig.infer("m", "1");
        rig.loader.duringLoad = () -> {
            throw new OutOfMemoryError();
        };

        assertThatThrownBy(() -> rig.infer("m", null)).hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE);
        assertThat(rig.monitor
                        .statistics(rig.registry.model("m").select("2"))
                        .fail()
                        .count())
                .isEqualTo(1);

        rig.loader.duringLoad = () -> {};
        await(() -> rig.registry
                .warm(rig.registry.model("m").select("2"))
                .map(lease -> {
                    lease.close();
                    return true;
                })
                .isPresent());
        assertThat(rig.infer("m", null)).isEqualTo(2);
    }

    @Test
    void aStartLoadsTheDefaultsThatFit() throws IOException {
        Stream.of("a", "b", "c").forEach(name -> rig.add(name, false));

        restart(0);

        assertThat(states("a", "b", "c")).containsExactly("ready", "idle", "idle");
        assertThat(rig.infer("c", null)).isEqualTo(1);
    }

    @Test
    void anUnloadedModelFinishesItsRequestsAndStaysOutUntilAskedFor() throws Exception {
        rig.add("m", false);
        CompletableFuture<Void> gate = rig.loader.last().holdRuns();
        Future<Integer> answer = clients.submit(() -> rig.infer("m", null));
        await(() -> rig.loader.last().runs.get() == 1);

        rig.registry.unload("m");
        assertThatThrownBy(() -> rig.infer("m", null)).hasMessageContaining("has been unloaded");
        gate.complete(null);
        assertThat(answer.get()).isEqualTo(1);
        await(() -> rig.loader.last().closings.get() == 1);

        restart(100);
        assertThat(rig.states("m")).containsExactly("unloaded");
        assertThat(rig.loader.loaded).isEmpty();
        rig.registry.load("m");
        assertThat(rig.states("m")).containsExactly("ready");

        rig.registry.unload("m");
        rig.add("m", false);
        assertThat(rig.infer("m", null)).isEqualTo(2);
    }

    @Test
    void modelsTakeNoThreads() {
        rig.add("first", false);
        Set<Thread> before = Thread.getAllStackTraces().keySet();

        IntStream.range(0, 40)
                .forEach(i -> rig.infer(rig.add("m" + i, false).stored().model(), null));

        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .hasSizeLessThan(10);
    }

    private Stream<String> states(String... models) {
        return Stream.of(models).map(model -> rig.states(model).get(0));
    }
}
