package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.inference.ServedModel;
import dev.paddock.inference.ServedVersion;
import dev.paddock.inference.ShadowTally;
import dev.paddock.inference.VersionFacts;
import dev.paddock.inference.VersionState;
import dev.paddock.metrics.Step;
import dev.paddock.repository.Routing;
import dev.paddock.repository.SettingsJson;
import dev.paddock.repository.StoredFile;
import dev.paddock.repository.StoredVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Models, versions and tensors as the routes describe them. */
final class Descriptions {
    private Descriptions() {}

    static ObjectNode model(ServedModel model, Step recent) {
        Routing routing = model.routing();
        Step own = recent.only(source -> source.model().equals(model.name()));
        ObjectNode node = Json.object()
                .put("name", model.name())
                .put(
                        "default_version",
                        model.defaultVersion().map(ServedVersion::number).orElse(null))
                .put("pinned_version", routing.pin())
                .put(
                        "rollback_version",
                        model.rollbackVersion().map(ServedVersion::number).orElse(null))
                .put("unloaded", routing.unloaded());
        routing.aliases().forEach(node.putObject("aliases")::put);
        node.set("canary", canary(routing.canary()));
        node.set("shadow", shadow(routing.shadow(), model.shadowTally().report()));
        node.set("traffic", TrafficJson.of(own));
        node.putArray("versions")
                .addAll(Json.each(
                        model.versions(),
                        version -> version(version)
                                .set(
                                        "traffic",
                                        TrafficJson.of(own.only(source -> source.version() == version.number())))));
        return node;
    }

    static ObjectNode version(ServedVersion version) {
        StoredVersion stored = version.stored();
        VersionState state = version.state();
        ObjectNode node = Json.object()
                .put("model", stored.model())
                .put("version", stored.number())
                .put("state", state.word());
        version.facts().ifPresent(facts -> addFacts(facts, node));
        if (state instanceof VersionState.Failed failed) {
            node.set("error", ErrorReplies.describe(failed.cause()));
        }
        return node.put("staged", stored.staged())
                .put("created", stored.created().toString())
                .put("size_bytes", stored.sizeBytes())
                .set("settings", SettingsJson.toTree(stored.settings()));
    }

    /** There may be thousands of files, so lists leave them out. */
    static ObjectNode versionWithFiles(ServedVersion version) {
        ObjectNode node = version(version);
        ArrayNode files = node.putArray("files");
        for (StoredFile file : version.stored().files()) {
            files.addObject()
                    .put("name", file.name())
                    .put("size_bytes", file.size())
                    .put("sha256", file.sha256());
        }
        return node;
    }

    static ObjectNode tensor(TensorSpec spec) {
        ObjectNode node = Json.object().put("name", spec.name()).put("datatype", Datatypes.nameOf(spec.dtype()));
        ArrayNode shape = node.putArray("shape");
        spec.shape().forEach(shape::add);
        return node;
    }

    private static void addFacts(VersionFacts facts, ObjectNode node) {
        node.put("format", facts.format()).put("device", facts.device());
        node.putArray("inputs").addAll(signature(facts.inputs()));
        node.putArray("outputs").addAll(signature(facts.outputs()));
        ObjectNode batching = node.putObject("batching")
                .put("batchable", facts.whyUnbatchable().isEmpty());
        facts.whyUnbatchable().ifPresent(why -> batching.put("reason", why));
        node.set("devices", Json.tree(facts.placement().devices()));
        node.set("notes", Json.tree(facts.placement().notes()));
        node.set("cpu_operators", Json.tree(facts.placement().cpuOperators()));
        node.set("task", PredictController.describe(facts.task()));
        node.put("memory_bytes", facts.memoryBytes());
        node.put("load_ms", TrafficJson.rounded((double) facts.loadTime().toNanos() / 1e6));
        facts.whyCold().ifPresent(why -> node.put("warm_up_skipped", why));
    }

    private static JsonNode canary(Routing.@Nullable Canary canary) {
        return canary == null
                ? Json.MAPPER.nullNode()
                : Json.object().put("version", canary.version()).put("weight", canary.weight());
    }

    private static JsonNode shadow(Routing.@Nullable Shadow shadow, ShadowTally.Report report) {
        if (shadow == null) {
            return Json.MAPPER.nullNode();
        }
        Double differing =
                report.compared() == 0 ? null : Double.valueOf((double) report.differed() / (double) report.compared());
        return Json.object()
                .put("version", shadow.version())
                .put("share", shadow.share())
                .put("rtol", shadow.rtol())
                .put("atol", shadow.atol())
                .put("since", shadow.since().toString())
                .put("compared", report.compared())
                .put("differed", report.differed())
                .put("failed", report.failed())
                .put("dropped", report.dropped())
                .put("differing_share", differing)
                .put("max_absolute", Math.min(report.maxAbsolute(), Double.MAX_VALUE))
                .put("last_difference", report.lastDifference());
    }

    private static List<ObjectNode> signature(List<TensorSpec> specs) {
        return specs.stream()
                .map(spec -> spec.lodLevels() > 0 ? tensor(spec).put("lod_levels", spec.lodLevels()) : tensor(spec))
                .toList();
    }
}
