package dev.paddock.api;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.ServedVersion;
import dev.paddock.metrics.Monitor;
import dev.paddock.metrics.Step;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Uploading, deriving, listing, describing and deleting models. */
@RestController
@RequestMapping("/api/models")
final class ModelsController {
    private final ModelRegistry registry;
    private final Monitor monitor;
    private final ApiLimits limits;

    ModelsController(ModelRegistry registry, Monitor monitor, ApiLimits limits) {
        this.monitor = monitor;
        this.registry = registry;
        this.limits = limits;
    }

    @PostMapping("/{name}/versions")
    ResponseEntity<byte[]> upload(@PathVariable String name, HttpServletRequest request) throws IOException {
        boolean staged = isStaged(request.getQueryString());
        return created(registry.add(name, staged, new MultipartUpload(request, limits)), request);
    }

    @PostMapping("/{name}/versions/{version}/derive")
    ResponseEntity<byte[]> derive(@PathVariable String name, @PathVariable String version, HttpServletRequest request)
            throws IOException {
        String target = new Query(request, "model").text("model").orElse(name);
        Settings settings = MultipartUpload.readSettings(RequestBody.inMemory(request, limits));
        return created(registry.derive(name, version, target, settings), request);
    }

    @GetMapping
    ResponseEntity<byte[]> list() {
        // Behind a load balancer, a client must see the change that it has just made.
        registry.catchUp();
        Step recent = TrafficJson.glance(monitor);
        ObjectNode body = Json.object();
        body.putArray("models").addAll(Json.each(registry.models(), model -> Descriptions.model(model, recent)));
        return Json.ok(body);
    }

    @GetMapping("/{name}")
    ResponseEntity<byte[]> describeModel(@PathVariable String name) {
        registry.catchUp();
        return Json.ok(Descriptions.model(registry.model(name), TrafficJson.glance(monitor)));
    }

    @GetMapping("/{name}/versions/{version}")
    ResponseEntity<byte[]> describeVersion(@PathVariable String name, @PathVariable String version) {
        return Json.ok(Descriptions.versionWithFiles(registry.examine(name, version)));
    }

    @DeleteMapping("/{name}")
    ResponseEntity<Void> deleteModel(@PathVariable String name, HttpServletRequest request) {
        // Whoever adds ?version=2 does not mean to delete them all.
        Query.requireNone(request);
        registry.deleteModel(name);
        return ResponseEntity.noContent().build();
    }

    @DeleteMapping("/{name}/versions/{version}")
    ResponseEntity<Void> deleteVersion(
            @PathVariable String name, @PathVariable String version, HttpServletRequest request) {
        Query.requireNone(request);
        registry.deleteVersion(name, version);
        return ResponseEntity.noContent().build();
    }

    private static ResponseEntity<byte[]> created(ServedVersion version, HttpServletRequest request) {
        URI location = URI.create("%s/api/models/%s/versions/%s"
                .formatted(
                        request.getContextPath(),
                        version.stored().model(),
                        version.stored().number()));
        return Json.reply(ResponseEntity.created(location), Descriptions.version(version));
    }

    /** Strict, since a misspelt {@code stage} would otherwise give a version live traffic. */
    private static boolean isStaged(@Nullable String query) {
        return switch (query == null ? "" : query.toLowerCase(Locale.ROOT)) {
            case "", "stage=false" -> false;
            case "stage=true" -> true;
            default ->
                throw new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "An upload cannot take the query '%s'.".formatted(query),
                        "Use ?stage=true, ?stage=false, or none.");
        };
    }
}
