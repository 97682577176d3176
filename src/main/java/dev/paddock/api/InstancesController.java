package dev.paddock.api;

import dev.paddock.inference.InferenceService.Answer;
import dev.paddock.scheduler.Reservation;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** KServe's v1 protocol, but for {@code :explain}. */
@RestController
final class InstancesController {
    private final ProtocolService service;
    private final ApiLimits limits;

    InstancesController(ProtocolService service, ApiLimits limits) {
        this.service = service;
        this.limits = limits;
    }

    @GetMapping("/v1/models")
    ResponseEntity<byte[]> list() {
        return Json.ok(Json.tree(Map.of("models", service.modelNames())));
    }

    /** No name has a colon, so {@code name:predict} is left to the routes that take it. */
    @GetMapping("/v1/models/{name:[^:]+}")
    ResponseEntity<byte[]> ready(@PathVariable String name) {
        return MetadataController.readiness(Json.object().put("name", name), service.isReady(name, null));
    }

    @PostMapping("/v1/models/{name}:predict")
    void predict(@PathVariable String name, HttpServletRequest request, HttpServletResponse reply) throws IOException {
        try (Reservation memory = service.reserve()) {
            Answer<ProtocolRequest> answer =
                    service.run(name, null, memory, InstancesDecoder.of(request, limits, memory));
            int rows = answer.request().inputs().values().stream()
                    .filter(input -> input.rank() > 0)
                    .mapToInt(input -> input.dim(0))
                    .findFirst()
                    .orElse(-1);
            ReplyEncoder.sendJson(request, reply, json -> {
                json.writeStartObject().writeName("predictions");
                NestedJson.writeOutputs(answer.outputs(), rows, json);
                json.writeEndObject();
            });
        }
    }
}
