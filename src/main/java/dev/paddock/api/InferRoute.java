package dev.paddock.api;

import dev.paddock.inference.InferenceService;
import dev.paddock.scheduler.Reservation;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.HttpRequestMethodNotSupportedException;

/**
 * The protocol's {@code infer} route. It is the last filter, and not a controller, to keep Spring's dispatch off
 * the path of every request. It ignores {@code Content-Type}, which real clients omit or get wrong.
 */
@SuppressWarnings("serial") // Filters are never serialised.
final class InferRoute extends HttpFilter {
    /** The header that says where the JSON ends and binary tensors begin, in both directions. */
    static final String JSON_LENGTH = "Inference-Header-Content-Length";

    private static final Pattern PATH = Pattern.compile("/v2/models/([^/]+)(?:/versions/([^/]+))?/infer");

    private final ProtocolService service;
    private final ApiLimits limits;

    InferRoute(ProtocolService service, ApiLimits limits) {
        this.service = service;
        this.limits = limits;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse reply, FilterChain rest)
            throws IOException, ServletException {
        Matcher path = PATH.matcher(request.getServletPath());
        if (!path.matches()) {
            rest.doFilter(request, reply);
            return;
        }
        try {
            if (!request.getMethod().equals("POST")) {
                throw new HttpRequestMethodNotSupportedException(request.getMethod(), List.of("POST"));
            }
            infer(path.group(1), path.group(2), request, reply);
        } catch (IOException | ServletException | RuntimeException failure) {
            ErrorAdvice.answer(failure, request, reply);
        }
    }

    private void infer(String model, @Nullable String version, HttpServletRequest request, HttpServletResponse reply)
            throws IOException {
        try (Reservation memory = service.reserve()) {
            ReplyEncoder.send(
                    service.infer(model, version, memory, decoderOf(request, limits, memory)), request, reply);
        }
    }

    static InferenceService.Decoder<ProtocolRequest> decoderOf(
            HttpServletRequest request, ApiLimits limits, Reservation memory) {
        return expected ->
                RequestDecoder.decode(bodyOf(request, limits, memory), request.getHeader(JSON_LENGTH), expected);
    }

    static RequestBody bodyOf(HttpServletRequest request, ApiLimits limits, Reservation memory) throws IOException {
        return RequestBody.inMemory(request, limits).chargedTo(memory);
    }
}
