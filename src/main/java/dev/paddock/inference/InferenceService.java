package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.Deadline;
import dev.paddock.scheduler.DeviceScheduler;
import dev.paddock.scheduler.Job;
import dev.paddock.scheduler.MemoryBudget;
import dev.paddock.scheduler.Priority;
import dev.paddock.scheduler.Refusals;
import dev.paddock.scheduler.Reservation;
import dev.paddock.scheduler.RunListener;
import dev.paddock.scheduler.Scheduler;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers a request: leases the version, has the transport decode, checks, queues and waits. */
public final class InferenceService {
    private final ModelRegistry registry;
    private final Scheduler scheduler;
    private final Duration timeLimit;
    private final AtomicInteger decoding = new AtomicInteger();
    private final AtomicInteger sessions = new AtomicInteger();
    private volatile Mirror mirror = (live, askedVersion, inputs, outputNames) -> Optional.empty();

    public InferenceService(ModelRegistry registry, DeviceScheduler cpu, Duration timeLimit) {
        this(registry, new Scheduler(List.of(cpu), MemoryBudget.ofHeap()), timeLimit);
    }

    public InferenceService(ModelRegistry registry, Scheduler scheduler, Duration timeLimit) {
        this.registry = registry;
        this.scheduler = scheduler;
        this.timeLimit = timeLimit;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public void mirrorTo(Mirror observer) {
        mirror = observer;
    }

    /** The memory of one request. A transport grows it before it reads, and closes it once the reply is written. */
    public Reservation reserve() {
        return scheduler.memory().reserve();
    }

    /** For a caller whose inputs and outputs need no charging. */
    public <R extends InferRequest> Answer<R> infer(String model, @Nullable String version, Decoder<R> decoder)
            throws IOException {
        try (Reservation memory = reserve()) {
            return infer(model, version, memory, decoder);
        }
    }

    /** Decoding comes after the cheap refusals, so that an unknown model or a full queue costs no parsing. */
    public <R extends InferRequest> Answer<R> infer(
            String model, @Nullable String version, Reservation memory, Decoder<R> decoder) throws IOException {
        long start = System.nanoTime();
        try (ServedVersion.Lease lease = registry.lease(model, version)) {
            VersionState.Ready ready = lease.version().requireReady();
            try {
                R request = admit(decoder, ready.loaded().model(), memory);
                List<NamedTensor> outputs = run(jobOf(lease, ready, request));
                return answer(lease.version(), ready, version, request, outputs, memory, start);
            } catch (IOException | RuntimeException failure) {
                ready.listener().failed(codeOf(failure));
                throw failure;
            }
        }
    }

    /** Decodes and refuses on this thread, but does not wait. What depends on the answer runs on a worker. */
    @SuppressWarnings("FutureReturnValueIgnored") // Its outcome is passed on.
    public <R extends InferRequest> CompletableFuture<Answer<R>> inferAsync(
            String model, @Nullable String version, Reservation memory, Decoder<R> decoder) throws IOException {
        long start = System.nanoTime();
        try (ServedVersion.Lease lease = registry.lease(model, version)) {
            VersionState.Ready ready = lease.version().requireReady();
            try {
                R request = admit(decoder, ready.loaded().model(), memory);
                CompletableFuture<Answer<R>> answer = new CompletableFuture<>();
                scheduler
                        .submit(jobOf(lease, ready, request))
                        .thenApply(outputs -> answer(lease.version(), ready, version, request, outputs, memory, start))
                        .whenComplete((answered, failure) -> {
                            if (failure == null) {
                                answer.complete(answered);
                            } else {
                                RuntimeException cause = rejudged(Refusals.unwrap(failure));
                                ready.listener().failed(codeOf(cause));
                                answer.completeExceptionally(cause);
                            }
                        });
                return answer;
            } catch (IOException | RuntimeException failure) {
                ready.listener().failed(codeOf(failure));
                throw failure;
            }
        }
    }

    /** Admits a request that makes many runs. As many may be open at once as may wait in a queue. */
    public Session begin(Urgency urgency) {
        int most = Math.max(1, scheduler.limits().placesFor(urgency.priority()));
        if (sessions.getAndUpdate(open -> open < most ? open + 1 : open) >= most) {
            throw Refusals.full(most);
        }
        return new Session(
                registry,
                scheduler,
                mirror,
                deadlineOf(urgency.timeout()),
                urgency.priority(),
                sessions::decrementAndGet);
    }

    /** Runs a copy of a live request, if nothing else needs the device or the memory. It neither waits nor throws. */
    CompletableFuture<List<NamedTensor>> shadow(
            ServedVersion.Lease lease, Map<String, Tensor> inputs, List<String> outputNames, RunListener listener) {
        Reservation memory = reserve();
        try {
            Model model = lease.version().requireReady().loaded().model();
            long bytes = Reservation.bytesOf(inputs);
            if (scheduler.memory().used() + bytes > scheduler.memory().capacity() / 2) {
                throw Refusals.shed();
            }
            memory.force(bytes);
            RunOptions options = RunOptions.defaults().withOutputs(outputNames);
            Job.Terms terms = Job.Terms.of(Deadline.after(timeLimit), Priority.SHADOW);
            ServedVersion.Lease shared = lease.share();
            return scheduler.submit(new Job(model, inputs, options, terms, listener, () -> {
                memory.close();
                shared.close();
            }));
        } catch (RuntimeException refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
    }

    List<NamedTensor> run(
            ServedVersion.Lease lease,
            Map<String, Tensor> inputs,
            RunOptions options,
            Deadline deadline,
            RunListener listener) {
        Model model = lease.version().requireReady().loaded().model();
        return run(new Job(
                model, inputs, options, Job.Terms.of(deadline, Priority.NORMAL), listener, lease.share()::close));
    }

    private List<NamedTensor> run(Job job) {
        try {
            return scheduler.run(job);
        } catch (PaddockException failure) {
            throw rejudged(failure);
        }
    }

    /** A run knows only of other runs, and not of the requests that are being read or are waiting. */
    private RuntimeException rejudged(RuntimeException failure) {
        return failure.getCause() instanceof OutOfMemoryError exhausted && othersHoldMemory(0)
                ? Refusals.outOfMemory(true, exhausted)
                : failure;
    }

    private Job jobOf(ServedVersion.Lease lease, VersionState.Ready ready, InferRequest request) {
        return new Job(
                ready.loaded().model(),
                request.inputs(),
                RunOptions.defaults().withOutputs(request.outputNames()),
                new Job.Terms(deadlineOf(request.timeout()), request.priority(), request.cancellation(), false),
                ready.listener(),
                lease.share()::close);
    }

    private <R extends InferRequest> Answer<R> answer(
            ServedVersion served,
            VersionState.Ready ready,
            @Nullable String askedVersion,
            R request,
            List<NamedTensor> outputs,
            Reservation memory,
            long start) {
        long bytes = 0;
        for (NamedTensor output : outputs) {
            bytes += Reservation.bytesOf(output.tensor());
        }
        memory.grow(bytes);
        ready.listener().answered(System.nanoTime() - start);
        mirror.pick(served, askedVersion, request.inputs(), request.outputNames())
                .ifPresent(copy -> copy.accept(outputs));
        return new Answer<>(served.stored(), request, outputs);
    }

    private boolean othersHoldMemory(int ownDecodings) {
        return decoding.get() > ownDecodings || sessions.get() > 0 || !scheduler.isIdle();
    }

    Deadline deadlineOf(Optional<Duration> timeout) {
        return Deadline.after(
                timeout.filter(asked -> asked.compareTo(timeLimit) < 0).orElse(timeLimit));
    }

    <R extends InferRequest> R admit(Decoder<R> decoder, Model model) throws IOException {
        return admit(decoder, model, model.inputs());
    }

    private <R extends InferRequest> R admit(Decoder<R> decoder, Model model, Reservation memory) throws IOException {
        R request = admit(decoder, model);
        memory.ensure(Reservation.bytesOf(request.inputs()));
        memory.admit();
        return request;
    }

    /** Decodes a request, unless the model's queue is full. */
    <R extends InferRequest> R admit(Decoder<R> decoder, Model model, List<TensorSpec> expected) throws IOException {
        scheduler.refuseIfFull(model);
        decoding.incrementAndGet();
        try {
            return decoder.decode(expected);
        } catch (OutOfMemoryError exhausted) {
            throw Refusals.outOfMemory(othersHoldMemory(1), exhausted);
        } finally {
            decoding.decrementAndGet();
        }
    }

    static ErrorCode codeOf(Exception failure) {
        if (failure instanceof PaddockException coded) {
            return coded.code();
        }
        return failure instanceof IOException ? ErrorCode.BAD_REQUEST : ErrorCode.INTERNAL;
    }

    /** A transport's reading of one request. */
    @FunctionalInterface
    public interface Decoder<R extends InferRequest> {
        /** The model's inputs let a refusal say what was expected. */
        R decode(List<TensorSpec> expected) throws IOException;
    }

    /** Sees answers before their clients do, so it must be quick and must not throw. */
    @FunctionalInterface
    public interface Mirror {
        /** What takes this run's answer, if it is wanted. Ask once for each run. */
        Optional<Consumer<List<NamedTensor>>> pick(
                ServedVersion live,
                @Nullable String askedVersion,
                Map<String, Tensor> inputs,
                List<String> outputNames);
    }

    /** The outputs for a request, and the version that gave them. */
    public record Answer<R extends InferRequest>(StoredVersion version, R request, List<NamedTensor> outputs) {}
}
