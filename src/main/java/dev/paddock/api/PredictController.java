package dev.paddock.api;

import dev.paddock.inference.Predictions;
import dev.paddock.task.TaskSummary;
import dev.paddock.task.ocr.DetectionParameters;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** Pictures or texts in, a model's answers out. */
@RestController
public final class PredictController {
    /** Those of every task. The model's own then refuses any that it does not heed. */
    private static final List<String> OPTIONS = Stream.concat(
                    Stream.of("draw", "saliency", "topk", "threshold", "mask", "max_length", "pooling", "normalize"),
                    DetectionParameters.OPTIONS.stream())
            .toList();

    private final Predictions predictions;
    private final ApiLimits limits;

    PredictController(Predictions predictions, ApiLimits limits) {
        this.predictions = predictions;
        this.limits = limits;
    }

    @PostMapping({"/api/models/{name}/predict", "/api/models/{name}/versions/{version}/predict"})
    void predict(
            @PathVariable String name,
            @PathVariable(required = false) @Nullable String version,
            HttpServletRequest request,
            HttpServletResponse reply)
            throws IOException {
        Query query = Query.ofSession(request, OPTIONS);
        PredictBody sent = new PredictBody(request, limits);
        predictions.predict(name, version, query.urgency(), query.options(), sent, (stored, kind, results) -> {
            Map<String, Object> body = new LinkedHashMap<>();
            body.put("model", stored.model());
            body.put("version", stored.number());
            body.put("task", kind.id());
            body.put("results", results);
            reply.setContentType(MediaType.APPLICATION_JSON_VALUE);
            Json.MAPPER.writeValue(reply.getOutputStream(), body);
        });
    }

    static JsonNode describe(TaskSummary task) {
        Map<String, Object> fields = new LinkedHashMap<>();
        task.kind().ifPresent(kind -> fields.put("kind", kind.id()));
        fields.put("labels", task.labels());
        fields.put("options", task.options());
        task.whyNone().ifPresent(why -> fields.put("why_none", why));
        return Json.tree(fields);
    }
}
