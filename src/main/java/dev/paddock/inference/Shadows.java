package dev.paddock.inference;

import dev.paddock.engine.Comparison;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.TensorSpec;
import dev.paddock.engine.Tolerance;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.Routing;
import dev.paddock.scheduler.Refusals;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs copies of live requests on each model's shadow, and counts how many answers differ. No client waits for it. */
public final class Shadows implements InferenceService.Mirror {
    /** A waiting copy keeps the live answer in memory. These are KiB, and a copy takes at least a 256th of them. */
    private static final int ROOM = (int) Math.min(Runtime.getRuntime().maxMemory() >> 15, Integer.MAX_VALUE);

    private final ModelRegistry registry;
    private final InferenceService inference;
    private final Semaphore room = new Semaphore(ROOM);

    public Shadows(ModelRegistry registry, InferenceService inference) {
        this.registry = registry;
        this.inference = inference;
    }

    @Override
    public Optional<Consumer<List<NamedTensor>>> pick(
            ServedVersion live, @Nullable String askedVersion, Map<String, Tensor> inputs, List<String> outputNames) {
        ServedModel model =
                askedVersion == null ? registry.find(live.stored().model()).orElse(null) : null;
        Routing.Shadow shadow = model == null ? null : model.routing().shadow();
        if (model == null || shadow == null || !model.isReferenceForShadow(live)) {
            return Optional.empty();
        }
        ShadowTally tally = model.shadowTally();
        if (!tally.picks(shadow.share())) {
            return Optional.empty();
        }
        Tolerance tolerance = new Tolerance(shadow.rtol(), shadow.atol(), true);
        return model.shadowVersion()
                .map(candidate -> outputs -> run(new Copy(candidate, tally, tolerance, outputs), inputs, outputNames));
    }

    private void run(Copy copy, Map<String, Tensor> inputs, List<String> outputNames) {
        long bytes = copy.live().stream()
                .mapToLong(output -> Reservation.bytesOf(output.tensor()))
                .sum();
        int size = (int) Math.max(ROOM >> 8, Math.min(bytes >> 10, ROOM));
        try (ServedVersion.Lease lease = copy.candidate().tryLease().orElse(null)) {
            if (lease == null) {
                registry.prepare(copy.candidate());
            }
            if (lease == null || !room.tryAcquire(size)) {
                copy.count(ShadowTally.Result.DROPPED, 0, null);
                return;
            }
            var unused = inference
                    .shadow(lease, inputs, outputNames, (queuedNanos, computeNanos) -> {})
                    .whenComplete((answer, failure) -> {
                        room.release(size);
                        if (failure == null) {
                            copy.compare(answer);
                        } else {
                            copy.failed(Refusals.unwrap(failure));
                        }
                    });
        }
    }

    private record Copy(ServedVersion candidate, ShadowTally tally, Tolerance tolerance, List<NamedTensor> live) {
        void compare(List<NamedTensor> answer) {
            double largestGap = 0;
            String difference = null;
            for (Comparison.Output output :
                    Comparison.of(answer, live, tolerance).outputs()) {
                Comparison.Difference gap = output.difference();
                largestGap = Math.max(largestGap, gap == null ? 0 : gap.maxAbsolute());
                if (difference == null && output.verdict() != Comparison.Verdict.CLOSE) {
                    difference = "Output '%s' %s.".formatted(output.name(), describe(output));
                }
            }
            count(difference == null ? ShadowTally.Result.SAME : ShadowTally.Result.DIFFERENT, largestGap, difference);
        }

        void failed(RuntimeException failure) {
            if (InferenceService.codeOf(failure).fault() == ErrorCode.Fault.RESOURCE) {
                count(ShadowTally.Result.DROPPED, 0, null);
            } else {
                String why = failure instanceof PaddockException coded ? coded.detail() : "The run failed.";
                count(ShadowTally.Result.FAILED, 0, why);
            }
        }

        void count(ShadowTally.Result result, double largestGap, @Nullable String difference) {
            candidate.listener().shadowed(result);
            tally.count(result, largestGap, difference);
        }

        private static String describe(Comparison.Output output) {
            Comparison.Difference gap = output.difference();
            TensorSpec ours = output.candidate();
            TensorSpec theirs = output.reference();
            if (gap != null) {
                return "differs in %s of its elements, by up to %s".formatted(gap.mismatches(), gap.maxAbsolute());
            }
            if (ours == null || theirs == null) {
                return "comes only from the %s version".formatted(ours == null ? "live" : "shadow");
            }
            return "is %s %s, where the live one is %s %s"
                    .formatted(ours.dtype(), ours.shape(), theirs.dtype(), theirs.shape());
        }
    }
}
