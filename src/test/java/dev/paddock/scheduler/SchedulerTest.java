package dev.paddock.scheduler;

import static dev.paddock.scheduler.FakeModel.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class SchedulerTest {
    private static final Duration AMPLE = Duration.ofMinutes(5);
    private static final QueueLimits LIMITS = new QueueLimits(8, 4096);

    private final DeviceScheduler cpu = DeviceScheduler.start("cpu", 1, LIMITS);
    private final Scheduler scheduler = new Scheduler(List.of(cpu), new MemoryBudget(() -> 1 << 20));
    private final ScriptedModel model = new ScriptedModel();
    private final ScriptedModel other = new ScriptedModel();
    private final AtomicInteger leases = new AtomicInteger();
    private final List<Integer> batchSizes = new CopyOnWriteArrayList<>();
    private final AtomicInteger depth = new AtomicInteger();

    @AfterEach
    void everyLeaseAndPlaceIsGivenBack() {
        await(() -> scheduler.isIdle() && leases.get() == 0);
        assertThat(depth).hasValue(0);
        assertThat(cpu.queuedBytes()).isZero();
        scheduler.close();
    }

    @Test
    void mergesWhatHasQueuedWithEqualShapes() {
        CompletableFuture<Void> gate = occupy();
        var answers = List.of(submit(1, 4), submit(2, 5), submit(3, 4), submit(4, 5), submit(5, 4));
        gate.complete(null);

        assertThat(answers.stream().map(SchedulerTest::idOf)).containsExactly(1, 2, 3, 4, 5);
        assertThat(model.batches).containsExactly(List.of(1, 3, 5), List.of(2, 4));
        assertThat(batchSizes).containsExactly(1, 3, 2);
    }

    @Test
    void aBadRequestFailsAlone() {
        model.script = (batch, checkpoint) -> {
            if (batch.contains(3)) {
                throw new PaddockException(ErrorCode.BAD_OPERAND, "An id is out of range.", "Mend it.");
            }
        };
        CompletableFuture<Void> gate = occupy();
        var answers = IntStream.range(0, 6).mapToObj(id -> submit(id, 1)).toList();
        gate.complete(null);

        assertRefused(() -> idOf(answers.get(3)), ErrorCode.BAD_OPERAND);
        IntStream.of(0, 1, 2, 4, 5)
                .forEach(id -> assertThat(idOf(answers.get(id))).isEqualTo(id));
    }

    @Test
    void aBatchSplitsToFitAndLaterOnesAreSmaller() {
        model.script = (batch, checkpoint) -> {
            if (batch.size() > 4) {
                throw new OutOfMemoryError();
            }
        };
        for (int round = 0; round < 2; round++) {
            CompletableFuture<Void> gate = occupy();
            var answers = IntStream.range(0, 8).mapToObj(id -> submit(id, 100)).toList();
            gate.complete(null);
            assertThat(answers.stream().map(SchedulerTest::idOf)).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
        }
        assertThat(model.batches.stream().map(List::size)).containsExactly(8, 4, 4, 4, 4);
    }

    @Test
    void aBatchIsChargedForJoiningItsInputsAndSplitsIfThatDoesNotFit() {
        MemoryBudget budget = scheduler.memory();
        List<Long> charged = new CopyOnWriteArrayList<>();
        try (Reservation others = budget.reserve()) {
            others.force(budget.capacity() - 1000);
            model.script = (batch, checkpoint) -> charged.add(budget.used() - others.bytes());
            CompletableFuture<Void> gate = occupy();
            var answers = IntStream.range(0, 4).mapToObj(id -> submit(id, 100)).toList();
            gate.complete(null);
            assertThat(answers.stream().map(SchedulerTest::idOf)).containsExactly(0, 1, 2, 3);
        }
        assertThat(model.batches).containsExactly(List.of(0, 1), List.of(2, 3));
        assertThat(charged).containsExactly(800L, 800L);
        assertThat(budget.used()).isZero();
    }

    @Test
    void noRequestIsLostAmongOthersThatExpireFailOrAreCancelled() {
        List<ScriptedModel> models = List.of(model, other, new ScriptedModel());
        for (ScriptedModel each : models) {
            each.script = (batch, checkpoint) -> {
                // Long enough, now and then, to give way.
                for (int step = batch.get(0) % 7 == 0 ? 40 : 0; step > 0; step--) {
                    LockSupport.parkNanos(500_000);
                    checkpoint.run();
                }
                if (batch.stream().anyMatch(id -> id % 11 == 0)) {
                    throw new PaddockException(ErrorCode.BAD_OPERAND, "It will not.", "Mend it.");
                }
            };
        }
        ExecutorService clients = Executors.newCachedThreadPool();
        IntStream.range(0, 8)
                .mapToObj(client -> CompletableFuture.runAsync(() -> sendAnyhow(models, new Random(client)), clients))
                .toList()
                .forEach(CompletableFuture::join);
        clients.shutdown();
        await(() -> scheduler.memory().used() == 0);
    }

    private void sendAnyhow(List<ScriptedModel> models, Random random) {
        for (int turn = 0; turn < 60; turn++) {
            int id = random.nextInt(1000);
            int fate = random.nextInt(4);
            Deadline deadline = Deadline.after(fate == 0 ? Duration.ofMillis(random.nextInt(30)) : AMPLE);
            Job.Terms terms = new Job.Terms(deadline, Priority.ofLevel(random.nextInt(4)), new Cancellation(), true);
            if (fate == 1) {
                CompletableFuture.delayedExecutor(random.nextInt(30), TimeUnit.MILLISECONDS)
                        .execute(terms.cancellation()::cancel);
            }
            Job job = job(models.get(random.nextInt(models.size())), id, 1, terms);
            try {
                assertThat(idOf(turn % 2 == 0 ? scheduler.submit(job) : completedFuture(scheduler.run(job))))
                        .isEqualTo(id);
            } catch (PaddockException refusal) {
                assertThat(refusal.code() == ErrorCode.DEADLINE_EXCEEDED ? fate < 2 : id % 11 == 0)
                        .as(refusal.getMessage())
                        .isTrue();
            }
        }
    }

    @Test
    void theMostUrgentGoesFirst() {
        CompletableFuture<Void> gate = occupy();
        var answers = List.of(
                submit(model, 1, Priority.SHADOW),
                submit(model, 2, Priority.LOW),
                submit(model, 3, Priority.NORMAL),
                submit(model, 4, Priority.HIGH));
        gate.complete(null);
        answers.forEach(SchedulerTest::idOf);

        assertThat(model.batches).containsExactly(List.of(4), List.of(3), List.of(2), List.of(1));
    }

    @Test
    void aLongRunGivesWayToAnotherModelAndThenGoesOn() {
        CompletableFuture<Void> told = model.computeUntilTold();
        var slow = List.of(submit(1, 1), submit(2, 2));

        for (int id = 0; id < 5; id++) {
            assertThat(idOf(submit(other, id, Priority.LOW))).isEqualTo(id);
        }
        assertThat(slow).noneMatch(CompletableFuture::isDone);
        told.complete(null);
        assertThat(slow.stream().map(SchedulerTest::idOf)).containsExactly(1, 2);
        assertThat(model.batches).hasSize(2);
    }

    @Test
    void aLongRunGivesWayToAMoreUrgentOneOfItsOwnModel() {
        CompletableFuture<Void> told = model.computeUntilTold();
        var slow = submit(1, 1);
        await(() -> model.batches.size() == 1 && cpu.busyNanos() > 0);
        model.script = (batch, checkpoint) -> {};

        assertThat(idOf(submit(model, 2, Priority.HIGH))).isEqualTo(2);
        assertThat(slow).isNotDone();
        told.complete(null);
    }

    @Test
    void longRunsOfSeveralModelsAllBeginButNeverComputeAtOnce() {
        AtomicInteger computing = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<ScriptedModel> models = List.of(model, other, new ScriptedModel());
        for (ScriptedModel each : models) {
            each.script = (batch, checkpoint) -> {
                while (models.stream().anyMatch(any -> any.batches.isEmpty())) {
                    most.accumulateAndGet(computing.incrementAndGet(), Math::max);
                    LockSupport.parkNanos(100_000);
                    computing.decrementAndGet();
                    checkpoint.run();
                }
            };
        }
        models.stream().map(each -> submit(each, 1, Priority.NORMAL)).toList().forEach(SchedulerTest::idOf);
        assertThat(most).hasValue(1);
    }

    @Test
    void aPausedRunThatNobodyWantsEnds() {
        model.computeUntilTold();
        Job paused = job(model, 1, 1, Job.Terms.of(Deadline.after(AMPLE), Priority.NORMAL));
        var answer = scheduler.submit(paused);
        CompletableFuture<Void> gate = occupy();

        paused.terms().cancellation().cancel();
        assertRefused(() -> idOf(answer), ErrorCode.DEADLINE_EXCEEDED);
        await(() -> leases.get() == 1);
        assertThat(cpu.busyWorkers()).isEqualTo(1);
        gate.complete(null);
    }

    @Test
    void shadowsAreDroppedForLiveRequests() {
        model.computeUntilTold();
        var shadow = submit(model, 1, Priority.SHADOW);
        CompletableFuture<Void> gate = occupy();
        assertRefused(() -> idOf(shadow), ErrorCode.OVERLOADED);

        var waiting = submit(other, 2, Priority.NORMAL);
        assertRefused(() -> submit(model, 3, Priority.SHADOW), ErrorCode.OVERLOADED);
        gate.complete(null);
        assertThat(idOf(waiting)).isEqualTo(2);
    }

    @Test
    void aFullQueueRefusesItsOwnModelOnly() {
        CompletableFuture<Void> gate = occupy();
        IntStream.range(0, 4).forEach(id -> submit(id, 1));
        assertRefused(() -> submit(model, 4, Priority.LOW), ErrorCode.OVERLOADED);
        IntStream.range(4, 8).forEach(id -> submit(id, 1));
        assertRefused(() -> submit(8, 1), ErrorCode.OVERLOADED);
        assertRefused(() -> scheduler.refuseIfFull(model), ErrorCode.OVERLOADED);

        var elsewhere = submit(other, 9, Priority.NORMAL);
        var admitted = scheduler.submit(
                job(model, 10, 1, new Job.Terms(Deadline.after(AMPLE), Priority.NORMAL, new Cancellation(), true)));
        assertThat(depth).hasValue(10);
        gate.complete(null);
        assertThat(List.of(idOf(elsewhere), idOf(admitted))).containsExactly(9, 10);
    }

    @Test
    void boundsQueuedBytesButLetsOneLargeJobWaitAlone() {
        CompletableFuture<Void> gate = occupy();
        var large = submit(1, 5000);
        assertRefused(() -> submit(2, 1), ErrorCode.OVERLOADED);
        assertThat(cpu.queuedBytes()).isEqualTo(20_000);
        gate.complete(null);
        assertThat(idOf(large)).isEqualTo(1);
    }

    @Test
    void neverRunsAJobThatExpiredOrWasCancelledInTheQueue() {
        CompletableFuture<Void> gate = occupy();
        Supplier<Job> hurried =
                () -> job(model, 1, 1, Job.Terms.of(Deadline.after(Duration.ofMillis(1)), Priority.NORMAL));
        assertRefused(() -> scheduler.run(hurried.get()), ErrorCode.DEADLINE_EXCEEDED);
        assertRefused(() -> idOf(scheduler.submit(hurried.get())), ErrorCode.DEADLINE_EXCEEDED);
        Job unwanted = job(model, 2, 1, Job.Terms.of(Deadline.after(AMPLE), Priority.NORMAL));
        var answer = scheduler.submit(unwanted);
        unwanted.terms().cancellation().cancel();
        assertRefused(() -> idOf(answer), ErrorCode.DEADLINE_EXCEEDED);

        assertThat(cpu.queuedRequests()).isZero();
        gate.complete(null);
        await(scheduler::isIdle);
        assertThat(model.batches).isEmpty();
    }

    @Test
    void refusesAtOnceWhatTheQueueCouldNotServeInTime() {
        model.script = (batch, checkpoint) -> LockSupport.parkNanos(1_000_000);
        CompletableFuture<Void> gate = occupy();
        var unmerged =
                IntStream.rangeClosed(1, 8).mapToObj(id -> submit(id, id)).toList();
        gate.complete(null);
        unmerged.forEach(SchedulerTest::idOf);

        gate = occupy();
        IntStream.range(0, 4).forEach(id -> submit(id, 1));
        Job.Terms hurried = Job.Terms.of(Deadline.after(Duration.ofNanos(1000)), Priority.NORMAL);
        assertRefused(() -> scheduler.run(job(model, 4, 1, hurried)), ErrorCode.OVERLOADED);
        Job.Terms first = Job.Terms.of(hurried.deadline(), Priority.HIGH);
        assertRefused(() -> scheduler.run(job(model, 5, 1, first)), ErrorCode.DEADLINE_EXCEEDED);
        gate.complete(null);
    }

    @Test
    void aBatchGoesOnWhileAnyOfItIsWanted() {
        CompletableFuture<Void> told = model.computeUntilTold();
        CompletableFuture<Void> gate = occupy();
        Job leaving = job(model, 1, 1, Job.Terms.of(Deadline.after(AMPLE), Priority.NORMAL));
        var left = scheduler.submit(leaving);
        var staying = submit(2, 1);
        gate.complete(null);
        await(() -> !model.batches.isEmpty());

        leaving.terms().cancellation().cancel();
        assertRefused(() -> idOf(left), ErrorCode.DEADLINE_EXCEEDED);
        long before = cpu.busyNanos();
        await(() -> cpu.busyNanos() > before);
        assertThat(leases).as("the batch still needs the model").hasValue(2);
        told.complete(null);
        assertThat(idOf(staying)).isEqualTo(2);
        assertThat(model.batches).containsExactly(List.of(1, 2));
    }

    @Test
    void aRunStopsAtItsDeadline() {
        model.computeUntilTold();
        Job.Terms terms = Job.Terms.of(Deadline.after(Duration.ofMillis(20)), Priority.NORMAL);
        assertRefused(() -> scheduler.run(job(model, 1, 1, terms)), ErrorCode.DEADLINE_EXCEEDED);
    }

    @Test
    void aModelThatHasProvedQuickRunsOnItsCallersThread() {
        List<Thread> threads = new CopyOnWriteArrayList<>();
        model.script = (batch, checkpoint) -> threads.add(Thread.currentThread());
        await(() -> {
            scheduler.run(job(model, 1, 1, Job.Terms.of(Deadline.after(AMPLE), Priority.NORMAL)));
            return threads.contains(Thread.currentThread());
        });
        assertThat(threads.get(0)).isNotSameAs(Thread.currentThread());
    }

    @Test
    void aWorkerOutlivesWhateverARunThrows() {
        model.script = (batch, checkpoint) -> {
            throw batch.contains(1) ? new StackOverflowError() : new OutOfMemoryError();
        };
        assertThatThrownBy(() -> idOf(submit(1, 1))).hasCauseInstanceOf(StackOverflowError.class);
        assertRefused(() -> idOf(submit(2, 1)), ErrorCode.TOO_LARGE);
        assertThat(idOf(submit(other, 3, Priority.NORMAL))).isEqualTo(3);
    }

    @Test
    void closingRefusesWhatIsQueued() {
        CompletableFuture<Void> gate = occupy();
        var queued = submit(1, 1);
        scheduler.close();
        assertRefused(() -> idOf(queued), ErrorCode.UNAVAILABLE);
        assertRefused(() -> submit(2, 1), ErrorCode.UNAVAILABLE);
        gate.complete(null);
    }

    @Test
    void aJobGoesToTheLeastLoadedDeviceThatHoldsItsModel() {
        List<DeviceScheduler> devices =
                List.of(cpu, DeviceScheduler.start("cuda:0", 1, LIMITS), DeviceScheduler.start("cuda:1", 2, LIMITS));
        try (Scheduler several = new Scheduler(devices, MemoryBudget.ofHeap())) {
            CompletableFuture<Void> told = model.computeUntilTold();
            IntConsumer send =
                    id -> several.submit(job(model, id, 1, Job.Terms.of(Deadline.after(AMPLE), Priority.NORMAL)));
            model.devices = List.of("cuda:0", "cuda:1");
            IntStream.range(0, 6).forEach(send);
            assertThat(devices.stream().map(each -> each.busyWorkers() + each.queuedRequests()))
                    .containsExactly(0, 2, 4);

            model.devices = List.of("cpu");
            send.accept(6);
            assertThat(cpu.busyWorkers()).isEqualTo(1);
            told.complete(null);
            await(several::isIdle);
        }
    }

    /** Takes the only worker, and never gives way, until the result is completed. */
    private CompletableFuture<Void> occupy() {
        ScriptedModel blocker = new ScriptedModel();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        blocker.script = (batch, checkpoint) -> gate.join();
        submit(blocker, -1, Priority.NORMAL);
        await(() -> !blocker.batches.isEmpty());
        return gate;
    }

    private CompletableFuture<List<NamedTensor>> submit(int id, int length) {
        return scheduler.submit(job(model, id, length, Job.Terms.of(Deadline.after(AMPLE), Priority.NORMAL)));
    }

    private CompletableFuture<List<NamedTensor>> submit(Model target, int id, Priority priority) {
        return scheduler.submit(job(target, id, 1, Job.Terms.of(Deadline.after(AMPLE), priority)));
    }

    private Job job(Model target, int id, int length, Job.Terms terms) {
        Tensor x = Tensor.zeros(DType.FLOAT32, length);
        x.setLong(0, id);
        leases.incrementAndGet();
        RunListener listener = new RunListener() {
            @Override
            public void ran(long queuedNanos, long computeNanos) {}

            @Override
            public void batchRan(int requests, long rows, long computeNanos) {
                batchSizes.add(requests);
            }

            @Override
            public void queueChanged(int change) {
                depth.addAndGet(change);
            }
        };
        return new Job(target, Map.of("x", x), RunOptions.defaults(), terms, listener, leases::decrementAndGet);
    }

    private static int idOf(CompletableFuture<List<NamedTensor>> answer) {
        try {
            return (int) answer.join().get(0).tensor().getLong(0);
        } catch (CompletionException failed) {
            throw Refusals.unwrap(failed);
        }
    }

    private static void assertRefused(Runnable call, ErrorCode code) {
        assertThatThrownBy(call::run).hasFieldOrPropertyWithValue("code", code);
    }
}
