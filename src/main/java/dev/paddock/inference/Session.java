package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.scheduler.Caller;
import dev.paddock.scheduler.Cancellation;
import dev.paddock.scheduler.Deadline;
import dev.paddock.scheduler.Job;
import dev.paddock.scheduler.Priority;
import dev.paddock.scheduler.Reservation;
import dev.paddock.scheduler.RunWindow;
import dev.paddock.scheduler.Scheduler;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request that makes many runs, such as a document. It is admitted once and has one deadline. Its runs are never
 * refused by a queue: they pass through a bounded window, and batch with those of other requests.
 */
public final class Session implements AutoCloseable {
    private final long start = System.nanoTime();
    private final ModelRegistry registry;
    private final Scheduler scheduler;
    private final InferenceService.Mirror mirror;
    private final Job.Terms terms;
    private final Reservation memory;
    private final RunWindow window;
    private final Runnable afterClose;
    private final List<Target> targets = new CopyOnWriteArrayList<>();
    private boolean closed;

    Session(
            ModelRegistry registry,
            Scheduler scheduler,
            InferenceService.Mirror mirror,
            Deadline deadline,
            Priority priority,
            Runnable afterClose) {
        this.registry = registry;
        this.scheduler = scheduler;
        this.mirror = mirror;
        this.terms = new Job.Terms(deadline, priority, new Cancellation(), true);
        this.memory = scheduler.memory().reserve();
        this.window = new RunWindow(memory, scheduler.memory());
        this.afterClose = afterClose;
    }

    /** For bodies, pixels and whatever else the caller holds. The inputs of runs under way are charged for it. */
    public Reservation memory() {
        return memory;
    }

    /** Leases a version until the session closes. With no {@code version}, it is the one that the model routes to. */
    public Target open(String model, @Nullable String version) {
        ServedVersion.Lease lease = registry.lease(model, version);
        try {
            Target target = new Target(lease, version, lease.version().requireReady());
            synchronized (this) {
                requireOpen();
                targets.add(target);
            }
            return target;
        } catch (RuntimeException refusal) {
            lease.close();
            throw refusal;
        }
    }

    /** Also throws if the client has left. */
    public void checkDeadline() {
        terms.deadline().check();
        Caller.check();
    }

    /** Waits for a run, which ends by the session's deadline, and throws what it failed with. */
    public static <T> T await(CompletableFuture<T> run) {
        return Caller.await(run, Deadline.NEVER);
    }

    /** Counts one answered request for each version that was opened. */
    public void succeeded() {
        targets.forEach(target -> target.ready.listener().answered(System.nanoTime() - start));
    }

    /** Counts one failed request for each version that was opened. */
    public void failed(Exception failure) {
        targets.forEach(target -> target.ready.listener().failed(InferenceService.codeOf(failure)));
    }

    /** Cancels the runs that are left, and frees the memory and the leases. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        terms.cancellation().cancel();
        targets.forEach(target -> target.lease.close());
        memory.close();
        afterClose.run();
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The session is closed.");
        }
    }

    /** A version that the session holds. */
    public final class Target {
        private final ServedVersion.Lease lease;
        private final @Nullable String askedVersion;
        private final VersionState.Ready ready;

        private Target(ServedVersion.Lease lease, @Nullable String askedVersion, VersionState.Ready ready) {
            this.askedVersion = askedVersion;
            this.lease = lease;
            this.ready = ready;
        }

        public ServedVersion version() {
            return lease.version();
        }

        public Model model() {
            return ready.loaded().model();
        }

        public CompletableFuture<List<NamedTensor>> submit(Map<String, Tensor> inputs) {
            return submit(inputs, List.of());
        }

        /** Waits while the window is full, so it must not be called from a future's callback, which a worker runs. */
        public CompletableFuture<List<NamedTensor>> submit(Map<String, Tensor> inputs, List<String> outputs) {
            return submitOwning(inputs, outputs, answer -> mirrored(inputs, outputs, answer));
        }

        private <T> CompletableFuture<T> submitOwning(
                Map<String, Tensor> inputs, List<String> outputs, Function<List<NamedTensor>, T> reader) {
            CompletableFuture<List<NamedTensor>> run =
                    scheduler.submit(job(inputs, RunOptions.defaults().withOutputs(outputs)));
            return run.thenApply(answer -> {
                // A future that has waited is in the old generation, where even a dead one would hold its megabytes.
                run.obtrudeValue(List.of());
                return reader.apply(answer);
            });
        }

        /**
         * As {@link #submit}, but the outputs may be only lent to {@code reader}. If that throws, its batch mates go on.
         * It is called again if its batch is retried.
         */
        <T> CompletableFuture<T> submitLending(Map<String, Tensor> inputs, Function<List<NamedTensor>, T> reader) {
            Optional<Consumer<List<NamedTensor>>> shadow = mirror.pick(version(), askedVersion, inputs, List.of());
            if (shadow.isPresent()) {
                // A shadow keeps the answer until its own comes.
                return submitOwning(inputs, List.of(), answer -> {
                    shadow.get().accept(answer);
                    return reader.apply(answer);
                });
            }
            AtomicReference<CompletableFuture<T>> reading = new AtomicReference<>();
            RunOptions options = RunOptions.defaults()
                    .withOutputsLentTo(lent ->
                            reading.set(CompletableFuture.completedFuture(lent).thenApply(reader)));
            return scheduler.submit(job(inputs, options)).thenCompose(none -> reading.get());
        }

        public List<NamedTensor> run(Map<String, Tensor> inputs) {
            return mirrored(inputs, List.of(), scheduler.run(job(inputs, RunOptions.defaults())));
        }

        private List<NamedTensor> mirrored(Map<String, Tensor> inputs, List<String> names, List<NamedTensor> outputs) {
            mirror.pick(version(), askedVersion, inputs, names).ifPresent(copy -> copy.accept(outputs));
            return outputs;
        }

        private Job job(Map<String, Tensor> inputs, RunOptions options) {
            long bytes = Reservation.bytesOf(inputs);
            window.enter(bytes, terms.deadline());
            ServedVersion.Lease shared;
            synchronized (Session.this) {
                requireOpen();
                shared = lease.share();
            }
            return new Job(model(), inputs, options, terms, ready.listener(), () -> {
                window.leave(bytes);
                shared.close();
            });
        }
    }
}
