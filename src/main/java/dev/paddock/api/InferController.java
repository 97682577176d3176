package dev.paddock.api;

import dev.paddock.inference.InferenceService;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The protocol's {@code infer} route. It ignores {@code Content-Type}, which real clients omit or get wrong. */
@RestController
final class InferController {
    /** The header that says where the JSON ends and binary tensors begin, in both directions. */
    static final String JSON_LENGTH = "Inference-Header-Content-Length";

    private final InferenceService inference;
    private final ApiLimits limits;

    InferController(InferenceService inference, ApiLimits limits) {
        this.inference = inference;
        this.limits = limits;
    }

    @PostMapping({"/v2/models/{name}/infer", "/v2/models/{name}/versions/{version}/infer"})
    void infer(
            @PathVariable String name,
            @PathVariable(required = false) @Nullable String version,
            HttpServletRequest request,
            HttpServletResponse reply)
            throws IOException {
        InferenceService.Answer<RestRequest> answer = inference.infer(name, version, expected -> {
            RequestBody body = RequestBody.of(request, limits.requestBytes(), "paddock.limits.request-size");
            return RequestDecoder.decode(body, request.getHeader(JSON_LENGTH), expected);
        });
        ReplyEncoder.send(answer, reply);
    }
}
