package dev.paddock.inference;

import dev.paddock.engine.Comparison;
import dev.paddock.engine.Explainer;
import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.Profile;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.TensorSpec;
import dev.paddock.engine.Tolerance;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.Deadline;
import dev.paddock.scheduler.RunListener;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs that study versions. They queue like any request, but do not count in a version's metrics. */
public final class Trials {
    private static final RunListener UNHEARD = (queuedNanos, computeNanos) -> {};

    private final ModelRegistry registry;
    private final InferenceService inference;

    public Trials(ModelRegistry registry, InferenceService inference) {
        this.registry = registry;
        this.inference = inference;
    }

    public Profile profile(String model, String version, InferenceService.Decoder<?> decoder) throws IOException {
        try (ServedVersion.Lease lease = registry.lease(model, version)) {
            InferRequest request = inference.admit(decoder, modelOf(lease));
            CompletableFuture<Profile> profile = new CompletableFuture<>();
            RunOptions options =
                    RunOptions.defaults().withOutputs(request.outputNames()).withProfile(profile::complete);
            inference.run(lease, request.inputs(), options, inference.deadlineOf(request.timeout()), UNHEARD);
            return profile.join();
        }
    }

    /** Each run of the explanation queues by itself, so other requests get their turns; all share one deadline. */
    public <R extends InferRequest> InferenceService.Answer<R> explain(
            String model,
            @Nullable String version,
            InferenceService.Decoder<R> decoder,
            BiFunction<Explainer, R, List<NamedTensor>> method)
            throws IOException {
        try (ServedVersion.Lease lease = registry.lease(model, version)) {
            R request = inference.admit(decoder, modelOf(lease));
            Deadline deadline = inference.deadlineOf(request.timeout());
            Explainer explainer = new Explainer(
                    modelOf(lease), (inputs, options) -> inference.run(lease, inputs, options, deadline, UNHEARD));
            return new InferenceService.Answer<>(lease.version().stored(), request, method.apply(explainer, request));
        }
    }

    /** Runs two versions on one request. With no {@code referenceVersion}, it is the reference model's default. */
    public Compared compare(
            String model,
            String version,
            String referenceModel,
            @Nullable String referenceVersion,
            Tolerance tolerance,
            InferenceService.Decoder<?> decoder)
            throws IOException {
        try (ServedVersion.Lease candidate = registry.lease(model, version);
                ServedVersion.Lease reference = registry.lease(referenceModel, referenceVersion)) {
            List<TensorSpec> either = Stream.concat(
                            modelOf(candidate).inputs().stream(), modelOf(reference).inputs().stream())
                    .distinct()
                    .toList();
            InferRequest request = inference.admit(decoder, modelOf(candidate), either);
            Share ours = shareOf(request, candidate, reference);
            Share theirs = shareOf(request, reference, candidate);
            for (String name : request.outputNames()) {
                if (!ours.outputs().contains(name) && !theirs.outputs().contains(name)) {
                    throw new PaddockException(
                            ErrorCode.BAD_INPUT,
                            "Neither version has an output '%s'.".formatted(name),
                            "Leave 'outputs' out to compare them all.");
                }
            }
            Comparison comparison =
                    Comparison.of(run(candidate, ours, request), run(reference, theirs, request), tolerance);
            return new Compared(
                    candidate.version().stored(), reference.version().stored(), comparison);
        }
    }

    /** Leaves out the inputs that only the other version takes, and the outputs that this one lacks. */
    private static Share shareOf(InferRequest request, ServedVersion.Lease lease, ServedVersion.Lease other) {
        Model model = modelOf(lease);
        Map<String, Tensor> inputs = new LinkedHashMap<>(request.inputs());
        inputs.keySet().removeIf(name -> !takes(model, name) && takes(modelOf(other), name));
        try {
            model.check(inputs, RunOptions.defaults());
        } catch (PaddockException refusal) {
            throw blame(lease, refusal);
        }
        return new Share(
                inputs,
                request.outputNames().stream()
                        .filter(name -> gives(model, inputs, name))
                        .toList());
    }

    private static boolean takes(Model model, String name) {
        return model.inputs().stream()
                .anyMatch(input ->
                        name.equals(input.name()) || (input.lodLevels() > 0 && name.startsWith(input.name() + ".lod")));
    }

    private static boolean gives(Model model, Map<String, Tensor> inputs, String output) {
        try {
            model.check(inputs, RunOptions.defaults().withOutputs(List.of(output)));
            return true;
        } catch (PaddockException lacking) {
            return false;
        }
    }

    private List<NamedTensor> run(ServedVersion.Lease lease, Share share, InferRequest request) {
        if (share.outputs().isEmpty() && !request.outputNames().isEmpty()) {
            return List.of();
        }
        try {
            return inference.run(
                    lease,
                    share.inputs(),
                    RunOptions.defaults().withOutputs(share.outputs()),
                    inference.deadlineOf(request.timeout()),
                    UNHEARD);
        } catch (PaddockException refusal) {
            throw blame(lease, refusal);
        }
    }

    private static PaddockException blame(ServedVersion.Lease lease, PaddockException refusal) {
        return new PaddockException(
                refusal.code(), "In %s: %s".formatted(lease.version(), refusal.detail()), refusal.remedy(), refusal);
    }

    private static Model modelOf(ServedVersion.Lease lease) {
        return lease.version().requireReady().loaded().model();
    }

    /** The part of a request that one version can take. */
    private record Share(Map<String, Tensor> inputs, List<String> outputs) {}

    /** A comparison, and the versions that it is of. */
    public record Compared(StoredVersion candidate, StoredVersion reference, Comparison comparison) {}
}
