package dev.paddock.api;

import dev.paddock.engine.ExplainOptions;
import dev.paddock.engine.Explainer;
import dev.paddock.engine.Explanation;
import dev.paddock.engine.NamedTensor;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.InferenceService.Answer;
import dev.paddock.inference.Trials;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.Tensor;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Explains a class's score. The body and the reply are those of an inference request, or of KServe v1. */
@RestController
final class ExplainController {
    /** The name of the tensor that is sent beside the inputs, but is not one of them. */
    private static final String BASELINE = "@BASELINE";

    private static final String ATTRIBUTIONS = "attributions";

    private enum Method {
        SALIENCY,
        INTEGRATED_GRADIENTS
    }

    private final Trials trials;
    private final ProtocolService service;
    private final ApiLimits limits;

    ExplainController(Trials trials, ProtocolService service, ApiLimits limits) {
        this.trials = trials;
        this.service = service;
        this.limits = limits;
    }

    @PostMapping({"/api/models/{name}/explain", "/api/models/{name}/versions/{version}/explain"})
    void explain(
            @PathVariable String name,
            @PathVariable(required = false) @Nullable String version,
            HttpServletRequest request,
            HttpServletResponse reply)
            throws IOException {
        try (Reservation memory = service.reserve()) {
            Answer<ProtocolRequest> answer =
                    answer(name, version, request, InferRoute.decoderOf(request, limits, memory));
            ReplyEncoder.send(ProtocolReply.of(answer), request, reply);
        }
    }

    @PostMapping("/v1/models/{name}:explain")
    void explainRows(@PathVariable String name, HttpServletRequest request, HttpServletResponse reply)
            throws IOException {
        try (Reservation memory = service.reserve()) {
            List<NamedTensor> parts = answer(name, null, request, InstancesDecoder.of(request, limits, memory))
                    .outputs();
            ReplyEncoder.sendJson(request, reply, json -> {
                json.writeStartObject();
                for (NamedTensor part : parts) {
                    json.writeName(part.name().equals(ATTRIBUTIONS) ? "explanations" : part.name());
                    NestedJson.write(part.tensor(), json);
                }
                json.writeEndObject();
            });
        }
    }

    private Answer<ProtocolRequest> answer(
            String name,
            @Nullable String version,
            HttpServletRequest request,
            InferenceService.Decoder<ProtocolRequest> decoder)
            throws IOException {
        Query query = new Query(request, "method", "input", "output", "class", "steps");
        Method method = query.choice("method", List.of(Method.values()), Method.SALIENCY);
        if (method == Method.SALIENCY && query.text("steps").isPresent()) {
            throw onlyIntegrated("steps");
        }
        ExplainOptions options = optionsOf(query);
        return trials.explain(name, version, decoder, (explainer, decoded) -> {
            if (decoded.classifies()) {
                throw new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "An explanation takes no 'classification'.",
                        "Leave that parameter out.");
            }
            return chosen(explain(explainer, method, decoded.inputs(), options), decoded.outputNames());
        });
    }

    private static ExplainOptions optionsOf(Query query) {
        ExplainOptions options = ExplainOptions.defaults();
        options = query.text("input").map(options::withInput).orElse(options);
        options = query.text("output").map(options::withOutput).orElse(options);
        options = query.integer("class").map(options::withClass).orElse(options);
        return query.integer("steps").map(options::withSteps).orElse(options);
    }

    private static Explanation explain(
            Explainer explainer, Method method, Map<String, Tensor> sent, ExplainOptions options) {
        Map<String, Tensor> inputs = new HashMap<>(sent);
        Tensor baseline = inputs.remove(BASELINE);
        if (method == Method.INTEGRATED_GRADIENTS) {
            return baseline == null
                    ? explainer.integratedGradients(inputs, options)
                    : explainer.integratedGradients(inputs, baseline, options);
        } else if (baseline != null) {
            throw onlyIntegrated("baseline");
        }
        return explainer.saliency(inputs, options);
    }

    private static List<NamedTensor> chosen(Explanation explanation, List<String> names) {
        Map<String, Tensor> parts = new LinkedHashMap<>();
        parts.put(ATTRIBUTIONS, explanation.attributions());
        parts.put("classes", explanation.classes());
        parts.put("scores", explanation.scores());
        explanation.baselineScores().ifPresent(scores -> parts.put("baseline_scores", scores));
        List<NamedTensor> chosen = new ArrayList<>();
        for (String name : names.isEmpty() ? parts.keySet() : names) {
            Tensor part = parts.get(name);
            if (part == null) {
                throw new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "This explanation has no part '%s'.".formatted(name),
                        "List any of %s in 'outputs'. Choose the model's output with ?output=."
                                .formatted(parts.keySet()));
            }
            chosen.add(new NamedTensor(name, part));
        }
        return chosen;
    }

    private static PaddockException onlyIntegrated(String what) {
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "Saliency takes no %s.".formatted(what),
                "Leave that out, or add ?method=integrated_gradients.");
    }
}
