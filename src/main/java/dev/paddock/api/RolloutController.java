package dev.paddock.api;

import dev.paddock.engine.Tolerance;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Rollouts;
import dev.paddock.inference.ServedModel;
import dev.paddock.metrics.Monitor;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Promoting, rolling back, pins, aliases, canaries and shadows. */
@RestController
@RequestMapping("/api/models/{name}")
final class RolloutController {
    private static final String VERSION = "{\"version\": 2}";

    /** Wide enough for the rounding of another export or device of the same model. */
    private static final double SHADOW_RTOL = 1e-4;

    private static final double SHADOW_ATOL = 1e-5;

    private final Rollouts rollouts;
    private final Monitor monitor;

    RolloutController(Rollouts rollouts, Monitor monitor) {
        this.rollouts = rollouts;
        this.monitor = monitor;
    }

    @PostMapping("/versions/{version}/promote")
    ResponseEntity<byte[]> promote(
            @PathVariable String name, @PathVariable String version, HttpServletRequest request) {
        Query.requireNone(request);
        return Json.ok(Descriptions.version(rollouts.promote(name, version)));
    }

    @PostMapping("/rollback")
    ResponseEntity<byte[]> rollBack(@PathVariable String name, HttpServletRequest request) throws IOException {
        Query.requireNone(request);
        // Whoever sends {"version": 1} does not mean just the version before.
        if (!new String(request.getInputStream().readNBytes(16), StandardCharsets.UTF_8)
                .matches("\\s*(\\{\\s*})?\\s*")) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "A rollback takes no body.",
                    "To go back to a version of your choice, promote it.");
        }
        return describe(rollouts.rollBack(name));
    }

    @PutMapping("/pin")
    ResponseEntity<byte[]> pin(@PathVariable String name, HttpServletRequest request) throws IOException {
        return describe(rollouts.pin(name, new RolloutBody(request, VERSION).version()));
    }

    @DeleteMapping("/pin")
    ResponseEntity<byte[]> unpin(@PathVariable String name, HttpServletRequest request) {
        Query.requireNone(request);
        return describe(rollouts.unpin(name));
    }

    @PutMapping("/aliases/{alias}")
    ResponseEntity<byte[]> alias(@PathVariable String name, @PathVariable String alias, HttpServletRequest request)
            throws IOException {
        return describe(rollouts.alias(name, alias, new RolloutBody(request, VERSION).version()));
    }

    @DeleteMapping("/aliases/{alias}")
    ResponseEntity<byte[]> removeAlias(
            @PathVariable String name, @PathVariable String alias, HttpServletRequest request) {
        Query.requireNone(request);
        return describe(rollouts.removeAlias(name, alias));
    }

    @PutMapping("/canary")
    ResponseEntity<byte[]> canary(@PathVariable String name, HttpServletRequest request) throws IOException {
        RolloutBody body = new RolloutBody(request, "{\"version\": 2, \"weight\": 0.1}", "weight");
        return describe(rollouts.canary(name, body.version(), body.number("weight")));
    }

    @DeleteMapping("/canary")
    ResponseEntity<byte[]> endCanary(@PathVariable String name, HttpServletRequest request) {
        Query.requireNone(request);
        return describe(rollouts.endCanary(name));
    }

    @PutMapping("/shadow")
    ResponseEntity<byte[]> shadow(@PathVariable String name, HttpServletRequest request) throws IOException {
        RolloutBody body = new RolloutBody(
                request, "{\"version\": 2, \"share\": 0.5, \"rtol\": 1e-4, \"atol\": 1e-5}", "share", "rtol", "atol");
        Tolerance tolerance = new Tolerance(body.number("rtol", SHADOW_RTOL), body.number("atol", SHADOW_ATOL), true);
        return describe(rollouts.shadow(name, body.version(), body.number("share", 1), tolerance));
    }

    @DeleteMapping("/shadow")
    ResponseEntity<byte[]> endShadow(@PathVariable String name, HttpServletRequest request) {
        Query.requireNone(request);
        return describe(rollouts.endShadow(name));
    }

    private ResponseEntity<byte[]> describe(ServedModel model) {
        return Json.ok(Descriptions.model(model, TrafficJson.glance(monitor)));
    }
}
