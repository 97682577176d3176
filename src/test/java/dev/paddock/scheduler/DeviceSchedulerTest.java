package dev.paddock.scheduler;

import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeviceSchedulerTest {
    private static final Duration AMPLE = Duration.ofMinutes(5);

    private final FakeModel model = new FakeModel();
    private final AtomicInteger released = new AtomicInteger();
    private final DeviceScheduler scheduler = DeviceScheduler.start("cpu", 1, new QueueLimits(2, 100));

    @AfterEach
    void stop() {
        scheduler.close();
    }

    @Test
    void runsAJobWithWhatIsLeftOfItsDeadline() {
        assertThat(run(3, AMPLE).get(0).tensor().size()).isEqualTo(3);
        assertThat(model.lastOptions.timeout().orElseThrow()).isPositive().isLessThan(AMPLE);
        assertThat(released).hasValue(1);
    }

    @Test
    void refusesOneJobMoreThanTheQueueHolds() {
        CompletableFuture<Void> gate = occupyWorker();
        List<CompletableFuture<?>> queued = List.of(queue(1), queue(1));

        assertRefused(() -> run(1, AMPLE), ErrorCode.OVERLOADED);
        assertRefused(scheduler::refuseIfFull, ErrorCode.OVERLOADED);

        gate.complete(null);
        queued.forEach(CompletableFuture::join);
        assertThat(released).hasValue(4);
        assertThat(scheduler.queuedBytes()).isZero();
    }

    @Test
    void boundsQueuedBytesButLetsOneLargeJobWaitAlone() {
        CompletableFuture<Void> gate = occupyWorker();
        CompletableFuture<?> large = queue(1000);

        assertThat(scheduler.queuedBytes()).isEqualTo(4000);
        assertRefused(() -> run(1, AMPLE), ErrorCode.OVERLOADED);

        gate.complete(null);
        large.join();
    }

    @Test
    void neverRunsAJobThatExpiredInTheQueue() {
        CompletableFuture<Void> gate = occupyWorker();

        assertRefused(() -> run(1, Duration.ofMillis(1)), ErrorCode.DEADLINE_EXCEEDED);

        assertThat(released).hasValue(1);
        gate.complete(null);
        run(1, AMPLE);
        assertThat(model.runs).hasValue(2);
    }

    @Test
    void aRunThatOverstaysKeepsItsLeaseAfterItsCallerHasLeft() {
        CompletableFuture<Void> gate = model.holdRuns();
        int calls = 0;
        while (scheduler.busyWorkers() == 0 || model.runs.get() == 0) { // On a busy machine, one may expire unrun.
            assertRefused(() -> run(1, Duration.ofMillis(100)), ErrorCode.DEADLINE_EXCEEDED);
            calls++;
        }
        assertThat(released).hasValue(calls - 1);

        gate.complete(null);
        int all = calls;
        await(() -> released.get() == all);
    }

    @Test
    void aWorkerOutlivesWhateverARunThrows() {
        model.duringRun = () -> {
            throw new OutOfMemoryError();
        };
        assertRefused(() -> run(1, AMPLE), ErrorCode.TOO_LARGE);
        model.duringRun = () -> {
            throw new StackOverflowError();
        };
        assertThatThrownBy(() -> run(1, AMPLE)).hasRootCauseInstanceOf(StackOverflowError.class);

        model.duringRun = () -> {};
        assertThat(run(1, AMPLE)).hasSize(1);
        assertThat(released).hasValue(3);
    }

    @Test
    void closingRefusesWhatIsQueued() {
        CompletableFuture<Void> gate = occupyWorker();
        CompletableFuture<?> queued = queue(1);

        scheduler.close();

        assertThatThrownBy(queued::join).hasMessageContaining("stopping");
        assertRefused(() -> run(1, AMPLE), ErrorCode.UNAVAILABLE);
        gate.complete(null);
        await(() -> released.get() == 3);
    }

    private List<NamedTensor> run(int elements, Duration allowed) {
        Map<String, Tensor> inputs = Map.of("x", Tensor.of(new float[elements], elements));
        return scheduler.run(new Job(
                model,
                inputs,
                RunOptions.defaults(),
                Deadline.after(allowed),
                (queued, computed) -> {},
                released::incrementAndGet));
    }

    private CompletableFuture<Void> occupyWorker() {
        CompletableFuture<Void> gate = model.holdRuns();
        new Thread(() -> run(1, AMPLE)).start();
        await(() -> model.runs.get() == 1);
        return gate;
    }

    private CompletableFuture<?> queue(int elements) {
        int before = scheduler.queuedRequests();
        var answer = CompletableFuture.supplyAsync(() -> run(elements, AMPLE), task -> new Thread(task).start());
        await(() -> scheduler.queuedRequests() > before);
        return answer;
    }

    private static void assertRefused(Runnable call, ErrorCode code) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        error -> assertThat(error.code()).isEqualTo(code));
    }
}
