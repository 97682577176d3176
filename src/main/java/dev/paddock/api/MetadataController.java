package dev.paddock.api;

import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The routes of the Open Inference Protocol that only describe: health, metadata, configuration and statistics. */
@RestController
final class MetadataController {
    private static final String MODEL = "/v2/models/{name}";
    private static final String VERSION = MODEL + "/versions/{version}";

    private final ProtocolService service;

    MetadataController(ProtocolService service) {
        this.service = service;
    }

    @GetMapping("/v2/health/live")
    ResponseEntity<byte[]> live() {
        return Json.ok(Json.object().put("live", true));
    }

    @GetMapping("/v2/health/ready")
    ResponseEntity<byte[]> ready() {
        return readiness(Json.object(), service.isReady());
    }

    @GetMapping({"/v2", "/v2/"})
    ResponseEntity<byte[]> server() {
        return MessageJson.ok(service.serverMetadata());
    }

    @GetMapping({MODEL + "/ready", VERSION + "/ready"})
    ResponseEntity<byte[]> modelReady(
            @PathVariable String name, @PathVariable(required = false) @Nullable String version) {
        return readiness(Json.object().put("name", name), service.isReady(name, version));
    }

    @GetMapping({MODEL, VERSION})
    ResponseEntity<byte[]> model(@PathVariable String name, @PathVariable(required = false) @Nullable String version) {
        return MessageJson.ok(service.metadata(name, version));
    }

    @GetMapping({MODEL + "/config", VERSION + "/config"})
    ResponseEntity<byte[]> config(@PathVariable String name, @PathVariable(required = false) @Nullable String version) {
        return MessageJson.ok(service.config(name, version));
    }

    @GetMapping({"/v2/models/stats", MODEL + "/stats", VERSION + "/stats"})
    ResponseEntity<byte[]> statistics(
            @PathVariable(required = false) @Nullable String name,
            @PathVariable(required = false) @Nullable String version) {
        return MessageJson.ok(service.statistics(name, version));
    }

    /** Some clients read only the status, and others only the body. */
    static ResponseEntity<byte[]> readiness(ObjectNode body, boolean ready) {
        HttpStatus status = ready ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE;
        return Json.reply(ResponseEntity.status(status), body.put("ready", ready));
    }
}
