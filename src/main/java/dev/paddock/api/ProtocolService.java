package dev.paddock.api;

import dev.paddock.api.proto.ModelConfig;
import dev.paddock.api.proto.ModelMetadataResponse;
import dev.paddock.api.proto.ModelStatisticsResponse;
import dev.paddock.api.proto.ServerMetadataResponse;
import dev.paddock.engine.NamedTensor;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.InferenceService.Answer;
import dev.paddock.inference.InferenceService.Decoder;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.ServedModel;
import dev.paddock.inference.ServedVersion;
import dev.paddock.inference.Startup;
import dev.paddock.inference.VersionFacts;
import dev.paddock.metrics.Monitor;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.Reservation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Open Inference Protocol, whatever carries it. A version is a number or an alias, or null for the default. */
public final class ProtocolService {
    private static final List<String> EXTENSIONS = List.of(
            "binary_tensor_data",
            "classification",
            "model_configuration",
            "model_repository",
            "schedule_policy",
            "statistics");

    private final ModelRegistry registry;
    private final InferenceService inference;
    private final Startup startup;
    private final Monitor monitor;

    ProtocolService(ModelRegistry registry, InferenceService inference, Startup startup, Monitor monitor) {
        this.registry = registry;
        this.inference = inference;
        this.startup = startup;
        this.monitor = monitor;
    }

    public boolean isReady() {
        return startup.isFinished();
    }

    public void awaitReady() {
        startup.await();
    }

    public boolean isReady(String model, @Nullable String version) {
        return registry.model(model, version).select(version).state().answers();
    }

    public ServerMetadataResponse serverMetadata() {
        return ServerMetadataResponse.newBuilder()
                .setName("paddock")
                .setVersion(Release.version())
                .addAllExtensions(EXTENSIONS)
                .build();
    }

    List<String> modelNames() {
        return registry.models().stream().map(ServedModel::name).toList();
    }

    public ModelMetadataResponse metadata(String model, @Nullable String version) {
        VersionFacts facts = registry.facts(model, version);
        List<String> versions = answering(registry.model(model))
                .map(each -> Integer.toString(each.number()))
                .toList();
        return ModelMessages.metadata(model, versions, facts);
    }

    public ModelConfig config(String model, @Nullable String version) {
        return ModelMessages.config(model, registry.facts(model, version));
    }

    /** Of one version, of all those of a model that can answer, or of those of every model. */
    public ModelStatisticsResponse statistics(@Nullable String model, @Nullable String version) {
        Stream<ServedVersion> versions;
        if (model == null) {
            versions = registry.models().stream().flatMap(ProtocolService::answering);
        } else {
            ServedModel served = registry.model(model, version);
            versions = version == null ? answering(served) : Stream.of(served.select(version));
        }
        return ModelStatisticsResponse.newBuilder()
                .addAllModelStats(
                        versions.map(each -> ModelMessages.statistics(each.stored(), monitor.statistics(each)))
                                .toList())
                .build();
    }

    private static Stream<ServedVersion> answering(ServedModel model) {
        return model.versions().stream().filter(version -> version.state().answers());
    }

    /** The memory of one request, to be closed once its reply is written. */
    public Reservation reserve() {
        return inference.reserve();
    }

    public ProtocolReply infer(
            String model, @Nullable String version, Reservation memory, Decoder<ProtocolRequest> decoder)
            throws IOException {
        ServedModel before = registry.model(model);
        return replyTo(run(model, version, memory, decoder), before, memory);
    }

    /** Decodes and queues, but does not wait. The reply is made on demand, to keep that work off the model's worker. */
    public CompletableFuture<Supplier<ProtocolReply>> submit(
            String model, @Nullable String version, Reservation memory, Decoder<ProtocolRequest> decoder)
            throws IOException {
        ServedModel before = registry.model(model);
        return inference
                .inferAsync(model, version, memory, decoder)
                .thenApply(answer -> () -> replyTo(answer, before, memory));
    }

    Answer<ProtocolRequest> run(
            String model, @Nullable String version, Reservation memory, Decoder<ProtocolRequest> decoder)
            throws IOException {
        return inference.infer(model, version, memory, decoder);
    }

    private ProtocolReply replyTo(Answer<ProtocolRequest> answer, ServedModel before, Reservation memory) {
        ProtocolReply plain = ProtocolReply.of(answer);
        if (!answer.request().classifies()) {
            return plain;
        }
        VersionFacts facts = factsOf(answer.version(), before);
        List<ProtocolReply.Output> outputs = new ArrayList<>(plain.outputs());
        for (int i = 0; i < outputs.size(); i++) {
            NamedTensor output = answer.outputs().get(i);
            int count = answer.request().classesOf(i);
            if (count > 0) {
                outputs.set(
                        i,
                        new Classes(
                                output,
                                count,
                                ModelMessages.hasRows(output, facts),
                                facts.task().labels(),
                                memory));
            }
        }
        return new ProtocolReply(answer.version(), answer.request(), outputs);
    }

    /** The version may have been deleted while it ran, or added since the request came. */
    private VersionFacts factsOf(StoredVersion version, ServedModel before) {
        return before.versions().stream()
                .filter(each -> each.stored().id().equals(version.id()))
                .findFirst()
                .flatMap(ServedVersion::facts)
                .orElseGet(() -> registry.facts(version.model(), Integer.toString(version.number())));
    }
}
