package dev.paddock.api;

import dev.paddock.engine.Model;
import dev.paddock.engine.TensorSpec;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.ServedModel;
import dev.paddock.inference.Startup;
import dev.paddock.inference.VersionState;
import dev.paddock.tensor.DType;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The health and metadata routes of the Open Inference Protocol. */
@RestController
final class MetadataController {
    private final ModelRegistry registry;
    private final Startup startup;

    MetadataController(ModelRegistry registry, Startup startup) {
        this.registry = registry;
        this.startup = startup;
    }

    @GetMapping("/v2/health/live")
    ResponseEntity<byte[]> live() {
        return Json.ok(Json.object().put("live", true));
    }

    @GetMapping("/v2/health/ready")
    ResponseEntity<byte[]> ready() {
        return readiness(Json.object(), startup.isFinished());
    }

    @GetMapping({"/v2", "/v2/"})
    ResponseEntity<byte[]> server() {
        ObjectNode body = Json.object().put("name", "paddock").put("version", Release.version());
        body.putArray("extensions").add("binary_tensor_data");
        return Json.ok(body);
    }

    @GetMapping({"/v2/models/{name}/ready", "/v2/models/{name}/versions/{version}/ready"})
    ResponseEntity<byte[]> modelReady(
            @PathVariable String name, @PathVariable(required = false) @Nullable String version) {
        VersionState state = registry.model(name).select(version).state();
        return readiness(Json.object().put("name", name), state instanceof VersionState.Ready);
    }

    @GetMapping({"/v2/models/{name}", "/v2/models/{name}/versions/{version}"})
    ResponseEntity<byte[]> model(@PathVariable String name, @PathVariable(required = false) @Nullable String version) {
        ServedModel served = registry.model(name);
        Model model = served.select(version).requireReady().loaded().model();
        ObjectNode body = Json.object().put("name", name);
        ArrayNode versions = body.putArray("versions");
        served.versions().stream()
                .filter(each -> each.state() instanceof VersionState.Ready)
                .forEach(each -> versions.add(Integer.toString(each.stored().number())));
        body.put("platform", "paddle");
        ArrayNode inputs = body.putArray("inputs");
        for (TensorSpec input : model.inputs()) {
            inputs.add(Descriptions.tensor(input));
            for (int level = 0; level < input.lodLevels(); level++) {
                String offsets = input.name() + (level == 0 ? ".lod" : ".lod." + level);
                inputs.add(Descriptions.tensor(new TensorSpec(offsets, DType.INT64, List.of(-1L), 0)));
            }
        }
        body.putArray("outputs")
                .addAll(model.outputs().stream().map(Descriptions::tensor).toList());
        return Json.ok(body);
    }

    /** Some clients read only the status, and others only the body. */
    private static ResponseEntity<byte[]> readiness(ObjectNode body, boolean ready) {
        HttpStatus status = ready ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE;
        return Json.reply(ResponseEntity.status(status), body.put("ready", ready));
    }
}
