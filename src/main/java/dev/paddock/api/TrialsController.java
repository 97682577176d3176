package dev.paddock.api;

import dev.paddock.engine.Tolerance;
import dev.paddock.inference.Trials;
import dev.paddock.scheduler.Reservation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Profiling and comparing versions. The body is an inference request, JSON or binary. */
@RestController
@RequestMapping("/api/models/{name}/versions/{version}")
final class TrialsController {
    private final Trials trials;
    private final ProtocolService service;
    private final ApiLimits limits;

    TrialsController(Trials trials, ProtocolService service, ApiLimits limits) {
        this.trials = trials;
        this.service = service;
        this.limits = limits;
    }

    @PostMapping("/profile")
    ResponseEntity<byte[]> profile(@PathVariable String name, @PathVariable String version, HttpServletRequest request)
            throws IOException {
        try (Reservation memory = service.reserve()) {
            return Json.ok(
                    ReportJson.profile(trials.profile(name, version, InferRoute.decoderOf(request, limits, memory))));
        }
    }

    @PostMapping("/compare")
    ResponseEntity<byte[]> compare(@PathVariable String name, @PathVariable String version, HttpServletRequest request)
            throws IOException {
        Query query = new Query(request, "model", "version", "rtol", "atol", "equal_nan");
        Tolerance usual = Tolerance.DEFAULT;
        Tolerance tolerance = new Tolerance(
                query.number("rtol", usual.relative()),
                query.number("atol", usual.absolute()),
                query.choice("equal_nan", List.of(true, false), usual.equalNan()));
        try (Reservation memory = service.reserve()) {
            return Json.ok(ReportJson.comparison(trials.compare(
                    name,
                    version,
                    query.text("model").orElse(name),
                    query.text("version").orElse(null),
                    tolerance,
                    InferRoute.decoderOf(request, limits, memory))));
        }
    }
}
