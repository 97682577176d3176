package dev.paddock.api;

import dev.paddock.api.proto.DataType;
import dev.paddock.api.proto.InferBatchStatistics;
import dev.paddock.api.proto.InferStatistics;
import dev.paddock.api.proto.ModelConfig;
import dev.paddock.api.proto.ModelDynamicBatching;
import dev.paddock.api.proto.ModelInput;
import dev.paddock.api.proto.ModelInstanceGroup;
import dev.paddock.api.proto.ModelMetadataResponse;
import dev.paddock.api.proto.ModelOutput;
import dev.paddock.api.proto.ModelStatistics;
import dev.paddock.api.proto.StatisticDuration;
import dev.paddock.api.proto.TensorMetadata;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.TensorSpec;
import dev.paddock.inference.VersionFacts;
import dev.paddock.metrics.VersionStatistics;
import dev.paddock.repository.StoredVersion;
import java.util.List;
import java.util.stream.Stream;

/** Describes a version in the protocol's terms. */
final class ModelMessages {
    private static final String PLATFORM = "paddle";

    private ModelMessages() {}

    static ModelMetadataResponse metadata(String name, List<String> versions, VersionFacts facts) {
        return ModelMetadataResponse.newBuilder()
                .setName(name)
                .addAllVersions(versions)
                .setPlatform(PLATFORM)
                .addAllInputs(tensors(Inputs.withOffsets(facts.inputs())))
                .addAllOutputs(tensors(facts.outputs()))
                .build();
    }

    private static List<TensorMetadata> tensors(List<TensorSpec> specs) {
        return specs.stream()
                .map(spec -> TensorMetadata.newBuilder()
                        .setName(spec.name())
                        .setDatatype(Datatypes.nameOf(spec.dtype()))
                        .addAllShape(spec.shape())
                        .build())
                .toList();
    }

    static ModelConfig config(String name, VersionFacts facts) {
        ModelConfig.Builder config =
                ModelConfig.newBuilder().setName(name).setPlatform(PLATFORM).setBackend("paddock");
        int batchAxes = isBatched(facts) ? 1 : 0;
        if (batchAxes > 0) {
            // Clients hold their batches to this, and only memory bounds ours. No request waits for a batch to fill.
            config.setMaxBatchSize(Integer.MAX_VALUE).setDynamicBatching(ModelDynamicBatching.getDefaultInstance());
        }
        for (TensorSpec input : Inputs.withOffsets(facts.inputs())) {
            config.addInput(ModelInput.newBuilder()
                    .setName(input.name())
                    .setDataType(typeOf(input))
                    .addAllDims(input.shape().subList(batchAxes, input.shape().size()))
                    .setOptional(!facts.inputs().contains(input)));
        }
        for (TensorSpec output : facts.outputs()) {
            config.addOutput(ModelOutput.newBuilder()
                    .setName(output.name())
                    .setDataType(typeOf(output))
                    .addAllDims(output.shape().subList(batchAxes, output.shape().size())));
        }
        facts.placement().devices().forEach(device -> config.addInstanceGroup(groupOf(device)));
        return config.build();
    }

    /** Triton's sense: every tensor's first axis is the batch, and the rows are independent. */
    private static boolean isBatched(VersionFacts facts) {
        return facts.whyUnbatchable().isEmpty()
                && Stream.concat(facts.inputs().stream(), facts.outputs().stream())
                        .allMatch(spec -> spec.lodLevels() == 0 && startsWith(spec, -1));
    }

    /**
     * Whether each row of an output is classified by itself. Where there is no batch axis Triton ranks the whole
     * tensor, which suits only a single row.
     */
    static boolean hasRows(NamedTensor output, VersionFacts facts) {
        int rank = output.tensor().rank();
        if (isBatched(facts)) {
            return rank > 0;
        }
        return rank > 1
                && facts.outputs().stream().noneMatch(spec -> spec.name().equals(output.name()) && startsWith(spec, 1));
    }

    private static boolean startsWith(TensorSpec spec, long size) {
        return !spec.shape().isEmpty() && spec.shape().get(0) == size;
    }

    private static DataType typeOf(TensorSpec spec) {
        return spec.dtype().isComplex()
                ? DataType.TYPE_INVALID
                : DataType.valueOf("TYPE_" + Datatypes.nameOf(spec.dtype()));
    }

    private static ModelInstanceGroup.Builder groupOf(String device) {
        ModelInstanceGroup.Builder group =
                ModelInstanceGroup.newBuilder().setName(device).setCount(1);
        return device.equals("cpu")
                ? group.setKind(ModelInstanceGroup.Kind.KIND_CPU)
                : group.setKind(ModelInstanceGroup.Kind.KIND_GPU)
                        .addGpus(Integer.parseInt(device.substring(device.indexOf(':') + 1)));
    }

    /** A run is not timed in stages, and nothing is cached, but perf_analyzer needs all of those to be there. */
    static ModelStatistics statistics(StoredVersion version, VersionStatistics counted) {
        StatisticDuration untimed = durationOf(counted.compute().count(), 0);
        ModelStatistics.Builder statistics = ModelStatistics.newBuilder()
                .setName(version.model())
                .setVersion(Integer.toString(version.number()))
                .setLastInference(counted.lastInferenceMillis())
                .setInferenceCount(counted.rows())
                .setExecutionCount(counted.runs())
                .setInferenceStats(InferStatistics.newBuilder()
                        .setSuccess(durationOf(counted.success()))
                        .setFail(durationOf(counted.fail()))
                        .setQueue(durationOf(counted.queue()))
                        .setComputeInput(untimed)
                        .setComputeInfer(durationOf(counted.compute()))
                        .setComputeOutput(untimed)
                        .setCacheHit(durationOf(0, 0))
                        .setCacheMiss(durationOf(0, 0)));
        counted.byBatchRows()
                .forEach((rows, runs) -> statistics.addBatchStats(InferBatchStatistics.newBuilder()
                        .setBatchSize(rows)
                        .setComputeInput(durationOf(runs.count(), 0))
                        .setComputeInfer(durationOf(runs))
                        .setComputeOutput(durationOf(runs.count(), 0))));
        return statistics.build();
    }

    private static StatisticDuration durationOf(VersionStatistics.Timing timing) {
        return durationOf(timing.count(), timing.nanos());
    }

    private static StatisticDuration durationOf(long count, long nanos) {
        return StatisticDuration.newBuilder().setCount(count).setNs(nanos).build();
    }
}
