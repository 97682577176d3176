package dev.paddock.api;

import dev.paddock.engine.Model;
import dev.paddock.engine.TensorSpec;
import dev.paddock.inference.ServedModel;
import dev.paddock.inference.ServedVersion;
import dev.paddock.inference.VersionState;
import dev.paddock.repository.SettingsJson;
import dev.paddock.repository.StoredFile;
import dev.paddock.repository.StoredVersion;
import java.util.List;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Models, versions and tensors as the routes describe them. */
final class Descriptions {
    private Descriptions() {}

    static ObjectNode model(ServedModel model) {
        ObjectNode node = Json.object().put("name", model.name());
        node.put(
                "default_version",
                model.defaultVersion().map(version -> version.stored().number()).orElse(null));
        node.putArray("versions")
                .addAll(model.versions().stream().map(Descriptions::version).toList());
        return node;
    }

    static ObjectNode version(ServedVersion version) {
        StoredVersion stored = version.stored();
        ObjectNode node = Json.object().put("model", stored.model()).put("version", stored.number());
        VersionState state = version.state();
        if (state instanceof VersionState.Ready ready) {
            Model model = ready.loaded().model();
            node.put("state", "ready").put("format", model.format()).put("device", model.device());
            node.putArray("inputs").addAll(signature(model.inputs()));
            node.putArray("outputs").addAll(signature(model.outputs()));
            ready.loaded().whyCold().ifPresent(why -> node.put("warm_up_skipped", why));
        } else if (state instanceof VersionState.Failed failed) {
            node.put("state", "failed").set("error", ErrorReplies.describe(failed.cause()));
        } else {
            node.put("state", "loading");
        }
        return node.put("staged", stored.staged())
                .put("created", stored.created().toString())
                .put(
                        "size_bytes",
                        stored.files().stream().mapToLong(StoredFile::size).sum())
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

    private static List<ObjectNode> signature(List<TensorSpec> specs) {
        return specs.stream()
                .map(spec -> spec.lodLevels() > 0 ? tensor(spec).put("lod_levels", spec.lodLevels()) : tensor(spec))
                .toList();
    }
}
