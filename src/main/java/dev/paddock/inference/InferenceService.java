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
import dev.paddock.scheduler.RunListener;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Answers a request: leases the version, has the transport decode, checks, queues and waits. */
public final class InferenceService {
    private final ModelRegistry registry;
    private final DeviceScheduler scheduler;
    private final Duration timeLimit;
    private final AtomicInteger decoding = new AtomicInteger();

    public InferenceService(ModelRegistry registry, DeviceScheduler scheduler, Duration timeLimit) {
        this.registry = registry;
        this.scheduler = scheduler;
        this.timeLimit = timeLimit;
    }

    /** Decoding comes after the cheap refusals, so that an unknown model or a full queue costs no parsing. */
    public <R extends InferRequest> Answer<R> infer(String model, @Nullable String version, Decoder<R> decoder)
            throws IOException {
        long start = System.nanoTime();
        try (ServedVersion.Lease lease = registry.lease(model, version)) {
            VersionState.Ready ready = lease.version().requireReady();
            try {
                R request = admit(decoder, ready.loaded().model().inputs());
                RunOptions options = RunOptions.defaults().withOutputs(request.outputNames());
                List<NamedTensor> outputs = run(lease, request.inputs(), options, request.timeout(), ready.listener());
                ready.listener().answered(System.nanoTime() - start);
                return new Answer<>(lease.version().stored(), request, outputs);
            } catch (IOException | RuntimeException failure) {
                ready.listener().failed(codeOf(failure));
                throw failure;
            }
        }
    }

    List<NamedTensor> run(
            ServedVersion.Lease lease,
            Map<String, Tensor> inputs,
            RunOptions options,
            Optional<Duration> timeout,
            RunListener listener) {
        return run(lease, inputs, options, deadlineOf(timeout), listener);
    }

    List<NamedTensor> run(
            ServedVersion.Lease lease,
            Map<String, Tensor> inputs,
            RunOptions options,
            Deadline deadline,
            RunListener listener) {
        Model model = lease.version().requireReady().loaded().model();
        model.check(inputs, options);
        boolean hadCompany = othersHoldMemory(0);
        try {
            return scheduler.run(new Job(model, inputs, options, deadline, listener, lease.share()::close));
        } catch (PaddockException failure) {
            // A run knows only of other runs, and not of the requests that are being read or are waiting.
            if (failure.getCause() instanceof OutOfMemoryError exhausted && (hadCompany || othersHoldMemory(0))) {
                throw DeviceScheduler.outOfMemory(true, exhausted);
            }
            throw failure;
        }
    }

    private boolean othersHoldMemory(int ownDecodings) {
        return decoding.get() > ownDecodings || scheduler.queuedRequests() > 0 || scheduler.busyWorkers() > 0;
    }

    Deadline deadlineOf(Optional<Duration> timeout) {
        return Deadline.after(
                timeout.filter(asked -> asked.compareTo(timeLimit) < 0).orElse(timeLimit));
    }

    /** Decodes a request, unless the queue is full. */
    <R extends InferRequest> R admit(Decoder<R> decoder, List<TensorSpec> expected) throws IOException {
        scheduler.refuseIfFull();
        boolean hadCompany = othersHoldMemory(0);
        decoding.incrementAndGet();
        try {
            return decoder.decode(expected);
        } catch (OutOfMemoryError exhausted) {
            throw DeviceScheduler.outOfMemory(hadCompany || othersHoldMemory(1), exhausted);
        } finally {
            decoding.decrementAndGet();
        }
    }

    private static ErrorCode codeOf(Exception failure) {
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

    /** The outputs for a request, and the version that gave them. */
    public record Answer<R extends InferRequest>(StoredVersion version, R request, List<NamedTensor> outputs) {}
}
